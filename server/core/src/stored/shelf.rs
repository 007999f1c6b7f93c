//! Finished tasks, of which a project holds only a card each. A task's file and its records are read when a rule asks
//! for them, so a rule gives the same answer for a task on the shelf. The cards only let it skip those that can't matter.

use super::record::StoredRecord;
use crate::authored::task_file::TaskFile;
use crate::basics::change::Entry;
use crate::basics::contract::TaskSource;
use crate::basics::id::{Digest, TaskId};
use crate::basics::path::RepoPath;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

/// What is known of a finished task without reading it. Its file has no problem, and one record says where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub task: TaskId,
    pub title: String,
    pub ending: Ending,
    /// The id of the record that says where it stands.
    pub standing: Digest,
    pub has_file: bool,
    /// The first is its record of work.
    pub records: Box<[RepoPath]>,
    /// How many criteria its contract has.
    pub criteria: usize,
    /// The entries of `requirements`, on which its file and all its records agree.
    pub requirements: Box<[String]>,
    pub source: Option<Box<TaskSource>>,
    /// When its latest record was written.
    pub last_at: Timestamp,
    pub clues: Box<[ClueId]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Closed,
    Dropped,
    /// It was handed in. The card holds only while the remote's default branch has the record at this path.
    Merged(RepoPath),
}

/// Something that a rule may look for among all tasks.
#[derive(Hash)]
pub enum Clue<'a> {
    /// One of its records has a change to this file.
    Changed(&'a RepoPath),
    /// One of its records leaves the file with this content, or disowns that.
    Left(&'a RepoPath, &'a Option<Entry>),
    /// A proof of its names a test in this file.
    Proves(&'a RepoPath),
    /// Its file names a dependency whose id ends in this name.
    WaitsFor(&'a str),
    /// It is done, and was built for this entry of `requirements` with the wording of this digest.
    BuiltFor(&'a str, Option<&'a Digest>),
    HasWaiver,
    WasReviewed,
}

/// The hash of a clue, which is all that a card keeps of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClueId(u64);

/// The clues that a rule looks for.
pub struct Clues(HashSet<ClueId>);

/// A task's file and its records.
#[derive(Clone, Debug, Default)]
pub struct Papers {
    pub file: Option<Arc<TaskFile>>,
    pub records: Vec<StoredRecord>,
}

/// Where the papers of the tasks on a shelf are read from. Each method answers for each card, in their order.
pub trait Archive: Send + Sync {
    fn records(&self, cards: &[&Card]) -> Vec<Vec<StoredRecord>>;
    fn files(&self, cards: &[&Card]) -> Vec<Option<Arc<TaskFile>>>;
}

#[derive(Clone, Default)]
pub struct Shelf {
    /// These are in order of id.
    slots: Vec<Slot>,
    archive: Option<Arc<dyn Archive>>,
}

#[derive(Clone)]
struct Slot {
    card: Arc<Card>,
    records: OnceLock<Arc<[StoredRecord]>>,
    file: OnceLock<Option<Arc<TaskFile>>>,
}

impl Clue<'_> {
    pub fn id(&self) -> ClueId {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        ClueId(hasher.finish())
    }
}

impl<'a> FromIterator<Clue<'a>> for Clues {
    fn from_iter<I: IntoIterator<Item = Clue<'a>>>(clues: I) -> Self {
        Self(clues.into_iter().map(|clue| clue.id()).collect())
    }
}

impl Card {
    pub fn record_of_work(&self) -> &RepoPath {
        &self.records[0]
    }

    pub fn has(&self, clue: ClueId) -> bool {
        self.clues.contains(&clue)
    }

    pub fn has_any(&self, wanted: &Clues) -> bool {
        !wanted.0.is_empty() && self.clues.iter().any(|clue| wanted.0.contains(clue))
    }
}

impl Shelf {
    pub fn new(mut cards: Vec<Arc<Card>>, archive: Arc<dyn Archive>) -> Self {
        cards.sort_unstable_by(|a, b| a.task.cmp(&b.task));
        let slot = |card| Slot { card, records: OnceLock::new(), file: OnceLock::new() };
        Self { slots: cards.into_iter().map(slot).collect(), archive: Some(archive) }
    }

    pub fn card(&self, task: &TaskId) -> Option<&Card> {
        Some(&self.slot(task)?.card)
    }

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.slots.iter().map(|slot| slot.card.as_ref())
    }

    /// The cards from the place of this id on, in order of id.
    pub fn cards_from(&self, first: &TaskId) -> impl Iterator<Item = &Card> + use<'_> {
        let start = self.slots.partition_point(|slot| slot.card.task < *first);
        self.slots[start..].iter().map(|slot| slot.card.as_ref())
    }

    /// Tells the cards of the `count` tasks that have the latest records from the others.
    pub fn latest(&self, count: usize) -> impl Fn(&Card) -> bool + use<'_> {
        let mut order: Vec<_> = self.cards().map(|card| (card.last_at, &card.task)).collect();
        let oldest = order.len().checked_sub(count).map(|older| *order.select_nth_unstable(older).1);
        move |card| Some((card.last_at, &card.task)) >= oldest
    }

    pub fn records(&self, task: &TaskId) -> &[StoredRecord] {
        let Some(slot) = self.slot(task) else { return &[] };
        slot.records.get_or_init(|| self.archive().records(&[&slot.card]).remove(0).into())
    }

    pub fn file(&self, task: &TaskId) -> Option<&TaskFile> {
        let slot = self.slot(task)?;
        slot.file.get_or_init(|| self.archive().files(&[&slot.card]).remove(0)).as_deref()
    }

    /// The tasks whose cards are wanted. Their records are read now, since that is quicker for many at once.
    pub fn fetch(&self, mut is_wanted: impl FnMut(&Card) -> bool) -> Vec<&TaskId> {
        let wanted: Vec<&Slot> = self.slots.iter().filter(|slot| is_wanted(&slot.card)).collect();
        let unread: Vec<&Slot> = wanted.iter().copied().filter(|slot| slot.records.get().is_none()).collect();
        if !unread.is_empty() {
            let cards: Vec<&Card> = unread.iter().map(|slot| slot.card.as_ref()).collect();
            for (slot, records) in unread.iter().zip(self.archive().records(&cards)) {
                slot.records.get_or_init(|| records.into());
            }
        }
        wanted.iter().map(|slot| &slot.card.task).collect()
    }

    /// Takes the wanted tasks off the shelf.
    pub(crate) fn take(&mut self, is_wanted: impl Fn(&Card) -> bool) -> Vec<(TaskId, Papers)> {
        self.fetch(&is_wanted);
        let taken: Vec<Slot> = self.slots.extract_if(.., |slot| is_wanted(&slot.card)).collect();
        let cards: Vec<&Card> = taken.iter().map(|slot| slot.card.as_ref()).collect();
        let mut papers = vec![];
        for (slot, file) in taken.iter().zip(self.archive().files(&cards)) {
            let records = slot.records.get().expect("its records were fetched").to_vec();
            papers.push((slot.card.task.clone(), Papers { file, records }));
        }
        papers
    }

    fn archive(&self) -> &dyn Archive {
        self.archive.as_deref().expect("only an empty shelf has no archive")
    }

    fn slot(&self, task: &TaskId) -> Option<&Slot> {
        let index = self.slots.binary_search_by(|slot| slot.card.task.cmp(task)).ok()?;
        Some(&self.slots[index])
    }
}

impl fmt::Debug for Shelf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.cards().map(|card| &card.task)).finish()
    }
}
