//! Prepares to overwrite files of the work tree: reads what is to go there, and stores what is there.

use super::WorkTree;
use crate::disk;
use crate::error::{Doing, Result};
use crate::platform;
use crate::scratch::Scratch;
use crate::store::{Content, Writes};
use ambit_core::base::Blobs;
use ambit_core::change::{Change, Entry, Mode};
use ambit_core::journal::Revert;
use ambit_core::path::RepoPath;
use ambit_core::problem::Refusal;
use ambit_core::text::shell_word;
use std::fs;

impl WorkTree {
    /// The bytes of entries: as a checkout would write them, or with `verbatim` as they are stored.
    pub fn contents(
        &mut self,
        entries: Vec<(RepoPath, Option<Entry>)>,
        verbatim: bool,
    ) -> Result<Vec<(RepoPath, Content)>> {
        let present = entries.iter().filter_map(|(path, entry)| Some((path, entry.as_ref()?)));
        for (path, entry) in present.clone() {
            if !self.objects.has(&entry.id)? {
                let message = format!(
                    "Ambit has no copy of the earlier {path}: it was uncommitted and very large, or is from another clone."
                );
                let hint = format!("Put it back by hand, or have a person run `ambit disown {}`.", shell_word(path));
                return Err(Refusal::request(message, hint).into());
            }
        }
        let (scratch, is_converted) = (Scratch::new()?, |entry: &Entry| entry.mode.is_regular() && !verbatim);
        self.objects.check_out(present.filter(|(_, entry)| is_converted(entry)), scratch.path())?;
        let mut contents = vec![];
        for (path, entry) in entries {
            let file = scratch.path().join(disk::os_path(&path));
            let read = |entry: Entry| {
                let bytes = if is_converted(&entry) {
                    fs::read(&file).doing("read", &file)
                } else {
                    self.objects.stored(&entry.id)
                };
                bytes.map(|bytes| (entry.mode, bytes))
            };
            contents.push((path, entry.map(read).transpose()?));
        }
        Ok(contents)
    }

    pub fn small_uncommitted_files(&self) -> impl Iterator<Item = RepoPath> {
        let is_small = |path: &&RepoPath| {
            self.repo.file(path).symlink_metadata().is_ok_and(|meta| meta.len() <= disk::MAX_COMPARED_BYTES)
        };
        self.disk.keys().filter(is_small).cloned()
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
            reverts.push(Revert { path: path.clone(), change: Change { before, after } });
        }
        Ok(reverts)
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
                let hint = format!("Revert or move {obstacle} first.");
                return Err(Refusal::request(format!("{obstacle} is in the way of the earlier {path}."), hint).into());
            }
        }
        Ok(())
    }

    /// Nothing behind a symlink is removed, and where git makes no symlinks, neither does this.
    pub fn writes(&self, contents: &[(RepoPath, Content)]) -> Writes {
        let as_git_would = |(mode, bytes): (Mode, Vec<u8>)| {
            (if mode == Mode::Symlink && !self.settings.has_symlinks { Mode::File } else { mode }, bytes)
        };
        let due = contents.iter().filter(|(path, content)| content.is_some() || self.is_reachable(path));
        Writes(due.map(|(path, content)| (path.clone(), content.clone().map(as_git_would))).collect())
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
