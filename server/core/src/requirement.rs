//! The requirements that a Markdown file states, and how a task names one.

use crate::document::Section;
use crate::id::TaskId;
use crate::path::RepoPath;
use crate::project::Project;
use crate::text::{Lines, squeeze};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub id: String,
    pub lines: Lines,
    /// On one line.
    pub text: String,
    /// Whether it is under a heading that says "requirements".
    pub is_listed: bool,
    /// Another line that states this id in just the same way.
    pub twin: Option<u32>,
}

/// Where an id stands more than once, the first of these is its statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Heading(usize),
    Item,
    Row,
    Paragraph,
}

impl Project {
    /// The file that an entry of a task's `requirements` is in, and its id there:
    /// `docs/spec.md#FR-001`, or in a feature, a bare id of that feature's spec.
    pub fn locate<'a>(&self, task: &TaskId, written: &'a str) -> Option<(RepoPath, &'a str)> {
        match written.rsplit_once('#') {
            Some((file, id)) => Some((RepoPath::parse(file).ok()?, id.trim())),
            None => Some((self.spec_of(&task.feature()?), written)),
        }
    }

    pub fn requirement(&self, task: &TaskId, written: &str) -> Option<(&RepoPath, &Requirement)> {
        let (path, id) = self.locate(task, written)?;
        let (path, document) = self.documents.get_key_value(&path)?;
        Some((path, document.requirement(id)?))
    }

    /// For each requirement of a file, by its id in capitals, the tasks that name it and are not dropped.
    pub fn tasks_by_requirement(&self, path: &RepoPath) -> BTreeMap<String, Vec<&TaskId>> {
        let mut tasks: BTreeMap<String, Vec<&TaskId>> = BTreeMap::new();
        for task in self.ids() {
            let written = self.task_file(task).map(|file| &file.contract).or_else(|| self.contract(task));
            for (_, id) in written
                .iter()
                .flat_map(|it| &it.requirements)
                .filter_map(|it| self.locate(task, it))
                .filter(|(file, _)| file == path)
            {
                if self.state(task) != crate::project::State::Dropped {
                    tasks.entry(id.to_uppercase()).or_default().push(task);
                }
            }
        }
        tasks
    }
}

/// Each heading, list item, table row or paragraph in bold that starts with an id such as `FR-001`.
pub(crate) fn read(prose: &str, sections: &[Section]) -> Vec<Requirement> {
    let block = |(event, range): (Event, Range<usize>)| match event {
        Event::Start(Tag::Heading { level, .. }) => Some((Form::Heading(level as usize), range)),
        Event::Start(Tag::Item) => Some((Form::Item, range)),
        Event::Start(Tag::TableRow) => Some((Form::Row, range)),
        Event::Start(Tag::Paragraph) if prose[range.clone()].starts_with("**") => Some((Form::Paragraph, range)),
        _ => None,
    };
    let blocks: Vec<_> = Parser::new_ext(prose, Options::ENABLE_TABLES).into_offset_iter().filter_map(block).collect();
    let line_ends: Vec<usize> = prose.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) as u32 + 1;
    let lists: Vec<Lines> = (sections.iter().skip(1).filter(|it| it.is_named(&["requirement"])))
        .filter_map(|it| Some(Lines { first: it.line, last: it.lines.last()?.0 }))
        .collect();
    let mut found: BTreeMap<&str, (Form, Requirement)> = BTreeMap::new();
    for (at, (form, range)) in blocks.iter().enumerate() {
        let Some((id, after_id)) = split_id(&prose[range.clone()], *form) else { continue };
        let ends_section = |(next, range): &&(Form, Range<usize>)| {
            matches!(next, Form::Heading(_)) && (next <= form || split_id(&prose[range.clone()], *next).is_some())
        };
        let end = match form {
            Form::Heading(_) => blocks[at + 1..].iter().find(ends_section).map_or(prose.len(), |(_, next)| next.start),
            _ => range.end,
        };
        let unquoted = prose[range.end - after_id.len()..end].lines().map(|line| line.trim_start_matches(['>', ' ']));
        let text = squeeze(&unquoted.collect::<Vec<_>>().join(" "));
        let text =
            text.trim_start_matches(|c: char| " *_`:.)]|—–-".contains(c)).trim_end_matches([' ', '|']).to_owned();
        let lines = Lines { first: line_at(range.start), last: line_at(prose[..end].trim_end().len() - 1) };
        let is_listed = lists.iter().any(|list| list.contains(lines.first));
        let rank = |is_listed: bool, form: Form| (!is_listed, form);
        match found.get_mut(id) {
            Some((known, first)) if rank(first.is_listed, *known) <= rank(is_listed, *form) => {
                let is_twin = is_listed && first.is_listed && known == form && !first.lines.contains(lines.first);
                first.twin = first.twin.or(is_twin.then_some(lines.first));
            }
            _ => drop(found.insert(id, (*form, Requirement { id: id.to_owned(), lines, text, is_listed, twin: None }))),
        }
    }
    let mut found: Vec<Requirement> = found.into_values().map(|(_, it)| it).collect();
    found.sort_by_key(|it| it.lines);
    found
}

fn split_id(block: &str, form: Form) -> Option<(&str, &str)> {
    let is_mark = |c: char| !c.is_alphabetic() && !matches!(c, '[' | '<');
    let bare = block.trim_start_matches(is_mark);
    let bare = ["[ ]", "[x]", "[X]"].iter().find_map(|tick| bare.strip_prefix(tick)).unwrap_or(bare).trim_start();
    let bare = bare.strip_prefix("<a ").and_then(|rest| rest.split_once("</a>")).map_or(bare, |(_, rest)| rest);
    let bare = bare.trim_start_matches(|c| is_mark(c) || c == '[');
    let is_part = |(at, c): &(usize, char)| {
        c.is_ascii_alphanumeric()
            || (matches!(c, '-' | '.')
                && bare[at + 1..].starts_with(|c: char| {
                    c.is_ascii_digit() || (c.is_ascii_uppercase() && bare[*at..].starts_with('-'))
                }))
    };
    let (id, rest) = bare.split_at(bare.char_indices().take_while(is_part).count());
    let (letters, digits) = id.rsplit_once('-')?;
    let has_shape = (1..=16).contains(&letters.len())
        && letters.chars().all(|c| c.is_ascii_uppercase() || c == '-')
        && digits.starts_with(|c: char| c.is_ascii_digit());
    // An item such as "UTF-8 is accepted" starts with a word, and a table of contents with a link.
    let is_set_apart = form != Form::Item
        || digits.starts_with('0')
        || rest.trim_start().starts_with([':', '*', '_', '`', '.', ')', '(', ']', '[', '—', '–', '-']);
    let is_link = block[..block.len() - bare.len()].ends_with('[')
        && rest.split_once(']').is_some_and(|(_, after)| after.starts_with('('));
    (has_shape && is_set_apart && !is_link).then_some((id, rest))
}

#[cfg(test)]
mod tests {
    use crate::document::Document;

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
