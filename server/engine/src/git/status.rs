//! The paths that git thinks may differ from HEAD. They are hints: each is then read from disk.

use super::records;
use crate::{error::Result, git::Repo};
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

impl Hints {
    pub fn gather(repo: &Repo) -> Result<Self> {
        let status = repo.git(&["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]);
        let status =
            status.args(["--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none"]).start()?;
        let flags = repo.git(&["ls-files", "-z", "-v", "--sparse"]).bytes();
        let mut hints = Self::default();
        for record in records(&status.finish()?) {
            let field =
                |index: usize| record.splitn(index + 1, |&byte| byte == b' ').nth(index).map(RepoPath::from_bytes);
            match record[0] {
                b'1' => hints.modified.extend(field(8)),
                b'u' => hints.modified.extend(field(10)),
                b'?' | b'!' => hints.untracked.extend(field(1)),
                _ if record.starts_with(b"# branch.oid ") => {
                    hints.head = field(2).and_then(|id| ObjectId::parse(id.as_str()))
                }
                _ => {}
            }
        }
        let flags = flags?;
        let overlooked = records(&flags)
            .filter(|record| (record[0] == b'S' || record[0].is_ascii_lowercase()) && !record.ends_with(b"/"));
        hints.overlooked = overlooked.map(|record| RepoPath::from_bytes(&record[2..])).collect();
        Ok(hints)
    }
}

impl Repo {
    /// Each file that differs from HEAD, with whether git has yet to be told of it.
    pub(crate) fn uncommitted(&self) -> Result<BTreeMap<RepoPath, bool>> {
        let status = self.git(&["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]).bytes()?;
        Ok(records(&status).map(|record| (RepoPath::from_bytes(&record[3..]), record.starts_with(b"??"))).collect())
    }
}
