//! Verifying a task's criteria, and closing it.

use super::compare::compare;
use super::hand_in::{accept_attempt, attempt_to_accept_in};
use super::inbox::session_where_awaited;
use super::mend::mend;
use super::phase::close_feature;
use super::publish::{publish, then_ship};
use super::replay::replay;
use super::review::{Reviewers, review_task};
use super::sources::tick_overdue;
use super::trials::Trials;
use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::tree::{record, survey};
use ambit_core::basics::id::{TaskId, TypedName};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide;
use ambit_core::decide::publish::closed_already;
use ambit_core::decide::run_effects::{BeforeChecks, deserves_another_try, void_problem};
use ambit_core::decide::ticks::overdue_tick;
use ambit_core::problem::{Code, Refusal};
use ambit_core::project::findings::finding_problems;
use ambit_core::project::{Focus, Project, State};
use ambit_core::pull_request::{Review, summary};
use ambit_core::status::next_step::{require_focus, require_focus_on};
use ambit_core::status::{FocusStatus, contract_change, objection_problems, weakening_problems};
use ambit_core::stored::journal::Check;
use ambit_core::stored::subject::Subject;
use ambit_core::suite::{Extent, fresh_comparison};

/// A task that needs a person's sign-off takes two closes, and only the second is reviewed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CloseKind {
    Attempt,
    Final,
}

/// What `verify` runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach<'a> {
    Criterion(&'a str),
    Proofs,
    ProofsAndSuites,
}

/// Runs proofs, whatever their evidence is now.
pub fn verify(session: &Session, task: Option<&TypedName>, reach: Reach) -> Result<(Outcome, FocusStatus)> {
    let criterion = if let Reach::Criterion(id) = reach { Some(id) } else { None };
    let project = session.store.load()?;
    let added = take_additions(session, &project)?;
    let mut trials = Trials::begin_on(session, require_focus(&project, task)?.id.clone())?;
    let checks = decide::checks_to_verify(&trials.project, trials.focus()?, &trials.survey, criterion)?;
    let mut problems = trials.run(checks.clone())?;
    problems.extend(replay(&mut trials, |test| checks.contains(&Check::Test(test.clone())))?);
    problems.extend(decide::verify_problems(&trials.project, trials.focus()?, &trials.survey, criterion));
    let mut other_tests = vec![];
    if reach == Reach::ProofsAndSuites {
        let edited = compare(&mut trials, Extent::Everything)?;
        if !edited.is_empty() {
            problems.push(void_problem(&edited));
        }
        problems.extend(objection_problems(trials.focus()?, &trials.survey));
        problems.extend(weakening_problems(&trials.project, trials.focus()?, &trials.survey, None));
        other_tests.extend(
            fresh_comparison(trials.focus()?, &trials.survey)
                .iter()
                .flat_map(|found| summary::other_tests(&found.account)),
        );
    }
    let status = FocusStatus::of(&trials.project, &trials.survey).expect("there is a focus");
    let mut message = format!("Task {}: {}.", status.id, status.progress());
    if let Some(id) = criterion
        && let Some(named) = status.criteria.iter().find(|criterion| criterion.id.eq_ignore_ascii_case(id.trim()))
    {
        message = format!("{}: {}. {message}", named.id, named.label());
    }
    let outcome = Outcome::said(message).then(added).then(Outcome::said(other_tests.join("\n")));
    Ok((outcome.with_problems(problems), status))
}

/// Closes a task, or if `target` names a feature, its phase.
pub fn close(session: &Session, target: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    let session = &session_where_awaited(session, target.map_or("", TypedName::as_str))?;
    let project = session.store.load()?;
    if let Some(target) = target
        && let Some(attempt) = attempt_to_accept_in(session, &project, target)?
    {
        return accept_attempt(session, &attempt, note)
            .map(|closed| Outcome { summary: Some(attempt.summary), ..closed });
    }
    if let Some(target) = target
        && project.named_feature(target).is_some()
    {
        return close_feature(session, project, target, note);
    }
    if let Some(task) = target.and_then(|target| project.named_task(target))
        && overdue_tick(&project, &task).is_some()
    {
        return tick_overdue(session, &task);
    }
    if let Some(done) = closed_already(&project, target, session.repo().plain_branch().as_deref()) {
        let published = publish(session, Some(&TypedName::from(&done)), None)?;
        return Ok(Outcome::said(format!("Task {done} is done.")).then(published));
    }
    let added = take_additions(session, &project)?;
    let mut outcome = close_task(session, require_focus(&project, target)?.id.clone(), note)?;
    outcome.message = Outcome::said(outcome.message).then(added).message;
    Ok(outcome)
}

