//! Findings from real linters: their routes, their rulings, and what is learnt from them.

use crate::support::{Editor, PROJECT, Sandbox, each, text};
use serde_json::json;

const RUFF: &str = "gates:\n  lint:\n    run: ruff check --no-cache --exit-zero --select F,T20,S --output-format json .\n    findings: ruff\n";

fn project(config: &str, file: &str, before: &str) -> Sandbox {
    let repo = Sandbox::bare();
    repo.write(".ambit/config.yml", config);
    repo.write(file, before);
    repo.write("other.py", "import sys\n");
    repo.sh("git init -q; git add -A; git commit -qm first");
    repo.person(&format!("new T --file {file} --run true --start")).ok();
    repo
}

fn listed(repo: &Sandbox, field: &str) -> Vec<String> {
    each(&repo.ambit("review --json").ok().json()["findings"], field).into_iter().map(str::to_owned).collect()
}

#[test]
fn a_finding_holds_the_task_until_it_is_ruled_on_or_fixed_with_pytest() {
    let repo = project(RUFF, "a.py", "print(0)\nx = 1\n");
    repo.write("a.py", "print(0)\nx = 1\nprint(x)\ny = 2\neval(x)\n");
    repo.ambit("close").refused(&["finding"; 2]).says("is in review");
    assert_eq!(
        (repo.state("t"), listed(&repo, "category")),
        ("review".into(), vec!["ruff/T201".into(), "ruff/S307".into()])
    );
    repo.ambit("review").says("a.py:3-5 (t)");
    let ids = listed(&repo, "id");

    let mut editor = Editor::open(&repo);
    editor.open_file("a.py");
    editor.edit("a.py", (0, 0), (0, 0), "# one\n# two\n");
    editor.until(|it| it.all().ends_with(&["a.py:5 finding".into(), "a.py:7 finding".into()]));
    assert_eq!(editor.fix("a.py", 5, "Require a fix for finding “`print` found”")["ok"], true);

    repo.ambit(&format!("review note {}", ids[1])).refused(&["needs-person"]);
    repo.person(&format!("review reject {}", ids[1])).refused(&["invalid-request"]);
    repo.person(&format!("review reject {} --note Safe --rule", ids[1])).refused(&["invalid-request"]).says("security");
    repo.person("review reject a.py:4 --note Safe").ok();
    repo.ambit("close").refused(&["finding"]).says("accepted");
    repo.ambit("brief").says("Fix a.py:3: `print` found");
    repo.replace("a.py", "print(x)", "print(x)  # noqa: T201");
    repo.ambit("close").refused(&["finding"]);
    repo.replace("a.py", "print(x)  # noqa: T201\n", "");
    repo.ambit("close").ok();
}

#[test]
fn what_is_mechanical_goes_to_the_fix_inside_the_scope_with_pytest() {
    let repo = project(&format!("{RUFF}    fix: ruff check --no-cache --fix --select F .\n"), "a.py", "x = 1\n");
    repo.write("a.py", "import os\nx = 2\n");
    repo.ambit("close").ok().says("rewrote a.py");
    assert_eq!((repo.read("a.py"), repo.read("other.py")), ("x = 2\n".into(), "import sys\n".into()));
    repo.person("revert --undo").refused(&["invalid-request"]).says("task t, which is done");
    repo.person("revert --undo a.py").ok();
    assert_eq!(repo.read("a.py"), "import os\nx = 2\n");
}

#[test]
fn a_gate_that_fails_still_gives_its_findings_with_pytest() {
    let repo = project(&RUFF.replace("--exit-zero ", "").replace(" .\n", " a.py\n"), "a.py", "");
    repo.write("a.py", "print(1)\n");
    repo.ambit("close").refused(&["gate-failed", "finding"]);
}

#[test]
fn no_report_is_no_pass() {
    let repo = project("gates:\n  lint: {run: echo all is well, findings: sarif}\n", "a.py", "");
    repo.ambit("close").refused(&["gate-failed"]).says("missing or incomplete");
}

