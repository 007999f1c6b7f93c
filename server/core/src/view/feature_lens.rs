//! The lenses of a feature's files, and of each requirement in any file.

use super::lens::Lens;
use super::task_status;
use crate::authored::artefact::Artefact;
use crate::authored::document::Requirement;
use crate::authored::feature_config::Phase;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::problem::action::{Action, Command};
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::status::FocusStatus;
use crate::status::plan_edits::plan_edit_problems;

pub fn document_lenses(project: &Project, focus: Option<&FocusStatus>, path: &RepoPath) -> Vec<Lens> {
    let document = project.document(path);
    // Several features may share one spec.
    let mut owners = project.features();
    owners.retain(|feature| *path == feature.id.config_file() || feature.is_artefact(path));
    let mut lenses = vec![];
    for feature in &owners {
        for action in feature_actions(*feature) {
            lenses.push(Lens::for_whole_file(document.title_line(), action));
        }
    }
    if document.requirements.is_empty() {
        return lenses;
    }
    let tasks_by_requirement = project.tasks_by_requirement(path);
    let is_spec = owners.iter().any(|feature| feature.path_of(Artefact::Spec) == *path);
    for requirement in &document.requirements {
        let id = &requirement.id;
        let title = if let Some(tasks) = tasks_by_requirement.get(&id.to_uppercase()) {
            list(tasks.iter().map(|task| progress_on(project, focus, task, requirement)))
        } else if is_spec && document.listed_requirements().any(|listed| listed.id == *id) {
            for feature in owners.iter().filter(|feature| feature.phase() != Phase::Shipped) {
                let action = Action::drafting_for(id, format!("○ No task covers {id}: draft one")).feature(feature.id);
                lenses.push(Lens { line: requirement.lines.first, span: requirement.lines, action });
            }
            continue;
        } else {
            continue;
        };
        let action = Action::new(Command::Trace, title).path(&RepoPath::known(&format!("{path}#{id}")));
        lenses.push(Lens { line: requirement.lines.first, span: requirement.lines, action });
    }
    lenses
}

pub(super) fn feature_actions(feature: Feature) -> Vec<Action> {
    let summary = feature.summary();
    let phase = summary.phase;
    let mut heading = format!("Feature {}: {phase}", feature.id);
    if phase >= Phase::Implement {
        heading += &format!(", {} of {} done", summary.done, summary.tasks);
    }
    let mut actions = vec![Action::new(Command::Log, heading)];
    match phase {
        Phase::Propose => actions.push(Action::new(Command::Close, "Close propose: accept the plan")),
        Phase::Ship => actions.push(Action::new(Command::Close, "Close ship: accept the feature")),
        Phase::Shipped => {}
        _ => actions.push(Action::new(Command::Close, format!("Close {phase}"))),
    }
    if summary.awaits_sign_off {
        actions.push(Action::new(Command::Reject, "Reject"));
    }
    if phase != Phase::Shipped && !plan_edit_problems(feature).is_empty() {
        actions.push(Action::new(Command::Approve, "Approve changes"));
    }
    if summary.tasks > 0 {
        actions.push(Action::new(Command::Report, "Report"));
    }
    actions.into_iter().map(|action| action.feature(feature.id)).collect()
}

/// Says in a few words how far a task has come with a requirement that it names.
fn progress_on(project: &Project, focus: Option<&FocusStatus>, task: &TaskId, requirement: &Requirement) -> String {
    let state = project.state(task);
    if state != State::Done {
        return match task_status(focus, task) {
            Some(status) => format!("○ {task}: {}", status.progress()),
            None => format!("○ {task}: {state}"),
        };
    }
    if has_drifted(project, task, requirement) {
        return format!("✗ {task}: drift");
    }
    let total = project.count_criteria(task);
    format!("✓ {task}: {total} of {total} proven")
}

fn has_drifted(project: &Project, task: &TaskId, requirement: &Requirement) -> bool {
    let drift = project.drift_of(task);
    let mut reworded = drift.iter().filter_map(|rewording| project.requirement(task, &rewording.requirement));
    reworded.any(|(_path, reworded)| reworded == requirement)
}
