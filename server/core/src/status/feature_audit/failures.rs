//! The proofs and gates that did not pass when they ran again, after their tasks were done.

use crate::basics::contract::{Criterion, Proof};
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::feature::Feature;
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::record::Receipt;
use std::collections::BTreeMap;

/// A proof of a done task that failed, or gave no result, when it ran again.
pub struct ProofFailure<'a> {
    pub criterion: &'a Criterion,
    pub proof: &'a Proof,
    pub problem: Problem,
}

pub fn proof_failures<'a>(
    project: &'a Project,
    receipt: &'a Receipt,
    results: &BTreeMap<Check, CheckResult>,
) -> Vec<ProofFailure<'a>> {
    let task = &receipt.work.task;
    let not_run = CheckResult::error("it was not among the proofs when the run began.");
    let mut failures = vec![];
    for (criterion, proof) in project.standing_proofs(receipt) {
        let Some(check) = Check::of(proof) else { continue };
        let result = results.get(&check).unwrap_or(&not_run);
        let quoting = |code, what: &str| {
            let cause = format!("{} of task {task} {what} on this tree", criterion.id);
            Problem::quoting(code, cause, &format!("{proof}\n{}", result.message))
        };
        let problem = match result.outcome {
            CheckOutcome::Passed => continue,
            CheckOutcome::Error => quoting(Code::ProofError, "gave no result"),
            CheckOutcome::Failed | CheckOutcome::FailedToBuild => quoting(Code::Failed, "fails"),
        };
        let problem = problem.at(&task.file(), project.line_of(task, Some(&criterion.id)));
        failures.push(ProofFailure { criterion, proof, problem });
    }
    failures
}

/// A problem for each gate among `results` that did not pass on the whole feature.
pub fn gate_failures(feature: Feature, results: &BTreeMap<Check, CheckResult>) -> Vec<Problem> {
    let (path, line) = feature.home();
    let hint = format!("Fix that in a task: `ambit new \"Title\" --feature {}`.", shell_word(feature.id));
    let mut problems = vec![];
    for (check, result) in results {
        if matches!(check, Check::Gate(_)) && result.outcome != CheckOutcome::Passed {
            let cause = format!("The {check} did not pass on the whole feature");
            problems.push(Problem::quoting(Code::GateFailed, cause, &result.message).at(&path, line).hint(&hint));
        }
    }
    problems
}
