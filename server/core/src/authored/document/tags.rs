//! Reads each heading, list item, table row or bold opening that starts with an id such as `FR-001`.

use super::meaning;
use super::rendering::{Block, BlockKind};
use super::requirements::{Form, IdKind, Source, Statement};
use std::collections::HashSet;

/// A block that starts with an id.
struct Tagged<'a> {
    /// Its place among the document's blocks.
    index: usize,
    block: &'a Block,
    form: Form,
    id: &'a str,
    after_id: usize,
}

pub(super) fn read(source: Source) -> Vec<Statement> {
    let all = tagged_blocks(source);
    let mut statements: Vec<Statement> = vec![];
    // The latest statement that bold text may cut short, and the block whose bounds its successor takes over.
    let mut running: Option<(usize, &Tagged)> = None;
    for (at, tagged) in all.iter().enumerate() {
        let mut bounds = tagged;
        if tagged.block.kind == BlockKind::Bold {
            let start = tagged.block.range.start;
            let starts_line = source.prose[..start].trim_end_matches([' ', '\t', '>']).ends_with('\n');
            let has_colon = source.prose[tagged.after_id..].trim_start_matches(['*', '_']).starts_with([':', '：']);
            match running {
                Some((earlier, outer)) if statements[earlier].range.contains(&start) => {
                    let earlier = &mut statements[earlier];
                    let is_sibling = letters_of(&earlier.id) == letters_of(tagged.id);
                    let is_next =
                        if starts_line { is_sibling || outer.form != Form::Item } else { is_sibling && has_colon };
                    if !is_next || is_part_of(tagged.id, &earlier.id) {
                        continue;
                    }
                    earlier.range.end = start;
                    bounds = outer;
                }
                _ if starts_line && has_colon => {}
                _ => continue,
            }
        }
        let later = &all[at + 1..];
        let end = match bounds.form {
            Form::Heading(level) => tagged.end_of_chapter(source, level, later),
            Form::Item | Form::Row => bounds.block.range.end,
            Form::Paragraph => tagged.end_of_paragraph(source, bounds.block, later),
        };
        if matches!(tagged.form, Form::Item | Form::Paragraph) {
            running = Some((statements.len(), bounds));
        }
        statements.push(tagged.statement(end));
    }
    for statement in &mut statements {
        let after_id = source.shown(&(statement.after_id - statement.id.len()..statement.range.end));
        let text = after_id.split_once(&statement.id).map_or(after_id, |(_, text)| text);
        statement.meaning = meaning::digest(meaning::without_separator(text));
    }
    statements
}

