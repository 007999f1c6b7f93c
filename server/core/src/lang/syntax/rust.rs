//! The items of a Rust file.

use super::Source;
use super::outline::{Found, Item};
use tree_sitter::Node;

pub fn classify<'tree>(node: Node<'tree>, leads: &[Node], text: &str) -> Item<'tree> {
    let name = match node.kind() {
        "use_declaration" | "extern_crate_declaration" => return Item::Import,
        "line_comment" | "block_comment" if node.child_by_field_name("inner").is_some() => return Item::Preamble,
        "line_comment" | "block_comment" | "attribute_item" => return Item::Lead,
        "inner_attribute_item" => return Item::Preamble,
        "ERROR" => return Item::Group,
        "impl_item" => node.child_by_field_name("type").map(type_name),
        "function_item"
        | "function_signature_item"
        | "struct_item"
        | "enum_item"
        | "union_item"
        | "trait_item"
        | "mod_item"
        | "const_item"
        | "static_item"
        | "type_item"
        | "associated_type"
        | "macro_definition" => node.child_by_field_name("name"),
        _ => None,
    };
    let Some(name) = name else { return Item::Other };
    let marks_test = |lead: &Node| {
        let attribute = text[lead.byte_range()].strip_prefix("#[").unwrap_or_default();
        let path = attribute.split(['(', ']', '=']).next().unwrap_or_default().trim();
        path.ends_with("test") || matches!(path, "test_case" | "test_matrix" | "quickcheck")
    };
    Item::Symbol(Found {
        members: node.child_by_field_name("body").filter(|body| body.kind() == "declaration_list"),
        is_test: node.kind() == "function_item" && leads.iter().any(marks_test),
        ..Found::named(name, text)
    })
}

/// `Parser` in `&'a parse::Parser<T>`.
fn type_name(mut node: Node) -> Node {
    while let Some(inner) = node.child_by_field_name("type").or_else(|| node.child_by_field_name("name")) {
        node = inner;
    }
    node
}

/// `mod name;`, which puts another file into the module tree.
#[derive(Debug, PartialEq, Eq)]
pub struct ModuleDeclaration {
    /// Its name, after those of the inline modules round it.
    pub path: Vec<String>,
    /// The value of its `#[path]` attribute.
    pub file: Option<String>,
}

pub fn module_declarations(source: &Source) -> Vec<ModuleDeclaration> {
    let declaration = |symbol: &super::Symbol| {
        let text = &source.text()[symbol.bytes.clone()];
        let name = symbol.path.last()?;
        let code = text.lines().map(|line| line.split("//").next().unwrap_or_default()).collect::<String>();
        code.trim_end().ends_with(&format!("mod {name};")).then(|| ModuleDeclaration {
            path: symbol.path.clone(),
            file: code.split_once("#[path").and_then(|(_, rest)| rest.split('"').nth(1)).map(str::to_owned),
        })
    };
    // One inside a macro, such as `cfg_if!`, is no symbol.
    let in_macro = source.text().lines().zip(1..).filter_map(|(line, number)| {
        let (visibility, name) = line.trim().strip_suffix(';')?.split_once("mod ")?;
        let is_declaration =
            (visibility.is_empty() || visibility.starts_with("pub")) && source.symbol_at(number).is_none();
        is_declaration.then(|| ModuleDeclaration { path: vec![name.to_owned()], file: None })
    });
    source.symbols().iter().filter(|symbol| !symbol.is_container).filter_map(declaration).chain(in_macro).collect()
}
