//! What a task's baseline learns when the task pauses, and when it resumes.

use super::others::{changes_in, others_work};
use super::{DETACHED, Journey};
use crate::basics::change::{Change, RecordedChange};
use crate::basics::id::{ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::project::Project;
use crate::stored::base::{self, Baseline};
use crate::stored::record::StoredRecord;
use crate::survey::comparison::Base;
use crate::survey::facts::{Commits, History};
use crate::survey::history;
use std::collections::BTreeMap;

/// The baseline, with what only this moment can tell about whose commits are whose. `branch` is checked out.
pub fn at_pause(baseline: &Baseline, base: &Base, branch: Option<&str>) -> Baseline {
    let mut baseline = baseline.clone();
    baseline.own_commits.extend(base.own_commits.iter().cloned());
    if base.suspension.is_none() {
        note_later_branch(&mut baseline, branch);
    }
    baseline
}

/// The baseline for going on where HEAD now is. If `branch` belonged to other work, the task is moved to it.
pub fn on_branch(earlier: &Baseline, base: &Base, branch: Option<&str>) -> Baseline {
    let mut baseline = earlier.clone();
    if base.suspension.is_some() {
        let here = branch.unwrap_or(DETACHED);
        baseline.other_branches.remove(here);
        baseline.later_branches.insert(here.to_owned());
        baseline.was_moved = true;
    } else {
        note_later_branch(&mut baseline, branch);
    }
    baseline
}

/// The task's changes, as the commit at the journey's end has them.
pub fn committed_changes<C: Commits>(
    journey: &Journey<impl History<Error = C::Error>>,
    commits: &mut C,
    project: &Project,
) -> Result<Vec<RecordedChange>, C::Error> {
    let base = journey.base(commits, project)?;
    if base.suspension.is_some() {
        return Ok(vec![]);
    }
    let mut changes = vec![];
    for (path, change) in commits.diff(journey.baseline.commit.as_ref(), journey.head.commit)? {
        if let Some(before) = base.overlay.get(&path).cloned() {
            changes.push(RecordedChange { path, change: Change { before, ..change }, lines: None });
        }
    }
    Ok(changes)
}

/// The branches that were made during a pause belong to other work. The reflog also names those that were visited and
/// have been deleted since.
pub fn note_other_branches<H: History>(baseline: &mut Baseline, history: &H) -> Result<(), H::Error> {
    let reflog = history.reflog()?;
    let mut names: Vec<String> = history.branches()?.into_keys().collect();
    for entry in reflog.iter().take_while(|entry| Some(&entry.mark) != baseline.reflog_mark.as_ref()) {
        if let Some((left, _)) = history::checkout(&entry.message)
            && ObjectId::parse(left).is_none()
        {
            names.push(left.to_owned());
        }
    }
    names.retain(|name| !baseline.is_own_branch(name));
    baseline.other_branches.extend(names);
    Ok(())
}

/// The parts of `changes` that other tasks have recorded since `task` started. Its base moves on by these.
pub fn moves_by_other_tasks(
    commits: &mut impl Commits,
    project: &Project,
    task: &TaskId,
    baseline: &Baseline,
    changes: &BTreeMap<RepoPath, Change>,
) -> Vec<(RepoPath, Change)> {
    let records = others_work(project, task, commits, baseline.commit.as_ref(), changes);
    let others = changes_in(records, |stored, recorded| {
        changes.contains_key(&recorded.path)
            && matches!(commits.has_record(baseline.commit.as_ref(), stored), Ok(false))
    });
    let mut moves = vec![];
    for (path, theirs) in others {
        let Change { before, after } = changes[path].clone();
        let moved = base::advance(&before, &after, &theirs, &mut commits.of_file(path));
        if moved != before {
            moves.push((path.clone(), Change { before, after: moved }));
        }
    }
    moves
}

/// Whether a record's changes can't be made on this commit's files.
pub fn conflicts_with<C: Commits>(commits: &mut C, stored: &StoredRecord, commit: &ObjectId) -> Result<bool, C::Error> {
    for RecordedChange { path, change, .. } in stored.body().work().iter().flat_map(|work| &work.changes) {
        let theirs = commits.entry(Some(commit), path)?;
        if base::apply(change, &theirs, &mut commits.of_file(path)).is_err() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn note_later_branch(baseline: &mut Baseline, branch: Option<&str>) {
    if branch != baseline.branch.as_deref()
        && let Some(branch) = branch
    {
        baseline.later_branches.insert(branch.to_owned());
    }
}
