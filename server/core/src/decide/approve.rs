//! Approving a contract or the config, and widening a scope.

use super::{Decision, RequestContext, unknown_keys};
use crate::authored::feature_config::Phase;
use crate::basics::contract::{Contract, amendments};
use crate::basics::id::TaskId;
use crate::basics::id::TypedName;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::problem::action::ApprovalTarget;
use crate::project::Project;
use crate::project::drift::unknown_requirements;
use crate::status::next_step::require_focus;
use crate::status::plan_edits::plan_edit_problems;
use crate::status::{config_change, graph_problems};
use crate::stored::journal::Event;
use crate::stored::record::{Body, StoredRecord, Wording};

pub fn approval_target(typed: &str) -> ApprovalTarget {
    match typed.trim().trim_start_matches("./") {
        "config" | "config.yml" | crate::basics::path::CONFIG => ApprovalTarget::Config,
        "kb" => ApprovalTarget::Kb,
        path if crate::project::kb::is_guidance(&crate::basics::path::RepoPath::known(path)) => ApprovalTarget::Kb,
        name => ApprovalTarget::Task(TypedName::new(name)),
    }
}

/// With no target: the config and the focus, or with no focus, the one task that awaits approval.
pub fn approve(
    project: &Project,
    context: &RequestContext,
    target: Option<ApprovalTarget>,
) -> Result<Decision, Refusal> {
    let edited = || {
        project.features().into_iter().find(|it| it.phase() != Phase::Shipped && !plan_edit_problems(*it).is_empty())
    };
    let feature = match &target {
        Some(ApprovalTarget::Task(typed)) => project.named_feature(typed),
        Some(ApprovalTarget::Config | ApprovalTarget::Kb) => None,
        None => edited().filter(|_| config_change(project).is_none()),
    };
    if let Some(feature) = feature {
        return super::phase::approve_feature(feature, context);
    }
    let awaits = |task: &TaskId| awaits_approval(project, task);
    let config_is_new = project.approved_config().is_none();
    let config_awaits = !project.approved_config().is_some_and(|approved| approved.matches_file);
    let kb = match target {
        Some(ApprovalTarget::Kb) | None => super::findings::kb_approval(project, context)
            .or_else(|faults| if target.is_some() { Err(faults) } else { Ok(None) })?,
        _ => super::findings::first_kb_approval(project, context),
    };
    let (with_config, task) = match (target, project.focus()) {
        (Some(ApprovalTarget::Kb), _) => (false, None),
        (Some(ApprovalTarget::Config), _) => (config_awaits, None),
        // An agent can then start the task without a second visit from the person.
        (Some(ApprovalTarget::Task(task)), _) => (config_is_new, Some(project.resolve(&task)?)),
        (None, Some(focus)) => (config_awaits, Some(focus.id.clone())),
        (None, None) => {
            let unfinished = project.task_files.keys().filter(|task| !project.state(task).is_finished());
            match unfinished.filter(|task| awaits(task)).collect::<Vec<_>>()[..] {
                [only] => (config_awaits, Some(only.clone())),
                ref several if several.is_empty() || (config_awaits && !config_is_new) => (config_awaits, None),
                ref several => {
                    let message = format!("Several tasks await approval: {}.", list(several));
                    return Err(Refusal::request(
                        message,
                        "Name one: `ambit approve TASK`, or `ambit approve config`.",
                    ));
                }
            }
        }
    };
    let mut approvals = vec![];
    if with_config {
        approvals.push(config_approval(project, context)?);
    }
    if let Some(task) = task.as_ref().filter(|task| awaits(task)) {
        approvals.push(task_approval(project, context, task)?);
    }
    approvals.extend(kb);
    if approvals.is_empty() {
        return Ok(Decision { events: vec![], message: "Nothing has changed since the last approval.".into() });
    }
    context.needs_person(
        "approve",
        &format!("approve {}", task.as_ref().map_or(if with_config { "config" } else { "kb" }.into(), shell_word)),
    )?;
    let message = approvals.iter().map(describe).collect::<Vec<_>>().join("\n") + &unknown_keys(project, task.as_ref());
    Ok(Decision { events: approvals.into_iter().map(Event::Recorded).collect(), message })
}

pub(super) fn awaits_approval(project: &Project, task: &TaskId) -> bool {
    !project.approved_contract(task).is_some_and(|approved| approved.matches_file) || !project.reworded(task).is_empty()
}

