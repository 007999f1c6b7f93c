//! Tells, by text alone, which tests a change can't have touched, so that only the others have to be read closely.

use super::{Source, Symbol};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter;
use std::ops::Range;

/// The symbols of one side that a change may have touched, by the byte at which each starts.
pub struct Touched(HashSet<usize>);

/// A symbol with all that bears on it, apart from the helpers that it uses. Two that are equal mean the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placed<'a> {
    path: &'a [String],
    text: &'a str,
    /// A hash of the code round it that is in no other symbol and no import, and of where in that code it stands.
    setting: u64,
}

impl Touched {
    /// A symbol is untouched if both sides have it, with the same text and setting, and it names no touched helper.
    pub fn on_each_side(before: &Source, after: &Source) -> [Self; 2] {
        let sides = [before, after];
        if !before.is_parsed_whole() || !after.is_parsed_whole() {
            return sides.map(|side| Self(side.symbols().iter().map(|symbol| symbol.bytes.start).collect()));
        }
        let placed = sides.map(placed_symbols);
        let mut surplus: HashMap<Placed, isize> = HashMap::new();
        for (side, sign) in placed.iter().zip([1, -1]) {
            for (_, symbol) in side {
                *surplus.entry(*symbol).or_default() += sign;
            }
        }
        let mut touched: HashSet<Placed> =
            surplus.iter().filter(|(_, count)| **count != 0).map(|(it, _)| *it).collect();
        let mut names_followed = HashSet::new();
        loop {
            let helpers = placed.iter().flatten().filter(|(symbol, _)| !symbol.is_test && !symbol.is_container);
            let touched_helpers = helpers.filter(|(_, placed)| touched.contains(placed));
            let mut names: Vec<&str> = touched_helpers.map(|(symbol, _)| symbol.own_name()).collect();
            names.retain(|name| names_followed.insert(*name));
            if names.is_empty() {
                break;
            }
            touched.extend(surplus.keys().filter(|user| names.iter().any(|name| user.text.contains(name))));
        }
        placed.map(|side| {
            Self(side.iter().filter(|(_, placed)| touched.contains(placed)).map(|(it, _)| it.bytes.start).collect())
        })
    }

    pub fn has(&self, symbol: &Symbol) -> bool {
        self.0.contains(&symbol.bytes.start)
    }
}

/// Each test and each helper. A block that is no test is only the setting of its members.
fn placed_symbols(source: &Source) -> Vec<(&Symbol, Placed<'_>)> {
    let mut placed = vec![];
    place_members(source, 0..source.text.len(), source.symbols(), 0, &mut placed);
    placed
}

/// `symbols` are all those within `block`, whose own setting is `outer_setting`.
fn place_members<'a>(
    source: &'a Source,
    block: Range<usize>,
    symbols: &'a [Symbol],
    outer_setting: u64,
    placed: &mut Vec<(&'a Symbol, Placed<'a>)>,
) {
    let block_settings = source.language().map_or(&[][..], |language| language.test_marks.block_settings);
    let mut frame = String::new();
    let mut members = vec![];
    let mut done = block.start;
    let mut rest = symbols;
    while let [member, later @ ..] = rest {
        let (inner, next) = later.split_at(later.iter().take_while(|inner| member.holds(inner)).count());
        add_to_frame(source, done..member.bytes.start, &mut frame);
        if block_settings.contains(&member.own_name()) {
            add_to_frame(source, member.bytes.clone(), &mut frame);
        }
        members.push((member, inner, frame.len()));
        done = done.max(member.bytes.end);
        rest = next;
    }
    add_to_frame(source, done..block.end, &mut frame);
    let frame = hash_of((outer_setting, frame));
    for (member, inner, offset) in members {
        let setting = hash_of((frame, offset));
        if member.is_test || !member.is_container {
            placed.push((member, Placed { path: &member.path, text: source.slice(&member.bytes), setting }));
        }
        if !inner.is_empty() {
            place_members(source, member.bytes.clone(), inner, setting, placed);
        }
    }
}

/// Adds the code within `bytes`, less its imports, its remarks and its white space.
fn add_to_frame(source: &Source, bytes: Range<usize>, frame: &mut String) {
    if bytes.is_empty() || source.slice(&bytes).trim().is_empty() {
        return;
    }
    let imports = source.imports().iter().filter(|import| bytes.start <= import.start && import.end <= bytes.end);
    let mut done = bytes.start;
    for hole in imports.cloned().chain(iter::once(bytes.end..bytes.end)) {
        let code = source.text[done..hole.start.max(done)].lines().filter(|line| !is_remark(source, line));
        frame.extend(code.flat_map(str::split_whitespace));
        done = done.max(hole.end);
    }
}

/// A comment with no space after its mark, such as `//go:build`, may be meant for a tool.
fn is_remark(source: &Source, line: &str) -> bool {
    let Some(language) = source.language() else { return false };
    let words = line.trim().strip_prefix(language.syntax.line_comment.trim_end());
    words.is_some_and(|words| words.is_empty() || words.starts_with(' '))
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::path::RepoPath;

    const PYTHON: &str = "import os\n\nROWS = [1, 2]\n\ndef check():\n    assert ROWS\n\ndef test_a():\n    check()\n\n\
        def test_b():\n    assert 2\n\nclass TestBlock:\n    def test_c(self):\n        assert 3\n";
    const SCRIPT: &str = "describe('x', () => {\n  it('a', () => {})\n})\ndescribe.skip('x', () => {\n  it('b', () => {})\n})\n\
        if (never) {\n  it('c', () => {})\n}\nit('d', () => {})\n";

    fn touched_tests(path: &str, before: &str, after: &str) -> String {
        let [before, after] = [before, after].map(|text| Source::new(&RepoPath::known(path), text));
        let [_, touched] = Touched::on_each_side(&before, &after);
        after.tests().filter(|test| touched.has(test)).map(Symbol::own_name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_test_is_touched_through_its_text_its_helpers_and_the_code_round_it() {
        for (old, new, expected) in [
            ("import os", "import os\nimport sys", ""),
            ("import os", "# Copyright\n#\n\nimport os", ""),
            ("assert 3\n", "assert 3\n\n\n# The end\n", ""),
            ("assert 2", "assert 4", "test_b"),
            ("class Test", "def test_new():\n    pass\n\nclass Test", "test_new"),
            ("[1, 2]", "[1]", "test_a"),
            ("class Test", "@skip\nclass Test", "test_c"),
            ("import os", "import os\npytestmark = skip", "test_a test_b test_c"),
            ("import os", "import os\npytest.skip(allow_module_level=True)", "test_a test_b test_c"),
        ] {
            assert_eq!(touched_tests("test_it.py", PYTHON, &PYTHON.replace(old, new)), expected, "{new}");
        }
    }

    #[test]
    fn a_test_that_moves_into_a_block_that_was_there_is_touched() {
        let moved = |test: &str, beside: &str| SCRIPT.replace(test, "").replace(beside, &format!("{beside}\n{test}"));
        assert_eq!(touched_tests("it.test.js", SCRIPT, &moved("it('a', () => {})", "it('b', () => {})")), "a");
        assert_eq!(touched_tests("it.test.js", SCRIPT, &moved("it('d', () => {})", "it('c', () => {})")), "d");
    }
}
