//! Approving a feature's plan: its settings, its documents and its tasks.

use super::findings::first_kb_approval;
use super::phase::{next_record, seal_feature};
use super::seal::{awaits_approval, config_approval, describe_approval, task_approval};
use super::{Decision, RequestContext};
use crate::authored::feature_config::Phase;
use crate::basics::contract::amendments;
use crate::basics::text::shell_word;
use crate::decide::TaskId;
use crate::problem::Refusal;
use crate::project::drift::drift_problems;
use crate::project::feature::Feature;
use crate::status::next_step::next_step;
use crate::status::phase_conditions::plan_obstacles;
use crate::stored::feature_record::{Origin, Plan, Step};
use crate::stored::journal::Event;
use std::collections::BTreeSet;

/// Accepts edits to a plan that was approved before.
pub fn approve_feature(feature: Feature, context: &RequestContext) -> Result<Decision, Refusal> {
    let id = feature.id;
    let Some(earlier) = feature.plan() else {
        let message =
            format!("Feature {id} is in its {} phase, and its plan is approved by closing propose.", feature.phase());
        return Err(Refusal::request(message, next_step(feature)));
    };
    Refusal::unless_empty([drift_problems(feature.project), plan_obstacles(feature)].concat())?;
    let (mut decision, plan) = approve_plan(feature, context, earlier.origin.clone())?;
    let lost_a_task = feature.tasks().len() != plan.tasks.len();
    if plan == *earlier && decision.events.is_empty() && !lost_a_task {
        return Ok(Decision { events: vec![], message: "Nothing has changed since the last approval.".into() });
    }
    context.needs_person("approve", &format!("approve {}", shell_word(id)))?;

    let changes = plan_changes(Some(earlier), &plan);
    let note = if changes.is_empty() { None } else { Some(changes.join("; ")) };
    let mut record = next_record(feature, Step::Amended, note);
    record.outcomes.retain(|task, _| plan.tasks.contains(task));
    if plan.feature_config != earlier.feature_config || plan.documents != earlier.documents {
        // What was audited is no longer the plan.
        record.phase = record.phase.min(Phase::Implement);
    }
    record.plan = Some(plan);
    decision.events.push(seal_feature(feature, context, record));
    Ok(decision)
}

/// The approvals of the feature's open tasks, and the plan that binds the rest.
pub fn approve_plan(feature: Feature, context: &RequestContext, origin: Origin) -> Result<(Decision, Plan), Refusal> {
    let project = feature.project;
    let tasks: BTreeSet<TaskId> = feature.tasks().into_iter().filter(|task| project.exists(task)).cloned().collect();
    let mut approvals = vec![];
    if project.approved_config().is_none() {
        approvals.push(config_approval(project, context)?);
    }
    if let Some(kb) = first_kb_approval(project, context) {
        approvals.push(kb);
    }
    for task in &tasks {
        if !project.state(task).is_finished() && awaits_approval(project, task) {
            approvals.push(task_approval(project, context, task)?);
        }
    }
    let plan = Plan { feature_config: feature.proposed().clone(), documents: feature.digests(), tasks, origin };

    let changes = plan_changes(feature.plan(), &plan);
    let mut message = if changes.is_empty() {
        format!("Approved feature {}.", feature.id)
    } else {
        format!("Approved feature {}:\n  {}", feature.id, changes.join("\n  "))
    };
    for approval in &approvals {
        message += &format!("\n{}", describe_approval(approval));
    }
    Ok((Decision { events: approvals.into_iter().map(Event::Recorded).collect(), message }, plan))
}

/// What differs from the `earlier` plan, or for a first one, its settings and documents.
fn plan_changes(earlier: Option<&Plan>, plan: &Plan) -> Vec<String> {
    let Some(earlier) = earlier else {
        let mut terms = plan.feature_config.terms();
        terms.extend(plan.documents.keys().map(ToString::to_string));
        return terms;
    };
    let mut changes = amendments(&terms_of(earlier), &terms_of(plan));
    for (path, digests) in &plan.documents {
        if earlier.documents.get(path) != Some(digests) {
            changes.push(format!("edited: {path}"));
        }
    }
    changes
}

fn terms_of(plan: &Plan) -> Vec<String> {
    let mut terms = plan.feature_config.terms();
    terms.extend(plan.tasks.iter().map(|task| format!("task {task}")));
    terms
}
