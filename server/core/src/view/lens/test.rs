//! What a test shows of the criteria that it proves, or could prove.

use super::{Lens, mark};
use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::problem::action::{Action, Command};
use crate::project::Project;
use crate::status::FocusStatus;
use crate::view::{criterion_status, task_status};

/// A lens on each test of the file that an unfinished task names, with the criterion that it proves.
pub fn test_lenses(project: &Project, focus: Option<&FocusStatus>, path: &RepoPath, source: &Source) -> Vec<Lens> {
    let mut lenses = vec![];
    for task in tasks_to_show(project, focus, path) {
        let Some(contract) = project.contract(task) else { continue };
        for criterion in &contract.criteria {
            for symbol in tests_in(path, criterion).filter_map(|test| source.test_symbol(test)) {
                lenses.push(Lens { line: symbol.line, span: symbol.lines, action: proves(focus, task, criterion) });
            }
        }
    }
    lenses
}

/// For the test at `line`, an offer to make it the proof of each criterion of `task` that it does not prove yet.
pub fn proof_offers(project: &Project, task: &TaskId, path: &RepoPath, source: &Source, line: u32) -> Vec<Action> {
    let Some(symbol) = source.symbol_at(line) else { return vec![] };
    if !symbol.is_test || project.state(task).is_finished() {
        return vec![];
    }
    let Some(file) = project.task_file(task) else { return vec![] };
    let mut offers = vec![];
    for criterion in &file.contract.criteria {
        if tests_in(path, criterion).any(|test| source.test_symbol(test) == Some(symbol)) {
            continue;
        }
        let title = format!("Use as the proof of {}: {}", criterion.id, criterion.text);
        offers.push(Action {
            test: Some(TestRef { file: path.clone(), name: symbol.name() }),
            ..Action::new(Command::Prove, title).task(task).criterion(&criterion.id)
        });
    }
    offers
}

/// The task in focus, and then each other unfinished task whose file names a test in `path`.
fn tasks_to_show<'a>(project: &'a Project, focus: Option<&'a FocusStatus>, path: &RepoPath) -> Vec<&'a TaskId> {
    let mut tasks = vec![];
    if let Some(focus) = focus {
        tasks.push(&focus.id);
    }
    for (task, file) in project.unshelved_files.iter() {
        let names_a_test = file.contract.proofs().filter_map(Proof::test).any(|test| test.file == *path);
        if names_a_test && task_status(focus, task).is_none() && !project.state(task).is_finished() {
            tasks.push(task);
        }
    }
    tasks
}

fn tests_in<'a>(path: &'a RepoPath, criterion: &'a Criterion) -> impl Iterator<Item = &'a TestRef> {
    criterion.proofs.iter().filter_map(Proof::test).filter(move |test| test.file == *path)
}

fn proves(focus: Option<&FocusStatus>, task: &TaskId, criterion: &Criterion) -> Action {
    let Criterion { id, text, .. } = criterion;
    let action = match criterion_status(focus, task, id) {
        Some(status) => {
            Action::new(Command::Verify, format!("{} Proves {id}: {text} ({})", mark(status), status.label()))
        }
        None => Action::new(Command::Log, format!("Proves {id} of {task}: {text}")),
    };
    action.task(task).criterion(id)
}
