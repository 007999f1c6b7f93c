//! Source text and its outline, by tree-sitter. A text is parsed only when its outline is needed.

mod digest;
pub mod find_test;
mod go;
mod outline;
mod python;
mod rust;
mod script;
mod test_facts;
mod test_side;

pub use find_test::{FoundTest, TestLookup, fills};
pub use rust::{ModuleDeclaration, module_declarations};
pub use test_facts::TestFacts;

use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use outline::Outline;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use tree_sitter::{InputEdit, Parser, Point, Tree};

/// A larger or deeper file is generated, and is taken to have no symbols.
const MAX_PARSED_BYTES: usize = 2 << 20;
const MAX_PARSED_DEPTH: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grammar {
    Go,
    JavaScript,
    Python,
    Rust,
    Tsx,
    TypeScript,
}

/// A named function, type or block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name, after those of the types and blocks round it.
    pub path: Vec<String>,
    /// With its attributes, decorators and the comments that lead it.
    pub bytes: Range<usize>,
    pub lines: Lines,
    /// The line that has its name.
    pub line: u32,
    pub is_container: bool,
    pub is_test: bool,
}

#[derive(Debug)]
pub struct Source {
    text: Arc<str>,
    grammar: Option<Grammar>,
    /// The tree of an earlier version of the text, edited to fit, so that a keystroke parses little.
    earlier: Option<Tree>,
    tree: OnceLock<Option<Tree>>,
    outline: OnceLock<Outline>,
}

impl Grammar {
    pub fn of(path: &RepoPath) -> Option<Self> {
        Some(match path.extension()? {
            "go" => Self::Go,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            _ => return None,
        })
    }

    fn language(self) -> tree_sitter::Language {
        match self {
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        }
        .into()
    }
}

impl Symbol {
    pub fn name(&self) -> String {
        self.path.join("::")
    }

    pub fn holds(&self, other: &Symbol) -> bool {
        self.path.len() < other.path.len() && self.bytes.start <= other.bytes.start && other.bytes.end <= self.bytes.end
    }
}

/// The parts of a name such as `Outer::Inner::name`.
pub fn split_name(name: &str) -> impl Iterator<Item = &str> {
    name.split("::").map(str::trim)
}

impl Source {
    /// `text` has `\n` line ends.
    pub fn new(path: &RepoPath, text: impl Into<Arc<str>>) -> Self {
        Self {
            text: text.into(),
            grammar: Grammar::of(path),
            earlier: None,
            tree: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    /// The same file after an edit.
    pub fn edited(&self, text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let tree = self.tree.get().and_then(Option::as_ref).or(self.earlier.as_ref());
        let earlier = tree.cloned().map(|mut tree| {
            tree.edit(&edit_between(self.text.as_bytes(), text.as_bytes()));
            tree
        });
        Self { text, grammar: self.grammar, earlier, tree: OnceLock::new(), outline: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each block comes before its members.
    pub fn symbols(&self) -> &[Symbol] {
        self.parsed().map_or(&[], |(_, outline)| &outline.symbols)
    }

    pub fn imports(&self) -> &[Range<usize>] {
        self.parsed().map_or(&[], |(_, outline)| &outline.imports)
    }

    /// What any file of this language may have before its first symbol: a package clause, comments.
    pub fn preamble(&self) -> Option<Range<usize>> {
        self.parsed().map(|(_, outline)| 0..outline.preamble_end)
    }

    pub fn has_errors(&self) -> bool {
        self.parsed().is_some_and(|(tree, _)| tree.root_node().has_error())
    }

    /// Whether all of it is understood: it is within the limits, and the grammar finds no error.
    pub fn is_parsed_whole(&self) -> bool {
        self.tree().is_some_and(|(_, tree)| !tree.root_node().has_error())
    }

    /// The lines on which the grammar finds an error, as it may in valid code too; past the limits, all.
    pub fn unparsed_lines(&self) -> Vec<Lines> {
        let Some((_, tree)) = self.tree() else { return vec![Lines { first: 1, last: u32::MAX }] };
        let mut pending = vec![tree.root_node()];
        let mut found = vec![];
        while let Some(node) = pending.pop() {
            if node.is_error() || node.is_missing() {
                found.push(Lines {
                    first: node.start_position().row as u32 + 1,
                    last: node.end_position().row as u32 + 1,
                });
            } else if node.has_error() {
                pending.extend(node.children(&mut node.walk()));
            }
        }
        found
    }

    /// The innermost symbol on a line.
    pub fn symbol_at(&self, line: u32) -> Option<&Symbol> {
        self.symbols().iter().rfind(|symbol| symbol.lines.contains(line))
    }

    pub fn lines_of(&self, bytes: &Range<usize>) -> Lines {
        let newlines = |range: Range<usize>| self.text[range].matches('\n').count() as u32;
        let first = newlines(0..bytes.start) + 1;
        Lines { first, last: first + newlines(bytes.clone()) }
    }

    pub(crate) fn tree(&self) -> Option<(Grammar, &Tree)> {
        let parse = || {
            let mut parser = (self.text.len() <= MAX_PARSED_BYTES).then(Parser::new)?;
            parser.set_language(&self.grammar?.language()).ok()?;
            parser
                .parse(self.text.as_bytes(), self.earlier.as_ref())
                .filter(|tree| !is_deeper(tree.root_node(), MAX_PARSED_DEPTH))
        };
        self.grammar.zip(self.tree.get_or_init(parse).as_ref())
    }

    fn parsed(&self) -> Option<(&Tree, &Outline)> {
        let (grammar, tree) = self.tree()?;
        Some((tree, self.outline.get_or_init(|| Outline::of(grammar, tree.root_node(), &self.text))))
    }
}

/// Only a node with that many descendants is looked into, so a keystroke pays little.
fn is_deeper(node: tree_sitter::Node, levels: usize) -> bool {
    levels == 0
        || (node.descendant_count() > levels
            && node.children(&mut node.walk()).any(|child| is_deeper(child, levels - 1)))
}

fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let foot = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let advance = |from: Point, over: &[u8]| match over.iter().rposition(|&byte| byte == b'\n') {
        Some(last) => Point::new(from.row + over.iter().filter(|&&byte| byte == b'\n').count(), over.len() - last - 1),
        None => Point::new(from.row, from.column + over.len()),
    };
    let start = advance(Point::new(0, 0), &old[..head]);
    InputEdit {
        start_byte: head,
        old_end_byte: old.len() - foot,
        new_end_byte: new.len() - foot,
        start_position: start,
        old_end_position: advance(start, &old[head..old.len() - foot]),
        new_end_position: advance(start, &new[head..new.len() - foot]),
    }
}
