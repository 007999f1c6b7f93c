use crate::adapter::editor::{EditorRequest, required, typed_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::unified::unified;
use ambit_core::problem::Refusal;
use ambit_core::problem::action::{Action, Command};
use ambit_engine::use_case::{self, Outcome, ShownAttempt};
use ambit_engine::{Result, read_text};
use serde::Deserialize;

/// Shows a file's change, with its unsaved edits; or with no path, that of an implemented task.
#[derive(Deserialize)]
pub struct Diff {
    path: Option<String>,
    task: Option<String>,
}

impl EditorRequest for Diff {
    const MENU: Option<Menu> = Some(Menu::titled("Compare This File with Its Base").fields(&[Field::CURRENT_FILE]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        if self.path.is_none()
            && let Some(task) = &self.task
        {
            let no_attempt =
                || Refusal::request(format!("Task {task} is not implemented."), "Show the change to one file.");
            let attempt = use_case::show_attempt(call.session, &TypedName::new(task))?.ok_or_else(no_attempt)?;
            return show_with_answers(call, &attempt);
        }
        let typed = typed_path(&required(self.path, "path")?);
        let (path, base) = use_case::base_text(call.session, &typed)?;
        let now = match call.unsaved(&path) {
            Some(file) => file.text,
            None => read_text(&call.session.repo().file(&path)).unwrap_or_default(),
        };
        call.show(&format!("{}.diff", path.name()), &format!("The change to {path}"), &unified(&path, &base, &now))
    }
}

/// Opens the reviewer's summary above the diff, and offers the two answers to just that attempt.
pub(super) fn show_with_answers(call: &Call, attempt: &ShownAttempt) -> Result<Outcome> {
    let task = &attempt.task;
    let text = format!("{}\n\n{}", attempt.summary.trim_end(), attempt.diff()?);
    call.show(&format!("{}.diff", task.name()), "The diff", &text)?;
    let project = call.session.store.load()?;
    if project.ledger.standing(task).iter().any(|stored| stored.id == attempt.id) {
        call.offer(&project, Action { is_reviewed: true, ..Action::new(Command::Close, "Accept").task(task) });
        call.offer(&project, Action::new(Command::Reject, "Reject").task(task));
    }
    Ok(Outcome::said(format!("Task {task} awaits your answer. Its summary and its diff are open.")))
}
