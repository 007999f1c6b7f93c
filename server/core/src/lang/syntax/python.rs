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

/// An import, an `if TYPE_CHECKING:` that holds nothing else, or a `try` round imports whose
/// fallback only imports or sets a name to `None`.
fn only_imports(node: Node) -> bool {
    let all = |holds: fn(Node) -> bool| node.named_children(&mut node.walk()).all(holds);
    match node.kind() {
        "import_statement" | "import_from_statement" | "future_import_statement" => true,
        "if_statement" => {
            node.child_by_field_name("alternative").is_none()
                && node.child_by_field_name("consequence").is_some_and(only_imports)
        }
        "block" => all(only_imports),
        "try_statement" => all(|part| only_imports(part) || part.kind() == "except_clause" && is_fallback(part)),
        _ => false,
    }
}

fn is_fallback(clause: Node) -> bool {
    let sets_none = |line: Node| {
        line.named_child(0).and_then(|it| it.child_by_field_name("right")).is_some_and(|it| it.kind() == "none")
    };
    let block = clause.named_children(&mut clause.walk()).last();
    block.is_some_and(|block| {
        block
            .named_children(&mut block.walk())
            .all(|line| only_imports(line) || sets_none(line) || line.kind() == "pass_statement")
    })
}
