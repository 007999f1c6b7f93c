//! Takes one line among the criteria apart, in all the ways that people write a list.

const CHECKBOXES: [&str; 4] = ["[ ]", "[]", "[x]", "[X]"];
const EMPHASIS: [char; 3] = ['*', '_', '`'];

pub struct Item<'a> {
    pub indent: usize,
    /// Whether the line has a bullet, a number or a checkbox.
    pub is_listed: bool,
    pub has_checkbox: bool,
    pub is_ticked: bool,
    /// The line without its indentation, bullet and checkbox.
    pub text: &'a str,
}

impl<'a> Item<'a> {
    pub fn of(line: &'a str) -> Self {
        let line = without_quotation_marks(line);
        let body = line.trim_start();
        let indent = line[..line.len() - body.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let mut item = Self { indent, is_listed: false, has_checkbox: false, is_ticked: false, text: body };
        if let Some(rest) = after_bullet(body) {
            item.is_listed = true;
            item.text = rest.trim_start();
        }
        if let Some(checkbox) = CHECKBOXES.into_iter().find(|checkbox| item.text.starts_with(checkbox)) {
            item.is_listed = true;
            item.has_checkbox = true;
            item.is_ticked = checkbox.contains(['x', 'X']);
            item.text = item.text[checkbox.len()..].trim_start();
        }
        item
    }
}

/// Splits `AC1: text`, `**AC-1** text` and the like into the id, in capitals, and the text.
pub fn split_id(line: &str) -> Option<(String, &str)> {
    let (letters, rest) = split_while(line.trim_start_matches(EMPHASIS), |c| c.is_ascii_alphabetic());
    let letters = letters.to_uppercase();
    let (joint, rest) = match rest.chars().next() {
        Some('-' | '_') => rest.split_at(1),
        Some(' ') if letters == "AC" => ("", &rest[1..]),
        _ => ("", rest),
    };
    if !(1..=4).contains(&letters.len()) || !rest.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (number, _) = split_while(rest, |c| c.is_ascii_alphanumeric() || c == '.');
    let number = number.trim_end_matches('.');
    let rest = rest[number.len()..].trim_start_matches(EMPHASIS).trim_start();

    let is_bold = line.starts_with("**");
    let mut text = match rest.strip_prefix([':', '：']) {
        Some(text) => text,
        None if letters == "AC" || is_bold => rest.trim_start_matches(['.', ')', '-', '–', '—']),
        // With nothing to set it apart, this is a word such as "UTF-8".
        None => return None,
    };
    if is_bold {
        text = text.strip_prefix("**").unwrap_or(text);
    }
    Some((format!("{letters}{joint}{}", number.to_uppercase()), text.trim()))
}

/// The id that the text starts with, if it is one such as `AC1`, which only a criterion has.
pub fn criterion_id(line: &str) -> Option<String> {
    let (id, _) = split_id(line)?;
    if id.starts_with("AC") { Some(id) } else { None }
}

fn without_quotation_marks(line: &str) -> &str {
    let Some(quoted) = line.trim_start().strip_prefix('>') else { return line };
    let quoted = quoted.trim_start_matches('>');
    quoted.strip_prefix(' ').unwrap_or(quoted)
}

/// A bullet is a sign such as `-`, or a label such as `1.`, `(2)` or `b.`.
fn after_bullet(body: &str) -> Option<&str> {
    let label = body.strip_prefix('(').unwrap_or(body);
    let rest = if label.starts_with(|c: char| c.is_ascii_digit()) {
        label.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')'])?
    } else if let Some(after_letter) = label.strip_prefix(|c: char| c.is_ascii_lowercase()) {
        after_letter.strip_prefix(['.', ')'])?
    } else {
        body.strip_prefix(['-', '*', '+', '–'])?
    };
    let is_spaced = rest.is_empty() || rest.starts_with(char::is_whitespace);
    // People leave out the space after a hyphen, and nothing else starts a line with just one.
    let is_single_hyphen = body.starts_with('-') && !rest.starts_with('-');
    if is_spaced || is_single_hyphen { Some(rest) } else { None }
}

fn split_while(text: &str, matches: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(matches).len())
}
