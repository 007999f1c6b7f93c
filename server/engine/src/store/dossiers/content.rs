//! What a task's files say: all of it, or for a finished task only its card.

use super::in_parallel;
use crate::git::Repo;
use crate::store::files::{ReadRecord, read_record, read_task};
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::RepoPath;
use ambit_core::status::card_of;
use ambit_core::stored::record::StoredRecord;
use ambit_core::stored::shelf::{Archive, Card, Papers};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

pub enum Content {
    Shelved(Arc<Card>),
    Whole(Box<Whole>),
}

pub struct Whole {
    pub file: Option<Arc<TaskFile>>,
    pub records: BTreeMap<RepoPath, ReadRecord>,
}

#[derive(Serialize, Deserialize)]
pub enum Cached {
    Card(Arc<Card>),
    /// The file is in JSON, since a form with no field names can't hold a contract as records spell it.
    Draft(TaskId, String),
}

impl Content {
    pub fn read<'a>(repo: &Repo, task: &TaskId, paths: impl Iterator<Item = &'a RepoPath>) -> Self {
        let whole = Whole::read(repo, task, paths);
        let is_in_place =
            |(path, read): (&RepoPath, &ReadRecord)| read.as_ref().is_ok_and(|stored| stored.path() == *path);
        if whole.records.iter().all(is_in_place)
            && let Some(card) = card_of(task, &whole.papers())
        {
            return Self::Shelved(Arc::new(card));
        }
        Self::Whole(Box::new(whole))
    }

    /// The files that it was read from, always in the same order.
    pub fn paths(&self, task: &TaskId) -> Vec<RepoPath> {
        match self {
            Self::Shelved(card) => paths_on(card),
            Self::Whole(whole) => whole.file.iter().map(|_| task.file()).chain(whole.records.keys().cloned()).collect(),
        }
    }

    pub fn can_be_cached(&self) -> bool {
        let Self::Whole(whole) = self else { return true };
        whole.records.is_empty() && whole.file.as_ref().is_some_and(|file| file.problems.is_empty())
    }

    pub fn to_cached(&self, task: &TaskId) -> Cached {
        match self {
            Self::Shelved(card) => Cached::Card(card.clone()),
            Self::Whole(whole) => {
                Cached::Draft(task.clone(), serde_json::to_string(&whole.file).expect("a task has text keys"))
            }
        }
    }

    pub fn of_cached(cached: Cached) -> Option<(TaskId, Self)> {
        match cached {
            Cached::Card(card) => Some((card.task.clone(), Self::Shelved(card))),
            Cached::Draft(task, json) => {
                let whole = Whole { file: serde_json::from_str(&json).ok()?, records: BTreeMap::new() };
                Some((task, Self::Whole(Box::new(whole))))
            }
        }
    }
}

impl Archive for Repo {
    fn records(&self, cards: &[&Card]) -> Vec<Vec<StoredRecord>> {
        in_parallel(cards.to_vec(), |card| {
            card.records.iter().filter_map(|path| read_record(self, path).ok()).collect()
        })
    }

    fn files(&self, cards: &[&Card]) -> Vec<Option<Arc<TaskFile>>> {
        in_parallel(
            cards.to_vec(),
            |card| if card.has_file { Some(Arc::new(read_task(self, &card.task))) } else { None },
        )
    }
}

impl Whole {
    fn read<'a>(repo: &Repo, task: &TaskId, paths: impl Iterator<Item = &'a RepoPath>) -> Self {
        let mut whole = Self { file: None, records: BTreeMap::new() };
        for path in paths {
            if path.is_record() {
                whole.records.insert(path.clone(), read_record(repo, path));
            } else {
                whole.file = Some(Arc::new(read_task(repo, task)));
            }
        }
        whole
    }

    fn papers(&self) -> Papers {
        let records = self.records.values().filter_map(|read| read.clone().ok());
        Papers { file: self.file.clone(), records: records.collect() }
    }
}

fn paths_on(card: &Card) -> Vec<RepoPath> {
    let mut paths = card.records.to_vec();
    if card.has_file {
        paths.insert(0, card.task.file());
    }
    paths
}
