//! What the journal's trials say about each criterion and gate, for the tree as it is now.

use super::red::RedStatus;
use crate::authored::config::Gate;
use crate::basics::contract::{Criterion, Proof};
use crate::basics::path::RepoPath;
use crate::project::Focus;
use crate::project::findings::Observations;
use crate::proof::gates::GateTarget;
use crate::proof::gates::gates_due;
use crate::proof::red::red_status;
use crate::stored::journal::{Attestation, Check, CheckOutcome, Trial};
use crate::stored::record::{Red, RedKind};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::{FILES_LISTED, Survey};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt;

/// From best to worst: a criterion has the worst evidence of its proofs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Passed,
    Stale,
    None,
    Error,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CriterionStatus {
    pub id: String,
    pub text: String,
    pub evidence: Evidence,
    /// The weakest red of its `test:` proofs, when each has one.
    pub red: Option<RedKind>,
    pub proven: bool,
    pub proofs: Vec<ProofStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProofStatus {
    pub proof: Proof,
    pub evidence: Evidence,
    pub red: Option<Red>,
    /// Why a `test:` has no red, unless a person accepted that.
    #[serde(rename = "lack")]
    pub no_red_reason: Option<NoRedReason>,
    /// The run that counts, or when none does, the last one.
    pub trial: Option<Trial>,
    pub attestation: Option<Attestation>,
    /// The task's files that have made a run stale.
    pub changed_since: Vec<RepoPath>,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Stale => "stale",
            Self::None => "none",
            Self::Error => "error",
            Self::Failed => "failed",
        })
    }
}

impl ProofStatus {
    pub fn lacks_red(&self) -> bool {
        self.no_red_reason.is_some()
    }

    pub fn holds(&self) -> bool {
        self.evidence == Evidence::Passed && !self.lacks_red()
    }
}

impl CriterionStatus {
    pub fn is_manual(&self) -> bool {
        self.proofs.iter().all(|proof| proof.proof == Proof::Manual)
    }

    pub fn needs_person(&self) -> bool {
        self.proofs.iter().any(|proof| proof.proof == Proof::Manual)
    }

    /// The evidence in a word or three, for a lens or a table.
    pub fn label(&self) -> String {
        if self.evidence == Evidence::Passed && !self.proven {
            "passed, no red".into()
        } else {
            self.evidence.to_string()
        }
    }
}

pub fn criteria_status(focus: Focus, survey: &Survey) -> Vec<CriterionStatus> {
    focus.contract.criteria.iter().map(|criterion| criterion_status(focus, criterion, survey)).collect()
}

/// The latest trial on this very tree and config counts. Any other makes the evidence stale.
pub fn evidence_of<'a>(focus: Focus<'a>, check: &Check, survey: &Survey) -> (Evidence, Option<&'a Trial>) {
    let config_digest = check.config_digest(focus.config);
    let mut trials = focus.work.trials.iter().filter(|trial| trial.check == *check);
    let fresh =
        trials.clone().rfind(|trial| trial.fingerprint == survey.fingerprint && trial.config_digest == config_digest);
    match fresh.map(|trial| trial.result.outcome) {
        Some(CheckOutcome::Passed) => (Evidence::Passed, fresh),
        Some(CheckOutcome::Failed | CheckOutcome::FailedToBuild) => (Evidence::Failed, fresh),
        Some(CheckOutcome::Error) => (Evidence::Error, fresh),
        None => trials.next_back().map_or((Evidence::None, None), |last| (Evidence::Stale, Some(last))),
    }
}

/// The gates that are due. Where a person passes the draft, they run after that.
pub fn due_gates(focus: Focus, survey: &Survey) -> Vec<Check> {
    if focus.needs_sign_off() && !focus.has_attempt {
        return vec![];
    }
    gates_due(focus.config, GateTarget::Task(focus.feature_config), survey)
}

/// Each gate's `fix`, as a gate, where it failed or found what is mechanical.
pub fn gates_to_mend(focus: Focus, survey: &Survey) -> Vec<(String, Gate)> {
    let mend = |check: Check| {
        let (Check::Gate(name), (evidence, trial)) = (&check, evidence_of(focus, &check, survey)) else { return None };
        let gate = &focus.config.gates[name];
        let has_mechanical = trial?.result.findings.iter().flatten().any(|it| it.is_mechanical);
        let is_due = evidence == Evidence::Failed || (evidence == Evidence::Passed && has_mechanical);
        Some((name.clone(), Gate { run: gate.fix.clone().filter(|_| is_due)?, ..gate.clone() }))
    };
    due_gates(focus, survey).into_iter().filter_map(mend).collect()
}

