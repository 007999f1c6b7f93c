//! Showing a person a task that an agent has handed in, and accepting just what was shown.

use super::inbox::session_where_awaited;
use super::{Outcome, Session};
use crate::error::Result;
use crate::git::{Objects, Repo, Settings};
use crate::store::Store;
use crate::tree::stored_texts::stored_texts;
use crate::tree::{WorkTree, survey};
use ambit_core::basics::change::RecordedChange;
use ambit_core::basics::diff;
use ambit_core::basics::id::{Digest, TaskId, TypedName};
use ambit_core::basics::text::list;
use ambit_core::decide;
use ambit_core::project::Project;
use ambit_core::pull_request::Review;
use ambit_core::status::scope_problems;

/// An attempt as a person is shown it.
pub struct ShownAttempt {
    pub task: TaskId,
    /// The id of its record.
    pub id: Digest,
    /// What the reviewer reads.
    pub summary: String,
    /// The work tree that has it, which may be another than the one that asked.
    store: Store,
    changes: Vec<RecordedChange>,
}

/// The attempt that `close TARGET` would accept, if that names a task that was handed in. It refuses where that would.
pub fn attempt_to_accept(session: &Session, target: &TypedName) -> Result<Option<ShownAttempt>> {
    let session = &session_where_awaited(session, target.as_str())?;
    let project = session.store.load()?;
    let Ok(task) = project.resolve(target) else { return Ok(None) };
    let Some(attempt) = project.handed_in(&task) else { return Ok(None) };
    let id = decide::acceptable(&project, &session.context(&project)?, &task)?.id.clone();
    let changes = attempt.work.changes.clone();
    let summary = Review::of_receipt(attempt).to_text() + &edits_of_no_task(session.repo(), &project, &changes)?;
    Ok(Some(ShownAttempt { task, id, summary, store: session.store.clone(), changes }))
}

/// The attempt at `target` that awaits a person in this work tree, whether or not it could be accepted now.
pub fn show_attempt(session: &Session, target: &TypedName) -> Result<Option<ShownAttempt>> {
    let project = session.store.load()?;
    let Ok(task) = project.resolve(target) else { return Ok(None) };
    let Some(attempt) = project.pending_attempt(&task) else { return Ok(None) };
    let standing = project.ledger.standing(&task);
    let Some(stored) = standing.iter().find(|stored| stored.body().attempt() == Some(attempt)) else { return Ok(None) };
    let mut summary = Review::of_receipt(attempt).to_text();
    if project.focus().is_some_and(|focus| *focus.id == task)
        && survey::take(&mut WorkTree::scan(session.repo(), &project)?, &project)?.fingerprint != attempt.fingerprint
    {
        summary +=
            "\nThe code has changed since this attempt. A close proves it again, and accepts it as it now stands.";
    }
    let changes = attempt.work.changes.clone();
    Ok(Some(ShownAttempt { id: stored.id.clone(), task, summary, store: session.store.clone(), changes }))
}

/// It is refused if the task has another attempt by now.
pub fn accept_attempt(session: &Session, shown: &ShownAttempt, note: Option<&str>) -> Result<Outcome> {
    let session = super::inbox::session_in(session, shown.store.clone());
    session.transact(|project, context| Ok(decide::accept_attempt(project, context, &shown.task, &shown.id, note)?))
}

impl ShownAttempt {
    /// The task's own change, whatever has happened to its files since.
    pub fn diff(&self) -> Result<String> {
        let repo = self.store.repo();
        let mut objects = Objects::open(repo, &Settings::read(repo)?)?;
        let mut text = String::new();
        for RecordedChange { path, change, lines } in &self.changes {
            text += &match stored_texts(&mut objects, path, change) {
                Some((before, after)) => diff::unified(path, &before, &after),
                None if lines.is_some() => {
                    format!("{path} {}, but no commit here has just that change.\n", change.describe())
                }
                None => format!("{path} {}, and is not text.\n", change.describe()),
            };
        }
        Ok(text)
    }
}

/// A line about the task's files that have uncommitted edits which no task has proven, if there are any.
fn edits_of_no_task(repo: &Repo, project: &Project, changes: &[RecordedChange]) -> Result<String> {
    if project.focus().is_some() {
        return Ok(String::new());
    }
    let survey = survey::take(&mut WorkTree::scan(repo, project)?, project)?;
    let mut edited: Vec<_> = scope_problems(project, &survey).into_iter().filter_map(|problem| problem.path).collect();
    edited.retain(|path| changes.iter().any(|change| change.path == *path));
    if edited.is_empty() {
        return Ok(String::new());
    }
    Ok(format!("Edited since, in no task, and not part of this\n  {}\n", list(edited)))
}
