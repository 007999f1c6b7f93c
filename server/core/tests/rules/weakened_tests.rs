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
    RUST.is_weakened_by("fn f() {}", "#![cfg(feature = \"x\")]\nuse a::b;\nfn f() {}", "is now skipped");
    RUST.is_tidied_by("fn f() {}", "#[cfg(feature = \"x\")]\nuse a::b;\n#[cfg(wasm)]\nset_up!();\nfn f() {}");
    RUST.is_tidied_by("mod tests {", "mod tests {\n    #[cfg(feature = \"x\")] // Why.\n    extern crate a;");
    RUST.is_tidied_by("fn a()", "fn better()");
    RUST.is_tidied_by("assert!(g());", "assert_eq!(g(), true);");
}

#[test]
fn an_assertion_whose_failure_is_swallowed_is_lost() {
    let in_try = |handler: &str| format!("try:\n        assert f() == 1\n    {handler}");
    for handler in ["except AssertionError: pass", "except: print('Oh')", "except (KeyError, Exception) as e: log(e)"] {
        PYTHON.is_weakened_by("assert f() == 1", &in_try(handler), "has lost 1 assertion");
    }
    for handler in ["except KeyError: pass", "except Exception: raise", "finally: tidy()", "except: errors.append(1)"] {
        PYTHON.is_tidied_by("assert f() == 1", &in_try(handler));
    }
    PYTHON.is_weakened_by("assert f() == 1", "with suppress(AssertionError): assert f() == 1", "has lost 1 assertion");

    let assertion = "expect(f()).toBe(1);";
    TYPESCRIPT.is_weakened_by(assertion, "try { expect(f()).toBe(1); } catch {}", "has lost 1 assertion");
    TYPESCRIPT.is_tidied_by(assertion, "try { expect(f()).toBe(1); } catch (error) { done(error); }");
    TYPESCRIPT.is_tidied_by(assertion, "try { g(); } catch {} finally { expect(f()).toBe(1); }");
}

#[test]
fn an_assertion_that_cannot_fail_is_lost() {
    PYTHON.is_weakened_by("assert f() == 1", "assert (f() == 1, 'why')", "has lost 1 assertion");
    PYTHON.is_weakened_by("assert f() == 1", "assert f() == 1 or True", "has lost 1 assertion");
    PYTHON_CASES.is_weakened_by("assert f(n)", "assert (f(n), 'why')", "has lost 1 assertion");
    PYTHON_CASES.is_weakened_by("assert f(n)", "f(n)", "has lost 1 assertion");
    PYTHON.is_tidied_by("assert f() == 1", "assert (f() == 1), 'why'");
    PYTHON.is_tidied_by("assert f() == 1", "assert (f(), 2) == (1, 2)");
    TYPESCRIPT.is_weakened_by("expect(f()).toBe(1)", "expect(f() === 1).toBeTruthy", "has lost 1 assertion");
    TYPESCRIPT.is_tidied_by("expect(f()).toBe(1)", "expect(f() === 1).to.be.true");
}

#[test]
fn an_assertion_may_not_become_a_comparison_of_a_value_with_itself() {
    let words = "now compares a value with itself";
    for assertion in ["assert f() == f()", "x = f(); assert x is x, 'why'", "self.assertEqual(f( ), f())"] {
        PYTHON.is_weakened_by("assert f() == 1", assertion, words);
    }
    for assertion in ["expect(f()).toBe(f())", "expect(f() === f()).toBe(true)", "assert.strictEqual(f(), f())"] {
        TYPESCRIPT.is_weakened_by("expect(f()).toBe(1)", assertion, words);
    }
    for assertion in ["assert_eq!(f(), f())", "assert!(f() == f())"] {
        RUST.is_weakened_by("assert_eq!(f(), 1)", assertion, words);
    }
    for condition in ["f() != f()", "got := f(); got != got", "!reflect.DeepEqual(f(), f())"] {
        GO.is_weakened_by("f() != 1", condition, words);
    }

    for assertion in ["assert f(1, 1) == 1", "assert f() == f(1)", "assert f() == 1; assert f() == f()"] {
        PYTHON.is_tidied_by("assert f() == 1", assertion);
    }
    for assertion in ["assert f() != f()", "self.assertNotEqual(f(), f())", "assert_maps_to(1, 1)"] {
        PYTHON.is_tidied_by("assert f() == 1", assertion);
    }
    TYPESCRIPT.is_tidied_by("expect(f()).toBe(1)", "expect(f(2)).toBe(2)");
    TYPESCRIPT.is_tidied_by("expect(f()).toBe(1)", "expect(f()).not.toBe(f())");
    GO.is_tidied_by("f() != 1", "f() == f()");
    GO.is_tidied_by("f() != 1", "got := f(); got != 1");
    let cache = TestFile { path: "in/test_a.py", text: "def test_a():\n    assert f(1) is f(1)\n" };
    cache.is_tidied_by("f(1) is f(1)", "g(1) is g(1)");
}

