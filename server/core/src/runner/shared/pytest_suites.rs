//! Selects the tests of a suite for pytest, and finds the file of each one that ran.

use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::lang::role::FileRole;
use crate::runner::{Case, Origin, Report, Setup};
use std::collections::{BTreeSet, HashMap};

/// The node ids of those of the tests that this checkout may have. A case stands for all of its test's.
pub fn node_ids(setup: &Setup, tests: &BTreeSet<TestRef>) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for file in setup.existing_files(tests) {
        let path = setup.argument(file);
        if tests.contains(&TestRef::all_in(file)) {
            ids.insert(path);
            continue;
        }
        for test in tests.iter().filter(|test| test.file == *file) {
            ids.insert(format!("{path}::{}", test.name.split('[').next().unwrap_or_default()));
        }
    }
    ids
}

pub fn origins(setup: &Setup, report: &Report) -> Vec<Origin> {
    let mut modules: HashMap<&str, Option<(RepoPath, Vec<&str>)>> = HashMap::new();
    let mut origins = vec![];
    for Case { suite, name, .. } in &report.cases {
        // A module that skips itself is written as one case, named after the module.
        if suite.is_empty()
            && let Some((file, _)) = module_of(setup, name)
        {
            origins.push(Origin { test: TestRef::all_in(&file), is_example: false });
            continue;
        }
        origins.push(match modules.entry(suite).or_insert_with(|| module_of(setup, suite)) {
            Some((file, classes)) => {
                // A doctest is named by its module or its file, and no function's name has a dot.
                let function = name.split('[').next().unwrap_or_default();
                let is_example =
                    function.contains('.') || (function == file.stem() && FileRole::of(file) == FileRole::Code);
                let path: Vec<&str> = classes.iter().copied().chain([name.as_str()]).collect();
                Origin { is_example, ..Origin::of(file.clone(), path.join("::")) }
            }
            None => Origin::unplaced(suite, name),
        });
    }
    origins
}

/// Parts a dotted name into its file and the classes in it. The name starts from the folder of pytest's settings.
pub fn module_of<'a>(setup: &Setup, dotted: &'a str) -> Option<(RepoPath, Vec<&'a str>)> {
    let parts: Vec<&str> = dotted.split('.').collect();
    let below = setup.disk.children(setup.dir).into_iter().filter(|child| matches!(child.name(), "test" | "tests"));
    setup.dir.and_folders().chain(below).find_map(|root| module_in(setup, &root, &parts))
}

/// The name of a folder or a file may have dots of its own.
fn module_in<'a>(setup: &Setup, folder: &RepoPath, parts: &[&'a str]) -> Option<(RepoPath, Vec<&'a str>)> {
    for length in 1..=parts.len() {
        let name = parts[..length].join(".");
        let rest = &parts[length..];
        if name.is_empty() {
            continue;
        }
        let path = folder.join(&name);
        if let Some(file) =
            [folder.join(&format!("{name}.py")), path.clone()].into_iter().find(|file| setup.is_file(file))
        {
            return Some((file, rest.to_vec()));
        }
        if setup.disk.exists(&setup.disk.absolute(&path))
            && let Some(found) = module_in(setup, &path, rest)
        {
            return Some(found);
        }
    }
    None
}
