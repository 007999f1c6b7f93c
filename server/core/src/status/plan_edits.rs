//! Edits to a plan that a person approved, and what was derived from the part that changed.

use super::next_step::next_step;
use crate::authored::artefact::Artefact;
use crate::authored::feature_config::{FeatureConfigFile, Phase};
use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;
use crate::stored::feature_record::Plan;

pub fn plan_edit_problems(feature: Feature) -> Vec<Problem> {
    let Some(plan) = feature.plan() else { return vec![] };
    let mut problems = vec![];
    if let Some(problem) = settings_change(feature, plan) {
        problems.push(problem);
    }
    problems.extend(document_problems(feature, plan));
    problems.extend(feature.tasks().into_iter().filter_map(|task| outdated_task(feature, plan, task)));
    problems
}

/// Why one of the feature's tasks may not start or close.
pub fn task_obstacles(feature: Feature, task: &TaskId) -> Vec<Problem> {
    let Some(plan) = feature.plan() else {
        let message =
            format!("Task {task} can't start while feature {} is in its {} phase.", feature.id, feature.phase());
        let problem = Problem::new(Code::Blocked, message).at(&task.file(), feature.project.line_of(task, None));
        return vec![problem.hint(next_step(feature))];
    };
    [settings_change(feature, plan), outdated_task(feature, plan, task)].into_iter().flatten().collect()
}

fn settings_change(feature: Feature, plan: &Plan) -> Option<Problem> {
    let approved = &plan.feature_config;
    let changes = match feature.file.and_then(FeatureConfigFile::valid) {
        Some(written) if written == approved => return None,
        Some(written) => amendments(&approved.terms(), &written.terms()).join("\n"),
        None => "the file is missing, or can't be read".to_owned(),
    };
    let message =
        format!("The approved settings of feature {} stay in force, and these differ:\n{changes}", feature.id);
    Some(needs_approval(feature, Code::ContractChanged, message).at(&feature.id.config_file(), 1))
}

/// A problem for each document that was edited, and for each later one that was derived from it.
fn document_problems(feature: Feature, plan: &Plan) -> Vec<Problem> {
    let mut problems = vec![];
    let mut changed_so_far = vec![];
    for path in feature.chain() {
        let document = feature.project.document(&path);
        if needs_approval_again(feature, plan, &path) {
            let message = format!("{} is not as a person approved it for feature {}.", path.name(), feature.id);
            problems.push(needs_approval(feature, Code::ContractChanged, message).at(&path, document.title_line()));
        } else if !changed_so_far.is_empty() && feature.is_artefact(&path) {
            problems.push(builds_on_change(feature, path.name(), &changed_so_far).at(&path, document.title_line()));
        }
        if has_changed(feature, plan, &path) {
            changed_so_far.push(path);
        }
    }
    problems
}

/// Says that an unfinished task of the plan was derived from a document that has changed since.
fn outdated_task(feature: Feature, plan: &Plan, task: &TaskId) -> Option<Problem> {
    let project = feature.project;
    // A task that names requirements is derived from those alone, and its own approval holds their wording.
    if !project.contract(task)?.requirements.is_empty() {
        return None;
    }
    if !plan.tasks.contains(task) || project.state(task).is_finished() || feature.phase() == Phase::Shipped {
        return None;
    }
    let mut sources = feature.chain();
    if feature.has_spec() {
        // A task that names none of the spec's requirements is derived from the intent and its decisions.
        sources.truncate(1 + feature.decisions().len());
    }
    sources.retain(|path| has_changed(feature, plan, path));
    if sources.is_empty() {
        return None;
    }
    Some(builds_on_change(feature, &format!("Task {task}"), &sources).at(&task.file(), project.line_of(task, None)))
}

fn has_changed(feature: Feature, plan: &Plan, path: &RepoPath) -> bool {
    !plan.documents.get(path).is_some_and(|approved| feature.project.document(path).says_as(approved))
}

/// Whether a document has changed in a part that the plan's approval holds. That is all of it but the wording
/// of the spec's requirements, which is held by the approvals of the tasks that name them.
fn needs_approval_again(feature: Feature, plan: &Plan, path: &RepoPath) -> bool {
    let Some(approved) = plan.documents.get(path) else { return true };
    let written = feature.project.document(path);
    if *path == feature.path_of(Artefact::Spec) { !written.has_frame_of(approved) } else { !written.says_as(approved) }
}

fn builds_on_change(feature: Feature, what: &str, changed: &[RepoPath]) -> Problem {
    let names = list(changed.iter().map(RepoPath::name));
    let message = format!("{what} builds on {names}, which changed after the approval.");
    needs_approval(feature, Code::NeedsAnotherLook, message)
}

fn needs_approval(feature: Feature, code: Code, message: String) -> Problem {
    let id = feature.id;
    Problem::new(code, message)
        .hint(format!("Undo the edit, or have a person look it over and run `ambit approve {}`.", shell_word(id)))
        .offer(Action::new(Command::Approve, format!("Approve feature {id} as it now stands")).feature(id))
}
