//! A person's answer to drift: build it again, or show that the proofs still suffice.

use super::{Decision, RequestContext, given};
use crate::basics::id::TypedName;
use crate::basics::id::{Fingerprint, TaskId};
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::drift::Rewording;
use crate::status::feature_audit::failures;
use crate::stored::journal::{Check, CheckResult, Event};
use crate::stored::record::{Body, Receipt, Reconciliation, StoredRecord};
use std::collections::{BTreeMap, BTreeSet};

/// `target` is a task, a feature or a requirement. With none, all that has drifted.
pub fn drifted<'a>(project: &'a Project, target: Option<&str>) -> Result<Vec<&'a Receipt>, Refusal> {
    let typed = target.map(TypedName::new);
    let is_meant = |it: &Rewording| {
        typed.as_ref().is_none_or(|typed| {
            project.resolve(typed).is_ok_and(|task| task == it.task)
                || project.named_feature(typed).is_some_and(|feature| it.task.feature().as_ref() == Some(feature.id))
                || [it.requirement.as_str(), it.requirement.rsplit('#').next().unwrap_or_default()]
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(typed.as_str()))
        })
    };
    let tasks: BTreeSet<TaskId> = project.drift().into_iter().filter(is_meant).map(|it| it.task).collect();
    if let Some(typed) = typed.filter(|_| tasks.is_empty()) {
        return Err(Refusal::request(format!("`{typed}` has not drifted."), "`ambit reconcile` shows what has."));
    }
    Ok(tasks.iter().filter_map(|task| project.receipt(task)).collect())
}

pub fn describe_drift(project: &Project, receipts: &[&Receipt]) -> String {
    let drift = receipts.iter().flat_map(|receipt| project.drift_of(&receipt.work.task));
    drift.map(|it| format!("{}, built by task {}:{}\n", it.requirement, it.task, it.describe())).collect()
}

pub fn may_reconcile(
    context: &RequestContext,
    receipts: &[&Receipt],
    reopens: bool,
    note: Option<&str>,
) -> Result<(), Refusal> {
    if !reopens && given(note).is_none() {
        let task = receipts.first().map(|it| shell_word(&it.work.task)).unwrap_or_default();
        let hint = format!(
            "A person runs `ambit reconcile {task} --reopen` to build it again, or `ambit reconcile {task} --note \"WHY\"` if its proofs still suffice."
        );
        return Err(Refusal::request("Drift needs a decision.", hint));
    }
    context.needs_person("reconcile drift", "reconcile")
}

/// The tasks are approved for the new wording, and are in progress again.
pub fn reopen_drifted(project: &Project, context: &RequestContext, receipts: &[&Receipt]) -> Decision {
    let mut events = vec![];
    for Receipt { work, contract, .. } in receipts {
        let task = &work.task;
        let contract = project.approved_contract(task).map_or(contract, |approved| approved.terms);
        events.push(super::approve::seal_contract(
            project,
            context,
            task,
            contract.clone(),
            project.wording(task, contract),
        ));
        events.push(context.seal(super::close::standing(project, task), Body::Reopening { task: task.clone() }));
    }
    let tasks = list(receipts.iter().map(|it| &it.work.task));
    let message = format!("{}Reopened {tasks}, for the new wording.", describe_drift(project, receipts));
    Decision { events: events.into_iter().map(Event::Recorded).collect(), message }
}

/// `findings` are from running the tasks' proofs on the tree `fingerprint`.
pub fn keep_drifted(
    project: &Project,
    context: &RequestContext,
    receipts: &[&Receipt],
    (fingerprint, results): (&Fingerprint, &BTreeMap<Check, CheckResult>),
    note: &str,
) -> Result<Decision, Refusal> {
    let (mut problems, mut events) = (vec![], vec![]);
    for receipt in receipts {
        let task = &receipt.work.task;
        let hint = format!("Its proofs do not suffice. Run `ambit reconcile {} --reopen`.", shell_word(task));
        problems.extend(failures(project, receipt, results).into_iter().map(|(.., problem)| problem.hint(&hint)));
        let own = project
            .ledger
            .standing(task)
            .into_iter()
            .find(|stored| stored.receipt().is_some())
            .expect("it has a receipt");
        let checks = project.standing_proofs(receipt).into_iter().filter_map(|(_, proof)| Check::of(proof));
        let record = Reconciliation {
            task: task.clone(),
            receipt: own.id.clone(),
            wording: project.wording(task, &receipt.contract),
            note: note.trim().to_owned(),
            fingerprint: fingerprint.clone(),
            passed: checks.map(|check| check.to_string()).collect(),
        };
        let earlier = project.reconciliations(task).iter().map(|stored: &&StoredRecord| stored.id.clone()).collect();
        events.push(Event::Recorded(context.seal(earlier, Body::Reconciliation(record))));
    }
    Refusal::unless_empty(problems)?;
    let tasks = list(receipts.iter().map(|it| &it.work.task));
    Ok(Decision {
        events,
        message: format!(
            "{}The proofs of {tasks} still pass, and your reason is recorded.",
            describe_drift(project, receipts)
        ),
    })
}
