//! Finds the requirements of a document: each heading, list item, table row or paragraph in bold that starts with an
//! id such as `FR-001`.

use super::Section;
use crate::basics::text::{Lines, squeeze};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub id: String,
    pub lines: Lines,
    /// The wording, joined into one line.
    pub text: String,
    /// Whether it is under a heading that says "requirements".
    pub is_listed: bool,
    /// Another line that states this id in just the same way.
    pub twin: Option<u32>,
}

/// Where an id stands more than once, the form that comes first here is its statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Heading(usize),
    Item,
    Row,
    Paragraph,
}

/// A part of the document that may start with an id.
struct Block<'a> {
    form: Form,
    range: Range<usize>,
    text: &'a str,
}

/// One place at which an id stands.
struct Statement {
    form: Form,
    requirement: Requirement,
}

pub(super) fn read(prose: &str, sections: &[Section]) -> Vec<Requirement> {
    let blocks = blocks(prose);
    let lists = lists_of_requirements(sections);
    let line_ends: Vec<usize> = prose.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) as u32 + 1;

    let mut statements: BTreeMap<&str, Statement> = BTreeMap::new();
    for (index, block) in blocks.iter().enumerate() {
        let Some((id, after_id)) = block.split_id() else { continue };
        let end = block.end_of_statement(&blocks[index + 1..]).unwrap_or(prose.len());
        let lines = Lines { first: line_at(block.range.start), last: line_at(prose[..end].trim_end().len() - 1) };
        let requirement = Requirement {
            id: id.to_owned(),
            lines,
            text: wording(&prose[block.range.end - after_id.len()..end]),
            is_listed: lists.iter().any(|list| list.contains(lines.first)),
            twin: None,
        };
        let statement = Statement { form: block.form, requirement };
        match statements.get_mut(id) {
            Some(earlier) => earlier.meet(statement),
            None => {
                statements.insert(id, statement);
            }
        }
    }
    let mut requirements: Vec<Requirement> = statements.into_values().map(|statement| statement.requirement).collect();
    requirements.sort_by_key(|requirement| requirement.lines);
    requirements
}

impl Statement {
    /// Takes account of a later statement of the same id, which takes this one's place only if it outranks it.
    fn meet(&mut self, later: Self) {
        if later.rank() < self.rank() {
            *self = later;
        } else if self.requirement.twin.is_none() && self.is_twin_of(&later) {
            self.requirement.twin = Some(later.requirement.lines.first);
        }
    }

    /// The lowest rank is the best. Being listed counts for more than the form.
    fn rank(&self) -> (bool, Form) {
        (!self.requirement.is_listed, self.form)
    }

    fn is_twin_of(&self, later: &Self) -> bool {
        let is_nested = self.requirement.lines.contains(later.requirement.lines.first);
        self.requirement.is_listed && self.rank() == later.rank() && !is_nested
    }
}

impl<'a> Block<'a> {
    /// Splits the text into the id that it starts with, and what follows.
    fn split_id(&self) -> Option<(&'a str, &'a str)> {
        let bare = without_leading_marks(self.text);
        let (id, rest) = bare.split_at(id_length(bare));
        let (letters, number) = id.rsplit_once('-')?;
        let has_shape = (1..=16).contains(&letters.len())
            && letters.chars().all(|c| c.is_ascii_uppercase() || c == '-')
            && number.starts_with(|c: char| c.is_ascii_digit());
        if !has_shape {
            return None;
        }
        // An item such as "UTF-8 is accepted" starts with a word.
        let is_set_apart = number.starts_with('0')
            || rest.trim_start().starts_with([':', '*', '_', '`', '.', ')', '(', ']', '[', '—', '–', '-']);
        if self.form == Form::Item && !is_set_apart {
            return None;
        }
        // An item of a table of contents starts with a link.
        let marks = &self.text[..self.text.len() - bare.len()];
        let is_link = marks.ends_with('[') && rest.split_once(']').is_some_and(|(_, after)| after.starts_with('('));
        if is_link {
            return None;
        }
        Some((id, rest))
    }

    /// A heading's statement takes in the text under it. Returns `None` if that goes on to the end of the document.
    fn end_of_statement(&self, following: &[Self]) -> Option<usize> {
        let Form::Heading(level) = self.form else { return Some(self.range.end) };
        for next in following {
            if let Form::Heading(next_level) = next.form
                && (next_level <= level || next.split_id().is_some())
            {
                return Some(next.range.start);
            }
        }
        None
    }
}

