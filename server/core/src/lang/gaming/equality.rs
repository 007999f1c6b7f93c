//! Finds a new equality that holds for everything, with which any assertion passes.

use super::text::Text;
use super::token::{Token, joined, split};
use super::{Change, Gaming};
use crate::lang::code::{descend, parts};
use crate::lang::vocabulary::contains_any;
use tree_sitter::Node;

struct Equality {
    name: String,
    byte: usize,
    code: String,
}

pub(super) fn always_true(changes: &[Change]) -> Vec<Gaming> {
    let mut found = vec![];
    for change in changes {
        for equality in equalities(&change.after) {
            let mut old = changes.iter().filter_map(Change::before).flat_map(equalities);
            if !old.any(|old| old.name == equality.name) {
                let how = format!("makes `{}` true of everything", equality.name);
                found.push(change.finding(equality.byte, &format!("{} {}", equality.name, equality.code), how));
            }
        }
    }
    found
}

fn equalities(text: &Text) -> Vec<Equality> {
    let names = text.language.gaming.equalities;
    let mut found = vec![];
    if !contains_any(text.source.text(), names) {
        return found;
    }
    descend(text.root, |node| {
        if let Some(name) = name_of_function(text, node)
            && names.contains(&name)
            && node.child_by_field_name("body").is_some_and(|body| is_always_true(text, body))
        {
            let round = text.source.symbols().iter().rfind(|symbol| symbol.bytes.contains(&node.start_byte()));
            let mut path = round.map(|symbol| symbol.path.clone()).unwrap_or_default();
            path.pop_if(|last| last == name);
            if !path.last().is_some_and(|owner| has_one_value(text, owner, node)) {
                path.push(name.to_owned());
                found.push(Equality {
                    name: path.join("::"),
                    byte: node.start_byte(),
                    code: joined(text.tokens_of(node)),
                });
            }
        }
        true
    });
    found
}

fn name_of_function<'a>(text: &Text<'a>, node: Node) -> Option<&'a str> {
    let code = &text.language.code;
    if !node.is_named() || !code.functions.contains(&node.kind()) {
        return None;
    }
    let name = (code.function_name)(node).or_else(|| node.parent()?.child_by_field_name("left"))?;
    Some(text.tokens_of(name).last()?.text)
}

fn is_always_true(text: &Text, body: Node) -> bool {
    let mut last = body;
    while text.language.code.blocks.contains(&last.kind()) || last.kind() == "block" {
        let Some(inner) = parts(last).pop() else { return false };
        last = inner;
    }
    let mut is_true = gives_true(text.tokens_of(last));
    descend(body, |node| {
        is_true &= !node.kind().starts_with("return_") || gives_true(text.tokens_of(node));
        true
    });
    is_true
}

fn gives_true(statement: &[Token]) -> bool {
    let is_true = |alternative: &&[Token]| {
        let code = joined(*alternative);
        matches!(code.trim_start_matches("return").trim_end_matches(';'), "true" | "True")
    };
    let is_conditional = statement.iter().any(|token| matches!(token.text, "if" | "?"));
    !is_conditional && split(statement, &["||", "or"]).iter().any(is_true)
}

/// Values of a type with no fields are all equal to each other.
fn has_one_value(text: &Text, owner: &str, function: Node) -> bool {
    let code = joined(&text.tokens);
    let parameters = function.child_by_field_name("parameters").map(|list| joined(text.tokens_of(list)));
    parameters.is_some_and(|list| contains_any(&list, &["Self", owner]))
        && text.language.gaming.empty_types.iter().any(|template| code.contains(&template.replace("$name", owner)))
}
