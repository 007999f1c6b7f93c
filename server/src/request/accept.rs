use super::typed_name;
use crate::adapter::cli::Act;
use crate::adapter::editor::{EditorRequest, required};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_core::project::Project;
use ambit_core::view::targets::{self, Targets};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// Accept a changed or weakened test, a doubtful proof, a rule violation, or a missing red (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Accept {
    /// A test, a file, a criterion, a rule, or RULE@FILE:LINE for one violation; or a problem's code, such as
    /// `changed-expectation`, for all of that kind
    #[arg(required = true)]
    problem: Option<String>,
    /// Why, for the receipt
    #[arg(long, required = true)]
    note: Option<String>,
    #[arg(skip)]
    task: Option<String>,
}

impl Act for Accept {
    fn run(self, session: &Session) -> Result<Outcome> {
        let problem = required(self.problem, "problem")?;
        use_case::accept(session, typed_name(self.task).as_ref(), &problem, self.note.as_deref())
    }
}

impl EditorRequest for Accept {
    const MENU: Option<Menu> = Some(Menu::titled("Accept a Weakened Test or a Missing Red").fields(&[
        Field::deferred("problem", "Which test or criterion?"),
        Field::deferred("note", "Why is that acceptable?"),
    ]));

    fn targets(&self, call: &Call, _: &Project) -> Result<Option<Targets>> {
        if self.problem.is_some() {
            return Ok(None);
        }
        call.require_work_saved(None)?;
        let (_, status) = use_case::status(&call.session.store)?;
        Ok(Some(targets::to_accept(&status.problems)))
    }

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        call.require_work_saved(self.task.as_deref())?;
        let problem = required(self.problem.as_ref(), "problem")?;
        self.note = Some(call.ask(&format!("Why is {problem} acceptable as it is?"))?);
        self.run(call.session)
    }
}
