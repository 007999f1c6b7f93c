//! An agent's request for more files, and a person's rejection of it. One inside the config's limits is granted at
//! once, and a person grants any other with `allow`.

use super::seal::grant;
use super::{Decision, RequestContext, given, reason_to_reject};
use crate::basics::contract::Contract;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::{Focus, Project};
use crate::runtime::Runtime;
use crate::status::next_step::require_focus;
use crate::stored::journal::{Event, ScopeRequest};
use crate::survey::scope::Scope;

/// `changed` are the files that the task has changed so far. Returns the patterns that are granted at once too, which
/// the task's file has to gain.
pub fn request(
    project: &Project,
    context: &RequestContext,
    patterns: &[String],
    note: &str,
    changed: &[&RepoPath],
) -> Result<(Decision, Vec<String>), Refusal> {
    let focus = require_focus(project, None)?;
    let Some(note) = given(Some(note)) else {
        return Err(Refusal::request("A request needs a reason.", "Say with `--note` why the task needs these files."));
    };
    let mut paths = patterns.iter().map(|pattern| RepoPath::known(pattern));
    if let Some(path) = paths.find(|path| decides_checks(project, path)) {
        return Err(Refusal::request(
            format!("{path} decides how Ambit checks this work, so no task may change it."),
            "Tell the user what it needs.",
        ));
    }
    let mut wanted: Vec<&String> = patterns.iter().filter(|pattern| !focus.may_change(pattern)).collect();
    if wanted.is_empty() {
        return Ok((Decision::said(format!("Task {} may already change {}.", focus.id, list(patterns))), vec![]));
    }
    let mut events = vec![];
    let mut lines = vec![];
    let mut granted = vec![];
    if focus.is_reviewed_afterwards() {
        let mut contract = focus.contract.clone();
        for &pattern in &wanted {
            contract.files.insert(pattern.clone());
            match why_request_waits(project, focus, &contract, pattern, changed) {
                None => granted.push(pattern.clone()),
                Some(why) => {
                    contract.files.remove(pattern);
                    lines.push(why);
                }
            }
        }
        if !granted.is_empty() {
            events.push(Event::Recorded(grant(project, context, focus.id, contract, &note)));
            lines.insert(0, format!("Task {} may now change {}.", focus.id, list(&granted)));
        }
        wanted.retain(|pattern| !granted.contains(pattern));
    }
    for &pattern in &wanted {
        events.push(Event::Requested(ScopeRequest {
            pattern: pattern.clone(),
            note: note.clone(),
            by: context.by.clone(),
            at: context.at,
            rejection: None,
        }));
    }
    if !wanted.is_empty() {
        lines.push(how_to_get_an_answer(&wanted));
    }
    Ok((Decision { events, message: lines.join("\n") }, granted))
}

/// `widened` is the contract with `pattern` in it.
fn why_request_waits(
    project: &Project,
    focus: Focus,
    widened: &Contract,
    pattern: &str,
    changed: &[&RepoPath],
) -> Option<String> {
    let mut earlier = focus.work.requests.iter().filter(|request| request.pattern == pattern);
    if let Some(reason) = earlier.find_map(|request| request.rejection.as_ref()) {
        return Some(format!("The request for {pattern} was rejected before: {reason}"));
    }
    let mut scope = Scope::of(&project.as_chosen_by_agent(focus.id, widened.clone()), focus.config);
    scope.note_changed(changed.iter().copied());
    Some(format!("Only a person can open {pattern}, since {}.", scope.limit_on_entry(pattern)?))
}

/// Says which requests await an answer. The text is empty when none does.
pub fn describe_requests(focus: Focus) -> String {
    let open: Vec<&String> = focus.open_requests().map(|request| &request.pattern).collect();
    if open.is_empty() { String::new() } else { how_to_get_an_answer(&open) }
}

/// Rejects the open requests for these patterns, or all of them if no pattern is given.
pub fn reject_requests(
    context: &RequestContext,
    focus: Focus,
    patterns: &[String],
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let open = focus.open_requests().map(|request| &request.pattern);
    let chosen: Vec<&String> = open.filter(|pattern| patterns.is_empty() || patterns.contains(pattern)).collect();
    let Some(first) = chosen.first() else {
        return Err(Refusal::request(
            "No such request, attempt or plan awaits an answer.",
            "`ambit inbox` lists those that do.",
        ));
    };
    let note = reason_to_reject(context, &shell_word(first), note)?;
    let mut events = vec![];
    for &pattern in &chosen {
        events.push(Event::RequestRejected {
            task: Some(focus.id.clone()),
            pattern: pattern.clone(),
            note: note.clone(),
            by: context.by.clone(),
        });
    }
    Ok(Decision { events, message: format!("Rejected the request for {}.", list(&chosen)) })
}

/// Whether a file decides how Ambit checks the work. The file of a task that is not approved decides nothing yet.
fn decides_checks(project: &Project, path: &RepoPath) -> bool {
    if let Some(task) = TaskId::of_file(path) {
        return project.approved_contract(&task).is_some();
    }
    path.is_ambit_file() || Runtime::ALL.iter().any(|runtime| runtime.is_set_by(path))
}

fn how_to_get_an_answer(patterns: &[&String]) -> String {
    let arguments: Vec<String> = patterns.iter().map(shell_word).collect();
    format!(
        "Asked for {}. A person answers in their editor, or with `ambit allow {}` or `ambit reject --note \"WHY\"`.\n\
         Until then, go on with the rest, or tell the user.",
        list(patterns),
        arguments.join(" ")
    )
}
