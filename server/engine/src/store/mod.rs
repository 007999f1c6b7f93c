//! The journal, the ledger and the files that people write, read as one project and changed in
//! transactions.

mod branches;
mod focus;
mod hashes;
mod journal;
mod listing;
mod loader;
mod run_log;
mod sessions;
mod staging;
mod stand_in;
mod words;

pub use focus::load_focus;
pub use hashes::{recall_id, remember_id};
pub use journal::all_lines;
pub use listing::remembered_list;

pub use run_log::save_output;
pub use sessions::{has_called, note_call, recall, remember};
pub use staging::{Content, Writes, uneditable};

pub use words::keep_words;

use crate::error::{Doing, Error, Result};
use crate::git::Place;
use crate::git::Repo;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::{CONFIG, FEATURES_DIR, KB_DIR, LEDGER_DIR, RepoPath, TASKS_DIR};
use ambit_core::decide;
use ambit_core::project::Project;
use ambit_core::stored::journal::Event;
use ambit_core::stored::record::{Body, StoredRecord};
use loader::Loader;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const LOCK: &str = "lock";

/// One work tree's stores, with what has been parsed of them so far.
#[derive(Clone)]
pub struct Store {
    repo: Repo,
    /// Its clones share it, so that a server and its commands hold each task and record once.
    loader: Arc<Mutex<Loader>>,
}

impl Store {
    pub fn new(repo: Repo) -> Self {
        Self { repo, loader: Arc::default() }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// All that is stored. It waits for a transaction that is under way, and finishes one that was killed.
    pub fn load(&self) -> Result<Project> {
        let repo = &self.repo;
        require_set_up(repo)?;
        let shared = File::open(repo.real_state_dir().join(LOCK)).and_then(|lock| lock.lock_shared().map(|()| lock));
        if staging::is_unfinished(repo) || stand_in::has_to_catch_up(repo) {
            drop(shared);
            return Ok(Transaction::begin(self)?.project);
        }
        self.loader().load(repo)
    }

    /// The project as any clone would see it.
    pub(crate) fn load_without_journal(&self) -> Result<Project> {
        self.loader().load_without_journal(&self.repo)
    }

    /// The loader is only a cache, so one that a panic left half filled is still right.
    fn loader(&self) -> MutexGuard<'_, Loader> {
        self.loader.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The right to change the stores. No other process has it, or reads, until this is dropped.
pub struct Transaction {
    pub project: Project,
    repo: Repo,
    _lock: File,
}

impl Transaction {
    pub fn begin(store: &Store) -> Result<Self> {
        let repo = store.repo();
        require_set_up(repo)?;
        let lock = match File::open(repo.real_state_dir().join(LOCK)) {
            Ok(lock) if repo.uses_stand_in() => lock,
            _ => lock_file(repo, LOCK)?,
        };
        lock.lock().doing("lock", &repo.state_dir())?;
        stand_in::catch_up(repo)?;
        staging::finish(repo)?;
        Ok(Self { project: store.loader().load(repo)?, repo: repo.clone(), _lock: lock })
    }

    pub fn commit(&self, events: Vec<Event>) -> Result<()> {
        self.commit_with(events, Writes::default())
    }

    /// The append to the journal is the commit point, for the ledger's new files and for `writes` too.
    pub fn commit_with(&self, mut events: Vec<Event>, mut writes: Writes) -> Result<()> {
        let mut records = vec![];
        let mut approved = vec![];
        for event in &events {
            match event {
                Event::Recorded(stored) => records.push(stored.clone()),
                Event::Started(start) => approved.extend(start.approvals.iter().cloned()),
                _ => {}
            }
        }
        events.extend(approved.iter().chain(&records).filter_map(|stored| self.approved_text(stored, &writes)));
        let sources: BTreeSet<RepoPath> = records.iter().flat_map(|it| decide::sources(&self.project, it)).collect();
        for path in sources {
            let is_locked = events.iter().any(|it| matches!(it, Event::Locked { path: own, .. } if *own == path));
            events.extend(self.text(&path, &writes).filter(|_| !is_locked).map(|text| Event::Kept { path, text }));
        }
        let (kb, journal) = (&self.project.kb, &self.project.journal);
        if !approved.is_empty() && !kb.live.iter().eq(journal.kb_approvals.iter().map(|it| &it.id)) {
            let in_force = self.project.ledger.kb.iter().filter(|it| kb.live.contains(&it.id));
            events.insert(0, Event::RulesLocked(in_force.cloned().collect()));
        }
        records.iter().for_each(|stored| writes.text(&self.repo, &stored.path(), &stored.to_text()));
        if writes.files.is_empty() {
            return if events.is_empty() { Ok(()) } else { journal::append(&self.repo, events) };
        }
        let (here, gone): (Vec<&RepoPath>, Vec<&RepoPath>) =
            journal.uncommitted.keys().partition(|path| self.repo.file(path).exists());
        let mut committed = self.repo.committed(here.into_iter(), &[Place::Head])?;
        let is_elsewhere =
            |path: &&RepoPath| !self.project.ledger.lost.contains(path) && !writes.files.contains_key(*path);
        committed.extend(gone.into_iter().filter(is_elsewhere).cloned());
        events.extend((!committed.is_empty()).then_some(Event::Settled(committed)));
        let appended = writes.stage(&self.repo).and_then(|()| journal::append(&self.repo, events));
        appended.and(staging::finish(&self.repo))
    }

    fn text(&self, path: &RepoPath, writes: &Writes) -> Option<String> {
        match writes.files.get(&self.repo.target_of(path).ok()?) {
            Some(Some((_, bytes))) => Some(ambit_core::basics::text::decode(bytes)),
            _ => self.repo.text(path),
        }
    }

    /// The text that an approval was given for, so that it can be restored.
    fn approved_text(&self, approval: &StoredRecord, writes: &Writes) -> Option<Event> {
        let path = match approval.body() {
            Body::Approval { task, .. } => task.file(),
            Body::ConfigApproval { .. } => RepoPath::known(CONFIG),
            _ => return None,
        };
        let text = self.text(&path, writes).filter(|text| approval.body().approves_text(text))?;
        (self.project.journal.locked_texts.get(&path) != Some(&text)).then_some(Event::Locked { path, text })
    }
}

/// A branch may lack `.ambit/` while a task has the focus, and deleting it ends no task.
pub fn is_set_up(repo: &Repo) -> bool {
    repo.has_ambit_dir() || journal::read(repo).map_or(true, |journal| journal.focus.is_some())
}

pub fn require_in_checkout(repo: &Repo) -> Result<()> {
    repo.require_in_checkout(&[CONFIG, LEDGER_DIR, TASKS_DIR, FEATURES_DIR, KB_DIR].map(RepoPath::known))
}

fn require_set_up(repo: &Repo) -> Result<()> {
    require_in_checkout(repo)?;
    if is_set_up(repo) {
        return Ok(());
    }
    let hint = match loader::lost(repo, &journal::read(repo)?, |_| false)?.is_empty() {
        true => "Run `ambit init`.",
        false => {
            "It was, and no commit has its records. After `git stash -u`, run `git stash pop`. Otherwise `ambit restore` brings them back."
        }
    };
    Err(Error::failed("Ambit is not set up in this repository.", hint))
}

/// Opens a file that exists only to be locked, and so is never renamed.
pub fn lock_file(repo: &Repo, name: &str) -> Result<File> {
    let dir = repo.state_dir();
    fs::create_dir_all(&dir).doing("create", &dir)?;
    File::options().read(true).append(true).create(true).open(dir.join(name)).doing("open", &dir.join(name))
}
