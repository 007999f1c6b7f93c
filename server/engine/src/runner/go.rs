//! `go test`, one package at a time. Its report names no files, so each test is first found in its own.

use super::{Bench, Test, TestRun};
use crate::disk;
use crate::process::Cancelled;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::Source;
use ambit_core::runner::go;
use ambit_core::runner::{Case, no_such_test};
use std::collections::BTreeMap;

pub fn run(bench: &Bench, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
    let mut runs = vec![];
    let mut packages: BTreeMap<RepoPath, Vec<(Test, String)>> = BTreeMap::new();
    for &test in tests {
        let Some(function) = test.found.symbol.as_ref().map(|symbol| symbol.name()) else {
            runs.push(TestRun::error(test, None, no_such_test(test.name, test.found).message));
            continue;
        };
        match namesake(bench, &test.name.file, &function) {
            Some(other) => runs.push(TestRun::error(
                test,
                None,
                format!("{other} has a test of the same name, and go does not say which ran."),
            )),
            None => packages.entry(test.name.file.parent().unwrap_or_default()).or_default().push((test, function)),
        }
    }
    for (package, tests) in packages {
        let (tests, functions): (Vec<Test>, Vec<String>) = tests.into_iter().unzip();
        let mut job = bench.job();
        // Each is an identifier, so none holds a character that a pattern would read.
        job.args = vec![
            "-json".into(),
            "-count=1".into(),
            format!("-run=^({})$", functions.join("|")),
            bench.argument(&package),
        ];
        let mut ran = job.run(bench.site.cancel)?;
        let report = go::parse(&ran.output);
        ran.output = go::printed(&ran.output);
        let is_case_of = |case: &Case, test: Test| go::is_case_of(case, &go::test_name(&test.found.path));
        runs.push(bench.judge(ran, &report, &[&bench.file(&package), &bench.dir()], &tests, is_case_of));
    }
    Ok(runs)
}

/// Another file of the same folder that has this function too.
fn namesake(bench: &Bench, file: &RepoPath, function: &str) -> Option<RepoPath> {
    let folder = file.parent()?;
    let siblings = disk::children(&bench.file(&folder)).into_iter().map(|(name, _)| folder.join(name.as_str()));
    siblings.filter(|other| other != file && other.as_str().ends_with("_test.go")).find(|other| {
        let text = disk::read_text(&bench.file(other)).filter(|text| text.contains(function));
        text.is_some_and(|text| Source::new(other, text).symbols().iter().any(|symbol| symbol.name() == function))
    })
}
