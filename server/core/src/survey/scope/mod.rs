//! Which changes a task may make.

mod companions;
mod limits;
mod proof_files;
mod symbols;
#[cfg(test)]
mod tests;

pub use limits::Limit;
pub use proof_files::entries_for_proofs;

use crate::authored::config::{Approvals, Config};
use crate::authored::scope_pattern::{Patterns, split_symbol};
use crate::basics::change::Change;
use crate::basics::contract::{Contract, Proof};
use crate::basics::diff;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::role;
use crate::lang::role::is_paperwork;
use crate::lang::snapshots::owners_of_snapshot;
use crate::lang::syntax::Source;
use crate::runtime;
use companions::Companions;
use limits::Limited;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::iter;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    whole_files: Patterns,
    symbols: BTreeMap<RepoPath, Vec<String>>,
    free: Patterns,
    companions: Companions,
    /// There are limits only under `approvals: review`.
    limited: Option<Box<Limited>>,
}

/// How much of a file is open to the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Reach<'a> {
    Whole,
    Symbols(&'a [String]),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeVerdict {
    Inside,
    /// The places are known only for a change to text.
    Outside(Vec<Spot>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub lines: Lines,
    /// The symbol that the edit hit, in a file that is open only in part.
    pub symbol: Option<String>,
}

/// The two sides of a change to a text file.
pub struct Sides<'a> {
    pub before: &'a Source,
    pub after: &'a Source,
    /// Whether `after` is an editor's buffer, in which a word may be half typed.
    pub is_being_typed: bool,
}

impl Scope {
    /// The contract's files and those of its proofs, within the config's limits.
    pub fn of(contract: &Contract, config: &Config) -> Self {
        let entries_of = |contract: &Contract| &contract.files | &entries_for_proofs(contract, contract.proofs());
        let mut scope = Self::new(&entries_of(contract), config);
        if config.approvals == Approvals::Review && !config.limits.is_empty() {
            // A test that is only to be kept counts as a file of the task's once it changes.
            let new_tests = contract.proofs().filter(|proof| matches!(proof, Proof::Test(_)));
            let named = &contract.files | &entries_for_proofs(contract, new_tests);
            scope.limited = Some(Box::new(Limited::new(&entries_of(&contract.approved_part()), &named, config)));
            scope.note_changed(iter::empty());
        }
        scope
    }

    pub fn new(files: &BTreeSet<String>, config: &Config) -> Self {
        let mut symbols: BTreeMap<RepoPath, Vec<String>> = BTreeMap::new();
        let mut whole = vec![];
        for pattern in files {
            match split_symbol(pattern) {
                Some((file, symbol)) => symbols.entry(file).or_default().push(symbol.to_owned()),
                None => whole.push(pattern),
            }
        }
        let mut scope = Self {
            whole_files: Patterns::new(whole),
            symbols,
            free: Patterns::new(&config.free),
            companions: Companions::new(files, config),
            limited: None,
        };
        scope.note_changed(iter::empty());
        scope
    }

