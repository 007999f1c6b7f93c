//! Problems that are reported in the files under `.ambit/`, and in specs.

use super::{criterion_problems, gate_problems, graph_problems};
use crate::authored::task_file::{Mention, TaskFile};
use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{count, list, shell_word, squeeze};
use crate::problem::action::ApprovalTarget;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::drift::{drift_problems, rewording_problems, unknown_requirements};
use crate::project::{Focus, Project, State};
use crate::proof::evidence::CriterionStatus;
use crate::proof::evidence::criteria_status;
use crate::status::phase_conditions::feature_problems;
use crate::stored::journal::ScopeRequest;
use crate::stored::record::Rejection;
use crate::survey::Survey;

pub fn project_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let focus = project.focus();
    // Half way through a rebase, or on another branch, these files are not the task's either.
    if survey.suspension.is_some() && focus.is_some() {
        return vec![];
    }
    let mut problems = [&project.config_file.problems[..], &project.unread].concat();
    problems.extend(config_change(project));
    let criteria = focus.map(|focus| criteria_status(focus, survey)).unwrap_or_default();
    if let Some(focus) = focus {
        problems.extend(criteria.iter().flat_map(|criterion| criterion_problems(project, focus, criterion)));
        let asked = focus.open_requests().map(|request| request_problem(focus, request));
        problems.extend(asked.map(|problem| problem.at(&focus.id.file(), project.files_line(focus.id))));
        problems.extend(gate_problems(project, focus, survey, false));
        problems.extend(project.task_file(focus.id).map_or_else(|| contract_change(project, focus.id), |_| None));
    }
    for (task, file) in project.task_files.iter() {
        problems.extend(file.problems.iter().cloned());
        let state = project.state(task);
        match contract_change(project, task).filter(|_| state != State::Dropped) {
            Some(change) => problems.push(change),
            None if file.valid_contract().is_some() && !state.is_finished() => {
                problems.extend(file.obstacles(&task.file()))
            }
            None => {}
        }
        if !state.is_finished() {
            problems.extend(unknown_requirements(project, task));
            problems.extend(rewording_problems(project, task));
            problems.extend(rejection_problem(project, task));
            problems.extend(
                file.places
                    .mentions
                    .iter()
                    .filter_map(|(line, it)| Some(scope_warning(it, survey)?.at(&task.file(), *line))),
            );
        }
        if state != State::Done {
            let is_focus = focus.is_some_and(|focus| focus.id == task);
            problems.extend(claims(task, file, state, if is_focus { &criteria } else { &[] }));
        }
    }
    problems.extend(project.features().into_iter().flat_map(|feature| feature_problems(feature)));
    problems.extend(drift_problems(project));
    problems.extend(project.kb.problems(project.approved_config().is_some()));
    problems.extend(graph_problems(project));
    problems.extend(project.ledger.problems.iter().cloned());
    problems.extend(lost_problem(project, None));
    problems
}

/// For a file that Ambit would read if its name were spelt as usual.
pub fn misnamed(path: &RepoPath) -> Option<Problem> {
    let lower = path.name().to_lowercase();
    let usual = match [".md", ".markdown", ".md.txt"].iter().find_map(|ending| lower.strip_suffix(ending)) {
        Some(stem) if path.parent()?.name() == "tasks" => format!("{}.md", path.name().get(..stem.len())?),
        _ => ["config.yml", "config.yaml", "config.yml.txt"].contains(&&*lower).then(|| "config.yml".to_owned())?,
    };
    let problem = Problem::new(Code::InvalidFile, "Ambit does not read a file of this name.").at(path, 1);
    (usual != path.name()).then(|| problem.hint(format!("Rename it to {usual}.")))
}

fn scope_warning(mention: &Mention, survey: &Survey) -> Option<Problem> {
    let Mention::Files(pattern) = mention else { return None };
    if matches!(pattern.as_str(), "**" | "**/*" | "**/**") {
        let problem = Problem::new(Code::WholeRepository, "This scope is the whole repository, so no edit can stray.");
        return Some(problem.hint("Name the files or folders that the task needs."));
    }
    let problem = || Problem::new(Code::UnmatchedGlob, format!("`{pattern}` matches no file."));
    survey.unmatched_globs.contains(pattern).then(|| {
        problem().hint("Check its spelling, unless the task is to create such files. `*` stays within one folder.")
    })
}

/// How a task's file differs from its approved contract.
pub fn contract_change(project: &Project, task: &TaskId) -> Option<Problem> {
    let approved = project.approved_contract(task).filter(|approved| !approved.matches_file)?;
    let file = project.task_file(task);
    let now = file.and_then(TaskFile::valid_contract).map(|contract| contract.terms());
    let changes = now.map(|now| amendments(&approved.terms.terms(), &now));
    // The first line that differs, since that is what the person has to look at.
    let criterion = changes.iter().flatten().filter_map(|term| term.split([' ', ':']).nth(1)).next();
    let line = match criterion {
        Some("files") => project.files_line(task),
        criterion => project.line_of(task, criterion),
    };
    Some(changed(&task.file(), line, ApprovalTarget::Task(task.into()), file.is_some(), changes))
}

