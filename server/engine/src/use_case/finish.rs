//! Verifying, and giving up the focus.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::tree::WorkTree;
use crate::use_case::feature::close_feature;
use crate::use_case::publish::publish;
use crate::use_case::publish::task_of_branch;
use crate::use_case::publish::then_ship;
use crate::use_case::trials::begin_trials;
use ambit_core::basics::id::TypedName;
use ambit_core::decide;
use ambit_core::problem::{Code, Refusal};
use ambit_core::project::State;
use ambit_core::project::findings::finding_problems;
use ambit_core::status::FocusStatus;
use ambit_core::status::next_step::require_focus;
use ambit_core::status::next_step::require_focus_on;
use ambit_core::stored::journal::{Check, Event};
use ambit_core::stored::subject::Subject;
use ambit_core::survey::Suspension;
use std::sync::Arc;

/// Runs the proofs of one criterion or of all, whatever their evidence is now.
pub fn verify(session: &Session, task: Option<&TypedName>, criterion: Option<&str>) -> Result<(Outcome, FocusStatus)> {
    let mut trials = begin_trials(session, task)?;
    let checks = decide::checks_to_verify(&trials.project, trials.focus()?, &trials.survey, criterion)?;
    let mut problems = trials.run(checks.clone())?;
    problems.extend(trials.replay(|test| checks.contains(&Check::Test(test.clone())))?);
    problems.extend(decide::verify_problems(&trials.project, trials.focus()?, &trials.survey, criterion));
    let status = FocusStatus::of(&trials.project, &trials.survey).expect("there is a focus");
    let named =
        status.criteria.iter().find(|status| criterion.is_some_and(|id| status.id.eq_ignore_ascii_case(id.trim())));
    let named = named.map(|criterion| format!("{}: {}. ", criterion.id, criterion.label())).unwrap_or_default();
    Ok((
        Outcome {
            message: format!("{named}Task {}: {}.", status.id, status.progress()),
            problems,
            ..Outcome::default()
        },
        status,
    ))
}

/// `task` may name a feature.
///
/// Runs what has no fresh pass, outside the lock; then judges the tree again under it.
pub fn close(session: &Session, task: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    if let Some(target) = task.filter(|typed| project.named_feature(typed).is_some()) {
        return close_feature(session, target, note);
    }
    // A close whose push failed can be run again.
    let meant = task.map_or_else(
        || task_of_branch(session.repo(), &project).filter(|_| project.focus().is_none()),
        |typed| project.resolve(typed).ok(),
    );
    if let Some(done) = meant.filter(|it| {
        project.receipt(it).is_some() && project.feature_of(it).is_some_and(|own| own.branch_of(it).is_some())
    }) {
        return Ok(Outcome::said(format!("Task {done} is done.")).then(publish(
            session,
            Some(&TypedName::from(&done)),
            None,
        )?));
    }
    let mut trials = begin_trials(session, task)?;
    let task = trials.focus()?.id.clone();
    let is_final =
        decide::is_final_close(&trials.project, &session.context(&trials.project)?, trials.focus()?, &trials.survey)?;
    let mut said = Outcome { problems: trials.run_what_a_close_needs()?, ..Outcome::default() }.then(trials.mend()?);
    said.problems.extend(trials.replay(|_| true)?);
    let reviewed = if is_final { trials.review(false) } else { Ok(()) };
    let closed = reviewed.and_then(|()| {
        session.transact(|project, context| {
            let focus = require_focus_on(project, &task)?;
            let mut tree = WorkTree::scan(session.repo(), project)?;
            let survey = tree.survey(project)?;
            let mut problems = decide::close_problems(project, focus, &survey);
            problems.extend(finding_problems(project, &[Subject::from(&task)], |it| is_final.then_some(it.line)));
            Refusal::unless_empty(problems)?;
            Ok(decide::close(project, context, focus, &survey, tree.record_and_keep(&survey, None)?, note)?)
        })
    });
    match closed {
        Ok(outcome) => {
            if is_final {
                session.repo().forget_start(&task);
            }
            then_ship(session, task.feature(), Some(&task), Outcome::said(said.message).then(outcome))
        }
        Err(Error::Refused(problems)) if problems.iter().all(|problem| problem.code != Code::NoActiveTask) => {
            let state =
                if session.store.load()?.state(&task) == State::Review { "is in review, and not" } else { "is not" };
            Ok(said.then(Outcome { message: format!("Task {task} {state} closed."), problems, ..Outcome::default() }))
        }
        Err(other) => Err(other),
    }
}

pub fn pause(session: &Session, task: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    session.transact(|project, context| {
        let focus = require_focus(project, task)?;
        let mut tree = WorkTree::scan(session.repo(), project)?;
        let survey = tree.survey(project)?;
        let changes = match survey.suspension {
            None => tree.record_and_keep(&survey, None)?,
            Some(Suspension::BaseLost) => vec![],
            Some(_) => tree.committed_at_home(project, &focus.work.baseline)?,
        };
        let mut decision = decide::pause(project, context, focus, &survey, changes, note);
        decision.events.insert(0, Event::Rebased(Arc::new(tree.baseline_at_pause(&focus.work.baseline))));
        Ok(decision)
    })
}

pub fn drop_task(session: &Session, task: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let task =
        task.map_or_else(|| require_focus(&project, None).map(|focus| focus.id.clone()), |task| project.resolve(task))?;
    let outcome = session.transact(|project, context| {
        let mut changes = None;
        if project.focus().is_some_and(|focus| *focus.id == task) {
            let mut tree = WorkTree::scan(session.repo(), project)?;
            let survey = tree.survey(project)?;
            changes = Some(tree.record_and_keep(&survey, None)?);
        }
        Ok(decide::drop_task(project, context, &task, changes, note)?)
    })?;
    session.repo().forget_start(&task);
    Ok(outcome)
}
