//! Works out a task's base for the commit that is checked out: its baseline, moved on by the commits
//! and the other tasks' changes that have arrived since.

use crate::error::Result;
use crate::git::Repo;
use crate::git::{Head, Objects, Settings};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::others_changes;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Baseline, Overlay};
use ambit_core::survey::Suspension;
use ambit_core::survey::history::{self, Commit, ReflogEntry, ReflogEvidence};
use std::collections::BTreeSet;

/// The name under which a detached HEAD counts as a branch.
pub const DETACHED: &str = "HEAD";
pub const REFLOG_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Base {
    /// On HEAD.
    pub overlay: Overlay,
    pub own_commits: BTreeSet<ObjectId>,
    pub suspension: Option<Suspension>,
}

/// A base while it is worked out: an overlay on the starting commit.
struct Moving<'a> {
    objects: &'a mut Objects,
    start: Option<&'a ObjectId>,
    overlay: Overlay,
}

impl Base {
    /// The base when no task has the focus.
    pub fn at(head: &Head) -> Self {
        Self { suspension: head.operation.map(Suspension::Operation), ..Self::default() }
    }

    pub fn of(
        repo: &Repo,
        objects: &mut Objects,
        settings: &Settings,
        head: &Head,
        baseline: &Baseline,
        project: &Project,
    ) -> Result<Self> {
        if head.operation.is_some() {
            return Ok(Self::at(head));
        }
        match (Self::follow(repo, objects, settings, head, baseline, project), &baseline.commit) {
            (Err(_), Some(start)) if !repo.has_history(start, head.commit.as_ref())? => {
                Ok(Self { suspension: Some(Suspension::BaseLost), ..Self::default() })
            }
            (base, _) => base,
        }
    }

    fn follow(
        repo: &Repo,
        objects: &mut Objects,
        settings: &Settings,
        head: &Head,
        baseline: &Baseline,
        project: &Project,
    ) -> Result<Self> {
        let has_moved = (&head.commit, &head.branch) != (&baseline.commit, &baseline.branch);
        let reflog = if has_moved { repo.reflog(REFLOG_ENTRIES)? } else { vec![] };
        if has_moved && !is_at_home(repo, head, baseline, &reflog)? {
            return Ok(Self { suspension: Some(Suspension::Elsewhere(head.branch.clone())), ..Self::default() });
        }
        let mut base = Moving { objects, start: baseline.commit.as_ref(), overlay: baseline.overlay.clone() };
        let mut own_commits = BTreeSet::new();
        if let Some(tip) = head.commit.as_ref().filter(|_| head.commit != baseline.commit) {
            let evidence = ReflogEvidence::of(&reflog, baseline, &settings.remotes);
            let commits = repo.commits(tip, base.start)?;
            own_commits = own_among(repo, &commits, tip, &evidence, baseline, settings)?;
            let rewinds = baseline.was_moved && head.branch != baseline.branch;
            let last_foreign = base.take_in(repo, tip, &commits, &own_commits, rewinds)?;
            if let Some(upstream) = last_foreign.filter(|_| evidence.shows_rebase) {
                base.forget_dropped(tip, &upstream, baseline)?;
            }
        }
        for (path, change) in &baseline.moves {
            base.apply(path, change, false)?;
        }
        if !own_commits.is_empty() {
            base.take_in_receipts(head.commit.as_ref(), project)?;
        }
        Ok(Self { overlay: base.onto(head.commit.as_ref())?, own_commits, suspension: None })
    }
}

