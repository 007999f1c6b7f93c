//! The order in which to run the tests that reach a fault, so that one that notices it comes early.

use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::runner::probing::Unit;
use crate::stored::suite::{SuiteResult, TestOutcome};
use crate::survey::Survey;
use std::collections::BTreeSet;

/// Tests that are quicker than this keep their order, in which they share their set-up.
const QUICK_SECONDS: f64 = 0.02;

/// `sharp` are the units that have noticed faults, with the latest last.
pub fn likeliest_first(units: &mut [&Unit], sharp: &[String], survey: &Survey) {
    units.sort_by_cached_key(|unit| {
        let since_it_noticed = sharp.iter().rev().position(|id| *id == unit.id).unwrap_or(usize::MAX);
        let is_older_than_change = !survey.changes.contains_key(&unit.file);
        let slowness = (unit.seconds / QUICK_SECONDS).max(1.0).log(4.0).ceil() as u32;
        (since_it_noticed, is_older_than_change, slowness)
    });
}

/// The tests that pass, and whose names are on lines that the change wrote. `read` gives a file's text.
pub fn written_tests(
    baseline: &SuiteResult,
    survey: &Survey,
    read: impl Fn(&RepoPath) -> Option<String>,
) -> BTreeSet<TestRef> {
    let mut tests = BTreeSet::new();
    for (path, judged) in survey.changes.iter().filter(|(path, _)| baseline.in_file(path).next().is_some()) {
        let Some(written) = &judged.lines else { continue };
        let text = read(path).unwrap_or_default();
        let lines = text.lines().zip(1..).filter(|(_, line)| written.iter().any(|lines| lines.contains(*line)));
        let words: BTreeSet<&str> =
            lines.flat_map(|(line, _)| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')).collect();
        for (test, result) in baseline.in_file(path) {
            let own_name = test.name.rsplit("::").next().unwrap_or_default();
            if result.outcome == TestOutcome::Passed && !result.is_example && words.contains(own_name) {
                tests.insert(test);
            }
        }
    }
    tests
}
