//! One fault or trap, as an edit of one file.

use super::Texts;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::syntax::Fault;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub path: RepoPath,
    pub bytes: Range<usize>,
    pub replacement: String,
    /// Only a test that runs one of these lines can notice it.
    pub lines: Lines,
}

impl Edit {
    /// `text` is that in which the fault was found.
    pub fn of_fault(path: &RepoPath, text: &str, fault: &Fault) -> Self {
        let faulty = fault.applied_to(text);
        let end = faulty.len() - (text.len() - fault.bytes.end);
        let last = fault.line + text[fault.bytes.clone()].matches('\n').count() as u32;
        let replacement = faulty[fault.bytes.start..end].to_owned();
        Self { path: path.clone(), bytes: fault.bytes.clone(), replacement, lines: Lines { first: fault.line, last } }
    }

    /// The least edit that makes `after` of `before`.
    pub(super) fn between(path: &RepoPath, before: &str, after: &str, lines: Lines) -> Self {
        let same = |pair: (char, char)| if pair.0 == pair.1 { Some(pair.0.len_utf8()) } else { None };
        let head: usize = before.chars().zip(after.chars()).map_while(same).sum();
        let foot: usize = before[head..].chars().rev().zip(after[head..].chars().rev()).map_while(same).sum();
        let replacement = after[head..after.len() - foot].to_owned();
        Self { path: path.clone(), bytes: head..before.len() - foot, replacement, lines }
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.path == other.path && self.lines.overlaps(other.lines)
    }
}

/// The texts of the files that the edits are in, with all of them made. They must be [`apart`].
pub fn texts_with(originals: &Texts, edits: &[&Edit]) -> Texts {
    let mut last_first = edits.to_vec();
    last_first.sort_by_key(|edit| std::cmp::Reverse(edit.bytes.start));
    let mut texts = Texts::new();
    for edit in last_first {
        let text = texts.entry(edit.path.clone()).or_insert_with(|| originals[&edit.path].clone());
        text.replace_range(edit.bytes.clone(), &edit.replacement);
    }
    texts
}

/// Sorts the edits with these numbers into few groups, in each of which no two share a line.
pub fn apart(edits: &[Edit], numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = vec![];
    for &number in numbers {
        let fits = |group: &&mut Vec<usize>| !group.iter().any(|&other| edits[other].clashes_with(&edits[number]));
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(number),
            None => groups.push(vec![number]),
        }
    }
    groups
}