/// A new branch, or a detached HEAD, is the task's if it set out from where the task was.
fn is_at_home(repo: &Repo, head: &Head, baseline: &Baseline, reflog: &[ReflogEntry]) -> Result<bool> {
    let name = head.branch.as_deref().unwrap_or(DETACHED);
    if baseline.is_own_branch(name) || baseline.other_branches.contains(name) {
        return Ok(baseline.is_own_branch(name));
    }
    let (Some(start), Some(tip)) = (&baseline.commit, &head.commit) else { return Ok(baseline.commit.is_none()) };
    let since_start =
        reflog.iter().rposition(|entry| Some(&entry.mark) == baseline.reflog_mark.as_ref()).map(|at| &reflog[..at]);
    let mut arrivals = since_start.into_iter().flatten().filter(|entry| {
        history::checkout(&entry.message).is_some_and(|(_, entered)| head.branch.is_none() || entered == name)
    });
    let arrival = if head.branch.is_some() { arrivals.next_back() } else { arrivals.next() };
    if repo.contains(tip, start)? || (since_start.is_some() && arrival.is_none()) {
        return Ok(true);
    }
    let own_tips = repo.branches()?.into_iter().filter(|(name, _)| baseline.is_own_branch(name)).map(|(_, tip)| tip);
    for home in own_tips.chain([start.clone()]) {
        if repo.contains(arrival.map_or(tip, |entry| &entry.commit), &home)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn own_among(
    repo: &Repo,
    commits: &[Commit],
    tip: &ObjectId,
    evidence: &ReflogEvidence,
    baseline: &Baseline,
    settings: &Settings,
) -> Result<BTreeSet<ObjectId>> {
    let start = || baseline.commit.iter().map(ObjectId::to_string);
    let new = repo.commits_beyond(tip, start().chain(baseline.tips.iter().map(ObjectId::to_string)), false)?;
    let pulled = evidence.pulled(commits).into_iter().map(|commit| commit.to_string());
    let other_branches = baseline.other_branches.iter().map(|name| format!("refs/heads/{name}"));
    let unshared = repo.commits_beyond(tip, start().chain(pulled).chain(other_branches), true)?;
    let is_own = |c: &&Commit| {
        evidence.is_own(c, baseline, new.contains(&c.id), !unshared.contains(&c.id), &settings.user_email)
    };
    Ok(commits.iter().filter(is_own).map(|commit| commit.id.clone()).collect())
}

impl Moving<'_> {
    fn get(&mut self, path: &RepoPath) -> Result<Option<Entry>> {
        self.overlay.get(path).cloned().map_or_else(|| self.objects.entry(self.start, path), Ok)
    }

    /// In a conflict a pulled commit wins, so that a revert never takes it back out.
    fn apply(&mut self, path: &RepoPath, change: &Change, wins_conflict: bool) -> Result<()> {
        let old = self.get(path)?;
        let new = base::apply(change, &old, &mut self.objects.of_file(path))
            .unwrap_or_else(|_| if wins_conflict { change.after.clone() } else { old });
        self.overlay.insert(path.clone(), new);
        Ok(())
    }

    fn apply_diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<()> {
        self.objects.diff(from, to)?.iter().try_for_each(|(path, change)| self.apply(path, change, true))
    }

    /// Merges in each foreign commit where the history does. The task's own commits count as
    /// ancestors, though their changes are left out: a colleague's commit on top of one brings in
    /// only its own lines. Returns the last foreign commit.
    fn take_in(
        &mut self,
        repo: &Repo,
        tip: &ObjectId,
        commits: &[Commit],
        own: &BTreeSet<ObjectId>,
        rewinds: bool,
    ) -> Result<Option<ObjectId>> {
        let mut known: Vec<ObjectId> = self.start.into_iter().cloned().collect();
        if rewinds && !known.is_empty() {
            known = repo.merge_bases(tip, &known)?.into_iter().take(1).collect();
            self.apply_diff(self.start, known.first())?;
        }
        let foreign: BTreeSet<&ObjectId> =
            commits.iter().map(|commit| &commit.id).filter(|id| !own.contains(id)).collect();
        let own_steps = commits
            .iter()
            .filter(|commit| own.contains(&commit.id))
            .map(|commit| (&commit.parents[..], Some(&commit.id)));
        let mut last_foreign = None;
        for (parents, own_commit) in own_steps.chain([(std::slice::from_ref(tip), None)]) {
            for parent in parents.iter().filter(|parent| foreign.contains(parent)) {
                let bases = repo.merge_bases(parent, &known)?;
                // A shallow history may have no common ancestor to show.
                let from = bases.iter().find(|base| own.contains(base)).or(bases.first());
                let from = from.or(known.first().filter(|_| repo.common_dir().join("shallow").exists()));
                self.apply_diff(from, Some(parent))?;
                known.push(parent.clone());
                last_foreign = Some(parent.clone());
            }
            known.retain(|commit| !parents.contains(commit));
            known.extend(own_commit.cloned());
        }
        Ok(last_foreign)
    }

    /// A rebase onto a rewritten upstream drops commits that the start had. Where a file is just as
    /// the new upstream has it, that is the upstream's doing.
    fn forget_dropped(&mut self, tip: &ObjectId, upstream: &ObjectId, baseline: &Baseline) -> Result<()> {
        for path in
            self.objects.diff(self.start, Some(tip))?.into_keys().filter(|path| !baseline.overlay.contains_key(path))
        {
            let in_upstream = self.objects.entry(Some(upstream), &path)?;
            if in_upstream == self.objects.entry(Some(tip), &path)? {
                self.overlay.insert(path, in_upstream);
            }
        }
        Ok(())
    }

    /// Changes that were merged in with the record of another task, such as one in a linked work tree.
    fn take_in_receipts(&mut self, head: Option<&ObjectId>, project: &Project) -> Result<()> {
        let Some(task) = &project.journal.focus else { return Ok(()) };
        let (committed, start) = (self.objects.diff(self.start, head)?, self.start);
        let arrived = others_changes(project, task, |stored, recorded| {
            let mut has_record = |commit| self.objects.entry(commit, &stored.path()).is_ok_and(|entry| entry.is_some());
            committed.contains_key(&recorded.path) && has_record(head) && !has_record(start)
        });
        for (path, changes) in arrived {
            let moved =
                base::advance(&self.get(path)?, &committed[path].after, &changes, &mut self.objects.of_file(path));
            self.overlay.insert(path.clone(), moved);
        }
        Ok(())
    }

    /// The same base, as an overlay on another commit.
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
