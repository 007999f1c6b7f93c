//! Finds the tests that fail with the change, and sorts them: broken by it, failing before it, or flaky.

use super::chance::unsteady;
use super::edits::{Edits, in_words};
use super::lab::{Lab, Side, Variant};
use super::runs::{Runs, innermost_failures, only};
use crate::authored::yaml::quote;
use crate::basics::contract::TestRef;
use crate::basics::path::CONFIG;
use crate::runner::Selection;
use crate::stored::comparison::{Comparison, Objection, ObjectionKind};
use crate::stored::suite::{Breakdown, Failure, SuiteResult, TestOutcome};
use crate::survey::FILES_LISTED;
use std::collections::BTreeSet;

const MEND: &str = "Mend the code. If the new behaviour is wanted, change the test, which a person then accepts.";

/// What the base says of a test that fails with the change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Before {
    Passed,
    Failed,
    /// It is new, or was skipped.
    DidNotRun,
    /// It failed, but in another way, so perhaps only because it ran alone.
    FailedOtherwise,
    /// Its file or its suite did not get as far as to run it.
    Stopped,
}

/// Whether the run with the change says anything about single tests. If not, this adds the reason to `found`.
pub(super) fn has_result<L: Lab>(runs: &mut Runs<L>, found: &mut Comparison) -> Result<bool, L::Error> {
    let Some(breakdown) = runs.now.breakdown.clone() else { return Ok(true) };
    let suite = runs.suite;
    if is_due_to_change(runs, &breakdown)? {
        let how = if matches!(breakdown, Breakdown::Unbuilt(_)) { "does not build" } else { "fails as a whole" };
        let message = format!("The suite of {suite} runs without the change, and now {how}");
        let failure = breakdown.failure();
        let objection = about_suite(runs, ObjectionKind::Regression, message, failure.clone());
        found.objections.push(Objection {
            place: failure.places.first().cloned(),
            hint: Some(MEND.into()),
            ..objection
        });
        return Ok(false);
    }
    if runs.now.has_tests() && runs.fresh_base.has_tests() {
        found.account.not_run.push(format!("perhaps a part of {suite}, whose runner fails without the change too"));
        return Ok(true);
    }
    let message = format!("The suite of {suite} gave no result, so it is not known what else the change breaks");
    found.objections.push(about_suite(runs, ObjectionKind::Unknown, message, breakdown.failure()));
    Ok(false)
}

/// The base runs in a copy. If the change runs there too, the cause is the work tree's, as when a launcher is offline.
fn is_due_to_change<L: Lab>(runs: &mut Runs<L>, breakdown: &Breakdown) -> Result<bool, L::Error> {
    let selection = &runs.suite.selection;
    if matches!(breakdown, Breakdown::Unknown(_)) || runs.ask_base_afresh(selection)?.is_some() {
        return Ok(false);
    }
    if matches!(breakdown, Breakdown::Unbuilt(_)) || runs.now.has_tests() {
        return Ok(true);
    }
    Ok(runs.run(Side::Variant(&Variant::new()), selection)?.breakdown.is_some())
}

/// Adds the regressions to `found`, and returns the tests that failed before.
pub(super) fn examine<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    found: &mut Comparison,
) -> Result<BTreeSet<TestRef>, L::Error> {
    let mut failing = innermost_failures(&runs.now);
    let mut failed_before: BTreeSet<TestRef> =
        failing.extract_if(.., |test| fails_alike(&runs.now, &runs.base, test)).collect();
    let passed_earlier: BTreeSet<TestRef> = failing.iter().filter(|test| runs.base.has_passed(test)).cloned().collect();
    let breakdown = runs.ask_base_afresh(&only(&failing))?;
    let with_verdict = |runs: &Runs<L>, wanted: Before| -> BTreeSet<TestRef> {
        failing.iter().filter(|test| before(runs, test) == wanted).cloned().collect()
    };
    let mut stopped = with_verdict(runs, Before::Stopped);
    if !stopped.is_empty() && (matches!(breakdown, Some(Breakdown::Unknown(_))) || !copy_can_run(runs, &stopped)?) {
        let test = stopped.first().expect("there is one");
        let message = format!("{test} fails, and a scratch copy can't show whether it did without the change");
        let cause = breakdown
            .map(|breakdown| breakdown.failure())
            .or_else(|| runs.base.failure(&TestRef::all_in(&test.file)).cloned());
        found.objections.push(about_suite(runs, ObjectionKind::Unknown, message, cause.unwrap_or_default()));
    } else {
        stopped.clear();
    }
    let mut doubtful = with_verdict(runs, Before::FailedOtherwise);
    doubtful.retain(|test| !passed_earlier.contains(test));
    if !doubtful.is_empty() {
        runs.ask_base_afresh(&runs.suite.selection.clone())?;
    }
    let mut suspects = with_verdict(runs, Before::Passed);
    suspects.extend(with_verdict(runs, Before::FailedOtherwise).intersection(&passed_earlier).cloned());
    let newcomers = without_renamed(runs, edits, with_verdict(runs, Before::DidNotRun))?;
    suspects.extend(newcomers.iter().cloned());
    failed_before.extend(failing.difference(&suspects).filter(|test| !stopped.contains(test)).cloned());

    for test in confirm(runs, edits, suspects, &mut failed_before)?.iter().take(FILES_LISTED) {
        let is_new = newcomers.contains(test);
        let how = match (test.is_whole_file(), is_new) {
            (true, true) => "are new, and do not build or load",
            (true, false) => "run without the change, and now do not build or load",
            (false, true) => "did not run before the change, and fails",
            (false, false) => "passes without the change, and now fails",
        };
        let message = format!("{} {how}", in_words(test));
        let objection = Objection::new(ObjectionKind::Regression, test, edits.line_of(runs, test), message);
        let hint = if is_new { "Make it pass." } else { MEND };
        found.objections.push(Objection {
            failure: runs.now.failure(test).cloned(),
            hint: Some(hint.into()),
            ..objection
        });
    }
    Ok(failed_before)
}

