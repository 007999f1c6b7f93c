//! What the last probe of a task found, as the journal keeps it.

use crate::basics::id::Fingerprint;
use crate::basics::path::RepoPath;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// It holds only for this tree.
    pub fingerprint: Fingerprint,
    /// The most telling comes first.
    pub untested: Vec<Untested>,
    /// Sentences about what it did not get to, or could not tell. None quotes a run's output.
    pub unreached: Vec<String>,
    pub faults_tried: usize,
    pub faults_noticed: usize,
}

/// Changed code that no test holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Untested {
    pub path: RepoPath,
    pub line: u32,
    /// A sentence that says what was tried.
    pub words: String,
}