fn blocks(prose: &str) -> Vec<Block<'_>> {
    let mut blocks = vec![];
    for (event, range) in Parser::new_ext(prose, Options::ENABLE_TABLES).into_offset_iter() {
        let form = match event {
            Event::Start(Tag::Heading { level, .. }) => Form::Heading(level as usize),
            Event::Start(Tag::Item) => Form::Item,
            Event::Start(Tag::TableRow) => Form::Row,
            Event::Start(Tag::Paragraph) if prose[range.clone()].starts_with("**") => Form::Paragraph,
            _ => continue,
        };
        blocks.push(Block { form, text: &prose[range.clone()], range });
    }
    blocks
}

/// The lines of each section that is headed "requirements". The first section is the title, and does not count.
fn lists_of_requirements(sections: &[Section]) -> Vec<Lines> {
    let mut lists = vec![];
    for section in sections.iter().skip(1) {
        if section.is_named(&["requirement"])
            && let Some((last, _)) = section.lines.last()
        {
            lists.push(Lines { first: section.line, last: *last });
        }
    }
    lists
}

/// Joins the lines that follow an id, without the marks that set it apart.
fn wording(after_id: &str) -> String {
    let unquoted: Vec<&str> = after_id.lines().map(|line| line.trim_start_matches(['>', ' '])).collect();
    let text = squeeze(&unquoted.join(" "));
    text.trim_start_matches(|c: char| " *_`:.)]|—–-".contains(c)).trim_end_matches([' ', '|']).to_owned()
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

/// A hyphen is part of an id before a digit or a capital, as in `NFR-SEC-1`, and a dot before a digit.
fn id_length(text: &str) -> usize {
    let mut rest = text.as_bytes();
    loop {
        let is_part = match rest {
            [b'-', next, ..] => next.is_ascii_digit() || next.is_ascii_uppercase(),
            [b'.', next, ..] => next.is_ascii_digit(),
            [byte, ..] => byte.is_ascii_alphanumeric(),
            [] => false,
        };
        if !is_part {
            return text.len() - rest.len();
        }
        rest = &rest[1..];
    }
}

#[cfg(test)]
mod tests {
    use crate::authored::document::Document;

    #[test]
    fn each_way_to_write_one_reads_the_same() {
        for written in [
            "- **FR-001**: Limit the\n  UTF-8 rate",
            "- [x] **FR-001:** Limit the\nUTF-8 <!-- why? -->rate",
            "- ✅ <a id=\"x\"></a>**FR\u{2011}001**: Limit the UTF-8 rate",
            "**FR-001**: Limit the\nUTF-8 rate",
            "-\u{a0}FR-001:\u{a0}Limit the UTF-8 rate",
            "• FR-001: Limit the UTF-8 rate",
            "- FR-001 Limit\n\n  the UTF-8 rate",
            "### FR-001 — Limit\n\nthe UTF-8 rate",
            "| Id | Text |\n|-|-|\n| FR-001 | Limit the UTF-8 rate |",
            "1. `FR-001`. Limit the UTF-8 rate",
            "> - FR-001: Limit the\n>   UTF-8 rate",
            "- [FR-001 Limits](#fr-001)\n\n### FR-001: Limit the UTF-8 rate",
        ] {
            let rest = "### FR-2.1: Other\n```\n- FR-003: no\n```\n- SHA-256 is used\n<!--\n- FR-004: no\n-->\n";
            let found = Document::parse(&format!("---\nx: 1\n---\n# Spec\n{written}\n\n{rest}")).requirements;
            assert_eq!(found.iter().map(|it| &it.id).collect::<Vec<_>>(), ["FR-001", "FR-2.1"], "{written}");
            assert_eq!(found[0].text, "Limit the UTF-8 rate", "{written}");
        }
    }

    #[test]
    fn a_heading_holds_all_that_is_under_it() {
        let found = Document::parse("# Spec\n## FR-1 Limit\n### Details\nFive a minute.\n## Other\nNo.\n").requirements;
        assert_eq!(
            (found[0].text.as_str(), found[0].lines.first, found[0].lines.last),
            ("Limit ### Details Five a minute.", 2, 4)
        );
    }

    #[test]
    fn the_list_of_requirements_has_the_statement() {
        let text = "# Spec\n## Scenarios\n- FR-1: Given\n## Requirements\n- FR-1: Limit\n- FR-2: A\n- FR-2: B\n";
        let found = Document::parse(text).requirements;
        assert_eq!(
            found.iter().map(|it| (it.text.as_str(), it.twin)).collect::<Vec<_>>(),
            [("Limit", None), ("A", Some(7))]
        );
    }
}
