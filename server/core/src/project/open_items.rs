//! The items of other tools' lists that are still to be done and have no task yet, and what each waits for.

use super::source::{ItemTasks, ListedItem};
use super::{Project, State, TaskSummary};
use crate::authored::task_list::{Mark, TaskList, is_same_id};
use crate::basics::id::{TaskId, TypedName};
use crate::basics::list_path::ListPath;
use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};
use std::sync::Arc;

/// Spec Kit notes here which feature is being worked on.
const ACTIVE_FEATURE: &str = ".specify/feature.json";
/// A task's title is cut after about this many bytes, since an item may be a whole paragraph.
const TITLE_LENGTH: usize = 140;
const WORDS_IN_AN_ID: usize = 4;

#[derive(Clone, Debug)]
pub struct OpenItem {
    pub item: ListedItem,
    /// It has the id that a task for the item will have.
    pub summary: TaskSummary,
}

impl Project {
    /// In each list's own order. The lists that are being worked on come first.
    pub fn open_items(&self) -> Vec<OpenItem> {
        let mut lists = self.lists.current();
        lists.retain(|list| list.items.iter().any(|item| self.lists.mark(list, item) == Mark::Open));
        if lists.is_empty() {
            return vec![];
        }
        let tasks = self.item_tasks(&lists);
        let active = self.lists.text_on_disk(&RepoPath::known(ACTIVE_FEATURE)).unwrap_or_default().to_lowercase();
        lists.sort_by_cached_key(|list| {
            let is_active = !list.is_one_item() && active.contains(&format!("/{}\"", list.place.name));
            let is_begun = ListedItem::all_in(list).any(|item| tasks.of(&item).is_some());
            (!is_active, !is_begun)
        });
        let items = lists.iter().flat_map(ListedItem::all_in).filter(|item| self.needs_a_task(item, &tasks));
        items.map(|item| OpenItem { summary: self.item_summary(&item, &tasks), item }).collect()
    }

    /// The open item that has this name in `ambit list`, if no task has it.
    pub fn named_item(&self, typed: &TypedName) -> Option<ListedItem> {
        if self.named_task(typed).is_some() {
            return None;
        }
        let mut named = self.open_items();
        named.retain(|open| open.summary.id.as_str().eq_ignore_ascii_case(typed.as_str()));
        if named.len() == 1 { named.pop().map(|open| open.item) } else { None }
    }

    /// Whether the item is open, and no task or smaller item stands for its work.
    pub fn needs_a_task(&self, item: &ListedItem, tasks: &ItemTasks) -> bool {
        self.mark_of(item) == Mark::Open
            && item.list.parts_of(item.index).all(|part| part.is_optional)
            && item.and_parents().all(|outer| tasks.of(&outer).is_none())
    }

    /// The name of its list and its own id. Where those are not enough, the first words of its title follow.
    pub fn id_for(&self, item: &ListedItem) -> TaskId {
        let list = &item.list;
        let home = list.place.home();
        let mut parts = vec![home.name(), &list.place.name];
        let is_unique = match &item.id {
            Some(_) if list.is_one_item() => {
                self.lists.namesakes(&list.place).iter().filter(|it| it.place.is_current).count() <= 1
            }
            Some(id) => {
                parts.push(id);
                list.with_id(id).len() == 1
            }
            None => false,
        };
        let join = |parts: &[&str]| {
            let words: Vec<String> =
                parts.iter().filter_map(|part| Some(TaskId::from_title(part)?.to_string())).collect();
            TaskId::known(words.join("-"))
        };
        if is_unique && !self.exists(&join(&parts)) {
            return join(&parts);
        }
        let start = first_words(&item.title);
        parts.push(&start);
        let starts_alike = list.items.iter().filter(|other| other.id == item.id && first_words(&other.title) == start);
        let line = item.lines.first.to_string();
        if starts_alike.count() > 1 || self.exists(&join(&parts)) {
            parts.push(&line);
        }
        join(&parts)
    }

