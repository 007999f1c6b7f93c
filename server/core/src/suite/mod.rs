//! What a task's change does to the project's tests as a whole, and whether its proofs really test that change.
//!
//! The rules here decide what to run and what each run shows. They reach the runs through a [`Lab`].

pub mod affected;

mod chance;
mod edits;
mod expectations;
mod fault_trials;

mod gaming;
mod lab;
mod lost_tests;
mod old_forms;
mod regressions;
mod runs;
mod shallow;
mod strength;
mod suspects;
#[cfg(test)]
mod tests;
mod unreached;

pub use edits::EditedFile;
pub use lab::{FaultBench, Lab, Notice, Side, Variant};

use crate::authored::config::Config;
use crate::basics::contract::{Contract, Proof, TestRef};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::project::Focus;
use crate::proof::red::{RedStatus, red_status};
use crate::runner::Selection;
use crate::stored::comparison::{Comparison, Listed, SuiteTally};
use crate::stored::record::{Receipt, Red};
use crate::stored::suite::{SuiteResult, TestOutcome};
use crate::survey::Survey;
use affected::{Affected, AffectedSuite};
use edits::Edits;
use old_forms::OldForms;
use runs::Runs;
use std::collections::BTreeSet;

/// All that a comparison is of.
pub struct Subject<'a> {
    pub config: &'a Config,
    pub survey: &'a Survey,
    pub files: &'a [EditedFile],
    /// A close has one, and a pull request one for each of its tasks.
    pub tasks: Vec<TaskProofs<'a>>,
    /// The tests that look weakened by their syntax.
    pub hinted: BTreeSet<TestRef>,
    pub extent: Extent,
}

#[derive(Default)]
pub struct TaskProofs<'a> {
    /// The tests that have to fail without the change.
    pub tests: BTreeSet<&'a TestRef>,
    /// Those of them that a person approved by name, and that may therefore change what a test expects.
    pub approved: BTreeSet<&'a TestRef>,
    /// The reds that count.
    pub reds: Vec<&'a Red>,
    pub files: BTreeSet<&'a RepoPath>,
}

/// Whether the suites that the config leaves for the pull-request check run too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    AsConfigured,
    Everything,
}

impl<'a> Subject<'a> {
    pub fn of_focus(
        focus: Focus<'a>,
        survey: &'a Survey,
        files: &'a [EditedFile],
        hinted: BTreeSet<TestRef>,
        extent: Extent,
    ) -> Self {
        let task = TaskProofs::of_focus(focus, survey);
        Self { config: focus.config, survey, files, tasks: vec![task], hinted, extent }
    }

    /// A comparison of this that has found nothing yet.
    pub fn blank_comparison(&self) -> Comparison {
        Comparison {
            fingerprint: self.survey.fingerprint.clone(),
            basis: basis(self.config, &self.tasks, self.survey),
            packages_digest: self.survey.packages_digest.clone(),
            ..Comparison::default()
        }
    }
}

pub fn compare<L: Lab>(lab: &mut L, subject: &Subject, affected: Affected) -> Result<Comparison, L::Error> {
    let mut found = subject.blank_comparison();

    for mut suite in affected.suites {
        if suite.runner.runs_suite_only_in_ci() && subject.extent == Extent::AsConfigured {
            found
                .account
                .not_run
                .push(format!("the whole suite of {suite}, which the config leaves for `ambit check --base`"));
            suite.selection =
                Selection::files(&Edits::of(subject.files, &SuiteResult::default()).files_with_changed_tests(&suite));
        }
        if !suite.selection.is_empty() {
            compare_suite(lab, subject, &suite, &mut found)?;
        }
    }
    if !affected.spared.is_empty() {
        found.account.not_run.push(format!("{}, which the change can't affect", list(&affected.spared)));
    }
    for task in &subject.tasks {
        found.objections.extend(gaming::objections(lab, subject, task));
        shallow::examine(lab, subject, task, &mut found)?;
    }
    found.objections.sort_by_key(|objection| objection.kind);
    Ok(found)
}

/// The latest comparison, if it is of the task as it now is.
pub fn fresh_comparison<'a>(focus: Focus<'a>, survey: &Survey) -> Option<&'a Comparison> {
    let comparison = focus.work.comparison.as_ref()?;
    if comparison.fingerprint != survey.fingerprint
        || comparison.basis != basis(focus.config, &[TaskProofs::of_focus(focus, survey)], survey)
    {
        return None;
    }
    Some(comparison)
}

