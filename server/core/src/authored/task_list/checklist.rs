//! Reads a `tasks.md`, in which each item is a checkbox. It goes line by line, as the tools themselves do.

use super::checkbox::{Bullet, Checkbox, indent_of};
use super::label::{Label, split_id};
use super::{Item, ItemCriterion, Mark, TaskList, dependencies, essence};
use crate::authored::layout::{Kind, Layout, Line};
use crate::authored::yaml::Reader;
use crate::basics::text::{self, count, squeeze};

/// What a checkbox with no id is, in a list whose other items have one.
#[derive(Clone, Copy, PartialEq)]
pub enum Unnumbered {
    Item,
    /// It belongs to a checklist about the list itself.
    Remark,
}

pub fn read(text: &str, list: &mut TaskList, unnumbered: Unnumbered) {
    let mut problems = Reader::new(&list.path);
    let body = Layout::of(text, &mut problems).body;
    list.unread.extend(problems.problems.into_iter().map(|it| (it.lines.map_or(1, |lines| lines.first), it.message)));

    let as_typed: Vec<&str> = text.lines().collect();
    // The layout spells a line that starts with a sign such as ✅ as a checkbox, and the tools do not.
    let has_box = |line: &Line| as_typed.get(line.number as usize - 1).is_some_and(|it| Checkbox::of(it).is_some());
    let has_ids = body.iter().filter_map(|line| Checkbox::of(&line.text)).any(|it| Label::of(it.text).id.is_some());
    let mut reading = Reading { needs_ids: has_ids && unnumbered == Unnumbered::Remark, ..Reading::default() };
    for line in &body {
        let checkbox = if has_box(line) { Checkbox::of(&line.text) } else { None };
        match (line.kind, checkbox) {
            (Kind::Fenced(_), checkbox) => {
                if checkbox.is_some_and(|checkbox| !checkbox.is_ticked) {
                    reading.examples.push(line.number);
                }
                reading.read_other(line);
            }
            (_, Some(checkbox)) => reading.read_checkbox(line, &checkbox),
            (Kind::Heading(level), None) => reading.read_heading(line, level),
            (Kind::Prose, None) => reading.read_other(line),
        }
    }
    list.items = reading.items;
    for item in &mut list.items {
        item.title = squeeze(&item.title);
        item.essence = essence(&item.title);
    }
    for (lines, cause) in [(reading.remarks, "with no id, such as `T001`,"), (reading.examples, "in a block of code")] {
        if let Some(first) = lines.first() {
            let boxes = count(lines.len(), "open checkbox", "open checkboxes");
            list.unread.push((*first, format!("From here on, {boxes} {cause} did not count.")));
        }
    }
    name_items_without_a_box(&body, list);
    dependencies::read(&body, &mut list.items);
}

#[derive(Default)]
struct Reading {
    items: Vec<Item>,
    needs_ids: bool,
    heading: String,
    /// The items that the next line may be under, outermost first.
    open: Vec<OpenItem>,
    wrapping: Wrapping,
    /// The lines of the open checkboxes that are no items for lack of an id.
    remarks: Vec<u32>,
    /// The lines of those that are in a block of code.
    examples: Vec<u32>,
}

struct OpenItem {
    index: usize,
    indent: usize,
    /// All is under an item that is a heading, up to the next heading of its level.
    heading_level: Option<usize>,
}

/// The text that a line with no bullet would continue.
#[derive(Default)]
enum Wrapping {
    #[default]
    Nothing,
    Title,
    Criterion(usize),
}

impl Reading {
    fn read_heading(&mut self, line: &Line, level: usize) {
        self.open.retain(|item| item.heading_level.is_some_and(|own| own < level));
        self.wrapping = Wrapping::Nothing;
        self.heading = line.heading().to_owned();
    }

    fn read_checkbox(&mut self, line: &Line, checkbox: &Checkbox) {
        let indent = checkbox.bullet.indent;
        let mut heading_level = None;
        if let Kind::Heading(level) = line.kind {
            self.open.retain(|item| item.heading_level.is_some_and(|own| own < level));
            heading_level = Some(level);
        }
        self.leave_items_beside(indent);
        self.extend_open_items(line);
        let label = Label::of(checkbox.text);
        if label.id.is_none()
            && let Some(outer) = self.open.last()
        {
            let text = checkbox.text.trim().to_owned();
            let criterion = ItemCriterion { text, line: line.number, is_ticked: checkbox.is_ticked };
            self.items[outer.index].criteria.push(criterion);
            self.wrapping = Wrapping::Criterion(outer.index);
        } else if label.id.is_none() && self.needs_ids {
            if !checkbox.is_ticked {
                self.remarks.push(line.number);
            }
            self.wrapping = Wrapping::Nothing;
        } else {
            self.add_item(line, checkbox, label);
            self.open.push(OpenItem { index: self.items.len() - 1, indent, heading_level });
            self.wrapping = if heading_level.is_some() { Wrapping::Nothing } else { Wrapping::Title };
        }
    }

