//! Which contract and which config are in force: the ones last approved, whatever the files say.

use super::Project;
use crate::authored::config::{Approvals, Config};
use crate::authored::task_file::{self, TaskFile};
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, TaskId};
use crate::basics::path::{CONFIG, RepoPath};
use crate::problem::Refusal;
use crate::stored::ledger::{ids_of, live};
use crate::stored::record::{Body, Forms, StoredRecord};
use std::sync::Arc;

/// An approved contract or config.
#[derive(Clone, Debug)]
pub struct InForce<'a, T> {
    pub terms: &'a T,
    /// The approval that the terms are from.
    pub stored: &'a StoredRecord,
    /// Whether the file now says the same.
    pub matches_file: bool,
    /// The approvals that the next one supersedes.
    pub live: Vec<Digest>,
}

impl Project {
    pub fn approved_contract(&self, task: &TaskId) -> Option<InForce<'_, Contract>> {
        let candidates = Candidates {
            recorded: self.ledger.about_task(task),
            locked: self.journal.work.get(task).map_or(&[], |work| &work.approvals),
            terms_of: approved_contract_in,
        };
        let in_file = self.task_file(task).and_then(TaskFile::valid_contract);
        candidates.in_force(in_file, |body| match body {
            Body::Approval { contract, wording, .. } => self.rewordings_since(task, contract, wording).is_empty(),
            _ => false,
        })
    }

    /// Whether a finished task's file is as an earlier release approved it, though it may be read otherwise now.
    pub fn is_finished_as_once_read(&self, task: &TaskId) -> bool {
        let Some(file) = self.task_file(task) else { return false };
        let Some(approved) = self.approved_contract(task) else { return false };
        let is_read_the_same = approved.matches_file && file.problems.is_empty();
        !is_read_the_same
            && matches!(approved.stored.body(), Body::Approval { forms: Forms::Plain, .. })
            && self.state(task).is_finished()
            && file.plain_terms.agree_with(approved.terms)
    }

    pub fn approved_config(&self) -> Option<InForce<'_, Config>> {
        let recorded = self.ledger.about_config();
        let locked = match self.focus_work() {
            Some((_task, work)) => work.approvals.as_slice(),
            // Deleting the records does not make the config a new one.
            None if recorded.is_empty() => self.journal.config_approval.as_slice(),
            None => &[],
        };
        let candidates = Candidates { recorded, locked, terms_of: approved_config_in };
        // A config names no requirements, so no approval of it goes out of date.
        candidates.in_force(self.config_file.config.as_ref(), |_| true)
    }

    /// Whether there are rules or prompts that the first approval of the config would take in.
    pub fn approves_first_rules_too(&self) -> bool {
        self.approved_config().is_none() && self.kb.live.is_empty() && !self.kb.written.is_empty()
    }

    /// The approved config, or the file's until there is one.
    pub fn config(&self) -> Option<&Config> {
        match self.approved_config() {
            Some(approved) => Some(approved.terms),
            None => self.config_file.config.as_ref(),
        }
    }

    /// Who may approve. A config that was never approved can't by itself loosen the policy that a person
    /// set up here, or the `committed` one.
    pub fn policy(&self, committed: Option<Approvals>) -> Approvals {
        if let Some(approved) = self.approved_config() {
            return approved.terms.approvals;
        }
        let written = self.config_file.config.as_ref().map(|config| config.approvals).unwrap_or_default();
        [self.journal.policy, committed].into_iter().flatten().fold(written, Approvals::min)
    }

    /// Whether an agent chooses this task's terms by itself, and a person judges the result. A task of a feature goes
    /// by that feature's plan and sign-off instead.
    pub fn is_reviewed_afterwards(&self, task: &TaskId) -> bool {
        self.approved_config().is_some_and(|approved| approved.terms.approvals == Approvals::Review)
            && self.feature_of(task).is_none()
    }

    /// Forgets the journal's approval of the config if it was made on another branch.
    ///
    /// That approval holds while the ledger has none, but it must not override the config of a branch that
    /// never had it.
    pub fn leave_foreign_config_approval<E>(
        &mut self,
        is_only_on_other_branches: impl FnOnce(&RepoPath) -> Result<bool, E>,
    ) -> Result<(), E> {
        let Some(approval) = &self.journal.config_approval else { return Ok(()) };
        let overrides_file = self.ledger.about_config().is_empty()
            && self.approved_config().is_some_and(|approved| !approved.matches_file);
        if overrides_file && is_only_on_other_branches(&approval.path())? {
            Arc::make_mut(&mut self.journal).config_approval = None;
        }
        Ok(())
    }

    /// The text that makes a task's file, the config, a rule or a prompt say just what is approved.
    pub fn approved_text(&self, path: &RepoPath) -> Result<String, Refusal> {
        if let Some(text) = self.kb.approved.get(path) {
            return Ok(text.clone());
        }
        if let Some(task) = TaskId::of_file(path) {
            if let Some(approved) = self.approved_contract(&task) {
                return self.text_to_restore(path, &approved);
            }
        } else if path.as_str() == CONFIG
            && let Some(approved) = self.approved_config()
        {
            return self.text_to_restore(path, &approved);
        }
        Err(Refusal::request(format!("{path} is not a task or a config that was approved."), "Use git to put it back."))
    }

    fn text_to_restore<T>(&self, path: &RepoPath, approved: &InForce<T>) -> Result<String, Refusal> {
        if approved.matches_file {
            return Err(Refusal::request(format!("{path} says what was approved."), "There is nothing to revert."));
        }
        let approval = approved.stored.body();
        // The text that the journal kept has the author's own layout and comments.
        if let Some(text) = self.journal.locked_texts.get(path)
            && approval.approves_text(text)
        {
            return Ok(text.clone());
        }
        match approval {
            Body::Approval { title, contract, .. } => Ok(task_file::render(title, contract)),
            // JSON is YAML too.
            Body::ConfigApproval { config, .. } => {
                Ok(serde_json::to_string_pretty(config).expect("a config has text keys") + "\n")
            }
            _ => unreachable!("only approvals are in force"),
        }
    }
}

