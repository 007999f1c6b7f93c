use crate::adapter::cli::Act;
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::Menu;
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Bring back records that `git clean` or the like took before they were committed
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Restore {
    /// Stop reporting them as lost instead (needs a person)
    #[arg(long)]
    #[serde(skip)]
    forget: bool,
}

impl Act for Restore {
    fn run(self, session: &Session) -> Result<Outcome> {
        if self.forget { use_case::forget_lost(session) } else { use_case::restore(session) }
    }
}

impl EditorRequest for Restore {
    const MENU: Option<Menu> = Some(Menu::titled("Restore Lost Records"));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        self.run(call.session)
    }
}
