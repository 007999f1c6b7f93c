//! Moving a feature on: closing a phase, and a person's word at its gates.

use super::approve::{awaits_approval, config_approval, describe, task_approval};
use super::{Decision, RequestContext, given};
use crate::authored::agent::AgentRole;
use crate::authored::feature_config::{Phase, Tier, ValidateScope};
use crate::basics::contract::{Contract, amendments};
use crate::basics::id::Fingerprint;
use crate::basics::text::{count, list, shell_word};
use crate::problem::{Code, Problem, Refusal};
use crate::project::drift::drift_problems;
use crate::project::feature::Feature;
use crate::status::config_change;
use crate::status::feature_audit::audit_feature;
use crate::status::feature_audit::free_task_id;
use crate::status::feature_audit::gate_failures;
use crate::status::feature_audit::{AuditFacts, FollowUp, failures};
use crate::status::next_step::next_step;
use crate::status::phase_conditions::phase_obstacles;
use crate::status::phase_conditions::plan_obstacles;
use crate::stored::feature_record::{FeatureRecord, Origin, Plan, Step};
use crate::stored::journal::Event;
use crate::stored::ledger::live;
use crate::stored::record::Body;
use crate::stored::subject::Subject;

/// What the engine has to find out before a phase can close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    Nothing,
    /// A feature with no audit runs its gates as a whole when its tasks are done.
    Gates,
    /// And its proofs too before it ships, unless a task closed on this very tree.
    Proofs,
    Audit,
}

#[derive(Default)]
pub struct Closing {
    pub decision: Decision,
    /// What an audit found. It is recorded all the same.
    pub problems: Vec<Problem>,
    pub follow_ups: Vec<FollowUp>,
}

/// Refuses as early as can be told, since a run may be long.
pub fn may_close_phase(feature: Feature, context: &RequestContext) -> Result<(), Refusal> {
    let (project, phase) = (feature.project, feature.phase());
    if phase == Phase::Shipped {
        return Err(Refusal::request(
            format!("Feature {} has shipped.", feature.id),
            "`ambit list` shows what is open.",
        ));
    }
    let mut problems = phase_obstacles(feature);
    if phase > Phase::Explore {
        problems.extend(drift_problems(project));
        problems.extend(config_change(project));
    }
    if let Some(focus) = project.focus().filter(|_| phase >= Phase::Implement && problems.is_empty()) {
        let problem =
            Problem::new(Code::FocusTaken, format!("Task {} is in focus, so the code may still change.", focus.id));
        problems.push(problem.hint("Run `ambit close` or `ambit pause` first."));
    }
    Refusal::unless_empty(problems)?;
    if feature.awaits_sign_off() {
        context.needs_person(&format!("close the {phase} phase"), &format!("close {}", shell_word(feature.id)))?;
    }
    Ok(())
}

/// `now` is the work tree's. What was audited on another tree is audited again.
pub fn inquiry(feature: Feature, now: &Fingerprint) -> Inquiry {
    let is_audited = feature.record.and_then(|it| it.audit.as_ref()).is_some_and(|it| it.fingerprint == *now);
    match (feature.phase(), feature.feature_config.tier) {
        (Phase::Implement, Tier::Small) if feature.feature_config.validate_scope != ValidateScope::PerTask => {
            Inquiry::Gates
        }
        (Phase::Ship, Tier::Small) if feature.receipts().iter().all(|it| it.fingerprint != *now) => Inquiry::Proofs,
        (_, Tier::Small) => Inquiry::Nothing,
        (Phase::Audit, _) => Inquiry::Audit,
        (Phase::Ship, _) if !is_audited => Inquiry::Audit,
        _ => Inquiry::Nothing,
    }
}

