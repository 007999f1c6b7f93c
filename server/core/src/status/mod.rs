//! The verdict on a work tree. The command line, the editor and close all read this one.

pub mod claims;
mod commit;
mod contract_edits;
mod criteria;
pub mod feature_audit;
mod focus_status;
mod gates;
mod graph;
mod lost_records;
mod misnamed;
pub mod next_step;
mod objections;
pub mod phase_conditions;
pub mod plan_edits;
mod shelving;
mod strays;
mod suspension;
pub mod tasks;
pub mod test_first;
mod undecided;
pub mod unmatched_globs;
mod untested;
mod weakened_tests;

pub use commit::{commit_problems, staged_problems};
pub use contract_edits::{config_change, contract_change};
pub use criteria::criterion_problems;
pub use focus_status::{ChangedFile, FocusStatus};
pub use gates::{failed_gate_problems, gate_obstacles};
pub use graph::{blocked_problems, graph_problems};
pub use lost_records::lost_problem;
pub use misnamed::misnamed;
pub use objections::{objection_problem, objection_problems, open_objections};
pub use shelving::card_of;
pub use strays::scope_problems;
pub use suspension::suspension_problem;
pub use tasks::{Part, problems_in, project_problems};
pub use undecided::{open_weakenings, undecided_weakenings, weakening_problems};
pub use untested::{describe_probe, untested_changes, untested_hints};
pub use weakened_tests::{UnsavedFile, weakening_problem, weakenings};

use crate::basics::path::RepoPath;
use crate::problem::Problem;
use crate::project::findings::finding_problems;
use crate::project::{Focus, Project};
use crate::stored::finding::Finding;
use crate::survey::breach::breach_problems;
use crate::survey::moved_breaches::not_moved_in;
use crate::survey::{JudgedChange, Survey};
use claims::{claim_problems, claims_of_edit};
use serde::Serialize;
use std::iter;
use strays::Stray;
use test_first::red_hints;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub task: Option<FocusStatus>,
    pub problems: Vec<Problem>,
}

impl Status {
    pub fn of(project: &Project, survey: &Survey) -> Self {
        Self { problems: all_problems(project, survey), task: FocusStatus::of(project, survey) }
    }
}

/// The problems that are reported in the repository's own files, and not in Ambit's.
pub fn code_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = scope_problems(project, survey);
    if let Some(focus) = project.focus() {
        problems.extend(objection_problems(focus, survey));
        problems.extend(weakening_problems(project, focus, survey, None));
        problems.extend(rule_problems(focus, survey));
        problems.extend(red_hints(focus, survey, saved_changes(survey)));
        problems.extend(untested_changes(focus, survey).into_iter().flat_map(untested_hints));
    }
    problems.extend(claim_problems(project, survey));
    let line_of = |finding: &Finding| survey.finding_lines.get(&finding.id).copied();
    problems.extend(finding_problems(project, &project.subjects_in_hand(), line_of));
    problems
}

/// The places where the task's changes break one of the project's rules.
pub fn rule_problems(focus: Focus, survey: &Survey) -> Vec<Problem> {
    let mut problems = vec![];
    for (path, changed) in &survey.changes {
        problems.extend(breach_problems(path, &changed.breaches, &focus.work.rulings));
    }
    problems
}

/// The problems that one change causes in its own file. The change may be an editor's buffer that is not saved yet.
pub fn file_problems(project: &Project, survey: &Survey, path: &RepoPath, changed: &JudgedChange) -> Vec<Problem> {
    if survey.suspension.is_some() {
        return vec![];
    }
    let focus = project.focus();
    let stray = Stray { path, changed, what_happened: changed.describe() };
    let mut problems = stray.problems(project, focus, survey);
    problems.extend(changed.list.iter().flat_map(|edit| claims_of_edit(project, survey, edit)));
    if let Some(focus) = focus {
        let weakened = weakening_problems(project, focus, survey, Some(UnsavedFile { path, changed }));
        problems.extend(weakened.into_iter().filter(|problem| problem.path.as_ref() == Some(path)));
        if survey.changes.get(path).is_some_and(|saved| saved.change == changed.change) {
            problems.extend(
                objection_problems(focus, survey).into_iter().filter(|problem| problem.path.as_ref() == Some(path)),
            );
        }
        problems.extend(breach_problems(path, &not_moved_in(survey, path, changed), &focus.work.rulings));
        problems.extend(red_hints(focus, survey, iter::once((path, changed))));
    }
    problems
}

fn all_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = code_problems(project, survey);
    problems.extend(project_problems(project, survey));
    problems
}

fn saved_changes(survey: &Survey) -> impl Iterator<Item = (&RepoPath, &JudgedChange)> + Clone {
    survey.changes.iter().map(|(path, changed)| (path, changed.as_ref()))
}
