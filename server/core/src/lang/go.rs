//! Go.

mod code;

#[cfg(test)]
use super::language::Sample;
use super::language::{
    Call, CaseNames, Dialect, Language, OtherMarks, Replay, Syntax, TestFiles, TestMarks, TestNames,
};
use super::manifest::Manifest;
use super::syntax::outline::{Definition, Item};
use super::syntax::{Source, Symbol, has_parent, new_imports};
use super::vocabulary::{COMMON_VOCABULARY, starts_with_any};
use tree_sitter::Node;

pub(super) const GO: Language = Language {
    name: "go",
    title: "Go",
    dialects: &[Dialect { name: "Go", extensions: &["go"], grammar: || tree_sitter_go::LANGUAGE.into() }],
    embedded_in: &[],
    manifests: &[Manifest { name: "go.mod", lock_files: &["go.sum", "go.work.sum"] }],
    syntax: Syntax {
        classify,
        line_comment: "//",
        is_doc_string: |_| false,
        is_statement: |node| node.kind().ends_with("statement") || has_parent(node, "block"),
        metavariable_sigil: 'µ',
        files: &["source_file"],
        blocks_after_their_comments: &[],
        layout: &[],
        meaningful_wrappers: &["argument_list"],
        whole_tokens: &[],
        string_openers: &[],
        name_endings: &["identifier"],
        name_bindings: &[],
        literal_endings: &["_literal", "literal_content"],
        argument_lists: &["argument"],
    },
    code: code::CODE,
    gaming: code::GAMING,
    test_files: TestFiles {
        has_tests: |path| path.stem().ends_with("_test"),
        support_stems: &[],
        in_source_guard: None,
    },
    test_names: TestNames {
        joints: &["."],
        file_prefix: |_| None,
        cases: CaseNames::Suffix(&['/', ':']),
        has_template_title: |_, _| false,
        title_token: None,
        is_reported_by_folder: true,
    },
    test_marks: TestMarks {
        skips: &[".Skip(", ".Skipf(", ".SkipNow(", ".T){return"],
        expects_failure: &[],
        runs_alone: &[],
        tables: &[":=range"],
        lookalikes: &[],
        block_settings: &[],
        other_marks: build_constraint,
        is_assertion,
        is_unfinished: |_| false,
    },
    vocabulary: &COMMON_VOCABULARY,
    inline_tests: None,
    replay: Replay {
        is_compiled: true,
        scaffolding: new_imports,
        stub_of_new_file: Some(package_clause),
        unused_import_errors: &["and not used"],
    },
    #[cfg(test)]
    sample: SAMPLE,
};

fn classify<'tree>(node: Node<'tree>, _leads: &[Node], text: &str) -> Item<'tree> {
    let name = match node.kind() {
        "comment" => return Item::Lead,
        "import_declaration" => return Item::Import,
        "package_clause" => return Item::Preamble,
        "var_spec_list" | "ERROR" => return Item::Group,
        "type_declaration" | "const_declaration" | "var_declaration" => match only_declared_name(node) {
            Some(name) => name,
            None => return Item::Group,
        },
        _ => match node.child_by_field_name("name") {
            Some(name) => name,
            None => return Item::Other,
        },
    };
    let mut definition = Definition::named(name, text);
    match receiver_type(node, text) {
        Some(owner) => definition.path.insert(0, owner.to_owned()),
        None => definition.is_test = node.kind() == "function_declaration" && is_test_name(&text[name.byte_range()]),
    }
    Item::Symbol(definition)
}

fn only_declared_name(declaration: Node) -> Option<Node> {
    if declaration.named_child_count() != 1 {
        return None;
    }
    declaration.named_child(0)?.child_by_field_name("name")
}

/// Finds `Parser` in `func (p *Parser[T]) parse()`.
fn receiver_type<'a>(method: Node, text: &'a str) -> Option<&'a str> {
    let receiver = method.child_by_field_name("receiver")?.named_child(0)?.child_by_field_name("type")?;
    text[receiver.byte_range()].trim_start_matches(['*', ' ']).split('[').next()
}

fn is_test_name(name: &str) -> bool {
    starts_with_any(name, &["Test", "Example", "Fuzz"]) && name != "TestMain"
}

/// A build constraint may leave out all the tests of its file.
fn build_constraint(source: &Source, _test: &Symbol) -> OtherMarks {
    let is_constrained = source.text().lines().any(|line| line.starts_with("//go:build"));
    OtherMarks { skips: usize::from(is_constrained), ..OtherMarks::NONE }
}

fn is_assertion(call: &Call) -> bool {
    let is_member = call.before == ".";
    call.name == "require"
        || (is_member && call.name == "Error")
        || (is_member && call.after == "(" && starts_with_any(call.name, &["Errorf", "Fatal", "Fail"]))
}

/// A package with no file at all is an error that has no line, so a new file keeps this much.
fn package_clause(text: &str) -> &str {
    text.lines().find(|line| line.starts_with("package ")).unwrap_or_default()
}

#[cfg(test)]
const SAMPLE: Sample = Sample {
    code: "package sums

import \"fmt\"

// Doubles.
func double(amount int) int {
	return 2 * amount
}

func other() {
	fmt.Println(7)
}
",
    pattern: "2 * $AMOUNT",
    test_file: "sums_test",
    tests: "package sums

func TestDoubles(t *testing.T) {
	assert.Equal(t, 4, double(2))
	if double(3) != 6 { t.Fatal() }
}

func TestAdds(t *testing.T) {
	assert(1+1 == 2)
}
",
    test_names: ["TestDoubles", "TestAdds"],
    case_name: "TestDoubles/small",
    skip: ["assert.Equal", "t.Skip()\n\tassert.Equal"],
};
