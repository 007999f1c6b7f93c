//! Finds what differs from HEAD: in the whole work tree, or at the paths of watch events.

use super::attribution::{Base, Journey};
use super::probe::Hashed;
use super::{PathKind, WorkTree, ignore};
use crate::disk;
use crate::error::{Error, Result};
use crate::git::{Hints, Objects, Repo, Settings};
use crate::store::Store;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use ambit_core::stored::base::{Baseline, Overlay};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::{mem, thread};

/// Past this many files, asking git is quicker than reading each one.
const MOST_FILES_TOUCHED: usize = 1000;
const MOST_TRIES: usize = 3;

impl WorkTree {
    /// Looks at the whole work tree, against the base of the task in focus.
    pub fn scan(repo: &Repo, project: &Project) -> Result<Self> {
        Self::scan_against(repo, project, project.baseline())
    }

    /// Looks at the whole work tree, with HEAD as its base even if a task has the focus.
    pub fn scan_against_head(repo: &Repo, project: &Project) -> Result<Self> {
        Self::scan_against(repo, project, None)
    }

    pub(super) fn scan_against(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        Self::scan_with(repo, Hashed::new(), || Self::open(repo, project, baseline.clone()))
    }

    /// Loads the project while git looks at the work tree, which takes longer.
    pub fn load_and_scan(store: &Store) -> Result<(Project, Self)> {
        let mut loaded = None;
        let tree = Self::scan_with(store.repo(), Hashed::new(), || {
            let project = loaded.insert(store.load()?);
            Self::open(store.repo(), project, project.baseline())
        })?;
        Ok((loaded.expect("the tree was opened for a project"), tree))
    }

    /// Looks again, without reading the files that have not changed since.
    pub fn rescan(&mut self, project: &Project) -> Result<()> {
        let hashed = mem::take(&mut self.hashed);
        *self = Self::scan_with(&self.repo, hashed, || Self::open(&self.repo, project, project.baseline()))?;
        Ok(())
    }

    /// All that can be known without looking at the work tree's files.
    pub fn open(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        let settings = Settings::read(repo)?;
        let head = repo.head()?;
        let mut objects = Objects::open(repo, &settings)?;
        let base = match &baseline {
            Some(baseline) => {
                Journey { repo, settings: &settings, baseline, head: &head }.base(&mut objects, project)?
            }
            None => Base::at(&head),
        };
        Ok(Self {
            repo: repo.clone(),
            ignore: ignore::Rules::new(&settings, baseline.as_deref()),
            settings,
            head,
            objects,
            baseline,
            base,
            disk: Default::default(),
            is_of_index: false,
            edited_submodules: Default::default(),
            staged: Default::default(),
            overlooked: Default::default(),
            left_out: Default::default(),
            hashed: Default::default(),
            memory: Default::default(),
        })
    }

    /// Takes in changes at `paths`, any of which may be a folder that came or went. False means
    /// that only a new scan can tell what they did.
    pub fn touch(&mut self, paths: &BTreeSet<RepoPath>) -> Result<bool> {
        let mut candidates = BTreeSet::new();
        for path in paths.iter().filter(|path| !path.is_ambit_file()) {
            if path.is_root() || candidates.len() > MOST_FILES_TOUCHED {
                return Ok(false);
            }
            let path = &self.nested_repository(path).unwrap_or_else(|| path.clone());
            if self.may_have_changed_rules(path)? {
                return Ok(false);
            }
            candidates.extend(self.objects.files_under(self.head.commit.as_ref(), path)?);
            candidates.extend(paths_within(&self.disk, path).cloned());
            candidates.extend(paths_within(&self.base.overlay, path).cloned());
            if self.is_tracked(path)? {
                candidates.insert(path.clone());
            }
            self.collect_untracked(path, &mut candidates)?;
        }
        if candidates.len() > MOST_FILES_TOUCHED {
            return Ok(false);
        }
        self.probe(candidates)?;
        Ok(true)
    }

    /// Whether a change to `path` would count, whether or not there is such a file yet.
    pub fn counts(&mut self, path: &RepoPath) -> Result<bool> {
        let is_known = self.is_tracked(path)? || self.base.overlay.contains_key(path);
        Ok(!path.is_ambit_file() && (is_known || !self.is_left_out(path, PathKind::File)?))
    }

    /// The folders at and under `top` in which a change can count.
    pub fn folders_to_watch(&mut self, top: &RepoPath) -> Result<Vec<RepoPath>> {
        let mut folders = vec![];
        let is_top_left_out = !top.is_root() && self.is_left_out(top, PathKind::Folder)?;
        let mut pending = vec![(top.clone(), is_top_left_out)];
        while let Some((folder, is_left_out)) = pending.pop() {
            if folder.name() == ".git" {
                continue;
            }
            if is_left_out && !folder.is_in_ambit_dir() && !self.holds_tracked_files(&folder)? {
                continue;
            }
            for (name, is_folder) in disk::children(&self.repo.file(&folder)) {
                if is_folder {
                    let child = folder.join(name.as_str());
                    let is_child_left_out = is_left_out || self.leaves_out(&child, PathKind::Folder)?;
                    pending.push((child, is_child_left_out));
                }
            }
            folders.push(folder);
        }
        Ok(folders)
    }

