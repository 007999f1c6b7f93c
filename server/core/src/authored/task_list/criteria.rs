//! Finds the acceptance criteria in the description of one task or issue.

use super::ItemCriterion;
use super::checkbox::{Bullet, Checkbox};
use crate::authored::layout::{Kind, Line};

/// Each item of the lists under "Acceptance criteria", and each other checkbox that `counts_elsewhere`.
pub fn read(body: &[Line], counts_elsewhere: impl Fn(&Line, &Checkbox) -> bool) -> Vec<ItemCriterion> {
    let mut criteria: Vec<ItemCriterion> = vec![];
    let mut section_level = None;
    // This is the indentation of the last criterion, for as long as more lines may belong to it.
    let mut open_indent = None;
    for line in body.iter().filter(|line| !matches!(line.kind, Kind::Fenced(_))) {
        let level = if let Kind::Heading(level) = line.kind { Some(level) } else { None };
        let checkbox = Checkbox::of(&line.text);
        let bullet = Bullet::of(&line.text);
        if line.opens_criteria() && bullet.is_none() {
            section_level = Some(level.unwrap_or(usize::MAX));
            open_indent = None;
        } else if level.is_some() {
            section_level.take_if(|section| level <= Some(*section));
            open_indent = None;
        } else if let Some(checkbox) = &checkbox {
            open_indent = None;
            if section_level.is_some() || counts_elsewhere(line, checkbox) {
                criteria.push(criterion(line, checkbox.text, checkbox.is_ticked));
                open_indent = Some(checkbox.bullet.indent);
            }
        } else if let Some(bullet) = &bullet
            && open_indent.is_none_or(|indent| bullet.indent <= indent)
        {
            open_indent = None;
            if section_level.is_some() {
                criteria.push(criterion(line, bullet.text, false));
                open_indent = Some(bullet.indent);
            }
        } else if line.text.is_empty() {
            open_indent = None;
        } else if open_indent.is_some()
            && let Some(last) = criteria.last_mut()
        {
            last.text += &format!(" {}", bullet.map_or(line.text.trim(), |bullet| bullet.text));
        } else if section_level.is_some() && is_a_statement(&line.text) {
            criteria.push(criterion(line, &line.text, false));
            open_indent = Some(0);
        }
    }
    criteria.retain(|criterion| criterion.text.contains(char::is_alphanumeric));
    criteria
}

fn criterion(line: &Line, text: &str, is_ticked: bool) -> ItemCriterion {
    let text = text.trim();
    // Backlog.md numbers its criteria as `#1`.
    let after_number = text.strip_prefix('#').map(|number| number.trim_start_matches(|c: char| c.is_ascii_digit()));
    let text = after_number.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(text);
    ItemCriterion { text: text.to_owned(), line: line.number, is_ticked }
}

/// A line that only introduces a list is none, nor is what an issue's form puts in an empty field.
fn is_a_statement(text: &str) -> bool {
    let is_bold_label = text.starts_with("**") && text.ends_with("**");
    let bare = text.trim_matches(['*', '_', ' ']);
    !is_bold_label && !bare.ends_with(':') && bare != "No response"
}
