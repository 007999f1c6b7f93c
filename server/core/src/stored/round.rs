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
    /// The agents that have answered for just that.
    pub reviewers: BTreeSet<String>,
    /// Those that were asked, and still owe a valid answer.
    pub unheard: BTreeSet<String>,
    pub open: Vec<Finding>,
    /// By id, those that this round found gone, each with the line that took its place.
    pub fixed: BTreeMap<String, Option<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "cascade")]
    pub merge_audit: Option<MergeAudit>,
}

/// A person's word on findings.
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
    /// From 1.
    pub round: usize,
    pub since: ObjectId,
    /// The tasks that were closed in the change that this round audited.
    pub tasks: Vec<TaskId>,
    pub is_terminal: bool,
    /// For a terminal round, the last of those.
    pub ended_at: Option<TaskId>,
}
