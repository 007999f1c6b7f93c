//! All that awaits a person, as rows for a view and as code actions. It reads other work trees, and so is never
//! worked out on the main loop.

use crate::editor::convert;
use ambit_core::basics::path::RepoPath;
use ambit_core::view::rows::inbox_label;
use ambit_engine::use_case::{self, Session};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{CodeActionResponse, Range};

pub fn rows(session: &Session) -> Option<Value> {
    let mut rows = vec![];
    for (item, answers) in use_case::inbox_to_answer(session).ok()? {
        let mut row = json!(item);
        row["commands"] = answers.iter().map(|answer| json!(convert::command(answer, &item.work_tree))).collect();
        row["label"] = inbox_label(&item).into();
        row["is_here"] = (item.work_tree == session.repo().root()).into();
        rows.push(row);
    }
    Some(json!({ "items": rows }))
}

/// The answers are offered in Ambit's own files, and on the first line of any other.
pub fn is_offered_at(path: &RepoPath, range: Range) -> bool {
    path.is_ambit_file() || range.start.line == 0
}

/// Adds each answer that is not among `actions` already.
pub fn add_answers(session: &Session, actions: &mut Vec<CodeActionResponse>) {
    for (item, answers) in use_case::inbox_to_answer(session).unwrap_or_default() {
        for mut answer in answers {
            let folder = item.work_tree.file_name().unwrap_or_default().to_string_lossy();
            let place =
                if item.work_tree == session.repo().root() { "Inbox".into() } else { format!("Inbox, in {folder}") };
            answer.action.title = format!("{place}: {}", answer.action.title);
            let action = convert::code_action(&answer, &item.work_tree, None);
            if !actions.iter().any(|known| effect_of(known) == effect_of(&action)) {
                actions.push(action);
            }
        }
    }
}

fn effect_of(action: &CodeActionResponse) -> Option<(&String, &Option<Vec<Value>>)> {
    let CodeActionResponse::CodeAction(action) = action else { return None };
    action.command.as_ref().map(|command| (&command.command, &command.arguments))
}
