//! What a test's code says about how much it proves: its assertions, and marks that switch it off.

use super::digest::Names;
use super::{Source, Symbol, lines_of_node};
use crate::basics::id::Digest;
use crate::lang::language::{Call, Language};
use crate::lang::vocabulary::{contains_any, occurrences, starts_with_any};
use std::collections::BTreeSet;
use std::ops::Range;
use tree_sitter::Node;

/// An import that has one of these words is taken to bring in test helpers.
const HELPER_FILES: &[&str] = &["helper", "util", "support", "conftest", "testing", "common", "assertions"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFacts {
    pub name: String,
    pub line: u32,
    pub bytes: Range<usize>,
    /// A digest of the test's code without any name in it, which a rename leaves alone.
    pub shape: Digest,
    pub source: Digest,
    /// The test's own assertions, and those of the functions in its file that it calls.
    pub assertions: Vec<Digest>,
    /// How many marks skip it or expect it to fail: its own, its blocks' and its file's.
    pub skips: usize,
    /// Whether it, or a block round it, is marked to run alone.
    pub is_only: bool,
    /// Whether it runs over a table of cases, so that one assertion stands for many.
    pub has_table: bool,
    pub names: BTreeSet<String>,
    /// Its numbers and strings, apart from its title.
    pub literals: BTreeSet<String>,
    /// How many of its names come from a file of test helpers.
    pub helpers: usize,
}

impl Source {
    pub fn test_facts(&self) -> Vec<TestFacts> {
        let Some(reader) = TestReader::of(self) else { return vec![] };
        let helper_names = reader.imported_helper_names();
        let tests = self.symbols().iter().filter(|symbol| symbol.is_test || reader.declares_test_file(symbol));
        tests.map(|test| reader.facts(test, &helper_names)).collect()
    }

    /// Some runners report such a test as passed when it fails, or when it has no body.
    pub(super) fn is_expected_to_fail(&self, test: &Symbol) -> bool {
        TestReader::of(self).is_some_and(|reader| reader.is_expected_to_fail(test))
    }
}

/// Whether the assertions of the functions that a test calls count as its own.
#[derive(Clone, Copy)]
enum Helpers {
    Followed,
    Ignored,
}

struct TestReader<'a> {
    source: &'a Source,
    language: &'static Language,
}

impl<'a> TestReader<'a> {
    fn of(source: &'a Source) -> Option<Self> {
        Some(Self { source, language: source.language()? })
    }

