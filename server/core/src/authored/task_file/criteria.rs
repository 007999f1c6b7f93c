//! Reads acceptance criteria line by line, because a proof is taken as typed and because people
//! nest lists in ways that Markdown does not.

use super::{Mention, Places};
use crate::authored::layout::{Kind, Layout, Line};
use crate::authored::yaml::Reader;
use crate::basics::contract::{Criterion, Proof, TestRef};
use crate::basics::text::squeeze;
use crate::problem::{Code, Problem};

const MOST_CRITERIA: usize = 1000;
const PROOF_WORDS: &[&str] = &["test", "keeps", "run", "manual"];
const PROOF_FORMS: &str = "A proof is `test: FILE::NAME`, `keeps: FILE::NAME`, `run: COMMAND` or `manual`.";

pub fn read(layout: &Layout, places: &mut Places, reader: &mut Reader) -> Vec<Criterion> {
    let mut list = List { criteria: vec![], depth: None, last: Last::Gap, places, reader };
    // The level of the heading that opened the criteria, while inside them.
    let (mut section, mut elsewhere) = (None, vec![]);
    for line in &layout.body {
        match (line.kind, section) {
            (kind, _) if line.opens_criteria() => {
                section = Some(if let Kind::Heading(level) = kind { level } else { usize::MAX });
                (list.depth, list.last) = (None, Last::Gap);
            }
            (Kind::Heading(level), Some(opened)) => {
                let item = Item::of(line.heading());
                if split_id(item.text).is_some_and(|(id, _)| level > opened || id.starts_with("AC")) {
                    list.criterion(line, &item, -1);
                } else if level <= opened {
                    section = None;
                } else {
                    (list.depth, list.last) = (None, Last::Gap);
                }
            }
            (Kind::Prose, Some(_)) => list.line(line),
            (Kind::Prose | Kind::Heading(_), None) => elsewhere.push(line),
            _ => list.last = Last::Gap,
        }
        if list.criteria.len() > MOST_CRITERIA {
            list.reader.invalid(line.number, format!("This task has more than {MOST_CRITERIA} criteria."), "Split it.");
            break;
        }
    }
    elsewhere.into_iter().for_each(|line| list.outside(line));
    for criterion in &mut list.criteria {
        criterion.text = squeeze(&criterion.text);
        if criterion.proofs.is_empty() {
            criterion.proofs.insert(Proof::Manual);
        }
    }
    list.criteria
}

struct List<'a, 'b> {
    criteria: Vec<Criterion>,
    /// The indentation of the criterion being read.
    depth: Option<isize>,
    last: Last,
    places: &'a mut Places,
    reader: &'a mut Reader<'b>,
}

#[derive(PartialEq)]
enum Last {
    Gap,
    Text,
    Proof,
}

impl List<'_, '_> {
    fn line(&mut self, line: &Line) {
        let item = Item::of(&line.text);
        if item.text.chars().all(|c| "-=*_ ".contains(c)) {
            self.last = Last::Gap;
            return;
        }
        let is_nested = self.depth.is_some_and(|depth| item.indent > depth);
        let has_id = split_id(item.text).is_some_and(|(id, _)| id.starts_with("AC") || (item.is_listed && !is_nested));
        // Beside the criteria, "Test: it works" is a criterion and not a slip of a proof.
        let proof = proof(item.text).filter(|proof| is_nested || proof.is_ok());
        if let Some(proof) = proof.filter(|_| item.is_listed || self.depth.is_some()) {
            self.proof(line, proof);
        } else if has_id || (item.is_listed && !is_nested) {
            self.criterion(line, &item, item.indent);
        } else if item.text.starts_with('|') {
            let hint = "Write each criterion as a list item: `- AC1: WHAT HOLDS`.";
            self.reader.invalid(line.number, "Ambit does not read criteria from a table.", hint);
        } else if let Some(word) = mistyped_proof(item.text).filter(|_| item.is_listed) {
            self.reader.invalid(line.number, format!("`{word}` does not start a proof here."), PROOF_FORMS);
        } else if self.last == Last::Proof && !item.is_listed && is_nested {
            let hint = "Keep a proof on one line, or leave a blank line before other text.";
            self.reader.invalid(line.number, "This line may be the rest of the proof above it.", hint);
        } else if let Some(open) = self.criteria.last_mut()
            && (self.last == Last::Text || (is_nested && (item.is_listed || item.indent > 0)))
        {
            open.text.extend([" ", item.text]);
            let is_by_hand = item.is_listed
                && ["manual ", "manually "].iter().any(|word| item.text.to_lowercase().starts_with(word));
            open.proofs.extend(is_by_hand.then_some(Proof::Manual));
            self.last = Last::Text;
        } else if !item.text.trim_end_matches(['*', '_']).ends_with([':', '：']) {
            let problem = Problem::new(Code::NotACriterion, "This is among the criteria, and is not read as one.");
            let hint = "Start a criterion with `- `. Put a note above the criteria, or under a heading of its own.";
            self.reader.warn(line.number, problem.hint(hint));
        }
    }

