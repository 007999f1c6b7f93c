//! One task of a trace: its criteria, their evidence in words, and its files.

use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::TaskId;
use crate::project::{Project, State};
use crate::proof::evidence::{CriterionStatus, Evidence, ProofStatus};
use crate::status::FocusStatus;
use crate::stored::record::Receipt;
use crate::view::task_status;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct TracedTask {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub criteria: Vec<TracedCriterion>,
    /// The files that it has changed, or until it has changed any, those that it declares.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedCriterion {
    pub id: String,
    pub text: String,
    pub proven: bool,
    pub proofs: Vec<TracedProof>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedProof {
    pub proof: String,
    pub evidence: String,
}

impl TracedTask {
    /// The task in focus shows its evidence on this tree. Any other shows that of its receipt or its attempt.
    pub(super) fn of(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Self {
        let status = task_status(focus, task);
        let receipt = match status {
            Some(_) => None,
            None => project.receipt(task).or_else(|| project.pending_attempt(task)),
        };
        let contract = receipt.map(|receipt| &receipt.contract).or_else(|| project.contract(task));
        let mut criteria = vec![];
        for criterion in contract.into_iter().flat_map(|contract| &contract.criteria) {
            criteria.push(match receipt {
                Some(receipt) => TracedCriterion::recorded(criterion, receipt),
                None => TracedCriterion::live(criterion, status.and_then(|status| status.criterion(&criterion.id))),
            });
        }
        Self {
            id: task.clone(),
            title: project.title(task),
            state: project.state(task),
            criteria,
            files: files_of(project, status, task, contract),
        }
    }
}

impl TracedCriterion {
    fn recorded(criterion: &Criterion, receipt: &Receipt) -> Self {
        let proofs = traced_proofs(criterion, |proof| receipt.evidence_for(&criterion.id, proof));
        Self { id: criterion.id.clone(), text: criterion.text.clone(), proven: true, proofs }
    }

    fn live(criterion: &Criterion, status: Option<&CriterionStatus>) -> Self {
        let proofs = traced_proofs(criterion, |proof| match status.and_then(|status| status.proof(proof)) {
            Some(status) => live_evidence(status),
            None => Evidence::None.to_string(),
        });
        let proven = status.is_some_and(|status| status.proven);
        Self { id: criterion.id.clone(), text: criterion.text.clone(), proven, proofs }
    }
}

fn traced_proofs(criterion: &Criterion, evidence_of: impl Fn(&Proof) -> String) -> Vec<TracedProof> {
    criterion
        .proofs
        .iter()
        .map(|proof| TracedProof { proof: proof.to_string(), evidence: evidence_of(proof) })
        .collect()
}

fn live_evidence(status: &ProofStatus) -> String {
    if status.evidence == Evidence::Passed && status.lacks_red() {
        return "passed, no red".to_owned();
    }
    match &status.red {
        Some(red) => format!("{}, {}", status.evidence, red.describe()),
        None => status.evidence.to_string(),
    }
}

fn files_of(
    project: &Project,
    status: Option<&FocusStatus>,
    task: &TaskId,
    contract: Option<&Contract>,
) -> Vec<String> {
    if let Some(status) = status
        && status.changed > 0
    {
        return status.changes.iter().map(|file| file.path.to_string()).collect();
    }
    if let Some(work) = project.last_work(task) {
        return work.changes.iter().map(|change| change.path.to_string()).collect();
    }
    contract.into_iter().flat_map(|contract| &contract.files).cloned().collect()
}
