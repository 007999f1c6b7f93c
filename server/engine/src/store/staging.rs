//! Changes files of the work tree together with an append to the journal: all of it, or none.
//!
//! Each new content is first written beside its place, which is where a full disk or a read-only folder
//! shows. After the append, only renames are left. Whoever next takes the lock finishes what a killed
//! process left: forwards if the journal has moved, and backwards if not.

use super::journal;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::platform;
use crate::repo::Repo;
use ambit_core::change::Mode;
use ambit_core::path::RepoPath;
use ambit_core::text;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

/// What to put at a path: exact bytes and a mode, or nothing.
pub type Content = Option<(Mode, Vec<u8>)>;

#[derive(Default)]
pub struct Writes(pub BTreeMap<RepoPath, Content>);

#[derive(Serialize, Deserialize)]
struct Plan {
    journal_end: (u32, usize),
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    path: RepoPath,
    /// For a removal it is empty, and only shows that the folder can be written to.
    staged: RepoPath,
    removes: bool,
    /// The file that is to be replaced. One that has changed since a crash is left alone.
    found: Option<Stamp>,
}

impl Writes {
    /// A file that is there keeps its mode and its kind of line end.
    pub fn text(&mut self, repo: &Repo, path: &RepoPath, text: String) {
        let file = repo.file(path);
        let mode = if file.metadata().is_ok_and(|meta| platform::is_executable(&meta)) {
            Mode::Executable
        } else {
            Mode::File
        };
        let saved = disk::read(&file, disk::MAX_COMPARED_BYTES).unwrap_or_default();
        self.0.insert(path.clone(), Some((mode, text::with_line_ends_of(&saved, text).into_bytes())));
    }

    /// False, with nothing to write, when the path is taken.
    pub fn new_text(&mut self, repo: &Repo, path: &RepoPath, text: impl Into<String>) -> bool {
        let is_new = repo.file(path).symlink_metadata().is_err();
        is_new.then(|| self.text(repo, path, text.into())).is_some()
    }

    pub(super) fn stage(&self, repo: &Repo) -> Result<()> {
        let is_removed = |path: &RepoPath| self.0.get(path).is_some_and(Option::is_none);
        let step = |(at, (path, content)): (usize, (&RepoPath, &Content))| {
            // A file may have taken the place of one of its folders.
            let is_cut_off = |path: &RepoPath| is_removed(path) || path.folders().any(|it| is_removed(&it));
            let folder = path.folders().find(|it| repo.file(it).is_dir() && !is_cut_off(it)).unwrap_or_default();
            let found = found(repo, path).filter(|_| !path.parent().is_some_and(|it| is_cut_off(&it)));
            // The name is that of an editor's backup, so that no watcher takes it for a change.
            Step {
                path: path.clone(),
                staged: folder.join(&format!(".ambit-{at}~")),
                removes: content.is_none(),
                found,
            }
        };
        let plan = Plan { journal_end: journal::end(repo)?, steps: self.0.iter().enumerate().map(step).collect() };
        disk::write(&plan_file(repo), &serde_json::to_vec(&plan).expect("a plan has text keys"))?;
        for (step, content) in plan.steps.iter().zip(self.0.values()) {
            let (staged, file) = (repo.file(&step.staged), repo.file(&step.path));
            let attempt = || {
                let _ = fs::remove_file(&staged);
                let (mode, bytes) = content.as_ref().map_or((Mode::File, &[][..]), |(mode, bytes)| (*mode, bytes));
                disk::create(&staged, mode, bytes)?;
                if content.is_some() && mode != Mode::Symlink {
                    File::options().write(true).open(&staged)?.sync_all()?;
                    if let Some(old) = file.symlink_metadata().ok().filter(fs::Metadata::is_file) {
                        fs::set_permissions(&staged, old.permissions())?;
                        platform::set_executable(&staged, mode == Mode::Executable)?;
                    }
                }
                Ok(())
            };
            attempt().doing("write", &file)?;
        }
        Ok(())
    }
}

pub(super) fn is_unfinished(repo: &Repo) -> bool {
    plan_file(repo).exists()
}

/// The caller holds the lock. It can be run again from any point.
pub(super) fn finish(repo: &Repo) -> Result<()> {
    let Ok(bytes) = fs::read(plan_file(repo)) else { return Ok(()) };
    let mut plan: Plan = serde_json::from_slice(&bytes).map_err(io::Error::other).doing("read", &plan_file(repo))?;
    let (is_committed, mut folders) = (journal::end(repo)? != plan.journal_end, BTreeSet::new());
    plan.steps.sort_by_key(|step| !step.removes);
    for step in plan.steps.iter().filter(|step| Stamp::at(&repo.file(&step.staged)).is_some()) {
        let (staged, file, folder) =
            (repo.file(&step.staged), repo.file(&step.path), repo.file(&step.path.parent().unwrap_or_default()));
        let is_due = is_committed && found(repo, &step.path) == step.found;
        if is_due && !step.removes {
            let _ = fs::remove_dir(&file);
            fs::create_dir_all(&folder).and_then(|()| fs::rename(&staged, &file)).doing("write", &file)?;
            folders.insert(folder);
            continue;
        } else if is_due && step.found.is_some() {
            fs::remove_file(&file).doing("remove", &file)?;
        }
        fs::remove_file(&staged).doing("remove", &staged)?;
        let emptied = step.path.folders().filter(|_| is_committed && step.removes);
        emptied.take_while(|it| !it.is_root() && fs::remove_dir(repo.file(it)).is_ok()).for_each(drop);
    }
    folders.iter().try_for_each(|folder| platform::sync_folder(folder).doing("write", folder))?;
    fs::remove_file(plan_file(repo)).doing("remove", &plan_file(repo))
}

fn found(repo: &Repo, path: &RepoPath) -> Option<Stamp> {
    repo.file(path).symlink_metadata().ok().filter(|meta| !meta.is_dir()).map(|meta| Stamp::of(&meta))
}

fn plan_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("staging.json")
}
