//! Makes a folder hold what a selection lists, and writes only what differs.
//!
//! A file is left alone only if both it and its source have the stamps that the manifest has for them. So a manifest
//! that is old, because an update was killed, costs time and is never wrong.

use super::selection::{File, Item, Kind, Top};
use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::platform;
use crate::process::{Cancel, with_folder_replaced};
use ambit_core::lang::litter;
use filetime::FileTime;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// A longer file in a folder of programs is a binary, and no script.
const MOST_SCRIPT_BYTES: u64 = 64 << 10;

/// What the last update left.
#[derive(Default)]
pub struct Manifest {
    known: Vec<Known>,
    is_saved: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Known {
    name: OsString,
    source_version: Option<u64>,
    /// Nothing for a folder.
    copy_version: Option<u64>,
    /// In order of name.
    children: Vec<Known>,
}

pub struct Mirror<'a> {
    work_tree: &'a Path,
    root: &'a Path,
    cancel: &'a Cancel,
    has_changed: AtomicBool,
    build_folders: Mutex<Vec<PathBuf>>,
}

/// One name in a folder of the copy: what should be there, what the last update left, and what is there.
struct Place<'a> {
    item: &'a Item,
    known: Known,
    found: Option<Metadata>,
}

impl Manifest {
    /// One that can't be read knows nothing.
    pub fn read(file: &Path) -> Self {
        let known = fs::read(file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        Self { is_saved: known.is_some(), known: known.unwrap_or_default() }
    }

    pub fn save(&mut self, file: &Path) -> Result<()> {
        if !self.is_saved {
            let (bytes, unfinished) =
                (postcard::to_stdvec(&self.known).map_err(io::Error::other), file.with_extension("new"));
            bytes.and_then(|bytes| fs::write(&unfinished, bytes)).doing("write", &unfinished)?;
            fs::rename(&unfinished, file).doing("write", file)?;
            self.is_saved = true;
        }
        Ok(())
    }

    /// The files under `folder` that are not as the last update left them. Tools' own folders are not looked into.
    pub fn differences(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = vec![];
        add_differences(folder, &self.known, &mut found);
        found
    }
}

fn add_differences(folder: &Path, known: &[Known], found: &mut Vec<PathBuf>) {
    let present = list(folder).unwrap_or_default();
    for (name, meta) in &present {
        let (path, old) = (folder.join(name), find(known, name));
        if !meta.is_dir() {
            if old.and_then(|old| old.copy_version) != Some(Stamp::of(meta).version()) {
                found.push(path);
            }
        } else if !litter::is_tool_folder(&name.to_string_lossy()) && !path.join(litter::CACHE_MARKER).exists() {
            add_differences(&path, old.map_or(&[], |old| &old.children), found);
        }
    }
    for old in known.iter().filter(|old| present.binary_search_by(|(name, _)| name.cmp(&old.name)).is_err()) {
        match old.copy_version {
            Some(_) => found.push(folder.join(&old.name)),
            None => add_differences(&folder.join(&old.name), &old.children, found),
        }
    }
}

impl<'a> Mirror<'a> {
    pub fn new(work_tree: &'a Path, root: &'a Path, cancel: &'a Cancel) -> Self {
        Self { work_tree, root, cancel, has_changed: AtomicBool::new(false), build_folders: Mutex::default() }
    }

