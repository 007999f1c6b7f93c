//! What suites have shown, by the content that they ran on. A result that is lost only costs a run.

use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::git::Repo;
use ambit_core::basics::id::Digest;
use ambit_core::stored::suite::SuiteResult;
use std::fs;
use std::path::PathBuf;

const RESULTS_KEPT: usize = 200;

pub fn recall_suite(repo: &Repo, key: &Digest) -> Option<SuiteResult> {
    serde_json::from_slice(&fs::read(file_of(repo, key)).ok()?).ok()
}

/// One that is cut off can't be read, so it need not be written in one step.
pub fn keep_suite(repo: &Repo, key: &Digest, result: &SuiteResult) -> Result<()> {
    let folder = folder(repo);
    disk::create_private_folder(&folder).doing("create", &folder)?;
    let mut older: Vec<PathBuf> = disk::children(&folder).iter().map(|(name, _)| folder.join(name.as_str())).collect();
    older.sort_by_cached_key(|file| Stamp::at(file).map(|stamp| stamp.changed));
    for file in older.iter().rev().skip(RESULTS_KEPT) {
        fs::remove_file(file).doing("remove", file)?;
    }
    let file = file_of(repo, key);
    fs::write(&file, serde_json::to_vec(result).expect("paths are text")).doing("write", &file)
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("suites")
}

fn file_of(repo: &Repo, key: &Digest) -> PathBuf {
    folder(repo).join(format!("{key}.json"))
}
