//! Setting a task aside without proof: pausing it, or dropping it.

use super::close::{handoff, with_missing_approvals};
use super::{Decision, RequestContext, given};
use crate::basics::change::RecordedChange;
use crate::basics::id::TaskId;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::{Focus, Project};
use crate::stored::journal::Event;
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, Handoff};
use crate::survey::Survey;

pub fn pause(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Decision {
    // An attempt is not superseded, because it goes on waiting for a person's answer.
    let mut superseded = project.ledger.standing(focus.id);
    superseded.retain(|stored| stored.body().attempt().is_none());
    let mut superseded = ids_of(superseded);
    // The record of the last pause may be lost for now, and must not stand again when it is restored.
    if let Some(last_pause) = &focus.work.handoff
        && project.ledger.about_task(focus.id).iter().all(|stored| stored.id != *last_pause)
    {
        superseded.push(last_pause.clone());
    }
    let record = context.seal(superseded, Body::Handoff(handoff(project, focus, survey, changes, note)));
    Decision {
        events: with_missing_approvals(project, focus, record),
        message: format!("Paused task {}. `ambit start {}` resumes it.", focus.id, shell_word(focus.id)),
    }
}

/// `changes` are given only for the task in focus. Those of any other are taken from its last record.
pub fn drop_task(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    changes: Option<Vec<RecordedChange>>,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let state = project.state(task);
    if state.is_finished() {
        return Err(Refusal::request(format!("Task {task} is {state} already."), "`ambit list` shows the open tasks."));
    }
    let command = format!("drop {} --note \"WHY\"", shell_word(task));
    context.needs_person("drop a task", &command)?;
    let Some(note) = given(note) else {
        return Err(Refusal::request("Dropping a task needs a reason.", format!("Run `ambit {command}`.")));
    };

    let changes = changes.or_else(|| Some(project.last_work(task)?.changes.clone())).unwrap_or_default();
    let mut message = format!("Dropped task {task}.");
    if !changes.is_empty() {
        message += &format!("\nIts changes are left as they are: {}.", list(changes.iter().map(|change| &change.path)));
    }
    let work = project.journal.work.get(task).cloned().unwrap_or_default();
    let left = Handoff {
        task: task.clone(),
        title: project.title(task),
        note: Some(note),
        proven: vec![],
        changes,
        reds: work.reds,
        rulings: work.rulings,
    };
    let record = context.seal(ids_of(project.ledger.standing(task)), Body::Drop(left));
    Ok(Decision { events: vec![Event::Recorded(record)], message })
}
