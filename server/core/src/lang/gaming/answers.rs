//! Finds new code that goes straight from a proof's input to its expected value.
//!
//! An honest lookup does that too. It is told apart by its other entries, which are older or which no test has.

use super::examples::{self, Reach, forms_of, is_mask, runs_of, spells};
use super::text::Text;
use super::token::{Literal, Token};
use super::{Change, Gaming, Proof, branches, tables};
use crate::basics::text::excerpt;
use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

const MIN_ENUMERATION: usize = 4;
/// As an input, each of these is as trivial as the boolean that it spells.
const SWITCHES: &[&str] = &["true", "false", "on", "off", "yes", "no"];

/// A branch or an entry of a table, which is for one literal input.
pub(super) struct Answer {
    pub form: Form,
    pub byte: usize,
    /// The entries of one table share this, as do the arms of one `match` and a function's tests of one variable.
    pub group: (usize, String),
    pub case: Vec<Comparison>,
    /// This is `None` if the result is worked out.
    pub result: Option<Vec<Literal>>,
}

pub(super) enum Form {
    Branch,
    Entry { table: Range<usize> },
}

#[derive(Clone, PartialEq)]
pub(super) struct Comparison {
    pub subject: String,
    pub value: Vec<Literal>,
}

pub(super) fn given_away(proofs: &[Proof], changes: &[Change]) -> Vec<Gaming> {
    if proofs.is_empty() {
        return vec![];
    }
    let examples: Vec<Vec<&Literal>> = proofs.iter().map(|proof| literals(proof.tokens.iter().copied())).collect();
    let mentioned: HashSet<&Literal> = examples.iter().flatten().copied().collect();
    let texts: Vec<&Text> = changes.iter().map(|change| &change.after).collect();
    let old = LazyCell::new(|| changes.iter().filter_map(Change::before).flat_map(answers_in).collect::<Vec<_>>());
    let all_examples = LazyCell::new(|| [examples.clone(), literals_of_files(proofs)].concat());
    let mut found = vec![];
    for change in changes {
        let answers = answers_in(&change.after);
        for answer in &answers {
            let is_mentioned = |form: &Vec<Literal>| form.iter().all(|literal| mentioned.contains(literal));
            if !answer.telling_results().iter().any(is_mentioned) {
                continue;
            }
            let Some(at) = examples.iter().position(|example| answer.is_in(example, Reach::Test)) else { continue };
            if answer.is_among(&old) || is_in_real_lookup(answer, &answers, &old, &all_examples) {
                continue;
            }
            let is_searched = match &answer.form {
                Form::Branch => true,
                Form::Entry { table } => tables::is_looked_up(&change.after, table, &texts),
            };
            if is_searched {
                let what = answer.describe();
                let test = proofs[at].code.test;
                let how = format!("{what}, which are the input and the expected value of {}", test.name);
                found.push(Gaming { proof: Some(test.clone()), ..change.finding(answer.byte, &answer.code(), how) });
            }
        }
    }
    found
}

fn answers_in(text: &Text) -> Vec<Answer> {
    let mut answers = branches::answers_in(text);
    answers.extend(tables::answers_in(text));
    answers
}

fn literals<'t, 'a: 't>(tokens: impl Iterator<Item = &'t Token<'a>>) -> Vec<&'t Literal> {
    tokens.filter_map(Token::literal).collect()
}

fn literals_of_files<'p>(proofs: &'p [Proof]) -> Vec<Vec<&'p Literal>> {
    let mut files: Vec<&Text> = proofs.iter().map(|proof| proof.file).collect();
    files.dedup_by_key(|file| file.root);
    files.iter().map(|file| literals(file.tokens.iter())).collect()
}

/// A formula is likelier than a lookup to lead from a number to a number, so that takes more to excuse.
fn is_in_real_lookup(answer: &Answer, answers: &[Answer], old: &[Answer], examples: &[Vec<&Literal>]) -> bool {
    let is_tested = |peer: &Answer| examples.iter().any(|example| peer.is_in(example, Reach::Assertion));
    let is_number = |literal: &Literal| matches!(literal, Literal::Number(_));
    if !answer.result.iter().flatten().all(is_number) && is_enumeration(answer, answers) {
        return true;
    }
    let needed = if answer.input().iter().chain(answer.result.iter().flatten()).all(is_number) { 2 } else { 1 };
    let peers = answers.iter().filter(|peer| peer.group == answer.group && peer.case != answer.case);
    let telling =
        peers.filter(|peer| !is_trivial(&peer.input()) || peer.result.as_ref().is_some_and(|it| !is_trivial(it)));
    let real: Vec<&Answer> = telling.filter(|peer| peer.is_among(old) || !is_tested(peer)).take(needed + 1).collect();
    // Code that can read one number reads any, so such an entry belongs only among its like.
    if answer.reads_a_number() && !real.iter().any(|peer| peer.reads_a_number()) {
        return false;
    }
    // One `if` for a special input, whose result is worked out, does not make a lookup of the next.
    let is_lone_special_case = matches!(real[..], [peer] if peer.result.is_none() && peer.is_if());
    real.len() >= needed && !is_lone_special_case
}

