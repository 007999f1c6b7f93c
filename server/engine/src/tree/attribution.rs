//! Works out a task's base for the commit that is checked out: its baseline, moved on by the commits
//! and the other tasks' changes that have arrived since.

use crate::error::Result;
use crate::git::{Head, Objects, Repo, Settings};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::others_changes;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Baseline, Overlay};
use ambit_core::survey::Suspension;
use ambit_core::survey::history::{self, Commit, CommitReach, ReflogEntry, ReflogEvidence};
use std::collections::BTreeSet;
use std::slice;

/// The name under which a detached HEAD counts as a branch.
pub const DETACHED: &str = "HEAD";
pub const REFLOG_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Base {
    /// Where the base differs from HEAD.
    pub overlay: Overlay,
    pub own_commits: BTreeSet<ObjectId>,
    pub suspension: Option<Suspension>,
}

/// The way from where a task started to a commit that is, or could be, checked out.
pub struct Journey<'a> {
    pub repo: &'a Repo,
    pub settings: &'a Settings,
    pub baseline: &'a Baseline,
    pub head: &'a Head,
}

/// A base while it is worked out: an overlay on the starting commit.
struct MovingBase<'a> {
    repo: &'a Repo,
    objects: &'a mut Objects,
    start: Option<&'a ObjectId>,
    overlay: Overlay,
    /// The latest commits that the base has taken in or passed over, with none of their ancestors.
    known: Vec<ObjectId>,
}

#[derive(Clone, Copy)]
enum OnConflict {
    TakeChange,
    KeepBase,
}

impl Base {
    /// The base when no task has the focus.
    pub fn at(head: &Head) -> Self {
        Self { suspension: head.operation.map(Suspension::Operation), ..Self::default() }
    }

    fn suspended(suspension: Suspension) -> Self {
        Self { suspension: Some(suspension), ..Self::default() }
    }
}

