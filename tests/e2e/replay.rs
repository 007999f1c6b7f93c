//! Replayed reds, where the project's own environment leads back into the work tree.

use crate::support::{Editor, Sandbox, each};
use serde_json::json;

const SIXTH: &str = "test: tests/test_limiter.py::test_sixth";
const FIRST: &str = "test: tests/test_limiter.py::test_first";

/// The fixture with its fix made, and an environment of its own that sees the tests' pytest.
fn python_project(prepare: &str) -> Sandbox {
    let repo = Sandbox::fixture("python-editable");
    let site = "-c 'import site; print(site.getsitepackages()[0])'";
    repo.sh(&format!("python3 -m venv --without-pip .venv; python3 {site} > \"$(.venv/bin/python {site})/tools.pth\""));
    repo.sh(&format!("{prepare}; git add -A; git commit -qm prepare --allow-empty"));
    repo.sh("sed -i 's/return 200/return 429 if nth > 5 else 200/' $(find .venv src limiter -path '*limiter/__init__.py' 2>/dev/null || true)");
    repo
}

const PIP: &str = ".venv/bin/python -m pip install -q --no-index --no-build-isolation --no-deps";

#[track_caller]
fn only_the_first_can_fail(repo: &Sandbox) {
    repo.ambit("verify").refused(&["no-red"]).says("AC1  passed, red replayed").says("it can't fail");
    repo.ambit("accept AC2 --note please").refused(&["invalid-request", "no-red"]);
}

#[test]
fn an_editable_install_leads_into_the_copy_with_pytest() {
    only_the_first_can_fail(python_project(&format!("{PIP} -e .")).start(&["src"], &[SIXTH, FIRST]));
    let flat = python_project(&format!("mv src/limiter .; rmdir src; {PIP} -e ."));
    flat.write(
        ".ambit/config.yml",
        "approvals: anyone\nrunners: [{ kind: pytest, command: .venv/bin/python -P -m pytest }]\n",
    );
    only_the_first_can_fail(flat.start(&["limiter"], &[SIXTH, FIRST]));
}

#[test]
fn uv_does_not_install_the_copy_with_pytest() {
    let repo =
        python_project("sed -i 's/setuptools.build_meta/uv_build/; s/setuptools/uv_build/' pyproject.toml; uv sync -q");
    only_the_first_can_fail(repo.start(&["src"], &[SIXTH, FIRST]));
    assert!(repo.read(".ambit/config.yml").contains("uv run python -m pytest"));
    assert!(
        repo.sh(".venv/bin/python -c 'import limiter; print(limiter.__file__)'")
            .starts_with(repo.root.to_str().unwrap())
    );
}

#[test]
fn a_pnpm_link_leads_into_the_copy_with_node() {
    let repo = Sandbox::fixture("pnpm-workspace");
    repo.sh("pnpm install --offline --config.update-notifier=false && git add -A && git commit -qm lock");
    repo.replace("limit/index.js", "nth > 0 ? 200 : 400", "nth > 5 ? 429 : 200");
    only_the_first_can_fail(repo.start(&["limit"], &["test: app/app.test.js::sixth", "test: app/app.test.js::first"]));
    assert_eq!(repo.sh("git status --porcelain"), " M limit/index.js\n?? .ambit/");
}

#[test]
fn a_person_may_accept_what_a_copy_cannot_show_with_pytest() {
    let repo = python_project(&format!("{PIP} ."));
    repo.write(".ambit/config.yml", "runners: [{kind: pytest, command: .venv/bin/python -m pytest, build: true}]\n");
    repo.person("new Limit --changed --test tests/test_limiter.py::test_sixth --start").ok();
    repo.ambit("close").refused(&["no-red"]).says("can't show that it fails").says("ambit accept AC1");
    repo.ambit("accept AC1 --note installed").refused(&["needs-person"]);
    let mut editor = Editor::open(&repo);
    let accept = editor.actions(".ambit/tasks/limit.md", 10).remove(0)["command"].clone();
    assert_eq!((&accept["command"], &accept["arguments"][0]["problem"]), (&json!("ambit.accept"), &json!("AC1")));
    assert_eq!(editor.run("ambit.accept", json!({ "problem": "AC1", "note": "It is installed" }))["ok"], true);
    repo.ambit("close").ok();
    assert_eq!(each(&repo.receipt("limit")["rulings"], "note"), ["It is installed"]);
}

