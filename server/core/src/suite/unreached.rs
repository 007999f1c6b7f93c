//! Finds the edited tests that still pass, but no longer get to any of their assertions.

use super::edits::{Edits, in_words, is_case_of};
use super::lab::{Lab, Side, Variant};
use super::old_forms::OldForms;
use super::runs::{Runs, only};
use crate::basics::contract::TestRef;
use crate::lang::syntax::{Source, TestFacts};
use crate::proof::replay::Part;
use crate::stored::comparison::{Comparison, Objection, ObjectionKind};
use crate::stored::suite::{SuiteResult, TestOutcome};
use std::collections::BTreeSet;

/// With some runners, the first test to hit a trap ends the run, and the others need another.
const MOST_RUNS: usize = 4;

/// The side of the task's changes whose tests get the traps.
#[derive(Clone, Copy)]
enum Form<'a> {
    Old(&'a OldForms),
    New,
}

pub(super) fn examine<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    old_forms: &OldForms,
    found: &mut Comparison,
) -> Result<(), L::Error> {
    let mut edited = edited_to_bypass_assertions(edits);
    edited.retain(|test| !found.decided.contains(test) && !old_forms.unbuilt.contains_key(test));
    let unreached = with_outcome_past_traps(runs, edits, Form::New, edited, TestOutcome::Passed)?;
    for test in with_outcome_past_traps(runs, edits, Form::Old(old_forms), unreached, TestOutcome::Failed)? {
        let message = format!("{} passes without getting to any of its assertions", in_words(&test));
        let objection = Objection::new(ObjectionKind::Weakened, &test, edits.line_of(runs, &test), message);
        found.objections.push(Objection { source: edits.digest_of(&test), ..objection });
        found.decided.insert(test);
    }
    Ok(())
}

fn edited_to_bypass_assertions(edits: &Edits) -> BTreeSet<TestRef> {
    let mut edited = BTreeSet::new();
    for (path, tests) in edits.tests.iter().filter(|(_, tests)| tests.is_altered) {
        for old in tests.old_tests() {
            let Some(new) = tests.successor(&old.name) else { continue };
            if new.source != old.source
                && !may_check_elsewhere(old, new)
                && tests.file.after.may_bypass_assertions(&new.name)
            {
                edited.insert(TestRef { file: (*path).clone(), name: new.name.clone() });
            }
        }
    }
    edited
}

/// Traps go only before a test's own assertions, so they say nothing of those that it has moved into a helper.
fn may_check_elsewhere(old: &TestFacts, new: &TestFacts) -> bool {
    new.hands_over_more_than(old) || new.claims_through_helpers > old.claims_through_helpers
}

/// Of tests that pass, those that have this outcome with a trap before each of their assertions.
fn with_outcome_past_traps<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    form: Form,
    mut open: BTreeSet<TestRef>,
    wanted: TestOutcome,
) -> Result<BTreeSet<TestRef>, L::Error> {
    let untrapped = match form {
        Form::Old(old_forms) => &old_forms.result,
        Form::New => &runs.now,
    };
    open.retain(|test| outcome_of(untrapped, test) == Some(TestOutcome::Passed));
    let passing = untrapped.with_outcome(TestOutcome::Passed);
    let mut found = BTreeSet::new();
    for _ in 0..MOST_RUNS {
        if open.is_empty() {
            break;
        }
        let is_open = |case: &&TestRef| open.iter().any(|test| test.file == case.file && is_case_of(case, &test.name));
        let result = runs.run(Side::Trapped(&with_traps(edits, form, &open)), &only(passing.iter().filter(is_open)))?;
        let number_open = open.len();
        found.extend(open.iter().filter(|test| outcome_of(&result, test) == Some(wanted)).cloned());
        open.retain(|test| outcome_of(&result, test).is_none());
        if open.len() == number_open {
            break;
        }
    }
    Ok(found)
}

fn with_traps(edits: &Edits, form: Form, tests: &BTreeSet<TestRef>) -> Variant {
    let mut variant = match form {
        Form::Old(old_forms) => old_forms.variant.clone(),
        Form::New => Variant::new(),
    };
    for path in tests.iter().map(|test| &test.file).collect::<BTreeSet<_>>() {
        let old_text = match form {
            Form::Old(old_forms) => old_forms.text_of(edits, path),
            Form::New => None,
        };
        let source = Source::new(path, old_text.as_deref().unwrap_or(edits.tests[path].file.after.text()));
        let names: Vec<&str> = tests.iter().filter(|test| test.file == *path).map(|test| test.name.as_str()).collect();
        variant.insert(path.clone(), Part::Text(source.with_traps_before_assertions(&names)));
    }
    variant
}

/// A test has failed if any of its cases has, and otherwise has passed if any has.
fn outcome_of(result: &SuiteResult, test: &TestRef) -> Option<TestOutcome> {
    let has_a_case = |outcome: &TestOutcome| {
        result.in_file(&test.file).any(|(case, own)| own.outcome == *outcome && is_case_of(&case, &test.name))
    };
    [TestOutcome::Failed, TestOutcome::Passed].into_iter().find(has_a_case)
}
