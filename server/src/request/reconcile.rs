use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_core::decide::DriftAnswer;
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

const REASON: Field = Field::required("note", Input::Text, "Why do the proofs still suffice?")
    .advice("To build it again, use the quick fix on the requirement.")
    .unless("reopen");

impl EditorRequest for Reconcile {
    const MENU: Option<Menu> = Some(Menu::titled("Reconcile Drift").fields(&[REASON]).flag("reopen"));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_work_saved(self.target.as_deref())?;
        if !self.reopen && !call.session.store.load()?.drift().is_empty() {
            self.note = Some(call.ask("Why do the proofs still suffice for the new wording?")?);
        }
        self.run(call.session)
    }
}
