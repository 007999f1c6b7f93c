//! Orphans: the changes on a feature's final tree that no task's receipt accounts for.

use super::AuditFacts;
use super::follow_up::{Shortfall, numbered_criterion};
use crate::authored::scope_pattern::literal_pattern;
use crate::basics::change::{Entry, RecordedChange};
use crate::basics::contract::{Contract, Proof};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::lang::manifest::is_lock_file;
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;
use crate::proof::claim::adds_up;
use crate::status::saved_changes;
use crate::stored::ledger::sort_oldest_first;
use crate::stored::record::{Receipt, StoredRecord};
use crate::survey::scope::Reach;
use crate::survey::{FILES_LISTED, JudgedChange};
use std::collections::{BTreeMap, BTreeSet};

/// A digest by which a plan remembers an uncommitted file, without storing its name.
pub fn mark_of(path: &RepoPath, entry: &Option<Entry>) -> Digest {
    Digest::of(&(path, entry))
}

/// One shortfall for all the orphans, if there are any.
pub(super) fn shortfall(feature: Feature, facts: &AuditFacts) -> Option<Shortfall> {
    let ownership = Ownership::of(feature, facts);
    let mut orphans = vec![];
    let mut causes = vec![];
    for (path, changed) in saved_changes(&facts.survey) {
        if ownership.accounts_for(path) || predates_plan(feature, path, changed) {
            continue;
        }
        orphans.push(path);
        if causes.len() < FILES_LISTED {
            causes.push(ownership.orphan_problem(path, changed));
        }
    }
    if orphans.is_empty() {
        return None;
    }
    let names = list(orphans.iter().map(|path| path.name()));
    let text = format!("The changes to {names} belong in the repository, or are taken out");
    let contract = Contract {
        files: orphans.into_iter().map(literal_pattern).collect(),
        criteria: vec![numbered_criterion(1, &text, Proof::Manual)],
        ..Contract::default()
    };
    Some(Shortfall { causes, title: "Own the orphans".to_owned(), contract })
}

/// Who answers for each file that has changed since the feature began.
struct Ownership<'a> {
    facts: &'a AuditFacts,
    /// What receipts say was done to each file, oldest first.
    recorded: BTreeMap<&'a RepoPath, Vec<&'a RecordedChange>>,
    actual: BTreeMap<&'a RepoPath, &'a RecordedChange>,
    /// The files that need no receipt: the plan's own documents, disowned files and the by-products of runs.
    excused: BTreeSet<RepoPath>,
}

impl<'a> Ownership<'a> {
    fn of(feature: Feature<'a>, facts: &'a AuditFacts) -> Self {
        let mut recorded: BTreeMap<&RepoPath, Vec<&RecordedChange>> = BTreeMap::new();
        let mut excused: BTreeSet<RepoPath> = feature.chain().into_iter().collect();
        for receipt in relevant_receipts(feature, facts) {
            excused.extend(receipt.work.disowned_changes().map(|change| change.path.clone()));
            excused.extend(receipt.by_products.iter().cloned());
            for change in &receipt.work.changes {
                recorded.entry(&change.path).or_default().push(change);
            }
        }
        let actual = facts.changes.iter().map(|change| (&change.path, change)).collect();
        Self { facts, recorded, actual, excused }
    }

    fn accounts_for(&self, path: &RepoPath) -> bool {
        let scope = &self.facts.survey.scope;
        let is_only_foreign = self.facts.foreign.get(path) == Some(&true);
        self.is_as_recorded(path)
            || self.excused.contains(path)
            || is_only_foreign
            || scope.is_free(path)
            || (is_lock_file(path) && scope.reach(path) == Reach::Whole)
    }

    fn is_as_recorded(&self, path: &RepoPath) -> bool {
        let Some(recorded) = self.recorded.get(path) else { return false };
        // What other people's commits did to a task's file can't be told from a later edit.
        self.facts.foreign.contains_key(path) || adds_up(recorded, self.actual[path])
    }

    fn orphan_problem(&self, path: &RepoPath, changed: &JudgedChange) -> Problem {
        let what_happened =
            if self.recorded.contains_key(path) { "was edited after its task closed" } else { changed.describe() };
        Problem::new(Code::Orphan, format!("{path} {what_happened}, and that change is in no task's receipt."))
            .at(path, changed.first_line())
    }
}

/// The receipts of the feature's own tasks, and of any other task that was closed since its base, oldest first.
fn relevant_receipts<'a>(feature: Feature<'a>, facts: &AuditFacts) -> Vec<&'a Receipt> {
    let ledger = &feature.project.ledger;
    let is_new = |record: &RepoPath| !facts.old_records.contains(record);
    let tasks = ledger.tasks(|card| feature.has_task(&card.task) || card.records.iter().any(is_new));
    let mut records: Vec<&StoredRecord> = tasks.flat_map(|task| ledger.standing(task)).collect();
    sort_oldest_first(&mut records);
    let mut receipts = vec![];
    for stored in records {
        let Some(receipt) = stored.proven_work() else { continue };
        if feature.has_task(&receipt.work.task) || is_new(&stored.path()) {
            receipts.push(receipt);
        }
    }
    receipts
}

/// Whether the file had this uncommitted content already when the plan was first approved.
fn predates_plan(feature: Feature, path: &RepoPath, changed: &JudgedChange) -> bool {
    feature.plan().is_some_and(|plan| plan.origin.uncommitted.contains(&mark_of(path, &changed.change.after)))
}
