//! What a test's code says about how much it proves: its assertions, and marks that switch it off.

use super::{Grammar, Source, Symbol};
use crate::basics::id::Digest;
use std::collections::BTreeSet;
use tree_sitter::Node;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFacts {
    pub name: String,
    pub line: u32,
    pub bytes: std::ops::Range<usize>,
    /// Its code without any name in it, which a rename leaves alone.
    pub shape: Digest,
    pub source: Digest,
    /// Its own, and those of the functions in its file that it calls.
    pub assertions: Vec<Digest>,
    /// How many marks skip it or expect it to fail: its own, its blocks' and its file's.
    pub skips: usize,
    /// Whether it, or a block round it, is marked to run alone.
    pub is_only: bool,
    /// Whether it runs over a table of cases, so that one assertion stands for many.
    pub has_table: bool,
    /// Its names, and apart from them its numbers and strings.
    pub names: BTreeSet<String>,
    pub literals: BTreeSet<String>,
    /// Those of its names that come from a file of test helpers.
    pub helpers: usize,
}

/// What the marks of one language look like in code with no white space or strings.
struct Marks {
    skips: &'static [&'static str],
    expects_failure: &'static [&'static str],
    tables: &'static [&'static str],
}

const HELPER_FILES: &[&str] = &["helper", "util", "support", "conftest", "testing", "common", "assertions"];

const RUST: Marks = Marks {
    skips: &["#[ignore", "#[cfg(", "#![cfg(", ",ignore", "#[should_panic", "(){return;"],
    expects_failure: &[],
    tables: &["#[case", "#[test_case", "#[values", "in["],
};
const PYTHON: Marks = Marks {
    skips: &[
        "mark.skip",
        "pytest.skip(",
        "pytest.xfail(",
        "unittest.skip",
        "@skip",
        "skipTest(",
        "SkipTest",
        "__test__=False",
        "):return",
        "ifFalse:",
        "exceptAssertionError",
    ],
    expects_failure: &["mark.xfail", "expectedFailure"],
    tables: &["parametrize(", "subTest(", "in["],
};
const GO: Marks =
    Marks { skips: &[".Skip(", ".Skipf(", ".SkipNow(", ".T){return"], expects_failure: &[], tables: &[":=range"] };
const SCRIPT: Marks = Marks {
    skips: &["(,{skip:", ".skip()", "t.skip(", "()=>{return;"],
    expects_failure: &["(,{todo:", "(,{fails:", "(,{expectFailure:", "t.todo("],
    tables: &[".each", ".for(", "of["],
};

impl Source {
    pub fn test_facts(&self) -> Vec<TestFacts> {
        let is_of_helpers = |import: &&std::ops::Range<usize>| {
            HELPER_FILES.iter().any(|word| self.text[(*import).clone()].contains(word))
        };
        let helpers: BTreeSet<&str> =
            self.imports().iter().filter(is_of_helpers).flat_map(|import| self.names(import.clone())).collect();
        let facts = |symbol: &Symbol| {
            let (code, marks) = (self.marked_code(symbol), self.marks());
            let callees = self.callees(symbol);
            let skips =
                marks.skips.iter().chain(marks.expects_failure).map(|mark| code.matches(mark).count()).sum::<usize>();
            let is_off = |word: &&str| {
                word.starts_with('x') || ["skip", "skipIf", "runIf", "todo", "fails", "failing"].contains(word)
            };
            let title = self
                .tokens(symbol.bytes.clone())
                .into_iter()
                .filter(|token| token.start_position().row as u32 + 1 == symbol.line);
            let title = title
                .filter(|token| self.is_script() && token.kind() == "string_fragment")
                .take(1)
                .map(|token| token.byte_range());
            let title: Vec<_> = title.collect();
            let is_literal = |token: &Node| {
                ["number", "integer", "float", "_literal", "string_content", "string_fragment", "literal_content"]
                    .iter()
                    .any(|kind| token.kind().ends_with(kind))
            };
            let literals = self
                .tokens(symbol.bytes.clone())
                .into_iter()
                .filter(|token| is_literal(token) && !title.contains(&token.byte_range()));
            let names: BTreeSet<String> = self.names(symbol.bytes.clone()).map(str::to_owned).collect();
            TestFacts {
                literals: literals.map(|token| self.text[token.byte_range()].to_owned()).collect(),
                helpers: names.iter().filter(|name| helpers.contains(name.as_str())).count(),
                names,
                name: symbol.name(),
                line: symbol.line,
                bytes: symbol.bytes.clone(),
                shape: self.digest_with(symbol.bytes.clone(), &title, false),
                source: self.digest(symbol.bytes.clone()),
                assertions: self.assertions(symbol, true),
                skips: skips
                    + callees.iter().copied().filter(is_off).count()
                    + self.go_build_constraints()
                    + self.uncollected_classes(symbol),
                is_only: code.contains("(,{only:")
                    || callees.iter().any(|word| ["only", "fit", "fdescribe"].contains(word)),
                has_table: marks.tables.iter().any(|mark| code.contains(mark)),
            }
        };
        // `#[cfg(test)] mod tests;` stands for all the tests in that module's file.
        let is_test_module = |symbol: &Symbol| {
            !symbol.is_container && self.is_test_only(symbol) && self.code(symbol.bytes.clone()).contains("]mod")
        };
        self.symbols().iter().filter(|symbol| symbol.is_test || is_test_module(symbol)).map(facts).collect()
    }