/// The records among which the approval of one contract, or of the config, is to be found.
struct Candidates<'a, T> {
    recorded: &'a [StoredRecord],
    /// The approvals that the journal keeps, which hold even if their files are deleted.
    locked: &'a [StoredRecord],
    /// Gives the terms of an approval of the wanted kind, and `None` for any other record.
    terms_of: fn(&Body) -> Option<&T>,
}

impl<'a, T: PartialEq> Candidates<'a, T> {
    /// Picks the approval that holds. A merge can leave several: then one that matches the file is preferred,
    /// best of all one that `is_up_to_date`, and after that one that the journal has locked.
    fn in_force(self, in_file: Option<&T>, is_up_to_date: impl Fn(&Body) -> bool) -> Option<InForce<'a, T>> {
        let Self { recorded, locked, terms_of } = self;
        let approvals =
            live(recorded.iter().chain(locked).filter(|stored| terms_of(stored.body()).is_some()).collect());
        // Finding out whether an approval is up to date takes time, and only matters where there is a choice.
        let has_choice = approvals.len() > 1;
        let matching = approvals
            .iter()
            .filter(|stored| terms_of(stored.body()) == in_file)
            .min_by_key(|stored| has_choice && !is_up_to_date(stored.body()));
        let first_locked = || approvals.iter().find(|stored| locked.iter().any(|kept| kept.id == stored.id));
        let stored = *matching.or_else(first_locked).or(approvals.first())?;
        Some(InForce {
            terms: terms_of(stored.body())?,
            stored,
            matches_file: matching.is_some(),
            live: ids_of(approvals),
        })
    }
}

fn approved_contract_in(body: &Body) -> Option<&Contract> {
    match body {
        Body::Approval { contract, .. } => Some(contract),
        _ => None,
    }
}

fn approved_config_in(body: &Body) -> Option<&Config> {
    match body {
        Body::ConfigApproval { config, .. } => Some(config),
        _ => None,
    }
}
