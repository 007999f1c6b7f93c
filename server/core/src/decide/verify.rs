//! Which checks to run, in which batches, and what is still wrong afterwards.

use crate::authored::config::{Config, Gate, Runner};
use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::list;
use crate::lang::syntax::{FoundTest, TestLookup};
use crate::problem::{Code, Problem, Refusal};
use crate::project::{Focus, Project};
use crate::proof::evidence::{CheckEvidence, Evidence, criteria_status};
use crate::proof::gates::gates_due_for_focus;
use crate::status::{config_change, contract_change, criterion_problems, suspension_problem};
use crate::stored::journal::{Check, CheckResult, ErrorCause};
use crate::survey::Survey;
use crate::verdict::NO_SUCH_TEST;
use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, slice};

/// Checks that share one run.
#[derive(Clone, Debug, PartialEq)]
pub enum Batch {
    Gate(String, Gate),
    /// The runner is absent when the config has none for the tests' files.
    Tests(Option<Runner>, Vec<TestRef>),
    Run(String),
}

impl Batch {
    pub fn is_gate(&self) -> bool {
        matches!(self, Self::Gate(..))
    }

    pub fn checks(&self) -> Vec<Check> {
        match self {
            Self::Gate(name, _) => vec![Check::Gate(name.clone())],
            Self::Tests(_, tests) => tests.iter().cloned().map(Check::Test).collect(),
            Self::Run(command) => vec![Check::Run(command.clone())],
        }
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gate(name, _) => write!(f, "gate {name}"),
            Self::Tests(_, tests) => f.write_str(&list(tests.iter().map(TestRef::short_name))),
            Self::Run(command) => write!(f, "`{command}`"),
        }
    }
}

/// The proofs of one criterion, or of all of them if none is named.
pub fn checks_to_verify(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    criterion: Option<&str>,
) -> Result<BTreeSet<Check>, Refusal> {
    if let Some(problem) = suspension_problem(project, focus, survey) {
        return Err(problem.into());
    }
    let criteria = match criterion {
        Some(id) => slice::from_ref(find_criterion(focus, id)?),
        None => focus.contract.criteria.as_slice(),
    };
    Ok(criteria.iter().flat_map(|criterion| &criterion.proofs).flat_map(|proof| survey.checks_of(proof)).collect())
}

/// Each proof and gate that has no fresh pass.
pub fn checks_to_close(project: &Project, focus: Focus, survey: &Survey) -> Result<BTreeSet<Check>, Refusal> {
    let mut checks = checks_to_verify(project, focus, survey, None)?;
    checks.extend(gates_due_for_focus(focus, survey));
    checks.retain(|check| CheckEvidence::of(focus, check, survey).evidence != Evidence::Passed);
    Ok(checks)
}

/// What still does not hold of the criteria that were verified. A manual one counts only if it is named.
pub fn verify_problems(project: &Project, focus: Focus, survey: &Survey, criterion: Option<&str>) -> Vec<Problem> {
    let mut problems = vec![];
    for mut status in criteria_status(focus, survey) {
        match criterion {
            Some(id) if status.id.eq_ignore_ascii_case(id.trim()) => {}
            Some(_) => continue,
            None => status.proofs.retain(|proof| proof.proof != Proof::Manual),
        }
        problems.extend(criterion_problems(project, focus, &status));
    }
    if problems.is_empty() {
        return problems;
    }
    // The user may have edited the task or the config to mend them, which has no effect until it is approved.
    if let Some(problem) = contract_change(project, focus.id) {
        problems.push(problem);
    }
    if let Some(problem) = config_change(project) {
        problems.push(problem);
    }
    problems
}

/// Gates come first: one that rewrites files would make every earlier result stale.
pub fn batches(config: &Config, checks: BTreeSet<Check>) -> Vec<Batch> {
    let mut gates = vec![];
    let mut tests_by_runner: BTreeMap<Option<Runner>, Vec<TestRef>> = BTreeMap::new();
    let mut runs = vec![];
    for check in checks {
        match check {
            Check::Gate(name) => {
                if let Some(gate) = config.gates.get(&name) {
                    gates.push(Batch::Gate(name, gate.clone()));
                }
            }
            Check::Test(test) => tests_by_runner.entry(config.runner_for(&test.file).cloned()).or_default().push(test),
            Check::Run(command) => runs.push(Batch::Run(command)),
            Check::Suite(_) => {}
        }
    }
    let tests = tests_by_runner.into_iter().map(|(runner, tests)| Batch::Tests(runner, tests));
    gates.into_iter().chain(tests).chain(runs).collect()
}

/// The test to run, or what is already known to be wrong with its name.
pub fn runnable<'a>(
    test: &TestRef,
    lookup: &'a TestLookup,
    runner: Option<&Runner>,
) -> Result<&'a FoundTest, CheckResult> {
    let file = &test.file;
    let message = match lookup {
        TestLookup::Found(found) if runner.is_some() => return Ok(found),
        TestLookup::Found(_) => format!("no runner serves {file}. Add one to `runners` in {CONFIG}, and approve that."),
        TestLookup::NoFile => {
            let message = format!("{NO_SUCH_TEST}, because the file {file} does not exist.");
            return Err(CheckResult::error_of(ErrorCause::NoSuchTest, message));
        }
        TestLookup::Ignored => format!("git ignores {file}, so it can't be evidence. Track it with `git add -f`."),
        TestLookup::Ambiguous(names) => format!("that name fits several tests: {}. Give the whole name.", list(names)),
    };
    Err(CheckResult::error(message))
}

/// Proofs run on what is on disk, so they say nothing about an editor's unsaved text.
pub fn unsaved_problem(path: &RepoPath) -> Problem {
    Problem::new(Code::UnsavedEdits, format!("{path} has unsaved edits, and Ambit goes by what is on disk."))
        .in_file(path)
        .hint("Save it, then try again.")
}

pub(super) fn find_criterion<'a>(focus: Focus<'a>, id: &str) -> Result<&'a Criterion, Refusal> {
    if let Some(criterion) = focus.contract.criterion(id) {
        return Ok(criterion);
    }
    let known = list(focus.contract.criteria.iter().map(|criterion| &criterion.id));
    let message = format!("The approved definition of task {} has no criterion `{id}`.", focus.id);
    Err(Refusal::request(message, format!("It has {known}.")))
}
