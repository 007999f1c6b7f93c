//! Finds the test that a proof names in its file.

use super::{Grammar, Source, Symbol, split_name};
use crate::contract::TestRef;
use crate::id::Digest;
use crate::text::{Lines, nearest};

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
        self.symbol.iter().map(|symbol| &symbol.lines).chain(&self.imports).any(|lines| lines.contains(line))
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
                return self.found([&symbol.path[..], std::slice::from_ref(last)].concat(), &[symbol]);
            }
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
        self.found(path, &fits)
    }

    /// The symbol that a proof names, if the file spells out just one.
    pub fn test_symbol(&self, test: &TestRef) -> Option<&Symbol> {
        let fits = self.fitting(test, &self.split_case(test).0);
        fits.first().copied().filter(|first| fits.iter().all(|other| other.path == first.path))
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
        let exact: Vec<&Symbol> = candidates().filter(|s| s.name() == joined || s.path.join(" > ") == joined).collect();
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
        candidates().filter(|symbol| symbol.path.ends_with(typed) || is_from_crate_root(symbol)).collect()
    }

    fn is_or_holds_test(&self, symbol: &Symbol) -> bool {
        symbol.is_test
            || (symbol.is_container && self.symbols().iter().any(|member| member.is_test && symbol.holds(member)))
    }

    /// `symbols` has several when one name is defined more than once.
    fn found(&self, path: Vec<String>, symbols: &[&Symbol]) -> TestLookup {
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
            imports: self.imports().iter().map(|bytes| self.lines_of(bytes)).collect(),
            nearest: near.iter().filter_map(full_name).collect(),
            path,
        })
    }
}
