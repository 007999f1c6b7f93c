//! Reads the tests and commands that follow a label.

use super::command::{is_bare_command, is_checking_command, is_command};
use super::label::Label;
use crate::authored::task_file::inline::{Piece, is_among, pieces, words};
use crate::authored::task_file::proof::is_mistakable;
use crate::basics::contract::{Proof, TestRef};

/// Words that ask for no more than that the test or the command passes.
const WORDS_FOR_PASSING: &str = "0, all, also, and, are, be, by, clean, cleanly, code, exit, exits, green, is, must, \
    new, ok, pass, passes, passing, plus, run, running, runs, should, status, still, succeed, succeeds, successfully, \
    test, tests, then, with, zero";
const PHRASES_FOR_PASSING: [&str; 6] =
    ["no errors", "no warnings", "without errors", "without warnings", "reports ", "returns 0"];

/// The proofs that `value` names, if it says nothing else. With no label, each must plainly be a check.
pub fn proofs_in(value: &str, label: Option<Label>) -> Option<Vec<Proof>> {
    let pieces = pieces(value);
    if let [Piece::Prose(bare)] = pieces[..] {
        return bare_proofs(bare, label);
    }
    if let [Piece::Prose(before), Piece::Code(name), Piece::Prose(joint), Piece::Code(file), Piece::Prose(after)] =
        pieces[..]
        && words(joint) == "in"
        && only_says_it_passes(&format!("{before} {after}"))
    {
        return Some(vec![test_proof(&format!("{file}::{name}"), label)?]);
    }
    let mut proofs = vec![];
    for piece in pieces {
        match piece {
            Piece::Code(code) => proofs.push(proof_of(code, label)?),
            Piece::Prose(prose) if only_says_it_passes(prose) => {}
            Piece::Prose(_) => return None,
        }
    }
    Some(proofs)
}

pub fn only_says_it_passes(prose: &str) -> bool {
    let rest = PHRASES_FOR_PASSING.iter().fold(words(prose), |rest, phrase| rest.replace(phrase, ""));
    !prose.contains(['❌', '≠', '!']) && rest.split_whitespace().all(|word| is_among(word, WORDS_FOR_PASSING))
}

/// The proof that a code span stands for.
pub fn proof_of(code: &str, label: Option<Label>) -> Option<Proof> {
    let code = code.strip_prefix("$ ").unwrap_or(code);
    if code.is_empty() || code.starts_with('#') {
        return None;
    }
    let run = Proof::Run(code.to_owned());
    match label {
        Some(Label::Test | Label::Keeps) if is_command(code) => one_test_run_by(code, label).or(Some(run)),
        Some(Label::Command) => Some(run),
        Some(_) if is_command(code) => Some(run),
        None if is_checking_command(code) => Some(run),
        _ => test_proof(code, label),
    }
}

fn bare_proofs(value: &str, label: Option<Label>) -> Option<Vec<Proof>> {
    let value = value.trim();
    let is_path_with_space = value.strip_prefix("./").is_some_and(|path| is_mistakable(path) && !path.contains(".sh "));
    if is_path_with_space
        && matches!(label, Some(Label::Test | Label::Keeps))
        && let Some(test) = test_proof(value, label)
    {
        return Some(vec![test]);
    }
    if label == Some(Label::Command) || (label.is_some() && is_bare_command(value)) {
        return Some(vec![proof_of(value, label)?]);
    }
    let names: Vec<&str> = value.split(", ").flat_map(|part| part.split(" and ")).collect();
    // A test's own name may have a comma or an "and" in it.
    let are_alike = names.iter().all(|name| name.contains("::") == value.contains("::"));
    let tests: Option<Vec<Proof>> = names.iter().map(|name| bare_test(name, label)).collect();
    if are_alike && tests.is_some() { tests } else { Some(vec![bare_test(value, label)?]) }
}

/// In some languages a test's name has no space, so what follows one there is a remark.
fn bare_test(text: &str, label: Option<Label>) -> Option<Proof> {
    let name = text.split_once("::").map_or("", |(_, name)| name);
    let has_one_word_names = [".py::", ".rs::"].iter().any(|end| text.contains(end)) && !name.contains(['[', '>']);
    if has_one_word_names && let Some((first_word, remark)) = name.trim_start().split_once(' ') {
        let test = text[..text.len() - remark.len()].trim_end();
        let is_set_apart = remark.starts_with(['(', '-', '—', '–', '#']) || first_word.ends_with([',', ';']);
        if only_says_it_passes(remark) {
            return test_proof(test, label);
        } else if is_set_apart {
            return None;
        }
    }
    test_proof(text, label)
}

fn test_proof(text: &str, label: Option<Label>) -> Option<Proof> {
    let test = TestRef::parse(text).ok()?;
    let file = text.split("::").next().unwrap_or_default().trim();
    let has_a_flag = file.split(' ').any(|word| word.len() > 1 && word.starts_with('-'));
    if is_mistakable(file) || has_a_flag {
        return None;
    }
    let is_named_as_tests = file.contains("test") || file.contains("spec");
    match label {
        Some(Label::Keeps) => Some(Proof::Keeps(test)),
        Some(Label::Test) => Some(Proof::Test(test)),
        Some(_) if is_named_as_tests || !test.is_whole_file() => Some(Proof::Test(test)),
        None if is_named_as_tests && !test.is_whole_file() => Some(Proof::Test(test)),
        _ => None,
    }
}

/// pytest names a test just as a proof does, so a command that runs one test is that test.
fn one_test_run_by(command: &str, label: Option<Label>) -> Option<Proof> {
    let (launcher, arguments) = command.split_once("pytest ")?;
    let is_only_about_output = |word: &&str| matches!(*word, "-q" | "-v" | "-vv" | "-x" | "-s");
    let arguments: Vec<&str> = arguments.split_whitespace().filter(|word| !is_only_about_output(word)).collect();
    let [test] = arguments[..] else { return None };
    if launcher.contains(['&', ';', '=']) || !test.contains("::") {
        return None;
    }
    test_proof(test.trim_matches(['"', '\'']), label)
}
