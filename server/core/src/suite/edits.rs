//! What a task's changes are to the tests: which tests they alter, and whether they may switch any off.

use super::affected::{AffectedSuite, is_documentation};
use super::lab::Lab;
use super::runs::Runs;
use crate::basics::change::Change;
use crate::basics::contract::TestRef;

use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::lang::LANGUAGES;
use crate::lang::manifest::is_manifest;
use crate::lang::role::{FileRole, is_source};
use crate::lang::snapshots::owners_of_snapshot;
use crate::lang::syntax::{Source, Symbol, TestFacts, fills};
use crate::stored::suite::SuiteResult;
use std::collections::{BTreeMap, BTreeSet};

/// Vitest runs the tests in a file of code that has this.
const IN_SOURCE_TESTS: &str = "import.meta.vitest";

/// One of the task's changes. A side that is absent, or is not text, is empty.
pub struct EditedFile {
    pub path: RepoPath,
    pub change: Change,
    pub before: Source,
    pub after: Source,
    /// Whether it is known already to be a file of tests that has only gained some.
    pub only_adds_tests: bool,
}

pub(super) struct Edits<'a> {
    pub files: &'a [EditedFile],
    /// The changed files that have tests, or had.
    pub tests: BTreeMap<&'a RepoPath, EditedTests<'a>>,
    /// The changed helpers, data and snapshots that older tests may read.
    pub support: Vec<&'a EditedFile>,
}

pub(super) struct EditedTests<'a> {
    pub file: &'a EditedFile,
    /// Whether the file has code too.
    pub is_inline: bool,
    /// Whether the older tests may now check something else.
    pub is_altered: bool,
}

impl EditedFile {
    pub(super) fn role(&self) -> FileRole {
        FileRole::of_change(&self.path, &self.before, &self.after)
    }
}

impl<'a> Edits<'a> {
    /// `now` is a run with the change. A file that has tests in it is a file of tests, whatever its path suggests.
    pub fn of(files: &'a [EditedFile], now: &SuiteResult) -> Self {
        let mut edits = Self { files, tests: BTreeMap::new(), support: vec![] };
        for file in files {
            if let Some(tests) = EditedTests::of(file, now) {
                edits.tests.insert(&file.path, tests);
            } else if file.role() == FileRole::TestSupport
                && (file.change.before.is_some() || is_loaded_unasked(&file.path))
            {
                edits.support.push(file);
            }
        }
        edits
    }

    pub fn files_with_changed_tests(&self, suite: &AffectedSuite) -> BTreeSet<RepoPath> {
        let mut files: BTreeSet<RepoPath> = self.tests.keys().copied().cloned().collect();
        files.extend(self.support.iter().flat_map(|file| owners_of_snapshot(&file.path)));
        files.retain(|file| suite.holds(file));
        files
    }

    /// Whether only a run of the whole suite on the base can say which tests ran there.
    pub fn may_switch_off_tests<L: Lab>(&self, runs: &Runs<L>) -> bool {
        let is_silent = |tests: &EditedTests| {
            let path = &tests.file.path;
            tests.is_altered
                && !tests.new_tests().is_empty()
                && runs.suite.holds(path)
                && runs.now.in_file(path).next().is_none()
        };
        self.changes_settings_of(runs.suite) || self.tests.values().any(is_silent)
    }

    pub fn changes_settings_of(&self, suite: &AffectedSuite) -> bool {
        self.files.iter().any(|file| {
            let EditedFile { path, before, after, .. } = file;
            let is_near =
                path.is_within(suite.dir.as_str()) || suite.dir.is_within(path.parent().unwrap_or_default().as_str());
            let decides = || suite.runner.kind.runner().decides_what_runs(path, before.text(), after.text());
            is_near && !is_documentation(path) && (decides() || (is_manifest(path) && !changes_only_versions(file)))
        })
    }

    pub fn has_changed_helpers(&self) -> bool {
        self.support.iter().any(|file| is_source(&file.path))
    }

    /// The test's code as the base has it, if its file has changed and spells it out.
    pub fn old_facts(&self, case: &TestRef) -> Option<&TestFacts> {
        facts_of(self.tests.get(&case.file)?.old_tests(), case)
    }

    /// The test that a case was of, as the base spells it.
    pub fn old_test_of(&self, case: &TestRef) -> TestRef {
        TestRef { file: case.file.clone(), name: self.old_facts(case).map_or(&case.name, |old| &old.name).clone() }
    }

    /// The names of the functions, types and files of code that the task took away.
    pub fn removed_names(&self) -> BTreeSet<String> {
        let names = |source: &Source| -> Vec<String> {
            let test_items = source.test_items();
            let is_for_tests = |symbol: &&Symbol| test_items.iter().any(|item| item == symbol || item.holds(symbol));
            let symbols = source.symbols().iter().filter(|symbol| !is_for_tests(symbol));
            symbols.filter_map(|symbol| symbol.path.last().cloned()).collect()
        };
        let mut removed = BTreeSet::new();
        for file in self.files.iter().filter(|file| file.role() == FileRole::Code) {
            let kept = names(&file.after);
            removed.extend(names(&file.before).into_iter().filter(|name| !kept.contains(name)));
            if file.change.after.is_none() {
                removed.insert(file.path.stem().to_owned());
            }
        }
        removed
    }

    /// What an acceptance of something about this test is bound to: its code as it now is, and the changed support.
    pub fn digest_of(&self, test: &TestRef) -> Digest {
        let own = self.tests.get(&test.file).map(|tests| match tests.successor(&test.name) {
            Some(new) => Digest::of(&new.source),
            None if facts_of(tests.old_tests(), test).is_none() => {
                Digest::of(&tests.test_side(&tests.file.after).text())
            }
            None => Digest::default(),
        });
        let support: Vec<_> = self.support.iter().map(|file| (&file.path, &file.change.after)).collect();
        Digest::of(&(own, support))
    }

