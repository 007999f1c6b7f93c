//! Tries faults that are all in one build, behind switches.

use super::edited_copy::EditedCopy;
use super::runs::Runs;
use crate::error::Result;
use ambit_core::probe::{Edit, FaultOutcome, SwitchedBuild, Trial, judge, places_of_build_errors};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::{FAULT_VARIABLE, Switches};
use ambit_core::stored::suite::{SuiteResult, TestOutcome};
use std::collections::BTreeSet;

/// A compiler reports only some of its errors at a time.
const MOST_BUILDS: usize = 4;
const NO_FAULT: usize = 0;

pub struct Switched {
    switches: &'static Switches,
    build: SwitchedBuild,
    baseline: SuiteResult,
    /// Runs with every switch off. There is none for a selection whose tests notice the switches themselves.
    controls: Vec<(Selection, Option<SuiteResult>)>,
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
        for _ in 0..MOST_BUILDS {
            let build = SwitchedBuild::new(switches, &copy.originals, edits, &numbers);
            if build.texts.is_empty() {
                break;
            }
            let mut switched = Self { switches, build, baseline: baseline.clone(), controls: vec![] };
            let run = switched.run(copy, runs, selection, NO_FAULT, u64::MAX)?;
            let to_blame = switched.build.to_blame_for(&places_of_build_errors(&run));
            if to_blame.is_empty() {
                let Some(control) = switched.as_control(run) else { break };
                switched.controls.push((selection.clone(), Some(control)));
                return Ok(Some(switched));
            }
            numbers.retain(|number| !to_blame.contains(number));
        }
        Ok(None)
    }

    /// There is no trial for an edit that is not in the build.
    pub fn try_edit(
        &mut self,
        copy: &mut EditedCopy,
        runs: &Runs,
        number: usize,
        stages: &[Selection],
        seconds: u64,
    ) -> Result<Option<Trial>> {
        let Some(switch) = self.build.switch_of(number) else { return Ok(None) };
        for selection in stages {
            if !self.controls.iter().any(|(known, _)| known == selection) {
                let run = self.run(copy, runs, selection, NO_FAULT, u64::MAX)?;
                self.controls.push((selection.clone(), self.as_control(run)));
            }
            let Some((_, Some(control))) = self.controls.iter().find(|(known, _)| known == selection) else {
                return Ok(None);
            };
            match judge(control, &self.run(copy, runs, selection, switch, seconds)?) {
                FaultOutcome::Missed => {}
                outcome => return Ok(Some(Trial::Settled(outcome))),
            }
        }
        Ok(Some(Trial::Survived))
    }

    fn as_control(&self, run: SuiteResult) -> Option<SuiteResult> {
        let failed_before = self.baseline.with_outcome(TestOutcome::Failed);
        let is_alike = run.breakdown.is_none() && run.with_outcome(TestOutcome::Failed).is_subset(&failed_before);
        if is_alike { Some(run) } else { None }
    }

    fn run(
        &self,
        copy: &mut EditedCopy,
        runs: &Runs,
        selection: &Selection,
        switch: usize,
        seconds: u64,
    ) -> Result<SuiteResult> {
        copy.put(&self.build.texts)?;
        runs.run(copy, selection, seconds, |bench, named, command| {
            command.set_env(FAULT_VARIABLE, switch.to_string());
            (self.switches.keep_build)(bench, named, command);
            if switch != NO_FAULT && self.baseline.with_outcome(TestOutcome::Failed).is_empty() {
                (runs.probing().stop_at_first_failure)(command);
            }
        })
    }
}
