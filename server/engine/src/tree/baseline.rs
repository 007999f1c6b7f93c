//! Takes a task's baseline, and brings it up to date when the task pauses and resumes.

use super::WorkTree;
use super::attribution::{Base, DETACHED, REFLOG_ENTRIES};
use crate::disk::{self, MAX_COMPARED_BYTES, Stamp};
use crate::error::Result;
use crate::git::Repo;
use crate::git::{Head, records};
use ambit_core::basics::change::{Change, Entry, RecordedChange};
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling;
use ambit_core::decide::{Beginning, others_changes};
use ambit_core::lang::role;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Baseline, Blobs, Overlay};
use ambit_core::stored::record::{Body, Handoff};
use ambit_core::survey::history;
use ambit_core::survey::offer::{Offer, Tracking};
use ambit_core::survey::scope::{Reach, Scope};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl WorkTree {
    /// What differs from the commit `from` (by default HEAD) and is no other task's work.
    pub fn unowned_changes(
        &mut self,
        project: &Project,
        task: &TaskId,
        from: Option<&ObjectId>,
    ) -> Result<BTreeMap<RepoPath, Change>> {
        let from = from.or(self.head.commit.as_ref()).cloned();
        let mut changes = self.objects.diff(from.as_ref(), self.head.commit.as_ref())?;
        for (path, after) in self.disk.clone() {
            if !self.is_by_product(project, &path, &after)? && !self.overlooked.contains(&path) {
                changes.insert(path.clone(), Change { before: self.objects.entry(from.as_ref(), &path)?, after });
            }
        }
        let owned = others_changes(project, task, |stored, recorded| {
            let Some(change) = changes.get(&recorded.path) else { return false };
            match stored.body() {
                Body::Receipt(_) if recorded.change.after != change.after => {
                    self.objects.entry(from.as_ref(), &stored.path()).is_ok_and(|record| record.is_none())
                }
                body => !matches!(body, Body::Drop(_)),
            }
        });
        for (path, theirs) in owned {
            let change = changes.get_mut(path).expect("only changed paths were admitted");
            let is_just_theirs = theirs.iter().any(|theirs| theirs.after == change.after);
            change.before = if is_just_theirs {
                change.after.clone()
            } else {
                base::advance(&change.before, &change.after, &theirs, &mut self.objects.of_file(path))
            };
        }
        changes.retain(|_, change| change.before != change.after);
        Ok(changes)
    }

    /// The work tree as it is, less what the task adopts: unowned changes inside its scope, and its
    /// `earlier` work. Returns the adopted paths too.
    pub fn take_baseline(
        &mut self,
        project: &Project,
        beginning: &Beginning,
        from: Option<&ObjectId>,
        earlier: Option<&Handoff>,
    ) -> Result<(Baseline, Vec<RepoPath>)> {
        let mut overlay = Overlay::new();
        for (path, entry) in self.disk.clone() {
            if !self.is_by_product(project, &path, &entry)? {
                overlay.insert(path, entry);
            }
        }
        let unowned = self.unowned_changes(project, &beginning.task, from)?;
        let (mut scope, mut unoffered) = (beginning.scope.clone(), BTreeSet::new());
        scope.note_changed(unowned.keys());
        for (path, change) in &unowned {
            let is_earlier_work = earlier.is_some_and(|work| work.changes.iter().any(|it| it.path == *path));
            let is_offered = is_earlier_work || self.is_offered(&beginning.offer, path)?;
            let base = match scope.reach(path) {
                Reach::Whole if is_offered || !beginning.offer.ships => change.before.clone(),
                Reach::Symbols(_) => self.without_own_edits(&scope, path, change),
                Reach::Whole | Reach::Nothing => change.after.clone(),
            };
            let stays_in_base = base != change.before;
            let is_shared_anyway = project.is_part_of_a_plan(path) || role::is_shared_notes(path);
            if self.disk.contains_key(path) && (stays_in_base || !is_offered) && !is_shared_anyway {
                unoffered.insert(path.clone());
            }
            if base != change.after {
                overlay.insert(path.clone(), base);
            }
        }
        // All that differs from a ref is adopted already, so only work that the ref has is still to be undone.
        let is_undone = from.is_some() && !self.has_work_of(from, project, &beginning.task)?;
        for recorded in earlier.into_iter().filter(|_| !is_undone).flat_map(|work| &work.changes) {
            let so_far = overlay.get(&recorded.path).cloned().map_or_else(|| self.in_head(&recorded.path), Ok)?;
            // Work that was never committed has just been adopted whole, and is undone already.
            if so_far != recorded.change.before {
                let undone =
                    base::apply(&recorded.change.reversed(), &so_far, &mut self.objects.of_file(&recorded.path));
                overlay.insert(
                    recorded.path.clone(),
                    undone.unwrap_or_else(|_| if from.is_some() { so_far } else { recorded.change.before.clone() }),
                );
            }
        }
        let mut adopted = vec![];
        for (path, entry) in std::mem::take(&mut overlay) {
            adopted.extend((earlier.is_none() && entry != self.on_disk(&path)?).then(|| path.clone()));
            if entry != self.in_head(&path)? {
                overlay.insert(path, entry);
            }
        }
        self.keep(overlay.iter())?;
        let branches = self.repo.branches()?;
        let permissions = self.restricted_permissions(overlay.keys());
        let baseline = Baseline {
            commit: self.head.commit.clone(),
            overlay,
            is_from_ref: from.is_some(),
            ignore_rules: self.untracked_ignore_rules()?,
            branch: self.head.branch.clone(),
            other_branches: branches.keys().filter(|name| self.head.branch.as_ref() != Some(name)).cloned().collect(),
            tips: branches.into_values().chain(self.repo.remote_tips()?).collect(),
            reflog_mark: self.repo.reflog(1)?.pop().map(|entry| entry.mark),
            suspects: self.suspects()?,
            unoffered,
            permissions,
            ..Baseline::default()
        };
        Ok((baseline, adopted))
    }

    fn has_work_of(&mut self, commit: Option<&ObjectId>, project: &Project, task: &TaskId) -> Result<bool> {
        for stored in project.ledger.about_task(task).iter().filter(|stored| stored.body().work().is_some()) {
            if self.objects.entry(commit, &stored.path())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is committed, or gone, has nothing to give away.
    fn is_offered(&mut self, offer: &Offer, path: &RepoPath) -> Result<bool> {
        if !matches!(self.disk.get(path), Some(Some(_))) {
            return Ok(true);
        }
        let tracking = match self.in_head(path)? {
            Some(_) => Tracking::Committed,
            None if self.staged.contains(path) => Tracking::Added,
            None => Tracking::Untracked,
        };
        Ok(offer.covers(path, tracking))
    }

    fn without_own_edits(&mut self, scope: &Scope, path: &RepoPath, change: &Change) -> Option<Entry> {
        let (Some(after), Some((old, new))) = (&change.after, self.texts(path, change)) else {
            return change.after.clone();
        };
        let base = scope.without_own_edits(path, &old, &new);
        if base == old {
            return change.before.clone();
        } else if base == new {
            return change.after.clone();
        }
        let stored =
            change.before.as_ref().and_then(|entry| self.objects.of_file(path).read(&entry.id)).unwrap_or_default();
        Some(Entry { mode: after.mode, id: self.objects.of_file(path).add(spelling::respell(&stored, &base)) })
    }

    /// Git compares a file's change time in whole seconds, so it can miss an edit that keeps the
    /// size and modification time of a file that was staged within this very second.
    fn suspects(&self) -> Result<BTreeSet<RepoPath>> {
        if Stamp::at(&self.repo.git_dir().join("index")).is_none_or(|index| index.age_seconds() > 1) {
            return Ok(BTreeSet::new());
        }
        let is_suspect = |path: &RepoPath| {
            Stamp::at(&self.repo.file(path)).is_some_and(|it| it.is_backdated() && it.age_seconds() <= 1)
        };
        Ok(records(&self.repo.git(&["ls-files", "-z"]).bytes()?).map(RepoPath::from_bytes).filter(is_suspect).collect())
    }

    /// Stores the given contents privately, where they are not committed.
    pub fn keep<'a>(&mut self, entries: impl Iterator<Item = (&'a RepoPath, &'a Option<Entry>)>) -> Result<()> {
        let entries: Vec<(&RepoPath, &Entry)> =
            entries.filter_map(|(path, entry)| Some((path, entry.as_ref()?))).collect();
        let is_on_disk = |(path, entry): &&(&RepoPath, &Entry)| {
            let is_small = || {
                self.repo
                    .file(path)
                    .symlink_metadata()
                    .is_ok_and(|meta| meta.is_file() && meta.len() <= MAX_COMPARED_BYTES)
            };
            self.disk.get(*path).is_some_and(|disk| disk.as_ref() == Some(entry))
                && is_small()
                && disk::is_readable(&self.repo.file(path))
        };
        let files: Vec<&RepoPath> = entries.iter().filter(is_on_disk).map(|(path, _)| *path).collect();
        self.objects.keep_files(&files, false)?;
        self.objects.keep_made(entries.iter().map(|(_, entry)| &entry.id))
    }

    /// The baseline, with what only this moment can tell about whose commits are whose.
    pub fn baseline_at_pause(&self, baseline: &Baseline) -> Baseline {
        let mut baseline = baseline.clone();
        baseline.own_commits.extend(self.base.own_commits.iter().cloned());
        if self.base.suspension.is_none() && self.head.branch != baseline.branch {
            baseline.later_branches.extend(self.head.branch.clone());
        }
        baseline
    }

    /// While another branch is checked out, the task's changes as its own branch has them.
    pub fn committed_at_home(&mut self, project: &Project, baseline: &Baseline) -> Result<Vec<RecordedChange>> {
        let commit = baseline
            .branch
            .as_ref()
            .map(|branch| self.repo.resolve_commit(&format!("refs/heads/{branch}")))
            .transpose()?
            .flatten();
        let Some(tip) = commit else { return Ok(vec![]) };
        let home = Head { commit: Some(tip.clone()), branch: baseline.branch.clone(), operation: None };
        let base = Base::of(&self.repo, &mut self.objects, &self.settings, &home, baseline, project)?;
        if base.suspension.is_some() {
            return Ok(vec![]);
        }
        let mut changes = vec![];
        for (path, change) in self.objects.diff(baseline.commit.as_ref(), Some(&tip))? {
            if let Some(before) = base.overlay.get(&path).cloned() {
                changes.push(RecordedChange { path, change: Change { before, ..change }, lines: None });
            }
        }
        Ok(changes)
    }

    /// The baseline for going on where HEAD now is. After a pause, the branches that were made
    /// meanwhile belong to other work, and so do other tasks' changes.
    pub fn resume(
        repo: &Repo,
        project: &Project,
        task: &TaskId,
        earlier: &Arc<Baseline>,
        was_paused: bool,
    ) -> Result<Baseline> {
        let tree = Self::open(repo, project, Some(earlier.clone()))?;
        let mut baseline = (**earlier).clone();
        if tree.base.suspension.is_some() {
            let here = tree.head.branch.clone().unwrap_or_else(|| DETACHED.to_owned());
            baseline.other_branches.remove(&here);
            baseline.later_branches.insert(here);
            baseline.was_moved = true;
        } else if tree.head.branch != baseline.branch {
            baseline.later_branches.extend(tree.head.branch.clone());
        }
        if !was_paused {
            return Ok(baseline);
        }
        let reflog = repo.reflog(REFLOG_ENTRIES)?;
        let since_start = reflog.iter().take_while(|entry| Some(&entry.mark) != earlier.reflog_mark.as_ref());
        let visited =
            since_start.filter_map(|entry| history::checkout(&entry.message)).map(|(left, _)| left.to_owned());
        let names = repo.branches()?.into_keys().chain(visited.filter(|name| ObjectId::parse(name).is_none()));
        let others: Vec<String> = names.filter(|name| !baseline.is_own_branch(name)).collect();
        baseline.other_branches.extend(others);

        let mut tree = Self::scan_against(repo, project, Some(Arc::new(baseline.clone())))?;
        let changes = tree.changes(project)?.0;
        let theirs = others_changes(project, task, |stored, recorded| {
            changes.contains_key(&recorded.path)
                && tree.objects.entry(earlier.commit.as_ref(), &stored.path()).is_ok_and(|it| it.is_none())
        });
        for (path, theirs) in theirs {
            let Change { before, after } = changes[path].clone();
            let moved = base::advance(&before, &after, &theirs, &mut tree.objects.of_file(path));
            if moved != before {
                tree.keep([(path, &before), (path, &moved)].into_iter())?;
                baseline.moves.push((path.clone(), Change { before, after: moved }));
            }
        }
        Ok(baseline)
    }
}
