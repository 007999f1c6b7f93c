use super::*;
use crate::basics::contract::{Criterion, TaskSource, TestRef};
use crate::basics::text::decode;

const CLEAN: &str = "\
---
files:
  - src/__init__.py
  - \"**/*.md\"
blocked_by: [parse-config]
---
# Reject requests

Free text.

## Acceptance criteria

- AC1: The sixth request gets 429
  - test: tests/__init__.py::test_sixth
- AC2: The manual says so
  - run: grep -q 429 docs/*.md
- AC3: It reads well
  - manual
";

fn parse(text: &str) -> TaskFile {
    TaskFile::parse(&TaskId::new("t"), &decode(text.as_bytes()))
}

#[test]
fn a_clean_file_gives_its_terms() {
    let task = parse(CLEAN);
    assert_eq!(task.title, "Reject requests");
    assert_eq!(task.places.title, 7);
    assert_eq!(task.places.files, Some(2));
    assert_eq!(task.problems, []);
    assert_eq!(
        task.contract.terms(),
        [
            "files: **/*.md",
            "files: src/__init__.py",
            "blocked_by: parse-config",
            "AC1: The sixth request gets 429",
            "AC1 test: tests/__init__.py::test_sixth",
            "AC2: The manual says so",
            "AC2 run: grep -q 429 docs/*.md",
            "AC3: It reads well",
            "AC3 manual",
        ]
    );
}

#[test]
fn ways_of_typing_read_the_same() {
    let swaps = [
        ("\n", "\r\n"),
        ("\n", "  \n"),
        ("---\nfiles", "\u{feff}\n---\nFiles"),
        ("  - ", "\t- "),
        ("\"**/*.md\"", "**/*.md"),
        ("\n  - src/__init__.py\n  - \"**/*.md\"", " [src/__init__.py, **/*.md]"),
        ("src/__init__.py", ".\\src\\__init__.py"),
        ("src/__init__.py", "`src/__init__.py`"),
        ("[parse-config]", "[`parse-config`]"),
        ("- AC3:", "\n## More acceptance criteria\n\n- AC3:"),
        ("Free text.", "- AC1: was the hard one"),
        ("blocked_by: [parse-config]", "blocked-by: parse-config"),
        ("## Acceptance criteria", "#### ACCEPTANCE CRITERIA:"),
        ("## Acceptance criteria", "**Acceptance Criteria**"),
        ("## Acceptance criteria", "Acceptance criteria\n---"),
        ("\n- AC", "\n* [ ] AC"),
        ("\n- AC", "\n1. [x] ac"),
        ("\n- AC", "\n### AC"),
        ("\n- AC", "\nAC"),
        ("AC1:", "**AC1**:"),
        ("AC1:", "**AC1:**"),
        ("AC1:", "AC1 —"),
        ("AC2: ", ""),
        ("request gets", "request\n  gets"),
        ("  - test:", "  - **Test:**"),
        ("  - test:", "- test:"),
        ("  - test:", "  test:"),
        ("- test:", "- tests:"),
        ("- test: ", "- "),
        ("tests/__init__.py::test_sixth", "`tests/__init__.py::test_sixth`"),
        ("run: grep -q 429 docs/*.md", "`run: grep -q 429 docs/*.md`"),
        ("  - manual\n", ""),
        ("  - manual\n", "  - Manual <!-- by eye -->\n\n## Notes\n\n- not a criterion\n- Run: the migration\n"),
        ("\n- AC1:", "\n**All of these:**\n\n- AC1:"),
        ("- AC2: The manual says so\n  - run", "> - The manual says so\n>   - run"),
        ("- AC2: The manual says so\n  - run", "• The manual says so\n  ◦ run"),
        ("- AC2: The manual says so\n  - run", "・The manual says so\n\u{3000}- run"),
        ("- AC2:", "☐"),
        ("- AC2:", "✅"),
        ("- AC2:", "(2)"),
        ("- AC2:", "b."),
        ("## ", "##\u{a0}"),
        ("src/__init__.py", "“src/__init__.py”"),
        ("Free text.", "```\n## Acceptance criteria\n- AC9: an example\n```"),
    ];
    for (clean, typed) in swaps {
        assert!(CLEAN.contains(clean));
        let task = parse(&CLEAN.replace(clean, typed));
        assert_eq!(task.problems, [], "{typed:?}");
        assert_eq!(task.contract.terms(), parse(CLEAN).contract.terms(), "{typed:?}");
    }
}

