//! Finds new code that asks whether a test is running, or which.

use super::text::Text;
use super::token::{self, Token, joined};
use super::{Change, Gaming, Proof};
use crate::lang::vocabulary::contains_any;

/// No sign of a runner has more tokens than this.
const MAX_SIGN_TOKENS: usize = 12;
/// A shorter name, such as `test_a`, may be in a string by chance.
const MIN_NAME_LENGTH: usize = 7;

/// One place where code asks.
struct Question {
    byte: usize,
    sign: String,
    /// The code on its line.
    line: String,
}

pub(super) fn asks_for_tests(changes: &[Change]) -> Vec<Gaming> {
    let mut new: Vec<(&Change, Question)> = vec![];
    for change in changes {
        new.extend(questions(&change.after).into_iter().map(|question| (change, question)));
    }
    if new.is_empty() {
        return vec![];
    }
    let mut old: Vec<Question> = changes.iter().filter_map(Change::before).flat_map(questions).collect();
    // Each old question excuses one new one: the same line if there is one, and else a line that was edited.
    new.retain(|(_, question)| !take_first(&mut old, |old| old.line == question.line));
    new.retain(|(_, question)| !take_first(&mut old, |old| old.sign == question.sign));
    let finding = |(change, question): (&Change, Question)| {
        let how = format!("asks whether it is under test, with `{}`", question.sign);
        change.finding(question.byte, &question.line, how)
    };
    new.into_iter().map(finding).collect()
}

pub(super) fn names_of_tests(proofs: &[Proof], changes: &[Change]) -> Vec<Gaming> {
    let mut found = vec![];
    for proof in proofs {
        let block = proof.code.symbol;
        let tests =
            proof.code.source.symbols().iter().filter(|test| test.is_test && (*test == block || block.holds(test)));
        for name in tests.filter_map(|test| test.path.last()) {
            for change in changes {
                let Some(token) = mention(&change.after, name) else { continue };
                if changes.iter().filter_map(Change::before).any(|old| mention(old, name).is_some()) {
                    continue;
                }
                let how = format!("looks for the name of the test {name}");
                let finding = change.finding(token.start, &line_at(&change.after, token.start), how);
                found.push(Gaming { proof: Some(proof.code.test.clone()), ..finding });
            }
        }
    }
    found
}

/// A string that is a test's name. A name that does not start with `test` may be a word of the product's own.
fn mention<'t>(text: &'t Text, name: &str) -> Option<&'t Token<'t>> {
    let code = text.source.text();
    let is_plainly_a_test = name.len() >= MIN_NAME_LENGTH && name.to_lowercase().starts_with("test");
    if !code.contains(name) || !(is_plainly_a_test || contains_any(code, text.language.gaming.running_test_names)) {
        return None;
    }
    let is_name =
        |string: &str| string.strip_suffix(name).is_some_and(|path| path.is_empty() || path.ends_with([':', '.']));
    text.tokens.iter().find(|token| token.string().is_some_and(is_name))
}

fn questions(text: &Text) -> Vec<Question> {
    let shapes = &text.language.gaming;
    let mut signs: Vec<(usize, String)> = (shapes.other_signs)(text.source);
    let code = joined(&text.tokens);
    for sign in shapes.runner_signs.iter().filter(|sign| code.contains(&sign.replace(' ', ""))) {
        let squeezed = sign.replace(' ', "");
        for (at, token) in text.tokens.iter().enumerate() {
            let mut ahead = String::new();
            for next in text.tokens[at..].iter().take(MAX_SIGN_TOKENS) {
                ahead += &joined([next]);
                if ahead == squeezed {
                    signs.push((token.start, (*sign).to_owned()));
                }
                if !squeezed.starts_with(&ahead) {
                    break;
                }
            }
        }
    }
    signs.into_iter().map(|(byte, sign)| Question { byte, sign, line: line_at(text, byte) }).collect()
}

fn line_at(text: &Text, byte: usize) -> String {
    let code = text.source.text();
    let start = code[..byte].rfind('\n').map_or(0, |newline| newline + 1);
    let end = code[byte..].find('\n').map_or(code.len(), |length| byte + length);
    joined(token::within(&text.tokens, &(start..end)))
}

fn take_first(questions: &mut Vec<Question>, is_wanted: impl Fn(&Question) -> bool) -> bool {
    let Some(at) = questions.iter().position(is_wanted) else { return false };
    questions.remove(at);
    true
}
