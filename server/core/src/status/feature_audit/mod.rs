//! The audit of a whole feature on its final tree, and the tasks that it drafts for what it finds.

mod failures;
mod follow_up;
mod orphans;

pub use failures::{ProofFailure, gate_failures, proof_failures};
pub use follow_up::{FollowUp, free_task_id};
pub use orphans::mark_of;

use crate::authored::artefact::Artefact;
use crate::authored::config::Config;
use crate::basics::change::RecordedChange;
use crate::basics::contract::{Contract, Proof};
use crate::basics::id::{ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem, Refusal};
use crate::project::Project;
use crate::project::feature::Feature;
use crate::stored::feature_record::{Audit, AuditVerdict};
use crate::stored::finding::contract_to_mend;
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::subject::Subject;
use crate::survey::Survey;
use follow_up::{FollowUps, Shortfall, numbered_criterion};
use std::collections::{BTreeMap, BTreeSet};

/// What was found on the final tree.
pub struct AuditFacts {
    /// The config that the checks ran under.
    pub config: Config,
    /// The commit that the feature's changes are measured from.
    pub base: Option<ObjectId>,
    /// The tree as compared with `base`.
    pub survey: Survey,
    pub changes: Vec<RecordedChange>,
    pub results: BTreeMap<Check, CheckResult>,
    /// The records that `base` has already.
    pub old_records: BTreeSet<RepoPath>,
    /// The files that other people's commits changed, each with whether nothing else changed it.
    pub foreign: BTreeMap<RepoPath, bool>,
}

/// What an audit comes to.
pub struct AuditOutcome {
    /// What the ledger is to keep of it.
    pub audit: Audit,
    pub problems: Vec<Problem>,
    pub follow_ups: Vec<FollowUp>,
}

impl AuditOutcome {
    /// Refuses when a proof gave no result, since that is no verdict either way.
    pub fn of(feature: Feature, facts: &AuditFacts) -> Result<Self, Refusal> {
        let mut shortfalls = regressions(feature, facts)?;
        shortfalls.extend(unbuilt_requirements(feature));
        shortfalls.extend(open_findings(feature));
        if let Some(gates) = failed_gates(feature, facts) {
            shortfalls.push(gates);
        }
        let mut drafted = FollowUps::default();
        for shortfall in shortfalls {
            drafted.draft(feature, shortfall);
        }
        let adopter = orphans::shortfall(feature, facts).map(|orphans| drafted.draft(feature, orphans));

        let FollowUps { tasks: follow_ups, problems, summaries } = drafted;
        let passed = facts.results.iter().filter(|(_, result)| result.outcome == CheckOutcome::Passed);
        let audit = Audit {
            verdict: if follow_ups.is_empty() { AuditVerdict::Complete } else { AuditVerdict::Reopen },
            base: facts.base.clone(),
            fingerprint: facts.survey.fingerprint.clone(),
            passed: passed.map(|(check, _)| check.to_string()).collect(),
            findings: summaries,
            follow_ups: follow_ups.iter().map(|follow_up| follow_up.id.clone()).collect(),
            adopter,
        };
        Ok(Self { audit, problems, follow_ups })
    }
}

/// A shortfall for each done task whose proofs no longer pass.
fn regressions(feature: Feature, facts: &AuditFacts) -> Result<Vec<Shortfall>, Refusal> {
    let mut shortfalls = vec![];
    let mut without_result = vec![];
    for receipt in feature.receipts() {
        let mut causes = vec![];
        let mut criteria = vec![];
        for ProofFailure { criterion, proof, problem } in proof_failures(feature.project, receipt, &facts.results) {
            if problem.code == Code::ProofError {
                let hint = format!("Fix that, or run `ambit reopen {}`.", shell_word(&receipt.work.task));
                without_result.push(problem.hint(hint));
                continue;
            }
            criteria.push(numbered_criterion(criteria.len() + 1, &criterion.text, without_red(proof)));
            causes.push(problem);
        }
        if !causes.is_empty() {
            let contract = Contract { criteria, blocked_by: BTreeSet::new(), ..receipt.contract.clone() };
            shortfalls.push(Shortfall { causes, title: format!("Restore: {}", receipt.work.title), contract });
        }
    }
    Refusal::unless_empty(without_result)?;
    Ok(shortfalls)
}

/// A test of a done task has had its red, so the task that restores it only has to make it pass.
fn without_red(proof: &Proof) -> Proof {
    match proof.test() {
        Some(test) => Proof::Keeps(test.clone()),
        None => proof.clone(),
    }
}

/// A shortfall for each requirement of the spec that no done task proves.
fn unbuilt_requirements(feature: Feature) -> Vec<Shortfall> {
    if !feature.has_spec() {
        return vec![];
    }
    let project = feature.project;
    let spec = feature.path_of(Artefact::Spec);
    let tasks_by_requirement = project.tasks_by_requirement(&spec);
    let mut shortfalls = vec![];
    for requirement in project.document(&spec).listed_requirements() {
        let id = &requirement.id;
        let mut tasks = tasks_by_requirement.get(&id.to_uppercase()).into_iter().flatten();
        // A spec may be shared with another feature, which answers for its own part.
        if tasks.any(|task| !feature.has_task(task) || has_built(project, task, &spec, id)) {
            continue;
        }
        let problem = Problem::new(Code::Unproven, format!("{id} is not proven by any done task."));
        shortfalls.push(Shortfall {
            causes: vec![problem.at(&spec, requirement.lines.first)],
            title: format!("Build {id}"),
            contract: Contract { requirements: BTreeSet::from([id.clone()]), ..Contract::default() },
        });
    }
    shortfalls
}

/// Whether the task has a receipt that names the requirement, and that still has a proof.
fn has_built(project: &Project, task: &TaskId, spec: &RepoPath, requirement: &str) -> bool {
    let Some(receipt) = project.receipt(task) else { return false };
    let written = receipt.contract.requirements.iter();
    let mut addresses = written.filter_map(|written| project.requirement_address(task, written));
    addresses.any(|address| address.covers(spec, requirement)) && !project.standing_proofs(receipt).is_empty()
}

/// A shortfall for each file in which the auditor has open findings.
fn open_findings(feature: Feature) -> Vec<Shortfall> {
    let open = feature.project.open_findings(&Subject::Audit(feature.id.clone()));
    let mut shortfalls = vec![];
    for in_one_file in open.chunk_by(|a, b| a.finding.path == b.finding.path) {
        let path = &in_one_file[0].finding.path;
        let findings = in_one_file.iter().map(|ruled| ruled.finding);
        let causes =
            findings.clone().map(|finding| Problem::new(Code::Finding, &finding.message).at(path, finding.line));
        shortfalls.push(Shortfall {
            causes: causes.collect(),
            title: format!("Answer the auditor on {}", path.name()),
            contract: contract_to_mend(path, findings),
        });
    }
    shortfalls
}

/// One shortfall for all the gates that did not pass. Its task may change the files of every done task.
fn failed_gates(feature: Feature, facts: &AuditFacts) -> Option<Shortfall> {
    let causes = gate_failures(feature, &facts.results);
    if causes.is_empty() {
        return None;
    }
    let contract = Contract {
        files: feature.receipts().into_iter().flat_map(|receipt| &receipt.contract.files).cloned().collect(),
        criteria: vec![numbered_criterion(1, "What the gates found is fixed, and not silenced", Proof::Manual)],
        ..Contract::default()
    };
    Some(Shortfall { causes, title: "Pass the gates".to_owned(), contract })
}
