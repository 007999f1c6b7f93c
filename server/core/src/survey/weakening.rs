//! Finds the tests that a task deleted, skipped, stripped of assertions or made to run alone.

use super::lost_assertions::{Elsewhere, Gain, weakening};
use super::scope::Sides;
use crate::basics::change::Change;
use crate::basics::contract::TestRef;
use crate::basics::diff;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::lang::language::Language;
use crate::lang::manifest::changes_dependencies;
use crate::lang::role::is_paperwork;
use crate::lang::role::{FileRole, may_be_product_or_tests};
use crate::lang::syntax::{Grammar, TestFacts, Touched};
use crate::lang::unparsed::{ASSERTION_MARKS, SKIP_MARKS, TEST_MARKS};
use crate::lang::vocabulary::occurrences;
use crate::stored::record::{Ruling, Waiver};
use serde::{Deserialize, Serialize};

const DELETED: &str = "were deleted";
pub(super) const RUNS_ALONE: &str = "is marked to run alone, which skips the other tests";
const UNPARSED: &str = "may be weakened: Ambit can't parse the file, so it can't tell";
const UNREADABLE: &str = "may be weakened: Ambit can't read the file as text";

/// What one file's change did to code and to tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// The first changed line, when more than tests changed.
    pub code_line: Option<u32>,
    /// The tests that the file has lost. One may have been renamed, or moved into another file.
    pub(crate) gone: Vec<TestFacts>,
    pub(crate) new: Vec<TestFacts>,
    /// These go by this file alone. What an edited test has lost may be in another.
    pub(crate) weakened: Vec<Weakening>,
    /// The old and the new form of each test that kept its name and changed.
    pub(crate) edited: Vec<(TestFacts, TestFacts)>,
    /// What the new and the edited tests have that they did not have before.
    pub(crate) gains: Vec<Gain>,
    /// The `body` and the number of skips of each test that is new or edited, or may be the twin of one that is gone.
    pub(crate) bodies: Vec<(Digest, usize)>,
    /// The names of the file's test helpers that assert something.
    pub(crate) asserting_helpers: Vec<String>,
    /// Whether the file is a manifest or a lock file, and may now give other packages.
    pub(crate) changes_dependencies: bool,
    /// Whether the file is one of tests, and is known to have only gained some. A close then need not parse it again.
    pub only_adds_tests: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weakening {
    pub test: TestRef,
    pub line: u32,
    /// These words follow the test's name in a message.
    pub how: String,
    /// A digest of the test as it now is. An acceptance holds for just that.
    pub source: Digest,
}

/// Whether a person has accepted that a test is weakened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Acceptance {
    None,
    /// They accepted a weakening of this test, which has changed since.
    InAnotherForm,
    AsItIs,
}

impl Effect {
    /// Whether a change to this file can have any effect that needs its text to be seen.
    pub fn needs_text(path: &RepoPath) -> bool {
        FileRole::of(path) == FileRole::Tests
            || may_be_product_or_tests(path)
            || Grammar::of(path).is_some_and(|grammar| grammar.language().inline_tests.is_some())
    }

