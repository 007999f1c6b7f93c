//! The lenses of a task's file: its state on the title, and its evidence on each criterion.

use super::{Lens, mark};
use crate::authored::task_file::TaskFile;
use crate::basics::id::TaskId;
use crate::basics::text::{Lines, count, list};
use crate::problem::action::{Action, Command};
use crate::project::{Project, State};
use crate::proof::evidence::{CriterionStatus, Evidence};
use crate::status::FocusStatus;
use crate::stored::record::Receipt;
use crate::view::progress::progress;
use crate::view::{criterion_status, task_status};

/// `focus` is the status of the task in focus, whichever task that is.
pub fn task_lenses(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Lens> {
    let Some(file) = project.task_file(task) else { return vec![] };
    let Some(contract) = project.contract(task) else { return vec![] };
    let state = project.state(task);
    let on_title = task_actions(project, focus, task).into_iter();
    let mut lenses: Vec<Lens> = on_title.map(|action| Lens::for_whole_file(file.places.title, action)).collect();
    if state == State::Dropped {
        return lenses;
    }
    for criterion in &contract.criteria {
        let id = &criterion.id;
        let Some(span) = span_of_criterion(file, id) else { continue };
        let actions = match criterion_status(focus, task, id) {
            Some(status) => actions_with_evidence(status),
            None => match project.handed_in(task) {
                Some(attempt) => vec![action_as_handed_in(id, attempt)],
                None => vec![action_without_evidence(id, state)],
            },
        };
        for action in actions {
            lenses.push(Lens { line: span.first, span, action: action.task(task).criterion(id) });
        }
    }
    lenses
}

/// What can be done with a task as a whole. The first action's title says where the task stands.
pub fn task_actions(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Action> {
    let state = project.state(task);
    let progress = progress(project, focus, task);
    let mut actions = match task_status(focus, task) {
        Some(_) => actions_in_focus(project, task, state, progress),
        None => actions_out_of_focus(project, task, state, progress),
    };
    let is_readable = project.task_file(task).is_some_and(|file| file.valid_contract().is_some());
    let is_edited = project.approved_contract(task).is_some_and(|approved| !approved.matches_file);
    if is_readable && is_edited && !project.is_finished_as_once_read(task) {
        actions.push(Action::new(Command::Approve, "Approve changes"));
    }
    actions.into_iter().map(|action| action.task(task)).collect()
}

fn actions_in_focus(project: &Project, task: &TaskId, state: State, progress: String) -> Vec<Action> {
    let close = Action::new(Command::Close, "Close");
    let pause = Action::new(Command::Pause, "Pause");
    match state {
        State::Review => {
            let findings = count(project.open_findings(&task.into()).len(), "finding", "findings");
            vec![Action::new(Command::Review, format!("In review: {findings}")), close, pause]
        }
        State::Implemented => vec![
            Action::new(Command::Verify, format!("Implemented: {progress}")),
            Action::new(Command::Close, "Close: accept the change"),
            Action::new(Command::Reject, "Reject"),
            Action::new(Command::Diff, "Show diff"),
            pause,
        ],
        State::Blocked if project.open_dependencies(task).is_empty() => vec![waiting_for_plan(&progress)],
        _ => vec![Action::new(Command::Verify, progress), close, pause],
    }
}

fn actions_out_of_focus(project: &Project, task: &TaskId, state: State, progress: String) -> Vec<Action> {
    let log = |title: &str| Action::new(Command::Log, title);
    let start = Action::new(Command::Start, "Start");
    let reopen = Action::new(Command::Reopen, "Reopen");
    match state {
        State::Review => vec![Action::new(Command::Review, "In review"), start],
        State::Implemented => vec![
            log(&format!("Implemented: {progress}")),
            // A feature's task is accepted while it has the focus.
            if project.handed_in(task).is_some() { Action::new(Command::Close, "Close") } else { start },
            Action::new(Command::Reject, "Reject"),
            Action::new(Command::Diff, "Show diff"),
        ],
        State::InProgress => vec![log(&format!("Paused: {progress}")), start],
        State::Todo => vec![log(&progress), start],
        State::Blocked => {
            let waits_for = project.open_dependencies(task);
            if waits_for.is_empty() {
                return vec![waiting_for_plan(&progress)];
            }
            vec![log(&progress), Action::new(Command::Start, format!("Start (blocked by {})", list(&waits_for)))]
        }
        State::Done => vec![log(&format!("Done: {progress}")), reopen],
        State::Dropped => vec![log("Dropped"), reopen],
    }
}

fn waiting_for_plan(progress: &str) -> Action {
    Action::new(Command::Log, format!("{progress}; its feature's plan is not approved yet"))
}

/// The lines from a criterion's own to the last one before the next criterion.
fn span_of_criterion(file: &TaskFile, criterion: &str) -> Option<Lines> {
    let first = *file.places.criteria.get(criterion)?;
    let next = file.places.criteria.values().filter(|&&line| line > first).min();
    Some(Lines { first, last: next.map_or(u32::MAX, |next| next - 1) })
}

fn actions_with_evidence(status: &CriterionStatus) -> Vec<Action> {
    let label = format!("{} {}: {}", mark(status), status.id, status.label());
    if status.is_manual() {
        return vec![Action::new(Command::Attest, format!("{label} · Attest"))];
    }
    let mut actions = vec![Action::new(Command::Verify, format!("{label} · Run"))];
    if status.needs_person() {
        actions.push(Action::new(Command::Attest, format!("Attest {}", status.id)));
    }
    actions
}

fn action_as_handed_in(criterion: &String, attempt: &Receipt) -> Action {
    if attempt.work.proven.contains(criterion) {
        return Action::new(Command::Log, format!("✓ {criterion}: {}", Evidence::Passed));
    }
    Action::new(Command::Log, format!("○ {criterion}: for you to judge"))
}

fn action_without_evidence(criterion: &str, state: State) -> Action {
    match state {
        State::Done => Action::new(Command::Log, format!("✓ {criterion}: {}", Evidence::Passed)),
        State::Review | State::Implemented | State::InProgress => {
            Action::new(Command::Log, format!("○ {criterion}: paused"))
        }
        State::Todo | State::Blocked | State::Dropped => {
            Action::new(Command::Verify, format!("○ {criterion}: {}", Evidence::None))
        }
    }
}
