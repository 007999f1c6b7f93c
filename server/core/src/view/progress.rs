//! How far a task has come, in the same words in every view.

use super::criterion_status;
use crate::basics::id::TaskId;
use crate::basics::text::{count, list};
use crate::problem::Problem;
use crate::project::{Project, State};
use crate::proof::evidence::Evidence;
use crate::status::FocusStatus;
use crate::stored::record::Body;

/// The evidence of each criterion. Only one that is proven, or was when the task was set down, shows as passed.
pub fn evidence(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Evidence> {
    let is_drifted = !project.drift_of(task).is_empty();
    let mut evidence = evidence_as_left(project, focus, task);
    if is_drifted {
        evidence.fill(Evidence::Stale);
    }
    evidence
}

/// Such as "2 of 3 proven".
pub fn progress(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> String {
    let evidence = evidence_as_left(project, focus, task);
    let proven = evidence.iter().filter(|evidence| **evidence == Evidence::Passed).count();
    let counted = format!("{proven} of {} proven", evidence.len());
    let drift = project.drift_of(task);
    if drift.is_empty() {
        return counted;
    }
    format!("{counted}, but {} drifted", list(drift.iter().map(|rewording| &rewording.requirement)))
}

/// What keeps the task in focus from closing, besides its criteria and its strays, which a status bar counts itself.
/// `close_problems` are those that a close would refuse on.
pub fn obstacles(project: &Project, task: &TaskId, close_problems: &[Problem]) -> Option<String> {
    let findings = project.open_findings(&task.into()).len();
    let others = close_problems.iter().filter(|problem| !problem.is_stray()).count();
    let mut counted = vec![];
    if findings > 0 {
        counted.push(count(findings, "finding", "findings"));
    }
    if others > 0 {
        counted.push(count(others, "problem", "problems"));
    }
    let verb = match findings + others {
        0 => return None,
        1 => "blocks",
        _ => "block",
    };
    Some(format!("{} {verb} the close", counted.join(" and ")))
}

fn evidence_as_left(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Vec<Evidence> {
    let state = project.state(task);
    if state == State::Done && project.card(task).is_some() {
        return vec![Evidence::Passed; project.count_criteria(task)];
    }
    let is_reopened =
        project.ledger.standing(task).iter().any(|stored| matches!(stored.body(), Body::Reopening { .. }));
    let was_proven = |id: &String| project.last_work(task).is_some_and(|work| work.proven.contains(id));
    let mut evidence = vec![];
    for criterion in project.contract(task).into_iter().flat_map(|contract| &contract.criteria) {
        evidence.push(match criterion_status(focus, task, &criterion.id) {
            Some(status) if status.lacks_only_red() => Evidence::Error,
            Some(status) => status.evidence,
            None if state == State::Done => Evidence::Passed,
            None if !was_proven(&criterion.id) => Evidence::None,
            None if is_reopened => Evidence::Stale,
            None => Evidence::Passed,
        });
    }
    evidence
}
