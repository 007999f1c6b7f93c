//! Ticks in other tools' lists that a change adds, and that no proof is behind.

use crate::authored::task_list::{Mark, TaskList, essence};
use crate::basics::id::{Digest, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::source::{ItemTasks, ListedItem};
use crate::survey::Survey;
use crate::survey::list_edit::ListEdit;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// The mark of an item that is done, or of one of an item's criteria.
struct Tick {
    item: ListedItem,
    /// The place of the criterion among the item's.
    criterion: Option<usize>,
    /// The essence of what it is beside.
    said: String,
}

/// The unproven ticks in every list that has changed.
pub fn claim_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    claims_among(project, &edits_in(survey).collect::<Vec<_>>())
}

/// The unproven ticks of one edit, which may not be saved yet. `survey` tells which lists have moved.
pub fn claims_of_edit(project: &Project, survey: &Survey, edit: &ListEdit) -> Vec<Problem> {
    let path = &edit.after.path;
    let may_be_its_origin = |other: &&ListEdit| other.after.path != *path && other.after.items.is_empty();
    claims_among(project, &edits_in(survey).filter(may_be_its_origin).chain([edit]).collect::<Vec<_>>())
}

/// What the journal keeps of the ticks that no commit has when Ambit is set up, so that they count as history.
pub fn uncommitted_ticks(project: &Project, survey: &Survey) -> BTreeSet<Digest> {
    added_ticks(project, &edits_in(survey).collect::<Vec<_>>()).iter().map(Tick::digest).collect()
}

fn edits_in(survey: &Survey) -> impl Iterator<Item = &ListEdit> {
    survey.changes.values().filter_map(|changed| changed.list.as_ref())
}

fn claims_among(project: &Project, edits: &[&ListEdit]) -> Vec<Problem> {
    let mut ticks = added_ticks(project, edits);
    ticks.retain(|tick| !project.journal.earlier_ticks.contains(&tick.digest()));
    if ticks.is_empty() {
        return vec![];
    }
    let mut project = project.clone();
    for edit in edits.iter().filter(|edit| !edit.after.items.is_empty()) {
        project.lists.overlay(edit.after.clone());
    }
    let tasks = project.item_tasks(ticks.iter().map(|tick| &tick.item.list));
    ticks.retain(|tick| !is_backed(&project, &tasks, tick));
    let boxes: HashMap<&RepoPath, _> = edits.iter().map(|edit| (&edit.after.path, &edit.ticked_boxes)).collect();
    let mut problems = vec![];
    for tick in &ticks {
        let mut problem = claim_problem(&project, tasks.of(&tick.item), tick);
        if let Some(mark) = boxes[&tick.item.list.path].get(&tick.line()) {
            problem.fix = Some((mark.clone(), " ".to_owned()));
            problem.fix_title = Some("Clear the box".into());
        }
        problems.push(problem);
    }
    problems
}

/// A tick that was there before is history, even if its item has been renumbered, reworded or moved since.
fn added_ticks(project: &Project, edits: &[&ListEdit]) -> Vec<Tick> {
    let mut added = vec![];
    let mut removed = vec![];
    for edit in edits {
        let mut before = ticks_in(project, &edit.before);
        let mut after = ticks_in(project, &edit.after);
        cancel_out(&mut before, &mut after, |tick| {
            Some((tick.said.clone(), tick.item.group.clone(), tick.item.id.clone()))
        });
        added.extend(after);
        removed.extend(before);
    }
    if added.is_empty() {
        return added;
    }
    // A tick that was taken off an item which is still there has not moved to another.
    let still_there: HashSet<Place> = edits.iter().flat_map(|edit| places_in(&edit.after)).collect();
    let was_there: HashSet<Place> = edits.iter().flat_map(|edit| places_in(&edit.before)).collect();
    cancel_out(&mut removed, &mut added, |tick| {
        Some((tick.name_of_list(), tick.said.clone(), tick.item.group.clone()))
    });
    removed.retain(|tick| !still_there.contains(&tick.place()));
    let (mut on_new_words, mut on_old_words): (Vec<Tick>, Vec<Tick>) =
        added.into_iter().partition(|tick| !was_there.contains(&tick.place()));
    cancel_out(&mut removed, &mut on_new_words, |tick| Some(tick.said.clone()));
    cancel_out(&mut removed, &mut on_new_words, |tick| {
        Some((tick.name_of_list(), tick.item.id.clone()?, tick.criterion))
    });
    cancel_out(&mut removed, &mut on_new_words, |tick| {
        let has_no_id = tick.item.id.is_none();
        if has_no_id { Some((tick.name_of_list(), tick.item.index, tick.criterion)) } else { None }
    });
    on_old_words.append(&mut on_new_words);
    on_old_words.sort_by_key(|tick| (tick.item.list.path.clone(), tick.line()));
    on_old_words
}

