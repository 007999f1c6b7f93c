//! A task's baseline, and how other people's changes move one file's base.

use crate::basics::change::{Change, Entry};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::basics::{diff, text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Paths that differ from a commit, with what they hold. `None` means that the path is absent.
pub type Overlay = BTreeMap<RepoPath, Option<Entry>>;

/// The work tree at a task's start, and what was learnt later about whose changes are whose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    /// A repository that had no commit yet has none.
    pub commit: Option<ObjectId>,
    pub overlay: Overlay,
    /// Whether the task adopted what was committed since some ref.
    pub is_from_ref: bool,
    pub ignore_rules: UntrackedIgnoreRules,
    /// A task that was started on a detached HEAD has none.
    pub branch: Option<String>,
    /// Further branches that the task was worked on.
    pub later_branches: BTreeSet<String>,
    /// Whether the task was carried to a branch that may lack `commit`.
    pub was_moved: bool,
    /// Branches that belong to other work.
    pub other_branches: BTreeSet<String>,
    /// Where all branches pointed at the start.
    pub tips: BTreeSet<ObjectId>,
    /// The newest entry of HEAD's reflog at the start.
    pub reflog_mark: Option<String>,
    /// Commits known at a pause to be the task's.
    pub own_commits: BTreeSet<ObjectId>,
    /// Changes that are not the task's: other tasks' during a pause, and what a person disowned.
    pub moves: Vec<(RepoPath, Change)>,
    /// Paths under a new ignore rule that a person agreed to leave out.
    pub left_out: BTreeSet<RepoPath>,
    /// Files whose content must be read, because their times could hide an edit from git.
    pub suspects: BTreeSet<RepoPath>,
    /// Files with uncommitted content from before the start that nobody offered as the task's work.
    /// It reaches no push and no model until a person allows the file by name.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unoffered: BTreeSet<RepoPath>,
    /// The permission bits of private uncommitted files and of their folders, which a revert puts back.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub permissions: BTreeMap<RepoPath, u32>,
}

/// Ignore rules that no commit holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UntrackedIgnoreRules {
    /// The user's excludes file, then the repository's `info/exclude`.
    pub excludes: String,
    /// By folder, each `.gitignore` that is itself ignored.
    pub folders: BTreeMap<RepoPath, String>,
}

impl Baseline {
    pub fn is_own_branch(&self, branch: &str) -> bool {
        self.branch.as_deref() == Some(branch) || self.later_branches.contains(branch)
    }
}

/// File contents by id.
pub trait Blobs {
    /// Gives `None` for a blob that is missing, or too large to compare by line.
    fn read(&mut self, id: &ObjectId) -> Option<Arc<[u8]>>;
    fn add(&mut self, content: Vec<u8>) -> ObjectId;
}

/// What `onto` becomes when `change` is made on it; `Err` when the two conflict.
pub fn apply(change: &Change, onto: &Option<Entry>, blobs: &mut impl Blobs) -> Result<Option<Entry>, Conflict> {
    apply_by(diff::transplant, change, onto, blobs)
}

/// The same, but a conflict between lines only leaves out that part of the change.
pub fn apply_clear_parts(
    change: &Change,
    onto: &Option<Entry>,
    blobs: &mut impl Blobs,
) -> Result<Option<Entry>, Conflict> {
    let transplant = |before: &[u8], after: &[u8], onto: &[u8]| {
        diff::transplant(before, after, onto).or_else(|| Some(diff::transplant_clear_parts(before, after, onto)))
    };
    apply_by(transplant, change, onto, blobs)
}

fn apply_by(
    transplant: impl Fn(&[u8], &[u8], &[u8]) -> Option<Vec<u8>>,
    change: &Change,
    onto: &Option<Entry>,
    blobs: &mut impl Blobs,
) -> Result<Option<Entry>, Conflict> {
    if *onto == change.before || *onto == change.after {
        return Ok(change.after.clone());
    }
    let (Some(before), Some(after), Some(onto)) = (&change.before, &change.after, onto) else {
        return Err(Conflict);
    };
    let id = if before.id == after.id {
        onto.id.clone()
    } else if change.is_regular() && onto.mode.is_regular() {
        let mut read = |entry: &Entry| blobs.read(&entry.id).filter(|bytes| !bytes.contains(&0)).ok_or(Conflict);
        let merged = transplant(&read(before)?, &read(after)?, &read(onto)?).ok_or(Conflict)?;
        blobs.add(merged)
    } else {
        return Err(Conflict);
    };
    Ok(Some(Entry { mode: if change.changes_mode() { after.mode } else { onto.mode }, id }))
}

#[derive(Debug)]
pub struct Conflict;

/// Moves `base` on by those of other tasks' `changes` (oldest first) that are present in `current`.
/// A record does not say which branch its change is on, so the nearest result wins.
pub fn advance(
    base: &Option<Entry>,
    current: &Option<Entry>,
    changes: &[&Change],
    blobs: &mut impl Blobs,
) -> Option<Entry> {
    const CANDIDATES: usize = 8;
    let mut candidates = vec![(distance(base, current, blobs), base.clone())];
    for change in changes {
        for (_, candidate) in candidates.clone() {
            if let Ok(moved) = apply_clear_parts(change, &candidate, blobs)
                && candidates.iter().all(|(_, known)| *known != moved)
            {
                candidates.insert(0, (distance(&moved, current, blobs), moved));
            }
        }
        candidates.sort_by_key(|(distance, _)| *distance);
        candidates.truncate(CANDIDATES);
    }
    candidates.swap_remove(0).1
}

fn distance(from: &Option<Entry>, to: &Option<Entry>, blobs: &mut impl Blobs) -> usize {
    if from == to {
        return 0;
    }
    let mut text = |entry: &Option<Entry>| match entry {
        Some(entry) => blobs.read(&entry.id).map(|bytes| text::decode(&bytes)),
        None => Some(String::new()),
    };
    text(from).zip(text(to)).map_or(usize::MAX, |(from, to)| 1 + diff::distance(&from, &to))
}
