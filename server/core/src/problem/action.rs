//! What a lens or a quick fix offers to do.

use super::disposition::Disposition;
use crate::basics::contract::{TaskSource, TestRef};
use crate::basics::id::{FeatureId, TaskId, TypedName};
use crate::basics::path::RepoPath;
use std::fmt;

macro_rules! commands {
    ($($variant:ident $name:literal,)*) => {
        /// The editor commands that a lens or a quick fix can offer. A command that none offers need not be here.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($variant,)* }

        impl Command {
            pub const ALL: &[Command] = &[$(Command::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Command::$variant => concat!("ambit.", $name),)* }
            }
        }
    };
}

commands! {
    New "new",
    Approve "approve",
    Start "start",
    Verify "verify",
    Probe "probe",
    Attest "attest",
    Allow "allow",
    Reject "reject",
    Revert "revert",
    Disown "disown",
    Accept "accept",
    Pause "pause",
    Close "close",
    Reopen "reopen",
    Drop "drop",
    Log "log",
    Diff "diff",
    Prove "prove",
    Reconcile "reconcile",
    Trace "trace",
    Report "report",
    Review "review",
    Restore "restore",
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub title: String,
    pub command: Command,
    pub task: Option<TaskId>,
    /// What `approve` is for, where that may be something other than a task.
    pub approves: Option<ApprovalTarget>,
    pub criterion: Option<String>,
    pub path: Option<RepoPath>,
    /// What `accept` takes, or the finding to rule on.
    pub problem: Option<String>,
    pub test: Option<TestRef>,
    pub feature: Option<FeatureId>,
    /// Whether `reconcile` reopens the task. Otherwise it keeps the task done.
    pub reopen: bool,
    pub ruling: Option<Disposition>,
    /// Whether the rejection of a finding also makes a rule that suppresses findings like it.
    pub makes_rule: bool,
    /// The requirement that `new` drafts a task for.
    pub requirement: Option<String>,
    /// The item that `start` makes a task of, as it was shown.
    pub item: Option<TaskSource>,
    /// Whether the person has just been shown the attempt that `close` accepts.
    pub is_reviewed: bool,
}

impl Action {
    pub fn new(command: Command, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            command,
            task: None,
            approves: None,
            criterion: None,
            path: None,
            problem: None,
            test: None,
            feature: None,
            reopen: false,
            ruling: None,
            makes_rule: false,
            requirement: None,
            item: None,
            is_reviewed: false,
        }
    }

    pub fn drafting_for(requirement: &str, title: String) -> Self {
        Self { requirement: Some(requirement.to_owned()), ..Self::new(Command::New, title) }
    }

    pub fn does_the_same_as(&self, other: &Self) -> bool {
        *self == Self { title: self.title.clone(), ..other.clone() }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The same action with a title that fits on a button, beside a message that says what it is for.
    pub fn into_button(self) -> Self {
        let title = match (self.command, self.ruling) {
            (Command::Review, Some(Disposition::Accepted)) => "Require a Fix",
            (Command::Review, Some(Disposition::Noted)) => "Note",
            (Command::Review, Some(Disposition::Rejected)) if self.makes_rule => "Reject as a Rule",
            (Command::Review, Some(Disposition::Rejected)) | (Command::Reject, _) => "Reject",
            (Command::Review, _) => "Decide",
            (Command::Reconcile, _) if self.reopen => "Reopen",
            (Command::Reconcile, _) => "Keep It Done",
            (Command::Accept, _) => "Let It Stay",
            (Command::New, _) => "New Task",
            (Command::Approve, _) => "Approve",
            (Command::Start, _) => "Start",
            (Command::Verify, _) => "Verify",
            (Command::Probe, _) => "Probe",
            (Command::Attest, _) => "Attest",
            (Command::Allow, _) => "Allow",
            (Command::Revert, _) => "Revert",
            (Command::Disown, _) => "Disown",
            (Command::Pause, _) => "Pause",
            (Command::Close, _) => "Close",
            (Command::Reopen, _) => "Reopen",
            (Command::Drop, _) => "Drop",
            (Command::Log, _) => "Show Log",
            (Command::Diff, _) => "Show Diff",
            (Command::Prove, _) => "Use as Proof",
            (Command::Trace, _) => "Trace",
            (Command::Report, _) => "Report",
            (Command::Restore, _) => "Restore",
        };
        self.titled(title)
    }

    pub fn task(self, task: &TaskId) -> Self {
        Self { task: Some(task.clone()), ..self }
    }

    pub fn approving(self, target: ApprovalTarget) -> Self {
        Self { approves: Some(target), ..self }
    }

    pub fn feature(self, feature: &FeatureId) -> Self {
        Self { feature: Some(feature.clone()), ..self }
    }

    pub fn criterion(self, criterion: &str) -> Self {
        Self { criterion: Some(criterion.to_owned()), ..self }
    }

    pub fn problem(self, problem: impl ToString) -> Self {
        Self { problem: Some(problem.to_string()), ..self }
    }

    pub fn path(self, path: &RepoPath) -> Self {
        Self { path: Some(path.clone()), ..self }
    }
}

/// What a person can approve.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ApprovalTarget {
    Config,
    /// The rules and the prompts.
    Kb,
    /// A task or a feature.
    Task(TypedName),
}

/// The word that `ambit approve` takes.
impl fmt::Display for ApprovalTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config => f.write_str("config"),
            Self::Kb => f.write_str("kb"),
            Self::Task(name) => name.fmt(f),
        }
    }
}
