//! The items of a Python file.

use super::outline::{Found, Item};
use tree_sitter::Node;

pub fn classify<'tree>(node: Node<'tree>, _leads: &[Node], text: &str) -> Item<'tree> {
    let definition = node.child_by_field_name("definition").unwrap_or(node);
    match (definition.kind(), definition.child_by_field_name("name")) {
        ("comment", _) => Item::Lead,
        _ if only_imports(node) => Item::Import,
        ("function_definition", Some(name)) => {
            Item::Symbol(Found { is_test: text[name.byte_range()].starts_with("test"), ..Found::named(name, text) })
        }
        ("class_definition", Some(name)) => {
            Item::Symbol(Found { members: definition.child_by_field_name("body"), ..Found::named(name, text) })
        }
        ("expression_statement", _) => match node.named_child(0) {
            Some(string) if string.kind() == "string" => Item::Preamble,
            Some(assignment) => assigned(assignment, text),
            None => Item::Other,
        },
        ("if_statement" | "try_statement" | "block" | "else_clause" | "elif_clause" | "except_clause" | "ERROR", _) => {
            Item::Group
        }
        _ => Item::Other,
    }
}

fn assigned<'tree>(assignment: Node<'tree>, text: &str) -> Item<'tree> {
    let name = assignment.child_by_field_name("left").filter(|left| left.kind() == "identifier");
    name.map_or(Item::Other, |name| Item::Symbol(Found::named(name, text)))
}

/// An import, or an `if TYPE_CHECKING:` that holds nothing else.
fn only_imports(node: Node) -> bool {
    let is_import =
        |node: Node| matches!(node.kind(), "import_statement" | "import_from_statement" | "future_import_statement");
    let guarded = node.child_by_field_name("consequence").filter(|_| node.child_by_field_name("alternative").is_none());
    is_import(node) || guarded.is_some_and(|block| block.named_children(&mut block.walk()).all(is_import))
}
