//! Remembers the list of tasks for as long as no file that it comes from has changed. A stat of each
//! file is several times quicker than parsing it. Nothing is ever decided from this copy.

use super::{journal, loader::features, loader::task_folders};
use crate::disk::Stamp;
use crate::error::Result;
use crate::git::Repo;
use ambit_core::authored::feature_config::BranchStrategy;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::project::{Listing, Project};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

pub fn remembered_list(repo: &Repo, load: impl FnOnce() -> Result<Project>) -> Result<Listing> {
    let (file, key) = (repo.state_dir().join("list.cache"), key(repo));
    let remembered = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<(u64, Listing)>(&bytes).ok());
    if let Some((_, tasks)) = remembered.filter(|(known, _)| Some(*known) == key) {
        return Ok(tasks);
    }
    let project = load()?;
    let tasks = project.listing();
    let reads_branches = project.features().iter().any(|it| it.strategy() != BranchStrategy::None);
    if let Some(json) = key.filter(|_| !reads_branches).and_then(|key| serde_json::to_vec(&(key, &tasks)).ok()) {
        // A copy that can't be written, or is written in part, is only worked out again.
        let _ = fs::create_dir_all(repo.state_dir()).and_then(|()| fs::write(file, json));
    }
    Ok(tasks)
}

/// Nothing while a file is so new that a further edit could leave its stamp the same.
fn key(repo: &Repo) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    (Stamp::at(&std::env::current_exe().ok()?), repo.has_ambit_dir()).hash(&mut hasher);
    // The journal only grows, so its size tells.
    journal::files(repo).ok()?.last().map(|file| Stamp::at(file)).hash(&mut hasher);
    for folder in task_folders(repo).chain(features(repo).map(|it| it.folder())).chain([RepoPath::known(LEDGER_DIR)]) {
        for entry in fs::read_dir(repo.file(&folder)).into_iter().flatten().flatten() {
            let stamp = Stamp::of(&entry.metadata().ok().filter(|meta| !meta.is_symlink())?);
            (&folder, entry.file_name(), stamp.is_settled().then_some(stamp)?).hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}
