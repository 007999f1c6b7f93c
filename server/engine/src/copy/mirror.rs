//! Makes a folder hold what a selection lists, and writes only what differs.
//!
//! A file is left alone only if both it and its source have the stamps that the manifest has for them. So a manifest
//! that is old, because an update was killed, costs time and is never wrong.

use super::manifest::{Known, Manifest, find, list};
use super::selection::{Item, Kind, Top};
use crate::disk::{self, Stamp};
use crate::platform;
use crate::process::{Cancel, with_folder_replaced};
use ambit_core::lang::litter;
use filetime::FileTime;
use rayon::prelude::*;
use std::collections::HashSet;
use std::fs::{self, Metadata, Permissions};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{io, mem, slice};

/// A longer file in a folder of programs is a binary, and no script.
const MOST_SCRIPT_BYTES: u64 = 64 << 10;

pub struct Mirror<'a> {
    work_tree: &'a Path,
    root: &'a Path,
    /// What the copy's own builds have made, by absolute path. It is left as it is.
    own_outputs: &'a HashSet<PathBuf>,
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

impl<'a> Mirror<'a> {
    pub fn new(work_tree: &'a Path, root: &'a Path, own_outputs: &'a HashSet<PathBuf>, cancel: &'a Cancel) -> Self {
        Self {
            work_tree,
            root,
            own_outputs,
            cancel,
            has_changed: AtomicBool::new(false),
            build_folders: Mutex::default(),
        }
    }

