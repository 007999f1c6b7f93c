//! Fetches and checks out the branches of a feature that has a branch strategy.

use super::publish::record_shipping;
use super::{Outcome, Session};
use crate::error::Result;
use crate::git::{Objects, Repo, Settings};
use crate::shipping::Shipper;
use crate::store::Store;
use ambit_core::authored::feature_config::BranchStrategy;
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::basics::text::shell_word;
use ambit_core::decide::publish::{PlanFile, require_merged};
use ambit_core::decide::shipment::{feature_shipment, shared_files};
use ambit_core::project::Project;
use ambit_core::project::branches::integration_branch;
use ambit_core::project::feature::Feature;
use std::slice;

/// Learns of the work that others have pushed, if there is a feature and it has branches.
pub fn fetch_for(session: &Session, feature: Option<Feature>) -> Result<Outcome> {
    let Some(feature) = feature else { return Ok(Outcome::default()) };
    if feature.strategy() == BranchStrategy::None {
        return Ok(Outcome::default());
    }
    let mut shipper = Shipper::new(session.repo(), &session.cancel, String::new())?;
    let result = shipper.fetch();
    record_shipping(&session.store, feature.id, None, shipper, result)
}

/// Checks out the branch of a task that may start, with all that it depends on.
pub fn enter_branch(session: &Session, project: &Project, task: &TaskId) -> Result<Outcome> {
    let Some(feature) = project.feature_of(task) else { return Ok(Outcome::default()) };
    let Some(branch) = feature.branch_of(task) else { return Ok(Outcome::default()) };
    let mut shipper = Shipper::new(session.repo(), &session.cancel, format!("ambit start {}", shell_word(task)))?;
    let result = switch_to_task(&session.store, &mut shipper, feature, task, &branch);
    record_shipping(&session.store, feature.id, Some(task), shipper, result)
}

/// Checks out the integration branch, once it has every task.
pub fn enter_integration(session: &Session, feature: Feature) -> Result<Outcome> {
    let repo = session.repo();
    let mut shipper = Shipper::new(repo, &session.cancel, format!("ambit close {}", shell_word(feature.id)))?;
    let integration = integration_branch(feature.id);
    let left = repo.head()?.commit;
    let mut objects = open_objects(repo)?;
    let mut tips = vec![];
    for name in shipper.refs_of(&integration)? {
        tips.push(repo.resolve_commit(&name)?);
    }
    require_merged(feature, |receipt| {
        tips.iter().any(|tip| objects.entry(tip.as_ref(), receipt).is_ok_and(|entry| entry.is_some()))
    })?;
    let result = shipper.switch(&integration, None).and_then(|()| bring_plan(repo, &mut shipper, feature, left));
    record_shipping(&session.store, feature.id, None, shipper, result)
}

fn switch_to_task(store: &Store, shipper: &mut Shipper, feature: Feature, task: &TaskId, branch: &str) -> Result<()> {
    let integration = integration_branch(feature.id);
    let left = store.repo().head()?.commit;
    if let Some(plan) = feature_shipment(feature)
        && shipper.refs_of(&integration).is_ok_and(|refs| refs.is_empty())
    {
        shipper.switch(&integration, None)?;
        shipper.ship(&plan)?;
    }
    shipper.switch(branch, Some(&integration))?;
    merge_dependencies(store, shipper, feature.project, task, left.as_ref())?;
    bring_plan(store.repo(), shipper, feature, left)
}

/// `left` is the commit that was checked out before the task's branch.
fn merge_dependencies(
    store: &Store,
    shipper: &mut Shipper,
    project: &Project,
    task: &TaskId,
    left: Option<&ObjectId>,
) -> Result<()> {
    let Some(contract) = project.contract(task) else { return Ok(()) };
    for written in &contract.blocked_by {
        let dependency = project.dependency(task, written);
        // Each merge may bring the receipts of further dependencies.
        let now = store.load()?;
        if let Some(branch) = now.ledger.branch_with(&dependency) {
            shipper.merge(branch)?;
        } else if now.receipt(&dependency).is_none()
            && let Some(left) = left
        {
            // A dependency from outside the feature was done on the branch that was left.
            shipper.merge(left.as_str())?;
        }
    }
    Ok(())
}

/// An edit to the plan may have been committed with a task that this branch does not build on.
fn bring_plan(repo: &Repo, shipper: &mut Shipper, feature: Feature, left: Option<ObjectId>) -> Result<()> {
    let Some(head) = repo.head()?.commit else { return Ok(()) };
    let Some(left) = left else { return Ok(()) };
    let Some(fork) = repo.merge_bases(&head, slice::from_ref(&left))?.into_iter().next() else { return Ok(()) };
    let mut objects = open_objects(repo)?;
    let uncommitted = repo.uncommitted()?;
    let mut newer = shared_files(feature, None);
    newer.retain(|path| {
        let mut entry_in = |commit| objects.entry(Some(commit), path).ok().flatten();
        let file = PlanFile { at_fork: entry_in(&fork), on_branch_left: entry_in(&left), here: entry_in(&head) };
        file.is_behind() && !uncommitted.contains_key(path)
    });
    if newer.is_empty() {
        return Ok(());
    }
    shipper.bring(&left, newer, &format!("Bring the plan of feature {} up to date", feature.id))
}

fn open_objects(repo: &Repo) -> Result<Objects> {
    Ok(Objects::open(repo, &Settings::read(repo)?))
}
