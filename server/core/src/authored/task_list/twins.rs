//! Tells apart the items of one list that have the same title, such as Kiro's checkpoints, without their numbers.

use super::{TaskList, essence};

impl TaskList {
    /// The words by which an item is found again: its title, and if others have that too, where it stands.
    pub fn words_for(&self, index: usize) -> String {
        let item = &self.items[index];
        let twins = self.twins_of(index);
        if twins.len() == 1 {
            return item.title.clone();
        }
        if twins.iter().filter(|&&twin| self.items[twin].group == item.group).count() == 1 {
            return format!("{} (under {})", item.title, item.group);
        }
        format!("{} ({}, after {})", item.title, self.place_among_twins(index), self.title_before(index))
    }

    /// The items that [`Self::words_for`] may have given these words for.
    pub fn items_saying(&self, words: &str) -> Vec<usize> {
        let said = essence(words);
        let mut sure = vec![];
        let mut by_count = vec![];
        for (index, item) in self.items.iter().enumerate() {
            let Some(remark) = said.strip_prefix(&item.essence) else { continue };
            if remark.is_empty() || remark == essence(&format!("under {}", item.group)) {
                sure.push(index);
            } else if let Some((place, before)) = remark.split_once("after")
                && place.starts_with(|c: char| c.is_ascii_digit())
            {
                if before == essence(self.title_before(index)) {
                    sure.push(index);
                }
                if place == essence(&self.place_among_twins(index)) {
                    by_count.push(index);
                }
            }
        }
        if sure.len() == 1 || by_count.is_empty() { sure } else { by_count }
    }

    fn twins_of(&self, index: usize) -> Vec<usize> {
        (0..self.items.len()).filter(|&other| self.items[other].essence == self.items[index].essence).collect()
    }

    fn place_among_twins(&self, index: usize) -> String {
        let twins = self.twins_of(index);
        format!("{} of {}", twins.partition_point(|&twin| twin <= index), twins.len())
    }

    fn title_before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("nothing", |before| &self.items[before].title)
    }
}