#[test]
fn each_format_is_read_from_its_real_tool_with_pytest_with_node() {
    let eslint =
        format!("'{PROJECT}/node_modules/.bin/eslint' --no-config-lookup --rule 'no-debugger: warn' -f json .");
    let crate_ = "printf '[package]\\nname = \"a\"\\nedition = \"2021\"\\n[lib]\\npath = \"a.rs\"\\n' > Cargo.toml";
    let clippy = format!("{crate_}; cargo clippy --target-dir ../t --all-targets --message-format json");
    for (format, run, file, code, category) in [
        (
            "sarif",
            "ruff check --no-cache -e --select T20 --output-format sarif -o \"$AMBIT_REPORT\"",
            "a.py",
            "\nprint(1)\n",
            "ruff/T201",
        ),
        ("eslint", &eslint, "a.js", "\ndebugger;\n", "eslint/no-debugger"),
        ("clippy", &clippy, "a.rs", "\npub fn f(v: &[u8]) -> bool { v.len() == 0 }\n", "clippy/len_zero"),
    ] {
        let repo = project(&json!({ "gates": { "lint": { "run": run, "findings": format } } }).to_string(), file, "");
        repo.write(file, code);
        repo.ambit("close").refused(&["finding"]).says(&format!("{file}:2"));
        assert_eq!(listed(&repo, "category"), [category]);
    }
}

#[test]
fn rejections_become_a_rule_that_settles_the_like_but_no_security_finding_with_pytest() {
    let repo = project(RUFF, "a.py", "");
    repo.write("a.py", "print(1)\nprint(2)\neval('1')\neval('2')\n");
    repo.ambit("close").exits(1);
    repo.person("review reject a.py --note 'It is a script'").ok();
    repo.ambit("close").ok();
    let proposals = repo.ambit("learn --json").ok().json();
    assert_eq!(each(&proposals["proposals"], "id"), ["learnt/allow-ruff-t201"]);
    assert!(text(&proposals["proposals"][0]["evidence"][1]).contains("a.py:2"));
    repo.ambit("learn accept allow-ruff-t201").refused(&["needs-person"]);
    let declining = Sandbox::bare();
    declining.sh(&format!("cp -R '{}/.' .", repo.root.display()));
    declining.person("learn reject allow-ruff-t201 --note No").ok();
    declining.ambit("learn").says("Nothing has come up");

    repo.person("learn edit allow-ruff-t201").ok();
    repo.replace(".ambit/kb/learnt/allow-ruff-t201.md", "settles: [", "settles: [ruff/S307, ");
    repo.person("approve kb").ok();
    repo.person("new U --file b.py --run true --start").ok();
    repo.write("b.py", "print(3)\neval('3')\nundefined\n");
    repo.ambit("close").exits(1);
    assert_eq!(listed(&repo, "category"), ["ruff/S307", "ruff/F821"]);
    repo.person(&format!("review reject {} --note Injected --rule style/injected", listed(&repo, "id")[1])).ok();
    repo.person("allow sub").ok();
    repo.write("sub/c.py", "print(4)\nprint(5)\n");
    repo.ambit("close").exits(1);
    repo.person("review reject sub/c.py --note Too").ok();
    repo.ambit("learn").says("learnt/allow-ruff-t201-2").says("files: [sub/*.py]");
    assert!(repo.read(".ambit/kb/style/injected.md").contains("settles: [ruff/F821]"));
}

#[test]
fn what_a_deletion_causes_is_the_tasks_and_what_was_there_is_not_with_pytest() {
    let repo = project(RUFF, "a.py", "import os\nprint(0)\n\n\nhere = os.curdir\n");
    repo.write("a.py", "import os\nprint(0)\n");
    repo.ambit("close").refused(&["finding"]).says("a.py:1").says("`os` imported but unused");
}

#[test]
fn what_recurs_with_no_ruling_becomes_a_rule_in_the_next_brief_with_pytest() {
    let repo = project(RUFF, "a.py", "");
    for (file, code, next) in [("a.py", "print(1)\nprint(2)\n", "b"), ("b.py", "print(3)\n", "c")] {
        repo.write(file, code);
        repo.ambit("close").exits(1);
        repo.write(file, "x = 1\n");
        repo.ambit("close").ok();
        repo.ambit("learn").says(if next == "b" { "Nothing has come up" } else { "raised 3 times" });
        repo.person(&format!("new {next} --file {next}.py --run true --start")).ok();
    }
    let mut editor = Editor::open(&repo);
    editor.answer = Box::new(|asked| Ok(asked["params"]["actions"][0].clone()));
    assert!(text(&editor.run("ambit.learn", json!({}))["message"]).contains("learnt/avoid-ruff-t201 is in force"));
    repo.ambit("brief").says("## Rules\n\n- learnt/avoid-ruff-t201").says("found");
}
