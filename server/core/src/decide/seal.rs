//! Makes the records that approve a contract or the config, and says what each one approved.

use super::RequestContext;
use crate::basics::contract::{Contract, amendments};
use crate::basics::id::TaskId;
use crate::basics::text::{excerpt, shell_word, squeeze};
use crate::problem::{Code, Problem, Refusal};
use crate::project::Project;
use crate::project::requirement::unknown_requirements;
use crate::status::graph_problems;
use crate::stored::record::{Body, Forms, StoredRecord, Wording};

pub fn awaits_approval(project: &Project, task: &TaskId) -> bool {
    let is_approved_as_written = project.approved_contract(task).is_some_and(|approved| approved.matches_file);
    !is_approved_as_written || !project.reworded(task).is_empty()
}

/// Approves the config as its file now has it.
pub fn config_approval(project: &Project, context: &RequestContext) -> Result<StoredRecord, Refusal> {
    let Some(config) = project.config_file.config.clone() else {
        return Err(Refusal(project.config_file.problems.clone()));
    };
    let Some(earlier) = project.approved_config() else {
        return Ok(context.seal(vec![], Body::ConfigApproval { config, amendments: vec![] }));
    };
    let amendments = amendments(&earlier.terms.terms(), &config.terms());
    Ok(context.seal(earlier.live, Body::ConfigApproval { config, amendments }))
}

/// Approves a task as its file now has it, and for its requirements as they are now worded.
pub fn task_approval(project: &Project, context: &RequestContext, task: &TaskId) -> Result<StoredRecord, Refusal> {
    let path = task.file();
    let Some(file) = project.task_file(task) else {
        return Err(Refusal::request(format!("{path} is missing."), "Put the file back first."));
    };
    let mut problems = file.obstacles(&path);
    problems.extend(unknown_requirements(project, task));
    if !file.contract.blocked_by.is_empty() {
        problems.extend(graph_problems(project).into_iter().filter(|problem| problem.path.as_ref() == Some(&path)));
    }
    Refusal::unless_empty(problems)?;
    let wording = project.wording(task, &file.contract);
    let contract = with_choosers(project, context, task, file.contract.clone());
    Ok(seal_contract(project, context, task, contract, wording))
}

/// Refuses the approval of a task as its file has it, unless a person asks or an agent keeps inside the limits.
pub fn may_approve_task(project: &Project, context: &RequestContext, task: &TaskId, act: &str) -> Result<(), Refusal> {
    let command = format!("approve {}", shell_word(task));
    let Err(refusal) = context.needs_person(act, &command) else { return Ok(()) };
    let Some(file) = project.task_file(task) else { return Err(refusal) };
    if !project.takes_agents_terms(task) {
        return Err(refusal);
    }
    match project.why_terms_need_person(task, &file.contract, &[]) {
        None => Ok(()),
        Some(why) => {
            let hint = format!("Undo that in {}, or ask a person to run `ambit {command}`.", task.file());
            Err(Problem::new(Code::NeedsPerson, why).hint(hint).into())
        }
    }
}

/// A contract that was read from a task's file, with the terms marked that no person has approved.
pub fn with_choosers(project: &Project, context: &RequestContext, task: &TaskId, mut contract: Contract) -> Contract {
    if project.is_reviewed_afterwards(task) && !context.by.is_person() {
        return project.as_chosen_by_agent(task, contract);
    }
    if let Some(earlier) = project.approved_contract(task) {
        contract.inherit_choices(earlier.terms);
    }
    contract
}

/// Approves the files that an agent asked for, with its reason beside each.
pub fn grant(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    contract: Contract,
    reason: &str,
) -> StoredRecord {
    let mut record = (*reseal(project, context, task, project.as_chosen_by_agent(task, contract)).record).clone();
    if let Body::Approval { amendments, .. } = &mut record.body {
        amendments.iter_mut().for_each(|term| *term += &format!(" ({})", squeeze(&excerpt(reason))));
    }
    StoredRecord::new(record)
}

/// Approves a changed contract, and leaves the approved wording of its requirements as it was.
pub fn reseal(project: &Project, context: &RequestContext, task: &TaskId, contract: Contract) -> StoredRecord {
    let wording = project.approved_wording(task).cloned().unwrap_or_default();
    seal_contract(project, context, task, contract, wording)
}

pub fn seal_contract(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    contract: Contract,
    wording: Wording,
) -> StoredRecord {
    let mut supersedes = vec![];
    let mut changes = vec![];
    if let Some(earlier) = project.approved_contract(task) {
        if let Some(earlier_wording) = project.approved_wording(task) {
            changes = amendments(&terms_of(earlier.terms, earlier_wording), &terms_of(&contract, &wording));
        }
        supersedes = earlier.live;
    }
    let title = project.title(task);
    let task = task.clone();
    context.seal(supersedes, Body::Approval { task, title, contract, wording, forms: Forms::All, amendments: changes })
}

/// Says what an approval accepts: its changes, or for a first one, all of its terms.
pub fn describe_approval(approval: &StoredRecord) -> String {
    let (what, amendments, terms) = match approval.body() {
        Body::Approval { task, contract, amendments, .. }
            if !approval.record.by.is_person() && !contract.agents_own.is_empty() =>
        {
            let terms = if amendments.is_empty() { contract.terms() } else { amendments.clone() };
            return format!("Task {task} now holds to:\n  {}", terms.join("\n  "));
        }
        Body::Approval { task, contract, amendments, .. } => (format!("task {task}"), amendments, contract.terms()),
        Body::ConfigApproval { config, amendments } => ("the config".to_owned(), amendments, config.terms()),
        Body::KbApproval { amendments, .. } => ("the rules and prompts".to_owned(), amendments, vec![]),
        _ => return String::new(),
    };
    let shown = if amendments.is_empty() { &terms } else { amendments };
    format!("Approved {what}:\n  {}", shown.join("\n  "))
}

fn terms_of(contract: &Contract, wording: &Wording) -> Vec<String> {
    let mut terms = contract.terms();
    terms.extend(wording.iter().map(|(id, requirement)| format!("{id}: {}", requirement.text)));
    terms
}
