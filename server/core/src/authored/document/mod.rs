//! A Markdown file that tasks are derived from: an intent, a spec, a threat model or a decision.

mod requirements;

pub use requirements::Requirement;

use super::layout::{Kind, Layout, Line};
use super::yaml::Reader;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// Why it can't be read, such as `does not exist`.
    pub fault: Option<String>,
    /// The text, line for line, with front matter and comments left blank. A template's guidance is all in comments.
    pub prose: String,
    pub sections: Vec<Section>,
    pub requirements: Vec<Requirement>,
    pub digests: Digests,
    /// For each id in capitals, the place in `requirements` of the first that has it.
    places: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub heading: String,
    pub line: u32,
    /// Each line of text under the heading or under its subheadings, with its number.
    pub lines: Vec<(u32, String)>,
}

/// Neither digest changes with line ends, wrapping or comments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    pub whole: Digest,
    /// This one leaves out the wording of the requirements, which the approvals of tasks hold.
    pub frame: Digest,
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
        let requirements = requirements::read(&prose, &sections);
        let places = requirements.iter().enumerate().rev().map(|(at, it)| (it.id.to_ascii_uppercase(), at)).collect();
        let digests = Digests { whole: digest_of(&prose), frame: digest_of(&frame_of(&prose, &requirements)) };
        Self { fault: None, prose, sections, requirements, places, digests }
    }

    pub fn unreadable(fault: String) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// Of the sections whose heading has one of these `names`, the first with any text, or else the last.
    pub fn section(&self, names: &[&str]) -> Option<&Section> {
        let mut named = self.sections.iter().filter(|section| section.is_named(names));
        // The title may have such a word too.
        let has_text_and_is_not_title =
            |section: &&Section| !section.lines.is_empty() && section.line > self.title_line();
        named.clone().find(has_text_and_is_not_title).or(named.next_back())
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
        self.requirements.get(*self.places.get(&id.to_ascii_uppercase())?)
    }

    /// The requirements that have to be built. A spec may number its scenarios and non-goals too.
    pub fn listed_requirements(&self) -> impl Iterator<Item = &Requirement> {
        let has_list = self.requirements.iter().any(|requirement| requirement.is_listed);
        self.requirements.iter().filter(move |requirement| requirement.is_listed || !has_list)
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

/// Returns `prose` with each requirement reduced to its id.
fn frame_of(prose: &str, requirements: &[Requirement]) -> String {
    let mut lines: Vec<&str> = prose.lines().collect();
    for requirement in requirements {
        lines[requirement.lines.first as usize - 1..requirement.lines.last as usize].fill("");
    }
    // One requirement may lie inside another, so the ids go in once all are blanked.
    for requirement in requirements {
        lines[requirement.lines.first as usize - 1] = &requirement.id;
    }
    lines.join("\n")
}

fn digest_of(text: &str) -> Digest {
    Digest::of_bytes(squeeze(text).as_bytes())
}

/// An indented bullet does not count, since its text belongs to the item above.
fn after_bullet(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '+', '.', ')'])?;
    if rest.starts_with([' ', '\t']) { Some(rest) } else { None }
}
