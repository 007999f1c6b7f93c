//! Records that were taken from the work tree before they were committed, as by `git clean` or `git stash -u`.

use super::{Decision, RequestContext};
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{count, list};
use crate::problem::Refusal;
use crate::project::{Focus, Project};
use crate::stored::journal::{Event, Line};
use crate::stored::record::{Body, StoredRecord};
use std::collections::{BTreeMap, BTreeSet};

/// The files under `.ambit/` that a record is made from.
pub fn sources(project: &Project, record: &StoredRecord) -> Vec<RepoPath> {
    match (record.body(), record.feature()) {
        (_, Some(it)) => {
            let folder = it.feature.folder();
            let written = project.documents.keys().cloned().chain(project.task_files.keys().map(TaskId::file));
            written.filter(|path| path.is_within(folder.as_str())).chain([it.feature.config_file()]).collect()
        }
        (Body::ConfigApproval { .. }, _) => vec![RepoPath::known(CONFIG)],
        (body, _) => body.task().map(TaskId::file).into_iter().collect(),
    }
}

/// The focus's approvals that the ledger lacks. No clone would accept its work without them.
pub(super) fn missing_approvals(project: &Project, focus: Focus) -> Vec<Event> {
    let mut seen = BTreeSet::new();
    let missing = focus.work.approvals.iter().filter(|it| !project.ledger.has(it) && seen.insert(&it.id));
    missing.cloned().map(Event::Recorded).collect()
}

/// What the journal has of each lost or damaged record, and of the files that a lost one was made from.
/// `is_free` says whether a text may be written: the file is missing, or is another one that git has.
pub fn restore(
    project: &Project,
    journal: &[Line],
    is_free: impl Fn(&RepoPath, &str) -> bool,
) -> (Decision, BTreeMap<RepoPath, String>) {
    let is_damaged = |path: &RepoPath| project.ledger.problems.iter().any(|it| it.path.as_ref() == Some(path));
    let is_lost = |event: &Event| matches!(event, Event::Recorded(it) if project.ledger.lost.contains(&it.path()));
    let (mut records, mut files) = (BTreeMap::new(), BTreeMap::new());
    for line in journal {
        let has_lost = line.events.iter().any(is_lost);
        for event in &line.events {
            match event {
                Event::Recorded(stored) if is_lost(event) || is_damaged(&stored.path()) => {
                    records.insert(stored.path(), stored.to_text());
                    if let Body::KbApproval { files: rules, .. } = stored.body()
                        && is_lost(event)
                    {
                        files.extend(rules.clone());
                    }
                }
                Event::Locked { path, text } | Event::Kept { path, text } if has_lost || files.contains_key(path) => {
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