#[test]
fn editing_the_code_before_any_red_gets_a_hint_with_pytest() {
    let repo = Sandbox::fixture("pytest-limit");
    repo.person("start").ok();
    let mut editor = Editor::open(&repo);
    editor.open_file("src/limit.py");
    editor.edit("src/limit.py", (2, 11), (2, 14), "201");
    assert_eq!(editor.expect("src/limit.py", &["no-red"])[0]["severity"], 4);
    repo.ambit("verify AC1").refused(&["failed"]);
    editor.expect("src/limit.py", &[]);
}

#[test]
fn a_new_version_excuses_no_test_that_cannot_fail_with_pytest() {
    let repo = python_project(&format!("{PIP} -e ."));
    repo.start(&["src", "pyproject.toml"], &[SIXTH, FIRST]);
    repo.sh("sed -i 's/^version = .*/version = \"9.9\"/' pyproject.toml; grep -q 9.9 pyproject.toml");
    only_the_first_can_fail(&repo);
}

#[test]
fn product_code_in_a_folder_named_spec_is_taken_back_with_go() {
    let repo = Sandbox::fixture("go-module");
    repo.write("internal/spec/load.go", "package spec\n\nfunc Load() int { return 0 }\n");
    repo.sh("git add -A; git commit -qm spec");
    repo.start(&["internal"], &["test: internal/spec/load_test.go::TestLoad"]);
    repo.write("internal/spec/load.go", "package spec\n\nconst Name = \"a\"\n\nfunc Load() int { return 1 }\n");
    // Only the second test uses `strings`, and it does not build without the change.
    let tests = "package spec\n\nimport (\n\t\"strings\"\n\t\"testing\"\n)\n\n\
        func TestLoad(t *testing.T) {\n\tif Load() != 1 {\n\t\tt.Fatal(Load())\n\t}\n}\n\n\
        func TestName(t *testing.T) { t.Log(strings.ToUpper(Name)) }\n";
    repo.write("internal/spec/load_test.go", tests);
    repo.ambit("verify").ok().says("AC1  passed, red replayed  ");
}

/// Four new tests need a function that is not there yet, and one in the same file does not.
fn with_tests_that_cannot_import(proofs: &[&str]) -> Sandbox {
    let repo = Sandbox::bare();
    repo.write("steps.py", "def old():\n    return 1\n");
    repo.write("test_other.py", "from steps import old\n\ndef test_other():\n    assert old()\n");
    repo.write("conftest.py", &format!("open({:?}, 'a').write('run\\n')\n", repo.outside("runs")));
    repo.sh("touch pytest.ini; git init -q; git add -A; git commit -qm first");
    repo.start(&["steps.py"], proofs);
    let tests: String = (0..4).map(|n| format!("\ndef test_{n}():\n    assert step({n}) == {}\n", n * 2)).collect();
    let unrelated = "\ndef test_old():\n    assert old() == 1\n";
    repo.write("test_steps.py", &format!("from steps import old\nfrom steps import step\n{tests}{unrelated}"));
    repo
}

fn count_runs(repo: &Sandbox) -> usize {
    repo.sh("cat ../runs; rm ../runs").lines().count()
}

const STEPS: [&str; 4] = [
    "test: test_steps.py::test_0",
    "test: test_steps.py::test_1",
    "test: test_steps.py::test_2",
    "test: test_steps.py::test_3",
];

#[test]
fn tests_that_one_import_stops_share_their_runs_with_pytest() {
    let repo = with_tests_that_cannot_import(&[&STEPS[..], &["keeps: test_other.py::test_other"]].concat());
    repo.ambit("verify").exits(1);
    assert_eq!(repo.evidence(), ["failed", "failed", "failed", "failed", "passed"]);
    assert_eq!(count_runs(&repo), 2);
}

#[test]
fn only_a_test_that_does_not_need_the_missing_import_is_replayed_apart_with_pytest() {
    let repo = with_tests_that_cannot_import(&[&STEPS[..], &["test: test_steps.py::test_old"]].concat());
    repo.write("steps.py", &(repo.read("steps.py") + "\ndef step(n):\n    return n * 2\n"));
    repo.ambit("verify").refused(&["no-red"]).says("4 of 5 proven").says("it can't fail");
    let runs = repo.sh("ls .git/ambit/runs").lines().count();
    assert_eq!(runs, 5, "as it is, without the change, that test apart, and the two controls");
}
