//! Questions about commits, branches and the reflog.

use crate::error::Result;
use crate::git::Repo;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::survey::history::{Commit, ReflogEntry};
use std::collections::{BTreeMap, BTreeSet};

const OPERATIONS: &[(&str, &str)] = &[
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// Nothing before the first commit.
    pub commit: Option<ObjectId>,
    /// Nothing when HEAD is detached.
    pub branch: Option<String>,
    /// A git operation that is under way.
    pub operation: Option<&'static str>,
}

const RECENT_MOVES: usize = 500;

/// Where git may have a file.
pub(crate) enum Place {
    Head,
    /// The tip of each local or remote branch.
    Branches,
    /// Each commit that HEAD has lately been at.
    Reflog,
    LatestStash,
}

impl Repo {
    pub(crate) fn head(&self) -> Result<Head> {
        let named = match self.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).answer()? {
            Some(both) => both,
            None => format!("\n{}", self.git(&["symbolic-ref", "HEAD"]).text()?),
        };
        let mut lines = named.lines();
        Ok(Head {
            commit: lines.next().and_then(ObjectId::parse),
            branch: lines.next().and_then(|name| name.strip_prefix("refs/heads/")).map(str::to_owned),
            operation: self.operation(),
        })
    }

    /// The branch that is checked out with no operation under way, if that can be read without git.
    pub(crate) fn plain_branch(&self) -> Option<String> {
        let head = crate::disk::read_text(&self.git_dir().join("HEAD")).filter(|_| self.operation().is_none())?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
    }

    fn operation(&self) -> Option<&'static str> {
        OPERATIONS.iter().find(|(file, _)| self.git_dir().join(file).exists()).map(|(_, name)| *name)
    }

    pub(crate) fn resolve_commit(&self, name: &str) -> Result<Option<ObjectId>> {
        let answer = self
            .git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
            .answer()?;
        Ok(answer.and_then(|id| ObjectId::parse(&id)))
    }

    pub(crate) fn branches(&self) -> Result<BTreeMap<String, ObjectId>> {
        let listing = self.git(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"]).text()?;
        Ok(listing.lines().filter_map(branch_in).collect())
    }

    /// The branches with these names, or in these folders: the local ones, then as `REMOTE/NAME`.
    pub(crate) fn branches_like(&self, names: &[String]) -> Result<Vec<(String, ObjectId)>> {
        let pattern = |name: &String| if name.ends_with('/') { format!("{name}*") } else { name.clone() };
        let patterns =
            names.iter().map(pattern).flat_map(|it| [format!("refs/heads/{it}"), format!("refs/remotes/*/{it}")]);
        let listing =
            self.git(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)"]).args(patterns).text()?;
        Ok(listing.lines().filter_map(branch_in).collect())
    }

    /// The files that commits since `since` changed, each with the names of those commits' authors.
    pub(crate) fn authors_since(&self, since: &ObjectId) -> Result<BTreeMap<RepoPath, BTreeSet<String>>> {
        let range = format!("{since}..HEAD");
        let log = self
            .git(&["log", "-z", "--no-renames", "--no-relative", "--name-only", "--format=/%an", &range, "--"])
            .bytes()?;
        let (mut authors, mut author) = (BTreeMap::<RepoPath, BTreeSet<String>>::new(), String::new());
        for record in super::records(&log) {
            match record.strip_prefix(b"/") {
                Some(name) => author = String::from_utf8_lossy(name).into_owned(),
                None => drop(
                    authors
                        .entry(RepoPath::from_bytes(record.strip_prefix(b"\n").unwrap_or(record)))
                        .or_default()
                        .insert(author.clone()),
                ),
            }
        }
        Ok(authors)
    }

    /// The tips of the remote branches that moved last.
    pub(crate) fn remote_tips(&self) -> Result<Vec<ObjectId>> {
        let listing = self.git(&[
            "for-each-ref",
            "--format=%(objectname)",
            "--sort=-committerdate",
            "--count=200",
            "refs/remotes",
        ]);
        Ok(listing.text()?.lines().filter_map(ObjectId::parse).collect())
    }

    /// Those of `paths` that a commit in one of the `places` has.
    pub(crate) fn committed<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
        places: &[Place],
    ) -> Result<Vec<RepoPath>> {
        // Git reads each question from one line.
        let (mut left, mut found): (Vec<&RepoPath>, _) =
            (paths.filter(|path| !path.as_str().contains('\n')).collect(), vec![]);
        let mut look = |left: &mut Vec<&RepoPath>, tips: &[String]| {
            let question = |path: &RepoPath, tip: &String| [tip.as_bytes(), b":", &path.to_bytes(), b"\n"].concat();
            let questions: Vec<u8> =
                left.iter().flat_map(|path| tips.iter().flat_map(move |tip| question(path, tip))).collect();
            let answers = self.git(&["cat-file", "--batch-check=%(objecttype)"]).feed(&questions)?;
            let answers: Vec<&str> = answers.lines().collect();
            let mut has = answers.chunks(tips.len().max(1)).map(|own| own.contains(&"blob"));
            found.extend(left.extract_if(.., |_| has.next() == Some(true)).cloned());
            Result::Ok(())
        };
        for place in places {
            let tips: BTreeSet<String> = match place {
                _ if left.is_empty() => break,
                Place::Head => ["HEAD".into()].into(),
                Place::Branches => {
                    self.branches()?.into_values().chain(self.remote_tips()?).map(|it| it.to_string()).collect()
                }
                Place::Reflog => self.reflog(RECENT_MOVES)?.iter().map(|entry| entry.commit.to_string()).collect(),
                Place::LatestStash => ["refs/stash".into(), "refs/stash^3".into()].into(),
            };
            look(&mut left, &Vec::from_iter(tips))?;
        }
        Ok(found)
    }

    /// HEAD's reflog, newest first.
    pub(crate) fn reflog(&self, most: usize) -> Result<Vec<ReflogEntry>> {
        let log = self.git(&[
            "log",
            "--walk-reflogs",
            "--date=raw",
            "--format=%H%x09%gd%x09%gs",
            &format!("-{most}"),
            "HEAD",
            "--",
        ]);
        let entry = |line: &str| {
            let mut fields = line.splitn(3, '\t');
            let (commit, message) = (ObjectId::parse(fields.next()?)?, fields.nth(1).unwrap_or_default().to_owned());
            Some(ReflogEntry { commit, mark: line.to_owned(), message })
        };
        Ok(log.answer()?.unwrap_or_default().lines().filter_map(entry).collect())
    }

    /// The commits that `tip` has and `since` lacks, parents first.
    pub(crate) fn commits(&self, tip: &ObjectId, since: Option<&ObjectId>) -> Result<Vec<Commit>> {
        let list = self.git(&[
            "rev-list",
            "--topo-order",
            "--reverse",
            "--no-commit-header",
            "--format=%H %P%x09%ce",
            tip.as_str(),
        ]);
        let commit = |line: &str| {
            let (ids, committer) = line.split_once('\t').unwrap_or((line, ""));
            let mut ids = ids.split(' ').filter_map(ObjectId::parse);
            Some(Commit { id: ids.next()?, parents: ids.collect(), committer: committer.to_owned() })
        };
        Ok(list.args(since.map(|since| format!("^{since}"))).args(["--"]).text()?.lines().filter_map(commit).collect())
    }

    /// The commits that `tip` has and none of `others` has, nor with `or_remotes` any remote branch.
    pub(crate) fn commits_beyond(
        &self,
        tip: &ObjectId,
        others: impl Iterator<Item = String>,
        or_remotes: bool,
    ) -> Result<BTreeSet<ObjectId>> {
        let list = self.git(&["rev-list", "--ignore-missing", tip.as_str(), "--stdin"]);
        let list = if or_remotes { list.args(["--not", "--remotes"]) } else { list };
        let excluded: String = others.map(|other| format!("^{other}\n")).collect();
        Ok(list.feed(excluded.as_bytes())?.lines().filter_map(ObjectId::parse).collect())
    }

    pub(crate) fn contains(&self, commit: &ObjectId, ancestor: &ObjectId) -> Result<bool> {
        Ok(commit == ancestor
            || self.git(&["merge-base", "--is-ancestor", ancestor.as_str(), commit.as_str()]).answer()?.is_some())
    }

    /// The best common ancestors of `commit` and a merge of `others`.
    pub(crate) fn merge_bases(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let bases =
            self.git(&["merge-base", "--all", commit.as_str()]).args(others.iter().map(ObjectId::as_str)).answer()?;
        Ok(bases.unwrap_or_default().lines().filter_map(ObjectId::parse).collect())
    }

    /// The last commit in the history of `tip` that added a file.
    pub(crate) fn commit_that_added(&self, tip: &ObjectId, path: &RepoPath) -> Result<Option<ObjectId>> {
        let log = self.git(&[
            "log",
            "-1",
            "--diff-filter=A",
            "--no-renames",
            "--no-follow",
            "--format=%H",
            tip.as_str(),
            "--",
        ]);
        Ok(ObjectId::parse(&log.args([crate::disk::os_path(path)]).text()?))
    }
}

fn branch_in(line: &str) -> Option<(String, ObjectId)> {
    line.split_once(' ').and_then(|(id, name)| Some((name.to_owned(), ObjectId::parse(id)?)))
}
