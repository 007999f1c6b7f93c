//! Brings a task's baseline up to date when the task pauses, and when it resumes.

use super::attribution::{DETACHED, Journey, REFLOG_ENTRIES};
use super::{WorkTree, changes, record};
use crate::error::Result;
use crate::git::{Head, Repo};
use ambit_core::basics::change::{Change, RecordedChange};
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::decide::others_changes;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Baseline};
use ambit_core::survey::history;
use std::sync::Arc;

/// The baseline, with what only this moment can tell about whose commits are whose.
pub fn at_pause(tree: &WorkTree, baseline: &Baseline) -> Baseline {
    let mut baseline = baseline.clone();
    baseline.own_commits.extend(tree.base.own_commits.iter().cloned());
    if !tree.is_suspended() {
        note_later_branch(&mut baseline, &tree.head);
    }
    baseline
}

/// While another branch is checked out, the task's changes as its own branch has them.
pub fn committed_at_home(tree: &mut WorkTree, project: &Project, baseline: &Baseline) -> Result<Vec<RecordedChange>> {
    let Some(branch) = &baseline.branch else { return Ok(vec![]) };
    let Some(tip) = tree.repo.resolve_commit(&format!("refs/heads/{branch}"))? else { return Ok(vec![]) };
    let home = Head { commit: Some(tip.clone()), branch: Some(branch.clone()), operation: None };
    let journey = Journey { repo: &tree.repo, settings: &tree.settings, baseline, head: &home };
    let base = journey.base(&mut tree.objects, project)?;
    if base.suspension.is_some() {
        return Ok(vec![]);
    }
    let mut changes = vec![];
    for (path, change) in tree.objects.diff(baseline.commit.as_ref(), Some(&tip))? {
        if let Some(before) = base.overlay.get(&path).cloned() {
            changes.push(RecordedChange { path, change: Change { before, ..change }, lines: None });
        }
    }
    Ok(changes)
}

/// The baseline for going on where HEAD now is.
pub fn where_head_is(repo: &Repo, project: &Project, earlier: &Arc<Baseline>) -> Result<Baseline> {
    let tree = WorkTree::open(repo, project, Some(earlier.clone()))?;
    let mut baseline = Baseline::clone(earlier);
    if tree.is_suspended() {
        let here = tree.head.branch.unwrap_or_else(|| DETACHED.to_owned());
        baseline.other_branches.remove(&here);
        baseline.later_branches.insert(here);
        baseline.was_moved = true;
    } else {
        note_later_branch(&mut baseline, &tree.head);
    }
    Ok(baseline)
}

/// The baseline for going on after a pause. The branches that were made meanwhile belong to other work, and so do
/// other tasks' changes.
pub fn after_pause(repo: &Repo, project: &Project, task: &TaskId, earlier: &Arc<Baseline>) -> Result<Baseline> {
    let mut baseline = where_head_is(repo, project, earlier)?;
    note_other_branches(repo, &mut baseline)?;
    take_in_other_tasks(repo, project, task, &mut baseline)?;
    Ok(baseline)
}

fn note_later_branch(baseline: &mut Baseline, head: &Head) {
    if head.branch != baseline.branch
        && let Some(branch) = &head.branch
    {
        baseline.later_branches.insert(branch.clone());
    }
}

/// The reflog also names the branches that were visited and have been deleted since.
fn note_other_branches(repo: &Repo, baseline: &mut Baseline) -> Result<()> {
    let reflog = repo.reflog(REFLOG_ENTRIES)?;
    let mut names: Vec<String> = repo.branches()?.into_keys().collect();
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

/// Moves the base on by the changes that other tasks have recorded since this one started.
fn take_in_other_tasks(repo: &Repo, project: &Project, task: &TaskId, baseline: &mut Baseline) -> Result<()> {
    let mut tree = WorkTree::scan_against(repo, project, Some(Arc::new(baseline.clone())))?;
    let changes = changes::from_base(&mut tree, project)?.changes;
    let start = baseline.commit.as_ref();
    let others = others_changes(project, task, |stored, recorded| {
        changes.contains_key(&recorded.path)
            && tree.objects.entry(start, &stored.path()).is_ok_and(|record| record.is_none())
    });
    for (path, theirs) in others {
        let Change { before, after } = changes[path].clone();
        let moved = base::advance(&before, &after, &theirs, &mut tree.objects.of_file(path));
        if moved != before {
            record::keep_contents(&tree, [(path, &before), (path, &moved)])?;
            baseline.moves.push((path.clone(), Change { before, after: moved }));
        }
    }
    Ok(())
}
