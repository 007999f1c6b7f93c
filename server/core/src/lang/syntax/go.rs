//! The items of a Go file.

use super::outline::{Found, Item};
use tree_sitter::Node;

pub fn classify<'tree>(node: Node<'tree>, _leads: &[Node], text: &str) -> Item<'tree> {
    let name = match node.kind() {
        "comment" => return Item::Lead,
        "import_declaration" => return Item::Import,
        "package_clause" => return Item::Preamble,
        "var_spec_list" | "ERROR" => return Item::Group,
        "type_declaration" | "const_declaration" | "var_declaration" => {
            let only = node.named_child(0).filter(|_| node.named_child_count() == 1);
            match only.and_then(|spec| spec.child_by_field_name("name")) {
                None => return Item::Group,
                name => name,
            }
        }
        _ => node.child_by_field_name("name"),
    };
    let Some(name) = name else { return Item::Other };
    let mut found = Found::named(name, text);
    match node.child_by_field_name("receiver").and_then(|list| list.named_child(0)?.child_by_field_name("type")) {
        Some(receiver) => {
            let owner = text[receiver.byte_range()].trim_start_matches(['*', ' ']).split('[').next();
            found.path.insert(0, owner.unwrap_or_default().to_owned());
        }
        None => {
            let is_named_as_test = ["Test", "Example", "Fuzz"].iter().any(|prefix| found.path[0].starts_with(prefix));
            found.is_test = node.kind() == "function_declaration" && is_named_as_test && found.path[0] != "TestMain";
        }
    }
    Item::Symbol(found)
}
