//! The check for git's hooks.

use super::Outcome;
use crate::error::Result;
use crate::store::{self, Store};
use crate::tree::{WorkTree, staged_changes, survey};
use ambit_core::decide::commit;
use ambit_core::status;
use std::env;

/// Runs no tests, and has nothing to say where Ambit is not set up. For a commit, it judges just what is staged.
pub fn check(store: &Store) -> Result<Outcome> {
    let repo = store.repo();
    if !store::is_set_up(repo) {
        return Ok(Outcome::default());
    }
    // Git names the index for its commit hooks. The pre-commit program hides unstaged edits outside of them too.
    let index = env::var_os("GIT_INDEX_FILE").map(|file| repo.root().join(file));
    let staged = staged_changes(repo, index.as_deref())?;
    let is_for_commit = index.is_some() || (env::var_os("PRE_COMMIT").is_some() && !staged.is_empty());
    let mut problems = vec![];
    if !is_for_commit {
        let (project, mut tree) = WorkTree::load_and_scan(store)?;
        problems = status::commit_problems(&project, &survey::take(&mut tree, &project)?);
    }
    if !staged.is_empty() {
        let (project, mut tree) = WorkTree::of_commit(repo, store.load()?, &staged)?;
        let in_index = status::staged_problems(&project, survey::take(&mut tree, &project)?, &staged);
        problems.extend(commit::only_in_index(in_index, &problems, &staged));
    }
    Ok(Outcome::default().with_problems(problems))
}
