//! Compares a requirement with the text that Ambit 0.1 recorded for it.
//!
//! That text is the Markdown as it was typed, joined into one line, so a bullet in it looks like a minus and an item's
//! number like any other. The requirement as it now stands says where its blocks start. Only there may the old text
//! have such a mark to spare.

use super::meaning::is_in_spaced_word;
use super::rendering::{HEADING_ENDS, Rendering};
use super::requirements::{IdKind, SEPARATORS, joined};
use super::{Document, Requirement};
use std::collections::HashSet;

impl Document {
    /// What Ambit 0.1 would record for the requirement as it now stands.
    pub fn early_text(&self, requirement: &Requirement) -> Option<String> {
        let text = joined(&self.prose[requirement.early_range.clone()?]);
        Some(text.trim_start_matches(|c| SEPARATORS.contains(c)).trim_end_matches([' ', '|']).to_owned())
    }

    /// Whether the requirement still says what Ambit 0.1 `recorded`. What that release left out can't be compared.
    pub fn says_as_early_text(&self, requirement: &Requirement, recorded: &str) -> bool {
        if self.early_text(requirement).is_some_and(|text| text == recorded) {
            return true;
        }
        let end = requirement.early_range.as_ref().map_or(usize::MAX, |range| range.end).min(requirement.range.end);
        let shown = self.rendering.shown(requirement.range.start..end);
        let Some((_, now)) = shown.split_once(&requirement.id) else { return false };
        // The old text went on through any requirements that share its paragraph.
        let neighbours = self.requirements.iter().filter(|other| other.kind == IdKind::LooseTag);
        let own_length = neighbours.filter_map(|other| recorded.find(&format!(" **{}", other.id))).min();
        let own = &recorded[..own_length.unwrap_or(recorded.len())];
        [recorded, own].iter().any(|old| is_same(&self.shown_of_joined(old), now))
    }

    /// Reads what markup can be read on one line: emphasis, escapes, entities, links and fenced code.
    fn shown_of_joined(&self, recorded: &str) -> String {
        // This keeps a line from being read as a list or a heading.
        const LINE_START: char = '\u{200b}';
        let mut source = String::from(LINE_START);
        let mut is_in_code = false;
        for word in recorded.split(' ') {
            let after_fence = word.trim_start_matches(['`', '~']);
            if word.len() - after_fence.len() < 3 || after_fence.contains(['`', '~']) {
                source += &format!(" {word}");
                continue;
            }
            source += &format!("\n{word}\n");
            is_in_code = !is_in_code;
            if !is_in_code {
                source.push(LINE_START);
            }
        }
        for (label, target) in &self.rendering.definitions {
            source += &format!("\n\n[{label}]: <{target}>");
        }
        Rendering::of(&source).text.replace(LINE_START, "")
    }
}

/// Walks through both texts at once. Each pair of places is tried only once.
fn is_same(old: &str, now: &str) -> bool {
    let separator_length = now.len() - now.trim_start_matches(|c| SEPARATORS.contains(c) || c == '\n').len();
    let mut to_try: Vec<(&str, &str)> =
        (0..=separator_length).filter_map(|start| Some((old, now.get(start..)?))).collect();
    let mut tried = HashSet::new();
    while let Some((old_rest, now_rest)) = to_try.pop() {
        if !tried.insert((old_rest.len(), now_rest.len())) {
            continue;
        }
        if old_rest.is_empty() && now_rest.trim_matches(['\n', ' ', '|']).is_empty() {
            return true;
        }
        let old_after = after_first(old_rest);
        let now_after = after_first(now_rest);
        // The bullet of `- 5` is not the minus of `-5`.
        let is_bullet = old_after.starts_with(' ') && now_after.starts_with(|c: char| !c.is_whitespace());
        let starts_block = now[..now.len() - now_rest.len()].ends_with('\n');
        if first_sign(old_rest) == first_sign(now_rest)
            && !(is_bullet && starts_block && old_rest.starts_with(['-', '+']))
        {
            to_try.push((old_after, now_after));
        }
        // The marks that opened the id were cut off, so those that close it were not read as markup.
        let is_stray_mark = old_rest.starts_with("**") || old_rest.starts_with("__");
        if is_stray_mark {
            to_try.push((&old_rest[2..], now_rest));
        }
        if is_idle_space(old, old_rest) || old_rest.starts_with('`') {
            to_try.push((old_after, now_rest));
        }
        if is_idle_space(now, now_rest) {
            to_try.push((old_rest, now_after));
        }
        if now_rest.starts_with('\n') || now_rest.is_empty() {
            to_try.extend(after_block_mark(old_rest).map(|old_rest| (old_rest, now_rest)));
        }
        // The marks of a quotation were left out.
        if let Some(quoted) = now_rest.strip_prefix("\n>") {
            to_try.push((old_rest, quoted));
        }
    }
    false
}

fn first_sign(text: &str) -> Option<char> {
    match text.chars().next()? {
        '_' => Some('*'),
        space if space.is_whitespace() => Some(' '),
        other => Some(other),
    }
}

/// A run of tildes counts as one.
fn after_first(text: &str) -> &str {
    if text.starts_with('~') { text.trim_start_matches('~') } else { text.strip_prefix(|_| true).unwrap_or(text) }
}

/// Whether `rest`, which ends `text`, starts with a space that parts no two words.
fn is_idle_space(text: &str, rest: &str) -> bool {
    let Some(after) = rest.strip_prefix(char::is_whitespace) else { return false };
    !(text[..text.len() - rest.len()].ends_with(is_in_spaced_word) && after.starts_with(is_in_spaced_word))
}

/// What follows the bullet, number, box, rule or other mark of a block that `text` starts with.
fn after_block_mark(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix(HEADING_ENDS)
        && !text.starts_with(' ')
        && (rest.is_empty() || rest.starts_with(char::is_whitespace))
    {
        return Some(rest);
    }
    let text = text.trim_start();
    if let Some(rest) = ["[ ]", "[x]", "[X]", "[~]", "[-]", "|"].iter().find_map(|mark| text.strip_prefix(mark)) {
        return Some(rest);
    }
    let (word, rest) = text.split_at(text.find([' ', '\n', '|']).unwrap_or(text.len()));
    let is_number = word.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
    let is_mark = !word.is_empty() && word.chars().all(|c| "-*+#=_:$".contains(c));
    if is_number || is_mark { Some(rest) } else { None }
}