    fn imported_helper_names(&self) -> BTreeSet<&'a str> {
        let source = self.source;
        let imports = source.imports().iter().filter(|import| contains_any(source.slice(import), HELPER_FILES));
        imports.flat_map(|import| source.names(import.clone())).collect()
    }

    fn declares_test_file(&self, symbol: &Symbol) -> bool {
        self.language.inline_tests.as_ref().is_some_and(|inline| (inline.declares_test_file)(self.source, symbol))
    }

    fn facts(&self, test: &Symbol, helper_names: &BTreeSet<&str>) -> TestFacts {
        let marks = &self.language.test_marks;
        let code = self.marked_code(test);
        let other_marks = (marks.other_marks)(self.source, test);
        let tokens = self.source.tokens(test.bytes.clone());
        let title = self.title(test, &tokens);
        let is_literal = |token: &&Node| self.language.syntax.is_literal(**token) && Some(token.byte_range()) != title;
        let names: BTreeSet<String> = self.source.names(test.bytes.clone()).into_iter().map(str::to_owned).collect();
        TestFacts {
            name: test.name(),
            line: test.line,
            bytes: test.bytes.clone(),
            shape: self.source.digest_without(test.bytes.clone(), title.as_slice(), Names::Blanked),
            source: self.source.digest(test.bytes.clone()),
            assertions: self.assertions(test, Helpers::Followed),
            skips: occurrences(&code, marks.skips) + occurrences(&code, marks.expects_failure) + other_marks.skips,
            is_only: contains_any(&code, marks.runs_alone) || other_marks.runs_alone,
            has_table: contains_any(&code, marks.tables),
            literals: tokens.iter().filter(is_literal).map(|token| self.source.text_of(*token).to_owned()).collect(),
            helpers: names.iter().filter(|name| helper_names.contains(name.as_str())).count(),
            names,
        }
    }

    fn is_expected_to_fail(&self, test: &Symbol) -> bool {
        let marks = &self.language.test_marks;
        let code = self.marked_code(test);
        let is_conditional = contains_any(&code, self.language.vocabulary.failure_conditions);
        (contains_any(&code, marks.expects_failure) && !is_conditional)
            || (marks.other_marks)(self.source, test).expects_failure
    }

    /// The bytes of a test's title, if that is a string.
    fn title(&self, test: &Symbol, tokens: &[Node]) -> Option<Range<usize>> {
        let kind = self.language.test_names.title_token?;
        let title = tokens.iter().find(|token| lines_of_node(**token).first == test.line && token.kind() == kind)?;
        Some(title.byte_range())
    }

    /// The bare code of a test, after the marks of its file and the heads of the blocks round it.
    fn marked_code(&self, test: &Symbol) -> String {
        let marks = &self.language.test_marks;
        let symbols = self.source.symbols();
        let mut code = self.source.bare_code(0..symbols.first().map_or(0, |first| first.bytes.start));
        for setting in symbols {
            if marks.block_settings.contains(&setting.own_name()) && test.path.starts_with(setting.outer_path()) {
                code += &self.source.bare_code(setting.bytes.clone());
            }
        }
        for block in symbols.iter().filter(|block| block.holds(test)) {
            let first_member = symbols.iter().find(|member| block.holds(member));
            let end_of_head = first_member.map_or(block.bytes.end, |member| member.bytes.start);
            code += &self.source.bare_code(block.bytes.start..end_of_head);
        }
        code += &self.source.bare_code(test.bytes.clone());
        for lookalike in marks.lookalikes {
            code = code.replace(lookalike, "");
        }
        code
    }

    /// The digest of each statement in `function` that asserts something.
    fn assertions(&self, function: &Symbol, helpers: Helpers) -> Vec<Digest> {
        let tokens = self.source.tokens(function.bytes.clone());
        let mut assertions = vec![];
        let mut end_of_last = 0;
        for at in 0..tokens.len() {
            let Some(call) = self.call_at(&tokens, at) else { continue };
            let through_helper = match helpers {
                Helpers::Followed => self.assertions_of_helper(&call),
                Helpers::Ignored => vec![],
            };
            if !through_helper.is_empty() {
                assertions.extend(through_helper);
                continue;
            }
            if call.token.start_byte() < end_of_last || call.name == function.own_name() || !self.is_assertion(&call) {
                continue;
            }
            let statement = self.statement_of(call.token);
            end_of_last = statement.end_byte();
            if !self.is_vacuous(statement) && !(self.language.test_marks.is_unfinished)(&call) {
                assertions.push(self.source.digest(statement.byte_range()));
            }
        }
        assertions
    }

    /// Where `assert` is a keyword, it counts as a name.
    fn call_at(&self, tokens: &[Node<'a>], at: usize) -> Option<Call<'a>> {
        let token = tokens[at];
        if !self.language.syntax.is_name(token) && token.kind() != "assert" {
            return None;
        }
        let source = self.source;
        let text = |token: Option<&Node>| token.map_or("", |token| source.text_of(*token));
        Some(Call {
            token,
            before: text(tokens[..at].last()),
            name: source.text_of(token),
            after: text(tokens.get(at + 1)),
        })
    }

    fn assertions_of_helper(&self, call: &Call) -> Vec<Digest> {
        if call.after != "(" {
            return vec![];
        }
        let is_callee = |symbol: &&Symbol| !symbol.is_test && !symbol.is_container && symbol.own_name() == call.name;
        match self.source.symbols().iter().find(is_callee) {
            Some(helper) => self.assertions(helper, Helpers::Ignored),
            None => vec![],
        }
    }

    fn is_assertion(&self, call: &Call) -> bool {
        let is_used = matches!(call.after, "(" | "." | "!") || call.name == "assert";
        is_used
            && (starts_with_any(call.name, self.language.vocabulary.assertion_prefixes)
                || (self.language.test_marks.is_assertion)(call))
    }

    fn statement_of<'tree>(&self, token: Node<'tree>) -> Node<'tree> {
        let mut node = token;
        while !(self.language.syntax.is_statement)(node)
            && let Some(parent) = node.parent()
        {
            node = parent;
        }
        node
    }

    /// Whether an assertion is about literals alone, as `assert True` is.
    fn is_vacuous(&self, statement: Node) -> bool {
        let tokens = self.source.tokens(statement.byte_range());
        let mut names = tokens.into_iter().filter(|token| self.language.syntax.is_name(*token));
        names.all(|name| (self.language.vocabulary.is_assertion_wording)(self.source.text_of(name)))
    }
}
