//! TypeScript and TSX. Their grammars extend JavaScript's, and their tests are written and run in the same way.

use super::code::Code;
use super::javascript::JAVASCRIPT;
#[cfg(test)]
use super::language::Sample;
use super::language::{Dialect, Language, Syntax};
use super::manifest::Manifest;
use tree_sitter::Node;

pub(super) const TYPESCRIPT: Language = Language {
    name: "typescript",
    title: "TypeScript",
    dialects: &[
        Dialect {
            name: "TypeScript",
            extensions: &["ts", "mts", "cts"],
            grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        },
        Dialect { name: "Tsx", extensions: &["tsx"], grammar: || tree_sitter_typescript::LANGUAGE_TSX.into() },
    ],
    embedded_in: JAVASCRIPT.embedded_in,
    // A manifest is listed once, and `package.json` is JavaScript's.
    manifests: &[Manifest { name: "deno.json", lock_files: &["deno.lock"] }],
    // Stored digests treat a `module` block as they treat a file.
    syntax: Syntax { files: &["program", "module"], ..JAVASCRIPT.syntax },
    code: Code { empty_value, ..JAVASCRIPT.code },
    gaming: JAVASCRIPT.gaming,
    test_files: JAVASCRIPT.test_files,
    test_names: JAVASCRIPT.test_names,
    test_marks: JAVASCRIPT.test_marks,
    vocabulary: JAVASCRIPT.vocabulary,
    inline_tests: None,
    replay: JAVASCRIPT.replay,
    #[cfg(test)]
    sample: SAMPLE,
};

/// A `never` fits every type, but a setter may return no value at all, and a constructor has to set its fields.
fn empty_value(function: Node, text: &str) -> Option<String> {
    if function.child_by_field_name("name").is_some_and(|name| &text[name.byte_range()] == "constructor") {
        return None;
    }
    let is_setter = function.children(&mut function.walk()).any(|word| word.kind() == "set");
    Some(if is_setter { String::new() } else { "undefined as never".to_owned() })
}

#[cfg(test)]
const SAMPLE: Sample = Sample {
    code: "import type { Amount } from './amount';

// Doubles.
export function double(amount: Amount): Amount {
  return 2 * amount;
}

export const other = (): number => 7;
",
    ..JAVASCRIPT.sample
};
