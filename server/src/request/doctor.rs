use crate::adapter::cli::{CliRequest, Terminal};
use crate::output::{Exit, Printout, render};
use ambit_engine::Result;
use ambit_engine::use_case;
use clap::Args;
use serde_json::json;

/// Check git, the runners, the editors and the hooks
#[derive(Args)]
pub struct Doctor {}

impl CliRequest for Doctor {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let diagnoses = use_case::doctor(terminal.session)?;
        let is_well = diagnoses.iter().all(|diagnosis| diagnosis.ok != Some(false));
        let mut printout =
            terminal.report(|| json!({ "ok": is_well, "checks": diagnoses }), || render::doctor(&diagnoses));
        if !is_well {
            printout.exit = Exit::Refused;
        }
        Ok(printout)
    }
}
