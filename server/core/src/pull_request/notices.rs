//! The decisions in a pull request that a reviewer should know of.

use super::PullRequest;
use crate::authored::task_list::{Mark, essence};
use crate::basics::contract::amendments;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::list;
use crate::problem::Problem;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::source::ListedItem;
use crate::pull_request::Config;
use crate::stored::comparison::{ObjectionKind, Remark};
use crate::stored::record::{Amendment, Body, Receipt, StoredRecord, Waiver};
use crate::stored::subject::Subject;
use crate::survey::Survey;
use serde::Serialize;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Notice {
    pub kind: &'static str,
    pub path: Option<RepoPath>,
    pub message: String,
}

impl Notice {
    pub fn of_uncommitted(paths: &[RepoPath]) -> Option<Self> {
        if paths.is_empty() {
            return None;
        }
        let message = format!("This was checked as it is on disk, and is not committed: {}.", list(paths));
        Some(Self { kind: "uncommitted", path: None, message })
    }

    pub(super) fn of_no_task(problem: &Problem) -> Self {
        Self { kind: "no-task", path: problem.path.clone(), message: problem.without_output().message }
    }
}

/// An open item or criterion that is taken out of its list is no longer work to do, just as if it were ticked.
pub(super) fn of_dropped_items(project: &Project, survey: &Survey) -> Vec<Notice> {
    let edits = || survey.changes.values().filter_map(|changed| changed.list.as_ref());
    let mut kept: HashMap<String, HashSet<String>> = HashMap::new();
    for item in edits().flat_map(|edit| ListedItem::all_in(&edit.after)) {
        let mark = project.mark_of(&item);
        if mark == Mark::Ticked || (mark == Mark::Open && item.list.place.is_current) {
            kept.entry(item.essence.clone()).or_default().extend(item.criteria.iter().map(|it| essence(&it.text)));
        }
    }
    let mut notices = vec![];
    for before in edits().map(|edit| &edit.before).filter(|before| before.place.is_current) {
        let mut dropped = vec![];
        for item in ListedItem::all_in(before).filter(|item| project.mark_of(item) == Mark::Open) {
            let Some(criteria) = kept.get(&item.essence) else {
                dropped.push(item.name());
                continue;
            };
            let lost = item.criteria.iter().filter(|it| !it.is_ticked && !criteria.contains(&essence(&it.text)));
            dropped.extend(lost.map(|criterion| format!("“{}” of {}", criterion.text, item.name())));
        }
        if !dropped.is_empty() {
            let message = format!("This open work in {} was taken out or reworded: {}.", before.path, list(dropped));
            notices.push(Notice { kind: "dropped", path: Some(before.path.clone()), message });
        }
    }
    notices
}

pub(super) fn notices(request: &PullRequest) -> Vec<Notice> {
    let mut notices = vec![];
    if request.changed_files.contains(CONFIG)
        && let Some(config) = &request.project.config_file.config
    {
        let changes = amendments(&request.base_config.map(Config::terms).unwrap_or_default(), &config.terms());
        if !changes.is_empty() {
            let message = format!("The config changes: {}", changes.join("; "));
            notices.push(Notice { kind: "config", path: Some(RepoPath::known(CONFIG)), message });
        }
    }
    let receipts = request.receipts();
    let mut records = request.new_records();
    // One command writes its records at one instant, and their ids are in no useful order.
    records.sort_by_cached_key(|stored| (stored.record.at, stored.path()));
    for stored in records {
        let is_superseded_receipt = stored.proven_work().is_some_and(|receipt| !receipts.contains(&receipt));
        if !is_superseded_receipt {
            notices.extend(notices_of_record(stored));
        }
    }
    notices
}

