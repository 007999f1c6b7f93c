//! Finds what differs from HEAD: in the whole work tree, or at the paths of watch events.

use super::facts::DiskReader;
use super::probe::{Hashed, Probe};
use super::{WorkTree, nested};
use crate::disk::{self, Stamp};
use crate::error::{Error, Result};
use crate::git::cache::{keep_cached, recall_cached};
use crate::git::{Hints, Objects, PendingHints, Repo, Settings};
use crate::moment::Moment;
use ambit_core::basics::change::Mode;
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use ambit_core::stored::base::{Baseline, Overlay};
use ambit_core::survey::comparison::{BaseSide, DiskSide};
use ambit_core::survey::facts::PathKind;
use ambit_core::survey::left_out;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread;

/// Past this many files, asking git is quicker than reading each one.
const MOST_FILES_TOUCHED: usize = 1000;
const MOST_TRIES: usize = 3;

/// Walks the disk for the paths that may have changed, and brings the disk side up to date with them.
pub struct Scanner<'a> {
    pub(super) settings: &'a Settings,
    pub(super) base_side: BaseSide<'a, Objects>,
    pub(super) disk: DiskReader<'a>,
    pub(super) disk_side: &'a mut DiskSide,
    pub(super) left_out: &'a mut BTreeSet<RepoPath>,
    pub(super) hashed: &'a mut Hashed,
}

