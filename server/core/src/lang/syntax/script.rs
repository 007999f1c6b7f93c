//! The items of a JavaScript or TypeScript file, `describe` blocks and tests among them.

use super::outline::{Found, Item};
use tree_sitter::Node;

pub fn classify<'tree>(node: Node<'tree>, _leads: &[Node], text: &str) -> Item<'tree> {
    let mut inner = node;
    while matches!(
        inner.kind(),
        "export_statement" | "ambient_declaration" | "expression_statement" | "await_expression"
    ) {
        let wrapped = ["declaration", "value"].iter().find_map(|field| inner.child_by_field_name(field));
        match wrapped.or_else(|| inner.named_child(0)) {
            Some(wrapped) => inner = wrapped,
            None => break,
        }
    }
    let field = |name: &str| inner.child_by_field_name(name);
    let (name, body) = match inner.kind() {
        "comment" | "decorator" => return Item::Lead,
        "import_statement" => return Item::Import,
        "hash_bang_line" | "string" => return Item::Preamble,
        "ERROR" | "statement_block" | "for_in_statement" | "for_statement" | "if_statement" => return Item::Group,
        "call_expression" => return test_block(inner, text).map_or(Item::Other, Item::Symbol),
        "lexical_declaration" | "variable_declaration"
            if inner.named_child(1).is_some_and(|it| it.kind() != "comment") =>
        {
            return Item::Group;
        }
        "lexical_declaration" | "variable_declaration" | "variable_declarator" => {
            let declarator =
                inner.named_child(0).filter(|first| first.kind() == "variable_declarator").unwrap_or(inner);
            let value = declarator.child_by_field_name("value");
            if value.is_some_and(|value| text[value.byte_range()].starts_with("require(")) {
                return Item::Import;
            }
            (declarator.child_by_field_name("name").filter(|name| name.kind() == "identifier"), value)
        }
        "pair" => (field("key"), field("value")),
        "field_definition" => (field("property"), None),
        "assignment_expression" => {
            (field("left").and_then(|left| left.child_by_field_name("property")), field("right"))
        }
        "internal_module" | "module" => {
            let found = field("name").map(|name| Found { members: field("body"), ..Found::named(name, text) });
            return found.map_or(Item::Other, Item::Symbol);
        }
        _ => (field("name"), field("body")),
    };
    let members = body.filter(|body| matches!(body.kind(), "class_body" | "interface_body" | "object"));
    name.map_or(Item::Other, |name| Item::Symbol(Found { members, ..Found::named(name, text) }))
}

/// `describe("title", ...)`, `it.skip("title", ...)`, `test.each(cases)("title", ...)` and so on.
fn test_block<'tree>(call: Node<'tree>, text: &str) -> Option<Found<'tree>> {
    let callee = &text[call.child_by_field_name("function")?.byte_range()];
    let mut words = callee.split(|c: char| !c.is_alphanumeric());
    let is_block = match words.next()? {
        "describe" | "suite" | "xdescribe" | "fdescribe" => true,
        "test" | "it" | "xit" | "xtest" | "fit" => words.next() == Some("describe"),
        _ => return None,
    };
    let arguments = call.child_by_field_name("arguments").filter(|list| list.kind() == "arguments")?;
    let title = arguments.named_child(0)?;
    let callback =
        arguments.named_children(&mut arguments.walk()).skip(1).find_map(|node| node.child_by_field_name("body"));
    Some(Found {
        path: vec![title_text(title, text)],
        name: title,
        members: callback.filter(|_| is_block),
        is_test: !is_block,
    })
}

fn title_text(title: Node, text: &str) -> String {
    if !matches!(title.kind(), "string" | "template_string") {
        return text[title.byte_range()].to_owned();
    }
    let part = |node: Node| match &text[node.byte_range()] {
        escape @ ("\\'" | "\\\"" | "\\`" | "\\\\") => &escape[1..],
        other => other,
    };
    title.named_children(&mut title.walk()).map(part).collect()
}
