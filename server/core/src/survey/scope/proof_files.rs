//! The entries that a task's scope has for its proofs' sake, whether or not `files` lists them.

use super::{Reach, Scope};
use crate::authored::config::Config;
use crate::authored::scope_pattern::literal_pattern;
use crate::basics::contract::{Contract, Proof, TestRef};
use crate::lang::role::FileRole;
use std::collections::BTreeSet;

/// The usual name of the block that holds the tests in a file of code.
const INLINE_TESTS: &str = "tests";

/// An entry for each of these proofs whose test the contract's `files` leave closed.
pub fn entries_for_proofs<'a>(contract: &Contract, proofs: impl Iterator<Item = &'a Proof>) -> BTreeSet<String> {
    let listed = Scope::new(&contract.files, &Config::default());
    let mut entries = BTreeSet::new();
    for proof in proofs {
        let Some(test) = proof.test() else { continue };
        let is_among_code = FileRole::of(&test.file) == FileRole::Code;
        entries.insert(match listed.reach(&test.file) {
            Reach::Whole => continue,
            // Behaviour that must not change is no reason to open the code beside its test.
            Reach::Nothing if is_among_code && matches!(proof, Proof::Keeps(_)) => entry_for_test_alone(test),
            Reach::Symbols(_) if is_among_code || !test.is_whole_file() => entry_for_test_alone(test),
            Reach::Nothing | Reach::Symbols(_) => literal_pattern(&test.file),
        });
    }
    entries
}

fn entry_for_test_alone(test: &TestRef) -> String {
    let name = if test.is_whole_file() { INLINE_TESTS } else { test.name.split('[').next().unwrap_or_default() };
    format!("{}#{name}", test.file)
}
