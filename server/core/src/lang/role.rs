//! What a file is to a task and its tests, going by its path.

use super::LANGUAGES;
use super::language::{is_written_in, lowercase_extension};
use super::manifest::is_manifest_or_lock_file;
use super::syntax::Grammar;
use super::unparsed::{TEST_FILE_ENDINGS, UNPARSED_LANGUAGES};
use super::vocabulary::ends_with_any;
use crate::basics::path::{GLOSSARY, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// A runner collects tests from the file.
    Tests,
    /// The file is a helper, a fixture or a snapshot.
    TestSupport,
    /// The file says which packages are installed.
    Manifest,
    /// Any other file. In a language with inline tests, it may hold tests too.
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
        if has_tests(path) {
            Self::Tests
        } else if is_manifest_or_lock_file(path) {
            Self::Manifest
        } else if supports_tests(path) {
            Self::TestSupport
        } else {
            Self::Code
        }
    }
}

/// Whether the file is in a programming language that Ambit has a name for.
pub fn is_source(path: &RepoPath) -> bool {
    let extension = lowercase_extension(path);
    LANGUAGES.iter().any(|language| language.has_extension(&extension))
        || UNPARSED_LANGUAGES
            .iter()
            .any(|language| language.is_programming_language && language.has_extension(&extension))
}

/// Whether the file is a program or a build script in any language that people write, known to Ambit or not.
pub fn is_code(path: &RepoPath) -> bool {
    const EXTENSIONS: &str = "adb ads asm astro bat bzl cjs clj cljs cmake cmd cob cr cu dart el elm erl f f90 fish fs \
        gd gleam gradle graphql groovy hcl hrl hs hx jl lisp m mk ml mli mm mojo nim nix odin pas pl pm proto ps1 purs \
        pyx r rake res rkt s scm sol sv tcl tf v vb vhd vim zig";
    const NAMES: &[&str] =
        &["Makefile", "Dockerfile", "Justfile", "Rakefile", "Jenkinsfile", "BUILD", "CMakeLists.txt"];
    let extension = lowercase_extension(path);
    is_source(path) || EXTENSIONS.split_whitespace().any(|known| known == extension) || NAMES.contains(&path.name())
}

/// Whether the file is in one of the languages that a native extension is compiled from.
pub fn is_compiled(path: &RepoPath) -> bool {
    ["c", "cpp", "rust"].iter().any(|language| is_written_in(path, language))
        || matches!(lowercase_extension(path).as_str(), "pyx" | "pxd" | "pxi" | "f" | "f90" | "cu" | "zig")
}

/// Whether the file has a name that keys, local settings and databases usually have.
pub fn may_be_private(path: &RepoPath) -> bool {
    const PARTS: &str = "env envrc local netrc npmrc pypirc credentials secrets id_rsa id_ed25519 id_ecdsa \
        pem key p12 pfx jks keystore tfvars tfstate db sqlite sqlite3";
    let name = path.name().to_lowercase();
    let has_part = |wanted: &str| name.split('.').any(|part| part == wanted);
    let is_sample = ["example", "sample", "template"].into_iter().any(has_part);
    !is_code(path) && !is_prose(path) && !is_sample && PARTS.split_whitespace().any(has_part)
}

pub fn is_prose(path: &RepoPath) -> bool {
    is_written_in(path, "markdown")
}

/// Whether the file is the glossary or the record of a decision, which anyone may write in any task.
pub fn is_shared_notes(path: &RepoPath) -> bool {
    path.name() == GLOSSARY
        || (is_prose(path) && path.parent().is_some_and(|folder| matches!(folder.name(), "adr" | "adrs")))
}

pub(super) fn is_in_test_folder(path: &RepoPath) -> bool {
    path.as_str().rsplit('/').skip(1).any(|folder| TEST_FOLDERS.contains(&folder))
}

pub(super) fn has_usual_test_ending(path: &RepoPath) -> bool {
    ends_with_any(path.stem(), TEST_FILE_ENDINGS)
}

fn has_tests(path: &RepoPath) -> bool {
    match Grammar::of(path) {
        Some(grammar) => (grammar.language().test_files.has_tests)(path),
        None => has_usual_test_ending(path) && is_source(path),
    }
}

fn supports_tests(path: &RepoPath) -> bool {
    let stem = path.stem();
    is_in_test_folder(path)
        || path.extension() == Some("snap")
        || LANGUAGES.iter().any(|language| language.test_files.support_stems.contains(&stem))
}
