//! A work tree and its history in memory, for the tests of the rules that ask about them.
//!
//! A blob's id spells its content and a commit's id its name, so nothing has to be hashed.

use super::comparison::{Base, BaseSide, Comparison, DiskSide};
use super::facts::{Commits, Disk, History, PathKind};
use super::history::{Commit, ReflogEntry};
use super::scope::Scope;
use crate::authored::config::Config;
use crate::basics::change::{Change, Entry, Mode};
use crate::basics::files::Files;
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::lang::litter;
use crate::stored::base::{Baseline, Blobs};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;

type Sure<T> = Result<T, Infallible>;

pub struct SampleTree {
    pub git: SampleGit,
    pub head: ObjectId,
    pub disk_side: DiskSide,
    pub disk: SampleDisk,
    pub base: Base,
    baseline: Option<Baseline>,
}

#[derive(Clone, Default)]
pub struct SampleGit {
    pub branches: BTreeMap<String, ObjectId>,
    /// Parents come first.
    commits: Vec<Commit>,
    trees: BTreeMap<ObjectId, BTreeMap<RepoPath, Entry>>,
    reflog: Vec<ReflogEntry>,
}

/// The files that were written since the commit, and the paths that each set of ignore rules matches.
#[derive(Default)]
pub struct SampleDisk {
    pub ignored_now: BTreeSet<RepoPath>,
    pub ignored_at_base: BTreeSet<RepoPath>,
    texts: BTreeMap<RepoPath, String>,
}

struct SpeltBlobs;

pub fn path(name: &str) -> RepoPath {
    RepoPath::known(name)
}

pub fn paths(names: &[&str]) -> BTreeSet<RepoPath> {
    names.iter().map(|name| path(name)).collect()
}

pub fn id(text: &str) -> ObjectId {
    ObjectId::from_raw(text.as_bytes())
}

pub fn file(text: &str) -> Option<Entry> {
    Some(Entry { mode: Mode::File, id: id(text) })
}

pub fn edit(before: &str, after: &str) -> Change {
    Change { before: file(before), after: file(after) }
}

pub fn scope(files: &[&str]) -> Scope {
    Scope::new(&files.iter().map(|pattern| (*pattern).to_owned()).collect(), &Config::default())
}

impl SampleTree {
    /// It has one commit, `start`, and no task has the focus.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let mut git = SampleGit::default();
        let head = git.commit("start", &[], files);
        Self {
            git,
            head,
            disk_side: DiskSide::default(),
            disk: SampleDisk::default(),
            base: Base::default(),
            baseline: None,
        }
    }

    /// It has one commit, `start`, from which a task has started.
    pub fn started(files: &[(&str, &str)]) -> Self {
        let baseline = Baseline { commit: Some(id("start")), ..Baseline::default() };
        Self { baseline: Some(baseline), ..Self::committed(files) }
    }

    pub fn baseline(&mut self) -> &mut Baseline {
        self.baseline.as_mut().expect("a task has started")
    }

    pub fn write(&mut self, name: &str, text: &str) {
        self.disk_side.overlay.insert(path(name), file(text));
        self.disk.texts.insert(path(name), text.to_owned());
    }

    pub fn compare(&mut self) -> Comparison<'_, SampleGit, &SampleDisk> {
        let baseline = self.baseline.as_ref();
        let base_side = BaseSide { commits: &mut self.git, head: Some(&self.head), baseline, base: &self.base };
        Comparison { base_side, disk_side: &self.disk_side, disk: &self.disk }
    }
}

impl SampleGit {
    /// The commit has its first parent's files, with `files` written over them.
    pub fn commit(&mut self, name: &str, parents: &[&str], files: &[(&str, &str)]) -> ObjectId {
        let parents: Vec<ObjectId> = parents.iter().map(|parent| id(parent)).collect();
        let mut tree = self.tree(parents.first());
        for (name, text) in files {
            tree.insert(path(name), Entry { mode: Mode::File, id: id(text) });
        }
        self.trees.insert(id(name), tree);
        self.commits.push(Commit { id: id(name), parents, committer: String::new() });
        id(name)
    }

    /// Adds an entry to HEAD's reflog. Its message is its mark too.
    pub fn log(&mut self, commit: &str, message: &str) {
        self.reflog.insert(0, ReflogEntry { commit: id(commit), mark: message.into(), message: message.into() });
    }

    fn tree(&self, commit: Option<&ObjectId>) -> BTreeMap<RepoPath, Entry> {
        commit.map(|commit| self.trees[commit].clone()).unwrap_or_default()
    }

    /// The tips, with all their ancestors.
    fn reach<'a>(&self, tips: impl IntoIterator<Item = &'a ObjectId>) -> BTreeSet<ObjectId> {
        let mut reached: BTreeSet<ObjectId> = tips.into_iter().cloned().collect();
        for commit in self.commits.iter().rev() {
            if reached.contains(&commit.id) {
                reached.extend(commit.parents.iter().cloned());
            }
        }
        reached
    }
}

