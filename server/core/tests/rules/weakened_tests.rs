//! Tests that a task deletes, skips or strips, in each language.

use crate::fixture::Repo;

/// A file of tests, which a task that may change it edits in one way at a time.
struct TestFile {
    path: &'static str,
    text: &'static str,
}

const RUST: TestFile = TestFile {
    path: "in/lib.rs",
    text: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert_eq!(f(), 1);\n        assert!(g());\n    }\n}\n",
};
const PYTHON: TestFile = TestFile {
    path: "in/test_a.py",
    text: "def test_a():\n    assert f() == 1\n    with pytest.raises(E):\n        g()\n",
};
const PYTHON_CASES: TestFile = TestFile {
    path: "in/test_b.py",
    text: "class TestB:\n    @pytest.mark.parametrize('n', [1, 2])\n    def test_b(self, n):\n        assert f(n)\n",
};
const PYTHON_PAIR: TestFile =
    TestFile { path: "in/test_c.py", text: "def test_1():\n    assert f(1)\ndef test_2():\n    assert f(2)\n" };
const TYPESCRIPT: TestFile = TestFile {
    path: "in/a.test.ts",
    text: "describe('a', () => {\n  it('b', () => {\n    expect(f()).toBe(1);\n  });\n});\n",
};
const GO: TestFile = TestFile {
    path: "in/a_test.go",
    text: "package a\n\nfunc TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal(f())\n\t}\n}\n",
};
const JAVA: TestFile =
    TestFile { path: "in/ATest.java", text: "class ATest {\n  @Test void a() { assertEquals(1, f()); }\n}\n" };

impl TestFile {
    #[track_caller]
    fn is_weakened_by(&self, old: &str, new: &str, words: &str) {
        self.edited(old, new).check().reports(&["weakened-tests"]).says(words);
    }

    #[track_caller]
    fn is_tidied_by(&self, old: &str, new: &str) {
        self.edited(old, new).check().ok();
    }

    #[track_caller]
    fn edited(&self, old: &str, new: &str) -> Repo {
        let mut repo = started_with(&[(self.path, self.text)]);
        repo.replace(self.path, old, new);
        repo
    }
}

fn started_with(files: &[(&str, &str)]) -> Repo {
    let mut repo = Repo::with(files);
    repo.start_task("t", &["in/"], &["run: true"]);
    repo
}

#[test]
fn in_rust() {
    RUST.is_weakened_by("#[test]", "#[test]\n    #[ignore]", "is now skipped");
    RUST.is_weakened_by("#[test]", "", "was deleted");
    RUST.is_weakened_by("#[cfg(test)]", "#[cfg(any())]", "is now skipped");
    RUST.is_weakened_by("assert!(g());", "// assert!(g());", "has lost 1 assertion");
    RUST.is_weakened_by("assert!(g());", "assert!(true);", "has lost 1 assertion");
    RUST.is_tidied_by("fn a()", "fn better()");
    RUST.is_tidied_by("assert!(g());", "assert_eq!(g(), true);");
}

#[test]
fn in_python() {
    PYTHON.is_weakened_by("def", "pytestmark = pytest.mark.skip\ndef", "is now skipped");
    PYTHON.is_weakened_by("def test_a", "def _test_a", "was deleted");
    PYTHON.is_weakened_by("    assert", "    return\n    assert", "is now skipped");
    PYTHON.is_weakened_by("pytest.raises(E)", "suppress(E)", "has lost 1 assertion");
    PYTHON.is_tidied_by(
        "def test_a():\n    assert f() == 1",
        "def one():\n    assert f() == 1\n\ndef test_a():\n    one()",
    );
}

#[test]
fn in_a_python_class_with_cases() {
    PYTHON_CASES.is_weakened_by("TestB", "B", "is now skipped");
    PYTHON_CASES.is_weakened_by("[1, 2]", "[]", "has lost cases");
    PYTHON_CASES.is_tidied_by("[1, 2]", "[1, 3]");
    PYTHON_CASES.is_tidied_by("[1, 2]", "CASES");
}

#[test]
fn when_tests_move_into_a_table_or_a_helper() {
    let both = PYTHON_PAIR.text;
    PYTHON_PAIR.is_tidied_by(both, "@parametrize('n', [1, 2])\ndef test_n(n):\n    assert f(n)\n");
    PYTHON_PAIR.is_weakened_by(both, "@parametrize('n', [1])\ndef test_n(n):\n    assert f(n)\n", "was deleted");
    PYTHON_PAIR
        .is_tidied_by("def test_1():\n    assert f(1)", "from helpers import holds\ndef test_1():\n    holds(1)");
}

