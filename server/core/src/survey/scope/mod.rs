//! Which changes a task may make.

mod companions;
mod symbols;
#[cfg(test)]
mod tests;

use crate::authored::config::Config;
use crate::authored::scope_pattern::{Patterns, split_symbol};
use crate::basics::change::Change;
use crate::basics::diff;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::syntax::Source;
use companions::Companions;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    whole_files: Patterns,
    symbols: BTreeMap<RepoPath, Vec<String>>,
    free: Patterns,
    companions: Companions,
}

/// How much of a file is open to the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach<'a> {
    Whole,
    Symbols(&'a [String]),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScopeVerdict {
    Inside,
    /// With the places, when the change is one of lines.
    Outside(Vec<Spot>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
        };
        scope.note_changed(std::iter::empty());
        scope
    }

    /// Tells the scope which files have changed, since a glob that covers a manifest opens that
    /// manifest's lock file.
    pub fn note_changed<'a>(&mut self, changed: impl Iterator<Item = &'a RepoPath>) {
        let is_declared = |path: &RepoPath| self.whole_files.matches(path) || self.symbols.contains_key(path);
        self.companions.note_changed(changed, is_declared);
    }

    pub fn reach(&self, path: &RepoPath) -> Reach<'_> {
        let is_declared = |path: &RepoPath| self.whole_files.matches(path);
        if is_declared(path) || self.is_free(path) || self.companions.covers(path, is_declared) {
            return Reach::Whole;
        }
        self.symbols.get(path).map_or(Reach::Nothing, |symbols| Reach::Symbols(symbols))
    }

    pub fn is_free(&self, path: &RepoPath) -> bool {
        // Claude Code writes this one itself, when its user answers a prompt.
        path.is_ambit_file()
            || path.as_str() == ".claude/settings.local.json"
            || crate::lang::role::is_shared_notes(path)
            || self.free.matches(path)
    }

    /// `after` with its edits inside the declared symbols undone, and the others kept.
    pub fn without_own_edits(&self, path: &RepoPath, before: &str, after: &str) -> String {
        let Reach::Symbols(names) = self.reach(path) else { return before.to_owned() };
        let (old, mut new, now) = (diff::lines(before), diff::lines(after), Source::new(path, after));
        let is_own = |undone: &[&str]| {
            let before = Source::new(path, undone.concat());
            symbols::strays(names, &Sides { before: &before, after: &now, is_being_typed: false }).is_empty()
        };
        if is_own(&old) {
            return before.to_owned();
        }
        for hunk in diff::hunks(&old, &new).into_iter().rev() {
            let undone = [&new[..hunk.added.start], &old[hunk.removed], &new[hunk.added.end..]].concat();
            if is_own(&undone) {
                new = undone;
            }
        }
        new.concat()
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
            (Reach::Nothing, Some(sides)) => {
                let (before, after) = (diff::lines(sides.before.text()), diff::lines(sides.after.text()));
                let hunks = diff::hunks(&before, &after);
                ScopeVerdict::Outside(
                    hunks.iter().map(|hunk| Spot { lines: hunk.lines(after.len()), symbol: None }).collect(),
                )
            }
        }
    }
}
