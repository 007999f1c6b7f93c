use super::typed_name;
use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Finish a commit, push or pull request that a close left undone
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Publish {
    /// A task or a feature; by default, the one whose branch is checked out
    #[serde(rename = "task")]
    target: Option<String>,
    /// The commit's message, where a hook refuses Ambit's own
    #[arg(long)]
    #[serde(rename = "note")]
    message: Option<String>,
}

impl Act for Publish {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::publish(session, typed_name(self.target).as_ref(), self.message.as_deref())
    }
}

impl EditorRequest for Publish {
    const MENU: Option<Menu> = Some(Menu::titled("Finish Publishing").fields(&[Field::optional("task", Input::Task)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        self.run(call.session)
    }
}
