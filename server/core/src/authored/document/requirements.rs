//! Gathers the requirements of a document from the readers of each kind of id, and settles which place states each.

use super::rendering::{Block, BlockKind, HEADING_ENDS, Rendering};
use super::{Section, kiro, meaning, openspec, stories, tags};
use crate::basics::id::Digest;
use crate::basics::text::{Lines, squeeze};
use std::collections::BTreeMap;
use std::ops::Range;

/// The marks that may stand between an id and its text.
pub(super) const SEPARATORS: &str = " *_`:.)]|—–-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub id: String,
    pub kind: IdKind,
    pub lines: Lines,
    /// The wording as it is typed, joined into one line.
    pub text: String,
    /// A digest of what it says, which is the same however that is typed. The id is no part of it.
    pub meaning: Digest,
    /// Whether it is under a heading that says "requirements".
    pub is_listed: bool,
    /// Another line that states this id in just the same way.
    pub twin: Option<u32>,
    /// Its place in the document's prose.
    pub(super) range: Range<usize>,
    /// The place of the text that Ambit 0.1 recorded for it, if that release could read it.
    pub(super) early_range: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdKind {
    /// `FR-001`, in capitals, at the start of a block.
    Tag,
    /// Such an id in lower case, or further on in a paragraph.
    LooseTag,
    /// Spec Kit's `US1`.
    Story,
    /// Kiro's `1`: a requirement with all its criteria.
    Number,
    /// Kiro's `1.2`.
    Criterion,
    /// OpenSpec's name for a requirement, with what a change does to it.
    Name(Delta),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delta {
    /// It is in a spec, and not in a change to one.
    None,
    Added,
    Modified,
    Removed,
    Renamed,
}

impl Requirement {
    /// Whether this is an OpenSpec delta that takes the requirement out of its spec.
    pub fn is_removed(&self) -> bool {
        self.kind == IdKind::Name(Delta::Removed)
    }
}

/// A document as the readers of ids see it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub prose: &'a str,
    pub rendering: &'a Rendering,
}

/// One place at which an id stands.
pub(super) struct Statement {
    pub id: String,
    pub kind: IdKind,
    pub form: Form,
    pub range: Range<usize>,
    /// Where its text starts in the prose.
    pub after_id: usize,
    pub meaning: Digest,
    pub early_range: Option<Range<usize>>,
}

/// Where an id stands more than once, the form that comes first here is its statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Heading(usize),
    Item,
    Row,
    Paragraph,
}

/// A heading, with all that is under it.
pub(super) struct Chapter<'a> {
    pub level: usize,
    /// The heading as it is shown.
    pub title: &'a str,
    pub heading: Range<usize>,
    pub range: Range<usize>,
    pub blocks: &'a [Block],
}

pub(super) fn read(source: Source, sections: &[Section]) -> Vec<Requirement> {
    let lists = lists_of_requirements(sections);
    let line_ends: Vec<usize> = source.prose.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) as u32 + 1;
    let chapters = source.chapters();
    let mut statements = tags::read(source);
    statements.extend(stories::read(source, &chapters));
    statements.extend(kiro::read(source, &chapters));
    statements.extend(openspec::read(source, &chapters));

    let mut best: BTreeMap<String, Candidate> = BTreeMap::new();
    for Statement { id, kind, form, range, after_id, meaning, early_range } in statements {
        let last_byte = source.prose[..range.end].trim_end().len().saturating_sub(1).max(range.start);
        let lines = Lines { first: line_at(range.start), last: line_at(last_byte) };
        let is_tag = matches!(kind, IdKind::Tag | IdKind::LooseTag);
        let is_listed = !is_tag || lists.iter().any(|list| list.contains(lines.first));
        let text = wording(source.prose.get(after_id..range.end).unwrap_or_default());
        let requirement = Requirement { id, kind, lines, text, meaning, is_listed, twin: None, range, early_range };
        let key = id_key(&requirement.id);
        let candidate = Candidate { form, requirement };
        match best.get_mut(&key) {
            Some(earlier) => earlier.meet(candidate),
            None => {
                best.insert(key, candidate);
            }
        }
    }
    let mut requirements: Vec<Requirement> = best.into_values().map(|candidate| candidate.requirement).collect();
    requirements.sort_by_key(|requirement| requirement.range.start);
    requirements
}

/// Two ids are the same if these are. Letter case does not count, nor does the markup in a name.
pub fn id_key(id: &str) -> String {
    if id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return id.to_ascii_uppercase();
    }
    meaning::words_and_signs(id.replace(['\\', '`', '*', '_'], "").trim_end_matches(HEADING_ENDS)).to_uppercase()
}