/// What the gates have reported on this very tree.
pub fn gate_observations(focus: Focus, survey: &Survey) -> Observations {
    let mut observed = Observations { seen: survey.fingerprint.0.clone(), ..Observations::default() };
    let due = due_gates(focus, survey);
    for (name, check) in focus.config.gates.keys().map(|name| (name, Check::Gate(name.clone()))) {
        let (evidence, trial) = evidence_of(focus, &check, survey);
        let fresh = trial.filter(|_| evidence != Evidence::Stale).and_then(|it| it.result.findings.as_ref());
        let is_spared = !due.contains(&check) && (focus.has_attempt || !focus.needs_sign_off());
        observed.gates.extend((fresh.is_some() || is_spared).then(|| name.clone()));
        observed.findings.extend(fresh.into_iter().flatten().cloned());
    }
    observed
}

fn criterion_status(focus: Focus, criterion: &Criterion, survey: &Survey) -> CriterionStatus {
    let proofs: Vec<ProofStatus> =
        criterion.proofs.iter().map(|proof| proof_status(focus, criterion, proof, survey)).collect();
    let reds = proofs.iter().filter_map(|proof| proof.red.as_ref());
    CriterionStatus {
        id: criterion.id.clone(),
        text: criterion.text.clone(),
        evidence: proofs.iter().map(|proof| proof.evidence).max().unwrap_or(Evidence::None),
        red: reds.map(|red| red.how).max().filter(|_| !proofs.iter().any(ProofStatus::lacks_red)),
        proven: proofs.iter().all(ProofStatus::holds),
        proofs,
    }
}

fn proof_status(focus: Focus, criterion: &Criterion, proof: &Proof, survey: &Survey) -> ProofStatus {
    let Some(check) = Check::of(proof) else {
        let mut all = focus.work.attestations.iter().filter(|attestation| attestation.criterion == criterion.id);
        let fresh = all.clone().rfind(|a| {
            a.text == criterion.text
                && (Some(&a.changes) == survey.own_digest.as_ref() || a.fingerprint == survey.fingerprint)
        });
        let attestation = fresh.or(all.next_back()).cloned();
        let evidence =
            fresh.map_or(attestation.as_ref().map_or(Evidence::None, |_| Evidence::Stale), |_| Evidence::Passed);
        return ProofStatus {
            proof: proof.clone(),
            evidence,
            red: None,
            no_red_reason: None,
            trial: None,
            attestation,
            changed_since: vec![],
        };
    };
    let (evidence, trial) = evidence_of(focus, &check, survey);
    let (red, no_red_reason) =
        match proof.test().filter(|_| matches!(proof, Proof::Test(_))).map(|test| red_status(focus, test, survey)) {
            Some(RedStatus::Seen(red)) => (Some(red.clone()), None),
            Some(RedStatus::Missing(no_red_reason)) => (None, Some(no_red_reason)),
            Some(RedStatus::Accepted) | None => (None, None),
        };
    let changed_since = trial
        .filter(|_| evidence == Evidence::Stale)
        .and_then(|trial| files_changed_since(focus, trial, survey))
        .unwrap_or_default();
    ProofStatus {
        proof: proof.clone(),
        evidence,
        red,
        no_red_reason,
        trial: trial.cloned(),
        attestation: None,
        changed_since,
    }
}

fn files_changed_since(focus: Focus, trial: &Trial, survey: &Survey) -> Option<Vec<RepoPath>> {
    let (_, then) = focus.work.trees.iter().find(|(fingerprint, _)| *fingerprint == trial.fingerprint)?;
    let paths: BTreeSet<&RepoPath> = then.keys().chain(survey.changes.keys()).collect();
    let differs = |path: &&RepoPath| then.get(*path) != survey.changes.get(*path).map(|now| &now.change.after);
    Some(paths.into_iter().filter(differs).take(FILES_LISTED).cloned().collect())
}
