use super::typed_name;
use crate::adapter::cli::Act;
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use ambit_core::basics::id::TypedName;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Abandon a task (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct DropTask {
    /// By default, the task in focus
    task: Option<String>,
    /// Why; it is required
    #[arg(long, required = true)]
    note: Option<String>,
}

impl Act for DropTask {
    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::drop_task(session, typed_name(self.task).as_ref(), self.note.as_deref())
    }
}

impl EditorRequest for DropTask {
    const MENU: Option<Menu> = Some(Menu::titled("Drop Task").fields(&[
        Field::required("task", Input::OpenTask, "The task to drop"),
        Field::deferred("note", "Why is it dropped?"),
    ]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        let drops_the_focus = match &self.task {
            Some(task) => call.is_focus_file(&TypedName::new(task).as_task_id().file()),
            None => true,
        };
        if drops_the_focus {
            call.require_code_saved()?;
        }
        let task = self.task.as_deref().unwrap_or("in focus");
        self.note = Some(call.ask(&format!("Why is the task {task} dropped?"))?);
        self.run(call.session)
    }
}
