//! Finds the acceptance criteria in the description of one task or issue.

use super::ItemCriterion;
use super::checkbox::{Bullet, Checkbox};
use crate::authored::layout::{Kind, Line};
use crate::authored::task_file::Topic;

/// All that is under "Acceptance criteria", and each other checkbox that `counts_elsewhere` and is not out of scope.
pub fn read(body: &[Line], counts_elsewhere: impl Fn(&Line, &Checkbox) -> bool) -> Vec<ItemCriterion> {
    let mut reading = Reading::default();
    for (index, line) in body.iter().enumerate() {
        let is_header = body.get(index + 1).is_some_and(|next| is_rule_of_a_table(&next.text));
        match line.kind {
            Kind::Fenced(_) => reading.read_code(line),
            _ if line.opens_criteria() && Bullet::of(&line.text).is_none() => reading.open_section(line),
            Kind::Heading(level) => reading.read_heading(line, level),
            Kind::Prose if is_header || is_only_a_tag(&line.text) => reading.open_indent = None,
            Kind::Prose => match Checkbox::of(&line.text) {
                Some(checkbox) => reading.read_checkbox(line, &checkbox, &counts_elsewhere),
                None => reading.read_prose(line),
            },
        }
    }
    reading.criteria.retain(|criterion| criterion.text.contains(char::is_alphanumeric));
    reading.criteria
}

#[derive(Default)]
struct Reading {
    criteria: Vec<ItemCriterion>,
    /// The level of the heading of the criteria, for as long as the reading is inside them.
    section_level: Option<usize>,
    is_out_of_scope: bool,
    /// The indentation of the last criterion, for as long as more lines may belong to it.
    open_indent: Option<usize>,
}

impl Reading {
    fn open_section(&mut self, line: &Line) {
        self.section_level = Some(if let Kind::Heading(level) = line.kind { level } else { usize::MAX });
        self.is_out_of_scope = false;
        self.open_indent = None;
    }

    fn read_heading(&mut self, line: &Line, level: usize) {
        self.section_level.take_if(|section| level <= *section);
        self.is_out_of_scope = Topic::of(line.heading()) == Some(Topic::Exclusions);
        self.open_indent = None;
    }

    fn is_among_criteria(&self) -> bool {
        self.section_level.is_some() && !self.is_out_of_scope
    }

    fn read_checkbox(&mut self, line: &Line, checkbox: &Checkbox, counts_elsewhere: impl Fn(&Line, &Checkbox) -> bool) {
        self.open_indent = None;
        if self.is_among_criteria() || (!self.is_out_of_scope && counts_elsewhere(line, checkbox)) {
            self.add(line, checkbox.text, checkbox.is_ticked);
            self.open_indent = Some(checkbox.bullet.indent);
        }
    }

    fn read_prose(&mut self, line: &Line) {
        let bullet = Bullet::of(&line.text);
        let is_row = line.text.starts_with('|');
        let is_beside = |indent: usize| bullet.as_ref().is_some_and(|bullet| bullet.indent <= indent);
        self.open_indent.take_if(|indent| line.text.is_empty() || is_row || is_beside(*indent));
        let text = bullet.as_ref().map_or(line.text.trim_matches([' ', '|']), |bullet| bullet.text);
        if self.open_indent.is_some() {
            self.extend_last(text);
        } else if self.is_among_criteria() && (bullet.is_some() || is_a_statement(text)) {
            self.add(line, text, false);
            self.open_indent = Some(bullet.map_or(0, |bullet| bullet.indent));
        }
    }

    /// Each scenario in a block is a criterion. Other code goes with the line above it, or is one by itself.
    fn read_code(&mut self, line: &Line) {
        let text = line.text.trim();
        if !self.is_among_criteria() || text.starts_with(['`', '~']) || text.starts_with("Feature:") {
            return;
        }
        if self.open_indent.is_some() && !text.starts_with("Scenario") {
            return self.extend_last(text);
        }
        self.add(line, text, false);
        self.open_indent = Some(0);
    }

    fn add(&mut self, line: &Line, text: &str, is_ticked: bool) {
        let text = text.trim();
        // Backlog.md numbers its criteria as `#1`.
        let after_number = text.strip_prefix('#').map(|number| number.trim_start_matches(|c: char| c.is_ascii_digit()));
        let text = after_number.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(text);
        self.criteria.push(ItemCriterion { text: text.to_owned(), line: line.number, is_ticked });
    }

    fn extend_last(&mut self, text: &str) {
        if let Some(last) = self.criteria.last_mut() {
            last.text = format!("{} {text}", last.text).trim().to_owned();
        }
    }
}

/// A line that only introduces a list is none, nor is what an issue's form puts in an empty field.
fn is_a_statement(text: &str) -> bool {
    let is_bold_label = text.starts_with("**") && text.ends_with("**");
    let bare = text.trim_matches(['*', '_', ' ']);
    bare.contains(char::is_alphanumeric) && !is_bold_label && !bare.ends_with(':') && bare != "No response"
}

fn is_rule_of_a_table(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: ".contains(c))
}

fn is_only_a_tag(line: &str) -> bool {
    line.trim_start().starts_with('<') && line.ends_with('>')
}
