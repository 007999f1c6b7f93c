//! One function for each thing that a user can ask for. Every adapter calls these, and only these.

mod approve;
mod check;
mod doctor;
mod draft;
mod feature;
mod finish;
mod hook;
mod init;
mod kb;
mod mend;
mod merge_audit;
mod panel;
mod publish;
mod query;
mod reconcile;
mod replay;
mod rerun;
mod restore;
mod revert;
mod review;
mod rulings;
mod run;
mod setup;
mod start;
mod trials;

pub use approve::{allow, approve, prove, reject, request};
pub use check::{check, check_pull_request};
pub use doctor::Diagnosis;
pub use doctor::doctor;
pub use draft::NewTask;
pub use draft::new_task;
pub use feature::FeatureSettings;
pub use feature::new_feature;
pub use finish::{close, drop_task, pause, verify};
pub use hook::{Call, hook};
pub use init::{init, try_gates};
pub use kb::ProposalAnswer;
pub use kb::{add_starters, answer_proposal, rule_proposals, test_rules, write_prompts};
pub use merge_audit::audit_merged;
pub use publish::publish;
pub use query::{base_text, brief, history, list_tasks, status, trace_requirements};
pub use reconcile::reconcile;
pub use restore::restore;
pub use revert::{RevertPreview, UndoPreview};
pub use revert::{may_revert, preview_revert, preview_undo, revert, undo_of, undo_revert};
pub use review::{list_findings, rule_on};
pub use rulings::{accept, attest, disown};
pub use run::run_agent;
pub use setup::setup;
pub use start::{reopen, start};

use crate::error::Result;
use crate::git::Repo;
use crate::git::Settings;
use crate::process::{Cancel, Ran};
use crate::store::Store;
use crate::store::{Transaction, Writes, save_output};
use ambit_core::authored::config::ConfigFile;
use ambit_core::basics::path::{CONFIG, RepoPath};
use ambit_core::decide::{Decision, RequestContext};
use ambit_core::problem::Problem;
use ambit_core::project::Project;
use ambit_core::stored::actor::AgentMark;
use ambit_core::stored::actor::{AGENT_MARKERS, Actor, Via};
use jiff::Timestamp;
use std::path::Path;

/// One request's circumstances.
pub struct Session<'a> {
    pub store: Store,
    /// The folder from which paths are typed.
    pub folder: RepoPath,
    pub via: Via,
    pub cancel: Cancel,
    /// Told what is running.
    pub progress: &'a dyn Fn(&str),
    /// Told which file has the output of each command that has ended.
    pub output: &'a dyn Fn(&Path),
}

/// What a use case did. With problems, it did part of what was asked, or found something.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// A sentence, then any detail on further lines.
    pub message: String,
    pub problems: Vec<Problem>,
    /// A file that it made for the user to look at.
    pub file: Option<RepoPath>,
    /// The number of the revert that it made, by which just that one can be undone.
    pub revert: Option<usize>,
}

impl Outcome {
    fn said(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn then(self, next: Self) -> Self {
        let message = format!("{}\n{}", self.message.trim_end(), next.message).trim().to_owned();
        Self {
            message,
            problems: [self.problems, next.problems].concat(),
            file: self.file.or(next.file),
            revert: self.revert.or(next.revert),
        }
    }
}

impl Session<'_> {
    pub fn repo(&self) -> &Repo {
        self.store.repo()
    }

    /// One that is at the root, and tells no one of its progress.
    pub fn quiet(store: Store, via: Via) -> Session<'static> {
        Session {
            store,
            folder: RepoPath::default(),
            via,
            cancel: Cancel::default(),
            progress: &|_| {},
            output: &|_| {},
        }
    }

    fn context(&self, project: &Project) -> Result<RequestContext> {
        let agent = AGENT_MARKERS.iter().find(|marker| std::env::var_os(marker).is_some_and(|value| !value.is_empty()));
        let by = Actor {
            name: Settings::read(self.repo())?.user_name,
            via: self.via,
            agent: agent.map(|marker| AgentMark::Variable((*marker).to_owned())),
        };
        let committed = match project.approved_config() {
            Some(_) => None,
            None => self.repo().git(&["cat-file", "--filters", &format!("HEAD:{CONFIG}")]).answer()?,
        };
        // One that can't be read may have asked for a person.
        let committed = committed.map(|text| ConfigFile::parse(&text).config.unwrap_or_default().approvals);
        Ok(RequestContext { by, at: Timestamp::now(), policy: project.policy(committed) })
    }

    /// Takes the lock, reads, lets the core decide, appends and releases.
    fn transact(&self, decide: impl FnOnce(&Project, &RequestContext) -> Result<Decision>) -> Result<Outcome> {
        self.transact_writing(|project, context, _| decide(project, context))
    }

    /// The same, for a decision that files are written with.
    fn transact_writing(
        &self,
        decide: impl FnOnce(&Project, &RequestContext, &mut Writes) -> Result<Decision>,
    ) -> Result<Outcome> {
        let (transaction, mut writes) = (Transaction::begin(&self.store)?, Writes::default());
        let decision = decide(&transaction.project, &self.context(&transaction.project)?, &mut writes)?;
        transaction.commit_with(decision.events, writes)?;
        Ok(Outcome::said(decision.message))
    }

    /// Writes those of the files that are missing, and returns them.
    fn write_new(&self, files: impl IntoIterator<Item = (RepoPath, impl AsRef<str>)>) -> Result<Vec<RepoPath>> {
        let (transaction, mut writes) = (Transaction::begin(&self.store)?, Writes::default());
        let written = files
            .into_iter()
            .filter_map(|(path, text)| writes.new_text(self.repo(), &path, text.as_ref()).then_some(path))
            .collect();
        transaction.commit_with(vec![], writes).map(|()| written)
    }

    fn keep_output(&self, ran: &Ran) -> Result<String> {
        let log = save_output(self.repo(), &ran.command, &ran.output)?;
        (self.output)(&self.repo().state_dir().join(&log));
        Ok(log)
    }

    fn paths(&self, typed: &[String]) -> Result<Vec<RepoPath>> {
        typed.iter().map(|typed| self.repo().typed_path(&self.folder, typed)).collect()
    }
}
