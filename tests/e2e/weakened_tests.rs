//! A weakened test, in the editor. The core's own tests cover each language.

use crate::support::{Editor, Sandbox};

#[test]
fn a_weakening_shows_while_it_is_typed_and_goes_once_it_is_accepted() {
    let path = "in/a.test.ts";
    let repo = Sandbox::simple();
    repo.write(path, "describe('a', () => {\n  it('b', () => {\n    expect(f()).toBe(1);\n  });\n});\n");
    repo.sh("git add -A; git commit -qm tests; ambit start t");
    let mut editor = Editor::open(&repo);
    editor.open_file(path);
    editor.edit(path, (1, 4), (1, 4), ".skip");
    assert_eq!(editor.expect(path, &["weakened-tests"])[0]["range"]["start"]["line"], 1);
    repo.replace(path, "it(", "it.skip(");
    repo.ambit("close").refused(&["weakened-tests"]);
    repo.ambit("accept in/a.test.ts::a::b --note 'It hangs'").ok();
    editor.expect(path, &[]);
}