fn notices_of_record(stored: &StoredRecord) -> Vec<Notice> {
    let by = &stored.record.by;
    let (subject, path) = match stored.body().subject() {
        Some(Subject::Task(task)) => (format!("task {task}"), task.file()),
        Some(Subject::Plan(feature)) => (format!("the plan of feature {feature}"), feature.config_file()),
        Some(Subject::Audit(feature)) => (format!("the audit of feature {feature}"), feature.config_file()),
        Some(Subject::MergeAudit(commit)) => (format!("the audit since {commit}"), RepoPath::known(CONFIG)),
        None => ("the config".to_owned(), RepoPath::known(CONFIG)),
    };
    let mut notices = vec![];
    let mut add = |kind, message| notices.push(Notice { kind, path: Some(path.clone()), message });
    match stored.body() {
        Body::Approval { amendments, .. } | Body::ConfigApproval { amendments, .. } => {
            let is_agents_own =
                !by.is_person() && stored.body().contract().is_some_and(|terms| !terms.agents_own.is_empty());
            if !by.is_person() && !is_agents_own {
                add("unattended", format!("{by} approved {subject}, with no person present."));
            }
            if !amendments.is_empty() {
                let verb = if is_agents_own { "added" } else { "approved a change" };
                add("amendment", format!("{by} {verb} to {subject}: {}", amendments.join("; ")));
            }
        }
        Body::Reconciliation(reconciliation) => {
            add("reconciliation", format!("{by} kept {subject} for a reworded requirement: {}", reconciliation.note));
        }
        Body::KbApproval { amendments, .. } if !stored.record.supersedes.is_empty() => {
            add("rules", format!("{by} changed the rules: {}", amendments.join("; ")));
        }
        Body::FindingRuling(ruling) if ruling.status > Disposition::Accepted => {
            let reason = ruling.note.as_deref().unwrap_or("no reason");
            add("ruling", format!("In {subject}, {by} {} finding {}: {reason}", ruling.status, ruling.finding));
        }
        Body::Drop(work) => {
            add("dropped", format!("{by} dropped {subject}: {}", work.note.as_deref().unwrap_or_default()));
        }
        Body::Receipt(receipt) => return of_decisions(receipt),
        Body::Attempt(attempt) if attempt.to_judge.is_some() => {
            let mut notices = of_decisions(attempt);
            let message = format!("{by} implemented {subject}, and no person has accepted it yet. Merging it does.");
            notices.insert(0, Notice { kind: "to-judge", path: Some(path), message });
            return notices;
        }
        _ => {}
    }
    notices
}

/// All that a receipt has for a reviewer, when it is read by itself.
pub(super) fn of_own_receipt(receipt: &Receipt) -> Vec<Notice> {
    let mut notices = of_remarks("expectation", &receipt.other_tests.expectations);
    for Amendment { by, terms, .. } in &receipt.amendments {
        let verb = if by.is_person() || receipt.contract.agents_own.is_empty() {
            "approved a change"
        } else {
            "added to the task"
        };
        let message = format!("{by} {verb} during the work: {}", terms.join("; "));
        notices.push(Notice { kind: "amendment", path: Some(receipt.work.task.file()), message });
    }
    notices.extend(of_decisions(receipt));
    notices
}

pub(super) fn of_remarks(kind: &'static str, remarks: &[Remark]) -> Vec<Notice> {
    remarks
        .iter()
        .map(|remark| Notice { kind, path: Some(remark.path.clone()), message: remark.message.clone() })
        .collect()
}

/// What is left for a person to judge in a task, what one attested or accepted, and what its probes found.
fn of_decisions(receipt: &Receipt) -> Vec<Notice> {
    let task = &receipt.work.task;
    let mut notices = of_remarks("untested", &receipt.other_tests.untested);
    let mut add = |kind, message| notices.push(Notice { kind, path: Some(task.file()), message });
    for waiver in receipt.to_judge.iter().flatten() {
        add("to-judge", format!("To judge in task {task}: {}", waiver.describe().1));
    }
    for criterion in receipt.unattested() {
        add("to-judge", format!("To check by hand in task {task}: {}, {}", criterion.id, criterion.text));
    }
    for passed in &receipt.greens {
        if let Some((by, note)) = &passed.attested {
            add("attestation", format!("{by} attested {} of task {task}: {note}", passed.criterion));
        }
    }
    for ruling in &receipt.work.rulings {
        let (verb, what) = ruling.waiver.describe();
        let note = ruling.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let is_expectation = matches!(ruling.waiver, Waiver::Objection { kind: ObjectionKind::ChangedExpectation, .. });
        add(
            if is_expectation { "expectation" } else { "ruling" },
            format!("In task {task}, {} {verb} {what}{note}", ruling.by),
        );
    }
    notices
}
