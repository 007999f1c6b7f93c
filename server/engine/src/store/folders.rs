//! Lists the folders under `.ambit/`.

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use ambit_core::basics::id::FeatureId;
use ambit_core::basics::path::{FEATURES_DIR, KB_DIR, LEDGER_DIR, RepoPath, TASKS_DIR};
use std::{fs, io};

pub fn features(repo: &Repo) -> impl Iterator<Item = FeatureId> {
    paths_in(repo, &RepoPath::known(FEATURES_DIR)).into_iter().filter_map(|folder| FeatureId::of_path(&folder))
}

pub fn feature_folders(repo: &Repo) -> impl Iterator<Item = RepoPath> {
    features(repo).map(|feature| feature.folder())
}

pub fn task_folders(repo: &Repo) -> impl Iterator<Item = RepoPath> {
    feature_folders(repo).map(|folder| folder.join("tasks")).chain([RepoPath::known(TASKS_DIR)])
}

/// The files and folders directly in `folder`.
pub fn paths_in(repo: &Repo, folder: &RepoPath) -> Vec<RepoPath> {
    let children = disk::children(&repo.file(folder));
    children.into_iter().map(|(name, _)| folder.join(name.as_str())).collect()
}

/// A folder that can't be listed would read as one with no tasks, rules or records.
pub fn require_listable(repo: &Repo) -> Result<()> {
    for folder in task_folders(repo).chain([FEATURES_DIR, LEDGER_DIR, KB_DIR].map(RepoPath::known)) {
        let folder = repo.file(&folder);
        if let Err(error) = fs::read_dir(&folder)
            && error.kind() == io::ErrorKind::PermissionDenied
        {
            return Err(error).doing("read", &folder);
        }
    }
    Ok(())
}
