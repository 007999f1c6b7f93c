//! Holds an open task to its item: what the item said when the task was made, and the criteria that it has.

use super::Project;
use super::source::{ListedItem, Trail};
use crate::authored::task_list::github::Issue;
use crate::authored::task_list::with_source;
use crate::basics::contract::TaskSource;
use crate::basics::id::TaskId;
use crate::basics::text::{excerpt, list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};

/// What keeps an open task from being the task of its item.
pub fn source_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let Some(source) = project.source_of(task) else { return vec![] };
    let line = project.task_file(task).and_then(|file| file.places.source).unwrap_or(1);
    let problem = |message: String| Problem::new(Code::NeedsAnotherLook, message).at(&task.file(), line);
    let approve = format!("`ambit approve {}`", shell_word(task));
    let address = &source.address;
    let said = excerpt(source.text.as_deref().unwrap_or_default());
    match project.trail_of(source) {
        Trail::Issue => {
            let quoted = project.task_file(task).map(|file| Issue::quoted_in(&file.description).criteria());
            let lacking = |text: &&str| {
                problem(format!("{address} has a criterion that task {task} lacks: {}", excerpt(text)))
                    .hint(format!("Add it to the task in those words and run {approve}, or ask the user."))
            };
            project.lacking_among(task, &quoted.unwrap_or_default()).iter().map(lacking).collect()
        }
        Trail::Found(item) => {
            let lacking = |text: &&str| {
                problem(format!("{} has a criterion that task {task} lacks: {}", item.address(), excerpt(text)))
                    .hint(format!("Add it to the task in those words and run {approve}, or take it out of the item."))
                    .see(&item.list.path, item.lines.first, "The item")
            };
            project.lacking_criteria(task, &item).iter().map(lacking).collect()
        }
        Trail::Changed(item) => vec![
            problem(format!("The item of task {task} has changed, and may now be {}:\n- {said}\n+ {}", item.address(), excerpt(&item.list.words_for(item.index))))
                .hint(format!("If the task is still for that item, have a person run {approve}. If not, correct `source`."))
                .see(&item.list.path, item.lines.first, "The item")
                .offer(Action::new(Command::Approve, format!("Approve task {task} for the new wording")).task(task)),
        ],
        Trail::Ambiguous(items) => vec![
            problem(format!("The item of task {task} may be any of {}.", list(items.iter().map(ListedItem::address))))
                .hint(format!("Write the right one as its `source`, and have a person run {approve}.")),
        ],
        Trail::Gone => vec![
            problem(format!("The item of task {task} is no longer at {address}, and no other says the same: {said}"))
                .hint(format!("Put it back, or correct `source`. Or have a person run {approve}, which keeps the task with no item."))
                .offer(Action::new(Command::Approve, format!("Keep task {task} with no item")).task(task)),
        ],
    }
}

impl Project {
    /// The text of a draft whose `source` was typed by hand, with what its item says, so that the item can be followed.
    pub fn with_source_text(&self, task: &TaskId, text: &str) -> Option<String> {
        let source = self.task_file(task)?.contract.source.as_deref()?;
        if source.text.is_some() || self.approved_contract(task).is_some() {
            return None;
        }
        with_source(task, text, Some(&self.source_for(&self.item_of(source)?)))
    }

    /// The text of the task's file once a person has approved what became of its item, if that changed or went.
    pub fn with_source_as_it_is(&self, task: &TaskId, text: &str) -> Option<String> {
        let source = self.task_file(task)?.contract.source.as_deref()?;
        match self.trail_of(source) {
            Trail::Changed(item) => with_source(task, text, Some(&self.source_for(&item))),
            Trail::Gone => with_source(task, text, None),
            Trail::Found(_) => self.with_source_text(task, text),
            Trail::Issue | Trail::Ambiguous(_) => None,
        }
    }

    /// As [`Self::follow`], but an item that is another task's has only taken the number of one that is gone.
    fn trail_of(&self, source: &TaskSource) -> Trail {
        match self.follow(source) {
            Trail::Changed(item) if self.item_tasks([&item.list]).of(&item).is_some() => Trail::Gone,
            trail => trail,
        }
    }
}
