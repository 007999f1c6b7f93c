//! Some of a suite's tests, as they run in a build that has faults behind switches.

use super::edited_copy::EditedCopy;
use super::runs::Runs;
use crate::error::Result;
use ambit_core::basics::contract::TestRef;
use ambit_core::probe::{FaultOutcome, Texts, judge};
use ambit_core::runner::probing::{FAULT_VARIABLE, KeptBinaries, Switches, WorthKeeping};
use ambit_core::runner::{Bench, Command, Selection};
use ambit_core::stored::suite::SuiteResult;
use std::collections::BTreeSet;
use std::time::Instant;

const NO_FAULT: usize = 0;

#[derive(Clone, PartialEq)]
pub enum Scope {
    /// A few tests that are likely to notice a fault.
    Likely(BTreeSet<TestRef>),
    /// These, less any examples that the runner can leave out.
    Tests(Selection),
    Examples,
}

/// What all runs of one build have in common.
pub struct Build {
    pub switches: &'static Switches,
    pub texts: Texts,
    /// Otherwise the first failure may be one that is no news.
    pub is_green: bool,
    /// The most that it should take to build it again.
    pub seconds: u64,
}

pub struct Part {
    pub scope: Scope,
    /// What the tests show when every switch is off.
    pub control: SuiteResult,
    /// The name under which their binaries are kept, if they run alike from there.
    kept: Option<String>,
    /// The version of the copy for which the runner has last built them.
    built_for: usize,
    /// A run that takes more seconds than this is most likely in an endless loop.
    limit: u64,
}

impl Part {
    /// Runs the tests with no fault. No other part has had this `name`.
    pub fn new(copy: &mut EditedCopy, runs: &Runs, build: &Build, scope: Scope, name: String) -> Result<Self> {
        let binaries = build.binaries_to_keep(&scope);
        let began = Instant::now();
        let control = build.run(copy, runs, &scope, NO_FAULT, u64::MAX, |bench, command| {
            if let Some(binaries) = binaries {
                (binaries.keep)(bench, &name, command);
            }
        })?;
        let mut part = Self { scope, control, kept: None, built_for: copy.version, limit: limit_after(began) };
        if binaries.is_some() && part.control.breakdown.is_none() {
            part.kept = Some(name);
            let began = Instant::now();
            // The project's own command may give its tests more than its arguments, such as variables.
            let run = part.run(copy, runs, build, NO_FAULT)?;
            if judge(&part.control, &run) == FaultOutcome::Missed {
                part.limit = limit_after(began);
            } else {
                part.kept = None;
            }
        }
        Ok(part)
    }

    pub fn run(&mut self, copy: &mut EditedCopy, runs: &Runs, build: &Build, switch: usize) -> Result<SuiteResult> {
        copy.put(&build.texts)?;
        // A fault that was written to its file since then may be in what the runner has built.
        let has_copies = self.kept.is_some() && build.switches.kept_binaries.as_ref().is_some_and(|it| it.are_copies);
        let is_built = has_copies || self.built_for == copy.version;
        self.built_for = copy.version;
        let seconds = if is_built { self.limit } else { self.limit + build.seconds };
        build.run(copy, runs, &self.scope, switch, seconds, |bench, command| {
            if let Some(name) = &self.kept
                && is_built
            {
                *command = KeptBinaries::command(bench, name);
            }
        })
    }
}

impl Build {
    fn binaries_to_keep(&self, scope: &Scope) -> Option<&'static KeptBinaries> {
        let binaries = self.switches.kept_binaries.as_ref()?;
        match (binaries.worth_keeping, scope) {
            (WorthKeeping::AllTests, Scope::Tests(_)) | (WorthKeeping::LikelyTests, Scope::Likely(_)) => Some(binaries),
            _ => None,
        }
    }

    pub fn run(
        &self,
        copy: &mut EditedCopy,
        runs: &Runs,
        scope: &Scope,
        switch: usize,
        seconds: u64,
        adjust: impl FnOnce(&Bench, &mut Command),
    ) -> Result<SuiteResult> {
        copy.put(&self.texts)?;
        let selection = match scope {
            Scope::Likely(tests) => &Selection::Only(tests.clone()),
            Scope::Tests(selection) => selection,
            Scope::Examples => &runs.suite.selection,
        };
        runs.run(copy, selection, seconds, |bench, command| {
            match (&self.switches.examples, scope) {
                (Some(examples), Scope::Likely(_) | Scope::Tests(_)) => (examples.leave_out)(command),
                (Some(examples), Scope::Examples) => (examples.run_alone)(command),
                (None, _) => {}
            }
            if self.is_green {
                (runs.probing().stop_at_first_failure)(command);
            }
            adjust(bench, command);
            command.set_env(FAULT_VARIABLE, switch.to_string());
        })
    }
}

/// The limit for a trial, going by a run with no fault that began then and has just ended.
pub fn limit_after(began: Instant) -> u64 {
    (began.elapsed() * 2).as_secs() + 3
}
