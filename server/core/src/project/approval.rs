//! Which contract and which config are in force: the ones last approved, whatever the files say.

use super::Project;
use crate::authored::config::{Approvals, Config};
use crate::authored::task_file::{self};
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, TaskId};
use crate::basics::path::{CONFIG, RepoPath};
use crate::problem::Refusal;
use crate::stored::ledger::live;
use crate::stored::record::{Body, StoredRecord};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct InForce<'a, T> {
    pub terms: &'a T,
    pub stored: &'a StoredRecord,
    /// Whether the file now says the same.
    pub matches_file: bool,
    /// The approvals that the next one supersedes.
    pub live: Vec<Digest>,
}

impl Project {
    pub fn approved_contract(&self, task: &TaskId) -> Option<InForce<'_, Contract>> {
        let in_file = self.task_file(task).and_then(|file| file.valid_contract());
        let locked = self.journal.work.get(task).map_or(&[][..], |work| &work.approvals);
        let is_current = |body: &Body| matches!(body, Body::Approval { contract, wording, .. } if *wording == self.wording(task, contract));
        in_force(self.ledger.about_task(task), locked, in_file, is_current, |body| match body {
            Body::Approval { contract, .. } => Some(contract),
            _ => None,
        })
    }

    pub fn approved_config(&self) -> Option<InForce<'_, Config>> {
        let recorded = self.ledger.about_config();
        let locked = match self.focus_work() {
            Some((_, work)) => work.approvals.as_slice(),
            // Deleting the records does not make the config a new one.
            None if recorded.is_empty() => self.journal.config_approval.as_slice(),
            None => &[],
        };
        in_force(
            recorded,
            locked,
            self.config_file.config.as_ref(),
            |_| true,
            |body| match body {
                Body::ConfigApproval { config, .. } => Some(config),
                _ => None,
            },
        )
    }

    /// With no approval in the ledger, the journal's holds; but not against the config of a branch that never had it.
    pub fn leave_foreign_config_approval<E>(
        &mut self,
        is_only_on_other_branches: impl FnOnce(&RepoPath) -> Result<bool, E>,
    ) -> Result<(), E> {
        let is_at_odds =
            self.ledger.about_config().is_empty() && self.approved_config().is_some_and(|it| !it.matches_file);
        if let Some(approval) = self.journal.config_approval.as_ref().filter(|_| is_at_odds)
            && is_only_on_other_branches(&approval.path())?
        {
            Arc::make_mut(&mut self.journal).config_approval = None;
        }
        Ok(())
    }

    /// The approved config, or before there is one, the file's.
    pub fn config(&self) -> Option<&Config> {
        self.approved_config().map(|it| it.terms).or(self.config_file.config.as_ref())
    }

    /// Who may approve. A config that was never approved can't loosen an earlier one by itself:
    /// the one that a person set up here, or the `committed` one.
    pub fn policy(&self, committed: Option<Approvals>) -> Approvals {
        if let Some(approved) = self.approved_config() {
            return approved.terms.approvals;
        }
        let in_file = self.config_file.config.as_ref().map(|config| config.approvals).unwrap_or_default();
        if [self.journal.policy, committed].contains(&Some(Approvals::Person)) { Approvals::Person } else { in_file }
    }

    /// A text for a task's file or the config that says just what is approved.
    pub fn approved_text(&self, path: &RepoPath) -> Result<String, Refusal> {
        if let Some(text) = self.kb.approved.get(path) {
            return Ok(text.clone());
        }
        let (approval, matches_file) = match TaskId::of_file(path) {
            Some(task) => self.approved_contract(&task).map(|it| (it.stored.body(), it.matches_file)),
            None => {
                self.approved_config().filter(|_| path.as_str() == CONFIG).map(|it| (it.stored.body(), it.matches_file))
            }
        }
        .ok_or_else(|| {
            Refusal::request(format!("{path} is not a task or a config that was approved."), "Use git to put it back.")
        })?;
        let locked = self.journal.locked_texts.get(path).filter(|text| approval.approves_text(text));
        match (locked, approval) {
            _ if matches_file => {
                Err(Refusal::request(format!("{path} says what was approved."), "There is nothing to revert."))
            }
            (Some(text), _) => Ok(text.clone()),
            (None, Body::Approval { title, contract, .. }) => Ok(task_file::render(title, contract)),
            // JSON is YAML too.
            (None, Body::ConfigApproval { config, .. }) => {
                Ok(serde_json::to_string_pretty(config).expect("a config has text keys") + "\n")
            }
            (None, _) => unreachable!("only approvals are in force"),
        }
    }
}

/// Of several after a merge, one that matches the file holds, and of those, one that `is_current`.
fn in_force<'a, T: PartialEq>(
    recorded: &'a [StoredRecord],
    locked: &'a [StoredRecord],
    in_file: Option<&T>,
    is_current: impl Fn(&Body) -> bool,
    terms_of: fn(&Body) -> Option<&T>,
) -> Option<InForce<'a, T>> {
    let live = live(recorded.iter().chain(locked).filter(|stored| terms_of(stored.body()).is_some()).collect());
    let matching = live.iter().filter(|stored| terms_of(stored.body()) == in_file);
    let matching = matching.min_by_key(|stored| live.len() > 1 && !is_current(stored.body()));
    let held = || live.iter().find(|stored| locked.iter().any(|own| own.id == stored.id));
    let stored = *matching.or_else(held).or(live.first())?;
    Some(InForce {
        terms: terms_of(stored.body())?,
        stored,
        matches_file: matching.is_some(),
        live: live.iter().map(|stored| stored.id.clone()).collect(),
    })
}
