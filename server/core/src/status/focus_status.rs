//! How far the task in focus has come: its evidence and its changed files.

use super::saved_changes;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::project::{Project, State};
use crate::proof::evidence::{CriterionStatus, criteria_status};
use crate::survey::scope::ScopeVerdict;
use crate::survey::{FILES_LISTED, Survey};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FocusStatus {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub path: RepoPath,
    /// How many of the criteria are proven.
    pub proven: usize,
    pub criteria: Vec<CriterionStatus>,
    /// How many files have changed.
    pub changed: usize,
    /// How many of the changed files are out of scope.
    pub strays: usize,
    /// The changed files, by path. Strays and other files are each cut off at [`FILES_LISTED`].
    pub changes: Vec<ChangedFile>,
    pub by_products: Vec<RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub in_scope: bool,
    pub is_deleted: bool,
}

impl FocusStatus {
    pub fn of(project: &Project, survey: &Survey) -> Option<Self> {
        let focus = project.focus()?;
        let criteria = criteria_status(focus, survey);
        Some(Self {
            id: focus.id.clone(),
            title: project.title(focus.id),
            state: project.state(focus.id),
            path: focus.id.file(),
            proven: criteria.iter().filter(|criterion| criterion.proven).count(),
            criteria,
            changed: survey.changes.len(),
            strays: survey.strays().count(),
            changes: listed_changes(survey),
            by_products: survey.by_products.clone(),
        })
    }

    pub fn criterion(&self, id: &str) -> Option<&CriterionStatus> {
        self.criteria.iter().find(|criterion| criterion.id == id)
    }

    pub fn progress(&self) -> String {
        format!("{} of {} proven", self.proven, self.criteria.len())
    }
}

fn listed_changes(survey: &Survey) -> Vec<ChangedFile> {
    let inside = saved_changes(survey).filter(|(_, changed)| changed.verdict == ScopeVerdict::Inside);
    let mut files = vec![];
    for (path, changed) in survey.strays().take(FILES_LISTED).chain(inside.take(FILES_LISTED)) {
        files.push(ChangedFile {
            path: path.clone(),
            in_scope: changed.verdict == ScopeVerdict::Inside,
            is_deleted: changed.change.after.is_none(),
        });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}
