//! Problems with how a task treats tests: weakening old ones, and writing code before any red.

use crate::action::{Action, Command};
use crate::contract::Proof;
use crate::path::RepoPath;
use crate::problem::{Code, Problem, Severity};
use crate::project::{Focus, Project};
use crate::red::{Lack, RedStatus};
use crate::role::is_source;
use crate::scope::Verdict;
use crate::survey::{Changed, FILES_LISTED, Survey};
use crate::text::shell_word;
use crate::weakening::{Weakening, weakenings};

const HINTS_LISTED: usize = 20;

/// `unsaved` stands in for the file of that path.
pub fn weakening_problems(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    unsaved: Option<(&RepoPath, &Changed)>,
) -> Vec<Problem> {
    let is_open = |it: &&Weakening| !focus.work.rulings.iter().any(|ruling| it.is_accepted_by(ruling));
    weakenings(project, survey, unsaved).iter().filter(is_open).take(FILES_LISTED).map(weakening_problem).collect()
}

pub fn weakening_problem(it: &Weakening) -> Problem {
    let subject = if it.test.name == "*" {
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
    changes: impl Iterator<Item = (&'a RepoPath, &'a Changed)>,
) -> Vec<Problem> {
    let tests = focus.contract.proofs().filter(|proof| matches!(proof, Proof::Test(_))).filter_map(Proof::test);
    let mut reds = tests.map(|test| focus.red(test, survey)).peekable();
    if reds.peek().is_none()
        || !reds.all(|red| matches!(red, RedStatus::Missing(Lack::NotReplayed | Lack::NotSeenFirst)))
    {
        return vec![];
    }
    let hint = |(path, changed): (&RepoPath, &Changed)| {
        let line = changed.effect.code_line.filter(|_| changed.verdict == Verdict::Inside && is_source(path))?;
        let problem = Problem::new(Code::NoRed, format!("No test of task {} has been seen to fail yet.", focus.id))
            .at(path, line);
        Some(
            Problem { severity: Severity::Hint, ..problem }
                .hint("Write the test first, and run `ambit verify` before the fix."),
        )
    };
    changes.filter_map(hint).take(HINTS_LISTED).collect()
}
