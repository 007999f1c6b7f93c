//! Takes out of a block of code what Prettier may change when it formats the Markdown round it.

use super::rendering::Rendering;

const SCRIPTS: &[&str] =
    &["js", "javascript", "jsx", "mjs", "cjs", "ts", "typescript", "tsx", "mts", "cts", "graphql", "gql"];
const STYLES: &[&str] = &["css", "scss", "less"];
const DATA: &[&str] = &["json", "jsonc", "json5", "yaml", "yml"];
/// A parenthesis after one of these words groups, and calls nothing.
const KEYWORDS: &[&str] = &["return", "async", "await", "yield", "throw", "typeof", "default", "case", "in", "of"];
/// Markdown with more fences than this could nest too deep to be read.
const MOST_FENCES: usize = 64;

/// `info` is what follows the opening fence.
pub(super) fn without_layout(info: &str, code: &str) -> String {
    let language = info.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    let language = language.as_str();
    if matches!(language, "md" | "markdown") && code.matches("```").count() + code.matches("~~~").count() <= MOST_FENCES
    {
        return Rendering::of(code).text;
    }
    if matches!(language, "vue" | "html") {
        // An attribute's value may be code too.
        return without_layout("js", &code.replace('"', " "));
    }
    if SCRIPTS.contains(&language) {
        return without_idle_parentheses(without_separators(tokens(&code.replace("{\" \"}", " ")))).join(" ");
    }
    if STYLES.contains(&language) {
        return without_separators(tokens(&code.to_lowercase())).join(" ");
    }
    if DATA.contains(&language) {
        return without_last_commas(code);
    }
    // markdownlint takes the prompt off commands that are shown with no output.
    code.lines().map(|line| line.trim_start().strip_prefix("$ ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Data keeps all its signs but its quotes, and a comma before a closing bracket.
fn without_last_commas(code: &str) -> String {
    let mut kept = String::new();
    for character in unquoted(code).chars() {
        if matches!(character, ']' | '}') && kept.trim_end().ends_with(',') {
            kept.truncate(kept.trim_end().len() - 1);
        }
        kept.push(character);
    }
    kept
}

fn unquoted(text: &str) -> String {
    text.replace("\\\"", "").replace("\\'", "").replace(['"', '\''], "")
}

/// Each word, number, string and sign. A string ends in a space, so that it is not taken for a sign.
fn tokens(code: &str) -> Vec<String> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let mut tokens = vec![];
    let mut rest = code.trim_start();
    let mut follows_word = false;
    while let Some(first) = rest.chars().next() {
        let is_number =
            rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) && !rest.starts_with("..");
        let mut length = first.len_utf8();
        if is_number {
            length = rest.find(|c: char| !is_in_word(c) && c != '.').unwrap_or(rest.len());
            tokens.push(plain_number(&rest[..length]));
        } else if is_in_word(first) {
            length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            tokens.push(rest[..length].to_owned());
        } else if !follows_word && let Some(string) = string_at(rest) {
            length = string.len();
            tokens.push(format!("{} ", unquoted(string)));
        } else {
            if ["&&", "||", "??", "=>", "/>"].iter().any(|pair| rest.starts_with(pair)) {
                length = 2;
            }
            tokens.push(unquoted(&rest[..length]).replace("/>", ">"));
        }
        follows_word = is_in_word(first) && !rest[length..].starts_with(char::is_whitespace);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The string that `text` starts with, if it closes on the same line.
fn string_at(text: &str) -> Option<&str> {
    let quote = text.chars().next()?;
    if !matches!(quote, '"' | '\'') {
        return None;
    }
    let mut is_escaped = false;
    for (at, character) in text.char_indices().skip(1).take_while(|(_, character)| *character != '\n') {
        if character == quote && !is_escaped {
            return Some(&text[..=at]);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// Spells `.50` as `0.5`, `1.0px` as `1px` and `0XFF` as `0xff`.
fn plain_number(number: &str) -> String {
    let number = number.to_lowercase();
    let (digits, unit) =
        number.split_at(number.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(number.len()));
    let Some((whole, fraction)) = digits.split_once('.') else { return number };
    if fraction.contains('.') {
        return number;
    }
    let whole = if whole.is_empty() { "0" } else { whole };
    match fraction.trim_end_matches('0') {
        "" => format!("{whole}{unit}"),
        fraction => format!("{whole}.{fraction}{unit}"),
    }
}

/// Drops commas and semicolons, and the bar that may open a union of types.
fn without_separators(tokens: Vec<String>) -> Vec<String> {
    let mut kept: Vec<String> = vec![];
    for token in tokens {
        let opens_union =
            token == "|" && kept.last().is_some_and(|last| matches!(&**last, "=" | ":" | "(" | "<" | "=>"));
        if !opens_union && !matches!(&*token, "," | ";" | "") {
            kept.push(token);
        }
    }
    kept
}

/// Keeps the parentheses of a call, and those that change which operator comes first.
fn without_idle_parentheses(mut tokens: Vec<String>) -> Vec<String> {
    struct Group {
        start: usize,
        loosest: u8,
    }
    let mut open: Vec<Group> = vec![];
    let mut idle = vec![];
    for (at, token) in tokens.iter().enumerate() {
        if token == "(" {
            open.push(Group { start: at, loosest: u8::MAX });
        } else if token == ")" {
            let Some(Group { start, loosest }) = open.pop() else { continue };
            let before = start.checked_sub(1).map_or("", |before| &tokens[before]);
            let after = tokens.get(at + 1).map_or("", String::as_str);
            let is_call = before.ends_with(char::is_alphanumeric) && !KEYWORDS.contains(&before) && after != "=>";
            let is_outranked = |neighbour: &str| strength(neighbour).is_some_and(|strength| strength > loosest);
            let is_turned_round = matches!(before, "-" | "/") && strength(before) == Some(loosest);
            if !is_call && !is_outranked(before) && !is_outranked(after) && !is_turned_round {
                idle.extend([start, at]);
            }
        } else if let Some(strength) = strength(token)
            && let Some(group) = open.last_mut()
        {
            group.loosest = group.loosest.min(strength);
        }
    }
    for at in idle {
        tokens[at].clear();
    }
    tokens
}

/// How tightly an operator binds.
fn strength(token: &str) -> Option<u8> {
    match token {
        "||" | "??" => Some(1),
        "&&" => Some(2),
        "+" | "-" => Some(3),
        "*" | "/" | "%" => Some(4),
        _ => None,
    }
}
