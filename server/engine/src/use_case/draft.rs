//! Drafting a task.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::tree::WorkTree;
use crate::use_case::start::adoption_start;
use crate::use_case::start::start;
use ambit_core::authored::scope_pattern::{literal_pattern, normalise_pattern};
use ambit_core::authored::task_file;
use ambit_core::basics::contract::{Contract, Criterion, Proof, TestRef};
use ambit_core::basics::id::TaskId;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::squeeze;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::survey::scope::{Reach, Scope};
use serde::Deserialize;

/// Paths and tests are as the user typed them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NewTask {
    pub title: String,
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
    let id = TaskId::from_title(new.id.as_deref().unwrap_or(&new.title)).filter(|_| !new.title.trim().is_empty());
    let id = id.ok_or_else(|| {
        Refusal::request("A task needs a title with a letter or a digit in it.", "Run `ambit new \"Title\"`.")
    })?;
    let feature =
        new.feature.as_ref().map(|typed| project.require_feature(Some(&TypedName::new(typed)))).transpose()?;
    let id = feature.map_or(id.clone(), |feature| feature.id.task(id.as_str()));
    let path = id.file();
    if ["config", "kb"].contains(&id.as_str()) {
        let message = format!("`ambit approve {id}` has a meaning of its own, so no task can have that id.");
        return Err(Refusal::request(message, "Give the task another title or `--id`.").into());
    }
    let hint = match project.state(&id) {
        state if state.is_finished() => {
            format!("Give this one another title or `--id`. That one is {state}; `ambit reopen {id}` resumes it.")
        }
        _ => format!("Give this one another title or `--id`; or go on with that one, in {path}."),
    };
    let taken = || Refusal::request(format!("The id {id} is taken."), &hint);
    if project.exists(&id) || project.named_feature(&TypedName::from(&id)).is_some() {
        return Err(taken().into());
    }
    let contract = drafted_contract(session, &project, &id, new)?;
    session.write_new([(path.clone(), task_file::render(&new.title, &contract))])?.first().ok_or_else(taken)?;

    let mut outcome = Outcome { file: Some(path.clone()), ..Outcome::said(format!("Drafted {path}.")) };
    if feature.is_some_and(|it| it.plan().is_none()) && !new.start {
        return Ok(outcome);
    } else if !new.start {
        let is_complete = !contract.files.is_empty() && !contract.criteria.is_empty();
        outcome.message += &format!(
            "\n{} `ambit start {id}`.",
            if is_complete { "Next:" } else { "Fill in its files and criteria, then run" }
        );
        return Ok(outcome);
    }
    match start(session, Some(&TypedName::from(&id)), new.from.as_deref()) {
        Ok(started) => outcome = outcome.then(started),
        Err(Error::Refused(problems)) => {
            outcome.message += &format!(" It has not started; `ambit start {id}` tries again.");
            outcome.problems = problems;
        }
        Err(failed) => return Err(failed),
    }
    Ok(outcome)
}

fn drafted_contract(session: &Session, project: &Project, id: &TaskId, new: &NewTask) -> Result<Contract> {
    let mut contract =
        Contract { files: typed_patterns(session, &new.files)?.into_iter().collect(), ..Contract::default() };
    for typed in &new.blocked_by {
        let other = project.resolve(&TypedName::from(&project.dependency(id, &TaskId::new(typed))))?;
        contract.blocked_by.insert(if other.feature() == id.feature() { TaskId::new(other.name()) } else { other });
    }
    for typed in &new.requirements {
        let in_file = typed
            .rsplit_once('#')
            .map(|(file, id)| session.repo().typed_path(&session.folder, file).map(|path| format!("{path}#{id}")));
        contract.requirements.insert(in_file.transpose()?.unwrap_or_else(|| squeeze(typed)));
    }
    let mut criteria = vec![];
    for typed in &new.tests {
        let test = typed_test(session, typed)?;
        criteria.push((format!("{} passes", test.name), Proof::Test(test)));
    }
    for command in &new.runs {
        if command.contains('\n') || command.trim().is_empty() {
            return Err(Refusal::request(
                "A `run:` proof is one line.",
                "Put the commands in a script, and name that.",
            )
            .into());
        }
        criteria.push((format!("`{}` succeeds", squeeze(command)), Proof::Run(command.trim().to_owned())));
    }
    if let [(text, _)] = &mut criteria[..] {
        *text = new.title.clone();
    }
    for typed in &new.keeps {
        let test = typed_test(session, typed)?;
        criteria.push((format!("{} still passes", test.name), Proof::Keeps(test)));
    }
    criteria.extend(new.manual.iter().map(|text| (text.clone(), Proof::Manual)));
    let criterion = |((text, proof), number)| Criterion { id: format!("AC{number}"), text, proofs: [proof].into() };
    contract.criteria = criteria.into_iter().zip(1..).map(criterion).collect();

    // A `test:` usually has yet to be written, so its file is in scope.
    let tests: Vec<TestRef> =
        contract.proofs().filter(|proof| matches!(proof, Proof::Test(_))).filter_map(Proof::test).cloned().collect();
    let mut wanted: Vec<RepoPath> = tests.iter().map(|test| test.file.clone()).collect();
    if new.changed {
        let from = adoption_start(session.repo(), new.from.as_deref())?;
        let changed =
            WorkTree::scan_against(session.repo(), project, None)?.unowned_changes(project, id, from.as_ref())?;
        if changed.is_empty() && wanted.is_empty() && contract.files.is_empty() {
            let hint = "Name the files with `--file`, or take in commits with `--from REF`.";
            return Err(Refusal::request("No file has a change that another task does not own.", hint).into());
        }
        wanted.extend(changed.into_keys());
    }
    let declared = Scope::new(&contract.files, &project.config_file.config.clone().unwrap_or_default());
    wanted.retain(|path| declared.reach(path) == Reach::Nothing);
    let in_part = tests.iter().filter(|test| matches!(declared.reach(&test.file), Reach::Symbols(_)));
    contract
        .files
        .extend(in_part.map(|test| format!("{}#{}", test.file, test.name.split('[').next().unwrap_or_default())));
    contract.files.extend(wanted.iter().map(literal_pattern));
    Ok(contract)
}

pub(super) fn typed_test(session: &Session, typed: &str) -> Result<TestRef> {
    let (file, name) = typed.split_once("::").unwrap_or((typed, ""));
    let path = session.repo().typed_path(&session.folder, file)?;
    // In `tests::sum`, the first word is a module, though a folder may have that name too.
    let may_be_file = path.extension().is_some() || session.repo().file(&path).is_file();
    let test = TestRef::parse(&format!("{path}::{}", squeeze(name))).ok().filter(|_| may_be_file);
    let hint = "Write it as FILE::NAME, such as tests/test_a.py::TestA::test_b, src/lib.rs::tests::b or \"a.test.ts::does b\".";
    Ok(test.ok_or_else(|| Refusal::request(format!("`{typed}` does not name a file and a test in it."), hint))?)
}

/// Typed paths, folders, globs and symbols, as `files` holds them.
pub(super) fn typed_patterns(session: &Session, typed: &[String]) -> Result<Vec<String>> {
    let pattern = |path: RepoPath| {
        let is_there = !path.is_root() && session.repo().file(&path).symlink_metadata().is_ok();
        let pattern = if is_there { Ok(literal_pattern(&path)) } else { normalise_pattern(path.as_str()) };
        Ok(pattern.map_err(|cause| Refusal::request(format!("{cause}."), "Give a path, a folder or a glob."))?)
    };
    session.paths(typed)?.into_iter().map(pattern).collect()
}
