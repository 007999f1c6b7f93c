//! Finds the item that a task was made from. An item is known by what it says, since its number and its file change.

use super::openspec_paths::without_date;
use super::{Project, State};
use crate::authored::task_list::{Item, ItemCriterion, Mark, TaskList, essence, github, title_in};
use crate::basics::contract::TaskSource;
use crate::basics::id::TaskId;
use crate::basics::list_path::{ListPath, Tool};
use crate::basics::path::RepoPath;
use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

/// One item, with the list that has it.
#[derive(Clone, Debug)]
pub struct ListedItem {
    pub list: Arc<TaskList>,
    pub index: usize,
}

/// Where a task's source leads now.
pub enum Trail {
    /// It is an issue, which is not looked at again.
    Issue,
    Found(ListedItem),
    /// No single item says what it said, and this one has its id or its title. It may have been reworded, or may be another.
    Changed(ListedItem),
    /// These items can't be told apart.
    Ambiguous(Vec<ListedItem>),
    Gone,
}

/// The task of each item that has one, among some lists.
#[derive(Default)]
pub struct ItemTasks(HashMap<(RepoPath, usize), TaskId>);

impl ListedItem {
    pub fn all_in(list: &Arc<TaskList>) -> impl Iterator<Item = Self> + use<> {
        let list = list.clone();
        (0..list.items.len()).map(move |index| Self { list: list.clone(), index })
    }

    /// What `--source` takes for it. One with no id of its own goes by its line.
    pub fn address(&self) -> String {
        let path = &self.list.path;
        match &self.id {
            _ if self.list.is_one_item() => path.to_string(),
            Some(id) if self.list.with_id(id).len() == 1 => format!("{path}#{id}"),
            _ => format!("{path}#L{}", self.lines.first),
        }
    }

    /// How a message names it.
    pub fn name(&self) -> String {
        self.id.clone().unwrap_or_else(|| format!("The item on line {}", self.lines.first))
    }

    /// The item itself, and then each that it is a part of.
    pub fn and_parents(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |item| Some(Self { index: item.parent?, ..item.clone() }))
    }

    /// The criteria that a task for it must have: its own, and its parts that are still to be done.
    pub fn criteria_to_prove(&self) -> Vec<&str> {
        let parts = self.list.parts_of(self.index).filter(|part| part.mark == Mark::Open && !part.is_optional);
        self.criteria.iter().map(|it| it.text.as_str()).chain(parts.map(|part| part.title.as_str())).collect()
    }

    /// Whether the part of an address after its `#` means this item.
    fn is_at(&self, fragment: Option<&str>) -> bool {
        fragment.is_none_or(|typed| self.has_id(typed) || typed == format!("L{}", self.lines.first))
    }
}

impl Deref for ListedItem {
    type Target = Item;

    fn deref(&self) -> &Item {
        &self.list.items[self.index]
    }
}

impl ItemTasks {
    pub fn of(&self, item: &ListedItem) -> Option<&TaskId> {
        self.0.get(&(item.list.path.clone(), item.index))
    }
}

/// The path of an address, and what follows its `#`. The name of a Backlog.md file may have that sign too.
pub fn split_address(address: &str) -> (&str, Option<&str>) {
    match address.rsplit_once('#') {
        Some((path, fragment)) if !address.ends_with(".md") => (path, Some(fragment.trim())),
        _ => (address, None),
    }
}

impl Project {
    pub fn source_of(&self, task: &TaskId) -> Option<&TaskSource> {
        match self.card(task) {
            Some(card) => card.source.as_deref(),
            None => self.contract(task)?.source.as_deref(),
        }
    }

    /// Each task that has a source and is not dropped, with that source.
    pub fn sources(&self) -> impl Iterator<Item = (&TaskId, &TaskSource)> {
        let shelved = self.ledger.shelf.cards().filter(|card| card.source.is_some()).map(|card| &card.task);
        let with_sources = self.unshelved_ids().into_iter().chain(shelved);
        let with_sources = with_sources.filter_map(|task| Some((task, self.source_of(task)?)));
        with_sources.filter(|(task, _)| self.recorded_state(task) != Some(State::Dropped))
    }

