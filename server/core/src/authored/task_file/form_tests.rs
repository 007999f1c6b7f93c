//! Ways of writing a task that the manual does not start from. Each is read as meant, or gets a problem with a fix.

use super::{TaskFile, with_file_added, with_test_as_proof};
use crate::basics::contract::TestRef;
use crate::basics::id::TaskId;

const CRITERIA: &str = "## Acceptance criteria\n";

fn parse(text: &str) -> TaskFile {
    TaskFile::parse(&TaskId::new("t"), text)
}

#[track_caller]
fn check_terms(text: &str, terms: &str) {
    let task = parse(text);
    assert_eq!(task.problems, [], "{text}");
    assert_eq!(task.contract.terms().join(" | "), terms, "{text}");
}

#[track_caller]
fn check_criteria(cases: &[(&str, &str)]) {
    for (criteria, terms) in cases {
        check_terms(&format!("{CRITERIA}{criteria}\n"), terms);
    }
}

#[test]
fn each_criterion_of_a_group_counts_by_itself() {
    check_criteria(&[
        ("- Q:\n  - [ ] A\n    - run: x\n  - [ ] B", "AC1: Q: A | AC1 run: x | AC2: Q: B | AC2 manual"),
        ("- Q\n  - A\n    - run: x\n  - B", "AC1: Q: A | AC1 run: x | AC2: Q: B | AC2 manual"),
        ("- Q\n  - run: x\n  - [ ] B", "AC1: Q | AC1 run: x | AC2: Q: B | AC2 manual"),
        ("- AC1: Q\n  - [ ] A\n- AC2: B", "AC1.1: Q: A | AC1.1 manual | AC2: B | AC2 manual"),
        ("- Q\n  - [\u{a0}] A\n  - [\u{a0}] B", "AC1: Q: A | AC1 manual | AC2: Q: B | AC2 manual"),
        ("- Manual:\n  - [ ] A", "AC1: Manual: A | AC1 manual"),
        ("- Dependencies:\n  - are pinned\n  - run: x", "AC1: Dependencies: are pinned | AC1 run: x"),
        ("**Errors**\n- A\n\nThe export must:\n- end", "AC1: A | AC1 manual | AC2: The export must: end | AC2 manual"),
        ("### A\ntest: a.py::b\n### Errors\n- B", "AC1: A | AC1 test: a.py::b | AC2: B | AC2 manual"),
        ("- A\n## Definition of Done\n- B", "AC1: A | AC1 manual | AC2: B | AC2 manual"),
    ]);
}

#[test]
fn a_scenario_is_one_criterion() {
    check_criteria(&[
        ("- Given a\n- When b\n- Then c\n  - run: x", "AC1: Given a When b Then c | AC1 run: x"),
        ("### Scenario: S\n- Given a\n- Then c\n- And d", "AC1: Scenario: S Given a Then c And d | AC1 manual"),
        ("Scenario: S\nGiven a\nThen c\nRun: x", "AC1: Scenario: S Given a Then c | AC1 run: x"),
        ("- When a, b\n- When c, d", "AC1: When a, b | AC1 manual | AC2: When c, d | AC2 manual"),
        ("- Given a\n- Then b\n  - run: x\n- And c", "AC1: Given a Then b | AC1 run: x | AC2: And c | AC2 manual"),
        (
            "- A\n  - run: x\n\n```gherkin\nScenario: S\n  Then b\n  # run: y\nScenario: T\n  Then c\n```",
            "AC1: A | AC1 run: x | AC2: Scenario: S Then b | AC2 run: y | AC3: Scenario: T Then c | AC3 manual",
        ),
        (
            "```gherkin\n# run: x\nScenario: S\n  Then b\n\n# run: y\nScenario: T\n  Then c\n```",
            "AC1: Scenario: S Then b | AC1 run: x | AC2: Scenario: T Then c | AC2 run: y",
        ),
        ("- A\n  ```gherkin\n  Given a\n  ```\n  - run: x", "AC1: A Given a | AC1 run: x"),
    ]);
}

