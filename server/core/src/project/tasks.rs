//! Which tasks there are, and what each says: its title, its contract and its dependencies.

use super::Project;
use crate::authored::task_file::TaskFile;
use crate::basics::contract::Contract;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::text::did_you_mean;
use crate::problem::Refusal;
use crate::stored::record::Body;
use crate::stored::shelf::Card;
use std::collections::{BTreeMap, BTreeSet};

impl Project {
    pub fn task_file(&self, task: &TaskId) -> Option<&TaskFile> {
        match self.unshelved_files.get(task) {
            Some(file) => Some(file),
            None => self.ledger.shelf.file(task),
        }
    }

    /// The tasks that have a file, in order. Of those on the shelf, it gives only the ones whose cards are wanted.
    pub fn task_files(&self, is_wanted: impl FnMut(&Card) -> bool) -> BTreeMap<&TaskId, &TaskFile> {
        let tasks = self.unshelved_files.keys().chain(self.ledger.shelf.fetch(is_wanted));
        tasks.filter_map(|task| Some((task, self.task_file(task)?))).collect()
    }

    /// A task that has been worked on exists even after its file is deleted.
    pub fn exists(&self, task: &TaskId) -> bool {
        self.unshelved_files.contains_key(task)
            || self.recorded_state(task).is_some()
            || self.journal.focus.as_ref() == Some(task)
    }

    /// Every task that exists.
    pub fn ids(&self) -> BTreeSet<&TaskId> {
        self.unshelved_ids().into_iter().chain(self.ledger.shelf.cards().map(|card| &card.task)).collect()
    }

    pub fn count_tasks(&self) -> usize {
        self.unshelved_ids().len() + self.ledger.shelf.cards().count()
    }

    /// The tasks that exist, and are not on the shelf. That takes in each one that is not finished.
    pub fn unshelved_ids(&self) -> BTreeSet<&TaskId> {
        let recorded = self.ledger.unshelved_tasks().chain(&self.journal.focus);
        let without_file = recorded.filter(|task| !self.unshelved_files.contains_key(*task) && self.exists(task));
        self.unshelved_files.keys().chain(without_file).collect()
    }

    /// The task that a typed name means: the one with that id in any letter case, or the only one
    /// of that name in a feature.
    pub fn named_task(&self, typed: &TypedName) -> Option<TaskId> {
        let exact = typed.as_task_id();
        if self.exists(&exact) {
            return Some(exact);
        }
        let name = typed.as_str().to_lowercase();
        let tasks = self.unshelved_ids().into_iter().chain(self.ledger.shelf.cards().map(|card| &card.task));
        let candidates: BTreeSet<&TaskId> = tasks.filter(|task| goes_by(task, &name)).collect();
        if candidates.len() == 1 { candidates.into_iter().next().cloned() } else { None }
    }

    /// The same, or a refusal that suggests the nearest name.
    pub fn resolve(&self, typed: &TypedName) -> Result<TaskId, Refusal> {
        if let Some(task) = self.named_task(typed) {
            return Ok(task);
        }
        if let Some(item) = self.named_item(typed) {
            let message = format!("{} has no task yet.", item.address());
            return Err(Refusal::request(message, format!("`ambit start {typed}` makes one.")));
        }
        let suggestion = did_you_mean(typed.as_str(), self.ids().iter().map(|task| task.as_str()));
        let hint = suggestion.unwrap_or("`ambit list` shows the tasks.".into());
        Err(Refusal::request(format!("There is no task `{typed}`."), hint))
    }

    /// The approved contract, or for a task that has none, as much of one as its file gives.
    pub fn contract(&self, task: &TaskId) -> Option<&Contract> {
        match self.approved_contract(task) {
            Some(approved) => Some(approved.terms),
            None => Some(&self.task_file(task)?.contract),
        }
    }

    pub fn count_criteria(&self, task: &TaskId) -> usize {
        match self.card(task) {
            Some(card) => card.criteria,
            None => self.contract(task).map_or(0, |contract| contract.criteria.len()),
        }
    }

    /// The title in the task's file. If that is gone, a record gives the title, or else the id serves as one.
    pub fn title(&self, task: &TaskId) -> String {
        if let Some(card) = self.card(task) {
            return card.title.clone();
        }
        if let Some(file) = self.task_file(task) {
            return file.title.clone();
        }
        if let Some(approved) = self.approved_contract(task)
            && let Body::Approval { title, .. } = approved.stored.body()
        {
            return title.clone();
        }
        match self.last_work(task) {
            Some(work) => work.title.clone(),
            None => task.to_string(),
        }
    }

    /// The task that an entry of `blocked_by` means. In a feature, a bare name is first a task of that feature.
    pub fn dependency(&self, task: &TaskId, written: &TaskId) -> TaskId {
        if let Some(feature) = task.feature() {
            let sibling = feature.task(written.as_str());
            if self.exists(&sibling) {
                return sibling;
            }
        }
        written.clone()
    }

    /// The tasks and the items that `task` is blocked by, and that are neither done nor handed in.
    pub fn open_dependencies(&self, task: &TaskId) -> Vec<TaskId> {
        let Some(contract) = self.contract(task) else { return vec![] };
        let dependencies = contract.blocked_by.iter().map(|written| self.dependency(task, written));
        let mut open: Vec<TaskId> = dependencies.filter(|other| !self.is_proven(other)).collect();
        for other in self.open_dependencies_in_source(task) {
            if other != *task && !open.contains(&other) {
                open.push(other);
            }
        }
        open
    }

    /// The line of a criterion in the task's file. The title's line stands in for one that the file does not have.
    pub fn line_of(&self, task: &TaskId, criterion: Option<&str>) -> u32 {
        let Some(file) = self.task_file(task) else { return 1 };
        let criterion_line = criterion.and_then(|id| file.places.criteria.get(id));
        criterion_line.copied().unwrap_or(file.places.title)
    }

    /// The line of the `files` key in the task's file.
    pub fn files_line(&self, task: &TaskId) -> u32 {
        self.task_file(task).and_then(|file| file.places.files).unwrap_or(1)
    }
}

/// Whether `name`, which is in lower case, is the task's whole id or the part after its feature.
fn goes_by(task: &TaskId, name: &str) -> bool {
    let id = task.as_str().to_lowercase();
    id == name || id.split_once('/').is_some_and(|(_feature, rest)| rest == name)
}