    /// The items that the task's item depends on in its list, and that are not done. Each goes by the id of its task.
    pub fn open_dependencies_in_source(&self, task: &TaskId) -> Vec<TaskId> {
        let Some(item) = self.source_of(task).and_then(|source| self.item_of(source)) else { return vec![] };
        let awaited = self.awaited_items(&item);
        self.ids_of_unproven(&awaited, &self.item_tasks(awaited.iter().map(|other| &other.list)))
    }

    /// The items that `item` depends on. One with parts stands for those that are not optional.
    pub fn awaited_items(&self, item: &ListedItem) -> Vec<ListedItem> {
        let mut awaited = vec![];
        for outer in item.and_parents() {
            for id in &outer.dependencies {
                awaited.extend(self.items_with_id(&item.list, id).iter().flat_map(required_parts));
            }
        }
        awaited.retain(|other| other.list.path != item.list.path || other.index != item.index);
        awaited
    }

    /// A problem for each place in the current lists that may be meant as an item, and is not read as one.
    pub fn unread_items(&self) -> Vec<Problem> {
        let mut problems = vec![];
        for list in self.lists.current() {
            let problem = |(line, cause): &(u32, String)| Problem::new(Code::InvalidFile, cause).at(&list.path, *line);
            problems.extend(list.unread.iter().map(problem).map(Problem::into_note));
        }
        problems
    }

    fn items_with_id(&self, list: &Arc<TaskList>, id: &str) -> Vec<ListedItem> {
        if !list.is_one_item() {
            return ListedItem::all_in(list).filter(|other| other.has_id(id)).collect();
        }
        // Backlog.md takes a bare number for a task's id too.
        let prefix = list.place.name.split('-').next().unwrap_or_default();
        let name = if id.contains('-') { id.to_lowercase() } else { format!("{prefix}-{id}") };
        let mut lists = self.lists.namesakes(&ListPath { name: name.clone(), ..list.place.clone() });
        lists.retain(|other| other.place.is_current && is_same_id(&other.place.name, &name));
        lists.iter().flat_map(ListedItem::all_in).collect()
    }

    fn ids_of_unproven(&self, items: &[ListedItem], tasks: &ItemTasks) -> Vec<TaskId> {
        let mut ids = vec![];
        for item in items.iter().filter(|item| self.mark_of(item) == Mark::Open) {
            match item.and_parents().find_map(|outer| tasks.of(&outer)) {
                Some(task) if self.is_proven(task) => {}
                Some(task) => ids.push(task.clone()),
                None => ids.push(self.id_for(item)),
            }
        }
        ids.dedup();
        ids
    }

    fn item_summary(&self, item: &ListedItem, tasks: &ItemTasks) -> TaskSummary {
        let waits_for = self.ids_of_unproven(&self.awaited_items(item), tasks);
        TaskSummary {
            id: self.id_for(item),
            title: short_title(&item.title),
            state: if waits_for.is_empty() { State::Todo } else { State::Blocked },
            focus: false,
            merged: false,
            paused: false,
            waits_for,
            item: Some(item.address()),
        }
    }
}

pub fn short_title(title: &str) -> String {
    if title.len() <= TITLE_LENGTH {
        return title.to_owned();
    }
    let start = &title[..title.floor_char_boundary(TITLE_LENGTH)];
    format!("{}…", start.rsplit_once(' ').map_or(start, |(whole_words, _)| whole_words))
}

fn first_words(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(WORDS_IN_AN_ID);
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

fn required_parts(item: &ListedItem) -> Vec<ListedItem> {
    let is_required_part = |other: &ListedItem| other.parent == Some(item.index) && !other.is_optional;
    let parts: Vec<ListedItem> = ListedItem::all_in(&item.list).filter(is_required_part).collect();
    if parts.is_empty() || item.mark == Mark::Ticked {
        return vec![item.clone()];
    }
    parts.iter().flat_map(required_parts).collect()
}
