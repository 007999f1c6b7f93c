//! The same tidying of tests, and the same losses, put through each language.

use crate::fixture::Repo;
use crate::weakened_tests::started_with;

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
