//! What the rules about a work tree may ask of git and of the disk.
//!
//! An answer may cost a read or a process, so the rules ask only when their verdict depends on it. Wherever a commit is
//! optional, `None` stands for the empty tree of a repository that has no commit yet.

use super::comparison::BaseSide;
use super::history::{Commit, ReflogEntry};
use crate::basics::change::{Change, Entry};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::stored::base::Blobs;
use crate::stored::record::StoredRecord;
use std::collections::{BTreeMap, BTreeSet};

/// What commits hold.
pub trait Commits {
    type Error;

    fn entry(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Entry>, Self::Error>;
    fn has_folder(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<bool, Self::Error>;
    /// The files that differ between two commits, Ambit's own aside.
    fn diff(
        &mut self,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
    ) -> Result<BTreeMap<RepoPath, Change>, Self::Error>;
    /// The versions of one file, as the user would see them.
    fn of_file<'a>(&'a mut self, path: &'a RepoPath) -> impl Blobs;

    fn has_record(&mut self, commit: Option<&ObjectId>, stored: &StoredRecord) -> Result<bool, Self::Error> {
        Ok(self.entry(commit, &stored.path())?.is_some())
    }
}

/// How commits and branches are related.
pub trait History {
    type Error;

    /// HEAD's reflog, newest first.
    fn reflog(&self) -> Result<Vec<ReflogEntry>, Self::Error>;
    fn branches(&self) -> Result<BTreeMap<String, ObjectId>, Self::Error>;
    fn is_shallow(&self) -> bool;
    /// Whether git still has `start`, and the history that `tip` does not share with it.
    fn has_history(&self, start: &ObjectId, tip: Option<&ObjectId>) -> Result<bool, Self::Error>;
    fn contains(&self, commit: &ObjectId, ancestor: &ObjectId) -> Result<bool, Self::Error>;
    /// The best common ancestors of `commit` and a merge of `others`.
    fn merge_bases(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>, Self::Error>;
    /// The commits that `tip` has and `since` lacks, parents first.
    fn commits(&self, tip: &ObjectId, since: Option<&ObjectId>) -> Result<Vec<Commit>, Self::Error>;
    /// The commits that `tip` has and none of `others` has.
    fn commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
    ) -> Result<BTreeSet<ObjectId>, Self::Error>;
    /// The commits that `tip` has and none of `others` has, nor any of `branches`, nor any remote branch.
    fn unpushed_commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
        branches: &BTreeSet<String>,
    ) -> Result<BTreeSet<ObjectId>, Self::Error>;
}

/// What the work tree's files hold, and which of them git's ignore rules match.
pub trait Disk {
    /// Gives `None` for a file that can't be read, or is too large to compare by line.
    fn bytes(&self, path: &RepoPath) -> Option<Vec<u8>>;
    /// The folder's own `.gitignore`, which is empty if it has none.
    fn gitignore(&self, folder: &RepoPath) -> String;
    /// Whether the folder has one of the files by which a tool marks a folder as its own.
    fn has_tool_marker(&self, folder: &RepoPath) -> bool;
    /// Whether the folder is another work tree of this repository.
    fn is_linked_work_tree(&self, folder: &RepoPath) -> bool;
    /// Whether today's rules ignore this very path, whatever they say of its folders.
    fn is_ignored_now(&mut self, path: &RepoPath, kind: PathKind) -> bool;
    /// Whether the base's rules ignore this very path, whatever they say of its folders.
    fn is_ignored_at_base<C: Commits>(
        &mut self,
        base: &mut BaseSide<C>,
        path: &RepoPath,
        kind: PathKind,
    ) -> Result<bool, C::Error>;
}

/// An ignore rule may hold only for folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}
