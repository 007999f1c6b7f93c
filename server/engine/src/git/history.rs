//! Questions about commits, branches and the reflog.

use super::{Git, Repo, records};
use crate::disk;
use crate::error::Result;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::survey::history::{Commit, ReflogEntry};
use std::collections::{BTreeMap, BTreeSet};

/// Each file of git's that shows an operation to be under way, with the name of that operation.
const OPERATIONS: &[(&str, &str)] = &[
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

const BRANCH_FORMAT: &str = "--format=%(objectname) %(refname:lstrip=2)";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// This is `None` before the first commit.
    pub commit: Option<ObjectId>,
    /// This is `None` when HEAD is detached.
    pub branch: Option<String>,
    /// A git operation that is under way.
    pub operation: Option<&'static str>,
}

impl Repo {
    pub(crate) fn head(&self) -> Result<Head> {
        if let Some(branch) = self.plain_branch()
            && let Some(commit) = self.loose_tip(&branch)
        {
            return Ok(Head { commit: Some(commit), branch: Some(branch), operation: None });
        }
        let Some(answer) = self.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).answer()? else {
            let unborn = self.git(&["symbolic-ref", "HEAD"]).text()?;
            return Ok(Head { commit: None, branch: branch_name(&unborn), operation: self.operation() });
        };
        let mut lines = answer.lines();
        let commit = lines.next().and_then(ObjectId::parse);
        let branch = lines.next().and_then(branch_name);
        Ok(Head { commit, branch, operation: self.operation() })
    }

    /// The branch that is checked out with no operation under way, if that can be read without git.
    pub(crate) fn plain_branch(&self) -> Option<String> {
        let head = disk::read_text(&self.git_dir().join("HEAD"))?;
        if self.operation().is_some() {
            return None;
        }
        branch_name(head.trim().strip_prefix("ref: ")?)
    }

    pub(crate) fn resolve_commit(&self, name: &str) -> Result<Option<ObjectId>> {
        let commit = format!("{name}^{{commit}}");
        let answer = self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).answer()?;
        Ok(answer.and_then(|id| ObjectId::parse(&id)))
    }

    pub(crate) fn branches(&self) -> Result<BTreeMap<String, ObjectId>> {
        let listing = self.git(&["for-each-ref", BRANCH_FORMAT, "refs/heads"]).text()?;
        Ok(listing.lines().filter_map(parse_branch).collect())
    }

    /// The branches with these names, or in these folders: the local ones, then as `REMOTE/NAME`.
    pub(crate) fn branches_like(&self, names: &[String]) -> Result<Vec<(String, ObjectId)>> {
        let mut for_each_ref = self.git(&["for-each-ref", BRANCH_FORMAT]);
        for name in names {
            let wildcard = if name.ends_with('/') { "*" } else { "" };
            for_each_ref = for_each_ref.arg(format!("refs/heads/{name}{wildcard}"));
            for_each_ref = for_each_ref.arg(format!("refs/remotes/*/{name}{wildcard}"));
        }
        Ok(for_each_ref.text()?.lines().filter_map(parse_branch).collect())
    }

    /// The files that commits since `since` changed, each with the names of those commits' authors.
    pub(crate) fn authors_since(&self, since: &ObjectId) -> Result<BTreeMap<RepoPath, BTreeSet<String>>> {
        // No path starts with a slash, so that marks an author.
        let log = self.git(&["log", "-z", "--no-renames", "--no-relative", "--name-only", "--format=/%an"]);
        let log = log.arg(format!("{since}..HEAD")).arg("--").bytes()?;
        let mut authors: BTreeMap<RepoPath, BTreeSet<String>> = BTreeMap::new();
        let mut author = String::new();
        for record in records(&log) {
            if let Some(name) = record.strip_prefix(b"/") {
                author = String::from_utf8_lossy(name).into_owned();
            } else {
                let path = RepoPath::from_bytes(record.strip_prefix(b"\n").unwrap_or(record));
                authors.entry(path).or_default().insert(author.clone());
            }
        }
        Ok(authors)
    }

    /// The tips of the remote branches that moved last.
    pub(crate) fn remote_tips(&self) -> Result<Vec<ObjectId>> {
        let latest = self.git(&["for-each-ref", "--format=%(objectname)", "--sort=-committerdate", "--count=200"]);
        Ok(latest.arg("refs/remotes").text()?.lines().filter_map(ObjectId::parse).collect())
    }

    /// HEAD's reflog, newest first.
    pub(crate) fn reflog(&self, most: usize) -> Result<Vec<ReflogEntry>> {
        let log = self.git(&["log", "--walk-reflogs", "--date=raw", "--format=%H%x09%gd%x09%gs"]);
        let log = log.arg(format!("-{most}")).args(["HEAD", "--"]).answer()?;
        Ok(log.unwrap_or_default().lines().filter_map(parse_reflog_entry).collect())
    }

    /// The commits that `tip` has and `since` lacks, parents first.
    pub(crate) fn commits(&self, tip: &ObjectId, since: Option<&ObjectId>) -> Result<Vec<Commit>> {
        let rev_list =
            self.git(&["rev-list", "--topo-order", "--reverse", "--no-commit-header", "--format=%H %P%x09%ce"]);
        let listing = between(rev_list, tip, since).text()?;
        Ok(listing.lines().filter_map(parse_commit).collect())
    }

    /// The commits that `tip` has and none of `others` has.
    pub(crate) fn commits_not_in(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = String>,
    ) -> Result<BTreeSet<ObjectId>> {
        list_except(self.rev_list_from(tip), others)
    }

    /// The commits that `tip` has and none of `others` has, nor any remote branch.
    pub(crate) fn unpushed_commits_not_in(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = String>,
    ) -> Result<BTreeSet<ObjectId>> {
        list_except(self.rev_list_from(tip).args(["--not", "--remotes"]), others)
    }

    pub(crate) fn contains(&self, commit: &ObjectId, ancestor: &ObjectId) -> Result<bool> {
        if commit == ancestor {
            return Ok(true);
        }
        Ok(self.git(&["merge-base", "--is-ancestor", ancestor.as_str(), commit.as_str()]).answer()?.is_some())
    }

    /// Whether git still has `start`, and the history and the folders that `tip` does not share with it.
    pub(crate) fn has_history(&self, start: &ObjectId, tip: Option<&ObjectId>) -> Result<bool> {
        let rev_list = self.git(&["rev-list", "--quiet", "--objects", "--filter=blob:none"]);
        Ok(between(rev_list, start, tip).answer()?.is_some())
    }

    /// The best common ancestors of `commit` and a merge of `others`.
    pub(crate) fn merge_bases(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let merge_base = self.git(&["merge-base", "--all", commit.as_str()]).args(others.iter().map(ObjectId::as_str));
        Ok(merge_base.answer()?.unwrap_or_default().lines().filter_map(ObjectId::parse).collect())
    }

    /// The last commit in the history of `tip` that added a file.
    pub(crate) fn commit_that_added(&self, tip: &ObjectId, path: &RepoPath) -> Result<Option<ObjectId>> {
        let log = self.git(&["log", "-1", "--diff-filter=A", "--no-renames", "--no-follow", "--format=%H"]);
        let id = log.args([tip.as_str(), "--"]).arg(disk::os_path(path)).text()?;
        Ok(ObjectId::parse(&id))
    }

    /// The git operation that is under way.
    pub(crate) fn operation(&self) -> Option<&'static str> {
        OPERATIONS.iter().find(|(file, _)| self.git_dir().join(file).exists()).map(|(_, name)| *name)
    }

    /// A branch's own file outranks whatever else git has of it. One that has not moved since `git gc` has none.
    fn loose_tip(&self, branch: &str) -> Option<ObjectId> {
        ObjectId::parse(disk::read_text(&self.common_dir().join("refs/heads").join(branch))?.trim())
    }

    fn rev_list_from(&self, tip: &ObjectId) -> Git {
        self.git(&["rev-list", "--ignore-missing", tip.as_str(), "--stdin"])
    }
}

