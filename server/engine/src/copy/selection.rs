//! Lists what a scratch copy is to hold, within its cap.

use super::Holding;
use crate::disk::{self, Stamp};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::platform;
use crate::tree::WorkTree;
use ambit_core::basics::id::Digest;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The cap on what is copied into one copy.
const MOST_BYTES: u64 = 5 << 30;
/// The cap on one file or folder that is neither source nor installed packages.
const MOST_DATA_BYTES: u64 = 256 << 20;

/// The untracked files and folders that are nobody's source, by absolute path.
pub type LeftOut = HashSet<PathBuf>;

pub struct Selection {
    original: PathBuf,
    /// Where the work tree's files go.
    pub root: PathBuf,
    /// The folder that holds `root` and the copies of whatever links lead out to.
    files: PathBuf,
    pub tops: Vec<Top>,
    pub too_large: Vec<String>,
}

/// The work tree, or something outside it that one of its links leads to.
pub struct Top {
    /// The name of the folder, in `files`, that holds just this.
    pub holder: OsString,
    pub source: PathBuf,
    pub item: Item,
}

pub struct Item {
    pub name: OsString,
    pub kind: Kind,
}

pub enum Kind {
    File(File),
    /// With the target that it has in the copy.
    Link(PathBuf),
    /// In order of name.
    Folder(Vec<Item>),
}

pub struct File {
    /// Nothing while a further edit could leave the file's stamp the same.
    pub version: Option<u64>,
    pub is_installed: bool,
}

/// In the order in which they get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Source,
    Packages,
    Data,
}

/// One walk over a folder or a file, which gives up when it has met too much.
struct Walk<'a> {
    selection: &'a Selection,
    holding: Holding,
    class: Class,
    top: &'a Path,
    /// Files that last changed before this, in nanoseconds since 1970, are settled.
    settled_before: i128,
    bytes: AtomicU64,
    /// What was passed over, to be copied if there is room.
    extras: Mutex<Vec<(Class, PathBuf)>>,
}

/// What one walk found.
struct Part {
    class: Class,
    path: PathBuf,
    /// Nothing when it is gone or can't be read.
    item: Option<Item>,
    bytes: u64,
    extras: Vec<(Class, PathBuf)>,
}

impl Class {
    fn of_extra(path: &Path) -> Self {
        let has_marker = litter::PACKAGE_MARKERS.iter().any(|marker| path.join(marker).exists());
        if has_marker || litter::is_package_folder(&name_of(path).to_string_lossy()) {
            Self::Packages
        } else {
            Self::Data
        }
    }

    fn most_bytes(self) -> u64 {
        if self == Self::Data { MOST_DATA_BYTES } else { MOST_BYTES }
    }
}

impl Selection {
    pub fn of(repo: &Repo, holding: Holding, left_out: LeftOut, files: &Path) -> Result<Self> {
        let original = repo.root().to_owned();
        let root = place_of(files, &original);
        let mut selection = Self { original, root, files: files.to_owned(), tops: vec![], too_large: vec![] };
        let source = selection.walk(holding, Class::Source, repo.root(), &left_out);
        if source.bytes > MOST_BYTES {
            let message = format!("The source is larger than the {} GiB of a scratch copy.", MOST_BYTES >> 30);
            return Err(Error::failed(message, "Work in a sparse checkout, or have git ignore what is no source."));
        }
        let (mut room, mut met) = (MOST_BYTES, BTreeSet::new());
        let mut parts = vec![source];
        while !parts.is_empty() {
            parts.sort_by_key(|part| (part.class, part.bytes));
            let mut extras = vec![];
            for part in parts {
                if part.bytes > room.min(part.class.most_bytes()) {
                    let shown = part.path.strip_prefix(repo.root()).unwrap_or(&part.path);
                    selection.too_large.push(shown.display().to_string());
                } else if let Some(item) = part.item {
                    room -= part.bytes;
                    selection.add(part.path, item);
                    extras.extend(part.extras);
                }
            }
            extras.retain(|(_, path)| met.insert(path.clone()));
            parts = extras.par_iter().map(|(class, path)| selection.walk(holding, *class, path, &left_out)).collect();
        }
        Ok(selection)
    }

    /// The target for a link at `place` in the work tree. Nothing when it leads to what the copy can't have.
    pub fn link_in_copy(&self, place: &Path, target: &Path) -> Option<PathBuf> {
        self.follow(&self.original, place, target).map(|(target, _)| target)
    }

    /// The same for a link under `top`, with what has to be copied from outside for it to lead anywhere.
    fn follow(&self, top: &Path, place: &Path, target: &Path) -> Option<(PathBuf, Option<PathBuf>)> {
        let top = if place.starts_with(&self.original) { &self.original } else { top };
        if stays_within(top, place, target) {
            return Some((target.to_owned(), None));
        }
        let folder = place.parent()?;
        let real = disk::real_path(&folder.join(target));
        if let Ok(below) = real.strip_prefix(&self.original) {
            return Some((self.root.join(below), None));
        }
        if self.original.starts_with(&real) || self.files.starts_with(&real) {
            return None;
        }
        // An interpreter finds its library from where it really is, and a device can't be copied.
        let is_program =
            |meta: &Metadata| meta.is_file() && litter::is_program_folder(&name_of(folder).to_string_lossy());
        if fs::metadata(&real).is_ok_and(|meta| is_program(&meta) || !(meta.is_file() || meta.is_dir())) {
            return Some((real, None));
        }
        // A package in a store finds its dependencies beside itself.
        let outside = real.ancestors().find(|folder| name_of(folder) == "node_modules").unwrap_or(&real);
        let in_copy = place_of(&self.files, outside).join(real.strip_prefix(outside).ok()?);
        Some((in_copy.components().collect(), Some(outside.to_owned())))
    }

