//! Whether a start may take an uncommitted file for part of the task. A folder in `files` says nothing of a
//! `.env.local` that happens to be in it.

use crate::authored::scope_pattern::literal_pattern;
use crate::basics::contract::Contract;
use crate::basics::path::RepoPath;
use crate::lang::role::{self, FileRole};

/// The facts that decide which uncommitted files count as offered to the task.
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
            Tracking::Untracked => !self.ships && looks_like_work(path),
        }
    }
}

/// Whether the file is of a kind that tasks write: code, prose, a test, a test's data or a manifest.
fn looks_like_work(path: &RepoPath) -> bool {
    role::is_code(path) || role::is_prose(path) || FileRole::of(path) != FileRole::Code
}
