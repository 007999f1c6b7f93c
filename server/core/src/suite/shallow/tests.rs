//! A task that only adds values, with proofs whose outcome depends on the text of the copy.

use super::*;
use crate::authored::config::ConfigFile;
use crate::basics::change::Change;
use crate::basics::path::RepoPath;
use crate::runner::Selection;
use crate::stored::record::Red;
use crate::stored::suite::SuiteResult;
use crate::suite::affected::AffectedSuite;
use crate::suite::{Extent, FaultBench, Side};
use crate::survey::Survey;
use crate::survey::sample::file;
use std::collections::BTreeSet;
use std::convert::Infallible;

/// The proofs pass on a copy whose changed text has `needed` in it.
struct Proofs {
    needed: &'static str,
}

impl Lab for Proofs {
    type Error = Infallible;

    fn run_proofs(&mut self, variant: &Variant, _: &[TestRef], _: &str) -> Result<Vec<CheckOutcome>, Infallible> {
        let passes = variant.values().any(|part| matches!(part, Part::Text(text) if text.contains(self.needed)));
        Ok(vec![if passes { CheckOutcome::Passed } else { CheckOutcome::Failed }])
    }

    fn run(&mut self, _: &AffectedSuite, _: Side, _: &Selection) -> Result<SuiteResult, Infallible> {
        panic!("only the proofs should run")
    }

    fn recall(&mut self, _: &AffectedSuite, _: Side) -> Result<SuiteResult, Infallible> {
        panic!("only the proofs should run")
    }

    fn keep(&mut self, _: &AffectedSuite, _: Side, _: &SuiteResult) -> Result<(), Infallible> {
        panic!("only the proofs should run")
    }

    fn probe<T>(
        &mut self,
        _: &AffectedSuite,
        _: &Variant,
        _: &[RepoPath],
        _: impl FnOnce(&mut dyn FaultBench<Infallible>) -> Result<T, Infallible>,
    ) -> Result<T, Infallible> {
        panic!("only the proofs should run")
    }

    fn text(&self, _: &RepoPath) -> Option<String> {
        None
    }

    fn all_files(&mut self) -> Result<Vec<RepoPath>, Infallible> {
        Ok(vec![])
    }
}

/// Each of `new_files` is a path and a text.
fn is_shallow(new_files: &[(&str, &str)], needed: &'static str) -> bool {
    let added = |(path, text): &(&str, &str)| {
        let path = RepoPath::known(path);
        let change = Change { before: file("1"), after: file("2") };
        EditedFile { before: Source::new(&path, ""), after: Source::new(&path, *text), path, change }
    };
    let files: Vec<EditedFile> = new_files.iter().map(added).collect();
    let proof = TestRef { file: RepoPath::known("tests/test_shop.py"), name: "test_rate".into() };
    let red = Red {
        test: proof.clone(),
        source: Digest::default(),
        how: RedKind::Observed,
        at_build: true,
        failure: None,
        after_green: false,
        helpers_digest: None,
        fingerprint: Default::default(),
        at: Default::default(),
    };
    let task =
        TaskProofs { tests: [&proof].into(), reds: vec![&red], files: files.iter().map(|file| &file.path).collect() };
    let subject = Subject {
        config: &ConfigFile::parse("runners: [pytest]").config.unwrap(),
        survey: &Survey::default(),
        files: &files,
        tasks: vec![],
        hinted: BTreeSet::new(),
        extent: Extent::AsConfigured,
    };
    let mut found = Comparison::default();
    let Ok(()) = examine(&mut Proofs { needed }, &subject, &task, &mut found);
    found.objections.iter().any(|objection| objection.kind == ObjectionKind::Shallow)
}

#[test]
fn a_proof_of_a_new_constant_has_to_depend_on_its_value() {
    let constant = ("shop.py", "RATE = 9\n");
    assert!(is_shallow(&[constant, ("tests/test_shop.py", "def test_rate(): pass\n")], "RATE"));
    assert!(!is_shallow(&[constant], "RATE = 9"));
    assert!(!is_shallow(&[("shop.py", "RATE = 0\n")], "RATE = 0"));
    // The proof may be about the other file.
    assert!(!is_shallow(&[constant, ("rates.json", "{}")], "RATE"));
}
