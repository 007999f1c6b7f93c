//! Asks for a few words in an editor that has no prompt for them, as git asks for a commit message.

use super::editor::Editor;
use ambit_core::basics::text::squeeze;
use ambit_core::problem::{Code, Problem};
use ambit_engine::{Repo, Result};
use std::path::PathBuf;

/// The saved answer to `question`. Without one, it opens a file for it and ends the command.
pub fn ask(editor: &Editor, repo: &Repo, question: &str) -> Result<String> {
    let (folder, heading) = (
        repo.state_dir().join("notes"),
        format!("<!-- {question} Write it below, save, and run the action again. -->"),
    );
    let answer_in = |file: PathBuf| Some((squeeze(ambit_engine::read_text(&file)?.strip_prefix(&heading)?), file));
    let file =
        match std::fs::read_dir(&folder).into_iter().flatten().flatten().find_map(|entry| answer_in(entry.path())) {
            Some((answer, file)) if !answer.is_empty() => {
                let _ = std::fs::remove_file(&file);
                return Ok(answer);
            }
            Some((_, file)) => file,
            None => {
                // An editor keeps the buffer of an earlier note, so each gets a new name.
                let file = folder.join(format!("{}.md", jiff::Timestamp::now().as_millisecond()));
                ambit_engine::write(&file, format!("{heading}\n").as_bytes())?;
                file
            }
        };
    editor.open(&file);
    Err(Problem::new(
        Code::Cancelled,
        format!("{question} Write it in {}, save, and run the action again.", file.display()),
    )
    .into())
}
