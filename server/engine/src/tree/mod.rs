//! The work tree, seen against HEAD and against a task's base.
//!
//! A [`WorkTree`] holds what a scan found, and says what each path holds. It lends itself out in two forms: a `Scanner`
//! brings it up to date, and the core's rules read it as a `Comparison`. The public modules here gather whatever else
//! those rules need.

pub mod baseline;
pub mod changes;
pub mod checkout;
pub mod open_file;
pub mod overwrite;
pub mod record;
pub mod resume;
pub mod stored_texts;
pub mod survey;

mod facts;
mod history;
mod ignore;
mod index;
mod judge;
mod memory;
mod nested;
mod probe;
mod running;
mod scan;

pub use ambit_core::survey::facts::PathKind;
pub use facts::may_be_left_out;
pub use index::staged_changes;
pub use running::RunningMark;
pub(crate) use scan::Scanner;

use crate::error::Result;
use crate::git::{Head, Objects, Repo, Settings};
use crate::moment::Moment;
use crate::store::Store;
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::stored::base::{Baseline, Overlay};
use ambit_core::survey::comparison::{Base, BaseSide, Comparison, DiskSide};
use ambit_core::survey::history::commits_written_since;
use ambit_core::survey::left_out;
use facts::DiskReader;
use memory::Memory;
use probe::Hashed;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

/// How many moves of HEAD one command is taken to make at most.
const RECENT_MOVES: usize = 100;

pub struct WorkTree {
    repo: Repo,
    pub settings: Settings,
    pub head: Head,
    pub objects: Objects,
    /// Where the task in focus started. Without one, the base is HEAD.
    baseline: Option<Arc<Baseline>>,
    base: Base,
    disk_side: DiskSide,
    /// The outermost of the untracked paths that no change counts in.
    left_out: BTreeSet<RepoPath>,
    ignore: ignore::Rules,
    hashed: Hashed,
    scanned_at: Option<Moment>,
    /// What the last survey worked out. It is kept here so that a new scan forgets it.
    memory: Memory,
}

impl WorkTree {
    /// Looks at the whole work tree, against the base of the task in focus.
    pub fn scan(repo: &Repo, project: &Project) -> Result<Self> {
        scan::against(repo, project, project.baseline())
    }

    /// Looks at the whole work tree, with HEAD as its base even if a task has the focus.
    pub fn scan_against_head(repo: &Repo, project: &Project) -> Result<Self> {
        scan::against(repo, project, None)
    }

    /// Loads the project while git looks at the work tree, which takes longer.
    pub fn load_and_scan(store: &Store) -> Result<(Project, Self)> {
        Self::scan_while_loading(store.repo(), || store.load())
    }

    pub fn scan_while_loading(repo: &Repo, load: impl Fn() -> Result<Project>) -> Result<(Project, Self)> {
        scan::while_loading(repo, Hashed::default(), load)
    }

    /// Does what [`Self::rescan`] does, for the project as it now is, and returns that.
    pub fn rescan_while_loading(&mut self, store: &Store) -> Result<Project> {
        let (project, tree) = scan::while_loading(store.repo(), mem::take(&mut self.hashed), || store.load())?;
        *self = tree;
        Ok(project)
    }

    /// Looks again, without reading the files that have not changed since.
    pub fn rescan(&mut self, repo: &Repo, project: &Project) -> Result<()> {
        let hashed = mem::take(&mut self.hashed);
        *self = scan::while_opening(repo, hashed, || Self::open(repo, project, project.baseline()))?;
        Ok(())
    }

    /// A new scan for the same command, as after a run. The base must not have been set.
    pub fn scan_again(&self, project: &Project) -> Result<Self> {
        scan::while_opening(&self.repo, self.hashed.clone(), || self.reopen(project))
    }

    /// Does that, unless this scan was made just now and no command has been run since.
    pub fn scan_again_after_runs(&self, project: &Project) -> Result<Self> {
        if self.scanned_at.is_some_and(|moment| self.repo.is_fresh(moment)) {
            return self.twin(project);
        }
        self.scan_again(project)
    }

    /// The same as a new scan, if only what is at these paths matters.
    pub fn scan_again_at(&self, project: &Project, paths: &[RepoPath]) -> Result<Self> {
        let mut twin = self.twin(project)?;
        if twin.scanner().touch(&paths.iter().cloned().collect())? {
            return Ok(twin);
        }
        self.scan_again(project)
    }

    /// What this scan found, as [`Self::scan`] would give it. The base must not have been set yet.
    pub fn twin(&self, project: &Project) -> Result<Self> {
        if self.baseline != project.baseline() {
            return Self::scan(&self.repo, project);
        }
        let mut twin = self.reopen(project)?;
        if twin.head.commit != self.head.commit {
            return Self::scan(&self.repo, project);
        }
        twin.disk_side = self.disk_side.clone();
        twin.left_out = self.left_out.clone();
        twin.hashed = self.hashed.clone();
        twin.scanned_at = self.scanned_at;
        Ok(twin)
    }

    /// All that can be known without looking at the work tree's files.
    pub fn open(repo: &Repo, project: &Project, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        let mut tree = Self::open_at_head(repo, baseline)?;
        // During a scan, git's reader of objects gets ready while `git status` still runs.
        tree.objects.reader()?;
        tree.find_base(project)?;
        Ok(tree)
    }

