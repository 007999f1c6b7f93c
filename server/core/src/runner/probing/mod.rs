//! What each runner offers to a probe: its coverage, and ways to try a fault without a fresh start.
//!
//! None of it is needed. With [`PLAIN`], each fault is written to its file and the whole suite is run.

mod coverage;
pub mod exchange;
mod go;
mod javascript;
mod pytest;
mod rust;

pub use coverage::{Coverage, Reach, Unit};
pub(super) use go::GO;
pub(super) use javascript::{JEST, NODE, VITEST};
pub(super) use pytest::PYTEST;
pub(super) use rust::{CARGO, NEXTEST};

use super::{Bench, Cancelled, Command};
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;

/// The variable that has the number of the fault to switch on.
pub const FAULT_VARIABLE: &str = "AMBIT_FAULT";

pub(super) const PLAIN: Probing = Probing {
    coverage: None,
    prepare_trial: |_, _| {},
    shortcut: |_| {},
    stop_at_first_failure: |_| {},
    is_nearest_test: |_, _| false,
    switches: None,
};

pub struct Probing {
    pub coverage: Option<CoverageTool>,
    /// Takes from a suite's command what has no bearing on whether a test passes.
    pub prepare_trial: fn(&Bench, &mut Command),
    /// Saves time in a way that a rare test may fail on. It is taken only if no test does.
    pub shortcut: fn(&mut Command),
    pub stop_at_first_failure: fn(&mut Command),
    /// Whether a file of tests is among the first to try on a file of code, where coverage does not name tests.
    pub is_nearest_test: fn(code: &RepoPath, tests: &RepoPath) -> bool,
    pub switches: Option<Switches>,
}

/// The ecosystem's own coverage. Each function is given the files whose lines are wanted.
pub struct CoverageTool {
    /// Makes a suite's command record the lines that run. It may then stay to answer questions, as in [`exchange`].
    pub record: fn(&Bench, &[RepoPath], &mut Command) -> Result<(), Cancelled>,
    /// Gives `None` if nothing could be recorded.
    pub read: fn(&Bench, &[RepoPath]) -> Result<Option<Coverage>, Cancelled>,
}

/// How to put many faults into one build of a language with braces. A function gets one body for each of its faults.
/// In a template, `$file` stands for a number that no other file has, and `$fault` for the fault's number.
pub struct Switches {
    /// A template for what comes first in such a function.
    pub opening: &'static str,
    /// A template for the condition that chooses a body. It goes by [`FAULT_VARIABLE`].
    pub condition: &'static str,
    /// Templates for what the file needs besides, each with the byte at which it goes. None before the end adds a line.
    pub declarations: fn(&Source) -> Vec<(usize, &'static str)>,
    pub kept_binaries: Option<KeptBinaries>,
    /// This is for a runner that compiles the examples in documentation again for each run.
    pub examples: Option<Examples>,
    /// Whether a probe does without coverage, because a build for that takes longer than to try the traps in this one.
    pub replaces_coverage: bool,
}

/// Each function leaves a command alone if that already says which kinds of test to run.
pub struct Examples {
    pub leave_out: fn(&mut Command),
    pub run_alone: fn(&mut Command),
}

/// A runner that is slow to start can leave a script for each binary of tests, which runs that again.
pub struct KeptBinaries {
    /// Makes a suite's command put these scripts into the scratch folder with this name, each as a `*.run`.
    pub keep: fn(&Bench, &str, &mut Command),
    pub worth_keeping: WorthKeeping,
    /// Whether the scripts run copies, which no later build can change.
    pub are_copies: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorthKeeping {
    /// Each run by the runner is so slow that it is quicker to run all tests from their binaries than to pick some.
    AllTests,
    /// The runner's start counts only beside a few tests.
    LikelyTests,
}

impl KeptBinaries {
    /// The command that runs again what was kept under this name, and reports in the same way.
    pub fn command(bench: &Bench, name: &str) -> Command {
        let mut command =
            Command::new(r#"code=0; for kept in "$AMBIT_KEPT"/*.run; do sh "$kept" || code=1; done; exit $code"#);
        command.set_env("AMBIT_KEPT", bench.host.scratch_path(name));
        command
    }
}

fn replace_arg(command: &mut Command, old: &str, new: &str) {
    for arg in command.args.iter_mut().filter(|arg| *arg == old) {
        *arg = new.to_owned();
    }
}
