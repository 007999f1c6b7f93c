//! What a path holds, and how that changed.

use super::diff;
use super::id::{Digest, ObjectId};
use super::path::RepoPath;
use serde::{Deserialize, Serialize};
use std::num::Wrapping;
use std::ops::Range;

/// A file's content as git would store it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// A change as the ledger keeps it, with none of its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedChange {
    pub path: RepoPath,
    #[serde(flatten)]
    pub change: Change,
    /// A change to what is not text has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<ChangedLines>,
}

/// The lines that a change adds and removes, wherever in the file they are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedLines {
    pub added: usize,
    pub removed: usize,
    /// The hashes of the added lines less those of the removed ones, modulo 2^128. The sums of
    /// several changes add up to the sum of their whole, whatever else changed in between.
    pub sum: String,
    /// The same sum over each pair of lines that follow one another, so that it changes when lines change places.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<String>,
    /// A digest of the removed and added lines, in order.
    pub patch: Digest,
}

impl Mode {
    /// The mode as git writes it.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

impl Change {
    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone() }
    }

    pub fn keeps_content(&self) -> bool {
        self.before.as_ref().map(|entry| &entry.id) == self.after.as_ref().map(|entry| &entry.id)
    }

    /// Whether both sides are ordinary files, or absent.
    pub fn is_regular(&self) -> bool {
        self.before.iter().chain(&self.after).all(|entry| entry.mode.is_regular())
    }

    pub fn changes_mode(&self) -> bool {
        matches!((&self.before, &self.after), (Some(before), Some(after)) if before.mode != after.mode)
    }

    /// What happened, in words that follow the path.
    pub fn describe(&self) -> &'static str {
        let mode = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.mode);
        match (mode(&self.before), mode(&self.after)) {
            (Some(Mode::Submodule), None) => "is a submodule that was deleted",
            (Some(Mode::Symlink), None) => "is a symlink that was deleted",
            (_, None) => "was deleted",
            (Some(Mode::Submodule), _) => "is a submodule that changed",
            (_, Some(Mode::Submodule)) => "is a new submodule or nested repository",
            (None, Some(Mode::Symlink)) => "is a new symlink",
            (Some(Mode::Symlink), Some(Mode::Symlink)) => "is a symlink that now points elsewhere",
            (_, Some(Mode::Symlink)) => "was replaced by a symlink",
            (Some(Mode::Symlink), _) => "was a symlink and is now a file",

            (None, _) => "was created",
            (_, Some(Mode::Executable)) if self.keeps_content() => "changed mode and is now executable",
            _ if self.keeps_content() => "changed mode and is no longer executable",
            _ if self.changes_mode() => "was edited and changed mode",
            _ => "was edited",
        }
    }

    /// What happened to a file that is not text, in words that follow the path.
    pub fn describe_binary(&self) -> &'static str {
        if !self.is_regular() || self.after.is_none() || self.keeps_content() {
            self.describe()
        } else if self.before.is_none() {
            "is a new binary file"
        } else {
            "is a binary file that changed"
        }
    }
}

impl ChangedLines {
    pub fn between(before: &str, after: &str) -> Self {
        let before = diff::lines(before);
        let after = diff::lines(after);
        let mut added = 0;
        let mut removed = 0;
        let mut sum = Wrapping(0);
        let mut order = Wrapping(0);
        let mut patch = String::new();
        for hunk in diff::hunks(&before, &after) {
            added += hunk.added.len();
            removed += hunk.removed.len();
            order += sum_of_pairs(&after, &hunk.added) - sum_of_pairs(&before, &hunk.removed);
            for line in &before[hunk.removed] {
                sum -= hash(line);
                patch.extend(["-", line]);
            }
            for line in &after[hunk.added] {
                sum += hash(line);
                patch.extend(["+", line]);
            }
        }
        let patch = Digest::of_bytes(patch.as_bytes());
        Self { added, removed, sum: format!("{sum:032x}"), order: Some(format!("{order:032x}")), patch }
    }
}

/// A digest of a task's own changes, which other people's edits to the same files leave alone.
pub fn own_digest(changes: &[RecordedChange]) -> Digest {
    let mut parts = vec![];
    for recorded in changes {
        let after = recorded.change.after.as_ref();
        let content = match &recorded.lines {
            Some(lines) => Some(format!("{} {}", lines.patch, lines.order.as_deref().unwrap_or_default())),
            None => after.map(|entry| entry.id.to_string()),
        };
        parts.push((&recorded.path, after.map(|entry| entry.mode), content));
    }
    Digest::of(&parts)
}

fn hash(text: &str) -> Wrapping<u128> {
    let hash = blake3::hash(text.as_bytes());
    Wrapping(hash.as_bytes().first_chunk().map_or(0, |half| u128::from_be_bytes(*half)))
}

/// The hashes of each pair of neighbouring lines that touches the `changed` ones, added up.
fn sum_of_pairs(lines: &[&str], changed: &Range<usize>) -> Wrapping<u128> {
    let mut sum = Wrapping(0);
    for at in changed.start..=changed.end {
        let above = if at == 0 { "" } else { lines[at - 1] };
        let below = lines.get(at).copied().unwrap_or_default();
        sum += hash(&format!("{above}\0{below}"));
    }
    sum
}
