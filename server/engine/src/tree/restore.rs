//! Prepares to overwrite files of the work tree: reads what is to go there, and stores what is there.

use super::WorkTree;
use crate::disk;
use crate::error::{Doing, Result};
use crate::platform;
use crate::scratch::Scratch;
use crate::store::{Content, Writes};
use ambit_core::basics::change::{Change, Entry, Mode};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling::respell;
use ambit_core::basics::text::shell_word;
use ambit_core::problem::Refusal;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::journal::Revert;
use std::collections::BTreeMap;
use std::fs;

impl WorkTree {
    /// The bytes of entries as a checkout would write them.
    pub fn checked_out(&mut self, entries: Vec<(RepoPath, Option<Entry>)>) -> Result<Vec<(RepoPath, Content)>> {
        let (files, others): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|(_, entry)| entry.as_ref().is_some_and(|entry| entry.mode.is_regular()));
        let mut contents = self.as_stored(others)?;
        let files: Vec<(RepoPath, Entry)> =
            files.into_iter().filter_map(|(path, entry)| Some((path, entry?))).collect();
        if files.is_empty() {
            return Ok(contents);
        }
        files.iter().try_for_each(|(path, entry)| self.require_content(path, entry))?;
        let scratch = Scratch::new()?;
        self.objects.check_out(files.iter().map(|(path, entry)| (path, entry)), scratch.path())?;
        for (path, entry) in files {
            let file = scratch.path().join(disk::os_path(&path));
            let bytes = self.with_own_line_ends(&path, fs::read(&file).doing("read", &file)?)?;
            contents.push((path, Some((entry.mode, bytes))));
        }
        contents.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(contents)
    }

    /// The bytes of entries with no filter or conversion of line ends.
    pub fn as_stored(&mut self, entries: Vec<(RepoPath, Option<Entry>)>) -> Result<Vec<(RepoPath, Content)>> {
        let mut contents = vec![];
        for (path, entry) in entries {
            let mut content = None;
            if let Some(entry) = entry {
                self.require_content(&path, &entry)?;
                content = Some((entry.mode, self.objects.stored(&entry.id)?));
            }
            contents.push((path, content));
        }
        Ok(contents)
    }

    fn require_content(&mut self, path: &RepoPath, entry: &Entry) -> Result<()> {
        if self.objects.has(&entry.id)? {
            return Ok(());
        }
        let message = format!(
            "Ambit has no copy of the earlier {path}: it was uncommitted and very large, or is from another clone."
        );
        let hint = format!("Put it back by hand, or have a person run `ambit disown {}`.", shell_word(path));
        Err(Refusal::request(message, hint).into())
    }

    /// The writes that put `contents` in place. They are refused if any of those files changes from now on.
    ///
    /// Nothing behind a symlink is removed, and where git makes no symlinks, neither does this.
    pub fn writes(&self, contents: &[(RepoPath, Content)]) -> Writes {
        let mut writes = Writes::default();
        for (path, content) in contents {
            match content.clone() {
                Some((Mode::Symlink, target)) if !self.settings.has_symlinks => {
                    writes.replace(&self.repo, path, Some((Mode::File, target)));
                }
                None if !self.is_reachable(path) => {}
                content => writes.replace(&self.repo, path, content),
            }
        }
        writes
    }

    /// Stores what is at each path, byte for byte, and says what writing `contents` will do.
    pub fn back_up(&mut self, contents: &[(RepoPath, Content)]) -> Result<Vec<Revert>> {
        let is_file = |path: &&RepoPath| {
            self.is_reachable(path) && self.repo.file(path).symlink_metadata().is_ok_and(|meta| meta.is_file())
        };
        let files: Vec<&RepoPath> = contents.iter().map(|(path, _)| path).filter(is_file).collect();
        let mut stored = files.iter().zip(self.objects.keep_files(&files, true)?).peekable();
        let mut reverts = vec![];
        for (path, content) in contents {
            let file = self.repo.file(path);
            let before = match stored.next_if(|(stored, _)| **stored == path) {
                Some((_, id)) => {
                    let is_executable = platform::is_executable(&file.metadata().doing("read", &file)?);
                    Some(Entry { mode: if is_executable { Mode::Executable } else { Mode::File }, id })
                }
                None => disk::link_target(&file)
                    .ok()
                    .map(|target| Entry { mode: Mode::Symlink, id: self.objects.add(target) }),
            };
            self.objects.keep_made(before.iter().map(|entry| &entry.id))?;
            let after =
                content.as_ref().map(|(mode, bytes)| Entry { mode: *mode, id: self.objects.id_of("blob", bytes) });
            let permissions = self.permissions_up_from(path);
            reverts.push(Revert { path: path.clone(), change: Change { before, after }, permissions, task: None });
        }
        Ok(reverts)
    }

    /// The permissions of those of `paths` and their folders that not everyone can read.
    pub(super) fn restricted_permissions<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> BTreeMap<RepoPath, u32> {
        const OTHERS_READ: u32 = 0o004;
        paths.flat_map(|path| self.permissions_up_from(path)).filter(|(_, bits)| bits & OTHERS_READ == 0).collect()
    }

    /// The writes of a revert. A private file that was deleted comes back private.
    pub fn writes_of_base(&self, contents: &[(RepoPath, Content)]) -> Writes {
        let mut writes = self.writes(contents);
        for (path, bits) in self.baseline.iter().flat_map(|baseline| &baseline.permissions) {
            if self.repo.file(path).symlink_metadata().is_err() {
                writes.permissions.insert(path.clone(), *bits);
            }
        }
        writes
    }

    /// Where git takes CRLF and LF for the same, a file keeps the line ends that it has on disk.
    fn with_own_line_ends(&mut self, path: &RepoPath, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let saved = disk::read(&self.repo.file(path), disk::MAX_COMPARED_BYTES).unwrap_or_default();
        let (Ok(old), Ok(new)) = (str::from_utf8(&saved), str::from_utf8(&bytes)) else { return Ok(bytes) };
        if !old.contains("\r\n") || new.contains('\r') || new.starts_with('\u{feff}') != old.starts_with('\u{feff}') {
            return Ok(bytes);
        }
        let converted = self.objects.id_of("blob", old.replace("\r\n", "\n").as_bytes());
        if self.on_disk(path)?.is_some_and(|entry| entry.id == converted) {
            return Ok(respell(&saved, new.trim_start_matches('\u{feff}')));
        }
        Ok(bytes)
    }

    /// Those of a file and of its folders, which go with the last file in them.
    fn permissions_up_from(&self, path: &RepoPath) -> BTreeMap<RepoPath, u32> {
        let mut all = BTreeMap::new();
        for path in [path.clone()].into_iter().chain(path.folders()).filter(|path| !path.is_root()) {
            if let Ok(meta) = self.repo.file(&path).symlink_metadata()
                && !meta.is_symlink()
            {
                all.insert(path, platform::permission_bits(&meta));
            }
        }
        all
    }

    /// Refuses a write that would go through a symlink, or land on a folder that stays.
    pub fn check_way(&self, contents: &[(RepoPath, Content)]) -> Result<()> {
        let is_removed = |path: &RepoPath| contents.iter().any(|(other, content)| other == path && content.is_none());
        for (path, _) in contents.iter().filter(|(_, content)| content.is_some()) {
            let is_obstacle = |folder: &RepoPath| {
                self.repo.file(folder).symlink_metadata().is_ok_and(|meta| !meta.is_dir()) && !is_removed(folder)
            };
            let is_folder = self.repo.file(path).symlink_metadata().is_ok_and(|meta| meta.is_dir());
            if let Some(obstacle) = path
                .folders()
                .find(is_obstacle)
                .or((is_folder && !self.is_emptied(path, &is_removed)).then(|| path.clone()))
            {
                let hint = format!("Move {obstacle} away first, or name it or its files in the same revert.");
                return Err(Refusal::request(format!("{obstacle} is in the way of the earlier {path}."), hint).into());
            }
        }
        Ok(())
    }

    fn is_emptied(&self, folder: &RepoPath, is_removed: &dyn Fn(&RepoPath) -> bool) -> bool {
        let children = disk::children(&self.repo.file(folder));
        let goes = |(name, is_folder): &(RepoPath, bool)| {
            let path = folder.join(name.as_str());
            if *is_folder { self.is_emptied(&path, is_removed) } else { is_removed(&path) }
        };
        !children.is_empty() && children.iter().all(goes)
    }

    fn is_reachable(&self, path: &RepoPath) -> bool {
        path.folders().all(|folder| self.repo.file(&folder).symlink_metadata().is_ok_and(|meta| meta.is_dir()))
    }
}
