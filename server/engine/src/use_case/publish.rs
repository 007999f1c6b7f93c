//! Keeps git and the forge in step with a feature that has a branch strategy.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::{Objects, Settings};
use crate::shipping::Shipper;
use crate::store::Store;
use crate::store::Transaction;
use ambit_core::authored::feature_config::BranchStrategy;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::id::{FeatureId, ObjectId, TaskId};
use ambit_core::basics::text::shell_word;
use ambit_core::decide::shipment::feature_shipment;
use ambit_core::decide::shipment::overdue_shipments;
use ambit_core::decide::shipment::shared_files;
use ambit_core::decide::shipment::task_shipment;
use ambit_core::decide::shipment::unmerged_problem;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::branches::integration_branch;
use ambit_core::project::feature::Feature;
use ambit_core::stored::journal::Event;
use std::collections::BTreeSet;

/// Does whatever is still missing of a task's or a feature's commit, push and pull request.
/// `subject` takes the place of the first line of the commit's message.
pub fn publish(session: &Session, target: Option<&TypedName>, subject: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let task = match target {
        Some(typed) => project.named_feature(typed).is_none().then(|| project.resolve(typed)).transpose()?,
        None => project.focus().map(|focus| focus.id.clone()).or(task_of_branch(session.repo(), &project)),
    };
    let feature = match &task {
        Some(task) => project.feature_of(task),
        None => Some(project.require_feature(target)?),
    };
    let outcome =
        feature.map(|it| ship(session, it.id, task.as_ref(), subject, Outcome::default())).transpose()?.flatten();
    let hint = "Ambit commits only what it has proven, in a feature whose `branch_strategy` is not `none`.";
    let mut outcome = outcome.ok_or_else(|| Refusal::request("There is nothing to publish.", hint))?;
    if outcome.message.is_empty() && outcome.problems.is_empty() {
        outcome.message = "All is published already.".into();
    }
    Ok(outcome)
}

/// The task whose own branch is checked out.
pub(super) fn task_of_branch(repo: &Repo, project: &Project) -> Option<TaskId> {
    let here = repo.plain_branch()?;
    let features = project.features().into_iter().filter(|it| it.strategy() == BranchStrategy::PerTask);
    features
        .flat_map(|it| it.tasks().into_iter().find(|task| it.branch_of(task).as_ref() == Some(&here)))
        .next()
        .cloned()
}

/// `outcome` with what shipping then did. The record stands even if that fails.
pub(super) fn then_ship(
    session: &Session,
    feature: Option<FeatureId>,
    task: Option<&TaskId>,
    outcome: Outcome,
) -> Result<Outcome> {
    let shipped = feature.map(|id| ship(session, &id, task, None, outcome.clone())).transpose()?;
    Ok(shipped.flatten().unwrap_or(outcome))
}

fn ship(
    session: &Session,
    id: &FeatureId,
    task: Option<&TaskId>,
    subject: Option<&str>,
    outcome: Outcome,
) -> Result<Option<Outcome>> {
    let project = session.store.load()?;
    let Some(feature) = project.feature(id) else { return Ok(None) };
    let Some(shipment) = task.map_or_else(|| feature_shipment(feature), |task| task_shipment(feature, task)) else {
        return Ok(None);
    };
    let mut shipments = overdue_shipments(feature, task, &session.repo().uncommitted()?.into_keys().collect());
    shipments.push(shipment.clone());
    if let Some(subject) = subject.filter(|subject| !subject.trim().is_empty()) {
        shipments.iter_mut().for_each(|shipment| shipment.reword(subject));
    }
    (session.progress)(&format!("Publishing {}", shipment.branch));
    let name = task.map_or(shell_word(id), shell_word);
    let mut shipper = Shipper::new(session.repo(), &session.cancel, format!("ambit publish {name}"))?;
    let is_first = task.is_none() && shipper.refs_of(&shipment.branch)?.is_empty();
    let result = if is_first { shipper.switch(&shipment.branch, None) } else { Ok(()) }
        .and_then(|()| shipments.iter().try_for_each(|shipment| shipper.ship(shipment)));
    record_shipping(&session.store, id, task, shipper, result, outcome).map(Some)
}

