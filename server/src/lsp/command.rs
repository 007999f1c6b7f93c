//! Runs editor commands. Each runs on a thread of its own, and answers once the diagnostics show what it did.

use crate::adapter::editor::EditorJob;
use crate::editor::{Call, Editor, Memory, OpenFile, Progress};
use crate::output::failure;
use crate::request::{self, Verify};
use ambit_core::basics::path::RepoPath;
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::actor::Via;
use ambit_engine::use_case::{Outcome, Session};
use ambit_engine::{Cancel, Result, Store};
use serde_json::{Value, json};
use std::cell::Cell;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use tower_lsp_server::gen_lsp_types::{ExecuteCommandParams, MessageType, ProgressToken};
use tower_lsp_server::jsonrpc;

const PROBLEMS_SHOWN: usize = 8;

/// A command that is about to run.
pub struct Invocation {
    pub job: EditorJob,
    pub token: ProgressToken,
    pub cancel: Cancel,
    /// Whether the editor gave the token, and so need not be asked to create it.
    is_editors_token: bool,
    /// A run on save shows only in the diagnostics, and asks nothing.
    is_quiet: bool,
}

/// What a command's thread has of the server.
pub struct Host<'a> {
    pub editor: &'a Editor,
    pub memory: &'a Memory,
    /// Waits until the diagnostics of the repository with this root match the disk, and returns what is open in it.
    pub sync: &'a dyn Fn(&Path) -> Vec<OpenFile>,
}

impl Invocation {
    pub fn parse(params: ExecuteCommandParams) -> jsonrpc::Result<Self> {
        let Some(command) = request::editor_command(&params.command) else {
            return Err(jsonrpc::Error::invalid_params(format!("There is no command {}", params.command)));
        };
        let job = command
            .parse(params.arguments.into_iter().flatten().next())
            .map_err(|error| jsonrpc::Error::invalid_params(format!("The argument is not valid: {error}")))?;
        let token = params.work_done_progress_params.work_done_token;
        Ok(Self {
            job,
            is_editors_token: token.is_some(),
            token: token.unwrap_or_else(own_token),
            cancel: Cancel::default(),
            is_quiet: false,
        })
    }

    pub fn verify_on_save() -> Self {
        let job = EditorJob::of(Verify::default());
        Self { job, token: own_token(), cancel: Cancel::default(), is_editors_token: false, is_quiet: true }
    }

    /// Runs the command, shows how it ended, and returns the answer for the editor.
    pub fn execute(self, store: Result<Store>, host: &Host) -> Value {
        // An editor with views shows the outcome itself.
        let shows_outcome = !self.is_quiet && !host.editor.abilities.has_views;
        let outcome = store.and_then(|store| self.run(store, host)).unwrap_or_else(failure);
        if shows_outcome {
            let is_calm = outcome.problems.iter().all(|problem| problem.code == Code::Cancelled);
            host.editor.show(if is_calm { MessageType::Info } else { MessageType::Warning }, &summary(&outcome));
        }
        let mut answer =
            json!({ "ok": outcome.problems.is_empty(), "message": outcome.message, "problems": outcome.problems });
        if let Some(summary) = &outcome.summary {
            answer["summary"] = summary.as_str().into();
        }
        if let Some(number) = outcome.revert {
            answer["revert"] = number.into();
        }
        answer
    }

    fn run(self, store: Store, host: &Host) -> Result<Outcome> {
        let Host { editor, memory, sync } = *host;
        let bar = ProgressBar {
            editor,
            token: self.token,
            is_editors_token: self.is_editors_token,
            state: Cell::new(BarState::NotBegun),
        };
        let session = Session {
            store,
            folder: RepoPath::default(),
            via: Via::Editor,
            cancel: self.cancel,
            progress: &|what| bar.report(what),
            output: &|file| editor.output(file),
        };
        let sync = || sync(session.repo().root());
        let note = self.job.note.as_deref();
        let call = Call { session: &session, editor, memory, note, is_quiet: self.is_quiet, sync: &sync };
        let result = (self.job.run)(&call);
        sync();
        if let Ok(Outcome { file: Some(file), .. }) = &result {
            editor.open(&session.repo().file(file));
        }
        bar.end();
        result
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

fn summary(outcome: &Outcome) -> String {
    let mut problems: Vec<&Problem> = outcome.problems.iter().collect();
    problems.dedup_by_key(|problem| &problem.message);
    let mut lines: Vec<String> = outcome.text().lines().map(str::to_owned).collect();
    if let [only] = problems[..] {
        lines.push(only.to_string());
    } else {
        for problem in problems.iter().take(PROBLEMS_SHOWN) {
            lines.push(format!("• {}", problem.message.lines().next().unwrap_or_default()));
        }
    }
    if problems.len() > PROBLEMS_SHOWN {
        lines.push(format!("• and {} more", problems.len() - PROBLEMS_SHOWN));
    }
    lines.join("\n")
}
