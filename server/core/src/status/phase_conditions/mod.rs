//! What a feature still lacks to leave its phase, as far as its files and records tell.

mod explore;
mod propose;
mod sections;

use super::graph_problems;
use super::plan_edits::plan_edit_problems;
use crate::authored::feature_config::Phase;
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;
use crate::project::requirement::unknown_requirements;
use crate::stored::feature_record::Step;
use crate::stored::ledger::sort_oldest_first;
use crate::stored::record::StoredRecord;

/// The feature's problems that are reported all the time. A task's own faults are reported with the task.
pub fn feature_problems(feature: Feature) -> Vec<Problem> {
    let mut problems = settings_problems(feature).to_vec();
    problems.extend(plan_rejections(feature));
    match feature.phase() {
        Phase::Explore => problems.extend(explore::gaps(feature)),
        Phase::Propose => problems.extend(propose::gaps(feature)),
        Phase::Implement | Phase::Audit | Phase::Ship => problems.extend(plan_edit_problems(feature)),
        Phase::Shipped => {}
    }
    problems
}

/// All that stands in the way of closing the feature's phase, short of what only a run can show.
pub fn phase_obstacles(feature: Feature) -> Vec<Problem> {
    match feature.phase() {
        Phase::Explore => [settings_errors(feature), explore::gaps(feature)].concat(),
        Phase::Propose => plan_obstacles(feature),
        _ => [plan_edit_problems(feature), unfinished_tasks(feature)].concat(),
    }
}

/// What keeps the plan, as it is now written, from being approved.
pub fn plan_obstacles(feature: Feature) -> Vec<Problem> {
    let project = feature.project;
    let mut problems = settings_errors(feature);
    problems.extend(propose::gaps(feature));
    let dependency_problems = graph_problems(project);
    for task in feature.tasks() {
        if project.state(task).is_finished() {
            continue;
        }
        let path = task.file();
        if let Some(file) = project.task_file(task) {
            problems.extend(file.obstacles(&path));
        }
        problems.extend(unknown_requirements(project, task));
        problems.extend(dependency_problems.iter().filter(|problem| problem.path.as_ref() == Some(&path)).cloned());
    }
    problems
}

/// Says why a person rejected the plan, each time that they did, until a plan is approved.
pub fn plan_rejections(feature: Feature) -> Vec<Problem> {
    if feature.record.is_none_or(|record| record.step != Step::Rejected(Phase::Propose)) {
        return vec![];
    }
    let mut stored: Vec<&StoredRecord> = feature.project.ledger.about_feature(feature.id).iter().collect();
    sort_oldest_first(&mut stored);
    let records = stored.into_iter().filter_map(StoredRecord::feature);
    let notes = records.filter(|record| record.step == Step::Rejected(Phase::Propose)).flat_map(|record| &record.note);
    let (path, line) = feature.home();
    let problem = |note| {
        let message = format!("A person rejected the plan of feature {}: {note}", feature.id);
        Problem::new(Code::Rejected, message).at(&path, line).hint("Fix that, and ask for another look.")
    };
    notes.map(problem).collect()
}

fn unfinished_tasks(feature: Feature) -> Vec<Problem> {
    let project = feature.project;
    let mut problems = vec![];
    for task in feature.tasks() {
        let state = project.state(task);
        if state.is_finished() {
            continue;
        }
        let problem = if project.task_file(task).is_some() {
            Problem::new(Code::Unproven, format!("Task {task} is {state}, not done."))
                .hint(format!("Finish it, or have a person run `ambit drop {} --note \"WHY\"`.", shell_word(task)))
        } else {
            Problem::new(Code::Unproven, format!("Task {task} was approved, and its file is missing."))
                .hint(format!("Put it back, or have a person run `ambit approve {}`.", shell_word(feature.id)))
        };
        problems.push(problem.at(&task.file(), project.line_of(task, None)));
    }
    problems
}

/// What is wrong with the text of the feature's `config.yml`.
fn settings_problems(feature: Feature<'_>) -> &[Problem] {
    feature.file.map_or(&[], |file| &file.problems)
}

fn settings_errors(feature: Feature) -> Vec<Problem> {
    settings_problems(feature).iter().filter(|problem| problem.is_error()).cloned().collect()
}

/// The line of a key in the feature's `config.yml`.
fn setting_line(feature: Feature, key: &str) -> Option<u32> {
    feature.file?.lines.get(key).copied()
}

fn incomplete(message: impl Into<String>) -> Problem {
    Problem::new(Code::IncompleteFeature, message)
}

/// Says what is missing from the feature's `config.yml`, on the line of `key` if that is there.
fn incomplete_setting(feature: Feature, key: &str, message: String) -> Problem {
    incomplete(message).at(&feature.id.config_file(), setting_line(feature, key).unwrap_or(1))
}
