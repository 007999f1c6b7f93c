//! Edits to a task's file or to the config after their approval. The approved terms stay in force.

use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::shell_word;
use crate::problem::action::{Action, ApprovalTarget, Command};
use crate::problem::{Code, Problem};
use crate::project::Project;

/// How a task's file differs from its approved contract, if it does.
pub fn contract_change(project: &Project, task: &TaskId) -> Option<Problem> {
    let approved = project.approved_contract(task)?;
    if approved.matches_file || project.is_finished_as_once_read(task) {
        return None;
    }
    let difference = match project.task_file(task).map(|file| file.valid_contract()) {
        Some(Some(written)) => Difference::Terms(amendments(&approved.terms.terms(), &written.terms())),
        Some(None) => Difference::Unreadable,
        None => Difference::Missing,
    };
    // The problem goes on the first term that differs, since that is what a person has to look at.
    let line = match difference.first_key() {
        Some("files") => project.files_line(task),
        criterion => project.line_of(task, criterion),
    };
    let problem = difference.problem(ApprovalTarget::Task(task.into()), &task.file(), line);
    if project.agent_may_approve(task) {
        return Some(
            problem.hint(format!("It only adds to that, so anyone can run `ambit approve {}`.", shell_word(task))),
        );
    }
    Some(problem)
}

/// How the config file differs from the approved config, if it does.
pub fn config_change(project: &Project) -> Option<Problem> {
    let approved = project.approved_config()?;
    if approved.matches_file {
        return None;
    }
    let difference = match &project.config_file.config {
        Some(written) => Difference::Terms(amendments(&approved.terms.terms(), &written.terms())),
        None => Difference::Unreadable,
    };
    Some(difference.problem(ApprovalTarget::Config, &RepoPath::known(CONFIG), 1))
}

/// The way in which a file is not what was approved.
enum Difference {
    /// These terms were added or removed. Each is a sign, a space and the term.
    Terms(Vec<String>),
    Unreadable,
    Missing,
}

impl Difference {
    /// The key or the criterion that the first differing term is about.
    fn first_key(&self) -> Option<&str> {
        let Self::Terms(terms) = self else { return None };
        terms.iter().find_map(|term| term.split([' ', ':']).nth(1))
    }

    fn problem(&self, target: ApprovalTarget, path: &RepoPath, line: u32) -> Problem {
        let what = match &target {
            ApprovalTarget::Config => "config".to_owned(),
            task => format!("definition of task {task}"),
        };
        let changed = |message: String| Problem::new(Code::ContractChanged, message);
        let revert = format!("have a person run `ambit revert {}`", shell_word(path));
        let problem = match self {
            Self::Terms(terms) => {
                let terms = terms.join("\n");
                let approve = Action::new(Command::Approve, format!("Approve the {what} as it now stands"));
                changed(format!("This file differs from the approved {what}, which stays in force:\n{terms}"))
                    .hint(format!("Undo the edit, or have a person run `ambit approve {}`.", shell_word(&target)))
                    .offer(approve.approving(target))
            }
            Self::Unreadable => changed(format!("This file can't be read, so the approved {what} stays in force."))
                .hint(format!("Fix the file, or {revert}.")),
            Self::Missing => changed(format!("This file is missing, so the approved {what} stays in force."))
                .hint(format!("Put the file back, or {revert}.")),
        };
        problem
            .at(path, line)
            .offer(Action::new(Command::Revert, format!("Restore the approved {what}")).path(path))
            .offer(Action::new(Command::Diff, format!("Show what changed in the {what}")).path(path))
    }
}
