//! Source code as tokens, without what comments and formatters change.

use super::Source;
use crate::basics::id::Digest;
use std::ops::Range;
use tree_sitter::Node;

/// Tokens that formatters add, drop or swap. The shape of the tree still holds what they mean.
const LAYOUT: &[&str] = &[",", ";", "(", ")", "{", "}", "\"", "'", "string_end", "line_continuation"];

enum Step<'tree> {
    Enter(Node<'tree>),
    Token(Node<'tree>),
    Leave(Node<'tree>),
}

impl Source {
    /// The digest of the code within `bytes`; of the text itself where there is no grammar.
    pub(super) fn digest(&self, bytes: Range<usize>) -> Digest {
        self.digest_with(bytes, &[], true)
    }

    /// The same, without the parts in `holes`, and without `names` only of its shape and literals.
    pub(super) fn digest_with(&self, bytes: Range<usize>, holes: &[Range<usize>], names: bool) -> Digest {
        if self.parsed().is_none() {
            return Digest::of_bytes(self.text[bytes].as_bytes());
        }
        let counts = |node: Node| bytes.start <= node.start_byte() && node.end_byte() <= bytes.end && !is_wrapper(node);
        let mut shape = String::new();
        self.walk(&bytes, holes, |step| match step {
            Step::Enter(node) if counts(node) => shape.push('\u{1}'),
            Step::Leave(node) if counts(node) => shape.push('\u{2}'),
            Step::Token(node) if node.kind() == "string_start" => {
                shape += self.text[node.byte_range()].trim_end_matches(['"', '\''])
            }
            Step::Token(node) if !names && node.kind().ends_with("identifier") => shape.push('\0'),
            Step::Token(node) if !is_layout(node) => shape.extend([&self.text[node.byte_range()], "\0"]),
            _ => {}
        });
        Digest::of_bytes(shape.as_bytes())
    }

    /// The tokens within `bytes`.
    pub(super) fn tokens(&self, bytes: Range<usize>) -> Vec<Node<'_>> {
        let mut tokens = vec![];
        self.walk(&bytes, &[], |step| {
            if let Step::Token(node) = step {
                tokens.push(node);
            }
        });
        tokens
    }

    pub(super) fn names(&self, bytes: Range<usize>) -> impl Iterator<Item = &str> {
        self.tokens(bytes)
            .into_iter()
            .filter(|token| token.kind().contains("identifier"))
            .map(|token| &self.text[token.byte_range()])
    }

    /// The code within `bytes` with no white space, comments or strings, in which to look for marks.
    pub(super) fn code(&self, bytes: Range<usize>) -> String {
        let is_quoted =
            |node: &Node| node.kind().contains("string") || matches!(node.kind(), "\"" | "'" | "`" | "escape_sequence");
        self.tokens(bytes)
            .into_iter()
            .filter(|node| !is_quoted(node))
            .map(|node| &self.text[node.byte_range()])
            .collect()
    }

    fn walk<'a>(&'a self, bytes: &Range<usize>, holes: &[Range<usize>], mut visit: impl FnMut(Step<'a>)) {
        let mut pending: Vec<Step> = self.parsed().map(|(tree, _)| Step::Enter(tree.root_node())).into_iter().collect();
        while let Some(step) = pending.pop() {
            let Step::Enter(node) = step else {
                visit(step);
                continue;
            };
            let is_in_hole = holes.iter().any(|hole| hole.start <= node.start_byte() && node.end_byte() <= hole.end);
            if is_in_hole || is_comment(node) {
                continue;
            } else if node.child_count() == 0 || node.kind() == "string_content" {
                visit(Step::Token(node));
                continue;
            }
            visit(step);
            pending.push(Step::Leave(node));
            let (mut cursor, first) = (node.walk(), pending.len());
            let mut has_more = cursor.goto_first_child_for_byte(bytes.start).is_some();
            while has_more && cursor.node().start_byte() < bytes.end {
                pending.extend((cursor.node().end_byte() > bytes.start).then(|| Step::Enter(cursor.node())));
                has_more = cursor.goto_next_sibling();
            }
            pending[first..].reverse();
        }
    }
}

fn is_comment(node: Node) -> bool {
    let is_doc_string =
        || node.named_child_count() == 1 && node.named_child(0).is_some_and(|only| only.kind() == "string");
    node.kind().ends_with("comment") || (node.kind() == "expression_statement" && is_doc_string())
}

fn is_layout(node: Node) -> bool {
    is_comment(node) || LAYOUT.contains(&node.kind())
}

/// A node that only wraps one other, as added parentheses or braces do, or that holds a whole file.
fn is_wrapper(node: Node) -> bool {
    let is_file = matches!(node.kind(), "source_file" | "module" | "program");
    let keeps_meaning = matches!(node.kind(), "string" | "string_literal" | "tuple" | "arguments" | "argument_list");
    is_file
        || (!keeps_meaning && node.children(&mut node.walk()).filter(|child| !is_layout(*child)).take(2).count() == 1)
}
