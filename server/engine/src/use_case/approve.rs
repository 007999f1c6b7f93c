//! Approving, and the amendments that Ambit writes itself.

use super::{Outcome, Session};
use crate::error::Result;
use crate::git::Repo;
use crate::store::Writes;
use crate::use_case::draft::typed_patterns;
use crate::use_case::draft::typed_test;
use crate::use_case::feature::reject_feature;
use crate::use_case::run::judge_requests;
use ambit_core::authored::task_file::{TaskFile, with_file_added, with_test_as_proof};
use ambit_core::basics::id::TaskId;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::text::shell_word;
use ambit_core::decide::{self, Decision, Rejected};
use ambit_core::problem::Refusal;
use ambit_core::status::next_step::require_focus;

pub fn approve(session: &Session, target: Option<&str>) -> Result<Outcome> {
    session.transact(|project, context| Ok(decide::approve(project, context, target.map(decide::approval_target))?))
}

pub fn request(session: &Session, typed: &[String], note: &str) -> Result<Outcome> {
    let patterns = typed_patterns(session, typed)?;
    let asked = session.transact(|project, context| Ok(decide::request(project, context, &patterns, note)?))?;
    let judged = judge_requests(session)?;
    let project = session.store.load()?;
    let waiting = decide::describe_requests(require_focus(&project, None)?);
    Ok(if judged.message.is_empty() { asked } else { judged.then(Outcome::said(waiting)) })
}

/// `typed` names a feature at its gate, a task's draft, or the paths of scope requests. With
/// nothing named, it is whichever of those awaits an answer.
pub fn reject(session: &Session, typed: &[String], note: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let target = if let [only] = typed { Some(TypedName::new(only)) } else { None };
    match decide::rejected(&project, target.as_ref(), typed.is_empty()) {
        Rejected::Feature(feature) => reject_feature(session, feature, note),
        Rejected::Attempt(task) => {
            session.transact(|project, context| Ok(decide::reject_attempt(project, context, &task, note)?))
        }
        Rejected::Requests => {
            let patterns = typed_patterns(session, typed)?;
            session.transact(|project, context| Ok(decide::reject_requests(project, context, &patterns, note)?))
        }
    }
}

/// Writes a test into a task's file as the proof of a criterion.
pub fn prove(session: &Session, task: Option<&TypedName>, criterion: &str, test: &str) -> Result<Outcome> {
    let test = typed_test(session, test)?;
    session.transact_writing(|project, context, writes| {
        let task = task
            .map_or_else(|| require_focus(project, None).map(|focus| focus.id.clone()), |task| project.resolve(task))?;
        let mut decision = Decision::default();
        writes.edit(session.repo(), &task.file(), |saved| {
            let edited = with_test_as_proof(&task, saved, criterion, &test).ok_or_else(|| {
                Refusal::request(
                    format!("Ambit can't add a proof to {criterion} in {} as it is now written.", task.file()),
                    format!("Write `- test: {test}` under it."),
                )
            })?;
            decision = decide::amend(project, context, &task, TaskFile::parse(&task, &edited).contract)?;
            Ok(edited)
        })?;
        Ok(decision)
    })
}

/// Adds to the approved scope, and writes the same into the task's file.
pub fn allow(session: &Session, typed: &[String]) -> Result<Outcome> {
    let patterns = typed_patterns(session, typed)?;
    session.transact_writing(|project, context, writes| {
        let decision = decide::allow(project, context, &patterns)?;
        if !decision.events.is_empty() {
            add_to_task_file(session.repo(), require_focus(project, None)?.id, &patterns, writes)?;
        }
        Ok(decision)
    })
}

pub(super) fn add_to_task_file(repo: &Repo, task: &TaskId, patterns: &[String], writes: &mut Writes) -> Result<()> {
    let add = |saved: &str| {
        let edited = patterns.iter().try_fold(saved.to_owned(), |text, pattern| with_file_added(task, &text, pattern));
        let message = format!("Ambit can't add to `files` in {} as it is now written.", task.file());
        let hint = format!("Fix the file, or add the path by hand and run `ambit approve {}`.", shell_word(task));
        Ok(edited.ok_or_else(|| Refusal::request(message, hint))?)
    };
    writes.edit(repo, &task.file(), add).map(drop)
}
