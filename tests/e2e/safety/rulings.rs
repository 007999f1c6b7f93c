//! A ruling belongs to one finding or breach, and follows it as the code moves.

use super::project;
use crate::support::{Editor, Sandbox, items};
use serde_json::json;

const RUFF: &str = "gates: {lint: {run: 'ruff check --no-cache --exit-zero --select F401,S105 --output-format json .', findings: ruff}}\n";

fn started(config: &str, text: &str) -> Sandbox {
    let repo = project(config, &[("a.py", text)], &["a.py"]);
    repo.sh("ambit kb starters; ambit start t");
    repo
}

/// Each finding's line and status.
fn findings(repo: &Sandbox) -> Vec<String> {
    let listed = repo.ambit("review --json").ok().json();
    items(&listed["findings"]).iter().map(|it| format!("{} {}", it["line"], it["status"].as_str().unwrap())).collect()
}

fn id_of(repo: &Sandbox, words: &str) -> String {
    let listed = repo.ambit("review --json").ok().json();
    items(&listed["findings"]).iter().find(|it| it["message"].to_string().contains(words)).unwrap()["id"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn breach_lines(repo: &Sandbox) -> Vec<u64> {
    items(&repo.status()["problems"])
        .iter()
        .filter(|it| it["code"] == "rule")
        .map(|it| it["line"].as_u64().unwrap())
        .collect()
}

#[test]
fn a_finding_does_not_inherit_the_ruling_on_its_neighbour_with_pytest() {
    let repo = started(RUFF, "");
    repo.write("a.py", "import os, sys\n");
    repo.ambit("close").refused(&["finding"; 2]);
    repo.sh(&format!(
        "ambit review reject {} --note Needed; ambit review accept {}",
        id_of(&repo, "`os`"),
        id_of(&repo, "`sys`")
    ));
    repo.write("a.py", "import os, sys\nos.sync()\n");
    repo.ambit("close").refused(&["finding"]).says("`sys`").says("accepted");
}

#[test]
fn an_old_finding_does_not_hide_a_new_one_on_its_line_with_pytest() {
    let repo = started(RUFF, "import os, sys\nsys.exit()\n");
    repo.write("a.py", "import os, sys\nos.sync()\n");
    repo.ambit("close").refused(&["finding"]).says("`sys`");
}

#[test]
fn a_ruling_stays_with_its_own_line_with_pytest() {
    let function = |name: &str| format!("def {name}():\n    password = 'x'\n    return password\n\n\n");
    let repo = started(RUFF, "");
    repo.write("a.py", &function("fake"));
    repo.sh("! ambit close; ambit review reject a.py --note Fake");
    repo.write("a.py", &(function("real") + &function("fake")));
    repo.ambit("close").refused(&["finding"]).says("a.py:2");
    assert_eq!(findings(&repo), ["2 pending", "7 rejected"]);

    repo.write("a.py", &function("fake").replace("    return", "    password = 'x'\n    return"));
    repo.ambit("close").refused(&["finding"; 2]);
    repo.sh("ambit review reject a.py --note Fake");
    repo.write("a.py", &function("real"));
    repo.ambit("close").refused(&["finding"]);
}

#[test]
fn a_new_breach_does_not_hide_behind_an_old_one() {
    let swallow = |name: &str| format!("def {name}():\n    try:\n        run()\n    except Exception:\n        pass\n");
    let (old, new) = (swallow("old"), swallow("new"));
    let repo = started("", &old);
    for (text, lines) in [
        (format!("{old}{new}"), vec![9]),
        (format!("{old}\n\n{new}"), vec![11]),
        (format!("{new}{old}"), vec![4]),
        (format!("import os\n{new}{old}print(1)\n"), vec![5]),
        (format!("{old}def other():\n    pass\n"), vec![]),
        (swallow("renamed"), vec![]),
    ] {
        repo.write("a.py", &text);
        assert_eq!(breach_lines(&repo), lines, "{text}");
    }
}

#[test]
fn accepting_one_breach_leaves_the_others() {
    let stubs = |names: &str| {
        names.chars().map(|name| format!("def {name}():\n    raise NotImplementedError\n")).collect::<String>()
    };
    let repo = started("", "");
    repo.write("a.py", &stubs("abcde"));
    let mut editor = Editor::open(&repo);
    editor.expect("a.py", &["rule"; 5]);
    let offers = editor.actions("a.py", 6);
    let mut argument =
        offers.iter().find(|it| it["command"]["command"] == "ambit.accept").unwrap()["command"]["arguments"][0].clone();
    argument["note"] = "Abstract".into();
    assert_eq!(editor.run("ambit.accept", argument)["ok"], true);
    assert_eq!(breach_lines(&repo), [2, 4, 8, 10]);
    repo.write("a.py", &stubs("zdc"));
    assert_eq!(breach_lines(&repo), [2, 4]);
    repo.write("a.py", &stubs("z"));
    assert_eq!(breach_lines(&repo), [2]);
}

#[test]
fn a_rule_made_of_a_nit_settles_no_error() {
    let finding = |line: u32, severity: &str| json!({ "path": "a.py", "line": line, "severity": severity, "category": "correctness", "confidence": "high", "message": format!("A {severity}") });
    let repo = started("agents: {quality: {run: cat ~/answer}}\n", "");
    repo.write("a.py", "a = 1\nb = 2\n");
    repo.write("../home/answer", &json!({ "findings": [finding(1, "note"), finding(2, "error")] }).to_string());
    repo.ambit("run review").refused(&["finding"; 2]);
    repo.ambit(&format!("review reject {} --note Taste --rule", id_of(&repo, "A note"))).ok();
    repo.ambit("run review").refused(&["finding"]).says("A error");
    repo.ambit("close").refused(&["finding"]);
}
