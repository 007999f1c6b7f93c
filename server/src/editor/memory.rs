//! What an editor's commands remember from one to the next.

use ambit_core::basics::id::Digest;
use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use tower_lsp_server::gen_lsp_types::Uri;

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Remembered>>);

/// Marks a command as under way until it is dropped.
pub struct UnderWay<'a> {
    memory: &'a Memory,
    command: Digest,
}

impl Memory {
    /// Returns `None` if the very same command is under way already.
    pub fn begin(&self, command: Digest) -> Option<UnderWay<'_>> {
        if !self.lock().under_way.insert(command.clone()) {
            return None;
        }
        Some(UnderWay { memory: self, command })
    }

    pub fn remember_unanswered(&self, subject: Digest) {
        self.lock().unanswered = Some(subject);
    }

    pub fn take_unanswered(&self) -> Option<Digest> {
        self.lock().unanswered.take()
    }

    pub fn remember_replaced(&self, uri: &Uri) {
        self.lock().replaced.insert(uri.clone());
    }

    /// Whether a revert has replaced this document's text since this was last asked.
    pub fn take_replaced(&self, uri: &Uri) -> bool {
        self.lock().replaced.remove(uri)
    }

    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        self.memory.lock().under_way.remove(&self.command);
    }
}

#[derive(Default)]
struct Remembered {
    /// The subject of the last question that the editor could not ask. The same command again answers it.
    unanswered: Option<Digest>,
    /// The documents whose text a revert replaced.
    replaced: HashSet<Uri>,
    under_way: BTreeSet<Digest>,
}
