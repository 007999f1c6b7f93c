//! Reads a change that only adds constants and empty classes, and puts other values in their place.

use super::outline::Item;
use super::{Source, is_lone_string, lines_of_node};
use crate::lang::code::parts;
use std::iter;
use std::ops::Range;
use tree_sitter::Node;

/// A new name at the top level of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewValue {
    pub name: String,
    pub line: u32,
    place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Value(Range<usize>),
    /// The name of a class is given another value at this byte, where the class ends.
    AfterClass(usize),
}

impl Source {
    /// The new constants and empty classes, or `None` if any other code has changed.
    ///
    /// In a compiled language it is always `None`, since a value of another type would not build.
    pub fn only_new_values(&self, before: &Source) -> Option<Vec<NewValue>> {
        let (grammar, tree) = self.tree()?;
        let language = grammar.language();
        if language.replay.is_compiled || !self.is_parsed_whole() || !before.is_parsed_whole() {
            return None;
        }
        let old_names = before.names(0..before.text.len());
        let mut values = vec![];
        let mut rest = self.text.to_string();
        for item in parts(tree.root_node()).into_iter().rev() {
            let Item::Symbol(definition) = (language.syntax.classify)(item, &[], &self.text) else { continue };
            let name = self.text_of(definition.name);
            if old_names.contains(&name) {
                continue;
            }
            let place = self.place_of(item, definition.name)?;
            values.insert(0, NewValue { name: name.to_owned(), line: lines_of_node(item).first, place });
            rest.replace_range(item.byte_range(), "");
        }
        let rest = Source::with_grammar(self.grammar, rest);
        if rest.digest(0..rest.text.len()) == before.digest(0..before.text.len()) { Some(values) } else { None }
    }

    /// The text in which each of the names stands for the expression `stand_in`.
    pub fn with_stand_in(&self, values: &[NewValue], stand_in: &str) -> String {
        let mut text = self.text.to_string();
        for value in values.iter().rev() {
            match &value.place {
                Place::Value(bytes) => text.replace_range(bytes.clone(), stand_in),
                Place::AfterClass(byte) => text.insert_str(*byte, &format!("\n{} = {stand_in};", value.name)),
            }
        }
        text
    }

    fn place_of(&self, item: Node, name: Node) -> Option<Place> {
        let mut outer = iter::successors(name.parent(), Node::parent);
        if let Some(value) =
            outer.find_map(|node| node.child_by_field_name("value").or(node.child_by_field_name("right")))
        {
            let is_value = (self.language()?.code.is_value)(item, &self.text);
            return if is_value { Some(Place::Value(value.byte_range())) } else { None };
        }
        // A base or a decorator may register the class, which another value for its name would not undo.
        let class = name.parent()?;
        let [_, body] = parts(class)[..] else { return None };
        let is_filler = |member: Node| is_lone_string(member) || matches!(self.text_of(member), "pass" | "...");
        let is_bare = class.kind().starts_with("class") && (class == item || parts(item) == [class]);
        if is_bare && parts(body).into_iter().all(is_filler) { Some(Place::AfterClass(item.end_byte())) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::syntax::rewrite_tests::source;

    #[test]
    fn a_change_that_only_adds_values_gets_stand_ins() {
        for (extension, before, after, expected) in [
            ("py", "A = 1\n", "A = 1\n# Why.\nB: int = f(2)\nC = 3\n", Some("A = 1\n# Why.\nB: int = 0\nC = 0\n")),
            ("py", "", "class Bulk:\n  'Doc.'\n  pass\n", Some("class Bulk:\n  'Doc.'\n  pass\nBulk = 0;\n")),
            ("ts", "f();\n", "f();\nexport const quotes = true;\n", Some("f();\nexport const quotes = 0;\n")),
            ("js", "", "export class Bulk {}\n", Some("export class Bulk {}\nBulk = 0;\n")),
            ("js", "f();\n", "f();\nexports.quotes = true;\n", Some("f();\nexports.quotes = 0;\n")),
            ("py", "A = 1\n", "A = 2\nB = 3\n", None),
            ("py", "A = 1\n", "A = 1\nB = 3\nadd(B)\n", None),
            ("py", "", "from a import old\nB = 3\n", None),
            ("py", "", "class Bulk(Plugin): pass\n", None),
            ("py", "", "@register\nclass Bulk: pass\n", None),
            ("py", "", "class Bulk:\n  rate = 9\n", None),
            ("ts", "", "export interface Bulk {}\n", None),
            ("ts", "", "export type Bulk = 1;\n", None),
            ("rs", "", "const A: u8 = 1;\n", None),
        ] {
            let code = source(extension, after);
            let values = code.only_new_values(&source(extension, before));
            assert_eq!(values.map(|values| code.with_stand_in(&values, "0")).as_deref(), expected, "{after}");
        }
    }
}
