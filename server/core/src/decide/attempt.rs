//! A person's sign-off on an attempt at a task: which close is the last, and how an attempt is rejected.

use super::{Decision, RequestContext};
use crate::basics::id::{TaskId, TypedName};
use crate::basics::text::shell_word;
use crate::problem::Refusal;
use crate::project::feature::Feature;
use crate::project::{Focus, Project};
use crate::status::tasks::rejection_problem;
use crate::stored::journal::Event;
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, Rejection};
use crate::survey::Survey;

/// Whether this close is the last. Anyone may hand in an attempt, and only a person accepts one.
pub fn is_final_close(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
) -> Result<bool, Refusal> {
    if !focus.needs_sign_off() {
        return Ok(true);
    }
    if let Some(attempt) = project.pending_attempt(focus.id) {
        return match context.needs_person("accept an implemented task", "close") {
            Ok(()) => Ok(true),
            // An agent that has changed the code since hands in a new attempt.
            Err(_) if attempt.fingerprint != survey.fingerprint => Ok(false),
            Err(refusal) => Err(refusal),
        };
    }
    let is_as_rejected = project.rejection(focus.id).is_some_and(|rejected| rejected.fingerprint == survey.fingerprint);
    if is_as_rejected
        && !context.by.is_person()
        && let Some(problem) = rejection_problem(project, focus.id)
    {
        return Err(problem.hint("Nothing has changed since. Fix that, or ask the user.").into());
    }
    Ok(false)
}

/// What a `reject` is for.
pub enum Rejected<'a> {
    Feature(Feature<'a>),
    Attempt(TaskId),
    Requests,
}

/// `typed` are the words that follow `reject`. With none, it is for whatever awaits an answer.
pub fn what_to_reject<'a>(project: &'a Project, typed: &[String]) -> Rejected<'a> {
    match typed {
        [] => awaiting_answer(project),
        [name] => named(project, &TypedName::new(name)),
        _ => Rejected::Requests,
    }
}

pub fn reject_attempt(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let state = project.state(task);
    let fingerprint = match project.pending_attempt(task) {
        Some(attempt) if !state.is_finished() => attempt.fingerprint.clone(),
        _ => {
            let message = format!("Task {task} is {state}, and has no attempt to reject.");
            let hint = if state.is_finished() {
                "`ambit list` shows those that are implemented.".to_owned()
            } else {
                format!("To turn the task itself down, run `ambit drop {} --note \"WHY\"`.", shell_word(task))
            };
            return Err(Refusal::request(message, hint));
        }
    };
    let note = super::reason_to_reject(context, &shell_word(task), note)?;

    let mut attempts = project.ledger.standing(task);
    attempts.retain(|stored| matches!(stored.body(), Body::Attempt(_)));
    let number = project.attempts(task);
    let rejection = Rejection { task: task.clone(), attempt: number, fingerprint, note };
    Ok(Decision {
        events: vec![Event::Recorded(context.seal(ids_of(attempts), Body::Rejection(rejection)))],
        message: format!(
            "Rejected attempt {number} at task {task}. Its changes stay, and whoever works on it next gets your reason."
        ),
    })
}

fn awaiting_answer(project: &Project) -> Rejected<'_> {
    if let Some(focus) = project.focus() {
        if focus.open_requests().next().is_some() {
            return Rejected::Requests;
        }
        if focus.has_attempt {
            return Rejected::Attempt(focus.id.clone());
        }
    }
    match project.require_feature(None) {
        Ok(feature) if feature.awaits_sign_off() => Rejected::Feature(feature),
        _ => Rejected::Requests,
    }
}

fn named<'a>(project: &'a Project, name: &TypedName) -> Rejected<'a> {
    let is_requested = |focus: Focus| focus.open_requests().any(|request| request.pattern == name.as_str());
    if project.focus().is_some_and(is_requested) {
        return Rejected::Requests;
    }
    if let Some(feature) = project.named_feature(name) {
        return Rejected::Feature(feature);
    }
    project.resolve(name).map_or(Rejected::Requests, Rejected::Attempt)
}
