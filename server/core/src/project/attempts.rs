//! The attempts at a task that wait for a person, or that a person has rejected.

use super::{Project, State};
use crate::basics::id::TaskId;
use crate::stored::record::{Body, Receipt, Rejection, StoredRecord};
use crate::stored::shelf::Ending;

impl Project {
    /// The attempt that waits for a person to accept or reject it.
    pub fn pending_attempt(&self, task: &TaskId) -> Option<&Receipt> {
        self.ledger.standing(task).into_iter().find_map(|stored| match stored.body() {
            Body::Attempt(attempt) if !self.ledger.merged.contains(&stored.id) => Some(attempt.as_ref()),
            _ => None,
        })
    }

    /// The attempt that has passed every check and left the focus, so that a person only has to judge it.
    pub fn handed_in(&self, task: &TaskId) -> Option<&Receipt> {
        self.handed_in_record(task)?.handed_in()
    }

    pub fn handed_in_record(&self, task: &TaskId) -> Option<&StoredRecord> {
        if self.recorded_state(task) != Some(State::Implemented) {
            return None;
        }
        self.ledger.standing(task).into_iter().rfind(|stored| stored.handed_in().is_some())
    }

    /// Whether the task is done because it was merged, with no acceptance of its own.
    pub fn is_merged(&self, task: &TaskId) -> bool {
        if let Some(card) = self.card(task) {
            return matches!(card.ending, Ending::Merged(_));
        }
        let standing = self.ledger.standing(task);
        standing.iter().all(|stored| stored.receipt().is_none())
            && standing.iter().any(|stored| self.ledger.merged.contains(&stored.id))
    }

    /// The proof on which the task last closed or was handed in, even if that has been taken back since.
    pub fn last_proof(&self, task: &TaskId) -> Option<&Receipt> {
        let proven = self.ledger.about_task(task).iter().filter(|stored| stored.proven_work().is_some());
        proven.max_by_key(|stored| stored.record.at)?.proven_work()
    }

    /// Each rejection of an attempt at the task, oldest first.
    pub fn rejections(&self, task: &TaskId) -> Vec<&Rejection> {
        let mut rejections = vec![];
        for stored in self.ledger.about_task(task) {
            if let Body::Rejection(rejection) = stored.body() {
                rejections.push(rejection);
            }
        }
        rejections.sort_by_key(|rejection| rejection.attempt);
        rejections
    }

    /// How many attempts were ever handed in for the task.
    pub fn attempts(&self, task: &TaskId) -> usize {
        self.ledger.about_task(task).iter().filter(|stored| matches!(stored.body(), Body::Attempt(_))).count()
    }

    /// The rejection of an unfinished task's last attempt.
    pub fn rejection(&self, task: &TaskId) -> Option<&Rejection> {
        let latest = self.rejections(task).pop()?;
        if latest.attempt != self.attempts(task) || self.state(task).is_finished() {
            return None;
        }
        Some(latest)
    }
}
