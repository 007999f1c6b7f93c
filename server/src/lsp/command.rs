//! Runs editor commands. Each runs on a thread of its own, and answers once the diagnostics show what it did.

use super::answer::Answer;
use crate::adapter::editor::EditorJob;
use crate::editor::{Call, Editor, Memory, OpenFile, Progress};
use crate::output::failure;
use crate::request::{self, Verify};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::actor::Via;
use ambit_engine::use_case::{Outcome, Session};
use ambit_engine::watch::Look;
use ambit_engine::{Cancel, Result, Store};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;
use tower_lsp_server::gen_lsp_types::{ExecuteCommandParams, MessageType, ProgressToken};
use tower_lsp_server::jsonrpc;

/// A command that is about to run.
pub struct Invocation {
    pub job: EditorJob,
    pub token: ProgressToken,
    pub cancel: Cancel,
    command: String,
    /// A digest of the command and its argument, if that is bound to what was shown.
    click: Option<Digest>,
    /// Whether the editor gave the token, and so need not be asked to create it.
    is_editors_token: bool,
    /// A run on save shows only in the diagnostics, and asks nothing.
    is_quiet: bool,
}

/// What a command's thread has of the server.
pub struct Host<'a> {
    pub editor: &'a Editor,
    pub memory: &'a Memory,
    /// Waits for a new look at the repository with this root, and returns what is open in it.
    pub sync: &'a dyn Fn(&Path, Look) -> Vec<OpenFile>,
}

impl Invocation {
    pub fn parse(params: ExecuteCommandParams) -> jsonrpc::Result<Self> {
        let Some(command) = request::editor_command(&params.command) else {
            return Err(jsonrpc::Error::invalid_params(format!("There is no command {}", params.command)));
        };
        let argument = params.arguments.into_iter().flatten().next();
        let click = Digest::of(&(&params.command, &argument));
        let job = command
            .parse(argument)
            .map_err(|error| jsonrpc::Error::invalid_params(format!("The argument is not valid: {error}")))?;
        let token = params.work_done_progress_params.work_done_token;
        Ok(Self {
            click: if job.common.shown.is_some() { Some(click) } else { None },
            command: params.command,
            job,
            is_editors_token: token.is_some(),
            token: token.unwrap_or_else(own_token),
            cancel: Cancel::default(),
            is_quiet: false,
        })
    }

    pub fn verify_on_save() -> Self {
        let job = EditorJob::of(Verify::default());
        Self {
            job,
            command: String::new(),
            click: None,
            token: own_token(),
            cancel: Cancel::default(),
            is_editors_token: false,
            is_quiet: true,
        }
    }

    /// Runs the command, shows how it ended, and returns the answer for the editor.
    pub fn execute(self, store: Result<Store>, host: &Host) -> Value {
        let editor = host.editor;
        let is_quiet = self.is_quiet;
        let answer = match store {
            Ok(store) => self.run_once(store, host),
            Err(error) => Answer { outcome: failure(error), ..Answer::default() },
        };
        if is_quiet {
            explain_skipped_run(editor, &answer.outcome);
        } else if !editor.abilities.has_views && !answer.to_message().is_empty() {
            // An editor with views shows the outcome itself.
            editor.show(if answer.is_calm() { MessageType::Info } else { MessageType::Warning }, &answer.to_message());
        }
        answer.to_json()
    }

    /// A second click on what is still under way would only repeat its questions and its runs, to be refused then.
    fn run_once(self, store: Store, host: &Host) -> Answer {
        let Some(click) = self.click.clone() else { return self.run(store, host) };
        match host.memory.begin(click) {
            Some(_under_way) => self.run(store, host),
            None => {
                let problem = Problem::new(Code::Cancelled, "That is under way already.");
                Answer { outcome: failure(problem.into()), ..Answer::default() }
            }
        }
    }

    fn run(self, store: Store, host: &Host) -> Answer {
        let Host { editor, memory, sync } = *host;
        let EditorJob { common, run } = self.job;
        let bar = ProgressBar {
            editor,
            token: self.token,
            is_editors_token: self.is_editors_token,
            state: Cell::new(BarState::NotBegun),
        };
        let asked_at = Instant::now();
        let session = Session {
            store: store.for_request(asked_at),
            folder: RepoPath::default(),
            via: Via::Editor,
            cancel: self.cancel,
            progress: &|what| bar.report(what),
            output: &|file| editor.output(file),
            shown: Rc::new(RefCell::new(common.shown)),
        };
        let root = session.repo().root();
        let call = Call {
            session: &session,
            editor,
            memory,
            note: common.note.as_deref(),
            is_quiet: self.is_quiet,
            chooses: common.choose,
            buttons: RefCell::default(),
            sync: &|| sync(root, Look::AtOpenFiles),
        };
        let outcome = run(&call).unwrap_or_else(failure);
        sync(root, Look::AtEverything { asked_at });
        if let Some(file) = &outcome.file {
            editor.open(&session.repo().file(file));
        }
        bar.end();
        let mut answer = Answer { outcome, root: Some(root.to_owned()), buttons: call.buttons.take() };
        if editor.abilities.has_views && !self.is_quiet {
            answer.add_buttons(&session.store, &self.command, common.task.as_deref());
        }
        answer
    }
}

/// A run on save shows in the diagnostics, so one that did not begin would leave no sign.
fn explain_skipped_run(editor: &Editor, outcome: &Outcome) {
    let unsaved = outcome.problems.iter().filter(|problem| problem.code == Code::UnsavedEdits);
    let paths = list(unsaved.filter_map(|problem| problem.path.as_ref()));
    if !paths.is_empty() {
        editor.show(MessageType::Info, &format!("Verify on save waits for the unsaved edits in {paths}."));
    }
}

/// Appears in the editor only once there is progress to show.
struct ProgressBar<'a> {
    editor: &'a Editor,
    token: ProgressToken,
    is_editors_token: bool,
    state: Cell<BarState>,
}

#[derive(Clone, Copy, PartialEq)]
enum BarState {
    NotBegun,
    Shown,
    /// The editor can't show it, or would not.
    Declined,
}

impl ProgressBar<'_> {
    fn report(&self, what: &str) {
        match self.state.get() {
            BarState::NotBegun => self.begin(what),
            BarState::Shown => self.editor.progress(&self.token, Progress::Report(what)),
            BarState::Declined => {}
        }
    }

    fn begin(&self, what: &str) {
        if self.is_editors_token || self.editor.create_progress(&self.token) {
            self.state.set(BarState::Shown);
            self.editor.progress(&self.token, Progress::Begin(what));
        } else {
            self.state.set(BarState::Declined);
        }
    }

    fn end(&self) {
        if self.state.get() == BarState::Shown {
            self.editor.progress(&self.token, Progress::End);
        }
    }
}

fn own_token() -> ProgressToken {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    ProgressToken::String(format!("ambit/{}", RUNS.fetch_add(1, Ordering::Relaxed)))
}
