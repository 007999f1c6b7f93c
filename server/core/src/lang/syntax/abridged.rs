//! Parses only the part of a long file that is near its edits, so that a keystroke costs little more than in a short one.
//!
//! Both sides keep their whole text, and so their offsets and lines. Their trees and outlines lack the same symbols,
//! which no edit comes near, so a rule that compares the two sides finds what it would in the whole. Only the
//! message of a stray may be less exact, and name a block in place of its member.

use super::{Source, Symbol, split_name};
use crate::basics::diff::{self, Hunk};
use crate::basics::text::Lines;
use std::ops::Range;
use tree_sitter::Point;

/// A shorter file is parsed whole as quickly.
const LEAST_LINES: usize = 400;

#[derive(Debug)]
pub struct Abridged {
    pub before: Source,
    pub after: Source,
}

/// Picks the symbols that can be left out.
struct Cutter<'a> {
    lines: &'a [&'a str],
    source: &'a Source,
    /// The old lines that each edit changes or lies between.
    edits: Vec<Lines>,
    /// The last part of each name that must still be found.
    names: &'a [&'a str],
    /// Runs of lines, counted from 0.
    cuts: Vec<Range<usize>>,
}

impl Abridged {
    /// Tests stay in, and so does whatever one of `names` may mean. `earlier` is from before the last keystroke.
    pub fn of(before: &Source, after: &Source, names: &[String], earlier: Option<Self>) -> Option<Self> {
        let old_lines = diff::lines(before.text());
        if old_lines.len() < LEAST_LINES || !before.is_parsed_whole() {
            return None;
        }
        let new_lines = diff::lines(after.text());
        let hunks = diff::hunks(&old_lines, &new_lines);
        let names: Vec<&str> = names.iter().filter_map(|name| split_name(name).last()?.rsplit('.').next()).collect();
        let mut cutter = Cutter {
            lines: &old_lines,
            source: before,
            edits: hunks.iter().map(lines_round).collect(),
            names: &names,
            cuts: vec![],
        };
        cutter.cut_among(before.symbols(), Lines { first: 0, last: u32::MAX });
        let old_cuts = cutter.cuts;
        let mut new_cuts = vec![];
        for cut in &old_cuts {
            let start = diff::line_after(&hunks, cut.start)?;
            new_cuts.push(start..start + cut.len());
        }
        let old_parts = parts_between(&old_lines, &old_cuts);
        let (before, after) = match earlier {
            Some(earlier) if earlier.before.parsed_parts == old_parts && earlier.before.text == before.text => {
                (earlier.before, earlier.after.edited(after.text.clone()))
            }
            _ => (
                Source { parsed_parts: old_parts, ..before.with_text(before.text.clone()) },
                after.with_text(after.text.clone()),
            ),
        };
        let abridged = Self { before, after: Source { parsed_parts: parts_between(&new_lines, &new_cuts), ..after } };
        // What is left of a file with tests at its top level may pass for a file of nothing else.
        let seems_all_tests = abridged.before.is_all_tests() || abridged.after.is_all_tests();
        if !abridged.before.is_parsed_whole() || seems_all_tests || abridged.is_rearranged(&hunks, &names) {
            return None;
        }
        Some(abridged)
    }

    /// Whether blocks or named symbols have come or gone, or a symbol is now in another block. What is left out may
    /// bear on that. Half-typed code only seems to do so.
    fn is_rearranged(&self, hunks: &[Hunk], names: &[&str]) -> bool {
        if !self.after.is_parsed_whole() {
            return false;
        }
        let [old_frame, new_frame] = [&self.before, &self.after].map(|side| {
            let frame = side.symbols().iter().filter(|symbol| symbol.is_container || is_named(symbol, names));
            frame.map(|symbol| &symbol.path)
        });
        let mut now = self.after.symbols().iter();
        let has_moved = |old: &Symbol| {
            let Some(index) = diff::line_after(hunks, old.line as usize - 1) else { return false };
            !now.any(|new| new.line as usize == index + 1 && new.path == old.path)
        };
        !old_frame.eq(new_frame) || self.before.symbols().iter().any(has_moved)
    }
}

impl Cutter<'_> {
    /// `symbols` are all those within one block, which an edit to any of the lines `round_block` could change.
    fn cut_among(&mut self, symbols: &[Symbol], round_block: Lines) {
        let mut rest = symbols;
        let mut previous: Option<&Symbol> = None;
        while let [member, later @ ..] = rest {
            let inner_count = later.iter().take_while(|inner| inner.bytes.start < member.bytes.end).count();
            let (family, next) = rest.split_at(1 + inner_count);
            // An edit to one symbol can change where its neighbours begin and end.
            let with_neighbours = Lines {
                first: previous.map_or(round_block.first, |previous| previous.lines.first),
                last: next.first().map_or(round_block.last, |next| next.lines.last),
            };
            // Some grammars allow no empty block, so the first member stays.
            let is_needed = previous.is_none() || self.is_edited(with_neighbours) || !self.has_own_lines(member);
            let has_tests = family.iter().any(|symbol| symbol.is_test);
            let is_head_edited = self.is_edited(Lines { first: member.lines.first, last: member.line });
            if !has_tests && !is_head_edited && !is_named(member, self.names) {
                if is_needed || family.iter().any(|symbol| is_named(symbol, self.names)) {
                    self.cut_among(&family[1..], with_neighbours);
                } else {
                    self.cut(member.lines);
                }
            }
            previous = Some(member);
            rest = next;
        }
    }

    fn is_edited(&self, lines: Lines) -> bool {
        let passed = self.edits.partition_point(|edit| edit.last < lines.first);
        self.edits.get(passed).is_some_and(|edit| edit.overlaps(lines))
    }

    fn has_own_lines(&self, symbol: &Symbol) -> bool {
        let (above, below) = (&self.source.text[..symbol.bytes.start], &self.source.text[symbol.bytes.end..]);
        let ends_a_line = below.starts_with('\n') || self.source.slice(&symbol.bytes).ends_with('\n');
        ends_a_line && above.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    fn cut(&mut self, lines: Lines) {
        let lines = lines.first as usize - 1..lines.last as usize;
        if let Some(last) = self.cuts.last_mut()
            && self.lines[last.end..lines.start].iter().all(|line| line.trim().is_empty())
        {
            last.end = lines.end;
        } else {
            self.cuts.push(lines);
        }
    }
}

fn is_named(symbol: &Symbol, names: &[&str]) -> bool {
    names.iter().any(|name| symbol.path.iter().any(|part| part.ends_with(name)))
}

fn lines_round(hunk: &Hunk) -> Lines {
    Lines { first: hunk.removed.start as u32, last: hunk.removed.end as u32 + 1 }
}

/// What is left of a text without these runs of lines.
fn parts_between(lines: &[&str], cuts: &[Range<usize>]) -> Vec<tree_sitter::Range> {
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let mut parts = vec![];
    let (mut row, mut byte) = (0, 0);
    for cut in cuts.iter().chain([&(lines.len()..lines.len())]) {
        let end_byte = byte + length(&lines[row..cut.start]);
        let (start_point, end_point) = (Point::new(row, 0), Point::new(cut.start, 0));
        parts.push(tree_sitter::Range { start_byte: byte, end_byte, start_point, end_point });
        (row, byte) = (cut.end, end_byte + length(&lines[cut.clone()]));
    }
    parts
}
