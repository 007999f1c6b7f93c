//! What the journal's trials and attestations say about each criterion, for the tree as it is now.

use super::red::{RedStatus, red_status};
use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::project::Focus;
use crate::stored::journal::{Attestation, Check, CheckOutcome, ErrorCause, Trial};
use crate::stored::record::{Red, RedKind};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::judging::is_beside_evidence;
use crate::survey::{FILES_LISTED, Survey};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt;

/// The variants go from best to worst, and a criterion has the worst evidence of its proofs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Passed,
    Stale,
    None,
    Error,
    Failed,
}

/// The evidence for one test, command or gate.
#[derive(Clone, Copy)]
pub struct CheckEvidence<'a> {
    pub evidence: Evidence,
    /// The run that counts, or when none does, the last one.
    pub trial: Option<&'a Trial>,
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

pub fn criteria_status(focus: Focus, survey: &Survey) -> Vec<CriterionStatus> {
    focus.contract.criteria.iter().map(|criterion| criterion_status(focus, criterion, survey)).collect()
}

impl<'a> CheckEvidence<'a> {
    /// The latest trial on this very tree and config counts. Any other makes the evidence stale.
    pub fn of(focus: Focus<'a>, check: &Check, survey: &Survey) -> Self {
        let config_digest = check.config_digest(focus.config);
        let is_fresh = |trial: &&Trial| trial.fingerprint == survey.fingerprint && trial.config_digest == config_digest;
        let mut trials = focus.work.trials.iter().filter(|trial| trial.check == *check);
        if let Some(fresh) = trials.clone().rfind(is_fresh) {
            return Self { evidence: fresh.result.outcome.into(), trial: Some(fresh) };
        }
        match trials.next_back() {
            Some(last) => Self { evidence: Evidence::Stale, trial: Some(last) },
            None => Self { evidence: Evidence::None, trial: None },
        }
    }
}

impl From<CheckOutcome> for Evidence {
    fn from(outcome: CheckOutcome) -> Self {
        match outcome {
            CheckOutcome::Passed => Self::Passed,
            CheckOutcome::Failed | CheckOutcome::FailedToBuild => Self::Failed,
            CheckOutcome::Error => Self::Error,
        }
    }
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Stale => "stale",
            Self::None => "none",
            Self::Error => "error",
            Self::Failed => "failed",
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl CriterionStatus {
    /// For a proof that means several tests, this is the one that does worst.
    pub fn proof(&self, proof: &Proof) -> Option<&ProofStatus> {
        if let Some(own) = self.proofs.iter().find(|status| status.proof == *proof) {
            return Some(own);
        }
        let file = &proof.test()?.file;
        let meant = self.proofs.iter().filter(|status| status.proof.test().is_some_and(|test| test.file == *file));
        meant.max_by_key(|status| (status.evidence, status.lacks_red(), status.red.is_some()))
    }

    /// Whether an attestation is all that the criterion needs.
    pub fn is_manual(&self) -> bool {
        self.proofs.iter().all(|status| status.proof == Proof::Manual)
    }

    /// Whether an attestation is among what the criterion needs.
    pub fn needs_person(&self) -> bool {
        self.proof(&Proof::Manual).is_some()
    }

    /// Whether every proof passes, and only a missing red keeps the criterion from being proven.
    pub fn lacks_only_red(&self) -> bool {
        self.evidence == Evidence::Passed && !self.proven
    }

    /// The evidence in a word or three, for a lens or a table.
    pub fn label(&self) -> String {
        if self.lacks_only_red() { "passed, no red".into() } else { self.evidence.to_string() }
    }
}

impl ProofStatus {
    pub fn lacks_red(&self) -> bool {
        self.no_red_reason.is_some()
    }

    pub fn holds(&self) -> bool {
        self.evidence == Evidence::Passed && !self.lacks_red()
    }

