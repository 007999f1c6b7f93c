//! Reads OpenSpec's requirements, whose ids are their names, in a spec or in a change's deltas.

use super::rendering::BlockKind;
use super::requirements::{Chapter, Delta, Form, IdKind, Source, Statement, id_key};
use super::{Document, meaning};
use std::ops::Range;

const LABELS: &[&str] = &["requirement", "需求", "要件"];

impl Document {
    /// The name that this change gives to the requirement that was called `old_name`.
    pub fn new_name_of(&self, old_name: &str) -> Option<&str> {
        let old_name = id_key(old_name);
        self.renamings.iter().find(|(old, _)| id_key(old) == old_name).map(|(_, new)| new.as_str())
    }
}

/// Each old name with its new one.
pub(super) fn renamings(prose: &str) -> Vec<(String, String)> {
    let mut renamings = vec![];
    for quoted in quoted_names(prose, 0..prose.len()) {
        if let Some(old_name) = quoted.old_name {
            renamings.push((old_name.to_owned(), quoted.name.to_owned()));
        }
    }
    renamings
}

pub(super) fn read(source: Source, chapters: &[Chapter]) -> Vec<Statement> {
    let mut statements = vec![];
    let mut section: Option<(&Chapter, Delta)> = None;
    for chapter in chapters {
        if let Some(delta) = delta_of(chapter) {
            section = Some((chapter, delta));
            statements.extend(listed_names(source, chapter, delta));
        } else if let Some(name) = name_of(source, chapter) {
            let delta = match section {
                Some((section, delta)) if section.range.contains(&chapter.range.start) => delta,
                _ => Delta::None,
            };
            let body = chapter.heading.end..chapter.range.end;
            let mut statement = named(name, delta, chapter.range.clone(), source.shown(&body));
            statement.form = Form::Heading(chapter.level);
            statement.after_id = body.start;
            statements.push(statement);
        }
    }
    statements
}

/// The name as it is typed.
fn name_of<'a>(source: Source<'a>, chapter: &Chapter) -> Option<&'a str> {
    chapter.after_label(LABELS)?.strip_prefix([':', '：'])?;
    let (_label, name) = source.prose[chapter.heading.clone()].lines().next()?.split_once([':', '：'])?;
    let unclosed = name.trim_end().trim_end_matches('#');
    let name = if unclosed.ends_with(' ') { unclosed.trim() } else { name.trim() };
    if id_key(name).is_empty() { None } else { Some(name) }
}

/// People also invent `NEW`, `CHANGED` and `AMENDED`.
fn delta_of(chapter: &Chapter) -> Option<Delta> {
    let (verb, noun) = chapter.title.split_once(' ')?;
    if !noun.to_lowercase().starts_with("requirement") && !noun.starts_with(['需', '要']) {
        return None;
    }
    match verb.to_uppercase().as_str() {
        "ADDED" | "NEW" => Some(Delta::Added),
        "MODIFIED" | "CHANGED" | "AMENDED" => Some(Delta::Modified),
        "REMOVED" => Some(Delta::Removed),
        "RENAMED" => Some(Delta::Renamed),
        _ => None,
    }
}

/// A removal may be a bullet that quotes a heading. A renaming is two such lines, and has the new name as its id.
fn listed_names(source: Source, section: &Chapter, delta: Delta) -> Vec<Statement> {
    if !matches!(delta, Delta::Removed | Delta::Renamed) {
        return vec![];
    }
    let first_heading = section.blocks.iter().find(|block| matches!(block.kind, BlockKind::Heading(_)));
    let end = first_heading.map_or(section.range.end, |heading| heading.range.start);
    let mut statements = vec![];
    for Quoted { name, old_name, range } in quoted_names(source.prose, section.heading.end..end) {
        if delta == Delta::Removed || old_name.is_some() {
            statements.push(named(name, delta, range, &id_key(old_name.unwrap_or_default())));
        }
    }
    statements
}

/// A heading that is quoted in a line of text.
struct Quoted<'a> {
    name: &'a str,
    /// The name after the `FROM:` that comes before it.
    old_name: Option<&'a str>,
    range: Range<usize>,
}

fn quoted_names(prose: &str, part: Range<usize>) -> Vec<Quoted<'_>> {
    const LABEL: &str = "### Requirement:";
    let mut quoted = vec![];
    let mut old: Option<(usize, &str)> = None;
    let mut line_start = part.start;
    for line in prose.get(part).unwrap_or_default().split_inclusive('\n') {
        let range = line_start..line_start + line.len();
        line_start = range.end;
        // A formatter may have joined the two lines of a renaming.
        for (at, _) in line.match_indices(LABEL).take(2) {
            let rest = line[at + LABEL.len()..].split(" TO:").next().unwrap_or_default();
            let name = rest.trim().trim_end_matches('`').trim_end();
            let lead = prose[..range.start + at].trim_end_matches(['`', '*', ' ', '\n']);
            if lead.ends_with("FROM:") {
                old = Some((range.start, name));
            } else if let Some((start, old_name)) = old.take()
                && lead.ends_with("TO:")
            {
                quoted.push(Quoted { name, old_name: Some(old_name), range: start..range.end });
            } else {
                quoted.push(Quoted { name, old_name: None, range: range.clone() });
            }
        }
    }
    quoted
}

/// To add a requirement or to modify it is to state it, so those say what the spec will say once they are merged.
fn named(name: &str, delta: Delta, range: Range<usize>, shown: &str) -> Statement {
    let meaning = match delta {
        Delta::None | Delta::Added | Delta::Modified => meaning::digest(shown),
        Delta::Removed => meaning::digest(&format!("(removed) {shown}")),
        Delta::Renamed => meaning::digest(&format!("(renamed) {shown}")),
    };
    let kind = IdKind::Name(delta);
    Statement { id: name.to_owned(), kind, form: Form::Item, after_id: range.start, range, meaning, early_range: None }
}
