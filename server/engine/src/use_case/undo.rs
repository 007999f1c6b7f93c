//! Bringing back what a revert or a gate's fix overwrote.

use super::{Outcome, Session};
use crate::error::Result;
use crate::store::{Content, Store, Transaction};
use crate::tree::{WorkTree, checkout, overwrite};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::{self, Undo, revert};

/// What an undo would do.
pub struct UndoPreview {
    pub files: Vec<RepoPath>,
    /// Those of the files that have been edited since the revert.
    pub edited: Vec<RepoPath>,
}

/// With nothing `typed`, the undo is of the last revert.
pub fn undo_of(session: &Session, typed: &[String]) -> Result<Undo> {
    if typed.is_empty() {
        return Ok(Undo::Last);
    }
    Ok(Undo::Files(session.paths(typed)?))
}

pub fn preview_undo(store: &Store, undo: &Undo) -> Result<UndoPreview> {
    let project = store.load()?;
    let chosen = decide::select_undo(&project, undo)?;
    let files: Vec<RepoPath> = chosen.iter().map(|(_, file)| file.path.clone()).collect();
    let places: Vec<(RepoPath, Content)> = files.iter().map(|path| (path.clone(), None)).collect();
    let mut tree = WorkTree::open(store.repo(), &project, None)?;
    let now = overwrite::back_up(store.repo(), &mut tree.objects, &places)?;
    Ok(UndoPreview { files, edited: revert::edited_since(&chosen, &now) })
}

pub fn undo_revert(session: &Session, undo: &Undo) -> Result<Outcome> {
    let repo = session.repo();
    let transaction = Transaction::begin(&session.store)?;
    let project = &transaction.project;
    session.context(project)?.needs_person("undo a revert", "revert --undo")?;
    let chosen = decide::select_undo(project, undo)?;
    let mut tree = WorkTree::open(repo, project, None)?;
    let earlier = chosen.iter().map(|(_, file)| (file.path.clone(), file.change.before.clone())).collect();
    let contents = checkout::as_stored(&mut tree.objects, earlier)?;
    overwrite::check_way(repo, &contents)?;
    let mut writes = overwrite::writes(&tree, &contents);
    for (_, file) in &chosen {
        writes.permissions.extend(file.permissions.clone());
    }
    let overwritten = overwrite::back_up(repo, &mut tree.objects, &contents)?;
    let decision = revert::undo(&chosen, overwritten);
    transaction.commit_with(decision.events, writes)?;
    Ok(Outcome::said(decision.message))
}
