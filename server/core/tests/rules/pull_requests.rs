//! A pull request passes only if its receipts add up to its change, and their proofs still hold.

use crate::fixture::{CONFIG, Repo, TASK, numbered, task};

/// The last commit has an approved config, and the task `t` has been started since.
fn started(config: &str, in_text: &str, proof: &str) -> Repo {
    let mut repo = Repo::with(&[(CONFIG, config), ("in.txt", in_text), ("out.txt", &numbered(&[]))]);
    repo.person().approve("config").ok();
    repo.commit();
    repo.start_task("t", &["in.txt"], &[proof]);
    repo
}

/// The task `t` has added a line to `in.txt`, and is closed.
fn closed() -> Repo {
    let mut repo = started("gates: {lint: grep -q line out.txt}\n", &numbered(&[]), "run: grep -q done in.txt");
    repo.append("in.txt", "done\n");
    repo.agent().close().ok();
    repo
}

#[test]
fn a_closed_task_passes() {
    closed().check_pull_request().ok();
}

#[test]
fn an_edit_after_the_close_fails() {
    let mut repo = closed();
    repo.append("in.txt", "more\n");
    repo.check_pull_request().refused(&["out-of-scope"]).says("does not cover");

    let mut repo = closed();
    repo.replace("in.txt", "line 1\nline 2\n", "line 2\nline 1\n");
    repo.check_pull_request().refused(&["out-of-scope"]).says("does not cover");
}

#[test]
fn an_edit_that_no_task_made_fails() {
    let mut repo = closed();
    repo.append("out.txt", "more\n");
    repo.check_pull_request().refused(&["out-of-scope"]).says("no receipt covers");
}

#[test]
fn a_receipt_without_its_change_fails() {
    let mut repo = closed();
    repo.write("in.txt", &numbered(&[]));
    repo.check_pull_request().refused(&["unproven-claim", "failed"]).says("not in this tree");
}

#[test]
fn a_change_without_its_receipt_fails() {
    let mut repo = closed();
    repo.remove(".ambit/ledger/t.receipt.");
    repo.check_pull_request().refused(&["unproven", "out-of-scope"]).says("is not closed");
}

#[test]
fn an_edited_receipt_fails() {
    let mut repo = closed();
    repo.replace(&repo.find(".ambit/ledger/t.receipt."), "Tester", "Other");
    repo.check_pull_request().refused(&["record-damaged", "unproven", "out-of-scope"]).says("counts for nothing");
}

#[test]
fn removing_a_record_of_the_base_fails() {
    let mut repo = closed();
    repo.remove(".ambit/ledger/config.");
    repo.check_pull_request().refused(&["record-damaged"]).says("was changed or removed");
}

#[test]
fn a_task_that_is_not_as_approved_fails() {
    let mut repo = closed();
    repo.remove(".ambit/ledger/t.approval.");
    repo.check_pull_request().refused(&["contract-changed"]).says("approved definition");

    let mut repo = closed();
    repo.replace(TASK, "holds", "works");
    repo.check_pull_request().refused(&["contract-changed"]).says("differs");
}

#[test]
fn a_pull_request_cannot_choose_its_own_gates() {
    let mut repo = started("gates: {lint: 'false'}\n", "", "run: true");
    repo.write(CONFIG, "version: 1\n");
    repo.person().approve("config").ok();
    repo.append("in.txt", "done\n");
    repo.agent().close().ok();
    repo.check_pull_request().refused(&["gate-failed"]).says("The config changes: - gate lint");
}

#[test]
fn an_accepted_weakening_retires_an_earlier_proof() {
    let test = "test_a.py::test_a";
    let mut repo = Repo::with(&[(CONFIG, "runners: [pytest]\n"), ("test_a.py", "def test_a():\n    assert f()\n")]);
    repo.passes_when(test, |_| true);
    repo.start_task("one", &["api.md"], &[&format!("keeps: {test}")]);
    repo.write("api.md", "More.\n");
    repo.agent().close().ok();

    repo.start_task("two", &["test_a.py"], &["run: true"]);
    repo.write("test_a.py", "import os\n");
    repo.person().accept("weakened-tests", "Obsolete").ok();
    repo.agent().close().ok();
    repo.check_pull_request().ok().says("retired by task two");
}

#[test]
fn a_task_cannot_call_source_a_spec() {
    let task_for =
        |file: &str| task(&["x"], &["manual"]).replace("files:", &format!("requirements: {file}#REQ-1\nfiles:"));
    let mut repo = Repo::with(&[("db.py", "A = 1\n")]);
    repo.write("spec.md", "- **REQ-1**: x\n");
    repo.write(".ambit/tasks/later.md", &task_for("spec.md"));
    repo.check_pull_request_requiring_task().ok();

    repo.append("db.py", "- **REQ-1**: x\n");
    repo.write(".ambit/tasks/never.md", &task_for("db.py"));
    let refusal = repo.check_pull_request_requiring_task().refused(&["unproven", "unproven", "out-of-scope"]);
    refusal.says("db.py was edited, and no receipt covers that");
}

/// Two neighbours that swap places, and a line that moves past an old one.
const REORDERINGS: [(&str, &str); 2] =
    [("authorise\nsend", "send\nauthorise"), ("line 10\n\nlog\n", "log\n\nline 10\n")];

fn closed_with_lines_round_an_old_one() -> Repo {
    let mut repo = started("version: 1\n", &numbered(&[(10, "\nline 10\n")]), "run: true");
    repo.write("in.txt", &numbered(&[(10, "authorise\nsend\n\nline 10\n\nlog\n")]));
    repo.agent().close().ok();
    repo
}

#[test]
fn lines_that_change_places_after_the_close_fail() {
    for (old, new) in REORDERINGS {
        let mut repo = closed_with_lines_round_an_old_one();
        repo.check_pull_request().ok();
        repo.replace("in.txt", old, new);
        repo.check_pull_request().refused(&["out-of-scope"]);
    }
}

#[test]
fn lines_that_change_places_after_a_rebase_fail() {
    for (old, new) in REORDERINGS {
        let mut repo = closed_with_lines_round_an_old_one();
        repo.rebase_onto_edit("in.txt", "line 1\n", "theirs\n");
        repo.check_pull_request().ok();
        repo.replace("in.txt", old, new);
        repo.check_pull_request().refused(&["out-of-scope"]);
    }
}
