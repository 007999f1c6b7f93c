//! Reads which items must be done first, from an item's own text and from sentences such as "T011 depends on T010".

use super::Item;
use super::checkbox::Bullet;
use crate::authored::layout::{Kind, Line};

const WAITS_FOR: &[&str] = &["depends on", "depend on", "depends:", "dependencies:", "blocked by", "requires"];
const BLOCKS: &[&str] = &["blocks", "block", "must complete before", "before"];
const JOINING_WORDS: &[&str] = &["and", "task", "tasks", "on"];

pub fn read(body: &[Line], items: &mut [Item]) {
    let mut owner = None;
    for line in body.iter().filter(|line| !matches!(line.kind, Kind::Fenced(_))) {
        while items.get(owner.map_or(0, |index| index + 1)).is_some_and(|next| next.lines.first <= line.number) {
            owner = Some(owner.map_or(0, |index| index + 1));
        }
        let text = line.text.to_lowercase();
        if !WAITS_FOR.iter().chain(BLOCKS).any(|phrase| text.contains(phrase.trim_end_matches(':'))) {
            continue;
        }
        let text = text.replace(['*', '_', '`'], "");
        match owner {
            Some(index) if items[index].lines.contains(line.number) => {
                let awaited = awaited_in(&text, items);
                add(items, &[index], &awaited);
            }
            _ => read_sentence(&without_remarks(Bullet::of(&text).map_or(&text, |bullet| bullet.text)), items),
        }
    }
}

/// The texts that follow each phrase such as "depends on". `text` is in lower case.
pub fn after_waiting_phrases(text: &str) -> impl Iterator<Item = &str> {
    let is_denied = |before: &str| ["not", "n't", "no longer"].iter().any(|word| before.trim_end().ends_with(word));
    let places = WAITS_FOR.iter().flat_map(move |phrase| text.match_indices(phrase));
    places.filter(move |(at, _)| !is_denied(&text[..*at])).map(move |(at, phrase)| &text[at + phrase.len()..])
}

/// Has each of the `waiting` items wait for each of the `awaited`, unless one is a part of the other.
pub fn add(items: &mut [Item], waiting: &[usize], awaited: &[usize]) {
    for &index in waiting {
        for &other in awaited {
            let is_related = index == other || items[index].parent == Some(other) || items[other].parent == Some(index);
            if let Some(id) = items[other].id.clone()
                && !is_related
                && !items[index].dependencies.contains(&id)
            {
                items[index].dependencies.push(id);
            }
        }
    }
}

fn awaited_in(text: &str, items: &[Item]) -> Vec<usize> {
    let mut awaited = vec![];
    for after in after_waiting_phrases(text) {
        let (named, rest) = leading_items(after, items);
        // In "requires 2 replicas", the number is a count.
        let is_a_count = named.len() == 1
            && items[named[0]].id.as_ref().is_some_and(|id| !id.contains(char::is_alphabetic))
            && rest.trim_start().starts_with(char::is_alphabetic)
            && !after.trim_start().starts_with("task");
        if !is_a_count {
            awaited.extend(named);
        }
    }
    awaited
}

fn read_sentence(text: &str, items: &mut [Item]) {
    let (subjects, rest) = leading_items(text, items);
    let after = |phrases: &[&str]| phrases.iter().find_map(|phrase| rest.trim_start().strip_prefix(phrase));
    if let Some(objects) = after(WAITS_FOR) {
        let (awaited, _) = leading_items(objects, items);
        add(items, &subjects, &awaited);
    } else if let Some(objects) = after(BLOCKS) {
        let (waiting, _) = leading_items(objects, items);
        add(items, &waiting, &subjects);
    }
}

/// The items that a text starts by naming, as in "T002, T004-T006 and T009", and the rest of it.
fn leading_items<'a>(text: &'a str, items: &[Item]) -> (Vec<usize>, &'a str) {
    let mut named = vec![];
    let mut rest = text;
    loop {
        let start = rest.trim_start_matches([' ', ',', ':', '&', '+', '/']);
        let end = start.find(|c: char| !c.is_alphanumeric() && !".-–".contains(c)).unwrap_or(start.len());
        let word = start[..end].trim_end_matches('.');
        match items_named(word, items) {
            Some(found) => named.extend(found),
            None if JOINING_WORDS.contains(&word) => {}
            None => return (named, rest),
        }
        rest = &start[word.len()..];
    }
}

fn items_named(word: &str, items: &[Item]) -> Option<std::ops::RangeInclusive<usize>> {
    let find = |id: &str| items.iter().position(|item| item.has_id(id));
    if let Some(index) = find(word) {
        return Some(index..=index);
    }
    word.match_indices(['-', '–']).find_map(|(at, dash)| Some(find(&word[..at])?..=find(&word[at + dash.len()..])?))
}

/// Takes out what is in parentheses, as in "T008 (the model) blocks T009".
fn without_remarks(text: &str) -> String {
    let after_each_opening = text.split('(').skip(1).map(|part| part.split_once(')').map_or("", |(_, after)| after));
    text.split('(').take(1).chain(after_each_opening).collect()
}
