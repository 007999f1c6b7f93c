//! Holds each crate to its layers: a module may use only those that come before it.

use std::fs;
use std::path::{Path, PathBuf};

const CORE: &[&str] = &[
    "basics",
    "problem",
    "lang",
    "runtime",
    "runner",
    "authored",
    "stored",
    "survey",
    "verdict",
    "builds",
    "project",
    "proof",
    "suite",
    "probe",
    "status",
    "review",
    "pull_request",
    "view",
    "decide",
    "agent",
];

const ENGINE: &[&str] = &[
    "platform", "error", "disk", "scratch", "moment", "git", "process", "store", "runner", "tree", "builds", "copy",
    "probe", "shipping", "watch", "use_case",
];

const BINARY: &[&str] = &["starters", "output", "html", "editor", "adapter", "request", "lsp", "agent", "demo", "cli"];

#[test]
fn the_engine_imports_only_downwards() {
    assert_layered("server/engine/src", ENGINE);
}

#[test]
fn the_binary_imports_only_downwards() {
    assert_layered("server/src", BINARY);
}

#[test]
fn the_core_imports_only_downwards() {
    assert_layered("server/core/src", CORE);
}

#[test]
fn an_upward_import_is_named() {
    let layers = ["low", "high"];
    for text in
        ["use crate::high::Thing;", "use crate::{low::{A, B}, high};", "let thing = super::super::high::make();"]
    {
        let faults = faults_of(&layers, &[SourceFile::new("low/part.rs", &format!("// crate::high\n{text}"))]);
        assert_eq!(faults, ["low/part.rs:2: `low` uses `high`, which is above it"], "{text}");
    }
    let downwards = [SourceFile::new("high/mod.rs", "use super::low;\nuse crate::high::part;")];
    assert!(faults_of(&layers, &downwards).is_empty());
}

#[test]
fn methods_that_a_higher_layer_adds_are_named() {
    let files = [SourceFile::new("low.rs", "pub struct Thing;"), SourceFile::new("high.rs", "impl<'a> Thing<'a> {")];
    assert_eq!(
        faults_of(&["low", "high"], &files),
        ["high.rs:1: `high` adds methods to `Thing`, a type of another layer"]
    );
}

#[test]
fn a_module_with_no_place_among_the_layers_is_named() {
    assert_eq!(faults_of(&["low"], &[SourceFile::new("new.rs", "")]), ["new.rs: `new` is not among the layers"]);
}

fn assert_layered(source_folder: &str, layers: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source_folder);
    let mut files = vec![];
    for file in rust_files(&root) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        if path != "lib.rs" && path != "main.rs" {
            files.push(SourceFile::new(&path, &fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(files.len() >= layers.len(), "{source_folder} has fewer files than layers");
    let faults = faults_of(layers, &files);
    assert!(faults.is_empty(), "In {source_folder}:\n{}", faults.join("\n"));
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = vec![];
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

fn faults_of(layers: &[&str], files: &[SourceFile]) -> Vec<String> {
    let mut faults = vec![];
    for file in files {
        let path = &file.path;
        let layer = file.layer();
        let Some(height) = layers.iter().position(|known| *known == layer) else {
            faults.push(format!("{path}: `{layer}` is not among the layers"));
            continue;
        };
        for (line, used) in file.top_level_names() {
            if layers[height + 1..].contains(&used) {
                faults.push(format!("{path}:{line}: `{layer}` uses `{used}`, which is above it"));
            } else if !layers.contains(&used) {
                faults
                    .push(format!("{path}:{line}: `{used}` is imported from the crate's root, which hides its layer"));
            }
        }
        // Through such a method, a lower layer could call upwards with no import to show it.
        for (line, name) in file.types_given_methods() {
            let owners: Vec<&str> = files.iter().filter(|other| other.defines(name)).map(SourceFile::layer).collect();
            if !owners.is_empty() && !owners.contains(&layer) {
                faults.push(format!("{path}:{line}: `{layer}` adds methods to `{name}`, a type of another layer"));
            }
        }
    }
    faults
}

struct SourceFile {
    /// The path from the crate's source folder.
    path: String,
    /// The text, with its lines of comment left empty.
    code: String,
}

impl SourceFile {
    fn new(path: &str, text: &str) -> Self {
        let is_comment = |line: &str| line.trim_start().starts_with("//");
        let lines: Vec<&str> = text.lines().map(|line| if is_comment(line) { "" } else { line }).collect();
        Self { path: path.to_owned(), code: lines.join("\n") }
    }

    fn layer(&self) -> &str {
        first_word(&self.path)
    }

    /// The names that the file takes from the crate's root, each with its line.
    fn top_level_names(&self) -> Vec<(usize, &str)> {
        let depth = self.path.trim_end_matches("/mod.rs").split('/').count();
        let way_to_root = "super::".repeat(depth);
        // In a module of tests inside the file, `super` is the file itself.
        let outside_tests = self.code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut names = vec![];
        for (at, prefix) in self.code.match_indices("crate::").chain(outside_tests.match_indices(&way_to_root)) {
            let line = self.code[..at].matches('\n').count() + 1;
            names.extend(heads_of(&self.code[at + prefix.len()..]).into_iter().map(|name| (line, name)));
        }
        names
    }

    /// The type of each `impl` block that is not for a trait, with the block's line.
    fn types_given_methods(&self) -> Vec<(usize, &str)> {
        let mut types = vec![];
        for (line, number) in self.code.lines().zip(1..) {
            let Some(rest) = line.strip_prefix("impl") else { continue };
            if !rest.contains(" for ") {
                let after_generics = if rest.starts_with('<') { rest.split_once("> ").unwrap().1 } else { rest };
                types.push((number, first_word(after_generics)));
            }
        }
        types
    }

    fn defines(&self, name: &str) -> bool {
        let mut declarations = self.code.match_indices("struct ").chain(self.code.match_indices("enum "));
        declarations.any(|(at, keyword)| first_word(&self.code[at + keyword.len()..]) == name)
    }
}

/// The first name of the path that `text` starts with, or of each path in its group, as in `{a::b, c}`.
fn heads_of(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return vec![first_word(text)];
    }
    let mut heads = vec![];
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(character, '{' | ',') {
            heads.push(first_word(&text[at + 1..]));
        }
    }
    heads.retain(|head| !head.is_empty());
    heads
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap()
}
