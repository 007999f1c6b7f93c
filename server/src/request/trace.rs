use crate::adapter::cli::{CliRequest, Terminal};
use crate::adapter::editor::{EditorRequest, typed_path};
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use crate::output::{Printout, render};
use ambit_core::view::trace::outline;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome};
use clap::Args;
use serde::Deserialize;
use serde_json::json;

/// Show how requirements, tasks, tests and files are linked
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// A feature, a requirement, a task, a test or a file; by default, all
    #[serde(rename = "task")]
    target: Option<String>,
    #[arg(skip)]
    path: Option<String>,
}

impl CliRequest for Trace {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let traces = use_case::trace_requirements(terminal.session, self.target.as_deref())?;
        Ok(terminal.report(|| json!({ "traces": traces }), || render::lines(&outline(&traces))))
    }
}

impl EditorRequest for Trace {
    const MENU: Option<Menu> = Some(Menu::titled("Show the Trace").fields(&[Field::optional("task", Input::Task)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let target = self.path.as_deref().map(typed_path).or(self.target);
        let traces = use_case::trace_requirements(call.session, target.as_deref())?;
        call.show("trace.txt", "The trace", &outline(&traces))
    }
}
