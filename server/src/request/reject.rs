use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::{EditorRequest, at_most_one, typed_path};
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Reject a request for more files, an implemented task, or a feature's plan or result (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Reject {
    /// Requested paths, a task or a feature; by default, whatever awaits an answer
    #[arg(value_name = "TARGET")]
    #[serde(rename = "path", deserialize_with = "at_most_one")]
    paths: Vec<String>,
    /// Why; the agent hears it word for word
    #[arg(long, required = true)]
    note: Option<String>,
    #[arg(skip)]
    task: Option<String>,
}

impl Act for Reject {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::reject(session, &self.paths, self.note.as_deref())
    }
}

impl EditorRequest for Reject {
    const MENU: Option<Menu> = Some(Menu::titled("Reject a Request, Attempt or Plan").icon("close").fields(&[
        Field::required("note", Input::Text, "Why is it rejected?").advice("The agent hears this word for word."),
    ]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        let subject = self.paths.first().or(self.task.as_ref()).map_or("it", String::as_str);
        self.note = Some(call.ask(&format!("Why is {subject} rejected?"))?);
        if let Some(path) = self.paths.first() {
            self.paths = vec![typed_path(path)];
        } else if let Some(task) = self.task.take() {
            self.paths = vec![task];
        }
        self.run(call.session)
    }
}
