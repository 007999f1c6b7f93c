//! Answers an agent's hook. The core decides, and asks for the facts that it needs.

use super::Session;
use super::query::base_text;
use crate::disk;
use crate::error::Error;
use crate::git::Repo;
use crate::store::{self, Store};
use crate::tree::{WorkTree, may_be_left_out, survey};
use ambit_core::agent::{self, Authors, Facts, Fault, FocusTerms, Memory, Repositories, TreeFacts};
use ambit_core::authored::config::Approvals;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::runtime::Runtime;
use ambit_core::runtime::hook::{Moment, Reply};
use ambit_core::stored::actor::Via;
use ambit_core::stored::base::Baseline;
use ambit_core::survey::Survey;
use std::path::{Path, PathBuf};

pub struct Call {
    pub runtime: Runtime,
    /// The key under which the agent's session is remembered.
    pub session: String,
    /// The session, or the one of its subagents that is to hear the reply.
    pub listener: String,
    /// The agent's working folder.
    pub folder: PathBuf,
    pub moment: Moment,
}

pub fn hook(call: &Call) -> Option<Reply> {
    let own_repo = governing(&call.folder);
    if let Some(repo) = &own_repo
        && let Some(moment) = call.moment.name()
    {
        store::note_call(repo, &caller_name(call.runtime, moment));
    }
    agent::answer(Surroundings { call, own_repo }, &call.moment)
}

/// The name under which it is noted that a runtime's hook has fired at a moment.
pub(super) fn caller_name(runtime: Runtime, moment: &str) -> String {
    format!("{}.{moment}", runtime.name())
}

fn governing(path: &Path) -> Option<Repo> {
    Repo::governing(path).ok().filter(store::is_set_up)
}

struct Surroundings<'a> {
    call: &'a Call,
    own_repo: Option<Repo>,
}

impl<'a> Repositories for Surroundings<'a> {
    type Facts = RepoFacts<'a>;

    fn into_own(self) -> Option<RepoFacts<'a>> {
        Some(RepoFacts::new(self.own_repo?, self.call))
    }

    fn of_file(&self, file: &Path) -> Option<(RepoFacts<'a>, RepoPath)> {
        let file = disk::real_path(&self.call.folder.join(file));
        let repo = governing(&file)?;
        let path = repo.relative(&file)?;
        Some((RepoFacts::new(repo, self.call), path))
    }
}

struct RepoFacts<'a> {
    session: Session<'static>,
    call: &'a Call,
}

impl<'a> RepoFacts<'a> {
    fn new(repo: Repo, call: &'a Call) -> Self {
        Self { session: Session::quiet(Store::new(repo), Via::Script), call }
    }

    fn repo(&self) -> &Repo {
        self.session.repo()
    }
}

impl Facts for RepoFacts<'_> {
    type Tree = WorkTree;

    fn files(&self) -> &impl Files {
        self.repo()
    }

    fn focus_terms(&self) -> Result<FocusTerms, Fault> {
        Ok(store::load_focus(&self.session.store)?)
    }

    fn plain_branch(&self) -> Option<String> {
        self.repo().plain_branch()
    }

    fn may_be_left_out(&self, baseline: &Baseline, path: &RepoPath) -> bool {
        may_be_left_out(self.repo(), baseline, path)
    }

    fn recall(&self) -> Memory {
        store::recall(self.repo(), &self.call.listener)
    }

    fn remember<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> Result<T, Fault> {
        Ok(store::remember(self.repo(), &self.call.listener, change)?)
    }

    fn note_authors<T>(&self, change: impl FnOnce(&mut Authors, &Digest) -> T) -> Result<T, Fault> {
        Ok(store::note_authors(self.repo(), |authors| change(authors, &Digest::of(&self.call.session)))?)
    }

    fn project(&self) -> Result<Project, Fault> {
        Ok(self.session.store.load()?)
    }

    fn project_and_survey(&self) -> Result<(Project, Survey), Fault> {
        let (project, mut tree) = WorkTree::load_and_scan(&self.session.store)?;
        let survey = survey::take(&mut tree, &project)?;
        Ok((project, survey))
    }

    fn survey_with_commits_since(&self, project: &Project, seen: Option<&ObjectId>) -> Result<Survey, Fault> {
        let mut tree = WorkTree::scan_against_head(self.repo(), project)?;
        tree.count_commits_written_since(seen)?;
        Ok(survey::take(&mut tree, project)?)
    }

    fn policy(&self) -> Result<Approvals, Fault> {
        Ok(self.session.context(&self.project()?)?.policy)
    }

    fn base_text(&self, path: &RepoPath) -> Result<String, Fault> {
        let (_, text) = base_text(&self.session, path.as_str())?;
        Ok(text)
    }

    fn open_tree(&self, terms: &FocusTerms) -> Result<WorkTree, Fault> {
        let project = terms.partial_project_for_scope();
        Ok(WorkTree::open(self.repo(), project, project.baseline())?)
    }

    fn scan_tree(&self, terms: &FocusTerms) -> Result<WorkTree, Fault> {
        Ok(WorkTree::scan(self.repo(), terms.partial_project_for_scope())?)
    }
}

impl TreeFacts for WorkTree {
    fn is_suspended(&self) -> bool {
        WorkTree::is_suspended(self)
    }

    fn counts(&mut self, path: &RepoPath) -> Result<bool, Fault> {
        Ok(WorkTree::counts(self, path)?)
    }

    fn survey(&mut self, terms: &FocusTerms) -> Result<Survey, Fault> {
        Ok(survey::take(self, terms.partial_project_for_scope())?)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error.problems())
    }
}
