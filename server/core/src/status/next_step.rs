//! What to do next: in a feature, or when no task is in focus.

use super::phase_conditions::{phase_obstacles, plan_obstacles};
use crate::authored::config::Approvals;
use crate::authored::feature_config::Phase;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Problem, Refusal};
use crate::project::feature::Feature;
use crate::project::panel::Member;
use crate::project::{Focus, Project};
use crate::stored::ledger::sort_oldest_first;

/// The focus, for a command that needs one. If the request names a task, that has to be the one in focus.
pub fn require_focus<'a>(project: &'a Project, named: Option<&TypedName>) -> Result<Focus<'a>, Refusal> {
    let Some(named) = named else {
        let no_focus = || Problem::new(Code::NoActiveTask, describe_no_focus(project)).hint(how_to_begin(project));
        return project.focus().ok_or_else(|| no_focus().into());
    };
    let task = project.resolve(named)?;
    match project.focus() {
        Some(focus) if *focus.id == task => Ok(focus),
        _ => Err(not_in_focus(project, &task).into()),
    }
}

/// The task that is named, whether it is in focus or paused. With none named, it is the focus.
pub fn require_in_hand<'a>(project: &'a Project, named: Option<&TypedName>) -> Result<Focus<'a>, Refusal> {
    let task = named.map(|named| project.resolve(named)).transpose()?;
    match project.tasks_in_hand().find(|in_hand| Some(in_hand.id) == task.as_ref()) {
        Some(in_hand) => Ok(in_hand),
        None => require_focus(project, named),
    }
}

/// The focus, unless it has moved on from `task` since a command began.
pub fn require_focus_on<'a>(project: &'a Project, task: &TaskId) -> Result<Focus<'a>, Refusal> {
    require_focus(project, Some(&task.into()))
}

/// Says that no task is in focus, and which tasks an agent has left for a person.
pub fn describe_no_focus(project: &Project) -> String {
    let mut attempts = project.ledger.unanswered();
    sort_oldest_first(&mut attempts);
    let tasks = attempts.iter().filter_map(|stored| stored.body().task());
    let awaiting = list(tasks.filter(|task| project.handed_in(task).is_some()));
    if awaiting.is_empty() {
        return "No task is in focus.".to_owned();
    }
    format!("No task is in focus. Implemented, and in `ambit inbox` for a person: {awaiting}.")
}

/// The advice for someone who has no task in focus.
pub fn how_to_begin(project: &Project) -> String {
    if let Some(next) = project.ready().first() {
        return format!("Start one, such as `ambit start {}`.", shell_word(&next.id));
    }
    // Which item is next is left to `ambit next`, since that takes reading every list.
    if project.unshipped_features().is_empty() && project.lists.has_any() {
        return "`ambit next` names the next open item. For other work, run `ambit new \"Title\"`.".into();
    }
    match project.unshipped_features().first() {
        Some(feature) => phase_and_next_step(*feature),
        None if project.config().is_some_and(|config| config.approvals == Approvals::Review) => {
            "Declare one: `ambit new \"Title\" --file PATH --test TEST_FILE --start`.".into()
        }
        None => "Draft one with `ambit new \"Title\"`.".into(),
    }
}

/// The command that makes a task of the item at `address`, as a message quotes it. It does not start the task, since
/// the item may bring criteria that need proofs.
pub fn command_for_item(address: &str) -> String {
    format!("`ambit new --source {} --file PATH --test TEST_FILE`", shell_word(address))
}

/// What each feature that has not shipped needs next.
pub fn feature_steps(project: &Project) -> Vec<String> {
    project.unshipped_features().into_iter().map(phase_and_next_step).collect()
}

pub fn next_step(feature: Feature) -> String {
    let word = shell_word(feature.id);
    let close = format!("`ambit close {word}`");
    match feature.phase() {
        Phase::Explore if phase_obstacles(feature).is_empty() => {
            format!("Look over the intent and config.yml, then run {close}.")
        }
        Phase::Explore => {
            format!("Write the intent and its objective, check the settings in config.yml, then run {close}.")
        }
        Phase::Propose => next_step_in_plan(feature, &close),
        Phase::Implement if feature.tasks().iter().all(|task| feature.project.state(task).is_finished()) => {
            format!("Every task is finished. Run {close}.")
        }
        Phase::Implement => format!("Do its tasks (`ambit next`), then run {close}."),
        Phase::Audit => format!("Run {close} to audit it."),
        Phase::Ship => format!("A person looks at `ambit report {word}`, and runs {close} or `ambit reject`."),
        Phase::Shipped => "Nothing is left to do.".into(),
    }
}

fn not_in_focus(project: &Project, task: &TaskId) -> Problem {
    let word = shell_word(task);
    if project.state(task).is_finished() || project.handed_in(task).is_some() {
        return Problem::new(Code::NoActiveTask, project.describe_state(task))
            .hint(format!("To work on it again, run `ambit reopen {word}`."));
    }
    Problem::new(Code::NoActiveTask, format!("Task {task} is not in focus."))
        .hint(format!("Start it first: `ambit start {word}`."))
}

fn phase_and_next_step(feature: Feature) -> String {
    format!("Feature {} is in {}. {}", feature.id, feature.phase(), next_step(feature))
}

/// `close` is the command that closes the phase, as a message quotes it.
fn next_step_in_plan(feature: Feature, close: &str) -> String {
    if plan_obstacles(feature).is_empty() {
        return format!("A person looks the plan over, and runs {close} or `ambit reject`.");
    }
    let mut unwritten: Vec<String> =
        feature.unwritten_artefacts().map(|artefact| artefact.file_name().to_owned()).collect();
    if feature.tasks().is_empty() {
        unwritten.push(format!("its tasks (`ambit new \"Title\" --feature {}`)", shell_word(feature.id)));
    }
    if unwritten.is_empty() {
        return format!("Fix what `ambit status` names, then a person runs {close}.");
    }
    let mut step = format!("Write {}, then a person runs {close}.", list(unwritten));
    if let Ok(Member { name: agent, .. }) = feature.project.holder(Some(feature), feature.next_worker(), None) {
        step += &format!(" `ambit run propose` starts the agent {agent}.");
    }
    step
}
