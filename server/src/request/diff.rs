use crate::adapter::editor::{EditorRequest, required, typed_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::Call;
use ambit_core::basics::diff::unified;
use ambit_engine::use_case::{self, Outcome};
use ambit_engine::{Result, read_text};
use serde::Deserialize;

/// Shows a file's change, with its unsaved edits.
#[derive(Deserialize)]
pub struct Diff {
    path: Option<String>,
}

impl EditorRequest for Diff {
    const MENU: Option<Menu> = Some(Menu::titled("Compare This File with Its Base").fields(&[Field::CURRENT_FILE]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let typed = typed_path(&required(self.path, "path")?);
        let (path, base) = use_case::base_text(call.session, &typed)?;
        let now = match call.unsaved(&path) {
            Some(file) => file.text,
            None => read_text(&call.session.repo().file(&path)).unwrap_or_default(),
        };
        call.show(&format!("{}.diff", path.name()), &format!("The change to {path}"), &unified(&path, &base, &now))
    }
}
