//! Edits to a plan that a person approved, and what was derived from the part that changed.

use crate::authored::artefact::Artefact;
use crate::authored::document::Digests;
use crate::authored::feature_config::Phase;
use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;
use crate::status::next_step::next_step;

pub fn plan_edit_problems(feature: Feature) -> Vec<Problem> {
    let Some(plan) = feature.plan() else { return vec![] };
    let (mut problems, mut upstream) = (Vec::from_iter(config_change_of_feature(feature)), vec![]);
    for path in feature.chain() {
        let (now, then) = (feature.project.document(&path), plan.documents.get(&path));
        // The wording of a requirement is held by the approvals of the tasks that name it.
        let part = |it: &'_ Digests| {
            if path == feature.path_of(Artefact::Spec) { it.frame.clone() } else { it.whole.clone() }
        };
        let is_decision = !Artefact::ALL.iter().any(|artefact| feature.path_of(*artefact) == path);
        if then.map(part) != Some(part(&now.digests)) {
            let message = format!("{} is not as a person approved it for feature {}.", path.name(), feature.id);
            problems.push(to_approve(feature, Code::ContractChanged, message).at(&path, now.title_line()));
        } else if !upstream.is_empty() && !is_decision {
            problems.push(derived(feature, path.name(), &upstream).at(&path, now.title_line()));
        }
        upstream.extend((then != Some(&now.digests)).then_some(path));
    }
    problems.extend(feature.tasks().into_iter().filter_map(|task| upstream_change(feature, task)));
    problems
}

/// Why one of its tasks may not start or close.
pub fn task_obstacles(feature: Feature, task: &TaskId) -> Vec<Problem> {
    if feature.plan().is_some() {
        return config_change_of_feature(feature).into_iter().chain(upstream_change(feature, task)).collect();
    }
    let message = format!("Task {task} can't start while feature {} is in its {} phase.", feature.id, feature.phase());
    vec![
        Problem::new(Code::Blocked, message)
            .at(&task.file(), feature.project.line_of(task, None))
            .hint(next_step(feature)),
    ]
}

/// A task that names requirements is derived from those. Any other is derived from the intent.
fn upstream_change(feature: Feature, task: &TaskId) -> Option<Problem> {
    let (project, plan) = (feature.project, feature.plan().filter(|_| feature.phase() != Phase::Shipped)?);
    project
        .contract(task)
        .filter(|it| it.requirements.is_empty() && plan.tasks.contains(task) && !project.state(task).is_finished())?;
    let mut sources = feature.chain();
    sources.truncate(if feature.has_spec() { 1 + feature.decisions().len() } else { usize::MAX });
    sources.retain(|path| plan.documents.get(path) != Some(&project.document(path).digests));
    (!sources.is_empty())
        .then(|| derived(feature, &format!("Task {task}"), &sources).at(&task.file(), project.line_of(task, None)))
}

fn config_change_of_feature(feature: Feature) -> Option<Problem> {
    let (approved, written) = (&feature.plan()?.feature_config, feature.file.and_then(|file| file.valid()));
    let changes = match written {
        Some(written) if written == approved => return None,
        Some(written) => amendments(&approved.terms(), &written.terms()).join("\n"),
        None => "the file is missing, or can't be read".to_owned(),
    };
    let message =
        format!("The approved settings of feature {} stay in force, and these differ:\n{changes}", feature.id);
    Some(to_approve(feature, Code::ContractChanged, message).at(&feature.id.config_file(), 1))
}

fn derived(feature: Feature, what: &str, upstream: &[RepoPath]) -> Problem {
    let message =
        format!("{what} builds on {}, which changed after the approval.", list(upstream.iter().map(RepoPath::name)));
    to_approve(feature, Code::NeedsAnotherLook, message)
}

fn to_approve(feature: Feature, code: Code, message: String) -> Problem {
    Problem::new(code, message)
        .hint(format!(
            "Undo the edit, or have a person look it over and run `ambit approve {}`.",
            shell_word(feature.id)
        ))
        .offer(
            Action::new(Command::Approve, format!("Approve feature {} as it now stands", feature.id))
                .feature(feature.id),
        )
}
