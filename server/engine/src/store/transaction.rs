//! Changes the journal, the ledger and the files that people write in one step.

use super::{LOCK, Store, Writes, journal, lock_file, require_set_up, staging, stand_in};
use crate::error::{Doing, Result};
use crate::git::{Place, Repo};
use ambit_core::basics::files::Files;
use ambit_core::basics::path::{CONFIG, RepoPath};
use ambit_core::basics::text;
use ambit_core::decide;
use ambit_core::project::Project;
use ambit_core::stored::journal::Event;
use ambit_core::stored::record::{Body, StoredRecord};
use std::collections::BTreeSet;
use std::fs::File;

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

    /// The append to the journal is the commit point, for the ledger's new files and for `writes` too.
    pub fn commit_with(&self, mut events: Vec<Event>, mut writes: Writes) -> Result<()> {
        let mut records = vec![];
        let mut start_approvals = vec![];
        for event in &events {
            match event {
                Event::Recorded(record) => records.push(record.clone()),
                Event::Started(start) => start_approvals.extend(start.approvals.iter().cloned()),
                _ => {}
            }
        }
        for record in start_approvals.iter().chain(&records) {
            if let Some(locked) = self.lock_approved_text(record, &writes) {
                events.push(locked);
            }
        }
        self.keep_sources(&records, &writes, &mut events);
        if !start_approvals.is_empty()
            && let Some(locked) = self.lock_rules()
        {
            events.insert(0, locked);
        }
        for record in &records {
            writes.text(&self.repo, &record.path(), &record.to_text());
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
        let settled = self.settled_records(writes)?;
        if !settled.is_empty() {
            events.push(Event::Settled(settled));
        }
        let appended = staging::stage(&self.repo, writes).and_then(|()| journal::append(&self.repo, events));
        // If the append was not made, this clears away what was staged.
        let finished = staging::finish(&self.repo);
        appended.and(finished)
    }

    /// Keeps the text that an approval was given for, so that it can be restored.
    fn lock_approved_text(&self, record: &StoredRecord, writes: &Writes) -> Option<Event> {
        let path = match record.body() {
            Body::Approval { task, .. } => task.file(),
            Body::ConfigApproval { .. } => RepoPath::known(CONFIG),
            _ => return None,
        };
        let text = self.text_after(writes, &path)?;
        if !record.body().approves_text(&text) || self.project.journal.locked_texts.get(&path) == Some(&text) {
            return None;
        }
        Some(Event::Locked { path, text })
    }

    /// Keeps the text of each file that `records` rest on, unless one of the events has it already.
    fn keep_sources(&self, records: &[StoredRecord], writes: &Writes, events: &mut Vec<Event>) {
        let sources: BTreeSet<RepoPath> =
            records.iter().flat_map(|record| decide::sources(&self.project, record)).collect();
        for source in sources {
            let is_locked = events.iter().any(|event| matches!(event, Event::Locked { path, .. } if *path == source));
            if !is_locked && let Some(text) = self.text_after(writes, &source) {
                events.push(Event::Kept { path: source, text });
            }
        }
    }

    /// Keeps the approvals of the rules in force, unless the journal has just those.
    fn lock_rules(&self) -> Option<Event> {
        let live = &self.project.kb.live;
        let locked = self.project.journal.kb_approvals.iter().map(|approval| &approval.id);
        if live.iter().eq(locked) {
            return None;
        }
        let in_force = self.project.ledger.kb.iter().filter(|approval| live.contains(&approval.id));
        Some(Event::RulesLocked(in_force.cloned().collect()))
    }

    /// The records that the journal has as uncommitted, and that a commit has by now.
    fn settled_records(&self, writes: &Writes) -> Result<Vec<RepoPath>> {
        let (present, absent): (Vec<&RepoPath>, Vec<&RepoPath>) =
            self.project.journal.uncommitted.keys().partition(|path| self.repo.file(path).exists());
        let mut settled = self.repo.committed(present.into_iter(), &[Place::Head])?;
        for path in absent {
            // A record that is absent and not lost is in a commit other than HEAD.
            if !self.project.ledger.lost.contains(path) && !writes.files.contains_key(path) {
                settled.push(path.clone());
            }
        }
        Ok(settled)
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
