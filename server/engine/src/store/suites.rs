//! What suites have shown, by the content that they ran on. A result that is lost only costs a run.

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::git::cache::{keep_latest, read_sealed, write_sealed};
use ambit_core::basics::id::Digest;
use ambit_core::stored::suite::SuiteResult;
use std::path::PathBuf;

const RESULTS_KEPT: usize = 200;

pub fn recall_suite(repo: &Repo, key: &Digest) -> Option<SuiteResult> {
    serde_json::from_slice(&read_sealed(&file_of(repo, key))?).ok()
}

pub fn keep_suite(repo: &Repo, key: &Digest, result: &SuiteResult) -> Result<()> {
    let folder = folder(repo);
    disk::create_private_folder(&folder).doing("create", &folder)?;
    keep_latest(&folder, RESULTS_KEPT).doing("clear", &folder)?;
    let file = file_of(repo, key);
    write_sealed(&file, &serde_json::to_vec(result).expect("paths are text")).doing("write", &file)
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("suites")
}

fn file_of(repo: &Repo, key: &Digest) -> PathBuf {
    folder(repo).join(key.to_string())
}
