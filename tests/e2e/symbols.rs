//! A scope of one symbol, through the binary. The core's own tests cover each language.

use crate::support::{Editor, Sandbox, text};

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

fn with_source() -> Sandbox {
    let repo = Sandbox::simple();
    repo.write("lib.rs", SOURCE);
    repo.sh("git add -A; git commit -qm source");
    repo
}

#[test]
fn an_edit_elsewhere_names_the_symbol_and_can_be_allowed() {
    let repo = with_source();
    repo.start(&["lib.rs#Parser::parse"], &["run: true"]);
    let mut editor = Editor::open(&repo);
    editor.open_file("lib.rs");
    editor.edit("lib.rs", (4, 8), (4, 9), "if x { foo(");
    editor.settle();
    assert!(editor.diagnostics("lib.rs").is_empty());
    editor.edit("lib.rs", (8, 8), (8, 9), "3");
    let stray = editor.expect("lib.rs", &["out-of-scope"]).remove(0);
    assert!(text(&stray["message"]).contains("`Parser::reset`") && stray["range"]["start"]["line"] == 8);
    assert_eq!(editor.fix("lib.rs", 9, "Allow lib.rs#Parser::reset")["ok"], true);
    editor.expect("lib.rs", &[]);
}

#[test]
fn start_adopts_only_the_edits_inside_the_symbol() {
    let repo = with_source();
    repo.write("lib.rs", &SOURCE.replace("1\n", "10\n").replace("2\n", "20\n"));
    repo.start(&["lib.rs#parse"], &["run: true"]);
    assert!(repo.strays().is_empty());
    repo.ambit("revert lib.rs").ok();
    assert_eq!(repo.read("lib.rs"), SOURCE.replace("2\n", "20\n"));
}
