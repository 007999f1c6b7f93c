//! Finds a value among the literals of a test, however the code spells it.

use super::token::Literal;
use std::ops::Range;

/// At most this many other literals stand between an input and its expected value, in an assertion or a table's row.
const MAX_GAP: usize = 5;
/// The same, where one statement gives the input and a later one checks what came of it.
const MAX_SETUP_GAP: usize = 12;
/// The same, where the input is only some of the numbers in a string.
const MAX_DIGITS_GAP: usize = 1;
/// A shorter word is in many strings by chance.
const MIN_WORD_LENGTH: usize = 3;

/// Where an input is looked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// It is whole, and beside the expected value.
    Assertion,
    /// It may also be in an earlier statement, or be a part of a longer string.
    Test,
}

pub(super) fn runs_of<'e>(value: &'e [Literal], example: &'e [&Literal]) -> impl Iterator<Item = Range<usize>> + 'e {
    let windows = example.windows(value.len().max(1)).enumerate();
    windows.filter(move |(_, window)| window.iter().copied().eq(value)).map(|(at, window)| at..at + window.len())
}

/// The value, and the numbers that it spells if it is strings such as `"3,1,2"` or `"15:45"`.
pub(super) fn forms_of(value: &[Literal]) -> Vec<Vec<Literal>> {
    let mut forms = vec![value.to_vec()];
    let numbers: Option<Vec<_>> = value.iter().map(numbers_spelt_by).collect();
    forms.extend(numbers.map(|numbers| numbers.concat()));
    forms
}

fn numbers_spelt_by(literal: &Literal) -> Option<Vec<Literal>> {
    let Literal::Text(text) = literal else { return None };
    let pieces = text.trim_matches(['[', ']']).split([',', ' ', ':']).filter(|piece| !piece.is_empty());
    let number = |piece: &str| Literal::number(piece).map(|number| vec![number]);
    let date = |piece: &str| piece.split(['-', '/']).map(Literal::number).collect::<Option<Vec<_>>>();
    let numbers: Option<Vec<_>> = pieces.map(|piece| number(piece).or_else(|| date(piece))).collect();
    Some(numbers?.concat())
}

/// Whether `value` is numbers that a string beside the expected value has in a row, as `"2013-060"` has 2013 and 60.
pub(super) fn has_as_digits(example: &[&Literal], expected: &Range<usize>, value: &[Literal]) -> bool {
    let before = &example[expected.start.saturating_sub(MAX_DIGITS_GAP + 1)..expected.start];
    let mut forms = forms_of(value);
    forms.retain(|form| form.iter().any(|number| squeezed(number).len() > 1));
    before.iter().chain(example.get(expected.end)).any(|input| {
        let Literal::Text(whole) = input else { return false };
        let numbers: Vec<Literal> = whole.split(|c: char| !c.is_ascii_digit()).filter_map(Literal::number).collect();
        numbers.len() > 1 && forms.iter().any(|form| numbers.windows(form.len()).any(|run| run == form))
    })
}

/// `input_length` is the number of literals in the whole input, of which `value` is one argument.
pub(super) fn has_close_by(
    example: &[&Literal],
    expected: &Range<usize>,
    value: &[Literal],
    input_length: usize,
) -> bool {
    let is_close = |input: Range<usize>| {
        let gap = input.start.checked_sub(expected.end).or(expected.start.checked_sub(input.end));
        gap.is_some_and(|gap| gap < MAX_GAP + input_length)
    };
    forms_of(value).iter().any(|form| runs_of(form, example).any(is_close))
}

/// Whether a string that leads up to the expected value is `value`, or has it between delimiters.
pub(super) fn has_in_setup(example: &[&Literal], expected: &Range<usize>, value: &[Literal]) -> bool {
    let [Literal::Text(part)] = value else { return false };
    if part.chars().filter(|c| c.is_alphanumeric()).count() < MIN_WORD_LENGTH {
        return false;
    }
    let before = &example[expected.start.saturating_sub(MAX_SETUP_GAP)..expected.start];
    // Some assertions take the expected value first.
    let mut strings = before.iter().chain(example.get(expected.end));
    strings.any(
        |literal| matches!(literal, Literal::Text(whole) if has_delimited(&whole.to_lowercase(), &part.to_lowercase())),
    )
}

/// Whether `value` is one end of a word beside the expected value, as `1f` is of `0x1f`. The other end has to say
/// something too, which the `1` of `1kb` does not.
pub(super) fn has_as_an_end(example: &[&Literal], expected: &Range<usize>, value: &[Literal]) -> bool {
    let [Literal::Text(end)] = value else { return false };
    let beside = expected.start.checked_sub(1).into_iter().chain([expected.end]);
    beside.filter_map(|at| example.get(at)).any(|input| {
        let Literal::Text(whole) = input else { return false };
        let rest = whole.strip_suffix(end).or(whole.strip_prefix(end));
        whole.chars().all(char::is_alphanumeric) && rest.is_some_and(|rest| (2..=end.len()).contains(&rest.len()))
    })
}

/// Whether a string is a way to write the number, in any of the usual bases.
pub(super) fn spells(written: &Literal, number: &Literal) -> bool {
    let (Literal::Text(_), Literal::Number(number)) = (written, number) else { return false };
    let digits = squeezed(written);
    let mut bases = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter();
    let value = bases.find_map(|(prefix, base)| u128::from_str_radix(digits.strip_prefix(prefix)?, base).ok());
    value.is_some_and(|value| value.to_string() == number.trim_start_matches('-'))
}

fn has_delimited(whole: &str, part: &str) -> bool {
    whole.match_indices(part).any(|(at, _)| {
        !whole[..at].ends_with(char::is_alphanumeric) && !whole[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Whether a clue is an input or a part of it, but for letter case, punctuation and the syntax of a pattern.
pub(super) fn is_made_from(clue: &Literal, input: &Literal) -> bool {
    let (Literal::Text(part), Literal::Text(whole)) = (clue, input) else {
        return squeezed(clue).len() >= MIN_WORD_LENGTH && squeezed(clue) == squeezed(input);
    };
    let pattern =
        ["\\s", "\\d", "\\w", "\\W", "\\b", "(?i)"].iter().fold(part.clone(), |rest, it| rest.replace(it, ""));
    let letters = squeezed(&Literal::Text(pattern));
    (part.len() >= MIN_WORD_LENGTH && whole.contains(part))
        || (letters.len() >= MIN_WORD_LENGTH && squeezed(input).contains(&letters))
}

/// Code that masks a value gives back the label that it looked for, with no more than punctuation after it.
pub(super) fn is_mask(clue: &Literal, result: &Literal) -> bool {
    let (Literal::Text(label), Literal::Text(masked)) = (clue, result) else { return false };
    masked.strip_prefix(label).is_some_and(|rest| !rest.contains(char::is_alphanumeric))
}

/// Whether at least two fifths of a value is taken from an input.
pub(super) fn repeats(value: &Literal, input: &Literal) -> bool {
    let letters: Vec<char> = squeezed(value).chars().collect();
    let source = squeezed(input);
    let mut is_taken = vec![false; letters.len()];
    for (at, run) in letters.windows(MIN_WORD_LENGTH).enumerate() {
        if source.contains(&String::from_iter(run)) {
            is_taken[at..at + MIN_WORD_LENGTH].fill(true);
        }
    }
    is_taken.iter().filter(|taken| **taken).count() * 5 >= letters.len() * 2
}

/// The letters and digits of a literal, in lower case.
pub(super) fn squeezed(literal: &Literal) -> String {
    let (Literal::Text(text) | Literal::Number(text)) = literal;
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
