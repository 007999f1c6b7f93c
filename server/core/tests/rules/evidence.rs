//! When a proof counts, and when it has to be given again.

use crate::fixture::{CONFIG, Repo};

const TEST: &str = "test_a.py::test_a";

/// The task's one proof is a new test, which passes once `a.py` says "fixed". Its failure has to be seen.
fn with_new_test() -> Repo {
    let mut repo = Repo::with(&[(CONFIG, "runners: [pytest]\nred: observed\n"), ("a.py", "x = 'broken'\n")]);
    repo.passes_when(TEST, |files| files.read("a.py").contains("fixed"));
    repo.start_task("t", &["a.py", "test_a.py"], &[&format!("test: {TEST}")]);
    repo.write("test_a.py", "import a\n\ndef test_a():\n    assert a.x == 'fixed'\n");
    repo
}

#[test]
fn a_test_that_failed_before_the_fix_proves_it() {
    let mut repo = with_new_test();
    repo.agent().verify("").refused(&["failed"]);
    repo.write("a.py", "x = 'fixed'\n");
    repo.agent().close().ok();
}

#[test]
fn a_test_that_was_never_seen_to_fail_proves_nothing() {
    let mut repo = with_new_test();
    repo.write("a.py", "x = 'fixed'\n");
    repo.agent().close().refused(&["no-red"]);
}

#[test]
fn a_failure_is_forgotten_when_the_test_is_rewritten() {
    let mut repo = with_new_test();
    repo.agent().verify("").refused(&["failed"]);
    repo.write("a.py", "x = 'fixed'\n");
    repo.replace("test_a.py", "a.x == 'fixed'", "a.x");
    repo.agent().close().refused(&["no-red"]);
}

#[test]
fn an_edit_makes_a_pass_stale() {
    let mut repo = Repo::started();
    repo.agent().verify("").ok();
    repo.status().ok();
    repo.write("in.txt", "edited\n");
    repo.status().reports(&["stale-evidence"]);
}

#[test]
fn disowning_a_stray_leaves_an_attestation_fresh() {
    let mut repo = Repo::simple();
    repo.start_task("t", &["in.txt"], &["manual"]);
    repo.write("in.txt", "x\n");
    repo.write("out.txt", "x\n");
    repo.agent().attest("AC1", "Seen").ok();
    repo.agent().disown("out.txt").ok();
    repo.agent().close().ok();
}
