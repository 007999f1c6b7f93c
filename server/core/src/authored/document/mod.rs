//! A Markdown file that tasks are derived from: an intent, a spec, a threat model or a decision.

use super::layout::{Kind, Layout};
use super::yaml::Reader;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::{Lines, squeeze};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// Why it can't be read, such as `does not exist`.
    pub fault: Option<String>,
    /// Line for line, without front matter and comments. A template's guidance is all in comments.
    pub prose: String,
    pub sections: Vec<Section>,
    pub requirements: Vec<Requirement>,
    pub digests: Digests,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub heading: String,
    pub line: u32,
    /// All that is under the heading, with the line of each, less other headings.
    pub lines: Vec<(u32, String)>,
}

/// Line ends, wrapping and comments are outside both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    pub whole: Digest,
    /// Without the wording of its requirements, which the approvals of tasks hold.
    pub frame: Digest,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        // Pasted text has spaces and hyphens that only look like plain ones.
        let text = text.replace(['\u{a0}', '\u{202f}'], " ").replace('\u{2011}', "-");
        let mut reader = Reader { path: &RepoPath::default(), problems: vec![] };
        let body = Layout::of(&text, &mut reader).body;
        if let Some(fault) = reader.problems.last().filter(|_| body.is_empty()) {
            return Self::unreadable(format!("can't be read: {}", fault.message.trim_end_matches('.').to_lowercase()));
        }
        let above = "\n".repeat(body.first().map_or(0, |line| line.number as usize - 1));
        let prose = body.iter().fold(above, |prose, line| prose + &line.text + "\n");
        let (mut sections, mut open): (Vec<Section>, Vec<(usize, usize)>) = (vec![], vec![]);
        for line in &body {
            if let Kind::Heading(level) = line.kind {
                open.retain(|(outer, _)| *outer < level);
                open.push((level, sections.len()));
                sections.push(Section { heading: line.heading().to_owned(), line: line.number, lines: vec![] });
            } else if line.text.contains(char::is_alphanumeric) {
                open.iter().for_each(|(_, at)| sections[*at].lines.push((line.number, line.text.clone())));
            }
        }
        let requirements = read(&prose, &sections);
        let mut frame: Vec<&str> = prose.lines().collect();
        for it in &requirements {
            frame[it.lines.first as usize - 1..it.lines.last as usize].fill("");
        }
        requirements.iter().for_each(|it| frame[it.lines.first as usize - 1] = &it.id);
        let digest = |text: &str| Digest::of_bytes(squeeze(text).as_bytes());
        let digests = Digests { whole: digest(&prose), frame: digest(&frame.join("\n")) };
        Self { fault: None, prose, sections, requirements, digests }
    }

    pub fn unreadable(fault: String) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// Of the sections whose heading has one of these `names`, the first with any text, or else the first.
    pub fn section(&self, names: &[&str]) -> Option<&Section> {
        let mut named = self.sections.iter().filter(|section| section.is_named(names));
        // The title may have such a word too.
        let is_part = |it: &&Section| !it.lines.is_empty() && it.line > self.title_line();
        named.clone().find(is_part).or(named.next_back())
    }

    pub fn title_line(&self) -> u32 {
        self.sections.first().map_or(1, |section| section.line)
    }

    pub fn has_text(&self) -> bool {
        self.sections.iter().any(|section| !section.lines.is_empty())
            || (self.sections.is_empty() && !self.prose.trim().is_empty())
    }

    pub fn requirement(&self, id: &str) -> Option<&Requirement> {
        self.requirements.iter().find(|it| it.id.eq_ignore_ascii_case(id))
    }

    /// Those that have to be built. A spec may number its scenarios and non-goals too.
    pub fn listed_requirements(&self) -> impl Iterator<Item = &Requirement> {
        let has_list = self.requirements.iter().any(|it| it.is_listed);
        self.requirements.iter().filter(move |it| it.is_listed || !has_list)
    }
}

impl Section {
    pub fn is_named(&self, names: &[&str]) -> bool {
        let heading = self.heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        names.iter().any(|name| heading.contains(name))
    }

    pub fn text(&self) -> String {
        squeeze(&self.lines.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" "))
    }

    /// Each item of its lists, with its line.
    pub fn items(&self) -> Vec<(u32, String)> {
        let mut items: Vec<(u32, String)> = vec![];
        for (line, text) in &self.lines {
            let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
            match unnumbered.strip_prefix(['-', '*', '+', '.', ')']).filter(|rest| rest.starts_with([' ', '\t'])) {
                Some(rest) => items.push((*line, rest.trim().to_owned())),
                None => items.last_mut().into_iter().for_each(|(_, item)| item.extend([" ", text.trim()])),
            }
        }
        items
    }
}

/// Whether `text` has `name` as a whole word or id, in any letter case.
pub fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (squeeze(text).to_lowercase(), squeeze(name).to_lowercase());
    let is_inner = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(&name)
        .any(|(at, _)| !text[..at].ends_with(is_inner) && !text[at + name.len()..].starts_with(is_inner))
}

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
