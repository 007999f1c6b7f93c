//! Puts faults into a scratch copy, at whatever stage that is, and sees which of them the tests notice.
//!
//! A fault is first tried in the quickest way that its runner has. That is enough to show that a test notices it. That
//! none does is said only after a run of all the selected tests that is as good as fresh, with the fault in its file.

mod deadline;
mod edited_copy;
mod inquiry;
mod part;
mod runs;
mod suite;
mod switched;
mod warm;
mod worker;

pub use deadline::Deadline;
pub use inquiry::{add_suite_for, inquire, inquire_while_noticed};

use crate::builds::Builder;
use crate::copy::ScratchCopy;
use crate::error::{Error, Result};
use crate::tree::WorkTree;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::Fault;
use ambit_core::probe::{Doubt, Edit, FaultOutcome, Trial, apart};
use ambit_core::problem::Code;
use ambit_core::stored::suite::SuiteResult;
use ambit_core::suite::affected::AffectedSuite;
use ambit_core::survey::Survey;
use edited_copy::EditedCopy;
use std::collections::BTreeSet;
use suite::ProbedSuite;

const OUT_OF_TIME: FaultOutcome = FaultOutcome::Unknown(Doubt::OutOfTime);

/// The files are as they were once this is dropped. What a runner's `build` made of them may then be due again.
pub struct Prober<'a> {
    /// Their workers have to end before the files are put back, so these come first.
    suites: Vec<ProbedSuite>,
    /// The files of the suites that did not end before the deadline.
    unfinished: BTreeSet<RepoPath>,
    copy: EditedCopy<'a>,
}

impl<'a> Prober<'a> {
    /// `builder` is the copy's own, for the stage that it has been set to.
    pub fn new(
        copy: &'a ScratchCopy,
        tree: &'a mut WorkTree,
        survey: &'a Survey,
        builder: Builder<'a>,
        deadline: Deadline,
    ) -> Self {
        Self {
            suites: vec![],
            unfinished: BTreeSet::new(),
            copy: EditedCopy::new(copy, tree, survey, builder, deadline),
        }
    }

    /// Runs the suite's selection with no fault, and makes it one of those that faults in `files` are tried on.
    pub fn add_suite(&mut self, suite: AffectedSuite, files: Vec<RepoPath>) -> Result<()> {
        self.add_started(suite, files, ProbedSuite::start)
    }

    /// What a suite shows with no fault, unless the deadline came first.
    pub fn baseline_of(&self, suite: &AffectedSuite) -> Option<&SuiteResult> {
        self.suites.iter().find(|probed| probed.runs.suite == *suite).map(|probed| &probed.baseline)
    }

    /// The lines of a file that the tests run, if coverage can say. It may miss what a test runs in another process,
    /// and take in what the other tests of a selected test's file run.
    pub fn lines_run(&self, path: &RepoPath) -> Option<BTreeSet<u32>> {
        let mut lines = BTreeSet::new();
        for suite in self.suites.iter().filter(|suite| suite.files.contains(path)) {
            lines.extend(suite.coverage_of(path)?.lines_run(path));
        }
        if self.obstacle(path).is_some() { None } else { Some(lines) }
    }

    /// What becomes of each fault, in their order. Each was found in its file's text as the copy has it. A prober
    /// serves for only one such list, which may be tried again.
    pub fn try_faults(&mut self, faults: &[(RepoPath, Fault)]) -> Result<Vec<FaultOutcome>> {
        let mut outcomes = vec![FaultOutcome::Unknown(Doubt::NoBaseline); faults.len()];
        let mut places = vec![];
        let mut edits = vec![];
        for (place, (path, fault)) in faults.iter().enumerate() {
            if let Some(text) = self.copy.originals.get(path) {
                places.push(place);
                edits.push(Edit::of_fault(path, text, fault));
            }
        }
        self.build_switches(&edits, (0..edits.len()).collect())?;
        let mut survivors = vec![];
        for (number, place) in places.iter().enumerate() {
            if !survivors.is_empty() && self.is_time_to_confirm() {
                outcomes[*place] = OUT_OF_TIME;
                continue;
            }
            match self.try_edit(&edits, number)? {
                Trial::Settled(outcome) => outcomes[*place] = outcome,
                Trial::Survived => survivors.push(number),
            }
        }
        for (number, outcome) in self.confirm(&edits, &survivors)? {
            outcomes[places[number]] = outcome;
        }
        Ok(outcomes)
    }

