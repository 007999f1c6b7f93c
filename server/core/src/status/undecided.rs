//! The tests that look weakened by their syntax, and about which no run has decided.

use super::weakened_tests::{UnsavedFile, done_task_proven_by, uncleared_problem, weakening_problem, weakenings};
use crate::problem::Problem;
use crate::project::{Focus, Project};
use crate::stored::comparison::Comparison;
use crate::suite::fresh_comparison;
use crate::survey::weakening::{Acceptance, Weakening};
use crate::survey::{FILES_LISTED, Survey};

pub fn weakening_problems(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    unsaved: Option<UnsavedFile>,
) -> Vec<Problem> {
    let open = open_weakenings(project, focus, survey, unsaved);
    let is_tried = !open.is_empty() && unsaved.is_none() && fresh_comparison(focus, survey).is_some();
    open.iter().take(FILES_LISTED).map(if is_tried { uncleared_problem } else { weakening_problem }).collect()
}

/// Those that a person has not accepted as they now are.
pub fn open_weakenings(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    unsaved: Option<UnsavedFile>,
) -> Vec<Weakening> {
    let mut open = weakenings(project, survey, unsaved);
    open.retain(|weakened| weakened.acceptance(&focus.work.rulings) != Acceptance::AsItIs);
    let is_as_saved = |unsaved: UnsavedFile| {
        survey.changes.get(unsaved.path).is_some_and(|saved| saved.change == unsaved.changed.change)
    };
    if !open.is_empty()
        && unsaved.is_none_or(is_as_saved)
        && let Some(comparison) = fresh_comparison(focus, survey)
    {
        open.retain(|weakened| !is_decided(project, survey, comparison, weakened));
    }
    open
}

pub fn undecided_weakenings(project: &Project, survey: &Survey, comparison: &Comparison) -> Vec<Weakening> {
    let mut found = weakenings(project, survey, None);
    found.retain(|weakened| !is_decided(project, survey, comparison, weakened));
    found
}

fn is_decided(project: &Project, survey: &Survey, comparison: &Comparison, weakened: &Weakening) -> bool {
    let test = &weakened.test;
    if comparison.objections.iter().any(|objection| objection.subject == *test && objection.kind.is_acceptable()) {
        return true;
    }
    // The suite may be as strong as it was, but a receipt that names the test can no longer be checked.
    let is_gone = survey
        .changes
        .get(&test.file)
        .is_some_and(|changed| changed.effect.gone.iter().any(|old| old.name == test.name));
    comparison.decided.contains(test) && !(is_gone && done_task_proven_by(project, test).is_some())
}
