//! Finds the test that a proof names in its file.

use super::{Grammar, Source, Symbol, split_name};
use crate::basics::contract::TestRef;
use crate::basics::id::Digest;
use crate::basics::text::{Lines, nearest};
use crate::lang::role::FileRole;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestLookup {
    NoFile,
    /// Git ignores the file, so a change to it would leave the evidence fresh.
    Ignored,
    /// The name fits several tests.
    Ambiguous(Vec<String>),
    Found(FoundTest),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundTest {
    /// Its name within its file, outermost block first.
    pub path: Vec<String>,
    /// Nothing when the file does not spell it out: a macro or a base class may still provide it.
    pub symbol: Option<Symbol>,
    /// What a red is bound to: the test's own code, or else the whole file's.
    pub source: Digest,
    /// Whether the runner may report several cases or tests under this name.
    pub has_cases: bool,
    /// Whether its title is a template that each row of a table fills in.
    pub has_table: bool,
    pub is_expected_to_fail: bool,
    /// Whether it plainly uses nothing of the project.
    pub is_self_contained: bool,
    /// Whether its file has no grammar, and has its name somewhere.
    pub is_whole_file: bool,
    /// A digest of the imports and helpers in its file.
    pub helpers_digest: Digest,
    pub imports: Vec<Lines>,
    /// For a test that is not spelt out, the nearest ones that are.
    pub nearest: Vec<String>,
}

impl TestLookup {
    pub fn found(&self) -> Option<&FoundTest> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

impl FoundTest {
    /// Whether an error on this line of the test's file is the test's own, or one of its imports'.
    pub fn owns(&self, line: u32) -> bool {
        let mut own = self.symbol.iter().map(|symbol| &symbol.lines).chain(&self.imports);
        self.is_whole_file || (self.symbol.is_some() && (line == IMPORTS || own.any(|lines| lines.contains(line))))
    }
}

impl Source {
    pub fn find_test(&self, test: &TestRef) -> TestLookup {
        let (typed, case) = self.split_case(test);
        let mut fits = self.fitting(test, &typed);
        if fits.is_empty() && self.grammar == Some(Grammar::Rust) && typed.len() > 1 {
            // One case of a parametrised test: `tests::sum::case_1`.
            let (last, outer) = (&typed[typed.len() - 1], &typed[..typed.len() - 1]);
            if let [symbol] = self.fitting(test, outer)[..]
                && symbol.is_test
            {
                return self.found(test, [&symbol.path[..], std::slice::from_ref(last)].concat(), &[symbol]);
            }
        }
        if let Some((path, symbol)) = self.script_case(&typed).filter(|_| fits.is_empty()) {
            let mut lookup = self.found(test, path, &[symbol]);
            if let TestLookup::Found(found) = &mut lookup {
                found.has_table = false;
            }
            return lookup;
        }
        fits.sort_by_key(|symbol| &symbol.path);
        let mut names: Vec<String> = fits.iter().map(|symbol| symbol.name()).collect();
        names.dedup();
        if names.len() > 1 {
            return TestLookup::Ambiguous(names);
        }
        let mut path = fits.first().map_or(typed, |symbol| symbol.path.clone());
        if let Some(last) = path.last_mut() {
            last.push_str(case);
        }
        self.found(test, path, &fits)
    }

    /// The symbol that a proof names, if the file spells out just one.
    pub fn test_symbol(&self, test: &TestRef) -> Option<&Symbol> {
        let fits = self.fitting(test, &self.split_case(test).0);
        fits.first().copied().filter(|first| fits.iter().all(|other| other.path == first.path))
    }

    /// The whole name of a subtest or of one row of a table, and the one test that it comes from.
    fn script_case(&self, typed: &[String]) -> Option<(Vec<String>, &Symbol)> {
        let mut fits = self.symbols().iter().filter(|symbol| self.is_script() && symbol.is_test).filter_map(|symbol| {
            let is_end = |length: &usize| {
                let own = symbol.path.iter().rev().zip(typed[..*length].iter().rev());
                *length <= symbol.path.len()
                    && own.into_iter().all(|(own, typed)| own == typed || (self.has_table(symbol) && fills(own, typed)))
            };
            let length = (1..=typed.len()).rev().find(is_end)?;
            Some(([&symbol.path[..symbol.path.len() - length], typed].concat(), symbol))
        });
        fits.next().filter(|_| fits.next().is_none())
    }

    /// Parts a name from the case that follows it: pytest's `[id]`, Go's `/subtest`.
    fn split_case<'a>(&self, test: &'a TestRef) -> (Vec<String>, &'a str) {
        let case_start = match self.grammar {
            Some(Grammar::Python) => test.name.find('['),
            Some(Grammar::Go) => test.name.find(['/', ':']),
            _ => None,
        };
        let (name, case) = test.name.split_at(case_start.unwrap_or(test.name.len()));
        (split_name(name).map(str::to_owned).collect(), case)
    }

    fn fitting(&self, test: &TestRef, typed: &[String]) -> Vec<&Symbol> {
        let candidates = || self.symbols().iter().filter(|symbol| self.is_or_holds_test(symbol));
        let joined = typed.join("::");
        let spelt_with = |joints: &[&str]| -> Vec<&Symbol> {
            candidates().filter(|symbol| joints.iter().any(|joint| symbol.path.join(joint) == joined)).collect()
        };
        let exact = spelt_with(&["::", " > "]);
        if !exact.is_empty() {
            return exact;
        }
        // Cargo prints a name from the crate's root, with the file's own module in it.
        let folder = test.file.parent().unwrap_or_default();
        let module = if test.file.stem() == "mod" { folder.name() } else { test.file.stem() };
        let is_from_crate_root = |symbol: &Symbol| {
            let outer = typed.strip_suffix(&symbol.path[..]).and_then(<[String]>::last);
            self.grammar == Some(Grammar::Rust) && outer.is_some_and(|outer| outer == module)
        };
        let ending: Vec<&Symbol> =
            candidates().filter(|symbol| symbol.path.ends_with(typed) || is_from_crate_root(symbol)).collect();
        // As jest and unittest print a name.
        if ending.is_empty() { spelt_with(if self.is_script() { &[" › ", " "] } else { &["."] }) } else { ending }
    }

    fn is_or_holds_test(&self, symbol: &Symbol) -> bool {
        symbol.is_test
            || (symbol.is_container && self.symbols().iter().any(|member| member.is_test && symbol.holds(member)))
    }

    /// A test that names nothing but its own assertions, such as `assert 1 + 1 == 2`.
    fn is_self_contained(&self, symbol: &Symbol) -> bool {
        let is_wording = |name: &str| {
            ["assert", "toBe", "toEqual"].iter().any(|prefix| name.starts_with(prefix))
                || ["expect", "test", "it", "self", "ok", "equal", "t", "testing", "T"].contains(&name)
                || symbol.path.last().is_some_and(|own| own == name)
        };
        self.names(symbol.bytes.clone()).all(is_wording)
    }

    /// `symbols` has several when one name is defined more than once.
    fn found(&self, test: &TestRef, path: Vec<String>, symbols: &[&Symbol]) -> TestLookup {
        let digests: Vec<Digest> = symbols.iter().map(|symbol| self.digest(symbol.bytes.clone())).collect();
        let is_plain = |symbol: &&Symbol| {
            let head = self.text[symbol.bytes.clone()].split("fn ").next().unwrap_or_default();
            symbol.is_test && !["rstest", "case", "matrix", "parameterized"].iter().any(|word| head.contains(word))
        };
        let tests = self.symbols().iter().filter(|symbol| symbol.is_test);
        let last = path.last().map_or("", String::as_str);
        let near = nearest(
            last,
            tests.clone().filter(|_| symbols.is_empty()).filter_map(|s| s.path.last().map(String::as_str)),
        );
        let full_name =
            |name: &&str| tests.clone().find(|s| s.path.last().is_some_and(|last| last == name)).map(Symbol::name);
        TestLookup::Found(FoundTest {
            symbol: symbols.last().map(|symbol| (*symbol).clone()),
            source: if symbols.is_empty() { self.digest(0..self.text.len()) } else { Digest::of(&digests) },
            has_cases: !symbols.last().is_some_and(is_plain),
            has_table: symbols.iter().any(|symbol| self.has_table(symbol)),
            is_expected_to_fail: tests.clone().any(|test| {
                symbols.iter().any(|symbol| *symbol == test || symbol.holds(test)) && self.is_expected_to_fail(test)
            }),
            is_self_contained: symbols.last().is_some_and(|symbol| self.is_self_contained(symbol)),
            is_whole_file: self.grammar.is_none() && self.text.contains(last),
            helpers_digest: self.setting_digest(FileRole::of(&test.file) == FileRole::Tests || self.is_all_tests()),
            imports: self.imports().iter().map(|bytes| self.lines_of(bytes)).collect(),
            nearest: near.iter().filter_map(full_name).collect(),
            path,
        })
    }
}

/// Whether a title could come from a template such as `adds %i and $b to ${c}`.
pub fn fills(template: &str, title: &str) -> bool {
    let mut pieces = template.split(['%', '$']);
    let Some(mut rest) = title.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    pieces.all(|piece| {
        let literal = match piece.strip_prefix('{') {
            Some(expression) => expression.split_once('}').map_or("", |(_, after)| after),
            None => piece.trim_start_matches(|c: char| c.is_alphanumeric() || "#._".contains(c)),
        };
        rest.split_once(literal).map(|(_, after)| rest = after).is_some()
    })
}

/// The line of an error that is known only to be in a file's imports.
pub const IMPORTS: u32 = 0;
