use super::typed_name;
use crate::adapter::cli::{CliRequest, Terminal};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use crate::output::{Printout, render};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome};
use clap::Args;
use serde::Deserialize;
use serde_json::json;

/// Show what happened, in order
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Log {
    /// A task or a feature; by default, all
    #[arg(value_name = "TARGET")]
    task: Option<String>,
}

impl CliRequest for Log {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let moments = use_case::history(&terminal.session.store, typed_name(self.task).as_ref())?;
        Ok(terminal.report(|| json!({ "events": moments }), || render::log(&moments)))
    }
}

/// An editor shows the log in a message, which has room for few lines.
const MOMENTS_SHOWN: usize = 8;

impl EditorRequest for Log {
    const MENU: Option<Menu> = Some(Menu::titled("Show Recent Events").fields(&[Field::optional("task", Input::Task)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let moments = use_case::history(&call.session.store, typed_name(self.task).as_ref())?;
        if moments.is_empty() {
            return Ok(Outcome::said("Nothing has happened yet."));
        }
        let latest = &moments[moments.len().saturating_sub(MOMENTS_SHOWN)..];
        let lines: Vec<String> = latest.iter().map(|moment| format!("• {} {}", moment.kind, moment.message)).collect();
        Ok(Outcome::said(lines.join("\n")))
    }
}
