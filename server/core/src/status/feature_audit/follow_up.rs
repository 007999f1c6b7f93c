//! The tasks that an audit drafts for what it has found.

use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::text::prose;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::feature::Feature;
use std::collections::BTreeSet;

/// A task that Ambit has drafted. Its file has yet to be written.
pub struct FollowUp {
    pub id: TaskId,
    pub title: String,
    /// The task's description, which says what it was drafted for.
    pub why: String,
    pub contract: Contract,
}

/// An id for a new task with this title. No task has it, nor any of those that were just `drafted`.
pub fn free_task_id(project: &Project, feature: Option<&FeatureId>, title: &str, drafted: &[FollowUp]) -> TaskId {
    let name = TaskId::from_title(title).map_or("follow-up".into(), |id| id.to_string());
    let id_of = |name: &str| match feature {
        Some(feature) => feature.task(name),
        None => TaskId::new(name),
    };
    let mut id = id_of(&name);
    let mut number = 1;
    while project.exists(&id) || drafted.iter().any(|follow_up| follow_up.id == id) {
        number += 1;
        id = id_of(&format!("{name}-{number}"));
    }
    id
}

/// Something that an audit found wanting, with the title and the contract of a task that would make it good.
pub(super) struct Shortfall {
    pub causes: Vec<Problem>,
    pub title: String,
    pub contract: Contract,
}

/// The tasks that one audit has drafted so far.
#[derive(Default)]
pub(super) struct FollowUps {
    pub tasks: Vec<FollowUp>,
    /// The causes of the tasks, each with a hint that names its task.
    pub problems: Vec<Problem>,
    /// One line for each of the problems, fit to be committed.
    pub summaries: Vec<String>,
}

impl FollowUps {
    /// Drafts a task of the feature for the shortfall, and returns its id.
    pub fn draft(&mut self, feature: Feature, shortfall: Shortfall) -> TaskId {
        let Shortfall { causes, title, contract } = shortfall;
        let id = free_task_id(feature.project, Some(feature.id), &title, &self.tasks);
        let mut why = "The audit found:\n\n".to_owned();
        for cause in causes {
            // A run's output may hold secrets, so it stays out of what is committed.
            let summary = cause.without_output().message.trim_end_matches('.').to_owned();
            why += &format!("> {}.\n", prose(&summary));
            self.summaries.push(summary);
            let mut hint = format!("Task {id} is drafted for it.");
            if cause.code == Code::Orphan {
                hint += " If it is only your own, have git ignore it, and drop that task.";
            }
            self.problems.push(cause.hint(hint));
        }
        self.tasks.push(FollowUp { id: id.clone(), title, why, contract });
        id
    }
}

pub(super) fn numbered_criterion(number: usize, text: &str, proof: Proof) -> Criterion {
    Criterion { id: format!("AC{number}"), text: text.to_owned(), proofs: BTreeSet::from([proof]) }
}
