//! Problems that are reported in the files under `.ambit/`, and in specs.

use super::phase_conditions::feature_problems;
use super::{config_change, contract_change, criterion_problems, failed_gate_problems, graph_problems};
use crate::authored::task_file::{Mention, TaskFile};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{shell_word, squeeze};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::drift::{drift_problems, rewording_problems};
use crate::project::requirement::unknown_requirements;
use crate::project::source_edits::source_problems;
use crate::project::{Focus, Project, State};
use crate::proof::evidence::{CriterionStatus, criteria_status};
use crate::status::lost_problem;
use crate::stored::journal::ScopeRequest;
use crate::stored::record::Rejection;
use crate::survey::Survey;
use std::collections::BTreeSet;

/// A part of the project's problems.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Those of the task in focus, which go by its evidence.
    Focus,
    /// Those of all else. Of a survey, only its suspension and its unmatched globs bear on them.
    Rest,
}

pub fn project_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    problems_in(&[Part::Focus, Part::Rest], project, survey)
}

pub fn problems_in(parts: &[Part], project: &Project, survey: &Survey) -> Vec<Problem> {
    let focus = project.focus();
    // Half way through a rebase, or on another branch, these files are not the task's either.
    if survey.suspension.is_some() && focus.is_some() {
        return vec![];
    }
    let mut problems = vec![];
    if parts.contains(&Part::Rest) {
        problems.extend_from_slice(&project.config_file.problems);
        problems.extend_from_slice(&project.unread);
        problems.extend(config_change(project));
    }
    let mut focus_criteria = vec![];
    if let Some(focus) = focus
        && parts.contains(&Part::Focus)
    {
        focus_criteria = criteria_status(focus, survey);
        problems.extend(focus_problems(project, focus, survey, &focus_criteria));
    }
    for (task, file) in project.unshelved_files.iter() {
        let is_in_focus = focus.is_some_and(|focus| focus.id == task);
        let (part, criteria) = if is_in_focus { (Part::Focus, &focus_criteria[..]) } else { (Part::Rest, &[][..]) };
        if parts.contains(&part) {
            problems.extend(task_file_problems(project, &survey.unmatched_globs, task, file, criteria));
        }
    }
    if !parts.contains(&Part::Rest) {
        return problems;
    }
    for feature in project.features() {
        problems.extend(feature_problems(feature));
    }
    problems.extend(drift_problems(project));
    problems.extend(kb_problems(project));
    problems.extend(graph_problems(project));
    problems.extend_from_slice(&project.ledger.problems);
    if let Some(problem) = lost_problem(project, None) {
        problems.push(problem);
    }
    problems
}

/// Says why a person rejected the task's last attempt.
pub fn rejection_problem(project: &Project, task: &TaskId) -> Option<Problem> {
    let Rejection { attempt, note, .. } = project.rejection(task)?;
    let problem = Problem::new(Code::Rejected, format!("A person rejected attempt {attempt} at task {task}: {note}"));
    let hint = match project.focus() {
        Some(focus) if focus.id == task => "Fix that, then run `ambit close`.".to_owned(),
        _ => format!("Run `ambit start {}`, fix that, and close it again.", shell_word(task)),
    };
    Some(problem.at(&task.file(), project.line_of(task, None)).hint(hint))
}

/// Asks a person to answer a request for another file. The caller gives the problem its place.
pub fn request_problem(focus: Focus, request: &ScopeRequest) -> Problem {
    let task = focus.id;
    let pattern = RepoPath::known(&request.pattern);
    let word = shell_word(&request.pattern);
    Problem::new(Code::ScopeRequest, format!("Task {task} asks to change {pattern}: {}", squeeze(&request.note)))
        .hint(format!("A person answers with `ambit allow {word}`, or `ambit reject {word} --note \"WHY\"`."))
        .offer(Action::new(Command::Allow, format!("Allow {pattern} in task {task}")).task(task).path(&pattern))
        .offer(Action::new(Command::Reject, format!("Reject the request for {pattern}")).task(task).path(&pattern))
}

