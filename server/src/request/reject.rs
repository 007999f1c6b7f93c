use super::typed_name;
use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::{EditorRequest, at_most_one, typed_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_core::decide::{Rejected, what_to_reject};
use ambit_core::project::Project;
use ambit_core::view::targets::{self, Targets};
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
    /// The task whose requests are rejected, which may be paused; by default, the task in focus
    #[arg(long)]
    task: Option<String>,
}

impl Act for Reject {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        match typed_name(self.task) {
            Some(task) => use_case::reject_requests(session, Some(&task), &self.paths, self.note.as_deref()),
            None => use_case::reject(session, &self.paths, self.note.as_deref()),
        }
    }
}

impl EditorRequest for Reject {
    const MENU: Option<Menu> = Some(
        Menu::titled("Reject a Request, Attempt or Plan")
            .icon("close")
            .fields(&[Field::deferred("note", "Why is it rejected?")]),
    );

    fn targets(&self, _: &Call, project: &Project) -> Result<Option<Targets>> {
        if self.task.is_some() || !self.paths.is_empty() {
            return Ok(None);
        }
        Ok(Some(targets::to_reject(project)))
    }

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        if let Some(path) = self.paths.first() {
            self.paths = vec![typed_path(path)];
        } else if let Some(task) = self.task.take() {
            self.paths = vec![task];
        }
        let subject = match &self.task {
            Some(task) => format!("the request of task {task} for {}", self.paths[0]),
            None => subject_of(call, &self.paths)?,
        };
        self.note = Some(call.ask(&format!("Why is {subject} rejected? The agent hears this word for word."))?);
        self.run(call.session)
    }
}

/// What `words` name, as a question puts it.
fn subject_of(call: &Call, words: &[String]) -> Result<String> {
    let project = call.session.store.load()?;
    Ok(match (what_to_reject(&project, words), words.first()) {
        (Rejected::Feature(feature), _) => {
            call.require_definitions_saved()?;
            format!("the {} of feature {}", targets::what_is_judged(feature), feature.id)
        }
        (Rejected::Attempt(task), _) => format!("attempt {} at task {task}", project.attempts(&task)),
        (Rejected::Requests, Some(path)) => format!("the request for {path}"),
        (Rejected::Requests, None) => "every open request".to_owned(),
    })
}
