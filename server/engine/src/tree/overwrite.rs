//! Prepares to overwrite files of the work tree: checks that nothing is in the way, and stores what is there.

use super::{PathKind, WorkTree};
use crate::error::{Doing, Result};
use crate::git::{Objects, Repo};
use crate::store::{Content, Writes};
use crate::{disk, platform};
use ambit_core::basics::change::{Change, Entry, Mode};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::overwrite;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::journal::Revert;
use std::collections::BTreeMap;
use std::iter;

/// The writes that put `contents` in place. They are refused if any of those files changes from now on.
///
/// Nothing behind a symlink is removed, and where git makes no symlinks, neither does this.
pub fn writes(tree: &WorkTree, contents: &[(RepoPath, Content)]) -> Writes {
    let mut writes = Writes::default();
    for (path, content) in contents {
        match content.clone() {
            Some((Mode::Symlink, target)) if !tree.settings.has_symlinks => {
                writes.replace(&tree.repo, path, Some((Mode::File, target)));
            }
            None if !is_reachable(&tree.repo, path) => {}
            content => writes.replace(&tree.repo, path, content),
        }
    }
    writes
}

/// The writes of a revert. A private file that was deleted comes back private.
pub fn writes_of_base(tree: &WorkTree, contents: &[(RepoPath, Content)]) -> Writes {
    let mut writes = writes(tree, contents);
    let Some(baseline) = &tree.baseline else { return writes };
    for (path, bits) in &baseline.permissions {
        if tree.repo.file(path).symlink_metadata().is_err() {
            writes.permissions.insert(path.clone(), *bits);
        }
    }
    writes
}

/// Stores what is at each path, byte for byte, and says what writing `contents` will do.
pub fn back_up(repo: &Repo, objects: &mut Objects, contents: &[(RepoPath, Content)]) -> Result<Vec<Revert>> {
    let is_file = |path: &&RepoPath| {
        is_reachable(repo, path) && repo.file(path).symlink_metadata().is_ok_and(|meta| meta.is_file())
    };
    let files: Vec<&RepoPath> = contents.iter().map(|(path, _)| path).filter(is_file).collect();
    let mut kept = files.iter().zip(objects.keep_files_verbatim(&files)?).peekable();
    let mut reverts = vec![];
    for (path, content) in contents {
        let file = repo.file(path);
        let before = if let Some((_, id)) = kept.next_if(|(kept_path, _)| **kept_path == path) {
            let is_executable = platform::is_executable(&file.metadata().doing("read", &file)?);
            Some(Entry { mode: if is_executable { Mode::Executable } else { Mode::File }, id })
        } else if let Ok(target) = disk::link_target(&file) {
            Some(Entry { mode: Mode::Symlink, id: objects.add(target) })
        } else {
            None
        };
        objects.keep_made(before.iter().map(|entry| &entry.id))?;
        let after = content.as_ref().map(|(mode, bytes)| Entry { mode: *mode, id: objects.id_of("blob", bytes) });
        let permissions = permissions_up_from(repo, path);
        reverts.push(Revert { path: path.clone(), change: Change { before, after }, permissions, task: None });
    }
    Ok(reverts)
}

/// Refuses a write that would go through a symlink, or land on a folder that stays.
pub fn check_way(repo: &Repo, contents: &[(RepoPath, Content)]) -> Result<()> {
    let kind_at = |path: &RepoPath| {
        let meta = repo.file(path).symlink_metadata().ok()?;
        Some(if meta.is_dir() { PathKind::Folder } else { PathKind::File })
    };
    Ok(overwrite::check_way(repo, kind_at, contents)?)
}

/// The permissions of those of `paths` and their folders that not everyone can read.
pub(super) fn private_permissions<'a>(
    repo: &Repo,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> BTreeMap<RepoPath, u32> {
    paths.flat_map(|path| permissions_up_from(repo, path)).filter(|(_, bits)| overwrite::is_private(*bits)).collect()
}

/// The permissions of a file, and of its folders too, since a folder goes with the last file in it.
fn permissions_up_from(repo: &Repo, path: &RepoPath) -> BTreeMap<RepoPath, u32> {
    let mut permissions = BTreeMap::new();
    for path in iter::once(path.clone()).chain(path.folders()) {
        if !path.is_root()
            && let Ok(meta) = repo.file(&path).symlink_metadata()
            && !meta.is_symlink()
        {
            permissions.insert(path, platform::permission_bits(&meta));
        }
    }
    permissions
}

/// Whether the way to `path` leads only through folders, and through no symlink.
fn is_reachable(repo: &Repo, path: &RepoPath) -> bool {
    path.folders().all(|folder| is_real_folder(repo, &folder))
}

pub(super) fn is_real_folder(repo: &Repo, path: &RepoPath) -> bool {
    repo.file(path).symlink_metadata().is_ok_and(|meta| meta.is_dir())
}
