//! Use cases that change nothing.

use super::Session;
use crate::error::Result;
use crate::store::{Store, all_lines};
use crate::tree::{WorkTree, survey};
use ambit_core::basics::files::Files;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::project::feature::Feature;
use ambit_core::project::{Listing, Project};
use ambit_core::status::Status;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::subject::Subject;
use ambit_core::view::timeline::{Moment, timeline};
use ambit_core::view::trace::{Trace, all_traces, traces_to};
use ambit_core::{agent, decide};

pub fn status(store: &Store) -> Result<(Project, Status)> {
    let (project, mut tree) = WorkTree::load_and_scan(store)?;
    let status = Status::of(&project, &survey::take(&mut tree, &project)?);
    Ok((project, status))
}

/// What a file is measured against: its base, or for a task or the config, its approved text.
pub fn base_text(session: &Session, typed: &str) -> Result<(RepoPath, String)> {
    let project = session.store.load()?;
    let path = session.path(typed)?;
    if path.is_ambit_file() {
        let text = project.approved_text(&path).ok().or_else(|| session.repo().text(&path));
        return Ok((path, text.unwrap_or_default()));
    }
    let mut tree = WorkTree::open(session.repo(), &project, project.baseline())?;
    let bytes = tree.in_base(&path)?.and_then(|entry| tree.objects.of_file(&path).read(&entry.id));
    Ok((path, text::decode(&bytes.unwrap_or_default())))
}

/// What an agent needs to work on a task or a feature. For a task, it refuses where `start` would.
pub fn brief(session: &Session, target: Option<&TypedName>) -> Result<String> {
    let (project, mut tree) = WorkTree::load_and_scan(&session.store)?;
    if let Some(feature) = feature_to_brief(&project, target) {
        return Ok(agent::feature_brief(feature, session.repo()));
    }
    if let Some(brief) = agent::item_brief(&project, session.repo(), target) {
        return Ok(brief);
    }
    let task = decide::start(&project, &session.context(&project)?, target)?.task;
    Ok(agent::brief(&project, session.repo(), &task, &survey::take(&mut tree, &project)?))
}

pub fn list_tasks(store: &Store) -> Result<Listing> {
    Ok(store.load()?.listing())
}

/// What happened to one task or feature, or to all.
pub fn history(store: &Store, target: Option<&TypedName>) -> Result<Vec<Moment>> {
    let project = store.load()?;
    let moments = history_of(&project, store, target);
    discard(project);
    moments
}

/// The same, for a project that was just loaded from `store`.
pub fn history_of(project: &Project, store: &Store, target: Option<&TypedName>) -> Result<Vec<Moment>> {
    let lines = all_lines(store.repo())?;
    let Some(target) = target else { return Ok(timeline(&lines, &project.ledger, |_| true)) };
    let mut moments;
    if let Some(feature) = project.named_feature(target) {
        moments = timeline(&lines, &project.ledger, |card| feature.has_task(&card.task));
        moments.retain(|moment| moment.feature.as_ref() == Some(feature.id));
    } else {
        let task = project.resolve(target)?;
        moments = timeline(&lines, &project.ledger, |card| card.task == task);
        let subject = Some(Subject::from(task));
        moments.retain(|moment| moment.task == subject);
    }
    Ok(moments)
}

/// The last `count` things that happened, oldest first.
pub fn recent_history(store: &Store, count: usize) -> Result<Vec<Moment>> {
    let ledger = store.load()?.ledger;
    let mut moments = timeline(&all_lines(store.repo())?, &ledger, ledger.shelf.latest(count));
    Ok(moments.split_off(moments.len().saturating_sub(count)))
}

pub fn trace_requirements(session: &Session, target: Option<&str>) -> Result<Vec<Trace>> {
    let (project, status) = status(&session.store)?;
    let focus = status.task.as_ref();
    let traces = match target {
        Some(typed) => traces_to(&project, focus, typed, session.path(typed).ok())?,
        None => all_traces(&project, focus),
    };
    discard(project);
    Ok(traces)
}

/// Frees a project of which every record was read. For thousands of tasks that takes a while, so it is not awaited.
pub fn discard(project: Project) {
    rayon::spawn(move || drop(project));
}

/// With nothing named, a task that is ready comes before any feature.
fn feature_to_brief<'a>(project: &'a Project, target: Option<&TypedName>) -> Option<Feature<'a>> {
    if let Some(typed) = target {
        return project.named_feature(typed);
    }
    let obvious = project.require_feature(None).ok()?;
    if project.ready().is_empty() { Some(obvious) } else { None }
}
