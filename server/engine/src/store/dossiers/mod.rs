//! Reads the task files and the records. The files that go by one task's name are its dossier, which is parsed again
//! only when one of them has changed. Of a finished task only the card is kept. The next process gets the cards too,
//! and the files of the tasks that have not begun.

mod content;
mod look;

use crate::git::Repo;
use crate::git::cache::{keep_cached, recall_cached};
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::problem::Problem;
use ambit_core::status::misnamed;
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::task_in_name;
use ambit_core::stored::shelf::Shelf;
use content::{Cached, Content};
use look::{Found, Look, Version, version_at};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

const CACHE: &str = "tasks";
/// Fewer files than this are not worth a thread.
const LEAST_FOR_A_THREAD: usize = 32;

#[derive(Default)]
pub struct Dossiers {
    known: BTreeMap<TaskId, Dossier>,
    misnamed: Vec<Problem>,
    last_look: Option<Look>,
    /// The sum of the versions of the files in the cache, once that has been read.
    cached_versions: Option<u64>,
}

/// All that the dossiers hold.
pub struct Contents {
    pub unshelved_files: BTreeMap<TaskId, Arc<TaskFile>>,
    pub ledger: Ledger,
    pub shelf: Shelf,
    /// A problem for each file in a folder of tasks that is not read, though it seems meant to be.
    pub misnamed: Vec<Problem>,
}

struct Dossier {
    content: Content,
    /// One for each of the content's paths.
    versions: Box<[Version]>,
}

/// The dossiers that have to be read again, each with all the files that it now has.
type Changed = BTreeMap<TaskId, BTreeMap<RepoPath, Version>>;

impl Dossiers {
    /// The files of finished tasks are looked at once for a request, and again if a file comes or goes or a command runs.
    pub fn load(&mut self, repo: &Repo) -> Contents {
        if self.cached_versions.is_none() {
            self.recall(repo);
        }
        let changed = if self.last_look.as_ref().is_some_and(|look| look.still_serves(repo)) {
            self.look_at_unshelved(repo)
        } else {
            self.look_at_all(repo)
        };
        if !changed.is_empty() {
            self.read_again(repo, changed);
            self.keep(repo);
        }
        self.contents(repo)
    }

    fn look_at_all(&mut self, repo: &Repo) -> Changed {
        let look = Look::begin(repo);
        let mut known = HashSet::with_capacity(self.known.values().map(|dossier| dossier.versions.len()).sum());
        known.extend(self.known.values().flat_map(|dossier| dossier.versions.iter().flatten()));
        let Found { gone, unknown } = look.compare(repo, known);
        self.last_look = Some(look);

        let mut changed = Changed::new();
        self.misnamed.clear();
        for (path, version) in unknown {
            let task = if path.is_record() { Some(task_in_name(&path)) } else { TaskId::of_file(&path) };
            if let Some(task) = task {
                changed.entry(task).or_default().insert(path, version);
            } else if !path.is_within(LEDGER_DIR) {
                self.misnamed.extend(misnamed(&path));
            }
        }
        let is_as_known = |version: &Version| version.is_some_and(|version| !gone.contains(&version));
        for (task, dossier) in &self.known {
            if changed.contains_key(task) || !dossier.versions.iter().all(is_as_known) {
                let files = dossier.content.paths(task).into_iter().zip(dossier.versions.iter().copied());
                changed.entry(task.clone()).or_default().extend(files.filter(|(_, version)| is_as_known(version)));
            }
        }
        changed
    }

    fn look_at_unshelved(&self, repo: &Repo) -> Changed {
        let look_at = |(task, dossier): (&TaskId, &Dossier)| {
            let paths = dossier.content.paths(task);
            let versions: Box<[Version]> = paths.iter().map(|path| version_at(repo, path)).collect();
            if dossier.is_settled() && versions == dossier.versions {
                return None;
            }
            Some((task.clone(), paths.into_iter().zip(versions).collect()))
        };
        let unshelved = self.known.iter().filter(|(_, dossier)| matches!(dossier.content, Content::Whole(_)));
        in_parallel(unshelved.collect(), look_at).into_iter().flatten().collect()
    }

    fn read_again(&mut self, repo: &Repo, changed: Changed) {
        let mut present = vec![];
        for (task, files) in changed {
            self.known.remove(&task);
            if !files.is_empty() {
                present.push((task, files));
            }
        }
        self.known.extend(in_parallel(present, |(task, files)| {
            let content = Content::read(repo, &task, files.keys());
            let versions = content.paths(&task).iter().map(|path| files.get(path).copied().flatten()).collect();
            (task, Dossier { content, versions })
        }));
    }

    fn recall(&mut self, repo: &Repo) {
        let cached: Vec<(Box<[Version]>, Cached)> = recall_cached(repo, CACHE).unwrap_or_default();
        let restore = |(versions, cached)| {
            let (task, content) = Content::of_cached(cached)?;
            Some((task, Dossier { content, versions }))
        };
        self.known = cached.into_iter().filter_map(restore).collect();
        self.cached_versions = Some(sum_of_versions(self.known.values()));
    }

    fn keep(&mut self, repo: &Repo) {
        let fit = self.known.iter().filter(|(_, dossier)| dossier.is_settled() && dossier.content.can_be_cached());
        let versions = Some(sum_of_versions(fit.clone().map(|(_, dossier)| dossier)));
        if self.cached_versions != versions {
            self.cached_versions = versions;
            let cached = fit.map(|(task, dossier)| (&dossier.versions, dossier.content.to_cached(task)));
            keep_cached(repo, CACHE, &cached.collect::<Vec<_>>());
        }
    }

    fn contents(&self, repo: &Repo) -> Contents {
        let mut unshelved_files = vec![];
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
        Contents {
            unshelved_files: unshelved_files.into_iter().collect(),
            ledger,
            shelf: Shelf::new(cards, Arc::new(repo.clone())),
            misnamed: self.misnamed.clone(),
        }
    }
}

impl Dossier {
    fn is_settled(&self) -> bool {
        self.versions.iter().all(Option::is_some)
    }
}

fn sum_of_versions<'a>(dossiers: impl Iterator<Item = &'a Dossier>) -> u64 {
    dossiers.flat_map(|dossier| dossier.versions.iter().flatten()).fold(0, |sum, version| sum.wrapping_add(*version))
}

fn in_parallel<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if items.len() < 2 * LEAST_FOR_A_THREAD {
        return items.into_iter().map(work).collect();
    }
    items.into_par_iter().with_min_len(LEAST_FOR_A_THREAD).map(work).collect()
}
