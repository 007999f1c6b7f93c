//! The config's limits on the part of a scope that an agent opened for itself.

use super::{Reach, Scope};
use crate::authored::config::Limits;
use crate::authored::scope_pattern::{Patterns, glob_folder, plain_path};
use crate::basics::path::RepoPath;
use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug)]
pub(super) struct Limited {
    /// What a person opened, to which no limit applies.
    pub approved: Scope,
    never: Patterns,
    most_files: Option<usize>,
    /// The paths that the scope spells out. Each is a file, or a folder.
    named: BTreeSet<RepoPath>,
    /// How many files count against `most_files`. Those that a person opened do not.
    count: usize,
    /// The changed files that only a folder or a glob of the agent's takes in, and for which there is no room.
    excess: BTreeSet<RepoPath>,
}

/// The limit that keeps an agent from opening something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Never,
    MostFiles(usize),
}

impl Limited {
    pub fn new(approved: Scope, named_entries: &BTreeSet<String>, limits: &Limits) -> Self {
        Self {
            approved,
            never: Patterns::new(&limits.never),
            most_files: limits.most_files,
            named: named_entries.iter().filter_map(|pattern| plain_path(pattern)).collect(),
            count: 0,
            excess: BTreeSet::new(),
        }
    }

    /// `changed` are the changed files that the scope's own entries take in.
    pub fn count_files(&mut self, changed: &[&RepoPath]) {
        let is_folder = |named: &RepoPath| changed.iter().any(|path| *path != named && path.is_within(named.as_str()));
        let is_agents = |path: &RepoPath| self.approved.reach(path) == Reach::Nothing;
        let count = self.named.iter().filter(|named| is_agents(named) && !is_folder(named)).count();
        let mut under_agents_globs: BTreeSet<&RepoPath> = changed.iter().copied().collect();
        under_agents_globs.retain(|path| is_agents(path) && !self.named.contains(*path) && !self.never.matches(path));
        let room = self.most_files.map_or(usize::MAX, |most| most.saturating_sub(count));
        self.count = count + under_agents_globs.len();
        self.excess = under_agents_globs.into_iter().skip(room).cloned().collect();
    }

    pub fn limit_on_file(&self, path: &RepoPath) -> Option<Limit> {
        if self.never.matches(path) {
            return Some(Limit::Never);
        }
        if self.excess.contains(path) { self.most_files.map(Limit::MostFiles) } else { None }
    }

    /// A glob that reaches beyond `never` is no breach, since the files in there stay closed.
    pub fn limit_on_entry(&self, pattern: &str) -> Option<Limit> {
        let path = glob_folder(pattern).or_else(|| plain_path(pattern)).unwrap_or_else(|| RepoPath::known(pattern));
        if !path.is_root() && (self.never.matches(&path) || self.never.matches(&path.join("*"))) {
            return Some(Limit::Never);
        }
        let most = self.most_files?;
        if self.count > most { Some(Limit::MostFiles(most)) } else { None }
    }
}

/// Words that follow "only a person can open it, since".
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Never => f.write_str("the config lists it under `never`"),
            Self::MostFiles(most) => write!(f, "the task would have more files than `most_files: {most}`"),
        }
    }
}
