//! The actions on the rows of an editor's views.

use super::assist::TaskOverview;
use super::feature_lens::feature_actions;
use super::inbox::{InboxItem, Kind};
use super::lens::{start_item, task_actions};
use super::shown::BoundAction;
use crate::authored::feature_config::Phase;
use crate::authored::scope_pattern::literal_pattern;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use crate::problem::action::{Action, Command};
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::proof::evidence::CriterionStatus;
use crate::status::{ChangedFile, FocusStatus};

pub fn on_listed(project: &Project, focus: Option<&FocusStatus>, listed: &TaskOverview) -> Vec<Action> {
    match &listed.listed {
        Some(_) if listed.summary.state == State::Blocked => vec![],
        Some(item) => vec![start_item(project, item)],
        None => on_task(project, focus, &listed.summary.id),
    }
}

pub fn on_task(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Action> {
    let state = project.state(task);
    let mut actions = task_actions(project, focus, task);
    actions.retain(|action| match action.command {
        Command::Log | Command::Review | Command::Verify => false,
        Command::Start => state != State::Blocked,
        _ => true,
    });
    if !state.is_finished() {
        actions.push(Action::new(Command::Drop, "Drop").task(task));
    }
    actions
}

pub fn on_feature(feature: Feature) -> Vec<Action> {
    let mut actions = feature_actions(feature);
    actions.retain(|action| action.command != Command::Log);
    if feature.phase() != Phase::Shipped {
        actions.push(Action::new(Command::New, "New task in this feature").feature(feature.id));
    }
    actions
}

/// The buttons over the criteria of the task in focus.
pub fn on_focus(task: &TaskId) -> Vec<Action> {
    let buttons = [(Command::Verify, "Verify"), (Command::Pause, "Pause"), (Command::Close, "Close")];
    buttons.into_iter().map(|(command, title)| Action::new(command, title).task(task)).collect()
}

pub fn on_criterion(task: &TaskId, criterion: &CriterionStatus) -> Vec<Action> {
    let command = if criterion.needs_person() { Command::Attest } else { Command::Verify };
    vec![Action::new(command, "").into_button().task(task).criterion(&criterion.id)]
}

/// The item on one line. An edit's own words only say "this file", so it goes by its file and what differs in it.
pub fn inbox_label(item: &InboxItem) -> String {
    let (sentence, detail) = item.message.split_once('\n').unwrap_or((&item.message, ""));
    let is_edit = item.answers.iter().any(|answer| answer.command == Command::Revert);
    match &item.place {
        Some((path, _)) if is_edit && detail.is_empty() => format!("{}: {sentence}", path.name()),
        Some((path, _)) if is_edit => format!("{} was edited: {}", path.name(), squeeze(detail)),
        _ => sentence.to_owned(),
    }
}

pub fn on_inbox_item(project: &Project, item: &InboxItem) -> Vec<BoundAction> {
    let mut answers = item.answers.clone();
    if item.kind == Kind::Implemented
        && let Some(task) = &item.task
    {
        answers.push(Action::new(Command::Diff, format!("Show the diff of task {task}")).task(task));
    }
    answers.into_iter().map(|answer| BoundAction::of(project, answer)).collect()
}

pub fn on_change(task: &TaskId, change: &ChangedFile) -> Vec<Action> {
    if change.in_scope {
        return vec![];
    }
    let path = &change.path;
    vec![
        Action::new(Command::Allow, "Allow").task(task).path(&RepoPath::known(&literal_pattern(path))),
        Action::new(Command::Revert, "Revert").task(task).path(path),
        Action::new(Command::Disown, "Disown").task(task).path(path),
    ]
}
