//! One walk over a folder or a file that a scratch copy may hold, which gives up when it has met too much.

use super::Holding;
use super::manifest::{Known, Manifest, find};
use super::selection::{Item, Kind, Selection};
use super::unchanged::size_if_unchanged;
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

/// What a copy is to have of the work tree.
pub struct Wanted {
    pub holding: Holding,
    pub left_out: LeftOut,
}

/// The untracked files and folders that are nobody's source, by absolute path.
#[derive(Default)]
pub struct LeftOut {
    paths: HashSet<PathBuf>,
    /// These are never copied, even from among installed packages.
    outputs: HashSet<PathBuf>,
    folders_above: HashSet<PathBuf>,
}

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

/// What all the walks for one update have in common.
pub struct Walker<'a> {
    pub selection: &'a Selection,
    pub wanted: &'a Wanted,
    pub manifest: &'a Manifest,
    /// Files that last changed before this, in nanoseconds since 1970, are settled.
    pub settled_before: i128,
}

struct Walk<'a> {
    walker: &'a Walker<'a>,
    class: Class,
    top: &'a Path,
    copy_of_top: PathBuf,
    bytes: AtomicU64,
    extras: Mutex<Vec<(Class, PathBuf)>>,
}

/// One name that a walk has come to.
struct Entry<'a> {
    path: PathBuf,
    meta: Metadata,
    known: Option<&'a Known>,
}

impl LeftOut {
    pub fn of(tree: &WorkTree) -> Self {
        let mut left_out = Self::default();
        for path in tree.left_out() {
            left_out.insert(tree.repo().file(path));
        }
        left_out
    }

    pub fn forget_outputs(&mut self) {
        self.outputs.clear();
    }

    pub fn insert_output(&mut self, path: PathBuf) {
        self.outputs.insert(path.clone());
        self.insert(path);
    }

    pub fn insert(&mut self, path: PathBuf) {
        for folder in path.ancestors().skip(1) {
            if !self.folders_above.insert(folder.to_owned()) {
                break;
            }
        }
        self.paths.insert(path);
    }
}

impl Walker<'_> {
    pub fn walk(&self, class: Class, top: &Path) -> Walked {
        let walk = Walk {
            walker: self,
            class,
            top,
            copy_of_top: self.selection.copy_of(top),

            bytes: AtomicU64::new(0),
            extras: Mutex::default(),
        };
        let mut item = None;
        if let Ok(meta) = top.symlink_metadata() {
            let known = self.known_of(&walk.copy_of_top);
            item = walk.item(Entry { path: top.to_owned(), meta, known }, &self.wanted.left_out);
        }
        let extras = walk.extras.into_inner().unwrap_or_else(PoisonError::into_inner);
        Walked { class, path: top.to_owned(), item, bytes: walk.bytes.into_inner(), extras }
    }

    /// Nothing is known of what lies behind a link that a run has made.
    fn known_of(&self, copy: &Path) -> Option<&Known> {
        let known = self.manifest.at(copy.strip_prefix(&self.selection.files).ok()?)?;
        if known.is_folder && disk::real_path(copy) == copy { Some(known) } else { None }
    }
}

pub fn name_of(path: &Path) -> &OsStr {
    path.file_name().unwrap_or(OsStr::new("root"))
}

impl Class {
    pub fn most_bytes(self) -> u64 {
        if self == Self::Data { MOST_DATA_BYTES } else { MOST_BYTES }
    }

    fn of_extra(path: &Path) -> Self {
        if disk::holds_packages(path) { Self::Packages } else { Self::Data }
    }
}

