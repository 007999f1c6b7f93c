//! Merges other people's changes into a task's base, file by file and in memory.

use super::others::{changes_in, others_work};
use crate::basics::change::{Change, Entry};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::project::Project;
use crate::stored::base::{self, Baseline, Overlay};
use crate::survey::facts::{Commits, History};
use crate::survey::history::Commit;
use std::collections::BTreeSet;
use std::slice;

/// A base while it is worked out: an overlay on the starting commit.
pub struct MovingBase<'a, H, C> {
    history: &'a H,
    commits: &'a mut C,
    pub start: Option<&'a ObjectId>,
    overlay: Overlay,
    /// The latest commits that the base has taken in or passed over, with none of their ancestors.
    known: Vec<ObjectId>,
}

#[derive(Clone, Copy)]
pub enum OnConflict {
    TakeChange,
    KeepBase,
}

impl<'a, H: History, C: Commits<Error = H::Error>> MovingBase<'a, H, C> {
    pub fn at_start(history: &'a H, commits: &'a mut C, baseline: &'a Baseline) -> Self {
        let start = baseline.commit.as_ref();
        Self { history, commits, start, overlay: baseline.overlay.clone(), known: start.into_iter().cloned().collect() }
    }

    pub fn apply(&mut self, path: &RepoPath, change: &Change, on_conflict: OnConflict) -> Result<(), C::Error> {
        let old = self.get(path)?;
        let new = base::apply(change, &old, &mut self.commits.of_file(path)).unwrap_or_else(|_| match on_conflict {
            OnConflict::TakeChange => change.after.clone(),
            OnConflict::KeepBase => old,
        });
        self.overlay.insert(path.clone(), new);
        Ok(())
    }

    /// For a task that was moved to another branch, takes out the commits that only its first branch has.
    pub fn rewind_to_fork(&mut self, tip: &ObjectId) -> Result<(), C::Error> {
        let Some(start) = self.start else { return Ok(()) };
        let mut forks = self.history.merge_bases(tip, slice::from_ref(start))?;
        forks.truncate(1);
        self.apply_diff(Some(start), forks.first())?;
        self.known = forks;
        Ok(())
    }

    /// Merges in each foreign commit where the history does. The task's own commits count as
    /// ancestors, though their changes are left out: a colleague's commit on top of one brings in
    /// only its own lines. Returns the last foreign commit.
    pub fn take_in_foreign(
        &mut self,
        tip: &ObjectId,
        commits: &[Commit],
        own: &BTreeSet<ObjectId>,
    ) -> Result<Option<ObjectId>, C::Error> {
        let foreign: BTreeSet<&ObjectId> =
            commits.iter().map(|commit| &commit.id).filter(|id| !own.contains(id)).collect();
        let mut last_foreign = None;
        for commit in commits.iter().filter(|commit| own.contains(&commit.id)) {
            for parent in commit.parents.iter().filter(|parent| foreign.contains(parent)) {
                self.merge(parent, own)?;
                last_foreign = Some(parent);
            }
            self.known.retain(|known| !commit.parents.contains(known));
            self.known.push(commit.id.clone());
        }
        if foreign.contains(tip) {
            self.merge(tip, own)?;
            last_foreign = Some(tip);
        }
        Ok(last_foreign.cloned())
    }

    /// A rebase onto a rewritten upstream drops commits that the start had. Where a file is just as
    /// the new upstream has it, that is the upstream's doing.
    pub fn forget_dropped(&mut self, tip: &ObjectId, upstream: &ObjectId, baseline: &Baseline) -> Result<(), C::Error> {
        for path in self.commits.diff(self.start, Some(tip))?.into_keys() {
            if baseline.overlay.contains_key(&path) {
                continue;
            }
            let in_upstream = self.commits.entry(Some(upstream), &path)?;
            if in_upstream == self.commits.entry(Some(tip), &path)? {
                self.overlay.insert(path, in_upstream);
            }
        }
        Ok(())
    }

    /// Takes in the changes that were merged with the record of another task, such as one in a linked work tree.
    pub fn take_in_receipts(&mut self, head: Option<&ObjectId>, project: &Project) -> Result<(), C::Error> {
        let Some(task) = &project.journal.focus else { return Ok(()) };
        let start = self.start;
        let committed = self.commits.diff(start, head)?;
        let arrived = changes_in(others_work(project, task, self.commits, start, &committed), |stored, recorded| {
            let mut has_record = |commit| self.commits.has_record(commit, stored).unwrap_or(false);
            committed.contains_key(&recorded.path) && has_record(head) && !has_record(start)
        });
        for (path, changes) in arrived {
            let so_far = self.get(path)?;
            let moved = base::advance(&so_far, &committed[path].after, &changes, &mut self.commits.of_file(path));
            self.overlay.insert(path.clone(), moved);
        }
        Ok(())
    }

    /// Gives this base as an overlay on another commit.
    pub fn onto(mut self, commit: Option<&ObjectId>) -> Result<Overlay, C::Error> {
        for (path, change) in self.commits.diff(self.start, commit)? {
            self.overlay.entry(path).or_insert(change.before);
        }
        let mut overlay = Overlay::new();
        for (path, entry) in self.overlay {
            if entry != self.commits.entry(commit, &path)? {
                overlay.insert(path, entry);
            }
        }
        Ok(overlay)
    }

    fn get(&mut self, path: &RepoPath) -> Result<Option<Entry>, C::Error> {
        match self.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => self.commits.entry(self.start, path),
        }
    }

    /// In a conflict a pulled commit wins, so that a revert never takes it back out.
    fn apply_diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<(), C::Error> {
        for (path, change) in &self.commits.diff(from, to)? {
            self.apply(path, change, OnConflict::TakeChange)?;
        }
        Ok(())
    }

    fn merge(&mut self, foreign: &ObjectId, own: &BTreeSet<ObjectId>) -> Result<(), C::Error> {
        let forks = self.history.merge_bases(foreign, &self.known)?;
        let mut from = forks.iter().find(|fork| own.contains(fork)).or(forks.first()).cloned();
        // A shallow history may have no common ancestor to show.
        if from.is_none() && self.history.is_shallow() {
            from = self.known.first().cloned();
        }
        self.apply_diff(from.as_ref(), Some(foreign))?;
        self.known.push(foreign.clone());
        Ok(())
    }
}
