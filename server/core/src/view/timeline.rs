//! What happened to tasks, in words and in order, from the journal and the ledger.

use crate::authored::feature_config::Phase;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::text::{count, list};
use crate::stored::feature_record::{AuditVerdict, FeatureRecord, Step};
use crate::stored::journal::{CheckOutcome, Event, Line};
use crate::stored::ledger::Ledger;
use crate::stored::record::{Body, StoredRecord};
use crate::stored::subject::Subject;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moment {
    pub at: Timestamp,
    pub task: Option<Subject>,
    pub feature: Option<FeatureId>,
    pub kind: &'static str,
    pub message: String,
    /// The file, beside the journal, that has a run's output.
    pub log: Option<String>,
}

impl Moment {
    pub fn subject(&self) -> String {
        match (&self.task, &self.feature) {
            (Some(subject), _) => subject.to_string(),
            (None, Some(feature)) => feature.to_string(),
            (None, None) => "config".to_owned(),
        }
    }
}

pub fn timeline(journal: &[Line], ledger: &Ledger) -> Vec<Moment> {
    let (mut moments, mut made_here, mut focus) = (vec![], HashSet::new(), None);
    for line in journal {
        for event in &line.events {
            let mut add = |task: Option<&TaskId>, kind, message, log| {
                moments.push(Moment {
                    at: line.at,
                    task: task.map(Subject::from),
                    feature: task.and_then(TaskId::feature),
                    kind,
                    message,
                    log,
                });
            };
            match event {
                Event::Recorded(stored) => {
                    moments.extend(made_here.insert(&stored.id).then(|| of_record(stored)).into_iter().flatten());
                }
                Event::Started(start) => {
                    focus = Some(&start.task);
                    add(focus, if start.resumes { "resumed" } else { "started" }, format!("by {}", start.by), None);
                }
                Event::Ran { task, trials, .. } => {
                    for trial in trials {
                        let kind = match trial.result.outcome {
                            CheckOutcome::Passed => "passed",
                            CheckOutcome::Failed | CheckOutcome::FailedToBuild => "failed",
                            CheckOutcome::Error => "error",
                        };
                        let cause = trial.result.message.lines().next().map(|line| format!(": {line}"));
                        add(
                            Some(task),
                            kind,
                            format!("{}{}", trial.check, cause.unwrap_or_default()),
                            trial.log.clone(),
                        );
                    }
                }
                Event::Replayed { task, reds, misses } => {
                    reds.iter()
                        .for_each(|red| add(Some(task), "replayed", format!("{}: {}", red.test, red.describe()), None));
                    misses.iter().for_each(|miss| {
                        add(Some(task), "replayed", format!("{}: no red", miss.test), miss.log.clone())
                    });
                }
                Event::Requested(it) => {
                    add(focus, "requested", format!("{} by {}: {}", it.pattern, it.by, it.note), None)
                }
                Event::RequestRejected { pattern, note, by } => {
                    add(focus, "rejected", format!("{pattern} by {by}: {note}"), None)
                }
                Event::Attested(it) => {
                    add(focus, "attested", format!("{} by {}: {}", it.criterion, it.by, it.note), None)
                }
                Event::Ruled(ruling) => {
                    let (kind, what) = ruling.waiver.describe();
                    add(focus, kind, format!("{what} by {}{}", ruling.by, noted(&ruling.note)), None);
                }
                Event::Reverted(files) => add(focus, "reverted", list(files.iter().map(|file| &file.path)), None),
                Event::RevertUndone => add(focus, "restored", "what the last revert overwrote".into(), None),
                Event::Restored(files) => add(focus, "restored", list(files.iter().map(|(_, path)| path)), None),
                Event::Published { feature, task, what } => moments.push(Moment {
                    at: line.at,
                    task: task.as_ref().map(Subject::from),
                    feature: Some(feature.clone()),
                    kind: "published",
                    message: what.clone(),
                    log: None,
                }),
                Event::Worked { agent, subject, code } => {
                    let ending = code.map_or("ended by a signal".into(), |code| format!("exit code {code}"));
                    moments.push(Moment {
                        at: line.at,
                        task: Some(subject.clone()),
                        feature: subject.feature(),
                        kind: "worked",
                        message: format!("{agent}, {ending}"),
                        log: None,
                    });
                }
                Event::Checkpoint(_)
                | Event::Littered(_)
                | Event::RulesLocked(_)
                | Event::Initialised(_)
                | Event::Settled(_)
                | Event::Locked { .. }
                | Event::Kept { .. }
                | Event::Rebased(_) => {}
            }
        }
    }
    let mut made_elsewhere: Vec<&StoredRecord> =
        ledger.all().filter(|stored| !made_here.contains(&stored.id)).collect();
    made_elsewhere.sort_by_key(|stored| (!stored.body().is_approval(), &stored.id));
    moments.extend(made_elsewhere.into_iter().flat_map(|stored| [runs_of(stored), of_record(stored)].concat()));
    moments.sort_by_key(|moment| moment.at);
    moments
}

