//! Differences between two texts, by line.

use super::text::Lines;
use imara_diff::{Algorithm, Diff, InternedInput};
use std::hash::Hash;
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
    // For short lines this is several times as quick as `split_inclusive`, and a keystroke splits a text many times.
    let mut lines = vec![];
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        lines.push(&text[start..=end]);
        start = end + 1;
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

pub fn hunks<Line: Copy + Default + Eq + Hash>(before: &[Line], after: &[Line]) -> Vec<Hunk> {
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

/// Makes on `onto` each part of the change from `before` to `after` that is clear of the lines in which `onto` differs
/// from `before`. Unlike in a merge, a part may lie right next to those.
pub fn transplant_clear_parts(before: &[u8], after: &[u8], onto: &[u8]) -> Vec<u8> {
    let [before, after, onto] =
        [before, after, onto].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let own = hunks(&before, &onto);
    let mut parts: Vec<(Range<usize>, &[&[u8]])> =
        own.iter().map(|hunk| (hunk.removed.clone(), &onto[hunk.added.clone()])).collect();
    let mut earliest = 0;
    for Hunk { mut removed, mut added } in hunks(&before, &after) {
        let overlaps =
            |lines: &Range<usize>| own.iter().any(|it| it.removed.start < lines.end && lines.start < it.removed.end);
        // New lines that begin like the lines after them could as well be said to start higher up.
        while overlaps(&removed)
            && removed.is_empty()
            && removed.start > earliest
            && before[removed.start - 1] == after[added.end - 1]
        {
            removed = removed.start - 1..removed.end - 1;
            added = added.start - 1..added.end - 1;
        }
        earliest = removed.end;
        let part = (removed, &after[added]);
        if !overlaps(&part.0) && !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.sort_by_key(|(removed, _)| (removed.start, removed.end));
    let mut merged: Vec<&[u8]> = vec![];
    let mut next = 0;
    for (removed, added) in parts {
        merged.extend(&before[next..removed.start]);
        merged.extend(added);
        next = removed.end;
    }
    merged.extend(&before[next..]);
    let mut text = vec![];
    for line in merged {
        // What was the last line of one side may have had no end.
        if text.last().is_some_and(|byte| *byte != b'\n') {
            text.push(b'\n');
        }
        text.extend(line);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::transplant_clear_parts;

    #[test]
    fn a_change_is_made_beside_lines_that_are_missing_and_not_among_them() {
        // Each letter is a line. The capitals are what `onto` lacks or has in another form.
        for (before, after, onto, expected) in [
            ("aAB", "aABc", "a", "ac"),
            ("aABz", "acABdz", "az", "acdz"),
            ("aABz", "xABy", "az", "xy"),
            ("aABz", "xaAcBz", "az", "xaz"),
            ("aABz", "aCBzy", "az", "azy"),
            ("aABz", "aAcABz", "az", "aAcz"),
            ("aAz", "aAcz", "aBz", "aBcz"),
            ("aAz", "xaAcz", "xaz", "xacz"),
        ] {
            let text = |letters: &str| letters.bytes().flat_map(|letter| [letter, b'\n']).collect::<Vec<u8>>();
            assert_eq!(transplant_clear_parts(&text(before), &text(after), &text(onto)), text(expected), "{after}");
        }
        assert_eq!(transplant_clear_parts(b"a\nA\n", b"a\nA\nc\n", b"a"), b"a\nc\n");
    }
}
