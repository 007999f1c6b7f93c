//! What a review, a finding or an agent's work is about.

use crate::basics::id::{FeatureId, ObjectId, TaskId};
use serde::{Deserialize, Serialize};
use std::fmt;

const PLAN_SUFFIX: &str = "/@plan";
const AUDIT_SUFFIX: &str = "/@audit";
const MERGE_AUDIT_PREFIX: &str = "@audit-";

/// It is stored as one name, in which `@` marks all that is not a task.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "TaskId", into = "String")]
pub enum Subject {
    /// The audits of a merged change and of its fixes, named by the short id of the commit that the first began at.
    MergeAudit(String),
    Plan(FeatureId),
    /// The audit of a whole feature.
    Audit(FeatureId),
    Task(TaskId),
}

impl Subject {
    pub fn merge_audit(since: &ObjectId) -> Self {
        Self::MergeAudit(since.short().to_owned())
    }

    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::Task(task) => Some(task),
            Self::MergeAudit(_) | Self::Plan(_) | Self::Audit(_) => None,
        }
    }

    pub fn feature(&self) -> Option<FeatureId> {
        match self {
            Self::Task(task) => task.feature(),
            Self::Plan(feature) | Self::Audit(feature) => Some(feature.clone()),
            Self::MergeAudit(_) => None,
        }
    }

    pub fn is_merge_audit(&self) -> bool {
        matches!(self, Self::MergeAudit(_))
    }
}

/// A task whose file happens to have one of the marked names is read as it will be once it is stored.
impl From<TaskId> for Subject {
    fn from(name: TaskId) -> Self {
        if let Some(commit) = name.as_str().strip_prefix(MERGE_AUDIT_PREFIX) {
            Self::MergeAudit(commit.to_owned())
        } else if let Some(feature) = name.as_str().strip_suffix(PLAN_SUFFIX) {
            Self::Plan(FeatureId::new(feature))
        } else if let Some(feature) = name.as_str().strip_suffix(AUDIT_SUFFIX) {
            Self::Audit(FeatureId::new(feature))
        } else {
            Self::Task(name)
        }
    }
}

impl From<&TaskId> for Subject {
    fn from(task: &TaskId) -> Self {
        Self::from(task.clone())
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::MergeAudit(commit) => format!("{MERGE_AUDIT_PREFIX}{commit}"),
            Subject::Plan(feature) => format!("{feature}{PLAN_SUFFIX}"),
            Subject::Audit(feature) => format!("{feature}{AUDIT_SUFFIX}"),
            Subject::Task(task) => task.to_string(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from(self.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_keeps_its_stored_name() {
        let cases = [
            ("limit", Subject::Task(TaskId::new("limit"))),
            ("quotas/count", Subject::Task(TaskId::new("quotas/count"))),
            ("quotas/@plan", Subject::Plan(FeatureId::new("quotas"))),
            ("quotas/@audit", Subject::Audit(FeatureId::new("quotas"))),
            ("@audit-0123456789ab", Subject::MergeAudit("0123456789ab".into())),
        ];
        for (name, subject) in cases {
            assert_eq!(serde_json::to_value(&subject).unwrap(), name);
            assert_eq!(serde_json::from_value::<Subject>(name.into()).unwrap(), subject);
        }
    }
}
