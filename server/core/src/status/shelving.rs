//! Which tasks go on the shelf, and what their cards say. The usual rules decide, on a project of that task alone.

use super::tasks::task_file_problems;
use crate::basics::contract::Contract;
use crate::basics::id::TaskId;
use crate::project::{Project, State};
use crate::stored::record::{Body, StoredRecord, task_in_name};
use crate::stored::shelf::{Card, Clue, ClueId, Ending, Papers};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The card of a task that is finished, or will be once it is merged, and about which there is nothing to report.
/// Each record must have been read from the path that it gives for itself.
pub fn card_of(task: &TaskId, papers: &Papers) -> Option<Card> {
    let is_its_own =
        |stored: &StoredRecord| stored.body().task() == Some(task) && task_in_name(&stored.path()) == *task;
    if papers.records.is_empty() || !papers.records.iter().all(is_its_own) {
        return None;
    }
    let project = project_of(task, papers);
    let [standing] = project.ledger.standing(task)[..] else { return None };
    let ending = match project.state(task) {
        State::Done if project.is_merged(task) => Ending::Merged(standing.path()),
        State::Done => Ending::Closed,
        State::Dropped => Ending::Dropped,
        _ => return None,
    };
    if let Some(file) = &papers.file
        && !task_file_problems(&project, &BTreeSet::new(), task, file, &[]).is_empty()
    {
        return None;
    }
    let requirements: BTreeSet<&BTreeSet<String>> =
        contracts_in(papers).map(|contract| &contract.requirements).collect();
    if requirements.len() > 1 {
        return None;
    }
    let mut records: Vec<&StoredRecord> = papers.records.iter().collect();
    records.sort_by_key(|stored| stored.id != project.ledger.record_of_work(standing).id);
    Some(Card {
        task: task.clone(),
        title: project.title(task),
        ending,
        standing: standing.id.clone(),
        has_file: papers.file.is_some(),
        records: records.into_iter().map(StoredRecord::path).collect(),
        criteria: project.count_criteria(task),
        requirements: requirements.into_iter().flatten().cloned().collect(),
        source: project.source_of(task).cloned().map(Box::new),
        last_at: papers.records.iter().map(|stored| stored.record.at).max()?,
        clues: clues_in(&project, task, papers).into_iter().collect(),
    })
}

/// Whatever was handed in counts as merged here.
fn project_of(task: &TaskId, papers: &Papers) -> Project {
    let mut project = Project::default();
    project.add_task(task.clone(), papers.clone());
    let ledger = Arc::make_mut(&mut project.ledger);
    ledger.merged = ledger.unanswered().iter().map(|stored| stored.id.clone()).collect();
    project
}

fn contracts_in(papers: &Papers) -> impl Iterator<Item = &Contract> {
    let approved = papers.records.iter().filter_map(|stored| stored.body().contract());
    let proven = papers.records.iter().filter_map(|stored| Some(&stored.body().attempt()?.contract));
    papers.file.iter().map(|file| &file.contract).chain(approved).chain(proven)
}

fn clues_in(project: &Project, task: &TaskId, papers: &Papers) -> BTreeSet<ClueId> {
    let mut clues = vec![];
    for contract in contracts_in(papers) {
        clues.extend(contract.tests().into_iter().map(|test| Clue::Proves(&test.file)));
        clues.extend(contract.blocked_by.iter().map(|dependency| Clue::WaitsFor(dependency.name())));
    }
    for body in papers.records.iter().map(StoredRecord::body) {
        if let Some(work) = body.work() {
            for recorded in work.changes.iter().chain(work.disowned_changes()) {
                clues.extend([Clue::Changed(&recorded.path), Clue::Left(&recorded.path, &recorded.change.after)]);
            }
        }
        if body.attempt().is_some_and(|attempt| attempt.waivers().next().is_some()) {
            clues.push(Clue::HasWaiver);
        }
        if matches!(body, Body::Review(_)) {
            clues.push(Clue::WasReviewed);
        }
    }
    if let Some(receipt) = project.receipt(task)
        && let [wording] = project.accepted_wordings(task, receipt)[..]
    {
        for written in &receipt.contract.requirements {
            let digest = wording.get(written).map(|stated| stated.meaning.as_ref().unwrap_or(&stated.hash));
            clues.push(Clue::BuiltFor(written, digest));
        }
    }
    clues.iter().map(Clue::id).collect()
}
