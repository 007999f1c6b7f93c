//! Approving a contract or the config, and widening a scope.

use super::findings::{first_kb_approval, kb_approval};
use super::offer::offer_by_name;
use super::plan::approve_feature;
use super::seal::{
    awaits_approval, config_approval, describe_approval, may_approve_task, reseal, task_approval, with_choosers,
};
use super::{Decision, RequestContext, unknown_keys};
use crate::authored::config::Approvals;
use crate::authored::feature_config::Phase;
use crate::basics::contract::Contract;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::problem::action::ApprovalTarget;
use crate::project::feature::Feature;
use crate::project::kb::is_guidance;
use crate::project::{Focus, Project};
use crate::status::config_change;
use crate::status::plan_edits::plan_edit_problems;
use crate::stored::journal::Event;
use crate::stored::record::StoredRecord;

pub fn approval_target(typed: &str) -> ApprovalTarget {
    match typed.trim().trim_start_matches("./") {
        "config" | "config.yml" | CONFIG => ApprovalTarget::Config,
        "kb" => ApprovalTarget::Kb,
        path if is_guidance(&RepoPath::known(path)) => ApprovalTarget::Kb,
        name => ApprovalTarget::Task(TypedName::new(name)),
    }
}

/// With no target, it approves the config and the focus, or with no focus, the one task that awaits approval.
pub fn approve(
    project: &Project,
    context: &RequestContext,
    target: Option<ApprovalTarget>,
) -> Result<Decision, Refusal> {
    if let Some(feature) = feature_to_approve(project, target.as_ref()) {
        return approve_feature(feature, context);
    }
    let kb = match target {
        Some(ApprovalTarget::Kb) => kb_approval(project, context)?,
        // A faulty rule must not keep a person from approving the rest.
        None => kb_approval(project, context).unwrap_or(None),
        Some(ApprovalTarget::Config | ApprovalTarget::Task(_)) => first_kb_approval_by_person(project, context),
    };
    let Selection { takes_config, task } = select(project, target)?;

    let mut approvals = vec![];
    if takes_config {
        approvals.push(config_approval(project, context)?);
    }
    if let Some(task) = &task
        && awaits_approval(project, task)
    {
        approvals.push(task_approval(project, context, task)?);
    }
    if let Some(kb) = kb {
        approvals.push(kb);
    }
    if approvals.is_empty() {
        return Ok(Decision { events: vec![], message: "Nothing has changed since the last approval.".into() });
    }

    let word = match &task {
        Some(task) => shell_word(task),
        None if takes_config => ApprovalTarget::Config.to_string(),
        None => ApprovalTarget::Kb.to_string(),
    };
    match (&task, &approvals[..]) {
        (Some(task), [only]) if only.body().task().is_some() => may_approve_task(project, context, task, "approve")?,
        _ => context.needs_person("approve", &format!("approve {word}"))?,
    }
    let described: Vec<String> = approvals.iter().map(describe_approval).collect();
    let message = described.join("\n") + &unknown_keys(project, task.as_ref());
    Ok(Decision { events: approvals.into_iter().map(Event::Recorded).collect(), message })
}

/// Puts in force what an agent has added to the file of the task in focus, if that needs no person.
pub fn take_additions(project: &Project, context: &RequestContext) -> Decision {
    let Some(focus) = project.focus() else { return Decision::default() };
    if context.by.is_person() || !awaits_approval(project, focus.id) || !project.agent_may_approve(focus.id) {
        return Decision::default();
    }
    let Ok(approval) = task_approval(project, context, focus.id) else { return Decision::default() };
    Decision { message: describe_approval(&approval), events: vec![Event::Recorded(approval)] }
}

/// The first rules are approved along with whatever a person approves first. They hold up no agent's own task.
pub(super) fn first_kb_approval_by_person(project: &Project, context: &RequestContext) -> Option<StoredRecord> {
    if context.policy == Approvals::Review && !context.by.is_person() {
        return None;
    }
    first_kb_approval(project, context)
}

