//! What runs of one suite showed of each test, on one state of the code. It is kept as a cache, by content.

use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::runner::Selection;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SuiteResult {
    /// What was asked for. A test that is in one of these and has no result did not run.
    selections: Vec<Selection>,
    /// A file that did not load has a failure under the name `*`.
    tests: BTreeMap<RepoPath, BTreeMap<String, TestResult>>,
    pub breakdown: Option<Breakdown>,
}

/// What went wrong with a run as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breakdown {
    /// It timed out or could not start, which says nothing about the code.
    Unknown(String),
    Unbuilt(Failure),
    /// It crashed, or failed with no test to blame.
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub outcome: TestOutcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_example: bool,
}

/// Of several results with one name, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestOutcome {
    Skipped,
    Passed,
    /// It has both passed and failed on the same code.
    Flaky,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// This is a run's output, and may hold secrets.
    pub message: String,
    /// The assertion alone, in words that may be shared.
    pub assertion: Option<String>,
    /// Where it failed. A build may fail in several places.
    pub places: Vec<(RepoPath, u32)>,
    /// The file, beside the journal, that has the output.
    pub log: Option<String>,
}

impl SuiteResult {
    pub fn of(selection: Selection) -> Self {
        Self { selections: vec![selection], ..Self::default() }
    }

    pub fn broken(breakdown: Breakdown) -> Self {
        Self { breakdown: Some(breakdown), ..Self::default() }
    }

    pub fn add(&mut self, test: TestRef, result: TestResult) {
        let known = self.tests.entry(test.file).or_default().entry(test.name).or_insert_with(|| result.clone());
        if result.outcome > known.outcome {
            *known = result;
        }
    }

    /// Takes in a later run on the same code. What that says of a test takes the place of what was known.
    pub fn update(&mut self, later: Self) {
        self.selections.extend(later.selections);
        for (file, results) in later.tests {
            self.tests.entry(file).or_default().extend(results);
        }
    }

    /// Takes from a later run on the same code only the tests that this one did not reach.
    pub fn fill_from(&mut self, later: Self) {
        for (file, results) in later.tests {
            let known = self.tests.entry(file).or_default();
            for (name, result) in results.into_iter().filter(|(_, result)| result.outcome == TestOutcome::Passed) {
                known.entry(name).or_insert(result);
            }
        }
    }

    /// After a run that broke down, a test with no result may be one that it did not reach.
    pub fn forget_selections(&mut self) {
        self.selections.clear();
    }

    pub fn set_outcome(&mut self, test: &TestRef, outcome: TestOutcome) {
        if let Some(result) = self.tests.get_mut(&test.file).and_then(|results| results.get_mut(&test.name)) {
            result.outcome = outcome;
        }
    }

    pub fn get(&self, test: &TestRef) -> Option<&TestResult> {
        self.tests.get(&test.file)?.get(&test.name)
    }

    pub fn outcome(&self, test: &TestRef) -> Option<TestOutcome> {
        Some(self.get(test)?.outcome)
    }

    pub fn all(&self) -> impl Iterator<Item = (TestRef, &TestResult)> {
        self.tests.keys().flat_map(|file| self.in_file(file))
    }

    pub fn in_file<'a>(&'a self, file: &'a RepoPath) -> impl Iterator<Item = (TestRef, &'a TestResult)> {
        let results = self.tests.get(file).into_iter().flatten();
        results.map(|(name, result)| (TestRef { file: file.clone(), name: name.clone() }, result))
    }

    pub fn with_outcome(&self, outcome: TestOutcome) -> BTreeSet<TestRef> {
        self.all().filter(|(_, result)| result.outcome == outcome).map(|(test, _)| test).collect()
    }

    pub fn failures_mut(&mut self) -> impl Iterator<Item = (Option<&RepoPath>, &mut Failure)> {
        let of_whole = match &mut self.breakdown {
            Some(Breakdown::Unbuilt(failure) | Breakdown::Failed(failure)) => Some((None, failure)),
            Some(Breakdown::Unknown(_)) | None => None,
        };
        let of_tests = self.tests.iter_mut().flat_map(|(file, results)| {
            results.values_mut().filter_map(move |result| Some((Some(file), result.failure.as_mut()?)))
        });
        of_whole.into_iter().chain(of_tests)
    }

    pub fn has_passed(&self, test: &TestRef) -> bool {
        matches!(self.outcome(test), Some(TestOutcome::Passed | TestOutcome::Flaky))
    }

    pub fn has_run(&self, test: &TestRef) -> bool {
        self.get(test).is_some_and(TestResult::has_run)
    }

    pub fn failure(&self, test: &TestRef) -> Option<&Failure> {
        self.get(test)?.failure.as_ref()
    }

    /// Whether the file failed to build or to load.
    pub fn has_stopped(&self, file: &RepoPath) -> bool {
        self.outcome(&TestRef::all_in(file)) == Some(TestOutcome::Failed)
    }

    pub fn has_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    pub fn covers(&self, test: &TestRef) -> bool {
        self.selections.iter().any(|selection| selection.covers(test))
    }

    /// What has yet to run of `wanted`.
    pub fn lacks(&self, wanted: &Selection) -> Selection {
        if let Selection::Only(tests) = wanted {
            return Selection::Only(tests.iter().filter(|test| !self.covers(test)).cloned().collect());
        }
        let includes_it = |known: &Selection| match (known, wanted) {
            (Selection::Except(left_out), Selection::Except(unwanted)) => left_out.is_subset(unwanted),
            _ => *known == Selection::All,
        };
        if self.selections.iter().any(includes_it) { Selection::Only(BTreeSet::new()) } else { wanted.clone() }
    }
}

impl Breakdown {
    pub fn failure(&self) -> Failure {
        match self {
            Self::Unknown(cause) => Failure::new(cause.clone()),
            Self::Unbuilt(failure) | Self::Failed(failure) => failure.clone(),
        }
    }
}

impl TestResult {
    pub fn failed(failure: Failure) -> Self {
        Self { outcome: TestOutcome::Failed, failure: Some(failure), is_example: false }
    }

    pub fn has_run(&self) -> bool {
        self.outcome != TestOutcome::Skipped
    }
}

impl Failure {
    pub fn new(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}
