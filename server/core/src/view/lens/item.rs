//! The lenses of another tool's list: a start on each open item, and the evidence on each that has a task.

use super::{Lens, task_actions};
use crate::authored::task_list::Mark;
use crate::basics::path::RepoPath;
use crate::problem::action::{Action, Command};
use crate::project::source::ListedItem;
use crate::project::{Project, State};
use crate::status::FocusStatus;

pub fn item_lenses(project: &Project, focus: Option<&FocusStatus>, path: &RepoPath) -> Vec<Lens> {
    let Some(list) = project.lists.get(path) else { return vec![] };
    let tasks = project.item_tasks([&list]);
    let mut lenses = vec![];
    for item in ListedItem::all_in(&list) {
        let mut actions = vec![];
        if let Some(task) = tasks.of(&item) {
            actions = task_actions(project, focus, task);
            if project.state(task) == State::Done && project.mark_of(&item) == Mark::Open {
                actions.push(Action::new(Command::Close, "Tick").task(task));
            }
        } else if list.place.is_current && project.needs_a_task(&item, &tasks) {
            actions.push(start_item(project, &item));
        }
        for action in actions {
            let lens = Lens { line: item.lines.first, span: item.lines, action };
            lenses.push(if list.is_one_item() { Lens::for_whole_file(lens.line, lens.action) } else { lens });
        }
    }
    lenses
}

pub fn start_item(project: &Project, item: &ListedItem) -> Action {
    Action { item: Some(project.source_for(item)), ..Action::new(Command::Start, "Start").task(&project.id_for(item)) }
}