/// Adds `patterns` to the approved contract, and nothing else that the file may have gained.
pub fn allow(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    patterns: &[String],
) -> Result<Decision, Refusal> {
    let is_paused = project.journal.focus.as_ref() != Some(focus.id);
    let mut words: Vec<String> = patterns.iter().map(shell_word).collect();
    if is_paused {
        words.push(format!("--task {}", shell_word(focus.id)));
    }
    context.needs_person("widen a task's scope", &format!("allow {}", words.join(" ")))?;

    let mut events = vec![];
    // A base moves only while its task has the focus.
    if !is_paused && let Some(offered) = offer_by_name(focus, patterns) {
        events.push(offered);
    }
    let mut contract = focus.contract.clone();
    contract.files.extend(patterns.iter().cloned());
    contract.agents_own.files.retain(|pattern| !patterns.contains(pattern));
    if contract == *focus.contract && contract.agents_own == focus.contract.agents_own {
        return Ok(Decision { events, message: format!("Task {} may already change {}.", focus.id, list(patterns)) });
    }
    events.push(Event::Recorded(reseal(project, context, focus.id, contract)));
    let opens_everything = patterns.iter().any(|pattern| pattern == "**");
    let opened = if opens_everything { "every file in the repository".into() } else { list(patterns) };
    Ok(Decision { events, message: format!("Task {} may now change {opened}.", focus.id) })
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
    let approval = reseal(project, context, task, with_choosers(project, context, task, contract));
    Ok(Decision { message: describe_approval(&approval), events: vec![Event::Recorded(approval)] })
}

fn feature_to_approve<'a>(project: &'a Project, target: Option<&ApprovalTarget>) -> Option<Feature<'a>> {
    match target {
        Some(ApprovalTarget::Task(typed)) => project.named_feature(typed),
        Some(ApprovalTarget::Config | ApprovalTarget::Kb) => None,
        None if config_change(project).is_some() => None,
        None => {
            let is_edited =
                |feature: Feature| feature.phase() != Phase::Shipped && !plan_edit_problems(feature).is_empty();
            project.features().into_iter().find(|feature| is_edited(*feature))
        }
    }
}

/// What one `approve` takes in, besides the rules.
struct Selection {
    takes_config: bool,
    task: Option<TaskId>,
}

fn select(project: &Project, target: Option<ApprovalTarget>) -> Result<Selection, Refusal> {
    let approved_config = project.approved_config();
    let config_is_new = approved_config.is_none();
    let config_is_edited = approved_config.is_some_and(|approved| !approved.matches_file);
    let takes_config = config_is_new || config_is_edited;
    match target {
        Some(ApprovalTarget::Kb) => return Ok(Selection { takes_config: false, task: None }),
        Some(ApprovalTarget::Config) => return Ok(Selection { takes_config, task: None }),
        // With the first config taken in, an agent can start the task without a second visit from the person.
        Some(ApprovalTarget::Task(typed)) => {
            return Ok(Selection { takes_config: config_is_new, task: Some(project.resolve(&typed)?) });
        }
        None => {}
    }
    if let Some(focus) = project.focus() {
        return Ok(Selection { takes_config, task: Some(focus.id.clone()) });
    }

    let is_waiting = |task: &&TaskId| !project.state(task).is_finished() && awaits_approval(project, task);
    let waiting: Vec<&TaskId> = project.unshelved_files.keys().filter(is_waiting).collect();
    if let [only] = waiting[..] {
        return Ok(Selection { takes_config, task: Some(only.clone()) });
    }
    if waiting.is_empty() || config_is_edited {
        return Ok(Selection { takes_config, task: None });
    }
    let message = format!("Several tasks await approval: {}.", list(waiting));
    Err(Refusal::request(message, "Name one: `ambit approve TASK`, or `ambit approve config`."))
}
