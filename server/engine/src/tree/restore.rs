//! Overwrites files of the work tree, having first stored what was there.

use super::WorkTree;
use crate::disk;
use crate::error::{Doing, Result};
use ambit_core::base::Blobs;
use ambit_core::change::{Change, Entry, Mode};
use ambit_core::journal::Revert;
use ambit_core::path::RepoPath;
use ambit_core::problem::Refusal;
use ambit_core::text::shell_word;
use std::fs;

/// What to put at a path: exact bytes and a mode, or nothing.
pub type Content = Option<(Mode, Vec<u8>)>;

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
        let (scratch, is_converted) = (disk::scratch()?, |entry: &Entry| entry.mode.is_regular() && !verbatim);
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
                    let is_executable = disk::is_executable(&file.metadata().doing("read", &file)?);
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
            let is_emptied =
                || contents.iter().any(|(other, content)| content.is_none() && other.is_within(path.as_str()));
            if let Some(obstacle) =
                path.folders().find(is_obstacle).or((is_folder && !is_emptied()).then(|| path.clone()))
            {
                let hint = format!("Revert or move {obstacle} first.");
                return Err(Refusal::request(format!("{obstacle} is in the way of the earlier {path}."), hint).into());
            }
        }
        Ok(())
    }

    pub fn overwrite(&self, contents: &[(RepoPath, Content)]) -> Result<()> {
        // Removals come first, since a file may have taken a folder's place.
        for (path, content) in contents.iter().filter(|(path, _)| self.is_reachable(path)) {
            let file = self.repo.file(path);
            let is_there = file.symlink_metadata().is_ok_and(|meta| !meta.is_dir());
            if is_there && content.as_ref().is_none_or(|(mode, _)| *mode == Mode::Symlink) {
                fs::remove_file(&file).doing("remove", &file)?;
                path.folders()
                    .take_while(|folder| !folder.is_root() && fs::remove_dir(self.repo.file(folder)).is_ok())
                    .for_each(drop);
            }
        }
        for (path, (mode, bytes)) in contents.iter().filter_map(|(path, content)| Some((path, content.as_ref()?))) {
            let file = self.repo.file(path);
            if *mode == Mode::Symlink && self.settings.has_symlinks {
                fs::create_dir_all(file.parent().unwrap_or(&file))
                    .and_then(|()| disk::symlink(disk::os_text(bytes), &file))
                    .doing("write", &file)?;
            } else {
                disk::write(&file, bytes)?;
                disk::set_executable(&file, *mode == Mode::Executable).doing("set the mode of", &file)?;
            }
        }
        Ok(())
    }

    fn is_reachable(&self, path: &RepoPath) -> bool {
        path.folders().all(|folder| self.repo.file(&folder).symlink_metadata().is_ok_and(|meta| meta.is_dir()))
    }
}
