//! Reads and parses each kind of file that people write, and records.

use super::folders::{self, paths_in};
use super::words;
use crate::disk;
use crate::git::Repo;
use ambit_core::authored::config::ConfigFile;
use ambit_core::authored::document::Document;
use ambit_core::authored::feature_config::FeatureConfigFile;
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::{FeatureId, TaskId};
use ambit_core::basics::path::{CONFIG, KB_DIR, PROMPTS_DIR, RepoPath};
use ambit_core::basics::text::{self, MAX_WRITTEN_BYTES};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::kb;
use ambit_core::stored::record::{RuleTexts, StoredRecord, Unreadable};
use std::collections::BTreeMap;
use std::io;

const MAX_RECORD_BYTES: u64 = 64 << 20;

pub type ReadRecord = Result<StoredRecord, Unreadable>;

pub fn read_task(repo: &Repo, task: &TaskId) -> TaskFile {
    let path = task.file();
    match read_authored(repo, &path) {
        Ok(text) => TaskFile::parse(task, &text),
        Err(error) => TaskFile::unreadable(task, unreadable_file(&path, &error)),
    }
}

pub fn read_config(repo: &Repo) -> ConfigFile {
    let path = RepoPath::known(CONFIG);
    match read_authored(repo, &path) {
        Ok(text) => ConfigFile::parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let missing = Problem::new(Code::InvalidFile, "The config is missing.");
            ConfigFile::unreadable(missing.at(&path, 1).hint("Run `ambit init`."))
        }
        Err(error) => ConfigFile::unreadable(unreadable_file(&path, &error)),
    }
}

pub fn read_feature_configs(repo: &Repo) -> BTreeMap<FeatureId, FeatureConfigFile> {
    let mut configs = BTreeMap::new();
    for feature in folders::features(repo) {
        let path = feature.config_file();
        if !repo.file(&path).exists() {
            continue;
        }
        let config = match read_authored(repo, &path) {
            Ok(text) => FeatureConfigFile::parse(&feature, &text),
            Err(error) => FeatureConfigFile::unreadable(unreadable_file(&path, &error)),
        };
        configs.insert(feature, config);
    }
    configs
}

/// Reads the rules and the prompts. Each file that can't be read adds a problem to `unread`.
pub fn read_guidance(repo: &Repo, unread: &mut Vec<Problem>) -> RuleTexts {
    let mut folders = paths_in(repo, &RepoPath::known(KB_DIR));
    folders.push(RepoPath::known(PROMPTS_DIR));
    let mut texts = RuleTexts::new();
    for path in folders.iter().flat_map(|folder| paths_in(repo, folder)).filter(kb::is_guidance) {
        match read_authored(repo, &path) {
            Ok(text) => {
                texts.insert(path, kb::normalise(&text));
            }
            Err(error) => unread.push(unreadable_file(&path, &error)),
        }
    }
    texts
}

pub fn read_document(repo: &Repo, path: &RepoPath) -> Document {
    let text = read_authored(repo, path).or_else(|error| read_outside_checkout(repo, path).ok_or(error));
    match text {
        Ok(text) => Document::parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Document::missing(),
        Err(error) => Document::unreadable(format!("can't be read: {error}")),
    }
}

/// A spec that a sparse checkout leaves out says what git has of it.
fn read_outside_checkout(repo: &Repo, path: &RepoPath) -> Option<String> {
    let Ok(Some(_)) = repo.first_outside_checkout([path]) else { return None };
    let bytes = repo.git_that_may_fetch(&["cat-file", "--filters", &format!("HEAD:{path}")]).bytes().ok()?;
    text::decode_exactly(&bytes).ok()
}

pub fn read_authored(repo: &Repo, path: &RepoPath) -> io::Result<String> {
    let target = repo.target_of(path)?;
    let bytes = disk::read(&repo.file(&target), MAX_WRITTEN_BYTES)?;
    text::decode_exactly(&bytes).map_err(io::Error::other)
}

pub fn read_record(repo: &Repo, path: &RepoPath) -> ReadRecord {
    let bytes =
        disk::read(&repo.file(path), MAX_RECORD_BYTES).map_err(|error| Unreadable::Damaged(error.to_string()))?;
    let record = StoredRecord::parse(&text::decode(&bytes))?;
    Ok(words::with_words(repo, record))
}

fn unreadable_file(path: &RepoPath, error: &io::Error) -> Problem {
    let problem = Problem::new(Code::InvalidFile, format!("Ambit can't read this file: {error}."));
    problem.at(path, 1).hint("Fix that, or delete the file.")
}
