//! Asks for a few words in an editor that has no prompt for them, as git asks for a commit message.

use super::editor::Editor;
use ambit_core::problem::{Code, Problem};
use ambit_core::text::squeeze;
use ambit_engine::{Repo, Result};

/// The saved answer to `question`. Without one, it opens a file for it and ends the command.
pub fn ask(editor: &Editor, repo: &Repo, question: &str) -> Result<String> {
    let (file, heading) = (
        repo.state_dir().join("NOTE.md"),
        format!("<!-- {question} Write it below, save, and run the action again. -->"),
    );
    let saved = ambit_engine::read_text(&file).unwrap_or_default();
    if let Some(answer) = saved.strip_prefix(&heading).map(squeeze).filter(|answer| !answer.is_empty()) {
        let _ = std::fs::remove_file(&file);
        return Ok(answer);
    }
    ambit_engine::write(&file, format!("{heading}\n").as_bytes())?;
    editor.open(&file);
    Err(Problem::new(
        Code::Cancelled,
        format!("{question} Write it in {}, save, and run the action again.", file.display()),
    )
    .into())
}
