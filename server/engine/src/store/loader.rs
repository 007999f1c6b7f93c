//! Reads all that people write, and the ledger. A loader parses only what has changed since it last looked.

use super::branches::BranchRecords;
use super::dossiers::{Contents, Dossiers};
use super::files::{read_config, read_document, read_feature_configs, read_guidance};
use super::folders::{self, paths_in};
use super::journal;
use super::lists::ParsedLists;
use super::merged::MergedRecords;
use super::parsed::Parsed;
use super::spec_search::Search;
use crate::error::{Error, Result};
use crate::git::{Place, Repo};
use ambit_core::authored::document::Document;
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::project::kb::{self, Kb};
use ambit_core::status::misnamed;
use ambit_core::stored::journal::Journal;
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::RuleTexts;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fs, iter};

#[derive(Default)]
pub struct Loader {
    dossiers: Dossiers,
    documents: Parsed<Arc<Document>>,
    lists: ParsedLists,
    branches: BranchRecords,
    merged: MergedRecords,
    kb: Arc<Kb>,
}

impl Loader {
    /// The caller holds the lock, alone or shared.
    pub(super) fn load(&mut self, repo: &Repo) -> Result<Project> {
        // In a new clone, this gives the caches their place. Without one, all is only worked out again.
        let _ = fs::create_dir(repo.state_dir());
        let mut project = self.load_with(repo, journal::read(repo)?)?;
        self.branches.lend(repo, &mut project)?;
        Ok(project)
    }

    pub(super) fn load_without_journal(&mut self, repo: &Repo) -> Result<Project> {
        self.load_with(repo, Journal::default())
    }

    fn load_with(&mut self, repo: &Repo, journal: Journal) -> Result<Project> {
        folders::require_listable(repo)?;
        let Contents { unshelved_files, mut ledger, shelf, misnamed: mut unread } = self.dossiers.load(repo);
        unread.extend(misnamed_settings(repo));
        complete_ledger(repo, &mut ledger, &journal)?;
        let kb = self.load_kb(read_guidance(repo, &mut unread), &ledger, &journal);
        let mut project = Project {
            kb,
            lists: self.lists.of(repo),
            unread: Arc::new(unread),
            config_file: Arc::new(read_config(repo)),
            unshelved_files: Arc::new(unshelved_files),
            feature_configs: Arc::new(read_feature_configs(repo)),
            documents: Arc::default(),
            ledger: Arc::new(ledger),
            journal: Arc::new(journal),
        };
        project.set_shelf(shelf);
        self.merged.mark(repo, &mut project)?;
        project.leave_foreign_config_approval(|record| is_only_on_other_branches(repo, record))?;
        let of_tasks = project.documents_of_tasks();
        self.load_documents(repo, &mut project, &of_tasks);
        if !project.feature_configs.is_empty() {
            // The features' intents have now been read, and may name more documents.
            self.load_documents(repo, &mut project, &of_tasks);
        }
        Ok(project)
    }

    fn load_kb(&mut self, written: RuleTexts, ledger: &Ledger, journal: &Journal) -> Arc<Kb> {
        self.kb = Kb::new(written, kb::approvals(ledger, journal), &self.kb);
        self.kb.clone()
    }

    fn load_documents(&mut self, repo: &Repo, project: &mut Project, of_tasks: &BTreeSet<RepoPath>) {
        let wanted = of_tasks | &project.documents_of_features();
        self.documents.refresh(repo, wanted, |path| Arc::new(read_document(repo, path)));
        let is_first_round = project.documents.is_empty();
        let documents = Arc::make_mut(&mut project.documents);
        for (path, document) in self.documents.iter() {
            documents.entry(path.clone()).or_insert_with(|| document.clone());
        }
        if is_first_round {
            let mut search = Search::new(repo);
            project.follow_moved_specs(of_tasks, &mut search);
            search.finish();
        }
    }
}

/// Notes the records that are lost, and refuses a ledger that a later release has written to.
fn complete_ledger(repo: &Repo, ledger: &mut Ledger, journal: &Journal) -> Result<()> {
    let missing: Vec<&RepoPath> =
        journal.uncommitted.keys().filter(|path| repo.file(path).symlink_metadata().is_err()).collect();
    ledger.lost = in_no_commit(repo, missing.into_iter())?;
    ledger.is_lost_to_stash = !repo.committed(ledger.lost.iter(), &[Place::LatestStash])?.is_empty();
    ledger.problems.sort_by(|a, b| a.path.cmp(&b.path));
    if let Some(newer_format) = ledger.problems.iter().find(|problem| problem.code == Code::CannotRun) {
        return Err(Error::Failed(Box::new(newer_format.clone())));
    }
    Ok(())
}

/// Of some records that are gone from the work tree, returns those that git can't bring back.
pub(super) fn in_no_commit<'a>(
    repo: &Repo,
    missing: impl Iterator<Item = &'a RepoPath> + Clone,
) -> Result<Vec<RepoPath>> {
    let committed = repo.committed(missing.clone(), &[Place::Head, Place::Branches, Place::Reflog])?;
    Ok(missing.filter(|path| !committed.contains(path)).cloned().collect())
}

fn misnamed_settings(repo: &Repo) -> Vec<Problem> {
    let mut problems = vec![];
    for folder in folders::feature_folders(repo).chain([RepoPath::known(AMBIT_DIR)]) {
        problems.extend(paths_in(repo, &folder).iter().filter_map(misnamed));
    }
    problems
}

fn is_only_on_other_branches(repo: &Repo, path: &RepoPath) -> Result<bool> {
    let is_in = |place: Place| repo.committed(iter::once(path), &[place]).map(|found| !found.is_empty());
    Ok(!is_in(Place::Head)? && is_in(Place::Branches)?)
}
