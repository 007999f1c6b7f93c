//! An agent's request for more room, and a person's no. The yes is `allow`.

use super::{Decision, RequestContext, given};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::{Focus, Project};
use crate::status::next_step::require_focus;
use crate::stored::journal::{Event, ScopeRequest};

pub fn request(
    project: &Project,
    context: &RequestContext,
    patterns: &[String],
    note: &str,
) -> Result<Decision, Refusal> {
    let focus = require_focus(project, None)?;
    let note = given(Some(note)).ok_or_else(|| {
        Refusal::request("A request needs a reason.", "Say with `--note` why the task needs these files.")
    })?;
    let is_guarded = |path: &RepoPath| {
        let is_draft =
            crate::basics::id::TaskId::of_file(path).is_some_and(|task| project.approved_contract(&task).is_none());
        (path.is_ambit_file() && !is_draft) || crate::runtime::Runtime::ALL.iter().any(|it| it.is_set_by(path))
    };
    if let Some(path) = patterns.iter().map(|it| RepoPath::known(it)).find(is_guarded) {
        return Err(Refusal::request(
            format!("{path} decides how Ambit checks this work, so no task may change it."),
            "Tell the user what it needs.",
        ));
    }
    let wanted: Vec<&String> = patterns.iter().filter(|pattern| !focus.may_change(pattern)).collect();
    if wanted.is_empty() {
        return Ok(Decision {
            events: vec![],
            message: format!("Task {} may already change {}.", focus.id, list(patterns)),
        });
    }
    let event = |pattern: &&String| {
        Event::Requested(ScopeRequest {
            pattern: (*pattern).clone(),
            note: note.clone(),
            by: context.by.clone(),
            at: context.at,
            rejection: None,
        })
    };
    Ok(Decision { events: wanted.iter().map(event).collect(), message: awaiting(&wanted) })
}

/// Empty when none is open.
pub fn describe_requests(focus: Focus) -> String {
    let open: Vec<&String> = focus.open_requests().map(|it| &it.pattern).collect();
    if open.is_empty() { String::new() } else { awaiting(&open) }
}

fn awaiting(patterns: &[&String]) -> String {
    let words = patterns.iter().map(shell_word).collect::<Vec<_>>().join(" ");
    format!(
        "Asked for {}. A person answers in their editor, or with `ambit allow {words}` or `ambit reject --note \"WHY\"`.\nUntil then, go on with the rest, or tell the user.",
        list(patterns)
    )
}

/// With no `patterns`, every open request.
pub fn reject_requests(
    project: &Project,
    context: &RequestContext,
    patterns: &[String],
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let open = require_focus(project, None)?.open_requests().map(|request| &request.pattern);
    let chosen: Vec<&String> = open.filter(|pattern| patterns.is_empty() || patterns.contains(pattern)).collect();
    if chosen.is_empty() {
        return Err(Refusal::request(
            "No such request, attempt or plan awaits an answer.",
            "`ambit status` lists those that do.",
        ));
    }
    let note = super::reason_to_reject(context, &shell_word(chosen[0]), note)?;
    let event = |pattern: &&String| Event::RequestRejected {
        pattern: (*pattern).clone(),
        note: note.clone(),
        by: context.by.clone(),
    };
    Ok(Decision {
        events: chosen.iter().map(event).collect(),
        message: format!("Rejected the request for {}.", list(&chosen)),
    })
}
