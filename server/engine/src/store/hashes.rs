//! The ids of very large files, so that each version of one is read once and not by every command.

use crate::disk::Stamp;
use crate::git::Repo;
use crate::git::cache::{keep_cached, recall_cached};
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;

pub fn recall_id(repo: &Repo, path: &RepoPath, stamp: Stamp) -> Option<ObjectId> {
    let (known_stamp, id): (Stamp, ObjectId) = recall_cached(repo, &name_for(path))?;
    if known_stamp == stamp { Some(id) } else { None }
}

pub fn remember_id(repo: &Repo, path: &RepoPath, stamp: Stamp, id: &ObjectId) {
    keep_cached(repo, &name_for(path), &(stamp, id));
}

fn name_for(path: &RepoPath) -> String {
    format!("id-{}", Digest::of(path))
}