#[test]
fn a_proof_may_have_another_label_or_end_the_line() {
    let commands = [
        "\n  - Verify: `npm test`",
        "\n  - **Proof:** npm test",
        "\n  - 🧪 Test: `npm test` passes",
        "\n  - test: npm test",
        "\n  - Lint: `npm test`",
        "\n  - Also check with `npm test`",
        "\n  - `npm test`",
        "\n  ```sh\n  $ npm test\n  ```",
        "\n\n  Verify:\n  ```\n  npm test\n  ```",
        "\n- Command: npm test",
        " (run: `npm test`)",
        " → `npm test`",
        ". Verified by `npm test`.",
        "; run: npm test",
    ];
    let tests = [
        "\n  - test: python -m pytest -q test_a.py::b",
        "\n  - test: `b` in `test_a.py`",
        "\n  - test: test_a.py::b (new)",
        "\n  - Tests:\n    - `test_a.py::b`",
        "\n  Proof: test_a.py::b",
        " (test: `test_a.py::b`)",
        " — test_a.py::b",
    ];
    for (ways, proof) in [(&commands[..], "run: npm test"), (&tests[..], "test: test_a.py::b")] {
        for way in ways {
            check_criteria(&[(&format!("- A{way}"), &format!("AC1: A | AC1 {proof}"))]);
        }
    }
    check_criteria(&[
        ("- A\n  - run: true\n  - Verify: `false`", "AC1: A | AC1 run: false | AC1 run: true"),
        ("- A\n  - run: x\n  - Verify: look at it", "AC1: A Verify: look at it | AC1 run: x | AC1 manual"),
        ("- A\n  - test: a.py::b, a.py::c", "AC1: A | AC1 test: a.py::b | AC1 test: a.py::c"),
        ("- `go vet ./...` passes", "AC1: `go vet ./...` passes | AC1 run: go vet ./..."),
        ("| # | What | Proof |\n|-|-|-|\n| 1 | A | `ls \\| grep x` |", "AC1: A | AC1 run: ls | grep x"),
        ("| What | Command | Expected |\n|-|-|-|\n| A | `x` | exit 0 |", "AC1: A Expected: exit 0 | AC1 run: x"),
        ("- A. Proven by `pytest -k\n  b`.", "AC1: A | AC1 run: pytest -k b"),
        ("- A. Test: `bin/lint`", "AC1: A | AC1 run: bin/lint"),
        ("### A\n**Verification:**\n```sh\nmake x\n```", "AC1: A | AC1 run: make x"),
        ("- A\n  Proof: dbt build -s b", "AC1: A | AC1 run: dbt build -s b"),
        (
            "- A\n  + `tflint main.tf`\n  - Verify: `forge fmt --check`",
            "AC1: A | AC1 run: forge fmt --check | AC1 run: tflint main.tf",
        ),
        ("1) A\n   $ actionlint", "AC1: A | AC1 run: actionlint"),
        ("- A\n  b c. (verify: `make test`)", "AC1: A b c. | AC1 run: make test"),
        ("- A\n  - Test: manual, by eye", "AC1: A Test: manual, by eye | AC1 manual"),
        ("```sh\n# A\nmake a\n\n# B\nmake b\n```", "AC1: A | AC1 run: make a | AC2: B | AC2 run: make b"),
        ("1. A\n## Verification\n- AC1: `pytest -k a`", "AC1: A | AC1 run: pytest -k a"),
        ("- A\n  - run: make test\n## Testing\n```\nmake test\n```", "AC1: A | AC1 run: make test"),
    ]);
}

#[test]
fn words_that_only_resemble_a_proof_stay_words() {
    for words in ["On the first run: it asks", "Test: it works", "Verify: make sure that it loads", "It reads `a.py`"] {
        check_criteria(&[(&format!("- {words}"), &format!("AC1: {words} | AC1 manual"))]);
    }
    check_criteria(&[("- A\n  - run: x\n  - Example: `rm -r b`", "AC1: A Example: `rm -r b` | AC1 run: x")]);
}

