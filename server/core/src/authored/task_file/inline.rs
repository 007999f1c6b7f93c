//! What is inside one line: a label, code spans, words and escapes.

/// A colon later in a line than this is part of a sentence.
const LONGEST_LABEL: usize = 100;
const LONGEST_JIRA_SPAN: usize = 300;
/// Whatever could make a proof or a comment of a criterion's own words has one of these.
const ESCAPED: [char; 7] = ['\\', '`', ':', '：', '(', '{', '<'];

#[derive(Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Prose(&'a str),
    Code(&'a str),
}

/// Splits `**Label:** value` and the like. The label may still have marks of emphasis.
pub fn split_label(text: &str) -> Option<(&str, &str)> {
    let start = &text[..text.floor_char_boundary(LONGEST_LABEL)];
    let (at, colon) = start.char_indices().find(|(_, c)| matches!(c, ':' | '：'))?;
    let label = &text[..at];
    let mut value = &text[at + colon.len_utf8()..];
    if label.contains('`') || value.starts_with([':', '/']) {
        return None;
    }
    // The emphasis may close after the colon.
    if label.contains(['*', '_']) && !label.ends_with(['*', '_']) {
        let rest = value.trim_start_matches(['*', '_']);
        if rest.is_empty() || rest.starts_with(' ') {
            value = rest;
        }
    }
    Some((label, value.trim()))
}

/// The words and numbers of a text, in lower case and with one space between them.
pub fn words(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}

/// The [`words`] of a label or a heading, without a number before them or a remark in brackets.
pub fn name_in(label: &str) -> String {
    let name = words(label.split(['(', '（']).next().unwrap_or_default());
    name.trim_matches(|c: char| c.is_ascii_digit() || c == ' ').to_owned()
}

/// Whether `name` is one of `names`, which are set apart by commas.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split(", ").any(|known| known == name)
}

pub fn has_any_word(text: &str, known: &str) -> bool {
    words(text).split(' ').any(|word| is_among(word, known))
}

/// Splits a line at its code spans, which are between backticks, or between `{{` and `}}` as in Jira.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = vec![];
    let mut rest = text;
    while let Some((before, code, after)) = first_span(rest) {
        pieces.extend([Piece::Prose(before), Piece::Code(code.trim())]);
        rest = after;
    }
    pieces.push(Piece::Prose(rest));
    pieces
}

pub fn code_spans(text: &str) -> Vec<&str> {
    let code = |piece| if let Piece::Code(code) = piece { Some(code) } else { None };
    pieces(text).into_iter().filter_map(code).collect()
}

/// Spells a criterion's text so that all of it is read as words.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if ESCAPED.contains(&c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Whether this has nothing that [`escape`] would change, and so can be only words.
pub fn is_only_words(text: &str) -> bool {
    !text.contains(ESCAPED)
}

/// Undoes [`escape`]. Any other text gives `None`, so a backslash that a person typed stays as it is.
pub fn unescape(text: &str) -> Option<String> {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(c) = characters.next() {
        plain.push(if c == '\\' { characters.next()? } else { c });
    }
    if plain != text && escape(&plain) == text { Some(plain) } else { None }
}

fn first_span(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find(['`', '{'])?;
    if let Some(inside) = text[start..].strip_prefix("{{")
        && let Some(end) = inside[..inside.floor_char_boundary(LONGEST_JIRA_SPAN)].find("}}")
    {
        return Some((&text[..start], &inside[..end], &inside[end + "}}".len()..]));
    }
    let (before, rest) = text.split_at(text.find('`')?);
    let inside = rest.trim_start_matches('`');
    let (code, after) = inside.split_once(&rest[..rest.len() - inside.len()])?;
    Some((before, code, after))
}