/// What an agent has added to the file of its own task holds for the run that follows.
fn take_additions(session: &Session, project: &Project) -> Result<Outcome> {
    let is_edited = |focus: Focus| focus.is_reviewed_afterwards() && contract_change(project, focus.id).is_some();
    if !project.focus().is_some_and(is_edited) {
        return Ok(Outcome::default());
    }
    session.transact(|project, context| Ok(decide::take_additions(project, context)))
}

/// Runs what has no fresh pass, outside the lock; then judges the tree again under it.
fn close_task(session: &Session, task: TaskId, note: Option<&str>) -> Result<Outcome> {
    let mut trials = Trials::begin_on(session, task.clone())?;
    let context = session.context(&trials.project)?;
    let is_final = decide::is_final_close(&trials.project, &context, trials.focus()?, &trials.survey)?;
    let kind = if is_final { CloseKind::Final } else { CloseKind::Attempt };

    let mut proven = gather_evidence(&mut trials)?;
    let mut edited = compare_if_due(&mut trials)?;
    if deserves_another_try(&edited, BeforeChecks::Nothing, 1) {
        proven = Outcome::said(proven.message).then(gather_evidence(&mut trials)?);
        edited = compare_if_due(&mut trials)?;
    }
    if !edited.is_empty() {
        proven.problems.push(void_problem(&edited));
    }
    match review_and_record(&mut trials, kind, note) {
        Ok(closed) => {
            if kind == CloseKind::Final {
                session.repo().forget_start(&task);
            }
            let outcome = Outcome { summary: closed.summary.clone(), ..Outcome::said(proven.message).then(closed) };
            let Some(feature) = task.feature() else { return Ok(outcome) };
            then_ship(session, &feature, Some(&task), outcome)
        }
        Err(Error::Refused(problems)) if problems.iter().all(|problem| problem.code != Code::NoActiveTask) => {
            let state = session.store.load()?.state(&task);
            Ok(proven.then(not_closed(&task, state).with_problems(problems)))
        }
        Err(other) => Err(other),
    }
}

fn gather_evidence(trials: &mut Trials) -> Result<Outcome> {
    let void_runs = trials.run_what_a_close_needs()?;
    let mut proven = Outcome::default().with_problems(void_runs).then(mend(trials)?);
    proven.problems.extend(replay(trials, |_| true)?);
    Ok(proven)
}

/// Returns the files whose change voided the comparison.
fn compare_if_due(trials: &mut Trials) -> Result<Vec<RepoPath>> {
    if !decide::is_comparison_due(&trials.project, trials.focus()?, &trials.survey) {
        return Ok(vec![]);
    }
    compare(trials, Extent::AsConfigured)
}

fn review_and_record(trials: &mut Trials, kind: CloseKind, note: Option<&str>) -> Result<Outcome> {
    if kind == CloseKind::Final {
        review_task(trials, Reviewers::Due)?;
    }
    let session = trials.session;
    let mut summary = None;
    let closed = session.transact(|project, context| {
        let focus = require_focus_on(project, &trials.task)?;
        let has_another_acted = project.journal != trials.project.journal;
        let mut tree = if has_another_acted {
            trials.tree.scan_again(project)?
        } else {
            trials.tree.scan_again_after_runs(project)?
        };
        let survey = survey::take(&mut tree, project)?;
        let mut problems = decide::problems_for_closer(project, context, focus, &survey);
        if kind == CloseKind::Final {
            problems.extend(finding_problems(project, &[Subject::from(&trials.task)], |finding| Some(finding.line)));
        }
        Refusal::unless_empty(problems)?;
        let changes = record::keep_all(&mut tree, &survey)?;
        let decision = decide::close(project, context, focus, &survey, changes, note)?;
        summary = decision.receipt().map(|receipt| Review::of_receipt(receipt).to_text());
        Ok(decision)
    })?;
    Ok(Outcome { summary, ..closed })
}

fn not_closed(task: &TaskId, state: State) -> Outcome {
    if state == State::Review {
        Outcome::said(format!("Task {task} is in review, and not closed."))
    } else {
        Outcome::said(format!("Task {task} is not closed."))
    }
}
