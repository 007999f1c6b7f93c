//! A person's answer to drift: build it again, or show that the proofs still suffice.

use super::{Decision, RequestContext};
use crate::authored::document::id_key;
use crate::basics::id::{Fingerprint, TaskId, TypedName};
use crate::basics::text::{list, shell_word};
use crate::decide::seal::seal_contract;
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::drift::Rewording;
use crate::project::requirement::split_entry;
use crate::status::feature_audit::proof_failures;
use crate::stored::journal::{Check, CheckResult, Event};
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, Receipt, Reconciliation};
use std::collections::{BTreeMap, BTreeSet};

/// The receipts of the drifted tasks that `target` means. It is a task, a feature or a requirement; with none, all.
pub fn drifted<'a>(project: &'a Project, target: Option<&str>) -> Result<Vec<&'a Receipt>, Refusal> {
    let mut drift = project.drift();
    if let Some(typed) = target.map(TypedName::new) {
        let task = project.named_task(&typed);
        drift.retain(|rewording| {
            task.as_ref() == Some(&rewording.task) || is_its_feature_or_requirement(project, rewording, &typed)
        });
        if drift.is_empty() {
            return Err(Refusal::request(format!("`{typed}` has not drifted."), "`ambit reconcile` shows what has."));
        }
    }
    let tasks: BTreeSet<TaskId> = drift.into_iter().map(|rewording| rewording.task).collect();
    Ok(tasks.iter().filter_map(|task| project.receipt(task)).collect())
}

pub fn describe_drift(project: &Project, receipts: &[&Receipt]) -> String {
    let mut text = String::new();
    for rewording in receipts.iter().flat_map(|receipt| project.drift_of(&receipt.work.task)) {
        text += &format!("{}, built by task {}:{}\n", rewording.requirement, rewording.task, rewording.describe());
    }
    text
}

/// A person's answer to drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriftAnswer<'a> {
    Reopen,
    /// The proofs still suffice, for this reason. With a blank one, nothing is decided yet.
    Keep(&'a str),
}

pub fn may_reconcile(context: &RequestContext, receipts: &[&Receipt], answer: DriftAnswer) -> Result<(), Refusal> {
    if let DriftAnswer::Keep(reason) = answer
        && reason.trim().is_empty()
    {
        let task = receipts.first().map(|receipt| shell_word(&receipt.work.task)).unwrap_or_default();
        let hint = format!(
            "A person runs `ambit reconcile {task} --reopen` to build it again, or `ambit reconcile {task} --note \"WHY\"` if its proofs still suffice."
        );
        return Err(Refusal::request("Drift needs a decision.", hint));
    }
    context.needs_person("reconcile drift", "reconcile")
}

/// Approves the tasks for the new wording, and puts them in progress again.
pub fn reopen_drifted(project: &Project, context: &RequestContext, receipts: &[&Receipt]) -> Decision {
    let mut events = vec![];
    for receipt in receipts {
        let task = &receipt.work.task;
        let contract = project.approved_contract(task).map_or(receipt.approved(), |approved| approved.terms);
        let wording = project.wording(task, contract);
        let approval = seal_contract(project, context, task, contract.clone(), wording);
        let reopening = context.seal(ids_of(project.ledger.standing(task)), Body::Reopening { task: task.clone() });
        events.extend([Event::Recorded(approval), Event::Recorded(reopening)]);
    }
    let message = format!("{}Reopened {}, for the new wording.", describe_drift(project, receipts), tasks_of(receipts));
    Decision { events, message }
}

/// Records that the tasks still hold. `results` are from running their proofs on the tree `fingerprint`.
pub fn keep_drifted(
    project: &Project,
    context: &RequestContext,
    receipts: &[&Receipt],
    fingerprint: &Fingerprint,
    results: &BTreeMap<Check, CheckResult>,
    note: &str,
) -> Result<Decision, Refusal> {
    let mut problems = vec![];
    let mut events = vec![];
    for receipt in receipts {
        let task = &receipt.work.task;
        let hint = format!("Its proofs do not suffice. Run `ambit reconcile {} --reopen`.", shell_word(task));
        problems
            .extend(proof_failures(project, receipt, results).into_iter().map(|failure| failure.problem.hint(&hint)));

        let closing = project.closing_record(task).expect("a drifted task is done");
        let checks = project.standing_proofs(receipt).into_iter().filter_map(|(_, proof)| Check::of(proof));
        let reconciliation = Reconciliation {
            task: task.clone(),
            receipt: closing.id.clone(),
            wording: project.wording(task, &receipt.contract),
            note: note.trim().to_owned(),
            fingerprint: fingerprint.clone(),
            passed: checks.map(|check| check.to_string()).collect(),
        };
        let earlier = ids_of(project.reconciliations(task));
        events.push(Event::Recorded(context.seal(earlier, Body::Reconciliation(reconciliation))));
    }
    Refusal::unless_empty(problems)?;
    let drift = describe_drift(project, receipts);
    let message = format!("{drift}The proofs of {} still pass, and your reason is recorded.", tasks_of(receipts));
    Ok(Decision { events, message })
}

fn is_its_feature_or_requirement(project: &Project, rewording: &Rewording, typed: &TypedName) -> bool {
    let own_feature = rewording.task.feature();
    let names_feature = project.named_feature(typed).is_some_and(|feature| own_feature.as_ref() == Some(feature.id));
    let whole = rewording.requirement.as_str();
    let id = split_entry(whole).map_or(whole, |(_file, id)| id);
    names_feature || whole.eq_ignore_ascii_case(typed.as_str()) || id_key(id) == id_key(typed.as_str())
}

fn tasks_of(receipts: &[&Receipt]) -> String {
    list(receipts.iter().map(|receipt| &receipt.work.task))
}
