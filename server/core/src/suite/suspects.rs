//! Picks the older tests that a task may have made weaker, so that faults are tried on just those.

use super::Subject;
use super::edits::{EditedTests, Edits, facts_of, is_case_of, words_in};
use super::lab::Lab;
use super::old_forms::OldForms;
use super::runs::Runs;
use crate::basics::contract::TestRef;
use crate::lang::syntax::{TestFacts, only_extends_test};
use crate::stored::comparison::Comparison;
use crate::stored::suite::TestOutcome;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

/// Each test, with the names that its earlier form uses.
pub(super) type Suspects = BTreeMap<TestRef, BTreeSet<String>>;

/// The earlier tests that pass on the new code, and that may now check less: they, or their helpers, are gone or edited.
pub(super) fn suspects<L: Lab>(
    runs: &Runs<L>,
    subject: &Subject,
    edits: &Edits,
    old_forms: &OldForms,
    found: &Comparison,
) -> Suspects {
    let passed = old_forms.result.with_outcome(TestOutcome::Passed);
    let running = LazyCell::new(|| edits.running(runs));
    let edited_helpers = edited_helpers(edits);
    let mut suspects = Suspects::new();
    for path in passed.iter().map(|case| &case.file).collect::<BTreeSet<_>>() {
        let edited = edits.tests.get(path).filter(|tests| tests.is_altered);
        if edited.is_none() && edited_helpers.is_empty() {
            continue;
        }
        let source = match edited {
            Some(tests) => tests.test_side(&tests.file.before),
            None => runs.source_now(path),
        };
        let has_edited_helpers = edited.is_some_and(|tests| !tests.only_extends_helpers());
        let spelt = edited.map_or_else(|| source.test_facts(), |tests| tests.old_tests());
        for (case, old) in passed.iter().filter(|case| case.file == *path).flat_map(|case| origins_of(spelt, case)) {
            let test = TestRef { file: path.clone(), name: old.map_or(&case.name, |old| &old.name).clone() };
            let is_example = old_forms.result.get(case).is_some_and(|result| result.is_example);
            if is_example
                || suspects.contains_key(&test)
                || found.decided.contains(&test)
                || old_forms.unbuilt.contains_key(&test)
            {
                continue;
            }
            let names =
                old.map_or_else(|| words_in(source.text()).map(str::to_owned).collect(), |old| old.names.clone());
            let is_hinted = subject.hinted.contains(&test) || subject.hinted.contains(&TestRef::all_in(path));
            let is_edited = edited.zip(old).is_some_and(|(tests, old)| !lives_on(runs, tests, old, &running));
            if is_hinted || is_edited || has_edited_helpers || !names.is_disjoint(&edited_helpers) {
                suspects.insert(test, names);
            }
        }
    }
    suspects
}

/// The test that a case is of. Where titles are computed, it may be of any of several.
fn origins_of<'a>(spelt: &'a [TestFacts], case: &'a TestRef) -> Vec<(&'a TestRef, Option<&'a TestFacts>)> {
    match facts_of(spelt, case) {
        Some(likeliest) if likeliest.name.contains("${") => {
            spelt.iter().filter(|old| is_case_of(case, &old.name)).map(|old| (case, Some(old))).collect()
        }
        only => vec![(case, only)],
    }
}

fn lives_on<L: Lab>(runs: &Runs<L>, tests: &EditedTests, old: &TestFacts, running: &[&TestFacts]) -> bool {
    let file = tests.file;
    let is_extended = |new: &TestFacts| only_extends_test(file.before.slice(&old.bytes), file.after.slice(&new.bytes));
    running.iter().any(|new| new.source == old.source || new.body == old.body)
        || (tests.successor(&old.name).is_some_and(is_extended) && runs.runs_now(&file.path, &old.name))
}

/// The names of the functions that the task edited in the files of helpers.
fn edited_helpers(edits: &Edits) -> BTreeSet<String> {
    let without_tests = edits
        .tests
        .values()
        .filter(|tests| !tests.is_inline && !tests.file.before.has_tests() && tests.old_tests().is_empty())
        .map(|tests| tests.file);
    let files = edits.support.iter().copied().chain(without_tests);
    files
        .flat_map(|file| file.before.changed_functions(&file.after))
        .map(|function| own_name(&function.name).to_owned())
        .collect()
}

pub(super) fn own_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}
