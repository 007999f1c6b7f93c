//! The findings of each round with the lines and messages that its record leaves out, kept beside the journal.

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use ambit_core::stored::record::{Body, StoredRecord};
use ambit_core::stored::round::Round;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

pub fn keep_words(repo: &Repo, record: &StoredRecord, whole: &Round) -> Result<()> {
    let folder = folder(repo);
    disk::create_private_folder(&folder).doing("create", &folder)?;
    let json = serde_json::to_vec(whole).expect("a round has text keys");
    disk::write(&folder.join(record.id.to_string()), &json)
}

/// Puts back what this work tree has kept of a round. In any other, the record stays as it is.
pub(super) fn with_words(repo: &Repo, mut record: StoredRecord) -> StoredRecord {
    if matches!(record.body(), Body::Review(_))
        && let Ok(json) = fs::read(folder(repo).join(record.id.to_string()))
        && let Ok(whole) = serde_json::from_slice(&json)
    {
        Arc::make_mut(&mut record.record).body = Body::Review(whole);
    }
    record
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("findings")
}
