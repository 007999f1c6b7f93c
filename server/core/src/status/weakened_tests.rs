//! The tests that a task has weakened or deleted. This looks at all its files together, since a test may have moved.

use super::saved_changes;
use crate::basics::contract::TestRef;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::lang::role::FileRole;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::stored::shelf::Clue;
use crate::survey::lost_assertions::{Elsewhere, weakening};
use crate::survey::successors::{Fate, fates};
use crate::survey::weakening::{Effect, Weakening};
use crate::survey::{JudgedChange, Survey};

/// An editor's buffer, which stands in for whatever the survey has at its path.
#[derive(Clone, Copy)]
pub struct UnsavedFile<'a> {
    pub path: &'a RepoPath,
    pub changed: &'a JudgedChange,
}

pub fn weakening_problem(weakened: &Weakening) -> Problem {
    let Weakening { test, how, line, .. } = weakened;
    let subject =
        if test.is_whole_file() { format!("The tests in {}", test.file) } else { format!("The test `{}`", test.name) };
    Problem::new(Code::WeakenedTests, format!("{subject} {how}."))
        .at(&test.file, *line)
        .hint(format!(
            "Put that back. If other tests do its work, `ambit verify --suite` can show that. Or have a person run \
             `ambit accept {} --note \"WHY\"`.",
            shell_word(test)
        ))
        .offer(Action::new(Command::Accept, format!("Accept that {} {how}", test.name)).problem(test))
}

/// The same, once the suites have run and have not shown that nothing is lost.
pub fn uncleared_problem(weakened: &Weakening) -> Problem {
    weakening_problem(weakened).hint(format!(
        "The runs could not show that nothing is lost. Put that back, or have a person run `ambit accept {} --note \"WHY\"`.",
        shell_word(&weakened.test)
    ))
}

/// Every weakening among a task's changes, whether accepted or not.
pub fn weakenings(project: &Project, survey: &Survey, unsaved: Option<UnsavedFile>) -> Vec<Weakening> {
    let saved = saved_changes(survey).filter(|(path, _)| unsaved.is_none_or(|unsaved| unsaved.path != *path));
    let files = saved.chain(unsaved.map(|unsaved| (unsaved.path, unsaved.changed)));
    let effects: Vec<&Effect> = files.clone().map(|(_, changed)| &changed.effect).collect();
    let elsewhere = Elsewhere::of(&effects);
    let mut fates = fates(&effects, &elsewhere).into_iter();
    let mut found = vec![];
    for (path, changed) in files.clone() {
        if !changed.effect.weakened.is_empty() && !is_moved_whole(changed, files.clone()) {
            let stands = |weakened: &&Weakening| !is_made_up_for(weakened, &changed.effect, &elsewhere);
            found.extend(changed.effect.weakened.iter().filter(stands).cloned());
        }
        for (old, fate) in changed.effect.gone.iter().zip(&mut fates) {
            let how = match fate {
                Fate::Deleted => Some("was deleted".to_owned()),
                Fate::Weakened(how) => Some(how),
                Fate::LivesOn => done_task_proven_by(project, &TestRef { file: path.clone(), name: old.name.clone() })
                    .map(|task| format!("was renamed or moved, and is a proof of task {task}")),
            };
            found.extend(how.map(|how| Weakening::of(path, old, how)));
        }
    }
    found
}

/// Whether what an edited test has lost is in another of the task's files.
fn is_made_up_for(weakened: &Weakening, effect: &Effect, elsewhere: &Elsewhere) -> bool {
    let edit = effect.edited.iter().find(|(_, new)| new.name == weakened.test.name && new.source == weakened.source);
    edit.is_some_and(|(old, new)| weakening(old, new, elsewhere).is_none())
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

/// The first done task whose receipt names the test.
pub(super) fn done_task_proven_by<'a>(project: &'a Project, test: &TestRef) -> Option<&'a TaskId> {
    let names_test = |task: &&TaskId| {
        project.receipt(task).is_some_and(|receipt| receipt.contract.tests().iter().any(|proof| proof.may_be(test)))
    };
    let proves = Clue::Proves(&test.file).id();
    project.ledger.tasks(|card| card.has(proves)).filter(names_test).min()
}
