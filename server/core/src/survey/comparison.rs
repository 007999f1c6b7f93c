//! The two sides that a survey compares: a task's base, and the disk.
//!
//! Each is held as an overlay on HEAD. A task's changes are the paths at which the two disagree, so no step reads the
//! whole tree.

use super::Suspension;
use super::facts::{Commits, Disk, PathKind};
use super::left_out;
use crate::basics::change::{Change, Entry};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::basics::text;
use crate::stored::base::{Baseline, Blobs, Overlay};
use std::collections::BTreeSet;

/// A scanned work tree beside its base, with the means to read more of either.
pub struct Comparison<'a, C, D> {
    pub base_side: BaseSide<'a, C>,
    pub disk_side: &'a DiskSide,
    pub disk: D,
}

/// What changes are measured against.
#[derive(Clone, Default)]
pub struct Base {
    /// Where the base differs from HEAD.
    pub overlay: Overlay,
    pub own_commits: BTreeSet<ObjectId>,
    pub suspension: Option<Suspension>,
}

/// A base, with the commits that hold the rest of it.
pub struct BaseSide<'a, C> {
    pub commits: &'a mut C,
    pub head: Option<&'a ObjectId>,
    /// Where the task in focus started. Without one, the base is HEAD.
    pub baseline: Option<&'a Baseline>,
    pub base: &'a Base,
}

/// What a scan found.
#[derive(Clone, Default)]
pub struct DiskSide {
    /// Where the disk differs from HEAD.
    pub overlay: Overlay,
    /// Whether `overlay` holds what git's index has, and not what the disk has.
    pub is_of_index: bool,
    /// Files that the index has, and HEAD may lack.
    pub staged: BTreeSet<RepoPath>,
    /// Tracked files whose changes git has been told not to look for.
    pub overlooked: BTreeSet<RepoPath>,
    /// The submodules with edits that they have not committed.
    pub edited_submodules: BTreeSet<RepoPath>,
}

impl<C: Commits, D: Disk> Comparison<'_, C, D> {
    pub fn on_disk(&mut self, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        self.base_side.in_overlay(&self.disk_side.overlay, path)
    }

    pub fn is_tracked(&mut self, path: &RepoPath) -> Result<bool, C::Error> {
        self.disk_side.is_tracked(&mut self.base_side, path)
    }

    /// Whether a change to `path` would count, whether or not there is such a file yet.
    pub fn counts(&mut self, path: &RepoPath) -> Result<bool, C::Error> {
        let is_known = self.is_tracked(path)? || self.base_side.base.overlay.contains_key(path);
        if path.is_ambit_file() {
            return Ok(false);
        }
        Ok(is_known || !left_out::is_left_out(&mut self.base_side, &mut self.disk, path, PathKind::File)?)
    }

    /// Whether git now ignores a file that counts.
    pub fn is_hidden(&mut self, path: &RepoPath) -> Result<bool, C::Error> {
        Ok(!self.is_tracked(path)? && left_out::is_ignored_by_git(&mut self.disk, path))
    }

    /// The text before and after a change that ends in what is on disk, if both sides are text.
    pub fn texts(&mut self, path: &RepoPath, change: &Change) -> Option<(String, String)> {
        let after = self.text_after(path, change)?;
        Some((self.text_before(path, change)?, after))
    }

    pub fn text_after(&mut self, path: &RepoPath, change: &Change) -> Option<String> {
        if !change.is_regular() {
            return None;
        }
        match &change.after {
            Some(entry) if self.disk_side.is_of_index => self.stored_text(path, entry),
            Some(_) => as_text(&self.disk.bytes(path)?),
            None => Some(String::new()),
        }
    }

    pub fn text_before(&mut self, path: &RepoPath, change: &Change) -> Option<String> {
        match &change.before {
            Some(entry) => self.stored_text(path, entry),
            None => Some(String::new()),
        }
    }

    fn stored_text(&mut self, path: &RepoPath, entry: &Entry) -> Option<String> {
        as_text(&self.base_side.commits.of_file(path).read(&entry.id)?)
    }
}

impl Base {
    pub fn suspended(suspension: Suspension) -> Self {
        Self { suspension: Some(suspension), ..Self::default() }
    }
}

impl<C: Commits> BaseSide<'_, C> {
    pub fn in_head(&mut self, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        self.commits.entry(self.head, path)
    }

    pub fn in_base(&mut self, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        self.in_overlay(&self.base.overlay, path)
    }

    /// What `path` holds in an overlay on HEAD.
    pub fn in_overlay(&mut self, overlay: &Overlay, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        match overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => self.in_head(path),
        }
    }

    pub fn in_starting_commit(&mut self, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        self.commits.entry(self.baseline.and_then(|baseline| baseline.commit.as_ref()), path)
    }

    pub fn head_has_folder(&mut self, folder: &RepoPath) -> Result<bool, C::Error> {
        self.commits.has_folder(self.head, folder)
    }
}

impl DiskSide {
    pub fn is_tracked<C: Commits>(&self, base_side: &mut BaseSide<C>, path: &RepoPath) -> Result<bool, C::Error> {
        Ok(self.staged.contains(path) || base_side.in_head(path)?.is_some())
    }
}

/// The text in some bytes, unless they are binary.
pub fn as_text(bytes: &[u8]) -> Option<String> {
    let text = text::decode(bytes);
    if text.contains('\0') { None } else { Some(text) }
}