    /// What a task's contract holds of an item.
    pub fn source_for(&self, item: &ListedItem) -> TaskSource {
        let mut address = item.address();
        let earlier = self.archived_namesakes(&item.list.place).len();
        if earlier > 0 && item.list.place.is_current {
            address += &format!("@{}", earlier + 1);
        }
        TaskSource { address, text: Some(item.list.words_for(item.index)) }
    }

    pub fn follow(&self, source: &TaskSource) -> Trail {
        if github::number_in(&source.address).is_some() {
            return Trail::Issue;
        }
        let Some(address) = Address::read(&source.address) else { return Trail::Gone };
        let Address { place, fragment, .. } = &address;
        // An address that was typed by hand means the list that is there now.
        let lists = match (&source.text, self.lists.get(&address.path)) {
            (None, Some(list)) => vec![list],
            _ => self.lists_at(&address),
        };
        let mut at_address: Vec<ListedItem> = lists.iter().flat_map(ListedItem::all_in).collect();
        at_address.retain(|item| item.is_at(*fragment));
        let Some(text) = &source.text else { return one_of(at_address) };

        let (mut saying, mut moved) = items_saying(&lists, text);
        if lists.is_empty() {
            (saying, moved) = items_saying(&self.lists.namesakes_elsewhere(place), text);
        }
        if let ([], [only]) = (&saying[..], &moved[..]) {
            // With another number too, it has only its title in common with the task's item.
            return if only.is_at(*fragment) { Trail::Found(only.clone()) } else { Trail::Changed(only.clone()) };
        }
        if saying.len() > 1 {
            // Its twin is newer than the task. A number can't tell them apart, but the task's own tick can.
            let mut ticked = saying.iter().filter(|item| self.mark_of(item) == Mark::Ticked);
            if let (Some(only), None) = (ticked.next(), ticked.next()) {
                return Trail::Found(only.clone());
            }
        }
        if saying.len() == 1 || (saying.len() > 1 && at_address.len() != 1) {
            return one_of(saying);
        }
        match &at_address[..] {
            // People add a remark to an item that is done.
            [only] if self.mark_of(only) == Mark::Ticked && has_remark_added(only, text) => Trail::Found(only.clone()),
            [only] => Trail::Changed(only.clone()),
            _ => Trail::Gone,
        }
    }

    pub fn item_of(&self, source: &TaskSource) -> Option<ListedItem> {
        if let Trail::Found(item) = self.follow(source) { Some(item) } else { None }
    }

    /// The items that an address names as it stands.
    pub fn items_at(&self, path: &RepoPath, fragment: Option<&str>) -> Vec<ListedItem> {
        self.lists.get(path).iter().flat_map(ListedItem::all_in).filter(|item| item.is_at(fragment)).collect()
    }

    pub fn mark_of(&self, item: &ListedItem) -> Mark {
        self.lists.mark(&item.list, item)
    }

