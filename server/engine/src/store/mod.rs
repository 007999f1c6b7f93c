//! The journal, the ledger and the files that people write, read as one project and changed in
//! transactions.

mod branches;
mod journal;
mod listing;
mod loader;
mod run_log;
mod sessions;

pub use journal::all_lines;
pub use listing::remembered_list;
pub use loader::{Loader, MAX_WRITTEN_BYTES};
pub use run_log::save_output;
pub use sessions::{has_called, note_call, recall, remember};

use crate::disk;
use crate::error::{Doing, Error, Result};
use crate::repo::Repo;
use ambit_core::journal::Event;
use ambit_core::path::{CONFIG, RepoPath};
use ambit_core::project::Project;
use ambit_core::record::{Body, Sealed};
use std::fs::{self, File};

/// The right to change the stores. No other process has it, or reads, until this is dropped.
pub struct Transaction {
    pub project: Project,
    repo: Repo,
    _lock: File,
}

impl Transaction {
    pub fn begin(repo: &Repo) -> Result<Self> {
        require_set_up(repo)?;
        let lock = lock_file(repo, "lock")?;
        lock.lock().doing("lock", &repo.state_dir())?;
        let project = Loader::default().load_unlocked(repo)?;
        write_records(repo, &project.journal.unwritten)?;
        Ok(Self { project, repo: repo.clone(), _lock: lock })
    }

    /// The append to the journal is the commit point. Ledger files follow, and if a crash comes
    /// between the two, the next transaction writes them.
    pub fn commit(&self, mut events: Vec<Event>) -> Result<()> {
        let mut records = vec![];
        let mut approved = vec![];
        for event in &events {
            match event {
                Event::Recorded(sealed) => records.push(sealed.clone()),
                Event::Started(start) => approved.extend(start.approvals.iter().cloned()),
                _ => {}
            }
        }
        events.extend(approved.iter().chain(&records).filter_map(|sealed| self.approved_text(sealed)));
        let (kb, journal) = (&self.project.kb, &self.project.journal);
        if !approved.is_empty() && !kb.live.iter().eq(journal.kb_approvals.iter().map(|it| &it.id)) {
            let in_force = self.project.ledger.kb.iter().filter(|it| kb.live.contains(&it.id));
            events.insert(0, Event::RulesLocked(in_force.cloned().collect()));
        }
        if !events.is_empty() {
            journal::append(&self.repo, events)?;
        }
        write_records(&self.repo, &records)
    }

    /// The text that an approval was given for, so that it can be restored.
    fn approved_text(&self, approval: &Sealed) -> Option<Event> {
        let path = match approval.body() {
            Body::Approval { task, .. } => task.file(),
            Body::ConfigApproval { .. } => RepoPath::known(CONFIG),
            _ => return None,
        };
        let text = disk::read_text(&self.repo.file(&path)).filter(|text| approval.body().approves_text(text))?;
        (self.project.journal.locked_texts.get(&path) != Some(&text)).then_some(Event::Locked { path, text })
    }
}

/// A branch may lack `.ambit/` while a task has the focus, and deleting it ends no task.
pub fn is_set_up(repo: &Repo) -> bool {
    repo.has_ambit_dir() || journal::read(repo).is_ok_and(|journal| journal.focus.is_some())
}

pub fn require_set_up(repo: &Repo) -> Result<()> {
    if is_set_up(repo) {
        Ok(())
    } else {
        Err(Error::failed("Ambit is not set up in this repository.", "Run `ambit init`."))
    }
}

/// Opens a file that exists only to be locked, and so is never renamed.
pub fn lock_file(repo: &Repo, name: &str) -> Result<File> {
    let dir = repo.state_dir();
    fs::create_dir_all(&dir).doing("create", &dir)?;
    File::options().append(true).create(true).open(dir.join(name)).doing("open", &dir.join(name))
}

fn write_records(repo: &Repo, records: &[Sealed]) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    for sealed in records {
        disk::write(&repo.file(&sealed.path()), sealed.to_text().as_bytes())?;
    }
    journal::append(repo, vec![Event::Written])
}
