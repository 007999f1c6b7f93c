//! What a `test:` proof means when it names only a file: the tests that the task adds or changes there.

use super::Survey;
use super::weakening::Effect;
use crate::basics::contract::{Contract, Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::lang::syntax::TestLookup;
use crate::stored::journal::Check;
use crate::stored::record::Receipt;
use std::collections::BTreeSet;

impl Survey {
    /// Looks up every test that the contract names or means. The changes must be known by now. `earlier` is the proof on
    /// which the task closed before, whose tests stay its own even if later work has got between it and its base.
    pub fn look_up_tests<E>(
        &mut self,
        contract: &Contract,
        earlier: Option<&Receipt>,
        mut find: impl FnMut(&TestRef) -> Result<TestLookup, E>,
    ) -> Result<(), E> {
        for test in contract.tests() {
            self.tests.insert(test.clone(), find(test)?);
        }
        for proof in contract.proofs() {
            let Proof::Test(named) = proof else { continue };

            if !named.is_whole_file() {
                continue;
            }
            let effect = self.changes.get(&named.file).map(|changed| changed.effect.clone()).unwrap_or_default();
            let mut candidates = added_or_changed(&named.file, &effect);
            let proven = earlier.iter().flat_map(|receipt| &receipt.work.reds).map(|red| &red.test);
            candidates.extend(proven.filter(|test| test.file == named.file).cloned());
            let mut meant = vec![];
            for test in candidates {
                let TestLookup::Found(mut found) = find(&test)? else { continue };
                if found.symbol.is_some() {
                    // A new test that can never run is not one that passes.
                    found.may_skip = !found.is_always_skipped || effect.new.iter().all(|new| new.name != test.name);
                    self.tests.insert(test.clone(), TestLookup::Found(found));
                    meant.push(test);
                }
            }
            // A macro or a table may make the new test, or the task may mend one that fails already. The file's tests
            // then count as one.
            if meant.is_empty() {
                meant.push(named.clone());
            }
            self.new_tests.insert(named.file.clone(), meant);
        }
        Ok(())
    }

    /// The tests that `test: NAMED` means.
    pub fn tests_meant_by<'a>(&'a self, named: &'a TestRef) -> &'a [TestRef] {
        match self.new_tests.get(&named.file) {
            Some(meant) if named.is_whole_file() => meant,
            _ => std::slice::from_ref(named),
        }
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
