//! A linter's findings: which are the task's, and which of them a ruling is about.

use crate::fixture::{CONFIG, Repo, Tree};
use serde_json::json;

/// The gate `lint` runs `command`, and reports in Ruff's format. The task may change `a.py` and `b.py`.
fn linted(command: &str, source: &str) -> Repo {
    let config = format!("gates:\n  lint: {{run: '{command}', findings: ruff}}\n");
    let mut repo = Repo::with(&[(CONFIG, &config), ("a.py", source)]);
    repo.gate_reports("lint", ruff_report);
    repo.start_task("t", &["a.py", "b.py"], &["run: true"]);
    repo
}

/// Reports each `print`, each password and each import that is not used, as Ruff words them.
fn ruff_report(files: &Tree) -> String {
    let mut report = vec![];
    for (path, text) in files.iter().filter(|(path, _)| path.ends_with(".py")) {
        for (line, row) in text.lines().zip(1..) {
            let mut add = |code: &str, message: &str| {
                report.push(json!({ "filename": path, "location": { "row": row }, "code": code, "message": message }));
            };
            if line.starts_with("print(") {
                add("T201", "`print` found");
            } else if line.contains("password = ") {
                add("S105", "Possible hardcoded password assigned to: \"password\"");
            } else if let Some(modules) = line.strip_prefix("import ") {
                for module in modules.split(", ").filter(|module| !text.contains(&format!("{module}."))) {
                    add("F401", &format!("`{module}` imported but unused"));
                }
            }
        }
    }
    json!(report).to_string()
}

#[test]
fn a_failed_gate_cannot_be_ruled_away() {
    let mut repo = linted("false", "");
    repo.write("a.py", "print(1)\n");
    repo.agent().close().refused(&["gate-failed", "finding"]);
    repo.person().reject_finding("a.py", "Fine").ok();
    repo.agent().close().refused(&["gate-failed"]);
}

#[test]
fn code_that_is_moved_brings_no_new_finding_and_a_copy_does() {
    let mut repo = linted("true", "print(0)\nx = 1\n");
    repo.write("b.py", "print(0)\nx = 1\n");
    repo.agent().close().refused(&["finding"]).says("b.py:1");
    repo.write("a.py", "x = 1\n");
    repo.agent().close().ok();
}

#[test]
fn an_old_finding_does_not_hide_a_new_one_on_its_line() {
    let mut repo = linted("true", "import os, sys\nsys.exit()\n");
    repo.write("a.py", "import os, sys\nos.sync()\n");
    repo.agent().close().refused(&["finding"]).says("`sys`");
}

#[test]
fn a_finding_does_not_inherit_the_ruling_on_its_neighbour() {
    let mut repo = linted("true", "");
    repo.write("a.py", "import os, sys\n");
    repo.agent().close().refused(&["finding"; 2]);
    let of_os = repo.finding_id("`os`");
    let of_sys = repo.finding_id("`sys`");
    repo.person().reject_finding(&of_os, "Needed").ok();
    repo.person().accept_finding(&of_sys).ok();
    repo.append("a.py", "os.sync()\n");
    repo.agent().close().refused(&["finding"]).says("`sys`").says("accepted");
}

#[test]
fn a_rule_made_of_a_rejection_settles_new_findings_of_that_kind() {
    let mut repo = linted("true", "");
    repo.write("a.py", "print(1)\n");
    repo.agent().close().refused(&["finding"]);
    repo.person().reject_finding_as_rule("a.py", "It is a script").ok();
    repo.append("a.py", "print(2)\nimport os\n");
    repo.agent().close().refused(&["finding"]).says("`os`");
}

#[test]
fn a_ruling_stays_with_its_own_line() {
    let function = |name: &str| format!("def {name}():\n    password = 'x'\n    return password\n\n\n");
    let mut repo = linted("true", "");
    repo.write("a.py", &function("fake"));
    repo.agent().close().refused(&["finding"]);
    repo.person().reject_finding("a.py", "Fake").ok();
    repo.write("a.py", &(function("real") + &function("fake")));
    repo.agent().close().refused(&["finding"]).says("a.py:2");
    assert_eq!(repo.findings(), ["2 pending", "7 rejected"]);

    repo.write("a.py", &function("fake").replace("    return", "    password = 'x'\n    return"));
    repo.agent().close().refused(&["finding"; 2]);
    repo.person().reject_finding("a.py", "Fake").ok();
    repo.write("a.py", &function("real"));
    repo.agent().close().refused(&["finding"]);
}