    fn add_item(&mut self, line: &Line, checkbox: &Checkbox, label: Label) {
        let mark = match (checkbox.is_ticked, label.is_struck_out) {
            (true, _) => Mark::Ticked,
            (false, true) => Mark::StruckOut,
            (false, false) => Mark::Open,
        };
        let parent = self.open.last().map(|outer| outer.index).or_else(|| self.parent_by_id(label.id.as_deref()?));
        let id = label.id.or(checkbox.bullet.number.map(str::to_owned));
        let group = parent.map_or(&self.heading, |parent| &self.items[parent].title);
        // A group is renumbered along with its items, so its number is left out.
        let group = squeeze(&Label::of(group.split_once(": ").map_or(group, |(_, name)| name)).title);
        let item = Item::new(id, label.title, line.number, mark);
        self.items.push(Item { group, parent, is_optional: label.is_optional, ..item });
    }

    /// Kiro often puts `2.1` under `2` with no indentation.
    fn parent_by_id(&self, id: &str) -> Option<usize> {
        let (parent_id, _) = id.rsplit_once('.')?;
        let last = self.items.len().checked_sub(1)?;
        let mut candidates = std::iter::successors(Some(last), |&index| self.items[index].parent);
        candidates.find(|&index| self.items[index].has_id(parent_id))
    }

    fn read_other(&mut self, line: &Line) {
        let text = line.text.trim();
        let is_rule = text.len() >= 3 && text.chars().all(|c| "-*_ ".contains(c));
        if text.is_empty() || is_rule {
            self.wrapping = Wrapping::Nothing;
            return;
        }
        let starts_a_block = text.starts_with(['|', '>']) || is_labelled(text);
        if line.kind != Kind::Prose || Bullet::of(text).is_some() || starts_a_block {
            self.wrapping = Wrapping::Nothing;
        }
        let wrapped = match self.wrapping {
            Wrapping::Nothing => None,
            Wrapping::Title => self.items.last_mut().map(|item| &mut item.title),
            Wrapping::Criterion(index) => self.items[index].criteria.last_mut().map(|criterion| &mut criterion.text),
        };
        match wrapped {
            Some(wrapped) => *wrapped += &format!(" {text}"),
            None => self.leave_items_beside(indent_of(&line.text)),
        }
        self.extend_open_items(line);
    }

    fn leave_items_beside(&mut self, indent: usize) {
        self.open.retain(|item| item.heading_level.is_some() || item.indent < indent);
    }

    fn extend_open_items(&mut self, line: &Line) {
        for open in &self.open {
            self.items[open.index].lines.last = line.number;
        }
    }
}

/// A line such as `**File**: a.py` or `_Requirements: 1.1_` is a detail, and not the rest of the line above it.
fn is_labelled(text: &str) -> bool {
    text.starts_with(['*', '_']) && text.split(' ').take(3).any(|word| word.contains(':'))
}

/// A heading, a row or a bullet that starts with an id which no item has may be meant as an item.
fn name_items_without_a_box(body: &[Line], list: &mut TaskList) {
    let mut named: Vec<&str> = vec![];
    let mut first_line = None;
    for line in body {
        let text = line.text.trim_start_matches(['#', '|', ' ', '>']);
        let in_box = Checkbox::of(text).map(|checkbox| checkbox.text.trim_start());
        let start = in_box.or(Bullet::of(text).map(|bullet| bullet.text)).unwrap_or(text);
        let Some((id, _)) = split_id(start.trim_start_matches(['✅', '☐', ' '])) else { continue };
        let is_a_range = id.matches('T').count() > 1;
        let may_be_item = (id.starts_with('T') && !is_a_range) || list.items.is_empty();
        if may_be_item && list.with_id(id).is_empty() && !named.contains(&id) {
            named.push(id);
            first_line.get_or_insert(line.number);
        }
    }
    if let Some(line) = first_line {
        let ids = text::list(named);
        list.unread.push((line, format!("These are not written as `- [ ] ID text`, so they can't be ticked: {ids}.")));
    } else if list.items.is_empty() && list.unread.is_empty() && body.iter().any(|line| !line.text.is_empty()) {
        list.unread.push((1, "No line is written as `- [ ] ID text`, so this list has no items.".to_owned()));
    }
}
