//! A round of review and a ruling on one of its findings, as the ledger keeps them.

use super::finding::Finding;
use crate::basics::id::{Digest, ObjectId, TaskId};
use crate::problem::disposition::Disposition;
use crate::stored::subject::Subject;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// One round of review. It holds all that is open, and supersedes the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    #[serde(rename = "task")]
    pub subject: Subject,
    /// A digest of what was reviewed.
    pub seen: Digest,
    /// The agents that have reviewed exactly what `seen` is the digest of.
    pub reviewers: BTreeSet<String>,
    /// The agents that were asked, and still owe a valid answer.
    pub unheard: BTreeSet<String>,
    pub open: Vec<Finding>,
    /// The ids of the findings that this round found gone, each with the line that took its place.
    pub fixed: BTreeMap<String, Option<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "cascade")]
    pub merge_audit: Option<MergeAudit>,
}

/// A person's decision on one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingRuling {
    #[serde(rename = "task")]
    pub subject: Subject,
    pub finding: String,
    pub status: Disposition,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergeAudit {
    /// It is counted from 1.
    pub round: usize,
    pub since: ObjectId,
    /// The tasks that were closed in the change that this round audited.
    pub tasks: Vec<TaskId>,
    pub is_terminal: bool,
    /// In the last round, this is the task that was closed last.
    pub ended_at: Option<TaskId>,
}
