//! Records that were taken from the work tree before they were committed, as by `git clean` or `git stash -u`.

use super::{Decision, Occasion};
use crate::action::{Action, Command};
use crate::id::TaskId;
use crate::journal::{Event, Line};
use crate::path::{CONFIG, RepoPath};
use crate::problem::{Code, Problem, Refusal};
use crate::project::Project;
use crate::text::{count, list};
use std::collections::BTreeMap;

/// With a `task`, only if its receipt would rest on one of them.
pub fn lost_problem(project: &Project, task: Option<&TaskId>) -> Option<Problem> {
    let bears = |path: &&RepoPath| {
        task.is_none() || project.journal.uncommitted[*path].as_ref().is_none_or(|own| Some(own) == task)
    };
    let lost: Vec<&str> = project.ledger.lost.iter().filter(bears).map(RepoPath::name).collect();
    let message =
        format!("The ledger has lost {} that no commit has: {}.", count(lost.len(), "record", "records"), list(&lost));
    let problem = Problem::new(Code::RecordLost, message)
        .at(&RepoPath::known(CONFIG), 1)
        .hint("After `git stash -u`, run `git stash pop`. Otherwise `ambit restore` writes them again, or a person's `ambit restore --forget` lets them go.")
        .offer(Action::new(Command::Restore, "Restore the lost records"));
    (!lost.is_empty()).then_some(problem)
}

/// What the journal has of each lost or damaged record, and of the approved files that went with them.
pub fn restore(
    project: &Project,
    journal: &[Line],
    exists: impl Fn(&RepoPath) -> bool,
) -> (Decision, BTreeMap<RepoPath, String>) {
    let is_damaged = |path: &RepoPath| project.ledger.problems.iter().any(|it| it.path.as_ref() == Some(path));
    let owner = |task: &Option<TaskId>| task.as_ref().map_or(RepoPath::known(CONFIG), TaskId::file);
    let went_too = |path: &RepoPath| {
        !exists(path) && project.ledger.lost.iter().any(|it| owner(&project.journal.uncommitted[it]) == *path)
    };
    let mut files = BTreeMap::new();
    for event in journal.iter().flat_map(|line| &line.events) {
        match event {
            Event::Recorded(sealed) if project.ledger.lost.contains(&sealed.path()) || is_damaged(&sealed.path()) => {
                files.insert(sealed.path(), sealed.to_text());
                if let crate::record::Body::KbApproval { files: rules, .. } = sealed.body() {
                    files.extend(rules.clone().into_iter().filter(|(path, _)| !exists(path)));
                }
            }
            Event::Locked { path, text } if went_too(path) => drop(files.insert(path.clone(), text.clone())),
            _ => {}
        }
    }
    let message =
        if files.is_empty() { "No record is lost.".into() } else { format!("Restored {}.", list(files.keys())) };
    (Decision { events: vec![], message }, files)
}

pub fn forget(project: &Project, occasion: &Occasion) -> Result<Decision, Refusal> {
    occasion.needs_person("let lost records go", "restore --forget")?;
    let lost = project.ledger.lost.clone();
    Ok(Decision {
        message: format!("Let {} go.", count(lost.len(), "record", "records")),
        events: vec![Event::Settled(lost)],
    })
}
