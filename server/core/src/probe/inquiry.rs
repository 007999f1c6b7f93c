//! Says which candidate to try next, going by what the others have shown, and what to report at the end.

use super::{Aim, Candidate, Doubt, FaultOutcome, Trial};
use crate::basics::id::Fingerprint;
use crate::basics::path::RepoPath;
use crate::basics::text::{count, list};
use crate::stored::probes::{Probe, Untested};
use std::collections::BTreeSet;

const MOST_HINTS: usize = 7;
const MOST_HINTS_IN_A_FUNCTION: usize = 3;
const MOST_IN_ONE_BUILD: usize = 300;

pub struct Inquiry {
    candidates: Vec<Candidate>,
    /// What each candidate has shown, once it has been tried.
    trials: Vec<Option<Trial>>,
    /// The traps that need no run, since coverage shows that a test gets there.
    reached: BTreeSet<usize>,
}

impl Inquiry {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        Self { trials: vec![None; candidates.len()], candidates, reached: BTreeSet::new() }
    }

    /// Candidates go by their place in this list.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    pub fn next(&self) -> Option<usize> {
        let unnoticed = self.unnoticed();
        if unnoticed.len() >= MOST_HINTS {
            return None;
        }
        let has_room = |number: &usize| {
            let Candidate { edit, function, .. } = &self.candidates[*number];
            let beside_it =
                unnoticed.iter().filter(|other| other.edit.path == edit.path && other.function == *function);
            beside_it.count() < MOST_HINTS_IN_A_FUNCTION
        };
        self.open().into_iter().find(has_room)
    }

    pub fn record(&mut self, number: usize, trial: Trial) {
        self.trials[number] = Some(trial);
    }

    pub fn record_as_reached(&mut self, number: usize) {
        self.reached.insert(number);
    }

    pub fn unconfirmed(&self) -> Vec<usize> {
        self.with_trial(|trial| *trial == Trial::Survived).collect()
    }

    /// The candidates that are untried, and of which no other's result already tells.
    pub fn open(&self) -> Vec<usize> {
        let unnoticed = self.unnoticed();
        let is_open = |number: &usize| {
            let Candidate { edit, line, .. } = &self.candidates[*number];
            self.trials[*number].is_none()
                && !self.reached.contains(number)
                && !unnoticed.iter().any(|other| other.edit.path == edit.path && other.explained.contains(*line))
        };
        (0..self.candidates.len()).filter(is_open).collect()
    }

    pub fn has_open_in(&self, file: &RepoPath) -> bool {
        self.open().into_iter().any(|number| self.candidates[number].edit.path == *file)
    }

    /// Those of the open candidates that are worth building all at once.
    pub fn soonest(&self) -> BTreeSet<usize> {
        self.open().into_iter().take(MOST_IN_ONE_BUILD).collect()
    }

    /// `unreached` has sentences about what the suites could not do at all.
    pub fn into_probe(self, fingerprint: Fingerprint, mut unreached: Vec<String>) -> Probe {
        let mut untested = vec![];
        for number in self.settled_as(&FaultOutcome::Missed) {
            let Candidate { edit, line, words, .. } = &self.candidates[number];
            untested.push(Untested { path: edit.path.clone(), line: *line, words: words.clone() });
        }
        unreached.extend(self.describe_untried());
        for (doubt, what_happened) in [
            (Doubt::TimedOut, "the tests timed out"),
            (Doubt::Unbuilt, "the code did not build or load"),
            (Doubt::NoResult, "the run crashed or left tests out"),
        ] {
            let numbers = self.settled_as(&FaultOutcome::Unknown(doubt));
            if !numbers.is_empty() {
                unreached.push(format!("Unknown, since {what_happened}: {}.", self.describe(&numbers)));
            }
        }
        let is_fault = |number: &usize| self.candidates[*number].aim == Aim::NoticesFault;
        let was_run = |trial: &Trial| {
            !matches!(trial, Trial::Settled(FaultOutcome::Unknown(Doubt::OutOfTime | Doubt::NoBaseline)))
        };
        let faults_tried = self.with_trial(was_run).filter(is_fault).count();
        let faults_noticed = self.with_trial(Trial::is_noticed).filter(is_fault).count();
        Probe { fingerprint, untested, unreached, faults_tried, faults_noticed }
    }

    fn describe_untried(&self) -> Option<String> {
        let mut untried = self.settled_as(&FaultOutcome::Unknown(Doubt::OutOfTime));
        untried.extend(self.unconfirmed());
        let is_out_of_time = !untried.is_empty() || self.next().is_some();
        untried.extend(self.open());
        if untried.is_empty() {
            return None;
        }
        let what = self.describe(&untried);
        if is_out_of_time {
            return Some(format!("Not reached in the time: {what}. `ambit probe --budget SECONDS` allows more."));
        }
        Some(format!("Not tried, since there are hints enough for now: {what}."))
    }

    fn describe(&self, numbers: &[usize]) -> String {
        let functions: BTreeSet<String> =
            numbers.iter().map(|&number| format!("`{}`", self.candidates[number].function)).collect();
        format!("{} in {}", count(numbers.len(), "fault", "faults"), list(functions))
    }

    fn unnoticed(&self) -> Vec<&Candidate> {
        let numbers = self.with_trial(|trial| matches!(trial, Trial::Survived | Trial::Settled(FaultOutcome::Missed)));
        numbers.map(|number| &self.candidates[number]).collect()
    }

    fn settled_as(&self, outcome: &FaultOutcome) -> Vec<usize> {
        self.with_trial(|trial| matches!(trial, Trial::Settled(own) if own == outcome)).collect()
    }

    fn with_trial(&self, is_wanted: impl Fn(&Trial) -> bool) -> impl Iterator<Item = usize> {
        (0..self.trials.len()).filter(move |&number| self.trials[number].as_ref().is_some_and(&is_wanted))
    }
}
