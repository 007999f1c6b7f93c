use crate::adapter::cli::Act;
use crate::adapter::editor::{EditorRequest, at_most_one, required_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Say that a change is not the task's (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Disown {
    /// Changed files; a folder means the strays in it
    #[arg(required = true)]
    #[serde(rename = "path", deserialize_with = "at_most_one")]
    paths: Vec<String>,
    /// Why, for the receipt
    #[arg(long)]
    note: Option<String>,
}

impl Act for Disown {
    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::disown(session, &self.paths, self.note.as_deref())
    }
}

impl EditorRequest for Disown {
    const MENU: Option<Menu> = Some(Menu::titled("Disown the Change to This File").fields(&[Field::CURRENT_FILE]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        let typed = required_path(&self.paths)?;
        let target = call.session.path(&typed)?;
        call.require_saved(|path| *path == target)?;
        self.paths = vec![typed];
        self.run(call.session)
    }
}
