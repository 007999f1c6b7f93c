//! Gathers the events of one moment, and says how much has to be looked at again.

use crate::disk::{self, Stamp};
use crate::git::Repo;
use ambit_core::basics::path::RepoPath;
use notify::event::{EventKind, ModifyKind};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

pub const POLL_SECONDS: u64 = 2;
/// A save is several events, which come well within this.
const SAVE_QUIET: Duration = Duration::from_millis(1);
/// Git writes the files, then the index, then HEAD. Looking in between would blame the task for a pull.
const GIT_QUIET: Duration = Duration::from_millis(40);
const GIT_PATIENCE_SECONDS: i64 = 10;
/// How long a steady stream of events may hold an answer back.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

pub enum Message {
    Event(notify::Result<notify::Event>),
    Touch(RepoPath),
    Open(RepoPath),
    Close(RepoPath),
    Sync(Box<dyn FnOnce() + Send>),
    Stop,
}

#[derive(Default)]
pub struct Batch {
    pub touched: BTreeSet<RepoPath>,
    /// Folders that were created or moved in.
    pub arrived: BTreeSet<RepoPath>,
    /// Files that were opened, or closed.
    pub opened: Vec<(RepoPath, bool)>,
    /// Whether the stores or the files under `.ambit/` changed.
    pub reloads: bool,
    pub rescans: bool,
    /// Whether events were lost, those of new folders among them.
    pub rewatches: bool,
    git_wrote: Option<Instant>,
    pub waiting: Vec<Box<dyn FnOnce() + Send>>,
}

impl Batch {
    pub fn everything() -> Self {
        Self { reloads: true, rescans: true, ..Self::default() }
    }

    /// Waits for something to do. Nothing means that the monitor has ended.
    pub fn gather(messages: &Receiver<Message>, repo: &Repo, polls: bool) -> Option<Self> {
        let (mut batch, idle_since) = (Self::default(), Instant::now());
        while batch.is_empty() {
            let patience = if polls {
                Duration::from_secs(POLL_SECONDS).saturating_sub(idle_since.elapsed())
            } else {
                Duration::MAX
            };
            match messages.recv_timeout(patience) {
                Ok(message) => batch.add(message, repo)?,
                Err(RecvTimeoutError::Timeout) => return Some(Self::everything()),
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
        // Events from the part that is watched must not keep the rest from being looked at.
        (batch.rescans, batch.reloads) = (batch.rescans || polls, batch.reloads || polls);
        let began = Instant::now();
        let is_locked = |name: &&str| {
            Stamp::at(&repo.git_dir().join(name)).is_some_and(|lock| lock.age_seconds() < GIT_PATIENCE_SECONDS)
        };
        loop {
            let message = messages.recv_timeout(SAVE_QUIET).ok();
            let is_ready = message.is_none() || began.elapsed() > LONGEST_WAIT;
            message.map_or(Some(()), |message| batch.add(message, repo))?;
            if is_ready {
                let is_git_writing =
                    (batch.rescans || !batch.touched.is_empty()) && ["index.lock", "HEAD.lock"].iter().any(is_locked);
                batch.git_wrote = if is_git_writing { Some(Instant::now()) } else { batch.git_wrote };
                if batch.git_wrote.is_none_or(|at| at.elapsed() >= GIT_QUIET)
                    || began.elapsed().as_secs() as i64 > GIT_PATIENCE_SECONDS
                {
                    return Some(batch);
                }
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.touched.is_empty() && self.opened.is_empty() && !self.reloads && !self.rescans
    }

    fn add(&mut self, message: Message, repo: &Repo) -> Option<()> {
        match message {
            Message::Event(Ok(event)) if !event.need_rescan() => {
                event.paths.iter().for_each(|path| self.add_event(path, event.kind, repo))
            }
            Message::Event(_) => (self.reloads, self.rescans, self.rewatches) = (true, true, true),
            Message::Touch(path) => self.touch(path),
            Message::Open(path) => self.opened.push((path, true)),
            Message::Close(path) => self.opened.push((path, false)),
            Message::Sync(then) => {
                (self.reloads, self.rescans) = (true, true);
                self.waiting.push(then);
            }
            Message::Stop => return None,
        }
        Some(())
    }

    fn touch(&mut self, path: RepoPath) {
        self.reloads |= path.is_in_ambit_dir();
        self.touched.insert(path);
    }

    fn add_event(&mut self, path: &Path, kind: EventKind, repo: &Repo) {
        let within = |dir: &Path| path.strip_prefix(dir).ok().map(disk::repo_path);
        if let Some(path) = within(repo.git_dir()).or_else(|| within(repo.common_dir())) {
            let top = path.as_str().split('/').next().unwrap_or_default();
            let is_git_state = matches!(
                top,
                "index"
                    | "config"
                    | "info"
                    | "refs"
                    | "reftable"
                    | "packed-refs"
                    | "BISECT_LOG"
                    | "rebase-merge"
                    | "rebase-apply"
            ) || (top.ends_with("HEAD") && top != "FETCH_HEAD");
            self.reloads |= path.as_str() == "ambit"
                || path.as_str().starts_with("ambit/journal")
                || path.as_str() == "ambit/running";
            if is_git_state && path.extension() != Some("lock") {
                (self.rescans, self.git_wrote) = (true, Some(Instant::now()));
            }
        } else if let Some(relative) = within(repo.root()) {
            let is_folder = path.symlink_metadata().is_ok_and(|meta| meta.is_dir());
            let has_arrived =
                matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) | EventKind::Any);
            if is_folder && has_arrived {
                self.arrived.insert(relative.clone());
            }
            if !is_folder || has_arrived {
                self.touch(relative);
            }
        }
    }
}
