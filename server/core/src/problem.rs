//! The one type for everything that Ambit has to say against a work tree or a request.

use crate::{action::Action, path::RepoPath, text::Lines};
use serde::{Serialize, Serializer, ser::SerializeStruct};
use std::fmt;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// Stable names of problems, the same on every surface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    OutOfScope "out-of-scope" Warning,
    NoActiveTask "no-active-task" Note,
    ScopeRequest "scope-request" Warning,
    ContractChanged "contract-changed" Warning,
    Unproven "unproven" Note,
    Failed "failed" Error,
    ProofError "proof-error" Error,
    StaleEvidence "stale-evidence" Note,
    NoRed "no-red" Warning,
    WeakenedTests "weakened-tests" Warning,
    GateFailed "gate-failed" Error,
    Drift "drift" Error,
    NeedsAnotherLook "needs-another-look" Warning,
    UnknownRequirement "unknown-requirement" Error,
    IncompleteFeature "incomplete-feature" Note,
    OverBudget "over-budget" Warning,
    Rejected "rejected" Warning,
    Orphan "orphan" Warning,
    Unmerged "unmerged" Error,
    Unpublished "unpublished" Error,
    Rule "rule" Warning,
    Unapproved "unapproved" Note,
    Finding "finding" Warning,
    ReviewFailed "review-failed" Error,
    UnprovenClaim "unproven-claim" Warning,
    RecordDamaged "record-damaged" Error,
    InvalidFile "invalid-file" Error,
    UnknownKey "unknown-key" Warning,
    UnmatchedGlob "unmatched-glob" Warning,
    WholeRepository "whole-repository" Warning,
    IncompleteTask "incomplete-task" Note,
    UnknownDependency "unknown-dependency" Error,
    DependencyCycle "dependency-cycle" Error,
    Blocked "blocked" Error,
    FocusTaken "focus-taken" Error,
    NeedsPerson "needs-person" Error,
    ScopeSuspended "scope-suspended" Note,
    WatchDegraded "watch-degraded" Note,
    UnsavedEdits "unsaved-edits" Warning,
    TreeMoved "tree-moved" Warning,
    Cancelled "cancelled" Note,
    InvalidRequest "invalid-request" Error,
    CannotRun "cannot-run" Error,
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
    /// The cause.
    pub message: String,
    /// The next step.
    pub hint: Option<String>,
    pub related: Vec<Related>,
    /// The file, beside the journal, that has the output of the run.
    pub log: Option<String>,
    pub actions: Vec<Action>,
    /// Bytes of the file, with `\n` line ends, and the text that mends them.
    pub fix: Option<(std::ops::Range<usize>, String)>,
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
            message,
            hint: None,
            related: vec![],
            log: None,
            actions: vec![],
            fix: None,
        }
    }

    pub fn in_file(mut self, path: &RepoPath) -> Self {
        self.path = Some(path.clone());
        self
    }

    pub fn at(mut self, path: &RepoPath, line: u32) -> Self {
        self.lines = Some(Lines::one(line));
        self.in_file(path)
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

    /// An editor shows a problem only in a file.
    pub fn or_in_config(self) -> Self {
        if self.path.is_some() { self } else { self.at(&RepoPath::known(crate::path::CONFIG), 1) }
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
