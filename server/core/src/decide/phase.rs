//! Moving a feature on: closing a phase, and rejecting its plan or its result.

use super::{Decision, RequestContext, given};
use crate::authored::agent::AgentRole;
use crate::authored::feature_config::{BranchStrategy, Phase, Tier, ValidateScope};
use crate::basics::contract::Contract;
use crate::basics::id::Fingerprint;
use crate::basics::text::{count, list, shell_word};
use crate::decide::plan::approve_plan;
use crate::problem::{Code, Problem, Refusal};
use crate::project::drift::drift_problems;
use crate::project::feature::Feature;
use crate::status::config_change;
use crate::status::feature_audit::{AuditFacts, AuditOutcome, FollowUp, free_task_id, gate_failures, proof_failures};
use crate::status::next_step::next_step;
use crate::status::phase_conditions::phase_obstacles;
use crate::stored::feature_record::{Audit, FeatureRecord, Origin, Step};
use crate::stored::journal::Event;
use crate::stored::ledger::{ids_of, live};
use crate::stored::record::Body;

/// What the engine has to find out before a phase can close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    Nothing,
    /// A feature with no audit runs its gates as a whole when its tasks are done.
    Gates,
    /// It runs its proofs too before it ships, unless a task closed on this very tree.
    Proofs,
    Audit,
}

#[derive(Default)]
pub struct Closing {
    pub decision: Decision,
    /// What an audit found. These do not keep the decision from being recorded.
    pub problems: Vec<Problem>,
    pub follow_ups: Vec<FollowUp>,
}

/// Refuses as early as can be told, since a run may be long.
pub fn may_close_phase(feature: Feature, context: &RequestContext) -> Result<(), Refusal> {
    let project = feature.project;
    let phase = feature.phase();
    if phase == Phase::Shipped {
        let message = format!("Feature {} has shipped.", feature.id);
        return Err(Refusal::request(message, "`ambit list` shows what is open."));
    }
    let mut problems = phase_obstacles(feature);
    if phase > Phase::Explore {
        problems.extend(drift_problems(project));
        if let Some(change) = config_change(project) {
            problems.push(change);
        }
    }
    Refusal::unless_empty(problems)?;
    if phase >= Phase::Implement
        && let Some(focus) = project.focus()
    {
        let message = format!("Task {} is in focus, so the code may still change.", focus.id);
        return Err(Problem::new(Code::FocusTaken, message).hint("Run `ambit close` or `ambit pause` first.").into());
    }
    if feature.awaits_sign_off() {
        context.needs_person(&format!("close the {phase} phase"), &format!("close {}", shell_word(feature.id)))?;
    }
    Ok(())
}

/// Whether the work tree matters before the phase's own decision. While a feature is planned, only its branch can.
pub fn may_inquire(feature: Feature) -> bool {
    feature.strategy() != BranchStrategy::None || !matches!(feature.phase(), Phase::Explore | Phase::Propose)
}

/// `now` is the work tree's fingerprint. What was audited on another tree is audited again.
pub fn inquiry(feature: Feature, now: &Fingerprint) -> Inquiry {
    let settings = feature.feature_config;
    if settings.tier == Tier::Small {
        let is_proven_as_it_is = || feature.receipts().iter().any(|receipt| receipt.fingerprint == *now);
        return match feature.phase() {
            Phase::Implement if settings.validate_scope != ValidateScope::PerTask => Inquiry::Gates,
            Phase::Ship if !is_proven_as_it_is() => Inquiry::Proofs,
            _ => Inquiry::Nothing,
        };
    }
    let last_audit = feature.record.and_then(|record| record.audit.as_ref());
    match feature.phase() {
        Phase::Audit => Inquiry::Audit,
        Phase::Ship if last_audit.is_none_or(|audit| audit.fingerprint != *now) => Inquiry::Audit,
        _ => Inquiry::Nothing,
    }
}

/// `facts` answer the inquiry on the tree `now`, and `origin` describes that tree.
pub fn close_phase(
    feature: Feature,
    context: &RequestContext,
    now: &Fingerprint,
    origin: Origin,
    facts: Option<&AuditFacts>,
    note: Option<&str>,
) -> Result<Closing, Refusal> {
    may_close_phase(feature, context)?;
    let id = feature.id;
    let asked = inquiry(feature, now);
    let config = feature.project.approved_config().map(|approved| approved.terms.clone()).unwrap_or_default();
    let facts = facts.filter(|facts| facts.survey.fingerprint == *now && facts.config == config);
    if asked != Inquiry::Nothing && facts.is_none() {
        let problem = Problem::new(Code::TreeMoved, "The work tree or the config changed during the run.");
        return Err(problem.hint("Run it again.").into());
    }
    let phase = if asked == Inquiry::Audit { Phase::Audit } else { feature.phase() };
    Refusal::unless_empty(phase_review_problems(feature, phase, now))?;

    let mut record = next_record(feature, Step::Closed(phase), given(note));
    let mut closing = Closing::default();
    let mut detail = String::new();
    match phase {
        Phase::Explore => record.phase = Phase::Propose,
        Phase::Propose => {
            let (approval, plan) = approve_plan(feature, context, origin)?;
            closing.decision.events = approval.events;
            detail = format!("\n{}", approval.message);
            record.plan = Some(plan);
            record.phase = Phase::Implement;
        }
        Phase::Implement => {
            if let Some(facts) = facts {
                Refusal::unless_empty(gate_failures(feature, &facts.results))?;
            }
            record.outcomes = feature.outcomes();
            record.phase = if feature.feature_config.tier == Tier::Small { Phase::Ship } else { Phase::Audit };
        }
        Phase::Audit => {
            // A feature that became small after its tasks were done has no audit to make.
            if let Some(facts) = facts {
                let AuditOutcome { audit, problems, follow_ups } = AuditOutcome::of(feature, facts)?;
                detail = describe_audit(feature, &audit, &follow_ups);
                record.audit = Some(audit);
                closing.problems = problems;
                closing.follow_ups = follow_ups;
            }
            record.phase = if closing.follow_ups.is_empty() { Phase::Ship } else { Phase::Implement };
        }
        Phase::Ship | Phase::Shipped => {
            if let Some(facts) = facts {
                Refusal::unless_empty(failures_before_shipping(feature, asked, facts))?;
            }
            record.phase = Phase::Shipped;
            record.has_shipped = true;
        }
    }
    closing.decision.message = match record.phase {
        Phase::Shipped => format!("Feature {id} is approved to ship, and may be merged."),
        next => format!("Closed {phase} of feature {id}, which is now in {next}.{detail}"),
    };
    Ok(with_record(feature, context, closing, record))
}

