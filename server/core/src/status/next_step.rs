//! What to do next: in a feature, or when no task is in focus.

use crate::authored::feature_config::Phase;
use crate::basics::id::TypedName;
use crate::basics::text::shell_word;
use crate::problem::Refusal;
use crate::project::feature::Feature;
use crate::status::Code;
use crate::status::Focus;
use crate::status::Problem;
use crate::status::Project;
use crate::status::TaskId;
use crate::status::phase_conditions::phase_obstacles;
use crate::status::phase_conditions::plan_obstacles;

/// The focus, for a command that needs one. `task` is the one that the request names, if any.
pub fn require_focus<'a>(project: &'a Project, task: Option<&TypedName>) -> Result<Focus<'a>, Refusal> {
    let task = task.map(|task| project.resolve(task)).transpose()?;
    let problem = match (project.focus(), &task) {
        (Some(focus), task) if task.as_ref().is_none_or(|task| task == focus.id) => return Ok(focus),
        (_, Some(task)) if project.state(task).is_finished() => {
            Problem::new(Code::NoActiveTask, format!("Task {task} is {}.", project.state(task)))
                .hint(format!("To work on it again, run `ambit reopen {}`.", shell_word(task)))
        }
        (_, Some(task)) => Problem::new(Code::NoActiveTask, format!("Task {task} is not in focus."))
            .hint(format!("Start it first: `ambit start {}`.", shell_word(task))),
        (_, None) => Problem::new(Code::NoActiveTask, "No task is in focus.").hint(how_to_begin(project)),
    };
    Err(problem.into())
}

/// The focus, unless it has moved on from `task` since a command began.
pub fn require_focus_on<'a>(project: &'a Project, task: &TaskId) -> Result<Focus<'a>, Refusal> {
    require_focus(project, Some(&task.into()))
}

pub fn how_to_begin(project: &Project) -> String {
    match project.ready().first() {
        Some(next) => format!("Start one, such as `ambit start {}`.", shell_word(&next.id)),
        None => feature_steps(project).into_iter().next().unwrap_or("Draft one with `ambit new \"Title\"`.".into()),
    }
}

/// What each feature that has not shipped needs next.
pub fn feature_steps(project: &Project) -> Vec<String> {
    let open =
        project.features().into_iter().filter(|it| it.phase() != crate::authored::feature_config::Phase::Shipped);
    open.map(|it| format!("Feature {} is in {}. {}", it.id, it.phase(), next_step(it))).collect()
}

pub fn next_step(feature: Feature) -> String {
    let close = format!("`ambit close {}`", shell_word(feature.id));
    let unfilled =
        feature.artefacts().skip(1).filter(|it| !feature.document(*it).has_text()).map(|it| it.file_name().to_owned());
    let draft = format!("its tasks (`ambit new \"Title\" --feature {}`)", shell_word(feature.id));
    let unwritten = crate::basics::text::list(unfilled.chain(feature.tasks().is_empty().then_some(draft)));
    match feature.phase() {
        Phase::Explore if phase_obstacles(feature).is_empty() => {
            format!("Look over the intent and config.yml, then run {close}.")
        }
        Phase::Explore => {
            format!("Write the intent and its objective, check the settings in config.yml, then run {close}.")
        }
        Phase::Propose if plan_obstacles(feature).is_empty() => {
            format!("A person looks the plan over, and runs {close} or `ambit reject`.")
        }
        Phase::Propose if unwritten.is_empty() => {
            format!("Fix what `ambit status` names, then a person runs {close}.")
        }
        Phase::Propose => {
            let agent = feature
                .project
                .holder(Some(feature), feature.next_worker(), None)
                .map(|(name, _)| format!(" `ambit run propose` starts the agent {name}."));
            format!("Write {unwritten}, then a person runs {close}.{}", agent.unwrap_or_default())
        }
        Phase::Implement if feature.tasks().iter().all(|task| feature.project.state(task).is_finished()) => {
            format!("Every task is finished. Run {close}.")
        }
        Phase::Implement => format!("Do its tasks (`ambit next`), then run {close}."),
        Phase::Audit => format!("Run {close} to audit it."),
        Phase::Ship => {
            format!("A person looks at `ambit report {}`, and runs {close} or `ambit reject`.", shell_word(feature.id))
        }
        Phase::Shipped => "Nothing is left to do.".into(),
    }
}