    /// The same for the task in focus. The base is worked out again only if HEAD or the task's start has moved.
    fn reopen(&self, project: &Project) -> Result<Self> {
        let mut tree = Self::open_at_head(&self.repo, project.baseline())?;
        tree.objects.share(&self.objects);
        if tree.head == self.head && tree.baseline == self.baseline {
            tree.base = self.base.clone();
        } else {
            tree.find_base(project)?;
        }
        Ok(tree)
    }

    fn find_base(&mut self, project: &Project) -> Result<()> {
        if let Some(baseline) = &self.baseline {
            let journey = facts::journey(&self.repo, &self.settings, baseline, facts::position(&self.head));
            self.base = journey.base(&mut self.objects, project)?;
        }
        Ok(())
    }

    fn open_at_head(repo: &Repo, baseline: Option<Arc<Baseline>>) -> Result<Self> {
        let settings = Settings::read(repo)?;
        let head = repo.head()?;
        let objects = Objects::open(repo, &settings);
        let base = facts::position(&head).as_base();
        Ok(Self {
            repo: repo.clone(),
            ignore: ignore::Rules::new(&settings, baseline.as_deref()),
            settings,
            head,
            objects,
            baseline,
            base,
            disk_side: Default::default(),
            left_out: Default::default(),
            hashed: Default::default(),
            scanned_at: None,
            memory: Default::default(),
        })
    }

    /// The tree that committing `staged` would give, with the project as it would then be.
    pub fn of_commit(repo: &Repo, mut project: Project, staged: &Overlay) -> Result<(Project, Self)> {
        let mut tree = Self::open(repo, &project, project.baseline())?;
        tree.disk_side = index::as_disk_side(staged);
        index::read_into_project(&mut project, &mut tree.objects, staged);
        Ok((project, tree))
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn baseline(&self) -> Option<&Arc<Baseline>> {
        self.baseline.as_ref()
    }

    pub fn is_suspended(&self) -> bool {
        self.base.suspension.is_some()
    }

    pub fn in_base(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.compare().base_side.in_base(path)
    }

    pub fn on_disk(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.compare().on_disk(path)
    }

    pub fn is_tracked(&mut self, path: &RepoPath) -> Result<bool> {
        self.compare().is_tracked(path)
    }

    /// Whether a change to `path` would count, whether or not there is such a file yet.
    pub fn counts(&mut self, path: &RepoPath) -> Result<bool> {
        self.compare().counts(path)
    }

    /// Whether an untracked path, or a folder that holds it, is left out.
    pub fn is_left_out(&mut self, path: &RepoPath, kind: PathKind) -> Result<bool> {
        let Comparison { mut base_side, mut disk, .. } = self.compare();
        left_out::is_left_out(&mut base_side, &mut disk, path, kind)
    }

    /// The paths at which the disk differs from HEAD.
    pub fn uncommitted(&self) -> Vec<RepoPath> {
        self.disk_side.overlay.keys().cloned().collect()
    }

    /// The tracked files that git takes to differ from HEAD, with Ambit's own among them.
    pub fn modified(&self) -> &BTreeSet<RepoPath> {
        &self.disk_side.staged
    }

    pub fn left_out(&self) -> &BTreeSet<RepoPath> {
        &self.left_out
    }

    /// The text before and after a change that ends in what is on disk, if both sides are text.
    pub fn texts(&mut self, path: &RepoPath, change: &Change) -> Option<(String, String)> {
        self.compare().texts(path, change)
    }

    /// Makes a commit the base.
    pub fn set_base(&mut self, commit: Option<&ObjectId>) -> Result<()> {
        let since = self.objects.diff(commit, self.head.commit.as_ref())?;
        let overlay = since.into_iter().map(|(path, change)| (path, change.before)).collect();
        self.base = Base { overlay, ..Base::default() };
        Ok(())
    }

    /// Counts as changes what was written and committed here since HEAD was at `seen`.
    pub fn count_commits_written_since(&mut self, seen: Option<&ObjectId>) -> Result<()> {
        let reflog = self.repo.reflog(RECENT_MOVES)?;
        for (before, commit) in commits_written_since(&reflog, seen) {
            for (path, change) in self.objects.diff(before, Some(commit))? {
                self.base.overlay.entry(path).or_insert(change.before);
            }
        }
        Ok(())
    }

    /// Stops counting each untracked file unless it `is_claimed`, since the steps of a CI job leave files about.
    pub fn forget_untracked_unless(&mut self, is_claimed: impl Fn(&RepoPath) -> bool) -> Result<()> {
        for (path, entry) in mem::take(&mut self.disk_side.overlay) {
            if self.is_tracked(&path)? || is_claimed(&path) {
                self.disk_side.overlay.insert(path, entry);
            }
        }
        Ok(())
    }

    pub(crate) fn scanner(&mut self) -> Scanner<'_> {
        let Self { repo, settings, head, objects, baseline, base, disk_side, left_out, ignore, hashed, .. } = self;
        let base_side = BaseSide { commits: objects, head: head.commit.as_ref(), baseline: baseline.as_deref(), base };
        Scanner { settings, base_side, disk: DiskReader { repo, ignore }, disk_side, left_out, hashed }
    }

    fn recall_answer<T: DeserializeOwned>(&mut self, question: &Digest) -> Option<T> {
        self.memory.answers.as_mut()?.get(&self.repo, question)
    }

    fn compare(&mut self) -> Comparison<'_, Objects, DiskReader<'_>> {
        let Scanner { base_side, disk_side, disk, .. } = self.scanner();
        Comparison { base_side, disk_side, disk }
    }
}
