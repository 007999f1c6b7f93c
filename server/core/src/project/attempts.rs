//! The attempts at a task that await a person, or that one has rejected.

use super::Project;
use crate::basics::id::TaskId;
use crate::stored::record::{Body, Receipt, Rejection};

impl Project {
    /// The attempt that awaits a person's word.
    pub fn draft(&self, task: &TaskId) -> Option<&Receipt> {
        let standing = self.ledger.standing(task).into_iter();
        standing.filter(|stored| stored.receipt().is_none()).find_map(|stored| stored.body().attempt())
    }

    pub fn attempts(&self, task: &TaskId) -> usize {
        self.ledger.about_task(task).iter().filter(|stored| matches!(stored.body(), Body::Attempt(_))).count()
    }

    /// The rejection of an open task's last attempt.
    pub fn rejection(&self, task: &TaskId) -> Option<&Rejection> {
        let rejections = self.ledger.about_task(task).iter().filter_map(|stored| match stored.body() {
            Body::Rejection(rejection) => Some(rejection),
            _ => None,
        });
        rejections
            .max_by_key(|it| it.attempt)
            .filter(|it| it.attempt == self.attempts(task) && !self.state(task).is_finished())
    }
}
