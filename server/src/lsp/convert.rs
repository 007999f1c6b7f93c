//! The core's problems and actions, in the protocol's types.

use ambit_core::action::Action;
use ambit_core::path::RepoPath;
use ambit_core::problem::{Problem, Related, Severity};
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

pub fn diagnostic(problem: &Problem, range: Range, uri_of: impl Fn(&RepoPath) -> Uri) -> Diagnostic {
    let related = |related: &Related| {
        let start = Position::new(related.line.saturating_sub(1), 0);
        let location = Location { uri: uri_of(&related.path), range: Range::new(start, start) };
        DiagnosticRelatedInformation { location, message: related.message.clone() }
    };
    Diagnostic {
        range,
        severity: Some(match problem.code.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        }),
        code: Some(Code::String(problem.code.name().into())),
        source: Some("ambit".into()),
        message: Message::String(problem.to_string()),
        related_information: (!problem.related.is_empty()).then(|| problem.related.iter().map(related).collect()),
        ..Default::default()
    }
}

pub fn command(action: &Action, root: &Path) -> Command {
    let mut argument = json!({ "root": root.to_string_lossy(), "task": action.task, "criterion": action.criterion, "path": action.path });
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
