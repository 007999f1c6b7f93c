//! Finds the tests that a task deleted, skipped, stripped of assertions or made to run alone.

use super::scope::Sides;
use crate::basics::change::Change;
use crate::basics::contract::TestRef;
use crate::basics::diff;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::count;
use crate::lang::role::FileRole;
use crate::lang::syntax::{Grammar, TestFacts};
use crate::stored::record::{Ruling, Waiver};

/// Marks in the languages that have no grammar here: one for each test, and those that skip one.
const TEST_MARKS: &[&str] = &["@Test", "@ParameterizedTest", "[Fact", "[Theory", "[Test"];
const SKIP_MARKS: &[&str] = &["@Disabled", "@Ignore", "[Ignore", "(Skip =", "markTestSkipped", "xit "];

/// Words of any language, in lower case, that are counted in a file which does not parse.
const SKIP_WORDS: &[&str] = &["skip", "xfail", "#[ignore", ".only", "todo", "expectedfailure", "__test__"];
const CHECK_WORDS: &[&str] = &["assert", "expect(", "raises", "t.error", "t.fatal"];
const TEST_WORDS: &[&str] = &["def test", "func test", "#[test", "test(", "it("];
const UNREAD: &str = "may be weakened: Ambit can't parse the file, so it can't tell";

/// What one file's change did to code and to tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// The first changed line, when more than tests changed.
    pub code_line: Option<u32>,
    /// Tests that the file has lost and gained. One may have been renamed or moved into another.
    pub(crate) gone: Vec<TestFacts>,
    pub(crate) new: Vec<TestFacts>,
    pub(crate) weakened: Vec<Weakening>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Weakening {
    pub test: TestRef,
    pub line: u32,
    /// In words that follow the test's name.
    pub how: String,
    /// The test as it now is. An acceptance holds for just that.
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
        FileRole::of(path) == FileRole::Tests || Grammar::of(path) == Some(Grammar::Rust)
    }

    pub fn of(path: &RepoPath, change: &Change, sides: Option<&Sides>) -> Self {
        let role = FileRole::of(path);
        let mut effect =
            Self { code_line: matches!(role, FileRole::Code | FileRole::Manifest).then_some(1), ..Self::default() };
        let Some(sides) = sides else {
            let was_code = change.before.as_ref().is_some_and(|entry| entry.mode.is_regular());
            if role == FileRole::Tests && was_code && !change.keeps_content() {
                let how = if change.after.is_none() {
                    "were deleted"
                } else {
                    "may be weakened: Ambit can't read the file as text"
                };
                effect.weakened.push(Weakening::of_file(path, 1, how, Digest::of(&change.after)));
            }
            return effect;
        };
        let (before, after) = (diff::lines(sides.before.text()), diff::lines(sides.after.text()));
        let first_hunk = || diff::hunks(&before, &after).first().map_or(1, |hunk| hunk.lines(after.len()).first);
        effect.code_line = effect.code_line.map(|_| first_hunk());
        let has_inline_tests = Grammar::of(path) == Some(Grammar::Rust)
            && [sides.before, sides.after].iter().any(|it| it.text().contains("test"));
        if has_inline_tests && (sides.after.is_all_tests() || sides.before.code_digest() == sides.after.code_digest()) {
            effect.code_line = None;
        }
        if Grammar::of(path).is_some() && (role == FileRole::Tests || has_inline_tests) {
            effect.compare(path, sides);
            if effect.weakened.is_empty() && may_hide_a_weakening(role, sides) {
                effect.weakened.push(Weakening::of_file(path, first_hunk(), UNREAD, Digest::of(&sides.after.text())));
            }
        } else if role == FileRole::Tests {
            let marks = |marks: &[&str], text: &str| marks.iter().map(|mark| text.matches(mark).count()).sum::<usize>();
            let [old, new] = [sides.before, sides.after].map(|it| {
                (marks(TEST_MARKS, it.text()), marks(SKIP_MARKS, it.text()), marks(&["assert", "Assert"], it.text()))
            });
            let how = [
                (change.after.is_none(), "were deleted"),
                (new.0 < old.0, "are fewer"),
                (new.1 > old.1, "have a new skip"),
                (new.2 < old.2, "have fewer assertions"),
            ];
            if let Some((_, how)) = how.iter().find(|(holds, _)| *holds && change.before.is_some()) {
                effect.weakened.push(Weakening::of_file(path, first_hunk(), how, Digest::of(&new)));
            }
        }
        effect
    }

    fn compare(&mut self, path: &RepoPath, sides: &Sides) {
        // Half-typed code hides tests from the parser that are still there.
        let is_broken = !sides.after.is_parsed_whole();
        if is_broken && sides.before.is_parsed_whole() && sides.is_being_typed {
            return;
        }
        let (before, after) = (sides.before.test_facts(), sides.after.test_facts());
        let mut unmatched: Vec<&TestFacts> = after.iter().collect();
        for old in before.iter().cloned() {
            let namesakes = || unmatched.iter().enumerate().filter(|(_, new)| new.name == old.name);
            let Some((at, _)) = namesakes().find(|(_, new)| new.source == old.source).or(namesakes().next()) else {
                let is_hidden =
                    is_broken && sides.after.text().contains(old.name.rsplit("::").next().unwrap_or_default());
                let line = old.line.min(sides.after.text().lines().count().max(1) as u32);
                let is_in = |table: &TestFacts| {
                    table.has_table
                        && !table.assertions.is_empty()
                        && !old.literals.is_empty()
                        && old.literals.is_subset(&table.literals)
                        && before.iter().all(|it| it.source != table.source)
                };
                let is_as_it_was = sides.after.text().contains(&sides.before.text()[old.bytes.clone()]);
                if is_hidden && !is_as_it_was {
                    let source = Digest::of(&sides.after.text());
                    self.weakened.push(Weakening { line, source, ..Weakening::of(path, &old, UNREAD.into()) });
                } else if !is_hidden && !after.iter().any(is_in) {
                    self.gone.push(TestFacts { line, ..old });
                }
                continue;
            };
            let new = unmatched.remove(at);
            let own_lines = || sides.after.lines_of(&new.bytes);
            let is_misread = is_broken && sides.after.unparsed_lines().iter().any(|lines| lines.overlaps(own_lines()));
            match weakening(&old, new, &unmatched) {
                Some(_) if is_misread && sides.after.text().contains(&sides.before.text()[old.bytes.clone()]) => {}
                Some(_) if is_misread => self.weakened.push(Weakening::of(path, new, UNREAD.into())),
                Some(how) => self.weakened.push(Weakening::of(path, new, how)),
                None => {}
            }
        }
        let runs_alone = unmatched.iter().filter(|new| new.is_only);
        self.weakened.extend(runs_alone.map(|new| Weakening::of(path, new, ONLY.into())));
        self.new = unmatched.into_iter().cloned().collect();
    }
}

