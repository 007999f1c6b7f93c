//! The records in `.ambit/ledger/`, by what they are about.

use super::record::{Body, FORMAT, Novelty, StoredRecord, Unreadable};
use super::shelf::{Card, Shelf};
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::stored::subject::Subject;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    config: Vec<StoredRecord>,
    pub kb: Vec<StoredRecord>,
    /// The tasks that are not on the shelf.
    tasks: HashMap<TaskId, Vec<StoredRecord>>,
    pub shelf: Shelf,
    features: HashMap<FeatureId, Vec<StoredRecord>>,
    /// The reviews of all that is not a task, with the rulings on their findings.
    other_reviews: HashMap<Subject, Vec<StoredRecord>>,
    /// For a task whose latest record is not in this work tree, the branch that has it.
    branches: HashMap<TaskId, String>,
    /// The attempts that were handed in, and that the remote's default branch has. Their tasks are done.
    pub merged: HashSet<Digest>,
    /// The records made in this work tree that are gone from it, and were never committed.
    pub lost: Vec<RepoPath>,
    pub is_lost_to_stash: bool,
    pub problems: Vec<Problem>,
}

impl Ledger {
    /// The record's task must not be on the shelf.
    pub fn add(&mut self, stored: StoredRecord) {
        let records = match (stored.body().subject(), stored.feature()) {
            (Some(Subject::Task(task)), _) => self.tasks.entry(task).or_default(),
            (Some(subject), _) => self.other_reviews.entry(subject).or_default(),
            (None, Some(record)) => self.features.entry(record.feature.clone()).or_default(),
            (None, None) if stored.body().is_of_kb() => &mut self.kb,
            (None, None) => &mut self.config,
        };
        if records.iter().all(|known| known.id != stored.id) {
            records.push(stored);
        }
    }

    /// Takes in the records that only other branches of a feature have. Each comes with the name of its branch.
    pub fn borrow(&mut self, records: &[(String, StoredRecord)]) {
        let is_new = |stored: &StoredRecord| stored.body().is_standing() && !self.has(stored);
        let new: Vec<_> = records.iter().filter(|(_, stored)| is_new(stored)).collect();
        for (_, stored) in &new {
            self.add(stored.clone());
        }
        for (branch, stored) in new {
            if let Some(task) = stored.body().task()
                && self.standing(task).contains(&stored)
            {
                self.branches.entry(task.clone()).or_insert_with(|| branch.clone());
            }
        }
    }

    pub fn branch_with(&self, task: &TaskId) -> Option<&str> {
        self.branches.get(task).map(String::as_str)
    }

    pub fn has(&self, stored: &StoredRecord) -> bool {
        let alike = match (stored.body().subject(), stored.feature()) {
            (Some(subject), _) => self.about(&subject),
            (None, Some(record)) => self.about_feature(&record.feature),
            (None, None) if stored.body().is_of_kb() => &self.kb,
            (None, None) => &self.config,
        };
        alike.iter().any(|known| known.id == stored.id)
    }

    pub fn about_feature(&self, feature: &FeatureId) -> &[StoredRecord] {
        self.features.get(feature).map_or(&[], Vec::as_slice)
    }

    pub fn features(&self) -> impl Iterator<Item = &FeatureId> {
        self.features.keys()
    }

    pub fn add_file(&mut self, path: &RepoPath, read: &Result<StoredRecord, Unreadable>) {
        match read {
            Ok(stored) => self.add(stored.clone()),
            Err(Unreadable::Damaged(cause)) => self.problems.push(
                Problem::new(Code::RecordDamaged, format!("This record counts for nothing: {cause}."))
                    .at(path, 1)
                    .hint(format!(
                        "Only Ambit writes records. Run `git restore {}`, or if it is not committed, `ambit restore`.",
                        shell_word(path)
                    )),
            ),
            Err(Unreadable::Newer(novelty)) => {
                let message = match novelty {
                    Novelty::Format(format) => {
                        format!("This record is in format {format}, and this Ambit reads format {FORMAT}.")
                    }
                    Novelty::Runner(name) => {
                        format!("This record names the runner `{name}`, which this Ambit does not know.")
                    }
                };
                self.problems.push(Problem::new(Code::CannotRun, message).at(path, 1).hint("Upgrade Ambit."));
            }
        }
    }

