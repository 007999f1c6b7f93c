//! Reads a proof under whatever label it has, on a line of its own or at the end of a criterion's.

mod command;
mod label;
mod value;

pub use command::{is_checking_command, is_command, joined_commands};
pub use label::{Label, announces_output};
pub use value::{only_says_it_passes, proof_of};

use super::inline::{code_spans, is_only_words, split_label};
use super::proof;
use crate::basics::contract::Proof;
use command::is_bare_command;
use value::proofs_in;

/// A proof at the end of a line is looked for in this many bytes.
const LONGEST_ENDING: usize = 600;
const SEPARATORS: [&str; 14] = ["(", "[", ". ", "; ", ", ", ": ", "：", " - ", "—", "–", "→", "->", "=>", " | "];
/// These need nothing to set them apart from the words before them.
const STARTS_OF_A_PROOF: &[&str] = &[
    "test: ",
    "keeps: ",
    "run: ",
    "Test: ",
    "Run: ",
    "Verify: ",
    "Proof: ",
    "verified ",
    "proved ",
    "proven ",
    "tested ",
    "checked ",
];

#[derive(Debug, PartialEq)]
pub enum Check {
    Proofs(Vec<Proof>),
    /// It tells a person what to do, in words that belong to the criterion.
    ByHand,
    /// It is meant as a proof, and `guess` is the likeliest one.
    Unclear {
        cause: String,
        guess: Proof,
    },
}

/// Reads a line that is a check and nothing else.
pub fn read(text: &str) -> Option<Check> {
    if let Some(parsed) = proof::parse(text) {
        return Some(read_plain_form(text, parsed));
    }
    if let Some(command) = text.strip_prefix("$ ")
        && is_command(command)
    {
        return Some(Check::Proofs(vec![run(command)]));
    }
    // In "it works (verify: x)", the label is inside the brackets.
    let label = split_label(text).filter(|(name, _)| name.contains('(') == name.contains(')'));
    if let Some((name, value)) = label {
        if let Some(label) = Label::of(name) {
            return read_value(value, label);
        }
        if !label::rules_out_a_proof(name) && !announces_output(name) && name.split_whitespace().count() <= 3 {
            return mistyped(text).or_else(|| read_under_unknown_label(name, value));
        }
    }
    if let Some((lead, _)) = text.split_once('`')
        && let Some(label) = Label::of(lead)
        && label != Label::ByHand
        && let Some(proofs) = proofs_in(&text[lead.len()..], Some(label))
    {
        return Some(Check::Proofs(proofs));
    }
    if let Some(proofs) = proofs_in(text, None).or_else(|| said_to_pass(text)) {
        return Some(Check::Proofs(proofs));
    }
    let lower = text.to_lowercase();
    if lower.starts_with("manual ") || lower.starts_with("manually ") { Some(Check::ByHand) } else { mistyped(text) }
}

/// Reads an item of a list that is under a label such as "Tests:".
pub fn read_under(text: &str, label: Label) -> Option<Check> {
    if has_label(text) { read(text) } else { read_value(text, label) }
}

/// Whether the line starts with a label such as "Verify:".
pub fn has_label(text: &str) -> bool {
    split_label(text).is_some_and(|(name, _)| Label::of(name).is_some()) || proof::parse(text).is_some()
}

/// Whether the line starts with words that announce a proof, such as "Verify:" or "Proved by".
pub fn is_announced(text: &str) -> bool {
    has_label(text) || text.split_once('`').is_some_and(|(lead, _)| Label::of(lead).is_some())
}

/// Splits a line into its own words, the check that it ends in as that is typed, and what the check means.
pub fn split_ending(text: &str) -> Option<(&str, &str, Check)> {
    if is_only_words(text) {
        return None;
    }
    let first = text.ceil_char_boundary(text.len().saturating_sub(LONGEST_ENDING));
    let mut is_in_code = text[..first].matches('`').count() % 2 == 1;
    for (offset, c) in text[first..].char_indices() {
        if !is_in_code && let Some(ending) = ending_at(text, first + offset) {
            return Some(ending);
        }
        is_in_code ^= c == '`';
    }
    None
}

