//! The ids of very large files, so that each version of one is read once and not by every command.

use crate::disk::Stamp;
use crate::git::Repo;
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use std::fs;
use std::path::PathBuf;

pub fn recall_id(repo: &Repo, path: &RepoPath, stamp: Stamp) -> Option<ObjectId> {
    let json = fs::read(file(repo, path)).ok()?;
    let (known_stamp, id): (Stamp, ObjectId) = serde_json::from_slice(&json).ok()?;
    if known_stamp == stamp { Some(id) } else { None }
}

/// An id that can't be written is only worked out again. Nothing is written where Ambit keeps no state.
pub fn remember_id(repo: &Repo, path: &RepoPath, stamp: Stamp, id: &ObjectId) {
    let _ = fs::create_dir(folder(repo));
    if let Ok(json) = serde_json::to_vec(&(stamp, id)) {
        let _ = fs::write(file(repo, path), json);
    }
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("hashes")
}

fn file(repo: &Repo, path: &RepoPath) -> PathBuf {
    folder(repo).join(Digest::of(path).to_string())
}