/// Adds `patterns` to the approved contract, and nothing else that the file may have gained.
pub fn allow(project: &Project, context: &RequestContext, patterns: &[String]) -> Result<Decision, Refusal> {
    let focus = require_focus(project, None)?;
    let words: Vec<String> = patterns.iter().map(shell_word).collect();
    context.needs_person("widen a task's scope", &format!("allow {}", words.join(" ")))?;
    let mut contract = focus.contract.clone();
    contract.files.extend(patterns.iter().cloned());
    let mut events = Vec::from_iter(super::offer::offer_by_name(focus, patterns));
    if contract == *focus.contract {
        return Ok(Decision { events, message: format!("Task {} may already change {}.", focus.id, list(patterns)) });
    }
    let is_all = patterns.iter().any(|pattern| pattern == "**");
    events.push(Event::Recorded(reseal(project, context, focus.id, contract)));
    Ok(Decision {
        events,
        message: format!(
            "Task {} may now change {}.",
            focus.id,
            if is_all { "every file in the repository".into() } else { list(patterns) }
        ),
    })
}

/// The task's file has just been edited to say `contract`. That is approved, unless the task was
/// never approved or its file held other changes too.
pub fn amend(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    contract: Contract,
) -> Result<Decision, Refusal> {
    if !project.approved_contract(task).is_some_and(|approved| approved.matches_file && *approved.terms != contract) {
        return Ok(Decision { events: vec![], message: format!("Updated {}.", task.file()) });
    }
    context.needs_person("change a task's proofs", &format!("approve {}", shell_word(task)))?;
    let approval = reseal(project, context, task, contract);
    Ok(Decision { message: describe(&approval), events: vec![Event::Recorded(approval)] })
}

pub(super) fn config_approval(project: &Project, context: &RequestContext) -> Result<StoredRecord, Refusal> {
    let file = &project.config_file;
    let config = file.config.clone().ok_or_else(|| Refusal(file.problems.clone()))?;
    let earlier = project.approved_config();
    let amendments = earlier.as_ref().map(|old| amendments(&old.terms.terms(), &config.terms())).unwrap_or_default();
    Ok(context.seal(earlier.map(|old| old.live).unwrap_or_default(), Body::ConfigApproval { config, amendments }))
}

pub(super) fn task_approval(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
) -> Result<StoredRecord, Refusal> {
    let path = task.file();
    let missing = || Refusal::request(format!("{path} is missing."), "Put the file back first.");
    let file = project.task_file(task).ok_or_else(missing)?;
    let mut problems = [file.obstacles(&path), unknown_requirements(project, task)].concat();
    if !file.contract.blocked_by.is_empty() {
        problems.extend(graph_problems(project).into_iter().filter(|problem| problem.path.as_ref() == Some(&path)));
    }
    Refusal::unless_empty(problems)?;
    Ok(seal_contract(project, context, task, file.contract.clone(), project.wording(task, &file.contract)))
}

/// An amendment that leaves the approved wording of the requirements as it was.
pub(super) fn reseal(project: &Project, context: &RequestContext, task: &TaskId, contract: Contract) -> StoredRecord {
    seal_contract(project, context, task, contract, project.approved_wording(task).cloned().unwrap_or_default())
}

pub(super) fn seal_contract(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    contract: Contract,
    wording: Wording,
) -> StoredRecord {
    let earlier = project.approved_contract(task);
    let terms = |contract: &Contract, wording: &Wording| {
        [contract.terms(), wording.iter().map(|(id, it)| format!("{id}: {}", it.text)).collect()].concat()
    };
    let before = earlier.as_ref().zip(project.approved_wording(task)).map(|(old, wording)| terms(old.terms, wording));
    let amendments = before.map(|before| amendments(&before, &terms(&contract, &wording))).unwrap_or_default();
    let body = Body::Approval { task: task.clone(), title: project.title(task), contract, wording, amendments };
    context.seal(earlier.map(|old| old.live).unwrap_or_default(), body)
}

/// What an approval accepts: its changes, or for a first one, all of its terms.
pub(super) fn describe(approval: &StoredRecord) -> String {
    let (what, amendments, terms) = match approval.body() {
        Body::Approval { task, contract, amendments, .. } => (format!("task {task}"), amendments, contract.terms()),
        Body::ConfigApproval { config, amendments } => ("the config".to_owned(), amendments, config.terms()),
        Body::KbApproval { files, .. } if approval.record.supersedes.is_empty() => {
            return format!(
                "Approved {}.",
                crate::basics::text::count(files.len(), "rule or prompt", "rules and prompts")
            );
        }
        Body::KbApproval { amendments, .. } => ("the rules and prompts".to_owned(), amendments, vec![]),
        _ => return String::new(),
    };
    let shown = if amendments.is_empty() { &terms } else { amendments };
    format!("Approved {what}:\n  {}", shown.join("\n  "))
}
