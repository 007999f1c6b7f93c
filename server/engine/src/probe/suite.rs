//! One suite under a probe: what it does without a fault, and the ways of trying one, from the quickest down.

use super::edited_copy::EditedCopy;
use super::runs::Runs;
use super::switched::Switched;
use super::warm::Warm;
use crate::error::Result;
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::decode;
use ambit_core::probe::{Doubt, Edit, FaultOutcome, Texts, Trial, judge, likeliest_first, texts_with, written_tests};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::{Coverage, Reach, Unit};
use ambit_core::stored::suite::{Breakdown, SuiteResult, TestOutcome};
use ambit_core::suite::affected::AffectedSuite;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

pub struct ProbedSuite {
    pub runs: Runs,
    pub files: Vec<RepoPath>,
    /// What it shows with no fault.
    pub baseline: SuiteResult,
    /// Whether the baseline is from the build with switches, which leaves examples out.
    may_lack_examples: bool,
    coverage: Option<Coverage>,
    /// How long the slowest run with no fault took, with its build.
    pub duration: Duration,
    warm: Option<Warm>,
    switched: Option<Switched>,
    /// Runs of parts of the suite with no fault.
    controls: Vec<(Selection, SuiteResult)>,
    /// The units that have noticed faults, with the latest last.
    sharp: Vec<String>,
}

impl ProbedSuite {
    pub fn new(suite: AffectedSuite, files: Vec<RepoPath>) -> Result<Self> {
        Ok(Self {
            runs: Runs::new(suite)?,
            files,
            baseline: SuiteResult::default(),
            may_lack_examples: false,
            coverage: None,
            duration: Duration::ZERO,
            warm: None,
            switched: None,
            controls: vec![],
            sharp: vec![],
        })
    }

    /// Runs the suite with no fault, and with coverage if it can.
    pub fn start(&mut self, copy: &mut EditedCopy) -> Result<()> {
        copy.put(&Texts::new())?;
        let began = Instant::now();
        if !self.observe(copy)? {
            self.take_plain_baseline(copy)?;
        }
        self.duration = began.elapsed();
        Ok(())
    }

    /// Does as `start`, when the edits to try are known. One run of their build may then do for all that it needs.
    pub fn start_for(&mut self, copy: &mut EditedCopy, edits: &[Edit], numbers: BTreeSet<usize>) -> Result<()> {
        if !self.runs.probing().switches.as_ref().is_some_and(|switches| switches.replaces_coverage) {
            return self.start(copy);
        }
        let began = Instant::now();
        let numbers = self.switchable(edits, numbers);
        let built = Switched::build(copy, &self.runs, edits, numbers, &self.runs.suite.selection, None)?;
        let Some(mut switched) = built else { return self.take_plain_baseline(copy) };
        self.baseline = switched.first_control().clone();
        if !self.has_baseline() {
            return self.take_plain_baseline(copy);
        }
        self.may_lack_examples = true;
        self.duration = began.elapsed();
        let read = |path: &RepoPath| copy.originals.get(path).cloned().or_else(|| Some(decode(&copy.copy.read(path)?)));
        switched.written = written_tests(&self.baseline, copy.survey, read);
        self.switched = Some(switched);
        Ok(())
    }

    pub fn has_baseline(&self) -> bool {
        self.baseline.breakdown.is_none() && !self.baseline.with_outcome(TestOutcome::Passed).is_empty()
    }

    /// `None` if there is no coverage, or the tests may run what a build has made of the file.
    pub fn coverage_of(&self, path: &RepoPath) -> Option<&Coverage> {
        let coverage = self.coverage.as_ref()?;
        if self.runs.suite.runner.build.is_some() && coverage.lines_run(path).is_empty() {
            return None;
        }
        Some(coverage)
    }