    fn add_started(
        &mut self,
        suite: AffectedSuite,
        mut files: Vec<RepoPath>,
        start: impl FnOnce(&mut ProbedSuite, &mut EditedCopy<'a>) -> Result<()>,
    ) -> Result<()> {
        files.retain(|path| self.copy.take_in(path));
        let mut probed = ProbedSuite::new(suite, files)?;
        let started = start(&mut probed, &mut self.copy);
        match self.in_time(started)? {
            Some(()) => self.suites.push(probed),
            None => self.unfinished.extend(probed.files),
        }
        Ok(())
    }

    fn build_switches(&mut self, edits: &[Edit], numbers: BTreeSet<usize>) -> Result<()> {
        let mut usable = self.suites.iter_mut().filter(|suite| suite.has_baseline() && !suite.has_switches());
        let built = usable.try_for_each(|suite| suite.build_switches(&mut self.copy, edits, numbers.clone()));
        self.in_time(built).map(|_| ())
    }

    fn try_edit(&mut self, edits: &[Edit], number: usize) -> Result<Trial> {
        let edit = &edits[number];
        if let Some(doubt) = self.obstacle(&edit.path) {
            return Ok(Trial::Settled(FaultOutcome::Unknown(doubt)));
        }
        let mut trials = vec![];
        for at in self.suites_for(&[edit]) {
            let tried = self.suites[at].try_edit(&mut self.copy, edit, number);
            trials.push(self.in_time(tried)?.unwrap_or(Trial::Settled(OUT_OF_TIME)));
            if trials.last().is_some_and(Trial::is_noticed) {
                break;
            }
        }
        Ok(Trial::of_all(trials))
    }

    /// Survivors are put in together, since each has passed alone. If a test then fails, they are tried by halves.
    fn confirm(&mut self, edits: &[Edit], survivors: &[usize]) -> Result<Vec<(usize, FaultOutcome)>> {
        let mut outcomes = vec![];
        let mut groups = apart(edits, survivors);
        while let Some(mut group) = groups.pop() {
            let outcome = self.run_all_with(&group.iter().map(|&number| &edits[number]).collect::<Vec<_>>())?;
            if group.len() == 1 || [FaultOutcome::Missed, OUT_OF_TIME].contains(&outcome) {
                outcomes.extend(group.into_iter().map(|number| (number, outcome.clone())));
            } else {
                groups.push(group.split_off(group.len() / 2));
                groups.push(group);
            }
        }
        Ok(outcomes)
    }

    fn run_all_with(&mut self, edits: &[&Edit]) -> Result<FaultOutcome> {
        for at in self.suites_for(edits) {
            let run = self.suites[at].confirm(&mut self.copy, edits);
            match self.in_time(run)?.unwrap_or(OUT_OF_TIME) {
                FaultOutcome::Missed => {}
                outcome => return Ok(outcome),
            }
        }
        Ok(FaultOutcome::Missed)
    }

    /// Whether the time that is left would only just do for a run of every suite.
    fn is_time_to_confirm(&self) -> bool {
        self.copy.deadline.time_left() < self.suites.iter().map(|suite| suite.duration.mul_f64(1.5)).sum()
    }

    /// Why nothing can be said of a fault in this file.
    fn obstacle(&self, path: &RepoPath) -> Option<Doubt> {
        if self.unfinished.contains(path) || self.copy.deadline.has_passed() {
            return Some(Doubt::OutOfTime);
        }
        let mut suites = self.suites.iter().filter(|suite| suite.files.contains(path));
        let is_broken = suites.clone().any(|suite| suite.baseline.breakdown.is_some());
        if is_broken || !suites.any(ProbedSuite::has_baseline) { Some(Doubt::NoBaseline) } else { None }
    }

    /// The suite in whose folder a file is comes first.
    fn suites_for(&self, edits: &[&Edit]) -> Vec<usize> {
        let is_for =
            |suite: &ProbedSuite| suite.has_baseline() && edits.iter().any(|it| suite.files.contains(&it.path));
        let mut numbers: Vec<usize> = (0..self.suites.len()).filter(|&at| is_for(&self.suites[at])).collect();
        numbers.sort_by_key(|&at| !edits.iter().any(|edit| self.suites[at].runs.suite.holds(&edit.path)));
        numbers
    }

    /// Gives `None` for a step that the deadline has stopped.
    fn in_time<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::Refused(problems)) if problems[0].code == Code::Cancelled && self.copy.deadline.has_passed() => {
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}
