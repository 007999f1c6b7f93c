//! Reads acceptance criteria line by line, because a proof is taken as typed and because people
//! nest lists in ways that Markdown does not.

use super::item::Item;
use super::{Mention, Places, proof};
use crate::authored::layout::{Kind, Layout, Line};
use crate::authored::yaml::Reader;
use crate::basics::contract::{Criterion, Proof};
use crate::basics::text::squeeze;
use crate::problem::{Code, Problem};

const MOST_CRITERIA: usize = 1000;
const PROOF_FORMS: &str = "A proof is `test: FILE::NAME`, `keeps: FILE::NAME`, `run: COMMAND` or `manual`.";
/// Criteria that a plain line opened rank below every heading.
const LEVEL_OF_PLAIN_LINE: usize = usize::MAX;

pub fn read(layout: &Layout, places: &mut Places, reader: &mut Reader) -> Vec<Criterion> {
    let mut list = List { criteria: vec![], section_level: None, open: None, last: LastLine::Gap, places, reader };
    let mut lines_outside = vec![];
    for line in &layout.body {
        if line.opens_criteria() {
            list.open_section(line);
        } else if let Some(section_level) = list.section_level {
            match line.kind {
                Kind::Heading(level) => list.read_heading(line, level, section_level),
                Kind::Prose => list.read_prose(line),
                Kind::Fenced(_) => list.last = LastLine::Gap,
            }
        } else {
            lines_outside.push(line);
        }
        if list.criteria.len() > MOST_CRITERIA {
            list.reader.invalid(line.number, format!("This task has more than {MOST_CRITERIA} criteria."), "Split it.");
            break;
        }
    }
    for line in lines_outside {
        list.check_outside(line);
    }
    list.finish()
}

struct List<'a, 'b> {
    criteria: Vec<Criterion>,
    /// The level of the heading that opened the criteria, for as long as the reading is inside them.
    section_level: Option<usize>,
    /// How the last criterion was written, for as long as proofs may be added to it.
    open: Option<Form>,
    last: LastLine,
    places: &'a mut Places,
    reader: &'a mut Reader<'b>,
}

#[derive(Clone, Copy)]
enum Form {
    Heading,
    Line { indent: usize },
}

#[derive(PartialEq)]
enum LastLine {
    Gap,
    Text,
    Proof,
}

impl List<'_, '_> {
    fn open_section(&mut self, line: &Line) {
        self.section_level = Some(if let Kind::Heading(level) = line.kind { level } else { LEVEL_OF_PLAIN_LINE });
        self.close_criterion();
    }

    fn close_criterion(&mut self) {
        self.open = None;
        self.last = LastLine::Gap;
    }

    fn read_heading(&mut self, line: &Line, level: usize, section_level: usize) {
        let item = Item::of(line.heading());
        let is_subheading = level > section_level;
        if item.criterion_id().is_some() || (is_subheading && item.split_id().is_some()) {
            self.add_criterion(line, &item, Form::Heading);
        } else if is_subheading {
            self.close_criterion();
        } else {
            self.section_level = None;
        }
    }

    fn read_prose(&mut self, line: &Line) {
        let item = Item::of(&line.text);
        let is_blank_or_rule = item.text.chars().all(|c| "-=*_ ".contains(c));
        if is_blank_or_rule {
            self.last = LastLine::Gap;
        } else if let Some(proof) = self.proof_in(&item) {
            self.add_proof(line, proof);
        } else if (item.is_listed && !self.is_nested(&item)) || item.criterion_id().is_some() {
            self.add_criterion(line, &item, Form::Line { indent: item.indent });
        } else {
            self.read_other_text(line, &item);
        }
    }

    /// Reads a line that starts neither a criterion nor a proof.
    fn read_other_text(&mut self, line: &Line, item: &Item) {
        let is_nested = self.is_nested(item);
        let continues_criterion = self.last == LastLine::Text || (is_nested && (item.is_listed || item.indent > 0));
        if item.text.starts_with('|') {
            let hint = "Write each criterion as a list item: `- AC1: WHAT HOLDS`.";
            self.reader.invalid(line.number, "Ambit does not read criteria from a table.", hint);
        } else if item.is_listed
            && let Some(word) = proof::mistyped_label(item.text)
        {
            self.reader.invalid(line.number, format!("`{word}` does not start a proof here."), PROOF_FORMS);
        } else if self.last == LastLine::Proof && !item.is_listed && is_nested {
            let hint = "Keep a proof on one line, or leave a blank line before other text.";
            self.reader.invalid(line.number, "This line may be the rest of the proof above it.", hint);
        } else if continues_criterion && let Some(criterion) = self.criteria.last_mut() {
            criterion.text.push(' ');
            criterion.text.push_str(item.text);
            if is_check_by_hand(item) {
                criterion.proofs.insert(Proof::Manual);
            }
            self.last = LastLine::Text;
        } else if !introduces_a_list(item) {
            let problem = Problem::new(Code::NotACriterion, "This is among the criteria, and is not read as one.");
            let hint = "Start a criterion with `- `. Put a note above the criteria, or under a heading of its own.";
            self.reader.warn(line.number, problem.hint(hint));
        }
    }