    /// Where two tasks have one item, the one that is further along counts.
    pub fn item_tasks<'a>(&self, lists: impl IntoIterator<Item = &'a Arc<TaskList>>) -> ItemTasks {
        let names: HashSet<&str> = lists.into_iter().map(|list| list.place.lasting_name()).collect();
        let mut tasks = ItemTasks::default();
        if names.is_empty() {
            return tasks;
        }
        for (task, source) in self.sources() {
            let may_be_there = Address::read(&source.address).is_some_and(|it| names.contains(it.place.lasting_name()));
            if may_be_there && let Some(item) = self.item_of(source) {
                let is_open_again = self.mark_of(&item) == Mark::Open && self.recorded_state(task) == Some(State::Done);
                if is_open_again && !self.lacking_criteria(task, &item).is_empty() {
                    continue;
                }
                let known = tasks.0.entry((item.list.path.clone(), item.index)).or_insert_with(|| task.clone());
                if self.is_proven(task) {
                    *known = task.clone();
                }
            }
        }
        tasks
    }

    /// Whether the task is done, or is handed in and only awaits a person.
    pub fn is_proven(&self, task: &TaskId) -> bool {
        self.recorded_state(task) == Some(State::Done) || self.handed_in(task).is_some()
    }

    /// The criteria that an item has, and that its task does not.
    pub fn lacking_criteria<'a>(&self, task: &TaskId, item: &'a ListedItem) -> Vec<&'a str> {
        self.lacking_among(task, &item.criteria)
    }

    pub(super) fn lacking_among<'a>(&self, task: &TaskId, criteria: &'a [ItemCriterion]) -> Vec<&'a str> {
        let mut lacking: Vec<&str> = criteria.iter().map(|criterion| criterion.text.as_str()).collect();
        if !lacking.is_empty() {
            let own = self.contract(task).into_iter().flat_map(|contract| &contract.criteria);
            let promised: Vec<String> = own.map(|criterion| essence(&criterion.text)).collect();
            lacking.retain(|text| !promised.iter().any(|own| own.contains(&essence(text))));
        }
        lacking
    }

    /// Where a file beside the task's list went, if that list was archived and a new one has taken its name.
    pub(super) fn beside_archived_list(&self, task: &TaskId, path: &RepoPath) -> Option<RepoPath> {
        let address = Address::read(&self.source_of(task)?.address)?;
        let rest = path.below(address.path.parent()?.as_str())?;
        self.lists.get(&address.path)?;
        let own = self.lists_at(&address).pop()?;
        if own.path == address.path { None } else { Some(own.path.parent()?.join(rest)) }
    }

    /// The list that an address was written for, or the ones that it may have become.
    fn lists_at(&self, address: &Address) -> Vec<Arc<TaskList>> {
        if address.place.is_current
            && let Some(archived) = self.archived_namesakes(&address.place).get(address.earlier_lists)
        {
            return vec![archived.clone()];
        }
        match self.lists.get(&address.path) {
            Some(list) => vec![list],
            None => self.lists.namesakes(&address.place),
        }
    }

    /// OpenSpec lets a change take the name of an archived one. These are the archived ones, oldest first.
    fn archived_namesakes(&self, place: &ListPath) -> Vec<Arc<TaskList>> {
        if place.tool != Tool::OpenSpec {
            return vec![];
        }
        let mut lists = self.lists.namesakes(place);
        lists.retain(|list| !list.place.is_current && without_date(&list.place.name) == place.name);
        lists
    }
}

/// The address in a task's source, taken apart.
struct Address<'a> {
    path: RepoPath,
    place: ListPath,
    fragment: Option<&'a str>,
    /// How many archived lists had this path before its own did. `@2` after the id says that one had.
    earlier_lists: usize,
}

impl<'a> Address<'a> {
    fn read(address: &'a str) -> Option<Self> {
        let (path, mut fragment) = split_address(address);
        let path = RepoPath::parse(path).ok()?;
        let mut earlier_lists = 0;
        if let Some((id, number)) = fragment.and_then(|fragment| fragment.split_once('@')) {
            earlier_lists = number.parse::<usize>().ok()?.checked_sub(1)?;
            fragment = Some(id);
        }
        Some(Self { place: ListPath::of(&path)?, path, fragment, earlier_lists })
    }
}

/// The items that stand where some words say, and those that only have their title.
fn items_saying(lists: &[Arc<TaskList>], words: &str) -> (Vec<ListedItem>, Vec<ListedItem>) {
    let mut in_place = vec![];
    let mut elsewhere = vec![];
    for list in lists {
        let namesakes = list.items_saying(words);
        let listed = |index| ListedItem { list: list.clone(), index };
        in_place.extend(namesakes.in_place.into_iter().map(listed));
        elsewhere.extend(namesakes.elsewhere.map(listed));
    }
    (in_place, elsewhere)
}

fn has_remark_added(item: &Item, words: &str) -> bool {
    item.essence.strip_prefix(&essence(title_in(words))).is_some_and(|remark| !remark.is_empty())
}

fn one_of(mut items: Vec<ListedItem>) -> Trail {
    match items.len() {
        0 => Trail::Gone,
        1 => Trail::Found(items.remove(0)),
        _ => Trail::Ambiguous(items),
    }
}
