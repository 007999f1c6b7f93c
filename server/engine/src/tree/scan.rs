//! Finds what differs from HEAD: in the whole work tree, or at the paths of watch events.

use super::attribution::Base;
use super::probe::Hashed;
use super::{WorkTree, ignore};
use crate::disk;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::{Hints, Objects, Settings};
use crate::store::Store;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::stored::base::Baseline;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Past this many files, asking git is quicker than reading each one.
const MOST_FILES_TOUCHED: usize = 1000;
const ATTEMPTS: usize = 3;

impl WorkTree {
    /// Looks at the whole work tree, against the base of the task in focus.
    pub fn scan(repo: &Repo, project: &Project) -> Result<Self> {
        Self::scan_against(repo, project, project.baseline())
    }

    pub fn scan_against(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        Ok(Self::scan_with(repo, Hashed::default(), || Ok((baseline.clone(), project.clone())))?.1)
    }

    /// Loads the project while git looks at the work tree, which takes longer.
    pub fn load_and_scan(store: &Store) -> Result<(Project, Self)> {
        Self::scan_with(store.repo(), Hashed::default(), || {
            let project = store.load()?;
            Ok((project.baseline(), project))
        })
    }

    /// Looks again, without reading the files that have not changed since.
    pub fn rescan(&mut self, project: &Project) -> Result<()> {
        *self = Self::scan_with(&self.repo, std::mem::take(&mut self.hashed), || {
            Ok((project.baseline(), project.clone()))
        })?
        .1;
        Ok(())
    }

    fn scan_with(
        repo: &Repo,
        hashed: Hashed,
        mut read: impl FnMut() -> Result<(Option<Arc<Baseline>>, Project)>,
    ) -> Result<(Project, Self)> {
        for _ in 0..ATTEMPTS {
            let (hints, opened) = std::thread::scope(|scope| {
                let hints = scope.spawn(|| Hints::gather(repo));
                let opened =
                    read().and_then(|(baseline, project)| Ok((Self::open(repo, &project, baseline)?, project)));
                (hints.join().expect("gathering hints does not panic"), opened)
            });
            let ((mut tree, project), hints) = (opened?, hints?);
            if hints.head == tree.head.commit {
                tree.hashed = hashed;
                tree.follow(hints)?;
                return Ok((project, tree));
            }
        }
        Err(Error::failed("HEAD keeps moving while Ambit reads the work tree.", "Try again when git has finished."))
    }

