//! Records that were taken from the work tree before they were committed, as by `git clean` or `git stash -u`.

use super::{Decision, RequestContext};
use crate::basics::path::RepoPath;
use crate::basics::text::{count, list};
use crate::problem::Refusal;
use crate::project::{Focus, Project};
use crate::stored::journal::{Event, Line};
use crate::stored::record::{Body, StoredRecord};
use std::collections::{BTreeMap, BTreeSet};

/// Writes again those approvals of the focus that the ledger lacks. No clone would accept its work without them.
pub(super) fn missing_approvals(project: &Project, focus: Focus) -> Vec<Event> {
    let mut seen = BTreeSet::new();
    let mut events = vec![];
    for approval in &focus.work.approvals {
        if !project.ledger.has(approval) && seen.insert(&approval.id) {
            events.push(Event::Recorded(approval.clone()));
        }
    }
    events
}

/// What the journal has of each lost or damaged record, and of the files that a lost one was made from.
/// `is_free` says whether a text may be written: the file is missing, or is another one that git has.
pub fn restore(
    project: &Project,
    journal: &[Line],
    is_free: impl Fn(&RepoPath, &str) -> bool,
) -> (Decision, BTreeMap<RepoPath, String>) {
    let is_lost = |stored: &StoredRecord| project.ledger.lost.contains(&stored.path());
    let is_damaged = |stored: &StoredRecord| {
        project.ledger.problems.iter().any(|problem| problem.path.as_ref() == Some(&stored.path()))
    };
    let mut records = BTreeMap::new();
    let mut files = BTreeMap::new();
    for line in journal {
        let has_lost_record =
            line.events.iter().any(|event| matches!(event, Event::Recorded(stored) if is_lost(stored)));
        for event in &line.events {
            match event {
                Event::Recorded(stored) if is_lost(stored) => {
                    records.insert(stored.path(), stored.to_text());
                    if let Body::KbApproval { files: rules, .. } = stored.body() {
                        files.extend(rules.clone());
                    }
                }
                Event::Recorded(stored) if is_damaged(stored) => {
                    records.insert(stored.path(), stored.to_text());
                }
                // A later text of the same file takes the place of an earlier one.
                Event::Locked { path, text } | Event::Kept { path, text }
                    if has_lost_record || files.contains_key(path) =>
                {
                    files.insert(path.clone(), text.clone());
                }
                _ => {}
            }
        }
    }
    files.retain(|path, text| is_free(path, text));
    files.append(&mut records);
    let message =
        if files.is_empty() { "No record is lost.".into() } else { format!("Restored {}.", list(files.keys())) };
    (Decision { events: vec![], message }, files)
}

pub fn forget(project: &Project, context: &RequestContext) -> Result<Decision, Refusal> {
    context.needs_person("forget lost records", "restore --forget")?;
    let lost = project.ledger.lost.clone();
    Ok(Decision {
        message: format!("Forgot {}.", count(lost.len(), "record", "records")),
        events: vec![Event::Settled(lost)],
    })
}
