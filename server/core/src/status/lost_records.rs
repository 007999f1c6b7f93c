//! Records that were made in this work tree, and are gone from it without having been committed.

use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{count, list};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::Project;

/// Names the lost records. Given a `task`, it names only those that the task's receipt would rest on.
pub fn lost_problem(project: &Project, task: Option<&TaskId>) -> Option<Problem> {
    let lost = project.ledger.lost.iter().filter(|record| task.is_none_or(|task| bears_on(project, record, task)));
    let names: Vec<&str> = lost.map(RepoPath::name).collect();
    if names.is_empty() {
        return None;
    }
    let records = count(names.len(), "record", "records");
    let message = format!("The ledger has lost {records} that no commit has: {}.", list(&names));
    let hint = if project.ledger.is_lost_to_stash {
        "The latest stash has them: run `git stash pop`. If you mean to drop that stash, run `ambit restore`."
    } else {
        "`ambit restore` writes them again. If their work is gone too, a person can run `ambit restore --forget`."
    };
    let problem = Problem::new(Code::RecordLost, message).at(&RepoPath::known(CONFIG), 1).hint(hint);
    Some(problem.offer(Action::new(Command::Restore, "Restore the lost records")))
}

/// A record with no subject, such as an approval of the config, bears on every task.
fn bears_on(project: &Project, record: &RepoPath, task: &TaskId) -> bool {
    project.journal.uncommitted[record].as_ref().is_none_or(|subject| subject.task() == Some(task))
}
