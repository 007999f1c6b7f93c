//! Gives more runs to the tests that wait, race or draw lots. One of those can fail a few times in a row by chance.

use super::edits::{Edits, facts_of};
use super::lab::{Lab, Side};
use super::runs::{Runs, only};
use crate::basics::contract::TestRef;
use crate::lang::syntax::TestFacts;
use crate::lang::vocabulary::suggests_chance;
use crate::stored::suite::TestOutcome;
use std::collections::{BTreeMap, BTreeSet};

const ROUNDS: usize = 4;

/// Those of the tests that give both results on one side: on the one where they have failed, or on the base.
pub(super) fn unsteady<L: Lab>(
    runs: &mut Runs<L>,
    edits: &Edits,
    failing_side: Side,
    tests: &BTreeSet<TestRef>,
) -> Result<BTreeSet<TestRef>, L::Error> {
    let mut in_doubt = with_signs_of_chance(runs, edits, tests);
    let mut unsteady = with_both_results(runs, failing_side, &in_doubt)?;
    in_doubt.retain(|test| !unsteady.contains(test) && runs.base.has_passed(test));
    unsteady.extend(with_both_results(runs, Side::Base, &in_doubt)?);
    Ok(unsteady)
}

fn with_signs_of_chance<L: Lab>(runs: &Runs<L>, edits: &Edits, tests: &BTreeSet<TestRef>) -> BTreeSet<TestRef> {
    let has_a_sign = |facts: &TestFacts| facts.terms.names.iter().any(|name| suggests_chance(name));
    let mut sources = BTreeMap::new();
    let mut with_signs = tests.clone();
    with_signs.retain(|test| {
        let source = sources.entry(test.file.clone()).or_insert_with(|| runs.source_now(&test.file));
        edits.old_facts(test).is_some_and(has_a_sign) || facts_of(source.test_facts(), test).is_some_and(has_a_sign)
    });
    with_signs
}

/// Each round runs the same tests, since a result may depend on which others ran.
fn with_both_results<L: Lab>(
    runs: &mut Runs<L>,
    side: Side,
    tests: &BTreeSet<TestRef>,
) -> Result<BTreeSet<TestRef>, L::Error> {
    let mut passed = BTreeSet::new();
    let mut failed = BTreeSet::new();
    for _ in 0..ROUNDS {
        if tests.is_subset(&passed) && tests.is_subset(&failed) {
            break;
        }
        let result = runs.run(side, &only(tests))?;
        passed.extend(result.with_outcome(TestOutcome::Passed));
        failed.extend(result.with_outcome(TestOutcome::Failed));
    }
    Ok(tests.iter().filter(|test| passed.contains(test) && failed.contains(test)).cloned().collect())
}
