//! Closing a task on proof.

use super::{Decision, RequestContext, given};
use crate::authored::agent::AgentRole;
use crate::basics::change::RecordedChange;
use crate::basics::id::{Digest, TaskId};
use crate::basics::text::{count, list};
use crate::problem::disposition::Disposition;
use crate::problem::{Code, Problem, Refusal};
use crate::project::drift::{drift_problems, rewording_problems};
use crate::project::feature::Feature;
use crate::project::panel::Member;
use crate::project::source_edits::source_problems;
use crate::project::{Focus, Project};
use crate::proof::evidence::{ProofStatus, criteria_status};
use crate::proof::gates::{GateTarget, why_skipped};

use crate::status::plan_edits::task_obstacles;
use crate::status::{self, blocked_problems, criterion_problems, gate_obstacles, lost_problem, scope_problems};
use crate::stored::comparison::{Account, Remark};
use crate::stored::journal::Event;
use crate::stored::ledger::{ids_of, sort_oldest_first};
use crate::stored::probes::Untested;
use crate::stored::record::{Amendment, Body, GateResult, Handoff, PassedProof, Receipt, Red, StoredRecord};
use crate::stored::subject::Subject;
use crate::suite::{self, fresh_comparison};
use crate::survey::Survey;

/// What keeps a task from starting or closing, in the documents that it builds on.
pub fn plan_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let mut problems = drift_problems(project);
    problems.extend(rewording_problems(project, task));
    problems.extend(source_problems(project, task));
    if let Some(feature) = project.feature_of(task) {
        problems.extend(task_obstacles(feature, task));
    }
    problems
}

/// The findings that hold a subject up, or if there are none, the reviewers that have not seen it as it is.
pub fn review_problems(
    project: &Project,
    feature: Option<Feature>,
    roles: &[AgentRole],
    subject: &Subject,
    seen: &Digest,
) -> Vec<Problem> {
    let mut open = project.open_findings(subject);
    if roles.contains(&AgentRole::Auditor) {
        // An audit drafts a task for each accepted finding, so only pending ones hold it up.
        open.retain(|ruled| ruled.status == Disposition::Pending);
    }
    if !open.is_empty() {
        return open.iter().map(|ruled| ruled.problem(ruled.finding.line)).collect();
    }
    let mut problems = vec![];
    for Member { name, .. } in project.reviewers_due(feature, roles, subject, seen) {
        let message = format!("The reviewer {name} has not seen this as it is now.");
        problems.push(Problem::new(Code::ReviewFailed, message).hint("Close again."));
    }
    problems
}

/// All that stands between the focus and its receipt.
pub fn close_problems(project: &Project, focus: Focus, survey: &Survey) -> Vec<Problem> {
    let mut problems = scope_problems(project, survey);
    if survey.suspension.is_some() {
        return problems;
    }
    if let Some(change) = status::contract_change(project, focus.id) {
        problems.extend(project.task_file(focus.id).into_iter().flat_map(|file| file.problems.iter().cloned()));
        problems.push(change);
    }
    if let Some(change) = status::config_change(project) {
        problems.extend(project.config_file.problems.iter().cloned());
        problems.push(change);
    }
    problems.extend(lost_problem(project, Some(focus.id)));
    problems.extend(project.kb.edit_problems());
    problems.extend(super::offer::shipping_problems(focus, survey));
    problems.extend(status::rule_problems(focus, survey).into_iter().filter(Problem::is_error));
    problems.extend(plan_problems(project, focus.id));
    problems.extend(status::objection_problems(focus, survey));
    problems.extend(status::weakening_problems(project, focus, survey, None));
    problems.extend(blocked_problems(project, focus.id));
    problems.extend(
        criteria_status(focus, survey).iter().flat_map(|criterion| criterion_problems(project, focus, criterion)),
    );
    problems.extend(gate_obstacles(project, focus, survey));
    problems
}

