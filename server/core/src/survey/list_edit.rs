//! A change to another tool's list.

use crate::authored::task_list::{Item, TaskList, essence, ticked_boxes};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// A side on which the file does not exist has no items.
#[derive(Clone, Debug, PartialEq)]
pub struct ListEdit {
    pub before: Arc<TaskList>,
    pub after: Arc<TaskList>,
    /// Where the mark of each ticked box now is, by its line.
    pub ticked_boxes: BTreeMap<u32, Range<usize>>,
}

impl ListEdit {
    /// Returns `None` if `path` is not that of a list.
    pub fn of(path: &RepoPath, before: &str, after: &str) -> Option<Self> {
        Some(Self {
            before: TaskList::parse(path, before)?.into(),
            after: TaskList::parse(path, after)?.into(),
            ticked_boxes: ticked_boxes(after),
        })
    }

    /// Whether both sides have the same items with the same criteria, whatever their marks.
    pub fn keeps_the_items(&self) -> bool {
        let wording = |item: &Item| {
            let criteria: Vec<String> = item.criteria.iter().map(|criterion| essence(&criterion.text)).collect();
            Digest::of(&(&item.id, &item.essence, criteria))
        };
        self.before.items.iter().map(wording).eq(self.after.items.iter().map(wording))
    }
}
