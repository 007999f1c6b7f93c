//! Whether an edited test proves less than it did, or only says the same in another way or place.

use super::weakening::{Effect, RUNS_ALONE};
use crate::basics::id::Digest;
use crate::basics::text::count;
use crate::lang::syntax::{Assertion, HandOff, Terms, TestFacts, Trust};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// An assertion with one of these names says no more than a comparison of the whole value does.
const SIZE_WORDS: &[&str] = &["len", "Len", "length", "toHaveLength", "size", "isinstance", "type"];

/// What a test has that it did not have before the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    /// The `source` of the test as it now is.
    pub source: Digest,
    pub skips: usize,
    has_table: bool,
    /// Whether it has a table and an assertion to run on that, and has gained a value that may be in a new row.
    may_have_new_rows: bool,
    has_loop: bool,
    assertions: Vec<Digest>,
    /// The terms that it has more often than the code that it kept has them.
    terms: BTreeSet<String>,
    all_terms: BTreeSet<String>,
}

/// Where what a test has lost may have gone.
pub struct Elsewhere<'a> {
    pub gains: Vec<&'a Gain>,
    pub asserting_helpers: Vec<&'a String>,
}

impl<'a> Elsewhere<'a> {
    pub fn of(effects: &[&'a Effect]) -> Self {
        Self {
            gains: effects.iter().flat_map(|effect| &effect.gains).collect(),
            asserting_helpers: effects.iter().flat_map(|effect| &effect.asserting_helpers).collect(),
        }
    }
}

impl Gain {
    pub fn of_new(new: &TestFacts) -> Self {
        let terms: BTreeSet<String> = new.terms.all().map(str::to_owned).collect();
        Self {
            source: new.source.clone(),
            skips: new.skips,
            has_table: new.has_table,
            may_have_new_rows: may_have_new_rows(new, &terms),
            has_loop: new.has_loop,
            assertions: new.assertions.clone(),
            all_terms: terms.clone(),
            terms,
        }
    }

    pub fn of_edit(old: &TestFacts, new: &TestFacts) -> Self {
        let mut counts: BTreeMap<&str, isize> = BTreeMap::new();
        let lost = without(&old.claims, &new.claims);
        for term in old.terms.all() {
            *counts.entry(term).or_default() += 1;
        }
        for term in lost.iter().flat_map(|claim| claim.terms.all()) {
            counts.entry(term).and_modify(|times| *times = (*times - 1).max(0));
        }
        let mut terms = BTreeSet::new();
        for term in new.terms.all() {
            let times = counts.entry(term).or_default();
            *times -= 1;
            if *times < 0 {
                terms.insert(term.to_owned());
            }
        }
        let assertions = without(&new.claims, &old.claims).iter().map(|claim| claim.digest.clone()).collect();
        Self { assertions, may_have_new_rows: may_have_new_rows(new, &terms), terms, ..Self::of_new(new) }
    }

    /// Whether this test has taken over an assertion of `old`, which is another test.
    pub fn takes_over(&self, claim: &Assertion, old: &TestFacts) -> bool {
        if self.skips > old.skips {
            return false;
        }
        if self.assertions.contains(&claim.digest) {
            return true;
        }
        if !self.asserts_more() || !self.has_values_of(claim) {
            return false;
        }
        if claim.terms.names.iter().all(|name| self.has_term(name)) {
            return true;
        }
        // A table or a merged test has variables of its own, so it is known by its values.
        if old.literals.is_empty() || self.share_of(&old.terms.names) < 0.5 {
            return false;
        }
        let has_all_values = old.literals.is_subset(&self.terms);
        if self.has_table {
            return has_all_values || !claim.terms.literals.is_empty();
        }
        has_all_values && claim.terms.literals.len() > 1
    }

    pub fn has_term(&self, term: &str) -> bool {
        self.all_terms.contains(term)
    }

    /// Whether an assertion that this very test had is now part of a larger one, or a row of its table.
    fn has_folded(&self, claim: &Assertion, old: &TestFacts) -> bool {
        let names = &claim.terms.names;
        if !self.asserts_more() || !self.has_values_of(claim) {
            return false;
        }
        if claim.terms.literals.is_empty() {
            // With no value to go by, a name that no other assertion had shows where this one went.
            let is_its_own = |name: &String| old.claims.iter().filter(|it| it.terms.names.contains(name)).count() == 1;
            let is_gained = |name: &String| self.terms.contains(name);
            let may_be_a_row = (self.has_table || self.has_loop) && names.iter().any(is_gained);
            return may_be_a_row
                || names.iter().all(is_gained)
                || names.iter().any(|name| is_its_own(name) && is_gained(name));
        }
        self.has_table || names.iter().any(|name| self.has_term(name))
    }

    /// A new row of a table asserts something as a new statement does.
    fn asserts_more(&self) -> bool {
        !self.assertions.is_empty() || self.may_have_new_rows
    }

    fn has_values_of(&self, claim: &Assertion) -> bool {
        claim.terms.literals.iter().all(|literal| self.terms.contains(literal))
    }

