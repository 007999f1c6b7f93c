//! Finds the tests that a task deleted, skipped, stripped of assertions or made to run alone.

use super::scope::Sides;
use crate::basics::change::Change;
use crate::basics::contract::TestRef;
use crate::basics::diff;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::count;
use crate::lang::language::Language;
use crate::lang::release_notes::is_release_note;
use crate::lang::role::FileRole;
use crate::lang::syntax::{Grammar, TestFacts};
use crate::lang::unparsed::{ASSERTION_MARKS, SKIP_MARKS, TEST_MARKS};
use crate::lang::vocabulary::occurrences;
use crate::stored::record::{Ruling, Waiver};

const DELETED: &str = "were deleted";
const RUNS_ALONE: &str = "is marked to run alone, which skips the other tests";
const UNPARSED: &str = "may be weakened: Ambit can't parse the file, so it can't tell";
const UNREADABLE: &str = "may be weakened: Ambit can't read the file as text";

/// What one file's change did to code and to tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// The first changed line, when more than tests changed.
    pub code_line: Option<u32>,
    /// The tests that the file has lost. One may have been renamed, or moved into another file.
    pub(crate) gone: Vec<TestFacts>,
    pub(crate) new: Vec<TestFacts>,
    pub(crate) weakened: Vec<Weakening>,
}

#[derive(Clone, Debug, PartialEq)]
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
            || Grammar::of(path).is_some_and(|grammar| grammar.language().inline_tests.is_some())
    }

    pub fn of(path: &RepoPath, change: &Change, sides: Option<&Sides>) -> Self {
        let role = FileRole::of(path);
        let mut effect = Self::default();
        if matches!(role, FileRole::Code | FileRole::Manifest) && !is_release_note(path) {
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
        let before = sides.before.test_facts();
        let after = sides.after.test_facts();
        let mut unmatched: Vec<&TestFacts> = after.iter().collect();
        for old in &before {
            if let Some(new) = take_successor(old, &mut unmatched) {
                if let Some(how) = weakening(old, new, &unmatched) {
                    self.note_weakened(path, sides, old, new, how);
                }
            } else if is_hidden_by_syntax_error(old, sides) {
                self.note_hidden(path, sides, old);
            } else if !has_moved_into_a_table(old, &before, &after) {
                self.gone.push(TestFacts { line: nearest_line_left(old, sides), ..old.clone() });
            }
        }
        for new in unmatched {
            if new.is_only {
                self.weakened.push(Weakening::of(path, new, RUNS_ALONE.into()));
            }
            self.new.push(new.clone());
        }
    }

    /// If the grammar finds an error in the test, then `how` may come from a misreading.
    fn note_weakened(&mut self, path: &RepoPath, sides: &Sides, old: &TestFacts, new: &TestFacts, how: String) {
        let test_lines = sides.after.lines_of(&new.bytes);
        let is_misread = sides.after.unparsed_lines().iter().any(|lines| lines.overlaps(test_lines));
        if !is_misread {
            self.weakened.push(Weakening::of(path, new, how));
        } else if !has_same_text(old, sides) {
            self.weakened.push(Weakening::of(path, new, UNPARSED.into()));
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

/// Says how `new` proves less than `old`, if it does. `others` are tests that an assertion may have moved to.
pub(crate) fn weakening(old: &TestFacts, new: &TestFacts, others: &[&TestFacts]) -> Option<String> {
    if new.skips > old.skips {
        return Some("is now skipped, or expected to fail".into());
    }
    if new.is_only && !old.is_only {
        return Some(RUNS_ALONE.into());
    }
    let has_only_lost_literals =
        new.names == old.names && new.literals.is_subset(&old.literals) && new.literals != old.literals;
    if old.has_table && has_only_lost_literals {
        return Some("has lost cases of its table".into());
    }
    let became_table = new.has_table && !old.has_table && !new.assertions.is_empty();
    if became_table || new.helpers > old.helpers {
        return None;
    }
    let has_moved = |assertion: &&Digest| {
        !new.assertions.contains(assertion) && others.iter().any(|other| other.assertions.contains(assertion))
    };
    let kept = new.assertions.len() + old.assertions.iter().filter(has_moved).count();
    if kept >= old.assertions.len() {
        return None;
    }
    Some(format!("has lost {}", count(old.assertions.len() - kept, "assertion", "assertions")))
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

/// Takes out the test that has the name of `old`. Of several, one with the same code is preferred.
fn take_successor<'a>(old: &TestFacts, unmatched: &mut Vec<&'a TestFacts>) -> Option<&'a TestFacts> {
    let unchanged = unmatched.iter().position(|new| new.name == old.name && new.source == old.source);
    let at = unchanged.or_else(|| unmatched.iter().position(|new| new.name == old.name))?;
    Some(unmatched.remove(at))
}

fn is_hidden_by_syntax_error(old: &TestFacts, sides: &Sides) -> bool {
    let own_name = old.name.rsplit("::").next().unwrap_or_default();
    !sides.after.is_parsed_whole() && sides.after.text().contains(own_name)
}

fn has_same_text(old: &TestFacts, sides: &Sides) -> bool {
    sides.after.text().contains(sides.before.slice(&old.bytes))
}

/// Whether a new or changed test runs over a table that has all the literals of `old`.
fn has_moved_into_a_table(old: &TestFacts, before: &[TestFacts], after: &[TestFacts]) -> bool {
    if old.literals.is_empty() {
        return false;
    }
    let is_changed = |table: &TestFacts| before.iter().all(|earlier| earlier.source != table.source);
    let mut tables = after.iter().filter(|test| test.has_table && !test.assertions.is_empty());
    tables.any(|table| old.literals.is_subset(&table.literals) && is_changed(table))
}

/// The line that a test was on, or the file's last line if it is now shorter than that.
fn nearest_line_left(old: &TestFacts, sides: &Sides) -> u32 {
    old.line.min(sides.after.text().lines().count().max(1) as u32)
}

/// In a file that does not parse, some tests can't be compared, so its words are counted.
fn may_hide_a_weakening(language: &Language, role: FileRole, sides: &Sides) -> bool {
    let old_text = sides.before.text();
    let had_inline_tests = language.inline_tests.as_ref().is_some_and(|inline| old_text.contains(inline.test_start));
    let had_tests = had_inline_tests || (role == FileRole::Tests && !old_text.is_empty());
    if !had_tests || sides.is_being_typed || (sides.before.is_parsed_whole() && sides.after.is_parsed_whole()) {
        return false;
    }
    let before = old_text.to_lowercase();
    let after = sides.after.text().to_lowercase();
    let has_more = |words| occurrences(&after, words) > occurrences(&before, words);
    let has_fewer = |words| occurrences(&after, words) < occurrences(&before, words);
    let vocabulary = language.vocabulary;
    has_more(vocabulary.skip_words) || has_fewer(vocabulary.assertion_words) || has_fewer(vocabulary.test_words)
}