    fn new(proof: &Proof, evidence: Evidence) -> Self {
        Self {
            proof: proof.clone(),
            evidence,
            red: None,
            no_red_reason: None,
            trial: None,
            attestation: None,
            changed_since: vec![],
        }
    }
}

fn criterion_status(focus: Focus, criterion: &Criterion, survey: &Survey) -> CriterionStatus {
    let mut proofs = vec![];
    for proof in &criterion.proofs {
        match (proof, Check::of(proof)) {
            (Proof::Test(named), _) if named.is_whole_file() => proofs.extend(file_proof_status(focus, named, survey)),
            (_, Some(check)) => proofs.push(checked_proof_status(focus, proof, &check, survey)),
            (_, None) => proofs.push(manual_proof_status(focus, criterion, survey)),
        }
    }
    CriterionStatus {
        id: criterion.id.clone(),
        text: criterion.text.clone(),
        evidence: proofs.iter().map(|status| status.evidence).max().unwrap_or(Evidence::None),
        red: weakest_red(&proofs),
        proven: proofs.iter().all(ProofStatus::holds),
        proofs,
    }
}

fn weakest_red(proofs: &[ProofStatus]) -> Option<RedKind> {
    if proofs.iter().any(ProofStatus::lacks_red) {
        return None;
    }
    proofs.iter().filter_map(|status| status.red.as_ref()).map(|red| red.how).max()
}

/// A status for each test that `test: FILE` means. One red is enough, so a test that has none is only to be kept,
/// unless it is the likeliest to get the first.
fn file_proof_status(focus: Focus, named: &TestRef, survey: &Survey) -> Vec<ProofStatus> {
    let status_of =
        |test: &TestRef| checked_proof_status(focus, &Proof::Test(test.clone()), &Check::Test(test.clone()), survey);
    let is_left_out = |test: &&TestRef| {
        let CheckEvidence { evidence, trial } = CheckEvidence::of(focus, &Check::Test((*test).clone()), survey);
        let is_skipped =
            evidence == Evidence::Error && trial.is_some_and(|trial| trial.result.cause == Some(ErrorCause::Skipped));
        is_skipped && survey.tests[*test].found().is_some_and(|found| found.may_skip)
    };
    let mut meant: Vec<&TestRef> = survey.tests_meant_by(named).iter().collect();
    if !meant.iter().all(is_left_out) {
        meant.retain(|test| !is_left_out(test));
    }
    let mut statuses: Vec<ProofStatus> = meant.iter().copied().map(status_of).collect();
    let distance_from_red = |at: &usize| match statuses[*at].no_red_reason {
        None => 0,
        Some(NoRedReason::CannotFail) => 2,
        Some(_) => 1,
    };
    let likeliest = (0..statuses.len()).min_by_key(distance_from_red).expect("a proof means at least one test");
    if statuses.iter().all(|status| matches!(status.evidence, Evidence::None | Evidence::Stale)) {
        return vec![ProofStatus { proof: Proof::Test(named.clone()), ..statuses.swap_remove(likeliest) }];
    }
    for (at, (status, test)) in statuses.iter_mut().zip(meant).enumerate() {
        if at != likeliest && status.lacks_red() {
            status.proof = Proof::Keeps(test.clone());
            status.no_red_reason = None;
        }
    }
    statuses
}

fn checked_proof_status(focus: Focus, proof: &Proof, check: &Check, survey: &Survey) -> ProofStatus {
    let CheckEvidence { evidence, trial } = CheckEvidence::of(focus, check, survey);
    let mut status = ProofStatus { trial: trial.cloned(), ..ProofStatus::new(proof, evidence) };
    if let Proof::Test(test) = proof {
        match red_status(focus, test, survey) {
            RedStatus::Seen(red) => status.red = Some(red.clone()),
            RedStatus::Missing(reason) => status.no_red_reason = Some(reason),
            RedStatus::Accepted => {}
        }
    }
    if evidence == Evidence::Stale
        && let Some(trial) = trial
    {
        status.changed_since = files_changed_since(focus, trial, survey);
    }
    status
}

/// An attestation holds while the criterion reads the same, and the task's changes or the whole tree are the same.
fn manual_proof_status(focus: Focus, criterion: &Criterion, survey: &Survey) -> ProofStatus {
    let is_fresh = |attestation: &&Attestation| {
        let has_same_changes = survey.own_digest.as_ref() == Some(&attestation.changes);
        attestation.text == criterion.text && (has_same_changes || attestation.fingerprint == survey.fingerprint)
    };
    let status = |evidence, attestation: Option<&Attestation>| ProofStatus {
        attestation: attestation.cloned(),
        ..ProofStatus::new(&Proof::Manual, evidence)
    };
    let mut attestations = focus.work.attestations.iter().filter(|attestation| attestation.criterion == criterion.id);
    if let Some(fresh) = attestations.clone().rfind(is_fresh) {
        return status(Evidence::Passed, Some(fresh));
    }
    match attestations.next_back() {
        Some(last) => status(Evidence::Stale, Some(last)),
        None => status(Evidence::None, None),
    }
}

/// The journal keeps the trees of the latest trials only, so for an older trial no file is known.
fn files_changed_since(focus: Focus, trial: &Trial, survey: &Survey) -> Vec<RepoPath> {
    let tree = focus.work.trees.iter().find(|(fingerprint, _)| *fingerprint == trial.fingerprint);
    let Some((_, changes_then)) = tree else { return vec![] };
    let paths: BTreeSet<&RepoPath> = changes_then.keys().chain(survey.changes.keys()).collect();
    let differs = |path: &&RepoPath| changes_then.get(*path) != survey.changes.get(*path).map(|now| &now.change.after);
    let is_evident = |path: &&RepoPath| !is_beside_evidence(path, focus.contract);
    paths.into_iter().filter(differs).filter(is_evident).take(FILES_LISTED).cloned().collect()
}
