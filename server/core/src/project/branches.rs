//! The names of the branches that a feature and its tasks are built on.

use super::Project;
use super::feature::Feature;
use crate::authored::feature_config::BranchStrategy;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::stored::record::StoredRecord;
use std::collections::HashSet;

pub fn integration_branch(feature: &FeatureId) -> String {
    format!("feature/{}", ref_part(feature.as_str()))
}

/// What the names of the branches of a feature's tasks start with.
pub fn task_branch_prefix(feature: &FeatureId) -> String {
    format!("task/{}/", ref_part(feature.as_str()))
}

impl Project {
    /// Whether Ambit commits and pushes this task's work.
    pub fn ships(&self, task: &TaskId) -> bool {
        self.feature_of(task).is_some_and(|feature| feature.strategy() != BranchStrategy::None)
    }
}

impl Feature<'_> {
    /// The strategy in force. Ambit makes no branch before the plan is approved, or after the feature has shipped.
    pub fn strategy(self) -> BranchStrategy {
        let has_shipped = self.record.is_some_and(|record| record.has_shipped);
        match self.plan() {
            Some(plan) if !has_shipped => plan.feature_config.branch_strategy,
            _ => BranchStrategy::None,
        }
    }

    pub fn branch_of(self, task: &TaskId) -> Option<String> {
        match self.strategy() {
            BranchStrategy::None => None,
            BranchStrategy::SingleBranch => Some(integration_branch(self.id)),
            BranchStrategy::PerTask => Some(task_branch_prefix(self.id) + &ref_part(task.name())),
        }
    }
}

/// Makes a name fit to be one part of a ref. One that had to be altered gets a digest, so that no two collide.
fn ref_part(name: &str) -> String {
    let is_unsafe = |character: char| !character.is_alphanumeric() && !matches!(character, '-' | '_');
    let safe = name.replace(is_unsafe, "-");
    if safe == name {
        return safe;
    }
    format!("{safe}-{}", &Digest::of(&name).short()[..6])
}

impl Project {
    /// The features whose records may be on branches other than this one.
    pub fn features_with_branches(&self) -> Vec<Feature<'_>> {
        let mut features = self.features();
        features.retain(|feature| feature.strategy() != BranchStrategy::None);
        features
    }
}

/// Leaves each record once, with the name of one branch that has it. Its own task's branch is preferred, because the
/// branch of a later task has the records of those before it, and its own work too.
pub fn keep_one_branch_each(project: &Project, records: &mut Vec<(String, StoredRecord)>) {
    records.sort_by_key(|(branch, record)| !is_branch_of_its_task(project, branch, record));
    let mut seen = HashSet::new();
    records.retain(|(_, record)| seen.insert(record.id.clone()));
}

/// `branch` may start with the name of a remote.
fn is_branch_of_its_task(project: &Project, branch: &str, record: &StoredRecord) -> bool {
    let Some(task) = record.body().task() else { return false };
    let Some(feature) = project.feature_of(task) else { return false };
    feature.branch_of(task).is_some_and(|own| branch.ends_with(&own))
}