/// How the config file differs from the approved config.
pub fn config_change(project: &Project) -> Option<Problem> {
    let approved = project.approved_config().filter(|approved| !approved.matches_file)?;
    let changes = project.config_file.config.as_ref().map(|now| amendments(&approved.terms.terms(), &now.terms()));
    Some(changed(&RepoPath::known(CONFIG), 1, ApprovalTarget::Config, true, changes))
}

fn changed(path: &RepoPath, line: u32, target: ApprovalTarget, exists: bool, changes: Option<Vec<String>>) -> Problem {
    let what =
        if target == ApprovalTarget::Config { "config".to_owned() } else { format!("definition of task {target}") };
    let restore = format!("have a person run `ambit revert {}`", shell_word(path));
    let problem = match changes {
        Some(changes) => {
            let message =
                format!("This file differs from the approved {what}, which stays in force:\n{}", changes.join("\n"));
            Problem::new(Code::ContractChanged, message)
                .hint(format!("Undo the edit, or have a person run `ambit approve {}`.", shell_word(&target)))
                .offer(Action::new(Command::Approve, format!("Approve the {what} as it now stands")).approving(target))
        }
        None if exists => Problem::new(
            Code::ContractChanged,
            format!("This file can't be read, so the approved {what} stays in force."),
        )
        .hint(format!("Fix the file, or {restore}.")),
        None => {
            Problem::new(Code::ContractChanged, format!("This file is missing, so the approved {what} stays in force."))
                .hint(format!("Put the file back, or {restore}."))
        }
    };
    problem
        .at(path, line)
        .offer(Action::new(Command::Revert, format!("Restore the approved {what}")).path(path))
        .offer(Action::new(Command::Diff, format!("Show what changed in the {what}")).path(path))
}

fn claims(task: &TaskId, file: &TaskFile, state: State, criteria: &[CriterionStatus]) -> Vec<Problem> {
    let done = file.places.done_claim.map(|line| {
        Problem::new(
            Code::UnprovenClaim,
            format!("This says that the task is done, but it is {state}: it has no receipt."),
        )
        .at(&task.file(), line)
        .hint("Remove the line. A task is done when `ambit close` has proven it.")
    });
    let is_unproven = |id: &&String| !criteria.iter().any(|criterion| criterion.id == **id && criterion.proven);
    let ticks = file.places.ticked.iter().filter(is_unproven).map(|id| {
        Problem::new(Code::UnprovenClaim, format!("{id} is ticked, but Ambit has no proof of it."))
            .at(&task.file(), file.places.criteria[id])
            .about_criterion(id)
            .hint("A tick changes nothing. Prove the criterion, or clear its box.")
    });
    done.into_iter().chain(ticks).collect()
}

pub fn rejection_problem(project: &Project, task: &TaskId) -> Option<Problem> {
    let Rejection { attempt, note, .. } = project.rejection(task)?;
    let problem = Problem::new(Code::Rejected, format!("A person rejected attempt {attempt} at task {task}: {note}"));
    Some(problem.at(&task.file(), project.line_of(task, None)).hint("Fix that, then run `ambit close`."))
}

pub fn request_problem(focus: Focus, request: &ScopeRequest) -> Problem {
    let (pattern, word) = (RepoPath::known(&request.pattern), shell_word(&request.pattern));
    Problem::new(Code::ScopeRequest, format!("Task {} asks to change {pattern}: {}", focus.id, squeeze(&request.note)))
        .hint(format!("A person answers with `ambit allow {word}`, or `ambit reject {word} --note \"WHY\"`."))
        .offer(Action::new(Command::Allow, format!("Allow {pattern} in task {}", focus.id)).path(&pattern))
        .offer(Action::new(Command::Reject, format!("Reject the request for {pattern}")).path(&pattern))
}

/// With a `task`, only if its receipt would rest on one of them.
pub fn lost_problem(project: &Project, task: Option<&TaskId>) -> Option<Problem> {
    let bears = |path: &&RepoPath| {
        task.is_none() || project.journal.uncommitted[*path].as_ref().is_none_or(|subject| subject.task() == task)
    };
    let lost: Vec<&str> = project.ledger.lost.iter().filter(bears).map(RepoPath::name).collect();
    let message =
        format!("The ledger has lost {} that no commit has: {}.", count(lost.len(), "record", "records"), list(&lost));
    let problem = Problem::new(Code::RecordLost, message)
        .at(&RepoPath::known(CONFIG), 1)
        .hint(if project.ledger.is_lost_to_stash {
            "The latest stash has them: run `git stash pop`. If you mean to drop that stash, run `ambit restore`."
        } else {
            "`ambit restore` writes them again. If their work is gone too, a person can run `ambit restore --forget`."
        })
        .offer(Action::new(Command::Restore, "Restore the lost records"));
    (!lost.is_empty()).then_some(problem)
}