    /// Tells the scope which files have changed, since a glob that covers a manifest opens that
    /// manifest's lock file, and a glob counts against the limits by the files that change.
    pub fn note_changed<'a>(&mut self, changed: impl Iterator<Item = &'a RepoPath>) {
        let mut declared: Vec<&RepoPath> = changed.filter(|path| self.is_declared(path)).collect();
        let is_declared = |path: &RepoPath| self.whole_files.matches(path) || self.symbols.contains_key(path);
        self.companions.note_changed(declared.iter().copied(), is_declared);
        if let Some(mut limited) = self.limited.take() {
            limited.approved.note_changed(declared.iter().copied());
            declared.retain(|path| !self.is_free(path));
            limited.count_files(&declared);
            self.limited = Some(limited);
        }
    }

    pub fn reach(&self, path: &RepoPath) -> Reach<'_> {
        let limited = self.limited.as_ref().and_then(|limited| limited.reach(path));
        limited.unwrap_or_else(|| self.reach_without_limits(path))
    }

    /// Whether the file is open only for as long as the task has not changed too many others.
    pub fn may_run_out_at(&self, path: &RepoPath) -> bool {
        self.is_declared(path) && self.limited.as_ref().is_some_and(|limited| limited.may_run_out_at(path))
    }

    /// The limit that keeps a file closed.
    pub fn limit_on_file(&self, path: &RepoPath) -> Option<Limit> {
        if self.reach(path) == Reach::Whole {
            return None;
        }
        self.limited.as_ref()?.limit_on_file(path)
    }

    /// The limit that keeps an agent from choosing this one of the scope's entries.
    pub fn limit_on_entry(&self, pattern: &str) -> Option<Limit> {
        self.limited.as_ref()?.limit_on_entry(pattern)
    }

    fn is_declared(&self, path: &RepoPath) -> bool {
        self.whole_files.matches(path) || self.symbols.contains_key(path)
    }

    fn reach_without_limits(&self, path: &RepoPath) -> Reach<'_> {
        let is_declared = |path: &RepoPath| self.whole_files.matches(path);
        if is_declared(path) || self.is_free(path) || self.companions.covers(path, is_declared) {
            return Reach::Whole;
        }
        if owners_of_snapshot(path).iter().any(|owner| is_declared(owner) || self.symbols.contains_key(owner)) {
            return Reach::Whole;
        }
        self.declared_reach(path)
    }

    fn declared_reach(&self, path: &RepoPath) -> Reach<'_> {
        if self.whole_files.matches(path) {
            return Reach::Whole;
        }
        self.symbols.get(path).map_or(Reach::Nothing, |symbols| Reach::Symbols(symbols))
    }

    pub fn is_free(&self, path: &RepoPath) -> bool {
        if self.limited.as_ref().is_some_and(|limited| limited.is_under_never(path)) {
            return false;
        }
        path.is_ambit_file()
            || runtime::is_own_file_of_a_runtime(path)
            || role::is_shared_notes(path)
            || is_paperwork(path)
            || self.free.matches(path)
    }

    /// Returns `after` with its edits inside the declared symbols undone, and the others kept.
    pub fn without_own_edits(&self, path: &RepoPath, before: &str, after: &str) -> String {
        let Reach::Symbols(names) = self.reach(path) else { return before.to_owned() };
        let edited = Source::new(path, after);
        let differs_only_inside = |lines: &[&str]| {
            let sides = Sides { before: &Source::new(path, lines.concat()), after: &edited, is_being_typed: false };
            symbols::strays(names, &sides).is_empty()
        };
        let old = diff::lines(before);
        if differs_only_inside(&old) {
            return before.to_owned();
        }
        let mut kept = diff::lines(after);
        for hunk in diff::hunks(&old, &kept).into_iter().rev() {
            let undone = [&kept[..hunk.added.start], &old[hunk.removed], &kept[hunk.added.end..]].concat();
            if differs_only_inside(&undone) {
                kept = undone;
            }
        }
        kept.concat()
    }

    /// Judges a change. Without `sides` it can't be shown to keep within symbols.
    pub fn judge(&self, path: &RepoPath, change: &Change, sides: Option<&Sides>) -> ScopeVerdict {
        match (self.reach(path), sides) {
            (Reach::Whole, _) => ScopeVerdict::Inside,
            (_, None) => ScopeVerdict::Outside(vec![]),
            (Reach::Symbols(names), Some(sides)) => {
                let spots = symbols::strays(names, sides);
                if spots.is_empty() && !change.changes_mode() {
                    ScopeVerdict::Inside
                } else {
                    ScopeVerdict::Outside(spots)
                }
            }
            (Reach::Nothing, Some(sides)) => ScopeVerdict::Outside(every_edit(sides)),
        }
    }
}

fn every_edit(sides: &Sides) -> Vec<Spot> {
    let before = diff::lines(sides.before.text());
    let after = diff::lines(sides.after.text());
    diff::hunks(&before, &after).iter().map(|hunk| Spot { lines: hunk.lines(after.len()), symbol: None }).collect()
}
