//! Kiro: `.kiro/specs/NAME/tasks.md`, with items such as `- [ ] 1.1 text` and a line `_Requirements: 1.1, 2.3_`.

use super::checklist::{self, Unnumbered};
use super::{Citations, Citing, Format, TaskList, dependencies, document_at};
use crate::authored::document::{Document, Requirement};
use crate::basics::files::Files;
use serde::Deserialize;

pub const FORMAT: Format = Format { name: "Kiro", read, requirements };

/// The words by which people's lists cite requirements, in lower case.
const CITING_WORDS: &[&str] =
    &["requirement", "requisito", "anforderung", "exigence", "要件", "需求", "요구사항", "требовани"];
const LONGEST_LABEL: usize = 24;

/// The JSON under "Task Dependency Graph". The items of one wave wait for those of the wave before it.
#[derive(Deserialize)]
struct Graph {
    waves: Vec<Wave>,
}

#[derive(Deserialize)]
struct Wave {
    tasks: Vec<String>,
}

fn read(text: &str, list: &mut TaskList) {
    checklist::read(text, list, Unnumbered::Item);
    let mut blocks = text.split("```json").skip(1).filter_map(|rest| rest.split("```").next());
    let Some(graph) = blocks.find_map(|json| serde_json::from_str::<Graph>(json).ok()) else { return };
    let mut awaited = vec![];
    for wave in graph.waves {
        let mut members: Vec<usize> = wave.tasks.iter().flat_map(|id| list.with_id(id)).collect();
        dependencies::add(&mut list.items, &members, &awaited);
        members.retain(|&index| !list.items[index].is_optional);
        if !members.is_empty() {
            awaited = members;
        }
    }
}

fn requirements(files: &dyn Files, item: &Citing) -> Citations {
    let mut candidates = ["requirements.md", "bugfix.md"].into_iter().map(|name| item.folder.join(name));
    let (path, spec) = candidates.find_map(|path| Some((path.clone(), document_at(files, &path)?))).unwrap_or_default();
    let mut citations = Citations::default();
    for cited in item.text.lines().flat_map(cited_in) {
        let ids = ids_in_range(&spec, &cited);
        if ids.is_empty() {
            citations.missing.push(cited);
        }
        citations.found.extend(ids.iter().map(|id| format!("{path}#{id}")));
    }
    citations
}

/// The numbers and ranges in a line such as `- _Requirements: 1.1, 2.1-2.3_` or `**Validates: Requirements 5.5**`.
fn cited_in(line: &str) -> Vec<String> {
    let line = line.to_lowercase();
    let label = line.trim_start_matches([' ', '\t', '-', '*', '_', '(']).trim_start_matches("validates: ");
    // A word such as "verifies" may come first, but a sentence that only mentions requirements cites none.
    let name = label.split([':', '：']).next().unwrap_or_default();
    let is_short = name.len() < label.len() && name.chars().count() <= LONGEST_LABEL;
    if !CITING_WORDS.iter().any(|word| label.starts_with(word) || (is_short && name.contains(word))) {
        return vec![];
    }
    let words = label.split(|c: char| !c.is_ascii_alphanumeric() && !".-–".contains(c));
    let numbers =
        words.map(|word| word.trim_start_matches('r')).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    numbers.map(|number| number.trim_end_matches(['.', '-']).to_owned()).collect()
}

fn ids_in_range<'a>(spec: &'a Document, cited: &str) -> Vec<&'a str> {
    let (first, last) = cited.split_once(['-', '–']).unwrap_or((cited, cited));
    let (Some(first), Some(last)) = (spec.requirement(first), spec.requirement(last)) else { return vec![] };
    let lines = first.lines.first..=last.lines.first;
    let is_cited = |it: &&Requirement| it.kind == first.kind && lines.contains(&it.lines.first) && it.twin.is_none();
    spec.requirements.iter().filter(is_cited).map(|requirement| requirement.id.as_str()).collect()
}