    fn criterion(&mut self, line: &Line, item: &Item, depth: isize) {
        let by_position = || (format!("AC{}", self.criteria.len() + 1), item.text);
        let (id, text) = split_id(item.text).unwrap_or_else(by_position);
        if let Some(earlier) = self.places.criteria.insert(id.clone(), line.number) {
            let message = format!("This criterion and the one on line {earlier} are both {id}.");
            self.reader.invalid(line.number, message, "Give each criterion an id of its own.");
        }
        if item.is_ticked {
            self.places.ticked.push(id.clone());
        }
        self.criteria.push(Criterion { id, text: text.to_owned(), proofs: Default::default() });
        (self.depth, self.last) = (Some(depth), Last::Text);
    }

    fn proof(&mut self, line: &Line, proof: Result<Proof, String>) {
        match (proof, self.criteria.last_mut().filter(|_| self.depth.is_some())) {
            (Ok(proof), Some(criterion)) => {
                self.places.mentions.push((line.number, Mention::Proof(criterion.id.clone(), proof.clone())));
                criterion.proofs.insert(proof);
            }
            (Ok(_), None) => {
                let hint = "Put a criterion above it: `- AC1: WHAT HOLDS`.";
                self.reader.invalid(line.number, "This proof belongs to no criterion.", hint);
            }
            (Err(cause), _) => self.reader.invalid(line.number, format!("{cause}."), PROOF_FORMS),
        }
        self.last = Last::Proof;
    }

    /// A criterion is never dropped silently: one under another heading is an error.
    fn outside(&mut self, line: &Line) {
        let item = Item::of(if line.kind == Kind::Prose { &line.text } else { line.heading() });
        let is_marked = item.is_listed
            || line.kind != Kind::Prose
            || item.text.split(' ').next().is_some_and(|word| word.contains(':'));
        let is_unread =
            split_id(item.text).is_some_and(|(id, _)| id.starts_with("AC") && !self.places.criteria.contains_key(&id));
        // A step in a note may start with "Run:" too.
        let is_plain =
            |proof: Proof| proof.test().is_some() || (item.indent > 0 && item.text.starts_with(char::is_lowercase));
        let is_proof = item.is_listed && proof(item.text).is_some_and(|proof| proof.is_ok_and(is_plain));
        if is_proof || (is_marked && is_unread) {
            let hint = "Move it under the heading `## Acceptance criteria`.";
            self.reader.invalid(line.number, "This is outside the acceptance criteria, and would not count.", hint);
        }
    }
}

/// A line without its indentation, bullet and checkbox.
struct Item<'a> {
    indent: isize,
    is_listed: bool,
    is_ticked: bool,
    text: &'a str,
}

