//! The verdict on a work tree. The command line, the editor and close all read this one.

mod criteria;
pub mod feature_audit;
mod graph;
pub mod next_step;
pub mod phase_conditions;
pub mod plan_edits;
mod strays;
pub mod tasks;
pub mod test_first;

pub use criteria::{criterion_problems, gate_problems};
pub use graph::{blocked_problems, graph_problems};
pub use strays::{scope_problems, suspension_problem};
pub use tasks::{config_change, contract_change, misnamed, project_problems};
pub use test_first::{weakening_problem, weakening_problems};

use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project, State};
use crate::proof::evidence::CriterionStatus;
use crate::proof::evidence::criteria_status;
use crate::stored::base::Overlay;
use crate::survey::breach::breach_problems;
use crate::survey::scope::ScopeVerdict;
use crate::survey::{FILES_LISTED, JudgedChange, Survey, Suspension};
use serde::Serialize;
use std::collections::BTreeMap;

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
    /// The first of the strays, and the first of the other changed files.
    pub changes: Vec<ChangedFile>,
    pub by_products: Vec<RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub in_scope: bool,
    pub is_deleted: bool,
}

impl Status {
    pub fn of(project: &Project, survey: &Survey) -> Self {
        let mut problems = code_problems(project, survey);
        problems.extend(project_problems(project, survey));
        Self { task: FocusStatus::of(project, survey), problems }
    }
}

/// What should hold up a commit. Work in progress need not be proven yet.
pub fn commit_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = Status::of(project, survey).problems;
    problems.retain(|problem| {
        (problem.code == Code::ScopeSuspended && survey.suspension == Some(Suspension::BaseLost))
            || matches!(
                problem.code,
                Code::OutOfScope
                    | Code::WeakenedTests
                    | Code::Drift
                    | Code::ContractChanged
                    | Code::RecordDamaged
                    | Code::InvalidFile
            )
    });
    problems
}

/// The same for just what a commit changes. `survey` is of the index, in which any other file may be as HEAD has it.
pub fn staged_problems(project: &Project, mut survey: Survey, staged: &Overlay) -> Vec<Problem> {
    survey.changes.retain(|path, changed| staged.contains_key(path) || changed.verdict == ScopeVerdict::Inside);
    let has_spec = staged.keys().any(|path| project.documents.contains_key(path));
    let mut problems = commit_problems(project, &survey);
    problems.retain(|problem| match problem.code {
        Code::OutOfScope | Code::ScopeSuspended => true,
        Code::Drift => has_spec,
        _ => problem.path.as_ref().is_some_and(|path| staged.contains_key(path)),
    });
    problems
}

/// The problems that are reported in the work tree's own files.
pub fn code_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = scope_problems(project, survey);
    if let Some(focus) = project.focus() {
        problems.extend(weakening_problems(project, focus, survey, None));
        problems.extend(rule_problems(focus, survey));
        problems.extend(test_first::red_hints(
            focus,
            survey,
            survey.changes.iter().map(|(path, changed)| (path, changed.as_ref())),
        ));
    }
    problems.extend(crate::project::findings::finding_problems(project, &project.subjects_in_hand(), |it| {
        survey.finding_lines.get(&it.id).copied()
    }));
    problems
}

pub fn rule_problems(focus: Focus, survey: &Survey) -> Vec<Problem> {
    survey
        .changes
        .iter()
        .flat_map(|(path, changed)| breach_problems(path, &changed.breaches, &focus.work.rulings))
        .collect()
}

/// The same for one file, such as an editor's buffer that is not saved yet.
pub fn file_problems(project: &Project, survey: &Survey, path: &RepoPath, changed: &JudgedChange) -> Vec<Problem> {
    if survey.suspension.is_some() {
        return vec![];
    }
    let focus = project.focus();
    let mut problems = strays::problems_of(project, focus, survey, path, changed, changed.change.describe(false));
    if let Some(focus) = focus {
        let weakened = weakening_problems(project, focus, survey, Some((path, changed)));
        problems.extend(weakened.into_iter().filter(|problem| problem.path.as_ref() == Some(path)));
        problems.extend(breach_problems(path, &changed.breaches, &focus.work.rulings));
        problems.extend(test_first::red_hints(focus, survey, [(path, changed)].into_iter()));
    }
    problems
}

impl FocusStatus {
    pub fn of(project: &Project, survey: &Survey) -> Option<Self> {
        let focus = project.focus()?;
        let criteria = criteria_status(focus, survey);
        let inside = survey
            .changes
            .iter()
            .map(|(path, changed)| (path, changed.as_ref()))
            .filter(|(_, it)| it.verdict == ScopeVerdict::Inside);
        let changes: BTreeMap<_, _> = survey.strays().take(FILES_LISTED).chain(inside.take(FILES_LISTED)).collect();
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
                .into_iter()
                .map(|(path, c)| ChangedFile {
                    path: path.clone(),
                    in_scope: c.verdict == ScopeVerdict::Inside,
                    is_deleted: c.change.after.is_none(),
                })
                .collect(),
            by_products: survey.by_products.clone(),
        })
    }

    pub fn progress(&self) -> String {
        format!("{} of {} proven", self.proven, self.criteria.len())
    }
}
