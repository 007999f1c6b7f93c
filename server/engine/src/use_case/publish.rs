//! Commits, pushes and opens pull requests for a feature that has a branch strategy.

use super::session::append;
use super::{Outcome, Session};
use crate::error::Result;
use crate::shipping::Shipper;
use crate::store::Store;
use ambit_core::basics::id::{FeatureId, TaskId, TypedName};
use ambit_core::basics::text::shell_word;
use ambit_core::decide::publish::{Publication, nothing_to_publish, own_shipment, publication, with_overdue};
use ambit_core::decide::shipment::Shipment;
use ambit_core::stored::journal::Event;

/// Does whatever is still missing of a task's or a feature's commit, push and pull request.
/// `subject` takes the place of the first line of the commit's message.
pub fn publish(session: &Session, target: Option<&TypedName>, subject: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let Publication { feature, task } = publication(&project, target, session.repo().plain_branch().as_deref())?;
    let outcome = ship(session, feature.id, task.as_ref(), subject)?.ok_or_else(nothing_to_publish)?;
    if outcome.message.is_empty() && outcome.problems.is_empty() {
        return Ok(Outcome::said("All is published already."));
    }
    Ok(outcome)
}

/// Adds to `outcome` what shipping then did. What was recorded stands even if that fails.
pub(super) fn then_ship(
    session: &Session,
    feature: &FeatureId,
    task: Option<&TaskId>,
    outcome: Outcome,
) -> Result<Outcome> {
    match ship(session, feature, task, None)? {
        Some(shipped) => Ok(outcome.then(shipped)),
        None => Ok(outcome),
    }
}

/// Records the steps that a shipper took, even if its work then ended in an error, which becomes a problem.
pub(super) fn record_shipping(
    store: &Store,
    feature: &FeatureId,
    task: Option<&TaskId>,
    shipper: Shipper,
    result: Result<()>,
) -> Result<Outcome> {
    if !shipper.done.is_empty() {
        let event =
            |what: &String| Event::Published { feature: feature.clone(), task: task.cloned(), what: what.clone() };
        append(store, shipper.done.iter().map(event).collect())?;
    }
    let outcome = Outcome::said([shipper.done, shipper.left].concat().join("\n").trim());
    match result {
        Ok(()) => Ok(outcome),
        Err(error) => Ok(outcome.with_problems(error.problems())),
    }
}

/// There is no outcome if there is nothing that could be shipped.
fn ship(session: &Session, id: &FeatureId, task: Option<&TaskId>, subject: Option<&str>) -> Result<Option<Outcome>> {
    let project = session.store.load()?;
    let Some(feature) = project.feature(id) else { return Ok(None) };
    let Some(own) = own_shipment(feature, task) else { return Ok(None) };
    let branch = own.branch.clone();
    let uncommitted = session.repo().uncommitted()?.into_keys().collect();
    let shipments = with_overdue(feature, task, own, &uncommitted, subject);

    (session.progress)(&format!("Publishing {branch}"));
    let name = task.map_or(shell_word(id), shell_word);
    let mut shipper = Shipper::new(session.repo(), &session.cancel, format!("ambit publish {name}"))?;
    let is_features_first = task.is_none() && shipper.refs_of(&branch)?.is_empty();
    let new_branch = if is_features_first { Some(branch.as_str()) } else { None };
    let result = ship_all(&mut shipper, new_branch, &shipments);
    record_shipping(&session.store, id, task, shipper, result).map(Some)
}

fn ship_all(shipper: &mut Shipper, new_branch: Option<&str>, shipments: &[Shipment]) -> Result<()> {
    if let Some(branch) = new_branch {
        shipper.switch(branch, None)?;
    }
    for shipment in shipments {
        shipper.ship(shipment)?;
    }
    Ok(())
}
