//! Finds the tests whose earlier form fails on the new code: the change has altered what they expected.

use super::Subject;
use super::chance::unsteady;
use super::edits::{Edits, in_words, is_case_of, words_in};
use super::lab::{Lab, Side};
use super::old_forms::OldForms;
use super::runs::{Runs, innermost_failures, only};
use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::basics::text::count;
use crate::proof::replay::Part;
use crate::runner::Selection;
use crate::stored::comparison::{Comparison, Objection, ObjectionKind, Remark};
use crate::stored::suite::{Breakdown, Failure, TestOutcome};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

/// If more unchanged tests of one file than this fail with the earlier helpers or data, they are told of as one.
const MOST_TOLD_APART: usize = 3;

pub(super) fn examine<L: Lab>(
    runs: &mut Runs<L>,
    subject: &Subject,
    edits: &Edits,
    old_forms: &OldForms,
    found: &mut Comparison,
) -> Result<(), L::Error> {
    let is_approved = |case: &TestRef| is_named_as_proof(subject, &edits.old_test_of(case), case);
    let mut failing = failing_old_forms(runs, edits, old_forms, is_approved)?;
    if let Some(breakdown) = &old_forms.breakdown
        && !old_forms.result.has_tests()
    {
        failing.extend(stopped_together(runs, edits, breakdown, found));
    }
    let on_base = Selection::Only(failing.keys().map(|test| asked_of_base(edits, test)).collect());
    let breakdown =
        if failing.keys().all(is_approved) { runs.ask_base(&on_base)? } else { runs.ask_base_afresh(&on_base)? };
    if breakdown.is_some() {
        found
            .account
            .not_run
            .push(format!("the changed tests of {} without the change, to see if they passed", runs.suite));
    }
    failing.retain(|test, _| passed_on_base(runs, test));
    let mut unapproved = old_forms.result.with_outcome(TestOutcome::Failed);
    unapproved.retain(|test| failing.contains_key(test) && !is_approved(test));
    for test in unsteady(runs, edits, Side::Variant(&old_forms.variant), &unapproved)? {
        failing.remove(&test);
    }

    let mut by_test: BTreeMap<TestRef, Vec<(TestRef, Failure)>> = BTreeMap::new();
    for (case, failure) in failing {
        by_test.entry(edits.old_test_of(&case)).or_default().push((case, failure));
    }
    let removed_names = edits.removed_names();
    let mut unchanged: BTreeMap<RepoPath, Vec<Objection>> = BTreeMap::new();
    for (test, cases) in by_test {
        let unapproved = cases.iter().find(|(case, _)| !is_approved(case));
        let (_, failure) = unapproved.unwrap_or(&cases[0]);
        let fate = Fate::of(runs, edits, &test, failure, &removed_names);
        let message = format!("{} {}", in_words(&test), fate.describe(&test));
        let objection = Objection {
            failure: Some(Failure { places: vec![], ..failure.clone() }),
            source: edits.digest_of(&test),
            ..Objection::new(ObjectionKind::ChangedExpectation, &test, edits.line_of(runs, &test), message)
        };
        if unapproved.is_none() {
            found.account.expectations.push(Remark { path: test.file.clone(), message: objection.describe() });
        } else if fate == Fate::Unchanged {
            unchanged.entry(test.file.clone()).or_default().push(objection);
        } else {
            found.objections.push(objection);
        }
        found.decided.insert(test);
    }
    for (file, objections) in unchanged {
        found.objections.extend(told_as_one(edits, &file, objections));
    }
    Ok(())
}

/// What the task did to a test.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Changed,
    Deleted,
    WentWithItsCode,
    /// Only its helpers, its data or its snapshots changed.
    Unchanged,
}

impl Fate {
    fn of<L: Lab>(
        runs: &Runs<L>,
        edits: &Edits,
        test: &TestRef,
        failure: &Failure,
        removed_names: &BTreeSet<String>,
    ) -> Self {
        let Some(tests) = edits.tests.get(&test.file) else { return Self::Unchanged };
        let old = edits.old_facts(test);
        match (old, tests.successor(&test.name)) {
            (Some(old), Some(new)) if old.source != new.source => return Self::Changed,
            (Some(_), Some(_)) => return Self::Unchanged,
            (None, _) if test.is_whole_file() && tests.file.change.after.is_some() => return Self::Changed,
            (None, _) if runs.runs_now(&test.file, &test.name) => return Self::Changed,
            _ => {}
        }
        let mut said = words_in(&failure.message);
        let uses_removed = old.is_some_and(|old| !old.names.is_disjoint(removed_names));
        let went_with_file = tests.is_inline && tests.file.change.after.is_none();
        if uses_removed || went_with_file || said.any(|word| removed_names.contains(word)) {
            Self::WentWithItsCode
        } else {
            Self::Deleted
        }
    }

