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

#[test]
fn a_tests_snapshots_go_with_its_file_whether_new_changed_or_deleted() {
    let old = ["tests/__snapshots__/test_a.ambr", "src/__snapshots__/a.test.ts.snap"];
    let mut repo = Repo::with(&old.map(|path| (path, "1\n")));
    repo.start_task("t", &["tests/test_a.py", "src/a.test.ts", "src/lib.rs#tests"], &["run: true"]);
    repo.append(old[0], "2\n");
    repo.remove(old[1]);
    repo.write("src/snapshots/shop__tests__total.snap", "1\n");
    repo.check().ok();
    repo.write("tests/__snapshots__/test_b.ambr", "1\n");
    repo.agent().close().refused(&["out-of-scope"]).says("test_b.ambr");
}
