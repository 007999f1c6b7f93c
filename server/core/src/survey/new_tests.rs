//! What a `test:` proof means when it names only a file: the tests that the task adds or changes there.

use super::Survey;
use super::weakening::Effect;
use crate::basics::contract::{Contract, Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::lang::syntax::TestLookup;
use crate::stored::journal::Check;
use std::collections::BTreeSet;

impl Survey {
    /// Looks up every test that the contract names or means. The changes must be known by now.
    pub fn look_up_tests<E>(
        &mut self,
        contract: &Contract,
        mut find: impl FnMut(&TestRef) -> Result<TestLookup, E>,
    ) -> Result<(), E> {
        for test in contract.tests() {
            self.tests.insert(test.clone(), find(test)?);
        }
        for proof in contract.proofs() {
            let Proof::Test(named) = proof else { continue };
            let Some(changed) = self.changes.get(&named.file).cloned() else { continue };
            if !named.is_whole_file() {
                continue;
            }
            let mut meant = vec![];
            for test in added_or_changed(&named.file, &changed.effect) {
                let lookup = find(&test)?;
                if lookup.found().is_some_and(|found| found.symbol.is_some()) {
                    self.tests.insert(test.clone(), lookup);
                    meant.push(test);
                }
            }
            // Syntax does not show a test that a macro or a table makes, so then the file's tests count as one.
            if meant.is_empty() {
                meant.push(named.clone());
            }
            self.new_tests.insert(named.file.clone(), meant);
        }
        Ok(())
    }

    /// The tests that `test: NAMED` means. There are none if it names a file that the task has not changed.
    pub fn tests_meant_by<'a>(&'a self, named: &'a TestRef) -> &'a [TestRef] {
        if !named.is_whole_file() {
            return std::slice::from_ref(named);
        }
        self.new_tests.get(&named.file).map_or(&[], Vec::as_slice)
    }

    /// What has to run for a proof.
    pub fn checks_of(&self, proof: &Proof) -> Vec<Check> {
        match proof {
            Proof::Test(named) => self.tests_meant_by(named).iter().cloned().map(Check::Test).collect(),
            _ => Vec::from_iter(Check::of(proof)),
        }
    }
}

fn added_or_changed(file: &RepoPath, effect: &Effect) -> BTreeSet<TestRef> {
    let edited = effect.edited.iter().map(|(_, new)| new);
    effect.new.iter().chain(edited).map(|facts| TestRef { file: file.clone(), name: facts.name.clone() }).collect()
}
