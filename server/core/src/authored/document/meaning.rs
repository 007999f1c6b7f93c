//! Reduces what a text shows to its words, numbers and signs, so that two texts can be compared.

use crate::basics::id::Digest;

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