    /// The line of a test as it now is, or the nearest to where it was.
    pub fn line_of<L: Lab>(&self, runs: &Runs<L>, test: &TestRef) -> u32 {
        let source = runs.source_now(&test.file);
        if let Some(symbol) = source.find_test(test).found().and_then(|found| found.symbol.as_ref()) {
            return symbol.line;
        }
        // A macro or a base class may make a test that the file only names.
        let own_name = test.name.rsplit("::").next().unwrap_or_default();
        let mention = source.text().lines().position(|line| words_in(line).any(|word| word == own_name));
        self.old_facts(test)
            .map(|old| old.line)
            .or(mention.map(|at| at as u32 + 1))
            .unwrap_or(1)
            .min(source.text().lines().count().max(1) as u32)
    }

    /// The tests of the changed files that run with the change.
    pub fn running<L: Lab>(&self, runs: &Runs<L>) -> Vec<&TestFacts> {
        let mut running = vec![];
        for (path, tests) in &self.tests {
            running.extend(tests.new_tests().iter().filter(|new| runs.runs_now(path, &new.name)));
        }
        running
    }
}

impl<'a> EditedTests<'a> {
    fn of(file: &'a EditedFile, now: &SuiteResult) -> Option<Self> {
        if file.only_adds_tests {
            return Some(Self { file, is_inline: false, is_altered: false });
        }
        let EditedFile { path, before, after, change, .. } = file;
        let may_be_inline = before.language().is_some_and(|language| language.inline_tests.is_some());
        let is_collected =
            now.in_file(path).any(|(_, result)| !result.is_example) && !after.text().contains(IN_SOURCE_TESTS);
        let holds_only_tests = if may_be_inline { before.is_all_tests() } else { is_collected };
        let is_test_file = file.role() == FileRole::Tests || holds_only_tests;
        if !is_test_file && !may_be_inline {
            return None;
        }
        let mut tests = Self { file, is_inline: !is_test_file, is_altered: false };
        let old_side = tests.test_side(before);
        let new_side = tests.test_side(after);
        if tests.is_inline && old_side.text().is_empty() && new_side.text().is_empty() {
            return None;
        }
        let had_tests = change.before.is_some() && (is_test_file || !old_side.text().is_empty());
        tests.is_altered = had_tests && !new_side.only_adds_tests_to(&old_side);
        Some(tests)
    }

    pub fn old_tests(&self) -> &'a [TestFacts] {
        self.file.before.test_facts()
    }

    pub fn new_tests(&self) -> &'a [TestFacts] {
        self.file.after.test_facts()
    }

    pub fn successor(&self, name: &str) -> Option<&TestFacts> {
        self.new_tests().iter().rfind(|new| new.name == name)
    }

    pub fn has_same_helpers(&self) -> bool {
        self.test_side(&self.file.after).has_helpers_of(&self.test_side(&self.file.before))
    }

    pub fn only_extends_helpers(&self) -> bool {
        self.test_side(&self.file.after).only_extends_helpers_of(&self.test_side(&self.file.before))
    }

    /// One side of the file, with none of its code.
    pub fn test_side(&self, source: &Source) -> Source {
        if self.is_inline { Source::new(&self.file.path, source.test_side()) } else { source.revised(source.text()) }
    }
}

/// Whether a case that a runner reported is of the test that its file spells as `name`.
pub(super) fn is_case_of(case: &TestRef, name: &str) -> bool {
    let is_template = name.contains(['%', '$']);
    case.name == name || case.holders().any(|holder| holder.name == name) || (is_template && fills(name, &case.name))
}

pub(super) fn facts_of<'f>(all: &'f [TestFacts], case: &TestRef) -> Option<&'f TestFacts> {
    all.iter().rfind(|facts| facts.name == case.name).or_else(|| {
        all.iter().filter(|facts| is_case_of(case, &facts.name)).max_by_key(|facts| spelt_length(&facts.name))
    })
}

/// How much of a test's name is outside its `${…}` placeholders. The more, the surer it is that a case is of that test.
fn spelt_length(name: &str) -> usize {
    name.split("${").map(|piece| piece.split_once('}').map_or(piece, |(_, after)| after).len()).sum()
}

/// Whether a test is an earlier one, or has all of its assertions and values.
pub(super) fn keeps_all_of(new: &TestFacts, old: &TestFacts) -> bool {
    let has_assertions =
        !old.assertions.is_empty() && old.assertions.iter().all(|assertion| new.assertions.contains(assertion));
    new.source == old.source || (has_assertions && old.literals.is_subset(&new.literals))
}

pub(super) fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// How a message names a test.
pub(super) fn in_words(test: &TestRef) -> String {
    if test.is_whole_file() { format!("The tests in {}", test.file) } else { format!("The test `{}`", test.name) }
}

/// Whether a runner loads this helper for tests that do not import it.
fn is_loaded_unasked(path: &RepoPath) -> bool {
    let is_hook = LANGUAGES.iter().any(|language| language.test_files.support_stems.contains(&path.stem()));
    is_source(path) && (is_hook || path.folders().any(|folder| folder.name() == "__mocks__"))
}

/// Whether each changed line of a manifest is the same but for its numbers.
fn changes_only_versions(file: &EditedFile) -> bool {
    let without_numbers = |source: &Source| source.text().replace(|c: char| c.is_ascii_digit() || c == '.', "");
    without_numbers(&file.before) == without_numbers(&file.after)
}
