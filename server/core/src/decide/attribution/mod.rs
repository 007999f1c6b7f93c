//! Whose changes are whose: what a task adopts at its start, what it keeps over a pause, and which of the commits
//! and branches since then are its own.

pub mod adoption;
pub mod resume;

mod journey;
mod moving_base;
mod others;
#[cfg(test)]
mod tests;

pub use journey::Journey;

use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::survey::Suspension;
use crate::survey::comparison::{Base, BaseSide};
use crate::survey::facts::Commits;

/// The name under which a detached HEAD counts as a branch.
const DETACHED: &str = "HEAD";

/// Where HEAD is, or could be.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    /// This is `None` before the first commit.
    pub commit: Option<&'a ObjectId>,
    /// This is `None` when HEAD is detached.
    pub branch: Option<&'a str>,
    /// A git operation that is under way.
    pub operation: Option<&'static str>,
}

impl Position<'_> {
    /// The base when no task has the focus.
    pub fn as_base(self) -> Base {
        Base { suspension: self.operation.map(Suspension::Operation), ..Base::default() }
    }
}

/// A pull moves a submodule in HEAD, and leaves its folder as it was at the task's start until `submodule update`.
/// That is no change of the task's.
pub fn is_submodule_left_behind<C: Commits>(
    base_side: &mut BaseSide<C>,
    path: &RepoPath,
    checked_out: &ObjectId,
) -> Result<bool, C::Error> {
    if base_side.base.suspension.is_some() || base_side.base.overlay.contains_key(path) {
        return Ok(false);
    }
    Ok(base_side.in_starting_commit(path)?.is_some_and(|at_start| at_start.id == *checked_out))
}
