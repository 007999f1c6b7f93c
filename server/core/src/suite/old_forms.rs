//! Runs the tests as the base has them, with its helpers, data and snapshots, on the code as it now is.

use super::edits::{EditedFile, EditedTests, Edits, keeps_all_of};
use super::lab::{Lab, Side, Variant};
use super::runs::Runs;
use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::lang::role::{FileRole, is_source};
use crate::lang::snapshots::owners_of_snapshot;
use crate::lang::syntax::{Source, TestFacts};
use crate::proof::replay::Part;
use crate::runner::Selection;
use crate::stored::suite::{Breakdown, Failure, SuiteResult};
use std::collections::{BTreeMap, BTreeSet};

/// A compiler reports only some of its errors at a time. In the last round, every file that still fails is given up.
const MOST_ROUNDS: usize = 4;

#[derive(Default)]
pub(super) struct OldForms {
    /// The copy in which `result` was seen.
    pub variant: Variant,
    pub result: SuiteResult,
    /// The tests that do not build or load with the new code, each named as its file spells it.
    pub unbuilt: BTreeMap<TestRef, Failure>,
    /// What kept them all from giving a result.
    pub breakdown: Option<Breakdown>,
}

impl OldForms {
    pub fn run<L: Lab>(runs: &mut Runs<L>, edits: &Edits) -> Result<Self, L::Error> {
        let mut forms = Self { variant: variant_of(edits), ..Self::default() };
        let mut selection = selection_of(runs, edits);
        let running = edits.running(runs);
        for round in 1..=MOST_ROUNDS + 1 {
            if selection.is_empty() {
                return Ok(Self { result: SuiteResult::default(), breakdown: None, ..forms });
            }
            forms.result = runs.run(Side::Variant(&forms.variant), &selection)?;
            forms.breakdown = forms.result.breakdown.clone();
            let stopped = forms.stopped_files(edits);
            if stopped.is_empty() || round > MOST_ROUNDS {
                break;
            }
            for (path, failure) in stopped {
                let tests = &edits.tests[&path];
                if round == MOST_ROUNDS || !forms.take_out_faulty_tests(tests, &failure) {
                    forms.give_up(tests, &running, failure);
                    if let Selection::Only(wanted) = &mut selection {
                        wanted.remove(&TestRef::all_in(&path));
                    }
                }
            }
        }
        Ok(forms)
    }

    /// The text of a file in the variant, unless that is as the work tree has it.
    pub fn text_of(&self, edits: &Edits, path: &RepoPath) -> Option<String> {
        match self.variant.get(path)? {
            Part::Text(text) => Some(text.clone()),
            Part::Before => {
                edits.files.iter().find(|file| file.path == *path).map(|file| file.before.text().to_owned())
            }
            Part::After => None,
        }
    }

    /// The restored files that did not build or load. Where the errors are in some of them, it is just those.
    fn stopped_files(&self, edits: &Edits) -> BTreeMap<RepoPath, Failure> {
        let mut stopped = BTreeMap::new();
        for (path, tests) in &edits.tests {
            let failure = match &self.breakdown {
                Some(Breakdown::Unbuilt(failure)) => Some(failure),
                _ => self.result.failure(&TestRef::all_in(path)),
            };
            if let Some(failure) = failure
                && tests.is_altered
                && self.variant.contains_key(*path)
            {
                stopped.insert((*path).clone(), failure.clone());
            }
        }
        let with_errors: BTreeSet<RepoPath> =
            stopped.values().flat_map(|failure| &failure.places).map(|(path, _)| path.clone()).collect();
        if stopped.keys().any(|path| with_errors.contains(path)) {
            stopped.retain(|path, _| with_errors.contains(path));
        }
        stopped
    }

    /// If every error in the file is inside a test, those tests give way to their new forms, so that the rest can run.
    fn take_out_faulty_tests(&mut self, tests: &EditedTests, failure: &Failure) -> bool {
        let path = &tests.file.path;
        let source = match &self.variant[path] {
            Part::Text(text) => Source::new(path, text.as_str()),
            Part::Before | Part::After => Source::new(path, tests.file.before.text()),
        };
        let lines: Vec<u32> = failure.places.iter().filter(|(file, _)| file == path).map(|(_, line)| *line).collect();
        let mut faulty = source.test_facts().to_vec();
        faulty.retain(|test| lines.iter().any(|line| source.lines_of(&test.bytes).contains(*line)));
        let is_in_a_test = |line: &u32| faulty.iter().any(|test| source.lines_of(&test.bytes).contains(*line));
        let is_second_try = faulty
            .iter()
            .any(|test| self.unbuilt.contains_key(&TestRef { file: path.clone(), name: test.name.clone() }));
        if faulty.is_empty() || is_second_try || !lines.iter().all(is_in_a_test) {
            return false;
        }
        let mut text = source.text().to_owned();
        for test in faulty.iter().rev() {
            let new_form = tests.successor(&test.name).map_or("", |new| tests.file.after.slice(&new.bytes));
            text.replace_range(test.bytes.clone(), new_form);
            self.unbuilt.insert(TestRef { file: path.clone(), name: test.name.clone() }, failure.clone());
        }
        self.variant.insert(path.clone(), Part::Text(text));
        true
    }