/// A test or a command that a sentence mentions, which its writer may mean as the proof.
pub fn mentioned_in(text: &str) -> Option<Proof> {
    let spans = code_spans(text);
    let check = spans.iter().copied().chain(words_with_double_colon(text)).find_map(|code| proof_of(code, None));
    let command = spans.iter().copied().find(|code| code.contains(' ') && is_command(code));
    check.or_else(|| command.or_else(|| command_at_end(text)).or_else(|| bare_command_at_end(text)).map(run))
}

/// A command with no backticks, which is the whole line or follows an arrow.
fn bare_command_at_end(text: &str) -> Option<&str> {
    let ending = ["->", "=>", "→"].iter().find_map(|arrow| Some(text.split_once(arrow)?.1)).unwrap_or(text).trim();
    if ending.contains(' ') && ending.starts_with(char::is_lowercase) && is_bare_command(ending) {
        Some(ending)
    } else {
        None
    }
}

/// In "No broken links: `lychee docs`", the place shows a command, though Ambit does not know the program.
fn command_at_end(text: &str) -> Option<&str> {
    let (before, code) = text.trim_end_matches(['.', ')']).strip_suffix('`')?.rsplit_once('`')?;
    let (program, arguments) = code.split_once(' ').unwrap_or((code, ""));
    let is_a_name = program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_./".contains(c));
    let has_technical_argument = arguments.contains(['-', '/', '.']) && !arguments.starts_with('=');
    let is_set_apart = before.trim_end().ends_with([':', '→', '—', '>', '(']);
    if is_set_apart && is_a_name && (has_technical_argument || is_command(code)) { Some(code) } else { None }
}

/// Reads the check that starts at `at`, with whatever sets it apart.
fn ending_at(text: &str, at: usize) -> Option<(&str, &str, Check)> {
    let (before, rest) = text.split_at(at);
    let separator = SEPARATORS.into_iter().find(|separator| rest.starts_with(separator));
    let starts_mid_sentence = before.ends_with(' ') && STARTS_OF_A_PROOF.iter().any(|start| rest.starts_with(start));
    if (separator.is_none() && !starts_mid_sentence) || !before.contains(char::is_alphanumeric) {
        return None;
    }
    let mut own_words = before;
    let mut ending = rest[separator.map_or(0, str::len)..].trim();
    let is_bracketed = matches!(separator, Some("(" | "["));
    if is_bracketed {
        let after;
        (ending, after) = ending.rsplit_once([')', ']'])?;
        if !after.contains(char::is_alphanumeric) {
            own_words = before.trim_end_matches(['*', '_']);
        } else if split_label(ending).is_some() {
            own_words = text;
        } else {
            return None;
        }
    }
    let check = read(ending)?;
    let has_code = !code_spans(ending).is_empty() || ending.contains("::");
    // In "On the first run: it asks", and in "By default, run: nothing", a sentence only goes on.
    let may_be_a_sentence = matches!(separator, None | Some(", " | ": " | "："));
    let is_meant = match &check {
        Check::Proofs(proofs) => match &proofs[..] {
            [Proof::Run(command)] if separator.is_none() && !has_code => is_bare_command(command),
            // In "It is listed (command: deploy)", or in a link's target, a word is only named.
            [Proof::Run(command)] if !has_code && !ending.starts_with("run: ") && !is_command(command) => false,
            [Proof::Run(command)] if rest.starts_with("run") => is_command(command),
            [Proof::Run(command)] => has_code || !may_be_a_sentence || is_bare_command(command),
            [Proof::Manual] => !may_be_a_sentence,
            _ => true,
        },
        Check::ByHand => is_announced(ending) && !may_be_a_sentence,
        Check::Unclear { .. } => is_announced(ending) && (is_bracketed || (has_code && !rest.starts_with("run"))),
    };
    if is_meant { Some((own_words, ending, check)) } else { None }
}

