//! Reads the task files and the records. The files that go by one task's name are its dossier, which is parsed again
//! only when one of them has changed. Of a finished task only the card is kept. The next process gets the cards too,
//! and the files of the tasks that have not begun.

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
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

const CACHE: &str = "tasks";
/// How many of a folder's entries are held at once.
const ENTRIES_AT_ONCE: usize = 1024;
/// Fewer files than this are not worth a thread.
const LEAST_FOR_A_THREAD: usize = 32;

#[derive(Default)]
pub struct Dossiers {
    known: HashMap<TaskId, Dossier>,
    /// The sum of the versions of the dossiers in the cache, once that has been read.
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

#[derive(Default)]
struct Dossier {
    /// This is `None` if a file is a link, or so new that a further edit could leave its stamp the same.
    version: Option<Version>,
    /// This is `None` until it has been read.
    content: Option<Content>,
    /// This is `None` between looks, and after one that found none of its files.
    found: Option<Found>,
}

enum Content {
    Shelved(Arc<Card>),
    Whole(Box<Whole>),
}

struct Whole {
    file: Option<Arc<TaskFile>>,
    records: BTreeMap<RepoPath, ReadRecord>,
}

struct Files {
    has_file: bool,
    records: Vec<RepoPath>,
}

#[derive(Serialize, Deserialize)]
enum Cached {
    Card(Arc<Card>),
    /// The file is in JSON, since a form with no field names can't hold a contract as records spell it.
    Draft(TaskId, String),
}

/// What a look at the folders found of a dossier.
#[derive(Default)]
struct Found {
    has_file: bool,
    /// The paths of the records that it was known to have are not held twice.
    new_records: Vec<RepoPath>,
    version: Version,
    is_unsettled: bool,
}

impl Dossiers {
    pub fn load(&mut self, repo: &Repo) -> Contents {
        if self.cached_version.is_none() {
            self.recall(repo);
        }
        let misnamed = self.look_at_folders(repo);
        self.known.retain(|_, dossier| dossier.found.is_some());
        let mut changed = vec![];
        for (task, dossier) in &mut self.known {
            if let Some(found) = dossier.found.take()
                && (found.is_unsettled || dossier.version != Some(found.version))
            {
                changed.push((task, dossier, found));
            }
        }
        in_parallel(changed, |(task, dossier, found)| dossier.read_again(repo, task, found));
        self.keep(repo);
        self.contents(repo, misnamed)
    }

    /// Returns a problem for each file in a folder of tasks that is not read, though it seems meant to be.
    fn look_at_folders(&mut self, repo: &Repo) -> Vec<Problem> {
        let settled_before = Stamp::settled_before();
        let mut misnamed_files = vec![];
        for folder in folders::task_folders(repo).chain([RepoPath::known(LEDGER_DIR)]) {
            let look_at = |entry: DirEntry| {
                let path = folder.join(disk::repo_path(entry.file_name()).as_str());
                let task = if path.is_record() { Some(task_in_name(&path)) } else { TaskId::of_file(&path) };
                (task, version_of(&path, &entry, settled_before), path)
            };
            let mut entries = fs::read_dir(repo.file(&folder)).into_iter().flatten().flatten().peekable();
            while entries.peek().is_some() {
                for (task, version, path) in in_parallel(entries.by_ref().take(ENTRIES_AT_ONCE).collect(), look_at) {
                    if let Some(task) = task {
                        self.known.entry(task).or_default().note(path, version);
                    } else if folder.as_str() != LEDGER_DIR {
                        misnamed_files.extend(misnamed(&path));
                    }
                }
            }
        }
        misnamed_files
    }

    fn recall(&mut self, repo: &Repo) {
        let cached: Vec<(Version, Cached)> = recall_cached(repo, CACHE).unwrap_or_default();
        self.cached_version = Some(joint_version(&cached));
        self.known.reserve(cached.len());
        for (version, cached) in cached {
            if let Some((task, content)) = Content::of_cached(cached) {
                self.known.insert(task, Dossier { version: Some(version), content: Some(content), found: None });
            }
        }
    }

    fn keep(&mut self, repo: &Repo) {
        let mut fit = vec![];
        for (task, Dossier { version, content, .. }) in &self.known {
            if let (Some(version), Some(content)) = (version, content)
                && content.can_be_cached()
            {
                fit.push((*version, (task, content)));
            }
        }
        let version = Some(joint_version(&fit));
        if self.cached_version != version {
            self.cached_version = version;
            let cached = fit.into_iter().map(|(version, (task, content))| (version, content.to_cached(task)));
            keep_cached(repo, CACHE, &cached.collect::<Vec<_>>());
        }
    }

