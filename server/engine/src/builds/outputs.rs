//! Finds what a build wrote, and tells whether that has been touched since.

use super::Place;
use super::sources::ignored_part;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::platform;
use crate::tree::WorkTree;
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::output::{self, Ignored, Writers, Written};
use ambit_core::lang::litter;
use filetime::FileTime;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The files of a checkout that have changed since a time, in nanoseconds since 1970.
pub fn written_since(root: &Path, began: i128) -> Vec<PathBuf> {
    // A file's stamp changes too when another project gets a hard link to it.
    let is_only_linked = |file: &Path, stamp: Stamp| {
        let is_in_old_folder = file.parent().and_then(Stamp::at).is_some_and(|folder| folder.changed < began);
        let is_shared = file.symlink_metadata().is_ok_and(|meta| platform::may_have_other_names(&meta));
        stamp.modified < began && is_in_old_folder && is_shared
    };
    let changed = files_in(root, &|_, stamp| stamp.changed >= began).into_par_iter();
    changed.filter(|(file, stamp)| !is_only_linked(file, *stamp)).map(|(file, _)| file).collect()
}

/// A package manager may link a file from its store, and the work tree may have a link to that same file.
pub fn break_hard_links(files: &[PathBuf]) -> Result<()> {
    let replace_by_copy = |file: &Path| {
        let meta = file.symlink_metadata()?;
        if meta.is_file() && platform::may_have_other_names(&meta) {
            let copy = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?.into_temp_path();
            fs::copy(file, &copy)?;
            filetime::set_file_mtime(&copy, FileTime::from_last_modification_time(&meta))?;
            copy.persist(file)?;
        }
        io::Result::Ok(())
    };
    files.par_iter().try_for_each(|file| replace_by_copy(file).doing("write", file))
}

/// Tells outputs from source among the files that a build wrote.
pub fn sort_out(files: &[PathBuf], root: &Path, tree: &mut WorkTree, place: &Place) -> Result<Written> {
    let mut written = Written::in_checkout(if place.is_work_tree() { Writers::Many } else { Writers::OnlyTheBuild });
    for file in files {
        let path = disk::repo_path(file.strip_prefix(root).unwrap_or(file));
        if !written.needs_a_look_at(&path) {
            continue;
        }
        let Some(ignored) = ignored_part(tree, &path)? else {
            written.has_source = true;
            continue;
        };
        let kind = if disk::holds_packages(&root.join(disk::os_path(&ignored))) {
            Ignored::InstalledPackages
        } else if tree.repo().file(&ignored).exists() {
            Ignored::InWorkTree
        } else {
            Ignored::OnlyInCopy
        };
        written.add(path, ignored, kind);
    }
    Ok(written)
}

/// Whether an output is among installed packages, where a build may have changed a package that it did not make.
pub fn is_installed(root: &Path, output: &RepoPath) -> bool {
    output.folders().any(|folder| !folder.is_root() && disk::holds_packages(&root.join(disk::os_path(&folder))))
}

/// The files of one output, which may be a single file itself.
pub fn files_of(root: &Path, output: &RepoPath) -> Vec<RepoPath> {
    let top = root.join(disk::os_path(output));
    if top.is_file() {
        return vec![output.clone()];
    }
    let files = files_in(&top, &|_, _| true);
    files.iter().filter_map(|(file, _)| file.strip_prefix(root).ok()).map(disk::repo_path).collect()
}

/// For each path, a hash that changes when it is written to or, if it is a folder, when any code in it is.
pub fn versions(root: &Path, paths: Vec<RepoPath>) -> BTreeMap<RepoPath, u64> {
    let version_of = |path: RepoPath| {
        let top = root.join(disk::os_path(&path));
        let mut hasher = DefaultHasher::new();
        if top.is_dir() {
            let mut code = files_in(&top, &|name, _| output::is_loadable(name));
            code.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            for (file, stamp) in code {
                (file, stamp.apart_from_links()).hash(&mut hasher);
            }
        } else {
            Stamp::at(&top).map(|stamp| stamp.apart_from_links()).hash(&mut hasher);
        }
        (path, hasher.finish())
    };
    paths.into_par_iter().map(version_of).collect()
}

/// The files and links under a folder that `is_wanted` takes, by their name and their stamp.
fn files_in(folder: &Path, is_wanted: &(dyn Fn(&str, Stamp) -> bool + Sync)) -> Vec<(PathBuf, Stamp)> {
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut files = vec![];
    let mut folders = vec![];
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // An environment that uv has made is marked as a cache too.
        if name == litter::CACHE_MARKER && !disk::holds_packages(folder) {
            return vec![];
        }
        if name == ".git" || name == "__pycache__" || litter::is_package_cache(&folder_name, &name) {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            folders.push(entry.path());
        } else if let Ok(meta) = entry.metadata()
            && is_wanted(&name, Stamp::of(&meta))
        {
            files.push((entry.path(), Stamp::of(&meta)));
        }
    }
    files.par_extend(folders.into_par_iter().flat_map_iter(|inner| files_in(&inner, is_wanted)));
    files
}
