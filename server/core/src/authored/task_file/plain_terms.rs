//! Tells whether a file still says what a release approved that knew only the manual's own forms.
//!
//! That release took any other form for more words of a criterion, or passed over it. Its reading is not made again
//! here. The terms that it stored are looked for in the file, and the file's plain terms among those that it stored.

use super::item::{Item, criterion_id, split_id};
use super::proof;
use crate::authored::layout::{Kind, Line};
use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::text::squeeze;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlainTerms {
    /// What the keys that have the manual's names say. It has no criteria.
    keyed: Option<Box<Contract>>,
    /// The lines of the body, without its code blocks and the marks of its headings.
    lines: String,
}

impl PlainTerms {
    pub(super) fn new(keyed: Contract, body: &[Line]) -> Self {
        let text_of = |line: &Line| match line.kind {
            Kind::Prose => Some(line.text.clone()),
            Kind::Heading(_) => Some(line.heading().to_owned()),
            Kind::Fenced(_) => None,
        };
        Self { keyed: Some(Box::new(keyed)), lines: body.iter().filter_map(text_of).collect::<Vec<_>>().join("\n") }
    }

    pub fn agree_with(&self, approved: &Contract) -> bool {
        let items: Vec<Item> = self.lines.lines().map(Item::of).collect();
        self.keyed.as_deref() == Some(&Contract { criteria: vec![], ..approved.clone() })
            && approved.criteria.iter().all(|criterion| is_written(criterion, &items))
            && !items.iter().any(|item| adds_to(approved, item))
    }
}

fn is_written(criterion: &Criterion, items: &[Item]) -> bool {
    let Some(start) = (0..items.len()).find(|start| has_words_of(criterion, &items[*start..])) else { return false };
    let is_named = |proof: &Proof| items[start..].iter().any(|item| proof::parse(item.text) == Some(Ok(proof.clone())));
    criterion.proofs.iter().all(|proof| *proof == Proof::Manual || is_named(proof))
}

/// A criterion's text is the whole of its own line, and then of some of the lines that follow.
fn has_words_of(criterion: &Criterion, items: &[Item]) -> bool {
    let own_words = match split_id(items[0].text) {
        Some((id, words)) if id == criterion.id => words,
        _ => items[0].text,
    };
    let Some(mut rest) = after_words(&criterion.text, own_words) else { return false };
    for item in &items[1..] {
        if rest.is_empty() {
            break;
        }
        rest = after_words(rest, item.text).unwrap_or(rest);
    }
    rest.is_empty()
}

fn after_words<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(&squeeze(words))?;
    if words.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

/// Whether this is a criterion or a proof that no release would have passed over, and that `approved` lacks.
fn adds_to(approved: &Contract, item: &Item) -> bool {
    if !item.is_listed {
        return false;
    }
    if let Some(id) = criterion_id(item.text) {
        return approved.criterion(&id).is_none();
    }
    let Some(Ok(proof)) = proof::parse(item.text) else { return false };
    let is_laid_out_as_a_proof = item.indent > 0 && item.text.starts_with(char::is_lowercase);
    // That release took no whole file for a test.
    let names_a_file = proof.test().is_some_and(|test| test.is_whole_file());
    is_laid_out_as_a_proof && !names_a_file && approved.proofs().all(|known| *known != proof)
}
