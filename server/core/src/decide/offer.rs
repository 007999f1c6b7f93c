//! Uncommitted work from before a task's start, and whether anyone has offered it as part of the task.
//!
//! A folder in `files` says nothing of a `.env.local` that happens to be in it.

use crate::action::{Action, Command};
use crate::contract::Contract;
use crate::journal::Event;
use crate::path::RepoPath;
use crate::problem::{Code, Problem};
use crate::project::Focus;
use crate::role::{self, Role};
use crate::scope::literal_pattern;
use crate::survey::{Survey, Unshippable};
use crate::text::shell_word;
use std::sync::Arc;

/// What decides which uncommitted files a start may take for offered.
pub struct Offer {
    pub contract: Contract,
    /// Whether Ambit will commit and push the task's files.
    pub ships: bool,
    pub is_by_person: bool,
}

/// How much git knows of a file that has uncommitted content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracking {
    Untracked,
    /// It is new, and someone has run `git add` on it.
    Added,
    Committed,
}

impl Offer {
    pub fn covers(&self, path: &RepoPath, tracking: Tracking) -> bool {
        if self.contract.files.contains(&literal_pattern(path)) {
            return true;
        }
        match tracking {
            Tracking::Added => true,
            Tracking::Committed => self.is_by_person || !self.ships,
            Tracking::Untracked => {
                !self.ships && (role::is_code(path) || role::is_prose(path) || Role::of(path) != Role::Code)
            }
        }
    }
}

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
    let problem = |(path, cause): (&RepoPath, &Unshippable)| {
        let word = shell_word(path);
        let problem = match cause {
            Unshippable::EarlierContent => {
                let message = format!(
                    "{path} has uncommitted content from before task {}, and a close would push that too.",
                    focus.id
                );
                Problem::new(Code::Unpublished, message)
                    .hint(format!(
                        "Have a person look at the file, and run `ambit allow {word}` or `ambit revert {word}`."
                    ))
                    .offer(Action::new(Command::Allow, format!("Allow all of {path} in task {}", focus.id)).path(path))
            }
            Unshippable::MayBePrivate => {
                Problem::new(Code::Unpublished, format!("{path} may be private, and a close would push it."))
                    .hint(format!(
                        "Have a person look at the file, and run `ambit allow {word}` or `ambit disown {word}`."
                    ))
                    .offer(Action::new(Command::Allow, format!("Allow {path} in task {}", focus.id)).path(path))
            }
            Unshippable::EditedSubmodule => Problem::new(
                Code::Unpublished,
                format!("The submodule {path} has edits that no commit of its own holds."),
            )
            .hint(format!("Commit them inside it and push that, as with `git -C {word} commit -a`; then close again.")),
        };
        problem.at(path, 1)
    };
    let is_named = |path: &RepoPath| focus.contract.files.contains(&literal_pattern(path));
    let unsettled =
        survey.unshippable.iter().filter(|(path, cause)| **cause != Unshippable::MayBePrivate || !is_named(path));
    unsettled.map(problem).collect()
}