    pub fn of(path: &RepoPath, change: &Change, sides: Option<&Sides>) -> Self {
        let role = sides.map_or(FileRole::of(path), |sides| FileRole::of_change(path, sides.before, sides.after));
        let mut effect = Self::default();
        if role == FileRole::Manifest {
            effect.changes_dependencies =
                sides.is_none_or(|sides| changes_dependencies(path, sides.before.text(), sides.after.text()));
        }
        if let (FileRole::Tests | FileRole::TestSupport, Some(sides)) = (role, sides) {
            effect.asserting_helpers = sides.after.asserting_helpers();
        }
        if matches!(role, FileRole::Code | FileRole::Manifest) && !is_paperwork(path) {
            effect.code_line = first_line_of_changed_code(sides);
        }
        if role != FileRole::Tests && !sides.is_some_and(may_have_inline_tests) {
            return effect;
        }
        let Some(sides) = sides else {
            effect.note_unread_tests(path, change);
            return effect;
        };
        let Some(language) = sides.after.language() else {
            effect.compare_marks(path, change, sides);
            return effect;
        };
        effect.compare_tests(path, sides);
        let may_only_add = role == FileRole::Tests && effect.gone.is_empty() && effect.edited.is_empty();
        effect.only_adds_tests = may_only_add && !sides.is_being_typed && sides.after.only_adds_tests_to(sides.before);
        if effect.weakened.is_empty() {
            effect.note_disarmed_test_makers(path, sides);
        }
        if effect.weakened.is_empty() && may_hide_a_weakening(language, role, sides) {
            let source = Digest::of(&sides.after.text());
            effect.weakened.push(Weakening::of_file(path, first_changed_line(sides), UNPARSED, source));
        }
        effect
    }

    fn note_unread_tests(&mut self, path: &RepoPath, change: &Change) {
        let was_a_file = change.before.as_ref().is_some_and(|entry| entry.mode.is_regular());
        if was_a_file && !change.keeps_content() {
            let how = if change.after.is_none() { DELETED } else { UNREADABLE };
            self.weakened.push(Weakening::of_file(path, 1, how, Digest::of(&change.after)));
        }
    }

    /// With no grammar, all that can be compared is how many marks the file has.
    fn compare_marks(&mut self, path: &RepoPath, change: &Change, sides: &Sides) {
        if change.before.is_none() {
            return;
        }
        let old = MarkCounts::of(sides.before.text());
        let new = MarkCounts::of(sides.after.text());
        let how = if change.after.is_none() {
            DELETED
        } else if new.tests < old.tests {
            "are fewer"
        } else if new.skips > old.skips {
            "have a new skip"
        } else if new.assertions < old.assertions {
            "have fewer assertions"
        } else {
            return;
        };
        let source = Digest::of(&[new.tests, new.skips, new.assertions]);
        self.weakened.push(Weakening::of_file(path, first_changed_line(sides), how, source));
    }

    fn compare_tests(&mut self, path: &RepoPath, sides: &Sides) {
        // Half-typed code hides tests from the parser that are still there.
        if sides.is_being_typed && !sides.after.is_parsed_whole() && sides.before.is_parsed_whole() {
            return;
        }
        let [touched_before, touched_after] = Touched::on_each_side(sides.before, sides.after);
        let before = sides.before.facts_of_tests(|test| touched_before.has(test));
        let after = sides.after.facts_of_tests(|test| touched_after.has(test));
        let mut unmatched: Vec<&TestFacts> = after.iter().collect();
        for old in &before {
            if is_renamed(old, &before, &after) {
                self.gone.push(old.clone());
            } else if let Some(new) = take_successor(old, &mut unmatched) {
                if old.source != new.source || old.assertions != new.assertions || has_other_marks_or_cases(old, new) {
                    self.gains.push(Gain::of_edit(old, new));
                    self.edited.push((old.clone(), new.clone()));
                }
            } else if is_hidden_by_syntax_error(old, &after, sides) {
                self.note_hidden(path, sides, old);
            } else if !old.never_runs {
                self.gone.push(TestFacts { line: nearest_line_left(old, sides), ..old.clone() });
            }
        }
        for new in unmatched {
            if new.is_only {
                self.weakened.push(Weakening::of(path, new, RUNS_ALONE.into()));
            }
            self.gains.push(Gain::of_new(new));
            self.new.push(new.clone());
        }
        let twins = sides.after.facts_of_tests(|test| {
            !touched_after.has(test) && self.gone.iter().any(|old| may_be_twins(old, sides.after.slice(&test.bytes)))
        });
        self.bodies = after.iter().chain(&twins).map(|test| (test.body.clone(), test.skips)).collect();
        if !self.gone.is_empty() {
            self.note_generated_tests(sides);
        }
        let elsewhere = Elsewhere { gains: self.gains.iter().collect(), asserting_helpers: vec![] };
        let mut found = vec![];
        for (old, new) in &self.edited {
            found.extend(weakening(old, new, &elsewhere).and_then(|how| as_read(path, sides, old, new, how)));
        }
        self.weakened.extend(found);
    }

