//! The gate on a task's draft: which close this is, and a person's no.

use super::{Decision, RequestContext};
use crate::basics::id::TaskId;
use crate::basics::id::TypedName;
use crate::basics::text::shell_word;
use crate::problem::Refusal;
use crate::project::feature::Feature;
use crate::project::{Focus, Project};
use crate::status::tasks::rejection_problem;
use crate::stored::journal::Event;
use crate::stored::record::{Body, Rejection, StoredRecord};
use crate::survey::Survey;

/// Whether this close is the last. Anyone may hand in a draft, and only a person passes one.
pub fn is_final_close(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
) -> Result<bool, Refusal> {
    let person = context.needs_person("accept an implemented task", "close");
    match project.draft(focus.id) {
        _ if !focus.needs_sign_off() => Ok(true),
        Some(draft) if person.is_ok() || draft.fingerprint == survey.fingerprint => person.map(|()| true),
        Some(_) => Ok(false),
        None => match project
            .rejection(focus.id)
            .filter(|it| it.fingerprint == survey.fingerprint && !context.by.is_person())
        {
            Some(_) => Err(Refusal(Vec::from_iter(
                rejection_problem(project, focus.id)
                    .map(|it| it.hint("Nothing has changed since. Fix that, or ask the user.")),
            ))),
            None => Ok(false),
        },
    }
}

/// What a `reject` is for.
pub enum Rejected<'a> {
    Feature(Feature<'a>),
    Attempt(TaskId),
    Requests,
}

/// `named` is its one word, if it has just one. With none, it `is_bare`.
pub fn rejected<'a>(project: &'a Project, named: Option<&TypedName>, is_bare: bool) -> Rejected<'a> {
    let focus = project.focus();
    let is_asked = |pattern: &str| is_bare || named.is_some_and(|typed| typed.as_str() == pattern);
    if focus.is_some_and(|focus| focus.open_requests().any(|request| is_asked(&request.pattern))) {
        return Rejected::Requests;
    }
    let draft = focus.filter(|focus| is_bare && focus.has_attempt).map(|focus| focus.id.clone());
    let at_gate = || project.require_feature(None).ok().filter(|it| is_bare && it.awaits_sign_off());
    match (
        named.and_then(|typed| project.named_feature(typed)),
        draft.or(named.and_then(|typed| project.resolve(typed).ok())),
    ) {
        (None, Some(task)) => Rejected::Attempt(task),
        (feature, _) => feature.or_else(at_gate).map_or(Rejected::Requests, Rejected::Feature),
    }
}

pub fn reject_attempt(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let no_draft = || {
        Refusal::request(
            format!("Task {task} is {}, and has no attempt to reject.", project.state(task)),
            "`ambit list` shows those that are implemented.",
        )
    };
    let draft = project.draft(task).filter(|_| !project.state(task).is_finished()).ok_or_else(no_draft)?;
    let note = super::reason_to_reject(context, &shell_word(task), note)?;
    let is_draft = |stored: &&StoredRecord| matches!(stored.body(), Body::Attempt(_));
    let drafts = project.ledger.standing(task).into_iter().filter(is_draft).map(|stored| stored.id.clone()).collect();
    let attempt = project.attempts(task);
    let rejection = Rejection { task: task.clone(), attempt, fingerprint: draft.fingerprint.clone(), note };
    Ok(Decision {
        events: vec![Event::Recorded(context.seal(drafts, Body::Rejection(rejection)))],
        message: format!(
            "Rejected attempt {attempt} at task {task}. Its changes stay, and the next attempt gets your reason."
        ),
    })
}
