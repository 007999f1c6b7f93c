//! Finds what a build wrote, and tells whether that has been touched since.

use super::Place;
use super::sources::ignored_part;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::platform;
use crate::tree::WorkTree;
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::output::{self, Ignored};
use ambit_core::lang::litter;
use filetime::FileTime;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// No more files than this are watched one by one.
const MOST_DATA_FILES: usize = 1000;

#[derive(Default)]
pub struct Written {
    pub outputs: BTreeSet<RepoPath>,
    /// The other ignored files that it wrote, and that a test may read.
    pub data: Vec<RepoPath>,
    /// Whether it wrote a file that git does not ignore.
    pub has_source: bool,
}

/// The files of a checkout that have changed since a time, in nanoseconds since 1970.
pub fn written_since(root: &Path, began: i128) -> Vec<PathBuf> {
    files_in(root, &|_, stamp| stamp.changed >= began).into_iter().map(|(file, _)| file).collect()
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

/// Tells outputs from source among the files that a build wrote. Other programs write in the work tree too, so there
/// only code makes an output of its folder.
pub fn sort_out(files: &[PathBuf], root: &Path, tree: &mut WorkTree, place: &Place) -> Result<Written> {
    let mut written = Written::default();
    for file in files {
        let path = disk::repo_path(file.strip_prefix(root).unwrap_or(file));
        let is_code = output::is_loadable(path.name()) && !output::is_in_cache(&path);
        let is_data = !is_code && output::may_be_read(&path) && written.data.len() < MOST_DATA_FILES;
        let is_known = path.folders().any(|folder| written.outputs.contains(&folder));
        let is_output = !is_known && (is_code || !place.is_work_tree());
        if !is_output && !is_data {
            continue;
        }
        let Some(ignored) = ignored_part(tree, &path)? else {
            written.has_source = true;
            continue;
        };
        if is_data {
            written.data.push(path.clone());
        }
        if !is_output {
            continue;
        }
        let has_packages = disk::holds_packages(&root.join(disk::os_path(&ignored)));
        let kind = if has_packages { Ignored::InstalledPackages } else { Ignored::Other };
        written.outputs.insert(output::holding(&path, ignored, kind));
    }
    Ok(written)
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
