//! When something was read, by which a request can tell that it need not read that again.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A request that takes longer than this, as when it waits for a person, reads everything again.
const LASTS: Duration = Duration::from_secs(2);

/// How often one of the project's commands has started or ended in this process.
static RUN_EDGES: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub struct Moment {
    time: Instant,
    run_edges: u64,
}

impl Moment {
    pub fn now() -> Self {
        Self { time: Instant::now(), run_edges: RUN_EDGES.load(Ordering::SeqCst) }
    }

    /// Whether it was during a request that was made at `asked_at`, just now, and with no command run since.
    pub fn is_present_for(self, asked_at: Instant) -> bool {
        self.time >= asked_at && self.time.elapsed() < LASTS && self.run_edges == RUN_EDGES.load(Ordering::SeqCst)
    }
}

/// A command may write to anything, so no moment before its end is present afterwards.
pub fn while_running<T>(run: impl FnOnce() -> T) -> T {
    RUN_EDGES.fetch_add(1, Ordering::SeqCst);
    let ran = run();
    RUN_EDGES.fetch_add(1, Ordering::SeqCst);
    ran
}
