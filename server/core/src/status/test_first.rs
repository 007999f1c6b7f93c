//! Problems with how a task treats tests: weakening old ones, and writing code before any red.

use crate::basics::contract::{Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::lang::role::{FileRole, is_source};
use crate::lang::syntax::TestFacts;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem, Severity};
use crate::project::{Focus, Project};
use crate::proof::red::RedStatus;
use crate::proof::red::red_status;
use crate::stored::replay_miss::NoRedReason;
use crate::survey::scope::ScopeVerdict;
use crate::survey::weakening::Acceptance;
use crate::survey::weakening::{Weakening, weakening};
use crate::survey::{FILES_LISTED, JudgedChange, Survey};

const HINTS_LISTED: usize = 20;

/// `unsaved` stands in for the file of that path.
pub fn weakening_problems(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    unsaved: Option<(&RepoPath, &JudgedChange)>,
) -> Vec<Problem> {
    let is_open = |it: &&Weakening| it.acceptance(&focus.work.rulings) != Acceptance::AsItIs;
    weakenings(project, survey, unsaved).iter().filter(is_open).take(FILES_LISTED).map(weakening_problem).collect()
}

pub fn weakening_problem(it: &Weakening) -> Problem {
    let subject = if it.test.is_whole_file() {
        format!("The tests in {}", it.test.file)
    } else {
        format!("The test `{}`", it.test.name)
    };
    Problem::new(Code::WeakenedTests, format!("{subject} {}.", it.how))
        .at(&it.test.file, it.line)
        .hint(format!("Put that back, or have a person run `ambit accept {} --note \"WHY\"`.", shell_word(&it.test)))
        .offer(Action::new(Command::Accept, format!("Accept that {} {}", it.test.name, it.how)).problem(&it.test))
}

/// A hint on each of `changes` that edits the code while no `test:` has been seen to fail.
pub(super) fn red_hints<'a>(
    focus: Focus,
    survey: &Survey,
    changes: impl Iterator<Item = (&'a RepoPath, &'a JudgedChange)>,
) -> Vec<Problem> {
    let tests = focus.contract.proofs().filter(|proof| matches!(proof, Proof::Test(_))).filter_map(Proof::test);
    let mut reds = tests.map(|test| red_status(focus, test, survey)).peekable();
    if reds.peek().is_none()
        || !reds.all(|red| matches!(red, RedStatus::Missing(NoRedReason::NotReplayed | NoRedReason::NotSeenFirst)))
    {
        return vec![];
    }
    let hint = |(path, changed): (&RepoPath, &JudgedChange)| {
        let line = changed.effect.code_line.filter(|_| changed.verdict == ScopeVerdict::Inside && is_source(path))?;
        let problem = Problem::new(Code::NoRed, format!("No test of task {} has been seen to fail yet.", focus.id))
            .at(path, line);
        Some(
            Problem { severity: Severity::Hint, ..problem }
                .hint("Write the test first, and run `ambit verify` before the fix."),
        )
    };
    changes.filter_map(hint).take(HINTS_LISTED).collect()
}

/// Every weakening among a task's changes. `unsaved` stands in for the file of that path.
pub fn weakenings(project: &Project, survey: &Survey, unsaved: Option<(&RepoPath, &JudgedChange)>) -> Vec<Weakening> {
    let saved = survey.changes.iter().map(|(path, changed)| (path, changed.as_ref()));
    let files = || saved.clone().filter(|(path, _)| unsaved.is_none_or(|(own, _)| own != *path)).chain(unsaved);
    let mut arrivals: Vec<&TestFacts> = files().flat_map(|(_, changed)| &changed.effect.new).collect();
    let mut found = vec![];
    for (path, changed) in files() {
        let is_moved_whole = || {
            let mut test_files = files().filter(|(path, _)| FileRole::of(path) == FileRole::Tests);
            test_files.any(|(_, other)| other.change.before.is_none() && other.change.after == changed.change.before)
        };
        found.extend(changed.effect.weakened.iter().filter(|_| !is_moved_whole()).cloned());
        for old in &changed.effect.gone {
            let leaf = |facts: &TestFacts| facts.name.rsplit("::").next().map(str::to_owned);
            let successor = arrivals
                .iter()
                .position(|new| new.shape == old.shape)
                .or_else(|| arrivals.iter().position(|new| leaf(new) == leaf(old)));
            let test = TestRef { file: path.clone(), name: old.name.clone() };
            let how = match successor.map(|at| arrivals.remove(at)) {
                None => Some("was deleted".to_owned()),
                Some(new) => weakening(old, new, &arrivals).or_else(|| {
                    let names_it = |task: &&_| {
                        project
                            .receipt(task)
                            .is_some_and(|it| it.contract.tests().iter().any(|proof| proof.may_be(&test)))
                    };
                    project
                        .ledger
                        .tasks()
                        .filter(names_it)
                        .min()
                        .map(|task| format!("was renamed or moved, and is a proof of task {task}"))
                }),
            };
            found.extend(how.map(|how| Weakening::of(path, old, how)));
        }
    }
    found
}
