//! Tries faults that are all in one build, behind switches.

use super::edited_copy::EditedCopy;
use super::part::{Build, Part, Scope, limit_after};
use super::runs::Runs;
use crate::error::Result;
use ambit_core::basics::contract::TestRef;
use ambit_core::probe::{
    Doubt, Edit, FaultOutcome, SwitchedBuild, Trial, has_several_failures, judge, places_of_build_errors,
};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::WorthKeeping;
use ambit_core::stored::suite::{SuiteResult, TestOutcome};
use std::collections::BTreeSet;
use std::time::Instant;

/// A compiler reports only some of its errors at a time.
const MOST_BUILDS: usize = 4;

pub struct Switched {
    build: Build,
    faults: SwitchedBuild,
    /// How many builds came before this one, which keeps its binaries apart from theirs.
    attempt: usize,
    /// The tests that fail with no fault and no switches.
    failing: BTreeSet<TestRef>,
    /// Whether the suite may have examples that the other parts leave out.
    has_examples: bool,
    parts: Vec<Part>,
    /// The tests that the change wrote. They run first, since a binary of tests may not stop at a failure.
    pub written: BTreeSet<TestRef>,
    /// The tests that have noticed faults. They run next.
    sharp: BTreeSet<TestRef>,
}

impl Switched {
    /// Leaves out the edits that do not compile. Gives `None` if there is no build that behaves as the code does. With
    /// no `baseline`, that has to be one in which all tests pass.
    pub fn build(
        copy: &mut EditedCopy,
        runs: &Runs,
        edits: &[Edit],
        mut numbers: BTreeSet<usize>,
        selection: &Selection,
        baseline: Option<&SuiteResult>,
    ) -> Result<Option<Self>> {
        let Some(switches) = &runs.probing().switches else { return Ok(None) };
        let failing = baseline.map(|baseline| baseline.with_outcome(TestOutcome::Failed)).unwrap_or_default();
        let has_examples = switches.examples.is_some()
            && baseline.is_none_or(|baseline| baseline.all().any(|(_, result)| result.is_example));
        for attempt in 0..MOST_BUILDS {
            let faults = SwitchedBuild::new(switches, &copy.originals, edits, &numbers);
            if faults.texts.is_empty() {
                break;
            }
            let began = Instant::now();
            let mut build = Build { switches, texts: faults.texts.clone(), is_green: failing.is_empty(), seconds: 0 };
            let part = Part::new(copy, runs, &build, Scope::Tests(selection.clone()), format!("kept-{attempt}-0"))?;
            if fails_no_more(&part.control, &failing) {
                build.seconds = limit_after(began);
                let parts = vec![part];
                let [written, sharp] = Default::default();
                return Ok(Some(Self { build, faults, attempt, failing, has_examples, parts, written, sharp }));
            }
            let to_blame = faults.to_blame_for(&places_of_build_errors(&part.control));
            if to_blame.is_empty() {
                break;
            }
            numbers.retain(|number| !to_blame.contains(number));
        }
        Ok(None)
    }

    /// What the tests that it was built for show when every switch is off.
    pub fn first_control(&self) -> &SuiteResult {
        &self.parts[0].control
    }

    /// There is no trial for an edit that is not in the build, or by tests that notice the switches themselves or fail
    /// by chance.
    pub fn try_edit(
        &mut self,
        copy: &mut EditedCopy,
        runs: &Runs,
        number: usize,
        stages: &[Selection],
    ) -> Result<Option<Trial>> {
        let Some(switch) = self.faults.switch_of(number) else { return Ok(None) };
        for likely in [self.written.clone(), self.sharp.clone()].into_iter().filter(|tests| !tests.is_empty()) {
            let outcome = self.try_on(copy, runs, switch, Scope::Likely(likely))?;
            if let Some(outcome @ (FaultOutcome::Noticed(_) | FaultOutcome::Unknown(Doubt::TimedOut))) = outcome {
                return Ok(Some(Trial::Settled(outcome)));
            }
        }
        for selection in stages {
            let Some(outcome) = self.try_on(copy, runs, switch, Scope::Tests(selection.clone()))? else {
                return Ok(None);
            };
            let worth_keeping = self.build.switches.kept_binaries.as_ref().map(|binaries| binaries.worth_keeping);
            if let FaultOutcome::Noticed(test) = &outcome
                && worth_keeping != Some(WorthKeeping::AllTests)
            {
                self.sharp.insert(test.clone());
            }
            if outcome != FaultOutcome::Missed {
                return Ok(Some(Trial::Settled(outcome)));
            }
        }
        self.try_on_examples(copy, runs, switch)
    }

    /// Examples are slow and seldom notice what the tests miss, so they run with no fault only once one has failed.
    fn try_on_examples(&mut self, copy: &mut EditedCopy, runs: &Runs, switch: usize) -> Result<Option<Trial>> {
        if self.has_examples && !self.parts.iter().any(|part| part.scope == Scope::Examples) {
            let run = self.build.run(copy, runs, &Scope::Examples, switch, self.build.seconds, |_, _| {})?;
            if fails_no_more(&run, &self.failing) {
                self.has_examples = run.has_tests();
                return Ok(Some(Trial::Survived));
            }
            // A package with no library has none, and says so by an error.
            let at = self.part_for(copy, runs, Scope::Examples)?;
            self.has_examples = self.parts[at].control.has_tests();
            // The first run did not know of any example that fails anyway.
            self.failing.extend(self.parts[at].control.with_outcome(TestOutcome::Failed));
        }
        if !self.has_examples {
            return Ok(Some(Trial::Survived));
        }
        Ok(self.try_on(copy, runs, switch, Scope::Examples)?.map(|outcome| match outcome {
            FaultOutcome::Missed => Trial::Survived,
            outcome => Trial::Settled(outcome),
        }))
    }

    fn try_on(
        &mut self,
        copy: &mut EditedCopy,
        runs: &Runs,
        switch: usize,
        scope: Scope,
    ) -> Result<Option<FaultOutcome>> {
        let at = self.part_for(copy, runs, scope)?;
        let part = &mut self.parts[at];
        if !fails_no_more(&part.control, &self.failing) {
            return Ok(None);
        }
        let run = part.run(copy, runs, &self.build, switch)?;
        let outcome = judge(&part.control, &run);
        if !matches!(outcome, FaultOutcome::Noticed(_)) || has_several_failures(&part.control, &run) {
            return Ok(Some(outcome));
        }
        let again = part.run(copy, runs, &self.build, switch)?;
        Ok(if matches!(judge(&part.control, &again), FaultOutcome::Noticed(_)) { Some(outcome) } else { None })
    }

    fn part_for(&mut self, copy: &mut EditedCopy, runs: &Runs, scope: Scope) -> Result<usize> {
        if let Some(at) = self.parts.iter().position(|part| part.scope == scope) {
            return Ok(at);
        }
        let name = format!("kept-{}-{}", self.attempt, self.parts.len());
        self.parts.push(Part::new(copy, runs, &self.build, scope, name)?);
        Ok(self.parts.len() - 1)
    }
}

fn fails_no_more(run: &SuiteResult, failing: &BTreeSet<TestRef>) -> bool {
    run.breakdown.is_none() && run.with_outcome(TestOutcome::Failed).is_subset(failing)
}
