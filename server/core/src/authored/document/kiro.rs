//! Reads Kiro's requirements. `1` is the heading "Requirement 1", and `1.2` is its second criterion. In a
//! `bugfix.md`, each criterion starts with its whole number.

use super::meaning;
use super::rendering::{Block, BlockKind};
use super::requirements::{Chapter, Form, IdKind, Source, Statement, leading_number};
use std::ops::Range;

const LABELS: &[&str] = &[
    "requirement",
    "要件",
    "要求",
    "需求",
    "요구사항",
    "requisito",
    "requerimiento",
    "exigence",
    "anforderung",
    "требование",
];
/// One of these is in the line that opens a requirement's criteria.
const CRITERIA: &[&str] = &["acceptance", "criteri", "critère", "kriteri", "受け入れ", "受入", "验收", "驗收", "기준"];
/// A criterion starts with one of these words.
const OPENINGS: &[&str] = &["WHEN ", "IF ", "WHILE ", "WHERE ", "THE "];
/// A longer line is a sentence, and opens no criteria.
const LONGEST_LABEL: usize = 60;

pub(super) fn read(source: Source, chapters: &[Chapter]) -> Vec<Statement> {
    let numbered = numbered_in_full(source);
    let mut statements = vec![];
    for chapter in chapters {
        let Some(number) = number_of(source, chapter) else { continue };
        statements.push(source.labelled(chapter, number, number.to_owned(), IdKind::Number));
        if !numbered.iter().any(|criterion| chapter.range.contains(&criterion.range.start)) {
            statements.extend(listed_criteria(source, chapter, number));
        }
    }
    // In any other document, a paragraph that starts with "1.5" is about an amount.
    let is_about_bug = chapters.iter().take(3).any(|chapter| chapter.title.to_lowercase().contains("bug"));
    let is_criterion = |it: &Statement| source.shown(&it.range).to_uppercase().contains("SHALL");
    if !statements.is_empty() || is_about_bug || numbered.iter().any(is_criterion) {
        statements.extend(numbered);
    }
    statements
}

/// A heading with a bare number counts only if criteria come straight under it.
fn number_of<'a>(source: Source, chapter: &Chapter<'a>) -> Option<&'a str> {
    if let Some(rest) = chapter.after_label(LABELS) {
        return leading_id(rest.trim_start_matches('#'));
    }
    let number = leading_id(chapter.title)?;
    let first_heading = chapter.blocks.iter().find(|block| matches!(block.kind, BlockKind::Heading(_)))?;
    if opens_criteria(source, first_heading) { Some(number) } else { None }
}

/// The number may have a letter before it, as `R1` and `A01` do.
fn leading_id(text: &str) -> Option<&str> {
    let letters = usize::from(text.starts_with(|c: char| c.is_ascii_uppercase()));
    leading_number(&text[letters..]).map(|number| &text[..letters + number.len()])
}

fn opens_criteria(source: Source, block: &Block) -> bool {
    if !matches!(block.kind, BlockKind::Heading(_) | BlockKind::Paragraph) || block.depth > 0 {
        return false;
    }
    let shown = source.shown(&block.range).trim();
    shown.len() <= LONGEST_LABEL && CRITERIA.iter().any(|word| shown.to_lowercase().contains(word))
}

