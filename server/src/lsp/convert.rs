//! The core's problems and actions, in the protocol's types.

use ambit_core::basics::path::RepoPath;
use ambit_core::problem::action::Action;
use ambit_core::problem::{Problem, Severity};
use serde_json::json;
use std::path::{Path, PathBuf};
use tower_lsp_server::gen_lsp_types::*;

/// The file that a URI names. Other schemes, such as VS Code's `git:`, are views and not files.
pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten()
}

/// A command's argument that is a file URI or a path.
pub fn path_argument(text: &str) -> PathBuf {
    Uri::parse(text).ok().and_then(|uri| file_path(&uri)).unwrap_or_else(|| text.into())
}

/// `logs` is the folder that has the output of runs.
pub fn diagnostic(problem: &Problem, range: Range, logs: &Path, uri_of: impl Fn(&RepoPath) -> Uri) -> Diagnostic {
    let link = |uri, line: u32, message: &str| {
        let start = Position::new(line.saturating_sub(1), 0);
        DiagnosticRelatedInformation {
            location: Location { uri, range: Range::new(start, start) },
            message: message.into(),
        }
    };
    let output = problem.log.as_ref().and_then(|log| Uri::from_file_path(logs.join(log)).ok());
    let places = problem.related.iter().map(|it| link(uri_of(&it.path), it.line, &it.message));
    let related: Vec<_> = places.chain(output.map(|uri| link(uri, 1, "The output of the run"))).collect();
    Diagnostic {
        range,
        severity: Some(match problem.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
            Severity::Hint => DiagnosticSeverity::Hint,
        }),
        code: Some(Code::String(problem.code.name().into())),
        source: Some("ambit".into()),
        message: Message::String(problem.to_string()),
        related_information: (!related.is_empty()).then_some(related),
        ..Default::default()
    }
}

pub fn command(action: &Action, root: &Path) -> Command {
    let mut argument = json!({
        "root": root.to_string_lossy(), "task": action.approves.as_ref().map(ToString::to_string).or(action.task.as_ref().map(ToString::to_string)), "criterion": action.criterion, "path": action.path,
        "ruling": action.ruling, "rule": action.makes_rule.then_some(""),
        "feature": action.feature, "reopen": action.reopen.then_some(true),
        "problem": action.problem, "test": action.test.as_ref().map(ToString::to_string),
    });
    if let Some(fields) = argument.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    // VS Code draws `$(name)` in a title as an icon.
    let title = action.title.replace("$(", "$\u{200b}(");
    Command { title, tooltip: None, command: action.command.name().into(), arguments: Some(vec![argument]) }
}

/// With a diagnostic, it is that diagnostic's quick fix.
pub fn code_action(action: &Action, root: &Path, fixes: Option<Diagnostic>) -> CodeActionResponse {
    CodeActionResponse::CodeAction(CodeAction {
        title: format!("Ambit: {}", action.title),
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: fixes.map(|diagnostic| vec![diagnostic]),
        command: Some(command(action, root)),
        ..Default::default()
    })
}

pub fn edit_action(uri: Uri, edit: TextEdit, fixes: Diagnostic) -> CodeActionResponse {
    CodeActionResponse::CodeAction(CodeAction {
        title: format!("Ambit: Change to `{}`", ambit_core::basics::text::squeeze(&edit.new_text)),
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![fixes]),
        edit: Some(WorkspaceEdit { changes: Some([(uri, vec![edit])].into()), ..Default::default() }),
        ..Default::default()
    })
}
