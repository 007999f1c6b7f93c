//! Changes files of the work tree together with an append to the journal: all of it, or none.
//!
//! Each new content is first written beside its place, which is where a full disk or a read-only folder
//! shows. After the append, only renames are left. Whoever next takes the lock finishes what a killed
//! process left: forwards if the journal has moved, and backwards if not.

use super::journal;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Error, Result};
use crate::git::Repo;
use crate::platform;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling::respell;
use ambit_core::basics::text::{self, MAX_WRITTEN_BYTES};
use ambit_core::problem::{Code, Problem};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

/// The file that lists the steps of a transaction which is under way, or was killed.
pub(super) const PLAN: &str = "staging.json";

/// What to put at a path: exact bytes and a mode, or nothing.
pub type Content = Option<(Mode, Vec<u8>)>;

#[derive(Default)]
pub struct Writes {
    pub(super) files: BTreeMap<RepoPath, Content>,
    /// What was at each path when Ambit looked. Nothing else is written over.
    seen: BTreeMap<RepoPath, Option<Stamp>>,
    /// For files that are written, and for folders that have to be made for them.
    pub permissions: BTreeMap<RepoPath, u32>,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    journal_end: (u32, usize),
    steps: Vec<Step>,
    /// The permissions of folders that are to be made.
    #[serde(default)]
    new_folders: BTreeMap<RepoPath, u32>,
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
    pub fn replace(&mut self, repo: &Repo, path: &RepoPath, content: Content) {
        self.seen.entry(path.clone()).or_insert_with(|| found(repo, path));
        self.files.insert(path.clone(), content);
    }

    pub fn leave_alone(&mut self, path: &RepoPath) {
        self.seen.remove(path);
        self.files.remove(path);
    }

    /// A file that is there keeps its mode, its encoding and the ends of its lines.
    pub fn text(&mut self, repo: &Repo, path: &RepoPath, text: &str) {
        let file = repo.file(path);
        let is_executable = file.metadata().is_ok_and(|meta| platform::is_executable(&meta));
        let mode = if is_executable { Mode::Executable } else { Mode::File };
        let saved = disk::read(&file, disk::MAX_COMPARED_BYTES).unwrap_or_default();
        self.replace(repo, path, Some((mode, respell(&saved, text))));
    }

    /// False, with nothing to write, when the path is taken.
    pub fn new_text(&mut self, repo: &Repo, path: &RepoPath, text: &str) -> bool {
        let is_new = repo.file(path).symlink_metadata().is_err();
        if is_new {
            self.seen.insert(path.clone(), None);
            self.text(repo, path, text);
        }
        is_new
    }

    /// Changes a file that a person wrote, or the one that it links to. A missing one is read as empty, and one
    /// that the edit empties is removed. Returns the file, if the edit changed it.
    pub fn edit(
        &mut self,
        repo: &Repo,
        path: &RepoPath,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<Option<RepoPath>> {
        let target = repo.target_of(path).map_err(|cause| uneditable(path, &cause.to_string()))?;
        let seen = found(repo, &target);
        let saved = match self.files.get(&target) {
            Some(written) => written.clone().map(|(_, bytes)| bytes).unwrap_or_default(),
            None if seen.is_none() => vec![],
            None => disk::read(&repo.file(&target), MAX_WRITTEN_BYTES)
                .map_err(|cause| uneditable(path, &cause.to_string()))?,
        };
        let old = text::decode_exactly(&saved).map_err(|cause| uneditable(path, &cause))?;
        let new = edit(&old)?;
        if new == old {
            return Ok(None);
        }
        self.seen.entry(target.clone()).or_insert(seen);
        if new.is_empty() {
            self.replace(repo, &target, None);
        } else {
            self.text(repo, &target, &new);
        }
        Ok(Some(target))
    }

    pub(super) fn stage(&self, repo: &Repo) -> Result<()> {
        repo.require_in_checkout(self.files.keys())?;
        if let Some((path, _)) = self.seen.iter().find(|(path, seen)| found(repo, path) != **seen) {
            let problem = Problem::new(
                Code::TreeMoved,
                format!("{path} changed just as Ambit was to write it, so nothing was written."),
            );
            return Err(problem.in_file(path).hint("Run it again.").into());
        }
        let is_removed = |path: &RepoPath| self.files.get(path).is_some_and(Option::is_none);
        let step = |(at, (path, content)): (usize, (&RepoPath, &Content))| {
            // A file may have taken the place of one of its folders.
            let is_cut_off = |path: &RepoPath| is_removed(path) || path.folders().any(|it| is_removed(&it));
            let folder = path.folders().find(|it| repo.file(it).is_dir() && !is_cut_off(it)).unwrap_or_default();
            let found = self.seen[path].filter(|_| !path.parent().is_some_and(|it| is_cut_off(&it)));
            // The name is that of an editor's backup, so that no watcher takes it for a change.
            Step {
                path: path.clone(),
                staged: folder.join(&format!(".ambit-{at}~")),
                removes: content.is_none(),
                found,
            }
        };
        let mut new_folders = self.permissions.clone();
        new_folders.retain(|path, _| !self.files.contains_key(path) && !repo.file(path).exists());
        let steps = self.files.iter().enumerate().map(step).collect();
        let plan = Plan { journal_end: journal::end(repo)?, steps, new_folders };
        disk::write(&plan_file(repo), &serde_json::to_vec(&plan).expect("a plan has text keys"))?;
        for (step, content) in plan.steps.iter().zip(self.files.values()) {
            let (staged, file) = (repo.file(&step.staged), repo.file(&step.path));
            let attempt = || {
                let _ = fs::remove_file(&staged);
                let (mode, bytes) = content.as_ref().map_or((Mode::File, &[][..]), |(mode, bytes)| (*mode, bytes));
                if mode == Mode::Symlink {
                    return disk::create(&staged, mode, bytes);
                }
                // The permissions come first, so that a private file's content is never open to others.
                let mut new = File::create_new(&staged)?;
                if let Some(old) = file.symlink_metadata().ok().filter(fs::Metadata::is_file) {
                    new.set_permissions(old.permissions())?;
                }
                match self.permissions.get(&step.path) {
                    Some(bits) => platform::set_permission_bits(&staged, *bits)?,
                    None if platform::is_executable(&new.metadata()?) == (mode == Mode::Executable) => {}
                    None => platform::set_executable(&staged, mode == Mode::Executable)?,
                }
                new.write_all(bytes)?;
                new.sync_all()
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
            fs::create_dir_all(&folder).doing("write", &file)?;
            for made in step.path.folders() {
                if let Some(bits) = plan.new_folders.get(&made) {
                    platform::set_permission_bits(&repo.file(&made), bits | 0o700).doing("write", &file)?;
                }
            }
            fs::rename(&staged, &file).doing("write", &file)?;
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

pub fn uneditable(path: &RepoPath, cause: &str) -> Error {
    let problem = Problem::new(Code::InvalidFile, format!("Ambit can't edit this file, because {cause}."));
    problem.in_file(path).hint("Fix that, and run this again. Nothing was changed.").into()
}

fn found(repo: &Repo, path: &RepoPath) -> Option<Stamp> {
    repo.file(path).symlink_metadata().ok().filter(|meta| !meta.is_dir()).map(|meta| Stamp::of(&meta))
}

fn plan_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join(PLAN)
}
