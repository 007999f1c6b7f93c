//! Audits of merged changes, with the real Ruff.

use crate::support::Sandbox;

#[test]
fn a_chain_of_audits_ends_when_all_that_is_left_was_there_before() {
    let repo = Sandbox::bare();
    repo.write("test_a.py", "print('old')\n");
    repo.write("untouched.py", "print('old')\n");
    repo.sh("git init -q; ambit init --unattended");
    let gate = "{run: ruff check --no-cache -e --select T20 --output-format json, findings: ruff}";
    repo.write(".ambit/config.yml", &format!("approvals: anyone\ngates:\n  lint: {gate}\n"));
    repo.sh("ambit approve config; git add -A; git commit -qm first");
    repo.sh("echo \"print('new')\" >> test_a.py; git commit -qam unreviewed");
    let fix = |task: &str, code: &str| {
        repo.ambit(&format!("start {task}")).ok();
        repo.write("test_a.py", &format!("print('old')\n{code}"));
        repo.sh("ambit attest AC1 --note Gone; ambit attest AC2 --note Gone || true; ambit close; git add -A; git commit -qm fix");
        repo.ambit("audit --since HEAD~")
    };

    for _ in 0..2 {
        repo.ambit("audit --since HEAD~")
            .refused(&["finding"])
            .says("Round 1")
            .says("test_a.py:2")
            .says("filed in fix-old-faults-in-test-a-py");
    }
    assert_eq!(repo.sh("cd .ambit/tasks; echo *"), "fix-old-faults-in-test-a-py.md fix-the-change-to-test-a-py.md");
    // A fix that leaves the fault in does not make it an old one, and a test that can't fail is a finding too.
    fix("fix-the-change-to-test-a-py", "print('new')\n\n\ndef test_it():\n    pass\n")
        .refused(&["finding"; 2])
        .says("Round 2")
        .says("A test checks nothing");
    fix("fix-the-change-to-test-a-py-2", "\n\ndef test_it():\n    assert 1 + 1 == 2\n")
        .ok()
        .says("Round 3 is the last")
        .says("ended with task fix-the-change-to-test-a-py-2");
    assert_eq!(repo.state("fix-old-faults-in-test-a-py"), "todo");
    assert!(repo.sh("cat .ambit/ledger/*review*").contains(r#""ended_at": "fix-the-change-to-test-a-py-2""#));
    assert_eq!(repo.sh("ls .ambit/tasks | wc -l"), "3");
}

#[test]
fn a_rename_causes_nothing_and_a_fix_outside_a_task_counts() {
    let repo = Sandbox::bare();
    repo.write("a.py", "print('old')\n");
    let gate = "{run: ruff check --no-cache -e --select T20 --output-format json, findings: ruff}";
    repo.write(".ambit/config.yml", &format!("approvals: anyone\ngates:\n  lint: {gate}\n"));
    repo.sh(
        "git init -q; ambit approve config; git add -A; git commit -qm first; git mv a.py b.py; git commit -qm moved",
    );
    repo.ambit("audit --since HEAD~").ok().says("There before");
    repo.sh("echo 'print(2)' >> b.py; git commit -qam new; ! ambit audit --since HEAD~; git revert --no-edit HEAD");
    repo.ambit("audit --since HEAD~").ok().says("Round 2 is the last").says("ambit drop fix-the-change-to-b-py");
}

#[test]
fn a_ruling_in_a_task_holds_in_its_audit_and_a_silenced_finding_is_not_fixed() {
    let repo = Sandbox::bare();
    let gate = "{run: ruff check --no-cache -e --select T20 --output-format json, findings: ruff}";
    repo.write(".ambit/config.yml", &format!("approvals: anyone\ngates:\n  lint: {gate}\n"));
    repo.sh("git init -q; git add -A; git commit -qm first; ambit new T --file a.py --run true --start; echo 'print(1)' > a.py");
    repo.sh("! ambit close; ambit review reject a.py --note Fine; ambit close; git add -A; git commit -qm t");
    repo.ambit("audit --since HEAD~").ok().says("is the last");
    repo.sh("echo 'print(2)' > b.py; git add -A; git commit -qm b; ! ambit audit --since HEAD~; echo 'print(2)  # noqa' > b.py; git commit -qam hush");
    repo.ambit("audit --since HEAD~").refused(&["finding"]).says("Round 2");
}