/// `facts` answer the inquiry on the tree `now`, and `origin` describes that tree.
pub fn close_phase(
    feature: Feature,
    context: &RequestContext,
    (now, origin): (&Fingerprint, Origin),
    facts: Option<&AuditFacts>,
    note: Option<&str>,
) -> Result<Closing, Refusal> {
    may_close_phase(feature, context)?;
    let (id, asked) = (feature.id, inquiry(feature, now));
    let config = feature.project.approved_config().map(|it| it.terms.clone()).unwrap_or_default();
    let facts = facts.filter(|facts| facts.survey.fingerprint == *now && facts.config == config);
    if asked != Inquiry::Nothing && facts.is_none() {
        return Err(Problem::new(Code::TreeMoved, "The work tree or the config changed during the run.")
            .hint("Run it again.")
            .into());
    }
    let phase = if asked == Inquiry::Audit { Phase::Audit } else { feature.phase() };
    let subject = match phase {
        Phase::Propose => Some((Subject::Plan(id.clone()), AgentRole::Adversary, feature.plan_digest())),
        Phase::Audit => Some((Subject::Audit(id.clone()), AgentRole::Auditor, now.0.clone())),
        _ => None,
    };
    if let Some((subject, role, seen)) = subject {
        Refusal::unless_empty(super::review_problems(feature.project, Some(feature), &[role], &subject, &seen))?;
    }
    let (mut record, mut closing) = (next_record(feature, Step::Closed(phase), given(note)), Closing::default());
    let mut detail = String::new();
    record.phase = match (phase, facts) {
        (Phase::Explore, _) => Phase::Propose,
        (Phase::Propose, _) => {
            (closing.decision, record.plan) =
                approve_plan(feature, context, origin).map(|(it, plan)| (it, Some(plan)))?;
            detail = format!("\n{}", closing.decision.message);
            Phase::Implement
        }
        (Phase::Implement, facts) => {
            Refusal::unless_empty(facts.map(|it| gate_failures(feature, &it.results)).unwrap_or_default())?;
            record.outcomes = feature.outcomes();
            if feature.feature_config.tier == Tier::Small { Phase::Ship } else { Phase::Audit }
        }
        (Phase::Audit, Some(facts)) => {
            let audit;
            (audit, closing.problems, closing.follow_ups) = audit_feature(feature, facts)?;
            detail = match &closing.follow_ups[..] {
                [] => format!(
                    "\nThe verdict is complete: {} passed on the final tree.",
                    count(audit.passed.len(), "check", "checks")
                ),
                drafts => format!("\nThe verdict is reopen. Drafted: {}.", list(drafts.iter().map(|it| it.id.file()))),
            };
            if feature.phase() == Phase::Ship {
                detail.insert_str(0, "\nThe code had changed since the last audit, so it was audited again.");
            }
            record.audit = Some(audit);
            if closing.follow_ups.is_empty() { Phase::Ship } else { Phase::Implement }
        }
        (Phase::Audit, None) => Phase::Ship,
        (Phase::Ship | Phase::Shipped, facts) => {
            let results = facts.map(|it| it.results.clone()).unwrap_or_default();
            let due = if asked == Inquiry::Proofs { feature.receipts() } else { vec![] };
            let failed = due.into_iter().flat_map(|receipt| {
                let hint = format!("Fix that: `ambit reopen {}`.", shell_word(&receipt.work.task));
                failures(feature.project, receipt, &results).into_iter().map(move |(.., problem)| problem.hint(&hint))
            });
            Refusal::unless_empty(failed.chain(gate_failures(feature, &results)).collect())?;
            Phase::Shipped
        }
    };
    record.has_shipped |= record.phase == Phase::Shipped;
    closing.decision.message = match record.phase {
        Phase::Shipped => format!("Feature {id} is approved to ship, and may be merged."),
        next => format!("Closed {phase} of feature {id}, which is now in {next}.{detail}"),
    };
    record.outcomes.extend(closing.follow_ups.iter().map(|it| (it.id.clone(), vec![])));
    closing.decision.events.push(seal(feature, context, record));
    Ok(closing)
}

/// Accepts edits to a plan that was approved before.
pub fn approve_feature(feature: Feature, context: &RequestContext) -> Result<Decision, Refusal> {
    let (id, word) = (feature.id, shell_word(feature.id));
    let Some(earlier) = feature.plan() else {
        let message =
            format!("Feature {id} is in its {} phase, and its plan is approved by closing propose.", feature.phase());
        return Err(Refusal::request(message, next_step(feature)));
    };
    Refusal::unless_empty([drift_problems(feature.project), plan_obstacles(feature)].concat())?;
    let (mut decision, plan) = approve_plan(feature, context, earlier.origin.clone())?;
    if plan == *earlier && decision.events.is_empty() && feature.tasks().len() == plan.tasks.len() {
        return Ok(Decision { events: vec![], message: "Nothing has changed since the last approval.".into() });
    }
    context.needs_person("approve", &format!("approve {word}"))?;
    let mut record = next_record(
        feature,
        Step::Amended,
        Some(plan_changes(Some(earlier), &plan).join("; ")).filter(|it| !it.is_empty()),
    );
    record.outcomes.retain(|task, _| plan.tasks.contains(task));
    // What was audited is no longer the plan.
    if plan.feature_config != earlier.feature_config || plan.documents != earlier.documents {
        record.phase = record.phase.min(Phase::Implement);
    }
    decision.events.push(seal(feature, context, FeatureRecord { plan: Some(plan), ..record }));
    Ok(decision)
}

