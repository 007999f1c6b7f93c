//! Giving up the focus: closing on proof, pausing and dropping.

use super::{Decision, RequestContext, given};
use crate::authored::agent::AgentRole;
use crate::basics::change::RecordedChange;
use crate::basics::id::{Digest, TaskId};
use crate::basics::text::{count, list, shell_word};
use crate::problem::disposition::Disposition;
use crate::problem::{Code, Problem, Refusal};
use crate::project::drift::{drift_problems, rewording_problems};
use crate::project::feature::Feature;
use crate::project::findings::RuledFinding;
use crate::project::{Focus, Project};
use crate::proof::evidence::criteria_status;
use crate::proof::gates::GateTarget;
use crate::proof::gates::why_skipped;
use crate::status::plan_edits::task_obstacles;
use crate::status::{self, blocked_problems, criterion_problems, gate_problems, scope_problems};
use crate::stored::journal::Event;
use crate::stored::record::{Amendment, Body, GateResult, Handoff, PassedProof, Receipt, StoredRecord};
use crate::stored::subject::Subject;
use crate::survey::Survey;

/// What keeps a task from starting or closing, in the documents that it is derived from.
pub fn plan_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let own = project.feature_of(task).map(|feature| task_obstacles(feature, task)).unwrap_or_default();
    [drift_problems(project), rewording_problems(project, task), own].concat()
}

/// The findings that hold a subject up, or failing those, the reviewers that have not seen it as it is.
pub fn review_problems(
    project: &Project,
    feature: Option<Feature>,
    roles: &[AgentRole],
    subject: &Subject,
    seen: &Digest,
) -> Vec<Problem> {
    // What a person accepts of an auditor's, the audit drafts a task for.
    let holds = |it: &&RuledFinding| it.status == Disposition::Pending || !roles.contains(&AgentRole::Auditor);
    let open: Vec<Problem> =
        project.open_findings(subject).iter().filter(holds).map(|it| it.problem(it.finding.line)).collect();
    let due = project.reviewers_due(feature, roles, subject, seen).into_iter().filter(|_| open.is_empty());
    let unheard = due.map(|(name, _)| {
        Problem::new(Code::ReviewFailed, format!("The reviewer {name} has not seen this as it is now."))
            .hint("Close again.")
    });
    unheard.collect::<Vec<_>>().into_iter().chain(open).collect()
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
    problems.extend(crate::status::tasks::lost_problem(project, Some(focus.id)));
    problems.extend(project.kb.edit_problems());
    problems.extend(super::offer::shipping_problems(focus, survey));
    problems.extend(status::rule_problems(focus, survey).into_iter().filter(Problem::is_error));
    problems.extend(plan_problems(project, focus.id));
    problems.extend(status::weakening_problems(project, focus, survey, None));
    problems.extend(blocked_problems(project, focus.id));
    problems.extend(
        criteria_status(focus, survey).iter().flat_map(|criterion| criterion_problems(project, focus, criterion)),
    );
    problems.extend(gate_problems(project, focus, survey, true));
    problems
}

pub fn close(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    Refusal::unless_empty(close_problems(project, focus, survey))?;
    let (criteria, is_final) =
        (criteria_status(focus, survey), super::is_final_close(project, context, focus, survey)?);
    if is_final {
        Refusal::unless_empty(review_problems(
            project,
            project.feature_of(focus.id),
            &AgentRole::REVIEWERS,
            &focus.id.into(),
            &survey.fingerprint.0,
        ))?;
    }
    let mut greens = vec![];
    for criterion in &criteria {
        greens.extend(criterion.proofs.iter().map(|status| {
            PassedProof {
                criterion: criterion.id.clone(),
                proof: status.proof.clone(),
                at: status
                    .trial
                    .as_ref()
                    .map(|it| it.at)
                    .or(status.attestation.as_ref().map(|it| it.at))
                    .unwrap_or(context.at),
                attested: status.attestation.as_ref().map(|it| (it.by.clone(), it.note.clone())),
            }
        }));
    }
    let gates = focus.config.gates.iter().filter(|_| is_final).map(|(name, gate)| GateResult {
        name: name.clone(),
        run: gate.run.clone(),
        skipped: why_skipped(name, gate, GateTarget::Task(focus.feature_config), survey),
    });
    let mut work = handoff(project, focus, survey, changes, note);
    work.reds = criteria.iter().flat_map(|criterion| &criterion.proofs).filter_map(|proof| proof.red.clone()).collect();
    let summary = format!(
        "{} proven, {} changed",
        count(criteria.len(), "criterion", "criteria"),
        count(work.changes.len(), "file", "files")
    );
    let receipt = Receipt {
        work,
        contract: focus.contract.clone(),
        wording: project.wording(focus.id, focus.contract),
        fingerprint: survey.fingerprint.clone(),
        greens,
        gates: gates.collect(),
        amendments: amendments(project, focus),
        by_products: survey.by_products.clone(),
        is_from_ref: focus.work.baseline.is_from_ref,
    };
    if !is_final {
        let message = format!(
            "Task {} is implemented (attempt {}): {summary}.\nIt keeps the focus. A person looks at the change, and runs `ambit close`, or `ambit reject --note \"WHY\"`.",
            focus.id,
            project.attempts(focus.id) + 1
        );
        let answered = project.rounds(&focus.id.into()).into_iter().map(|(stored, _)| stored.id.clone());
        let stored = context
            .seal(standing(project, focus.id).into_iter().chain(answered).collect(), Body::Attempt(Box::new(receipt)));
        return Ok(Decision { events: with_approvals(project, focus, stored), message });
    }
    let is_edited = project.draft(focus.id).is_some_and(|draft| draft.fingerprint != survey.fingerprint);
    let stored = context.seal(standing(project, focus.id), Body::Receipt(Box::new(receipt)));
    let mut message = format!("Closed task {}: {summary}.", focus.id);
    if is_edited {
        message += "\nThe code had changed since the last attempt, and was proven again as it now stands.";
    }
    if !focus.ships {
        message += &format!("\nCommit the receipt with the change: {}", stored.path());
    }
    let freed = project
        .task_files
        .keys()
        .filter(|task| !project.state(task).is_finished() && project.open_dependencies(task) == [focus.id.clone()]);
    let freed = list(freed);
    if !freed.is_empty() {
        message += &format!("\nNow ready: {freed}.");
    }
    Ok(Decision { events: with_approvals(project, focus, stored), message })
}

