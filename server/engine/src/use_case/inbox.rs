//! All that awaits a person, in this work tree and in those linked to it.

use super::Session;
use super::session::policy;
use crate::error::Result;
use crate::git::Repo;
use crate::store::{self, Store};
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::problem::Refusal;
use ambit_core::view::inbox::{self, InboxItem, TreeState};
use ambit_core::view::rows;
use ambit_core::view::shown::BoundAction;
use jiff::Timestamp;
use rayon::prelude::*;

pub fn inbox(session: &Session) -> Result<Vec<InboxItem>> {
    Ok(gather(session)?.1)
}

/// Each item with its answers, which are bound to the state that the item was read from.
pub fn inbox_to_answer(session: &Session) -> Result<Vec<(InboxItem, Vec<BoundAction>)>> {
    let (trees, items) = gather(session)?;
    let with_answers = |item: InboxItem| {
        let tree = trees.iter().find(|tree| tree.root == item.work_tree);
        let answers = tree.map(|tree| rows::on_inbox_item(&tree.project, &item)).unwrap_or_default();
        (item, answers)
    };
    Ok(items.into_iter().map(with_answers).collect())
}

fn gather(session: &Session) -> Result<(Vec<TreeState>, Vec<InboxItem>)> {
    let mut trees = vec![state_of(&session.store)?];
    let mut unreadable = vec![];
    let linked: Vec<Repo> = session.repo().linked_work_trees()?.into_iter().filter(store::is_set_up).collect();
    let read = |repo: Repo| (repo.root().to_owned(), state_of(&Store::new(repo)));
    for (root, state) in linked.into_par_iter().map(read).collect::<Vec<_>>() {
        match state {
            Ok(state) => trees.push(state),
            Err(error) => unreadable.push(InboxItem::of_unreadable(root, &error.problems(), Timestamp::now())),
        }
    }
    for root in session.repo().lost_work_trees()? {
        unreadable.push(InboxItem::of_lost_work_tree(root, Timestamp::now()));
    }
    let mut items = inbox::items(&trees);
    items.extend(unreadable);
    Ok((trees, items))
}

/// The session for an answer that names `word`. It is in a linked work tree if only that has something of this name
/// that awaits a person.
pub(super) fn session_where_awaited<'a>(session: &Session<'a>, word: &str) -> Result<Session<'a>> {
    let here = Session { folder: session.folder.clone(), ..session_in(session, session.store.clone()) };
    // What was shown names its work tree already.
    if word.is_empty() || session.shown.borrow().is_some() || session.repo().linked_work_trees()?.is_empty() {
        return Ok(here);
    }
    let project = session.store.load()?;
    let focus = project.focus().map(|focus| focus.id.clone());
    if focus.is_some() && project.named_task(&TypedName::new(word)) == focus {
        return Ok(here);
    }
    let mut items = inbox(session)?;
    items.retain(|item| item.target.as_deref() == Some(word));
    match &items[..] {
        [first, rest @ ..]
            if first.work_tree != session.repo().root()
                && rest.iter().all(|item| item.work_tree == first.work_tree) =>
        {
            Ok(session_in(session, Store::new(Repo::discover(&first.work_tree)?)))
        }
        [_, _, ..] if items.iter().all(|item| item.work_tree != session.repo().root()) => {
            let commands = list(items.iter().map(|item| format!("`{}`", item.command)));
            Err(Refusal::request(
                format!("Several other work trees have a `{word}` that awaits a person."),
                format!("Say which, as in {commands}."),
            )
            .into())
        }
        _ => Ok(here),
    }
}

/// The same request, at the root of another work tree.
pub fn session_in<'a>(session: &Session<'a>, store: Store) -> Session<'a> {
    Session {
        store,
        folder: RepoPath::default(),
        cancel: session.cancel.clone(),
        shown: session.shown.clone(),
        ..*session
    }
}

fn state_of(store: &Store) -> Result<TreeState> {
    let repo = store.repo().clone();
    let project = store.load()?;
    let policy = policy(&repo, &project)?;
    let root = repo.root().to_owned();
    let written_at = move |path: &RepoPath| Timestamp::try_from(repo.file(path).metadata().ok()?.modified().ok()?).ok();
    Ok(TreeState { root, project, policy, written_at: Box::new(written_at) })
}
