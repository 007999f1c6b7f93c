//! The slips of a first task, and projects that are not set up as the fixtures are.

use crate::support::{Sandbox, task};

#[test]
fn a_module_is_not_taken_for_the_file_of_a_test() {
    let repo = Sandbox::simple();
    repo.ambit("new U --file in.txt --test dir::sum").refused(&["invalid-request"]).says("src/lib.rs::tests::b");
}

#[test]
fn a_start_names_the_files_that_are_not_there() {
    let repo = Sandbox::simple();
    let said = repo.ambit("new U --file IN.txt dir/dep.txt dir fresh/a.py#f out.txt '*.md' --run true --start").ok();
    said.says("Not there yet: IN.txt (did you mean in.txt?), dir/dep.txt (did you mean deep.txt?), fresh/a.py.");
}

#[test]
fn verify_says_that_a_mended_proof_awaits_approval() {
    let repo = Sandbox::simple();
    repo.start(&["in.txt"], &["test: a.py::test_a"]);
    repo.ambit("verify").refused(&["proof-error"]).says("Write the test, or correct its FILE::NAME");
    repo.write(".ambit/tasks/t.md", &task(&["in.txt"], &["run: true"]));
    repo.ambit("verify").refused(&["proof-error", "contract-changed"]);
    repo.ambit("drop --note No").ok();
    assert_eq!(repo.codes(), [""; 0]);
    repo.ambit("new T").refused(&["invalid-request"]).says("That one is dropped");
}

#[test]
fn a_file_with_an_odd_name_can_be_allowed() {
    let repo = Sandbox::started();
    repo.sh("for name in 'end ' '`a`' '“b”'; do echo x > \"$name\"; ambit allow \"$name\"; done");
    repo.ambit("close").ok();
}

fn python(settings: &str) -> Sandbox {
    let repo = Sandbox::bare();
    repo.write("pytest.ini", &format!("[pytest]\n{settings}\n"));
    repo.write("limit.py", "def status():\n    return 200\n\n\ndef other():\n    return 1\n");
    repo.write(
        "test_limit.py",
        "import limit\n\n\nclass TestLimit:\n    def test_sixth(self):\n        assert limit.status() == 429\n",
    );
    repo.sh("git init -q; git add -A; git commit -qm first");
    repo
}

const NEW: &str = "new U --file limit.py --test test_limit.py::TestLimit.test_sixth --start";

#[test]
fn a_threshold_of_coverage_is_not_held_against_one_test_with_pytest() {
    let repo = python("addopts = --cov=limit --cov-fail-under=100");
    repo.sh(&format!("ambit init --unattended; ambit {NEW}"));
    repo.ambit("verify").refused(&["failed"]).says("has to fail first, and it has");
    repo.replace("limit.py", "200", "429");
    repo.ambit("close").ok();
}

#[test]
fn a_missing_pytest_is_named_at_once_with_pytest() {
    let repo = python("");
    repo.sh("python3 -m venv --without-pip .venv");
    repo.ambit("init --unattended").ok().says("pytest is not installed yet");
    repo.ambit(NEW).ok();
    repo.ambit("verify").refused(&["proof-error"]).says("Install it");
}

#[test]
fn a_fix_that_was_committed_first_can_be_taken_in_with_pytest() {
    let repo = python("");
    repo.sh(&format!("ambit init --unattended; sed -i s/200/429/ limit.py; git commit -qam fix; ambit {NEW}"));
    repo.ambit("close").refused(&["no-red"]).says("`ambit reopen u --from REF`");
    repo.sh("ambit drop --note Late; ambit reopen u --from HEAD~");
    repo.ambit("close").ok();
}
