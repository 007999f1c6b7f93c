//! A scratch copy of the work tree, for whatever must not run in the real one: replays, gates on the base, fixes and
//! reviewers.
//!
//! No path in a copy leads to the work tree: it has no hard links, and each symlink is turned towards the copy. It is
//! kept between runs, and an update compares both sides with what the last update left, so it mends whatever a run or
//! a kill did to it.

mod manifest;
mod mirror;
mod repository;
mod selection;
mod slot;
mod stage;
mod unchanged;
mod walk;

pub use stage::{set_stage, set_variant};

use crate::builds::{self, Builder, Place};
use crate::disk::Stamp;
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::process::{Cancel, Cancelled, Confinement, Variables, extended};
use crate::runner::Site;
use crate::tree::{PathKind, WorkTree};
use crate::{disk, platform};
use ambit_core::authored::config::Config;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::builds::usual_outputs;
use ambit_core::decide::run_effects::{BeforeRun, RunPurpose};
use ambit_core::lang::litter;
use ambit_core::runner;
use ambit_core::survey::Survey;
use manifest::Manifest;
use mirror::Mirror;
use selection::Selection;
use slot::Slot;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use walk::{LeftOut, Wanted};

const MANIFEST: &str = "manifest";

/// How much of the work tree a copy has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    /// All that a command may need, with installed packages and ignored files.
    Everything,
    /// Only what a model may read.
    Source,
}

/// No other run uses the copy until this is dropped. It holds nothing sure until it is `reset`, or is given a stage.
pub struct ScratchCopy {
    original: Repo,
    root: PathBuf,
    config: Config,
    wanted: Wanted,
    selection: Selection,
    manifest: Manifest,
    slot: Slot,
}

impl ScratchCopy {
    /// A copy with all that a command may need, but for what the config's builds make.
    pub fn for_commands(tree: &WorkTree, config: &Config) -> Result<Self> {
        Self::open(tree.repo(), config, Holding::Everything, LeftOut::of(tree))
    }

    /// A copy for a model to read: it has no ignored file, and no untracked one unless that `is_shared`.
    pub fn for_reading(tree: &mut WorkTree, is_shared: impl Fn(&RepoPath) -> bool) -> Result<Self> {
        let mut left_out = LeftOut::of(tree);
        for path in tree.uncommitted() {
            if !tree.is_tracked(&path)? && !is_shared(&path) {
                left_out.insert(tree.repo().file(&path));
            }
        }
        Self::open(tree.repo(), &Config::default(), Holding::Source, left_out)
    }

    /// Makes the copy equal to the work tree. Only the folders that its own builds made are left as they are.
    pub fn reset(&mut self, tree: &mut WorkTree, cancel: &Cancel) -> Result<()> {
        let own_outputs = self.leave_out_outputs(tree)?;
        self.selection.renew(&self.wanted, &self.manifest, Stamp::settled_before())?;
        let mirror = Mirror::new(self.original.root(), &self.root, &own_outputs, cancel);
        let updated = mirror.update(&self.slot.files(), &self.selection.tops, &mut self.manifest);
        if cancel.is_cancelled() {
            return Err(Cancelled.into());
        }
        if updated.is_err() {
            // It may be the copy that has filled the disk.
            let _ = disk::remove_all(&self.slot.files());
        }
        let build_folders = updated.doing("update the scratch copy in", self.slot.path())?;
        for folder in build_folders {
            if !self.is_own_build(&folder, tree)? {
                disk::remove_all(&folder).doing("remove", &folder)?;
            }
        }
        self.manifest.save(&self.slot.path().join(MANIFEST))?;
        repository::create(tree, &self.root).doing("write", &self.root.join(".git"))
    }