    /// All that can be known without looking at the work tree's files.
    pub fn open(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        let (settings, head) = (Settings::read(repo)?, repo.head()?);
        let mut objects = Objects::open(repo, &settings)?;
        let base = match &baseline {
            Some(baseline) => Base::of(repo, &mut objects, &settings, &head, baseline, project)?,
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
            judged: Default::default(),
            matched_globs: Default::default(),
        })
    }

    fn follow(&mut self, hints: Hints) -> Result<()> {
        (self.staged, self.overlooked) = (hints.modified, hints.overlooked);
        if self.settings.is_sparse {
            // Git itself clears the bit of a file that is present in a sparse checkout.
            self.overlooked.retain(|path| self.repo.file(path).exists());
        }
        let mut candidates: BTreeSet<RepoPath> = self.staged.union(&self.overlooked).cloned().collect();
        candidates.extend(self.baseline.iter().flat_map(|baseline| baseline.suspects.iter().cloned()));
        for path in self.base.overlay.keys().cloned().collect::<Vec<_>>() {
            if self.in_head(&path)?.is_none() {
                candidates.insert(path);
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

    /// Takes in changes at `paths`, any of which may be a folder that came or went. False means
    /// that only a new scan can tell what they did.
    pub fn touch(&mut self, paths: &BTreeSet<RepoPath>) -> Result<bool> {
        let mut candidates = BTreeSet::new();
        for path in paths.iter().filter(|path| !path.is_ambit_file()) {
            if path.is_root() || candidates.len() > MOST_FILES_TOUCHED {
                return Ok(false);
            }
            let path = &self.nested_repository(path).unwrap_or_else(|| path.clone());
            let is_rule = matches!(path.name(), ".gitignore" | ".gitattributes" | ".git")
                || ambit_core::lang::litter::FOLDER_MARKERS.contains(&path.name());
            if is_rule && self.may_have_changed_rules(path)? {
                return Ok(false);
            }
            candidates.extend(self.objects.files_under(self.head.commit.as_ref(), path)?);
            for known in [&self.disk, &self.base.overlay] {
                let from_here = known.range(path.clone()..).map(|(known, _)| known);
                let same_start = from_here.take_while(|known| known.as_str().starts_with(path.as_str()));
                candidates.extend(same_start.filter(|known| known.is_within(path.as_str())).cloned());
            }
            if self.is_tracked(path)? {
                candidates.insert(path.clone());
            }
            self.collect_untracked(path, &mut candidates)?;
        }
        if candidates.len() > MOST_FILES_TOUCHED {
            return Ok(false);
        }
        self.probe(candidates).map(|()| true)
    }

    /// The submodule or other repository that holds `path`. It changes as a whole.
    pub(super) fn nested_repository(&self, path: &RepoPath) -> Option<RepoPath> {
        path.folders().filter(|folder| !folder.is_root() && self.repo.file(folder).join(".git").exists()).last()
    }

    fn may_have_changed_rules(&mut self, rule_file: &RepoPath) -> Result<bool> {
        let outer = rule_file.parent().and_then(|folder| folder.parent()).unwrap_or_default();
        Ok(outer.is_root() || !self.is_left_out(&outer, true)?)
    }

    /// Adds the files at or under `path` that no rule leaves out.
    fn collect_untracked(&mut self, path: &RepoPath, files: &mut BTreeSet<RepoPath>) -> Result<()> {
        let Ok(meta) = self.repo.file(path).symlink_metadata() else { return Ok(()) };
        if !meta.is_dir() && path.is_ambit_file() {
            return Ok(());
        }
        if self.is_left_out(path, meta.is_dir())? {
            self.left_out.insert(path.clone());
            return Ok(());
        }
        let mut pending = vec![(path.clone(), meta.is_dir())];
        while let Some((path, is_folder)) = pending.pop() {
            let is_submodule = self.in_head(&path)?.is_some_and(|entry| entry.mode == Mode::Submodule);
            if !is_folder || is_submodule || self.repo.file(&path).join(".git").exists() {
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
                if !is_folder && child.is_ambit_file() {
                    continue;
                }
                if self.leaves_out(&child, is_folder)? {
                    self.left_out.insert(child);
                } else {
                    pending.push((child, is_folder));
                }
            }
        }
        Ok(())
    }

    /// Whether a change to `path` would count, whether or not there is such a file yet.
    pub fn counts(&mut self, path: &RepoPath) -> Result<bool> {
        let is_known = self.is_tracked(path)? || self.base.overlay.contains_key(path);
        Ok(!path.is_ambit_file() && (is_known || !self.is_left_out(path, false)?))
    }

    /// The folders at and under `top` in which a change can count.
    pub fn folders_to_watch(&mut self, top: &RepoPath) -> Result<Vec<RepoPath>> {
        let mut folders = vec![];
        let mut pending = vec![(top.clone(), !top.is_root() && self.is_left_out(top, true)?)];
        while let Some((folder, is_left_out)) = pending.pop() {
            let holds_tracked = |tree: &mut Self| -> Result<bool> {
                let is_staged = tree.staged.iter().any(|path| path.is_within(folder.as_str()));
                Ok(is_staged || tree.objects.has_folder(tree.head.commit.as_ref(), &folder)?)
            };
            if folder.name() == ".git" || (is_left_out && !folder.is_in_ambit_dir() && !holds_tracked(self)?) {
                continue;
            }
            for (name, _) in disk::children(&self.repo.file(&folder)).into_iter().filter(|(_, is_folder)| *is_folder) {
                let child = folder.join(name.as_str());
                let is_left_out = is_left_out || self.leaves_out(&child, true)?;
                pending.push((child, is_left_out));
            }
            folders.push(folder);
        }
        Ok(folders)
    }
}
