use super::typed_name;
use crate::adapter::cli::{CliRequest, Terminal};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::protocol::Row;
use crate::editor::{Call, Response};
use crate::output::{Printout, render};
use ambit_core::basics::text::squeeze;
use ambit_core::view::timeline::Moment;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome};
use clap::Args;
use jiff::tz::TimeZone;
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

/// A message has room for few lines, and a list for many.
const LINES_SHOWN: usize = 8;
const ROWS_SHOWN: usize = 200;

impl EditorRequest for Log {
    const MENU: Option<Menu> = Some(Menu::titled("Show Recent Events").fields(&[Field::optional("task", Input::Task)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let store = &call.session.store;
        let moments = match typed_name(self.task) {
            Some(target) => use_case::history(store, Some(&target))?,
            None => use_case::recent_history(store, ROWS_SHOWN)?,
        };
        if moments.is_empty() {
            return Ok(Outcome::said("Nothing has happened yet."));
        }
        if call.editor.abilities.prompts {
            return Ok(list_latest(call, &moments));
        }
        let latest = &moments[moments.len().saturating_sub(LINES_SHOWN)..];
        let line = |moment: &Moment| format!("• {} {} {}", time_of(moment), moment.kind, moment.message);
        Ok(Outcome::said(latest.iter().map(line).collect::<Vec<_>>().join("\n")))
    }
}

/// The newest comes first. Picking a run opens its output.
fn list_latest(call: &Call, moments: &[Moment]) -> Outcome {
    let latest: Vec<&Moment> = moments.iter().rev().take(ROWS_SHOWN).collect();
    let row = |moment: &&Moment| Row {
        label: format!("{}  {} {}", time_of(moment), moment.subject(), moment.kind),
        detail: squeeze(&moment.message),
    };
    if let Response::Pressed(index) = call.editor.pick("Recent events", latest.iter().map(row).collect())
        && let Some(log) = &latest[index].log
    {
        call.editor.open(&call.session.repo().state_dir().join(log));
    }
    Outcome::default()
}

fn time_of(moment: &Moment) -> String {
    TimeZone::system().to_datetime(moment.at).strftime("%b %-d %H:%M").to_string()
}
