//! Reads all that people write, and the ledger. A loader parses only what has changed since it last looked.

use super::branches::BranchRecords;
use super::journal;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Error, Result};
use crate::git::Place;
use crate::git::Repo;
use ambit_core::authored::config::ConfigFile;
use ambit_core::authored::document::Document;
use ambit_core::authored::feature_config::FeatureConfigFile;
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::{FeatureId, TaskId};
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, FEATURES_DIR, KB_DIR, LEDGER_DIR, PROMPTS_DIR, RepoPath, TASKS_DIR};
use ambit_core::basics::text::{self, MAX_WRITTEN_BYTES};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::project::kb::{self, Kb};
use ambit_core::status::misnamed;
use ambit_core::stored::journal::Journal;
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::{RuleTexts, StoredRecord, Unreadable};
use std::collections::HashMap;
use std::fs::{self};
use std::io;
use std::sync::Arc;

const MAX_RECORD_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Loader {
    tasks: Parsed<Arc<TaskFile>>,
    documents: Parsed<Arc<Document>>,
    branches: BranchRecords,
    kb: Arc<Kb>,
    records: Parsed<std::result::Result<StoredRecord, Unreadable>>,
}

struct Parsed<T>(HashMap<RepoPath, (Option<Stamp>, T)>);

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl Loader {
    /// The caller holds the lock, alone or shared.
    pub(super) fn load(&mut self, repo: &Repo) -> Result<Project> {
        let mut project = self.load_with(repo, journal::read(repo)?)?;
        self.branches.lend(repo, &mut project)?;
        Ok(project)
    }

    /// The project as any clone would see it.
    pub fn load_without_journal(&mut self, repo: &Repo) -> Result<Project> {
        self.load_with(repo, Journal::default())
    }

    fn load_with(&mut self, repo: &Repo, journal: Journal) -> Result<Project> {
        // A folder that can't be listed would read as one with no tasks, rules or records.
        for folder in task_folders(repo).chain([FEATURES_DIR, LEDGER_DIR, KB_DIR].map(RepoPath::known)) {
            if let Err(error) = fs::read_dir(repo.file(&folder))
                && error.kind() == io::ErrorKind::PermissionDenied
            {
                return Err(error).doing("read", &repo.file(&folder));
            }
        }
        let in_task_folders: Vec<RepoPath> = task_folders(repo).flat_map(|folder| files_in(repo, &folder)).collect();
        let homes = features(repo).map(|it| it.folder()).chain([RepoPath::known(AMBIT_DIR)]);
        let others: Vec<RepoPath> = homes.flat_map(|folder| files_in(repo, &folder)).collect();
        let mut unread: Vec<Problem> = in_task_folders.iter().chain(&others).filter_map(misnamed).collect();
        let task_paths = in_task_folders.into_iter().filter(|path| TaskId::of_file(path).is_some());
        self.tasks.refresh(repo, task_paths, |path| Arc::new(read_task(repo, path)));
        let record_paths = files_in(repo, &RepoPath::known(LEDGER_DIR)).into_iter().filter(RepoPath::is_record);
        self.records.refresh(repo, record_paths, |path| read_record(repo, path));

        let mut ledger = Ledger::default();
        self.records.0.iter().for_each(|(path, (_, read))| ledger.add_file(path, read));
        ledger.lost = lost(repo, &journal, |path| self.records.0.contains_key(path))?;
        ledger.is_lost_to_stash = !repo.committed(ledger.lost.iter(), &[Place::LatestStash])?.is_empty();
        ledger.problems.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some(newer) = ledger.problems.iter().find(|problem| problem.code == Code::CannotRun) {
            return Err(Error::Failed(Box::new(newer.clone())));
        }
        let task_files =
            self.tasks.0.iter().filter_map(|(path, (_, file))| Some((TaskId::of_file(path)?, file.clone())));
        let feature_configs =
            features(repo).filter_map(|id| Some((read_dials(repo, &id)?, id))).map(|(file, id)| (id, file));
        let locked = journal.kb_approvals.iter().filter(|_| journal.focus.is_some());
        let approvals = ledger.kb.iter().chain(locked).filter(|stored| stored.body().is_approval()).collect();
        self.kb = Kb::new(read_guidance(repo, &mut unread), approvals, &self.kb);
        let mut project = Project {
            kb: self.kb.clone(),
            unread: Arc::new(unread),
            config_file: Arc::new(read_config(repo)),
            task_files: Arc::new(task_files.collect()),
            feature_configs: Arc::new(feature_configs.collect()),
            documents: Arc::default(),
            ledger: Arc::new(ledger),
            journal: Arc::new(journal),
        };
        project.leave_foreign_config_approval(|path| {
            let is_at = |place| repo.committed([path].into_iter(), &[place]).map(|found| !found.is_empty());
            Result::Ok(!is_at(Place::Head)? && is_at(Place::Branches)?)
        })?;
        // The second round reads what the intents name.
        for _ in 0..if project.feature_configs.is_empty() { 1 } else { 2 } {
            self.documents
                .refresh(repo, project.wanted_documents().into_iter(), |path| Arc::new(read_document(repo, path)));
            project.documents =
                Arc::new(self.documents.0.iter().map(|(path, (_, it))| (path.clone(), it.clone())).collect());
        }
        Ok(project)
    }
}

