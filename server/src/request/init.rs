use crate::adapter::cli::{CliRequest, OnInterrupt, Terminal};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::Menu;
use crate::editor::Call;
use crate::output::Printout;
use crate::starters::STARTERS;
use ambit_core::authored::config::Approvals;
use ambit_core::basics::text::list;
use ambit_core::status::config_change;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Set this repository up, with the test runners that it has
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Init {
    /// Let anyone approve, for scripts and unattended agents
    #[arg(long)]
    unattended: bool,
    /// Run the linters that it finds, and make gates of those that pass
    #[arg(long)]
    #[serde(skip)]
    try_gates: bool,
}

impl CliRequest for Init {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let session = terminal.session;
        let (mut outcome, gates) = use_case::init(session, self.approvals(), STARTERS)?;
        if self.try_gates {
            try_gates(session, &mut outcome)?;
        } else if !gates.is_empty() {
            outcome.message += &format!("\nThese could be gates: {}.", list(gates));
            outcome.message += "\n`ambit init --try-gates` runs them, and turns on those that pass.";
        }
        let project = session.store.load()?;
        outcome.message += if config_change(&project).is_some() {
            "\nNext: `ambit approve config`, which puts the config in force as it now stands."
        } else if project.approved_config().is_none() && !self.unattended {
            "\nNext: look the config over, and run `ambit approve config`. Then an agent can work by itself."
        } else {
            "\nNext: ambit new \"Title\" --file PATH --test TEST_FILE --start"
        };
        Ok(terminal.outcome(&outcome))
    }
}

impl Init {
    fn approvals(&self) -> Approvals {
        if self.unattended { Approvals::Anyone } else { Approvals::Review }
    }
}

impl EditorRequest for Init {
    const MENU: Option<Menu> = Some(Menu::titled("Set Up This Repository"));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let (mut outcome, gates) = use_case::init(call.session, self.approvals(), STARTERS)?;
        let question = format!("These could be gates: {}. Run them now, and turn on those that pass?", list(&gates));
        if !gates.is_empty() && call.editor.agrees(&question, "Try them") {
            try_gates(call.session, &mut outcome)?;
        }
        Ok(outcome)
    }
}

fn try_gates(session: &Session, outcome: &mut Outcome) -> Result<()> {
    outcome.message += &format!("\n{}", use_case::try_gates(session)?.message);
    Ok(())
}
