//! Reads the task files and the records. The files that go by one task's name are its dossier, which is parsed again
//! only when one of them has changed. Of a finished task only the card is kept, here and for the next process.

use super::cache::{keep_cached, recall_cached};
use super::files::{ReadRecord, read_record, read_task};
use super::folders;
use crate::disk::{self, Stamp};
use crate::git::Repo;
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::problem::Problem;
use ambit_core::status::{card_of, misnamed};
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::task_in_name;
use ambit_core::stored::shelf::{Card, Papers, Shelf};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

const CARDS: &str = "cards";
/// Fewer dossiers than this are not worth a thread.
const LEAST_FOR_A_THREAD: usize = 16;

#[derive(Default)]
pub struct Dossiers {
    known: HashMap<TaskId, Dossier>,
    /// The sum of the versions of the cards in the cache, once that has been read.
    cached_version: Option<Version>,
}

/// All that the dossiers hold.
pub struct Contents {
    pub unshelved_files: BTreeMap<TaskId, Arc<TaskFile>>,
    pub ledger: Ledger,
    pub shelf: Shelf,
    pub misnamed: Vec<Problem>,
}

/// The sum of a hash of each file's path and stamp.
type Version = u64;

struct Dossier {
    /// This is `None` if a file is so new that a further edit could leave its stamp the same.
    version: Option<Version>,
    content: Content,
}

enum Content {
    Shelved(Arc<Card>),
    Whole(Box<Whole>),
}

struct Whole {
    file: Option<Arc<TaskFile>>,
    records: Vec<(RepoPath, ReadRecord)>,
}

/// A dossier as a look at the folders found it.
#[derive(Default)]
struct Listed {
    has_file: bool,
    records: Vec<RepoPath>,
    version: Version,
    is_unsettled: bool,
}

impl Dossiers {
    pub fn load(&mut self, repo: &Repo) -> Contents {
        if self.cached_version.is_none() {
            self.recall(repo);
        }
        let mut misnamed = vec![];
        let mut listed = list(repo, &mut misnamed);
        self.known.retain(|task, known| {
            let is_current = known.version.is_some() && known.version == listed.get(task).and_then(Listed::version);
            if is_current {
                listed.remove(task);
            }
            is_current
        });
        self.known.extend(in_parallel(listed.into_iter().collect(), |(task, listed)| {
            let dossier = Dossier { version: listed.version(), content: Content::read(repo, &task, listed) };
            (task, dossier)
        }));
        self.keep(repo);
        self.contents(repo, misnamed)
    }

    fn recall(&mut self, repo: &Repo) {
        let cards: Vec<(Version, Arc<Card>)> = recall_cached(repo, CARDS).unwrap_or_default();
        self.cached_version = Some(joint_version(&cards));
        self.known.reserve(cards.len());
        for (version, card) in cards {
            self.known.insert(card.task.clone(), Dossier { version: Some(version), content: Content::Shelved(card) });
        }
    }

    fn keep(&mut self, repo: &Repo) {
        let mut cards = vec![];
        for dossier in self.known.values() {
            if let (Some(version), Content::Shelved(card)) = (dossier.version, &dossier.content) {
                cards.push((version, card));
            }
        }
        let version = Some(joint_version(&cards));
        if self.cached_version != version {
            self.cached_version = version;
            keep_cached(repo, CARDS, &cards);
        }
    }

    fn contents(&self, repo: &Repo, misnamed: Vec<Problem>) -> Contents {
        let mut unshelved_files = BTreeMap::new();
        let mut ledger = Ledger::default();
        let mut cards = vec![];
        for (task, dossier) in &self.known {
            match &dossier.content {
                Content::Shelved(card) => cards.push(card.clone()),
                Content::Whole(whole) => {
                    unshelved_files.extend(whole.file.iter().map(|file| (task.clone(), file.clone())));
                    for (path, record) in &whole.records {
                        ledger.add_file(path, record);
                    }
                }
            }
        }
        let repo = repo.clone();
        let read = move |cards: &[&Card]| {
            in_parallel(cards.to_vec(), |card| Whole::read(&repo, &card.task, Listed::of(card)).papers())
        };
        Contents { unshelved_files, ledger, shelf: Shelf::new(cards, Arc::new(read)), misnamed }
    }
}

impl Content {
    fn read(repo: &Repo, task: &TaskId, listed: Listed) -> Self {
        let whole = Whole::read(repo, task, listed);
        let is_in_place =
            |(path, read): &(RepoPath, ReadRecord)| read.as_ref().is_ok_and(|stored| stored.path() == *path);
        if whole.records.iter().all(is_in_place)
            && let Some(card) = card_of(task, &whole.papers())
        {
            return Self::Shelved(Arc::new(card));
        }
        Self::Whole(Box::new(whole))
    }
}

impl Whole {
    fn read(repo: &Repo, task: &TaskId, listed: Listed) -> Self {
        let file = if listed.has_file { Some(Arc::new(read_task(repo, task))) } else { None };
        let mut records = vec![];
        for path in listed.records {
            let read = read_record(repo, &path);
            records.push((path, read));
        }
        Self { file, records }
    }

    fn papers(&self) -> Papers {
        let records = self.records.iter().filter_map(|(_, read)| read.clone().ok());
        Papers { file: self.file.clone(), records: records.collect() }
    }
}

impl Listed {
    fn of(card: &Card) -> Self {
        Self { has_file: card.has_file, records: card.records.to_vec(), ..Self::default() }
    }

    fn version(&self) -> Option<Version> {
        if self.is_unsettled { None } else { Some(self.version) }
    }

    fn note_stamp(&mut self, path: &RepoPath, entry: &DirEntry, settled_before: i128) {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let meta = if is_link { fs::metadata(entry.path()) } else { entry.metadata() };
        match meta.map(|meta| Stamp::of(&meta)) {
            Ok(stamp) if stamp.changed < settled_before => {
                let mut hasher = DefaultHasher::new();
                (path, stamp).hash(&mut hasher);
                self.version = self.version.wrapping_add(hasher.finish());
            }
            _ => self.is_unsettled = true,
        }
    }
}

/// Each file in a folder of tasks that is not read, though it seems meant to be, adds a problem to `misnamed_files`.
fn list(repo: &Repo, misnamed_files: &mut Vec<Problem>) -> HashMap<TaskId, Listed> {
    let settled_before = Stamp::settled_before();
    let mut listed: HashMap<TaskId, Listed> = HashMap::new();
    for folder in folders::task_folders(repo).chain([RepoPath::known(LEDGER_DIR)]) {
        for entry in fs::read_dir(repo.file(&folder)).into_iter().flatten().flatten() {
            let path = folder.join(disk::repo_path(entry.file_name()).as_str());
            if path.is_record() {
                let dossier = listed.entry(task_in_name(&path)).or_default();
                dossier.note_stamp(&path, &entry, settled_before);
                dossier.records.push(path);
            } else if let Some(task) = TaskId::of_file(&path) {
                let dossier = listed.entry(task).or_default();
                dossier.note_stamp(&path, &entry, settled_before);
                dossier.has_file = true;
            } else if folder.as_str() != LEDGER_DIR {
                misnamed_files.extend(misnamed(&path));
            }
        }
    }
    listed
}

fn joint_version<T>(cards: &[(Version, T)]) -> Version {
    cards.iter().fold(0, |sum, (version, _)| sum.wrapping_add(*version))
}

fn in_parallel<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    items.into_par_iter().with_min_len(LEAST_FOR_A_THREAD).map(work).collect()
}