pub(super) fn against(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<WorkTree> {
    while_opening(repo, Hashed::default(), || WorkTree::open(repo, project, baseline.clone()))
}

pub(super) fn while_loading(
    repo: &Repo,
    hashed: Hashed,
    load: impl Fn() -> Result<Project>,
) -> Result<(Project, WorkTree)> {
    let mut loaded = None;
    let tree = while_opening(repo, hashed, || {
        let project = loaded.insert(load()?);
        WorkTree::open(repo, project, project.baseline())
    })?;
    Ok((loaded.expect("the tree was opened for a project"), tree))
}

/// Runs `open` while git lists the files that may differ from HEAD, and then looks at those.
pub(super) fn while_opening(
    repo: &Repo,
    hashed: Hashed,
    mut open: impl FnMut() -> Result<WorkTree>,
) -> Result<WorkTree> {
    for _ in 0..MOST_TRIES {
        let moment = Moment::now();
        let pending = PendingHints::start(repo)?;
        let (opened, hints) = thread::scope(|scope| {
            let gathering = scope.spawn(|| pending.finish(overlooked_files(repo)));
            let opened = open();
            (opened, gathering.join().expect("gathering hints does not panic"))
        });
        let mut tree = opened?;
        let hints = hints?;
        if hints.head == tree.head.commit {
            tree.scanned_at = Some(moment);
            tree.hashed = hashed;
            tree.scanner().follow(hints)?;
            return Ok(tree);
        }
    }
    Err(Error::failed("HEAD keeps moving while Ambit reads the work tree.", "Try again when git has finished."))
}

/// Git has to list its whole index to tell. That there are none is kept for as long as the index is the same.
fn overlooked_files(repo: &Repo) -> Result<BTreeSet<RepoPath>> {
    const NAME: &str = "index-with-nothing-overlooked";
    let index = Stamp::at(&repo.git_dir().join("index")).filter(Stamp::is_settled);
    if index.is_some() && recall_cached(repo, NAME) == index {
        return Ok(BTreeSet::new());
    }
    let files = repo.overlooked_files()?;
    if let Some(index) = index
        && files.is_empty()
    {
        keep_cached(repo, NAME, &index);
    }
    Ok(files)
}

impl Scanner<'_> {
    /// Takes in changes at `paths`, any of which may be a folder that came or went. False means
    /// that only a new scan can tell what they did.
    pub fn touch(&mut self, paths: &BTreeSet<RepoPath>) -> Result<bool> {
        let mut candidates = BTreeSet::new();
        for path in paths.iter().filter(|path| !path.is_ambit_file()) {
            if path.is_root() || candidates.len() > MOST_FILES_TOUCHED {
                return Ok(false);
            }
            let path = &nested::repository_holding(self.disk.repo, path).unwrap_or_else(|| path.clone());
            if self.may_have_changed_rules(path)? {
                return Ok(false);
            }
            candidates.extend(self.base_side.commits.files_under(self.base_side.head, path)?);
            candidates.extend(paths_within(&self.disk_side.overlay, path).cloned());
            candidates.extend(paths_within(&self.base_side.base.overlay, path).cloned());
            if self.disk_side.is_tracked(&mut self.base_side, path)? {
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
            for (name, is_folder) in disk::children(&self.disk.repo.file(&folder)) {
                if is_folder {
                    let child = folder.join(name.as_str());
                    let is_child_left_out = is_left_out || self.is_itself_left_out(&child, PathKind::Folder)?;
                    pending.push((child, is_child_left_out));
                }
            }
            folders.push(folder);
        }
        Ok(folders)
    }

    /// A digest that changes whenever the folders that need watching may have.
    pub fn rules_digest(&self) -> Digest {
        let folders: BTreeSet<RepoPath> = self.known_beside_head().filter_map(RepoPath::parent).collect();
        Digest::of(&(self.base_side.head, self.settings.excludes(), folders))
    }

    fn follow(&mut self, hints: Hints) -> Result<()> {
        self.disk_side.staged = hints.modified;
        self.disk_side.overlooked = hints.overlooked;
        if self.settings.is_sparse {
            // Git itself clears the bit of a file that is present in a sparse checkout.
            self.disk_side.overlooked.retain(|path| self.disk.repo.file(path).exists());
        }
        let mut candidates: BTreeSet<RepoPath> =
            self.disk_side.staged.union(&self.disk_side.overlooked).cloned().collect();
        if let Some(baseline) = self.base_side.baseline {
            candidates.extend(baseline.suspects.iter().cloned());
        }
        for path in self.base_side.base.overlay.keys() {
            if self.base_side.in_head(path)?.is_none() {
                candidates.insert(path.clone());
            }
        }
        // Git does not list a new folder that has taken the name of a tracked file.
        let replaced: Vec<RepoPath> =
            self.disk_side.staged.iter().filter(|path| self.disk.repo.file(path).is_dir()).cloned().collect();
        for path in hints.untracked.iter().chain(&replaced) {
            self.collect_untracked(path, &mut candidates)?;
        }
        self.probe(candidates)?;
        self.hashed
            .retain(|path| self.disk_side.overlay.contains_key(path) || self.disk_side.overlooked.contains(path));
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
        let Ok(meta) = self.disk.repo.file(top).symlink_metadata() else { return Ok(()) };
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
            if kind == PathKind::File || self.is_submodule(&path)? || nested::is_repository(self.disk.repo, &path) {
                files.insert(path);
                continue;
            }
            let Ok(children) = disk::list(&self.disk.repo.file(&path)) else {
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
                if self.is_itself_left_out(&child, kind)? {
                    self.left_out.insert(child);
                } else {
                    pending.push((child, kind));
                }
            }
        }
        Ok(())
    }

    fn holds_tracked_files(&mut self, folder: &RepoPath) -> Result<bool> {
        let has_known = self.known_beside_head().any(|path| path.is_within(folder.as_str()));
        Ok(has_known || self.base_side.head_has_folder(folder)?)
    }

    /// The files that count even where they are ignored, and that HEAD may lack: the index's and the base's.
    fn known_beside_head(&self) -> impl Iterator<Item = &RepoPath> {
        self.disk_side.staged.iter().chain(self.base_side.base.overlay.keys())
    }

    fn is_submodule(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.base_side.in_head(path)?.is_some_and(|entry| entry.mode == Mode::Submodule))
    }

    fn is_left_out(&mut self, path: &RepoPath, kind: PathKind) -> Result<bool> {
        left_out::is_left_out(&mut self.base_side, &mut self.disk, path, kind)
    }

    fn is_itself_left_out(&mut self, path: &RepoPath, kind: PathKind) -> Result<bool> {
        left_out::is_itself_left_out(&mut self.base_side, &mut self.disk, path, kind)
    }

    fn probe(&mut self, paths: BTreeSet<RepoPath>) -> Result<()> {
        let Self { settings, base_side, disk, disk_side, hashed, .. } = self;
        Probe { repo: disk.repo, settings, base_side, disk_side, hashed }.read(paths)
    }
}

/// The overlay's paths that are `top` or under it.
fn paths_within<'a>(overlay: &'a Overlay, top: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
    let from_top = overlay.range(top.clone()..).map(|(path, _)| path);
    let same_start = from_top.take_while(|path| path.as_str().starts_with(top.as_str()));
    same_start.filter(|path| path.is_within(top.as_str()))
}
