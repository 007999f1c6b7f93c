//! Tells the user, once, of what another process has left for them to answer.

use crate::editor::{Editor, convert};
use ambit_core::basics::id::TaskId;
use ambit_core::problem::action::Command;
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::view::shown::BoundAction;
use ambit_engine::watch::Snapshot;
use std::path::Path;

/// The choices that the user has been offered, and that are still open.
#[derive(Default)]
pub struct Announced(Vec<Vec<BoundAction>>);

impl Announced {
    /// It goes by the disk, so that unsaved typing in a file hides no edit that was made behind it.
    /// `is_in_view` says whether the user has the problem before their eyes already.
    pub fn update(&mut self, editor: &Editor, root: &Path, snapshot: &Snapshot, is_in_view: impl Fn(&Problem) -> bool) {
        let earlier = std::mem::take(&mut self.0);
        let problems = snapshot.focus_problems.iter().chain(snapshot.problems_beside_focus.iter());
        for problem in problems.filter(|problem| awaits_answer(&snapshot.project, problem)) {
            let bind = |action| BoundAction::of(&snapshot.project, action);
            let choices: Vec<BoundAction> =
                problem.actions.iter().cloned().map(|action| bind(action.into_button())).collect();
            // Without buttons, a message about an edit that is in view would only be in the way.
            let is_worth_telling =
                editor.abilities.has_views || problem.code == Code::ScopeRequest || !is_in_view(problem);
            if is_worth_telling && !earlier.contains(&choices) && !self.0.contains(&choices) {
                let buttons = choices.iter().map(|choice| convert::command(choice, root)).collect();
                editor.announce(&words(problem), buttons);
            }
            self.0.push(choices);
        }
    }
}

fn awaits_answer(project: &Project, problem: &Problem) -> bool {
    if problem.code == Code::ContractChanged
        && problem.path.as_ref().and_then(TaskId::of_file).is_some_and(|task| project.agent_may_approve(&task))
    {
        return false;
    }
    let offers_approval = problem.actions.iter().any(|action| action.command == Command::Approve);
    problem.code == Code::ScopeRequest || (problem.code == Code::ContractChanged && offers_approval)
}

fn words(problem: &Problem) -> String {
    match &problem.path {
        Some(path) if problem.code == Code::ContractChanged => format!("{path}: {}", problem.message),
        _ => problem.message.clone(),
    }
}
