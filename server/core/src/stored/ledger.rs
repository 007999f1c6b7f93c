//! The records in `.ambit/ledger/`, by what they are about.

use super::record::{FORMAT, Sealed, Unreadable};
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    config: Vec<Sealed>,
    pub kb: Vec<Sealed>,
    tasks: HashMap<TaskId, Vec<Sealed>>,
    features: HashMap<FeatureId, Vec<Sealed>>,
    /// For a task whose latest record is not in this work tree, the branch that has it.
    branches: HashMap<TaskId, String>,
    /// The records made in this work tree that are gone from it, and were never committed.
    pub lost: Vec<RepoPath>,
    pub is_lost_to_stash: bool,
    pub problems: Vec<Problem>,
}

impl Ledger {
    pub fn add(&mut self, sealed: Sealed) {
        let records = match (sealed.body().task(), sealed.feature()) {
            (Some(task), _) => self.tasks.entry(task.clone()).or_default(),
            (_, Some(record)) => self.features.entry(record.feature.clone()).or_default(),
            _ if sealed.body().is_of_kb() => &mut self.kb,
            _ => &mut self.config,
        };
        if records.iter().all(|known| known.id != sealed.id) {
            records.push(sealed);
        }
    }

    /// Takes in the records that only other branches of a feature have, each with its branch.
    pub fn borrow(&mut self, records: &[(String, Sealed)]) {
        let new: Vec<&(String, Sealed)> =
            records.iter().filter(|(_, it)| it.body().is_standing() && !self.has(it)).collect();
        new.iter().for_each(|(_, sealed)| self.add(sealed.clone()));
        for (branch, sealed) in new {
            if let Some(task) = sealed.body().task().filter(|task| self.standing(task).contains(&sealed)) {
                self.branches.entry(task.clone()).or_insert_with(|| branch.clone());
            }
        }
    }

    pub fn branch_with(&self, task: &TaskId) -> Option<&str> {
        self.branches.get(task).map(String::as_str)
    }

    pub fn has(&self, sealed: &Sealed) -> bool {
        let alike =
            sealed.feature().map_or_else(|| self.about(sealed.body().task()), |it| self.about_feature(&it.feature));
        alike.iter().chain(&self.kb).any(|known| known.id == sealed.id)
    }

    pub fn about_feature(&self, feature: &FeatureId) -> &[Sealed] {
        self.features.get(feature).map_or(&[], Vec::as_slice)
    }

    pub fn features(&self) -> impl Iterator<Item = &FeatureId> {
        self.features.keys()
    }

    pub fn add_file(&mut self, path: &RepoPath, read: &Result<Sealed, Unreadable>) {
        match read {
            Ok(sealed) => self.add(sealed.clone()),
            Err(Unreadable::Damaged(cause)) => self.problems.push(
                Problem::new(Code::RecordDamaged, format!("This record counts for nothing: {cause}."))
                    .at(path, 1)
                    .hint(format!(
                        "Only Ambit writes records. Run `git restore {}`, or if it is not committed, `ambit restore`.",
                        shell_word(path)
                    )),
            ),
            Err(Unreadable::Newer(format)) => self.problems.push(
                Problem::new(
                    Code::CannotRun,
                    format!("This record is in format {format}, and this Ambit reads format {FORMAT}."),
                )
                .at(path, 1)
                .hint("Upgrade Ambit."),
            ),
        }
    }

    /// The records of a task, or of the config.
    pub fn about(&self, task: Option<&TaskId>) -> &[Sealed] {
        task.map_or(&self.config, |task| self.tasks.get(task).map_or(&[], Vec::as_slice))
    }

    pub fn tasks(&self) -> impl Iterator<Item = &TaskId> {
        self.tasks.keys()
    }

    pub fn all(&self) -> impl Iterator<Item = &Sealed> {
        self.config.iter().chain(&self.kb).chain(self.tasks.values().flatten()).chain(self.features.values().flatten())
    }

    /// The records that say where a task stands: more than one only after a merge.
    pub fn standing(&self, task: &TaskId) -> Vec<&Sealed> {
        live(self.about(Some(task)).iter().filter(|sealed| sealed.body().is_standing()).collect())
    }
}

/// Those of `records` that no other supersedes, each once, in an order that all clones share.
pub fn live(records: Vec<&Sealed>) -> Vec<&Sealed> {
    let is_live = |sealed: &&Sealed| !records.iter().any(|other| other.record.supersedes.contains(&sealed.id));
    let mut live: Vec<&Sealed> = records.iter().copied().filter(is_live).collect();
    live.sort_by_key(|sealed| &sealed.id);
    live.dedup_by_key(|sealed| &sealed.id);
    live
}