#[test]
fn what_is_out_of_scope_is_no_criterion() {
    for aside in ["### Out of scope\n- B", "\n**Non-goals:**\n- B\n- C", "- Out of scope\n  - B", "\nOut of scope: B"] {
        check_criteria(&[(&format!("- A\n{aside}"), "AC1: A | AC1 manual")]);
    }
    check_criteria(&[("Out of scope:\n- B\n- C\n\n- A", "AC1: A | AC1 manual")]);
}

#[test]
fn files_and_dependencies_may_have_other_keys_or_be_in_the_body() {
    let starts = [
        "---\nallowed_files: [a.py, b/**]\ndepends_on: [x]\n---",
        "---\nfiles:\n  modify: [a.py]\n  create:\n    - path: b/**\ndependencies: x\n---",
        "---\nfiles: [b/**]\n---\n# T\n## Files\n- a.py\n- b/c.py\n## Prerequisites\n- Task `x` must be done",
        "## Files to change\n- Modify: `a.py:3-9` (why)\n- b/** — all of it\n## Depends on\n- [`x`](x.md)",
        "# T\n**Files:** `a.py`, `b/**`\n**Blocked by:** x",
        "# T\nDepends on x.\n## Scope\nMay change:\n- a.py\n- b/**\n\nMust not change:\n- c.py",
        "# T\n## Files\n| File | Why |\n|-|-|\n| a.py | new |\n| `b/**` | old |\n## Dependencies\nx",
        "# T\n| Key | Value |\n|-|-|\n| Files | a.py, b/** |\n| Depends on | x |\n## Related files\n- c.py",
    ];
    for start in starts {
        let text = format!("{start}\n\n{CRITERIA}- A\n");
        check_terms(&text, "files: a.py | files: b/** | blocked_by: x | AC1: A | AC1 manual");
        let edited = with_file_added(&TaskId::new("t"), &text, "new.py").unwrap_or_else(|| panic!("{text}"));
        check_terms(&edited, "files: a.py | files: b/** | files: new.py | blocked_by: x | AC1: A | AC1 manual");
    }
    let listed = "# T\n## Files\n- `a.py` → `b.py` *(new)*\n- c/\n  - d.py\n## Dependencies\n- Blocks: `y`\n- (none)\n";
    check_terms(listed, "files: a.py | files: b.py | files: c/d.py");
    check_terms("---\ndepends_on: none\n---\n# Files\n## Dependencies\nNone.\n", "");
    check_terms("---\ncriteria:\n  - id: AC7\n    text: A\n    command: x\n---\n", "AC7: A | AC7 run: x");
}

#[test]
fn a_test_takes_the_place_of_one_on_the_criterions_line() {
    let file = |name: &str| format!("{CRITERIA}- A (test: `a.py::{name}`)\n");
    let test = TestRef::parse("a.py::new").unwrap();
    assert_eq!(with_test_as_proof(&TaskId::new("t"), &file("old"), "AC1", &test), Some(file("new")));
}

