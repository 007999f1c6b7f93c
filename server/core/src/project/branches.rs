//! The names of the branches that a feature and its tasks are built on.

use super::feature::Feature;
use crate::authored::feature_config::BranchStrategy;
use crate::basics::id::{Digest, FeatureId, TaskId};

/// A name as one part of a ref. One that had to be altered gets a digest, so no two collide.
fn ref_part(name: &str) -> String {
    let safe = name.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'), "-");
    if safe == name { safe } else { format!("{safe}-{}", &Digest::of(&name).short()[..6]) }
}

impl Feature<'_> {
    /// `none` before a person has approved it, and once the feature has shipped.
    pub fn strategy(self) -> BranchStrategy {
        let plan = self.plan().filter(|_| self.record.is_some_and(|record| !record.has_shipped));
        plan.map_or(BranchStrategy::None, |plan| plan.feature_config.branch_strategy)
    }

    pub fn branch_of(self, task: &TaskId) -> Option<String> {
        match self.strategy() {
            BranchStrategy::None => None,
            BranchStrategy::SingleBranch => Some(integration_branch(self.id)),
            BranchStrategy::PerTask => Some(task_branch_prefix(self.id) + &ref_part(task.name())),
        }
    }
}

pub fn integration_branch(feature: &FeatureId) -> String {
    format!("feature/{}", ref_part(feature.as_str()))
}

/// What the names of its tasks' branches start with.
pub fn task_branch_prefix(feature: &FeatureId) -> String {
    format!("task/{}/", ref_part(feature.as_str()))
}