impl Walk<'_> {
    fn item(&self, entry: Entry, left_out: &LeftOut) -> Option<Item> {
        let name = name_of(&entry.path).to_owned();
        if entry.meta.is_file() {
            return Some(self.file(name, &entry.meta));
        }
        let stamp = Stamp::of(&entry.meta);
        if self.count(stamp.size_on_disk()) > self.class.most_bytes() {
            return None;
        }
        let mut item = Item { name, version: self.version_of(stamp), kind: Kind::UnchangedFolder };
        if !entry.meta.is_dir() {
            self.read_link(&entry.path, &mut item)?;
        } else if let Some(bytes) = self.size_if_unchanged(&entry, left_out) {
            self.count(bytes - stamp.size_on_disk());
        } else {
            self.read_folder(&entry, left_out, &mut item)?;
        }
        Some(item)
    }

    fn file(&self, name: OsString, meta: &Metadata) -> Item {
        let stamp = Stamp::of(meta);
        self.count(stamp.size_on_disk());
        let kind = if self.class == Class::Packages { Kind::InstalledFile } else { Kind::File };
        Item { name, version: self.version_of(stamp), kind }
    }

    fn version_of(&self, stamp: Stamp) -> Option<u64> {
        if stamp.changed < self.walker.settled_before { Some(stamp.version()) } else { None }
    }

    fn read_link(&self, path: &Path, item: &mut Item) -> Option<()> {
        let target = fs::read_link(path).ok()?;
        let link = self.walker.selection.follow(self.top, path, &target)?;
        if link.target != target {
            item.version = None;
        }
        if let Some(outside) = link.needs {
            self.pass_over(outside);
        }
        item.kind = Kind::Link(link.target);
        Some(())
    }

    fn size_if_unchanged(&self, folder: &Entry, left_out: &LeftOut) -> Option<u64> {
        let known = folder.known?;
        if known.source_version.is_none() || left_out.folders_above.contains(&folder.path) {
            return None;
        }
        size_if_unchanged(&folder.path, &self.copy_of(&folder.path), known)
    }

    fn read_folder(&self, folder: &Entry, left_out: &LeftOut, item: &mut Item) -> Option<()> {
        let mut entries = vec![];
        for entry in fs::read_dir(&folder.path).ok()?.flatten() {
            if let Ok(meta) = entry.metadata() {
                entries.push((entry.file_name(), meta));
            }
        }
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if self.class == Class::Data && has(litter::CACHE_MARKER) {
            return None;
        }
        let names = entries.len();
        // A nested repository has ignore rules of its own.
        let items = if self.class == Class::Source && folder.path != self.top && has(".git") {
            let nested = WorkTree::scan(&Repo::at(&folder.path)?, &Project::default()).ok()?;
            self.items(folder, entries, &LeftOut::of(&nested))
        } else {
            self.items(folder, entries, left_out)
        };
        if items.len() < names {
            item.version = None;
        }
        item.kind = Kind::Folder(items);
        Some(())
    }

    /// Files are quick to list, so only the folders and links among `entries` are walked side by side.
    fn items(&self, folder: &Entry, entries: Vec<(OsString, Metadata)>, left_out: &LeftOut) -> Vec<Item> {
        let known_children = self.known_children(folder);
        let mut items = Vec::with_capacity(entries.len());
        let mut others = vec![];
        // One buffer serves for the path of every entry.
        let mut child = folder.path.join("name");
        for (name, meta) in entries {
            child.set_file_name(&name);
            if !self.is_part_of_walk(&child, &meta, left_out) {
                continue;
            }
            if meta.is_file() {
                items.push(self.file(name, &meta));
            } else {
                others.push(Entry { path: child.clone(), meta, known: find(known_children, &name) });
            }
        }
        items.par_extend(others.into_par_iter().filter_map(|entry| self.item(entry, left_out)));
        items.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        items
    }

    /// Nothing is known of what lies behind a link that a run has put in a folder's place.
    fn known_children<'k>(&self, folder: &Entry<'k>) -> &'k [Known] {
        match folder.known {
            Some(known) if self.copy_of(&folder.path).symlink_metadata().is_ok_and(|meta| meta.is_dir()) => {
                &known.children
            }
            _ => &[],
        }
    }

    fn copy_of(&self, path: &Path) -> PathBuf {
        let mut copy = self.copy_of_top.clone();
        copy.extend(path.strip_prefix(self.top).unwrap_or(path));
        copy
    }

    /// What is no part of this walk is never copied, or is passed over for a walk of its own.
    fn is_part_of_walk(&self, path: &Path, meta: &Metadata, left_out: &LeftOut) -> bool {
        let name = name_of(path).to_string_lossy();
        // A `.git` may be a file that names a folder in the work tree.
        if name == ".git" || (!left_out.outputs.is_empty() && left_out.outputs.contains(path)) {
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
                if !is_too_large && !left_out.paths.contains(path) {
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
        if self.walker.wanted.holding == Holding::Everything {
            let class = Class::of_extra(&path);
            self.extras.lock().unwrap_or_else(PoisonError::into_inner).push((class, path));
        }
    }

    /// Adds to the walk's size, and returns what that was before.
    fn count(&self, bytes: u64) -> u64 {
        self.bytes.fetch_add(bytes, Ordering::Relaxed)
    }
}
