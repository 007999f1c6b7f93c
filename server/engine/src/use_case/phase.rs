//! Moving a feature through its phases.

use super::branches::{enter_integration, fetch_for};
use super::feature::write_templates;
use super::publish::{publish, then_ship};
use super::review::review_feature;
use super::trials::turn_to_run;
use super::{Outcome, Session, audit_facts};
use crate::error::{Error, Result};
use crate::shipping::Shipper;
use crate::tree::{WorkTree, survey};
use ambit_core::authored::feature_config::{BranchStrategy, Phase};
use ambit_core::authored::task_file::render_described;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::text::list;
use ambit_core::decide::feature::{reviewer_due, trunk_of};
use ambit_core::decide::shipment::{feature_shipment, uncommitted_problems};
use ambit_core::decide::{self, Closing, Inquiry, RequestContext};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::feature::Feature;
use ambit_core::status::feature_audit::mark_of;
use ambit_core::status::next_step::next_step;
use ambit_core::stored::feature_record::Origin;
use ambit_core::survey::Survey;

/// `project` was just loaded.
pub fn close_feature(
    session: &Session,
    mut project: Project,
    target: &TypedName,
    note: Option<&str>,
) -> Result<Outcome> {
    let fetched = fetch_for(session, project.named_feature(target))?;
    if project.named_feature(target).is_some_and(|feature| feature.strategy() != BranchStrategy::None) {
        project = session.store.load()?;
    }
    let feature = project.require_feature(Some(target))?;
    if feature.phase() == Phase::Shipped && feature_shipment(feature).is_some() {
        return publish(session, Some(target), None);
    }
    let context = session.context(&project)?;
    let prepared = prepare_to_close(session, feature, &context).or_else(|error| not_closed(feature, error))?;
    let outcome = fetched.then(prepared);
    if !outcome.problems.is_empty() {
        return Ok(outcome);
    }
    match close_phase(session, feature, note) {
        Ok(closed) => after_step(session, feature, outcome.then(closed)),
        Err(error) => Ok(outcome.then(not_closed(feature, error)?)),
    }
}

pub fn reject_feature(session: &Session, feature: Feature, note: Option<&str>) -> Result<Outcome> {
    let target = feature.id.typed_name();
    let outcome = record_step(session, |project, context| {
        Ok(decide::reject_feature(project.require_feature(Some(&target))?, context, note)?)
    })?;
    after_step(session, feature, outcome)
}

/// Records a decision, with the tasks that it drafts.
pub fn record_step(
    session: &Session,
    decide: impl FnOnce(&Project, &RequestContext) -> Result<Closing>,
) -> Result<Outcome> {
    let mut problems = vec![];
    let mut file = None;
    let outcome = session.transact_writing(|project, context, writes| {
        let closing = decide(project, context)?;
        for task in &closing.follow_ups {
            writes.new_text(session.repo(), &task.id.file(), &render_described(&task.title, &task.why, &task.contract));
        }
        problems = closing.problems;
        file = closing.follow_ups.first().map(|task| task.id.file());
        Ok(closing.decision)
    })?;
    Ok(Outcome { problems, file, ..outcome })
}

/// Refuses as early as it can, and checks out the feature's branch if it has one.
fn prepare_to_close(session: &Session, feature: Feature, context: &RequestContext) -> Result<Outcome> {
    decide::may_close_phase(feature, context)?;
    if feature.strategy() == BranchStrategy::None {
        return Ok(Outcome::default());
    }
    enter_integration(session, feature)
}

/// Turns a refusal into an outcome that says where the feature stays.
fn not_closed(feature: Feature, error: Error) -> Result<Outcome> {
    match error {
        Error::Refused(problems) if feature.phase() != Phase::Shipped => {
            Ok(Outcome::said(format!("Feature {} stays in {}.", feature.id, feature.phase())).with_problems(problems))
        }
        other => Err(other),
    }
}

/// Runs and reviews outside the lock; then looks at the tree again under it.
fn close_phase(session: &Session, feature: Feature, note: Option<&str>) -> Result<Outcome> {
    let target = &feature.id.typed_name();
    let _turn = turn_to_run(session)?;
    let mut facts = None;
    let mut phase_reviewer = reviewer_due(feature, Inquiry::Nothing);
    if decide::may_inquire(feature) {
        let project = session.store.load()?;
        let feature = project.require_feature(Some(target))?;
        let mut tree = WorkTree::scan_against_head(session.repo(), &project)?;
        let survey = survey::take_without_terms(&mut tree, &project)?;
        Refusal::unless_empty(uncommitted_problems(feature, &survey))?;
        let inquiry = decide::inquiry(feature, &survey.fingerprint);
        if inquiry != Inquiry::Nothing {
            facts = Some(audit_facts::of_feature(session, feature, inquiry)?);
        }
        phase_reviewer = reviewer_due(feature, inquiry);
    }
    if let Some(role) = phase_reviewer {
        review_feature(session, session.store.load()?.require_feature(Some(target))?, role)?;
    }
    record_step(session, |project, context| {
        let feature = project.require_feature(Some(target))?;
        let mut tree = WorkTree::scan_against_head(session.repo(), project)?;
        decide::require_no_operation(tree.head.operation, "Finish or abort it first.")?;
        let survey = survey::take_without_terms(&mut tree, project)?;
        let origin = origin_of(session, feature, &tree, &survey)?;
        Ok(decide::close_phase(feature, context, &survey.fingerprint, origin, facts.as_ref(), note)?)
    })
}

fn origin_of(session: &Session, feature: Feature, tree: &WorkTree, survey: &Survey) -> Result<Origin> {
    let trunk = match trunk_of(feature, tree.head.branch.clone()) {
        Some(trunk) => trunk,
        None => Shipper::new(session.repo(), &session.cancel, String::new())?.default_branch()?,
    };
    let uncommitted = survey.changes.iter().map(|(path, judged)| mark_of(path, &judged.change.after)).collect();
    Ok(Origin { trunk, commit: tree.head.commit.clone(), uncommitted })
}

/// Writes the next phase's templates, ships, and says what comes next. `before` is the feature before the step.
fn after_step(session: &Session, before: Feature, mut outcome: Outcome) -> Result<Outcome> {
    let project = session.store.load()?;
    let feature = project.require_feature(Some(&before.id.typed_name()))?;
    if before.phase() == Phase::Explore {
        let written = write_templates(&session.store, feature)?;
        if !written.is_empty() {
            outcome.message += &format!("\nWrote templates for {}.", list(written));
        }
    }
    let had_shipped = before.record.is_some_and(|record| record.has_shipped);
    if !had_shipped && feature_shipment(feature).is_some() {
        outcome = then_ship(session, feature.id, None, outcome)?;
    }
    let next = if feature.phase() == Phase::Shipped { String::new() } else { format!("Next: {}", next_step(feature)) };
    Ok(outcome.then(Outcome::said(next)))
}