/// Checks out the branch of a task that may start, with all that it depends on.
pub(super) fn enter_branch(session: &Session, project: &Project, task: &TaskId) -> Result<Outcome> {
    let feature = project.feature_of(task);
    let Some((feature, branch)) = feature.and_then(|it| Some((it, it.branch_of(task)?))) else {
        return Ok(Outcome::default());
    };
    let mut shipper = Shipper::new(session.repo(), &session.cancel, format!("ambit start {}", shell_word(task)))?;
    let mut enter = || {
        let (integration, left) = (integration_branch(feature.id), session.repo().head()?.commit);
        if let Some(plan) =
            feature_shipment(feature).filter(|_| shipper.refs_of(&integration).is_ok_and(|refs| refs.is_empty()))
        {
            shipper.switch(&integration, None)?;
            shipper.ship(&plan)?;
        }
        shipper.switch(&branch, Some(&integration))?;
        for written in project.contract(task).into_iter().flat_map(|contract| &contract.blocked_by) {
            // The branch that was checked out before has the work of a dependency from outside the feature.
            let (dependency, now) = (project.dependency(task, written), session.store.load()?);
            let before = left.as_ref().filter(|_| now.receipt(&dependency).is_none()).map(ObjectId::as_str);
            now.ledger.branch_with(&dependency).or(before).into_iter().try_for_each(|name| shipper.merge(name))?;
        }
        bring_plan(session.repo(), &mut shipper, feature, left.as_ref())
    };
    let result = enter();
    record_shipping(&session.store, feature.id, Some(task), shipper, result, Outcome::default())
}

/// Checks out the integration branch, once it has every task.
pub(super) fn enter_integration(session: &Session, feature: Feature) -> Result<Outcome> {
    let mut shipper = Shipper::new(session.repo(), &session.cancel, format!("ambit close {}", shell_word(feature.id)))?;
    let (project, integration, left) = (feature.project, integration_branch(feature.id), session.repo().head()?.commit);
    let (mut objects, mut unmerged) = (open_objects(session.repo())?, vec![]);
    let tips: Vec<_> =
        shipper.refs_of(&integration)?.iter().map(|name| session.repo().resolve_commit(name)).collect::<Result<_>>()?;
    for task in feature.tasks().into_iter().filter(|_| feature.strategy() == BranchStrategy::PerTask) {
        let receipts: Vec<_> = project.ledger.standing(task).into_iter().filter(|it| it.receipt().is_some()).collect();
        let mut has = |tip: &Option<ObjectId>| {
            receipts.iter().any(|it| objects.entry(tip.as_ref(), &it.path()).is_ok_and(|it| it.is_some()))
        };
        if !receipts.is_empty() && !tips.iter().any(&mut has) {
            let branch = project.ledger.branch_with(task).map(str::to_owned).or(feature.branch_of(task));
            unmerged.push(unmerged_problem(feature, task, &branch.unwrap_or_default()));
        }
    }
    Refusal::unless_empty(unmerged)?;
    let result = shipper
        .switch(&integration, None)
        .and_then(|()| bring_plan(session.repo(), &mut shipper, feature, left.as_ref()));
    record_shipping(&session.store, feature.id, None, shipper, result, Outcome::default())
}

/// Learns of the work that others have pushed, if the feature has branches.
pub(super) fn fetch_for(session: &Session, feature: Option<Feature>) -> Result<Outcome> {
    let Some(feature) = feature.filter(|it| it.strategy() != BranchStrategy::None) else {
        return Ok(Outcome::default());
    };
    let mut shipper = Shipper::new(session.repo(), &session.cancel, String::new())?;
    let result = shipper.fetch();
    record_shipping(&session.store, feature.id, None, shipper, result, Outcome::default())
}

/// An edit to the plan may have been committed with a task that this branch does not build on.
fn bring_plan(repo: &Repo, shipper: &mut Shipper, feature: Feature, left: Option<&ObjectId>) -> Result<()> {
    let Some((left, head)) = left.zip(repo.head()?.commit) else { return Ok(()) };
    let Some(fork) = repo.merge_bases(&head, std::slice::from_ref(left))?.into_iter().next() else {
        return Ok(());
    };
    let (mut objects, shared) = (open_objects(repo)?, shared_files(feature, None));
    let edited: BTreeSet<_> = repo.uncommitted()?.into_keys().collect();
    let mut newer = shared;
    newer.retain(|path| {
        let [then, theirs, own] = [&fork, left, &head].map(|commit| objects.entry(Some(commit), path).ok().flatten());
        theirs.is_some() && theirs != then && own == then && !edited.contains(path)
    });
    if newer.is_empty() {
        Ok(())
    } else {
        shipper.bring(left, newer, &format!("Bring the plan of feature {} up to date", feature.id))
    }
}

fn open_objects(repo: &Repo) -> Result<Objects> {
    Objects::open(repo, &Settings::read(repo)?)
}

fn record_shipping(
    store: &Store,
    feature: &FeatureId,
    task: Option<&TaskId>,
    shipper: Shipper,
    result: Result<()>,
    outcome: Outcome,
) -> Result<Outcome> {
    let event = |what: &String| Event::Published { feature: feature.clone(), task: task.cloned(), what: what.clone() };
    if !shipper.done.is_empty() {
        Transaction::begin(store)?.commit(shipper.done.iter().map(event).collect())?;
    }
    let message = [shipper.done, shipper.left].concat().join("\n");
    Ok(outcome.then(Outcome {
        message,
        problems: result.err().map(Error::problems).unwrap_or_default(),
        ..Outcome::default()
    }))
}