    /// Some runners report such a test as passed when it fails, or when it has no body.
    pub(super) fn is_expected_to_fail(&self, symbol: &Symbol) -> bool {
        let head = self.marked_code(symbol);
        self.marks()
            .expects_failure
            .iter()
            .any(|mark| head.contains(mark) && !head.contains("marks=") && !head.contains("xfail(sys."))
            || self.callees(symbol).iter().any(|word| ["todo", "fails", "failing"].contains(word))
    }

    pub(super) fn has_table(&self, symbol: &Symbol) -> bool {
        self.callees(symbol).iter().any(|word| ["each", "for"].contains(word))
            || (self.is_script() && symbol.name().contains("${"))
    }

    /// Rust code that only tests are compiled with.
    pub(super) fn is_test_only(&self, symbol: &Symbol) -> bool {
        let head = || self.text[symbol.bytes.clone()].split(['{', ';']).next().unwrap_or_default();
        self.grammar == Some(Grammar::Rust) && (head().contains("#[cfg(test)]") || head().contains("#[cfg(all(test"))
    }

    pub(super) fn is_script(&self) -> bool {
        matches!(self.grammar, Some(Grammar::JavaScript | Grammar::Tsx | Grammar::TypeScript))
    }

    fn marks(&self) -> &'static Marks {
        match self.grammar {
            Some(Grammar::Rust) => &RUST,
            Some(Grammar::Python) => &PYTHON,
            Some(Grammar::Go) => &GO,
            _ => &SCRIPT,
        }
    }

    /// The code of a test, with the heads of the blocks round it and the marks of its file.
    fn marked_code(&self, symbol: &Symbol) -> String {
        let blocks = self.symbols().iter().filter(|block| block.holds(symbol));
        let head = |block: &Symbol| {
            let first_member = self.symbols().iter().find(|member| block.holds(member));
            block.bytes.start..first_member.map_or(block.bytes.end, |member| member.bytes.start)
        };
        let is_mark =
            |other: &&Symbol| other.path.last().is_some_and(|name| name == "pytestmark" || name == "__test__");
        let marks = self
            .symbols()
            .iter()
            .filter(is_mark)
            .filter(|mark| symbol.path.starts_with(&mark.path[..mark.path.len() - 1]));
        let top = 0..self.symbols().first().map_or(0, |first| first.bytes.start);
        let parts = [top]
            .into_iter()
            .chain(marks.map(|mark| mark.bytes.clone()))
            .chain(blocks.map(head))
            .chain([symbol.bytes.clone()]);
        parts.map(|part| self.code(part)).collect::<String>().replace("#[cfg(test)]", "")
    }

    /// The words of `describe.skip` and `it.only.each`, for a test and the blocks round it.
    fn callees(&self, symbol: &Symbol) -> Vec<&str> {
        let chain = self.symbols().iter().filter(|block| self.is_script() && (block.holds(symbol) || *block == symbol));
        let words = |it: &Symbol| {
            let tokens = self.tokens(it.bytes.clone()).into_iter().map(|token| &self.text[token.byte_range()]);
            tokens.take_while(|word| !["(", "`"].contains(word)).collect::<Vec<_>>()
        };
        chain.flat_map(words).collect()
    }

    /// Pytest collects a class only by its name, or by what it inherits from.
    fn uncollected_classes(&self, symbol: &Symbol) -> usize {
        let is_plain = |name: &&String| !name.starts_with("Test") && self.text.contains(&format!("class {name}:"));
        symbol.path.iter().filter(|_| self.grammar == Some(Grammar::Python)).filter(is_plain).count()
    }

    fn go_build_constraints(&self) -> usize {
        usize::from(self.grammar == Some(Grammar::Go) && self.text.lines().any(|line| line.starts_with("//go:build")))
    }

    fn assertions(&self, symbol: &Symbol, follows_calls: bool) -> Vec<Digest> {
        let tokens = self.tokens(symbol.bytes.clone());
        let word = |at: usize| tokens.get(at).map_or("", |token| &self.text[token.byte_range()]);
        let (mut found, mut last_end) = (vec![], 0);
        for (at, token) in tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind().ends_with("identifier") || token.kind() == "assert")
        {
            let is_own_name = symbol.path.last().is_some_and(|name| name == word(at));
            let is_helper = |other: &&Symbol| {
                !other.is_test && !other.is_container && other.path.last().is_some_and(|name| name == word(at))
            };
            let helper = self.symbols().iter().filter(|_| follows_calls && word(at + 1) == "(").find(is_helper);
            let through_helper = helper.map(|helper| self.assertions(helper, false)).unwrap_or_default();
            if !through_helper.is_empty() {
                found.extend(through_helper);
            } else if token.start_byte() >= last_end
                && !is_own_name
                && self.asserts(word(at), word(at.wrapping_sub(1)), word(at + 1))
            {
                let statement = statement_of(*token);
                last_end = statement.end_byte();
                let lacks_matcher = word(at) == "expect"
                    && token.parent().is_some_and(|call| {
                        call.kind() == "call_expression"
                            && call.parent().is_some_and(|it| it.kind() == "expression_statement")
                    });
                found.extend(
                    (!self.is_vacuous(statement) && !lacks_matcher).then(|| self.digest(statement.byte_range())),
                );
            }
        }
        found
    }

    fn asserts(&self, word: &str, before: &str, after: &str) -> bool {
        let is_used = matches!(after, "(" | "." | "!") || word == "assert";
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
        is_used
            && (starts(&["assert", "debug_assert", "prop_assert", "_assert"])
                || match self.grammar {
                    Some(Grammar::Go) => {
                        word == "require"
                            || (before == "." && after == "(" && starts(&["Errorf", "Fatal", "Fail"]))
                            || (word == "Error" && before == ".")
                    }
                    Some(Grammar::Rust) => matches!(word, "panic" | "expect_err" | "unwrap_err"),
                    Some(Grammar::Python) => matches!(word, "raises" | "warns" | "fail"),
                    _ => matches!(
                        word,
                        "expect"
                            | "expectTypeOf"
                            | "should"
                            | "strictEqual"
                            | "deepStrictEqual"
                            | "deepEqual"
                            | "equal"
                    ),
                })
    }

    /// An assertion about literals alone, such as `assert True`.
    fn is_vacuous(&self, statement: Node) -> bool {
        let mut names =
            self.tokens(statement.byte_range()).into_iter().filter(|token| token.kind().ends_with("identifier"));
        let is_wording = |name: &str| {
            ["assert", "expect", "toBe", "toEqual", "self", "ok", "equal"].iter().any(|prefix| name.starts_with(prefix))
        };
        names.all(|name| {
            is_wording(&self.text[name.byte_range()]) && !self.text[name.byte_range()].starts_with("expected")
        })
    }
}

/// The statement that a token is in, or the head of a `with`.
fn statement_of(token: Node) -> Node {
    let ends_here = |node: &Node| {
        matches!(node.kind(), "macro_invocation" | "with_item" | "let_declaration")
            || node.kind().ends_with("statement")
            || node.parent().is_none_or(|parent| matches!(parent.kind(), "block" | "arrow_function"))
    };
    std::iter::successors(Some(token), Node::parent).find(ends_here).unwrap_or(token)
}
