//! Differences between two texts, by line.

use super::text::Lines;
use imara_diff::{Algorithm, Diff, InternedInput};
use std::ops::Range;

/// Lines of the old text replaced by lines of the new one, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

impl Hunk {
    /// Where to point in a new text of `length` lines. A deletion points at the line after it.
    pub fn lines(&self, length: usize) -> Lines {
        let first = (self.added.start + 1).min(length.max(1));
        Lines { first: first as u32, last: self.added.end.max(first) as u32 }
    }
}

pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub fn hunks(before: &[&str], after: &[&str]) -> Vec<Hunk> {
    // A keystroke changes one line of thousands, so only what lies between the common ends is hashed.
    let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let before = &before[head..];
    let after = &after[head..];
    let foot = before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut input = InternedInput::default();
    input.update_before(before[..before.len() - foot].iter().copied());
    input.update_after(after[..after.len() - foot].iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let shift = |range: Range<u32>| range.start as usize + head..range.end as usize + head;
    diff.hunks().map(|hunk| Hunk { removed: shift(hunk.before), added: shift(hunk.after) }).collect()
}

/// Where an old line is in the new text, unless it was removed. Both count from 0.
pub fn line_after(hunks: &[Hunk], line: usize) -> Option<usize> {
    match hunks.iter().rfind(|hunk| hunk.removed.start <= line) {
        Some(hunk) if hunk.removed.contains(&line) => None,
        Some(hunk) => Some(line - hunk.removed.end + hunk.added.end),
        None => Some(line),
    }
}

/// How many lines are added or removed.
pub fn distance(before: &str, after: &str) -> usize {
    let hunks = hunks(&lines(before), &lines(after));
    hunks.iter().map(|hunk| hunk.removed.len() + hunk.added.len()).sum()
}

/// Makes the change from `before` to `after` on `onto`, unless the two conflict.
pub fn transplant(before: &[u8], after: &[u8], onto: &[u8]) -> Option<Vec<u8>> {
    diffy::merge_bytes(before, onto, after).ok()
}

pub fn unified(path: &super::path::RepoPath, before: &str, after: &str) -> String {
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(format!("a/{path}")).set_modified_filename(format!("b/{path}"));
    options.create_patch(before, after).to_string()
}
