//! Approving and rejecting, and the amendments that Ambit writes itself.

use super::inbox::session_where_awaited;
use super::phase::reject_feature;
use super::{Outcome, Session, typed};
use crate::error::Result;
use crate::git::Repo;
use crate::store::Writes;
use ambit_core::authored::task_file::{TaskFile, with_file_added, with_test_as_proof};
use ambit_core::basics::id::{TaskId, TypedName};
use ambit_core::basics::text::shell_word;
use ambit_core::decide::{self, Decision, Rejected};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::status::next_step::require_in_hand;

pub fn approve(session: &Session, target: Option<&str>) -> Result<Outcome> {
    let session = &session_where_awaited(session, target.unwrap_or_default())?;
    session.transact_writing(|project, context, writes| {
        let project = &with_source_followed(session.repo(), project, target, writes)?;
        let mut decision = decide::approve(project, context, target.map(decide::approval_target))?;
        let is_config_new = project.approved_config().is_none_or(|approved| !approved.matches_file);
        if is_config_new
            && let Some(config) = &project.config_file.config
            && !config.limits.never.is_empty()
        {
            let files = Vec::from_iter(session.repo().all_files()?);
            decision.message =
                format!("{}\n{}", decision.message, config.limits.describe_unmatched(&files)).trim_end().to_owned();
        }
        Ok(decision)
    })
}

/// `words` name a feature that awaits sign-off, a task with an attempt, or the paths of scope requests. With
/// nothing named, it is whichever of those awaits an answer.
pub fn reject(session: &Session, words: &[String], note: Option<&str>) -> Result<Outcome> {
    let session = &session_where_awaited(session, &words.join(" "))?;
    let project = session.store.load()?;
    match decide::what_to_reject(&project, words) {
        Rejected::Feature(feature) => reject_feature(session, feature, note),
        Rejected::Attempt(task) => {
            session.transact(|project, context| Ok(decide::reject_attempt(project, context, &task, note)?))
        }
        Rejected::Requests => reject_requests(session, None, words, note),
    }
}

/// Rejects the requests of `task` for `paths`, or with none, all of them. The task may be paused.
pub fn reject_requests(
    session: &Session,
    task: Option<&TypedName>,
    paths: &[String],
    note: Option<&str>,
) -> Result<Outcome> {
    let session = &session_of_task(session, task, paths)?;
    let patterns = typed::patterns(session, paths)?;
    session.transact(|project, context| {
        Ok(decide::reject_requests(context, require_in_hand(project, task)?, &patterns, note)?)
    })
}

/// Writes a test into a task's file as the proof of a criterion.
pub fn prove(session: &Session, task: Option<&TypedName>, criterion: &str, test: &str) -> Result<Outcome> {
    let test = typed::test(session, test)?;
    session.transact_writing(|project, context, writes| {
        let task = typed::task_or_focus(project, task)?;
        let mut decision = Decision::default();
        writes.edit(session.repo(), &task.file(), |saved| {
            let Some(edited) = with_test_as_proof(&task, saved, criterion, &test) else {
                let message =
                    format!("Ambit can't add a proof to {criterion} in {} as it is now written.", task.file());
                return Err(Refusal::request(message, format!("Write `- test: {test}` under it.")).into());
            };
            decision = decide::amend(project, context, &task, TaskFile::parse(&task, &edited).contract)?;
            Ok(edited)
        })?;
        Ok(decision)
    })
}

/// Adds to the approved scope, and writes the same into the task's file. A `task` that is named may be paused.
pub fn allow(session: &Session, task: Option<&TypedName>, paths: &[String]) -> Result<Outcome> {
    let session = &session_of_task(session, task, paths)?;
    let patterns = typed::patterns(session, paths)?;
    session.transact_writing(|project, context, writes| {
        let in_hand = require_in_hand(project, task)?;
        let decision = decide::allow(project, context, in_hand, &patterns)?;
        if !decision.events.is_empty() {
            add_to_task_file(session.repo(), in_hand.id, &patterns, writes)?;
        }
        Ok(decision)
    })
}

/// To approve a task by name is also to approve what has become of its item, so its file is brought up to date.
fn with_source_followed(repo: &Repo, project: &Project, target: Option<&str>, writes: &mut Writes) -> Result<Project> {
    let mut followed = project.clone();
    let Some(task) = target.and_then(|typed| project.named_task(&TypedName::new(typed))) else { return Ok(followed) };
    if project.source_of(&task).is_none() {
        return Ok(followed);
    }
    writes.edit(repo, &task.file(), |saved| {
        let Some(edited) = project.with_source_as_it_is(&task, saved) else { return Ok(saved.to_owned()) };
        followed.overlay(&task.file(), &edited);
        Ok(edited)
    })?;
    Ok(followed)
}

/// Where the task is in hand here, the paths are meant for it, whoever else has asked for them.
fn session_of_task<'a>(session: &Session<'a>, task: Option<&TypedName>, paths: &[String]) -> Result<Session<'a>> {
    let is_here = require_in_hand(&session.store.load()?, task).is_ok();
    session_where_awaited(session, &if is_here { String::new() } else { paths.join(" ") })
}

pub(super) fn add_to_task_file(repo: &Repo, task: &TaskId, patterns: &[String], writes: &mut Writes) -> Result<()> {
    writes.edit(repo, &task.file(), |saved| with_files_added(task, saved, patterns))?;
    Ok(())
}

fn with_files_added(task: &TaskId, saved: &str, patterns: &[String]) -> Result<String> {
    let mut text = saved.to_owned();
    for pattern in patterns {
        let Some(edited) = with_file_added(task, &text, pattern) else {
            let message = format!("Ambit can't add to `files` in {} as it is now written.", task.file());
            let hint = format!("Fix the file, or add the path by hand and run `ambit approve {}`.", shell_word(task));
            return Err(Refusal::request(message, hint).into());
        };
        text = edited;
    }
    Ok(text)
}
