//! The work tree, seen against HEAD and against a task's base.
//!
//! Everything is held as an overlay on HEAD: what the disk has instead, and what the base has
//! instead. A task's changes are the paths at which the two disagree, so no step reads the whole tree.
//!
//! A [`WorkTree`] only scans, and says what each path holds. The public modules here work out the rest from it.

pub mod baseline;
pub mod changes;
pub mod checkout;
pub mod open_file;
pub mod overwrite;
pub mod record;
pub mod resume;
pub mod survey;

mod attribution;
mod globs;
mod ignore;
mod index;
mod judge;
mod memory;
mod probe;
mod running;
mod scan;

pub use ignore::{PathKind, may_be_left_out};
pub use index::staged_changes;
pub use running::RunningMark;

use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::Result;
use crate::git::{Head, Objects, Repo, Settings};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::stored::base::{Baseline, Blobs, Overlay};
use ambit_core::survey::Suspension;
use attribution::Base;
use memory::Memory;
use probe::Hashed;
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

pub struct WorkTree {
    repo: Repo,
    pub settings: Settings,
    pub head: Head,
    pub objects: Objects,
    /// Where the task in focus started. Without one, the base is HEAD.
    baseline: Option<Arc<Baseline>>,
    base: Base,
    disk: Overlay,
    /// Whether `disk` holds what git's index has, and not what the disk has.
    is_of_index: bool,
    /// The submodules with edits that they have not committed.
    edited_submodules: BTreeSet<RepoPath>,
    /// Files that the index has, and HEAD may lack.
    staged: BTreeSet<RepoPath>,
    /// Tracked files whose changes git has been told not to look for.
    overlooked: BTreeSet<RepoPath>,
    /// The outermost of the untracked paths that no change counts in.
    left_out: BTreeSet<RepoPath>,
    ignore: ignore::Rules,
    hashed: Hashed,
    /// What the last survey worked out. It is kept here so that a new scan forgets it.
    memory: Memory,
}

impl WorkTree {
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn baseline(&self) -> Option<&Arc<Baseline>> {
        self.baseline.as_ref()
    }

    pub fn is_suspended(&self) -> bool {
        self.base.suspension.is_some()
    }

    pub fn has_lost_base(&self) -> bool {
        self.base.suspension == Some(Suspension::BaseLost)
    }

    pub fn in_head(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.objects.entry(self.head.commit.as_ref(), path)
    }

    pub fn in_base(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        match self.base.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => self.in_head(path),
        }
    }

    pub fn on_disk(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        match self.disk.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => self.in_head(path),
        }
    }

    pub fn is_tracked(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.staged.contains(path) || self.in_head(path)?.is_some())
    }

    /// The paths at which the disk differs from HEAD.
    pub fn uncommitted(&self) -> Vec<RepoPath> {
        self.disk.keys().cloned().collect()
    }

    pub fn left_out(&self) -> &BTreeSet<RepoPath> {
        &self.left_out
    }

    /// The text before and after a change that ends in what is on disk, if both sides are text.
    pub fn texts(&mut self, path: &RepoPath, change: &Change) -> Option<(String, String)> {
        if !change.is_regular() {
            return None;
        }
        let after = match &change.after {
            Some(entry) if self.is_of_index => self.stored_text(path, entry)?,
            Some(_) => as_text(&disk::read(&self.repo.file(path), MAX_COMPARED_BYTES).ok()?)?,
            None => String::new(),
        };
        let before = match &change.before {
            Some(entry) => self.stored_text(path, entry)?,
            None => String::new(),
        };
        Some((before, after))
    }

    /// Makes a commit the base.
    pub fn set_base(&mut self, commit: Option<&ObjectId>) -> Result<()> {
        let since = self.objects.diff(commit, self.head.commit.as_ref())?;
        let overlay = since.into_iter().map(|(path, change)| (path, change.before)).collect();
        self.base = Base { overlay, ..Base::default() };
        Ok(())
    }

    /// Stops counting each untracked file unless it `is_claimed`, since the steps of a CI job leave files about.
    pub fn forget_untracked_unless(&mut self, is_claimed: impl Fn(&RepoPath) -> bool) -> Result<()> {
        for (path, entry) in mem::take(&mut self.disk) {
            if self.is_tracked(&path)? || is_claimed(&path) {
                self.disk.insert(path, entry);
            }
        }
        Ok(())
    }

    /// A digest that changes whenever the folders that need watching may have.
    pub fn rules_digest(&self) -> Digest {
        let staged_folders: BTreeSet<RepoPath> = self.staged.iter().filter_map(RepoPath::parent).collect();
        Digest::of(&(&self.head.commit, self.settings.excludes(), staged_folders))
    }

    fn stored_text(&mut self, path: &RepoPath, entry: &Entry) -> Option<String> {
        as_text(&self.objects.of_file(path).read(&entry.id)?)
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    let text = text::decode(bytes);
    if text.contains('\0') { None } else { Some(text) }
}
