//! The words by which an item is found again when its number has changed. They tell apart the items that have the same
//! title, such as Kiro's checkpoints.

use super::{TaskList, essence};

const SEPARATOR: &str = " § ";

/// The items of a list that have the title in some words.
#[derive(Default)]
pub struct Namesakes {
    /// These stand where the words say.
    pub in_place: Vec<usize>,
    /// This is the only one with a title that no other had, and it is under another heading now.
    pub elsewhere: Option<usize>,
}

/// The title in the words of an item.
pub fn title_in(words: &str) -> &str {
    words.split(SEPARATOR).next().unwrap_or(words)
}

impl TaskList {
    /// The item's title and its group. If others have that title too, its place in the group follows.
    pub fn words_for(&self, index: usize) -> String {
        let item = &self.items[index];
        let mut parts = vec![item.title.clone(), item.group.clone()];
        let twins = self.titled(&item.title);
        if twins.len() > 1 {
            let in_group = self.in_group(twins, &item.group);
            parts.push(format!("{} of {}", in_group.partition_point(|&twin| twin <= index), in_group.len()));
            parts.push(self.what_it_follows(index));
        } else if item.group.is_empty() {
            parts.pop();
        }
        parts.iter().map(|part| part.replace('§', "")).collect::<Vec<_>>().join(SEPARATOR)
    }

    pub fn items_saying(&self, words: &str) -> Namesakes {
        let titled = self.titled(title_in(words));
        let parts: Vec<&str> = words.split(SEPARATOR).collect();
        match parts[..] {
            [_, group] => {
                let elsewhere = if let [only] = titled[..] { Some(only) } else { None };
                Namesakes { in_place: self.in_group(titled, group), elsewhere }
            }
            [_, group, place, follows] => {
                let twins = self.in_group(titled, group);
                Namesakes { in_place: Vec::from_iter(self.twin_at(&twins, place, follows)), elsewhere: None }
            }
            _ => Namesakes { in_place: titled, elsewhere: None },
        }
    }

    /// `place` is such as "2 of 3", which holds for as long as there are that many.
    fn twin_at(&self, twins: &[usize], place: &str, follows: &str) -> Option<usize> {
        let mut following = twins.iter().filter(|&&twin| essence(&self.what_it_follows(twin)) == essence(follows));
        if let (Some(only), None) = (following.next(), following.next()) {
            return Some(*only);
        }
        let (number, count) = place.split_once(" of ")?;
        if count.parse() != Ok(twins.len()) {
            return None;
        }
        twins.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
    }

    fn titled(&self, title: &str) -> Vec<usize> {
        let wanted = essence(title);
        (0..self.items.len()).filter(|&index| self.items[index].essence == wanted).collect()
    }

    fn in_group(&self, mut indices: Vec<usize>, group: &str) -> Vec<usize> {
        indices.retain(|&index| essence(&self.items[index].group) == essence(group));
        indices
    }

    fn what_it_follows(&self, index: usize) -> String {
        index.checked_sub(1).map_or("first".to_owned(), |before| format!("after {}", self.items[before].title))
    }
}
