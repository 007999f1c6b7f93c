//! Parts a file that holds both code and tests, as a Rust module does, into the two.

use super::{Grammar, Source, Symbol, module_declarations};
use crate::basics::contract::TestRef;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use std::collections::BTreeSet;
use std::ops::Range;

impl Source {
    /// The outermost tests, blocks of tests, and other items that only tests use.
    fn test_items(&self) -> Vec<&Symbol> {
        let holds_only_tests = |block: &Symbol| {
            let mut members = self.symbols().iter().filter(|member| block.holds(member));
            self.grammar != Some(Grammar::Rust) && block.is_container && members.any(|member| member.is_test)
        };
        let mut items: Vec<&Symbol> = vec![];
        for symbol in self
            .symbols()
            .iter()
            .filter(|symbol| symbol.is_test || self.is_test_only(symbol) || holds_only_tests(symbol))
        {
            items.extend(items.last().is_none_or(|outer| !outer.holds(symbol)).then_some(symbol));
        }
        items
    }

    fn test_imports(&self) -> impl Iterator<Item = &Range<usize>> {
        self.imports().iter().filter(|import| self.text[(*import).clone()].contains("#[cfg(test)]"))
    }

    fn test_parts(&self) -> Vec<Range<usize>> {
        let mut parts: Vec<_> =
            self.test_items().iter().map(|item| item.bytes.clone()).chain(self.test_imports().cloned()).collect();
        parts.sort_by_key(|part| part.start);
        parts
    }

    /// A Rust file of tests that some other file declares under `#[cfg(test)]`.
    pub fn is_all_tests(&self) -> bool {
        let is_public = |symbol: &Symbol| self.code(symbol.bytes.clone()).starts_with("pub") || symbol.path == ["main"];
        let top = || self.symbols().iter().filter(|symbol| symbol.path.len() == 1);
        self.grammar == Some(Grammar::Rust) && top().any(|symbol| symbol.is_test) && !top().any(is_public)
    }

    /// A digest of all that is not a test.
    pub fn code_digest(&self) -> Digest {
        self.digest_with(0..self.text.len(), &self.test_parts(), true)
    }

    /// A digest of what a test here may lean on, apart from the code under test: imports and helpers.
    pub(super) fn setting_digest(&self, is_test_file: bool) -> Digest {
        let tests: Vec<Range<usize>> =
            self.symbols().iter().filter(|symbol| symbol.is_test).map(|test| test.bytes.clone()).collect();
        let parts = if is_test_file { std::iter::once(0..self.text.len()).collect() } else { self.test_parts() };
        let helpers = parts.into_iter().filter(|part| !tests.contains(part));
        Digest::of(&helpers.map(|part| self.digest_with(part, &tests, true)).collect::<Vec<_>>())
    }

