//! The attempts at a task that wait for a person, or that a person has rejected.

use super::Project;
use crate::basics::id::TaskId;
use crate::stored::record::{Body, Receipt, Rejection};

impl Project {
    /// The attempt that waits for a person to accept or reject it.
    pub fn pending_attempt(&self, task: &TaskId) -> Option<&Receipt> {
        self.ledger.standing(task).into_iter().find_map(|stored| match stored.body() {
            Body::Attempt(attempt) => Some(attempt.as_ref()),
            _ => None,
        })
    }

    /// How many attempts were ever handed in for the task.
    pub fn attempts(&self, task: &TaskId) -> usize {
        self.ledger.about_task(task).iter().filter(|stored| matches!(stored.body(), Body::Attempt(_))).count()
    }

    /// The rejection of an unfinished task's last attempt.
    pub fn rejection(&self, task: &TaskId) -> Option<&Rejection> {
        let rejections = self.ledger.about_task(task).iter().filter_map(|stored| match stored.body() {
            Body::Rejection(rejection) => Some(rejection),
            _ => None,
        });
        let latest = rejections.max_by_key(|rejection| rejection.attempt)?;
        if latest.attempt != self.attempts(task) || self.state(task).is_finished() {
            return None;
        }
        Some(latest)
    }
}