/// Whether a close should now run the suites. They may take long, so they wait until the code is likely to stay.
pub fn is_comparison_due(project: &Project, focus: Focus, survey: &Survey) -> bool {
    let needs_an_edit = |problem: &Problem| {
        matches!(problem.code, Code::Failed | Code::GateFailed | Code::ScopeSuspended)
            || (problem.code == Code::ProofError && problem.criterion.is_some())
    };
    suite::is_due(focus, survey) && !close_problems(project, focus, survey).iter().any(needs_an_edit)
}

pub fn close(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    Refusal::unless_empty(super::problems_for_closer(project, context, focus, survey))?;
    if fresh_comparison(focus, survey).is_none() {
        let problem = Problem::new(Code::Unproven, "The project's other tests have not run on this code.");
        return Err(problem.hint("Close again.").into());
    }
    let is_final = super::is_final_close(project, context, focus, survey)?;
    let mut receipt = receipt_without_gates(project, context, focus, survey, changes, note);
    if !is_final {
        return Ok(await_sign_off(project, context, focus, receipt));
    }
    let feature = project.feature_of(focus.id);
    let subject = Subject::from(focus.id);
    Refusal::unless_empty(review_problems(project, feature, &AgentRole::REVIEWERS, &subject, &survey.fingerprint.0))?;
    for (name, gate) in &focus.config.gates {
        let skipped = why_skipped(name, gate, GateTarget::Task(focus.feature_config), survey);
        receipt.gates.push(GateResult { name: name.clone(), run: gate.run.clone(), skipped });
    }
    if focus.is_reviewed_afterwards() && !context.by.is_person() {
        return super::hand_in::hand_in(project, context, focus, survey, receipt);
    }
    Ok(finish(project, context, focus, receipt))
}

/// The events that write `record`, after any approval that it rests on and that the ledger lacks.
pub(super) fn with_missing_approvals(project: &Project, focus: Focus, record: StoredRecord) -> Vec<Event> {
    let mut events = super::restore::missing_approvals(project, focus);
    events.push(Event::Recorded(record));
    events
}

