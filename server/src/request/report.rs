use super::typed_name;
use crate::adapter::cli::{CliRequest, Terminal};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use crate::html;
use crate::output::Printout;
use ambit_engine::Result;
use ambit_engine::use_case::{Outcome, Session};
use clap::Args;
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// Write the graph, the trace and the evidence as one HTML page
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Report {
    /// By default, every feature and task
    #[serde(rename = "task")]
    feature: Option<String>,
    /// By default, a file in git's own folder
    #[arg(long, short, value_name = "FILE")]
    #[serde(skip)]
    output: Option<PathBuf>,
}

impl CliRequest for Report {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let file = match self.output {
            Some(output) => terminal.current_dir.join(output),
            None => default_file(terminal.session),
        };
        Ok(terminal.outcome(&write(terminal.session, self.feature, &file)?))
    }
}

impl EditorRequest for Report {
    const MENU: Option<Menu> =
        Some(Menu::titled("Show the Report").icon("preview").fields(&[Field::optional("feature", Input::Feature)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let file = default_file(call.session);
        let outcome = write(call.session, self.feature, &file)?;
        call.editor.browse(&file);
        Ok(outcome)
    }
}

fn default_file(session: &Session) -> PathBuf {
    session.repo().state_dir().join("report.html")
}

fn write(session: &Session, feature: Option<String>, file: &Path) -> Result<Outcome> {
    let page = html::report(&session.store, typed_name(feature).as_ref())?;
    ambit_engine::write(file, page.as_bytes())?;
    Ok(Outcome::said(format!("Wrote the report to {}", file.display())))
}
