//! Reads what is on disk at given paths, as git would store it.

use super::WorkTree;
use crate::disk::{self, MAX_COMPARED_BYTES, Stamp};
use crate::error::Result;
use crate::git::Repo;
use crate::git::Storage;
use crate::platform;
use crate::store;
use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::stored::base::Blobs;
use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;

pub type Hashed = HashMap<RepoPath, (Stamp, ObjectId)>;

impl WorkTree {
    pub(super) fn probe(&mut self, paths: BTreeSet<RepoPath>) -> Result<()> {
        let mut real_folders = HashMap::new();
        let mut unread = vec![];
        for path in paths.into_iter().filter(|path| !path.is_ambit_file()) {
            let in_head = self.in_head(&path)?;
            // What lies behind a symlink is not in the repository.
            let is_real = |folder: RepoPath| {
                *real_folders
                    .entry(folder)
                    .or_insert_with_key(|f| self.repo.file(f).symlink_metadata().is_ok_and(|meta| meta.is_dir()))
            };
            let file = self.repo.file(&path);
            let entry = match file.symlink_metadata().ok().filter(|_| path.folders().all(is_real)) {
                Some(meta) if meta.is_symlink() => disk::link_target(&file)
                    .ok()
                    .map(|target| Entry { mode: Mode::Symlink, id: self.objects.add(target) }),
                Some(meta) if meta.is_dir() && std::fs::read_dir(&file).is_err() => {
                    Some(Entry { mode: Mode::File, id: self.unreadable_id(Stamp::of(&meta)) })
                }
                Some(meta) if meta.is_dir() => self.submodule(&path, &in_head)?,
                Some(meta) if meta.is_file() => {
                    let (mode, stamp) = (self.mode(&meta, &in_head), Stamp::of(&meta));
                    let known = self.hashed.get(&path).filter(|(known, _)| *known == stamp).map(|(_, id)| id.clone());
                    let Some(id) =
                        known.or_else(|| stamp.is_large().then(|| store::recall_id(&self.repo, &path, stamp))?)
                    else {
                        unread.push((path, mode, stamp));
                        continue;
                    };
                    Some(Entry { mode, id })
                }
                _ => None,
            };
            self.note(path, entry)?;
        }
        let paths: Vec<&RepoPath> = unread.iter().map(|(path, ..)| path).collect();
        let ids: Vec<Option<ObjectId>> = match self.objects.hash_files(&paths) {
            Ok(ids) => ids.into_iter().map(Some).collect(),
            // One of them has vanished or can't be read, and git stops at it.
            Err(_) => paths.iter().map(|path| self.objects.hash_files(&[path]).ok()?.pop()).collect(),
        };
        for ((path, mode, stamp), id) in unread.into_iter().zip(ids) {
            let id = match id {
                Some(id) => Some(self.unconverted(&path, &id)?.unwrap_or(id)),
                None if self.repo.file(&path).exists() => Some(self.unreadable_id(stamp)),
                None => None,
            };
            if let Some(id) = id.clone().filter(|_| stamp.is_settled()) {
                stamp.is_large().then(|| store::remember_id(&self.repo, &path, stamp, &id));
                self.hashed.insert(path.clone(), (stamp, id));
            }
            self.note(path, id.map(|id| Entry { mode, id }))?;
        }
        Ok(())
    }

    /// What can't be read is never taken for unchanged.
    fn unreadable_id(&self, stamp: Stamp) -> ObjectId {
        self.objects.id_of("unreadable", format!("{stamp:?}").as_bytes())
    }

    fn note(&mut self, path: RepoPath, entry: Option<Entry>) -> Result<()> {
        if entry == self.in_head(&path)? {
            self.disk.remove(&path);
        } else {
            self.disk.insert(path, entry);
        }
        Ok(())
    }

    fn mode(&self, meta: &Metadata, in_head: &Option<Entry>) -> Mode {
        match in_head.as_ref().map(|entry| entry.mode) {
            Some(Mode::Symlink) if !self.settings.has_symlinks => Mode::Symlink,
            Some(Mode::Executable) if !self.settings.trusts_executable_bit => Mode::Executable,
            _ if self.settings.trusts_executable_bit && platform::is_executable(meta) => Mode::Executable,
            _ => Mode::File,
        }
    }

    /// Git leaves the line ends of a file that was committed with CRLF as they are, which
    /// `hash-object` does not know. For such a file, the id of its bytes.
    fn unconverted(&mut self, path: &RepoPath, converted: &ObjectId) -> Result<Option<ObjectId>> {
        let has_crlf = |bytes: &[u8]| bytes.contains(&b'\r') && bytes.windows(2).any(|pair| pair == b"\r\n");
        let Some(committed) = self.in_head(path)?.filter(|entry| entry.id != *converted) else { return Ok(None) };
        let Some(bytes) = disk::read(&self.repo.file(path), MAX_COMPARED_BYTES).ok().filter(|bytes| has_crlf(bytes))
        else {
            return Ok(None);
        };
        let is_kept = self.objects.storage(path) == Storage::Plain
            && self.objects.id_of("blob", &bytes) != *converted
            && self.objects.read(&committed.id).is_some_and(|old| has_crlf(&old));
        Ok(is_kept.then(|| self.objects.add(bytes)))
    }

    /// A submodule's commit; with changes in it, an id that stands for those too.
    fn submodule(&mut self, path: &RepoPath, in_head: &Option<Entry>) -> Result<Option<Entry>> {
        let Some(nested) = Repo::at(&self.repo.file(path)) else {
            return Ok(in_head.clone().filter(|entry| entry.mode == Mode::Submodule));
        };
        let mut inner = Self::scan(&nested, &Project::default())?;
        self.edited_submodules.remove(path);
        let id = match inner.head.commit.clone().filter(|_| inner.disk.is_empty()) {
            Some(commit) => commit,
            None => {
                self.edited_submodules.insert(path.clone());
                let content = inner.objects.fingerprint(inner.head.commit.as_ref(), &inner.disk)?;
                self.objects.id_of("dirty", content.0.to_string().as_bytes())
            }
        };
        // A pull moves the submodule in HEAD, and leaves its folder behind until `submodule update`.
        let at_start = self.baseline.as_ref().and_then(|baseline| baseline.commit.clone());
        let is_behind = !self.is_suspended()
            && !self.base.overlay.contains_key(path)
            && self.objects.entry(at_start.as_ref(), path)?.is_some_and(|old| old.id == id);
        Ok(if is_behind && in_head.is_some() { in_head.clone() } else { Some(Entry { mode: Mode::Submodule, id }) })
    }
}