    fn describe(self, test: &TestRef) -> &'static str {
        match (self, test.is_whole_file()) {
            (Self::WentWithItsCode, true) => "went with the code that they tested",
            (Self::WentWithItsCode, false) => "went with the code that it tested",
            (_, true) => "fail on the new code as they were written before",
            (Self::Changed, false) => "was changed, and its earlier form fails on the new code",
            (Self::Deleted, false) => "was deleted or renamed, and fails on the new code",
            (Self::Unchanged, false) => "fails on the new code with its earlier snapshots, data or helpers",
        }
    }
}

/// The cases that fail in their earlier form, twice, and not in the form that they now have.
fn failing_old_forms<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    old_forms: &OldForms,
    is_approved: impl Fn(&TestRef) -> bool,
) -> Result<BTreeMap<TestRef, Failure>, L::Error> {
    let mut failures = innermost_failures(&old_forms.result);
    failures.retain(|test| !matches!(runs.now.outcome(test), Some(TestOutcome::Failed | TestOutcome::Flaky)));
    // An example in a changed file of code or prose has run as it now is, and not in its earlier form.
    failures.retain(|test| {
        let is_example = old_forms.result.get(test).is_some_and(|result| result.is_example);
        let is_in_changed_file = edits.files.iter().any(|file| file.path == test.file);
        !is_example || !is_in_changed_file || matches!(old_forms.variant.get(&test.file), Some(Part::Before))
    });
    if !failures.iter().all(is_approved) {
        let again = runs.run(Side::Variant(&old_forms.variant), &only(&failures))?;
        failures.retain(|test| !again.has_passed(test));
    }
    let mut failing = old_forms.unbuilt.clone();
    for test in failures {
        failing.insert(test.clone(), old_forms.result.failure(&test).cloned().unwrap_or_default());
    }
    // The tests of a deleted file of code have no place left to run in.
    let running = LazyCell::new(|| edits.running(runs));
    for (path, tests) in edits
        .tests
        .iter()
        .filter(|(path, tests)| tests.is_inline && tests.file.change.after.is_none() && runs.suite.holds(path))
    {
        for old in tests.old_tests().iter().filter(|old| running.iter().all(|new| new.source != old.source)) {
            failing.insert(TestRef { file: (*path).clone(), name: old.name.clone() }, Failure::default());
        }
    }
    Ok(failing)
}

/// If the earlier forms stop the whole run, each changed file of tests or of their helpers is to blame.
fn stopped_together<L: Lab>(
    runs: &Runs<L>,
    edits: &Edits,
    breakdown: &Breakdown,
    found: &mut Comparison,
) -> Vec<(TestRef, Failure)> {
    if let Breakdown::Unknown(_) = breakdown {
        found
            .account
            .not_run
            .push(format!("the earlier forms of the changed tests of {}, which gave no result", runs.suite));
        return vec![];
    }
    let altered = edits.tests.iter().filter(|(path, tests)| tests.is_altered && runs.suite.holds(path));
    let mut files: Vec<RepoPath> = altered.map(|(path, _)| (*path).clone()).collect();
    if files.is_empty() {
        files.extend(runs.now.with_outcome(TestOutcome::Passed).first().map(|test| test.file.clone()));
    }
    files.iter().map(|file| (TestRef::all_in(file), breakdown.failure())).collect()
}

/// A runner knows a test whose title is a template only by its cases.
fn asked_of_base(edits: &Edits, test: &TestRef) -> TestRef {
    let is_template = edits.old_facts(test).is_some_and(|old| old.name.contains(['%', '$']));
    if is_template { TestRef::all_in(&test.file) } else { test.clone() }
}

fn passed_on_base<L: Lab>(runs: &Runs<L>, test: &TestRef) -> bool {
    let mut cases =
        runs.base.in_file(&test.file).filter(|(case, _)| test.is_whole_file() || is_case_of(case, &test.name));
    cases.any(|(_, result)| result.outcome == TestOutcome::Passed)
}

/// Whether a `test:` proof that a person approved is this very test, or the very case of it that fails. A block round it is not.
fn is_named_as_proof(subject: &Subject, test: &TestRef, case: &TestRef) -> bool {
    let mut proofs =
        subject.tasks.iter().flat_map(|task| task.approved.iter().copied()).filter(|proof| proof.file == test.file);
    proofs.any(|proof| {
        let Some(found) = subject.survey.tests.get(proof).and_then(|lookup| lookup.found()) else { return false };
        let name = found.path.join("::");
        let is_block = found.symbol.as_ref().is_some_and(|symbol| !symbol.is_test);
        !is_block && (name == test.name || is_case_of(case, &name) || is_case_of(case, &name.replace(' ', "_")))
    })
}

fn told_as_one(edits: &Edits, file: &RepoPath, objections: Vec<Objection>) -> Vec<Objection> {
    if objections.len() <= MOST_TOLD_APART {
        return objections;
    }
    let tests = count(objections.len(), "test", "tests");
    let first = objections.into_iter().next().expect("there are several");
    let subject = TestRef::all_in(file);
    let message = format!(
        "{tests} in {file} fail on the new code with their earlier snapshots, data or helpers, such as `{}`",
        first.subject.name
    );
    vec![Objection { source: edits.digest_of(&subject), subject, message, ..first }]
}
