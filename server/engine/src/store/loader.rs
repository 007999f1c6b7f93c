//! Reads all that people write, and the ledger. A loader parses only what has changed since it last looked.

use super::branches::BranchRecords;
use super::folders::{self, paths_in};
use super::merged::MergedRecords;
use super::parsed::Parsed;
use super::{journal, words};
use crate::disk;
use crate::error::{Error, Result};
use crate::git::{Place, Repo};
use ambit_core::authored::config::ConfigFile;
use ambit_core::authored::document::Document;
use ambit_core::authored::feature_config::FeatureConfigFile;
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::{FeatureId, TaskId};
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, KB_DIR, LEDGER_DIR, PROMPTS_DIR, RepoPath};
use ambit_core::basics::text::{self, MAX_WRITTEN_BYTES};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::project::kb::{self, Kb};
use ambit_core::status::misnamed;
use ambit_core::stored::journal::Journal;
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::{RuleTexts, StoredRecord, Unreadable};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::{io, iter};

const MAX_RECORD_BYTES: u64 = 64 << 20;

type ReadRecord = std::result::Result<StoredRecord, Unreadable>;

#[derive(Default)]
pub struct Loader {
    tasks: Parsed<Arc<TaskFile>>,
    documents: Parsed<Arc<Document>>,
    branches: BranchRecords,
    merged: MergedRecords,
    kb: Arc<Kb>,
    records: Parsed<ReadRecord>,
}

impl Loader {
    /// The caller holds the lock, alone or shared.
    pub(super) fn load(&mut self, repo: &Repo) -> Result<Project> {
        let mut project = self.load_with(repo, journal::read(repo)?)?;
        self.branches.lend(repo, &mut project)?;
        Ok(project)
    }

    pub(super) fn load_without_journal(&mut self, repo: &Repo) -> Result<Project> {
        self.load_with(repo, Journal::default())
    }

    fn load_with(&mut self, repo: &Repo, journal: Journal) -> Result<Project> {
        folders::require_listable(repo)?;
        let in_task_folders: Vec<RepoPath> =
            folders::task_folders(repo).flat_map(|folder| paths_in(repo, &folder)).collect();
        let mut unread = misnamed_files(repo, &in_task_folders);
        let task_files = self.load_tasks(repo, in_task_folders);
        let ledger = self.load_ledger(repo, &journal)?;
        let kb = self.load_kb(read_guidance(repo, &mut unread), &ledger, &journal);
        let mut project = Project {
            kb,
            unread: Arc::new(unread),
            config_file: Arc::new(read_config(repo)),
            task_files: Arc::new(task_files),
            feature_configs: Arc::new(read_feature_configs(repo)),
            documents: Arc::default(),
            ledger: Arc::new(ledger),
            journal: Arc::new(journal),
        };
        project.leave_foreign_config_approval(|record| is_only_on_other_branches(repo, record))?;
        self.load_documents(repo, &mut project);
        if !project.feature_configs.is_empty() {
            // The features' intents have now been read, and may name more documents.
            self.load_documents(repo, &mut project);
        }
        Ok(project)
    }

    fn load_tasks(&mut self, repo: &Repo, mut paths: Vec<RepoPath>) -> BTreeMap<TaskId, Arc<TaskFile>> {
        paths.retain(|path| TaskId::of_file(path).is_some());
        self.tasks.refresh(repo, paths, |path| Arc::new(read_task(repo, path)));
        self.tasks.iter().filter_map(|(path, file)| Some((TaskId::of_file(path)?, file.clone()))).collect()
    }

    fn load_ledger(&mut self, repo: &Repo, journal: &Journal) -> Result<Ledger> {
        let mut paths = paths_in(repo, &RepoPath::known(LEDGER_DIR));
        paths.retain(RepoPath::is_record);
        self.records.refresh(repo, paths, |path| read_record(repo, path));

        let mut ledger = Ledger::default();
        for (path, record) in self.records.iter() {
            ledger.add_file(path, record);
        }
        self.merged.mark(repo, &mut ledger)?;
        ledger.lost = in_no_commit(repo, journal.uncommitted.keys().filter(|path| !self.records.contains(path)))?;
        ledger.is_lost_to_stash = !repo.committed(ledger.lost.iter(), &[Place::LatestStash])?.is_empty();
        ledger.problems.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some(newer_format) = ledger.problems.iter().find(|problem| problem.code == Code::CannotRun) {
            return Err(Error::Failed(Box::new(newer_format.clone())));
        }
        Ok(ledger)
    }

