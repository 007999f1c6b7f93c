//! Tells other processes that a run is under way, so that its output is not flagged meanwhile, nor
//! after Ambit was killed in the middle of it.

use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::process::{END_MARK, Variables};
use crate::store::lock_file;
use ambit_core::basics::path::RepoPath;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Lists the task's changed paths at the run's start.
const MARK: &str = "running";
const LOCK: &str = "running.lock";
const END: &str = "running.end";

/// The lock ends with the process, so a crash leaves no run that seems to go on.
pub struct RunningMark {
    folder: PathBuf,
    _lock: File,
}

/// A run that has not been recorded.
pub(super) struct Unrecorded {
    pub changed_before: BTreeSet<RepoPath>,
    /// When it ran, if it has ended.
    span: Option<RangeInclusive<i128>>,
}

impl RunningMark {
    pub fn set<'a>(repo: &Repo, changed: impl Iterator<Item = &'a RepoPath>) -> Result<Self> {
        let (folder, lock) = (repo.state_dir(), lock_file(repo, LOCK)?);
        lock.lock().doing("lock", &folder)?;
        disk::write(&folder.join(MARK), &serde_json::to_vec(&changed.collect::<Vec<_>>()).expect("paths are text"))?;
        Ok(Self { folder, _lock: lock })
    }

    /// What has each command's supervisor note when it ended.
    pub fn env(&self) -> Variables {
        vec![(END_MARK, Some(self.folder.join(END).into()))]
    }
    /// Once the run is recorded.
    pub fn clear(self) {
        let _ = fs::remove_file(self.folder.join(MARK));
    }
}

impl Unrecorded {
    pub fn read(repo: &Repo) -> Option<Self> {
        let folder = repo.state_dir();
        let changed_before = serde_json::from_slice(&fs::read(folder.join(MARK)).ok()?).ok()?;
        let is_live = matches!(File::open(folder.join(LOCK)).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
        let time = |name: &str| Stamp::at(&folder.join(name)).map(|it| it.changed);
        Some(Self { changed_before, span: if is_live { None } else { Some(time(MARK)?..=time(END)?) } })
    }

    pub fn may_have_written(&self, file: &Path) -> bool {
        self.span.as_ref().is_none_or(|span| Stamp::at(file).is_some_and(|it| span.contains(&it.changed)))
    }
}