    pub fn about_config(&self) -> &[StoredRecord] {
        &self.config
    }

    pub fn about_task(&self, task: &TaskId) -> &[StoredRecord] {
        if let Some(records) = self.tasks.get(task) {
            return records;
        }
        self.shelf.records(task)
    }

    pub fn about(&self, subject: &Subject) -> &[StoredRecord] {
        match subject {
            Subject::Task(task) => self.about_task(task),
            _ => self.other_reviews.get(subject).map_or(&[], Vec::as_slice),
        }
    }

    /// Every task that has a record and is not on the shelf, and all else that was reviewed.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.tasks.keys().cloned().map(Subject::Task).chain(self.other_reviews.keys().cloned())
    }

    pub fn merge_audits(&self) -> impl Iterator<Item = &Subject> {
        self.other_reviews.keys().filter(|subject| subject.is_merge_audit())
    }

    /// The tasks that have a record, and are not on the shelf. That takes in each one that is not finished.
    pub fn unshelved_tasks(&self) -> impl Iterator<Item = &TaskId> {
        self.tasks.keys()
    }

    /// The tasks that have a record. Of those on the shelf, it gives only the ones whose cards are wanted.
    pub fn tasks(&self, is_wanted: impl FnMut(&Card) -> bool) -> impl Iterator<Item = &TaskId> {
        self.tasks.keys().chain(self.shelf.fetch(is_wanted))
    }

    /// The records of any subject. Of the tasks on the shelf, it gives only those whose cards are wanted.
    pub fn records(&self, is_wanted: impl FnMut(&Card) -> bool) -> impl Iterator<Item = &StoredRecord> {
        self.config
            .iter()
            .chain(&self.kb)
            .chain(self.tasks(is_wanted).flat_map(|task| self.about_task(task)))
            .chain(self.features.values().flatten())
            .chain(self.other_reviews.values().flatten())
    }

    /// The record that was made with the work. That is `stored` itself, unless it only accepts or rejects an attempt.
    pub fn record_of_work<'a>(&'a self, stored: &'a StoredRecord) -> &'a StoredRecord {
        let (Body::Receipt(_) | Body::Rejection(_), Some(task)) = (stored.body(), stored.body().task()) else {
            return stored;
        };
        let is_answered =
            |earlier: &&StoredRecord| earlier.handed_in().is_some() && stored.record.supersedes.contains(&earlier.id);
        self.about_task(task).iter().find(is_answered).unwrap_or(stored)
    }

    /// The attempts that were handed in, and that no record answers. Those that were merged may be left out.
    pub fn unanswered(&self) -> Vec<&StoredRecord> {
        let has_attempt = |task: &&TaskId| self.about_task(task).iter().any(|stored| stored.handed_in().is_some());
        let standing = self.unshelved_tasks().filter(has_attempt).flat_map(|task| self.standing(task));
        standing.filter(|stored| stored.handed_in().is_some()).collect()
    }

    /// The records that say where a task stands: more than one only after a merge.
    pub fn standing(&self, task: &TaskId) -> Vec<&StoredRecord> {
        live(self.about_task(task).iter().filter(|stored| stored.body().is_standing()).collect())
    }

    pub fn standing_ids(&self, task: &TaskId) -> Vec<Digest> {
        match self.shelf.card(task) {
            Some(card) => vec![card.standing.clone()],
            None => ids_of(self.standing(task)),
        }
    }
}

/// The records that no other one supersedes, each once, in an order that all clones share.
pub fn live(records: Vec<&StoredRecord>) -> Vec<&StoredRecord> {
    let is_superseded = |id: &Digest| records.iter().any(|other| other.record.supersedes.contains(id));
    let mut live: Vec<&StoredRecord> = records.iter().copied().filter(|stored| !is_superseded(&stored.id)).collect();
    live.sort_by_key(|stored| &stored.id);
    live.dedup_by_key(|stored| &stored.id);
    live
}

pub fn ids_of<'a>(records: impl IntoIterator<Item = &'a StoredRecord>) -> Vec<Digest> {
    records.into_iter().map(|stored| stored.id.clone()).collect()
}

/// Sorts by the time of writing. Records of the same instant are in an order that all clones share.
pub fn sort_oldest_first(records: &mut [&StoredRecord]) {
    records.sort_by_key(|stored| (stored.record.at, &stored.id));
}
