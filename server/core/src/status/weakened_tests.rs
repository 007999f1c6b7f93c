//! The tests that a task has weakened or deleted. This looks at all its files together, since a test may have moved.

use super::saved_changes;
use crate::basics::contract::TestRef;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::lang::role::FileRole;
use crate::lang::syntax::TestFacts;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::survey::weakening::{Acceptance, Weakening, weakening};
use crate::survey::{FILES_LISTED, JudgedChange, Survey};

/// An editor's buffer, which stands in for whatever the survey has at its path.
#[derive(Clone, Copy)]
pub struct UnsavedFile<'a> {
    pub path: &'a RepoPath,
    pub changed: &'a JudgedChange,
}

/// A problem for each weakening that a person has not accepted as it now is.
pub fn weakening_problems(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    unsaved: Option<UnsavedFile>,
) -> Vec<Problem> {
    let is_open = |weakened: &&Weakening| weakened.acceptance(&focus.work.rulings) != Acceptance::AsItIs;
    weakenings(project, survey, unsaved).iter().filter(is_open).take(FILES_LISTED).map(weakening_problem).collect()
}

pub fn weakening_problem(weakened: &Weakening) -> Problem {
    let Weakening { test, how, line, .. } = weakened;
    let subject =
        if test.is_whole_file() { format!("The tests in {}", test.file) } else { format!("The test `{}`", test.name) };
    Problem::new(Code::WeakenedTests, format!("{subject} {how}."))
        .at(&test.file, *line)
        .hint(format!("Put that back, or have a person run `ambit accept {} --note \"WHY\"`.", shell_word(test)))
        .offer(Action::new(Command::Accept, format!("Accept that {} {how}", test.name)).problem(test))
}

/// Every weakening among a task's changes, whether accepted or not.
pub fn weakenings(project: &Project, survey: &Survey, unsaved: Option<UnsavedFile>) -> Vec<Weakening> {
    let saved = saved_changes(survey).filter(|(path, _)| unsaved.is_none_or(|unsaved| unsaved.path != *path));
    let files = saved.chain(unsaved.map(|unsaved| (unsaved.path, unsaved.changed)));
    let mut new_tests: Vec<&TestFacts> = files.clone().flat_map(|(_, changed)| &changed.effect.new).collect();
    let mut found = vec![];
    for (path, changed) in files.clone() {
        if !changed.effect.weakened.is_empty() && !is_moved_whole(changed, files.clone()) {
            found.extend_from_slice(&changed.effect.weakened);
        }
        for old in &changed.effect.gone {
            if let Some(how) = what_became_of(project, path, old, &mut new_tests) {
                found.push(Weakening::of(path, old, how));
            }
        }
    }
    found
}

/// Whether a new file of tests has just the content that `changed` had before.
fn is_moved_whole<'a>(
    changed: &JudgedChange,
    mut files: impl Iterator<Item = (&'a RepoPath, &'a JudgedChange)>,
) -> bool {
    files.any(|(path, other)| {
        other.change.before.is_none()
            && other.change.after == changed.change.before
            && FileRole::of(path) == FileRole::Tests
    })
}

/// Says how a test that is gone from its file was weakened, or gives `None` if it only moved.
/// A test that takes its place is removed from `new_tests`, so that it can't take another's too.
fn what_became_of(
    project: &Project,
    path: &RepoPath,
    old: &TestFacts,
    new_tests: &mut Vec<&TestFacts>,
) -> Option<String> {
    let with_same_shape = new_tests.iter().position(|new| new.shape == old.shape);
    let with_same_name = || new_tests.iter().position(|new| last_name(new) == last_name(old));
    let Some(index) = with_same_shape.or_else(with_same_name) else {
        return Some("was deleted".to_owned());
    };
    let successor = new_tests.remove(index);
    if let Some(how) = weakening(old, successor, new_tests) {
        return Some(how);
    }
    let task = done_task_proven_by(project, &TestRef { file: path.clone(), name: old.name.clone() })?;
    Some(format!("was renamed or moved, and is a proof of task {task}"))
}

/// The test's name without the modules or classes around it.
fn last_name(test: &TestFacts) -> Option<&str> {
    test.name.rsplit("::").next()
}

/// The first done task whose receipt names the test.
fn done_task_proven_by<'a>(project: &'a Project, test: &TestRef) -> Option<&'a TaskId> {
    let names_test = |task: &&TaskId| {
        project.receipt(task).is_some_and(|receipt| receipt.contract.tests().iter().any(|proof| proof.may_be(test)))
    };
    project.ledger.tasks().filter(names_test).min()
}
