//! Works out a task's base for the commit that is checked out: its baseline, moved on by the commits
//! and the other tasks' changes that have arrived since.

use super::moving_base::{MovingBase, OnConflict};
use super::{DETACHED, Position};
use crate::basics::id::ObjectId;
use crate::project::Project;
use crate::stored::base::Baseline;
use crate::survey::Suspension;
use crate::survey::comparison::Base;
use crate::survey::facts::{Commits, History};
use crate::survey::history::{Commit, CommitReach, ReflogEntry, ReflogEvidence, checkout};
use std::collections::BTreeSet;

/// The way from where a task started to a commit that is, or could be, checked out.
pub struct Journey<'a, H> {
    pub history: &'a H,
    pub remotes: &'a BTreeSet<String>,
    pub user_email: &'a str,
    pub baseline: &'a Baseline,
    pub head: Position<'a>,
}

impl<H: History> Journey<'_, H> {
    /// The base is suspended if that commit is on other work's branch, or if git has lost the task's start.
    pub fn base(&self, commits: &mut impl Commits<Error = H::Error>, project: &Project) -> Result<Base, H::Error> {
        if self.head.operation.is_some() {
            return Ok(self.head.as_base());
        }
        let followed = self.follow(commits, project);
        if followed.is_err()
            && let Some(start) = &self.baseline.commit
            && !self.history.has_history(start, self.head.commit)?
        {
            return Ok(Base::suspended(Suspension::BaseLost));
        }
        followed
    }

    fn follow(&self, commits: &mut impl Commits<Error = H::Error>, project: &Project) -> Result<Base, H::Error> {
        let Self { history, baseline, head, .. } = *self;
        let has_moved = head.commit != baseline.commit.as_ref() || head.branch != baseline.branch.as_deref();
        let reflog = if has_moved { history.reflog()? } else { vec![] };
        if has_moved && !self.is_at_home(&reflog)? {
            return Ok(Base::suspended(Suspension::Elsewhere(head.branch.map(str::to_owned))));
        }
        let mut base = MovingBase::at_start(history, commits, baseline);
        let own_commits = match head.commit {
            Some(tip) if head.commit != baseline.commit.as_ref() => self.take_in_commits(&mut base, tip, &reflog)?,
            _ => BTreeSet::new(),
        };
        for (path, change) in &baseline.moves {
            base.apply(path, change, OnConflict::KeepBase)?;
        }
        if !own_commits.is_empty() {
            base.take_in_receipts(head.commit, project)?;
        }
        Ok(Base { overlay: base.onto(head.commit)?, own_commits, suspension: None })
    }

    /// Moves the base on by other people's commits up to `tip`. Returns the task's own.
    fn take_in_commits(
        &self,
        base: &mut MovingBase<H, impl Commits<Error = H::Error>>,
        tip: &ObjectId,
        reflog: &[ReflogEntry],
    ) -> Result<BTreeSet<ObjectId>, H::Error> {
        let evidence = ReflogEvidence::of(reflog, self.baseline, self.remotes);
        let commits = self.history.commits(tip, base.start)?;
        let own_commits = self.own_among(&commits, tip, &evidence)?;
        if self.baseline.was_moved && self.head.branch != self.baseline.branch.as_deref() {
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
    fn is_at_home(&self, reflog: &[ReflogEntry]) -> Result<bool, H::Error> {
        let Self { history, baseline, head, .. } = *self;
        let name = head.branch.unwrap_or(DETACHED);
        if baseline.is_own_branch(name) {
            return Ok(true);
        }
        if baseline.other_branches.contains(name) {
            return Ok(false);
        }
        let Some(start) = &baseline.commit else { return Ok(true) };
        let Some(tip) = head.commit else { return Ok(false) };
        if history.contains(tip, start)? {
            return Ok(true);
        }
        let mut set_out_from = tip;
        if let Some(at_start) = reflog.iter().rposition(|entry| Some(&entry.mark) == baseline.reflog_mark.as_ref()) {
            // With no checkout since the start, this is the task's own branch under another name.
            let Some(arrival) = self.arrival(&reflog[..at_start]) else { return Ok(true) };
            set_out_from = &arrival.commit;
        }
        for (branch, own_tip) in history.branches()? {
            if baseline.is_own_branch(&branch) && history.contains(set_out_from, &own_tip)? {
                return Ok(true);
            }
        }
        history.contains(set_out_from, start)
    }

    /// The first checkout of HEAD's branch, or for a detached HEAD the last checkout of all.
    fn arrival<'a>(&self, newest_first: &'a [ReflogEntry]) -> Option<&'a ReflogEntry> {
        let entered = |entry: &'a ReflogEntry| checkout(&entry.message).map(|(_, entered)| entered);
        match self.head.branch {
            Some(branch) => newest_first.iter().rfind(|entry| entered(entry) == Some(branch)),
            None => newest_first.iter().find(|entry| entered(entry).is_some()),
        }
    }

    fn own_among(
        &self,
        commits: &[Commit],
        tip: &ObjectId,
        evidence: &ReflogEvidence,
    ) -> Result<BTreeSet<ObjectId>, H::Error> {
        let Self { history, baseline, .. } = *self;
        let is_start_every_tip = baseline.tips.iter().all(|other| Some(other) == baseline.commit.as_ref());
        let new = if is_start_every_tip {
            commits.iter().map(|commit| commit.id.clone()).collect()
        } else {
            history.commits_not_in(tip, baseline.commit.iter().chain(&baseline.tips))?
        };
        let mut unshared = BTreeSet::new();
        if !new.iter().all(|commit| evidence.settles(commit, baseline)) {
            let pulled = evidence.pulled(commits);
            let known = baseline.commit.iter().chain(&pulled);
            unshared = history.unpushed_commits_not_in(tip, known, &baseline.other_branches)?;
        }
        let mut own = BTreeSet::new();
        for commit in commits {
            let reach = if !new.contains(&commit.id) {
                CommitReach::BeforeStart
            } else if unshared.contains(&commit.id) {
                CommitReach::OnlyHere
            } else {
                CommitReach::Shared
            };
            if evidence.owns(commit, baseline, reach, self.user_email) {
                own.insert(commit.id.clone());
            }
        }
        Ok(own)
    }
}
