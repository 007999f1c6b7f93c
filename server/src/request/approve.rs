use crate::adapter::cli::Act;
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::{Call, nothing_changed};
use crate::starters::STARTERS;
use ambit_core::basics::id::Digest;
use ambit_core::decide::approval_target;
use ambit_core::problem::Code;
use ambit_core::problem::action::{Action, ApprovalTarget, Command};
use ambit_core::project::Project;
use ambit_core::view::targets::{self, Targets};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Approve a task's definition, or the config, as it is now written (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Approve {
    /// A task, a feature, `config`, or `kb` for the rules and prompts; by default, whatever awaits approval
    #[serde(rename = "task")]
    target: Option<String>,
}

impl Act for Approve {
    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::approve(session, self.target.as_deref())
    }
}

impl EditorRequest for Approve {
    const MENU: Option<Menu> = Some(
        Menu::titled("Approve Changes to the Task or Config")
            .icon("check")
            .fields(&[Field::optional("task", Input::OpenTask)]),
    );

    fn targets(&self, call: &Call, _: &Project) -> Result<Option<Targets>> {
        if self.target.is_some() {
            return Ok(None);
        }
        call.require_definitions_saved()?;
        let project = call.session.store.load()?;
        if !targets::edits_to_approve(&project).is_empty() {
            return Ok(None);
        }
        Ok(Some(targets::drafts_to_approve(&project)))
    }

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        if call.can_ask() {
            // The change is about to be shown as it is now, and the approval is held to that.
            call.session.shown.take();
        }
        call.require_definitions_saved()?;
        match &self.target {
            Some(typed) if call.can_ask() => show_and_approve(call, approval_target(typed)),
            None if call.chooses => approve_each_edit(call),
            _ => self.run(call.session),
        }
    }
}

/// An edit that the user backs out of stays unapproved, and the next one is shown all the same.
fn approve_each_edit(call: &Call) -> Result<Outcome> {
    let mut approved = Outcome::default();
    for target in targets::edits_to_approve(&call.session.store.load()?) {
        match show_and_approve(call, target) {
            Ok(outcome) => approved = approved.then(outcome),
            Err(error) => {
                approved.problems.extend(error.problems().into_iter().filter(|problem| problem.code != Code::Cancelled))
            }
        }
    }
    if approved.message.is_empty() && approved.problems.is_empty() {
        return Err(nothing_changed());
    }
    Ok(approved)
}

fn show_and_approve(call: &Call, target: ApprovalTarget) -> Result<Outcome> {
    let project = call.session.store.load()?;
    let question = targets::approval_question(&project, &target, STARTERS);
    call.hold_to(&project, Action::new(Command::Approve, "").approving(target.clone()));
    if let Some(question) = question {
        call.confirm(&question, "Approve", Digest::of(&question))?;
    }
    use_case::approve(call.session, Some(&target.to_string()))
}
