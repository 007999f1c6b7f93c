//! Every task with its evidence, and every file with its standing, for views that show them all.

use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::project::{Project, State, TaskSummary};
use crate::proof::evidence::Evidence;
use crate::status::FocusStatus;
use crate::survey::Survey;
use crate::survey::scope::{Reach, ScopeVerdict};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TaskOverview {
    #[serde(flatten)]
    pub summary: TaskSummary,
    pub path: RepoPath,
    pub feature: Option<FeatureId>,
    pub dependencies: Vec<TaskId>,
    /// For each criterion. Only one that is proven is `passed`.
    pub evidence: Vec<Evidence>,
}

pub fn overview(project: &Project, focus: Option<&FocusStatus>) -> Vec<TaskOverview> {
    let task = |summary: TaskSummary| {
        let (id, contract) = (&summary.id, project.contract(&summary.id));
        let evidence = |criterion: &str| match focus
            .filter(|focus| focus.id == *id)
            .and_then(|focus| focus.criteria.iter().find(|it| it.id == criterion))
        {
            Some(status) if status.evidence == Evidence::Passed && !status.proven => Evidence::Error,
            Some(status) => status.evidence,
            None if matches!(summary.state, State::Done | State::Implemented | State::Review) => Evidence::Passed,
            None if project.last_work(id).is_some_and(|work| work.proven.iter().any(|it| it == criterion)) => {
                Evidence::Stale
            }
            None => Evidence::None,
        };
        TaskOverview {
            path: id.file(),
            feature: id.feature(),
            dependencies: contract
                .iter()
                .flat_map(|it| &it.blocked_by)
                .map(|written| project.dependency(id, written))
                .collect(),
            evidence: contract.iter().flat_map(|it| &it.criteria).map(|criterion| evidence(&criterion.id)).collect(),
            summary,
        }
    };
    project.list().into_iter().map(task).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    InScope,
    Stray,
}

/// What a file is to the task in focus, if anything.
pub fn standing(project: &Project, survey: &Survey, path: &RepoPath) -> Option<Standing> {
    project.focus().filter(|_| !survey.scope.is_free(path))?;
    match survey.changes.get(path) {
        Some(changed) if changed.verdict != ScopeVerdict::Inside => Some(Standing::Stray),
        _ => (survey.scope.reach(path) != Reach::Nothing).then_some(Standing::InScope),
    }
}
