//! Finds the bullet and the checkbox at the start of a line, and changes the mark in the box.

use std::collections::BTreeMap;
use std::ops::Range;

pub struct Bullet<'a> {
    pub indent: usize,
    /// The number of an item in a numbered list.
    pub number: Option<&'a str>,
    pub text: &'a str,
}

pub struct Checkbox<'a> {
    pub bullet: Bullet<'a>,
    /// Any other mark, such as that of work in progress, is no tick.
    pub is_ticked: bool,
    /// What follows the box.
    pub text: &'a str,
    /// The bytes of the line that are between the brackets.
    inside: Range<usize>,
}

impl<'a> Bullet<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let body = line.trim_start();
        let after_digits = body.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &body[..body.len() - after_digits.len()];
        let signs: &[char] = if digits.is_empty() { &['-', '*', '+'] } else { &['.', ')'] };
        let rest = after_digits.strip_prefix(signs)?;
        if !rest.starts_with(|c: char| c.is_whitespace() || c == '[') {
            return None;
        }
        let number = if digits.is_empty() { None } else { Some(digits) };
        Some(Self { indent: indent_of(line), number, text: rest.trim_start() })
    }

    /// Some people make each item a heading, with or without a bullet after the `#` marks.
    fn of_heading(line: &'a str) -> Option<Self> {
        let text = line.strip_prefix('#')?.trim_start_matches('#').trim_start();
        Some(Self { indent: 0, number: None, text: Self::of(text).map_or(text, |bullet| bullet.text) })
    }
}

impl<'a> Checkbox<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let bullet = Bullet::of(line).or_else(|| Bullet::of_heading(line))?;
        let (inside, text) = bullet.text.strip_prefix('[')?.split_once(']')?;
        let mark = inside.trim();
        let is_ticked = matches!(mark, "x" | "X" | "✓" | "✔" | "✅");
        // A legend's `[P]` and a link's `[1](…)` only look like boxes.
        let is_other_mark = mark.chars().count() <= 1 && !mark.contains(char::is_alphanumeric);
        if !(is_ticked || is_other_mark) || (!mark.is_empty() && text.starts_with('(')) {
            return None;
        }
        let start = line.len() - bullet.text.len() + 1;
        Some(Self { bullet, is_ticked, text, inside: start..start + inside.len() })
    }
}

/// Returns `text` with `mark` in the box of this line. Nothing else changes.
pub fn with_box(text: &str, line: u32, mark: char) -> String {
    let mut edited = String::with_capacity(text.len() + 1);
    for (old, number) in text.split_inclusive('\n').zip(1..) {
        if number == line
            && let Some(Checkbox { inside, .. }) = Checkbox::of(old)
        {
            edited += &format!("{}{mark}{}", &old[..inside.start], &old[inside.end..]);
        } else {
            edited += old;
        }
    }
    edited
}

/// For each line that has a ticked box, the bytes of `text` that are between its brackets.
pub fn ticked_boxes(text: &str) -> BTreeMap<u32, Range<usize>> {
    let mut boxes = BTreeMap::new();
    let mut start = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if let Some(Checkbox { inside, is_ticked: true, .. }) = Checkbox::of(line) {
            boxes.insert(number, start + inside.start..start + inside.end);
        }
        start += line.len();
    }
    boxes
}

pub fn indent_of(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}
