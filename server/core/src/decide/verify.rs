//! Which checks to run, and what a run's own effects on the tree mean.

use crate::authored::config::{Config, Gate, Runner};
use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::list;
use crate::lang::litter;
use crate::lang::role;
use crate::lang::syntax::{FoundTest, TestLookup};
use crate::problem::{Code, Problem, Refusal};
use crate::project::{Focus, Project};
use crate::proof::evidence::Evidence;
use crate::proof::evidence::criteria_status;
use crate::proof::evidence::due_gates;
use crate::proof::evidence::evidence_of;
use crate::runner::NO_SUCH_TEST;
use crate::status::{config_change, contract_change, criterion_problems, suspension_problem};
use crate::stored::journal::ErrorCause;
use crate::stored::journal::{Check, CheckResult};
use crate::survey::Survey;
use crate::survey::scope::{Reach, Scope};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub fn checks_to_verify(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    criterion: Option<&str>,
) -> Result<BTreeSet<Check>, Refusal> {
    Refusal::unless_empty(suspension_problem(project, focus, survey).into_iter().collect())?;
    let criteria = match criterion {
        Some(id) => std::slice::from_ref(find_criterion(focus, id)?),
        None => focus.contract.criteria.as_slice(),
    };
    Ok(criteria.iter().flat_map(|criterion| &criterion.proofs).filter_map(Check::of).collect())
}

/// Each proof and gate that has no fresh pass.
pub fn checks_to_close(project: &Project, focus: Focus, survey: &Survey) -> Result<BTreeSet<Check>, Refusal> {
    let mut checks = checks_to_verify(project, focus, survey, None)?;
    checks.extend(due_gates(focus, survey));
    checks.retain(|check| evidence_of(focus, check, survey).0 != Evidence::Passed);
    Ok(checks)
}

/// What still does not hold of the criteria that were verified. A manual one counts only if named.
pub fn verify_problems(project: &Project, focus: Focus, survey: &Survey, criterion: Option<&str>) -> Vec<Problem> {
    let mut criteria = criteria_status(focus, survey);
    criteria.retain(|status| criterion.is_none_or(|id| status.id.eq_ignore_ascii_case(id.trim())));
    for status in criteria.iter_mut().filter(|_| criterion.is_none()) {
        status.proofs.retain(|proof| proof.proof != Proof::Manual);
    }
    let mut problems: Vec<Problem> =
        criteria.iter().flat_map(|status| criterion_problems(project, focus, status)).collect();
    if !problems.is_empty() {
        // An edit that was meant to mend them has had no effect.
        problems.extend(contract_change(project, focus.id).into_iter().chain(config_change(project)));
    }
    problems
}

pub(super) fn find_criterion<'a>(focus: Focus<'a>, id: &str) -> Result<&'a Criterion, Refusal> {
    focus.contract.criterion(id).ok_or_else(|| {
        let known = list(focus.contract.criteria.iter().map(|criterion| &criterion.id));
        Refusal::request(
            format!("The approved definition of task {} has no criterion `{id}`.", focus.id),
            format!("It has {known}."),
        )
    })
}

/// Checks that share one run.
#[derive(Clone, Debug, PartialEq)]
pub enum Batch {
    Gate(String, Gate),
    /// With no runner when the config has none for their files.
    Tests(Option<Runner>, Vec<TestRef>),
    Run(String),
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gate(name, _) => write!(f, "gate {name}"),
            Self::Tests(_, tests) => f.write_str(&list(tests.iter().map(|test| &test.name))),
            Self::Run(command) => write!(f, "`{command}`"),
        }
    }
}

/// Gates come first: one that rewrites files would make every earlier result stale.
pub fn batches(config: &Config, checks: BTreeSet<Check>) -> Vec<Batch> {
    let (mut gates, mut runs) = (vec![], vec![]);
    let mut tests: BTreeMap<Option<Runner>, Vec<TestRef>> = BTreeMap::new();
    for check in checks {
        match check {
            Check::Gate(name) => gates.extend(config.gates.get(&name).cloned().map(|gate| Batch::Gate(name, gate))),
            Check::Test(test) => tests.entry(config.runner_for(&test.file).cloned()).or_default().push(test),
            Check::Run(command) => runs.push(Batch::Run(command)),
        }
    }
    gates.into_iter().chain(tests.into_iter().map(|(runner, tests)| Batch::Tests(runner, tests))).chain(runs).collect()
}

/// The test to run, or what is already known to be wrong with its name.
pub fn runnable<'a>(
    test: &TestRef,
    lookup: &'a TestLookup,
    runner: Option<&Runner>,
) -> Result<&'a FoundTest, CheckResult> {
    let file = &test.file;
    Err(CheckResult::error(match (lookup, runner) {
        (TestLookup::Found(found), Some(_)) => return Ok(found),
        (TestLookup::NoFile, _) => {
            let message = format!("{NO_SUCH_TEST}, because the file {file} does not exist.");
            return Err(CheckResult::error_of(ErrorCause::NoSuchTest, message));
        }
        (TestLookup::Ignored, _) => format!("git ignores {file}, so it can't be evidence. Track it with `git add -f`."),
        (TestLookup::Ambiguous(names), _) => {
            format!("that name fits several tests: {}. Give the whole name.", list(names))
        }
        (TestLookup::Found(_), None) => {
            format!("no runner serves {file}. Add one to `runners` in {CONFIG}, and approve that.")
        }
    }))
}

/// Proofs run on what is on disk, so they say nothing about an editor's unsaved text.
pub fn unsaved_problem(path: &RepoPath) -> Problem {
    Problem::new(Code::UnsavedEdits, format!("{path} has unsaved edits, and Ambit goes by what is on disk."))
        .in_file(path)
        .hint("Save it, then try again.")
}

/// A file that differs after one of Ambit's runs.
pub struct Moved<'a> {
    pub path: &'a RepoPath,
    pub is_tracked: bool,
    pub was_by_product: bool,
    /// Whether it was one of the task's changes before the run.
    pub was_changed: bool,
    pub is_in_tracked_folder: bool,
}

impl Moved<'_> {
    /// Whether this is the run's own output. Anything else is an edit, which voids the run. Nothing
    /// says which process wrote a file, so source code is taken for an edit, unless it is in a new folder of output.
    pub fn is_by_product(&self, scope: &Scope) -> bool {
        let is_in_output =
            !self.is_in_tracked_folder && self.path.folders().any(|it| litter::is_output_folder(it.name()));
        let is_source = role::is_code(self.path) && !is_in_output;
        !self.is_tracked
            && scope.reach(self.path) == Reach::Nothing
            && (self.was_by_product || !(self.was_changed || is_source))
    }
}

/// What a check that changes the files that it checks has shown.
pub fn rewrote(edited: &[RepoPath]) -> CheckResult {
    CheckResult::error(format!(
        "it rewrote {}, as a formatter does. Look at that change: it has to pass without making one.",
        list(edited)
    ))
}

pub fn void_problem(edited: &[RepoPath]) -> Problem {
    Problem::new(Code::TreeMoved, format!("The run counts for nothing, because {} changed while it ran.", list(edited)))
        .hint("Run it again. If the run itself changes that file every time, have it write somewhere that git ignores.")
}
