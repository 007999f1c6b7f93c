//! The lists of tasks that `ambit list` and `ambit next` show.

use super::feature::{Feature, FeatureSummary};
use super::open_items::OpenItem;
use super::{Project, State};
use crate::basics::id::TaskId;
use crate::problem::Problem;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listing {
    pub tasks: Vec<TaskSummary>,
    pub features: Vec<FeatureSummary>,
    /// What could not be read in other tools' lists.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TaskSummary {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub focus: bool,
    /// Whether it is done because it was merged, with no acceptance of its own.
    pub merged: bool,
    /// Whether it is in progress, and does not have the focus.
    pub paused: bool,
    /// The dependencies that are not done.
    pub waits_for: Vec<TaskId>,
    /// The address of the item, if this is one in another tool's list that has no task yet.
    pub item: Option<String>,
}

impl Project {
    pub fn listing(&self) -> Listing {
        let mut tasks = self.list();
        let after_open_tasks = tasks.partition_point(|task| !task.state.is_finished());
        tasks.splice(after_open_tasks..after_open_tasks, self.open_items().into_iter().map(|open| open.summary));
        let features = self.features().into_iter().map(Feature::summary).collect();
        Listing { tasks, features, problems: self.unread_items() }
    }

    /// Every task. The one in focus comes first, and the others follow by state and then by id.
    pub fn list(&self) -> Vec<TaskSummary> {
        self.list_of(self.ids())
    }

    pub(crate) fn list_of(&self, tasks: BTreeSet<&TaskId>) -> Vec<TaskSummary> {
        let mut tasks: Vec<TaskSummary> = tasks.into_iter().map(|task| self.summary(task)).collect();
        tasks.sort_by_key(|task| (!task.focus, task.state));
        tasks
    }

    /// The tasks that can be worked on now: the one in focus, the paused ones, and then those not begun.
    /// Tasks whose files are not complete come last.
    pub fn ready(&self) -> Vec<TaskSummary> {
        let mut tasks = self.list_of(self.unshelved_ids());
        tasks.retain(|task| task.focus || (task.can_start() && self.handed_in(&task.id).is_none()));
        tasks.sort_by_cached_key(|task| !task.focus && !self.has_complete_file(&task.id));
        tasks
    }

    /// Those tasks, and then the items that can be begun.
    pub fn ready_with_items(&self) -> Vec<TaskSummary> {
        self.ready().into_iter().chain(self.ready_items().into_iter().map(|open| open.summary)).collect()
    }

    /// Optional items come last.
    pub fn ready_items(&self) -> Vec<OpenItem> {
        let mut items = self.open_items();
        items.retain(|open| open.summary.can_start());
        items.sort_by_key(|open| open.item.is_optional);
        items
    }

    pub fn summary(&self, task: &TaskId) -> TaskSummary {
        let state = self.state(task);
        let focus = !state.is_finished() && self.journal.focus.as_ref() == Some(task);
        TaskSummary {
            id: task.clone(),
            title: self.title(task),
            state,
            focus,
            merged: !self.ledger.merged.is_empty() && self.is_merged(task),
            paused: state == State::InProgress && !focus,
            waits_for: if state.is_finished() { vec![] } else { self.open_dependencies(task) },
            item: None,
        }
    }

    fn has_complete_file(&self, task: &TaskId) -> bool {
        self.task_file(task).is_some_and(|file| file.obstacles(&task.file()).is_empty())
    }
}

impl TaskSummary {
    fn can_start(&self) -> bool {
        !self.state.is_finished() && self.state != State::Blocked && self.waits_for.is_empty()
    }
}
