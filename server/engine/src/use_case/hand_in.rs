//! Showing a person a task that an agent has handed in, and accepting just what was shown.

use super::inbox::session_where_awaited;
use super::{Outcome, Session};
use crate::error::Result;
use crate::git::{Objects, Settings};
use crate::store::Store;
use crate::tree::stored_texts::stored_texts;
use crate::tree::{WorkTree, survey};
use ambit_core::basics::change::RecordedChange;
use ambit_core::basics::id::{Digest, TaskId, TypedName};
use ambit_core::basics::unified::unified;
use ambit_core::decide;
use ambit_core::project::Project;
use ambit_core::view::attempt::summary_to_judge;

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
    attempt_to_accept_in(session, &session.store.load()?, target)
}

/// The same, in the session's own work tree, whose project was just loaded.
pub(super) fn attempt_to_accept_in(
    session: &Session,
    project: &Project,
    target: &TypedName,
) -> Result<Option<ShownAttempt>> {
    let Some(task) = project.named_task(target) else { return Ok(None) };
    if project.handed_in(&task).is_none() {
        return Ok(None);
    }
    decide::acceptable(project, &session.context(project)?, &task)?;
    show_attempt(session, target)
}

/// The attempt at `target` that awaits a person in this work tree, whether or not it could be accepted now.
pub fn show_attempt(session: &Session, target: &TypedName) -> Result<Option<ShownAttempt>> {
    let project = session.store.load()?;
    let Some(task) = project.named_task(target) else { return Ok(None) };
    let Some(attempt) = project.pending_attempt(&task) else { return Ok(None) };
    let standing = project.ledger.standing(&task);
    let Some(stored) = standing.iter().find(|stored| stored.body().attempt() == Some(attempt)) else { return Ok(None) };
    let mut tree = WorkTree::scan(session.repo(), &project)?;
    let survey = survey::take(&mut tree, &project)?;
    let mut undone = vec![];
    for RecordedChange { path, change, .. } in &attempt.work.changes {
        if tree.on_disk(path)? == change.before {
            undone.push(path);
        }
    }
    let summary = summary_to_judge(&project, attempt, &survey, &undone);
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
        let mut objects = Objects::open(repo, &Settings::read(repo)?);
        let mut text = String::new();
        for RecordedChange { path, change, lines } in &self.changes {
            text += &match stored_texts(&mut objects, path, change) {
                Some((before, after)) => unified(path, &before, &after),
                None if lines.is_some() => {
                    format!("{path} {}, but no commit here has just that change.\n", change.describe())
                }
                None => format!("{path} {}, and is not text.\n", change.describe()),
            };
        }
        Ok(text)
    }
}
