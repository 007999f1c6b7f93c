//! The rules in `.ambit/kb/`: which code breaks them, what they block, and when agents are told of them.

use crate::fixture::Repo;

const NO_STUB: (&str, &str) =
    (".ambit/kb/completeness/python-stub.md", include_str!("../../../../kb/completeness/python-stub.md"));
const NO_SILENCED_LINTER: (&str, &str) =
    (".ambit/kb/style/python-silenced-linter.md", include_str!("../../../../kb/style/python-silenced-linter.md"));
const NO_SWALLOWED_ERROR: (&str, &str) =
    (".ambit/kb/errors/python-swallowed.md", include_str!("../../../../kb/errors/python-swallowed.md"));
const NO_EMPTY_TEST: (&str, &str) =
    (".ambit/kb/testing/python-no-assertion.md", include_str!("../../../../kb/testing/python-no-assertion.md"));

fn started_with(files: &[(&str, &str)]) -> Repo {
    let mut repo = Repo::with(files);
    repo.start_task("t", &["a.py", "test_a.py"], &["run: true"]);
    repo
}

/// A function of two lines that is not implemented, for each of the names.
fn stubs(names: &[&str]) -> String {
    names.iter().map(|name| format!("def {name}():\n    raise NotImplementedError\n")).collect()
}

/// The rules are broken on just these lines, and the task's only other problem is its proof that has not run.
#[track_caller]
fn check_breaches(repo: &Repo, lines: &[u32]) {
    let codes = [vec!["rule"; lines.len()], vec!["unproven"]].concat();
    assert_eq!(repo.status().reports(&codes).lines("rule"), lines);
}

#[test]
fn taking_a_line_away_can_break_a_rule() {
    let mut repo = started_with(&[NO_EMPTY_TEST, ("test_a.py", "def test_it():\n    x = 1\n    assert x\n")]);
    repo.replace("test_a.py", "    assert x\n", "");
    repo.status().reports(&["weakened-tests", "rule", "unproven"]).says("python-no-assertion");
}

#[test]
fn a_person_can_let_one_breach_stand_and_a_warning_blocks_nothing() {
    let mut repo = started_with(&[NO_STUB, NO_SILENCED_LINTER, ("a.py", &stubs(&["old"]))]);
    let accepted = format!("import os  # noqa\n{}", stubs(&["old", "new"]));
    repo.write("a.py", &accepted);
    repo.status().reports(&["rule", "rule", "unproven"]).says("warning[rule] a.py:1").says("error[rule] a.py:5");
    repo.person().accept("completeness/python-stub", "For subclasses").ok();

    repo.append("a.py", &stubs(&["another"]));
    repo.agent().close().refused(&["rule"]);
    repo.write("a.py", &accepted);
    repo.agent().close().ok();
    assert_eq!(repo.receipt("t")["rulings"].as_array().unwrap().len(), 1);
    repo.check_pull_request().ok().says("breaks completeness/python-stub");
}

#[test]
fn an_approved_rule_stays_in_force_when_its_file_is_edited_or_removed() {
    let (path, _) = NO_STUB;
    let mut repo = started_with(&[NO_STUB]);
    repo.write("a.py", &stubs(&["new"]));
    repo.replace(path, "error", "note");
    repo.agent().close().refused(&["contract-changed", "rule"]);
    repo.remove(path);
    repo.agent().close().refused(&["contract-changed", "rule"]);
    repo.agent().approve("kb").refused(&["needs-person"]);
    repo.person().approve("kb").ok();
    repo.agent().close().ok();
}

#[test]
fn a_new_breach_does_not_hide_behind_an_old_one() {
    let swallow = |name: &str| format!("def {name}():\n    try:\n        run()\n    except Exception:\n        pass\n");
    let old = swallow("old");
    let new = swallow("new");
    let mut repo = started_with(&[NO_SWALLOWED_ERROR, ("a.py", &old)]);
    for (text, lines) in [
        (format!("{old}{new}"), vec![9]),
        (format!("{old}\n\n{new}"), vec![11]),
        (format!("{new}{old}"), vec![4]),
        (format!("import os\n{new}{old}print(1)\n"), vec![5]),
        (format!("{old}def other():\n    pass\n"), vec![]),
        (swallow("renamed"), vec![]),
    ] {
        repo.write("a.py", &text);
        check_breaches(&repo, &lines);
    }
}

#[test]
fn accepting_one_breach_leaves_the_others() {
    let mut repo = started_with(&[NO_STUB, ("a.py", "")]);
    repo.write("a.py", &stubs(&["a", "b", "c", "d", "e"]));
    repo.person().accept("completeness/python-stub@a.py:6", "Abstract").ok();
    check_breaches(&repo, &[2, 4, 8, 10]);
    repo.write("a.py", &stubs(&["z", "d", "c"]));
    check_breaches(&repo, &[2, 4]);
    repo.write("a.py", &stubs(&["z"]));
    check_breaches(&repo, &[2]);
}

#[test]
fn a_rule_in_prose_reaches_the_brief_once_it_is_approved() {
    let mut repo = started_with(&[NO_STUB, ("a.py", "")]);
    let money = "\u{feff}---\r\nSeverity: Error\r\nfiles: **/*.py\r\n---\r\n# Count in cents\r\nFloats drift.\r\n";
    repo.write(".ambit/kb/style/money.md", money);
    repo.write(".ambit/kb/frontend/css.md", "---\nfiles: [web/**]\n---\n# No inline styles\nThey hide.\n");
    repo.agent().brief("").ok().omits("cents");
    repo.status().reports(&["unproven", "unapproved", "unapproved"]);

    repo.person().approve("kb").ok();
    repo.agent().brief("").ok().says("- style/money: Count in cents. Floats drift.").omits("inline");
}
