//! A scratch copy of the work tree, in which tests run without the task's change.
//!
//! It shares nothing that a build writes. Installed packages are linked, except that a link or an
//! editable install which leads into the work tree leads into the copy instead.

use super::WorkTree;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::{Doing, Result};
use crate::platform::symlink;
use crate::process::{Cancel, Cancelled, Variables};
use crate::repo::Repo;
use crate::scratch::Scratch;
use ambit_core::change::Mode;
use ambit_core::contract::Contract;
use ambit_core::litter;
use ambit_core::path::RepoPath;
use ambit_core::replay::{Part, Stage};
use ambit_core::survey::Survey;
use ambit_core::syntax::Grammar;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const PYTHON_HOOK: &str = include_str!("sitecustomize.py");
/// An ignored folder with more than this in it is left out.
const MOST_IGNORED_FILES: usize = 5000;
const MOST_IGNORED_BYTES: u64 = 128 << 20;

pub struct ScratchCopy {
    original: Repo,
    root: PathBuf,
    /// What each changed path holds, where that is not what the work tree holds.
    parts: HashMap<RepoPath, Part>,
    outer: Scratch,
}

impl WorkTree {
    pub fn scratch_copy(&mut self, cancel: &Cancel) -> Result<ScratchCopy> {
        let outer = Scratch::new()?;
        let top = outer.path();
        disk::write(&top.join("python/sitecustomize.py"), PYTHON_HOOK.as_bytes())?;
        let root = top.join("copy").join(self.repo.root().file_name().unwrap_or_default());
        let copy = ScratchCopy { original: self.repo.clone(), root, parts: HashMap::new(), outer };
        let mut pending = vec![(RepoPath::default(), false)];
        while let Some((folder, is_ignored)) = pending.pop() {
            fs::create_dir_all(copy.file(&folder)).doing("create", &copy.file(&folder))?;
            for (name, is_folder) in disk::children(&self.repo.file(&folder)) {
                let path = folder.join(name.as_str());
                let (from, to) = (self.repo.file(&path), copy.file(&path));
                let copied = match name.as_str() {
                    _ if cancel.is_cancelled() => return Err(Cancelled.into()),
                    ".git" => Ok(()),
                    "node_modules" if from.is_dir() => copy.mirror_packages(&path),
                    _ if !is_folder => copy.copy_file(&path),
                    _ if from.join(".git").exists() || from.join("pyvenv.cfg").exists() => symlink(&from, &to),
                    name => {
                        let is_foreign = !self.objects.has_folder(self.head.commit.as_ref(), &path)?
                            && self.leaves_out(&path, true)?;
                        let is_state = litter::is_build_state(name) || from.join("CACHEDIR.TAG").exists();
                        let is_wanted = !is_foreign || (!is_state && (is_ignored || is_small(&from)));
                        pending.extend(is_wanted.then_some((path, is_ignored || is_foreign)));
                        Ok(())
                    }
                };
                // A file may vanish meanwhile, and an ignored one may not be readable.
                let is_minor = |error: &io::Error| {
                    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
                };
                copied.or_else(|error| if is_minor(&error) { Ok(()) } else { Err(error) }).doing("copy", &from)?;
            }
        }
        Ok(copy)
    }

    /// Makes each changed path of the copy hold what `stage` calls for.
    pub fn set_stage(
        &mut self,
        copy: &mut ScratchCopy,
        stage: Stage,
        survey: &Survey,
        contract: &Contract,
    ) -> Result<()> {
        let (mut bases, mut contents, mut restored) = (vec![], vec![], vec![]);
        for (path, changed) in &survey.changes {
            let change = &changed.change;
            let is_submodule = change.before.iter().chain(&change.after).any(|entry| entry.mode == Mode::Submodule);
            let texts = Grammar::of(path).and_then(|_| self.texts(path, change));
            let part = stage.part(path, change, texts.as_ref(), contract);
            if is_submodule || copy.parts.insert(path.clone(), part.clone()).unwrap_or(Part::After) == part {
                continue;
            }
            copy.clear(path).doing("remove", &copy.file(path))?;
            match part {
                Part::Before => bases.push((path.clone(), change.before.clone())),
                Part::After => restored.extend(change.after.as_ref().map(|_| path)),
                Part::Text(text) => contents.push((path.clone(), Some((Mode::File, text.into_bytes())))),
            }
        }
        contents.extend(self.contents(bases, false)?);
        for (path, (mode, bytes)) in contents.iter().filter_map(|(path, content)| Some((path, content.as_ref()?))) {
            let file = copy.file(path);
            copy.make_way(path).and_then(|()| disk::create(&file, *mode, bytes)).doing("write", &file)?;
        }
        restored.into_iter().try_for_each(|path| {
            copy.make_way(path).and_then(|()| copy.copy_file(path)).doing("write", &copy.file(path))
        })
    }
}

