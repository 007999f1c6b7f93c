use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_core::basics::text::list;
use ambit_core::decide::{DriftAnswer, drifted};
use ambit_core::project::Project;
use ambit_core::view::targets::{self, Targets};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Decide what to do when a done task's requirement has changed (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Reconcile {
    /// A requirement, a task or a feature; by default, all that has drifted
    #[serde(rename = "task")]
    target: Option<String>,
    /// Reopen the task, to implement the new text
    #[arg(long)]
    reopen: bool,
    /// Why its proofs still suffice; they run again
    #[arg(long)]
    #[serde(skip)]
    note: Option<String>,
}

impl Act for Reconcile {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        let reason = self.note.as_deref().unwrap_or_default();
        let answer = if self.reopen { DriftAnswer::Reopen } else { DriftAnswer::Keep(reason) };
        use_case::reconcile(session, self.target.as_deref(), answer)
    }
}

impl EditorRequest for Reconcile {
    const MENU: Option<Menu> = Some(
        Menu::titled("Reconcile Drift")
            .fields(&[Field::deferred("note", "Why do the proofs still suffice?")])
            .flag("reopen"),
    );

    fn targets(&self, call: &Call, project: &Project) -> Result<Option<Targets>> {
        if self.target.is_some() {
            return Ok(None);
        }
        let mut targets = targets::to_reconcile(project);
        if self.reopen || call.note.is_some() {
            targets.actions.retain(|action| action.reopen == self.reopen);
        }
        Ok(Some(targets))
    }

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_work_saved(self.target.as_deref())?;
        let project = call.session.store.load()?;
        let receipts = drifted(&project, self.target.as_deref())?;
        if !self.reopen && !receipts.is_empty() {
            let tasks = list(receipts.iter().map(|receipt| &receipt.work.task));
            self.note = Some(call.ask(&format!("Why do the proofs of {tasks} still suffice for the new wording?"))?);
        }
        self.run(call.session)
    }
}
