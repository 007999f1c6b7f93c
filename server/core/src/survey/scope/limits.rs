//! The config's limits on a scope: what only a person's own words open, and how much an agent may open for itself.

use super::{Reach, Scope};
use crate::authored::config::Config;
use crate::authored::scope_pattern::{Patterns, glob_folder, plain_path};
use crate::basics::path::RepoPath;
use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug)]
pub(super) struct Limited {
    /// What a person opened, which does not count against `most_files`.
    pub approved: Scope,
    /// The part of that which lies inside `never`. A wider folder or glob opens nothing in there.
    opened_by_name: Scope,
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
    pub fn new(approved_entries: &BTreeSet<String>, named_entries: &BTreeSet<String>, config: &Config) -> Self {
        let never = Patterns::new(&config.limits.never);
        let mut inside_never = approved_entries.clone();
        inside_never.retain(|pattern| config.limits.never.contains(pattern) || lies_inside(pattern, &never));
        Self {
            approved: Scope::new(approved_entries, config),
            opened_by_name: Scope::new(&inside_never, &Config::default()),
            never,
            most_files: config.limits.most_files,
            named: named_entries.iter().filter_map(|pattern| plain_path(pattern)).collect(),
            count: 0,
            excess: BTreeSet::new(),
        }
    }

    /// `changed` are the changed files that the scope's own entries take in. The last of them are the ones left out.
    pub fn count_files(&mut self, changed: &[&RepoPath]) {
        let is_folder = |named: &RepoPath| changed.iter().any(|path| *path != named && path.is_within(named.as_str()));
        let is_agents = |path: &RepoPath| self.approved.reach(path) == Reach::Nothing;
        let count = self.named.iter().filter(|named| is_agents(named) && !is_folder(named)).count();
        let mut under_agents_globs = changed.to_vec();
        under_agents_globs.retain(|path| is_agents(path) && !self.named.contains(*path) && !self.never.matches(path));
        let room = self.most_files.map_or(usize::MAX, |most| most.saturating_sub(count));
        self.count = count + under_agents_globs.len();
        self.excess = under_agents_globs.into_iter().skip(room).cloned().collect();
    }

    /// How much of a file is open, if a limit applies to it.
    pub fn reach(&self, path: &RepoPath) -> Option<Reach<'_>> {
        Some(match self.limit_on_file(path)? {
            Limit::Never => self.opened_by_name.declared_reach(path),
            Limit::MostFiles(_) => Reach::Nothing,
        })
    }

    /// Whether one more changed file could be one too many.
    pub fn may_run_out_at(&self, path: &RepoPath) -> bool {
        self.most_files.is_some() && !self.named.contains(path) && self.approved.reach(path) == Reach::Nothing
    }

    pub fn is_under_never(&self, path: &RepoPath) -> bool {
        self.never.matches(path) && !path.is_ambit_file()
    }

    pub fn limit_on_file(&self, path: &RepoPath) -> Option<Limit> {
        if self.is_under_never(path) {
            return Some(Limit::Never);
        }
        if self.excess.contains(path) { self.most_files.map(Limit::MostFiles) } else { None }
    }

    /// A glob that reaches beyond `never` is no breach, since the files in there stay closed.
    pub fn limit_on_entry(&self, pattern: &str) -> Option<Limit> {
        if lies_inside(pattern, &self.never) {
            return Some(Limit::Never);
        }
        let most = self.most_files?;
        if self.count > most { Some(Limit::MostFiles(most)) } else { None }
    }
}

fn lies_inside(pattern: &str, never: &Patterns) -> bool {
    let path = glob_folder(pattern).or_else(|| plain_path(pattern)).unwrap_or_else(|| RepoPath::known(pattern));
    !path.is_root() && (never.matches(&path) || never.matches(&path.join("*")))
}

/// Words that follow "only a person can open it, since".
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Never => f.write_str("the config lists it under `never`"),
            Self::MostFiles(most) => {
                write!(f, "an agent may open no more than {most} files for a task (`most_files: {most}`)")
            }
        }
    }
}
