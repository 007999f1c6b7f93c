//! The verdict on a work tree. The command line, the editor and close all read this one.

mod criteria;
mod graph;
mod strays;
mod tasks;

pub use criteria::{criterion_problems, gate_problems};
pub use graph::{blocked_problems, graph_problems};
pub use strays::{file_problems, scope_problems, suspension_problem};
pub use tasks::{config_change, contract_change, project_problems};

use crate::evidence::CriterionStatus;
use crate::id::TaskId;
use crate::path::RepoPath;
use crate::problem::Problem;
use crate::project::{Project, State};
use crate::scope::Verdict;
use crate::survey::{FILES_LISTED, Survey};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub task: Option<FocusStatus>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FocusStatus {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub path: RepoPath,
    pub proven: usize,
    pub criteria: Vec<CriterionStatus>,
    /// How many files changed, and how many of those are out of scope.
    pub changed: usize,
    pub strays: usize,
    /// The first of the changed files.
    pub changes: Vec<ChangedFile>,
    pub by_products: Vec<RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub in_scope: bool,
}

impl Status {
    pub fn of(project: &Project, survey: &Survey) -> Self {
        let mut problems = scope_problems(project, survey);
        problems.extend(project_problems(project, survey));
        Self { task: FocusStatus::of(project, survey), problems }
    }
}

impl FocusStatus {
    pub fn of(project: &Project, survey: &Survey) -> Option<Self> {
        let focus = project.focus()?;
        let criteria = focus.criteria(survey);
        let changes = survey.changes.iter().take(FILES_LISTED);
        Some(Self {
            id: focus.id.clone(),
            title: project.title(focus.id),
            state: project.state(focus.id),
            path: focus.id.file(),
            proven: criteria.iter().filter(|criterion| criterion.proven).count(),
            criteria,
            changed: survey.changes.len(),
            strays: survey.strays().count(),
            changes: changes
                .map(|(path, c)| ChangedFile { path: path.clone(), in_scope: c.verdict == Verdict::Inside })
                .collect(),
            by_products: survey.by_products.clone(),
        })
    }

    pub fn progress(&self) -> String {
        format!("{} of {} proven", self.proven, self.criteria.len())
    }
}

impl Project {
    /// The line of a criterion, or the title's when the file no longer has it.
    pub fn line_of(&self, task: &TaskId, criterion: Option<&str>) -> u32 {
        let Some(file) = self.task_file(task) else { return 1 };
        criterion.and_then(|id| file.places.criteria.get(id)).copied().unwrap_or(file.places.title)
    }

    fn files_line(&self, task: &TaskId) -> u32 {
        self.task_file(task).and_then(|file| file.places.files).unwrap_or(1)
    }
}