    /// Returns the folders that were not asked for, and were left because a build may have made them.
    pub fn update(self, files: &Path, tops: &[Top], manifest: &mut Manifest) -> io::Result<Vec<PathBuf>> {
        make_folder(files, files.symlink_metadata().ok().as_ref())?;
        for (name, _) in list(files)? {
            if tops.iter().all(|top| top.holder != name) {
                disk::remove_all(&files.join(name))?;
            }
        }
        let mut earlier = mem::take(&mut manifest.known);
        for top in tops {
            let folder = files.join(&top.holder);
            make_folder(&folder, folder.symlink_metadata().ok().as_ref())?;
            let known = match earlier.iter_mut().find(|known| known.name == top.holder) {
                Some(holder) => mem::take(&mut holder.children),
                None => vec![],
            };
            let source = top.source.parent().unwrap_or(&top.source);
            let children = self.update_folder(source, &folder, slice::from_ref(&top.item), known)?;
            manifest.known.push(Known { name: top.holder.clone(), is_folder: true, children, ..Known::default() });
        }
        manifest.known.sort_by(|a, b| a.name.cmp(&b.name));
        if self.has_changed.into_inner() {
            manifest.is_saved = false;
        }
        Ok(self.build_folders.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn update_folder(&self, source: &Path, copy: &Path, wanted: &[Item], known: Vec<Known>) -> io::Result<Vec<Known>> {
        if self.cancel.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let mut present = list(copy)?;
        let unwanted = present.extract_if(.., |(name, _)| wanted.binary_search_by(|item| item.name.cmp(name)).is_err());
        for (name, meta) in unwanted {
            self.clear_away(&copy.join(&name), &meta, find(&known, &name))?;
        }
        // All three lists are in order of name, so one pass lines them up.
        let mut present = present.into_iter().peekable();
        let mut known = known.into_iter().peekable();
        let mut updated = Vec::with_capacity(wanted.len());
        let mut due = vec![];
        for item in wanted {
            while known.next_if(|known| known.name < item.name).is_some() {}
            let place = Place {
                item,
                known: known.next_if(|known| known.name == item.name).unwrap_or_default(),
                found: present.next_if(|(name, _)| *name == item.name).map(|(_, meta)| meta),
            };
            if place.is_up_to_date() {
                updated.push(place.known);
            } else {
                due.push(place);
            }
        }
        let update =
            |place: Place| self.update_place(&source.join(&place.item.name), &copy.join(&place.item.name), place);
        let written: Vec<Option<Known>> = due.into_par_iter().map(update).collect::<io::Result<_>>()?;
        updated.extend(written.into_iter().flatten());
        updated.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(updated)
    }

    fn clear_away(&self, path: &Path, meta: &Metadata, known: Option<&Known>) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Python takes a cached module for fresh if its source kept its size within the same second.
        let is_for_builds = name != "__pycache__" && litter::is_build_state(&name);
        if known.is_some() {
            self.has_changed.store(true, Ordering::Relaxed);
        }
        if self.own_outputs.contains(path) {
            return Ok(());
        }
        if known.is_none() && meta.is_dir() && (is_for_builds || path.join(litter::CACHE_MARKER).exists()) {
            self.build_folders.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
            return Ok(());
        }
        disk::remove_all(path)
    }

    /// A file that has vanished meanwhile, or that the user can't read, is left out, and gives `None`.
    fn update_place(&self, source: &Path, copy: &Path, place: Place) -> io::Result<Option<Known>> {
        let name = place.item.name.clone();
        let source_version = place.item.version;
        match &place.item.kind {
            Kind::Folder(items) => return self.update_whole_folder(source, copy, items, place).map(Some),
            Kind::UnchangedFolder => return Err(io::Error::other("it changed while it was being updated")),
            Kind::Link(target) if place.is_intact() && fs::read_link(copy).is_ok_and(|old| old == *target) => {
                if source_version == place.known.source_version {
                    return Ok(Some(place.known));
                }
            }
            Kind::Link(target) => {
                disk::remove_all(copy)?;
                platform::symlink(target, copy)?;
            }
            Kind::File | Kind::InstalledFile => {
                // A build starts again for any file that is written, so one with the right content is left alone.
                let has_right_content = place.is_intact() && have_same_content(source, copy);
                if !has_right_content {
                    if place.found.is_some() {
                        disk::remove_all(copy)?;
                    }
                    let copied = self.copy_file(source, copy, &place.item.kind);
                    if copied.is_err() && !disk::is_readable(source) {
                        return Ok(None);
                    }
                    copied?;
                }
            }
        }
        self.has_changed.store(true, Ordering::Relaxed);
        let copy_version = Some(Stamp::of(&copy.symlink_metadata()?).version());
        Ok(Some(Known { name, is_folder: false, source_version, copy_version, children: vec![] }))
    }

    fn update_whole_folder(&self, source: &Path, copy: &Path, items: &[Item], place: Place) -> io::Result<Known> {
        make_folder(copy, place.found.as_ref())?;
        let mut known = place.known;
        let earlier_versions = [known.source_version, known.copy_version];
        known.name.clone_from(&place.item.name);
        known.is_folder = true;
        known.children = self.update_folder(source, copy, items, known.children)?;
        known.source_version = None;
        let has_all_versions = known.children.iter().all(|child| child.source_version.is_some());
        if place.item.version.is_some() && has_all_versions && known.children.len() == items.len() {
            if !known.is_intact(&copy.symlink_metadata()?) {
                // The time is set by hand, as a file's is.
                filetime::set_file_mtime(copy, FileTime::now())?;
                known.copy_version = Some(Stamp::of(&copy.symlink_metadata()?).version());
            }
            if !self.holds_build_folder(copy) {
                known.source_version = place.item.version;
            }
        }
        if [known.source_version, known.copy_version] != earlier_versions {
            self.has_changed.store(true, Ordering::Relaxed);
        }
        Ok(known)
    }

    fn holds_build_folder(&self, copy: &Path) -> bool {
        let build_folders = self.build_folders.lock().unwrap_or_else(PoisonError::into_inner);
        build_folders.iter().chain(self.own_outputs).any(|folder| folder.parent() == Some(copy))
    }

    /// The time is set by hand, so that even a write within the same tick of the clock changes it.
    fn copy_file(&self, source: &Path, copy: &Path, kind: &Kind) -> io::Result<()> {
        // This makes a reflink where the file system has them.
        let length = fs::copy(source, copy)?;
        if !matches!(kind, Kind::InstalledFile) {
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
        self.found.as_ref().is_some_and(|meta| self.known.is_intact(meta))
    }

    /// Whether this has changed on neither side since the last update.
    fn is_up_to_date(&self) -> bool {
        match self.item.kind {
            Kind::Folder(_) => false,
            _ => self.is_intact() && self.item.version.is_some() && self.item.version == self.known.source_version,
        }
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
    let Some(wanted) = permissions_and_bytes(source) else { return false };
    permissions_and_bytes(copy) == Some(wanted)
}

fn permissions_and_bytes(file: &Path) -> Option<(Permissions, Vec<u8>)> {
    let meta = file.symlink_metadata().ok()?;
    if !meta.is_file() {
        return None;
    }
    Some((meta.permissions(), disk::read(file, disk::MAX_COMPARED_BYTES).ok()?))
}
