//! The one type for everything that Ambit has to say against a work tree or a request.

pub mod action;
pub mod disposition;

use crate::basics::path::CONFIG;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use action::Action;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::fmt;

/// Each row has a code's variant, name and severity, and then two texts for the manual: whether it blocks a close, and
/// what it means. What really blocks one is decided in `decide/close.rs`.
macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $blocks:literal $meaning:literal,)*) => {
        /// Stable names of problems, the same on every surface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code { $(#[doc = $meaning] $variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// For the manual: what it means, and whether it blocks the close.
            pub fn description(self) -> (&'static str, &'static str) {
                match self { $(Code::$variant => ($meaning, $blocks),)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    OutOfScope "out-of-scope" Warning "yes"
        "a change outside the task's files",
    NoActiveTask "no-active-task" Note ""
        "a change, or a command, with no task in focus",
    ScopeRequest "scope-request" Warning "no"
        "an agent asks for more files, and awaits `allow` or `reject`",
    ContractChanged "contract-changed" Warning "yes, if it is about the task in focus or the config"
        "a task file, a feature's file, a rule or the config differs from the approved one",
    Unproven "unproven" Note "yes"
        "a proof has not run, or is not attested",
    Failed "failed" Error "yes"
        "a proof failed on this code",
    ProofError "proof-error" Error "yes"
        "a proof gave no result",
    StaleEvidence "stale-evidence" Note "until it passes again"
        "the code changed after the proof ran or was attested",
    NoRed "no-red" Warning "yes; the hint does not"
        "a `test:` passes, but was not seen to fail; as a hint, code was edited before any red",
    Regression "regression" Error "yes"
        "a test that passes without the task's change fails with it, or a new test fails",
    ChangedExpectation "changed-expectation" Warning "until a person accepts it"
        "the earlier form of a test that the task changed or deleted fails on the new code",
    WeakenedTests "weakened-tests" Warning "until a person accepts it"
        "a test no longer runs, or no longer notices a fault that it did",
    ShallowProof "shallow-proof" Warning "until a person accepts it"
        "no `test:` proof runs the changed code",
    GamedProof "gamed-proof" Warning "until a person accepts it"
        "new code is fitted to a proof, or a proof reads the source as text",
    UntestedChange "untested-change" Hint "no"
        "a probe found changed code that no test holds",
    GateFailed "gate-failed" Error "yes"
        "a gate failed, or gave no result",
    Drift "drift" Error "yes, of every task"
        "a done task's requirement has changed or been removed",
    NeedsAnotherLook "needs-another-look" Warning "yes"
        "a document, requirement or item that this builds on changed after the approval",
    UnknownRequirement "unknown-requirement" Error "it can't be approved"
        "`requirements` names nothing, or an id that is stated twice",
    IncompleteFeature "incomplete-feature" Note "yes, of the phase"
        "a feature lacks something that its phase needs",
    OverBudget "over-budget" Warning "yes, of the phase"
        "a feature has more tasks or files than its tier allows",
    Rejected "rejected" Warning "yes: an agent can't close it until the code changes"
        "a person rejected a plan or a task's last attempt",
    Orphan "orphan" Warning "the audit reopens"
        "an audit found a change that is in no task's receipt",
    Unmerged "unmerged" Error "yes, of the phase"
        "a done task's branch is not merged into its feature's",
    Unpublished "unpublished" Error ""
        "a switch, merge, commit, push or pull request failed, or would include something that was not proven",
    Rule "rule" Warning "at `error`"
        "a change matches a rule's pattern",
    Unapproved "unapproved" Note "no"
        "a new rule or prompt awaits `ambit approve kb`",
    Finding "finding" Warning "until it is fixed, noted or rejected"
        "a gate or a reviewer found something",
    ReviewFailed "review-failed" Error "yes"
        "an agent failed, or gave no valid answer",
    UnprovenClaim "unproven-claim" Warning "no"
        "a tick or `status: done` with no proof behind it, in a task or in another tool's list",
    RecordDamaged "record-damaged" Error "no"
        "a ledger file was edited, and counts for nothing",
    RecordLost "record-lost" Warning "yes, if it is about the task in focus or the config"
        "a record is gone from the ledger, and no commit has it",
    InvalidFile "invalid-file" Error "yes, if it is about the task in focus or the config"
        "a task, a rule or a config can't be read",
    UnknownKey "unknown-key" Warning "no"
        "a key that Ambit does not know",
    NotACriterion "not-a-criterion" Warning "no"
        "a line of a task looks like a criterion, a proof or another term, and does not count",
    UnmatchedGlob "unmatched-glob" Warning "no"
        "a glob in an unfinished task matches no file",
    WholeRepository "whole-repository" Warning "no"
        "a task may change every file",
    IncompleteTask "incomplete-task" Note "it can't start"
        "a draft with no files or no criteria",
    UnknownDependency "unknown-dependency" Error "it can't start"
        "`blocked_by` names no task",
    DependencyCycle "dependency-cycle" Error "it can't start"
        "tasks wait for each other",
    Blocked "blocked" Error "yes"
        "a dependency is not done",
    FocusTaken "focus-taken" Error ""
        "another task has the focus",
    NeedsPerson "needs-person" Error ""
        "an agent or a script ran a command that needs a person",
    ScopeSuspended "scope-suspended" Note "yes"
        "another branch is checked out, a git operation is under way, or the task's base is gone",
    WatchDegraded "watch-degraded" Note ""
        "the server polls, because it can't watch",
    UnsavedEdits "unsaved-edits" Warning "yes"
        "the editor has edits that are not on disk",
    TreeMoved "tree-moved" Warning "until it runs again"
        "a file changed during a run, so the run does not count",
    Cancelled "cancelled" Note ""
        "a run or a question was cancelled",
    InvalidRequest "invalid-request" Error ""
        "a command names something that does not exist, or does not apply",
    CannotRun "cannot-run" Error ""
        "no repository, no git, an unwritable folder, or a newer format",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    pub severity: Severity,
    pub path: Option<RepoPath>,
    pub lines: Option<Lines>,
    /// The id of the criterion that it is about, which the message then names in place of a file.
    pub criterion: Option<String>,
    /// It says what is wrong.
    pub message: String,
    /// Where in the message a run's output begins, if it quotes any.
    pub output_at: Option<usize>,
    /// What may stand for that output where the output itself must not go.
    pub shareable_output: Option<String>,
    /// It says what to do next.
    pub hint: Option<String>,
    pub related: Vec<Related>,
    /// The file, beside the journal, that has the output of the run.
    pub log: Option<String>,
    pub actions: Vec<Action>,
    /// A range of bytes in the file, read with `\n` line ends, and the text that fixes them.
    pub fix: Option<(std::ops::Range<usize>, String)>,
    /// What that fix does. Without this, its text says so.
    pub fix_title: Option<String>,
}

/// Another place that explains a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Related {
    pub path: RepoPath,
    pub line: u32,
    pub message: String,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            code,
            severity: code.severity(),
            path: None,
            lines: None,
            criterion: None,
            message,
            output_at: None,
            shareable_output: None,
            hint: None,
            related: vec![],
            log: None,
            actions: vec![],
            fix: None,
            fix_title: None,
        }
    }

    /// Makes a problem whose message goes on with what a run printed.
    pub fn quoting(code: Code, cause: impl Into<String>, output: &str) -> Self {
        let cause = cause.into();
        Self { output_at: Some(cause.len()), ..Self::new(code, format!("{cause}: {output}")) }
    }

    /// Cuts a run's output, which may hold any secret of its environment, from what is stored or sent on unasked.
    pub fn without_output(&self) -> Self {
        let message = match (self.output_at, &self.shareable_output) {
            (Some(at), Some(assertion)) => format!("{}: {assertion}", &self.message[..at]),
            (Some(at), None) => format!("{}.", &self.message[..at]),
            (None, _) => self.message.clone(),
        };
        Self { message, output_at: None, ..self.clone() }
    }

    pub fn in_file(mut self, path: &RepoPath) -> Self {
        self.path = Some(path.clone());
        self
    }

    pub fn at(mut self, path: &RepoPath, line: u32) -> Self {
        self.lines = Some(Lines::one(line));
        self.in_file(path)
    }

    pub fn about_criterion(mut self, id: &str) -> Self {
        self.criterion = Some(id.to_owned());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn see(mut self, path: &RepoPath, line: u32, message: impl Into<String>) -> Self {
        self.related.push(Related { path: path.clone(), line, message: message.into() });
        self
    }

    pub fn offer(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }

    /// Puts a problem that has no place into the config, because an editor shows a problem only in a file.
    pub fn or_in_config(self) -> Self {
        if self.path.is_some() { self } else { self.at(&RepoPath::known(CONFIG), 1) }
    }

    /// The same problem, where it holds nothing up.
    pub fn into_note(self) -> Self {
        Self { severity: Severity::Note, ..self }
    }

    pub fn is_stray(&self) -> bool {
        self.code == Code::OutOfScope
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `path:line`, as far as they are known.
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(self.lines.map_or_else(|| path.to_string(), |lines| format!("{path}:{}", lines.first)))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("Problem", 9)?;
        json.serialize_field("code", self.code.name())?;
        json.serialize_field("severity", &self.severity)?;
        json.serialize_field("log", &self.log)?;
        json.serialize_field("path", &self.path)?;
        json.serialize_field("line", &self.lines.map(|lines| lines.first))?;
        json.serialize_field("end_line", &self.lines.map(|lines| lines.last))?;
        json.serialize_field("message", &self.message)?;
        json.serialize_field("hint", &self.hint)?;
        json.serialize_field("related", &self.related)?;
        json.end()
    }
}

/// Why a request is refused: every reason at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub Vec<Problem>);

impl Refusal {
    pub fn unless_empty(problems: Vec<Problem>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }

    pub fn request(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Problem::new(Code::InvalidRequest, message).hint(hint).into()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}
