//! Every task with its evidence, and every file with its standing, for views that show them all.

use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::project::open_items::OpenItem;
use crate::project::source::ListedItem;
use crate::project::{Project, State, TaskSummary};
use crate::proof::evidence::Evidence;
use crate::status::FocusStatus;
use crate::survey::Survey;
use crate::survey::scope::{Reach, ScopeVerdict};
use crate::view::progress::{evidence, progress};
use serde::{Deserialize, Serialize};

const RECENT_TASKS: usize = 100;
const TASKS_NOT_BEGUN: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct TaskOverview {
    #[serde(flatten)]
    pub summary: TaskSummary,
    pub path: RepoPath,
    pub feature: Option<FeatureId>,
    pub dependencies: Vec<TaskId>,
    /// The evidence of each criterion. Only one that is proven shows as `passed`.
    pub evidence: Vec<Evidence>,
    pub progress: String,
    pub has_drifted: bool,
    /// The item, if this is one in another tool's list that has no task yet.
    #[serde(skip)]
    pub listed: Option<ListedItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    InScope,
    Stray,
}

/// Which tasks an overview has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breadth {
    /// All that are under way, have drifted or are in a feature that has not shipped. Of the others, it has the ones
    /// that finished last, and the first of those that have not begun.
    #[default]
    Current,
    All,
}

pub struct Overview {
    pub tasks: Vec<TaskOverview>,
    /// How many tasks and open items it does not have.
    pub left_out: usize,
}

pub fn overview(project: &Project, focus: Option<&FocusStatus>, breadth: Breadth) -> Overview {
    let shelf = &project.ledger.shelf;
    let is_recent = shelf.latest(RECENT_TASKS);
    let unshipped = project.unshipped_features();
    let is_always_shown =
        |task: &TaskId| breadth == Breadth::All || unshipped.iter().any(|feature| feature.has_task(task));
    let mut tasks = project.unshelved_ids();
    let mut may_have_drifted = project.drift_test();
    tasks.extend(shelf.fetch(|card| is_always_shown(&card.task) || is_recent(card) || may_have_drifted(card)));
    let mut overviews = vec![];
    let mut not_begun = 0;
    for summary in project.list_of(tasks) {
        if matches!(summary.state, State::Todo | State::Blocked) && !is_always_shown(&summary.id) {
            not_begun += 1;
            if not_begun > TASKS_NOT_BEGUN {
                continue;
            }
        }
        overviews.push(task_overview(project, focus, summary));
    }
    let items = project.open_items();
    let total = project.count_tasks() + items.len();
    let room = if breadth == Breadth::All { usize::MAX } else { TASKS_NOT_BEGUN.saturating_sub(not_begun) };
    overviews.extend(items.into_iter().take(room).map(item_overview));
    Overview { left_out: total - overviews.len(), tasks: overviews }
}

/// What a file is to the task in focus, if anything.
pub fn standing(project: &Project, survey: &Survey, path: &RepoPath) -> Option<Standing> {
    if project.focus().is_none() || survey.scope.is_free(path) {
        return None;
    }
    if survey.changes.get(path).is_some_and(|changed| changed.verdict != ScopeVerdict::Inside) {
        return Some(Standing::Stray);
    }
    match survey.scope.reach(path) {
        Reach::Whole | Reach::Symbols(_) => Some(Standing::InScope),
        Reach::Nothing => None,
    }
}

fn task_overview(project: &Project, focus: Option<&FocusStatus>, summary: TaskSummary) -> TaskOverview {
    let task = &summary.id;
    let contract = project.receipt(task).map(|receipt| &receipt.contract).or_else(|| project.contract(task));
    let blocked_by = contract.into_iter().flat_map(|contract| &contract.blocked_by);
    TaskOverview {
        path: task.file(),
        feature: task.feature(),
        dependencies: blocked_by.map(|written| project.dependency(task, written)).collect(),
        evidence: evidence(project, focus, task),
        progress: progress(project, focus, task),
        has_drifted: !project.drift_of(task).is_empty(),
        listed: None,
        summary,
    }
}

fn item_overview(OpenItem { item, summary }: OpenItem) -> TaskOverview {
    TaskOverview {
        path: item.list.path.clone(),
        feature: None,
        dependencies: summary.waits_for.clone(),
        evidence: vec![],
        progress: format!("in {}", item.list.format().name),
        has_drifted: false,
        listed: Some(item),
        summary,
    }
}
