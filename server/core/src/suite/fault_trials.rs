//! Tries a known list of faults again, on the tests as they are now or as they were written before.

use super::affected::AffectedSuite;
use super::edits::is_case_of;
use super::lab::{Lab, Notice, Variant};
use super::old_forms::OldForms;
use super::runs::Runs;
use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Fault;
use crate::runner::Selection;
use crate::stored::suite::SuiteResult;
use std::collections::BTreeSet;

/// How many more times a test has to notice a fault before that counts against a change.
const REPEATS: usize = 4;

/// One fault, as found in the copy with the earlier tests and in the work tree. The two differ in a file that has tests
/// as well as code.
pub(super) struct Trial {
    pub path: RepoPath,
    pub among_old: Fault,
    pub among_new: Fault,
}

pub(super) fn notices_now<L: Lab>(
    runs: &mut Runs<L>,
    suite: &AffectedSuite,
    trials: &[&Trial],
) -> Result<Vec<Notice>, L::Error> {
    if trials.is_empty() {
        return Ok(vec![]);
    }
    let faults: Vec<_> = trials.iter().map(|trial| (trial.path.clone(), trial.among_new.clone())).collect();
    runs.lab.probe(suite, &Variant::new(), &paths_of(trials), |bench| bench.try_faults(&faults))
}

pub(super) fn notices_before<L: Lab>(
    runs: &mut Runs<L>,
    old_forms: &OldForms,
    suite: &AffectedSuite,
    trials: &[&Trial],
) -> Result<Vec<Notice>, L::Error> {
    runs.lab.probe(suite, &old_forms.variant, &paths_of(trials), |bench| bench.try_faults(&old_faults(trials)))
}

/// Whether these earlier tests notice each fault time after time. A test that fails by chance seems to notice whichever
/// fault is in when it does.
pub(super) fn are_always_noticed_before<L: Lab>(
    runs: &mut Runs<L>,
    old_forms: &OldForms,
    suite: &AffectedSuite,
    trials: &[&Trial],
) -> Result<Vec<bool>, L::Error> {
    let mut answers = vec![true; trials.len()];
    if trials.is_empty() {
        return Ok(answers);
    }
    let faults = old_faults(trials);
    runs.lab.probe(suite, &old_forms.variant, &paths_of(trials), |bench| {
        for _ in 0..REPEATS {
            for (answer, notice) in answers.iter_mut().zip(bench.try_faults(&faults)?) {
                *answer &= matches!(notice, Notice::By(_));
            }
            if !answers.contains(&true) {
                break;
            }
        }
        Ok(answers)
    })
}

/// Selects the cases that a run had of one test.
pub(super) fn alone<L: Lab>(runs: &Runs<L>, result: &SuiteResult, test: &TestRef) -> AffectedSuite {
    let cases = result.in_file(&test.file).map(|(case, _)| case).filter(|case| is_case_of(case, &test.name));
    AffectedSuite { selection: Selection::Only(cases.collect()), ..runs.suite.clone() }
}

fn old_faults(trials: &[&Trial]) -> Vec<(RepoPath, Fault)> {
    trials.iter().map(|trial| (trial.path.clone(), trial.among_old.clone())).collect()
}

fn paths_of(trials: &[&Trial]) -> Vec<RepoPath> {
    let paths: BTreeSet<&RepoPath> = trials.iter().map(|trial| &trial.path).collect();
    paths.into_iter().cloned().collect()
}
