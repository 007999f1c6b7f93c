//! A scratch copy in which some files are edited, built and put back.

use super::deadline::Deadline;
use crate::builds::Builder;
use crate::copy::ScratchCopy;
use crate::disk;
use crate::error::{Doing, Result};
use crate::runner::Site;
use crate::tree::WorkTree;
use ambit_core::authored::config::Runner;
use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::decode_exactly;
use ambit_core::probe::Texts;
use ambit_core::stored::base::Overlay;
use ambit_core::stored::journal::Check;
use ambit_core::stored::suite::{Breakdown, Failure};
use ambit_core::survey::Survey;
use filetime::FileTime;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

pub struct EditedCopy<'a> {
    pub copy: &'a ScratchCopy,
    pub survey: &'a Survey,
    pub deadline: Deadline,
    pub originals: Texts,
    original_bytes: BTreeMap<RepoPath, Vec<u8>>,
    /// The files that differ from the originals now.
    edited: Texts,
    /// How often they have changed.
    pub version: usize,
    tree: &'a mut WorkTree,
    builder: Builder<'a>,
}

impl<'a> EditedCopy<'a> {
    pub fn new(
        copy: &'a ScratchCopy,
        tree: &'a mut WorkTree,
        survey: &'a Survey,
        builder: Builder<'a>,
        deadline: Deadline,
    ) -> Self {
        let original_bytes = BTreeMap::new();
        Self {
            copy,
            survey,
            deadline,
            originals: Texts::new(),
            original_bytes,
            edited: Texts::new(),
            version: 0,
            tree,
            builder,
        }
    }

    /// Notes what a file holds. Returns whether it is plain text that can be edited.
    pub fn take_in(&mut self, path: &RepoPath) -> bool {
        if self.originals.contains_key(path) {
            return true;
        }
        let Some(bytes) = self.copy.read(path) else { return false };
        let Ok(text) = decode_exactly(&bytes) else { return false };
        self.originals.insert(path.clone(), text);
        self.original_bytes.insert(path.clone(), bytes);
        true
    }

    pub fn site(&self) -> Site<'_> {
        self.copy.site(self.survey, &self.deadline.cancel)
    }

    /// Makes the copy hold these texts, and the originals of all other files.
    pub fn put(&mut self, texts: &Texts) -> Result<()> {
        let mut entries = Overlay::new();
        for (path, original) in &self.original_bytes {
            if self.edited.get(path) == texts.get(path) {
                continue;
            }
            let bytes = texts.get(path).map_or(original.as_slice(), String::as_bytes);
            let file = self.copy.file(path);
            overwrite(&file, bytes).doing("write", &file)?;
            entries.insert(path.clone(), Some(Entry { mode: Mode::File, id: self.tree.objects.id_of("blob", bytes) }));
            match texts.get(path) {
                Some(text) => self.edited.insert(path.clone(), text.clone()),
                None => self.edited.remove(path),
            };
        }
        if !entries.is_empty() {
            self.version += 1;
            self.builder.take_in_edits(entries);
        }
        Ok(())
    }

    /// Runs the runner's steps that are due, and says so if one fails.
    pub fn build(&mut self, runner: &Runner) -> Result<Option<Breakdown>> {
        let site = self.copy.site(self.survey, &self.deadline.cancel);
        let failed = self.builder.prepare(&site, self.tree, &Check::Suite(Box::new(runner.clone())))?;
        Ok(failed.map(|_| Breakdown::Unbuilt(Failure::new("its `install` or `build` failed".to_owned()))))
    }
}

impl Drop for EditedCopy<'_> {
    /// If this fails, the copy's next update mends it.
    fn drop(&mut self) {
        let _ = self.put(&Texts::new());
    }
}

/// Compilers tell a new text by its time, which is set by hand because the kernel's clock is coarse. Python goes by
/// whole seconds, so what it has cached is removed.
fn overwrite(file: &Path, bytes: &[u8]) -> io::Result<()> {
    if file.parent().is_some_and(|folder| disk::real_path(folder) != folder) || file.is_symlink() {
        return Err(io::Error::other("a test has put a link in its way"));
    }
    fs::write(file, bytes)?;
    filetime::set_file_mtime(file, FileTime::now())?;
    disk::remove_all(&file.with_file_name("__pycache__"))
}
