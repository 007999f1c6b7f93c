use super::typed_name;
use crate::adapter::editor::{EditorRequest, required};
use crate::adapter::menu::Menu;
use crate::editor::Call;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome};
use serde::Deserialize;

/// Makes a test the proof of a criterion.
#[derive(Deserialize)]
pub struct Prove {
    task: Option<String>,
    criterion: Option<String>,
    test: Option<String>,
}

impl EditorRequest for Prove {
    const MENU: Option<Menu> = None;

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        call.require_task_file_saved(self.task.as_deref())?;
        let criterion = required(self.criterion, "criterion")?;
        let test = required(self.test, "test")?;
        use_case::prove(call.session, typed_name(self.task).as_ref(), &criterion, &test)
    }
}
