//! Taking the focus.

use super::branches::{enter_branch, fetch_for};
use super::sources::complete_source;
use super::{Outcome, Session, typed};
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::tree::baseline::{self, NewBaseline};
use crate::tree::resume;
use ambit_core::basics::id::{ObjectId, TypedName};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::{self, Beginning, Decision, Origin, RequestContext, starting_point};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::stored::journal::Work;

/// The core's decision on whether a task may take the focus.
type Decided<'a> = std::result::Result<Beginning<'a>, Refusal>;

/// With `from`, changes inside the scope that were committed since that ref are the task's too.
pub fn start(session: &Session, task: Option<&TypedName>, from: Option<&str>) -> Result<Outcome> {
    start_in(session, session.store.load()?, task, from)
}

/// The same, for a project that was just loaded.
pub(super) fn start_in(
    session: &Session,
    mut project: Project,
    task: Option<&TypedName>,
    from: Option<&str>,
) -> Result<Outcome> {
    let feature = starting_point::feature_to_fetch(&project, task);
    let may_fetch = feature.is_some();
    let fetched = fetch_for(session, feature)?;
    if may_fetch {
        project = session.store.load()?;
    }
    Ok(fetched.then(take_focus(session, &project, task, from, decide::start)?))
}

pub fn reopen(session: &Session, task: &TypedName, from: Option<&str>) -> Result<Outcome> {
    take_focus(session, &session.store.load()?, Some(task), from, |project, context, named| {
        decide::reopen(project, context, named.unwrap_or(task))
    })
}

/// A task with a branch is decided on twice: before HEAD is moved, and on that branch.
fn take_focus(
    session: &Session,
    project: &Project,
    task: Option<&TypedName>,
    from: Option<&str>,
    decide: impl for<'a> Fn(&'a Project, &RequestContext, Option<&TypedName>) -> Decided<'a>,
) -> Result<Outcome> {
    let task = decide(project, &session.context(project)?, task)?.task;
    complete_source(session, project, &task)?;
    let must_stay_here = project.focus().is_some() || session.repo().operation().is_some();
    let entered = if must_stay_here { Outcome::default() } else { enter_branch(session, project, &task)? };
    if !entered.problems.is_empty() {
        return Ok(entered);
    }
    let from = from.or(starting_point::implied_from(project, &task).map(ObjectId::as_str));
    let started = session.transact(|project, context| {
        let beginning = decide(project, context, Some(&TypedName::from(&task)))?;
        begin(session.repo(), project, context, beginning, from)
    })?;
    Ok(entered.then(started))
}

fn begin(
    repo: &Repo,
    project: &Project,
    context: &RequestContext,
    beginning: Beginning,
    from: Option<&str>,
) -> Result<Decision> {
    decide::require_no_operation(repo.operation(), "Finish or abort it, then start the task.")?;
    let task = &beginning.task;
    let take_baseline =
        |earlier| baseline::take(repo, project, &beginning, typed::from_flag(repo, from)?.as_ref(), earlier);
    let NewBaseline { baseline, adopted } = match beginning.origin {
        Origin::New => take_baseline(None)?,
        Origin::Ledger(handoff) if from.is_none() => {
            let from = resume::base_after_conflict(repo, project, task)?;
            baseline::take(repo, project, &beginning, from.as_ref(), Some(handoff))?
        }
        Origin::Ledger(handoff) => take_baseline(Some(handoff))?,
        Origin::Here(work) => match resumed_baseline(repo, project, context, &beginning, work, from)? {
            Some(resumed) => resumed,
            None => return Ok(Decision::said(format!("Task {task} has the focus already."))),
        },
    };
    if let Some(commit) = starting_point::new_start(&beginning, &baseline) {
        repo.keep_start(task, commit)?;
    }
    let absent_files = starting_point::absent_files_line(project, &beginning, |folder| names_in(repo, folder));
    let mut decision = beginning.decision(context, baseline, &adopted);
    decision.message += &absent_files;
    Ok(decision)
}

/// The baseline for going on with `work`, unless the task has the focus and that very baseline already.
fn resumed_baseline(
    repo: &Repo,
    project: &Project,
    context: &RequestContext,
    beginning: &Beginning,
    work: &Work,
    from: Option<&str>,
) -> Result<Option<NewBaseline>> {
    let task = &beginning.task;
    let Some(baseline) = resume::where_head_is(repo, project, &work.baseline)? else {
        let from = starting_point::replace_lost_base(context, task, typed::from_flag(repo, from)?)?;
        return baseline::take(repo, project, beginning, Some(&from), None).map(Some);
    };
    starting_point::refuse_second_base(task, from)?;
    if project.journal.focus.as_ref() != Some(task) {
        let baseline = resume::after_pause(repo, project, task, baseline)?;
        return Ok(Some(NewBaseline { baseline, adopted: vec![] }));
    }
    if baseline == *work.baseline {
        return Ok(None);
    }
    Ok(Some(NewBaseline { baseline, adopted: vec![] }))
}

fn names_in(repo: &Repo, folder: &RepoPath) -> Vec<String> {
    disk::children(&repo.file(folder)).into_iter().map(|(name, _)| name.to_string()).collect()
}