impl<'a> Source<'a> {
    pub fn shown(self, range: &Range<usize>) -> &'a str {
        self.rendering.shown(range.clone())
    }

    /// The statement of a chapter whose heading starts with a label, such as "Requirement 1", that ends in `number`.
    pub fn labelled(self, chapter: &Chapter, number: &str, id: String, kind: IdKind) -> Statement {
        let after_number = |text: &str| text.find(number).map_or(0, |at| at + number.len());
        let shown = self.shown(&chapter.range);
        Statement {
            id,
            kind,
            form: Form::Heading(chapter.level),
            range: chapter.range.clone(),
            after_id: chapter.heading.start + after_number(&self.prose[chapter.heading.clone()]),
            meaning: meaning::digest(meaning::without_separator(&shown[after_number(shown)..])),
            early_range: None,
        }
    }

    fn chapters(self) -> Vec<Chapter<'a>> {
        let blocks = &self.rendering.blocks;
        let mut chapters = vec![];
        for (index, block) in blocks.iter().enumerate() {
            let BlockKind::Heading(level) = block.kind else { continue };
            let following = &blocks[index + 1..];
            let ends_chapter = |next: &Block| matches!(next.kind, BlockKind::Heading(next) if next <= level);
            let length = following.iter().position(ends_chapter).unwrap_or(following.len());
            let end = following.get(length).map_or(self.prose.len(), |next| next.range.start);
            chapters.push(Chapter {
                level,
                title: self.shown(&block.range).trim(),
                heading: block.range.clone(),
                range: block.range.start..end,
                blocks: &following[..length],
            });
        }
        chapters
    }
}

impl<'a> Chapter<'a> {
    /// The rest of the title after one of these `labels`, which are in lower case. An emoji may come before it.
    pub fn after_label(&self, labels: &[&str]) -> Option<&'a str> {
        let title = self.title.trim_start_matches(|c: char| !c.is_alphanumeric());
        let label =
            labels.iter().find(|label| title.get(..label.len()).is_some_and(|it| it.to_lowercase() == **label))?;
        Some(title[label.len()..].trim_start())
    }
}

/// The number that `text` starts with, such as `2`, `2.1` or `2a`.
pub(super) fn leading_number(text: &str) -> Option<&str> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut length = 0;
    loop {
        match text.as_bytes()[length..] {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => length += 1,
            [letter, next, ..] if letter.is_ascii_alphabetic() && next.is_ascii_alphanumeric() => break,
            [letter, ..] if letter.is_ascii_alphabetic() => return Some(&text[..=length]),
            _ => break,
        }
    }
    Some(&text[..length])
}

struct Candidate {
    form: Form,
    requirement: Requirement,
}

impl Candidate {
    /// Takes account of a later statement of the same id, which takes this one's place only if it outranks it.
    fn meet(&mut self, later: Self) {
        if later.rank() < self.rank() {
            *self = later;
        } else if self.requirement.twin.is_none() && self.is_twin_of(&later) {
            self.requirement.twin = Some(later.requirement.lines.first);
        }
    }

    /// The lowest rank is the best. Being listed counts for more than the form.
    fn rank(&self) -> (bool, bool, Form) {
        (self.requirement.kind != IdKind::Tag, !self.requirement.is_listed, self.form)
    }

    fn is_twin_of(&self, later: &Self) -> bool {
        let is_nested = self.requirement.lines.contains(later.requirement.lines.first);
        self.requirement.is_listed && self.rank() == later.rank() && !is_nested
    }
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

/// Joins the lines that follow an id, without the marks that set it apart. A sign before the first word stays.
fn wording(after_id: &str) -> String {
    let text = format!("{}{}", if after_id.starts_with(' ') { " " } else { "" }, joined(after_id));
    let mut start = text.len() - text.trim_start_matches(|c| SEPARATORS.contains(c) || c == '：').len();
    if let Some((_, touching)) = text[..start].rsplit_once(' ')
        && touching.contains(['-', '–', '.'])
        && start < text.len()
    {
        start -= touching.len();
    }
    text[start..].trim_end_matches([' ', '|']).to_owned()
}

/// The lines of a requirement as one, without the marks of a quotation.
pub(super) fn joined(lines: &str) -> String {
    let unquoted: Vec<&str> = lines.lines().map(|line| line.trim_start_matches(['>', ' '])).collect();
    squeeze(&unquoted.join(" "))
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
