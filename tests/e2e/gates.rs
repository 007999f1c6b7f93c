//! Trying gates at `init`, and the way to their output.

use crate::support::{Editor, Sandbox, text};
use serde_json::json;

fn with_linters() -> Sandbox {
    let repo = Sandbox::fixture("cargo-workspace");
    repo.write("util/src/lib.rs", "pub fn  badly_laid_out() {}\n");
    repo.write("app/src/lib.rs", "\n");
    repo.sh("rm -r app/tests");
    repo
}

#[test]
fn a_trial_turns_on_the_gates_that_pass_and_says_why_not_the_others() {
    let repo = with_linters();
    repo.ambit("init").ok().says("cargo fmt --all --check");
    assert!(!repo.root.join("target").exists(), "nothing runs unasked");
    repo.ambit("init --try-gates").ok().says("fails already");
    let config = repo.read(".ambit/config.yml");
    assert!(config.contains("\n  clippy:\n") && config.contains("\n#  rustfmt:\n"), "{config}");
    assert!(config.lines().any(|line| line.contains("fails already") && line.contains("exit code 1")), "{config}");
    repo.write(".ambit/config.yml", "version: 1\n");
    repo.ambit("init --try-gates").ok().says("left as it is");
    assert_eq!(repo.read(".ambit/config.yml"), "version: 1\n");
}

#[test]
fn the_editor_offers_the_trial() {
    let repo = with_linters();
    let mut editor = Editor::open(&repo);
    editor.answer = Box::new(|request| Ok(request["params"]["actions"][0].clone()));
    assert!(text(&editor.run("ambit.init", json!({}))["message"]).contains("The gate clippy"));
}

#[test]
fn a_diagnostic_links_to_the_output() {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: anyone\ngates:\n  lint: seq 500; false\n");
    repo.ambit("start t").ok();
    repo.ambit("close").refused(&["gate-failed"]).says("Output: .git/ambit/runs/");
    let mut editor = Editor::open(&repo);
    let link =
        editor.expect(".ambit/config.yml", &["gate-failed"]).remove(0)["relatedInformation"][0]["location"]["uri"]
            .clone();
    assert!(repo.read(text(&link).split_once("repo/").unwrap().1).starts_with("$ seq 500; false\n1\n2\n"));
}

#[test]
fn what_a_tried_gate_rewrites_is_put_back_with_pytest() {
    let repo = Sandbox::fixture("python-editable");
    repo.sh("printf '[tool.ruff]\\nfix = true\\n' >> pyproject.toml; echo 'import os' | tee a.py b.py; git add -A; git commit -qm more; echo 'import sys' >> a.py");
    repo.ambit("init --try-gates").ok().says("stays off: it rewrote a.py, b.py");
    assert_eq!([repo.read("a.py"), repo.read("b.py")], ["import os\nimport sys\n", "import os\n"]);
}