impl<'a> Item<'a> {
    fn of(line: &'a str) -> Self {
        let quoted = line.trim_start().strip_prefix('>').map(|rest| rest.trim_start_matches('>'));
        let line = quoted.map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        let body = line.trim_start();
        let indent = line[..line.len() - body.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let label = body.strip_prefix('(').unwrap_or(body);
        let after_number =
            Some(label.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < label.len());
        let after_bullet = match after_number.or(label.strip_prefix(|c: char| c.is_ascii_lowercase())) {
            Some(rest) => rest.strip_prefix(['.', ')']),
            None => body.strip_prefix(['-', '*', '+', '–']),
        };
        let is_spaced = |rest: &&str| {
            rest.is_empty()
                || rest.starts_with(char::is_whitespace)
                || (body.starts_with('-') && !rest.starts_with('-'))
        };
        let listed = after_bullet.filter(is_spaced);
        let text = listed.unwrap_or(body).trim_start();
        let checkbox = ["[ ]", "[]", "[x]", "[X]"].into_iter().find(|checkbox| text.starts_with(checkbox));
        Self {
            indent,
            is_listed: listed.is_some() || checkbox.is_some(),
            is_ticked: checkbox.is_some_and(|checkbox| checkbox.contains(['x', 'X'])),
            text: text[checkbox.map_or(0, str::len)..].trim_start(),
        }
    }
}

/// Splits `AC1: text`, `**AC-1** text` and the like.
fn split_id(text: &str) -> Option<(String, &str)> {
    const MARKS: [char; 3] = ['*', '_', '`'];
    let bare = text.trim_start_matches(MARKS);
    let after_letters = bare.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let letters = bare[..bare.len() - after_letters.len()].to_uppercase();
    let joint = after_letters.chars().next().filter(|&c| c == '-' || c == '_' || (c == ' ' && letters == "AC"));
    let number = &after_letters[joint.map_or(0, char::len_utf8)..];
    if !(1..=4).contains(&letters.len()) || !number.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let length = number.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(number.len());
    let digits = number[..length].trim_end_matches('.');
    let rest = number[digits.len()..].trim_start_matches(MARKS).trim_start();
    let is_marked = bare.len() < text.len() && text.starts_with("**");
    let rest = match rest.strip_prefix([':', '：']) {
        Some(rest) => rest,
        None if letters == "AC" || is_marked => rest.trim_start_matches(['.', ')', '-', '–', '—']),
        None => return None,
    };
    let rest = if is_marked { rest.strip_prefix("**").unwrap_or(rest) } else { rest };
    let joint = joint.filter(|&c| c != ' ').map(String::from).unwrap_or_default();
    Some((format!("{letters}{joint}{}", digits.to_uppercase()), rest.trim()))
}

fn proof(text: &str) -> Option<Result<Proof, String>> {
    let text = unquote(text);
    let (label, value) = text.split_once(':').unwrap_or((text, ""));
    let word = label.split('(').next().unwrap_or_default().trim_matches(['*', '_', '`', ' ', '.']).to_lowercase();
    let mark = &label[..label.len() - label.trim_start_matches(['*', '_']).len()];
    let value = if label.ends_with(mark) { value } else { value.strip_prefix(mark).unwrap_or(value) };
    let has_aside = value.trim_start().starts_with('`') && unquote(value) == value.trim();
    let value = unquote(value);
    Some(match word.as_str() {
        "manual" => Ok(Proof::Manual),
        "test" | "keeps" | "run" if has_aside => {
            Err("There is more on this line than the proof between its backticks".to_owned())
        }
        "test" => TestRef::parse(value).map(Proof::Test).map_err(|cause| name_missing(value, cause)),
        "keeps" => TestRef::parse(value).map(Proof::Keeps).map_err(|cause| name_missing(value, cause)),
        "run" if value.is_empty() || value.starts_with('#') => Err("This proof names no command".to_owned()),
        "run" => Ok(Proof::Run(value.to_owned())),
        _ => return None,
    })
}

fn name_missing(value: &str, cause: String) -> String {
    if value.is_empty() { "This proof names no test".to_owned() } else { cause }
}

/// The first word of an item that is plainly meant as a proof.
fn mistyped_proof(text: &str) -> Option<&str> {
    let word = text.split([':', ' ']).next()?;
    let is_labelled = text[word.len()..].starts_with(':') || word == text;
    let is_near = |known: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), known) <= 1;
    let names_a_test =
        text.split_once("::").is_some_and(|(file, _)| file.contains('.')) && text.split(' ').count() <= 2;
    (names_a_test || (is_labelled && PROOF_WORDS.iter().any(is_near))).then_some(word)
}

/// Takes off backticks that enclose the whole of `text`.
fn unquote(text: &str) -> &str {
    let text = text.trim();
    let fence = &text[..text.len() - text.trim_start_matches('`').len()];
    let inner = text[fence.len()..].strip_suffix(fence).filter(|inner| !fence.is_empty() && !inner.contains(fence));
    inner.map_or(text, str::trim)
}