    fn note_generated_tests(&mut self, sides: &Sides) {
        let before = sides.before.generated_test_facts();
        for new in sides.after.generated_test_facts() {
            if before.iter().all(|old| old.terms != new.terms) {
                self.gains.push(Gain::of_new(&new));
            }
        }
    }

    /// The tests that a macro or a function defines have no code of their own to compare.
    fn note_disarmed_test_makers(&mut self, path: &RepoPath, sides: &Sides) {
        if !sides.after.is_parsed_whole() {
            return;
        }
        for maker in sides.after.idle_test_makers() {
            let name = maker.own_name();
            if sides.before.asserting_helpers().iter().any(|helper| helper == name) {
                let how = format!("come from `{name}`, which no longer asserts anything");
                let source = sides.after.digest_without_name(maker);
                self.weakened.push(Weakening::of_file(path, maker.line, &how, source));
            }
        }
    }

    fn note_hidden(&mut self, path: &RepoPath, sides: &Sides, old: &TestFacts) {
        if has_same_text(old, sides) {
            return;
        }
        let line = nearest_line_left(old, sides);
        let source = Digest::of(&sides.after.text());
        self.weakened.push(Weakening { line, source, ..Weakening::of(path, old, UNPARSED.into()) });
    }
}

impl Weakening {
    pub fn acceptance<'a>(&self, rulings: impl IntoIterator<Item = &'a Ruling>) -> Acceptance {
        let mut acceptance = Acceptance::None;
        for ruling in rulings {
            let Waiver::Weakened { test, how, source } = &ruling.waiver else { continue };
            if *test != self.test {
                continue;
            }
            if *how == self.how && *source == self.source {
                return Acceptance::AsItIs;
            }
            acceptance = Acceptance::InAnotherForm;
        }
        acceptance
    }

    pub(crate) fn of(path: &RepoPath, facts: &TestFacts, how: String) -> Self {
        Self {
            test: TestRef { file: path.clone(), name: facts.name.clone() },
            line: facts.line,
            how,
            source: facts.source.clone(),
        }
    }

    fn of_file(path: &RepoPath, line: u32, how: &str, source: Digest) -> Self {
        Self { test: TestRef::all_in(path), line, how: how.to_owned(), source }
    }
}

/// If the grammar finds an error in the test, then `how` may come from a misreading.
fn as_read(path: &RepoPath, sides: &Sides, old: &TestFacts, new: &TestFacts, how: String) -> Option<Weakening> {
    let test_lines = sides.after.lines_of(&new.bytes);
    if !sides.after.unparsed_lines().iter().any(|lines| lines.overlaps(test_lines)) {
        return Some(Weakening::of(path, new, how));
    }
    if has_same_text(old, sides) { None } else { Some(Weakening::of(path, new, UNPARSED.into())) }
}

/// Whether some code has all the values of a test, and all its names but its own.
fn may_be_twins(test: &TestFacts, code: &str) -> bool {
    let mut terms = test.literals.iter().chain(test.names.iter().filter(|name| !test.name.ends_with(name.as_str())));
    terms.all(|term| code.contains(term.as_str()))
}

/// These may change outside a test's own code.
fn has_other_marks_or_cases(old: &TestFacts, new: &TestFacts) -> bool {
    old.skips != new.skips || old.is_only != new.is_only || old.terms != new.terms
}

struct MarkCounts {
    tests: usize,
    skips: usize,
    assertions: usize,
}

impl MarkCounts {
    fn of(text: &str) -> Self {
        Self {
            tests: occurrences(text, TEST_MARKS),
            skips: occurrences(text, SKIP_MARKS),
            assertions: occurrences(text, ASSERTION_MARKS),
        }
    }
}