    fn share_of(&self, names: &[String]) -> f32 {
        let names: BTreeSet<&String> = names.iter().collect();
        names.iter().filter(|name| self.has_term(name)).count() as f32 / names.len().max(1) as f32
    }
}

fn may_have_new_rows(test: &TestFacts, gained: &BTreeSet<String>) -> bool {
    test.has_table && !test.claims.is_empty() && test.terms.literals.iter().any(|literal| gained.contains(literal))
}

/// Says how `new` proves less than `old`, if it does.
pub fn weakening(old: &TestFacts, new: &TestFacts, elsewhere: &Elsewhere) -> Option<String> {
    if new.skips > old.skips {
        return Some("is now skipped, or expected to fail".into());
    }
    if new.is_only && !old.is_only {
        return Some(RUNS_ALONE.into());
    }
    let others: Vec<&Gain> = elsewhere.gains.iter().copied().filter(|gain| gain.source != new.source).collect();
    if has_lost_cases(old, new, &others) {
        return Some("has lost cases of its table".into());
    }
    if new.has_turned_reflexive(old) {
        return Some("now compares a value with itself".into());
    }
    if new.claims.len() >= old.claims.len() {
        return None;
    }
    let gain = Gain::of_edit(old, new);
    let mut lost = without(&old.claims, &new.claims);
    lost.retain(|claim| !is_mere_repetition(claim, new));
    lost.retain(|claim| !is_handed_off(claim, old, new, elsewhere));
    lost.retain(|claim| !others.iter().any(|other| other.takes_over(claim, old)));
    let (folded, mut lost): (Vec<&Assertion>, Vec<&Assertion>) =
        lost.iter().partition(|claim| gain.has_folded(claim, old));
    if !folded.is_empty() {
        lost.retain(|claim| !is_about_size_of(claim, &gain));
    }
    // A new assertion that has taken in no other stands for one that was rewritten.
    let rewritten = gain.assertions.len().saturating_sub(folded.len());
    let missing = lost.len().saturating_sub(rewritten);
    if missing == 0 {
        return None;
    }
    Some(format!("has lost {}", count(missing, "assertion", "assertions")))
}

fn has_lost_cases(old: &TestFacts, new: &TestFacts, others: &[&Gain]) -> bool {
    let has_fewer = new.terms.literals.len() < old.terms.literals.len();
    if !old.has_table || !has_fewer || new.names != old.names || !new.literals.is_subset(&old.literals) {
        return false;
    }
    let kept = new.terms.to_set();
    let has_moved = |literal: &String| others.iter().any(|other| other.terms.contains(literal));
    !old.literals.iter().all(|literal| kept.contains(literal.as_str()) || has_moved(literal))
}

/// Whether the test still has the same assertion, and does nothing else with the names in it. Otherwise the two may
/// have been about different states.
fn is_mere_repetition(claim: &Assertion, new: &TestFacts) -> bool {
    let times_in = |terms: &Terms, name: &String| terms.names.iter().filter(|other| *other == name).count();
    let is_only_asserted = |name: &String| {
        new.claims.iter().map(|other| times_in(&other.terms, name)).sum::<usize>() >= times_in(&new.terms, name)
    };
    new.assertions.contains(&claim.digest) && claim.terms.names.iter().all(is_only_asserted)
}

fn is_about_size_of(claim: &Assertion, gain: &Gain) -> bool {
    let names = &claim.terms.names;
    names.iter().any(|name| SIZE_WORDS.contains(&name.as_str())) && names.iter().any(|name| gain.terms.contains(name))
}

/// Whether a call that is new in the test may now make this assertion. The less that suggests that the function
/// asserts anything, the more of the assertion the call has to be given.
fn is_handed_off(claim: &Assertion, old: &TestFacts, new: &TestFacts, elsewhere: &Elsewhere) -> bool {
    let takes_claim = |call: &HandOff| {
        if elsewhere.asserting_helpers.contains(&&call.name) {
            return true;
        }
        let given = call.terms.to_set();
        let has_values = claim.terms.literals.iter().all(|literal| given.contains(literal.as_str()));
        let shares_a_term = claim.terms.all().any(|term| given.contains(term));
        match call.trust {
            Trust::NamedAsCheck => shares_a_term,
            Trust::Helper => has_values && shares_a_term,
            Trust::Imported => claim.terms.all().all(|term| given.contains(term)),
            Trust::None => false,
        }
    };
    let is_new = |call: &&HandOff| !old.hand_offs.contains(call) && !claim.terms.names.contains(&call.name);
    let was_used_otherwise = |call: &&HandOff| old.names.contains(&call.name) && call.trust != Trust::NamedAsCheck;
    new.hand_offs.iter().filter(is_new).filter(|call| !was_used_otherwise(call)).any(takes_claim)
}

/// The assertions in `all` that are left when each of `others` has taken out one that reads the same.
fn without<'a>(all: &'a [Assertion], others: &[Assertion]) -> Vec<&'a Assertion> {
    let mut left: Vec<&Assertion> = all.iter().collect();
    for other in others {
        let is_same = |claim: &&Assertion| claim.digest == other.digest;
        if let Some(at) = left.iter().position(|claim| *claim == other).or_else(|| left.iter().position(is_same)) {
            left.remove(at);
        }
    }
    left
}
