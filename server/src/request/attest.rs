use super::typed_name;
use crate::adapter::cli::Act;
use crate::adapter::editor::{EditorRequest, required};
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Confirm that you have checked a manual criterion (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Attest {
    /// Its id, such as AC2
    #[arg(required = true)]
    criterion: Option<String>,
    /// What you saw; it is required
    #[arg(long, required = true)]
    note: Option<String>,
    #[arg(skip)]
    task: Option<String>,
}

impl Act for Attest {
    fn run(self, session: &Session) -> Result<Outcome> {
        let criterion = required(self.criterion, "criterion")?;
        use_case::attest(session, typed_name(self.task).as_ref(), &criterion, self.note.as_deref())
    }
}

impl EditorRequest for Attest {
    const MENU: Option<Menu> = Some(Menu::titled("Attest a Manual Criterion").icon("eye").fields(&[
        Field::required("criterion", Input::ManualCriterion, "The criterion that you checked"),
        Field::deferred("note", "What did you see?"),
    ]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_work_saved(self.task.as_deref())?;
        let criterion = required(self.criterion.as_ref(), "criterion")?;
        self.note = Some(call.ask(&format!("What did you see of {criterion}?"))?);
        self.run(call.session)
    }
}
