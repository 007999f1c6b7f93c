//! A digest of source code that comments and formatters leave alone.

use super::Source;
use crate::id::Digest;
use std::ops::Range;
use tree_sitter::Node;

/// Tokens that formatters add, drop or swap. The shape of the tree still holds what they mean.
const LAYOUT: &[&str] = &[",", ";", "(", ")", "{", "}", "\"", "'", "string_end", "line_continuation"];

impl Source {
    /// The digest of the code within `bytes`; of the text itself where there is no grammar.
    pub(super) fn digest(&self, bytes: Range<usize>) -> Digest {
        let Some((tree, _)) = self.parsed() else {
            return Digest::of_bytes(self.text[bytes].as_bytes());
        };
        let mut shape = String::new();
        // Nothing stands for the end of a node's children.
        let mut pending = vec![Some(tree.root_node())];
        while let Some(next) = pending.pop() {
            let Some(node) = next else {
                shape.push('\u{2}');
                continue;
            };
            if node.end_byte() <= bytes.start || bytes.end <= node.start_byte() || is_layout(node) {
                continue;
            }
            let text = &self.text[node.byte_range()];
            if node.kind() == "string_start" {
                shape += text.trim_end_matches(['"', '\'']);
            } else if node.child_count() == 0 || node.kind() == "string_content" {
                shape.extend([text, "\0"]);
            } else {
                if bytes.start <= node.start_byte() && node.end_byte() <= bytes.end && !is_wrapper(node) {
                    shape.push('\u{1}');
                    pending.push(None);
                }
                let children: Vec<Node> = node.children(&mut node.walk()).collect();
                pending.extend(children.into_iter().rev().map(Some));
            }
        }
        Digest::of_bytes(shape.as_bytes())
    }
}

fn is_layout(node: Node) -> bool {
    let is_doc_string = node.kind() == "expression_statement"
        && node.named_child_count() == 1
        && node.named_child(0).is_some_and(|only| only.kind() == "string");
    is_doc_string || node.kind().ends_with("comment") || LAYOUT.contains(&node.kind())
}

/// A node that only wraps one other, as added parentheses or braces do, or that holds a whole file.
fn is_wrapper(node: Node) -> bool {
    let meaningful = node.children(&mut node.walk()).filter(|child| !is_layout(*child)).count();
    (meaningful == 1 && !matches!(node.kind(), "string" | "string_literal" | "tuple" | "arguments" | "argument_list"))
        || node.parent().is_none()
}
