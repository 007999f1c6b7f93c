//! The plain form of a proof, such as `test: FILE::NAME`.

use crate::basics::contract::{Proof, TestRef};

const PROOF_WORDS: &[&str] = &["test", "keeps", "run", "manual"];

/// Returns `None` if `text` does not start as a proof does, and an error if it does and is not a valid one.
pub fn parse(text: &str) -> Option<Result<Proof, String>> {
    let (word, value) = split_label(without_backticks(text));
    Some(match word.as_str() {
        "manual" => Ok(Proof::Manual),
        "test" => parse_test(value).map(Proof::Test),
        "keeps" => parse_test(value).map(Proof::Keeps),
        "run" => parse_command(value).map(Proof::Run),
        _ => return None,
    })
}

/// Spells a proof so that it reads back as itself. A command goes between backticks when Markdown would otherwise
/// read something into it.
pub fn spell(proof: &Proof) -> String {
    match proof {
        Proof::Run(command) if command.contains('`') => format!("run: `` {command} ``"),
        Proof::Run(command) if command.contains(['<', '*', '_']) => format!("run: `{command}`"),
        Proof::Test(test) | Proof::Keeps(test) if is_mistakable(test.file.as_str()) => {
            proof.to_string().replacen(": ", ": ./", 1)
        }
        _ => proof.to_string(),
    }
}

/// Whether a path with no `./` before it would be taken for a program and its argument, or for a module.
pub fn is_mistakable(path: &str) -> bool {
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    first.contains(' ') || (first == path && !path.contains('.'))
}

/// The first word of an item that is plainly meant as a proof, though [`parse`] does not take it for one.
pub fn mistyped_label(text: &str) -> Option<&str> {
    let word = text.split([':', ' ']).next()?;
    let names_a_test =
        text.split_once("::").is_some_and(|(file, _)| file.contains('.')) && text.split(' ').count() <= 2;
    let is_label = text[word.len()..].starts_with(':') || word == text;
    let is_near = |known: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), known) <= 1;
    if names_a_test || (is_label && PROOF_WORDS.iter().any(is_near)) { Some(word) } else { None }
}

/// Splits `**Test (slow):** value` and the like into the word `test` and the value.
fn split_label(text: &str) -> (String, &str) {
    let (label, value) = text.split_once(':').unwrap_or((text, ""));
    let word = label.split('(').next().unwrap_or_default().trim_matches(['*', '_', '`', ' ', '.']).to_lowercase();
    let emphasis = &label[..label.len() - label.trim_start_matches(['*', '_']).len()];
    if label.ends_with(emphasis) {
        return (word, value);
    }
    // The emphasis closes after the colon.
    (word, value.strip_prefix(emphasis).unwrap_or(value))
}

fn parse_test(value: &str) -> Result<TestRef, String> {
    let value = bare_value(value)?;
    if value.is_empty() {
        return Err("This proof names no test".to_owned());
    }
    TestRef::parse(value)
}

fn parse_command(value: &str) -> Result<String, String> {
    let value = bare_value(value)?;
    if value.is_empty() || value.starts_with('#') {
        return Err("This proof names no command".to_owned());
    }
    Ok(value.to_owned())
}

fn bare_value(value: &str) -> Result<&str, String> {
    let bare = without_backticks(value);
    if bare.starts_with('`') && bare == value.trim() {
        return Err("There is more on this line than the proof between its backticks".to_owned());
    }
    Ok(bare)
}

/// Takes off backticks that enclose the whole of `text`.
pub fn without_backticks(text: &str) -> &str {
    let text = text.trim();
    let after_fence = text.trim_start_matches('`');
    let fence = &text[..text.len() - after_fence.len()];
    if !fence.is_empty()
        && let Some(inner) = after_fence.strip_suffix(fence)
        && !inner.contains(fence)
    {
        return inner.trim();
    }
    text
}
