//! One walk over a folder or a file that a scratch copy may hold, which gives up when it has met too much.

use super::Holding;
use super::selection::{File, Item, Kind, Selection};
use crate::disk::{self, Stamp};
use crate::git::Repo;
use crate::tree::WorkTree;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use rayon::prelude::*;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

/// The cap on what is copied into one copy.
pub const MOST_BYTES: u64 = 5 << 30;
/// The cap on one file or folder that is neither source nor installed packages.
const MOST_DATA_BYTES: u64 = 256 << 20;

/// The untracked files and folders that are nobody's source, by absolute path.
pub type LeftOut = HashSet<PathBuf>;

/// The kinds of file in a copy, in the order in which they get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Source,
    Packages,
    Data,
}

/// What one walk found.
pub struct Walked {
    pub class: Class,
    pub path: PathBuf,
    /// There is no item for what is gone or can't be read.
    pub item: Option<Item>,
    pub bytes: u64,
    /// What was passed over, to be copied if there is room.
    pub extras: Vec<(Class, PathBuf)>,
}

struct Walk<'a> {
    selection: &'a Selection,
    holding: Holding,
    class: Class,
    top: &'a Path,
    /// Files that last changed before this, in nanoseconds since 1970, are settled.
    settled_before: i128,
    bytes: AtomicU64,
    extras: Mutex<Vec<(Class, PathBuf)>>,
}

pub fn walk(selection: &Selection, holding: Holding, class: Class, top: &Path, left_out: &LeftOut) -> Walked {
    let walk = Walk {
        selection,
        holding,
        class,
        top,
        settled_before: Stamp::settled_before(),
        bytes: AtomicU64::new(0),
        extras: Mutex::default(),
    };
    let item = match top.symlink_metadata() {
        Ok(meta) => walk.item(top, name_of(top).to_owned(), &meta, left_out),
        Err(_) => None,
    };
    let extras = walk.extras.into_inner().unwrap_or_else(PoisonError::into_inner);
    Walked { class, path: top.to_owned(), item, bytes: walk.bytes.into_inner(), extras }
}

pub fn left_out_of(tree: &WorkTree) -> LeftOut {
    tree.left_out().iter().map(|path| tree.repo().file(path)).collect()
}

pub fn name_of(path: &Path) -> &OsStr {
    path.file_name().unwrap_or(OsStr::new("root"))
}

impl Class {
    pub fn most_bytes(self) -> u64 {
        if self == Self::Data { MOST_DATA_BYTES } else { MOST_BYTES }
    }

    fn of_extra(path: &Path) -> Self {
        let has_marker = litter::PACKAGE_MARKERS.iter().any(|marker| path.join(marker).exists());
        if has_marker || litter::is_package_folder(&name_of(path).to_string_lossy()) {
            Self::Packages
        } else {
            Self::Data
        }
    }
}

impl Walk<'_> {
    fn item(&self, path: &Path, name: OsString, meta: &Metadata, left_out: &LeftOut) -> Option<Item> {
        if meta.is_file() {
            return Some(self.file(name, meta));
        }
        if self.count(meta) > self.class.most_bytes() {
            return None;
        }
        let kind =
            if meta.is_dir() { Kind::Folder(self.folder(path, left_out)?) } else { Kind::Link(self.link(path)?) };
        Some(Item { name, kind })
    }

    fn file(&self, name: OsString, meta: &Metadata) -> Item {
        self.count(meta);
        let stamp = Stamp::of(meta);
        let version = if stamp.changed < self.settled_before { Some(stamp.version()) } else { None };
        Item { name, kind: Kind::File(File { version, is_installed: self.class == Class::Packages }) }
    }

    /// Returns the target that the link has in the copy.
    fn link(&self, path: &Path) -> Option<PathBuf> {
        let link = self.selection.follow(self.top, path, &fs::read_link(path).ok()?)?;
        if let Some(outside) = link.needs {
            self.pass_over(outside);
        }
        Some(link.target)
    }

    fn folder(&self, path: &Path, left_out: &LeftOut) -> Option<Vec<Item>> {
        let mut entries = vec![];
        for entry in fs::read_dir(path).ok()?.flatten() {
            if let Ok(meta) = entry.metadata() {
                entries.push((entry.file_name(), meta));
            }
        }
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if self.class == Class::Data && has(litter::CACHE_MARKER) {
            return None;
        }
        // A nested repository has ignore rules of its own.
        if self.class == Class::Source && path != self.top && has(".git") {
            let nested_left_out = left_out_of(&WorkTree::scan(&Repo::at(path)?, &Project::default()).ok()?);
            return Some(self.items(path, entries, &nested_left_out));
        }
        Some(self.items(path, entries, left_out))
    }

    /// Files are quick to list, so only the folders and links among `entries` are walked side by side.
    fn items(&self, folder: &Path, entries: Vec<(OsString, Metadata)>, left_out: &LeftOut) -> Vec<Item> {
        let mut items = Vec::with_capacity(entries.len());
        let mut others = vec![];
        // One buffer serves for the path of every entry.
        let mut child = folder.join("name");
        for (name, meta) in entries {
            child.set_file_name(&name);
            if !self.is_part_of_walk(&child, &meta, left_out) {
                continue;
            }
            if meta.is_file() {
                items.push(self.file(name, &meta));
            } else {
                others.push((child.clone(), name, meta));
            }
        }
        items.par_extend(
            others.into_par_iter().filter_map(|(path, name, meta)| self.item(&path, name, &meta, left_out)),
        );
        items.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        items
    }

    /// What is no part of this walk is never copied, or is passed over for a walk of its own.
    fn is_part_of_walk(&self, path: &Path, meta: &Metadata, left_out: &LeftOut) -> bool {
        let name = name_of(path).to_string_lossy();
        // A `.git` may be a file that names a folder in the work tree.
        if name == ".git" {
            return false;
        }
        let is_build_state = || !meta.is_file() && litter::is_build_state(&name);
        match self.class {
            Class::Packages => {
                let parent = path.parent().unwrap_or(path);
                meta.is_file() || !litter::is_package_cache(&name_of(parent).to_string_lossy(), &name)
            }
            Class::Data => !is_build_state(),
            Class::Source => {
                let is_too_large = meta.is_file() && meta.len() > disk::MAX_COMPARED_BYTES;
                if !is_too_large && !left_out.contains(path) {
                    return true;
                }
                if !is_build_state() {
                    self.pass_over(path.to_owned());
                }
                false
            }
        }
    }

    fn pass_over(&self, path: PathBuf) {
        if self.holding == Holding::Everything {
            let class = Class::of_extra(&path);
            self.extras.lock().unwrap_or_else(PoisonError::into_inner).push((class, path));
        }
    }

    /// Adds to the walk's size, and returns what that was before.
    fn count(&self, meta: &Metadata) -> u64 {
        self.bytes.fetch_add(disk::size_on_disk(meta), Ordering::Relaxed)
    }
}
