//! Under `approvals: review`, an agent's close hands a task in, and one act of a person's accepts it.

use super::close::{close_problems, describe_proof, plan_problems, with_missing_approvals};
use super::rulings::{waiver_of_objection, waiver_of_weakening};
use super::{Decision, RequestContext, given};
use crate::basics::change::{RecordedChange, own_digest};
use crate::basics::contract::Proof;
use crate::basics::id::{Digest, TaskId};
use crate::basics::text::shell_word;
use crate::problem::action::Command;
use crate::problem::{Code, Problem, Refusal};
use crate::project::{Focus, Project};
use crate::status::tasks::rejection_problem;
use crate::status::{blocked_problems, contract_change, open_objections, open_weakenings};
use crate::stored::journal::Event;
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, PassedProof, Receipt, Ruling, StoredRecord};
use crate::stored::shelf::Clue;
use crate::survey::Survey;

/// What stands between an agent and the end of its work on the focus. That leaves out what a person judges afterwards.
pub fn problems_for_agent(project: &Project, focus: Focus, survey: &Survey) -> Vec<Problem> {
    let mut problems = close_problems(project, focus, survey);
    if focus.is_reviewed_afterwards() {
        problems.retain(|problem| !is_for_a_person_to_judge(problem));
    }
    problems
}

/// What stands between the one who asks and the end of their work on the focus.
pub fn problems_for_closer(project: &Project, context: &RequestContext, focus: Focus, survey: &Survey) -> Vec<Problem> {
    if context.by.is_person() {
        close_problems(project, focus, survey)
    } else {
        problems_for_agent(project, focus, survey)
    }
}

pub(super) fn hand_in(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    mut attempt: Receipt,
) -> Result<Decision, Refusal> {
    let task = focus.id;
    if let Some(problem) = rejection_problem(project, task)
        && is_as_rejected(project, &attempt)
    {
        return Err(problem.hint("Nothing has changed since. Fix that, or ask the user.").into());
    }
    let mut to_judge: Vec<_> = open_objections(focus, survey).into_iter().map(waiver_of_objection).collect();
    to_judge.extend(open_weakenings(project, focus, survey, None).into_iter().map(waiver_of_weakening));
    attempt.to_judge = Some(to_judge);
    let proof = describe_proof(&attempt);
    let record = context.seal(ids_of(project.ledger.standing(task)), Body::Attempt(Box::new(attempt)));
    let message = format!(
        "Task {task} is implemented: {proof}.\nThe focus is free for the next task. A person accepts this one with \
         `ambit close {}`, or by merging it.\nCommit the record with the change: {}",
        shell_word(task),
        record.path()
    );
    Ok(Decision { events: with_missing_approvals(project, focus, record), message })
}

/// The record of the attempt that the one who asks could accept now.
pub fn acceptable<'a>(
    project: &'a Project,
    context: &RequestContext,
    task: &TaskId,
) -> Result<&'a StoredRecord, Refusal> {
    let word = shell_word(task);
    let Some(stored) = project.handed_in_record(task) else {
        let message = format!("{} It has no attempt to accept.", project.describe_state(task));
        return Err(Refusal::request(message, "`ambit inbox` lists what awaits a person."));
    };
    context.needs_person("accept an implemented task", &format!("close {word}"))?;
    let mut problems = plan_problems(project, task);
    problems.extend(blocked_problems(project, task));
    problems.extend(contract_change(project, task));
    if project.contract(task) != stored.body().contract() {
        let message = format!("The definition of task {task} has changed since it was implemented.");
        let hint = format!("Run `ambit reopen {word}`, and close it again.");
        problems.push(Problem::new(Code::ContractChanged, message).hint(hint));
    }
    Refusal::unless_empty(problems)?;
    Ok(stored)
}

/// Accepts all that the attempt's summary shows. It runs nothing and reads no file, so later work does not matter.
/// `shown` is the id of the attempt that the person saw.
pub fn accept_attempt(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    shown: &Digest,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let stored = acceptable(project, context, task)?;
    if stored.id != *shown {
        let message = format!("Task {task} was implemented again after you were shown it.");
        return Err(Refusal::request(
            message,
            format!("Run `ambit close {}` to see it as it is now.", shell_word(task)),
        ));
    }
    let attempt = stored.handed_in().expect("only such an attempt is acceptable");
    let note = given(note);
    let mut receipt = attempt.clone();
    for waiver in receipt.to_judge.take().unwrap_or_default() {
        receipt.work.rulings.push(Ruling { at: context.at, by: context.by.clone(), note: note.clone(), waiver });
    }
    for criterion in attempt.unattested() {
        let attested = Some((context.by.clone(), note.clone().unwrap_or_else(|| "accepted with the task".to_owned())));
        receipt.greens.push(PassedProof {
            criterion: criterion.id.clone(),
            proof: Proof::Manual,
            at: context.at,
            attested,
        });
    }
    receipt.work.note = note.or(receipt.work.note);
    let proof = describe_proof(&receipt);
    let record = context.seal(ids_of(project.ledger.standing(task)), Body::Receipt(Box::new(receipt)));
    let message = format!("Closed task {task}: {proof}.\nCommit the receipt: {}", record.path());
    Ok(Decision { events: vec![Event::Recorded(record)], message })
}

fn is_for_a_person_to_judge(problem: &Problem) -> bool {
    matches!(problem.code, Code::ChangedExpectation | Code::WeakenedTests)
        || problem.actions.iter().any(|action| action.command == Command::Attest)
}

/// Later tasks may have changed the tree since the rejection, even the same lines. So the attempt is as it was if it
/// makes the same changes, or if it leaves the same files just as some earlier attempt or receipt did.
fn is_as_rejected(project: &Project, attempt: &Receipt) -> bool {
    let changes = &attempt.work.changes;
    let is_known = |new: &RecordedChange| {
        let left = Clue::Left(&new.path, &new.change.after).id();
        let mut recorded = project
            .ledger
            .records(|card| card.has(left))
            .filter_map(StoredRecord::proven_work)
            .flat_map(|proof| &proof.work.changes);
        recorded.any(|old| old.path == new.path && old.change.after == new.change.after)
    };
    project.last_proof(&attempt.work.task).is_some_and(|old| {
        let has_same_files = old.work.changes.iter().map(|old| &old.path).eq(changes.iter().map(|new| &new.path));
        let is_same =
            own_digest(&old.work.changes) == own_digest(changes) || (has_same_files && changes.iter().all(is_known));
        is_same && old.approved() == attempt.approved()
    })
}
