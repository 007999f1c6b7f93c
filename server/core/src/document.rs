//! A Markdown file that tasks are derived from: an intent, a spec, a threat model or a decision.

use crate::id::Digest;
use crate::layout::{Kind, Layout};
use crate::path::RepoPath;
use crate::requirement::{self, Requirement};
use crate::text::squeeze;
use crate::yaml::Reader;
use serde::{Deserialize, Serialize};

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
        let requirements = requirement::read(&prose, &sections);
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
