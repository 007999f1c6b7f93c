//! The work tree, seen against HEAD and against a task's base.
//!
//! Everything is held as an overlay on HEAD: what the disk has instead, and what the base has
//! instead. A task's changes are the paths at which the two disagree, so no step reads the whole tree.

mod attribution;
mod baseline;
mod copy;
mod globs;
mod ignore;
mod index;
mod probe;
mod restore;
mod running;
mod scan;
mod survey;

pub use ignore::may_be_left_out;
pub use index::staged_changes;
pub use running::RunningMark;

use crate::disk::Stamp;
use crate::error::Result;
use crate::git::Repo;
use crate::git::{Head, Objects, Settings};
use ambit_core::basics::change::Entry;
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::{Baseline, Overlay};
use ambit_core::survey::Suspension;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub struct WorkTree {
    repo: Repo,
    pub settings: Settings,
    pub head: Head,
    pub objects: Objects,
    /// The focus's; with none, the base is HEAD.
    baseline: Option<Arc<Baseline>>,
    base: attribution::Base,
    disk: Overlay,
    /// Whether `disk` holds what git's index has, and not what the disk has.
    is_of_index: bool,
    /// The submodules with edits that they have not committed.
    edited_submodules: BTreeSet<RepoPath>,
    /// Files that the index has, and HEAD may lack.
    staged: BTreeSet<RepoPath>,
    overlooked: BTreeSet<RepoPath>,
    /// The outermost of the untracked paths that no change counts in.
    left_out: BTreeSet<RepoPath>,
    ignore: ignore::Rules,
    hashed: HashMap<RepoPath, (Stamp, ObjectId)>,
    judged: survey::Memory,
    matched_globs: BTreeSet<String>,
}

impl WorkTree {
    pub fn in_head(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.objects.entry(self.head.commit.as_ref(), path)
    }

    pub fn in_base(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.base.overlay.get(path).cloned().map_or_else(|| self.in_head(path), Ok)
    }

    pub fn on_disk(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.disk.get(path).cloned().map_or_else(|| self.in_head(path), Ok)
    }

    pub fn is_tracked(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.staged.contains(path) || self.in_head(path)?.is_some())
    }

    /// Makes a commit the base. An untracked file counts only if `is_claimed`, since the steps of a
    /// CI job leave files about. Returns the paths that differ from HEAD and count.
    pub fn set_base(
        &mut self,
        commit: Option<&ObjectId>,
        is_claimed: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<RepoPath>> {
        let since = self.objects.diff(commit, self.head.commit.as_ref())?;
        let overlay = since.into_iter().map(|(path, change)| (path, change.before)).collect();
        self.base = attribution::Base { overlay, ..Default::default() };
        for (path, entry) in std::mem::take(&mut self.disk) {
            if self.is_tracked(&path)? || is_claimed(&path) {
                self.disk.insert(path, entry);
            }
        }
        Ok(self.disk.keys().cloned().collect())
    }

    /// Changes when the folders that need watching may have.
    pub fn rules_digest(&self) -> Digest {
        let staged_folders: BTreeSet<RepoPath> = self.staged.iter().filter_map(RepoPath::parent).collect();
        Digest::of(&(&self.head.commit, self.settings.excludes(), staged_folders))
    }

    pub fn is_suspended(&self) -> bool {
        self.base.suspension.is_some()
    }

    pub fn has_lost_base(&self) -> bool {
        self.base.suspension == Some(Suspension::BaseLost)
    }

    pub fn baseline(&self) -> Option<&Arc<Baseline>> {
        self.baseline.as_ref()
    }
}
