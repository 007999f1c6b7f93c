//! Tells other processes that a run is under way, so that its output is not flagged meanwhile, nor
//! after Ambit was killed in the middle of it.

use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::process::{END_MARK, Variables};
use crate::store::lock_file;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::by_products::UnrecordedRun;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

/// This file lists the task's changed paths at the run's start.
const MARK: &str = "running";
const LOCK: &str = "running.lock";
const END: &str = "running.end";

/// The lock ends with the process, so a crash leaves no run that seems to go on.
pub struct RunningMark {
    folder: PathBuf,
    _lock: File,
}

impl RunningMark {
    pub fn set<'a>(repo: &Repo, changed: impl Iterator<Item = &'a RepoPath>) -> Result<Self> {
        let folder = repo.state_dir();
        let lock = lock_file(repo, LOCK)?;
        lock.lock().doing("lock", &folder)?;
        let changed: Vec<&RepoPath> = changed.collect();
        disk::write(&folder.join(MARK), &serde_json::to_vec(&changed).expect("paths are text"))?;
        Ok(Self { folder, _lock: lock })
    }

    /// With these variables, each command's supervisor notes when the command ended.
    pub fn env(&self) -> Variables {
        vec![(END_MARK, Some(self.folder.join(END).into()))]
    }

    /// Call this only once the run is recorded.
    pub fn clear(self) {
        let _ = fs::remove_file(self.folder.join(MARK));
    }
}

/// The run that is still under way, or was killed before it was recorded.
pub(super) fn unrecorded_run(repo: &Repo) -> Option<UnrecordedRun<'_>> {
    let folder = repo.state_dir();
    let changed_before = serde_json::from_slice(&fs::read(folder.join(MARK)).ok()?).ok()?;
    let is_live = matches!(File::open(folder.join(LOCK)).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
    if is_live {
        return Some(UnrecordedRun { changed_before, may_have_written: Box::new(|_| true) });
    }
    let span = Stamp::at(&folder.join(MARK))?.changed..=Stamp::at(&folder.join(END))?.changed;
    let changed_meanwhile =
        move |path: &RepoPath| Stamp::at(&repo.file(path)).is_some_and(|stamp| span.contains(&stamp.changed));
    Some(UnrecordedRun { changed_before, may_have_written: Box::new(changed_meanwhile) })
}
