use crate::adapter::cli::{CliRequest, Terminal};
use crate::output::{Printout, render};
use ambit_engine::Result;
use ambit_engine::use_case;
use clap::Args;
use serde_json::json;

/// List all tasks and their states
#[derive(Args)]
pub struct List {}

impl CliRequest for List {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let listing = use_case::list_tasks(&terminal.session.store)?;
        Ok(terminal.report(|| json!(listing), || render::listing(&listing)))
    }
}
