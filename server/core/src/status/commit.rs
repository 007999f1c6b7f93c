//! Which problems should hold up a commit. Work in progress need not be proven yet.

use super::all_problems;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::stored::base::Overlay;
use crate::survey::scope::ScopeVerdict;
use crate::survey::{Survey, Suspension};

/// The problems that should hold up a commit of the whole work tree.
pub fn commit_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = all_problems(project, survey);
    problems.retain(|problem| holds_up_commit(problem.code, survey));
    problems
}

/// The problems that should hold up a commit of just the `staged` files.
/// `survey` is of the index, in which any other file may be as HEAD has it.
pub fn staged_problems(project: &Project, mut survey: Survey, staged: &Overlay) -> Vec<Problem> {
    survey.changes.retain(|path, changed| staged.contains_key(path) || changed.verdict == ScopeVerdict::Inside);
    let stages_a_spec = staged.keys().any(|path| project.documents.contains_key(path));
    let mut problems = commit_problems(project, &survey);
    problems.retain(|problem| match problem.code {
        Code::OutOfScope | Code::ScopeSuspended => true,
        Code::Drift => stages_a_spec,
        _ => problem.path.as_ref().is_some_and(|path| staged.contains_key(path)),
    });
    problems
}

fn holds_up_commit(code: Code, survey: &Survey) -> bool {
    match code {
        Code::OutOfScope
        | Code::WeakenedTests
        | Code::Drift
        | Code::ContractChanged
        | Code::RecordDamaged
        | Code::InvalidFile => true,
        // A commit that is part of a rebase, or is on another branch, is not the task's to check.
        Code::ScopeSuspended => survey.suspension == Some(Suspension::BaseLost),
        _ => false,
    }
}
