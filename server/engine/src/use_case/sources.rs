//! Reads the item or the issue that a task is made from, and sets the marks that follow from a decision.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::process::Job;
use crate::runner::is_on_path;
use crate::store::Writes;
use ambit_core::authored::task_list::github::Issue;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::text::tail;
use ambit_core::decide::sourced_draft::{SourcedDraft, typed_item};
use ambit_core::decide::ticks::{DueMark, overdue_tick};
use ambit_core::decide::{Decision, RequestContext};
use ambit_core::project::Project;
use ambit_core::project::source::{ListedItem, split_address};

const GH_TIMEOUT_SECONDS: u64 = 60;

/// `typed` is what `--source` was given.
pub(super) fn read_source(session: &Session, project: &Project, typed: &str) -> Result<SourcedDraft> {
    if let Some(reference) = Issue::reference(typed) {
        let issue = fetch_issue(session, reference)?;
        return Ok(SourcedDraft::of_issue(project, &issue, &session.repo().all_files()?)?);
    }
    let (path, fragment) = split_address(typed.trim());
    let mut path_meant = session.path(path)?;
    if project.lists.get(&path_meant).is_none()
        && let Ok(from_root) = session.repo().typed_path(&Default::default(), path)
    {
        // Ambit prints addresses from the root, wherever it is run.
        path_meant = from_root;
    }
    read_item(session.repo(), project, &typed_item(project, typed, &path_meant, fragment)?)
}

pub(super) fn read_item(repo: &Repo, project: &Project, item: &ListedItem) -> Result<SourcedDraft> {
    Ok(SourcedDraft::of_item(project, item, repo, &repo.all_files()?)?)
}

/// Adds what its item says to a draft that names only the item's address.
pub(super) fn complete_source(session: &Session, project: &Project, task: &TaskId) -> Result<()> {
    if project.source_of(task).is_none_or(|source| source.text.is_some()) {
        return Ok(());
    }
    session.transact_writing(|project, _, writes| {
        let complete = |saved: &str| Ok(project.with_source_text(task, saved).unwrap_or_else(|| saved.to_owned()));
        writes.edit(session.repo(), &task.file(), complete)?;
        Ok(Decision::default())
    })?;
    Ok(())
}

/// Ticks the item of a task that is done already.
pub(super) fn tick_overdue(session: &Session, task: &TaskId) -> Result<Outcome> {
    session.transact_writing(|project, context, writes| {
        let mut decision = Decision::said(project.describe_state(task));
        set_marks(session.repo(), project, context, overdue_tick(project, task), writes, &mut decision)?;
        Ok(decision)
    })
}

pub(super) fn set_marks(
    repo: &Repo,
    project: &Project,
    context: &RequestContext,
    marks: impl IntoIterator<Item = DueMark>,
    writes: &mut Writes,
    decision: &mut Decision,
) -> Result<()> {
    for due in marks {
        if writes.edit(repo, &due.path, |text| Ok(due.set_in(project, text, context.at)))?.is_some() {
            decision.message += &format!("\n{}", due.message);
        }
    }
    Ok(())
}

fn fetch_issue(session: &Session, reference: &str) -> Result<Issue> {
    if !is_on_path("gh") {
        return Err(Error::failed("Ambit reads an issue with gh, which is not installed.", "Install GitHub's `gh`."));
    }
    let mut job = Job::new("gh", session.repo().root().to_owned(), GH_TIMEOUT_SECONDS);
    job.args = ["issue", "view", reference, "--json", Issue::FIELDS].map(str::to_owned).into();
    job.env.extend([("GH_PROMPT_DISABLED", Some("1".into())), ("GH_FORCE_TTY", None), ("CLICOLOR_FORCE", None)]);
    let ran = job.run(&session.cancel)?;
    if ran.has_passed()
        && let Some(issue) = Issue::in_output(&ran.output)
    {
        return Ok(issue);
    }
    let cause = if ran.output.trim().is_empty() { ran.result().message } else { tail(&ran.output) };
    Err(Error::failed(format!("gh could not read that issue:\n{cause}"), "Fix that, and run this again."))
}
