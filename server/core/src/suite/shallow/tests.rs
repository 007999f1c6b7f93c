//! A task that only adds values, with proofs whose outcome depends on the text of the copy.

use super::*;
use crate::authored::config::ConfigFile;
use crate::basics::path::RepoPath;
use crate::stored::record::Red;
use crate::suite::Extent;
use crate::suite::tests::{Script, edited};
use crate::survey::Survey;
use std::collections::BTreeSet;

/// Each of `new_files` is a path and a text.
fn is_shallow(new_files: &[(&str, &str)], needed: &'static str) -> bool {
    let files: Vec<EditedFile> = new_files.iter().map(|(path, text)| edited(path, "", text)).collect();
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
    let task = TaskProofs {
        tests: [&proof].into(),
        approved: [].into(),
        reds: vec![&red],
        files: files.iter().map(|file| &file.path).collect(),
    };
    let subject = Subject {
        config: &ConfigFile::parse("runners: [pytest]").config.unwrap(),
        survey: &Survey::default(),
        files: &files,
        tasks: vec![],
        hinted: BTreeSet::new(),
        extent: Extent::AsConfigured,
    };
    let mut found = Comparison::default();
    let Ok(()) = examine(&mut Script { needed_by_proofs: needed, ..Script::default() }, &subject, &task, &mut found);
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