/// Where the work on the task in focus stands.
pub(super) fn handoff(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    mut changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Handoff {
    changes.retain(|recorded| !survey.is_bookkeeping(&recorded.path));
    let proven = criteria_status(focus, survey).into_iter().filter(|criterion| criterion.proven);
    Handoff {
        task: focus.id.clone(),
        title: project.title(focus.id),
        note: given(note),
        proven: proven.map(|criterion| criterion.id).collect(),
        changes,
        // The test that a red is of may never be committed, so its words stay here.
        reds: focus.work.reds.iter().map(|red| Red { failure: None, ..red.clone() }).collect(),
        rulings: focus.work.rulings.clone(),
    }
}

/// An attempt has no gates, because those run only once a person has accepted it.
fn receipt_without_gates(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Receipt {
    let mut passed_proofs = vec![];
    let mut reds = vec![];
    let mut contract = focus.contract.clone();
    for (criterion, proven) in criteria_status(focus, survey).into_iter().zip(&mut contract.criteria) {
        proven.proofs = criterion.proofs.iter().map(|status| status.proof.clone()).collect();
        for status in criterion.proofs.into_iter().filter(ProofStatus::holds) {
            let at = match (&status.trial, &status.attestation) {
                (Some(trial), _) => trial.at,
                (None, Some(attestation)) => attestation.at,
                (None, None) => context.at,
            };
            let attested = status.attestation.map(|attestation| (attestation.by, attestation.note));
            passed_proofs.push(PassedProof { criterion: criterion.id.clone(), proof: status.proof, at, attested });
            if let Some(red) = status.red {
                reds.push(red);
            }
        }
    }
    Receipt {
        work: Handoff { reds, ..handoff(project, focus, survey, changes, note) },
        as_approved: if contract == *focus.contract { None } else { Some(focus.contract.clone()) },
        contract,
        wording: project.wording(focus.id, focus.contract),
        fingerprint: survey.fingerprint.clone(),
        greens: passed_proofs,
        gates: vec![],
        amendments: amendments(project, focus),
        by_products: survey.by_products.clone(),
        other_tests: account_of(focus, survey),
        is_from_ref: focus.work.baseline.is_from_ref,
        to_judge: None,
    }
}

/// What the suites showed on this code, and the last probe if that was of this code too.
fn account_of(focus: Focus, survey: &Survey) -> Account {
    let mut account = fresh_comparison(focus, survey).map(|comparison| comparison.account.clone()).unwrap_or_default();
    for Untested { path, line, words } in
        status::untested_changes(focus, survey).iter().flat_map(|probe| &probe.untested)
    {
        account.untested.push(Remark { path: path.clone(), message: format!("{path}:{line}: {words}") });
    }
    account
}

fn await_sign_off(project: &Project, context: &RequestContext, focus: Focus, receipt: Receipt) -> Decision {
    let message = format!(
        "Task {} is implemented (attempt {}): {}.\nIt keeps the focus. A person looks at the change, and runs `ambit close`, or `ambit reject --note \"WHY\"`.",
        focus.id,
        project.attempts(focus.id) + 1,
        describe_proof(&receipt)
    );
    // The attempt answers the rounds of review so far, which takes the task out of the state `review`.
    let mut superseded = project.ledger.standing(focus.id);
    superseded.extend(project.rounds(&focus.id.into()).into_iter().map(|(stored, _)| stored));
    let record = context.seal(ids_of(superseded), Body::Attempt(Box::new(receipt)));
    Decision { events: with_missing_approvals(project, focus, record), message }
}

fn finish(project: &Project, context: &RequestContext, focus: Focus, receipt: Receipt) -> Decision {
    let mut message = format!("Closed task {}: {}.", focus.id, describe_proof(&receipt));
    if project.pending_attempt(focus.id).is_some_and(|attempt| attempt.fingerprint != receipt.fingerprint) {
        message += "\nThe code had changed since the last attempt, and was proven again as it now stands.";
    }

    let record = context.seal(ids_of(project.ledger.standing(focus.id)), Body::Receipt(Box::new(receipt)));
    if !focus.ships {
        message += &format!("\nCommit the receipt with the change: {}", record.path());
    }
    let waits_only_for_this =
        |task: &&TaskId| !project.state(task).is_finished() && project.open_dependencies(task) == [focus.id.clone()];
    let now_ready = list(project.unshelved_files.keys().filter(waits_only_for_this));
    if !now_ready.is_empty() {
        message += &format!("\nNow ready: {now_ready}.");
    }
    Decision { events: with_missing_approvals(project, focus, record), message }
}

pub(super) fn describe_proof(receipt: &Receipt) -> String {
    let criteria = count(receipt.contract.criteria.len() - receipt.unattested().count(), "criterion", "criteria");
    let files = count(receipt.work.changes.len(), "file", "files");
    format!("{criteria} proven, {files} changed")
}

/// Every approved change to the contract, and those to the config that were approved during the work.
fn amendments(project: &Project, focus: Focus) -> Vec<Amendment> {
    // The first approval that a start locks is the config's, from before the work.
    let during_work = focus.work.approvals.iter().skip(1);
    let mut records: Vec<&StoredRecord> = project.ledger.about_task(focus.id).iter().chain(during_work).collect();
    sort_oldest_first(&mut records);
    records.dedup_by_key(|stored| &stored.id);
    let mut all = vec![];
    for stored in records {
        if let Body::Approval { amendments, .. } | Body::ConfigApproval { amendments, .. } = stored.body()
            && !amendments.is_empty()
        {
            all.push(Amendment { at: stored.record.at, by: stored.record.by.clone(), terms: amendments.clone() });
        }
    }
    all
}