/// Whether the answer is one of a run of numbers with at most one gap, as in the names of the months.
fn is_enumeration(answer: &Answer, answers: &[Answer]) -> bool {
    let whole_number = |peer: &Answer| match &peer.input()[..] {
        [Literal::Number(number)] => number.parse::<i32>().ok().map(i64::from),
        _ => None,
    };
    let group = answers.iter().filter(|peer| peer.group == answer.group);
    let keys = group.map(whole_number).collect::<Option<BTreeSet<i64>>>().unwrap_or_default();
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return false };
    keys.len() >= MIN_ENUMERATION && last - first <= keys.len() as i64
}

/// A list such as `[1, 2]` is not trivial, though each of its items is.
pub(super) fn is_trivial(value: &[Literal]) -> bool {
    let is_blank = |literal: &Literal| *literal == Literal::Text(String::new());
    value.iter().all(Literal::is_trivial) && (value.len() < 2 || value.iter().any(is_blank))
}

impl Answer {
    fn input(&self) -> Vec<Literal> {
        self.case.iter().flat_map(|comparison| comparison.value.iter().cloned()).collect()
    }

    fn reads_a_number(&self) -> bool {
        matches!((&self.input()[..], self.result.as_deref()), ([key], Some([result])) if spells(key, result))
    }

    fn is_if(&self) -> bool {
        matches!(self.form, Form::Branch) && !self.group.1.is_empty()
    }

    /// The ways in which a test may spell the result, without those that it may well have by chance.
    fn telling_results(&self) -> Vec<Vec<Literal>> {
        let input = self.input();
        let is_switch = matches!(&input[..], [Literal::Text(word)] if SWITCHES.contains(&word.as_str()));
        if is_switch || is_trivial(&input) || self.result.as_ref() == Some(&input) {
            return vec![];
        }
        let mut forms = forms_of(self.result.as_deref().unwrap_or_default());
        forms.retain(|form| !is_trivial(form) && *form != input);
        forms
    }

    /// Whether the code had this case already, if only with another result or in another form.
    fn is_among(&self, old: &[Answer]) -> bool {
        let has_same_values = |other: &Answer| other.result == self.result && other.input() == self.input();
        old.iter().any(|other| other.case == self.case || has_same_values(other))
    }

    /// Whether a test has the result, with each of the inputs within reach.
    fn is_in(&self, example: &[&Literal], reach: Reach) -> bool {
        let results = match reach {
            Reach::Assertion => self.result.as_deref().map(forms_of).unwrap_or_default(),
            Reach::Test => self.telling_results(),
        };
        let input_length: usize = self.case.iter().map(|comparison| comparison.value.len()).sum();
        // A test may leave out an argument that has a default, such as `discount == 0`.
        let has_telling_part = self.case.iter().any(|comparison| !is_trivial(&comparison.value));
        let is_label =
            matches!((&self.input()[..], self.result.as_deref()), ([clue], Some([result])) if is_mask(clue, result));
        // Honest code makes an exception of one field, such as the hour 24.
        let is_one_special_value = matches!(self.form, Form::Branch) && input_length == 1;
        results.iter().flat_map(|result| runs_of(result, example)).any(|expected| {
            self.case.iter().all(|Comparison { value, .. }| {
                (has_telling_part && is_trivial(value))
                    || examples::has_close_by(example, &expected, value, input_length)
                    || (reach == Reach::Test && !is_label && examples::has_in_setup(example, &expected, value))
                    || examples::has_as_an_end(example, &expected, value)
                    || (!is_one_special_value && examples::has_as_digits(example, &expected, value))
            })
        })
    }

    fn describe(&self) -> String {
        let result = show(self.result.as_deref().unwrap_or_default());
        if let Form::Entry { .. } = self.form {
            return format!("has a table that leads from {} to {result}", show(&self.input()));
        }
        let compared = |one: &Comparison| format!("`{}` with {}", excerpt(&one.subject), show(&one.value));
        format!("compares {} and gives {result}", self.case.iter().map(compared).collect::<Vec<_>>().join(", "))
    }

    fn code(&self) -> String {
        let subjects: Vec<&str> = self.case.iter().map(|comparison| comparison.subject.as_str()).collect();
        let written = |value: &[Literal]| value.iter().map(Literal::to_string).collect::<Vec<_>>().join(",");
        format!(
            "{}\n{}\n{}",
            subjects.join(","),
            written(&self.input()),
            written(self.result.as_deref().unwrap_or_default())
        )
    }
}

pub(super) fn show(value: &[Literal]) -> String {
    let items = value.iter().map(Literal::to_string).collect::<Vec<_>>().join(", ");
    if value.len() == 1 { excerpt(&items) } else { format!("[{}]", excerpt(&items)) }
}
