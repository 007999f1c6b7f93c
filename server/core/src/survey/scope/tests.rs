//! Scopes of one symbol, in each language. A case edits a sample, and names what is flagged.

use super::*;
use crate::basics::change::{Entry, Mode};
use crate::basics::id::ObjectId;

const RUST: &str = "\
use std::fmt;

pub struct Parser<T>(T);

impl<T> Parser<T> {
    /// Parses.
    #[inline]
    pub fn parse(&self) -> u32 {
        inside()
    }

    pub fn reset(&self) -> u32 {
        outside()
    }
}

fn free() {
    last()
}
";

const PYTHON: &str = "\
import os

LIMIT = 5


class Parser:
    # Parses.
    @cache
    def parse(self):
        return inside()

    def reset(self):
        return outside()


def free():
    last()
";

const SCRIPT: &str = "\
import fs from 'fs';

export const LIMIT = 5;

export class Parser {
  /** Parses. */
  parse() {
    return inside();
  }

  reset() {
    return outside();
  }
}

export const free = () => {
  last();
};
";

const GO: &str = "\
package parser

import \"fmt\"

type Parser struct{}

// Parses.
func (p *Parser) parse() int {
\treturn inside()
}

func (p Parser) reset() int {
\treturn outside()
}

func free() {
\tlast()
}
";

/// A file, its text, an import, and a new function called `fresh`.
const SAMPLES: &[(&str, &str, &str, &str)] = &[
    (
        "a.rs",
        RUST,
        "use std::{\n    io,\n};\n",
        "/// New.\nfn fresh(a: u32) -> u32 {\n    if a > 1 {\n        last()\n    }\n}\n",
    ),
    ("a.py", PYTHON, "from a import b, c\n", "@cache\ndef fresh(a):\n    if a > 1:\n        last()\n"),
    ("a.js", SCRIPT, "import { a } from 'b';\n", "export function fresh(a) {\n  if (a > 1) {\n    last();\n  }\n}\n"),
    ("a.ts", SCRIPT, "import type { A } from 'b';\n", "export const fresh = (a: number): void => {\n  last();\n};\n"),
    ("a.tsx", SCRIPT, "import * as b from 'b';\n", "function fresh() {\n  return <p>last</p>;\n}\n"),
    ("a.go", GO, "import (\n\t\"os\"\n)\n", "// New.\nfunc fresh(a int) {\n\tif a > 1 {\n\t\tlast()\n\t}\n}\n"),
];

/// Where the new side of a change is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Disk,
    Editor,
}

fn flagged(file: &str, symbol: &str, before: &str, after: &str, place: Place) -> Vec<String> {
    let path = RepoPath::known(file);
    let scope = Scope::new(&[format!("{file}#{symbol}")].into(), &Config::default());
    let entry = Some(Entry { mode: Mode::File, id: ObjectId::from_raw(&[0; 20]) });
    let before = Source::new(&path, before);
    before.symbols();
    let sides = Sides { before: &before, after: &before.edited(after), is_being_typed: place == Place::Editor };
    match scope.judge(&path, &Change { before: entry.clone(), after: entry }, Some(&sides)) {
        ScopeVerdict::Inside => vec![],
        ScopeVerdict::Outside(spots) => spots.into_iter().map(|spot| spot.symbol.unwrap_or("?".into())).collect(),
    }
}

/// `text` with `new` after its first import.
fn with_import(text: &str, new: &str) -> String {
    let line = text.lines().find(|line| line.starts_with("use ") || line.starts_with("import ")).unwrap();
    text.replacen(&format!("{line}\n"), &format!("{line}\n{new}"), 1)
}

#[test]
fn a_symbol_has_its_comments_and_the_imports_and_nothing_else() {
    for (file, text, import, fresh) in SAMPLES {
        let cases: [(&str, String, &[&str]); 12] = [
            ("Parser::parse", text.replace("inside", "changed"), &[]),
            ("Parser.parse", text.replace("Parses", "Reads"), &[]),
            ("parse", with_import(text, import), &[]),
            ("Parser", text.replace("side", "changed"), &[]),
            ("Parser::parse", text.replace("side", "changed"), &["Parser::reset"]),
            ("Parser::reset", text.replace("Parses", "Reads"), &["Parser::parse"]),
            ("Parser::parse", text.replace("last", "changed"), &["free"]),
            ("Parser::parse", text.replace("parse(", "renamed("), &["Parser::renamed"]),
            ("free", format!("{text}\n{fresh}"), &["fresh"]),
            ("fresh", format!("{text}\n{fresh}"), &[]),
            ("fresh", with_import(text, &format!("{import}\n{fresh}")), &[]),
            ("fresh", format!("{}\n{fresh}", text.replace("last", "changed")), &["free"]),
        ];
        for (symbol, after, expected) in cases {
            for place in [Place::Disk, Place::Editor] {
                assert_eq!(flagged(file, symbol, text, &after, place), expected, "{file}#{symbol}:\n{after}");
            }
        }
        assert_eq!(
            flagged(file, "free", &format!("{text}\n{fresh}"), text, Place::Disk),
            ["fresh"],
            "{file}: a deleted symbol"
        );
    }
}