    pub fn reach(&self, edit: &Edit) -> Option<Reach<'_>> {
        Some(self.coverage_of(&edit.path)?.reach(&edit.path, edit.lines))
    }

    pub fn has_switches(&self) -> bool {
        self.switched.is_some()
    }

    /// Builds the edits with these numbers all at once, where the runner can.
    pub fn build_switches(&mut self, copy: &mut EditedCopy, edits: &[Edit], numbers: BTreeSet<usize>) -> Result<()> {
        let numbers = self.switchable(edits, numbers);
        // One fault alone needs just one build anyway.
        let Some(&first) = numbers.iter().nth(1) else { return Ok(()) };
        let selection = self.stages(&edits[first], None).remove(0);
        let began = Instant::now();
        self.switched = Switched::build(copy, &self.runs, edits, numbers, &selection, Some(&self.baseline))?;
        self.duration = self.duration.max(began.elapsed());
        Ok(())
    }

    pub fn try_edit(&mut self, copy: &mut EditedCopy, edit: &Edit, number: usize) -> Result<Trial> {
        let mut units: Vec<Unit> = vec![];
        if let Some(Reach::By(mut reaching)) = self.reach(edit) {
            likeliest_first(&mut reaching, &self.sharp, copy.survey);
            units.extend(reaching.into_iter().cloned());
        }
        if !units.is_empty()
            && let Some(trial) = self.try_warm(copy, edit, &units)?
        {
            return Ok(trial);
        }
        let stages = self.stages(edit, units.first().map(|_| units.as_slice()));
        if let Some(switched) = &mut self.switched
            && let Some(trial) = switched.try_edit(copy, &self.runs, number, &stages)?
        {
            return Ok(trial);
        }
        for selection in &stages {
            let outcome = self.run_with(copy, &[edit], selection)?;
            if let FaultOutcome::Noticed(test) = &outcome {
                self.sharp.extend(units.iter().find(|unit| unit.file == test.file).map(|unit| unit.id.clone()));
            }
            if outcome != FaultOutcome::Missed || *selection == self.runs.suite.selection {
                return Ok(Trial::Settled(outcome));
            }
        }
        Ok(Trial::Survived)
    }

    /// Runs all the tests, with these edits in their files.
    pub fn confirm(&mut self, copy: &mut EditedCopy, edits: &[&Edit]) -> Result<FaultOutcome> {
        let limit = self.limit();
        // A file that the tests were not seen to load may get to them in some other way.
        let is_loaded = |edit: &&Edit| self.coverage.as_ref().is_some_and(|it| !it.lines_run(&edit.path).is_empty());
        if edits.iter().all(is_loaded)
            && let Some(warm) = &mut self.warm
            && warm.passes_whole(copy, edits, limit)?
        {
            return Ok(FaultOutcome::Missed);
        }
        self.run_with(copy, edits, &self.runs.suite.selection.clone())
    }

    /// Runs some of the tests afresh, with these edits in their files.
    fn run_with(&mut self, copy: &mut EditedCopy, edits: &[&Edit], selection: &Selection) -> Result<FaultOutcome> {
        let is_green = self.baseline.with_outcome(TestOutcome::Failed).is_empty();
        copy.put(&texts_with(&copy.originals, edits))?;
        // A runner that takes whole files would stop at a test that was not asked for.
        let names_single_tests =
            matches!(selection, Selection::Only(tests) if !tests.iter().all(TestRef::is_whole_file));
        let run = self.runs.run(copy, selection, self.limit().as_secs(), |_, command| {
            if is_green && !names_single_tests {
                (self.runs.probing().stop_at_first_failure)(command);
            }
        })?;
        if *selection == self.runs.suite.selection {
            let outcome = judge(&self.baseline, &run);
            // An example may have failed, or have needed more time.
            if self.may_lack_examples && matches!(outcome, FaultOutcome::Unknown(Doubt::NoResult | Doubt::TimedOut)) {
                self.take_plain_baseline(copy)?;
                return self.run_with(copy, edits, selection);
            }
            return Ok(outcome);
        }
        if run.breakdown.is_none() && run.with_outcome(TestOutcome::Failed).is_empty() {
            return Ok(FaultOutcome::Missed);
        }
        Ok(judge(self.control(copy, selection)?, &run))
    }

    fn take_plain_baseline(&mut self, copy: &mut EditedCopy) -> Result<()> {
        copy.put(&Texts::new())?;
        let began = Instant::now();
        self.baseline = self.runs.run(copy, &self.runs.suite.selection, u64::MAX, |_, _| {})?;
        self.may_lack_examples = false;
        self.duration = self.duration.max(began.elapsed());
        Ok(())
    }

    fn switchable(&self, edits: &[Edit], mut numbers: BTreeSet<usize>) -> BTreeSet<usize> {
        let is_own = |path: &RepoPath| self.files.contains(path) && self.runs.suite.runner.kind.serves(path);
        numbers.retain(|&number| is_own(&edits[number].path));
        numbers
    }

    /// Returns whether the run with coverage can serve as the baseline.
    fn observe(&mut self, copy: &mut EditedCopy) -> Result<bool> {
        let Some(tool) = &self.runs.probing().coverage else { return Ok(false) };
        let observed = self.runs.observe(copy, tool, &self.files)?;
        self.baseline = observed.result;
        if !self.has_baseline() {
            return Ok(matches!(self.baseline.breakdown, Some(Breakdown::Unknown(_))));
        }
        self.coverage = observed.coverage;
        // A worker may have what a build made in its memory.
        if self.runs.suite.runner.build.is_none() {
            self.warm = observed.worker.map(Warm::new);
        }
        // A test may have failed only because of the coverage or the shortcut.
        let failed = Selection::Only(self.baseline.with_outcome(TestOutcome::Failed));
        self.runs.takes_shortcut = failed.is_empty()
            || self.runs.run(copy, &failed, u64::MAX, |_, _| {})?.with_outcome(TestOutcome::Passed).is_empty();
        Ok(self.runs.takes_shortcut)
    }

    fn try_warm(&mut self, copy: &mut EditedCopy, edit: &Edit, units: &[Unit]) -> Result<Option<Trial>> {
        if self.warm.as_ref().is_some_and(|warm| !warm.is_alive())
            && let Some(tool) = &self.runs.probing().coverage
        {
            copy.put(&Texts::new())?;
            self.warm = self.runs.observe(copy, tool, &self.files)?.worker.map(Warm::new);
        }
        let limit = self.duration + Duration::from_secs(1);
        let Some(warm) = &mut self.warm else { return Ok(None) };
        let Some((trial, unit)) = warm.try_edit(copy, edit, units, &self.runs.suite.selection, limit)? else {
            if !warm.is_alive() {
                self.warm = None;
            }
            return Ok(None);
        };
        self.sharp.extend(unit);
        Ok(Some(trial))
    }

    /// The parts of the suite to run in turn. Together they have each test that is known to reach the edit.
    fn stages(&self, edit: &Edit, units: Option<&[Unit]>) -> Vec<Selection> {
        let whole = &self.runs.suite.selection;
        if matches!(whole, Selection::Only(_)) {
            return vec![whole.clone()];
        }
        let all_files: BTreeSet<RepoPath> = self.baseline.all().map(|(test, _)| test.file).collect();
        if let Some([likeliest, others @ ..]) = units {
            let rest: BTreeSet<&RepoPath> =
                others.iter().map(|it| &it.file).filter(|it| **it != likeliest.file).collect();
            if all_files.len() == 1 {
                return vec![whole.clone()];
            }
            let stages = [Selection::files([&likeliest.file]), Selection::files(rest)];
            return stages.into_iter().filter(|stage| !stage.is_empty()).collect();
        }
        let is_nearest = |file: &&RepoPath| (self.runs.probing().is_nearest_test)(&edit.path, file);
        let nearest: Vec<&RepoPath> = all_files.iter().filter(is_nearest).collect();
        if nearest.is_empty() || nearest.len() == all_files.len() {
            return vec![whole.clone()];
        }
        vec![Selection::files(nearest), whole.clone()]
    }

    /// A part of a suite may fail where the whole does not, so each part has a run of its own with no fault.
    fn control(&mut self, copy: &mut EditedCopy, selection: &Selection) -> Result<&SuiteResult> {
        let mut at = self.controls.iter().position(|(known, _)| known == selection);
        if at.is_none() {
            copy.put(&Texts::new())?;
            let result = self.runs.run(copy, selection, self.limit().as_secs(), |_, _| {})?;
            at = Some(self.controls.len());
            self.controls.push((selection.clone(), result));
        }
        Ok(&self.controls[at.unwrap_or_default()].1)
    }

    /// A run that takes longer than this is most likely in an endless loop.
    fn limit(&self) -> Duration {
        self.duration * 3 + Duration::from_secs(3)
    }
}
