//! Keeps one work tree's status current for an editor, on a thread of its own.
//!
//! Watch events only say where to look. The answer always comes from the same code as the command
//! line's, and when events are lost or can't be had, from a whole new scan.

mod batch;
mod watches;
mod worker;

pub use batch::Look;

use crate::store::Store;
use ambit_core::basics::path::RepoPath;
use ambit_core::problem::Problem;
use ambit_core::project::Project;
use ambit_core::status::FocusStatus;
use ambit_core::survey::Survey;
use ambit_core::view::buffer::OnDisk;
use batch::{BufferEvent, Message};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use watches::Watches;
use worker::Worker;

/// All that is known at one moment.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub project: Project,
    /// It goes up whenever the stores may have changed, here or in a linked work tree.
    pub revision: u64,
    pub survey: Survey,
    pub focus: Option<FocusStatus>,
    /// What keeps that task from closing, besides its criteria and its strays.
    pub obstacles: Option<String>,
    /// These are kept apart from the next two, since an unsaved task file changes only those.
    pub code_problems: Vec<Problem>,
    pub focus_problems: Vec<Problem>,
    /// These grow with the number of tasks, so they are shared with the last snapshot whenever they can be.
    pub problems_beside_focus: Arc<Vec<Problem>>,
    pub open_files: BTreeMap<RepoPath, Arc<OnDisk>>,
}

#[derive(Debug)]
pub enum Update {
    /// The repository has no `.ambit/`.
    NotSetUp,
    Failed(Vec<Problem>),
    Ready(Arc<Snapshot>),
}

/// The handle of the thread, which ends when this is dropped.
pub struct Monitor(Sender<Message>);

impl Monitor {
    pub fn start(store: Store, report: impl Fn(Update) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let watches = Watches::new(store.repo(), sender.clone());
        let worker = Worker::new(store, watches, Box::new(report));
        std::thread::spawn(move || worker.run(&messages));
        Self(sender)
    }

    /// Asks for what the disk says about a file, now and whenever that changes.
    pub fn open(&self, path: &RepoPath) {
        self.send(Message::Buffer(BufferEvent::Opened(path.clone())));
    }

    pub fn close(&self, path: &RepoPath) {
        self.send(Message::Buffer(BufferEvent::Closed(path.clone())));
    }

    pub fn touch(&self, path: &RepoPath) {
        self.send(Message::Touch(path.clone()));
    }

    /// Calls `then` once an update that is no older than this call has been reported.
    pub fn sync(&self, look: Look, then: impl FnOnce() + Send + 'static) {
        self.send(Message::Sync(look, Box::new(then)));
    }

    fn send(&self, message: Message) {
        // This fails only if the thread has ended, and then no one is left to tell.
        let _ = self.0.send(message);
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.send(Message::Stop);
    }
}