    /// The submodule or other repository that holds `path`. It changes as a whole.
    pub(super) fn nested_repository(&self, path: &RepoPath) -> Option<RepoPath> {
        path.folders().filter(|folder| !folder.is_root() && self.is_repository(folder)).last()
    }

    /// Runs `open` while git lists the files that may differ from HEAD.
    fn scan_with(repo: &Repo, hashed: Hashed, mut open: impl FnMut() -> Result<Self>) -> Result<Self> {
        for _ in 0..MOST_TRIES {
            let (opened, hints) = thread::scope(|scope| {
                let gathering = scope.spawn(|| Hints::gather(repo));
                let opened = open();
                (opened, gathering.join().expect("gathering hints does not panic"))
            });
            let mut tree = opened?;
            let hints = hints?;
            if hints.head == tree.head.commit {
                tree.hashed = hashed;
                tree.follow(hints)?;
                return Ok(tree);
            }
        }
        Err(Error::failed("HEAD keeps moving while Ambit reads the work tree.", "Try again when git has finished."))
    }

    fn follow(&mut self, hints: Hints) -> Result<()> {
        self.staged = hints.modified;
        self.overlooked = hints.overlooked;
        if self.settings.is_sparse {
            // Git itself clears the bit of a file that is present in a sparse checkout.
            self.overlooked.retain(|path| self.repo.file(path).exists());
        }
        let mut candidates: BTreeSet<RepoPath> = self.staged.union(&self.overlooked).cloned().collect();
        if let Some(baseline) = &self.baseline {
            candidates.extend(baseline.suspects.iter().cloned());
        }
        for path in self.base.overlay.keys() {
            if self.objects.entry(self.head.commit.as_ref(), path)?.is_none() {
                candidates.insert(path.clone());
            }
        }
        // Git does not list a new folder that has taken the name of a tracked file.
        let replaced: Vec<RepoPath> =
            self.staged.iter().filter(|path| self.repo.file(path).is_dir()).cloned().collect();
        for path in hints.untracked.iter().chain(&replaced) {
            self.collect_untracked(path, &mut candidates)?;
        }
        self.probe(candidates)?;
        self.hashed.retain(|path, _| self.disk.contains_key(path) || self.overlooked.contains(path));
        Ok(())
    }

    /// Whether a change to `path` may have changed which files count, or how git reads them.
    fn may_have_changed_rules(&mut self, path: &RepoPath) -> Result<bool> {
        let name = path.name();
        let is_rule_file =
            matches!(name, ".gitignore" | ".gitattributes" | ".git") || litter::FOLDER_MARKERS.contains(&name);
        if !is_rule_file {
            return Ok(false);
        }
        let outer = path.parent().and_then(|folder| folder.parent()).unwrap_or_default();
        Ok(outer.is_root() || !self.is_left_out(&outer, PathKind::Folder)?)
    }

    /// Adds the files at or under `top` that no rule leaves out.
    fn collect_untracked(&mut self, top: &RepoPath, files: &mut BTreeSet<RepoPath>) -> Result<()> {
        let Ok(meta) = self.repo.file(top).symlink_metadata() else { return Ok(()) };
        let kind = if meta.is_dir() { PathKind::Folder } else { PathKind::File };
        if kind == PathKind::File && top.is_ambit_file() {
            return Ok(());
        }
        if self.is_left_out(top, kind)? {
            self.left_out.insert(top.clone());
            return Ok(());
        }
        let mut pending = vec![(top.clone(), kind)];
        while let Some((path, kind)) = pending.pop() {
            if kind == PathKind::File || self.is_submodule(&path)? || self.is_repository(&path) {
                files.insert(path);
                continue;
            }
            let Ok(children) = disk::list(&self.repo.file(&path)) else {
                // What can't be looked into is a change of its own.
                files.insert(path);
                continue;
            };
            for (name, is_folder) in children {
                let child = path.join(name.as_str());
                let kind = if is_folder { PathKind::Folder } else { PathKind::File };
                if kind == PathKind::File && child.is_ambit_file() {
                    continue;
                }
                if self.leaves_out(&child, kind)? {
                    self.left_out.insert(child);
                } else {
                    pending.push((child, kind));
                }
            }
        }
        Ok(())
    }

    fn holds_tracked_files(&mut self, folder: &RepoPath) -> Result<bool> {
        let has_staged = self.staged.iter().any(|path| path.is_within(folder.as_str()));
        Ok(has_staged || self.objects.has_folder(self.head.commit.as_ref(), folder)?)
    }

    fn is_submodule(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.in_head(path)?.is_some_and(|entry| entry.mode == Mode::Submodule))
    }

    fn is_repository(&self, folder: &RepoPath) -> bool {
        self.repo.file(folder).join(".git").exists()
    }
}

/// The overlay's paths that are `top` or under it.
fn paths_within<'a>(overlay: &'a Overlay, top: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
    let from_top = overlay.range(top.clone()..).map(|(path, _)| path);
    let same_start = from_top.take_while(|path| path.as_str().starts_with(top.as_str()));
    same_start.filter(|path| path.is_within(top.as_str()))
}
