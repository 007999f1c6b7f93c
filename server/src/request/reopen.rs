use super::typed_name;
use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::{EditorRequest, required};
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Resume a done task, keeping its definition, base and reds
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Reopen {
    /// Its id
    #[arg(required = true)]
    task: Option<String>,
    /// Take as its work all that was committed inside its scope since REF
    #[arg(long, value_name = "REF")]
    from: Option<String>,
}

impl Act for Reopen {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        let task = required(typed_name(self.task), "task")?;
        use_case::reopen(session, &task, self.from.as_deref())
    }
}

impl EditorRequest for Reopen {
    const MENU: Option<Menu> = Some(Menu::titled("Reopen Task").icon("issue-reopened").fields(&[Field::required(
        "task",
        Input::FinishedTask,
        "The task to reopen",
    )]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_definitions_saved()?;
        if self.task.is_none() {
            self.task = Some(call.ask("Which task is to be reopened?")?);
        }
        self.run(call.session)
    }
}
