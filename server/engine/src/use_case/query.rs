//! Use cases that change nothing.

use super::Session;
use crate::error::Result;
use crate::store::Store;
use crate::store::{all_lines, remembered_list};
use crate::tree::WorkTree;
use ambit_core::agent;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::decide;
use ambit_core::project::{Listing, Project};
use ambit_core::status::Status;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::subject::Subject;
use ambit_core::view::timeline::{Moment, timeline};
use ambit_core::view::trace::{Trace, trace};

pub fn status(store: &Store) -> Result<(Project, Status)> {
    let (project, mut tree) = WorkTree::load_and_scan(store)?;
    let status = Status::of(&project, &tree.survey(&project)?);
    Ok((project, status))
}

/// What a file is measured against: its base, or for a task or the config, its approved text.
pub fn base_text(session: &Session, typed: &str) -> Result<(RepoPath, String)> {
    let (project, path) = (session.store.load()?, session.repo().typed_path(&session.folder, typed)?);
    if path.is_ambit_file() {
        let text = project.approved_text(&path).ok().or_else(|| session.repo().text(&path));
        return Ok((path, text.unwrap_or_default()));
    }
    let mut tree = WorkTree::open(session.repo(), &project, project.baseline())?;
    let bytes = tree.in_base(&path)?.and_then(|entry| tree.objects.of_file(&path).read(&entry.id));
    Ok((path, text::decode(&bytes.unwrap_or_default())))
}

/// It refuses where `start` would.
pub fn brief(session: &Session, task: Option<&TypedName>) -> Result<String> {
    let (project, mut tree) = WorkTree::load_and_scan(&session.store)?;
    let only_feature = || project.require_feature(None).ok().filter(|_| project.ready().is_empty());
    if let Some(feature) = task.map_or_else(only_feature, |typed| project.named_feature(typed)) {
        return Ok(agent::feature_brief(feature, session.repo()));
    }
    let task = decide::start(&project, &session.context(&project)?, task)?.task;
    Ok(agent::brief(&project, session.repo(), &task, &tree.survey(&project)?))
}

pub fn list_tasks(store: &Store) -> Result<Listing> {
    let repo = store.repo();
    remembered_list(repo, || store.load())
}

/// What happened to one task or feature, or to all.
pub fn history(store: &Store, target: Option<&TypedName>) -> Result<Vec<Moment>> {
    let repo = store.repo();
    let project = store.load()?;
    let feature = target.and_then(|typed| project.named_feature(typed)).map(|it| it.id);
    let task = target.filter(|_| feature.is_none()).map(|task| project.resolve(task)).transpose()?.map(Subject::from);
    let mut moments = timeline(&all_lines(repo)?, &project.ledger);
    moments.retain(|it| (task.is_none() || it.task == task) && (feature.is_none() || it.feature.as_ref() == feature));
    Ok(moments)
}

pub fn trace_requirements(session: &Session, target: Option<&str>) -> Result<Vec<Trace>> {
    let (project, status) = status(&session.store)?;
    let target = target.map(|typed| (typed, session.repo().typed_path(&session.folder, typed).ok()));
    Ok(trace(&project, status.task.as_ref(), target)?)
}
