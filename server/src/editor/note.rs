//! Asks for a few words in an editor that has no prompt for them, as git asks for a commit message.

use super::Editor;
use ambit_core::basics::text::squeeze;
use ambit_core::problem::{Code, Problem};
use ambit_engine::{Repo, Result, read_text};
use jiff::Timestamp;
use std::fs;
use std::path::{Path, PathBuf};

/// Returns the saved answer to `question`. Without one, it opens a file for it and ends the command.
pub fn ask(editor: &Editor, repo: &Repo, question: &str) -> Result<String> {
    let folder = repo.state_dir().join("notes");
    let heading = format!("<!-- {question} Write it below, save, and run the action again. -->");
    let note = match Note::find(&folder, &heading) {
        Some(note) => note,
        None => Note::create(&folder, &heading)?,
    };
    if !note.answer.is_empty() {
        let _ = fs::remove_file(&note.file);
        return Ok(note.answer);
    }
    editor.open(&note.file);
    let message = format!("{question} Write it in {}, save, and run the action again.", note.file.display());
    Err(Problem::new(Code::Cancelled, message).into())
}

struct Note {
    file: PathBuf,
    answer: String,
}

impl Note {
    fn find(folder: &Path, heading: &str) -> Option<Self> {
        for entry in fs::read_dir(folder).ok()?.flatten() {
            let file = entry.path();
            if let Some(text) = read_text(&file)
                && let Some(answer) = text.strip_prefix(heading)
            {
                return Some(Self { file, answer: squeeze(answer) });
            }
        }
        None
    }

    fn create(folder: &Path, heading: &str) -> Result<Self> {
        // An editor keeps the buffer of an earlier note, so each gets a new name.
        let file = folder.join(format!("{}.md", Timestamp::now().as_millisecond()));
        ambit_engine::write(&file, format!("{heading}\n").as_bytes())?;
        Ok(Self { file, answer: String::new() })
    }
}
