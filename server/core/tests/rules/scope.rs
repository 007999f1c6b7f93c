//! Which edits are inside a task's files.

use crate::fixture::Repo;

const SOURCE: &str = "\
struct Parser;

impl Parser {
    fn parse(&self) -> u32 {
        1
    }

    fn reset(&self) -> u32 {
        2
    }
}
";

#[test]
fn a_scope_of_one_symbol_takes_in_imports_and_no_other_symbol() {
    let mut repo = Repo::with(&[("lib.rs", SOURCE)]);
    repo.start_task("t", &["lib.rs#Parser::parse"], &["run: true"]);
    repo.replace("lib.rs", "1\n", "10\n");
    repo.replace("lib.rs", "struct", "pub struct");
    repo.agent().close().refused(&["out-of-scope"]).says("This edit to `Parser`");
    repo.replace("lib.rs", "pub struct", "use std::fmt;\n\nstruct");
    repo.agent().close().ok();
}

#[test]
fn a_workspaces_lock_file_goes_with_any_manifest_or_catalog_and_release_notes_are_free() {
    for leader in ["packages/a/package.json", "pnpm-workspace.yaml"] {
        let mut repo = Repo::with(&[(leader, "1\n"), ("pnpm-lock.yaml", "1\n"), ("uv.lock", "1\n")]);
        repo.start_task("t", &[leader], &["run: true"]);
        for path in [leader, "pnpm-lock.yaml", "uv.lock"] {
            repo.append(path, "2\n");
        }
        repo.write(".changeset/new.md", "A note\n");
        repo.write("changelog/12.bugfix.rst", "A note\n");
        repo.agent().close().refused(&["out-of-scope"]).says("uv.lock");
        repo.write("uv.lock", "1\n");
        repo.agent().close().ok();
    }
}
