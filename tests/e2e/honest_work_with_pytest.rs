//! Honest ways to work. Each closes with no false alarm, and passes the pull request's check.

use crate::support::Sandbox;

const SIXTH: &str = "--test tests/test_limit.py::test_sixth_request";
const FIRST: &str = "--keeps tests/test_limit.py::test_first_request";
const CODE: &str = "src/limit.py";
const TESTS: &str = "tests/test_limit.py";

/// On a branch of a project that has no `.gitignore`.
fn project() -> Sandbox {
    let repo = Sandbox::fixture("pytest-limit");
    repo.write(CODE, &format!("HEAD = 1\n{}{}", "\n".repeat(8), repo.read(CODE)));
    repo.sh("rm -r .ambit/tasks; git commit -qam ready; git checkout -qb work");
    repo
}

fn fix(repo: &Sandbox) {
    repo.replace(CODE, "return 200", "return 429 if nth > 5 else 200");
}

#[track_caller]
fn closes(repo: &Sandbox) {
    repo.ambit("close").ok();
    assert_eq!(repo.codes(), [""; 0]);
    repo.sh("git add -A; git commit -qm done");
    repo.fresh_clone().ambit("check --base origin/main --require-task").ok();
}

#[test]
fn the_fix_is_made_before_the_task_is_declared() {
    let repo = project();
    fix(&repo);
    repo.person(&format!("new Limit --changed {SIXTH} --start")).ok();
    closes(&repo);
    assert_eq!(repo.receipt("limit")["reds"][0]["how"], "replayed");
}

#[test]
fn the_fix_is_committed_before_the_task_is_declared() {
    let repo = project();
    fix(&repo);
    repo.sh("git commit -qam fix");
    repo.person(&format!("new Limit --changed --from main {SIXTH} --start")).ok();
    closes(&repo);
}

#[test]
fn a_refactor_keeps_its_tests() {
    let repo = project();
    repo.person(&format!("new Tidy --file {CODE} {FIRST} --start")).ok();
    repo.replace(CODE, "return 200", "return HEAD * 200");
    assert_eq!(repo.codes(), ["unproven"]);
    closes(&repo);
}

#[test]
fn a_test_is_reformatted_after_its_red() {
    let repo = project();
    repo.write(".ambit/config.yml", "red: observed\nrunners: [pytest]\n");
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --start")).ok();
    repo.ambit("verify").refused(&["failed"]);
    repo.replace(
        TESTS,
        "assert status(6) == 429",
        "\"\"\"Five are allowed.\"\"\"\n    assert (\n        status(6,) == 429  # the sixth\n    )",
    );
    fix(&repo);
    closes(&repo);
    assert_eq!(repo.receipt("limit")["reds"][0]["how"], "observed");
}

#[test]
fn runs_leave_files_in_a_project_with_no_gitignore() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --run 'python3 -m pytest --junitxml=out.xml' --start")).ok();
    fix(&repo);
    repo.sh("python3 -m pytest -q");
    repo.ambit("close").ok();
    assert_eq!(repo.receipt("limit")["by_products"], serde_json::json!(["out.xml"]));
    repo.sh("git add .ambit src/limit.py; git commit -qm done");
    repo.fresh_clone().ambit("check --base origin/main").ok();
}

fn upstream_edits_the_same_file(repo: &Sandbox) {
    repo.sh(&format!("git add -A; git commit -qm work; git checkout -q main; sed -i 's/HEAD = 1/HEAD = 2/' {CODE}"));
    repo.sh("git commit -qam upstream; git checkout -q work; git rebase -q main");
}

#[test]
fn a_rebase_over_an_upstream_edit_comes_before_the_close() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --start")).ok();
    fix(&repo);
    upstream_edits_the_same_file(&repo);
    closes(&repo);
}

#[test]
fn a_rebase_and_a_squash_come_after_the_close() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --start")).ok();
    fix(&repo);
    repo.sh("git commit -qam fix");
    repo.ambit("close").ok();
    upstream_edits_the_same_file(&repo);
    repo.fresh_clone().ambit("check --base origin/main").ok();
    repo.sh("git reset -q --soft main; git commit -qm squashed");
    repo.fresh_clone().ambit("check --base origin/main").ok().says("1 task proven");
}

#[test]
fn a_review_comment_comes_after_the_close() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --start")).ok();
    fix(&repo);
    closes(&repo);
    repo.ambit("reopen limit").ok();
    repo.replace(CODE, "nth > 5", "nth >= 6");
    closes(&repo);
    repo.sh("git checkout -q main; git merge -q work; git checkout -qb later");
    repo.ambit("reopen limit").ok();
    repo.replace(CODE, "nth >= 6", "5 < nth");
    closes(&repo);
}

#[test]
fn two_tasks_in_a_row_change_one_file_with_no_commit_between() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} {SIXTH} --start")).ok();
    fix(&repo);
    repo.ambit("close").ok();
    repo.person(&format!("new Zero --file {CODE} --test {TESTS}::test_zero --start")).ok();
    repo.replace(CODE, "return 429", "return 400 if nth < 1 else 429");
    repo.write(TESTS, &(repo.read(TESTS) + "\n\ndef test_zero():\n    assert status(0) == 400\n"));
    closes(&repo);
}

#[test]
fn a_new_module_comes_with_its_test_and_its_data() {
    let repo = project();
    repo.person("new Price --file src tests --test tests/test_price.py::test_price --start").ok();
    repo.write("src/price.py", "def price():\n    return 7\n");
    repo.write("tests/data/price.txt", "7");
    repo.write("tests/test_price.py", "from src.price import price\n\n\ndef test_price():\n    assert price() == int(open('tests/data/price.txt').read())\n");
    closes(&repo);
    assert_eq!(repo.receipt("price")["reds"][0]["at_build"], true);
}

#[test]
fn tests_are_renamed_moved_and_put_in_a_table() {
    let repo = project();
    repo.person(&format!("new Limit --file {CODE} tests {SIXTH} --start")).ok();
    fix(&repo);
    let before = repo.read(TESTS);
    let (own, class) = before.split_once("class ").unwrap();
    repo.write(TESTS, own);
    repo.write(
        "tests/test_basics.py",
        &format!("from src.limit import status\n\n\nclass {}", class.replace("first_request", "one")),
    );
    repo.replace(
        TESTS,
        "def test_sixth_request():\n    assert status(6)",
        "import pytest\n\n\n@pytest.mark.parametrize('n', [6, 7])\ndef test_sixth_request(n):\n    assert status(n)",
    );
    closes(&repo);
}

#[test]
fn a_task_of_one_symbol_may_write_its_inline_test() {
    let repo = Sandbox::fixture("cargo-workspace");
    repo.ambit("init --unattended").ok();
    repo.ambit("new Add --file app/src/math/mod.rs#add --test app/src/math/mod.rs::tests::sums --start").ok();
    repo.replace("app/src/math/mod.rs", "_b: u32) -> u32 {\n    a", "b: u32) -> u32 {\n    a + b");
    repo.replace(
        "app/src/math/mod.rs",
        "    #[test]",
        "    #[test]\n    fn sums() {\n        assert_eq!(add(2, 2), 4);\n    }\n\n    #[test]",
    );
    repo.ambit("close").ok();
}