    fn walk(&self, holding: Holding, class: Class, top: &Path, left_out: &LeftOut) -> Part {
        let walk = Walk {
            selection: self,
            holding,
            class,
            top,
            settled_before: Stamp::settled_before(),
            bytes: AtomicU64::new(0),
            extras: Mutex::default(),
        };
        let item =
            top.symlink_metadata().ok().and_then(|meta| walk.item(top, name_of(top).to_owned(), &meta, left_out));
        let extras = std::mem::take(&mut *walk.extras());
        Part { class, path: top.to_owned(), item, bytes: walk.bytes.into_inner(), extras }
    }

    fn add(&mut self, path: PathBuf, item: Item) {
        let Some(below) = path.parent().and_then(|folder| folder.strip_prefix(&self.original).ok()) else {
            return self.tops.push(Top { holder: holder_of(&path), source: path, item });
        };
        let mut folder = &mut self.tops[0].item;
        for name in below {
            let Kind::Folder(items) = &mut folder.kind else { return };
            let Ok(at) = items.binary_search_by(|item| item.name.as_os_str().cmp(name)) else { return };
            folder = &mut items[at];
        }
        if let Kind::Folder(items) = &mut folder.kind {
            items.insert(items.partition_point(|other| other.name < item.name), item);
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
        let kind = if meta.is_dir() {
            Kind::Folder(self.folder(path, left_out)?)
        } else {
            let (target, outside) = self.selection.follow(self.top, path, &fs::read_link(path).ok()?)?;
            if let Some(outside) = outside {
                self.pass_over(outside);
            }
            Kind::Link(target)
        };
        Some(Item { name, kind })
    }

    fn file(&self, name: OsString, meta: &Metadata) -> Item {
        self.count(meta);
        let stamp = Stamp::of(meta);
        let version = if stamp.changed < self.settled_before { Some(stamp.version()) } else { None };
        Item { name, kind: Kind::File(File { version, is_installed: self.class == Class::Packages }) }
    }

    fn folder(&self, path: &Path, left_out: &LeftOut) -> Option<Vec<Item>> {
        let entries: Vec<(OsString, Metadata)> =
            fs::read_dir(path).ok()?.flatten().filter_map(|it| Some((it.file_name(), it.metadata().ok()?))).collect();
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if self.class == Class::Data && has(litter::CACHE_MARKER) {
            return None;
        }
        let nested_left_out;
        let mut left_out = left_out;
        if self.class == Class::Source && path != self.top && has(".git") {
            nested_left_out = WorkTree::scan(&Repo::at(path)?, &Project::default()).ok()?.left_out_files();
            left_out = &nested_left_out;
        }
        let (mut items, mut others) = (Vec::with_capacity(entries.len()), vec![]);
        let mut child = path.join("name");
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
        Some(items)
    }

    /// What is no part of it is never copied, or is passed over for a walk of its own.
    fn is_part_of_walk(&self, path: &Path, meta: &Metadata, left_out: &LeftOut) -> bool {
        let name = name_of(path).to_string_lossy();
        // A `.git` may be a file that names a folder in the work tree.
        if name == ".git" {
            return false;
        }
        match self.class {
            Class::Packages => {
                meta.is_file() || !litter::is_package_cache(&name_of(parent_of(path)).to_string_lossy(), &name)
            }
            Class::Data => meta.is_file() || !litter::is_build_state(&name),
            Class::Source if left_out.contains(path) => {
                if meta.is_file() || !litter::is_build_state(&name) {
                    self.pass_over(path.to_owned());
                }
                false
            }
            Class::Source if meta.len() > disk::MAX_COMPARED_BYTES && meta.is_file() => {
                self.pass_over(path.to_owned());
                false
            }
            Class::Source => true,
        }
    }

    fn pass_over(&self, path: PathBuf) {
        if self.holding == Holding::Everything {
            let class = Class::of_extra(&path);
            self.extras().push((class, path));
        }
    }

    /// Returns the total so far.
    fn count(&self, meta: &Metadata) -> u64 {
        self.bytes.fetch_add(disk::size_on_disk(meta), Ordering::Relaxed)
    }

    fn extras(&self) -> MutexGuard<'_, Vec<(Class, PathBuf)>> {
        self.extras.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a link's target, read as text, is under `top`. In the copy it then leads to the copy.
fn stays_within(top: &Path, place: &Path, target: &Path) -> bool {
    let depth = place.strip_prefix(top).map_or(0, |below| below.components().count());
    let levels_up = target.components().take_while(|part| *part == Component::ParentDir).count();
    let mut rest = target.components().skip(levels_up);
    levels_up < depth && rest.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn holder_of(source: &Path) -> OsString {
    Digest::of_bytes(&platform::to_git_path(source.as_os_str())).short().into()
}

/// Tools take a project's name from its folder, so a copy keeps that name.
fn place_of(files: &Path, source: &Path) -> PathBuf {
    files.join(holder_of(source)).join(name_of(source))
}

fn name_of(path: &Path) -> &OsStr {
    path.file_name().unwrap_or(OsStr::new("root"))
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