#[test]
fn a_repeated_assertion_may_go_and_one_with_no_value_may_become_a_row() {
    let file = TestFile {
        path: "in/tests/a.rs",
        text: "#[test]\nfn a() {\n    assert_eq!(f(vec![]), \"\");\n    assert_eq!(f(vec![1]), \"a\");\n    \
               assert_eq!(f(vec![1]), \"a\");\n}\n",
    };
    let stateful = TestFile {
        path: "in/test_a.py",
        text: "def test_a():\n    x = f()\n    assert x\n    x = g()\n    assert x\n",
    };
    stateful.is_weakened_by("g()\n    assert x", "g()", "has lost 1 assertion");
    let twice = "    assert_eq!(f(vec![1]), \"a\");\n    assert_eq!(f(vec![1]), \"a\");\n";
    file.is_tidied_by(twice, "    assert_eq!(f(vec![1]), \"a\");\n");
    file.is_tidied_by(
        &format!("    assert_eq!(f(vec![]), \"\");\n{twice}"),
        "    let rows = [(&[][..], \"\"), (&[1], \"a\")];\n    for (list, text) in rows {\n        assert_eq!(f(list.to_vec()), text);\n    }\n",
    );
}

#[test]
fn a_macro_that_makes_tests_has_to_keep_asserting() {
    let made = TestFile {
        path: "in/lib.rs",
        text: "fn f() {}\n#[cfg(test)]\nmod tests {\n    macro_rules! t {\n        ($n:ident, $v:expr) => {\n            \
               #[test]\n            fn $n() { assert_eq!(f(), $v) }\n        };\n    }\n    t!(a, 1);\n}\n",
    };
    made.is_weakened_by("assert_eq!(f(), $v)", "let _ = f() == $v;", "come from `t`, which no longer asserts anything");
    made.is_tidied_by("assert_eq!(f(), $v)", "assert!(f() == $v)");
    made.is_tidied_by("assert_eq!(f(), $v)", "crate::support::check(f(), $v)");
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
    GO.is_tidied_by("package", "//go:build !plan9\n\npackage");
    GO.is_tidied_by("t.Fatal", "t.Error");
}

#[test]
fn a_go_example_runs_by_its_comment_and_a_file_by_its_name() {
    let text =
        "package a\n\nfunc Example() {\n\tif err := f(); err != nil {\n\t\tlog.Fatal(err)\n\t}\n\t// Output: 1\n}\n";
    let example = TestFile { path: "in/example_test.go", text };
    example.is_tidied_by("log.Fatal", "fmt.Println");
    example.is_weakened_by("// Output:", "// Prints", "is now skipped");
    let only_compiled = TestFile { path: "in/example_test.go", text: "package a\n\nfunc Example() {\n\tf()\n}\n" };
    only_compiled.is_tidied_by("\nfunc Example() {\n\tf()\n}\n", "");

    let elsewhere = TestFile { path: "in/a_plan9_test.go", text: GO.text };
    elsewhere.is_tidied_by("package", "//go:build plan9\n\npackage");
    elsewhere.is_weakened_by("\tif", "\tt.Skip()\n\tif", "is now skipped");
}

