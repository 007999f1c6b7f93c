//! A scratch copy of the work tree, for whatever must not run in the real one: replays, gates on the base, fixes and
//! reviewers.
//!
//! No path in a copy leads to the work tree: it has no hard links, and each symlink is turned towards the copy. It is
//! kept between runs, and an update compares both sides with what the last update left, so it mends whatever a run or
//! a kill did to it.

mod mirror;
mod repository;
mod selection;
mod slot;

pub use selection::LeftOut;

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::process::{Cancel, Cancelled, Confinement, Variables};
use crate::tree::WorkTree;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::lang::litter;
use mirror::{Manifest, Mirror};
use selection::Selection;
use slot::Slot;
use std::path::{Path, PathBuf};
use std::{fs, io};

const PYTHON_HOOK: &str = include_str!("sitecustomize.py");

/// How much of the work tree a copy has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    /// All that a command may need, with installed packages and ignored files.
    Everything,
    /// Only what a model may read.
    Source,
}

pub struct ScratchCopy {
    original: Repo,
    root: PathBuf,
    selection: Selection,
    manifest: Manifest,
    slot: Slot,
}

impl ScratchCopy {
    /// Takes a copy that no other run is using. It holds nothing sure until it is `reset`.
    pub fn open(original: &Repo, holding: Holding, left_out: LeftOut) -> Result<Self> {
        let slot = Slot::take(original, holding)?;
        let (selection, manifest) = rayon::join(
            || Selection::of(original, holding, left_out, &slot.files()),
            || Manifest::read(&slot.path().join("manifest")),
        );
        let hook = slot.path().join("python/sitecustomize.py");
        if disk::read_text(&hook).as_deref() != Some(PYTHON_HOOK) {
            disk::write(&hook, PYTHON_HOOK.as_bytes())?;
        }
        let selection = selection?;
        Ok(Self { original: original.clone(), root: selection.root.clone(), selection, manifest, slot })
    }

    /// Makes the copy equal to the work tree. Only the folders that its own builds made are left as they are.
    pub fn reset(&mut self, tree: &mut WorkTree, cancel: &Cancel) -> Result<()> {
        let mirror = Mirror::new(self.original.root(), &self.root, cancel);
        let updated = mirror.update(&self.slot.files(), &self.selection.tops, &mut self.manifest);
        let build_folders = match updated {
            _ if cancel.is_cancelled() => return Err(Cancelled.into()),
            Ok(build_folders) => build_folders,
            Err(error) => {
                // It may be the copy that has filled the disk.
                let _ = disk::remove_all(&self.slot.files());
                return Err(error).doing("update the scratch copy in", self.slot.path());
            }
        };
        for folder in build_folders {
            if !self.is_own_build(&folder, tree)? {
                disk::remove_all(&folder).doing("remove", &folder)?;
            }
        }
        self.manifest.save(&self.slot.path().join("manifest"))?;
        repository::create(&self.original, tree, &self.root).doing("write", &self.root.join(".git"))
    }

    /// A folder of source may have a name such as `build` too, and so may a part of an installed package.
    fn is_own_build(&self, folder: &Path, tree: &mut WorkTree) -> Result<bool> {
        let Ok(relative) = folder.strip_prefix(&self.root) else { return Ok(false) };
        let path = disk::repo_path(relative);
        let parent = path.parent().unwrap_or_default();
        if litter::is_package_cache(parent.name(), path.name()) {
            return Ok(true);
        }
        if !parent.is_root() && tree.is_left_out(&parent, true)? {
            return Ok(false);
        }
        Ok(folder.join(litter::CACHE_MARKER).exists() || tree.is_left_out(&path, true)?)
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

    /// What keeps a command in the copy from building into, installing for or writing to the work tree.
    pub fn env(&self) -> Variables {
        let original = &self.original;
        self.env_with(vec![original.root().to_owned(), original.common_dir().to_owned()])
    }

    /// The same for a program that makes all files read-only by itself. Its sandbox can't start inside Ambit's.
    pub fn env_for_own_sandbox(&self) -> Variables {
        self.env_with(vec![])
    }

    fn env_with(&self, read_only: Vec<PathBuf>) -> Variables {
        let target = self.slot.path().join("target");
        let mut python_path = vec![self.slot.path().join("python")];
        if let Some(inherited) = std::env::var_os("PYTHONPATH").filter(|path| !path.is_empty()) {
            python_path.extend(std::env::split_paths(&inherited));
        }
        let mut env: Variables = vec![
            ("CARGO_TARGET_DIR", Some(target.clone().into())),
            ("CARGO_BUILD_BUILD_DIR", Some(target.into())),
            ("PYTHONPATH", std::env::join_paths(python_path).ok()),
            ("PYTHONDONTWRITEBYTECODE", Some("1".into())),
            ("AMBIT_WORK_TREE", Some(self.original.root().into())),
            ("AMBIT_COPY", Some(self.root.clone().into())),
            ("UV_NO_SYNC", Some("1".into())),
            ("pnpm_config_verify_deps_before_run", Some("false".into())),
        ];
        // Under Landlock, nothing new can be made directly in a folder that holds a read-only one.
        let temporary = disk::real_path(&std::env::temp_dir());
        if read_only.iter().any(|folder| folder.starts_with(&temporary) || temporary.starts_with(folder)) {
            env.push(("TMPDIR", Some(self.slot.temporary_folder().into())));
        }
        let read_only = read_only.into_iter().map(PathBuf::into_os_string).collect();
        let confinement =
            Confinement { work_tree: self.original.root().into(), copy: self.root.clone().into(), read_only };
        env.push(confinement.variable());
        env
    }

    /// The files that a run has written, made or removed since the last `reset`, of those whose changes count.
    pub fn touched_files(&self, tree: &mut WorkTree) -> Result<Vec<RepoPath>> {
        let mut touched = vec![];
        for file in self.manifest.differences(&self.slot.files()) {
            let Ok(relative) = file.strip_prefix(&self.root) else { continue };
            let path = disk::repo_path(relative);
            if tree.counts(&path)? {
                touched.push(path);
            }
        }
        Ok(touched)
    }

    /// The bytes of an ordinary file, unless the way to it leads through a link.
    pub fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let file = self.file(path);
        if disk::real_path(&file) != file {
            return None;
        }
        fs::read(file).ok()
    }

    /// Puts a file or a link at `path`, in place of whatever is there or in its way.
    pub fn write(&self, path: &RepoPath, mode: Mode, bytes: &[u8]) -> Result<()> {
        let file = self.file(path);
        let attempt = || -> io::Result<()> {
            for folder in path.folders().collect::<Vec<_>>().iter().rev().map(|folder| self.file(folder)) {
                if !folder.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
                    disk::remove_all(&folder)?;
                    fs::create_dir(&folder)?;
                }
            }
            disk::remove_all(&file)?;
            if mode != Mode::Symlink {
                return disk::create(&file, mode, bytes);
            }
            let target = PathBuf::from(crate::platform::from_git_path(bytes.to_owned()));
            match self.selection.link_in_copy(&self.original.file(path), &target) {
                Some(target) => crate::platform::symlink(target, &file),
                None => Ok(()),
            }
        };
        attempt().doing("write", &file)
    }

    /// Removes what is at `path`. Nothing behind a link is touched.
    pub fn remove(&self, path: &RepoPath) -> Result<()> {
        let is_real = |folder: RepoPath| self.file(&folder).symlink_metadata().is_ok_and(|meta| meta.is_dir());
        if !path.folders().all(is_real) {
            return Ok(());
        }
        disk::remove_all(&self.file(path)).doing("remove", &self.file(path))
    }
}
