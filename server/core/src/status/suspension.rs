//! Says why the task in focus is not being checked, and how to get back to it.

use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::stored::base::Baseline;
use crate::survey::{Survey, Suspension};

pub fn suspension_problem(project: &Project, focus: Focus, survey: &Survey) -> Option<Problem> {
    let suspension = survey.suspension.as_ref()?;
    let task = focus.id;
    let message = format!("Task {task} is not being checked while {}.", cause(suspension));
    let hint = way_back(suspension, &focus.work.baseline);
    Some(Problem::new(Code::ScopeSuspended, message).at(&task.file(), project.line_of(task, None)).hint(hint))
}

fn cause(suspension: &Suspension) -> String {
    match suspension {
        Suspension::Operation(name) => format!("a {name} is under way"),
        Suspension::BaseLost => "git lacks the commit that it started from, as after history is rewritten".to_owned(),
        Suspension::Elsewhere(Some(branch)) => format!("the branch {branch} is checked out"),
        Suspension::Elsewhere(None) => "another commit is checked out".to_owned(),
    }
}

fn way_back(suspension: &Suspension, baseline: &Baseline) -> String {
    match suspension {
        Suspension::Operation(name) => format!("Finish or abort the {name}."),
        Suspension::BaseLost => {
            "Have a person run `ambit start --from REF`, with the last commit before the task's work; \
             or `ambit drop --note \"WHY\"`."
                .to_owned()
        }
        Suspension::Elsewhere(_) => {
            let commit = baseline.commit.as_ref().map(|commit| commit.as_str());
            let home = baseline.branch.as_deref().or(commit).unwrap_or_default();
            format!("Check out {home} again, or run `ambit start` to carry the task on here.")
        }
    }
}