/// Has `rev_list` walk what `tip` has and `since` lacks.
fn between(rev_list: Git, tip: &ObjectId, since: Option<&ObjectId>) -> Git {
    let mut rev_list = rev_list.arg(tip.as_str());
    if let Some(since) = since {
        rev_list = rev_list.arg(format!("^{since}"));
    }
    rev_list.arg("--")
}

fn list_except(rev_list: Git, excluded: impl Iterator<Item = String>) -> Result<BTreeSet<ObjectId>> {
    let input: String = excluded.map(|commit| format!("^{commit}\n")).collect();
    Ok(rev_list.feed(input.as_bytes())?.lines().filter_map(ObjectId::parse).collect())
}

fn branch_name(full_name: &str) -> Option<String> {
    full_name.strip_prefix("refs/heads/").map(str::to_owned)
}

fn parse_branch(line: &str) -> Option<(String, ObjectId)> {
    let (tip, name) = line.split_once(' ')?;
    Some((name.to_owned(), ObjectId::parse(tip)?))
}

fn parse_reflog_entry(line: &str) -> Option<ReflogEntry> {
    let mut fields = line.splitn(3, '\t');
    let commit = ObjectId::parse(fields.next()?)?;
    let message = fields.nth(1).unwrap_or_default().to_owned();
    Some(ReflogEntry { commit, mark: line.to_owned(), message })
}

fn parse_commit(line: &str) -> Option<Commit> {
    let (ids, committer) = line.split_once('\t').unwrap_or((line, ""));
    let mut ids = ids.split(' ').filter_map(ObjectId::parse);
    Some(Commit { id: ids.next()?, parents: ids.collect(), committer: committer.to_owned() })
}
