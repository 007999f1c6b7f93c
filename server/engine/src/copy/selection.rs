//! Lists what a scratch copy is to hold, within its cap, and where each link in it is to lead.

use super::manifest::Manifest;
use super::walk::{Class, MOST_BYTES, Walked, Walker, Wanted, name_of};
use crate::error::{Error, Result};

use crate::{disk, platform};
use ambit_core::basics::id::Digest;
use ambit_core::lang::litter;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

pub struct Selection {
    original: PathBuf,
    /// Where the work tree's files go.
    pub root: PathBuf,
    /// The folder that holds `root` and the copies of whatever links lead out to.
    pub files: PathBuf,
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
    /// There is none if its stamp can't stand for it: a further edit could leave the stamp the same, or what the copy
    /// has of it depends on other files.
    pub version: Option<u64>,
    pub kind: Kind,
}

pub enum Kind {
    File,
    /// This is a file of an installed package.
    InstalledFile,
    /// The path is the target that the link has in the copy.
    Link(PathBuf),
    /// The items are in order of name.
    Folder(Vec<Item>),
    /// All that this folder holds is in the copy already.
    UnchangedFolder,
}

/// A link as the copy is to have it.
pub struct Link {
    pub target: PathBuf,
    /// What has to be copied from outside the work tree for the link to lead anywhere.
    pub needs: Option<PathBuf>,
}

impl Selection {
    /// A selection that lists nothing yet.
    pub fn new(original: &Path, files: &Path) -> Self {
        let original = original.to_owned();
        let root = place_of(files, &original);
        Self { original, root, files: files.to_owned(), tops: vec![], too_large: vec![] }
    }

    /// Lists what the work tree now has, and goes into no folder that `manifest` shows to be up to date.
    pub fn renew(&mut self, wanted: &Wanted, manifest: &Manifest, settled_before: i128) -> Result<()> {
        self.tops.clear();
        self.too_large.clear();
        let source = Walker { selection: self, wanted, manifest, settled_before }.walk(Class::Source, &self.original);
        if source.bytes > MOST_BYTES {
            let message = format!("The source is larger than the {} GiB of a scratch copy.", MOST_BYTES >> 30);
            return Err(Error::failed(message, "Work in a sparse checkout, or have git ignore what is no source."));
        }
        let mut room = MOST_BYTES;
        let mut met = BTreeSet::new();
        let mut parts = vec![source];
        while !parts.is_empty() {
            let mut extras = self.add_what_fits(parts, &mut room);
            extras.retain(|(_, path)| met.insert(path.clone()));
            let walker = Walker { selection: self, wanted, manifest, settled_before };
            parts = extras.par_iter().map(|(class, path)| walker.walk(*class, path)).collect();
        }
        Ok(())
    }

    /// Where the copy of `top` goes. It is in the work tree, or is something outside that a link leads to.
    pub fn copy_of(&self, top: &Path) -> PathBuf {
        match top.strip_prefix(&self.original) {
            Ok(below) => self.root.join(below).components().collect(),
            Err(_) => place_of(&self.files, top),
        }
    }

    /// The target for a link at `place` in the work tree, unless it leads to what the copy can't have.
    pub fn link_in_copy(&self, place: &Path, target: &Path) -> Option<PathBuf> {
        Some(self.follow(&self.original, place, target)?.target)
    }

    /// Turns a link at `place`, which is under `top`, towards the copy, unless it leads to what the copy can't have.
    pub fn follow(&self, top: &Path, place: &Path, target: &Path) -> Option<Link> {
        let top = if place.starts_with(&self.original) { &self.original } else { top };
        if stays_within(top, place, target) {
            return Some(Link { target: target.to_owned(), needs: None });
        }
        let folder = place.parent()?;
        let real = disk::real_path(&folder.join(target));
        if let Ok(below) = real.strip_prefix(&self.original) {
            return Some(Link { target: self.root.join(below), needs: None });
        }
        if self.original.starts_with(&real) || self.files.starts_with(&real) {
            return None;
        }
        if has_to_stay_put(&real, folder) {
            return Some(Link { target: real, needs: None });
        }
        // A package in a store finds its dependencies beside itself.
        let outside = real.ancestors().find(|folder| name_of(folder) == "node_modules").unwrap_or(&real);
        let in_copy = place_of(&self.files, outside).join(real.strip_prefix(outside).ok()?);
        Some(Link { target: in_copy.components().collect(), needs: Some(outside.to_owned()) })
    }

    /// Adds the parts that there is `room` for, the most needed and smallest first. Returns what they passed over.
    fn add_what_fits(&mut self, mut parts: Vec<Walked>, room: &mut u64) -> Vec<(Class, PathBuf)> {
        parts.sort_by_key(|part| (part.class, part.bytes));
        let mut extras = vec![];
        for part in parts {
            if part.bytes > part.class.most_bytes().min(*room) {
                let shown = part.path.strip_prefix(&self.original).unwrap_or(&part.path);
                self.too_large.push(shown.display().to_string());
            } else if let Some(item) = part.item {
                *room -= part.bytes;
                self.add(part.path, item);
                extras.extend(part.extras);
            }
        }
        extras
    }

    fn add(&mut self, path: PathBuf, item: Item) {
        let Some(below) = path.parent().and_then(|folder| folder.strip_prefix(&self.original).ok()) else {
            self.tops.push(Top { holder: holder_of(&path), source: path, item });
            return;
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

/// Whether a link's target, read as text, is under `top`. In the copy it then leads to the copy.
fn stays_within(top: &Path, place: &Path, target: &Path) -> bool {
    let depth = place.strip_prefix(top).map_or(0, |below| below.components().count());
    let levels_up = target.components().take_while(|part| *part == Component::ParentDir).count();
    let mut rest = target.components().skip(levels_up);
    levels_up < depth && rest.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// An interpreter finds its library from where it really is, and a device can't be copied.
fn has_to_stay_put(target: &Path, folder_of_link: &Path) -> bool {
    let Ok(meta) = fs::metadata(target) else { return false };
    if meta.is_file() { litter::is_program_folder(&name_of(folder_of_link).to_string_lossy()) } else { !meta.is_dir() }
}

fn holder_of(source: &Path) -> OsString {
    Digest::of_bytes(&platform::to_git_path(source.as_os_str())).short().into()
}

/// Tools take a project's name from its folder, so a copy keeps that name.
fn place_of(files: &Path, source: &Path) -> PathBuf {
    files.join(holder_of(source)).join(name_of(source))
}
