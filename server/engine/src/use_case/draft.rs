//! Drafting a task.

use super::session::write_new;
use super::sources::{read_item, read_source};
use super::start::{start, start_in};
use super::{Outcome, Session, typed};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::tree::{WorkTree, baseline};
use ambit_core::authored::task_file;
use ambit_core::basics::contract::{Contract, TaskSource, TestRef};
use ambit_core::basics::id::{TaskId, TypedName};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::draft::{self, GivenProofs};
use ambit_core::decide::sourced_draft::{SourcedDraft, item_as_shown};
use ambit_core::project::Project;
use ambit_core::project::source::ListedItem;

/// Paths and tests are as the user typed them.
#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub title: String,
    /// The item or the issue to make it from.
    pub source: Option<String>,
    pub id: Option<String>,
    pub files: Vec<String>,
    /// Whether to declare the files that have changed already.
    pub changed: bool,
    pub tests: Vec<String>,
    pub keeps: Vec<String>,
    pub runs: Vec<String>,
    pub manual: Vec<String>,
    pub blocked_by: Vec<String>,
    pub feature: Option<String>,
    pub requirements: Vec<String>,
    pub start: bool,
    pub from: Option<String>,
}

pub fn new_task(session: &Session, new: &NewTask) -> Result<Outcome> {
    let project = session.store.load()?;
    let sourced = new.source.as_ref().map(|typed| read_source(session, &project, typed)).transpose()?;
    draft_and_start(session, &project, new, sourced)
}

/// Starts a task, or makes one of the open item that has this name.
pub fn start_task_or_item(session: &Session, name: Option<&TypedName>, from: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    match name.and_then(|name| project.named_item(name)) {
        Some(item) => draft_item(session, &project, &item, from),
        None => start_in(session, project, name, from),
    }
}

/// Makes a task of the item that an editor showed, wherever that is by now.
pub fn start_item(session: &Session, shown: &TaskSource) -> Result<Outcome> {
    let project = session.store.load()?;
    draft_item(session, &project, &item_as_shown(&project, shown)?, None)
}

fn draft_item(session: &Session, project: &Project, item: &ListedItem, from: Option<&str>) -> Result<Outcome> {
    let sourced = read_item(session.repo(), project, item)?;
    let start = sourced.may_start_at_once(&session.context(project)?);
    draft_and_start(
        session,
        project,
        &NewTask { start, from: from.map(str::to_owned), ..NewTask::default() },
        Some(sourced),
    )
}

fn draft_and_start(
    session: &Session,
    project: &Project,
    new: &NewTask,
    sourced: Option<SourcedDraft>,
) -> Result<Outcome> {
    let title = match &sourced {
        Some(sourced) if new.title.trim().is_empty() => &sourced.title,
        _ => &new.title,
    };
    let id = match &sourced {
        Some(sourced) if new.id.is_none() => draft::available_id(project, sourced.id.clone(), new.feature.as_deref())?,
        _ => draft::new_id(project, title, new.id.as_deref(), new.feature.as_deref())?,
    };
    let contract = drafted_contract(session, project, &id, title, new, sourced.as_ref())?;
    let path = id.file();
    let description = sourced.as_ref().map_or("", |sourced| &sourced.description);
    let written =
        write_new(&session.store, [(path.clone(), task_file::render_described(title, description, &contract))])?;
    if written.is_empty() {
        return Err(draft::id_taken(project, &id).into());
    }

    let mut drafted = Outcome::said(format!("Drafted {path}.")).with_file(path);
    drafted.message.extend(sourced.iter().flat_map(|sourced| &sourced.remarks).map(|remark| format!("\n{remark}")));
    if !new.start {
        if let Some(next) = draft::next_step(project, &id, &contract) {
            drafted.message += &format!("\n{next}");
        }
        return Ok(drafted);
    }
    match start(session, Some(&TypedName::from(&id)), new.from.as_deref()) {
        Ok(started) => Ok(drafted.then(started)),
        Err(Error::Refused(problems)) => {
            drafted.message += &format!(" It has not started; `ambit start {id}` tries again.");
            Ok(drafted.with_problems(problems))
        }
        Err(failure) => Err(failure),
    }
}

fn drafted_contract(
    session: &Session,
    project: &Project,
    id: &TaskId,
    title: &str,
    new: &NewTask,
    sourced: Option<&SourcedDraft>,
) -> Result<Contract> {
    let mut contract = Contract::default();
    contract.files.extend(typed::patterns(session, &new.files)?);
    for other in &new.blocked_by {
        contract.blocked_by.insert(draft::dependency(project, id, other)?);
    }
    for requirement in &new.requirements {
        contract.requirements.insert(typed::requirement(session, requirement)?);
    }
    contract.criteria = draft::criteria(title, given_proofs(session, new)?);
    if let Some(sourced) = sourced {
        sourced.add_to(&mut contract);
    }
    let changed =
        if new.changed { Some(unowned_files(session.repo(), project, id, new.from.as_deref())?) } else { None };
    draft::widen_scope(project, &mut contract, changed)?;
    Ok(contract)
}

fn given_proofs(session: &Session, new: &NewTask) -> Result<GivenProofs> {
    let tests = typed_tests(session, &new.tests)?;
    let mut runs = vec![];
    for command in &new.runs {
        runs.push(draft::run_command(command)?);
    }
    let keeps = typed_tests(session, &new.keeps)?;
    Ok(GivenProofs { tests, runs, keeps, manual: new.manual.clone() })
}

fn typed_tests(session: &Session, tests: &[String]) -> Result<Vec<TestRef>> {
    tests.iter().map(|test| typed::test(session, test)).collect()
}

fn unowned_files(repo: &Repo, project: &Project, task: &TaskId, from: Option<&str>) -> Result<Vec<RepoPath>> {
    let from = typed::from_flag(repo, from)?;
    let mut tree = WorkTree::scan_against_head(repo, project)?;
    Ok(baseline::unowned_changes(&mut tree, project, task, from.as_ref())?.into_keys().collect())
}
