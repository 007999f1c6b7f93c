//! What a person who waits is told while suites run.

use ambit_core::basics::contract::TestRef;
use ambit_core::basics::text::{count, list};
use ambit_core::runner::Selection;
use ambit_core::suite::Side;
use ambit_core::suite::affected::AffectedSuite;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(15);

/// Says what is being done, and again at intervals, with how long it has taken.
pub(super) fn with_progress<T: Send>(progress: &dyn Fn(&str), what: &str, work: impl FnOnce() -> T + Send) -> T {
    progress(what);
    let began = Instant::now();
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || sender.send(work()).is_ok());
        loop {
            match receiver.recv_timeout(PROGRESS_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => progress(&format!("{what}: {} s so far", began.elapsed().as_secs())),
                result => return result.expect("the work has not panicked"),
            }
        }
    })
}

pub(super) fn in_words(suite: &AffectedSuite, selection: &Selection) -> String {
    match selection {
        Selection::Only(tests) if tests.iter().all(TestRef::is_whole_file) => list(tests.iter().map(|test| &test.file)),
        Selection::Only(tests) => count(tests.len(), "test", "tests"),
        Selection::All | Selection::Except(_) => format!("the suite of {suite}"),
    }
}

pub(super) fn describe(suite: &AffectedSuite, side: Side, selection: &Selection) -> String {
    let what = in_words(suite, selection);
    match side {
        Side::Now => format!("Running {what}"),
        Side::Base => format!("Running {what} without the change"),
        Side::Trapped(_) => format!("Running {what} in a scratch copy, to see whether an assertion is reached"),
        Side::Variant(_) => format!("Running {what} as written before, on the new code"),
    }
}