impl Journey<'_> {
    pub fn base(&self, objects: &mut Objects, project: &Project) -> Result<Base> {
        if self.head.operation.is_some() {
            return Ok(Base::at(self.head));
        }
        let followed = self.follow(objects, project);
        if followed.is_err()
            && let Some(start) = &self.baseline.commit
            && !self.repo.has_history(start, self.head.commit.as_ref())?
        {
            return Ok(Base::suspended(Suspension::BaseLost));
        }
        followed
    }

    fn follow(&self, objects: &mut Objects, project: &Project) -> Result<Base> {
        let Self { repo, baseline, head, .. } = *self;
        let has_moved = head.commit != baseline.commit || head.branch != baseline.branch;
        let reflog = if has_moved { repo.reflog(REFLOG_ENTRIES)? } else { vec![] };
        if has_moved && !self.is_at_home(&reflog)? {
            return Ok(Base::suspended(Suspension::Elsewhere(head.branch.clone())));
        }
        let mut base = MovingBase::at_start(repo, objects, baseline);
        let own_commits = match &head.commit {
            Some(tip) if head.commit != baseline.commit => self.take_in_commits(&mut base, tip, &reflog)?,
            _ => BTreeSet::new(),
        };
        for (path, change) in &baseline.moves {
            base.apply(path, change, OnConflict::KeepBase)?;
        }
        if !own_commits.is_empty() {
            base.take_in_receipts(head.commit.as_ref(), project)?;
        }
        Ok(Base { overlay: base.onto(head.commit.as_ref())?, own_commits, suspension: None })
    }

    /// Moves the base on by other people's commits up to `tip`. Returns the task's own.
    fn take_in_commits(
        &self,
        base: &mut MovingBase,
        tip: &ObjectId,
        reflog: &[ReflogEntry],
    ) -> Result<BTreeSet<ObjectId>> {
        let evidence = ReflogEvidence::of(reflog, self.baseline, &self.settings.remotes);
        let commits = self.repo.commits(tip, base.start)?;
        let own_commits = self.own_among(&commits, tip, &evidence)?;
        if self.baseline.was_moved && self.head.branch != self.baseline.branch {
            base.rewind_to_fork(tip)?;
        }
        let last_foreign = base.take_in_foreign(tip, &commits, &own_commits)?;
        if evidence.shows_rebase
            && let Some(upstream) = last_foreign
        {
            base.forget_dropped(tip, &upstream, self.baseline)?;
        }
        Ok(own_commits)
    }

    /// A new branch, or a detached HEAD, is the task's if it set out from where the task was.
    fn is_at_home(&self, reflog: &[ReflogEntry]) -> Result<bool> {
        let Self { repo, baseline, head, .. } = *self;
        let name = head.branch.as_deref().unwrap_or(DETACHED);
        if baseline.is_own_branch(name) {
            return Ok(true);
        }
        if baseline.other_branches.contains(name) {
            return Ok(false);
        }
        let Some(start) = &baseline.commit else { return Ok(true) };
        let Some(tip) = &head.commit else { return Ok(false) };
        if repo.contains(tip, start)? {
            return Ok(true);
        }
        let mut set_out_from = tip;
        if let Some(at_start) = reflog.iter().rposition(|entry| Some(&entry.mark) == baseline.reflog_mark.as_ref()) {
            // With no checkout since the start, this is the task's own branch under another name.
            let Some(arrival) = self.arrival(&reflog[..at_start]) else { return Ok(true) };
            set_out_from = &arrival.commit;
        }
        for (branch, own_tip) in repo.branches()? {
            if baseline.is_own_branch(&branch) && repo.contains(set_out_from, &own_tip)? {
                return Ok(true);
            }
        }
        repo.contains(set_out_from, start)
    }

    /// The first checkout of HEAD's branch, or for a detached HEAD the last checkout of all.
    fn arrival<'a>(&self, newest_first: &'a [ReflogEntry]) -> Option<&'a ReflogEntry> {
        let entered = |entry: &'a ReflogEntry| history::checkout(&entry.message).map(|(_, entered)| entered);
        match &self.head.branch {
            Some(branch) => newest_first.iter().rfind(|entry| entered(entry) == Some(branch)),
            None => newest_first.iter().find(|entry| entered(entry).is_some()),
        }
    }

    fn own_among(&self, commits: &[Commit], tip: &ObjectId, evidence: &ReflogEvidence) -> Result<BTreeSet<ObjectId>> {
        let Self { repo, settings, baseline, .. } = *self;
        let start = || baseline.commit.iter().map(ObjectId::to_string);
        let new = repo.commits_not_in(tip, start().chain(baseline.tips.iter().map(ObjectId::to_string)))?;
        let pulled = evidence.pulled(commits).into_iter().map(|commit| commit.to_string());
        let other_branches = baseline.other_branches.iter().map(|name| format!("refs/heads/{name}"));
        let unshared = repo.unpushed_commits_not_in(tip, start().chain(pulled).chain(other_branches))?;
        let mut own = BTreeSet::new();
        for commit in commits {
            let reach = if !new.contains(&commit.id) {
                CommitReach::BeforeStart
            } else if unshared.contains(&commit.id) {
                CommitReach::OnlyHere
            } else {
                CommitReach::Shared
            };
            if evidence.owns(commit, baseline, reach, &settings.user_email) {
                own.insert(commit.id.clone());
            }
        }
        Ok(own)
    }
}

impl<'a> MovingBase<'a> {
    fn at_start(repo: &'a Repo, objects: &'a mut Objects, baseline: &'a Baseline) -> Self {
        let start = baseline.commit.as_ref();
        Self { repo, objects, start, overlay: baseline.overlay.clone(), known: start.into_iter().cloned().collect() }
    }

