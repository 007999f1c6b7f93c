//! Every task with its evidence, and every file with its standing, for views that show them all.

use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::project::{Project, TaskSummary};
use crate::proof::evidence::Evidence;
use crate::status::FocusStatus;
use crate::survey::Survey;
use crate::survey::scope::{Reach, ScopeVerdict};
use crate::view::progress::{evidence, progress};
use serde::{Deserialize, Serialize};

const RECENT_TASKS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TaskOverview {
    #[serde(flatten)]
    pub summary: TaskSummary,
    pub path: RepoPath,
    pub feature: Option<FeatureId>,
    pub dependencies: Vec<TaskId>,
    /// The evidence of each criterion. Only one that is proven shows as `passed`.
    pub evidence: Vec<Evidence>,
    pub progress: String,
    pub has_drifted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    InScope,
    Stray,
}

/// Which of the finished tasks an overview has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finished {
    /// The latest, and those that have a problem or are in a feature that has not shipped.
    #[default]
    Recent,
    All,
}

pub fn overview(project: &Project, focus: Option<&FocusStatus>, finished: Finished) -> Vec<TaskOverview> {
    let shelf = &project.ledger.shelf;
    let is_recent = shelf.latest(RECENT_TASKS);
    let unshipped = project.unshipped_features();
    let mut tasks = project.unshelved_ids();
    tasks.extend(shelf.fetch(|card| {
        finished == Finished::All
            || is_recent(card)
            || unshipped.iter().any(|feature| feature.has_task(&card.task))
            || project.may_have_drifted(card)
    }));
    project.list_of(tasks).into_iter().map(|summary| task_overview(project, focus, summary)).collect()
}

/// What a file is to the task in focus, if anything.
pub fn standing(project: &Project, survey: &Survey, path: &RepoPath) -> Option<Standing> {
    if project.focus().is_none() || survey.scope.is_free(path) {
        return None;
    }
    if survey.changes.get(path).is_some_and(|changed| changed.verdict != ScopeVerdict::Inside) {
        return Some(Standing::Stray);
    }
    match survey.scope.reach(path) {
        Reach::Whole | Reach::Symbols(_) => Some(Standing::InScope),
        Reach::Nothing => None,
    }
}

fn task_overview(project: &Project, focus: Option<&FocusStatus>, summary: TaskSummary) -> TaskOverview {
    let task = &summary.id;
    let contract = project.contract(task);
    let blocked_by = contract.into_iter().flat_map(|contract| &contract.blocked_by);
    TaskOverview {
        path: task.file(),
        feature: task.feature(),
        dependencies: blocked_by.map(|written| project.dependency(task, written)).collect(),
        evidence: evidence(project, focus, task),
        progress: progress(project, focus, task),
        has_drifted: !project.drift_of(task).is_empty(),
        summary,
    }
}
