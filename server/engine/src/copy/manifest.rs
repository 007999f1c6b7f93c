//! What the last update left in a scratch copy, by which the next one tells what has changed.

use crate::disk::Stamp;
use crate::error::{Doing, Result};
use ambit_core::lang::litter;
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Manifest {
    /// These are in order of name.
    pub known: Vec<Known>,
    pub is_saved: bool,
}

/// A file, a link or a folder of the copy.
#[derive(Default, Serialize, Deserialize)]
pub struct Known {
    pub name: OsString,
    pub is_folder: bool,
    /// There is none if the next update has to look again, whatever the stamps are.
    pub source_version: Option<u64>,
    pub copy_version: Option<u64>,
    /// These are in order of name.
    pub children: Vec<Known>,
}

impl Manifest {
    /// A manifest that can't be read counts as empty.
    pub fn read(file: &Path) -> Self {
        let known = fs::read(file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        Self { is_saved: known.is_some(), known: known.unwrap_or_default() }
    }

    pub fn save(&mut self, file: &Path) -> Result<()> {
        if self.is_saved {
            return Ok(());
        }
        let unfinished = file.with_extension("new");
        let bytes = postcard::to_stdvec(&self.known).map_err(io::Error::other).doing("write", &unfinished)?;
        fs::write(&unfinished, bytes).doing("write", &unfinished)?;
        fs::rename(&unfinished, file).doing("write", file)?;
        self.is_saved = true;
        Ok(())
    }

    /// What is known of a path, which starts in the folder that the manifest is of.
    pub fn at(&self, path: &Path) -> Option<&Known> {
        let mut names = path.iter();
        let mut known = find(&self.known, names.next()?)?;
        for name in names {
            known = find(&known.children, name)?;
        }
        Some(known)
    }

    /// The files under `folder` that are not as the last update left them. Tools' own folders are not looked into.
    pub fn differences(&self, folder: &Path) -> Vec<PathBuf> {
        let mut differences = vec![];
        add_differences(folder, &self.known, &mut differences);
        differences
    }
}

impl Known {
    /// Whether what has `meta` is as the last update left it. Of a folder, that says only that it has the same names.
    pub fn is_intact(&self, meta: &Metadata) -> bool {
        self.copy_version == Some(Stamp::of(meta).version())
    }
}

/// Lists a folder in order of name.
pub fn list(folder: &Path) -> io::Result<Vec<(OsString, Metadata)>> {
    let mut entries = vec![];
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name(), entry.metadata()?));
    }
    entries.sort_by_cached_key(|(name, _)| name.clone());
    Ok(entries)
}

pub fn find<'a>(known: &'a [Known], name: &OsStr) -> Option<&'a Known> {
    let at = known.binary_search_by(|known| known.name.as_os_str().cmp(name)).ok()?;
    Some(&known[at])
}

fn add_differences(folder: &Path, known: &[Known], differences: &mut Vec<PathBuf>) {
    let present = list(folder).unwrap_or_default();
    for (name, meta) in &present {
        let path = folder.join(name);
        let old = find(known, name);
        if !meta.is_dir() {
            if !old.is_some_and(|old| old.is_intact(meta)) {
                differences.push(path);
            }
        } else if !litter::is_tool_folder(&name.to_string_lossy()) && !path.join(litter::CACHE_MARKER).exists() {
            add_differences(&path, old.map_or(&[], |old| &old.children), differences);
        }
    }
    let is_gone = |old: &&Known| present.binary_search_by(|(name, _)| name.cmp(&old.name)).is_err();
    for old in known.iter().filter(is_gone) {
        let path = folder.join(&old.name);
        if old.is_folder {
            add_differences(&path, &old.children, differences);
        } else {
            differences.push(path);
        }
    }
}
