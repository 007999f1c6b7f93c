//! A Markdown file that tasks are derived from: an intent, a spec, a threat model or a decision.

mod digests;
mod early_wording;
mod embedded_code;
mod kiro;
mod meaning;
mod openspec;
mod rendering;
mod requirements;
mod stories;
mod tags;
#[cfg(test)]
mod tests;

pub use digests::Digests;
pub use meaning::likeness;
pub use requirements::{Delta, IdKind, Requirement, id_key};

use super::layout::{Kind, Layout, Line};
use super::yaml::Reader;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use rendering::Rendering;
use requirements::Source;
use std::collections::HashMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// Why it can't be read, such as `does not exist`.
    pub fault: Option<String>,
    /// Whether the fault is that there is no such file.
    pub is_missing: bool,
    /// Where a missing one went.
    pub moved: Option<Move>,
    /// The text, line for line, with front matter and comments left blank. A template's guidance is all in comments.
    pub prose: String,
    pub sections: Vec<Section>,
    pub requirements: Vec<Requirement>,
    /// Each old name that an OpenSpec change renames, with the new one.
    pub renamings: Vec<(String, String)>,
    rendering: Rendering,
    /// For the key of each id, its place in `requirements`.
    places: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub to: RepoPath,
    /// For an OpenSpec delta that was archived, the spec that now has its requirements.
    pub merged_into: Option<RepoPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub heading: String,
    pub line: u32,
    /// Each line of text under the heading or under its subheadings, with its number.
    pub lines: Vec<(u32, String)>,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        // Pasted text has spaces and hyphens that only look like plain ones.
        let text = text.replace(['\u{a0}', '\u{202f}'], " ").replace('\u{2011}', "-");
        let no_path = RepoPath::default();
        let mut reader = Reader::new(&no_path);
        let body = Layout::of(&text, &mut reader).body;
        if body.is_empty()
            && let Some(problem) = reader.problems.last()
        {
            let cause = problem.message.trim_end_matches('.').to_lowercase();
            return Self::unreadable(format!("can't be read: {cause}"));
        }
        let prose = prose_of(&body);
        let sections = sections_of(&body);
        let rendering = Rendering::of(&prose);
        let requirements = requirements::read(Source { prose: &prose, rendering: &rendering }, &sections);
        let places = requirements.iter().enumerate().map(|(at, it)| (id_key(&it.id), at)).collect();
        let renamings = openspec::renamings(&prose);
        Self { prose, sections, requirements, renamings, rendering, places, ..Self::default() }
    }

    pub fn unreadable(fault: String) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    pub fn missing() -> Self {
        Self { is_missing: true, ..Self::unreadable("does not exist".into()) }
    }

    pub fn moved(moved: Move) -> Self {
        Self { moved: Some(moved), ..Self::missing() }
    }

    /// Of the sections whose heading has one of these `names`, the first with any text, or else the last.
    pub fn section(&self, names: &[&str]) -> Option<&Section> {
        let mut named = self.sections.iter().filter(|section| section.is_named(names));
        // The title may have such a word too.
        let has_text_and_is_not_title =
            |section: &&Section| !section.lines.is_empty() && section.line > self.title_line();
        named.clone().find(has_text_and_is_not_title).or(named.next_back())
    }

    /// The first heading, in a form that is the same however it is typed.
    pub fn title(&self) -> Option<String> {
        self.sections.first().map(|section| id_key(&section.heading))
    }

    pub fn title_line(&self) -> u32 {
        self.sections.first().map_or(1, |section| section.line)
    }

    pub fn has_text(&self) -> bool {
        if self.sections.is_empty() {
            return !self.prose.trim().is_empty();
        }
        self.sections.iter().any(|section| !section.lines.is_empty())
    }

    pub fn requirement(&self, id: &str) -> Option<&Requirement> {
        self.requirements.get(*self.places.get(&id_key(id))?)
    }

    /// The requirements that have to be built. A spec may number its scenarios and non-goals too, and have stories
    /// beside its requirements, so only the first of these kinds of id that it has counts.
    pub fn listed_requirements(&self) -> impl Iterator<Item = &Requirement> {
        let precedence = |requirement: &Requirement| match requirement.kind {
            IdKind::Tag => 0,
            IdKind::Name(_) => 1,
            IdKind::Criterion => 2,
            IdKind::Number => 3,
            IdKind::LooseTag => 4,
            IdKind::Story => 5,
        };
        let rank = move |requirement: &Requirement| (precedence(requirement), !requirement.is_listed);
        let best = self.requirements.iter().map(rank).min();
        self.requirements.iter().filter(move |requirement| Some(rank(requirement)) == best)
    }
}

impl Section {
    pub fn is_named(&self, names: &[&str]) -> bool {
        let heading = self.heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        names.iter().any(|name| heading.contains(name))
    }

    pub fn text(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().map(|(_, text)| text.as_str()).collect();
        squeeze(&lines.join(" "))
    }

    /// Each item of its lists, with its line.
    pub fn items(&self) -> Vec<(u32, String)> {
        let mut items: Vec<(u32, String)> = vec![];
        for (line, text) in &self.lines {
            if let Some(item) = after_bullet(text) {
                items.push((*line, item.trim().to_owned()));
            } else if let Some((_, item)) = items.last_mut() {
                item.push(' ');
                item.push_str(text.trim());
            }
        }
        items
    }
}

/// Whether `text` has `name` as a whole word or id, in any letter case.
pub fn mentions(text: &str, name: &str) -> bool {
    let text = squeeze(text).to_lowercase();
    let name = squeeze(name).to_lowercase();
    let is_in_a_word = |c: char| c.is_ascii_alphanumeric();
    let mut starts = text.match_indices(&name).map(|(start, _)| start);
    starts.any(|start| !text[..start].ends_with(is_in_a_word) && !text[start + name.len()..].starts_with(is_in_a_word))
}

fn prose_of(body: &[Line]) -> String {
    let lines_above_body = body.first().map_or(0, |line| line.number as usize - 1);
    let mut prose = "\n".repeat(lines_above_body);
    for line in body {
        prose.push_str(&line.text);
        prose.push('\n');
    }
    prose
}

fn sections_of(body: &[Line]) -> Vec<Section> {
    struct OpenSection {
        level: usize,
        index: usize,
    }
    let mut sections: Vec<Section> = vec![];
    let mut open: Vec<OpenSection> = vec![];
    for line in body {
        if let Kind::Heading(level) = line.kind {
            open.retain(|outer| outer.level < level);
            open.push(OpenSection { level, index: sections.len() });
            sections.push(Section { heading: line.heading().to_owned(), line: line.number, lines: vec![] });
        } else if line.text.contains(char::is_alphanumeric) {
            for section in &open {
                sections[section.index].lines.push((line.number, line.text.clone()));
            }
        }
    }
    sections
}

/// An indented bullet does not count, since its text belongs to the item above.
fn after_bullet(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '+', '.', ')'])?;
    if rest.starts_with([' ', '\t']) { Some(rest) } else { None }
}
