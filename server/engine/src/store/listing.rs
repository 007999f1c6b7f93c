//! Remembers the list of tasks for as long as no file that it comes from has changed. A stat of each
//! file is several times quicker than parsing it. Nothing is ever decided from this copy.

use super::folders::{feature_folders, task_folders};
use super::journal;
use crate::disk::Stamp;
use crate::error::Result;
use crate::git::Repo;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::project::{Listing, Project};
use ambit_core::stored::record::is_name_of_an_attempt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

pub fn remembered_list(repo: &Repo, load: impl FnOnce() -> Result<Project>) -> Result<Listing> {
    let Some(key) = key(repo) else { return Ok(load()?.listing()) };
    if let Some(listing) = recall(repo, key) {
        return Ok(listing);
    }
    let project = load()?;
    let listing = project.listing();
    // The key does not cover the records that are on other branches.
    if project.features_with_branches().is_empty() {
        // A copy that can't be written, or is written in part, is only worked out again.
        let _ = remember(repo, key, &listing);
    }
    Ok(listing)
}

fn recall(repo: &Repo, key: u64) -> Option<Listing> {
    let json = fs::read(cache_file(repo)).ok()?;
    let (known_key, listing): (u64, Listing) = serde_json::from_slice(&json).ok()?;
    if known_key == key { Some(listing) } else { None }
}

fn remember(repo: &Repo, key: u64, listing: &Listing) -> io::Result<()> {
    let json = serde_json::to_vec(&(key, listing))?;
    fs::create_dir_all(repo.state_dir())?;
    fs::write(cache_file(repo), json)
}

fn cache_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("list.cache")
}

/// Returns `None` if a file could change and keep its stamp, because it is a link or is very new.
fn key(repo: &Repo) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    Stamp::at(&std::env::current_exe().ok()?).hash(&mut hasher);
    repo.has_ambit_dir().hash(&mut hasher);
    // The journal only grows, so its size tells.
    journal::files(repo).ok()?.last().map(|file| Stamp::at(file)).hash(&mut hasher);
    let mut has_attempt = false;
    for folder in task_folders(repo).chain(feature_folders(repo)).chain([RepoPath::known(LEDGER_DIR)]) {
        let Ok(entries) = fs::read_dir(repo.file(&folder)) else { continue };
        for entry in entries.flatten() {
            let meta = entry.metadata().ok()?;
            let stamp = Stamp::of(&meta);
            if meta.is_symlink() || !stamp.is_settled() {
                return None;
            }
            has_attempt |= is_name_of_an_attempt(&entry.file_name().to_string_lossy());
            (&folder, entry.file_name(), stamp).hash(&mut hasher);
        }
    }
    if has_attempt {
        repo.remote_default_tips().ok()?.hash(&mut hasher);
    }
    Some(hasher.finish())
}