impl ScratchCopy {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What keeps tools from building into, or installing for, the work tree.
    pub fn env(&self) -> Variables {
        // Kept from one replay to the next, so that dependencies are built once.
        let target = self.original.state_dir().join("replay-target");
        let inherited = std::env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
        let python =
            [self.outer.path().join("python")].into_iter().chain(inherited.iter().flat_map(std::env::split_paths));
        vec![
            ("CARGO_TARGET_DIR", Some(target.clone().into())),
            ("CARGO_BUILD_BUILD_DIR", Some(target.into())),
            ("PYTHONPATH", std::env::join_paths(python).ok()),
            ("PYTHONDONTWRITEBYTECODE", Some("1".into())),
            ("AMBIT_WORK_TREE", Some(self.original.root().into())),
            ("AMBIT_COPY", Some(self.root.clone().into())),
            ("UV_NO_SYNC", Some("1".into())),
            ("pnpm_config_verify_deps_before_run", Some("false".into())),
        ]
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.root.join(disk::os_path(path))
    }

    fn copy_file(&self, path: &RepoPath) -> io::Result<()> {
        let (from, to) = (self.original.file(path), self.file(path));
        match from.symlink_metadata()? {
            meta if meta.is_symlink() => self.link(path),
            meta if !meta.is_file() => Ok(()),
            meta if meta.len() > MAX_COMPARED_BYTES => symlink(from, to),
            _ => fs::copy(from, to).map(drop),
        }
    }

    /// Links to what `path` leads to: in the copy when that is the project's own, or else where it is.
    fn link(&self, path: &RepoPath) -> io::Result<()> {
        let real = dunce::canonicalize(self.original.file(path))?;
        let own =
            real.strip_prefix(self.original.root()).ok().filter(|own| !own.iter().any(|part| part == "node_modules"));
        // A link to a build folder elsewhere would be shared with the work tree.
        if own.is_none() && litter::is_build_state(path.name()) {
            return Ok(());
        }
        symlink(own.map_or(real.clone(), |own| self.root.join(own)), self.file(path))
    }

    fn mirror_packages(&self, folder: &RepoPath) -> io::Result<()> {
        fs::create_dir_all(self.file(folder))?;
        for (name, is_folder) in disk::children(&self.original.file(folder)) {
            let path = folder.join(name.as_str());
            if is_folder && name.as_str().starts_with('@') {
                self.mirror_packages(&path)?;
            } else if self.original.file(&path).exists() {
                self.link(&path)?;
            }
        }
        Ok(())
    }

    /// Removes what is at `path`. Nothing behind a link is touched: that may be the work tree's.
    fn clear(&self, path: &RepoPath) -> io::Result<()> {
        let is_real = |path: &RepoPath| self.file(path).symlink_metadata().map(|meta| meta.is_dir());
        match is_real(path).ok().filter(|_| path.folders().all(|it| is_real(&it).unwrap_or(false))) {
            Some(true) => fs::remove_dir_all(self.file(path)),
            Some(false) => fs::remove_file(self.file(path)),
            None => Ok(()),
        }
    }

    /// Makes real folders lead to `path`, and nothing be there.
    fn make_way(&self, path: &RepoPath) -> io::Result<()> {
        for folder in path.folders().collect::<Vec<_>>().iter().rev() {
            if !self.file(folder).symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
                self.clear(folder)?;
                fs::create_dir(self.file(folder))?;
            }
        }
        self.clear(path)
    }
}

fn is_small(folder: &Path) -> bool {
    let (mut pending, mut files, mut bytes) = (vec![folder.to_owned()], 0, 0);
    while let Some(folder) = pending.pop().filter(|_| files <= MOST_IGNORED_FILES) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let meta = entry.metadata().ok();
            (files, bytes) = (files + 1, bytes + meta.as_ref().map_or(0, fs::Metadata::len));
            pending.extend(meta.filter(fs::Metadata::is_dir).map(|_| entry.path()));
        }
    }
    files <= MOST_IGNORED_FILES && bytes <= MOST_IGNORED_BYTES
}
