use super::typed_name;
use crate::adapter::cli::Act;
use crate::adapter::editor::{EditorRequest, at_most_one, required_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Add paths to the scope of the task in focus (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Allow {
    /// Files, folders, globs or FILE#SYMBOL
    #[arg(required = true)]
    #[serde(rename = "path", deserialize_with = "at_most_one")]
    paths: Vec<String>,
    /// The task that they are for, which may be paused; by default, the task in focus
    #[arg(long)]
    task: Option<String>,
}

impl Act for Allow {
    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::allow(session, typed_name(self.task).as_ref(), &self.paths)
    }
}

impl EditorRequest for Allow {
    const MENU: Option<Menu> =
        Some(Menu::titled("Allow This File in the Task").icon("add").fields(&[Field::CURRENT_FILE]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_task_file_saved(self.task.as_deref())?;
        self.paths = vec![required_path(&self.paths)?];
        self.run(call.session)
    }
}