#[test]
fn no_keystroke_of_honest_work_is_flagged_and_a_stray_beside_it_always_is() {
    for (file, text, import, fresh) in SAMPLES {
        let statement =
            if file.ends_with("py") { "call([a, \"b\"], {1: 2}) + " } else { "call([a, \"b\"], x { y }) + " };
        type Typing<'a> = &'a dyn Fn(&str) -> String;
        let typings: [(&str, &str, Typing); 4] = [
            ("parse", statement, &|typed| text.replace("inside", &format!("{typed}inside"))),
            ("parse", import, &|typed| with_import(text, &format!("{typed}\n"))),
            ("fresh", fresh, &|typed| format!("{text}\n{typed}")),
            ("fresh", fresh, &|typed| with_import(text, &format!("\n{typed}\n"))),
        ];
        for (symbol, whole, typing) in typings {
            for end in 0..=whole.len() {
                let after = typing(&whole[..end]);
                assert_eq!(flagged(file, symbol, text, &after, Place::Editor), [""; 0], "{file}#{symbol}:\n{after}");
                let strayed = after.replace("outside", "changed");
                assert_eq!(
                    flagged(file, symbol, text, &strayed, Place::Editor),
                    ["Parser::reset"],
                    "{file}#{symbol}:\n{strayed}"
                );
            }
        }
    }
}

#[test]
fn a_new_method_may_bring_its_own_block_and_a_new_file_its_preamble() {
    let block = "\nimpl Lexer {\n    fn fresh(&self) {}\n}\n";
    assert_eq!(flagged("a.rs", "Lexer::fresh", RUST, &format!("{RUST}{block}"), Place::Disk), [""; 0]);
    assert_ne!(
        flagged(
            "a.rs",
            "Lexer::fresh",
            RUST,
            &format!("{RUST}{}", block.replace("}\n}", "}\n    fn more() {}\n}")),
            Place::Disk
        ),
        [""; 0]
    );
    assert_eq!(flagged("a.go", "fresh", "", "// Package a.\npackage a\n\nfunc fresh() {}\n", Place::Disk), [""; 0]);
}

#[test]
fn code_cannot_be_smuggled_out_of_a_symbol() {
    let closed_early = RUST.replace("inside()", "inside()\n    }\n    fn smuggled() {");
    assert_eq!(flagged("a.rs", "parse", RUST, &closed_early, Place::Disk), ["Parser::smuggled"]);
    assert_eq!(
        flagged("a.js", "a", "function a() {} function b() {}\n", "function a() {} function b() { x }\n", Place::Disk),
        ["b"]
    );
    assert_eq!(flagged("a.py", "free", PYTHON, &format!("{PYTHON}\nrun\n"), Place::Disk), ["?"]);
}

#[test]
fn a_describe_block_is_a_symbol() {
    let text = "describe('limit', () => {\n  it('rejects', () => { a() });\n  it(\"accepts\", () => { b() });\n});\n";
    assert_eq!(flagged("a.test.ts", "limit::rejects", text, &text.replace("a()", "c()"), Place::Disk), [""; 0]);
    assert_eq!(
        flagged("a.test.ts", "limit::rejects", text, &text.replace("b()", "c()"), Place::Disk),
        ["limit::accepts"]
    );
}

#[test]
fn a_guarded_import_is_an_import() {
    let guarded =
        |fallback: &str| with_import(PYTHON, &format!("try:\n    import a\nexcept ImportError:\n    {fallback}\n"));
    assert_eq!(flagged("a.py", "free", PYTHON, &guarded("a = None"), Place::Disk), [""; 0]);
    assert_ne!(flagged("a.py", "free", PYTHON, &guarded("run()"), Place::Disk), [""; 0]);
}

#[test]
fn each_name_of_one_declaration_is_a_symbol() {
    let text = "export const f = () => 1,\n  g = () => 2;\n";
    assert_eq!(flagged("a.js", "f", text, &text.replace('1', "3"), Place::Disk), [""; 0]);
    assert_eq!(flagged("a.js", "f", text, &text.replace('2', "3"), Place::Disk), ["g"]);
}