const ONLY: &str = "is marked to run alone, which skips the other tests";

/// In a file that does not parse, some tests can't be compared, so its words are counted.
fn may_hide_a_weakening(role: FileRole, sides: &Sides) -> bool {
    let had_tests =
        !sides.before.text().is_empty() && (role == FileRole::Tests || sides.before.text().contains("#[test"));
    if !had_tests || sides.is_being_typed || (sides.before.is_parsed_whole() && sides.after.is_parsed_whole()) {
        return false;
    }
    let [before, after] = [sides.before, sides.after].map(|source| source.text().to_lowercase());
    let count = |words: &[&str], text: &str| words.iter().map(|word| text.matches(word).count()).sum::<usize>();
    count(SKIP_WORDS, &after) > count(SKIP_WORDS, &before)
        || count(CHECK_WORDS, &after) < count(CHECK_WORDS, &before)
        || count(TEST_WORDS, &after) < count(TEST_WORDS, &before)
}

/// `others` are tests that an assertion may have moved to.
pub(crate) fn weakening(old: &TestFacts, new: &TestFacts, others: &[&TestFacts]) -> Option<String> {
    let has_moved =
        |lost: &&Digest| !new.assertions.contains(lost) && others.iter().any(|other| other.assertions.contains(lost));
    let kept = new.assertions.len() + old.assertions.iter().filter(has_moved).count();
    let became_table = new.has_table && !old.has_table && !new.assertions.is_empty();
    let is_cut = old.has_table
        && new.names == old.names
        && new.literals.is_subset(&old.literals)
        && new.literals != old.literals;
    if new.skips > old.skips {
        Some("is now skipped, or expected to fail".into())
    } else if new.is_only && !old.is_only {
        Some(ONLY.into())
    } else if is_cut {
        Some("has lost cases of its table".into())
    } else {
        (kept < old.assertions.len() && !became_table && new.helpers <= old.helpers)
            .then(|| format!("has lost {}", count(old.assertions.len() - kept, "assertion", "assertions")))
    }
}

impl Weakening {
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
}
