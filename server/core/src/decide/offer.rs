//! Uncommitted work from before a task's start, and whether anyone has offered it as part of the task.
//!
//! A folder in `files` says nothing of a `.env.local` that happens to be in it.

use crate::authored::scope_pattern::literal_pattern;
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::decide::TaskId;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::Focus;
use crate::stored::journal::Event;
use crate::survey::{Survey, Unshippable};
use std::sync::Arc;

/// A person who allows a file by name offers all that is in it.
pub(super) fn offer_by_name(focus: Focus, patterns: &[String]) -> Option<Event> {
    let mut baseline = (*focus.work.baseline).clone();
    let named: Vec<RepoPath> =
        baseline.unoffered.extract_if(.., |path| patterns.contains(&literal_pattern(path))).collect();
    if named.is_empty() {
        return None;
    }
    if focus.ships {
        // The whole file will be committed, so the receipt has to cover the whole of it.
        baseline.overlay.retain(|path, _| !named.contains(path));
    }
    Some(Event::Rebased(Arc::new(baseline)))
}

/// What would make the commit of a task differ from the change that was proven.
pub(super) fn shipping_problems(focus: Focus, survey: &Survey) -> Vec<Problem> {
    if !focus.ships {
        return vec![];
    }
    let mut problems = vec![];
    for (path, cause) in &survey.unshippable {
        let is_allowed_by_name = focus.contract.files.contains(&literal_pattern(path));
        if *cause == Unshippable::MayBePrivate && is_allowed_by_name {
            continue;
        }
        problems.push(unshippable_problem(focus.id, path, cause).at(path, 1));
    }
    problems
}

fn unshippable_problem(task: &TaskId, path: &RepoPath, cause: &Unshippable) -> Problem {
    let word = shell_word(path);
    match cause {
        Unshippable::EarlierContent => {
            let message =
                format!("{path} has uncommitted content from before task {task}, and a close would push that too.");
            Problem::new(Code::Unpublished, message)
                .hint(format!("Have a person look at the file, and run `ambit allow {word}` or `ambit revert {word}`."))
                .offer(Action::new(Command::Allow, format!("Allow all of {path} in task {task}")).path(path))
        }
        Unshippable::MayBePrivate => {
            Problem::new(Code::Unpublished, format!("{path} may be private, and a close would push it."))
                .hint(format!("Have a person look at the file, and run `ambit allow {word}` or `ambit disown {word}`."))
                .offer(Action::new(Command::Allow, format!("Allow {path} in task {task}")).path(path))
        }
        Unshippable::EditedSubmodule => {
            let message = format!("The submodule {path} has edits that no commit of its own holds.");
            let hint =
                format!("Commit them inside it and push that, as with `git -C {word} commit -a`; then close again.");
            Problem::new(Code::Unpublished, message).hint(hint)
        }
    }
}
