//! Taking the focus.

use super::{Outcome, Session};
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::tree::WorkTree;
use crate::use_case::publish::enter_branch;
use crate::use_case::publish::fetch_for;
use ambit_core::authored::scope_pattern::absent_paths;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{list, shell_word};
use ambit_core::decide::{self, Beginning, Decision, Origin, RequestContext};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;

/// With `from`, changes inside the scope that were committed since that ref are the task's too.
pub fn start(session: &Session, task: Option<&TypedName>, from: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let named = task.and_then(|typed| project.feature_of(&project.resolve(typed).ok()?));
    let fetched = fetch_for(session, named.filter(|_| project.focus().is_none()))?;
    Ok(fetched.then(take_focus(session, task, from, decide::start)?))
}

pub fn reopen(session: &Session, task: &TypedName, from: Option<&str>) -> Result<Outcome> {
    take_focus(session, Some(task), from, |project, context, named| {
        decide::reopen(project, context, named.unwrap_or(task))
    })
}

/// A task with a branch is decided on twice: before HEAD is moved, and on that branch.
fn take_focus(
    session: &Session,
    task: Option<&TypedName>,
    from: Option<&str>,
    decide: impl for<'a> Fn(&'a Project, &RequestContext, Option<&TypedName>) -> std::result::Result<Beginning<'a>, Refusal>,
) -> Result<Outcome> {
    let project = session.store.load()?;
    let task = decide(&project, &session.context(&project)?, task)?.task;
    let is_settled = project.focus().is_some() || session.repo().head()?.operation.is_some();
    let entered = if is_settled { Outcome::default() } else { enter_branch(session, &project, &task)? };
    if !entered.problems.is_empty() {
        return Ok(entered);
    }
    let audit = project.feature_of(&task).and_then(|feature| feature.record?.audit.as_ref());
    let orphans_since = audit.filter(|it| {
        it.adopter.as_ref() == Some(&task) && project.last_work(&task).is_none() && project.focus().is_none()
    });
    let from = from.or(orphans_since.and_then(|it| Some(it.base.as_ref()?.as_str())));
    Ok(entered.then(session.transact(|project, context| {
        begin(session.repo(), project, context, decide(project, context, Some(&TypedName::from(&task)))?, from)
    })?))
}

fn begin(
    repo: &Repo,
    project: &Project,
    context: &RequestContext,
    beginning: Beginning,
    from: Option<&str>,
) -> Result<Decision> {
    if let Some(operation) = repo.head()?.operation {
        return Err(Refusal::request(
            format!("A {operation} is under way."),
            "Finish or abort it, then start the task.",
        )
        .into());
    }
    let task = &beginning.task;
    let (baseline, adopted) = match beginning.origin {
        Origin::Here(work) if WorkTree::open(repo, project, Some(work.baseline.clone()))?.has_lost_base() => {
            let command = format!("start {} --from REF", shell_word(task));
            let Some(from) = adoption_start(repo, from)? else {
                let message =
                    format!("Git lacks the commit that task {task} started from, as after history is rewritten.");
                let hint = format!("Have a person run `ambit {command}`, with the last commit before the task's work.");
                return Err(Refusal::request(message, hint).into());
            };
            context.needs_person("give a task a new base", &command)?;
            WorkTree::scan_against(repo, project, None)?.take_baseline(project, &beginning, Some(&from), None)?
        }
        Origin::Here(_) if from.is_some() => {
            return Err(Refusal::request(format!("Task {task} has its base already."), "Leave out `--from`.").into());
        }
        Origin::Here(work) => {
            let was_paused = project.journal.focus.as_ref() != Some(task);
            let baseline = WorkTree::resume(repo, project, task, &work.baseline, was_paused)?;
            if !was_paused && baseline == *work.baseline {
                return Ok(Decision { events: vec![], message: format!("Task {task} has the focus already.") });
            }
            (baseline, vec![])
        }
        Origin::New | Origin::Ledger(_) => {
            let earlier = if let Origin::Ledger(work) = beginning.origin { Some(work) } else { None };
            let from = adoption_start(repo, from)?;
            WorkTree::scan_against(repo, project, None)?.take_baseline(project, &beginning, from.as_ref(), earlier)?
        }
    };
    let has_new_start = !matches!(beginning.origin, Origin::Here(work) if work.baseline.commit == baseline.commit);
    if has_new_start && let Some(commit) = &baseline.commit {
        repo.keep_start(task, commit)?;
    }
    let names_in =
        |folder: &RepoPath| disk::children(&repo.file(folder)).into_iter().map(|(name, _)| name.to_string()).collect();
    let is_new = matches!(beginning.origin, Origin::New);
    let absent =
        project.contract(task).filter(|_| is_new).map(|it| absent_paths(&it.files, names_in)).unwrap_or_default();
    let mut decision = beginning.decision(context, baseline, &adopted);
    if !absent.is_empty() {
        decision.message += &format!("\nNot there yet: {}.", list(absent));
    }
    Ok(decision)
}

/// Where HEAD's history left that of `from`.
pub(super) fn adoption_start(repo: &Repo, from: Option<&str>) -> Result<Option<ObjectId>> {
    let Some(name) = from else { return Ok(None) };
    let bases = match (repo.resolve_commit(name)?, repo.head()?.commit) {
        (Some(commit), Some(head)) => repo.merge_bases(&head, &[commit])?,
        _ => vec![],
    };
    let unknown = || {
        Refusal::request(
            format!("`{name}` is not a commit that shares history with HEAD."),
            "Give a branch or a commit, such as `main`.",
        )
    };
    Ok(Some(bases.into_iter().next().ok_or_else(unknown)?))
}
