//! Changes the journal, the ledger and the files that people write in one step.

use super::{LOCK, Store, Writes, journal, lock_file, require_set_up, staging, stand_in};
use crate::error::{Doing, Result};
use crate::git::{Place, Repo};
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::decide;
use ambit_core::decide::settled::settled_records;
use ambit_core::project::Project;
use ambit_core::stored::journal::Event;
use std::fs::File;
use std::sync::Arc;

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
        let lock = open_lock(repo)?;
        lock.lock().doing("lock", &repo.state_dir())?;
        stand_in::catch_up(repo)?;
        staging::finish(repo)?;
        let project = store.loader().load(repo)?;
        Ok(Self { project, repo: repo.clone(), _lock: lock })
    }

    pub fn commit(&self, events: Vec<Event>) -> Result<()> {
        self.commit_with(events, Writes::default())
    }

    /// Commits what a run has shown, which changes only the journal. Returns the project as it then is.
    pub fn note(mut self, event: Event) -> Result<Project> {
        self.commit(vec![event])?;
        self.project.journal = Arc::new(journal::read(&self.repo)?);
        Ok(self.project)
    }

    /// The append to the journal is the commit point, for the ledger's new files and for `writes` too.
    pub fn commit_with(&self, events: Vec<Event>, mut writes: Writes) -> Result<()> {
        let events = decide::with_kept_texts(&self.project, events, |path| self.text_after(&writes, path));
        for event in &events {
            if let Event::Recorded(record) = event {
                writes.text(&self.repo, &record.path(), &record.to_text());
            }
        }

        if !writes.files.is_empty() {
            return self.append_and_write(events, &writes);
        }
        if events.is_empty() {
            return Ok(());
        }
        journal::append(&self.repo, events)
    }

    fn append_and_write(&self, mut events: Vec<Event>, writes: &Writes) -> Result<()> {
        let settled = settled_records(
            &self.project,
            |path| self.repo.file(path).exists(),
            |path| writes.files.contains_key(path),
            |present| self.repo.committed(present.into_iter(), &[Place::Head]),
        )?;
        if !settled.is_empty() {
            events.push(Event::Settled(settled));
        }
        let appended = staging::stage(&self.repo, writes).and_then(|()| journal::append(&self.repo, events));
        // If the append was not made, this clears away what was staged.
        let finished = staging::finish(&self.repo);
        appended.and(finished)
    }

    /// The text that `path` will have once `writes` are made.
    fn text_after(&self, writes: &Writes, path: &RepoPath) -> Option<String> {
        let target = self.repo.target_of(path).ok()?;
        match writes.files.get(&target) {
            Some(Some((_, bytes))) => Some(text::decode(bytes)),
            _ => self.repo.text(path),
        }
    }
}

/// A process that works on a stand-in takes the real folder's lock, if there is one.
fn open_lock(repo: &Repo) -> Result<File> {
    if repo.uses_stand_in()
        && let Ok(lock) = File::open(repo.real_state_dir().join(LOCK))
    {
        return Ok(lock);
    }
    lock_file(repo, LOCK)
}
