//! An editor command while it runs: how it asks the user something, or shows something, on the way.

use super::document::{Document, Encoding};
use super::protocol::Row;
use super::{Editor, Memory, Response, note};
use ambit_core::basics::id::{Digest, TypedName};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::decide::unsaved::MustBeSaved;
use ambit_core::decide::unsaved_problem;
use ambit_core::problem::action::Action;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::view::shown::BoundAction;
use ambit_core::view::targets::Targets;
use ambit_engine::use_case::{Outcome, Session};
use ambit_engine::{Error, Result};
use jiff::Timestamp;
use std::cell::RefCell;
use tower_lsp_server::gen_lsp_types::{Range, Uri};

pub struct Call<'a> {
    pub session: &'a Session<'a>,
    pub editor: &'a Editor,
    pub memory: &'a Memory,
    /// The `note` in the command's argument, which answers whatever the command would ask in words.
    pub note: Option<&'a str>,
    /// A run on save asks nothing.
    pub is_quiet: bool,
    /// Whether it was run by name, and so is to ask for a target that it lacks.
    pub chooses: bool,
    pub buttons: RefCell<Vec<BoundAction>>,
    /// Returns what is open, once that has been compared with the disk afresh.
    pub sync: &'a dyn Fn() -> Vec<OpenFile>,
}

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
        if let Some(note) = self.note {
            return Ok(note.to_owned());
        }
        self.session.require_as_shown()?;
        match self.editor.ask_for_text(question) {
            Response::Pressed(answer) => Ok(answer),
            Response::Dismissed => Err(nothing_changed()),
            Response::NotAsked => note::ask(self.editor, self.session.repo(), question),
        }
    }

    /// Ends the command unless the user presses `button`. `subject` is a digest of all that the answer is for.
    pub fn confirm(&self, question: &str, button: &str, subject: Digest) -> Result<()> {
        self.session.require_as_shown()?;
        if self.memory.take_unanswered().as_ref() == Some(&subject) {
            return Ok(());
        }
        match self.editor.choose(question, &[(button, ())]) {
            Response::Pressed(()) => Ok(()),
            Response::Dismissed => Err(nothing_changed()),
            Response::NotAsked => {
                self.memory.remember_unanswered(subject);
                Err(Problem::new(Code::Cancelled, format!("Run the command again to confirm. {question}")).into())
            }
        }
    }

    /// Whether the editor has said that a question of the server's will reach a person.
    pub fn can_ask(&self) -> bool {
        self.chooses || self.editor.abilities.prompts
    }

    /// The target that the user means, which the command is then held to. One alone is not asked about.
    pub fn choose_target(&self, project: &Project, targets: Targets) -> Result<BoundAction> {
        let Targets { question, mut actions, when_none } = targets;
        let index = match actions.len() {
            0 => return Err(Problem::new(Code::Cancelled, when_none).into()),
            1 => 0,
            _ => self.pick(question, actions.iter().map(|action| action.title.clone()).collect())?,
        };
        Ok(self.hold_to(project, actions.swap_remove(index)))
    }

    /// Returns the index of the label that the user picks.
    pub fn pick(&self, question: &str, labels: Vec<String>) -> Result<usize> {
        let rows = labels.iter().map(|label| Row { label: label.clone(), detail: String::new() }).collect();
        match self.editor.pick(question, rows) {
            Response::Pressed(index) => Ok(index),
            Response::Dismissed => Err(nothing_changed()),
            Response::NotAsked => {
                let message = format!("This may mean any of these:\n{}", labels.join("\n"));
                Err(Refusal::request(message, "Use the code action of the one that you mean.").into())
            }
        }
    }

    /// From here on, the command is refused if what `action` is about is no longer as it is in `project`.
    pub fn hold_to(&self, project: &Project, action: Action) -> BoundAction {
        let bound = BoundAction::of(project, action);
        self.session.shown.replace(bound.shown.clone());
        bound
    }

    /// Puts a button under the command's outcome, in place of the usual next step.
    pub fn offer(&self, project: &Project, action: Action) {
        self.buttons.borrow_mut().push(BoundAction::of(project, action));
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
        Refusal::unless_empty(files.iter().map(|file| unsaved_problem(&file.path)).collect())?;
        // What was shown may have been unsaved, so it can be compared with the disk only now.
        self.session.require_as_shown()
    }

    pub fn require_work_saved(&self, target: Option<&str>) -> Result<()> {
        self.require_saved(|path| self.is_among(MustBeSaved::Work { target }, path))
    }

    pub fn require_definitions_saved(&self) -> Result<()> {
        self.require_saved(|path| self.is_among(MustBeSaved::Definitions, path))
    }

    /// With no task named, it is that of the task in focus.
    pub fn require_task_file_saved(&self, task: Option<&str>) -> Result<()> {
        self.require_saved(|path| match task {
            Some(task) => TypedName::new(task).as_task_id().file() == *path,
            None => self.is_focus_file(path),
        })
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

impl OpenFile {
    /// Returns `None` for a document whose changes do not count, such as one that git ignores.
    pub fn of(path: &RepoPath, document: &Document, encoding: Encoding) -> Option<Self> {
        let on_disk = document.buffer.on_disk();
        if !path.is_ambit_file() && !on_disk.is_some_and(|on_disk| on_disk.counts) {
            return None;
        }
        let base = on_disk.and_then(|on_disk| on_disk.base_text.as_deref());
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

/// How a command ends when the user backs out of a question.
pub fn nothing_changed() -> Error {
    Problem::new(Code::Cancelled, "Nothing was changed.").into()
}