#[test]
fn in_typescript() {
    TYPESCRIPT.is_weakened_by("it(", "it.only(", "run alone");
    TYPESCRIPT.is_weakened_by("describe(", "describe.skip(", "is now skipped");
    TYPESCRIPT.is_weakened_by("it(", "xit(", "is now skipped");
    TYPESCRIPT.is_weakened_by("expect(f()).toBe(1)", "expect(f())", "has lost 1 assertion");
    TYPESCRIPT.is_weakened_by("'b', () => {", "'b', (c) => { c.skip();", "is now skipped");
    TYPESCRIPT.is_weakened_by("expect(f()).toBe(1)", "f()", "has lost 1 assertion");
    TYPESCRIPT.is_weakened_by("});\n});", "});\n  it.only('c', () => {});\n});", "run alone");
    TYPESCRIPT.is_tidied_by("'b'", "\"a better title\"");
}

#[test]
fn in_go() {
    GO.is_weakened_by("\tif", "\tt.Skip()\n\tif", "is now skipped");
    GO.is_weakened_by("package", "//go:build slow\n\npackage", "is now skipped");
    GO.is_weakened_by("t.Fatal", "t.Log", "has lost 1 assertion");
    GO.is_tidied_by("t.Fatal", "t.Error");
}

#[test]
fn in_a_language_that_has_no_grammar() {
    JAVA.is_weakened_by("@Test", "@Disabled @Test", "have a new skip");
    JAVA.is_weakened_by("assertEquals(1, f())", "f()", "have fewer assertions");
    JAVA.is_tidied_by("void a", "void better");
}

#[test]
fn moving_a_file_weakens_nothing() {
    let files = [RUST, PYTHON, PYTHON_CASES, PYTHON_PAIR, TYPESCRIPT, GO, JAVA].map(|file| (file.path, file.text));
    let mut repo = started_with(&files);
    for (path, _) in files {
        repo.rename(path, &path.replace("in/", "in/moved/"));
    }
    repo.agent().close().ok();
}

#[test]
fn an_acceptance_holds_for_just_that_weakening() {
    let mut repo = TYPESCRIPT.edited("it(", "it.skip(");
    repo.agent().close().refused(&["weakened-tests"]).says("ambit accept in/a.test.ts::a::b");
    repo.agent().accept("in/a.test.ts::a::b", "It hangs").refused(&["needs-person"]);
    repo.person().accept("in/a.test.ts::a::b", " ").refused(&["invalid-request"]);
    repo.person().accept("in/a.test.ts::a::b", "It hangs").ok();
    repo.check().ok();

    repo.remove(TYPESCRIPT.path);
    repo.agent().close().refused(&["weakened-tests"]).says("was deleted");
    repo.person().accept("weakened-tests", "Obsolete").ok();
    repo.agent().close().ok();
}

const TWO_TESTS: &str =
    "import pytest\n\n\ndef test_first():\n    assert 1\n    assert 2\n\n\ndef test_last():\n    assert 3\n";
/// Python takes this, and the grammar that Ambit reads it with does not.
const UNPARSED: &str = "def helper():\n    return (1 +\n2)\n\n\n";

fn with_unparsed_middle(tests: &str) -> String {
    tests.replace("def test_last", &format!("{UNPARSED}def test_last"))
}

fn rewritten(before: &str, after: &str) -> Repo {
    let mut repo = started_with(&[("in/test_a.py", before)]);
    repo.write("in/test_a.py", after);
    repo
}

#[test]
fn code_that_does_not_parse_hides_no_weakening() {
    let skipped = TWO_TESTS.replace("def test_first", "@pytest.mark.skip\ndef test_first");
    for mut repo in [
        rewritten(TWO_TESTS, &format!("{skipped}{UNPARSED}")),
        rewritten(TWO_TESTS, &with_unparsed_middle(&TWO_TESTS.replace("    assert 2\n", ""))),
        rewritten(&with_unparsed_middle(TWO_TESTS), &with_unparsed_middle(&TWO_TESTS.replace("assert 3", "pass"))),
    ] {
        repo.check().reports(&["weakened-tests"]);
        repo.person().accept("weakened-tests", "Seen").ok();
        repo.agent().close().ok();
    }
}

#[test]
fn code_that_does_not_parse_is_no_weakening_by_itself() {
    let unparsed = with_unparsed_middle(TWO_TESTS);
    for mut repo in [
        rewritten(TWO_TESTS, &format!("{TWO_TESTS}{UNPARSED}")),
        rewritten(TWO_TESTS, &unparsed),
        rewritten(&unparsed, &format!("{unparsed}\n\ndef test_new():\n    assert 4\n")),
    ] {
        repo.check().ok();
        repo.agent().close().ok();
    }
}