impl<T> Parsed<T> {
    fn refresh(&mut self, repo: &Repo, paths: impl Iterator<Item = RepoPath>, parse: impl Fn(&RepoPath) -> T) {
        let mut old = std::mem::take(&mut self.0);
        for path in paths {
            let stamp = fs::metadata(repo.file(&path)).ok().map(|meta| Stamp::of(&meta)).filter(Stamp::is_settled);
            let known = old.remove(&path).filter(|(known, _)| stamp.is_some() && *known == stamp);
            let value = known.map_or_else(|| parse(&path), |(_, value)| value);
            self.0.insert(path, (stamp, value));
        }
    }
}

/// The records made here that are gone from the work tree, and were never committed.
pub(super) fn lost(repo: &Repo, journal: &Journal, is_here: impl Fn(&RepoPath) -> bool) -> Result<Vec<RepoPath>> {
    let missing = journal.uncommitted.keys().filter(|path| !is_here(path));
    let elsewhere = repo.committed(missing.clone(), &[Place::Head, Place::Branches, Place::Reflog])?;
    Ok(missing.filter(|path| !elsewhere.contains(path)).cloned().collect())
}

pub(super) fn features(repo: &Repo) -> impl Iterator<Item = FeatureId> {
    files_in(repo, &RepoPath::known(FEATURES_DIR)).into_iter().filter_map(|folder| FeatureId::of_path(&folder))
}

pub(super) fn task_folders(repo: &Repo) -> impl Iterator<Item = RepoPath> {
    features(repo).map(|feature| feature.folder().join("tasks")).chain([RepoPath::known(TASKS_DIR)])
}

fn files_in(repo: &Repo, folder: &RepoPath) -> Vec<RepoPath> {
    disk::children(&repo.file(folder)).into_iter().map(|(name, _)| folder.join(name.as_str())).collect()
}

pub(super) fn read_task(repo: &Repo, path: &RepoPath) -> TaskFile {
    let id = TaskId::of_file(path).expect("only task files are read");
    read_written(repo, path)
        .map_or_else(|problem| TaskFile::unreadable(&id, *problem), |text| TaskFile::parse(&id, &text))
}

pub(super) fn read_config(repo: &Repo) -> ConfigFile {
    read_written(repo, &RepoPath::known(CONFIG))
        .map_or_else(|problem| ConfigFile::unreadable(*problem), |text| ConfigFile::parse(&text))
}

fn read_dials(repo: &Repo, feature: &FeatureId) -> Option<FeatureConfigFile> {
    let path = Some(feature.config_file()).filter(|path| repo.file(path).exists())?;
    Some(read_written(repo, &path).map_or_else(
        |problem| FeatureConfigFile::unreadable(*problem),
        |text| FeatureConfigFile::parse(feature, &text),
    ))
}

/// Those that can't be read go into `unread`.
fn read_guidance(repo: &Repo, unread: &mut Vec<Problem>) -> RuleTexts {
    let topics = files_in(repo, &RepoPath::known(KB_DIR)).into_iter().chain([RepoPath::known(PROMPTS_DIR)]);
    let paths = topics.flat_map(|folder| files_in(repo, &folder)).filter(kb::is_guidance);
    let read =
        |path: RepoPath| Some((kb::normalise(&read_written(repo, &path).map_err(|it| unread.push(*it)).ok()?), path));
    paths.filter_map(read).map(|(text, path)| (path, text)).collect()
}

fn read_document(repo: &Repo, path: &RepoPath) -> Document {
    match read_exactly(repo, path).or_else(|error| read_outside_checkout(repo, path).ok_or(error)) {
        Ok(text) => Document::parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Document::unreadable("does not exist".into()),
        Err(error) => Document::unreadable(format!("can't be read: {error}")),
    }
}

/// A spec that a sparse checkout leaves out says what git has of it.
fn read_outside_checkout(repo: &Repo, path: &RepoPath) -> Option<String> {
    repo.first_outside_checkout([path]).ok()??;
    let bytes = repo.git_that_may_fetch(&["cat-file", "--filters", &format!("HEAD:{path}")]).bytes().ok()?;
    text::decode_exactly(&bytes).ok()
}

fn read_written(repo: &Repo, path: &RepoPath) -> std::result::Result<String, Box<Problem>> {
    read_exactly(repo, path).map_err(|error| {
        let (message, hint) = match error.kind() {
            io::ErrorKind::NotFound if path.as_str() == CONFIG => {
                ("The config is missing.".to_owned(), "Run `ambit init`.")
            }
            _ => (format!("Ambit can't read this file: {error}."), "Fix that, or delete the file."),
        };
        Box::new(Problem::new(Code::InvalidFile, message).at(path, 1).hint(hint))
    })
}

fn read_exactly(repo: &Repo, path: &RepoPath) -> io::Result<String> {
    text::decode_exactly(&disk::read(&repo.file(&repo.target_of(path)?), MAX_WRITTEN_BYTES)?).map_err(io::Error::other)
}

fn read_record(repo: &Repo, path: &RepoPath) -> std::result::Result<StoredRecord, Unreadable> {
    let bytes =
        disk::read(&repo.file(path), MAX_RECORD_BYTES).map_err(|error| Unreadable::Damaged(error.to_string()))?;
    StoredRecord::parse(&text::decode(&bytes)).map(|stored| super::words::with_words(repo, stored))
}