/// Bold text counts only where nothing else states its id, since it may be a mere mention.
fn tagged_blocks(source: Source<'_>) -> Vec<Tagged<'_>> {
    let blocks = source.rendering.blocks.iter().enumerate();
    let mut all: Vec<Tagged> = blocks.filter_map(|(index, block)| Tagged::of(source, index, block)).collect();
    let stated = all.iter().filter(|tagged| !matches!(tagged.block.kind, BlockKind::Bold | BlockKind::Row));
    let stated: HashSet<&str> = stated.map(|tagged| tagged.id).collect();
    let openings = all.iter().filter(|tagged| tagged.block.kind != BlockKind::Bold);
    let openings: HashSet<usize> = openings.map(|tagged| tagged.after_id).collect();
    all.retain(|tagged| {
        tagged.block.kind != BlockKind::Bold || !(stated.contains(tagged.id) || openings.contains(&tagged.after_id))
    });
    // The first paragraph of a list item says nothing that the item does not.
    all.dedup_by(|later, earlier| later.after_id == earlier.after_id && later.form == Form::Paragraph);
    all
}

impl<'a> Tagged<'a> {
    fn of(source: Source<'a>, index: usize, block: &'a Block) -> Option<Self> {
        let text = &source.prose[block.range.clone()];
        let form = match block.kind {
            BlockKind::Heading(level) => Form::Heading(level),
            BlockKind::Item => Form::Item,
            BlockKind::Row => Form::Row,
            BlockKind::Paragraph if text.starts_with("**") || text.starts_with("__") => Form::Paragraph,
            BlockKind::Bold => Form::Paragraph,
            _ => return None,
        };
        let (id, rest) = split_id(text, form)?;
        Some(Self { index, block, form, id, after_id: block.range.end - rest.len() })
    }

    fn kind(&self) -> IdKind {
        if self.block.kind == BlockKind::Bold || has_lower_case_letters(self.id) {
            IdKind::LooseTag
        } else {
            IdKind::Tag
        }
    }

    /// Its meaning is filled in once it is known where the statement ends.
    fn statement(&self, end: usize) -> Statement {
        let early_end = if self.form == Form::Paragraph { self.block.range.end } else { end };
        Statement {
            id: self.id.to_owned(),
            kind: self.kind(),
            form: self.form,
            range: self.block.range.start..end.max(self.after_id),
            after_id: self.after_id,
            meaning: Default::default(),
            early_range: if self.kind() == IdKind::Tag { Some(self.after_id..early_end) } else { None },
        }
    }

    /// A heading takes in the text under it, as far as the next heading that has an id.
    fn end_of_chapter(&self, source: Source, level: usize, later: &[Self]) -> usize {
        let is_peer = |next: &&Self| {
            matches!(next.form, Form::Heading(_)) && (next.kind() == IdKind::Tag || self.kind() != IdKind::Tag)
        };
        let mut following = source.rendering.blocks[self.index + 1..].iter();
        let next = following.find(|next| matches!(next.kind, BlockKind::Heading(next) if next <= level));
        let end = next.map_or(source.prose.len(), |next| next.range.start);
        let mut inner = later.iter().take_while(|next| next.block.range.start < end);
        inner.find(is_peer).map_or(end, |peer| peer.block.range.start)
    }

    /// A paragraph takes in the lists, tables and code under it. One that is all in bold, and so stands in for a
    /// heading, takes in the paragraphs too.
    fn end_of_paragraph(&self, source: Source, bounds: &Block, later: &[Self]) -> usize {
        let following = &source.rendering.blocks[self.index + 1..];
        let is_title = following.first().is_some_and(|bold| {
            let rest = source.prose.get(bold.range.end..self.block.range.end).unwrap_or("?");
            bold.range.start == self.block.range.start && rest.trim_matches([':', ' ', '\n']).is_empty()
        });
        let is_next = |next: &&Self| {
            let is_own =
                is_part_of(next.id, self.id) || (has_lower_case_letters(next.id) && self.kind() == IdKind::Tag);
            next.block.kind != BlockKind::Bold && next.form != Form::Row && !is_own
        };
        let limit = later.iter().find(is_next).map_or(usize::MAX, |next| next.block.range.start);
        let limit = limit.min(bounds.container_end);
        for next in following.iter().take_while(|next| next.range.start < limit) {
            match next.kind {
                BlockKind::Heading(_) | BlockKind::Rule => return next.range.start,
                BlockKind::Paragraph if !is_title && next.depth <= bounds.depth => return next.range.start,
                _ => {}
            }
        }
        limit
    }
}

/// Splits a block's text into the id that it starts with, and what follows.
fn split_id(text: &str, form: Form) -> Option<(&str, &str)> {
    let bare = without_leading_marks(text);
    let (id, rest) = bare.split_at(id_length(bare));
    let (letters, number) = id.rsplit_once('-')?;
    let has_shape = (1..=16).contains(&letters.len())
        && letters.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
        && number.starts_with(|c: char| c.is_ascii_digit());
    if !has_shape {
        return None;
    }
    // An item such as "UTF-8 is accepted" starts with a word.
    let is_set_apart = number.starts_with('0')
        || rest.trim_start().starts_with([':', '*', '_', '`', '.', ')', '(', ']', '[', '—', '–', '-']);
    if form == Form::Item && !is_set_apart {
        return None;
    }
    // An item of a table of contents starts with a link.
    let marks = &text[..text.len() - bare.len()];
    let is_link = marks.ends_with('[') && rest.split_once(']').is_some_and(|(_, after)| after.starts_with('('));
    if is_link {
        return None;
    }
    Some((id, rest))
}

fn letters_of(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |(letters, _)| letters)
}

fn has_lower_case_letters(id: &str) -> bool {
    letters_of(id).contains(|c: char| c.is_ascii_lowercase())
}

/// Whether `id` is such as `FR-001a` or `FR-001.2` is to `FR-001`.
fn is_part_of(id: &str, whole: &str) -> bool {
    id.strip_prefix(whole).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Takes off a bullet or a number, a checkbox, an anchor, and the marks that open emphasis or a link.
fn without_leading_marks(text: &str) -> &str {
    let is_mark = |c: char| !c.is_alphabetic() && !matches!(c, '[' | '<');
    let mut rest = text.trim_start_matches(is_mark);
    if let Some(after_checkbox) = ["[ ]", "[x]", "[X]"].iter().find_map(|checkbox| rest.strip_prefix(checkbox)) {
        rest = after_checkbox.trim_start();
    }
    if let Some(anchor) = rest.strip_prefix("<a ")
        && let Some((_, after_anchor)) = anchor.split_once("</a>")
    {
        rest = after_anchor;
    }
    rest.trim_start_matches(|c| is_mark(c) || c == '[')
}

/// A hyphen is part of an id before a digit, or a letter in the id's own case as in `NFR-SEC-1`. So is a dot before a
/// digit. In `FR-001-limit`, the id ends with its number.
fn id_length(text: &str) -> usize {
    let mut may_be_lower_case = text.starts_with(|c: char| c.is_ascii_lowercase());
    let mut rest = text.as_bytes();
    loop {
        let is_part = match rest {
            [b'-', next, ..] => {
                next.is_ascii_digit() || next.is_ascii_uppercase() || (may_be_lower_case && next.is_ascii_lowercase())
            }
            [b'.', next, ..] => next.is_ascii_digit(),
            [byte, ..] => byte.is_ascii_alphanumeric(),
            [] => false,
        };
        if !is_part {
            return text.len() - rest.len();
        }
        may_be_lower_case &= !rest[0].is_ascii_digit();
        rest = &rest[1..];
    }
}