/// At the last gate, the reason becomes a task.
pub fn reject_feature(feature: Feature, context: &RequestContext, note: Option<&str>) -> Result<Closing, Refusal> {
    let (id, phase) = (feature.id, feature.phase());
    if !feature.awaits_sign_off() {
        return Err(Refusal::request(
            format!("Feature {id} is in its {phase} phase, and can be rejected only in propose or ship."),
            next_step(feature),
        ));
    }
    let note = super::reason_to_reject(context, &shell_word(id), note)?;
    let mut closing = Closing::default();
    let mut record = next_record(feature, Step::Rejected(phase), Some(note.clone()));
    closing.decision.message = format!("Rejected the plan of feature {id}. It stays in propose.");
    if phase == Phase::Ship {
        let title = "Answer the rejection".to_owned();
        let quoted: String = note.lines().map(|line| format!("> {line}\n")).collect();
        let draft = FollowUp {
            id: free_task_id(feature.project, Some(id), &title, &[]),
            title,
            why: format!("A person rejected the feature:\n\n{quoted}"),
            contract: Contract::default(),
        };
        closing.decision.message =
            format!("Rejected feature {id}, which is back in implement.\nFill in {}.", draft.id.file());
        (record.phase, closing.follow_ups) = (Phase::Implement, vec![draft]);
    }
    record.outcomes.extend(closing.follow_ups.iter().map(|it| (it.id.clone(), vec![])));
    closing.decision.events.push(seal(feature, context, record));
    Ok(closing)
}

/// The approvals of its open tasks, and the plan that binds the rest.
fn approve_plan(feature: Feature, context: &RequestContext, origin: Origin) -> Result<(Decision, Plan), Refusal> {
    let project = feature.project;
    let all = feature.tasks();
    let tasks = all.iter().copied().filter(|task| project.exists(task));
    let mut approvals =
        Vec::from_iter(project.approved_config().is_none().then(|| config_approval(project, context)).transpose()?);
    approvals.extend(super::findings::first_kb_approval(project, context));
    for task in tasks.clone().filter(|task| !project.state(task).is_finished() && awaits_approval(project, task)) {
        approvals.push(task_approval(project, context, task)?);
    }
    let plan = Plan {
        feature_config: feature.proposed().clone(),
        documents: feature.digests(),
        tasks: tasks.cloned().collect(),
        origin,
    };
    let changes: String = plan_changes(feature.plan(), &plan).iter().map(|line| format!("\n  {line}")).collect();
    let said = [format!("Approved feature {}{}{changes}", feature.id, if changes.is_empty() { "." } else { ":" })];
    let message = said.into_iter().chain(approvals.iter().map(describe)).collect::<Vec<_>>().join("\n");
    Ok((Decision { events: approvals.into_iter().map(Event::Recorded).collect(), message }, plan))
}

fn plan_changes(earlier: Option<&Plan>, plan: &Plan) -> Vec<String> {
    let Some(earlier) = earlier else {
        return [plan.feature_config.terms(), plan.documents.keys().map(ToString::to_string).collect()].concat();
    };
    let terms = |plan: &Plan| {
        [plan.feature_config.terms(), plan.tasks.iter().map(|task| format!("task {task}")).collect()].concat()
    };
    let edited = plan.documents.iter().filter(|(path, now)| earlier.documents.get(*path) != Some(now));
    [amendments(&terms(earlier), &terms(plan)), edited.map(|(path, _)| format!("edited: {path}")).collect()].concat()
}

fn next_record(feature: Feature, step: Step, note: Option<String>) -> FeatureRecord {
    let last = feature.record;
    FeatureRecord {
        feature: feature.id.clone(),
        step,
        phase: feature.phase(),
        note,
        plan: feature.plan().cloned(),
        outcomes: last.map(|it| it.outcomes.clone()).unwrap_or_default(),
        audit: last.and_then(|it| it.audit.clone()),
        has_shipped: last.is_some_and(|it| it.has_shipped),
    }
}

fn seal(feature: Feature, context: &RequestContext, record: FeatureRecord) -> Event {
    let earlier = live(feature.project.ledger.about_feature(feature.id).iter().collect());
    Event::Recorded(
        context.seal(earlier.iter().map(|stored| stored.id.clone()).collect(), Body::Feature(Box::new(record))),
    )
}