fn with_approvals(project: &Project, focus: Focus, stored: StoredRecord) -> Vec<Event> {
    super::restore::missing_approvals(project, focus).into_iter().chain([Event::Recorded(stored)]).collect()
}

pub fn pause(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Decision {
    // A draft goes on waiting for its answer.
    let earlier = project.ledger.standing(focus.id).into_iter().filter(|stored| stored.body().attempt().is_none());
    let stored = context
        .seal(earlier.map(|it| it.id.clone()).collect(), Body::Handoff(handoff(project, focus, survey, changes, note)));
    Decision {
        events: with_approvals(project, focus, stored),
        message: format!("Paused task {}. `ambit start {}` resumes it.", focus.id, shell_word(focus.id)),
    }
}

/// `changes` are the task's when it is the focus.
pub fn drop_task(
    project: &Project,
    context: &RequestContext,
    task: &TaskId,
    changes: Option<Vec<RecordedChange>>,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let command = format!("drop {} --note \"WHY\"", shell_word(task));
    if project.state(task).is_finished() {
        return Err(Refusal::request(
            format!("Task {task} is {} already.", project.state(task)),
            "`ambit list` shows the open tasks.",
        ));
    }
    context.needs_person("drop a task", &command)?;
    let note = given(note)
        .ok_or_else(|| Refusal::request("Dropping a task needs a reason.", format!("Run `ambit {command}`.")))?;
    let changes = changes.or_else(|| Some(project.last_work(task)?.changes.clone())).unwrap_or_default();
    let mut message = format!("Dropped task {task}.");
    if !changes.is_empty() {
        message += &format!("\nIts changes are left as they are: {}.", list(changes.iter().map(|change| &change.path)));
    }
    let work = project.journal.work.get(task).cloned().unwrap_or_default();
    let (reds, rulings) = (work.reds, work.rulings);
    let left = Handoff {
        task: task.clone(),
        title: project.title(task),
        note: Some(note),
        proven: vec![],
        changes,
        reds,
        rulings,
    };
    Ok(Decision { events: vec![Event::Recorded(context.seal(standing(project, task), Body::Drop(left)))], message })
}

fn handoff(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Handoff {
    Handoff {
        task: focus.id.clone(),
        title: project.title(focus.id),
        note: given(note),
        proven: criteria_status(focus, survey)
            .into_iter()
            .filter(|status| status.proven)
            .map(|status| status.id)
            .collect(),
        changes,
        reds: focus.work.reds.clone(),
        rulings: focus.work.rulings.clone(),
    }
}

pub(super) fn standing(project: &Project, task: &TaskId) -> Vec<Digest> {
    project.ledger.standing(task).iter().map(|stored| stored.id.clone()).collect()
}

/// Every amendment of the contract, and those of the config that were approved during the work.
fn amendments(project: &Project, focus: Focus) -> Vec<Amendment> {
    // The first approval that a start locks is the config's, from before the work.
    let mut approvals: Vec<&StoredRecord> =
        project.ledger.about_task(focus.id).iter().chain(focus.work.approvals.iter().skip(1)).collect();
    approvals.sort_by_key(|stored| (stored.record.at, &stored.id));
    approvals.dedup_by_key(|stored| &stored.id);
    let amendment = |stored: &StoredRecord| match stored.body() {
        Body::Approval { amendments, .. } | Body::ConfigApproval { amendments, .. } if !amendments.is_empty() => {
            Some(Amendment { at: stored.record.at, by: stored.record.by.clone(), terms: amendments.clone() })
        }
        _ => None,
    };
    approvals.into_iter().filter_map(amendment).collect()
}