/// A rejection of the finished feature becomes a task.
pub fn reject_feature(feature: Feature, context: &RequestContext, note: Option<&str>) -> Result<Closing, Refusal> {
    let id = feature.id;
    let phase = feature.phase();
    if !feature.awaits_sign_off() {
        let message = format!("Feature {id} is in its {phase} phase, and can be rejected only in propose or ship.");
        return Err(Refusal::request(message, next_step(feature)));
    }
    let note = super::reason_to_reject(context, &shell_word(id), note)?;
    let mut closing = Closing::default();
    let mut record = next_record(feature, Step::Rejected(phase), Some(note.clone()));
    if phase == Phase::Ship {
        let title = "Answer the rejection".to_owned();
        let quoted: String = note.lines().map(|line| format!("> {line}\n")).collect();
        let follow_up = FollowUp {
            id: free_task_id(feature.project, Some(id), &title, &[]),
            title,
            why: format!("A person rejected the feature:\n\n{quoted}"),
            contract: Contract::default(),
        };
        closing.decision.message =
            format!("Rejected feature {id}, which is back in implement.\nFill in {}.", follow_up.id.file());
        closing.follow_ups.push(follow_up);
        record.phase = Phase::Implement;
    } else {
        closing.decision.message = format!("Rejected the plan of feature {id}. It stays in propose.");
    }
    Ok(with_record(feature, context, closing, record))
}

/// The feature's state as it stands, for `step` to change.
pub(super) fn next_record(feature: Feature, step: Step, note: Option<String>) -> FeatureRecord {
    let last = feature.record;
    FeatureRecord {
        feature: feature.id.clone(),
        step,
        phase: feature.phase(),
        note,
        plan: feature.plan().cloned(),
        outcomes: last.map(|last| last.outcomes.clone()).unwrap_or_default(),
        audit: last.and_then(|last| last.audit.clone()),
        has_shipped: last.is_some_and(|last| last.has_shipped),
    }
}

pub(super) fn seal_feature(feature: Feature, context: &RequestContext, record: FeatureRecord) -> Event {
    let earlier = live(feature.project.ledger.about_feature(feature.id).iter().collect());
    Event::Recorded(context.seal(ids_of(earlier), Body::Feature(Box::new(record))))
}

/// The record lists the drafted tasks, so that deleting one's file does not take it out of the feature.
fn with_record(feature: Feature, context: &RequestContext, mut closing: Closing, mut record: FeatureRecord) -> Closing {
    for follow_up in &closing.follow_ups {
        record.outcomes.insert(follow_up.id.clone(), vec![]);
    }
    closing.decision.events.push(seal_feature(feature, context, record));
    closing
}

fn phase_review_problems(feature: Feature, phase: Phase, now: &Fingerprint) -> Vec<Problem> {
    let (role, seen) = match phase {
        Phase::Propose => (AgentRole::Adversary, feature.plan_digest()),
        Phase::Audit => (AgentRole::Auditor, now.0.clone()),
        _ => return vec![],
    };
    super::review_problems(feature.project, Some(feature), &[role], &feature.subject_of_review(role), &seen)
}

fn describe_audit(feature: Feature, audit: &Audit, follow_ups: &[FollowUp]) -> String {
    let mut text = String::new();
    if feature.phase() == Phase::Ship {
        text += "\nThe code had changed since the last audit, so it was audited again.";
    }
    if follow_ups.is_empty() {
        let checks = count(audit.passed.len(), "check", "checks");
        text + &format!("\nThe verdict is complete: {checks} passed on the final tree.")
    } else {
        let drafted = list(follow_ups.iter().map(|follow_up| follow_up.id.file()));
        text + &format!("\nThe verdict is reopen. Drafted: {drafted}.")
    }
}

fn failures_before_shipping(feature: Feature, asked: Inquiry, facts: &AuditFacts) -> Vec<Problem> {
    let mut problems = vec![];
    if asked == Inquiry::Proofs {
        for receipt in feature.receipts() {
            let hint = format!("Fix that: `ambit reopen {}`.", shell_word(&receipt.work.task));
            let failed = proof_failures(feature.project, receipt, &facts.results);
            problems.extend(failed.into_iter().map(|failure| failure.problem.hint(&hint)));
        }
    }
    problems.extend(gate_failures(feature, &facts.results));
    problems
}
