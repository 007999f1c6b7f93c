//! `ambit check`: in a fresh clone for a pull request, and in the work tree for a commit.

use crate::support::{Output, Sandbox, each, numbered, task};

/// A branch on which the task `t` changed `in.txt` and was closed.
fn closed(config: &str, proofs: &[&str], work: &str) -> Sandbox {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", &format!("approvals: anyone\n{config}"));
    repo.sh("rm .ambit/tasks/t.md; ambit approve config; git add -A; git commit -qm ready; git checkout -qb work");
    repo.write(".ambit/tasks/t.md", &task(&["in.txt", "in/"], proofs));
    repo.sh(&format!("ambit start t; echo done >> in.txt; {work}\nambit close; git add -A; git commit -qm done"));
    repo
}

fn check(repo: &Sandbox, options: &str) -> Output {
    repo.sh("git add -A; git commit -qm more --allow-empty");
    repo.fresh_clone().ambit(&format!("check --base main {options}"))
}

#[test]
fn what_the_receipts_do_not_add_up_to_fails() {
    let rows: [(&str, &[&str], &str); 5] = [
        ("chmod +x in.txt", &["out-of-scope"], "does not cover"),
        (
            "sed -i s/Tester/Other/ .ambit/ledger/t.receipt.*",
            &["record-damaged", "unproven", "out-of-scope"],
            "counts for nothing",
        ),
        ("rm .ambit/ledger/config.*", &["record-damaged"], "was changed or removed"),
        ("sed -i s/holds/works/ .ambit/tasks/t.md", &["contract-changed"], "differs"),
        (
            "git checkout -q main; touch broken; git add -A; git commit -qm up; git checkout -q work; git merge -q main",
            &["gate-failed"],
            "lint",
        ),
    ];
    for (script, codes, words) in rows {
        let repo = closed("gates: { lint: test ! -e broken }", &["run: grep -q done in.txt"], "");
        repo.sh(script);
        check(&repo, "").refused(codes).says(words);
    }
}

#[test]
fn it_trusts_no_local_state_and_leaves_none() {
    let repo = closed("", &["run: test -e ignored"], "touch ignored");
    check(&repo, "").refused(&["failed"]);
    assert_eq!(repo.at("../clone").sh("git status --porcelain; test ! -e .git/ambit"), "");
}

#[test]
fn the_advice_for_a_late_edit_works() {
    let repo = closed("", &["run: true"], "");
    repo.write("in.txt", &numbered(&[(3, "late")]));
    check(&repo, "").refused(&["out-of-scope"]).says("ambit reopen t --from main");
    repo.sh("ambit reopen t --from main; ambit close");
    check(&repo, "").ok();
}

#[test]
fn a_gate_that_rewrites_files_fails_here_too() {
    let repo = closed("gates: { format: test -e ignored || echo >> out.txt }", &["run: true"], "touch ignored");
    check(&repo, "").refused(&["gate-failed"]).says("it rewrote out.txt");
}

#[test]
fn a_change_with_no_task_passes_with_a_notice() {
    let repo = Sandbox::simple();
    repo.sh("git rm -qr .ambit; git commit -qm before; git checkout -qb work; echo bump >> out.txt");
    check(&repo, "").ok().says("No task was closed");
    repo.ambit("check").ok();
    repo.ambit("init").ok();
    check(&repo, "").ok().says("The config changes");
    check(&repo, "--require-task").refused(&["no-active-task"]);
    repo.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    repo.at("../shallow").ambit("check --base origin/main").exits(2).says("fetch-depth: 0");
}

#[test]
fn the_reviewer_sees_each_decision_in_each_format() {
    let work =
        "ambit allow dir; echo >> out.txt; ambit disown out.txt; ambit attest AC2 --note '<b>|a|</b> [x](y) @all 100%'";
    let repo = closed("", &["run: true", "manual"], work);
    let review = check(&repo, "--json").ok().json();
    assert_eq!(each(&review["notices"], "kind"), ["unattended", "unattended", "amendment", "attestation", "ruling"]);
    assert_eq!(review["tasks"][0]["criteria"][0]["proofs"][0]["evidence"], "passed");

    repo.write("a,b.txt", "stray");
    let annotations = check(&repo, "--format github --summary ../summary.md --sarif ../ambit.sarif").exits(1);
    annotations.says("::error title=Ambit out-of-scope,file=a%2Cb.txt,line=1::a,b.txt was created").says("100%25");
    let summary = repo.read("../summary.md");
    assert!(
        summary.contains(
            "| ✓ | AC2: It holds | manual | attested by Tester (script): \\<b\\>\\|a\\|\\</b\\> \\[x\\](y) @\u{200b}all"
        ),
        "{summary}"
    );
    assert_eq!(check(&repo, "--format markdown").stdout, summary);
    let sarif = check(&repo, "--format sarif");
    assert_eq!(sarif.stdout, repo.read("../ambit.sarif"));
    let first = &sarif.json()["runs"][0]["results"][0];
    assert_eq!(
        [&first["ruleId"], &first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]],
        ["out-of-scope", "a%2Cb.txt"]
    );
}

#[test]
fn as_a_git_hook_it_stops_a_stray_and_runs_no_test() {
    let repo = Sandbox::simple();
    repo.start(&["in.txt"], &["run: touch ../ran; false"]);
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexec ambit check\n");
    repo.sh("chmod +x .git/hooks/pre-commit; echo >> in.txt; git commit -qam unproven; echo >> out.txt");
    Output::of(repo.command("git").args(["commit", "-qam", "stray"])).refused(&["out-of-scope"]);
    assert!(!repo.outside("ran").exists());
}

#[test]
fn the_advice_works_after_a_conflict_with_the_work_of_two_tasks() {
    let repo = closed("", &["run: true"], "");
    repo.sh("ambit new Two --file in.txt --run true --start; sed -i s/done/twice/ in.txt; ambit close; git add -A; git commit -qm two");
    repo.sh("git checkout -q main; echo theirs >> in.txt; git commit -qam up; git checkout -q work; git merge -q main || sed -i '/^[<=>]/d; s/twice/both/' in.txt");
    check(&repo, "").refused(&["out-of-scope"]).says("ambit reopen two --from main");
    repo.sh("ambit reopen two --from main; ambit close");
    check(&repo, "").ok();
}

#[test]
fn reopening_from_a_late_ref_keeps_the_earlier_work() {
    let repo = closed("", &["run: true"], "mkdir in; echo > in/new.txt");
    repo.sh("echo late >> in.txt; git commit -qam late; ambit reopen t --from HEAD~1; ambit close");
    check(&repo, "").ok();
}