/// Takes out each pair of an old and a new tick that have the same key.
fn cancel_out<K: Eq + std::hash::Hash>(old: &mut Vec<Tick>, new: &mut Vec<Tick>, key: impl Fn(&Tick) -> Option<K>) {
    let mut unpaired: HashMap<Option<K>, Vec<Tick>> = HashMap::new();
    for tick in old.drain(..) {
        unpaired.entry(key(&tick)).or_default().push(tick);
    }
    new.retain(|tick| key(tick).and_then(|key| unpaired.get_mut(&Some(key))?.pop()).is_none());
    old.extend(unpaired.into_values().flatten());
}

fn ticks_in(project: &Project, list: &Arc<TaskList>) -> Vec<Tick> {
    let is_ticked = |tick: &Tick| match tick.criterion {
        Some(index) => tick.item.criteria[index].is_ticked,
        None => project.mark_of(&tick.item) == Mark::Ticked,
    };
    possible_ticks(list).filter(is_ticked).collect()
}

fn possible_ticks(list: &Arc<TaskList>) -> impl Iterator<Item = Tick> + use<> {
    ListedItem::all_in(list).flat_map(|item| {
        let mut ticks = vec![Tick { said: item.essence.clone(), item: item.clone(), criterion: None }];
        for (index, criterion) in item.criteria.iter().enumerate() {
            ticks.push(Tick { said: essence(&criterion.text), item: item.clone(), criterion: Some(index) });
        }
        ticks
    })
}

/// The lasting name of a list, with the essence and the group of something in it that can be ticked.
type Place = (String, String, String);

fn places_in(list: &Arc<TaskList>) -> impl Iterator<Item = Place> + use<> {
    possible_ticks(list).map(|tick| tick.place())
}

fn is_backed(project: &Project, tasks: &ItemTasks, tick: &Tick) -> bool {
    let item = &tick.item;
    if tick.criterion.is_none() && has_only_finished_parts(project, tasks, item) {
        return true;
    }
    let proves = |outer: &ListedItem| {
        let Some(task) = tasks.of(outer).filter(|task| project.is_proven(task)) else { return false };
        let lacking = project.lacking_criteria(task, outer);
        match tick.criterion {
            Some(index) => !lacking.contains(&item.criteria[index].text.as_str()),
            None => lacking.is_empty(),
        }
    };
    item.and_parents().any(|outer| proves(&outer))
}

/// The tick of an item such as `2` says no more than those of `2.1` and `2.2` do, which are judged by themselves.
fn has_only_finished_parts(project: &Project, tasks: &ItemTasks, item: &ListedItem) -> bool {
    let Some(id) = &item.id else { return false };
    let is_done =
        |part: &ListedItem| part.mark == Mark::Ticked || tasks.of(part).is_some_and(|it| project.is_proven(it));
    let is_numbered_under_it = |part: &ListedItem| part.id.as_ref().is_some_and(|own| own.starts_with(id.as_str()));
    let parts: Vec<ListedItem> =
        ListedItem::all_in(&item.list).filter(|part| part.parent == Some(item.index)).collect();
    parts.iter().any(|part| is_done(part) && is_numbered_under_it(part))
        && parts.iter().all(|part| is_done(part) || part.is_optional || part.mark == Mark::StruckOut)
}

fn claim_problem(project: &Project, task: Option<&TaskId>, tick: &Tick) -> Problem {
    let item = &tick.item;
    let claim = match (tick.criterion, &item.mark) {
        (Some(index), _) => format!("{} has criterion {} ticked", item.name(), index + 1),
        (None, Mark::Status(status)) => format!("{} has the status {status}", item.name()),
        (None, _) => format!("{} is ticked", item.name()),
    };
    let problem = match task {
        Some(task) if project.is_proven(task) => Problem::new(
            Code::UnprovenClaim,
            format!("{claim}, but it has criteria that its task {task} did not prove."),
        )
        .hint(format!("Undo that, or run `ambit reopen {}` to prove them.", shell_word(task))),
        Some(task) => {
            Problem::new(Code::UnprovenClaim, format!("{claim}, but its task {task} is {}.", project.state(task)))
                .hint("Undo that. Ambit marks it as done once `ambit close` has proven the task.")
        }
        None => Problem::new(Code::UnprovenClaim, format!("{claim}, but Ambit has no proof of it.")).hint(format!(
            "Undo that, or prove it: `ambit new --source {} --file PATH --test TEST_FILE --start`.",
            shell_word(item.address())
        )),
    };
    problem.at(&item.list.path, tick.line())
}

impl Tick {
    fn line(&self) -> u32 {
        self.criterion.map_or(self.item.lines.first, |index| self.item.criteria[index].line)
    }

    fn name_of_list(&self) -> String {
        self.item.list.place.lasting_name().to_owned()
    }

    fn place(&self) -> Place {
        (self.name_of_list(), self.said.clone(), self.item.group.clone())
    }

    fn digest(&self) -> Digest {
        let earlier_twins = self.item.list.items[..self.item.index].iter().filter(|it| it.essence == self.item.essence);
        Digest::of(&(self.place(), earlier_twins.count()))
    }
}
