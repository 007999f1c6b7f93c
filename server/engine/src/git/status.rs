//! The paths that git thinks may differ from HEAD. They are hints: each is then read from disk.

use super::command::Running;
use super::{Repo, records};
use crate::error::Result;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default)]
pub struct Hints {
    pub head: Option<ObjectId>,
    /// Tracked files that differ between HEAD, the index and the work tree.
    pub modified: BTreeSet<RepoPath>,
    /// Untracked and ignored paths. A folder stands for all that is in it.
    pub untracked: Vec<RepoPath>,
    /// Files that git was told not to look at: `assume-unchanged` and `skip-worktree`.
    pub overlooked: BTreeSet<RepoPath>,
}

/// Whether git has been told of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracking {
    Tracked,
    Untracked,
}

/// A `git status` that is under way.
pub struct PendingHints(Running);

impl PendingHints {
    pub fn start(repo: &Repo) -> Result<Self> {
        let status = repo
            .git(&["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"])
            .args(["--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none"]);
        Ok(Self(status.start()?))
    }

    pub fn finish(self, overlooked: Result<BTreeSet<RepoPath>>) -> Result<Hints> {
        let mut hints = Hints::default();
        for record in records(&self.0.finish()?) {
            hints.add_status(record);
        }
        hints.overlooked = overlooked?;
        Ok(hints)
    }
}

impl Hints {
    fn add_status(&mut self, record: &[u8]) {
        if let Some(id) = record.strip_prefix(b"# branch.oid ") {
            self.head = ObjectId::parse(&String::from_utf8_lossy(id));
        } else if let Some(path) = modified_file(record) {
            self.modified.insert(path);
        } else if let [b'?' | b'!', b' ', path @ ..] = record {
            self.untracked.push(RepoPath::from_bytes(path));
        }
    }
}

impl Repo {
    /// The files that git was told not to look at.
    pub(crate) fn overlooked_files(&self) -> Result<BTreeSet<RepoPath>> {
        let listing = self.git(&["ls-files", "-z", "-v", "--sparse"]).bytes()?;
        Ok(records(&listing).filter_map(overlooked_file).collect())
    }

    /// Each file that differs from HEAD.
    pub(crate) fn uncommitted(&self) -> Result<BTreeMap<RepoPath, Tracking>> {
        let status = self.git(&["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]).bytes()?;
        let mut files = BTreeMap::new();
        for record in records(&status) {
            let tracking = if record.starts_with(b"??") { Tracking::Untracked } else { Tracking::Tracked };
            files.insert(RepoPath::from_bytes(&record[3..]), tracking);
        }
        Ok(files)
    }
}

/// Reads a record of `git status --porcelain=v2`, in which `1` starts a changed file and `u` an unmerged one.
fn modified_file(record: &[u8]) -> Option<RepoPath> {
    let fields_before_path = match record[0] {
        b'1' => 8,
        b'u' => 10,
        _ => return None,
    };
    let mut fields = record.splitn(fields_before_path + 1, |&byte| byte == b' ');
    fields.nth(fields_before_path).map(RepoPath::from_bytes)
}

/// Reads a record of `git ls-files -v`, whose tag is `S` for `skip-worktree` and in lower case for `assume-unchanged`.
fn overlooked_file(record: &[u8]) -> Option<RepoPath> {
    let is_overlooked = record[0] == b'S' || record[0].is_ascii_lowercase();
    if !is_overlooked || record.ends_with(b"/") {
        return None;
    }
    Some(RepoPath::from_bytes(&record[2..]))
}
