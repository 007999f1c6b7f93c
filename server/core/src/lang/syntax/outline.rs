//! Walks the items of a file. Each language's module says what one item is.

use super::go;
use super::python;
use super::rust;
use super::script;
use super::{Grammar, Symbol};
use crate::basics::text::Lines;
use std::ops::Range;
use tree_sitter::Node;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Range<usize>>,
    pub preamble_end: usize,
}

pub enum Item<'tree> {
    Symbol(Found<'tree>),
    Import,
    /// A comment, attribute or decorator, which belongs to the item after it.
    Lead,
    /// A package clause or a module's doc string.
    Preamble,
    /// A wrapper whose children are items of the block round it.
    Group,
    Other,
}

pub struct Found<'tree> {
    pub path: Vec<String>,
    pub name: Node<'tree>,
    /// The node whose children are its members.
    pub members: Option<Node<'tree>>,
    pub is_test: bool,
}

impl<'tree> Found<'tree> {
    pub fn named(name: Node<'tree>, text: &str) -> Self {
        Self { path: vec![text[name.byte_range()].to_owned()], name, members: None, is_test: false }
    }
}

impl Outline {
    pub fn of(grammar: Grammar, root: Node, text: &str) -> Self {
        let mut outline = Self::default();
        outline.walk(grammar, root, text, &[], 0);
        outline
    }

    fn walk(&mut self, grammar: Grammar, block: Node, text: &str, outer: &[String], depth: usize) {
        let classify = match grammar {
            Grammar::Go => go::classify,
            Grammar::Python => python::classify,
            Grammar::Rust => rust::classify,
            Grammar::JavaScript | Grammar::Tsx | Grammar::TypeScript => script::classify,
        };
        // Python's grammar leaves the comments above a block's first item outside the block.
        let above = std::iter::successors(block.prev_sibling(), Node::prev_sibling);
        let mut leads: Vec<Node> =
            above.take_while(|node| block.kind() == "block" && node.kind() == "comment").collect();
        leads.reverse();
        let mut last_item_row = None;
        let mut is_in_preamble = depth == 0;
        for node in block.named_children(&mut block.walk()).filter(|_| depth < MAX_DEPTH) {
            // A blank line parts a comment from what follows; an attribute belongs to it regardless.
            let is_parted = leads.last().is_some_and(|lead| last_row(*lead) + 1 < node.start_position().row);
            if is_parted && leads.iter().all(|lead| lead.kind().ends_with("comment")) {
                leads.clear();
            }
            let first = leads.first().copied().unwrap_or(node);
            let item = classify(node, &leads, text);
            is_in_preamble &= matches!(item, Item::Lead | Item::Preamble | Item::Import);
            if is_in_preamble {
                self.preamble_end = node.end_byte();
            }
            match item {
                Item::Lead if last_item_row == Some(node.start_position().row) => continue,
                Item::Lead => {
                    leads.push(node);
                    continue;
                }
                Item::Import => self.imports.push(first.start_byte()..end_with_comment(node, text)),
                Item::Symbol(found) => {
                    let path = [outer, &found.path].concat();
                    self.symbols.push(Symbol {
                        path: path.clone(),
                        bytes: first.start_byte()..end_with_comment(node, text),
                        lines: Lines { first: first.start_position().row as u32 + 1, last: last_row(node) as u32 + 1 },
                        line: found.name.start_position().row as u32 + 1,
                        is_container: found.members.is_some(),
                        is_test: found.is_test,
                    });
                    if let Some(members) = found.members {
                        self.walk(grammar, members, text, &path, depth + 1);
                    }
                }
                Item::Group => self.walk(grammar, node, text, outer, depth + 1),
                Item::Preamble | Item::Other => {}
            }
            leads.clear();
            last_item_row = Some(last_row(node));
        }
    }
}

fn last_row(node: Node) -> usize {
    let end = node.end_position();
    if end.column == 0 { end.row.saturating_sub(1) } else { end.row }
}

/// The end of an item, with the separator and the comment that may follow it on its line.
fn end_with_comment(node: Node, text: &str) -> usize {
    let rest = text[node.end_byte()..].split('\n').next().unwrap_or_default();
    let trailer = rest.trim_start_matches([' ', '\t', ',', ';']);
    let is_trailer = trailer.is_empty() || trailer.starts_with("//") || trailer.starts_with("# ");
    node.end_byte() + if is_trailer { rest.len() } else { 0 }
}
