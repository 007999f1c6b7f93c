//! How a command ended: its answer, with the buttons for the next step, and the message for an editor with no views.

use crate::editor::convert;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::{FeatureId, TaskId, TypedName};
use ambit_core::problem::{Code, Problem};
use ambit_core::view::buttons::{Did, after_refusal, after_success, naming_buttons};
use ambit_core::view::shown::BoundAction;
use ambit_engine::Store;
use ambit_engine::use_case::Outcome;
use serde_json::{Value, json};
use std::path::PathBuf;
use tower_lsp_server::gen_lsp_types::Uri;

const PROBLEMS_SHOWN: usize = 8;

#[derive(Default)]
pub struct Answer {
    pub outcome: Outcome,
    /// The work tree that the command ran in, if it got that far.
    pub root: Option<PathBuf>,
    pub buttons: Vec<BoundAction>,
}

impl Answer {
    /// Adds the usual buttons unless the command offered its own, and words the outcome by them.
    /// `named` is the task or the feature in the command's argument.
    pub fn add_buttons(&mut self, store: &Store, command: &str, named: Option<&str>) {
        let Ok(project) = store.load() else { return };
        let subject = self.drafted().or(named.map(TypedName::new));
        let problems = &self.outcome.problems;
        if !problems.is_empty() {
            self.buttons = after_refusal(&project, &|path| store.repo().text(path), problems, subject.as_ref());
        } else if self.buttons.is_empty()
            && let Some(next) = did(command).and_then(|did| after_success(&project, did, subject.as_ref()))
        {
            self.buttons.push(BoundAction::of(&project, next));
        }
        self.outcome.message = naming_buttons(&self.outcome.message, &self.buttons);
        for hint in self.outcome.problems.iter_mut().filter_map(|problem| problem.hint.as_mut()) {
            *hint = naming_buttons(hint, &self.buttons);
        }
    }

    pub fn is_calm(&self) -> bool {
        self.outcome.problems.iter().all(|problem| problem.code == Code::Cancelled)
    }

    pub fn to_json(&self) -> Value {
        let Outcome { message, summary, problems, revert, .. } = &self.outcome;
        let mut answer = json!({ "ok": problems.is_empty(), "message": message, "problems": problems });
        if let Some(summary) = summary {
            answer["summary"] = summary.as_str().into();
        }
        if let Some(number) = revert {
            answer["revert"] = (*number).into();
        }
        if let Some(root) = &self.root {
            answer["root"] = json!(Uri::from_file_path(root).ok());
            answer["buttons"] =
                json!(self.buttons.iter().map(|button| convert::command(button, root)).collect::<Vec<_>>());
        }
        answer
    }

    pub fn to_message(&self) -> String {
        let mut problems: Vec<&Problem> = self.outcome.problems.iter().collect();
        problems.dedup_by_key(|problem| &problem.message);
        let mut lines: Vec<String> = self.outcome.text().lines().map(str::to_owned).collect();
        if let [only] = problems[..] {
            lines.push(only.to_string());
        } else {
            for problem in problems.iter().take(PROBLEMS_SHOWN) {
                lines.push(format!("• {}", problem.message.lines().next().unwrap_or_default()));
            }
        }
        if problems.len() > PROBLEMS_SHOWN {
            lines.push(format!("• and {} more", problems.len() - PROBLEMS_SHOWN));
        }
        lines.join("\n")
    }

    /// The task or the feature whose file the command made.
    fn drafted(&self) -> Option<TypedName> {
        let file = self.outcome.file.as_ref()?;
        match TaskId::of_file(file) {
            Some(task) => Some((&task).into()),
            None => Some(FeatureId::of_path(file)?.typed_name()),
        }
    }
}

fn did(command: &str) -> Option<Did> {
    match command {
        "ambit.init" | "ambit.new" | "ambit.feature" => Some(Did::Drafted),
        "ambit.start" | "ambit.reopen" | "ambit.reconcile" | "ambit.approve" | "ambit.prove" => Some(Did::Began),
        "ambit.verify" | "ambit.attest" | "ambit.accept" => Some(Did::Proved),
        "ambit.pause" | "ambit.close" | "ambit.drop" => Some(Did::Ended),
        _ => None,
    }
}
