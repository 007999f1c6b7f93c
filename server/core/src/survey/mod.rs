//! What a look at the work tree found. The engine gathers it; every rule about code reads it.

pub mod breach;
pub mod history;
pub mod offer;
pub mod scope;
pub mod weakening;

use crate::authored::rule::Rule;
use crate::basics::change::Change;
use crate::basics::contract::TestRef;
use crate::basics::diff;
use crate::basics::id::{Digest, Fingerprint};
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::role::FileRole;
use crate::lang::syntax::TestLookup;
use breach::{Breach, breaches, unreadable};
use scope::{Scope, ScopeVerdict, Sides};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use weakening::Effect;

/// How many changed files are reported one by one. The rest are counted.
pub const FILES_LISTED: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub fingerprint: Fingerprint,
    pub scope: Arc<Scope>,
    /// The difference from the focus's base; with no focus, from HEAD.
    pub changes: BTreeMap<RepoPath, Arc<JudgedChange>>,
    /// A digest of the changes by themselves, when a criterion is `manual`.
    pub own_digest: Option<Digest>,
    pub by_products: Vec<RepoPath>,
    pub tests: BTreeMap<TestRef, TestLookup>,
    /// The globs of unfinished tasks that no file matches.
    pub unmatched_globs: BTreeSet<String>,
    /// By id, the line that each open finding is on now.
    pub finding_lines: BTreeMap<String, u32>,
    pub unshippable: BTreeMap<RepoPath, Unshippable>,
    pub suspension: Option<Suspension>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JudgedChange {
    pub change: Change,
    pub verdict: ScopeVerdict,
    pub effect: Effect,
    /// For a change inside the scope: the lines that it wrote, if it is one of lines, and the rules that it breaks.
    pub lines: Option<Vec<Lines>>,
    pub breaches: Vec<Breach>,
    pub is_binary: bool,
    /// Whether an ignore rule that is newer than the task hides it from git.
    pub is_hidden: bool,
    /// Whether it only takes away what was uncommitted when the task started.
    pub drops_earlier_work: bool,
}

/// Why the work tree is not the task's for now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// Another branch, or with no name a detached HEAD, is checked out.
    Elsewhere(Option<String>),
    /// A `rebase`, `merge` or other git operation is under way.
    Operation(&'static str),
    /// Git no longer has the commit that the task started from.
    BaseLost,
}

/// Why committing a changed file would not give just the change that was proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unshippable {
    /// It has uncommitted content that nobody offered as the task's.
    EarlierContent,
    /// It is new, nobody has run `git add` on it, and its name is that of a private file.
    MayBePrivate,
    EditedSubmodule,
}

impl JudgedChange {
    pub fn of(scope: &Scope, rules: &[Arc<Rule>], path: &RepoPath, change: Change, sides: Option<&Sides>) -> Self {
        let (verdict, effect) = (scope.judge(path, &change, sides), Effect::of(path, &change, sides));
        let own = sides.filter(|_| verdict == ScopeVerdict::Inside).map(|sides| {
            let after = diff::lines(sides.after.text());
            let hunks = diff::hunks(&diff::lines(sides.before.text()), &after);
            let written = hunks.iter().filter(|hunk| !hunk.added.is_empty());
            (written.map(|hunk| hunk.lines(after.len())).collect(), breaches(rules, path, sides, &hunks))
        });
        let has_new_content =
            change.after.as_ref().is_some_and(|entry| entry.mode.is_regular()) && !change.keeps_content();
        let (lines, breaches) = match own {
            Some((lines, breaches)) => (Some(lines), breaches),
            None if verdict == ScopeVerdict::Inside && has_new_content => (None, unreadable(rules, path)),
            None => (None, vec![]),
        };
        Self { change, verdict, effect, lines, breaches, is_binary: false, is_hidden: false, drops_earlier_work: false }
    }

    pub fn first_line(&self) -> u32 {
        let stray = if let ScopeVerdict::Outside(spots) = &self.verdict { spots.first() } else { None };
        stray.map(|spot| spot.lines.first).or(self.effect.code_line).unwrap_or(1)
    }
}

impl Survey {
    /// Whether the change wrote this line.
    pub fn has_written(&self, path: &RepoPath, line: u32) -> bool {
        self.changes
            .get(path)
            .is_some_and(|it| it.lines.as_ref().is_none_or(|lines| lines.iter().any(|own| own.contains(line))))
    }

    pub fn strays(&self) -> impl Iterator<Item = (&RepoPath, &JudgedChange)> {
        let changes = self.changes.iter().map(|(path, changed)| (path, changed.as_ref()));
        changes.filter(|(_, changed)| changed.verdict != ScopeVerdict::Inside)
    }

    /// What a test leans on besides the code under test. Nothing once that code has changed too.
    pub fn helpers_digest_if_code_untouched(&self, test: &TestRef) -> Option<Digest> {
        self.changes
            .values()
            .all(|changed| changed.effect.code_line.is_none())
            .then(|| self.helpers_digest(test))
            .flatten()
    }

    pub fn helpers_digest(&self, test: &TestRef) -> Option<Digest> {
        let support = self.changes.iter().filter(|(path, _)| FileRole::of(path) == FileRole::TestSupport);
        Some(Digest::of(&(
            &self.tests.get(test)?.found()?.helpers_digest,
            support.map(|(path, it)| (path, &it.change.after)).collect::<Vec<_>>(),
        )))
    }
}
