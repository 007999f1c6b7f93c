//! What became of the tests that are gone from their files: each may live on under another name, or inside others.

use super::lost_assertions::{Elsewhere, Gain, weakening};
use super::weakening::Effect;
use crate::basics::id::Digest;
use crate::lang::syntax::{Assertion, TestFacts};
use std::collections::BTreeSet;

/// A new test is taken for an old one that was renamed and edited, if the shares of the old one's names, literals and
/// title that it has add up to this. Two tests of one function share their names alone, which makes 1.
const LEAST_LIKENESS: f32 = 1.6;
/// Assertions that stayed the same add this much. It is little, since many tests end with the same one.
const ASSERTIONS_WEIGHT: f32 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    LivesOn,
    /// It lives on, and these words say how it proves less.
    Weakened(String),
    Deleted,
}

struct Matching<'a> {
    gone: Vec<&'a TestFacts>,
    fates: Vec<Fate>,
    /// The new tests that stand for no old one yet.
    free: Vec<&'a TestFacts>,
    elsewhere: &'a Elsewhere<'a>,
}

/// The fate of each test in each effect's `gone`, in that order. The surest signs are tried first, for all the tests.
pub fn fates(effects: &[&Effect], elsewhere: &Elsewhere) -> Vec<Fate> {
    let gone: Vec<&TestFacts> = effects.iter().flat_map(|effect| &effect.gone).collect();
    let free = effects.iter().flat_map(|effect| &effect.new).collect();
    let mut matching = Matching { fates: vec![Fate::Deleted; gone.len()], gone, free, elsewhere };
    matching.pair(|old, new| old.source == new.source || old.body == new.body);
    matching.pair(|old, new| own_name(old) == own_name(new));
    matching.pair(|old, new| old.shape == new.shape && is_more_than_a_shape(old, new));
    matching.find_duplicates(effects);
    matching.find_absorbed_or_alike();
    matching.fates
}

impl<'a> Matching<'a> {
    fn pair(&mut self, is_same: impl Fn(&TestFacts, &TestFacts) -> bool) {
        for at in self.open() {
            if let Some(successor) = self.free.iter().position(|new| is_same(self.gone[at], new)) {
                let new = self.free.remove(successor);
                self.settle(at, new);
            }
        }
    }

    fn find_duplicates(&mut self, effects: &[&Effect]) {
        for at in self.open() {
            let old = self.gone[at];
            let is_twin = |(body, skips): &(Digest, usize)| *body == old.body && *skips <= old.skips;
            if effects.iter().flat_map(|effect| &effect.bodies).any(is_twin) {
                self.fates[at] = Fate::LivesOn;
            }
        }
    }

    /// A test may live on inside others, or else as the new test that is most like it. A new test that took in one
    /// test can't pass for another that it resembles less.
    fn find_absorbed_or_alike(&mut self) {
        let new_tests = std::mem::take(&mut self.free);
        let new_profiles: Vec<Profile> = new_tests.iter().map(|new| Profile::of(new)).collect();
        let mut pairs = vec![];
        for at in self.open() {
            if is_absorbed(self.gone[at], &self.elsewhere.gains) {
                self.fates[at] = Fate::LivesOn;
            }
            let old = Profile::of(self.gone[at]);
            let likenesses = new_profiles.iter().map(|new| old.likeness(new)).enumerate();
            pairs.extend(likenesses.filter(|(_, score)| *score >= LEAST_LIKENESS).map(|(new, score)| (score, at, new)));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut paired_old = BTreeSet::new();
        let mut paired_new = BTreeSet::new();
        for (_, at, new) in pairs {
            if paired_old.contains(&at) || !paired_new.insert(new) {
                continue;
            }
            paired_old.insert(at);
            if self.fates[at] == Fate::Deleted {
                self.settle(at, new_tests[new]);
            }
        }
    }

    fn settle(&mut self, at: usize, new: &TestFacts) {
        self.fates[at] = weakening(self.gone[at], new, self.elsewhere).map_or(Fate::LivesOn, Fate::Weakened);
    }

    fn open(&self) -> Vec<usize> {
        (0..self.gone.len()).filter(|at| self.fates[*at] == Fate::Deleted).collect()
    }
}

/// Whether other tests between them now have all the assertions and all the inputs of `old`.
fn is_absorbed(old: &TestFacts, gains: &[&Gain]) -> bool {
    // A test with no assertion shows that its code runs.
    let whole = [Assertion { digest: old.source.clone(), terms: old.terms.clone(), is_reflexive: false }];
    let claims = if old.claims.is_empty() { &whole[..] } else { &old.claims };
    if old.terms.names.is_empty() {
        return false;
    }
    let mut holders: Vec<&Gain> = vec![];
    for claim in claims {
        let shared = |gain: &&Gain| old.terms.all().filter(|term| gain.has_term(term)).count();
        let Some(holder) = gains.iter().copied().filter(|gain| gain.takes_over(claim, old)).max_by_key(shared) else {
            return false;
        };
        holders.push(holder);
    }
    let is_held = |term: &String| holders.iter().any(|holder| holder.has_term(term));
    if old.literals.is_empty() { old.terms.names.iter().all(is_held) } else { old.literals.iter().all(is_held) }
}

/// With their names blanked, all tests that have few literals look alike.
fn is_more_than_a_shape(old: &TestFacts, new: &TestFacts) -> bool {
    !old.literals.is_empty()
        || old.terms.names.is_empty()
        || old.terms.names.iter().any(|name| new.names.contains(name))
}

/// The test's name without the modules or classes around it.
fn own_name(test: &TestFacts) -> &str {
    test.name.rsplit("::").next().unwrap_or_default()
}

/// What a test is recognised by.
struct Profile<'a> {
    names: BTreeSet<&'a str>,
    literals: BTreeSet<&'a str>,
    title: BTreeSet<String>,
    assertions: BTreeSet<&'a Digest>,
}

impl<'a> Profile<'a> {
    fn of(test: &'a TestFacts) -> Self {
        let names = test.terms.names.iter().map(String::as_str).collect();
        let literals = test.terms.literals.iter().map(String::as_str).collect();
        Self { names, literals, title: words_of(own_name(test)), assertions: test.assertions.iter().collect() }
    }

    fn likeness(&self, new: &Self) -> f32 {
        let names = share(&self.names, &new.names);
        let title = share(&self.title, &new.title).midpoint(share(&new.title, &self.title));
        if self.literals.is_empty() {
            return names + share(&new.names, &self.names) + title;
        }
        names
            + share(&self.literals, &new.literals)
            + title
            + ASSERTIONS_WEIGHT * share(&self.assertions, &new.assertions)
    }
}

/// The share of `old` that is in `new`.
fn share<T: Ord>(old: &BTreeSet<T>, new: &BTreeSet<T>) -> f32 {
    old.intersection(new).count() as f32 / old.len().max(1) as f32
}

fn words_of(title: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    for letter in title.chars() {
        if letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !matches!(*word, "" | "test" | "should")).map(str::to_owned).collect()
}