    /// Runs the steps that checks need, in the copy as it now is.
    pub fn builder<'a>(&self, place: Place, progress: &'a dyn Fn(&str)) -> Builder<'a> {
        Builder::new(place, self.build_records(), progress)
    }

    /// Where checks run in this copy.
    pub fn site<'a>(&'a self, survey: &'a Survey, cancel: &'a Cancel) -> Site<'a> {
        Site { root: &self.root, env: self.env(), config: &self.config, survey, cancel }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        self.root.join(disk::os_path(path))
    }

    /// A sentence about what the copy lacks because of its size, if anything.
    pub fn describe_omissions(&self) -> Option<String> {
        if self.selection.too_large.is_empty() {
            return None;
        }
        Some(format!("These are too large to copy, and are absent there: {}.", list(&self.selection.too_large)))
    }

    /// The variables that keep a command in the copy from building into, installing for or writing to the work tree.
    pub fn env(&self) -> Variables {
        self.env_with(vec![self.original.root().to_owned(), self.original.common_dir().to_owned()])
    }

    /// The variables for a program that makes all files read-only by itself. Its sandbox can't start inside Ambit's.
    pub fn env_for_own_sandbox(&self) -> Variables {
        self.env_with(vec![])
    }

    /// The files that a run has written, made or removed since the last `reset`, of those that count as edits for its
    /// `purpose`. A file may have been written and still have the same content.
    pub fn edited_files(&self, tree: &mut WorkTree, purpose: RunPurpose) -> Result<Vec<RepoPath>> {
        let mut edited = vec![];
        for file in self.manifest.differences(&self.slot.files()) {
            let Some(path) = self.path_of(&file) else { continue };
            if !tree.counts(&path)? {
                continue;
            }
            let was = if tree.on_disk(&path)?.is_some() { BeforeRun::Source } else { BeforeRun::NoSource };
            if purpose.counts_as_edit(&path, was) {
                edited.push(path);
            }
        }
        Ok(edited)
    }

    /// The bytes of an ordinary file, unless the way to it leads through a link.
    pub fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let file = self.file(path);
        if disk::real_path(&file) != file {
            return None;
        }
        fs::read(file).ok()
    }

    fn open(original: &Repo, config: &Config, holding: Holding, left_out: LeftOut) -> Result<Self> {
        let slot = Slot::take(original, holding)?;
        let selection = Selection::new(original.root(), &slot.files());
        let manifest = Manifest::read(&slot.path().join(MANIFEST));
        let root = selection.root.clone();
        let settings = runner::settings_in_copy(slot.path());
        for (file, text) in &settings.files {
            if disk::read_text(file).as_deref() != Some(*text) {
                disk::write(file, text.as_bytes())?;
            }
        }
        Ok(Self {
            original: original.clone(),
            root,
            config: config.clone(),
            wanted: Wanted { holding, left_out },
            selection,
            manifest,
            slot,
        })
    }

    /// The output of the config's builds is never copied. Returns what the copy's own builds have made.
    fn leave_out_outputs(&mut self, tree: &mut WorkTree) -> Result<HashSet<PathBuf>> {
        let mut own = builds::outputs_in(&self.build_records(), &self.config);
        own.retain(|path| self.file(path).symlink_metadata().is_ok());
        let mut outputs = builds::outputs_in(&builds::records_of_work_tree(&self.original), &self.config);
        outputs.extend(self.config.runners.iter().flat_map(|runner| usual_outputs(runner, tree.left_out())).cloned());
        let mut own_outputs = HashSet::new();
        self.wanted.left_out.forget_outputs();
        for path in outputs.union(&own) {
            // What was output once may have been committed since. An installed package is copied until the copy's
            // build has replaced it, since a build may have made only a part of it.
            let Some(ignored) = builds::ignored_part(tree, path)? else { continue };
            if ignored != *path && !own.contains(path) {
                continue;
            }
            self.wanted.left_out.insert_output(self.original.file(path));
            if own.contains(path) {
                own_outputs.insert(self.file(path));
            }
        }
        Ok(own_outputs)
    }

    fn build_records(&self) -> PathBuf {
        self.slot.path().join("builds")
    }

    /// The path in the repository of one of the copy's files. What was copied from outside the work tree has none.
    fn path_of(&self, file: &Path) -> Option<RepoPath> {
        file.strip_prefix(&self.root).ok().map(disk::repo_path)
    }

    /// A folder of source may have a name such as `build` too, and so may a part of an installed package.
    fn is_own_build(&self, folder: &Path, tree: &mut WorkTree) -> Result<bool> {
        let Some(path) = self.path_of(folder) else { return Ok(false) };
        let parent = path.parent().unwrap_or_default();
        if litter::is_package_cache(parent.name(), path.name()) {
            return Ok(true);
        }
        if !parent.is_root() && tree.is_left_out(&parent, PathKind::Folder)? {
            return Ok(false);
        }
        Ok(folder.join(litter::CACHE_MARKER).exists() || tree.is_left_out(&path, PathKind::Folder)?)
    }

    fn env_with(&self, read_only: Vec<PathBuf>) -> Variables {
        let settings = runner::settings_in_copy(self.slot.path());
        let mut variables = settings.env;
        for path in settings.search_paths {
            variables.push((path.variable, extended(&path, env::var_os(path.variable))));
        }
        variables.push(("AMBIT_WORK_TREE", Some(self.original.root().into())));
        variables.push(("AMBIT_COPY", Some(self.root.clone().into())));
        // Under Landlock, nothing new can be made directly in a folder that holds a read-only one.
        let temporary = disk::real_path(&env::temp_dir());
        if read_only.iter().any(|folder| folder.starts_with(&temporary) || temporary.starts_with(folder)) {
            variables.push(("TMPDIR", Some(self.slot.temporary_folder().into())));
        }
        let read_only = read_only.into_iter().map(PathBuf::into_os_string).collect();
        let confinement =
            Confinement { work_tree: self.original.root().into(), copy: self.root.clone().into(), read_only };
        variables.push(confinement.variable());
        variables
    }

    /// Puts a file or a link at `path`, in place of whatever is there or in its way.
    fn write(&self, path: &RepoPath, mode: Mode, bytes: &[u8]) -> Result<()> {
        let file = self.file(path);
        self.clear_way_to(path).doing("write", &file)?;
        if mode != Mode::Symlink {
            return disk::create(&file, mode, bytes).doing("write", &file);
        }
        let target = PathBuf::from(platform::from_git_path(bytes.to_owned()));
        match self.selection.link_in_copy(&self.original.file(path), &target) {
            Some(target) => platform::symlink(target, &file).doing("write", &file),
            None => Ok(()),
        }
    }

    /// Makes each folder above `path` a real one, and removes what is at `path`.
    fn clear_way_to(&self, path: &RepoPath) -> io::Result<()> {
        let innermost_first: Vec<RepoPath> = path.folders().collect();
        for folder in innermost_first.iter().rev() {
            if !self.is_real_folder(folder) {
                disk::remove_all(&self.file(folder))?;
                fs::create_dir(self.file(folder))?;
            }
        }
        disk::remove_all(&self.file(path))
    }

    /// Removes what is at `path`. Nothing behind a link is touched.
    fn remove(&self, path: &RepoPath) -> Result<()> {
        if !path.folders().all(|folder| self.is_real_folder(&folder)) {
            return Ok(());
        }
        let file = self.file(path);
        disk::remove_all(&file).doing("remove", &file)
    }

    fn is_real_folder(&self, path: &RepoPath) -> bool {
        self.file(path).symlink_metadata().is_ok_and(|meta| meta.is_dir())
    }
}
