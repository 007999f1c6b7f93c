//! The buttons under the outcome of a command, which take the place of the shell commands in its words.

use super::shown::{BoundAction, TextOf};
use crate::authored::feature_config::Phase;
use crate::basics::id::TypedName;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::Project;

const MOST_BUTTONS: usize = 3;

/// What a command did, as far as that bears on the next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Did {
    /// It set the repository up, or drafted a task or a feature.
    Drafted,
    /// It began work, or changed what the work is held to.
    Began,
    /// It added to the evidence.
    Proved,
    /// It set a task aside, or ended a task or a phase.
    Ended,
}

/// The next step after a command that went well. `subject` is the task or the feature that it was for.
pub fn after_success(project: &Project, did: Did, subject: Option<&TypedName>) -> Option<Action> {
    if let Some(feature) = subject.and_then(|name| project.named_feature(name)) {
        match feature.phase() {
            Phase::Shipped => return None,
            Phase::Ship => return Some(Action::new(Command::Report, "Report").feature(feature.id)),
            Phase::Propose => return Some(Action::new(Command::New, "New Task").feature(feature.id)),
            Phase::Implement => {}
            phase => return Some(Action::new(Command::Close, format!("Close {phase}")).feature(feature.id)),
        }
    }
    match (project.focus(), did) {
        (None, _) => Some(beginning(project, subject)),
        (Some(focus), Did::Began) => Some(Action::new(Command::Verify, "Verify").task(focus.id)),
        (Some(focus), Did::Proved) => Some(Action::new(Command::Close, "Close").task(focus.id)),
        (Some(focus), Did::Drafted) if subject == Some(&focus.id.into()) => {
            Some(Action::new(Command::Verify, "Verify").task(focus.id))
        }
        (Some(_), Did::Drafted | Did::Ended) => None,
    }
}

/// The ways out of a refusal. Where it has several reasons, each is answered at its own place.
pub fn after_refusal(
    project: &Project,
    text_of: TextOf,
    problems: &[Problem],
    subject: Option<&TypedName>,
) -> Vec<BoundAction> {
    let [problem] = problems else { return vec![] };
    let actions = match (problem.code, project.focus()) {
        (Code::NoActiveTask, None) => vec![beginning(project, subject)],
        (Code::FocusTaken, Some(focus)) => vec![
            Action::new(Command::Close, format!("Close {}", focus.id)),
            Action::new(Command::Pause, format!("Pause {}", focus.id)),
        ],
        _ => problem.actions.iter().cloned().map(Action::into_button).collect(),
    };
    actions
        .into_iter()
        .take(MOST_BUTTONS)
        .map(|action| BoundAction::fixing(project, text_of, problem, action))
        .collect()
}

/// Puts a button's title in place of each shell command that the button stands for.
pub fn naming_buttons(text: &str, buttons: &[BoundAction]) -> String {
    let mut pieces = text.split("`ambit ");
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let word = piece.split([' ', '`']).next().unwrap_or_default();
        let button = buttons.iter().find(|button| button.action.command.name().strip_prefix("ambit.") == Some(word));
        match (button, piece.split_once('`')) {
            (Some(button), Some((_command, rest))) => named += &format!("“{}”{rest}", button.action.title),
            _ => named += &format!("`ambit {piece}"),
        }
    }
    named
}

/// Starts the subject if that is ready, or else the first task that is.
fn beginning(project: &Project, subject: Option<&TypedName>) -> Action {
    let mut ready = project.ready_with_items();
    ready.retain(|task| project.pending_attempt(&task.id).is_none());
    let named = ready.iter().find(|task| subject == Some(&(&task.id).into()));
    match named.or(ready.first()) {
        Some(task) => Action::new(Command::Start, format!("Start {}", task.id)).task(&task.id),
        None => Action::new(Command::New, "New Task"),
    }
}