/// Reads a line that starts with `test`, `keeps`, `run` or `manual`, which [`proof::parse`] gave `parsed` for.
fn read_plain_form(text: &str, parsed: Result<Proof, String>) -> Check {
    let (name, value) = split_label(proof::without_backticks(text)).unwrap_or_default();
    if let Ok(proof @ (Proof::Run(_) | Proof::Manual)) = parsed {
        return Check::Proofs(vec![proof]);
    }
    if ["manual,", "manual:", "manual ", "manually"].iter().any(|start| value.to_lowercase().starts_with(start))
        && !value.contains("::")
    {
        return Check::ByHand;
    }
    if let Some(proofs) = proofs_in(value, Label::of(name)) {
        return Check::Proofs(proofs);
    }
    // A test's name may have backticks or braces of its own.
    let file = value.split_once("::").map_or("", |(file, _)| file);
    let has_code_in_its_name =
        !code_spans(value).is_empty() && !file.contains('`') && proof_of(file, Some(Label::Test)).is_some();
    let cause = match parsed {
        Ok(proof) if has_code_in_its_name => return Check::Proofs(vec![proof]),
        Ok(_) => format!("`{}` is not plainly one test, as `FILE::NAME` is", proof::without_backticks(value)),
        Err(cause) => cause,
    };
    Check::Unclear { cause, guess: guess(value) }
}

/// A label with no value gives `None`, since its proofs are on the lines that follow.
fn read_value(value: &str, label: Label) -> Option<Check> {
    if value.is_empty() {
        return None;
    }
    if label == Label::ByHand {
        return Some(Check::ByHand);
    }
    if let Some(parsed) = proof::parse(value) {
        return Some(read_plain_form(value, parsed));
    }
    if let Some(proofs) = proofs_in(value, Some(label)) {
        return Some(Check::Proofs(proofs));
    }
    let is_one_name = !value.contains(' ') && value.contains(['_', '/', ':']);
    if code_spans(value).is_empty() && !is_one_name && !value.contains("::") && !is_command(value) {
        return Some(Check::ByHand);
    }
    let cause = "Ambit can't tell just which test or command this is, or what it must show".to_owned();
    Some(Check::Unclear { cause, guess: guess(value) })
}

/// Under a label such as "Lint", a command that checks is a proof, and any other may be one.
fn read_under_unknown_label(name: &str, value: &str) -> Option<Check> {
    if let Some(proofs) = proofs_in(value, None) {
        return Some(Check::Proofs(proofs));
    }
    let is_code = value.starts_with('`');
    let is_a_kind_of_check = label::names_a_kind_of_check(name);
    let label = if is_code && (is_a_kind_of_check || value.contains(" -")) { Label::Command } else { Label::AnyProof };
    let proofs = proofs_in(value, Some(label))?;
    let [guess @ Proof::Run(command)] = &proofs[..] else { return None };
    if is_checking_command(command) || (is_a_kind_of_check && is_command(command)) {
        return Some(Check::Proofs(proofs));
    }
    let cause = format!("`{}` does not start a proof here, though a command follows it", name.trim_matches(['*', '_']));
    Some(Check::Unclear { cause, guess: guess.clone() })
}

/// Any command is a check if the line says that it passes.
fn said_to_pass(text: &str) -> Option<Vec<Proof>> {
    let (_, remark) = text.rsplit_once('`')?;
    if remark.contains(char::is_alphanumeric) { proofs_in(text, Some(Label::AnyProof)) } else { None }
}

fn mistyped(text: &str) -> Option<Check> {
    let word = proof::mistyped_label(text)?;
    let value = split_label(text).map_or(text, |(_, value)| value);
    Some(Check::Unclear { cause: format!("`{word}` does not start a proof here"), guess: guess(value) })
}

fn guess(value: &str) -> Proof {
    let spans = code_spans(value);
    let mut candidates = spans.iter().copied().chain(words_with_double_colon(value));
    if let Some(proof) = candidates.find_map(|code| proof_of(code, Some(Label::AnyProof))) {
        return proof;
    }
    let code = spans.first().copied().unwrap_or(value);
    if code.contains(" -") || (code.contains(' ') && code.contains('/')) { run(code) } else { Proof::Manual }
}

fn words_with_double_colon(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(' ').filter(|word| word.contains("::") && !word.contains('`'));
    words.map(|word| word.trim_start_matches('(').trim_end_matches([',', '.', ';', ')']))
}

fn run(command: &str) -> Proof {
    Proof::Run(command.to_owned())
}