    fn load_kb(&mut self, written: RuleTexts, ledger: &Ledger, journal: &Journal) -> Arc<Kb> {
        self.kb = Kb::new(written, kb::approvals(ledger, journal), &self.kb);
        self.kb.clone()
    }

    fn load_documents(&mut self, repo: &Repo, project: &mut Project) {
        self.documents.refresh(repo, project.wanted_documents(), |path| Arc::new(read_document(repo, path)));
        let documents = self.documents.iter().map(|(path, document)| (path.clone(), document.clone()));
        project.documents = Arc::new(documents.collect());
    }
}

/// Of some records that are gone from the work tree, returns those that git can't bring back.
pub(super) fn in_no_commit<'a>(
    repo: &Repo,
    missing: impl Iterator<Item = &'a RepoPath> + Clone,
) -> Result<Vec<RepoPath>> {
    let committed = repo.committed(missing.clone(), &[Place::Head, Place::Branches, Place::Reflog])?;
    Ok(missing.filter(|path| !committed.contains(path)).cloned().collect())
}

pub(super) fn read_task(repo: &Repo, path: &RepoPath) -> TaskFile {
    let id = TaskId::of_file(path).expect("only task files are read");
    match read_authored(repo, path) {
        Ok(text) => TaskFile::parse(&id, &text),
        Err(error) => TaskFile::unreadable(&id, unreadable_file(path, &error)),
    }
}

pub(super) fn read_config(repo: &Repo) -> ConfigFile {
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

fn read_feature_configs(repo: &Repo) -> BTreeMap<FeatureId, FeatureConfigFile> {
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
fn read_guidance(repo: &Repo, unread: &mut Vec<Problem>) -> RuleTexts {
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

fn read_document(repo: &Repo, path: &RepoPath) -> Document {
    let text = read_authored(repo, path).or_else(|error| read_outside_checkout(repo, path).ok_or(error));
    match text {
        Ok(text) => Document::parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Document::unreadable("does not exist".into()),
        Err(error) => Document::unreadable(format!("can't be read: {error}")),
    }
}

/// A spec that a sparse checkout leaves out says what git has of it.
fn read_outside_checkout(repo: &Repo, path: &RepoPath) -> Option<String> {
    let Ok(Some(_)) = repo.first_outside_checkout([path]) else { return None };
    let bytes = repo.git_that_may_fetch(&["cat-file", "--filters", &format!("HEAD:{path}")]).bytes().ok()?;
    text::decode_exactly(&bytes).ok()
}

fn read_authored(repo: &Repo, path: &RepoPath) -> io::Result<String> {
    let target = repo.target_of(path)?;
    let bytes = disk::read(&repo.file(&target), MAX_WRITTEN_BYTES)?;
    text::decode_exactly(&bytes).map_err(io::Error::other)
}

fn read_record(repo: &Repo, path: &RepoPath) -> ReadRecord {
    let bytes =
        disk::read(&repo.file(path), MAX_RECORD_BYTES).map_err(|error| Unreadable::Damaged(error.to_string()))?;
    let record = StoredRecord::parse(&text::decode(&bytes))?;
    Ok(words::with_words(repo, record))
}

fn unreadable_file(path: &RepoPath, error: &io::Error) -> Problem {
    let problem = Problem::new(Code::InvalidFile, format!("Ambit can't read this file: {error}."));
    problem.at(path, 1).hint("Fix that, or delete the file.")
}

fn misnamed_files(repo: &Repo, in_task_folders: &[RepoPath]) -> Vec<Problem> {
    let mut problems: Vec<Problem> = in_task_folders.iter().filter_map(misnamed).collect();
    for folder in folders::feature_folders(repo).chain([RepoPath::known(AMBIT_DIR)]) {
        problems.extend(paths_in(repo, &folder).iter().filter_map(misnamed));
    }
    problems
}

fn is_only_on_other_branches(repo: &Repo, path: &RepoPath) -> Result<bool> {
    let is_in = |place: Place| repo.committed(iter::once(path), &[place]).map(|found| !found.is_empty());
    Ok(!is_in(Place::Head)? && is_in(Place::Branches)?)
}
