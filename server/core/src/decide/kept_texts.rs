//! What the journal keeps beside a decision, so that its files can be put back and its rules stay in force.

use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::project::Project;
use crate::stored::journal::Event;
use crate::stored::record::{Body, StoredRecord};
use std::collections::BTreeSet;

/// A decision's `events`, with those that keep what it rests on. `text_of` gives a file as the decision leaves it.
pub fn with_kept_texts(
    project: &Project,
    mut events: Vec<Event>,
    text_of: impl Fn(&RepoPath) -> Option<String>,
) -> Vec<Event> {
    let mut records = vec![];
    let mut start_approvals = vec![];
    for event in &events {
        match event {
            Event::Recorded(record) => records.push(record.clone()),
            Event::Started(start) => start_approvals.extend(start.approvals.iter().cloned()),
            _ => {}
        }
    }
    for record in start_approvals.iter().chain(&records) {
        if let Some(locked) = lock_approved_text(project, record, &text_of) {
            events.push(locked);
        }
    }
    let sources: BTreeSet<RepoPath> = records.iter().flat_map(|record| sources_of(project, record)).collect();
    for source in sources {
        let is_locked = events.iter().any(|event| matches!(event, Event::Locked { path, .. } if *path == source));
        if !is_locked && let Some(text) = text_of(&source) {
            events.push(Event::Kept { path: source, text });
        }
    }
    if !start_approvals.is_empty()
        && let Some(locked) = lock_rules(project)
    {
        events.insert(0, locked);
    }
    events
}

/// Keeps the text that an approval was given for, unless the journal has it already.
fn lock_approved_text(
    project: &Project,
    record: &StoredRecord,
    text_of: impl Fn(&RepoPath) -> Option<String>,
) -> Option<Event> {
    let path = match record.body() {
        Body::Approval { task, .. } => task.file(),
        Body::ConfigApproval { .. } => RepoPath::known(CONFIG),
        _ => return None,
    };
    let text = text_of(&path)?;
    if !record.body().approves_text(&text) || project.journal.locked_texts.get(&path) == Some(&text) {
        return None;
    }
    Some(Event::Locked { path, text })
}

/// The files under `.ambit/` that a record is made from.
fn sources_of(project: &Project, stored: &StoredRecord) -> Vec<RepoPath> {
    match stored.body() {
        Body::Feature(record) => {
            let folder = record.feature.folder();
            let tasks = project.task_files(|card| card.task.feature().as_ref() == Some(&record.feature));
            let written = project.documents.keys().cloned().chain(tasks.into_keys().map(TaskId::file));
            let mut sources: Vec<RepoPath> = written.filter(|path| path.is_within(folder.as_str())).collect();
            sources.push(record.feature.config_file());
            sources
        }
        Body::ConfigApproval { .. } => vec![RepoPath::known(CONFIG)],
        body => body.task().map_or(vec![], |task| vec![task.file()]),
    }
}

/// Keeps the approvals of the rules in force, unless the journal has just those.
fn lock_rules(project: &Project) -> Option<Event> {
    let live = &project.kb.live;
    let locked = project.journal.kb_approvals.iter().map(|approval| &approval.id);
    if live.iter().eq(locked) {
        return None;
    }
    let in_force = project.ledger.kb.iter().filter(|approval| live.contains(&approval.id));
    Some(Event::RulesLocked(in_force.cloned().collect()))
}
