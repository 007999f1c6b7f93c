//! Tries faults that are all in one build, behind switches.

use super::edited_copy::EditedCopy;
use super::runs::Runs;
use crate::error::Result;
use ambit_core::basics::contract::TestRef;
use ambit_core::probe::{Edit, FaultOutcome, SwitchedBuild, Trial, judge, places_of_build_errors};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::{FAULT_VARIABLE, Switches};
use ambit_core::stored::suite::{SuiteResult, TestOutcome};
use std::collections::BTreeSet;
use std::time::Instant;

/// A compiler reports only some of its errors at a time.
const MOST_BUILDS: usize = 4;
const NO_FAULT: usize = 0;

pub struct Switched {
    switches: &'static Switches,
    build: SwitchedBuild,
    /// How many builds came before this one, which keeps its binaries apart from theirs.
    attempt: usize,
    baseline: SuiteResult,
    parts: Vec<Part>,
    /// The tests that have noticed faults. They run first, since a binary of tests may not stop at a failure.
    sharp: BTreeSet<TestRef>,
}

/// Some of the tests, with what they show when every switch is off.
struct Part {
    selection: Selection,
    control: SuiteResult,
    /// The name under which their binaries are kept, if they run alike from there.
    kept: Option<String>,
    /// A run that takes more seconds than this is most likely in an endless loop.
    limit: u64,
}

impl Switched {
    /// Leaves out the edits that do not compile. Gives `None` if there is no build that behaves as the code does.
    pub fn build(
        copy: &mut EditedCopy,
        runs: &Runs,
        switches: &'static Switches,
        edits: &[Edit],
        mut numbers: BTreeSet<usize>,
        selection: &Selection,
        baseline: &SuiteResult,
    ) -> Result<Option<Self>> {
        for attempt in 0..MOST_BUILDS {
            let build = SwitchedBuild::new(switches, &copy.originals, edits, &numbers);
            if build.texts.is_empty() {
                break;
            }
            let mut switched =
                Self { switches, build, attempt, baseline: baseline.clone(), parts: vec![], sharp: BTreeSet::new() };
            let part = switched.new_part(copy, runs, selection)?;
            if switched.is_as_baseline(&part.control) {
                switched.parts.push(part);
                return Ok(Some(switched));
            }
            let to_blame = switched.build.to_blame_for(&places_of_build_errors(&part.control));
            if to_blame.is_empty() {
                break;
            }
            numbers.retain(|number| !to_blame.contains(number));
        }
        Ok(None)
    }

    /// There is no trial for an edit that is not in the build, or by tests that notice the switches themselves.
    pub fn try_edit(
        &mut self,
        copy: &mut EditedCopy,
        runs: &Runs,
        number: usize,
        stages: &[Selection],
    ) -> Result<Option<Trial>> {
        let Some(switch) = self.build.switch_of(number) else { return Ok(None) };
        let sharp = Selection::Only(self.sharp.clone());
        if !sharp.is_empty()
            && let Some(outcome) = self.try_on(copy, runs, switch, &sharp)?
            && outcome != FaultOutcome::Missed
        {
            return Ok(Some(Trial::Settled(outcome)));
        }
        for selection in stages {
            let Some(outcome) = self.try_on(copy, runs, switch, selection)? else { return Ok(None) };
            // Neither kept binaries nor the examples in documentation can be picked from by name.
            if let FaultOutcome::Noticed(test) = &outcome
                && self.switches.kept_binaries.is_none()
                && self.baseline.get(test).is_some_and(|result| !result.is_example)
            {
                self.sharp.insert(test.clone());
            }
            if outcome != FaultOutcome::Missed {
                return Ok(Some(Trial::Settled(outcome)));
            }
        }
        Ok(Some(Trial::Survived))
    }

    fn try_on(
        &mut self,
        copy: &mut EditedCopy,
        runs: &Runs,
        switch: usize,
        selection: &Selection,
    ) -> Result<Option<FaultOutcome>> {
        let known = self.parts.iter().position(|part| part.selection == *selection);
        let at = known.unwrap_or(self.parts.len());
        if known.is_none() {
            let mut part = self.new_part(copy, runs, selection)?;
            // Any run may have to build again, as the first did, after a fault that was written to its file.
            part.limit = part.limit.max(self.parts[0].limit);
            self.parts.push(part);
        }
        let part = &self.parts[at];
        if !self.is_as_baseline(&part.control) {
            return Ok(None);
        }
        Ok(Some(judge(&part.control, &self.run(copy, runs, part, switch)?)))
    }

    fn new_part(&self, copy: &mut EditedCopy, runs: &Runs, selection: &Selection) -> Result<Part> {
        let name = format!("kept-{}-{}", self.attempt, self.parts.len());
        copy.put(&self.build.texts)?;
        let began = Instant::now();
        let control = runs.run(copy, selection, u64::MAX, |bench, command| {
            command.set_env(FAULT_VARIABLE, NO_FAULT.to_string());
            if self.is_green() {
                (runs.probing().stop_at_first_failure)(command);
            }
            if let Some(binaries) = &self.switches.kept_binaries {
                (binaries.keep)(bench, &name, command);
            }
        })?;
        let mut part = Part { selection: selection.clone(), control, kept: None, limit: limit_after(began) };
        if self.switches.kept_binaries.is_some() && self.is_as_baseline(&part.control) {
            part.kept = Some(name);
            let began = Instant::now();
            // The project's own command may give its tests more than its arguments, such as variables.
            if judge(&part.control, &self.run(copy, runs, &part, NO_FAULT)?) == FaultOutcome::Missed {
                part.limit = limit_after(began);
            } else {
                part.kept = None;
            }
        }
        Ok(part)
    }

    fn run(&self, copy: &mut EditedCopy, runs: &Runs, part: &Part, switch: usize) -> Result<SuiteResult> {
        copy.put(&self.build.texts)?;
        runs.run(copy, &part.selection, part.limit, |bench, command| {
            if let (Some(binaries), Some(name)) = (&self.switches.kept_binaries, &part.kept) {
                *command = (binaries.run)(bench, name);
            } else if self.is_green() {
                (runs.probing().stop_at_first_failure)(command);
            }
            command.set_env(FAULT_VARIABLE, switch.to_string());
        })
    }

    fn is_as_baseline(&self, run: &SuiteResult) -> bool {
        let failed_before = self.baseline.with_outcome(TestOutcome::Failed);
        run.breakdown.is_none() && run.with_outcome(TestOutcome::Failed).is_subset(&failed_before)
    }

    /// Otherwise the first failure may be one that is no news.
    fn is_green(&self) -> bool {
        self.baseline.with_outcome(TestOutcome::Failed).is_empty()
    }
}

/// The limit for a trial, going by a run with no fault that began then and has just ended.
fn limit_after(began: Instant) -> u64 {
    (began.elapsed() * 2).as_secs() + 3
}
