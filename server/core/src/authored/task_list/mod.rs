//! The lists of tasks that people keep for other tools. Each tool is one [`Format`], in a file of its own.

pub mod backlog;
mod checkbox;
mod checklist;
mod criteria;
mod dependencies;
pub mod github;
mod kiro;
mod label;
mod named_paths;
mod openspec;
pub mod search;
mod source_keys;
mod spec_kit;
#[cfg(test)]
mod tests;
mod twins;

pub use checkbox::{ticked_boxes, with_box};
pub use named_paths::named_paths;
pub use source_keys::with_source;
pub use twins::title_in;

use super::document::Document;
use crate::basics::files::Files;
use crate::basics::list_path::{ListPath, Tool};
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;

pub struct Format {
    pub name: &'static str,
    read: fn(&str, &mut TaskList),
    /// The requirements that an item is for.
    pub requirements: fn(&dyn Files, &Citing) -> Citations,
}

/// An item whose requirements are wanted.
pub struct Citing<'a> {
    /// The folder of its list.
    pub folder: &'a RepoPath,
    pub text: &'a str,
    /// Whether every other item of its list is done or has a task.
    pub is_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskList {
    pub path: RepoPath,
    pub place: ListPath,
    pub items: Vec<Item>,
    /// Each line that may be meant as an item and is not read as one, with the reason.
    pub unread: Vec<(u32, String)>,
    /// Where a file that is one item comes among the others.
    pub rank: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: Option<String>,
    /// Its first sentence or paragraph, on one line, without its id and its tags.
    pub title: String,
    /// The [`essence`] of the title.
    pub essence: String,
    /// The heading or the item that it is under.
    pub group: String,
    /// The first has its mark.
    pub lines: Lines,
    pub mark: Mark,
    pub is_optional: bool,
    /// The place in the list of the item that it is a part of.
    pub parent: Option<usize>,
    pub criteria: Vec<ItemCriterion>,
    /// The ids of the items that must be done first.
    pub dependencies: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Open,
    Ticked,
    StruckOut,
    /// What a status means depends on the tool's settings.
    Status(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ItemCriterion {
    pub text: String,
    pub line: u32,
    pub is_ticked: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Citations {
    /// Each is an entry for a task's `requirements`.
    pub found: Vec<String>,
    /// The ids that the item cites, and that its spec does not state just once.
    pub missing: Vec<String>,
}

impl Format {
    pub fn of(tool: Tool) -> &'static Self {
        match tool {
            Tool::SpecKit => &spec_kit::FORMAT,
            Tool::OpenSpec => &openspec::FORMAT,
            Tool::Kiro => &kiro::FORMAT,
            Tool::Backlog => &backlog::FORMAT,
        }
    }
}

impl TaskList {
    /// Returns `None` if `path` is not that of a list. `text` has `\n` line ends.
    pub fn parse(path: &RepoPath, text: &str) -> Option<Self> {
        let mut list = Self::empty(path)?;
        (list.format().read)(text, &mut list);
        Some(list)
    }

    pub fn unreadable(path: &RepoPath, cause: &str) -> Option<Self> {
        Some(Self { unread: vec![(1, format!("Ambit can't read this file: {cause}."))], ..Self::empty(path)? })
    }

    pub fn format(&self) -> &'static Format {
        Format::of(self.place.tool)
    }

    pub fn is_one_item(&self) -> bool {
        self.place.tool == Tool::Backlog
    }

    /// The places of the items that have this id.
    pub fn with_id(&self, id: &str) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.items[index].has_id(id)).collect()
    }

    pub fn parts_of(&self, parent: usize) -> impl Iterator<Item = &Item> {
        self.items[parent..].iter().filter(move |item| item.parent == Some(parent))
    }

    fn empty(path: &RepoPath) -> Option<Self> {
        Some(Self { place: ListPath::of(path)?, path: path.clone(), items: vec![], unread: vec![], rank: vec![] })
    }
}

impl Item {
    fn new(id: Option<String>, title: String, line: u32, mark: Mark) -> Self {
        Self {
            id,
            essence: essence(&title),
            title,
            group: String::new(),
            lines: Lines::one(line),
            mark,
            is_optional: false,
            parent: None,
            criteria: vec![],
            dependencies: vec![],
        }
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_ref().is_some_and(|own| is_same_id(own, id))
    }
}

/// The letters, digits and signs of a text, which a formatter leaves as they are. The ids of other items are left out,
/// since those change when a list is renumbered.
pub fn essence(text: &str) -> String {
    const BEFORE_AN_ID: &[&str] = &["task", "tasks", "on", "by", "after", "see"];
    let counts = |c: &char| c.is_alphanumeric() || "<>=+-%$/≤≥≠".contains(*c);
    let mut essence = String::with_capacity(text.len());
    let mut expects_id = false;
    for word in text.split_whitespace() {
        let start = essence.len();
        essence.extend(word.chars().filter(counts).flat_map(char::to_lowercase));
        let bare = &essence[start..];
        let is_id_after = |prefix: &str| {
            let is_part = |c: char| c.is_ascii_digit() || c == '-' || prefix.contains(c);
            bare.strip_prefix(prefix).is_some_and(|number| number.len() > 1 && number.chars().all(is_part))
        };
        let is_id = is_id_after("t") || (expects_id && word.contains('.') && is_id_after(""));
        expects_id = is_id || BEFORE_AN_ID.contains(&bare) || (expects_id && bare == "and");
        if is_id {
            essence.truncate(start);
        }
    }
    essence
}

/// Letter case and leading zeros do not count.
pub fn is_same_id(a: &str, b: &str) -> bool {
    unpadded(a).eq(unpadded(b))
}

fn unpadded(id: &str) -> impl Iterator<Item = char> {
    let mut is_in_number = false;
    let is_kept = move |c: &char| {
        let is_padding = *c == '0' && !is_in_number;
        is_in_number = c.is_ascii_digit() && !is_padding;
        !is_padding
    };
    id.chars().filter(is_kept).map(|c| c.to_ascii_lowercase())
}

fn document_at(files: &dyn Files, path: &RepoPath) -> Option<Document> {
    files.text(path).map(|text| Document::parse(&text))
}
