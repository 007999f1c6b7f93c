//! Brings a task's baseline up to date when the task pauses, and when it resumes.

use super::{WorkTree, changes, facts, record, scan};
use crate::error::Result;
use crate::git::{Head, Objects, Repo, Settings};
use ambit_core::basics::change::RecordedChange;
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::decide::attribution::{Position, resume};
use ambit_core::project::Project;
use ambit_core::stored::base::Baseline;
use ambit_core::survey::Suspension;
use ambit_core::survey::facts::Commits;
use std::sync::Arc;

/// The baseline, with what only this moment can tell about whose commits are whose.
pub fn at_pause(tree: &WorkTree, baseline: &Baseline) -> Baseline {
    resume::at_pause(baseline, &tree.base, tree.head.branch.as_deref())
}

/// While another branch is checked out, the task's changes as its own branch has them.
pub fn committed_at_home(tree: &mut WorkTree, project: &Project, baseline: &Baseline) -> Result<Vec<RecordedChange>> {
    let Some(branch) = &baseline.branch else { return Ok(vec![]) };
    let Some(tip) = tree.repo.resolve_commit(&format!("refs/heads/{branch}"))? else { return Ok(vec![]) };
    let home = Position { commit: Some(&tip), branch: Some(branch), operation: None };
    resume::committed_changes(&facts::journey(&tree.repo, &tree.settings, baseline, home), &mut tree.objects, project)
}

/// The commit that a task's committed work now sits on, if a rebase or a merge had to resolve a conflict with that.
/// The recorded base no longer says what the files would be without the task.
pub fn base_after_conflict(repo: &Repo, project: &Project, task: &TaskId) -> Result<Option<ObjectId>> {
    let Some(stored) = project.last_record_of_work(task) else { return Ok(None) };
    let stored = project.ledger.record_of_work(stored);
    let Head { commit: Some(head), branch: Some(branch), .. } = repo.head()? else { return Ok(None) };
    let mut objects = Objects::open(repo, &Settings::read(repo)?);
    if !objects.has_record(Some(&head), stored)? {
        return Ok(None);
    }
    let mut without_work = repo.tips_other_than(&branch)?;
    without_work.retain(|tip| matches!(objects.has_record(Some(tip), stored), Ok(false)));
    if without_work.is_empty() {
        return Ok(None);
    }
    let Some(fork) = repo.merge_bases(&head, &without_work)?.into_iter().next() else { return Ok(None) };
    Ok(if resume::conflicts_with(&mut objects, stored, &fork)? { Some(fork) } else { None })
}

/// The baseline for going on where HEAD now is, unless git no longer has the commit that the task started from.
pub fn where_head_is(repo: &Repo, project: &Project, earlier: &Arc<Baseline>) -> Result<Option<Baseline>> {
    let tree = WorkTree::open(repo, project, Some(earlier.clone()))?;
    if tree.base.suspension == Some(Suspension::BaseLost) {
        return Ok(None);
    }
    Ok(Some(resume::on_branch(earlier, &tree.base, tree.head.branch.as_deref())))
}

/// Moves that baseline on after a pause. The branches that were made meanwhile belong to other work, and so do
/// other tasks' changes.
pub fn after_pause(repo: &Repo, project: &Project, task: &TaskId, mut baseline: Baseline) -> Result<Baseline> {
    resume::note_other_branches(&mut baseline, repo)?;

    let mut tree = scan::against(repo, project, Some(Arc::new(baseline.clone())))?;
    let changes = changes::from_base(&mut tree, project)?.changes;
    for (path, change) in resume::moves_by_other_tasks(&mut tree.objects, project, task, &baseline, &changes) {
        record::keep_contents(&tree, [(&path, &change.before), (&path, &change.after)])?;
        baseline.moves.push((path, change));
    }
    Ok(baseline)
}
