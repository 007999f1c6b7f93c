//! The journal's lines and events, in format 1.

mod check;
mod line;
mod state;

pub use check::{Check, CheckOutcome, CheckResult, ErrorCause, Trial};
pub use line::{Line, UnreadableLine};
pub use state::{Journal, Work};

use super::actor::Actor;
use super::base::{Baseline, Overlay};
use super::comparison::Comparison;
use super::probes::Probe;
use super::record::{Red, Ruling, StoredRecord};
use super::replay_miss::ReplayMiss;
use crate::authored::config::Approvals;
use crate::basics::change::Change;
use crate::basics::id::{Digest, FeatureId, Fingerprint, TaskId};
use crate::basics::path::RepoPath;
use crate::stored::subject::Subject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// The state so far, which opens each file of the journal after the first.
    Checkpoint(Box<Journal>),
    /// A person set the repository up with this policy.
    Initialised(Approvals),
    /// Other tools' lists had these ticks, which no commit had, when the repository was set up.
    TicksFound(BTreeSet<Digest>),
    Recorded(StoredRecord),
    /// These records' files are committed, or a person has let them go.
    Settled(Vec<RepoPath>),
    Started(Box<Start>),
    /// The text of a task file or the config, as it was approved.
    Locked {
        path: RepoPath,
        text: String,
    },
    /// A file that this line's records were made from, for `restore`.
    Kept {
        path: RepoPath,
        text: String,
    },
    Rebased(Arc<Baseline>),
    /// `rewritten` are changed files that were written during the run and ended up the same.
    Ran {
        task: TaskId,
        trials: Vec<Trial>,
        by_products: Overlay,
        rewritten: Vec<RepoPath>,
        /// The task's changed files as the run saw them, unless they are very many.
        changes: Option<Overlay>,
    },
    Replayed {
        task: TaskId,
        reds: Vec<Red>,
        misses: Vec<ReplayMiss>,
    },
    Probed {
        task: TaskId,
        probe: Probe,
    },
    Compared {
        task: TaskId,
        comparison: Box<Comparison>,
    },
    Requested(ScopeRequest),
    RequestRejected {
        /// With none, it is the task in focus.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        task: Option<TaskId>,
        pattern: String,
        note: String,
        by: Actor,
    },
    Attested(Attestation),
    Ruled(Ruling),
    Reverted(Vec<Revert>),
    /// All of the last revert was undone.
    RevertUndone,
    /// These files, of the reverts with these numbers, were brought back.
    Restored(Vec<(usize, RepoPath)>),
    /// A run that was killed, or was for no task in focus, left these files behind.
    Littered(Overlay),
    RulesLocked(Vec<StoredRecord>),
    /// An agent was started, and has exited.
    Worked {
        agent: String,
        subject: Subject,
        code: Option<i32>,
    },
    /// Something was done with a branch or a pull request.
    Published {
        feature: FeatureId,
        task: Option<TaskId>,
        what: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub task: TaskId,
    pub by: Actor,
    pub baseline: Arc<Baseline>,
    /// The approvals of the contract and the config, which are locked from here on.
    pub approvals: Vec<StoredRecord>,
    /// Whether the evidence gathered here before a pause carries on.
    pub resumes: bool,
    /// What a handoff or a receipt carries over.
    pub reds: Vec<Red>,
    pub rulings: Vec<Ruling>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub criterion: String,
    /// The criterion's text at the time.
    pub text: String,
    /// A digest of the task's own changes at the time.
    pub changes: Digest,
    /// The tree at the time, which a `disown` leaves as it is.
    pub fingerprint: Fingerprint,
    pub note: String,
    pub by: Actor,
    pub at: Timestamp,
}

/// A wish for one more entry in the task's `files`. It is allowed once the approved scope has that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScopeRequest {
    pub pattern: String,
    pub note: String,
    pub by: Actor,
    pub at: Timestamp,
    pub rejection: Option<String>,
}

/// What a revert overwrote, byte for byte, and what it wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revert {
    pub path: RepoPath,
    #[serde(flatten)]
    pub change: Change,
    /// The permission bits that the file and its folders had.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub permissions: BTreeMap<RepoPath, u32>,
    /// The focus at the time, which the journal fills in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
}