    fn get(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        match self.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => self.objects.entry(self.start, path),
        }
    }

    fn apply(&mut self, path: &RepoPath, change: &Change, on_conflict: OnConflict) -> Result<()> {
        let old = self.get(path)?;
        let new = base::apply(change, &old, &mut self.objects.of_file(path)).unwrap_or_else(|_| match on_conflict {
            OnConflict::TakeChange => change.after.clone(),
            OnConflict::KeepBase => old,
        });
        self.overlay.insert(path.clone(), new);
        Ok(())
    }

    /// In a conflict a pulled commit wins, so that a revert never takes it back out.
    fn apply_diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<()> {
        for (path, change) in &self.objects.diff(from, to)? {
            self.apply(path, change, OnConflict::TakeChange)?;
        }
        Ok(())
    }

    /// For a task that was moved to another branch, takes out the commits that only its first branch has.
    fn rewind_to_fork(&mut self, tip: &ObjectId) -> Result<()> {
        let Some(start) = self.start else { return Ok(()) };
        let mut forks = self.repo.merge_bases(tip, slice::from_ref(start))?;
        forks.truncate(1);
        self.apply_diff(Some(start), forks.first())?;
        self.known = forks;
        Ok(())
    }

    /// Merges in each foreign commit where the history does. The task's own commits count as
    /// ancestors, though their changes are left out: a colleague's commit on top of one brings in
    /// only its own lines. Returns the last foreign commit.
    fn take_in_foreign(
        &mut self,
        tip: &ObjectId,
        commits: &[Commit],
        own: &BTreeSet<ObjectId>,
    ) -> Result<Option<ObjectId>> {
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

    fn merge(&mut self, foreign: &ObjectId, own: &BTreeSet<ObjectId>) -> Result<()> {
        let forks = self.repo.merge_bases(foreign, &self.known)?;
        let mut from = forks.iter().find(|fork| own.contains(fork)).or(forks.first()).cloned();
        // A shallow history may have no common ancestor to show.
        if from.is_none() && self.repo.common_dir().join("shallow").exists() {
            from = self.known.first().cloned();
        }
        self.apply_diff(from.as_ref(), Some(foreign))?;
        self.known.push(foreign.clone());
        Ok(())
    }

    /// A rebase onto a rewritten upstream drops commits that the start had. Where a file is just as
    /// the new upstream has it, that is the upstream's doing.
    fn forget_dropped(&mut self, tip: &ObjectId, upstream: &ObjectId, baseline: &Baseline) -> Result<()> {
        for path in self.objects.diff(self.start, Some(tip))?.into_keys() {
            if baseline.overlay.contains_key(&path) {
                continue;
            }
            let in_upstream = self.objects.entry(Some(upstream), &path)?;
            if in_upstream == self.objects.entry(Some(tip), &path)? {
                self.overlay.insert(path, in_upstream);
            }
        }
        Ok(())
    }

    /// Takes in the changes that were merged with the record of another task, such as one in a linked work tree.
    fn take_in_receipts(&mut self, head: Option<&ObjectId>, project: &Project) -> Result<()> {
        let Some(task) = &project.journal.focus else { return Ok(()) };
        let start = self.start;
        let committed = self.objects.diff(start, head)?;
        let arrived = others_changes(project, task, |stored, recorded| {
            let mut has_record = |commit| self.objects.entry(commit, &stored.path()).is_ok_and(|entry| entry.is_some());
            committed.contains_key(&recorded.path) && has_record(head) && !has_record(start)
        });
        for (path, changes) in arrived {
            let so_far = self.get(path)?;
            let moved = base::advance(&so_far, &committed[path].after, &changes, &mut self.objects.of_file(path));
            self.overlay.insert(path.clone(), moved);
        }
        Ok(())
    }

    /// Gives this base as an overlay on another commit.
    fn onto(mut self, commit: Option<&ObjectId>) -> Result<Overlay> {
        for (path, change) in self.objects.diff(self.start, commit)? {
            self.overlay.entry(path).or_insert(change.before);
        }
        let mut overlay = Overlay::new();
        for (path, entry) in self.overlay {
            if entry != self.objects.entry(commit, &path)? {
                overlay.insert(path, entry);
            }
        }
        Ok(overlay)
    }
}
