//! Tests that a task deletes, skips or strips, in each language.

use crate::support::{Editor, Sandbox, items, text};

/// A file, its text, and edits to it, each with what is said of it.
type Sample = (&'static str, &'static str, &'static [(&'static str, &'static str, &'static str)]);

const SAMPLES: &[Sample] = &[
    (
        "in/lib.rs",
        "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert_eq!(f(), 1);\n        assert!(g());\n    }\n}\n",
        &[
            ("#[test]", "#[test]\n    #[ignore]", "is now skipped"),
            ("#[test]", "", "was deleted"),
            ("#[cfg(test)]", "#[cfg(any())]", "is now skipped"),
            ("assert!(g());", "// assert!(g());", "has lost 1 assertion"),
            ("assert!(g());", "assert!(true);", "has lost 1 assertion"),
            ("fn a()", "fn better()", ""),
            ("assert!(g());", "assert_eq!(g(), true);", ""),
        ],
    ),
    (
        "in/test_a.py",
        "def test_a():\n    assert f() == 1\n    with pytest.raises(E):\n        g()\n",
        &[
            ("def", "pytestmark = pytest.mark.skip\ndef", "is now skipped"),
            ("def test_a", "def _test_a", "was deleted"),
            ("    assert", "    return\n    assert", "is now skipped"),
            ("pytest.raises(E)", "suppress(E)", "has lost 1 assertion"),
            ("def test_a():\n    assert f() == 1", "def one():\n    assert f() == 1\n\ndef test_a():\n    one()", ""),
        ],
    ),
    (
        "in/test_b.py",
        "class TestB:\n    @pytest.mark.parametrize('n', [1, 2])\n    def test_b(self, n):\n        assert f(n)\n",
        &[
            ("TestB", "B", "is now skipped"),
            ("[1, 2]", "[]", "has lost cases"),
            ("[1, 2]", "[1, 3]", ""),
            ("[1, 2]", "CASES", ""),
        ],
    ),
    (
        "in/test_c.py",
        "def test_1():\n    assert f(1)\ndef test_2():\n    assert f(2)\n",
        &[
            (
                "def test_1():\n    assert f(1)\ndef test_2():\n    assert f(2)",
                "@parametrize('n', [1, 2])\ndef test_n(n):\n    assert f(n)",
                "",
            ),
            (
                "def test_1():\n    assert f(1)\ndef test_2():\n    assert f(2)",
                "@parametrize('n', [1])\ndef test_n(n):\n    assert f(n)",
                "was deleted",
            ),
            ("def test_1():\n    assert f(1)", "from helpers import holds\ndef test_1():\n    holds(1)", ""),
        ],
    ),
    (
        "in/a.test.ts",
        "describe('a', () => {\n  it('b', () => {\n    expect(f()).toBe(1);\n  });\n});\n",
        &[
            ("it(", "it.only(", "run alone"),
            ("describe(", "describe.skip(", "is now skipped"),
            ("it(", "xit(", "is now skipped"),
            ("expect(f()).toBe(1)", "expect(f())", "has lost 1 assertion"),
            ("'b', () => {", "'b', (c) => { c.skip();", "is now skipped"),
            ("expect(f()).toBe(1)", "f()", "has lost 1 assertion"),
            ("});\n});", "});\n  it.only('c', () => {});\n});", "run alone"),
            ("'b'", "\"a better title\"", ""),
        ],
    ),
    (
        "in/a_test.go",
        "package a\n\nfunc TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal(f())\n\t}\n}\n",
        &[
            ("\tif", "\tt.Skip()\n\tif", "is now skipped"),
            ("package", "//go:build slow\n\npackage", "is now skipped"),
            ("t.Fatal", "t.Log", "has lost 1 assertion"),
            ("t.Fatal", "t.Error", ""),
        ],
    ),
    (
        "in/ATest.java",
        "class ATest {\n  @Test void a() { assertEquals(1, f()); }\n}\n",
        &[
            ("@Test", "@Disabled @Test", "have a new skip"),
            ("assertEquals(1, f())", "f()", "have fewer assertions"),
            ("void a", "void better", ""),
        ],
    ),
];

fn with_samples() -> Sandbox {
    let repo = Sandbox::simple();
    SAMPLES.iter().for_each(|(path, content, _)| repo.write(path, content));
    repo.sh("git add -A; git commit -qm tests; ambit start t");
    repo
}

#[test]
fn weakening_is_told_from_tidying() {
    let repo = with_samples();
    for (path, content, edits) in SAMPLES {
        for (old, new, said) in *edits {
            repo.replace(path, old, new);
            let status = repo.status();
            let found: Vec<&str> = items(&status["problems"])
                .iter()
                .filter(|it| it["code"] == "weakened-tests")
                .map(|it| text(&it["message"]))
                .collect();
            assert!(
                found.len() == usize::from(!said.is_empty()) && found.concat().contains(said),
                "{path}, {new:?}: {found:?}"
            );
            repo.write(path, content);
        }
    }
    repo.sh("mkdir in/moved; git mv in/*.* in/moved");
    repo.ambit("close").ok();
}

#[test]
fn it_shows_while_typing_and_an_acceptance_holds_for_just_that() {
    let (repo, path) = (with_samples(), "in/a.test.ts");
    let mut editor = Editor::open(&repo);
    editor.open_file(path);
    editor.edit(path, (1, 4), (1, 4), ".skip");
    assert_eq!(editor.expect(path, &["weakened-tests"])[0]["range"]["start"]["line"], 1);
    repo.replace(path, "it(", "it.skip(");
    repo.ambit("close").refused(&["weakened-tests"]).says("ambit accept in/a.test.ts::a::b");
    repo.ambit("accept in/a.test.ts::a::b --note ' '").refused(&["invalid-request"]);
    repo.ambit("accept in/a.test.ts::a::b --note 'It hangs'").ok();
    editor.expect(path, &[]);
    repo.sh("rm in/a.test.ts");
    repo.ambit("close").refused(&["weakened-tests"]).says("was deleted");
    repo.ambit("accept weakened-tests --note Obsolete").ok();
    repo.ambit("close").ok();
}