/// Whether a close has to compare the suites. What failed is tried again, since the cause may be outside the code.
pub fn is_due(focus: Focus, survey: &Survey) -> bool {
    fresh_comparison(focus, survey).is_none_or(|comparison| {
        comparison.packages_digest != survey.packages_digest
            || comparison.objections.iter().any(|objection| !objection.kind.is_acceptable())
    })
}

impl<'a> TaskProofs<'a> {
    fn of_focus(focus: Focus<'a>, survey: &'a Survey) -> Self {
        let meant = new_tests_in(focus.contract).flat_map(|named| survey.tests_meant_by(named));
        let mut task = Self { tests: meant.collect(), approved: approved_tests_in(focus.contract), ..Self::default() };
        for test in &task.tests {
            if let RedStatus::Seen(red) = red_status(focus, test, survey) {
                task.reds.push(red);
            }
        }
        Self { files: survey.changes.keys().collect(), ..task }
    }

    pub fn of_receipt(receipt: &'a Receipt) -> Self {
        Self {
            tests: new_tests_in(&receipt.contract).collect(),
            approved: approved_tests_in(receipt.approved()),
            reds: receipt.work.reds.iter().collect(),
            files: receipt.work.changes.iter().map(|change| &change.path).collect(),
        }
    }
}

fn new_tests_in(contract: &Contract) -> impl Iterator<Item = &TestRef> {
    contract.proofs().filter_map(|proof| if let Proof::Test(test) = proof { Some(test) } else { None })
}

fn approved_tests_in(contract: &Contract) -> BTreeSet<&TestRef> {
    let is_agents_own = |test: &TestRef| contract.agents_own.proofs.contains(&Proof::Test(test.clone()));
    new_tests_in(contract).filter(|test| !test.is_whole_file() && !is_agents_own(test)).collect()
}

fn basis(config: &Config, tasks: &[TaskProofs], survey: &Survey) -> Digest {
    let proofs: Vec<_> = tasks.iter().map(|task| (&task.tests, task.reds.is_empty())).collect();
    let mut base = vec![];
    for (path, changed) in survey.changes.iter().filter(|(path, _)| !affected::is_documentation(path)) {
        base.push((path, &changed.change.before));
    }
    Digest::of(&(&config.runners, proofs, base))
}

fn compare_suite<L: Lab>(
    lab: &mut L,
    subject: &Subject,
    suite: &AffectedSuite,
    found: &mut Comparison,
) -> Result<(), L::Error> {
    let mut runs = Runs::begin(lab, suite)?;
    if !regressions::has_result(&mut runs, found)? {
        return Ok(());
    }
    let edits = &Edits::of(subject.files, &runs.now);
    let failed_before = regressions::examine(&mut runs, edits, found)?;
    if edits.may_switch_off_tests(&runs) && runs.ask_base(&suite.selection)?.is_some() {
        found.account.not_run.push(format!("{suite} without the change, to see which tests ran before"));
    }
    let old_forms = OldForms::run(&mut runs, edits)?;
    expectations::examine(&mut runs, subject, edits, &old_forms, found)?;
    lost_tests::examine(&mut runs, edits, &old_forms, found)?;
    unreached::examine(&mut runs, edits, &old_forms, found)?;
    strength::examine(&mut runs, subject, edits, &old_forms, found)?;
    found.account.suites.push(tally(&runs, subject, &failed_before));
    Ok(())
}

fn tally<L: Lab>(runs: &Runs<L>, subject: &Subject, failed_before: &BTreeSet<TestRef>) -> SuiteTally {
    let mut proofs = BTreeSet::new();
    for (test, lookup) in subject.survey.tests.iter().filter(|(test, _)| !test.is_whole_file()) {
        proofs.extend(lookup.found().map(|found| TestRef { file: test.file.clone(), name: found.path.join("::") }));
    }
    let proofs = Selection::Only(proofs);
    let others = |outcome| runs.now.with_outcome(outcome).iter().filter(|test| !proofs.covers(test)).count();
    SuiteTally {
        name: match runs.suite.selection {
            Selection::Only(_) => format!("{}, in the changed files", runs.suite),
            Selection::All | Selection::Except(_) => runs.suite.to_string(),
        },
        args: runs.suite.runner.suite_args().map(str::to_owned),
        passed: others(TestOutcome::Passed),
        skipped: others(TestOutcome::Skipped),
        failed: runs::innermost_failures(&runs.now).difference(failed_before).count(),
        failed_before: Listed::of(failed_before),
        flaky: Listed::of(&runs.now.with_outcome(TestOutcome::Flaky)),
    }
}
