//! Reads the tasks, tests, patterns and refs that a user typed.

use super::Session;
use crate::error::Result;
use crate::git::Repo;
use ambit_core::authored::scope_pattern::{literal_pattern, normalise_pattern};
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::id::{ObjectId, TaskId, TypedName};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::squeeze;
use ambit_core::decide::draft;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::requirement::split_entry;
use ambit_core::status::next_step::require_focus;

/// The task that is named, or else the one in focus.
pub fn task_or_focus(project: &Project, typed: Option<&TypedName>) -> Result<TaskId> {
    match typed {
        Some(typed) => Ok(project.resolve(typed)?),
        None => Ok(require_focus(project, None)?.id.clone()),
    }
}

pub fn test(session: &Session, typed: &str) -> Result<TestRef> {
    let file = typed.split_once("::").map_or(typed, |(file, _)| file);
    Ok(draft::test_named(typed, &session.path(file)?, |path| session.repo().file(path).is_file())?)
}

/// A requirement's id, with the path from the root if it names a file.
pub fn requirement(session: &Session, typed: &str) -> Result<String> {
    match split_entry(typed) {
        Some((file, id)) => Ok(format!("{}#{id}", session.path(file)?)),
        None => Ok(squeeze(typed)),
    }
}

/// Paths, folders, globs and symbols, as a task's `files` holds them.
pub fn patterns(session: &Session, typed: &[String]) -> Result<Vec<String>> {
    session.paths(typed)?.iter().map(|path| pattern_for(session.repo(), path)).collect()
}

/// The commit at which HEAD's history left that of the ref `name`.
pub fn fork_point(repo: &Repo, name: &str) -> Result<ObjectId> {
    if let Some(commit) = repo.resolve_commit(name)?
        && let Some(fork) = fork_from(repo, commit)?
    {
        return Ok(fork);
    }
    let message = format!("`{name}` is not a commit that shares history with HEAD.");
    Err(Refusal::request(message, "Give a branch or a commit, such as `main`.").into())
}

/// The commit that `--from` means, if it was given.
pub fn from_flag(repo: &Repo, from: Option<&str>) -> Result<Option<ObjectId>> {
    from.map(|name| fork_point(repo, name)).transpose()
}

/// The commit at which HEAD's history left that of `commit`, if the two share any.
pub fn fork_from(repo: &Repo, commit: ObjectId) -> Result<Option<ObjectId>> {
    let Some(head) = repo.head()?.commit else { return Ok(None) };
    Ok(repo.merge_bases(&head, &[commit])?.into_iter().next())
}

/// The name of a file that exists means that file, even if it looks like a glob.
fn pattern_for(repo: &Repo, path: &RepoPath) -> Result<String> {
    if !path.is_root() && repo.file(path).symlink_metadata().is_ok() {
        return Ok(literal_pattern(path));
    }
    let refusal = |cause| Refusal::request(format!("{cause}."), "Give a path, a folder or a glob.");
    Ok(normalise_pattern(path.as_str()).map_err(refusal)?)
}