    fn contents(&self, repo: &Repo, misnamed: Vec<Problem>) -> Contents {
        let mut unshelved_files = BTreeMap::new();
        let mut ledger = Ledger::default();
        let mut cards = vec![];
        for (task, dossier) in &self.known {
            match &dossier.content {
                None => unreachable!("each dossier that was found has been read"),
                Some(Content::Shelved(card)) => cards.push(card.clone()),
                Some(Content::Whole(whole)) => {
                    unshelved_files.extend(whole.file.iter().map(|file| (task.clone(), file.clone())));
                    for (path, record) in &whole.records {
                        ledger.add_file(path, record);
                    }
                }
            }
        }
        let repo = repo.clone();
        let read = move |cards: &[&Card]| {
            in_parallel(cards.to_vec(), |card| Whole::read(&repo, &card.task, Files::of(card)).papers())
        };
        Contents { unshelved_files, ledger, shelf: Shelf::new(cards, Arc::new(read)), misnamed }
    }
}

impl Dossier {
    fn note(&mut self, path: RepoPath, version: Option<Version>) {
        let is_known = self.content.as_ref().is_some_and(|content| content.has_record(&path));
        let found = self.found.get_or_insert_default();
        match version {
            Some(version) => found.version = found.version.wrapping_add(version),
            None => found.is_unsettled = true,
        }
        if !path.is_record() {
            found.has_file = true;
        } else if !is_known {
            found.new_records.push(path);
        }
    }

    fn read_again(&mut self, repo: &Repo, task: &TaskId, found: Found) {
        let mut records = self.content.as_ref().map(Content::records).unwrap_or_default();
        records.retain(|path| repo.file(path).symlink_metadata().is_ok());
        records.extend(found.new_records);
        self.content = Some(Content::read(repo, task, Files { has_file: found.has_file, records }));
        self.version = if found.is_unsettled { None } else { Some(found.version) };
    }
}

impl Content {
    fn has_record(&self, path: &RepoPath) -> bool {
        match self {
            Self::Shelved(card) => card.records.contains(path),
            Self::Whole(whole) => whole.records.contains_key(path),
        }
    }

    fn records(&self) -> Vec<RepoPath> {
        match self {
            Self::Shelved(card) => card.records.to_vec(),
            Self::Whole(whole) => whole.records.keys().cloned().collect(),
        }
    }

    fn read(repo: &Repo, task: &TaskId, files: Files) -> Self {
        let whole = Whole::read(repo, task, files);
        let is_in_place =
            |(path, read): (&RepoPath, &ReadRecord)| read.as_ref().is_ok_and(|stored| stored.path() == *path);
        if whole.records.iter().all(is_in_place)
            && let Some(card) = card_of(task, &whole.papers())
        {
            return Self::Shelved(Arc::new(card));
        }
        Self::Whole(Box::new(whole))
    }

    fn can_be_cached(&self) -> bool {
        let Self::Whole(whole) = self else { return true };
        whole.records.is_empty() && whole.file.as_ref().is_some_and(|file| file.problems.is_empty())
    }

    fn to_cached(&self, task: &TaskId) -> Cached {
        match self {
            Self::Shelved(card) => Cached::Card(card.clone()),
            Self::Whole(whole) => {
                Cached::Draft(task.clone(), serde_json::to_string(&whole.file).expect("a task has text keys"))
            }
        }
    }

    fn of_cached(cached: Cached) -> Option<(TaskId, Self)> {
        match cached {
            Cached::Card(card) => Some((card.task.clone(), Self::Shelved(card))),
            Cached::Draft(task, json) => Some((
                task,
                Self::Whole(Box::new(Whole { file: serde_json::from_str(&json).ok()?, records: BTreeMap::new() })),
            )),
        }
    }
}

impl Whole {
    fn read(repo: &Repo, task: &TaskId, files: Files) -> Self {
        let file = if files.has_file { Some(Arc::new(read_task(repo, task))) } else { None };
        let mut records = BTreeMap::new();
        for path in files.records {
            let read = read_record(repo, &path);
            records.insert(path, read);
        }
        Self { file, records }
    }

    fn papers(&self) -> Papers {
        let records = self.records.values().filter_map(|read| read.clone().ok());
        Papers { file: self.file.clone(), records: records.collect() }
    }
}

impl Files {
    fn of(card: &Card) -> Self {
        Self { has_file: card.has_file, records: card.records.to_vec() }
    }
}

fn version_of(path: &RepoPath, entry: &DirEntry, settled_before: i128) -> Option<Version> {
    let meta = entry.metadata().ok()?;
    // Whether a link may be followed depends on more than its target's stamp.
    if meta.is_symlink() {
        return None;
    }
    let stamp = Stamp::of(&meta);
    let mut hasher = DefaultHasher::new();
    (path, stamp).hash(&mut hasher);
    if stamp.changed < settled_before { Some(hasher.finish()) } else { None }
}

fn joint_version<T>(dossiers: &[(Version, T)]) -> Version {
    dossiers.iter().fold(0, |sum, (version, _)| sum.wrapping_add(*version))
}

fn in_parallel<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if items.len() < 2 * LEAST_FOR_A_THREAD {
        return items.into_iter().map(work).collect();
    }
    items.into_par_iter().with_min_len(LEAST_FOR_A_THREAD).map(work).collect()
}
