//! Puts the ledger's records into words.

use super::{Moment, noted};
use crate::authored::feature_config::Phase;
use crate::basics::text::{count, list};
use crate::stored::feature_record::{Audit, AuditVerdict, FeatureRecord, Step};
use crate::stored::record::{Body, Handoff, Receipt, Reconciliation, Rejection, StoredRecord};
use crate::stored::round::{FindingRuling, Round};
use crate::stored::subject::Subject;

/// What a record says was done when it was made.
pub(super) fn moments_of(stored: &StoredRecord) -> Vec<Moment> {
    let by = &stored.record.by;
    let only = |kind, message| vec![moment(stored, kind, message)];
    match stored.body() {
        Body::Approval { amendments, .. } => only("approved", amended(format!("the task by {by}"), amendments)),
        Body::ConfigApproval { amendments, .. } => only("approved", amended(format!("the config by {by}"), amendments)),
        Body::KbApproval { amendments, .. } => only("approved", format!("the rules by {by}: {}", list(amendments))),
        Body::Declined { rule, note } => only("rejected", format!("the rule {rule} by {by}: {note}")),
        Body::Handoff(work) => only("paused", format!("by {by}{}", noted(work.note.as_deref()))),
        Body::Drop(work) => only("dropped", format!("by {by}{}", noted(work.note.as_deref()))),
        Body::Attempt(attempt) => only("implemented", format!("by {by}, {}", describe_work(&attempt.work))),
        Body::Rejection(Rejection { attempt, note, .. }) => {
            only("rejected", format!("attempt {attempt} by {by}: {note}"))
        }
        Body::Receipt(receipt) => close_moments(stored, receipt),
        Body::Reopening { .. } => only("reopened", format!("by {by}")),
        Body::Reconciliation(Reconciliation { wording, note, .. }) => {
            only("reconciled", format!("{} by {by}: {note}", list(wording.keys())))
        }
        Body::Review(round) => only("reviewed", describe_round(round)),
        Body::FindingRuling(FindingRuling { finding, status, note, .. }) => {
            only("ruled", format!("finding {finding} {status} by {by}{}", noted(note.as_deref())))
        }
        Body::Feature(record) => feature_moments(stored, record),
    }
}

/// The runs that a receipt tells of. They stand in for the events of a journal that is elsewhere.
pub(super) fn runs_in(stored: &StoredRecord) -> Vec<Moment> {
    let Some(receipt) = stored.receipt() else { return vec![] };
    let mut moments = vec![];
    for red in &receipt.work.reds {
        let message = format!("{}: {}", red.test, red.describe());
        moments.push(Moment { at: red.at, ..moment(stored, "failed", message) });
    }
    for passed in &receipt.greens {
        let message = format!("{} {}", passed.criterion, passed.proof);
        moments.push(Moment { at: passed.at, ..moment(stored, "passed", message) });
    }
    for gate in &receipt.gates {
        if gate.skipped.is_none() {
            moments.push(moment(stored, "passed", format!("gate {}", gate.name)));
        }
    }
    moments
}

fn moment(stored: &StoredRecord, kind: &'static str, message: String) -> Moment {
    let subject = stored.body().subject();
    let feature = match stored.feature() {
        Some(record) => Some(record.feature.clone()),
        None => subject.as_ref().and_then(Subject::feature),
    };
    Moment { at: stored.record.at, task: subject, feature, kind, message, output_at: None, log: None }
}

fn close_moments(stored: &StoredRecord, receipt: &Receipt) -> Vec<Moment> {
    let mut moments = vec![];
    for gate in &receipt.gates {
        if let Some(reason) = &gate.skipped {
            moments.push(moment(stored, "skipped", format!("gate {}: {reason}", gate.name)));
        }
    }
    let criteria = count(receipt.contract.criteria.len(), "criterion", "criteria");
    let message = format!("by {}, {criteria} proven, {}", stored.record.by, describe_work(&receipt.work));
    moments.push(moment(stored, "closed", message));
    moments
}

fn feature_moments(stored: &StoredRecord, record: &FeatureRecord) -> Vec<Moment> {
    let by = &stored.record.by;
    let note = noted(record.note.as_deref());
    let mut moments = vec![];
    if record.step == Step::Closed(Phase::Propose)
        && let Some(plan) = &record.plan
    {
        let settings = plan.feature_config.terms().join(", ");
        moments.push(moment(stored, "approved", format!("the plan by {by}: {settings}")));
    }
    if record.step == Step::Closed(Phase::Audit)
        && let Some(audit) = &record.audit
    {
        moments.push(moment(stored, "audited", describe_audit(audit)));
    }
    moments.push(match record.step {
        Step::Closed(phase) => moment(stored, "phase", format!("{phase} → {} by {by}{note}", record.phase)),
        Step::Rejected(phase) => moment(stored, "rejected", format!("at {phase} by {by}{note}")),
        Step::Amended => moment(stored, "approved", format!("the plan again by {by}{note}")),
    });
    moments
}

fn amended(approval: String, amendments: &[String]) -> String {
    if amendments.is_empty() { approval } else { format!("{approval}: {}", amendments.join("; ")) }
}

fn describe_work(work: &Handoff) -> String {
    format!("{} changed{}", count(work.changes.len(), "file", "files"), noted(work.note.as_deref()))
}

fn describe_round(round: &Round) -> String {
    let mut text = format!("{}, {} fixed", count(round.open.len(), "finding", "findings"), round.fixed.len());
    let reviewers = list(&round.reviewers);
    if !reviewers.is_empty() {
        text += &format!(": {reviewers}");
    }
    if let Some(merge_audit) = &round.merge_audit
        && merge_audit.is_terminal
    {
        text += &format!("; the last round{}", noted(merge_audit.ended_at.as_ref().map(|task| task.as_str())));
    }
    text
}

fn describe_audit(audit: &Audit) -> String {
    match audit.verdict {
        AuditVerdict::Complete => format!("complete; passed again: {}", list(&audit.passed)),
        AuditVerdict::Reopen => format!("reopen: {}; drafted {}", audit.findings.join("; "), list(&audit.follow_ups)),
    }
}