    /// The code of `base` with the tests of `self` in place of its own, and as little else of `self`
    /// as those need in order to be built.
    pub fn tests_on(&self, base: &Source) -> String {
        let mut edits: Vec<(Range<usize>, String)> =
            base.test_parts().into_iter().map(|part| (part, String::new())).collect();
        let end = base.text.len();
        edits.extend(self.scaffolding(base).into_iter().map(|line| (end..end, format!("\n{line}\n"))));
        for item in self.test_items() {
            let (text, outer) = (&self.text[item.bytes.clone()], &item.path[..item.path.len() - 1]);
            let block = base.symbols().iter().find(|block| block.is_container && block.path == outer);
            edits.push(match block.and_then(|block| base.text[..block.bytes.end].rfind('}')) {
                Some(brace) => (brace..brace, format!("\n{text}\n")),
                None => (
                    end..end,
                    outer.iter().rfold(format!("\n{text}\n"), |inner, name| format!("\nmod {name} {{{inner}}}\n")),
                ),
            });
        }
        edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut at) = (String::new(), 0);
        for (range, new) in edits {
            text.extend([&base.text[at..range.start.max(at)], &new]);
            at = at.max(range.end);
        }
        text + &base.text[at..]
    }

    /// The text of this file at `path` with every test taken out but `kept`, and with the imports
    /// of `base` in place of new ones that are then not used.
    pub fn with_only(&self, path: &RepoPath, kept: &TestRef, base: &Source) -> String {
        let kept = self.find_test(kept).found().and_then(|found| found.symbol.clone()).filter(|_| kept.file == *path);
        let is_other = |symbol: &&Symbol| {
            symbol.is_test && !kept.as_ref().is_some_and(|kept| kept == *symbol || kept.holds(symbol))
        };
        let mut text = self.text.to_string();
        for other in self.symbols().iter().rev().filter(is_other) {
            text.replace_range(other.bytes.clone(), "");
        }
        Source::new(path, text).without_idle_imports(base)
    }

    fn without_idle_imports(&self, base: &Source) -> String {
        let old: BTreeSet<&str> = base.imports().iter().flat_map(|import| base.names(import.clone())).collect();
        let mut gaps = vec![0];
        gaps.extend(self.imports().iter().flat_map(|import| [import.start, import.end]).chain([self.text.len()]));
        let used: BTreeSet<&str> = gaps.chunks(2).flat_map(|gap| self.names(gap[0]..gap[1])).collect();
        let is_idle = |import: &&Range<usize>| {
            let new: Vec<&str> = self.names((*import).clone()).filter(|name| !old.contains(name)).collect();
            !new.is_empty() && new.iter().all(|name| !used.contains(name))
        };
        let is_replaced = |import: &&str| self.imports().iter().all(|own| self.text[own.clone()] != **import);
        let mut replaced = Some(
            base.imports()
                .iter()
                .map(|import| &base.text[import.clone()])
                .filter(is_replaced)
                .collect::<Vec<_>>()
                .join("\n"),
        );
        let mut text = self.text.to_string();
        for import in self.imports().iter().rev().filter(is_idle) {
            text.replace_range(import.clone(), &replaced.take().unwrap_or_default());
        }
        text
    }

    /// New imports from outside the project, new `mod` declarations, and an empty `main`.
    fn scaffolding(&self, base: &Source) -> Vec<String> {
        let is_top = |bytes: &&Range<usize>| !self.symbols().iter().any(|symbol| symbol.bytes.contains(&bytes.start));
        let modules: Vec<String> =
            self.symbols().iter().filter(|symbol| symbol.path.len() == 1).map(Symbol::name).collect();
        let is_own = |import: &str| {
            let root =
                import.rsplit("use ").next().unwrap_or_default().split([':', ' ', ';']).next().unwrap_or_default();
            import.lines().any(|line| line.starts_with("pub"))
                || ["crate", "super", "self"].contains(&root)
                || modules.iter().any(|module| module == root)
        };
        // A name that the base imports already must not be imported twice.
        let base_imports: String = base
            .imports()
            .iter()
            .filter(|it| !base.symbols().iter().any(|s| s.bytes.contains(&it.start)))
            .map(|it| &base.text[it.clone()])
            .collect();
        let mut lines = vec![];
        for import in self.imports().iter().filter(is_top).map(|bytes| &self.text[bytes.clone()]) {
            if import.contains("#[cfg(test)]")
                || (self.grammar != Some(Grammar::Rust) && !base_imports.contains(import))
            {
                lines.push(import.to_owned());
            } else if self.grammar == Some(Grammar::Rust) && !is_own(import) {
                lines.extend(rust_imports(import).into_iter().filter(|line| !imports_name(&base_imports, line)));
            }
        }
        let is_new = |path: &[String]| !base.symbols().iter().any(|symbol| symbol.path == path);
        for declared in module_declarations(self).iter().filter(|it| it.path.len() == 1 && is_new(&it.path)) {
            let symbol =
                self.symbols().iter().find(|symbol| symbol.path == declared.path && !self.is_test_only(symbol));
            lines.extend(symbol.map(|symbol| self.text[symbol.bytes.clone()].to_owned()));
        }
        let has_new_main = self.grammar == Some(Grammar::Rust)
            && modules.iter().any(|name| name == "main")
            && is_new(&["main".into()]);
        lines.extend(has_new_main.then(|| "fn main() {}".to_owned()));
        lines
    }
}

/// `use a::{b, c};` as one import for each name. One with nested braces stays whole.
fn rust_imports(import: &str) -> Vec<String> {
    let group = import
        .split_once('{')
        .and_then(|(head, rest)| Some((head, rest.rsplit_once('}')?.0)))
        .filter(|(_, names)| !names.contains('{'));
    let Some((head, names)) = group else { return vec![import.to_owned()] };
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(|name| format!("{head}{{{name}}};")).collect()
}

fn imports_name(imports: &str, import: &str) -> bool {
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty() && *word != "self")
    }
    let name = words(import.split(';').next().unwrap_or_default()).next_back();
    words(imports).any(|word| Some(word) == name)
}
