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
