//! A reminder to see a test fail before the code is changed.

use crate::basics::contract::Proof;
use crate::basics::path::RepoPath;
use crate::lang::role::is_source;
use crate::problem::{Code, Problem, Severity};
use crate::project::Focus;
use crate::proof::red::{RedStatus, red_status};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::scope::ScopeVerdict;
use crate::survey::{JudgedChange, Survey};

const HINTS_LISTED: usize = 20;

/// A hint on each of `changes` that edits the code while no `test:` has been seen to fail.
pub(super) fn red_hints<'a>(
    focus: Focus,
    survey: &Survey,
    changes: impl Iterator<Item = (&'a RepoPath, &'a JudgedChange)>,
) -> Vec<Problem> {
    if !awaits_first_red(focus, survey) {
        return vec![];
    }
    let mut hints = vec![];
    for (path, changed) in changes {
        let Some(line) = changed.effect.code_line else { continue };
        if changed.verdict == ScopeVerdict::Inside && is_source(path) {
            hints.push(red_hint(focus).at(path, line));
        }
        if hints.len() == HINTS_LISTED {
            break;
        }
    }
    hints
}

/// Whether the task has `test:` proofs, and each of them has yet to be seen to fail.
fn awaits_first_red(focus: Focus, survey: &Survey) -> bool {
    let mut has_test = false;
    for proof in focus.contract.proofs() {
        let Proof::Test(named) = proof else { continue };
        has_test = true;
        for test in survey.tests_meant_by(named) {
            if !matches!(
                red_status(focus, test, survey),
                RedStatus::Missing(NoRedReason::NotReplayed | NoRedReason::NotSeenFirst)
            ) {
                return false;
            }
        }
    }
    has_test
}

fn red_hint(focus: Focus) -> Problem {
    let problem = Problem::new(Code::NoRed, format!("No test of task {} has been seen to fail yet.", focus.id))
        .hint("Write the test first, and run `ambit verify` before the fix.");
    Problem { severity: Severity::Hint, ..problem }
}
