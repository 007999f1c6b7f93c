//! An editor command while it runs: how it asks the user something, or shows something, on the way.

use super::document::{Document, Encoding};
use super::{Editor, Response, note};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::decide::unsaved::MustBeSaved;
use ambit_core::decide::unsaved_problem;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_engine::Result;
use ambit_engine::use_case::{Outcome, Session};
use jiff::Timestamp;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};
use tower_lsp_server::gen_lsp_types::{Range, Uri};

pub struct Call<'a> {
    pub session: &'a Session<'a>,
    pub editor: &'a Editor,
    pub memory: &'a Memory,
    /// The `note` in the command's argument, which answers whatever the command would ask in words.
    pub note: Option<&'a str>,
    /// A run on save asks nothing.
    pub is_quiet: bool,
    /// Waits until the diagnostics match the disk, and returns what is open.
    pub sync: &'a dyn Fn() -> Vec<OpenFile>,
}

/// What commands remember from one to the next.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Remembered>>);

/// A document that is open in the editor, and whose changes count.
#[derive(PartialEq)]
pub struct OpenFile {
    pub path: RepoPath,
    pub uri: Uri,
    pub whole: Range,
    pub text: String,
    pub base: Option<String>,
    pub is_unsaved: bool,
    pub is_behind_disk: bool,
}

impl Call<'_> {
    /// The command's note, or else the user's answer to `question`.
    pub fn ask(&self, question: &str) -> Result<String> {
        match self.note {
            Some(note) => Ok(note.to_owned()),
            None => note::ask(self.editor, self.session.repo(), question),
        }
    }

    /// Ends the command unless the user presses `button`. `subject` is a digest of all that the answer is for.
    pub fn confirm(&self, question: &str, button: &str, subject: Digest) -> Result<()> {
        let unanswered = self.memory.lock().unanswered.take();
        if unanswered.as_ref() == Some(&subject) {
            return Ok(());
        }
        match self.editor.choose(question, &[(button, ())]) {
            Response::Pressed(()) => Ok(()),
            Response::Dismissed => Err(Problem::new(Code::Cancelled, "Nothing was changed.").into()),
            Response::NotAsked => {
                self.memory.lock().unanswered = Some(subject);
                Err(Problem::new(Code::Cancelled, format!("Run the command again to confirm. {question}")).into())
            }
        }
    }

    /// Opens `text` in a file whose name ends in `name`. `what` says what the text is, as the subject of a sentence.
    pub fn show(&self, name: &str, what: &str, text: &str) -> Result<Outcome> {
        // An editor does not read a file again that it has open, so each text gets a name of its own.
        let time = Timestamp::now().strftime("%Y%m%dT%H%M%S");
        let file = self.session.repo().state_dir().join(format!("runs/{time}-{name}"));
        ambit_engine::write(&file, text.as_bytes())?;
        self.editor.open(&file);
        Ok(Outcome::said(format!("{what} is in {}.", file.display())))
    }

    pub fn open_files(&self) -> Vec<OpenFile> {
        (self.sync)()
    }

    /// The document at `path`, if it has unsaved edits.
    pub fn unsaved(&self, path: &RepoPath) -> Option<OpenFile> {
        self.open_files().into_iter().find(|file| file.path == *path && file.is_unsaved)
    }

    /// Ambit goes by what is on disk. So this offers to save the files that matter, and refuses if one stays unsaved.
    pub fn require_saved(&self, matters: impl Fn(&RepoPath) -> bool) -> Result<()> {
        let mut files = self.unsaved_files(&matters);
        if !files.is_empty() && self.offer_to_save(&files) {
            files = self.unsaved_files(&matters);
        }
        Ok(Refusal::unless_empty(files.iter().map(|file| unsaved_problem(&file.path)).collect())?)
    }

    pub fn require_work_saved(&self, target: Option<&str>) -> Result<()> {
        self.require_saved(|path| self.is_among(MustBeSaved::Work { target }, path))
    }

    pub fn require_definitions_saved(&self) -> Result<()> {
        self.require_saved(|path| self.is_among(MustBeSaved::Definitions, path))
    }

    pub fn require_code_saved(&self) -> Result<()> {
        self.require_saved(|path| self.is_among(MustBeSaved::Code, path))
    }

    /// Whether `path` is the file of the task in focus.
    pub fn is_focus_file(&self, path: &RepoPath) -> bool {
        self.is_among(MustBeSaved::FocusFile, path)
    }

    fn is_among(&self, files: MustBeSaved, path: &RepoPath) -> bool {
        files.includes(path, || self.session.store.load().ok())
    }

    fn unsaved_files(&self, matters: impl Fn(&RepoPath) -> bool) -> Vec<OpenFile> {
        self.open_files().into_iter().filter(|file| file.is_unsaved && matters(&file.path)).collect()
    }

    /// Returns whether the editor saved them.
    fn offer_to_save(&self, files: &[OpenFile]) -> bool {
        if !self.editor.abilities.saves || self.is_quiet {
            return false;
        }
        let paths = list(files.iter().map(|file| &file.path));
        let question = format!("Ambit goes by what is on disk, and there are unsaved edits in {paths}.");
        self.editor.agrees(&question, "Save and continue")
            && self.editor.save(files.iter().map(|file| file.uri.clone()).collect())
    }
}

impl Memory {
    pub fn remember_replaced(&self, uri: &Uri) {
        self.lock().replaced.insert(uri.clone());
    }

    /// Whether a revert has replaced this document's text since this was last asked.
    pub fn take_replaced(&self, uri: &Uri) -> bool {
        self.lock().replaced.remove(uri)
    }

    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl OpenFile {
    /// Returns `None` for a document whose changes do not count, such as one that git ignores.
    pub fn of(path: &RepoPath, document: &Document, encoding: Encoding) -> Option<Self> {
        let on_disk = document.buffer.on_disk();
        if !path.is_ambit_file() && !on_disk.is_some_and(|on_disk| on_disk.counts) {
            return None;
        }
        let base = on_disk.and_then(|on_disk| on_disk.base_text.as_ref());
        Some(Self {
            path: path.clone(),
            uri: document.uri.clone(),
            whole: document.whole_range(encoding),
            text: document.buffer.source().text().to_owned(),
            base: base.map(|source| source.text().to_owned()),
            is_unsaved: document.buffer.is_unsaved(),
            is_behind_disk: document.buffer.is_behind_disk(),
        })
    }
}

#[derive(Default)]
struct Remembered {
    /// The subject of the last question that the editor could not ask. The same command again answers it.
    unanswered: Option<Digest>,
    /// The documents whose text a revert replaced.
    replaced: HashSet<Uri>,
}
