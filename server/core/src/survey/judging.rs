//! How much a verdict on a change needs to know, and for how long it holds.

use super::comparison::BaseSide;
use super::facts::Commits;
use super::scope::{Reach, ScopeVerdict};
use super::weakening::Effect;
use super::{FILES_LISTED, JudgedChange};
use crate::authored::rule::Rule;
use crate::basics::change::Change;
use crate::basics::contract::{Contract, Proof};
use crate::basics::list_path::is_task_list;
use crate::basics::path::RepoPath;
use crate::lang::role::FileRole;
use crate::lang::role::is_paperwork;
use crate::lang::syntax::{Grammar, Source};
use std::sync::Arc;

/// How many changes have been met so far, by whether their files are open to the task.
#[derive(Default)]
pub struct Tally {
    inside: usize,
    outside: usize,
}

impl Tally {
    pub fn count(&mut self, reach: &Reach) {
        if *reach == Reach::Nothing {
            self.outside += 1;
        } else {
            self.inside += 1;
        }
    }

    /// Past the files that are listed one by one, a text is read only if a rule may object to it.
    pub fn needs_text(&self, path: &RepoPath, reach: &Reach, rules: &[Arc<Rule>]) -> bool {
        match reach {
            _ if is_task_list(path) => true,
            Reach::Symbols(_) => true,
            Reach::Nothing => self.outside < FILES_LISTED,
            Reach::Whole => {
                self.inside < FILES_LISTED
                    || Effect::needs_text(path)
                    || (Grammar::of(path).is_some() && !rules.is_empty())
            }
        }
    }
}

/// The two versions of a changed file. Both sides of a file of tests are sure to be parsed, so they share that work.
pub fn sources_of(path: &RepoPath, before: String, after: String) -> (Source, Source) {
    let before = Source::new(path, before);
    let after = if FileRole::of(path) == FileRole::Tests { before.revised(after) } else { Source::new(path, after) };
    (before, after)
}

/// A person's word on a `manual` criterion holds for the task's own changes, so only then is their digest needed.
pub fn needs_own_digest(contract: &Contract) -> bool {
    contract.proofs().any(|proof| *proof == Proof::Manual)
}

/// Whether evidence holds whatever this file has. That is so of paperwork, unless a proof's command names its folder.
pub fn is_beside_evidence(path: &RepoPath, contract: &Contract) -> bool {
    let names_folder = |proof: &Proof| {
        let folder = path.parent().unwrap_or_default();
        matches!(proof, Proof::Run(command) if command.contains(folder.name().trim_start_matches('.')))
    };
    is_paperwork(path) && !contract.proofs().any(names_folder)
}

/// A companion such as a lock file comes into the scope, or leaves it, when another file changes.
pub fn still_holds(known: &JudgedChange, change: &Change, reach: &Reach) -> bool {
    if known.change != *change {
        return false;
    }
    match reach {
        Reach::Symbols(_) => true,
        Reach::Whole => known.verdict == ScopeVerdict::Inside,
        Reach::Nothing => known.verdict != ScopeVerdict::Inside,
    }
}

/// Whether the change only takes away what was uncommitted when the task started.
pub fn drops_earlier_work<C: Commits>(
    base_side: &mut BaseSide<C>,
    path: &RepoPath,
    change: &Change,
) -> Result<bool, C::Error> {
    let was_uncommitted = base_side.baseline.is_some_and(|baseline| baseline.overlay.contains_key(path));
    Ok(was_uncommitted && base_side.in_starting_commit(path)? == change.after)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survey::sample::{SampleTree, edit, file, path, scope};

    #[test]
    fn past_the_listed_files_only_tests_and_files_open_in_part_are_read() {
        let tally = Tally { inside: FILES_LISTED, outside: FILES_LISTED };
        assert!(Tally::default().needs_text(&path("app.py"), &Reach::Nothing, &[]));
        assert!(!tally.needs_text(&path("app.py"), &Reach::Nothing, &[]));
        assert!(!tally.needs_text(&path("app.py"), &Reach::Whole, &[]));
        assert!(tally.needs_text(&path("app.py"), &Reach::Symbols(&[]), &[]));
        assert!(tally.needs_text(&path("tests/test_app.py"), &Reach::Whole, &[]));
    }

    #[test]
    fn a_verdict_lapses_when_the_file_changes_again_or_comes_into_the_scope() {
        let stray = JudgedChange::of(&scope(&[]), &[], &path("Cargo.lock"), edit("1", "2"), None);
        assert!(still_holds(&stray, &edit("1", "2"), &Reach::Nothing));
        assert!(!still_holds(&stray, &edit("1", "3"), &Reach::Nothing));
        assert!(!still_holds(&stray, &edit("1", "2"), &Reach::Whole));
    }

    #[test]
    fn earlier_work_is_dropped_only_by_going_back_to_the_starting_commit() {
        let mut tree = SampleTree::started(&[("a.rs", "1")]);
        tree.baseline().overlay.insert(path("a.rs"), file("2"));
        let base_side = &mut tree.compare().base_side;
        assert!(drops_earlier_work(base_side, &path("a.rs"), &edit("2", "1")).unwrap());
        assert!(!drops_earlier_work(base_side, &path("a.rs"), &edit("2", "3")).unwrap());
    }
}