fn before<L: Lab>(runs: &Runs<L>, test: &TestRef) -> Before {
    let base = &runs.fresh_base;
    match base.outcome(test) {
        Some(TestOutcome::Passed | TestOutcome::Flaky) => Before::Passed,
        Some(TestOutcome::Failed) if test.is_whole_file() || fails_alike(&runs.now, base, test) => Before::Failed,
        Some(TestOutcome::Failed) => Before::FailedOtherwise,
        Some(TestOutcome::Skipped) => Before::DidNotRun,
        None if base.has_stopped(&test.file) || !base.covers(test) => Before::Stopped,
        None if test.is_whole_file() && base.in_file(&test.file).any(|(_, result)| result.has_run()) => Before::Passed,
        None => Before::DidNotRun,
    }
}

fn fails_alike(now: &SuiteResult, base: &SuiteResult, test: &TestRef) -> bool {
    base.outcome(test) == Some(TestOutcome::Failed) && assertion(now, test) == assertion(base, test)
}

fn assertion<'a>(result: &'a SuiteResult, test: &TestRef) -> Option<&'a String> {
    result.failure(test)?.assertion.as_ref()
}

/// Whether it is the base's code that keeps these tests from running in a copy, and not the copy itself.
fn copy_can_run<L: Lab>(runs: &mut Runs<L>, tests: &BTreeSet<TestRef>) -> Result<bool, L::Error> {
    let control = runs.run(Side::Variant(&Variant::new()), &only(tests))?;
    Ok(tests.iter().all(|test| control.has_run(test)))
}

/// Leaves out each test that fails just as one of the base did which is gone: it has only another name or place. So
/// with a new file that is stopped by what stopped an older one.
fn without_renamed<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    mut newcomers: BTreeSet<TestRef>,
) -> Result<BTreeSet<TestRef>, L::Error> {
    if newcomers.is_empty() {
        return Ok(newcomers);
    }
    let altered = edits.tests.iter().filter(|(path, tests)| tests.is_altered && runs.suite.holds(path));
    runs.ask_base(&Selection::files(altered.map(|(path, _)| *path).chain(newcomers.iter().map(|test| &test.file))))?;
    let mut gone = innermost_failures(&runs.base);
    gone.retain(|old| runs.now.get(old).is_none() || old.is_whole_file());
    newcomers.retain(|new| !gone.iter().any(|old| assertion(&runs.base, old) == assertion(&runs.now, new)));
    Ok(newcomers)
}

/// Runs the suspects again, and returns those that go on failing. One that passes alone each time may have been broken
/// by another test, so then the whole suite has the last word.
fn confirm<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    mut suspects: BTreeSet<TestRef>,
    failed_before: &mut BTreeSet<TestRef>,
) -> Result<BTreeSet<TestRef>, L::Error> {
    if suspects.is_empty() {
        return Ok(suspects);
    }
    let passes = |result: &SuiteResult, test: &TestRef| {
        let has_loaded =
            test.is_whole_file() && !result.has_stopped(&test.file) && result.in_file(&test.file).next().is_some();
        has_loaded || result.has_passed(test)
    };
    let first = runs.run(Side::Now, &only(&suspects))?;
    let second = runs.run(Side::Now, &only(&suspects))?;
    let mut flaky: BTreeSet<TestRef> =
        suspects.extract_if(.., |test| passes(&first, test) != passes(&second, test)).collect();
    let pass_alone: BTreeSet<TestRef> = suspects.iter().filter(|test| passes(&first, test)).cloned().collect();
    if !pass_alone.is_empty() {
        let whole = runs.run(Side::Now, &runs.suite.selection)?;
        flaky.extend(suspects.extract_if(.., |test| pass_alone.contains(test) && passes(&whole, test)));
        if !pass_alone.is_disjoint(&suspects) {
            runs.ask_base_afresh(&runs.suite.selection.clone())?;
            failed_before.extend(suspects.extract_if(.., |test| {
                pass_alone.contains(test) && runs.base.outcome(test) == Some(TestOutcome::Failed)
            }));
        }
        runs.now.fill_from(whole);
    }
    flaky.extend(unsteady(runs, edits, Side::Now, &suspects)?);
    suspects.retain(|test| !flaky.contains(test));
    for test in &flaky {
        for part in test.holders().chain([test.clone()]) {
            runs.now.set_outcome(&part, TestOutcome::Flaky);
        }
    }
    runs.now.fill_from(first);
    runs.now.fill_from(second);
    runs.keep_now()?;
    Ok(suspects)
}

fn about_suite<L: Lab>(runs: &Runs<L>, kind: ObjectionKind, message: String, failure: Failure) -> Objection {
    let runner = &runs.suite.runner;
    let example =
        runner.kind.runner().example_of_suite().map(|args| format!("`suite: {}` to run a part, ", quote(args)));
    let hint = format!(
        "Mend that. Or add a line to the {} runner in {CONFIG}, and have a person approve it: {}`suite: ci` to leave it \
         for `ambit check --base`, or `timeout: 3600` to wait longer.",
        runner.kind.name(),
        example.unwrap_or_default()
    );
    let objection = Objection::new(kind, &TestRef::all_in(&runs.suite.dir), 1, message);
    Objection { place: None, hint: Some(hint), failure: Some(failure), ..objection }
}
