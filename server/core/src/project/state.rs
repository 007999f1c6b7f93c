//! Where a task stands. No state is stored: each is derived from the ledger and the journal.

use super::Project;
use crate::basics::contract::{Criterion, Proof};
use crate::basics::id::TaskId;
use crate::stored::record::{Body, Handoff, Receipt, StoredRecord, Waiver};
use crate::stored::shelf::{Clue, Ending};
use crate::stored::subject::Subject;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The states are declared in the order in which tasks are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Review,
    Implemented,
    InProgress,
    Todo,
    Blocked,
    Done,
    Dropped,
}

impl State {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Review => "review",
            Self::Implemented => "implemented",
            Self::InProgress => "in-progress",
            Self::Todo => "todo",
            Self::Blocked => "blocked",
            Self::Done => "done",
            Self::Dropped => "dropped",
        })
    }
}

impl Project {
    pub fn state(&self, task: &TaskId) -> State {
        let recorded = self.recorded_state(task);
        if !recorded.is_some_and(State::is_finished) && self.is_in_review(task) {
            return State::Review;
        }
        if let Some(state) = recorded {
            return state;
        }
        if self.journal.work.contains_key(task) {
            return State::InProgress;
        }
        if self.is_blocked(task) { State::Blocked } else { State::Todo }
    }

    /// The task's state, as a sentence.
    pub fn describe_state(&self, task: &TaskId) -> String {
        if self.is_merged(task) {
            return format!("Task {task} is done: it was merged.");
        }
        format!("Task {task} is {}.", self.state(task))
    }

    pub fn receipt(&self, task: &TaskId) -> Option<&Receipt> {
        self.closing_record(task)?.body().attempt()
    }

    /// The record by which a task is done: its receipt, or else an attempt that was handed in and then merged.
    pub fn closing_record(&self, task: &TaskId) -> Option<&StoredRecord> {
        let standing = self.ledger.standing(task);
        let receipt = standing.iter().find(|stored| stored.receipt().is_some());
        receipt.or_else(|| standing.iter().find(|stored| self.ledger.merged.contains(&stored.id))).copied()
    }

    /// Where work on a task was last left: in its receipt, a handoff or an attempt.
    pub fn last_work(&self, task: &TaskId) -> Option<&Handoff> {
        self.last_record_of_work(task)?.body().work()
    }

    pub fn last_record_of_work(&self, task: &TaskId) -> Option<&StoredRecord> {
        if let Some(closing) = self.closing_record(task) {
            return Some(closing);
        }
        let standing = self.ledger.standing(task);
        // A pause leaves an attempt standing, and is the later of the two.
        let pauses = standing.iter().copied().filter(|stored| stored.body().attempt().is_none());
        // A reopening or a rejection holds no work, but the record that it superseded does.
        let is_just_superseded =
            |earlier: &&StoredRecord| standing.iter().any(|later| later.record.supersedes.contains(&earlier.id));
        let superseded = self.ledger.about_task(task).iter().filter(is_just_superseded);
        pauses.chain(standing.iter().copied()).chain(superseded).find(|stored| stored.body().work().is_some())
    }

    /// A done task's proofs, less those whose tests a person let a later task weaken.
    pub fn standing_proofs<'a>(&'a self, receipt: &'a Receipt) -> Vec<(&'a Criterion, &'a Proof)> {
        let waivers = self.waivers_since_close(&receipt.work.task);
        let mut proofs = vec![];
        for criterion in &receipt.contract.criteria {
            for proof in &criterion.proofs {
                if !waivers.iter().any(|waiver| waiver.retires(proof)) {
                    proofs.push((criterion, proof));
                }
            }
        }
        proofs
    }

    /// The state that the ledger alone gives. Where a merge leaves several records standing, the furthest counts.
    pub(super) fn recorded_state(&self, task: &TaskId) -> Option<State> {
        if let Some(card) = self.card(task) {
            return Some(if card.ending == Ending::Dropped { State::Dropped } else { State::Done });
        }
        let standing = self.ledger.standing(task);
        let has = |is_kind: fn(&Body) -> bool| standing.iter().any(|stored| is_kind(stored.body()));
        if standing.is_empty() {
            None
        } else if standing.iter().any(|stored| stored.receipt().is_some() || self.ledger.merged.contains(&stored.id)) {
            Some(State::Done)
        } else if has(|body| matches!(body, Body::Drop(_))) {
            Some(State::Dropped)
        } else if has(|body| matches!(body, Body::Attempt(_))) {
            Some(State::Implemented)
        } else {
            Some(State::InProgress)
        }
    }

    /// Whether the task has open findings that no attempt has answered. One that has waits for a person again.
    fn is_in_review(&self, task: &TaskId) -> bool {
        let subject = Subject::from(task);
        if self.open_findings(&subject).is_empty() {
            return false;
        }
        let reviews = self.rounds(&subject);
        let answers_every_review = |stored: &StoredRecord| {
            stored.body().attempt().is_some()
                && reviews.iter().all(|(review, _)| stored.record.supersedes.contains(&review.id))
        };
        !self.ledger.standing(task).into_iter().any(answers_every_review)
    }

    /// Whether the task waits for another task, or for the approval of its feature's plan.
    fn is_blocked(&self, task: &TaskId) -> bool {
        !self.open_dependencies(task).is_empty()
            || self.feature_of(task).is_some_and(|feature| feature.plan().is_none())
    }

    /// The waivers in the receipts of the tasks that were closed after `task`.
    fn waivers_since_close(&self, task: &TaskId) -> Vec<&Waiver> {
        let time_of_work = |stored: &StoredRecord| self.ledger.record_of_work(stored).record.at;
        let closed_at = self.ledger.standing(task).into_iter().map(time_of_work).max();
        let has_waiver = Clue::HasWaiver.id();
        let records = self.ledger.records(|card| card.has(has_waiver) && Some(card.last_at) > closed_at);
        let closings = records.filter(|stored| stored.receipt().is_some() || self.ledger.merged.contains(&stored.id));
        let later = closings.filter(|stored| Some(time_of_work(stored)) > closed_at);
        later.filter_map(|stored| stored.body().attempt()).flat_map(Receipt::waivers).collect()
    }
}
