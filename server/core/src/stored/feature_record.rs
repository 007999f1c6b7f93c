//! A feature's record in the ledger, in format 1. Each holds its whole state, and supersedes the last.

use crate::authored::document::Digests;
use crate::authored::feature_config::{FeatureConfig, Phase};
use crate::basics::id::{Digest, FeatureId, Fingerprint, ObjectId, TaskId};
use crate::basics::path::RepoPath;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureRecord {
    pub feature: FeatureId,
    pub step: Step,
    /// The phase that the step left the feature in.
    pub phase: Phase,
    pub note: Option<String>,
    /// What a person last approved.
    pub plan: Option<Plan>,
    /// For each task, the records that stood when `implement` closed.
    pub outcomes: BTreeMap<TaskId, Vec<Digest>>,
    /// The latest audit, if there has been one.
    pub audit: Option<Audit>,
    /// Once a feature has shipped, Ambit leaves its branches alone, even if a task is reopened.
    pub has_shipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    Closed(Phase),
    Rejected(Phase),
    /// The plan was approved again, after an edit.
    Amended,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    #[serde(rename = "dials")]
    pub feature_config: FeatureConfig,
    pub documents: BTreeMap<RepoPath, Digests>,
    pub tasks: BTreeSet<TaskId>,
    pub origin: Origin,
}

/// The work tree when the plan was first approved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub commit: Option<ObjectId>,
    /// The branch that the feature is to reach.
    pub trunk: String,
    /// For each uncommitted file, a digest of its path and content, so that no private name is stored.
    pub uncommitted: BTreeSet<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub verdict: AuditVerdict,
    /// The commit that the feature's changes were measured from.
    pub base: Option<ObjectId>,
    pub fingerprint: Fingerprint,
    /// The proofs and gates that passed on that tree.
    pub passed: Vec<String>,
    pub findings: Vec<String>,
    pub follow_ups: BTreeSet<TaskId>,
    /// The follow-up that takes over the files which no task owned.
    pub adopter: Option<TaskId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditVerdict {
    Complete,
    Reopen,
}
