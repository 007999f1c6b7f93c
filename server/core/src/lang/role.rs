//! What a file is to a task's tests, by its name.

use super::manifest::is_manifest_or_lock_file;
use crate::basics::path::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// A runner collects tests from it.
    Tests,
    /// Helpers, fixtures and snapshots.
    TestSupport,
    /// It says which packages are installed.
    Manifest,
    /// All else. In Rust it may hold tests too.
    Code,
}

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "spec",
    "specs",
    "e2e",
    "testdata",
    "fixtures",
    "__snapshots__",
    "__mocks__",
    "snapshots",
];

impl FileRole {
    pub fn of(path: &RepoPath) -> Self {
        let (stem, extension) = (path.stem(), path.extension().unwrap_or_default());
        let is_in_test_folder = path.folders().any(|folder| TEST_FOLDERS.contains(&folder.name()));
        let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
        let has_tests = match extension {
            "py" => stem.starts_with("test_") || ends(&["_test"]) || stem == "tests",
            "go" => ends(&["_test"]),
            "rs" => is_in_test_folder || ends(&["_test", "_tests"]) || matches!(stem, "test" | "tests"),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
                is_in_test_folder || ends(&[".test", ".spec", "_test", "-test"]) || stem == "test"
            }
            _ => is_source(path) && ends(&["Test", "Tests", "_test", "_spec", "Spec"]),
        };
        if has_tests {
            Self::Tests
        } else if is_manifest_or_lock_file(path) {
            Self::Manifest
        } else if is_in_test_folder || stem == "conftest" || extension == "snap" {
            Self::TestSupport
        } else {
            Self::Code
        }
    }
}

/// Whether it is in a programming language.
pub fn is_source(path: &RepoPath) -> bool {
    let mut languages = super::language::names().filter(|name| !matches!(*name, "markdown" | "yaml" | "html" | "css"));
    languages.any(|language| super::language::is_written_in(path, language))
}

/// Whether it is a program or a build script in any language that people write, known to Ambit or not.
pub fn is_code(path: &RepoPath) -> bool {
    const EXTENSIONS: &str = "adb ads asm astro bat bzl cjs clj cljs cmake cmd cob cr cu dart el elm erl f f90 fish fs \
        gd gleam gradle graphql groovy hcl hrl hs hx jl lisp m mk ml mli mm mojo nim nix odin pas pl pm proto ps1 purs \
        pyx r rake res rkt s scm sol sv tcl tf v vb vhd vim zig";
    const NAMES: &[&str] =
        &["Makefile", "Dockerfile", "Justfile", "Rakefile", "Jenkinsfile", "BUILD", "CMakeLists.txt"];
    let extension = path.extension().unwrap_or_default().to_lowercase();
    is_source(path) || EXTENSIONS.split_whitespace().any(|known| known == extension) || NAMES.contains(&path.name())
}

/// Whether its name is one that keys, local settings and databases usually have.
pub fn may_be_private(path: &RepoPath) -> bool {
    const PARTS: &str = "env envrc local netrc npmrc pypirc credentials secrets id_rsa id_ed25519 id_ecdsa \
        pem key p12 pfx jks keystore tfvars tfstate db sqlite sqlite3";
    let name = path.name().to_lowercase();
    let has_part = |wanted: &str| name.split('.').any(|part| part == wanted);
    let is_sample = ["example", "sample", "template"].into_iter().any(has_part);
    !is_code(path) && !is_prose(path) && !is_sample && PARTS.split_whitespace().any(has_part)
}

pub fn is_prose(path: &RepoPath) -> bool {
    super::language::is_written_in(path, "markdown")
}

/// The glossary and the records of decisions, which anyone may write in any task.
pub fn is_shared_notes(path: &RepoPath) -> bool {
    path.name() == crate::basics::path::GLOSSARY
        || (is_prose(path) && path.parent().is_some_and(|folder| matches!(folder.name(), "adr" | "adrs")))
}