#[test]
fn slips_name_their_line_and_cause() {
    let slips = [
        ("[parse-config]", "[parse-config", 5, "not valid YAML"),
        ("]\n---", "]", 1, "never closes"),
        ("src/__init__.py", "../secret", 3, "leaves the repository"),
        ("blocked_by", "blocked_bye", 5, "Did you mean `blocked_by`?"),
        ("AC2", "AC1", 15, "are both AC1"),
        ("- run:", "- rnu:", 16, "`rnu` does not start a proof"),
        ("- test: tests/__init__.py", "- src/a.py", 14, "does not start a proof"),
        ("::test_sixth", "::", 14, "does not name a file of tests"),
        ("::test_sixth", ":test_sixth", 14, "does not name a file of tests"),
        ("::test_sixth", " test_sixth", 14, "does not name a file of tests"),
        ("429 docs", "429\n    docs", 17, "rest of the proof"),
        ("- AC3:", "## Later\n- AC3:", 18, "outside the acceptance criteria"),
        ("- AC2:", "## Edge cases\n-", 17, "outside the acceptance criteria"),
        ("- AC3: It reads well\n  - manual", "\nIt reads well.", 18, "is not read as one"),
        ("[parse-config]", "[*.txt, {a,b}]", 5, "starts with * needs quotes"),
        ("- AC3:", "```\n- AC3:", 17, "never closes"),
        ("grep -q 429 docs/*.md", "# TODO", 16, "names no command"),
        ("grep -q 429 docs/*.md", "`make docs` (takes a minute)", 16, "more on this line"),
        ("src/__init__.py", "src/a.py, src/b.py", 3, "several paths"),
        ("src/__init__.py", "src/a.py (new)", 3, "remark"),
        ("src/__init__.py", "src/a.py::parse", 3, "src/a.py#parse"),
        ("## Acceptance criteria", "## Goals", 13, "outside the acceptance criteria"),
        ("- AC3: It reads well", "| AC3 | It reads well |", 17, "from a table"),
    ];
    for (clean, typed, line, cause) in slips {
        let problems = parse(&CLEAN.replace(clean, typed)).problems;
        assert!(problems.first().is_some_and(|first| first.to_string().contains(cause)), "{typed:?}: {problems:?}");
        assert_eq!(problems[0].lines.unwrap().first, line, "{typed:?}");
    }
}

#[test]
fn a_check_by_hand_beside_a_test_needs_a_person() {
    let task = parse(&CLEAN.replace("- AC2", "  - manual check of the page\n- AC2"));
    assert!(task.contract.terms().contains(&"AC1 manual".to_owned()));
}

#[test]
fn every_prefix_of_a_file_reads_without_a_panic_and_promises_no_more() {
    for end in 0..CLEAN.len() {
        assert!(parse(&CLEAN[..end]).contract.criteria.len() <= 4);
    }
}

#[test]
fn a_new_file_reads_back_as_it_was_meant() {
    let commands = ["echo `date`", "grep -q '<!-- x -->' a.html", "test -f *.py"];
    let criterion = |(command, number): (&&str, u32)| Criterion {
        id: format!("AC{number}"),
        text: "It works".into(),
        proofs: [Proof::Run(command.to_string())].into(),
    };
    let contract = Contract {
        agents_own: Default::default(),
        files: ["app/[id].ts".into(), "*.md".into(), "a b: c".into()].into(),
        criteria: commands.iter().zip(1..).map(criterion).collect(),
        blocked_by: [TaskId::new("other")].into(),
        source: Some(Box::new(TaskSource {
            address: "specs/a/tasks.md#T002".into(),
            text: Some("Say \"no\": twice".into()),
        })),
        requirements: ["docs/spec.md#FR-001".into()].into(),
    };
    let task = parse(&render("Fix: the #1 bug", &contract));
    assert_eq!(task.title, "Fix: the #1 bug");
    assert_eq!(task.problems, []);
    assert_eq!(task.contract, contract);
    assert_eq!(parse(&render("Empty", &Contract::default())).contract, Contract::default());
}

#[test]
fn adding_a_file_keeps_the_rest_as_typed() {
    let cases = [
        ("files:\n  - a # why\n\n# note\nblocked_by: [x]", "files:\n  - a # why\n  - b\n\n# note\nblocked_by: [x]"),
        ("files: [a]", "files: [a, b]"),
        ("files: [\n  a,\n ]", "files: [b, \n  a,\n ]"),
        ("files: a", "files:\n  - a\n  - b"),
    ];
    for (before, after) in cases {
        let file = |front: &str| format!("---\n{front}\n---\n# T\n");
        assert_eq!(with_file_added(&TaskId::new("t"), &file(before), "b"), Some(file(after)));
    }
}

#[test]
fn a_test_becomes_a_proof_in_place_of_one_that_it_can_stand_for() {
    let test = TestRef::parse("a.py::b").unwrap();
    let cases = [
        ("- AC1: One\n  more\n", "- AC1: One\n  more\n  - test: a.py::b\n"),
        ("- AC1: One\n    - manual\n", "- AC1: One\n    - test: a.py::b\n"),
        ("- AC1: One\n  - keeps: a.py::c\n  - run: x\n", "- AC1: One\n  - keeps: a.py::b\n  - run: x\n"),
        ("- AC1: One\n  - run: x\n", "- AC1: One\n  - test: a.py::b\n  - run: x\n"),
    ];
    for (before, after) in cases {
        let file = |criterion: &str| format!("## Acceptance criteria\n{criterion}- AC2: Two\n");
        assert_eq!(with_test_as_proof(&TaskId::new("t"), &file(before), "ac1", &test), Some(file(after)));
    }
}