fn moment_of(stored: &StoredRecord, kind: &'static str, message: String) -> Moment {
    let subject = stored.body().subject();
    let feature = subject.as_ref().and_then(Subject::feature).or(stored.feature().map(|it| it.feature.clone()));
    Moment { at: stored.record.at, task: subject, feature, kind, message, log: None }
}

/// What a receipt tells of runs that this journal did not see.
fn runs_of(stored: &StoredRecord) -> Vec<Moment> {
    let Some(receipt) = stored.receipt() else { return vec![] };
    let reds = receipt
        .work
        .reds
        .iter()
        .map(|red| Moment { at: red.at, ..moment_of(stored, "failed", format!("{}: {}", red.test, red.describe())) });
    let greens = receipt
        .greens
        .iter()
        .map(|it| Moment { at: it.at, ..moment_of(stored, "passed", format!("{} {}", it.criterion, it.proof)) });
    let gates = receipt
        .gates
        .iter()
        .filter(|gate| gate.skipped.is_none())
        .map(|gate| moment_of(stored, "passed", format!("gate {}", gate.name)));
    reds.chain(greens).chain(gates).collect()
}

fn of_feature(stored: &StoredRecord, record: &FeatureRecord) -> Vec<Moment> {
    let (by, note) = (&stored.record.by, noted(&record.note));
    let mut moments = vec![];
    let mut add = |kind, message| moments.push(moment_of(stored, kind, message));
    match (record.step, &record.plan, &record.audit) {
        (Step::Closed(Phase::Propose), Some(plan), _) => {
            add("approved", format!("the plan by {by}: {}", plan.feature_config.terms().join(", ")))
        }
        (Step::Closed(Phase::Audit), _, Some(audit)) if audit.verdict == AuditVerdict::Complete => {
            add("audited", format!("complete; passed again: {}", list(&audit.passed)))
        }
        (Step::Closed(Phase::Audit), _, Some(audit)) => {
            add("audited", format!("reopen: {}; drafted {}", audit.findings.join("; "), list(&audit.follow_ups)))
        }
        _ => {}
    }
    match record.step {
        Step::Closed(phase) => add("phase", format!("{phase} → {} by {by}{note}", record.phase)),
        Step::Rejected(phase) => add("rejected", format!("at {phase} by {by}{note}")),
        Step::Amended => add("approved", format!("the plan again by {by}{note}")),
    }
    moments
}

fn of_record(stored: &StoredRecord) -> Vec<Moment> {
    let (by, body) = (&stored.record.by, stored.body());
    let moment = |kind, message| moment_of(stored, kind, message);
    vec![match body {
        Body::Approval { amendments, .. } | Body::ConfigApproval { amendments, .. } => {
            let what = if body.task().is_some() { "the task" } else { "the config" };
            let changes = (!amendments.is_empty()).then(|| amendments.join("; "));
            moment("approved", format!("{what} by {by}{}", noted(&changes)))
        }
        Body::Handoff(work) => moment("paused", format!("by {by}{}", noted(&work.note))),
        Body::Drop(work) => moment("dropped", format!("by {by}{}", noted(&work.note))),
        Body::KbApproval { amendments, .. } => moment("approved", format!("the rules by {by}: {}", list(amendments))),
        Body::Declined { rule, note } => moment("rejected", format!("the rule {rule} by {by}: {note}")),
        Body::FindingRuling(it) => {
            moment("ruled", format!("finding {} {} by {by}{}", it.finding, it.status, noted(&it.note)))
        }
        Body::Review(round) => {
            let (open, who) = (
                count(round.open.len(), "finding", "findings"),
                noted(&Some(list(&round.reviewers)).filter(|it| !it.is_empty())),
            );
            let ended = round
                .merge_audit
                .as_ref()
                .filter(|it| it.is_terminal)
                .map(|it| format!("; the last round{}", noted(&it.ended_at.as_ref().map(ToString::to_string))));
            moment("reviewed", format!("{open}, {} fixed{who}{}", round.fixed.len(), ended.unwrap_or_default()))
        }
        Body::Feature(record) => return of_feature(stored, record),
        Body::Attempt(draft) => moment(
            "implemented",
            format!("by {by}, {} changed{}", count(draft.work.changes.len(), "file", "files"), noted(&draft.work.note)),
        ),
        Body::Rejection(it) => moment("rejected", format!("attempt {} by {by}: {}", it.attempt, it.note)),
        Body::Reconciliation(it) => moment("reconciled", format!("{} by {by}: {}", list(it.wording.keys()), it.note)),
        Body::Reopening { .. } => moment("reopened", format!("by {by}")),
        Body::Receipt(receipt) => {
            let skipped =
                receipt.gates.iter().filter_map(|gate| Some(format!("gate {}: {}", gate.name, gate.skipped.as_ref()?)));
            let proven = count(receipt.contract.criteria.len(), "criterion", "criteria");
            let files = count(receipt.work.changes.len(), "file", "files");
            let closed =
                moment("closed", format!("by {by}, {proven} proven, {files} changed{}", noted(&receipt.work.note)));
            return skipped.map(|reason| moment("skipped", reason)).chain([closed]).collect();
        }
    }]
}

fn noted(note: &Option<String>) -> String {
    note.as_ref().map(|note| format!(": {note}")).unwrap_or_default()
}
