//! Keeps the marks of other tools' lists in step with the tasks: an item is ticked when its task is done.

use crate::authored::task_list::{Mark, TaskList, backlog, with_box};
use crate::basics::contract::TaskSource;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::project::source::ListedItem;
use crate::project::{Project, State};
use crate::stored::journal::Event;
use crate::stored::record::Body;
use jiff::Timestamp;

/// A mark that is to be set.
pub struct DueMark {
    pub path: RepoPath,
    source: TaskSource,
    /// This is `Ticked` or `Open`.
    mark: Mark,
    /// What to tell the user once it is set.
    pub message: String,
}

/// The marks that follow from a decision's events.
pub fn marks_due(project: &Project, events: &[Event]) -> Vec<DueMark> {
    let mut due = vec![];
    let mut has_close = false;
    for event in events {
        let Event::Recorded(stored) = event else { continue };
        has_close |= stored.body().attempt().is_some();
        match stored.body() {
            Body::Receipt(receipt) => {
                due.extend(DueMark::of(project, receipt.contract.source.as_deref(), Mark::Ticked))
            }
            Body::Reopening { task } => due.extend(DueMark::of(project, project.source_of(task), Mark::Open)),
            _ => {}
        }
    }
    if has_close && !project.ledger.merged.is_empty() {
        // A merge makes a task done with no command of Ambit's, so the next close ticks its item.
        let merged = project.sources().filter(|(task, _)| project.is_merged(task));
        due.extend(merged.filter_map(|(task, _)| overdue_tick(project, task)));
    }
    due
}

/// The tick of a task that is done, if its item lacks it.
pub fn overdue_tick(project: &Project, task: &TaskId) -> Option<DueMark> {
    if project.state(task) != State::Done {
        return None;
    }
    let source = project.source_of(task)?;
    let item = project.item_of(source)?;
    if project.mark_of(&item) != Mark::Open || !project.lacking_criteria(task, &item).is_empty() {
        return None;
    }
    DueMark::of(project, Some(source), Mark::Ticked)
}

impl DueMark {
    fn of(project: &Project, source: Option<&TaskSource>, mark: Mark) -> Option<Self> {
        let source = source?.clone();
        let item = project.item_of(&source)?;
        let verb = if mark == Mark::Ticked { "Ticked" } else { "Cleared the tick of" };
        Some(Self { path: item.list.path.clone(), message: format!("{verb} {}.", item.address()), source, mark })
    }

    /// The list's `text` with the mark set. The item is looked for again, since the text may be newer than the project.
    pub fn set_in(&self, project: &Project, text: &str, now: Timestamp) -> String {
        let mut project = project.clone();
        let Some(list) = TaskList::parse(&self.path, text) else { return text.to_owned() };
        project.lists.overlay(list.into());
        let Some(item) = project.item_of(&self.source) else { return text.to_owned() };
        let sign = if self.mark == Mark::Ticked { 'x' } else { ' ' };
        let is_set = (project.mark_of(&item) == Mark::Ticked) == (self.mark == Mark::Ticked);
        match &item.mark {
            Mark::Status(_) => self.set_in_backlog_task(&project, &item, text, sign, now),
            _ if is_set => text.to_owned(),
            _ => with_box(text, item.lines.first, sign),
        }
    }

    fn set_in_backlog_task(
        &self,
        project: &Project,
        item: &ListedItem,
        text: &str,
        sign: char,
        now: Timestamp,
    ) -> String {
        let is_done = self.mark == Mark::Ticked;
        let mut edited = text.to_owned();
        for criterion in item.criteria.iter().filter(|criterion| criterion.is_ticked != is_done) {
            edited = with_box(&edited, criterion.line, sign);
        }
        if edited == text && (project.mark_of(item) == Mark::Ticked) == is_done {
            return edited;
        }
        let statuses = project.lists.statuses(&item.list.place.folder);
        backlog::with_status(&edited, if is_done { statuses.done() } else { statuses.in_progress() }, now)
    }
}
