//! What is published, and what a feature's branches must have before they are used.

use super::shipment::{Shipment, feature_shipment, overdue_shipments, task_shipment, unmerged_problem};
use crate::authored::feature_config::BranchStrategy;
use crate::basics::change::Entry;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::feature::Feature;
use std::collections::BTreeSet;

/// What `ambit publish` is for: one task of a feature, or the feature as a whole.
pub struct Publication<'a> {
    pub feature: Feature<'a>,
    pub task: Option<TaskId>,
}

/// One of a plan's files, in the three commits that matter when another branch is checked out.
pub struct PlanFile {
    pub at_fork: Option<Entry>,
    pub on_branch_left: Option<Entry>,
    pub here: Option<Entry>,
}

/// With nothing `typed`, the focus is meant, or else the task whose `branch` is checked out, or else the obvious feature.
pub fn publication<'a>(
    project: &'a Project,
    typed: Option<&TypedName>,
    branch: Option<&str>,
) -> Result<Publication<'a>, Refusal> {
    let task = match typed {
        Some(typed) if project.named_feature(typed).is_some() => None,
        Some(typed) => Some(project.resolve(typed)?),
        None => project.focus().map(|focus| focus.id.clone()).or_else(|| task_of_branch(project, branch?)),
    };
    let feature = match &task {
        Some(task) => project.feature_of(task).ok_or_else(nothing_to_publish)?,
        None => project.require_feature(typed)?,
    };
    Ok(Publication { feature, task })
}

pub fn nothing_to_publish() -> Refusal {
    let hint = "Ambit commits only what it has proven, in a feature whose `branch_strategy` is not `none`.";
    Refusal::request("There is nothing to publish.", hint)
}

/// The done task that a `close` is meant for, if it has a branch. Its push may have failed, so it is published again.
pub fn closed_already(project: &Project, typed: Option<&TypedName>, branch: Option<&str>) -> Option<TaskId> {
    let task = match typed {
        Some(typed) => project.named_task(typed)?,
        None if project.focus().is_some() => return None,
        None => task_of_branch(project, branch?)?,
    };
    if project.receipt(&task).is_some() && project.ships(&task) { Some(task) } else { None }
}

/// The shipment of a task, or with no task, of its feature.
pub fn own_shipment(feature: Feature, task: Option<&TaskId>) -> Option<Shipment> {
    match task {
        Some(task) => task_shipment(feature, task),
        None => feature_shipment(feature),
    }
}

/// The shipments that earlier closes left undone, and then `own`. A `subject` replaces the first line of each message.
pub fn with_overdue(
    feature: Feature,
    task: Option<&TaskId>,
    own: Shipment,
    uncommitted: &BTreeSet<RepoPath>,
    subject: Option<&str>,
) -> Vec<Shipment> {
    let mut shipments = overdue_shipments(feature, task, uncommitted);
    shipments.push(own);
    if let Some(subject) = subject
        && !subject.trim().is_empty()
    {
        for shipment in &mut shipments {
            shipment.reword(subject);
        }
    }
    shipments
}

/// Refuses while a done task is only on a branch of its own. `is_merged` says whether the integration branch has the
/// record at a path.
pub fn require_merged(feature: Feature, mut is_merged: impl FnMut(&RepoPath) -> bool) -> Result<(), Refusal> {
    if feature.strategy() != BranchStrategy::PerTask {
        return Ok(());
    }
    let ledger = &feature.project.ledger;
    let mut problems = vec![];
    for task in feature.tasks() {
        let mut receipts = ledger.standing(task);
        receipts.retain(|stored| stored.receipt().is_some());
        if receipts.is_empty() || receipts.iter().any(|stored| is_merged(&stored.path())) {
            continue;
        }
        let branch = ledger.branch_with(task).map(str::to_owned).or_else(|| feature.branch_of(task));
        problems.push(unmerged_problem(feature, task, &branch.unwrap_or_default()));
    }
    Refusal::unless_empty(problems)
}

impl PlanFile {
    /// Whether the branch that was left has edited the file, and this one has not.
    pub fn is_behind(&self) -> bool {
        self.on_branch_left.is_some() && self.on_branch_left != self.at_fork && self.here == self.at_fork
    }
}

fn task_of_branch(project: &Project, branch: &str) -> Option<TaskId> {
    for feature in project.features() {
        if feature.strategy() != BranchStrategy::PerTask {
            continue;
        }
        for task in feature.tasks() {
            if feature.branch_of(task).as_deref() == Some(branch) {
                return Some(task.clone());
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::change::Mode;
    use crate::basics::id::ObjectId;

    fn version(digit: &str) -> Option<Entry> {
        Some(Entry { mode: Mode::File, id: ObjectId::parse(&digit.repeat(40))? })
    }

    #[test]
    fn a_plan_is_brought_along_only_if_just_the_other_branch_edited_it() {
        let is_behind = |on_branch_left, here| PlanFile { at_fork: version("1"), on_branch_left, here }.is_behind();
        assert!(is_behind(version("2"), version("1")));
        assert!(!is_behind(version("2"), version("3")));
        assert!(!is_behind(version("1"), version("1")));
        assert!(!is_behind(None, version("1")));
    }

    #[test]
    fn a_task_outside_any_feature_has_nothing_to_publish() {
        let mut project = Project::default();
        project.overlay(&RepoPath::known(".ambit/tasks/alone.md"), "# Alone\n");
        let refusal = publication(&project, Some(&TypedName::new("alone")), None).err();
        assert_eq!(refusal, Some(nothing_to_publish()));
    }
}