fn focus_problems(project: &Project, focus: Focus, survey: &Survey, criteria: &[CriterionStatus]) -> Vec<Problem> {
    let task = focus.id;
    let mut problems = vec![];
    for criterion in criteria {
        problems.extend(criterion_problems(project, focus, criterion));
    }
    for request in focus.open_requests() {
        problems.push(request_problem(focus, request).at(&task.file(), project.files_line(task)));
    }
    problems.extend(failed_gate_problems(project, focus, survey));
    // An edit to a file that still exists is reported with that file's other problems.
    if project.task_file(task).is_none()
        && let Some(problem) = contract_change(project, task)
    {
        problems.push(problem);
    }
    problems
}

/// Only the task in focus has evidence, so `criteria` is empty for any other.
pub(super) fn task_file_problems(
    project: &Project,
    unmatched_globs: &BTreeSet<String>,
    task: &TaskId,
    file: &TaskFile,
    criteria: &[CriterionStatus],
) -> Vec<Problem> {
    let mut problems = if project.is_finished_as_once_read(task) { vec![] } else { file.problems.clone() };
    let state = project.state(task);
    if state != State::Dropped
        && let Some(problem) = contract_change(project, task)
    {
        problems.push(problem);
    } else if !state.is_finished() && file.valid_contract().is_some() {
        problems.extend(file.obstacles(&task.file()));
    }
    if !state.is_finished() {
        problems.extend(unknown_requirements(project, task));
        problems.extend(rewording_problems(project, task));
        problems.extend(source_problems(project, task));
        if let Some(problem) = rejection_problem(project, task) {
            problems.push(problem);
        }
        problems.extend(pattern_warnings(unmatched_globs, task, file));
    }
    if state != State::Done && project.handed_in(task).is_none() {
        problems.extend(unproven_claims(task, file, state, criteria));
    }
    problems
}

/// A warning for each entry of `files` that matches everything, or nothing.
fn pattern_warnings(unmatched_globs: &BTreeSet<String>, task: &TaskId, file: &TaskFile) -> Vec<Problem> {
    let mut warnings = vec![];
    for (line, mention) in &file.places.mentions {
        let Mention::Files(pattern) = mention else { continue };
        let warning = if matches!(pattern.as_str(), "**" | "**/*" | "**/**") {
            Problem::new(Code::WholeRepository, "This scope is the whole repository, so no edit can stray.")
                .hint("Name the files or folders that the task needs.")
        } else if unmatched_globs.contains(pattern) {
            Problem::new(Code::UnmatchedGlob, format!("`{pattern}` matches no file."))
                .hint("Check its spelling, unless the task is to create such files. `*` stays within one folder.")
        } else {
            continue;
        };
        warnings.push(warning.at(&task.file(), *line));
    }
    warnings
}

/// A problem for each place where the file of a task that is not done claims more than Ambit has proven.
fn unproven_claims(task: &TaskId, file: &TaskFile, state: State, criteria: &[CriterionStatus]) -> Vec<Problem> {
    let mut problems = vec![];
    if let Some(line) = file.places.done_claim {
        let message = format!("This says that the task is done, but it is {state}: it has no receipt.");
        let problem = Problem::new(Code::UnprovenClaim, message)
            .at(&task.file(), line)
            .hint("Remove the line. A task is done when `ambit close` has proven it.");
        problems.push(problem);
    }
    for id in &file.places.ticked {
        if criteria.iter().any(|criterion| criterion.id == *id && criterion.proven) {
            continue;
        }
        let problem = Problem::new(Code::UnprovenClaim, format!("{id} is ticked, but Ambit has no proof of it."))
            .at(&task.file(), file.places.criteria[id])
            .about_criterion(id)
            .hint("A tick changes nothing. Prove the criterion, or clear its box.");
        problems.push(problem);
    }
    problems
}

fn kb_problems(project: &Project) -> Vec<Problem> {
    let mut problems = project.kb.faults().to_vec();
    problems.extend(project.kb.edit_problems());
    // Before any work has begun, new rules need no approval of their own: that of the first task takes them in.
    if project.approved_config().is_some() {
        problems.extend(project.kb.new_file_problems());
    }
    problems
}
