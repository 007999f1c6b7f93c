//! Follows objective → requirement → task → criterion → evidence → files, from either end.

mod render;
mod target;
mod task;

pub use render::{outline, task_markdown};
pub use task::{TracedCriterion, TracedProof, TracedTask};

use crate::authored::artefact::Artefact;
use crate::authored::feature_config::Phase;
use crate::basics::id::{FeatureId, TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::project::feature::Feature;
use crate::project::requirement::RequirementAddress;
use crate::project::{Project, State};
use crate::status::FocusStatus;
use crate::stored::shelf::Card;
use serde::Serialize;
use std::collections::BTreeSet;
use target::Target;

/// The trace of one feature, or when `feature` is `None`, of the tasks that are in no feature.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub feature: Option<FeatureId>,
    pub title: String,
    pub objective: String,
    pub phase: Option<Phase>,
    pub requirements: Vec<TracedRequirement>,
    /// The tasks that name no requirement. The others are under their requirements.
    pub tasks: Vec<TracedTask>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedRequirement {
    pub id: String,
    pub path: RepoPath,
    /// A requirement that is gone from its file has no line.
    pub line: Option<u32>,
    pub text: String,
    /// Whether it has changed since one of its tasks was built for it.
    pub drift: bool,
    pub tasks: Vec<TracedTask>,
}

/// The trace of each feature, and then that of the tasks in no feature if there are any.
pub fn all_traces(project: &Project, focus: Option<&FocusStatus>) -> Vec<Trace> {
    traces_with(project, focus, |_| true)
}

/// Of the tasks on the shelf, these have only the ones whose cards are wanted.
fn traces_with(project: &Project, focus: Option<&FocusStatus>, is_wanted: impl FnMut(&Card) -> bool) -> Vec<Trace> {
    let mut tasks = project.unshelved_ids();
    tasks.extend(project.ledger.shelf.fetch(is_wanted));
    let mut traces = vec![];
    for feature in project.features() {
        let mut own = feature.live_tasks();
        own.retain(|task| project.card(task).is_none() || tasks.contains(task));
        traces.push(Trace::of_some_tasks(feature, focus, own));
    }
    tasks.retain(|task| project.feature_of(task).is_none() && project.state(task) != State::Dropped);
    let rest = Trace::of_tasks_in_no_feature(project, focus, tasks);
    if !rest.is_empty() {
        traces.push(rest);
    }
    traces
}

/// All that leads to or from what a user `typed`: a feature, a requirement, a task, a test or a file.
/// `path` is the same text read as a path, if it can be.
pub fn traces_to(
    project: &Project,
    focus: Option<&FocusStatus>,
    typed: &str,
    path: Option<RepoPath>,
) -> Result<Vec<Trace>, Refusal> {
    if let Some(feature) = project.named_feature(&TypedName::new(typed)) {
        return Ok(vec![Trace::of_feature(feature, focus)]);
    }
    let target = Target::new(project, typed, path);
    // A task that has drifted marks its requirement for the others too.
    let mut may_have_drifted = project.drift_test();
    let mut traces = traces_with(project, focus, |card| target.may_need(card) || may_have_drifted(card));
    for trace in &mut traces {
        target.narrow(trace);
    }
    traces.retain(|trace| !trace.is_empty());
    if traces.is_empty() {
        let hint = "Name a feature, a requirement, a task, a test, or a file that a task changes.";
        return Err(Refusal::request(format!("Nothing traces to `{typed}`."), hint));
    }
    Ok(traces)
}

impl Trace {
    pub fn of_feature(feature: Feature, focus: Option<&FocusStatus>) -> Self {
        Self::of_some_tasks(feature, focus, feature.live_tasks())
    }

    fn of_some_tasks(feature: Feature, focus: Option<&FocusStatus>, tasks: Vec<&TaskId>) -> Self {
        let mut trace = Self {
            feature: Some(feature.id.clone()),
            title: feature.title(),
            objective: feature.objective(),
            phase: Some(feature.phase()),
            requirements: vec![],
            tasks: vec![],
        };
        // The spec's requirements go in first, so that they keep their order, and one with no task shows too.
        if feature.has_spec() {
            for requirement in feature.document(Artefact::Spec).listed_requirements() {
                let address = RequirementAddress::new(feature.path_of(Artefact::Spec), &requirement.id);
                trace.find_or_add_requirement(feature.project, address);
            }
        }
        for task in tasks {
            trace.add_task(feature.project, focus, task);
        }
        trace
    }

    fn of_tasks_in_no_feature(project: &Project, focus: Option<&FocusStatus>, tasks: BTreeSet<&TaskId>) -> Self {
        let mut trace = Self {
            feature: None,
            title: "Tasks in no feature".to_owned(),
            objective: String::new(),
            phase: None,
            requirements: vec![],
            tasks: vec![],
        };
        for task in tasks {
            trace.add_task(project, focus, task);
        }
        trace
    }

    fn is_empty(&self) -> bool {
        self.requirements.is_empty() && self.tasks.is_empty()
    }

    /// Puts the task under each requirement that it names, or among `tasks` if it names none.
    fn add_task(&mut self, project: &Project, focus: Option<&FocusStatus>, task: &TaskId) {
        let contract = project.receipt(task).map(|receipt| &receipt.contract).or_else(|| project.contract(task));
        let mut names_a_requirement = false;
        for written in contract.into_iter().flat_map(|contract| &contract.requirements) {
            let Some(address) = project.requirement_address(task, written) else { continue };
            names_a_requirement = true;
            let requirement = self.find_or_add_requirement(project, address);
            requirement.drift |= project.drift_of(task).iter().any(|rewording| rewording.requirement == *written);
            requirement.tasks.push(TracedTask::of(project, focus, task));
        }
        if !names_a_requirement {
            self.tasks.push(TracedTask::of(project, focus, task));
        }
    }

    fn find_or_add_requirement(&mut self, project: &Project, address: RequirementAddress) -> &mut TracedRequirement {
        if let Some(index) = self.requirements.iter().position(|known| address.points_to(&known.path, &known.id)) {
            return &mut self.requirements[index];
        }
        let stated = project.document(&address.path).requirement(address.id);
        let index = self.requirements.len();
        self.requirements.push(TracedRequirement {
            id: address.id.to_owned(),
            path: address.path,
            line: stated.map(|requirement| requirement.lines.first),
            text: stated.map_or("(gone)", |requirement| &requirement.text).to_owned(),
            drift: false,
            tasks: vec![],
        });
        &mut self.requirements[index]
    }
}