#[test]
fn what_is_unclear_gets_a_problem_on_its_line_and_a_fix_that_clears_it() {
    let cases = [
        ("- A\n  - Also: `false`", 3, "Change to `run: false`", "AC1 run: false"),
        ("- A\n  - test: tool t/a.py::b", 3, "Change to `test: t/a.py::b`", "AC1 test: t/a.py::b"),
        ("- A\n  - run: `make x` fails", 3, "Change to `run: make x`", "AC1 run: make x"),
        ("- A (test: `it works`)", 2, "Have a person check this", "AC1 manual"),
        ("- A\n  - run: x\n  - Expected: 3", 4, "Have a person check this", "AC1 manual"),
        ("- A\n  - run: x\n    --fast", 4, "Join it to the proof", "AC1 run: x --fast"),
        ("- A\n  ```sh\n  make x\n  ```", 3, "Change to `run: make x`", "AC1 run: make x"),
        ("- It shows `npm install x`", 2, "Add the proof `run: npm install x`", "AC1 run: npm install x"),
        ("- A\n  - run: x\n  - So does `mypy .`", 4, "Add the proof `run: mypy .`", "AC2 run: mypy ."),
        ("- A <!-- run: x -->", 2, "Take the proof out of the comment", "AC1 run: x"),
        ("- A\n## Tests\n```\npytest\n```", 2, "Add the proof `run: pytest`", "AC1 run: pytest"),
        ("- A\n\nB holds.", 4, "Make it a criterion", "AC2: B holds."),
        ("- A\n\nB holds:", 4, "Make it a criterion", "AC2: B holds:"),
        ("- A\n\n```\nB\n```", 4, "Make it a criterion", "AC2: As shown here: B"),
        ("| AC3 | A |", 2, "Make it a criterion", "AC3: A"),
        ("- A\n### Notes\n- [ ] B", 4, "Count this part among the criteria", "AC2: B"),
        ("- A\n## Edge cases\n- B", 3, "Count this part among the criteria", "AC2: B"),
        ("- A\n## Later\n- B\n  - Verify: `true`", 5, "Count this part among the criteria", "AC2 run: true"),
        ("- A\n## Files\n```\na.py\n```", 4, "Make it a list", "files: a.py"),
        ("- A\n## Files\n- a.py (read-only)", 4, "Let the task change it", "files: a.py"),
        ("- No dead links: `lychee a.md`", 2, "Add the proof `run: lychee a.md`", "AC1 run: lychee a.md"),
        ("- A\n## Later\n- [ ] B (`cargo test`)", 3, "Count this part among the criteria", "AC2 run: cargo test"),
        ("- A\n## Files\n- `a.py`, and its tests in `b.py`", 4, "Change to `a.py`, `b.py`", "files: b.py"),
        ("- A\n## Why\nIt depends on `x`.", 4, "Wait for `x`", "blocked_by: x"),
        (
            "- A\n  - manual\n- B\n\nBoth are proven by `make test`.",
            4,
            "Add the proof `run: make test`",
            "AC2 run: make test",
        ),
        ("- A -> npm run lint", 2, "Add the proof `run: npm run lint`", "AC1 run: npm run lint"),
        (
            "- A\n\n      valgrind --quiet b",
            4,
            "Add the proof `run: valgrind --quiet b`",
            "AC1 run: valgrind --quiet b",
        ),
        ("- A\n  ```sh\n  n=$(x)\n  ```", 3, "Change to `run: n=$(x)`", "AC1 run: n=$(x)"),
        ("- A\n## Why\nNeeds `x` to land first.", 4, "Wait for `x`", "blocked_by: x"),
        ("- A\n## Why\n```yaml\ndepends_on: [x]\n```", 4, "Make it the front matter", "blocked_by: x"),
        ("- A\n## Depends on\nWait for `x`.", 4, "Change to `x`", "blocked_by: x"),
    ];
    let cases = cases.map(|(criteria, line, title, term)| (format!("{CRITERIA}{criteria}\n"), line, title, term));
    let toml = ("+++\nfiles = [\"a\"]\n+++\n".to_owned(), 1, "Change it to YAML", "files: a");
    for (mut text, line, title, term) in cases.into_iter().chain([toml]) {
        let problems = parse(&text).problems;
        let [problem] = &problems[..] else { panic!("{text}: {problems:?}") };
        assert_eq!((problem.lines.unwrap().first, problem.fix_title.as_deref()), (line, Some(title)), "{text}");
        let (bytes, new_text) = problem.fix.clone().unwrap();
        text.replace_range(bytes, &new_text);
        let fixed = parse(&text);
        assert_eq!(fixed.problems, [], "{text}");
        assert!(fixed.contract.terms().contains(&term.to_owned()), "{text}: {:?}", fixed.contract.terms());
    }
}

#[test]
fn a_word_that_a_criterion_only_names_is_never_run() {
    for text in ["It is listed (command: deploy)", "It opens [the page](command:open)", "It is shown. Command: deploy"]
    {
        let task = parse(&format!("## Acceptance criteria\n\n- {text}\n  - manual\n"));
        assert_eq!(task.contract.terms(), [format!("AC1: {text}"), "AC1 manual".to_owned()]);
    }
}
