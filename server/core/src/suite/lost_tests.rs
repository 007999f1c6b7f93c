//! Finds the tests that ran on the base and are still there, but no longer run.

use super::edits::{Edits, facts_of, in_words};
use super::lab::Lab;
use super::old_forms::OldForms;
use super::runs::{Runs, only};
use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::stored::comparison::{Comparison, Objection, ObjectionKind};
use crate::stored::suite::{SuiteResult, TestOutcome};
use crate::survey::FILES_LISTED;
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn examine<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    old_forms: &OldForms,
    found: &mut Comparison,
) -> Result<(), L::Error> {
    let skipped = skipped_on_a_condition(runs, edits);
    if runs.ask_base(&only(&skipped))?.is_some() {
        found
            .account
            .not_run
            .push(format!("the skipped tests of {} without the change, to see if they ran", runs.suite));
    }
    let mut silent: BTreeMap<RepoPath, BTreeSet<TestRef>> = BTreeMap::new();
    for (test, result) in runs.base.all().chain(old_forms.result.all()) {
        let is_asked_for = runs.suite.selection.covers(&test) && !test.is_whole_file() && !result.is_example;
        if is_asked_for && result.has_run() && !runs.now.has_run(&test) && !runs.now.has_stopped(&test.file) {
            silent.entry(test.file.clone()).or_default().insert(test);
        }
    }
    // A crash takes the tests after it along, and is reported by itself.
    let may_have_crashed = runs.now.breakdown.is_some()
        || found.objections.iter().any(|objection| objection.kind == ObjectionKind::Regression);
    let mut lost = BTreeMap::new();
    for (file, cases) in silent {
        lost.extend(lost_in_file(runs, edits, old_forms, &file, cases));
    }
    if may_have_crashed {
        lost.retain(|case, _| runs.now.get(case).is_some() || edits.changes_settings_of(runs.suite));
    }
    runs.ask_base_afresh(&only(lost.keys()))?;
    lost.retain(|case, _| runs.fresh_base.has_run(case));

    let mut by_test: BTreeMap<TestRef, TestRef> = BTreeMap::new();
    for (case, test) in lost {
        found.decided.insert(test.clone());
        let is_whole_file = !runs.now.in_file(&case.file).any(|(_, result)| result.has_run() && !result.is_example)
            && runs.base.in_file(&case.file).count() > 1;
        by_test.entry(if is_whole_file { TestRef::all_in(&case.file) } else { test }).or_insert(case);
    }
    for (test, case) in by_test.iter().take(FILES_LISTED) {
        let is_skipped = runs.now.get(case).is_some();
        let how = match (test.is_whole_file(), is_skipped) {
            (true, _) => "ran before the change, and no longer run".to_owned(),
            (false, _) if runs.runs_now(&test.file, &test.name) => format!("no longer runs its case `{}`", case.name),
            (false, true) => "ran before the change, and is now skipped, or expected to fail".to_owned(),
            (false, false) => "ran before the change, and no longer runs".to_owned(),
        };
        let objection = Objection::new(
            ObjectionKind::Weakened,
            test,
            edits.line_of(runs, test),
            format!("{} {how}", in_words(test)),
        );
        found.objections.push(Objection { source: edits.digest_of(test), ..objection });
    }
    Ok(())
}

/// The skipped tests that may have run on the base. One that its unchanged file always skips did not.
fn skipped_on_a_condition<L: Lab>(runs: &Runs<L>, edits: &Edits) -> BTreeSet<TestRef> {
    let mut skipped = runs.now.with_outcome(TestOutcome::Skipped);
    let files: BTreeSet<RepoPath> = skipped.iter().map(|test| test.file.clone()).collect();
    for file in files {
        let edited = edits.tests.get(&file);
        if edited.is_some_and(|tests| tests.file.change.before.is_none()) {
            skipped.retain(|test| test.file != file);
        } else if !edited.is_some_and(|tests| tests.is_altered) {
            let source = runs.source_now(&file);
            let is_always_skipped =
                |test: &TestRef| source.test_symbol(test).is_some_and(|symbol| source.is_always_skipped(symbol));
            skipped.retain(|test| test.file != file || !is_always_skipped(test));
        }
    }
    skipped
}

/// Of the cases that ran and no longer do, those that are switched off, each with its test as the file spells that.
/// A test that was taken out of its file is another matter: something else may have taken its place.
fn lost_in_file<L: Lab>(
    runs: &Runs<L>,
    edits: &Edits,
    old_forms: &OldForms,
    file: &RepoPath,
    cases: BTreeSet<TestRef>,
) -> Vec<(TestRef, TestRef)> {
    let edited = edits.tests.get(file);
    let is_altered = edited.is_some_and(|tests| tests.is_altered);
    let source = runs.source_now(file);
    let is_of_new_test = |case: &TestRef| {
        edited.is_some_and(|tests| {
            facts_of(tests.new_tests(), case).is_some() && facts_of(tests.old_tests(), case).is_none()
        })
    };
    let running = |result: &SuiteResult| {
        result
            .in_file(file)
            .filter(|(case, result)| result.has_run() && !result.is_example && !is_of_new_test(case))
            .count()
    };
    // A case's name may have a date or an address in it, and a table may come from the code, so only a loss in number
    // counts, and only where something may have switched the cases off.
    let has_fewer = running(&runs.now) < running(&runs.base).max(running(&old_forms.result));
    let is_switched_off = has_fewer
        && !is_altered
        && (edits.changes_settings_of(runs.suite) || running(&runs.now) == 0 || edits.has_changed_helpers());
    let mut lost = vec![];
    for case in cases {
        let facts = facts_of(source.test_facts(), &case);
        let is_skipped = runs.now.get(&case).is_some() || runs.now.get(&TestRef::all_in(file)).is_some();
        let is_silent_test = facts.is_some_and(|facts| !runs.runs_now(file, &facts.name));
        let is_deleted = edits.files.iter().any(|edited| edited.path == *file && edited.change.after.is_none());
        if is_skipped || is_silent_test || (is_switched_off && !is_deleted) {
            let test = TestRef { file: file.clone(), name: facts.map_or(&case.name, |facts| &facts.name).clone() };
            lost.push((case, test));
        }
    }
    lost
}
