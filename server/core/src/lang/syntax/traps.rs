//! Traps before single statements, which show whether a test gets as far as those.

use super::{Source, Statement, lines_of_node};
use crate::basics::text::Lines;
use crate::lang::code::{Code, descend, parts};
use std::ops::Range;
use tree_sitter::Node;

/// An edit that makes the code fail just before a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub statement: Statement,
    pub bytes: Range<usize>,
    pub replacement: String,
    /// If the statement never runs, nothing more is worth saying of these: the rest of its block, and the head of a
    /// block that it opens.
    pub explained: Lines,
}

impl Source {
    /// A trap for each of the statements that starts a straight run of code. None is for the first in a function.
    pub fn traps_before(&self, statements: &[Statement]) -> Vec<Trap> {
        let Some((grammar, tree)) = self.tree() else { return vec![] };
        let code = &grammar.language().code;
        let listed_at = |node: Node| statements.iter().find(|it| it.lines.first == lines_of_node(node).first);
        let mut traps = vec![];
        let mut last_line = 0;
        descend(tree.root_node(), |node| {
            let Some(statement) = listed_at(node) else { return true };
            if statement.lines.first == last_line || !is_statement(code, node) {
                return true;
            }
            last_line = statement.lines.first;
            let follows_on =
                statement_before(code, node).is_some_and(|it| listed_at(it).is_some() && !branches(code, it));
            if !follows_on && !opens_function(code, node, self.text()) {
                traps.push(self.trap(code, node, statement));
            }
            true
        });
        traps
    }

    fn trap(&self, code: &Code, node: Node, statement: &Statement) -> Trap {
        let statement = statement.clone();
        let start = node.start_byte();
        let Some(block) = block_of(code, node) else {
            let replacement = format!("{{ {} {} }}", code.trap, self.text_of(node));
            return Trap { statement, bytes: node.byte_range(), replacement, explained: lines_of_node(node) };
        };
        let replacement = match self.indent_at(start) {
            Some(indent) => format!("{}\n{indent}", code.trap),
            None => format!("{}; ", code.trap.trim_end_matches(';')),
        };
        let mut explained = lines_of_node(node);
        explained.last = parts(block).last().map_or(explained.last, |last| lines_of_node(*last).last);
        if statement_before(code, node).is_none()
            && let Some(owner) = block.parent()
        {
            explained.first = lines_of_node(owner).first;
        }
        Trap { statement, bytes: start..start, replacement, explained }
    }
}

fn block_of<'tree>(code: &Code, node: Node<'tree>) -> Option<Node<'tree>> {
    node.parent().filter(|parent| code.blocks.contains(&parent.kind()))
}

/// Outside a block, it may be the value of a match's arm, or what an `if` with no braces holds.
fn is_statement(code: &Code, node: Node) -> bool {
    let is_arm =
        node.parent().is_some_and(|arm| arm.kind().ends_with("_arm") && arm.child_by_field_name("value") == Some(node));
    let is_block = code.blocks.contains(&node.kind()) || node.kind().ends_with("block");
    node.is_named() && !is_block && (block_of(code, node).is_some() || is_arm || node.kind().ends_with("statement"))
}

fn statement_before<'tree>(code: &Code, node: Node<'tree>) -> Option<Node<'tree>> {
    parts(block_of(code, node)?).into_iter().take_while(|other| *other != node).last()
}

/// Whether it may keep the next statement from running, other than by failing.
fn branches(code: &Code, statement: Node) -> bool {
    let mut has_inner_statement = false;
    descend(statement, |node| {
        has_inner_statement |= node != statement && (code.blocks.contains(&node.kind()) || is_statement(code, node));
        !has_inner_statement
    });
    has_inner_statement
}

fn opens_function(code: &Code, node: Node, text: &str) -> bool {
    let Some(block) = block_of(code, node) else { return false };
    let mut outer = std::iter::successors(block.parent(), Node::parent);
    let owner = outer.find(|outer| outer.kind() != "block");
    let is_body =
        owner.is_some_and(|owner| code.functions.contains(&owner.kind()) && (code.function_name)(owner).is_some());
    is_body && parts(block).into_iter().take_while(|other| *other != node).all(|other| (code.stays_first)(other, text))
}