    /// Returns the folders that were not asked for, and were left because a build may have made them.
    pub fn update(self, files: &Path, tops: &[Top], manifest: &mut Manifest) -> io::Result<Vec<PathBuf>> {
        make_folder(files, files.symlink_metadata().ok().as_ref())?;
        for (name, _) in list(files)? {
            if tops.iter().all(|top| top.holder != name) {
                disk::remove_all(&files.join(name))?;
            }
        }
        let mut earlier = std::mem::take(&mut manifest.known);
        for top in tops {
            let folder = files.join(&top.holder);
            make_folder(&folder, folder.symlink_metadata().ok().as_ref())?;
            let known = earlier.iter_mut().find(|known| known.name == top.holder);
            let known = known.map(|known| std::mem::take(&mut known.children)).unwrap_or_default();
            let source = top.source.parent().unwrap_or(&top.source);
            let children = self.folder(source, &folder, std::slice::from_ref(&top.item), known)?;
            manifest.known.push(Known { name: top.holder.clone(), children, ..Known::default() });
        }
        manifest.known.sort_by(|a, b| a.name.cmp(&b.name));
        manifest.is_saved &= !self.has_changed.into_inner();
        Ok(self.build_folders.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn folder(&self, source: &Path, copy: &Path, wanted: &[Item], known: Vec<Known>) -> io::Result<Vec<Known>> {
        if self.cancel.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let mut present = list(copy)?;
        for (name, meta) in present.extract_if(.., |(name, _)| wanted.binary_search_by(|it| it.name.cmp(name)).is_err())
        {
            self.clear_away(&copy.join(&name), &meta, find(&known, &name))?;
        }
        let (mut present, mut known) = (present.into_iter().peekable(), known.into_iter().peekable());
        let (mut updated, mut due) = (Vec::with_capacity(wanted.len()), vec![]);
        for item in wanted {
            while known.next_if(|known| known.name < item.name).is_some() {}
            let place = Place {
                item,
                known: known.next_if(|known| known.name == item.name).unwrap_or_default(),
                found: present.next_if(|(name, _)| *name == item.name).map(|(_, meta)| meta),
            };
            match &item.kind {
                Kind::File(file)
                    if place.is_intact() && file.version.is_some() && file.version == place.known.source_version =>
                {
                    updated.push(place.known);
                }
                _ => due.push(place),
            }
        }
        let update = |place: Place| self.place(&source.join(&place.item.name), &copy.join(&place.item.name), place);
        updated.extend(due.into_par_iter().map(update).collect::<io::Result<Vec<_>>>()?.into_iter().flatten());
        updated.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(updated)
    }

    fn clear_away(&self, path: &Path, meta: &Metadata, known: Option<&Known>) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Python takes a cached module for fresh if its source kept its size within the same second.
        let is_for_builds = name != "__pycache__" && litter::is_build_state(&name);
        if known.is_some() {
            self.has_changed.store(true, Ordering::Relaxed);
        } else if meta.is_dir() && (is_for_builds || path.join(litter::CACHE_MARKER).exists()) {
            self.build_folders.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
            return Ok(());
        }
        disk::remove_all(path)
    }

    /// Nothing for a file that has vanished meanwhile, or that the user can't read.
    fn place(&self, source: &Path, copy: &Path, place: Place) -> io::Result<Option<Known>> {
        let name = place.item.name.clone();
        let mut source_version = None;
        match &place.item.kind {
            Kind::Folder(items) => {
                make_folder(copy, place.found.as_ref())?;
                let children = self.folder(source, copy, items, place.known.children)?;
                return Ok(Some(Known { name, children, ..Known::default() }));
            }
            Kind::Link(target) if place.is_intact() && fs::read_link(copy)? == *target => return Ok(Some(place.known)),
            Kind::Link(target) => {
                disk::remove_all(copy)?;
                platform::symlink(target, copy)?;
            }
            Kind::File(file) => {
                source_version = file.version;
                // A build starts again for any file that is written.
                if !(place.is_intact() && have_same_content(source, copy)) {
                    if place.found.is_some() {
                        disk::remove_all(copy)?;
                    }
                    match self.copy_file(source, copy, file) {
                        Err(_) if !disk::is_readable(source) => return Ok(None),
                        copied => copied?,
                    }
                }
            }
        }
        self.has_changed.store(true, Ordering::Relaxed);
        let copy_version = Some(Stamp::of(&copy.symlink_metadata()?).version());
        Ok(Some(Known { name, source_version, copy_version, children: vec![] }))
    }

    /// The time is set by hand, so that even a write within the same tick of the clock changes it.
    fn copy_file(&self, source: &Path, copy: &Path, file: &File) -> io::Result<()> {
        // This makes a reflink where the file system has them.
        let length = fs::copy(source, copy)?;
        if !file.is_installed {
            return filetime::set_file_mtime(copy, FileTime::now());
        }
        let meta = source.metadata()?;
        let folder = source.parent().and_then(Path::file_name).unwrap_or_default();
        if length <= MOST_SCRIPT_BYTES
            && litter::is_program_folder(&folder.to_string_lossy())
            && let Ok(script) = fs::read_to_string(copy)
            && let Some(relocated) = with_folder_replaced(&script, self.work_tree, self.root)
        {
            // An installed script names its interpreter and its packages by absolute path.
            fs::remove_file(copy)?;
            fs::write(copy, relocated)?;
            fs::set_permissions(copy, meta.permissions())?;
        }
        // Python's cached modules hold their sources' times.
        filetime::set_file_mtime(copy, FileTime::from_last_modification_time(&meta))
    }
}

impl Place<'_> {
    fn is_intact(&self) -> bool {
        self.found.as_ref().is_some_and(|meta| Some(Stamp::of(meta).version()) == self.known.copy_version)
    }
}

fn make_folder(path: &Path, found: Option<&Metadata>) -> io::Result<()> {
    match found {
        Some(meta) if meta.is_dir() => platform::open_to_owner(path, meta),
        Some(_) => disk::remove_all(path).and_then(|()| fs::create_dir(path)),
        None => fs::create_dir(path),
    }
}

fn have_same_content(source: &Path, copy: &Path) -> bool {
    let read = |file: &Path| {
        let meta = file.symlink_metadata().ok().filter(Metadata::is_file)?;
        Some((meta.permissions(), disk::read(file, disk::MAX_COMPARED_BYTES).ok()?))
    };
    read(source).is_some_and(|content| Some(content) == read(copy))
}

/// In order of name.
fn list(folder: &Path) -> io::Result<Vec<(OsString, Metadata)>> {
    let mut entries = vec![];
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name(), entry.metadata()?));
    }
    entries.sort_by_cached_key(|(name, _)| name.clone());
    Ok(entries)
}

fn find<'a>(known: &'a [Known], name: &OsStr) -> Option<&'a Known> {
    known.binary_search_by(|known| known.name.as_os_str().cmp(name)).ok().map(|at| &known[at])
}