#[test]
fn an_assertion_that_can_only_fail_checks_what_leads_to_it() {
    let text =
        "def test_a():\n    try:\n        parse(3)\n    except Bad:\n        pass\n    else:\n        assert False\n";
    let by_hand = TestFile { path: "in/test_a.py", text };
    by_hand.is_weakened_by("assert False", "assert True", "has lost 1 assertion");
    by_hand.is_tidied_by("assert False", "self.assertTrue(False, 'no error')");
    let guarded = TestFile { path: "in/test_a.py", text: "def test_a():\n    if f(1) != 3:\n        assert False\n" };
    guarded.is_weakened_by("f(1) != 3", "0", "has lost 1 assertion");
    guarded.is_tidied_by("if f(1) != 3:\n        assert False", "assert f(1) == 3");
}

#[test]
fn a_test_that_should_panic_loses_nothing_with_a_panic_of_its_own() {
    let text = "pub fn f() {}\n#[should_panic]\n#[test]\nfn a() {\n    if is_small() { panic!() }\n    f();\n}\n";
    TestFile { path: "in/lib.rs", text }.is_tidied_by("if is_small() { panic!() }", "");
}

#[test]
fn a_new_test_may_take_the_name_of_one_that_was_renamed() {
    let renamed = "#[cfg(fast)]\n    fn a() {\n        assert!(h());\n    }\n    #[test]\n    fn b() {";
    RUST.is_tidied_by("fn a() {", renamed);
    RUST.is_weakened_by("fn a() {", &renamed.replace("fn b", "#[ignore]\n    fn b"), "The test `tests::a`");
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

#[test]
fn the_words_of_unparsed_code_before_its_tests_do_not_count() {
    let before = format!("fn old() {{ try!(c.is_digit(10)) ) }}\n{}", RUST.text);
    let mut repo = started_with(&[(RUST.path, &before)]);
    repo.write(RUST.path, &before.replace("try!(c.is_digit(10))", "try!(skip())"));
    repo.check().ok();
}

/// Writes tests in one language from a sketch, in which `name: 1=10 2=20` asserts two prices.
struct Dialect {
    path: &'static str,
    test: &'static str,
    assertion: &'static str,
    /// A test `few` whose one assertion has the prices of 1 and 2.
    folded: &'static str,
    /// A test with a table of the prices of 1 and 2.
    table: &'static str,
    /// Pairs of a piece of a test `few` and what replaces it, to skip that on another platform or version.
    skips_elsewhere: &'static [(&'static str, &'static str)],
    skips_here: &'static [(&'static str, &'static str)],
}

const DIALECTS: [Dialect; 4] = [
    Dialect {
        path: "in/test_a.py",
        test: "def test_NAME():\nBODY\n",
        assertion: "    assert price(IN) == OUT, 'a message'\n",
        folded: "def test_few():\n    want = [10, 20]\n    assert [price(1), price(2)] == want\n",
        table: "CASES = [(1, 10), (2, 20)]\n@pytest.mark.parametrize('n, cost', CASES)\ndef test_all(n, cost):\n    assert price(n) == cost\n",
        skips_elsewhere: &[
            ("def", "@pytest.mark.skipif(sys.platform == 'aix', reason='no fork')\ndef"),
            ("def", "@unittest.skipUnless(sys.version_info >= (3, 9), 'too old')\ndef"),
            (":\n", ":\n    if PYPY:\n        pytest.skip('slow')\n"),
        ],
        skips_here: &[
            ("def", "@pytest.mark.skip(reason='aix')\ndef"),
            ("def", "@pytest.mark.skipif(sys.platform != 'aix', reason='no')\ndef"),
            ("def", "@pytest.mark.skipif(True or sys.platform == 'aix', reason='no')\ndef"),
            (":\n", ":\n    start()\n    return\n"),
        ],
    },
    Dialect {
        path: "in/a.test.ts",
        test: "test('NAME', () => {\nBODY});\n",
        assertion: "  expect(price(IN)).toBe(OUT);\n",
        folded: "test('few', () => {\n  expect([1, 2].map(price)).toEqual([10, 20]);\n});\n",
        table: "test.each([[1, 10], [2, 20]])('all %i', (n, cost) => {\n  expect(price(n)).toBe(cost);\n});\n",
        skips_elsewhere: &[
            ("'few',", "'few', { skip: process.platform === 'aix' },"),
            ("test(", "test.skipIf(isBun)("),
        ],
        skips_here: &[
            ("'few',", "'few', { skip: 'aix' },"),
            ("test(", "test.skipIf(true)("),
            ("{\n", "{\n  start();\n  return;\n"),
        ],
    },
    Dialect {
        path: "in/a_test.go",
        test: "func TestNAME(t *testing.T) {\nBODY}\n",
        assertion: "\tif got := price(IN); got != OUT {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n",
        folded: "func Testfew(t *testing.T) {\n\tif price(1) != 10 || price(2) != 20 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n",
        table: "func TestAll(t *testing.T) {\n\tfor n, cost := range map[int]int{1: 10, 2: 20} {\n\t\tif price(n) != cost {\n\t\t\tt.Fatal(n)\n\t\t}\n\t}\n}\n",
        skips_elsewhere: &[("T) {\n", "T) {\n\tif runtime.GOOS == \"plan9\" {\n\t\tt.Skip()\n\t}\n")],
        skips_here: &[("T) {\n", "T) {\n\tt.Skip(runtime.GOOS)\n"), ("T) {\n", "T) {\n\tstart()\n\treturn\n")],
    },
    Dialect {
        path: "in/tests/a.rs",
        test: "#[test]\nfn NAME() {\nBODY}\n",
        assertion: "    assert_eq!(price(IN), OUT, \"a message\");\n",
        folded: "#[test]\nfn few() {\n    assert_eq!((price(1), price(2)), (10, 20));\n}\n",
        table: "#[test]\nfn all() {\n    for (n, cost) in [(1, 10), (2, 20)] {\n        assert_eq!(price(n), cost);\n    }\n}\n",
        skips_elsewhere: &[("fn", "#[cfg_attr(miri, ignore)]\nfn"), ("fn", "#[cfg(not(target_os = \"redox\"))]\nfn")],
        skips_here: &[("fn", "#[cfg(target_os = \"redox\")]\nfn"), ("{\n", "{\n    start();\n    return;\n")],
    },
];

impl Dialect {
    fn text(&self, sketch: &str) -> String {
        let mut text = String::new();
        for (name, prices) in sketch.split("; ").filter_map(|test| test.split_once(": ")) {
            let prices = prices.split(' ').filter_map(|price| price.split_once('='));
            let body: String = prices.map(|(n, cost)| self.assertion.replace("IN", n).replace("OUT", cost)).collect();
            text += &self.test.replace("NAME", name).replace("BODY", &body);
        }
        text
    }

    fn rewritten(&self, sketch: &str, after: &str) -> Repo {
        println!("{sketch} becomes\n{after}");
        let mut repo = started_with(&[(self.path, &self.text(sketch))]);
        repo.write(self.path, after);
        repo
    }
}

#[test]
fn tests_may_be_renamed_extended_merged_split_and_rid_of_duplicates() {
    for dialect in &DIALECTS {
        for (before, after) in [
            ("one: 1=10", "few: 1=10 2=20"),
            ("few: 1=10 2=20", "some: 1=10 3=30"),
            ("few: 1=10 2=20", "one: 1=10; two: 2=20"),
            ("few: 1=10 2=20", "few: 1=10; two: 2=20"),
            ("one: 1=10; two: 2=20", "one: 1=10 2=20"),
            ("one: 1=10; again: 1=10", "one: 1=10"),
        ] {
            dialect.rewritten(before, &dialect.text(after)).check().ok();
        }
        for before in ["few: 1=10 2=20", "one: 1=10; two: 2=20"] {
            dialect.rewritten(before, dialect.folded).check().ok();
            dialect.rewritten(before, dialect.table).check().ok();
        }
        let mut repo = dialect.rewritten("one: 1=10; few: 2=20 3=30", &dialect.text("few: 2=20"));
        repo.write(&dialect.path.replace("in/", "in/other/"), &dialect.text("some: 1=10 4=40; three: 3=30"));
        repo.check().ok();
    }
}

#[test]
fn tidying_hides_no_loss() {
    for dialect in &DIALECTS {
        for (before, after, words) in [
            ("one: 1=10", dialect.text("bulk: 20=180"), "was deleted"),
            ("one: 1=10", dialect.text("bulk: 10=90"), "was deleted"),
            ("few: 1=10 2=20 3=30", dialect.text("some: 1=10 2=20"), "has lost 1 assertion"),
            ("few: 1=10 2=20", dialect.text("few: 1=11"), "has lost 1 assertion"),
            ("few: 1=10 2=20 3=30", dialect.folded.to_owned(), "has lost 1 assertion"),
            ("one: 1=10; two: 2=20; three: 3=30", dialect.table.to_owned(), "was deleted"),
        ] {
            dialect.rewritten(before, &after).check().reports(&["weakened-tests"]).says(words);
        }
    }
}

#[test]
fn a_skip_weakens_a_test_unless_it_is_for_another_platform_or_version() {
    for dialect in &DIALECTS {
        let skipped = |(old, new): &(&str, &str)| {
            dialect.rewritten("few: 1=10", &dialect.text("few: 1=10").replacen(old, new, 1))
        };
        for skip in dialect.skips_elsewhere {
            skipped(skip).check().ok();
        }
        for skip in dialect.skips_here {
            skipped(skip).check().reports(&["weakened-tests"]).says("is now skipped");
        }
    }
}

#[test]
fn only_a_call_that_may_assert_takes_the_place_of_an_assertion() {
    let test = |body: &str| format!("from utils import add, sub, same, sums\n\ndef test_a():\n    {body}\n");
    let before = test("assert add(1, 1) == 2");
    rewritten(&before, &test("add(1, 1)\n    sub(1, 1)")).check().reports(&["weakened-tests"]);
    rewritten(&before, &test("print(add(1, 1), 2)")).check().reports(&["weakened-tests"]);
    rewritten(&before, &test("same(add(1, 1), 2)")).check().ok();
    let mut repo = rewritten(&before, &test("sums()"));
    repo.check().reports(&["weakened-tests"]);
    repo.write("in/tests/utils.py", "def sums():\n    assert add(1, 1) == 2\n");
    repo.check().ok();
}

#[test]
fn a_function_inside_a_test_is_no_test() {
    let nested = "def test_a():\n    def test_b():\n        pass\n    assert f(test_b)\n";
    rewritten(nested, "def test_a():\n    assert f(print)\n").check().ok();
}

#[test]
fn a_script_may_make_its_tests_in_a_loop_or_through_an_alias() {
    let script = &DIALECTS[1];
    let in_loop =
        "[[1, 10], [2, 20]].forEach(([n, cost]) => {\n  test(`${n}`, () => { expect(price(n)).toBe(cost); });\n});\n";
    script.rewritten("one: 1=10; two: 2=20", in_loop).check().ok();
    let through_alias = |condition: &str| {
        let test = script.text("one: 1=10").replace("test(", "maybe(");
        script.rewritten("one: 1=10", &format!("const maybe = {condition} ? test.skip : test;\n{test}"))
    };
    through_alias("process.platform === 'aix'").check().ok();
    through_alias("process.platform !== 'aix'").check().reports(&["weakened-tests"]);
}

#[test]
fn an_assertion_in_the_code_under_test_is_not_the_tests() {
    let text = "pub fn f() -> u8 {\n    debug_assert!(g());\n    1\n}\n#[test]\nfn a() {\n    assert_eq!(f(), 1);\n}\n";
    TestFile { path: "in/lib.rs", text }.is_tidied_by("debug_assert!(g());", "");
}

#[test]
fn a_function_named_like_an_assertion_is_still_the_projects() {
    rewritten("def test_a():\n    assert ok()\n", "def test_a():\n    pass\n").check().reports(&["weakened-tests"]);
}

#[test]
fn a_check_of_an_errors_text_may_move_into_the_check_that_it_is_raised() {
    let before = "def test_a():\n    with raises(E) as info:\n        f()\n    assert str(info.value) == TEXT\n";
    rewritten(before, "def test_a():\n    with raises(E, match=TEXT):\n        f()\n").check().ok();
    rewritten(before, "def test_a():\n    with raises(F):\n        f()\n").check().reports(&["weakened-tests"]);
}
