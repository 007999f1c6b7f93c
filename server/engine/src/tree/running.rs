//! Tells other processes that a run is under way, so that its output is not flagged meanwhile.

use crate::error::{Doing, Result};
use crate::repo::Repo;
use ambit_core::path::RepoPath;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

/// Holds a lock on a file that lists the task's changed paths at the run's start. The lock ends
/// with the process, so a crash leaves no mark in force.
pub struct RunningMark {
    path: PathBuf,
    _locked: File,
}

impl RunningMark {
    pub fn set<'a>(repo: &Repo, changed: impl Iterator<Item = &'a RepoPath>) -> Result<Self> {
        let path = repo.state_dir().join("running");
        let attempt = || {
            let file = tempfile::NamedTempFile::new_in(repo.state_dir())?;
            serde_json::to_writer(std::io::BufWriter::new(&file), &changed.collect::<Vec<_>>())?;
            file.as_file().lock()?;
            Ok(file.persist(&path)?)
        };
        Ok(Self { _locked: attempt().doing("write", &path)?, path })
    }

    pub(super) fn read(repo: &Repo) -> Option<BTreeSet<RepoPath>> {
        let file = File::open(repo.state_dir().join("running")).ok()?;
        let is_live = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        is_live.then(|| serde_json::from_reader(std::io::BufReader::new(file)).ok()).flatten()
    }
}

impl Drop for RunningMark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
