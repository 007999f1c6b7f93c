//! Which commit a task's work is measured from when it takes the focus.

use super::{Beginning, Origin, RequestContext};
use crate::authored::scope_pattern::absent_paths;
use crate::basics::id::{ObjectId, TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::feature::Feature;
use crate::stored::base::Baseline;

/// The feature whose branches are fetched before a start, since a dependency may have been done elsewhere.
pub fn feature_to_fetch<'a>(project: &'a Project, task: Option<&TypedName>) -> Option<Feature<'a>> {
    if project.focus().is_some() {
        return None;
    }
    project.feature_of(&project.named_task(task?)?)
}

/// An audit drafts a task for the changes that no task owns. That task first starts from the audit's base, as if
/// `--from` had named it.
pub fn implied_from<'a>(project: &'a Project, task: &TaskId) -> Option<&'a ObjectId> {
    let audit = project.feature_of(task)?.record?.audit.as_ref()?;
    let is_first_start = project.last_work(task).is_none() && project.focus().is_none();
    if audit.adopter.as_ref() == Some(task) && is_first_start { audit.base.as_ref() } else { None }
}

/// The commit that takes the place of a base that git has lost. Only a person may name it.
pub fn replace_lost_base(context: &RequestContext, task: &TaskId, from: Option<ObjectId>) -> Result<ObjectId, Refusal> {
    let command = format!("start {} --from REF", shell_word(task));
    let Some(from) = from else {
        let message = format!("Git lacks the commit that task {task} started from, as after history is rewritten.");
        let hint = format!("Have a person run `ambit {command}`, with the last commit before the task's work.");
        return Err(Refusal::request(message, hint));
    };
    context.needs_person("give a task a new base", &command)?;
    Ok(from)
}

/// A task that is resumed keeps its base.
pub fn refuse_second_base(task: &TaskId, from: Option<&str>) -> Result<(), Refusal> {
    if from.is_some() {
        return Err(Refusal::request(format!("Task {task} has its base already."), "Leave out `--from`."));
    }
    Ok(())
}

/// The starting commit, unless the task had that one before.
pub fn new_start<'a>(beginning: &Beginning, baseline: &'a Baseline) -> Option<&'a ObjectId> {
    match beginning.origin {
        Origin::Here(work) if work.baseline.commit == baseline.commit => None,
        _ => baseline.commit.as_ref(),
    }
}

/// For a new task, a line that names the files of its scope that don't exist, since each may be a slip.
pub fn absent_files_line(
    project: &Project,
    beginning: &Beginning,
    names_in: impl Fn(&RepoPath) -> Vec<String>,
) -> String {
    if !matches!(beginning.origin, Origin::New) {
        return String::new();
    }
    let Some(contract) = project.contract(&beginning.task) else { return String::new() };
    let absent = absent_paths(&contract.files, names_in);
    if absent.is_empty() { String::new() } else { format!("\nNot there yet: {}.", list(absent)) }
}
