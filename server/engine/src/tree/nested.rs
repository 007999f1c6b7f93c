//! Finds the submodules and other repositories inside the work tree. Each of them changes as a whole.

use crate::git::Repo;
use ambit_core::basics::path::RepoPath;

/// The repository inside `repo` that holds `path`.
pub fn repository_holding(repo: &Repo, path: &RepoPath) -> Option<RepoPath> {
    path.folders().filter(|folder| !folder.is_root() && is_repository(repo, folder)).last()
}

pub fn is_repository(repo: &Repo, folder: &RepoPath) -> bool {
    repo.file(folder).join(".git").exists()
}
