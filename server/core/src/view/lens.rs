//! The lenses of task files and of the tests that they name.

use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{Lines, list};
use crate::lang::syntax::Source;
use crate::problem::action::{Action, Command};
use crate::project::{Project, State};
use crate::proof::evidence::{CriterionStatus, Evidence};
use crate::status::FocusStatus;

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub line: u32,
    /// The lines on which it is offered as a code action.
    pub span: Lines,
    pub action: Action,
}

impl Lens {
    /// In a menu, a title has to say what it does.
    pub fn into_menu_item(self) -> Action {
        let verb = match (self.action.command, &self.action.criterion) {
            (Command::Log, _) => "Show the log",
            (Command::Trace, _) => "Trace",
            (Command::Verify, None) => "Verify all",
            _ => return self.action,
        };
        Action { title: format!("{verb} ({})", self.action.title), ..self.action }
    }
}

/// `focus` is the status of the task in focus, whichever task this is.
pub fn task_lenses(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Lens> {
    let (Some(contract), Some(file)) = (project.contract(task), project.task_file(task)) else { return vec![] };
    let (state, focus) = (project.state(task), focus.filter(|focus| focus.id == *task));
    let total = contract.criteria.len();
    let proven = focus.map_or(if state == State::Done { total } else { 0 }, |focus| focus.proven);
    let progress = format!("{proven} of {total} proven");
    let waits_for = project.open_dependencies(task);
    let mut heading = match (state, focus) {
        (State::Review, Some(_)) => vec![
            (
                Command::Review,
                format!(
                    "In review: {}",
                    crate::basics::text::count(project.open_findings(&task.into()).len(), "finding", "findings")
                ),
            ),
            (Command::Close, "Close".into()),
            (Command::Pause, "Pause".into()),
        ],
        (State::Review, _) => vec![(Command::Review, "In review".into()), (Command::Start, "Start".into())],
        (State::Implemented, Some(_)) => vec![
            (Command::Verify, format!("Implemented: {progress}")),
            (Command::Close, "Close: accept the change".into()),
            (Command::Reject, "Reject".into()),
            (Command::Pause, "Pause".into()),
        ],
        (State::Implemented, _) => vec![
            (Command::Log, "Implemented".into()),
            (Command::Start, "Start".into()),
            (Command::Reject, "Reject".into()),
        ],
        (State::Blocked, _) if waits_for.is_empty() => {
            vec![(Command::Log, format!("{progress}; its feature's plan is not approved yet"))]
        }
        (_, Some(_)) => {
            vec![(Command::Verify, progress), (Command::Close, "Close".into()), (Command::Pause, "Pause".into())]
        }
        (State::Done, _) => vec![(Command::Log, format!("Done: {progress}")), (Command::Reopen, "Reopen".into())],
        (State::Dropped, _) => vec![(Command::Log, "Dropped".into()), (Command::Reopen, "Reopen".into())],
        (State::InProgress, _) => vec![(Command::Log, "Paused".into()), (Command::Start, "Start".into())],
        (State::Blocked, _) => {
            vec![(Command::Log, progress), (Command::Start, format!("Start (blocked by {})", list(&waits_for)))]
        }
        (State::Todo, _) => vec![(Command::Log, progress), (Command::Start, "Start".into())],
    };
    if file.valid_contract().is_some() && project.approved_contract(task).is_some_and(|approved| !approved.matches_file)
    {
        heading.push((Command::Approve, "Approve changes".into()));
    }
    let whole_file = Lines { first: 1, last: u32::MAX };
    let on_title = |(command, title)| Lens {
        line: file.places.title,
        span: whole_file,
        action: Action::new(command, title).task(task),
    };
    let mut lenses: Vec<Lens> = heading.into_iter().map(on_title).collect();

    for criterion in contract.criteria.iter().filter(|_| state != State::Dropped) {
        let id = &criterion.id;
        let Some(&line) = file.places.criteria.get(id) else { continue };
        let next = file.places.criteria.values().filter(|&&other| other > line).min();
        let span = Lines { first: line, last: next.map_or(u32::MAX, |next| next - 1) };
        let mut add = |command, title| {
            lenses.push(Lens { line, span, action: Action::new(command, title).task(task).criterion(id) })
        };
        match focus.and_then(|focus| focus.criteria.iter().find(|status| status.id == *id)) {
            Some(status) if status.is_manual() => add(Command::Attest, format!("{} · Attest", label(status))),
            Some(status) => {
                add(Command::Verify, format!("{} · Run", label(status)));
                if status.needs_person() {
                    add(Command::Attest, format!("Attest {id}"));
                }
            }
            None if state == State::Done => add(Command::Log, format!("✓ {id}: {}", Evidence::Passed)),
            None if state <= State::InProgress => add(Command::Log, format!("○ {id}: paused")),
            None => add(Command::Verify, format!("○ {id}: {}", Evidence::None)),
        }
    }
    lenses
}

/// On each test that an unfinished task names, the criterion that it proves.
pub fn test_lenses(project: &Project, focus: Option<&FocusStatus>, path: &RepoPath, source: &Source) -> Vec<Lens> {
    let mut lenses = vec![];
    let names_this_file = |proof: &Proof| proof.test().is_some_and(|test| test.file == *path);
    let named = project.task_files.iter().filter(|(_, file)| file.contract.proofs().any(names_this_file));
    let others = named.map(|(task, _)| task).filter(|task| focus.is_none_or(|focus| focus.id != **task));
    for task in focus.map(|focus| &focus.id).into_iter().chain(others.filter(|task| !project.state(task).is_finished()))
    {
        for criterion in project.contract(task).into_iter().flat_map(|contract| &contract.criteria) {
            let status =
                focus.filter(|focus| focus.id == *task).and_then(|f| f.criteria.iter().find(|s| s.id == criterion.id));
            let tests = criterion.proofs.iter().filter(|proof| names_this_file(proof)).filter_map(Proof::test);
            for symbol in tests.filter_map(|test| source.test_symbol(test)) {
                let (id, text) = (&criterion.id, &criterion.text);
                let action = match status {
                    Some(status) => Action::new(
                        Command::Verify,
                        format!("{} Proves {id}: {text} ({})", mark(status), status.label()),
                    ),
                    None => Action::new(Command::Log, format!("Proves {id} of {task}: {text}")),
                };
                lenses.push(Lens { line: symbol.line, span: symbol.lines, action: action.task(task).criterion(id) });
            }
        }
    }
    lenses
}

/// On a test, an offer to make it the proof of each criterion of `task` that it does not prove yet.
pub fn proof_offers(project: &Project, task: &TaskId, path: &RepoPath, source: &Source, line: u32) -> Vec<Action> {
    let Some(symbol) = source.symbol_at(line).filter(|symbol| symbol.is_test && !project.state(task).is_finished())
    else {
        return vec![];
    };
    let is_it = |test: &TestRef| test.file == *path && source.test_symbol(test) == Some(symbol);
    let criteria = project.task_file(task).into_iter().flat_map(|file| &file.contract.criteria);
    let offer = |criterion: &Criterion| Action {
        test: Some(TestRef { file: path.clone(), name: symbol.name() }),
        ..Action::new(Command::Prove, format!("Use as the proof of {}: {}", criterion.id, criterion.text))
            .task(task)
            .criterion(&criterion.id)
    };
    criteria.filter(|criterion| !criterion.proofs.iter().filter_map(Proof::test).any(is_it)).map(offer).collect()
}

fn label(status: &CriterionStatus) -> String {
    format!("{} {}: {}", mark(status), status.id, status.label())
}

/// A sign for a criterion's evidence that needs no colour.
pub fn mark(status: &CriterionStatus) -> &'static str {
    match status.evidence {
        _ if status.proven => "✓",
        Evidence::Failed | Evidence::Error => "✗",
        _ => "○",
    }
}
