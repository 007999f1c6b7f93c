//! The terms that an agent may give its own task, under `approvals: review`.

use super::Project;
use crate::basics::contract::Contract;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::survey::scope::{Limit, Scope, entries_for_proofs};

impl Project {
    /// `contract`, with all that it adds to the approved one marked as an agent's own.
    pub fn as_chosen_by_agent(&self, task: &TaskId, mut contract: Contract) -> Contract {
        let none = Contract::default();
        let earlier = self.approved_contract(task).map_or(&none, |approved| approved.terms);
        contract.inherit_choices(earlier);
        contract.credit_to_agent(earlier);
        contract
    }

    /// Why an agent can't give the task this contract without a person, if it can't. `changed` are the files that the
    /// task has changed so far.
    pub fn why_terms_need_person(&self, task: &TaskId, contract: &Contract, changed: &[&RepoPath]) -> Option<String> {
        let none = Contract::default();
        let earlier = self.approved_contract(task).map_or(&none, |approved| approved.terms);
        if !contract.only_adds_to(earlier) {
            return Some(format!("Only a person can take from the definition of task {task}, or swap a proof."));
        }
        if !self.reworded(task).is_empty() {
            return Some(format!("Only a person can say that task {task} still fits its reworded requirements."));
        }
        let mut scope = Scope::of(&self.as_chosen_by_agent(task, contract.clone()), self.config()?);
        scope.note_changed(changed.iter().copied());
        let new_proofs = contract.proofs().filter(|proof| earlier.proofs().all(|old| old != *proof));
        let mut new_entries = entries_for_proofs(contract, new_proofs);
        new_entries.extend(contract.files.difference(&earlier.files).cloned());
        // An entry under `never` is the better reason, since it names the one that is at fault.
        let limits = new_entries.iter().filter_map(|entry| Some((entry, scope.limit_on_entry(entry)?)));
        let (entry, limit) = limits.min_by_key(|(_, limit)| *limit)?;
        let what = if limit == Limit::Never { entry.as_str() } else { "that many files" };
        Some(format!("Only a person can open {what} to task {task}, since {limit}."))
    }

    /// Whether an agent can put in force what the task's file now says.
    pub fn agent_may_approve(&self, task: &TaskId) -> bool {
        let Some(written) = self.task_file(task).and_then(|file| file.valid_contract()) else { return false };
        self.takes_agents_terms(task) && self.why_terms_need_person(task, written, &[]).is_none()
    }

    /// The terms of a task that is finished, or that a person is about to judge, stay as they are.
    pub fn takes_agents_terms(&self, task: &TaskId) -> bool {
        self.is_reviewed_afterwards(task) && !self.state(task).is_finished() && self.handed_in(task).is_none()
    }
}
