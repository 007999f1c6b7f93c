//! Which commits since a task's start are its own, going by HEAD's reflog.
//!
//! A commit is the task's unless something shows otherwise, so a gap in the evidence flags too
//! much and never too little.

use crate::basics::id::ObjectId;
use crate::stored::base::Baseline;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug)]
pub struct ReflogEntry {
    pub commit: ObjectId,
    /// The whole entry with its time, which tells it from the others.
    pub mark: String,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    pub committer: String,
}

/// What HEAD's reflog says.
#[derive(Debug, Default)]
pub struct ReflogEvidence {
    /// For each commit made in this work tree, whether it was made for the task.
    made: HashMap<ObjectId, bool>,
    /// Where HEAD stood after each pull, and whether that is a merge made here.
    pulls: Vec<(ObjectId, bool)>,
    /// Whether the reflog reaches back to the start.
    is_whole: bool,
    pub shows_rebase: bool,
}

impl ReflogEvidence {
    /// `reflog` is newest first.
    pub fn of(reflog: &[ReflogEntry], baseline: &Baseline, remotes: &BTreeSet<String>) -> Self {
        let start = reflog.iter().rposition(|entry| Some(&entry.mark) == baseline.reflog_mark.as_ref());
        let is_whole = start.is_some() || (baseline.commit.is_none() && !reflog.is_empty());
        let mut evidence = Self { is_whole, ..Self::default() };
        let since_start = &reflog[..start.unwrap_or(reflog.len())];
        let mut branch = since_start.iter().find_map(|entry| checkout(&entry.message)).map(|(_, entered)| entered);
        for (age, entry) in reflog.iter().enumerate() {
            let is_since_start = start.is_none_or(|start| age < start);
            let (action, detail) = entry.message.split_once(": ").unwrap_or((&entry.message, ""));
            if let Some((left, _)) = checkout(&entry.message) {
                branch = Some(left);
            } else if action.ends_with("(finish)") {
                branch = detail.strip_prefix("returning to refs/heads/").or(branch);
            }
            let makes_commit = !(matches!(action, "checkout" | "reset" | "clone" | "Branch")
                || ["(start)", "(finish)", "(abort)", "(reset)"].iter().any(|step| action.ends_with(step))
                || detail.to_lowercase().starts_with("fast-forward") && !action.starts_with("commit"));
            if makes_commit {
                let is_elsewhere = branch.is_some_and(|branch| baseline.other_branches.contains(branch));
                *evidence.made.entry(entry.commit.clone()).or_default() |= is_since_start && !is_elsewhere;
            }
            let source = action.strip_prefix("merge ").or(detail.strip_prefix("checkout ")).unwrap_or_default();
            let names_remote = source.split_once('/').is_some_and(|(remote, _)| remotes.contains(remote));
            let is_rebase_step = action.ends_with(')') && !action.ends_with("(start)");
            if is_since_start
                && !is_rebase_step
                && (action.starts_with("pull") || names_remote || source == "FETCH_HEAD")
            {
                evidence.pulls.push((entry.commit.clone(), makes_commit));
            }
            evidence.shows_rebase |= is_since_start && action.ends_with("(start)");
        }
        evidence
    }

    /// The tips that pulls brought in, which no remote-tracking ref may name any more.
    pub fn pulled(&self, commits: &[Commit]) -> Vec<ObjectId> {
        let tips = |(id, is_merge): &(ObjectId, bool)| match commits.iter().find(|commit| commit.id == *id) {
            Some(merge) if *is_merge => merge.parents.iter().skip(1).cloned().collect(),
            _ if *is_merge => vec![],
            _ => vec![id.clone()],
        };
        self.pulls.iter().flat_map(tips).collect()
    }

    /// Whether `commit` is the task's. `is_new`: no branch held it at the start. `is_shared`: a
    /// remote, a pull or a branch of other work holds it.
    pub fn is_own(
        &self,
        commit: &Commit,
        baseline: &Baseline,
        is_new: bool,
        is_shared: bool,
        user_email: &str,
    ) -> bool {
        if baseline.own_commits.contains(&commit.id) {
            return true;
        }
        let may_be_pushed_work = !self.is_whole && commit.committer.eq_ignore_ascii_case(user_email);
        is_new && self.made.get(&commit.id).copied().unwrap_or(!is_shared || may_be_pushed_work)
    }
}

/// The branches that a reflog message says were left and entered.
pub fn checkout(message: &str) -> Option<(&str, &str)> {
    message.strip_prefix("checkout: moving from ")?.split_once(" to ")
}
