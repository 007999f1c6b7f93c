//! A time after which whatever runs is stopped.

use crate::process::{Cancel, POLL};
use std::thread;
use std::time::{Duration, Instant};

pub struct Deadline {
    at: Instant,
    by_user: Cancel,
    /// This is set when the time is up, and also when the user cancels.
    pub cancel: Cancel,
}

impl Deadline {
    pub fn start(at: Instant, by_user: &Cancel) -> Self {
        let deadline = Self { at, by_user: by_user.clone(), cancel: Cancel::default() };
        let by_user = by_user.clone();
        let cancel = deadline.cancel.clone();
        thread::spawn(move || {
            while Instant::now() < at && !by_user.is_cancelled() && !cancel.is_cancelled() {
                thread::sleep(POLL);
            }
            cancel.cancel();
        });
        deadline
    }

    pub fn time_left(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    /// Whether it is the time, and not the user, that stops the runs.
    pub fn has_passed(&self) -> bool {
        self.time_left().is_zero() && !self.by_user.is_cancelled()
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