    /// No run can tell this file's tests apart. Those that run on with all their assertions are taken to be sound.
    fn give_up(&mut self, tests: &EditedTests, running: &[&TestFacts], failure: Failure) {
        let path = &tests.file.path;
        self.variant.remove(path);
        let first_cause = self.unbuilt.iter().find(|(test, _)| test.file == *path).map(|(_, failure)| failure.clone());
        let failure = first_cause.unwrap_or(failure);
        let lives_on = |old: &TestFacts| running.iter().any(|new| keeps_all_of(new, old));
        let mut blamed: Vec<TestRef> = tests
            .old_tests()
            .iter()
            .filter(|old| !lives_on(old))
            .map(|old| TestRef { file: path.clone(), name: old.name.clone() })
            .collect();
        if blamed.is_empty() && tests.file.change.after.is_some() && !tests.has_same_helpers() {
            blamed.push(TestRef::all_in(path));
        }
        for test in blamed {
            self.unbuilt.entry(test).or_insert_with(|| failure.clone());
        }
    }
}

fn variant_of(edits: &Edits) -> Variant {
    let mut variant: Variant = edits.support.iter().map(|file| (file.path.clone(), Part::Before)).collect();
    for (path, tests) in &edits.tests {
        let file = tests.file;
        if !tests.is_inline {
            variant.insert((*path).clone(), Part::Before);
        } else if tests.is_altered && file.change.after.is_some() {
            variant.insert((*path).clone(), Part::Text(file.before.tests_on(&file.after)));
        }
    }
    let new_data = new_data_to_take_out(edits, &variant);
    variant.extend(new_data.into_iter().map(|path| (path.clone(), Part::Before)));
    variant
}

/// An earlier test may read all of a folder, and can't be held to data that came with its later form. A file stays if
/// new code in the copy names it or its folder, since that code may not build without it.
fn new_data_to_take_out<'a>(edits: &Edits<'a>, variant: &Variant) -> Vec<&'a RepoPath> {
    let mut code: Vec<&EditedFile> = edits.files.iter().filter(|file| is_source(&file.path)).collect();
    code.retain(|file| !matches!(variant.get(&file.path), Some(Part::Before)));
    let is_named = |path: &RepoPath| {
        path.and_folders().take(2).any(|part| code.iter().any(|file| file.after.text().contains(part.name())))
    };
    let new = edits.files.iter().filter(|file| file.change.before.is_none() && !is_source(&file.path));
    new.filter(|file| file.role() == FileRole::TestSupport && !is_named(&file.path)).map(|file| &file.path).collect()
}

/// The files whose tests may check something else than they did. A changed helper may be read by any test.
fn selection_of<L: Lab>(runs: &Runs<L>, edits: &Edits) -> Selection {
    let suite = runs.suite;
    let mut files = BTreeSet::new();
    for (path, tests) in edits.tests.iter().filter(|(path, tests)| tests.is_altered && suite.holds(path)) {
        // A runner that is given a file runs it even if the suite leaves it out.
        let is_in_suite = runs.now.in_file(path).chain(runs.base.in_file(path)).next().is_some();
        if is_in_suite || tests.new_tests().is_empty() {
            files.insert((*path).clone());
        }
        let is_helper = tests.old_tests().is_empty() && tests.file.before.is_parsed_whole() && !is_in_suite;
        if is_helper {
            return suite.selection.clone();
        }
    }
    for file in &edits.support {
        let owners = owners_of_snapshot(&file.path);
        let is_near = file.path.is_within(suite.dir.as_str()) && suite.selection.has_any_in(&file.path);
        let known: Vec<RepoPath> = owners
            .into_iter()
            .filter(|owner| runs.now.in_file(owner).next().is_some() || files.contains(owner))
            .collect();
        if known.is_empty() && is_near {
            return suite.selection.clone();
        }
        files.extend(known);
    }
    Selection::files(&files)
}
