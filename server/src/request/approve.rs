use crate::adapter::cli::Act;
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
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
    const MENU: Option<Menu> =
        Some(Menu::titled("Approve Changes to the Task or Config").fields(&[Field::optional("task", Input::OpenTask)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        call.require_definitions_saved()?;
        self.run(call.session)
    }
}