impl Commits for SampleGit {
    type Error = Infallible;

    fn entry(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Sure<Option<Entry>> {
        Ok(self.tree(commit).remove(path))
    }

    fn has_folder(&mut self, commit: Option<&ObjectId>, folder: &RepoPath) -> Sure<bool> {
        Ok(self.tree(commit).keys().any(|path| path.folders().any(|outer| outer == *folder)))
    }

    fn diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Sure<BTreeMap<RepoPath, Change>> {
        let old = self.tree(from);
        let new = self.tree(to);
        let mut changes = BTreeMap::new();
        for path in old.keys().chain(new.keys()) {
            if old.get(path) != new.get(path) && !path.is_ambit_file() {
                changes.insert(path.clone(), Change { before: old.get(path).cloned(), after: new.get(path).cloned() });
            }
        }
        Ok(changes)
    }

    fn of_file<'a>(&'a mut self, _: &'a RepoPath) -> impl Blobs {
        SpeltBlobs
    }
}

impl History for SampleGit {
    type Error = Infallible;

    fn reflog(&self) -> Sure<Vec<ReflogEntry>> {
        Ok(self.reflog.clone())
    }

    fn branches(&self) -> Sure<BTreeMap<String, ObjectId>> {
        Ok(self.branches.clone())
    }

    fn is_shallow(&self) -> bool {
        false
    }

    fn has_history(&self, start: &ObjectId, _: Option<&ObjectId>) -> Sure<bool> {
        Ok(self.trees.contains_key(start))
    }

    fn contains(&self, commit: &ObjectId, ancestor: &ObjectId) -> Sure<bool> {
        Ok(self.reach([commit]).contains(ancestor))
    }

    fn merge_bases(&self, commit: &ObjectId, others: &[ObjectId]) -> Sure<Vec<ObjectId>> {
        let common = &self.reach([commit]) & &self.reach(others);
        let latest = self.commits.iter().rfind(|commit| common.contains(&commit.id));
        Ok(latest.iter().map(|commit| commit.id.clone()).collect())
    }

    fn commits(&self, tip: &ObjectId, since: Option<&ObjectId>) -> Sure<Vec<Commit>> {
        let new = self.commits_not_in(tip, since.into_iter())?;
        Ok(self.commits.iter().filter(|commit| new.contains(&commit.id)).cloned().collect())
    }

    fn commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
    ) -> Sure<BTreeSet<ObjectId>> {
        Ok(&self.reach([tip]) - &self.reach(others))
    }

    fn unpushed_commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
        branches: &BTreeSet<String>,
    ) -> Sure<BTreeSet<ObjectId>> {
        let on_branches = self.reach(branches.iter().filter_map(|name| self.branches.get(name)));
        Ok(&self.commits_not_in(tip, others)? - &on_branches)
    }
}

impl Disk for &SampleDisk {
    fn bytes(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.text(path).map(String::into_bytes)
    }

    fn gitignore(&self, folder: &RepoPath) -> String {
        self.text(&folder.join(".gitignore")).unwrap_or_default()
    }

    fn has_tool_marker(&self, folder: &RepoPath) -> bool {
        litter::FOLDER_MARKERS.iter().any(|marker| self.texts.contains_key(&folder.join(marker)))
    }

    fn is_linked_work_tree(&self, _: &RepoPath) -> bool {
        false
    }

    fn is_ignored_now(&mut self, path: &RepoPath, _: PathKind) -> bool {
        self.ignored_now.contains(path)
    }

    fn is_ignored_at_base<C: Commits>(
        &mut self,
        _: &mut BaseSide<C>,
        path: &RepoPath,
        _: PathKind,
    ) -> Result<bool, C::Error> {
        Ok(self.ignored_at_base.contains(path))
    }
}

impl Files for SampleDisk {
    fn text(&self, path: &RepoPath) -> Option<String> {
        self.texts.get(path).cloned()
    }

    fn children(&self, folder: &RepoPath) -> Vec<(RepoPath, bool)> {
        let all: BTreeSet<RepoPath> = self.texts.keys().flat_map(|file| file.folders().chain([file.clone()])).collect();
        let inside = all.iter().filter(|child| child.parent().as_ref() == Some(folder));
        inside.map(|child| (path(child.name()), !self.texts.contains_key(child))).collect()
    }
}

impl Blobs for SpeltBlobs {
    fn read(&mut self, id: &ObjectId) -> Option<Arc<[u8]>> {
        Some(id.to_raw().into())
    }

    fn add(&mut self, content: Vec<u8>) -> ObjectId {
        ObjectId::from_raw(&content)
    }
}
