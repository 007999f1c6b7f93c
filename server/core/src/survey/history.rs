//! Which commits since a task's start are its own, going by HEAD's reflog.
//!
//! A commit is the task's unless something shows otherwise, so a gap in the evidence flags too
//! much and never too little.

use crate::basics::id::ObjectId;
use crate::stored::base::Baseline;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReflogEntry {
    pub commit: ObjectId,
    /// The whole entry with its time, which tells it from the others.
    pub mark: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    pub committer: String,
}

/// What HEAD's reflog says.
#[derive(Debug, Default)]
pub struct ReflogEvidence {
    /// For each commit made in this work tree, this says whether it was made for the task.
    made_for_task: HashMap<ObjectId, bool>,
    pulls: Vec<Pull>,
    reaches_start: bool,
    pub shows_rebase: bool,
}

/// The commit at which a pull left HEAD.
#[derive(Debug)]
enum Pull {
    /// The commit is a merge that was made here.
    Merged(ObjectId),
    /// The commit is the one that was fetched.
    MovedTo(ObjectId),
}

impl ReflogEvidence {
    /// `reflog` has its newest entry first.
    pub fn of(reflog: &[ReflogEntry], baseline: &Baseline, remotes: &BTreeSet<String>) -> Self {
        let start = reflog.iter().rposition(|entry| Some(&entry.mark) == baseline.reflog_mark.as_ref());
        let reaches_start = start.is_some() || (baseline.commit.is_none() && !reflog.is_empty());
        let mut evidence = Self { reaches_start, ..Self::default() };
        let since_start = &reflog[..start.unwrap_or(reflog.len())];
        let mut branch = since_start.iter().find_map(|entry| checkout(&entry.message)).map(|(_, entered)| entered);
        for (age, entry) in reflog.iter().enumerate() {
            let step = Step::read(&entry.message);
            let is_since_start = age < since_start.len();
            branch = step.branch_before().or(branch);
            if step.makes_commit() {
                let is_elsewhere = branch.is_some_and(|branch| baseline.other_branches.contains(branch));
                *evidence.made_for_task.entry(entry.commit.clone()).or_default() |= is_since_start && !is_elsewhere;
            }
            if is_since_start && step.is_pull(remotes) {
                let commit = entry.commit.clone();
                evidence.pulls.push(if step.makes_commit() { Pull::Merged(commit) } else { Pull::MovedTo(commit) });
            }
            evidence.shows_rebase |= is_since_start && step.starts_rebase();
        }
        evidence
    }

    /// The tips that pulls brought in, which no remote-tracking ref may name any more.
    pub fn pulled(&self, commits: &[Commit]) -> Vec<ObjectId> {
        let mut tips = vec![];
        for pull in &self.pulls {
            match pull {
                Pull::MovedTo(tip) => tips.push(tip.clone()),
                Pull::Merged(id) => {
                    if let Some(merge) = commits.iter().find(|commit| commit.id == *id) {
                        tips.extend(merge.parents.iter().skip(1).cloned());
                    }
                }
            }
        }
        tips
    }

    /// Whether it is plain whose a new commit is, whatever else holds it.
    pub fn settles(&self, commit: &ObjectId, baseline: &Baseline) -> bool {
        baseline.own_commits.contains(commit) || self.made_for_task.contains_key(commit)
    }

    /// Whether `commit` is the task's.
    pub fn owns(&self, commit: &Commit, baseline: &Baseline, reach: CommitReach, user_email: &str) -> bool {
        if baseline.own_commits.contains(&commit.id) {
            return true;
        }
        let made_for_task = self.made_for_task.get(&commit.id).copied();
        let may_be_pushed_work = !self.reaches_start && commit.committer.eq_ignore_ascii_case(user_email);
        match reach {
            CommitReach::BeforeStart => false,
            CommitReach::Shared => made_for_task.unwrap_or(may_be_pushed_work),
            CommitReach::OnlyHere => made_for_task.unwrap_or(true),
        }
    }
}

/// What else holds a commit that HEAD holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitReach {
    /// A branch held it when the task started.
    BeforeStart,
    /// It is new, and a remote, a pull or a branch of other work holds it.
    Shared,
    /// It is new, and nothing else holds it.
    OnlyHere,
}

/// What `git commit` has made since HEAD was at `seen`, oldest first, each with the commit that HEAD was at before it.
/// Pulls, merges and rebases are left out, since they bring in what was written earlier.
pub fn commits_written_since<'a>(
    reflog: &'a [ReflogEntry],
    seen: Option<&ObjectId>,
) -> Vec<(Option<&'a ObjectId>, &'a ObjectId)> {
    let mut written = vec![];
    for (age, entry) in reflog.iter().enumerate() {
        if Some(&entry.commit) == seen {
            break;
        }
        if matches!(Step::read(&entry.message).action, "commit" | "commit (amend)" | "commit (initial)") {
            written.push((reflog.get(age + 1).map(|earlier| &earlier.commit), &entry.commit));
        }
    }
    written.reverse();
    written
}

/// The branches that a reflog message says were left and entered.
pub fn checkout(message: &str) -> Option<(&str, &str)> {
    message.strip_prefix("checkout: moving from ")?.split_once(" to ")
}

/// A reflog message, which git writes as `ACTION: DETAIL`.
struct Step<'a> {
    message: &'a str,
    action: &'a str,
    detail: &'a str,
}

impl<'a> Step<'a> {
    fn read(message: &'a str) -> Self {
        let (action, detail) = message.split_once(": ").unwrap_or((message, ""));
        Self { message, action, detail }
    }

    /// The branch that the older entries were on, if this step tells.
    fn branch_before(&self) -> Option<&'a str> {
        if let Some((left, _)) = checkout(self.message) {
            return Some(left);
        }
        if self.action.ends_with("(finish)") {
            return self.detail.strip_prefix("returning to refs/heads/");
        }
        None
    }

    fn makes_commit(&self) -> bool {
        let only_moves_head = matches!(self.action, "checkout" | "reset" | "clone" | "Branch")
            || ["(start)", "(finish)", "(abort)", "(reset)"].iter().any(|stage| self.action.ends_with(stage));
        // The detail of a commit is its subject, which may say anything.
        let is_fast_forward =
            !self.action.starts_with("commit") && self.detail.to_lowercase().starts_with("fast-forward");
        !only_moves_head && !is_fast_forward
    }

    fn starts_rebase(&self) -> bool {
        self.action.ends_with("(start)")
    }

    /// Whether the step brings in commits from a remote, by a pull, a merge or the start of a rebase.
    fn is_pull(&self, remotes: &BTreeSet<String>) -> bool {
        let is_later_rebase_step = self.action.ends_with(')') && !self.starts_rebase();
        if is_later_rebase_step {
            return false;
        }
        let source = self.action.strip_prefix("merge ").or(self.detail.strip_prefix("checkout ")).unwrap_or_default();
        let names_remote = source.split_once('/').is_some_and(|(remote, _)| remotes.contains(remote));
        self.action.starts_with("pull") || names_remote || source == "FETCH_HEAD"
    }
}