/// This is `None` if only the tests in a file of code have changed.
fn first_line_of_changed_code(sides: Option<&Sides>) -> Option<u32> {
    let Some(sides) = sides else { return Some(1) };
    if may_have_inline_tests(sides)
        && (sides.after.is_all_tests() || sides.before.code_digest() == sides.after.code_digest())
    {
        return None;
    }
    Some(first_changed_line(sides))
}

fn first_changed_line(sides: &Sides) -> u32 {
    let before = diff::lines(sides.before.text());
    let after = diff::lines(sides.after.text());
    diff::hunks(&before, &after).first().map_or(1, |hunk| hunk.lines(after.len()).first)
}

fn may_have_inline_tests(sides: &Sides) -> bool {
    let Some(inline) = sides.after.language().and_then(|language| language.inline_tests.as_ref()) else { return false };
    sides.before.text().contains(inline.hint) || sides.after.text().contains(inline.hint)
}

/// Whether a test's code now goes by a new name, while another test has taken its old one.
fn is_renamed(old: &TestFacts, before: &[TestFacts], after: &[TestFacts]) -> bool {
    let has_new_name = |new: &TestFacts| before.iter().all(|earlier| earlier.name != new.name);
    after.iter().any(|new| new.name == old.name && new.body != old.body)
        && after.iter().any(|new| new.body == old.body && has_new_name(new))
}

/// Takes out the test that has the name of `old`. Of several, one with the same code is preferred.
fn take_successor<'a>(old: &TestFacts, unmatched: &mut Vec<&'a TestFacts>) -> Option<&'a TestFacts> {
    let unchanged = unmatched.iter().position(|new| new.name == old.name && new.source == old.source);
    let at = unchanged.or_else(|| unmatched.iter().position(|new| new.name == old.name))?;
    Some(unmatched.remove(at))
}

fn is_hidden_by_syntax_error(old: &TestFacts, after: &[TestFacts], sides: &Sides) -> bool {
    let own_name = old.name.rsplit("::").next().unwrap_or_default();
    !sides.after.is_parsed_whole()
        && sides.after.text().contains(own_name)
        && !after.iter().any(|new| new.body == old.body || new.source == old.source)
}

fn has_same_text(old: &TestFacts, sides: &Sides) -> bool {
    sides.after.text().contains(sides.before.slice(&old.bytes))
}

/// The line that a test was on, or the file's last line if it is now shorter than that.
fn nearest_line_left(old: &TestFacts, sides: &Sides) -> u32 {
    old.line.min(sides.after.text().lines().count().max(1) as u32)
}

/// In a file that does not parse, some tests can't be compared, so its words are counted.
fn may_hide_a_weakening(language: &Language, role: FileRole, sides: &Sides) -> bool {
    let old_text = sides.before.text();
    let start_of_tests = |text: &str| match &language.inline_tests {
        _ if role == FileRole::Tests && !text.is_empty() => Some(0),
        Some(inline) => inline.test_starts.iter().filter_map(|mark| text.find(mark)).min(),
        None => None,
    };
    let had_tests = start_of_tests(old_text).is_some();
    if !had_tests || sides.is_being_typed || (sides.before.is_parsed_whole() && sides.after.is_parsed_whole()) {
        return false;
    }
    // The code before a file's tests may use the same words for other things.
    let from_first_test = |text: &str| text[start_of_tests(text).unwrap_or(text.len())..].to_lowercase();
    let before = from_first_test(old_text);
    let after = from_first_test(sides.after.text());
    let has_more = |words| occurrences(&after, words) > occurrences(&before, words);
    let has_fewer = |words| occurrences(&after, words) < occurrences(&before, words);
    let vocabulary = language.vocabulary;
    has_more(vocabulary.skip_words) || has_fewer(vocabulary.assertion_words) || has_fewer(vocabulary.test_words)
}