/// The items of a requirement's list. They are counted, unless the numbers that they were typed with rise.
fn listed_criteria(source: Source, chapter: &Chapter, number: &str) -> Vec<Statement> {
    let is_inner_requirement = |block: &Block| {
        let title = source.shown(&block.range).trim();
        matches!(block.kind, BlockKind::Heading(_)) && title.contains(&format!("{number}."))
    };
    let own = &chapter.blocks[..chapter.blocks.iter().position(is_inner_requirement).unwrap_or(chapter.blocks.len())];
    let opening = own.iter().position(|block| opens_criteria(source, block));
    let is_item = |block: &&Block| block.kind == BlockKind::Item && block.depth == 0;
    let mut items: Vec<&Block> = own[opening.unwrap_or(0)..].iter().filter(is_item).collect();
    let marker_of = |item: &Block| source.prose[item.range.clone()].split_whitespace().next().unwrap_or_default();
    let typed_number = |item: &Block| marker_of(item).trim_end_matches(['.', ')']).parse::<usize>().ok();
    if opening.is_none() || items.iter().any(|item| typed_number(item).is_some()) {
        items.retain(|item| typed_number(item).is_some());
    }
    let mut statements = vec![];
    let mut position = 0;
    for item in items {
        position = typed_number(item).unwrap_or_default().max(position + 1);
        let marker = marker_of(item);
        statements.push(Statement {
            id: format!("{number}.{position}"),
            kind: IdKind::Criterion,
            form: Form::Item,
            range: item.range.clone(),
            after_id: item.range.start + source.prose[item.range.clone()].find(marker).unwrap_or(0) + marker.len(),
            meaning: meaning::digest(source.shown(&item.range)),
            early_range: None,
        });
    }
    statements
}

/// Each paragraph, item or line that starts with a number such as `2.1`, with the lists and code under it.
fn numbered_in_full(source: Source) -> Vec<Statement> {
    let blocks = &source.rendering.blocks;
    let mut starts: Vec<(Range<usize>, usize)> = vec![];
    for (index, block) in blocks.iter().enumerate() {
        if block.depth > 0 || !matches!(block.kind, BlockKind::Paragraph | BlockKind::Item) {
            continue;
        }
        let shown = source.shown(&block.range).trim_start();
        let Some(number) = full_number(shown) else { continue };
        let text = &source.prose[block.range.clone()];
        let Some(at) = text.find(number) else { continue };
        if text[..at].contains('[') {
            continue;
        }
        let is_next =
            |next: &&Block| next.depth == 0 && !matches!(next.kind, BlockKind::Item | BlockKind::Row | BlockKind::Bold);
        let end = match block.kind {
            BlockKind::Item => block.range.end,
            _ => blocks[index + 1..].iter().find(is_next).map_or(source.prose.len(), |next| next.range.start),
        };
        let mut number = block.range.start + at..block.range.start + at + number.len();
        while let Some(next) = successor(source.prose, &number, end) {
            starts.push((number, next.start));
            number = next;
        }
        starts.push((number, end));
    }
    starts.sort_by_key(|(number, _)| number.start);
    starts.dedup_by_key(|(number, _)| number.start);
    let statement = |(number, end): (Range<usize>, usize)| Statement {
        id: source.prose[number.clone()].to_owned(),
        kind: IdKind::Criterion,
        form: Form::Paragraph,
        range: number.start..end,
        after_id: number.end,
        meaning: meaning::digest(meaning::without_separator(source.shown(&(number.end..end)))),
        early_range: None,
    };
    starts.into_iter().map(statement).collect()
}

fn full_number(text: &str) -> Option<&str> {
    let number = leading_number(text)?;
    let is_set_apart = text[number.len()..].trim_start_matches(['.', ':', '*', '_']).starts_with(' ');
    if number.contains('.') && is_set_apart { Some(number) } else { None }
}

/// Criteria with no blank line between them are one paragraph. Finds the number that comes after this one in it.
fn successor(prose: &str, number: &Range<usize>, end: usize) -> Option<Range<usize>> {
    let (group, position) = prose[number.clone()].rsplit_once('.')?;
    let position: u32 = position.parse().ok()?;
    let text = prose.get(number.end..end)?;
    for (at, _) in text.match_indices(&format!("{group}.")) {
        let Some(next) = full_number(&text[at..]) else { continue };
        let is_later = next[group.len()..].trim_start_matches('.').parse::<u32>().is_ok_and(|next| next > position);
        let before = text[..at].trim_end_matches(['*', '_']);
        let after = text[at + next.len()..].trim_start_matches(['.', ':', '*', '_', ' ']);
        let opens_sentence = before.ends_with(' ') && OPENINGS.iter().any(|word| after.starts_with(word));
        let starts_line = before.trim_end_matches(' ').ends_with('\n') && !after.starts_with(char::is_lowercase);
        if is_later && (opens_sentence || starts_line) {
            return Some(number.end + at..number.end + at + next.len());
        }
    }
    None
}
