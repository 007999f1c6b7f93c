//! Whether the proofs of a closed task still hold, now that the check has run them again.

use super::{PullRequest, Rerun, ReviewedCriterion, ReviewedTask};
use crate::basics::contract::TestRef;
use crate::problem::{Code, Problem};
use crate::pull_request::{BTreeMap, Proof, shell_word};
use crate::status::contract_change;
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::record::{Handoff, Receipt, Ruling, Waiver};

/// What the check can say of one proof. The words quote none of a run's output.
enum ProofVerdict {
    Holds(String),
    Retired(String),
    Fails(Code, String),
}

/// Adds to `problems` whatever does not hold.
pub(super) fn review_task(
    request: &PullRequest,
    receipt: &Receipt,
    results: &BTreeMap<Check, CheckResult>,
    problems: &mut Vec<Problem>,
) -> ReviewedTask {
    let project = request.project;
    let task = &receipt.work.task;
    let hint = format!("Run `ambit reopen {}`, fix it, and close it again.", shell_word(task));
    let place = |problem: Problem, criterion| problem.at(&task.file(), project.line_of(task, criterion)).hint(&hint);

    if project.approved_contract(task).is_none_or(|approved| approved.terms != receipt.approved()) {
        let message = format!("The receipt of task {task} is not for its approved definition.");
        problems.push(place(Problem::new(Code::ContractChanged, message), None));
    } else if project.task_file(task).is_some()
        && let Some(change) = contract_change(project, task)
    {
        problems.push(change);
    }

    let mut criteria = vec![];
    for criterion in &receipt.contract.criteria {
        let id = &criterion.id;
        let mut proofs = vec![];
        for proof in &criterion.proofs {
            let result = Check::of(proof).and_then(|check| results.get(&check));
            match judge_proof(request, receipt, id, proof, result) {
                ProofVerdict::Holds(evidence) => proofs.push(holding(receipt, id, proof, evidence)),
                ProofVerdict::Retired(evidence) => proofs.push(Rerun::holding(&proof.to_string(), evidence)),
                ProofVerdict::Fails(code, evidence) => {
                    let cause = format!("{id} of task {task} does not hold ({proof}): {evidence}");
                    let problem = match result {
                        Some(result) if result.outcome != CheckOutcome::Passed => {
                            Problem::quoting(code, cause, &result.message)
                        }
                        _ => Problem::new(code, cause),
                    };
                    problems.push(place(problem, Some(id)));
                    proofs.push(Rerun { holds: false, ..Rerun::holding(&proof.to_string(), evidence) });
                }
            }
        }
        criteria.push(ReviewedCriterion { id: id.clone(), text: criterion.text.clone(), proofs });
    }
    ReviewedTask {
        id: task.clone(),
        title: receipt.work.title.clone(),
        source: receipt.contract.source.as_deref().cloned(),
        criteria,
    }
}

/// A task's criteria as its receipt has them.
pub(super) fn recorded_task(receipt: &Receipt) -> ReviewedTask {
    let mut criteria = vec![];
    for criterion in &receipt.contract.criteria {
        let row = |proof| holding(receipt, &criterion.id, proof, receipt.evidence_for(&criterion.id, proof));
        criteria.push(ReviewedCriterion {
            id: criterion.id.clone(),
            text: criterion.text.clone(),
            proofs: criterion.proofs.iter().map(row).collect(),
        });
    }
    ReviewedTask {
        id: receipt.work.task.clone(),
        title: receipt.work.title.clone(),
        source: receipt.contract.source.as_deref().cloned(),
        criteria,
    }
}

fn holding(receipt: &Receipt, criterion: &str, proof: &Proof, evidence: String) -> Rerun {
    let red = receipt.work.reds.iter().find(|red| matches!(proof, Proof::Test(test) if *test == red.test));
    let failure = red.and_then(|red| red.failure.clone());
    let awaits_person = *proof == Proof::Manual && receipt.unattested().any(|open| open.id == criterion);
    Rerun { failure, awaits_person, ..Rerun::holding(&proof.to_string(), evidence) }
}

fn judge_proof(
    request: &PullRequest,
    receipt: &Receipt,
    criterion: &str,
    proof: &Proof,
    result: Option<&CheckResult>,
) -> ProofVerdict {
    if let Some(later) = request.retired_by(proof, receipt) {
        return ProofVerdict::Retired(format!("retired by task {later}"));
    }
    let Some(result) = result else {
        let passed = receipt.greens.iter().find(|passed| passed.criterion == criterion && passed.proof == *proof);
        return match passed.and_then(|passed| passed.attested.as_ref()) {
            Some((by, note)) => ProofVerdict::Holds(format!("attested by {by}: {note}")),
            None if receipt.to_judge.is_some() => ProofVerdict::Holds(receipt.evidence_for(criterion, proof)),
            None => ProofVerdict::Fails(Code::Unproven, "not attested".into()),
        };
    };
    match (result.outcome, proof) {
        (CheckOutcome::Error, _) => ProofVerdict::Fails(Code::ProofError, "no result".into()),
        (CheckOutcome::Failed | CheckOutcome::FailedToBuild, _) => {
            let place = result.place.as_ref().map(|(path, line)| format!(" at {path}:{line}"));
            ProofVerdict::Fails(Code::Failed, format!("failed{}", place.unwrap_or_default()))
        }
        (CheckOutcome::Passed, Proof::Test(test)) => match describe_red(&receipt.work, test) {
            Some(red) => ProofVerdict::Holds(format!("passed, {red}")),
            None => ProofVerdict::Fails(Code::NoRed, "passed, with no red".into()),
        },
        (CheckOutcome::Passed, _) => ProofVerdict::Holds("passed".into()),
    }
}

fn describe_red(work: &Handoff, test: &TestRef) -> Option<String> {
    if let Some(red) = work.reds.iter().find(|red| red.test == *test) {
        return Some(red.describe());
    }
    let waives_red = |ruling: &Ruling| matches!(&ruling.waiver, Waiver::Red { test: waived, .. } if waived == test);
    if work.rulings.iter().any(waives_red) { Some("red accepted".into()) } else { None }
}
