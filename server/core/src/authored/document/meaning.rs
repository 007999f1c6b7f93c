//! Reduces what a text shows to its words, numbers and signs, so that two texts can be compared.

use crate::basics::id::Digest;
use std::collections::HashSet;

pub(super) fn digest(shown: &str) -> Digest {
    // The prefix keeps this from ever being the digest of a text as it was typed.
    Digest::of_bytes(format!("meaning:{}", words_and_signs(shown)).as_bytes())
}

/// A space is kept only where it parts two words.
pub(super) fn words_and_signs(shown: &str) -> String {
    let mut kept = String::with_capacity(shown.len());
    let mut follows_space = false;
    for character in shown.chars() {
        if character.is_whitespace() {
            follows_space = true;
            continue;
        }
        if follows_space && is_in_spaced_word(character) && kept.ends_with(is_in_spaced_word) {
            kept.push(' ');
        }
        follows_space = false;
        match character {
            // Prettier takes two stray asterisks for emphasis, and writes underscores in their place.
            '_' => kept.push('*'),
            // It also doubles the tildes of struck text.
            '~' if kept.ends_with('~') => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// Chinese and Japanese have no spaces between words, so a line of them may be wrapped anywhere.
pub(super) fn is_in_spaced_word(character: char) -> bool {
    character.is_alphanumeric() && !matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{ffef}')
}

/// The share of their words that two texts have in common, from 0 to 1.
pub fn likeness(a: &str, b: &str) -> f64 {
    let words_of = |text: &str| {
        let spaced = text.split(|c| !is_in_spaced_word(c)).filter(|word| !word.is_empty()).map(str::to_lowercase);
        let unspaced = text.chars().filter(|c| c.is_alphanumeric() && !is_in_spaced_word(*c)).map(String::from);
        spaced.chain(unspaced).collect::<HashSet<String>>()
    };
    let (a, b) = (words_of(a), words_of(b));
    (2 * a.intersection(&b).count()) as f64 / (a.len() + b.len()).max(1) as f64
}

/// Takes off what sets a requirement's text apart from its id. The minus of `-5` and the point of `.5` stay.
pub(super) fn without_separator(after_id: &str) -> &str {
    let closed = after_id.trim_start_matches([')', ']', '*', '_']);
    let rest = closed.trim_start();
    let Some(after) = rest.strip_prefix([':', '：', '|', '.', '-', '–', '—']) else { return rest };
    let touches_id = rest.len() == closed.len();
    if touches_id || !rest.starts_with(['.', '-', '–']) || after.is_empty() || after.starts_with(char::is_whitespace)
    {
        return after;
    }
    rest
}
