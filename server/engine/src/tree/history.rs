//! Answers what the core's rules ask about commits. What holds until HEAD moves is asked of git once.

use crate::disk::Stamp;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::cache::last_answer;
use ambit_core::basics::id::ObjectId;
use ambit_core::survey::facts::History;
use ambit_core::survey::history::{Commit, ReflogEntry};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};

const REFLOG_ENTRIES: usize = 20_000;

impl History for Repo {
    type Error = Error;

    fn reflog(&self) -> Result<Vec<ReflogEntry>> {
        until_head_moves(self, "reflog", &(), || Repo::reflog(self, REFLOG_ENTRIES))
    }

    fn branches(&self) -> Result<BTreeMap<String, ObjectId>> {
        Repo::branches(self)
    }

    fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    fn has_history(&self, start: &ObjectId, tip: Option<&ObjectId>) -> Result<bool> {
        Repo::has_history(self, start, tip)
    }

    fn contains(&self, commit: &ObjectId, ancestor: &ObjectId) -> Result<bool> {
        Repo::contains(self, commit, ancestor)
    }

    fn merge_bases(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        Repo::merge_bases(self, commit, others)
    }

    fn commits(&self, tip: &ObjectId, since: Option<&ObjectId>) -> Result<Vec<Commit>> {
        until_head_moves(self, "commits", &(tip, since), || Repo::commits(self, tip, since))
    }

    fn commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
    ) -> Result<BTreeSet<ObjectId>> {
        let others: Vec<String> = others.map(ObjectId::to_string).collect();
        until_head_moves(self, "new-commits", &(tip, &others), || {
            Repo::commits_not_in(self, tip, others.iter().cloned())
        })
    }

    fn unpushed_commits_not_in<'a>(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = &'a ObjectId>,
        branches: &BTreeSet<String>,
    ) -> Result<BTreeSet<ObjectId>> {
        let branches = branches.iter().map(|name| format!("refs/heads/{name}"));
        Repo::unpushed_commits_not_in(self, tip, others.map(ObjectId::to_string).chain(branches))
    }
}

/// Keeps the answer to the last `question` of each `kind`. It also lapses when git may have lost or gained commits.
fn until_head_moves<T: Serialize + DeserializeOwned>(
    repo: &Repo,
    kind: &str,
    question: &impl Serialize,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    // Git only appends to this file or replaces it, so its stamp can be trusted at once.
    let Some(reflog) = Stamp::at(&repo.git_dir().join("logs/HEAD")) else { return ask() };
    let stores =
        [repo.common_dir().join("shallow"), repo.common_dir().join("objects/pack"), repo.starts_dir().join("pack")];
    let versions = stores.map(|store| Stamp::at(&store).map(|stamp| stamp.version()));
    last_answer(repo, kind, &(question, reflog.version(), versions), ask)
}