    /// Whether `item` is under the criterion that is being read.
    fn is_nested(&self, item: &Item) -> bool {
        match self.open {
            None => false,
            Some(Form::Heading) => true,
            Some(Form::Line { indent }) => item.indent > indent,
        }
    }

    fn proof_in(&self, item: &Item) -> Option<Result<Proof, String>> {
        if !item.is_listed && self.open.is_none() {
            return None;
        }
        let proof = proof::parse(item.text)?;
        // Beside the criteria, "Test: it works" is a criterion and not a slip of a proof.
        if proof.is_err() && !self.is_nested(item) {
            return None;
        }
        Some(proof)
    }

    fn add_criterion(&mut self, line: &Line, item: &Item, form: Form) {
        let by_position = || (format!("AC{}", self.criteria.len() + 1), item.text);
        let (id, text) = item.split_id().unwrap_or_else(by_position);
        if let Some(earlier) = self.places.criteria.insert(id.clone(), line.number) {
            let message = format!("This criterion and the one on line {earlier} are both {id}.");
            self.reader.invalid(line.number, message, "Give each criterion an id of its own.");
        }
        if item.is_ticked {
            self.places.ticked.push(id.clone());
        }
        self.criteria.push(Criterion { id, text: text.to_owned(), proofs: Default::default() });
        self.open = Some(form);
        self.last = LastLine::Text;
    }

    fn add_proof(&mut self, line: &Line, proof: Result<Proof, String>) {
        self.last = LastLine::Proof;
        let proof = match proof {
            Ok(proof) => proof,
            Err(cause) => return self.reader.invalid(line.number, format!("{cause}."), PROOF_FORMS),
        };
        if self.open.is_some()
            && let Some(criterion) = self.criteria.last_mut()
        {
            self.places.mentions.push((line.number, Mention::Proof(criterion.id.clone(), proof.clone())));
            criterion.proofs.insert(proof);
        } else {
            let hint = "Put a criterion above it: `- AC1: WHAT HOLDS`.";
            self.reader.invalid(line.number, "This proof belongs to no criterion.", hint);
        }
    }

    /// A criterion or a proof is never dropped silently: one under another heading is an error.
    fn check_outside(&mut self, line: &Line) {
        let item = match line.kind {
            Kind::Prose => Item::of(&line.text),
            Kind::Heading(_) => Item::of(line.heading()),
            Kind::Fenced(_) => return,
        };
        let starts_with_label = item.text.split(' ').next().is_some_and(|word| word.contains(':'));
        let is_set_apart = item.is_listed || line.kind != Kind::Prose || starts_with_label;
        let has_unread_id = item.criterion_id().is_some_and(|id| !self.places.criteria.contains_key(&id));
        if (is_set_apart && has_unread_id) || is_plainly_a_proof(&item) {
            let hint = "Move it under the heading `## Acceptance criteria`.";
            self.reader.invalid(line.number, "This is outside the acceptance criteria, and would not count.", hint);
        }
    }

    fn finish(mut self) -> Vec<Criterion> {
        for criterion in &mut self.criteria {
            criterion.text = squeeze(&criterion.text);
            if criterion.proofs.is_empty() {
                criterion.proofs.insert(Proof::Manual);
            }
        }
        self.criteria
    }
}

/// An item such as "manual check of the page" asks for a person, though it is not in the form of a proof.
fn is_check_by_hand(item: &Item) -> bool {
    item.is_listed && ["manual ", "manually "].iter().any(|word| item.text.to_lowercase().starts_with(word))
}

/// A line such as "**All of these:**" is no criterion, and no slip either.
fn introduces_a_list(item: &Item) -> bool {
    item.text.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// A step in a note may start with "Run:" too, so a proof that names no test counts only if it is laid out as one.
fn is_plainly_a_proof(item: &Item) -> bool {
    if !item.is_listed {
        return false;
    }
    let Some(Ok(proof)) = proof::parse(item.text) else { return false };
    proof.test().is_some() || (item.indent > 0 && item.text.starts_with(char::is_lowercase))
}
