//! The worker can't move the walls, and a claim is not a state.

use crate::support::{Sandbox, task};

const TASK: &str = ".ambit/tasks/t.md";
const CONFIG: &str = ".ambit/config.yml";

/// Approvals are a person's, and the task's second criterion fails.
fn guarded() -> Sandbox {
    let repo = Sandbox::simple();
    repo.write(CONFIG, "version: 1\n");
    repo.write(TASK, &task(&["in.txt"], &["run: true", "run: grep -q done in.txt"]));
    repo.sh("git commit -qam guard");
    repo
}

#[test]
fn only_a_person_approves_and_anyone_starts_what_is_approved() {
    let repo = guarded();
    repo.ambit("start t").refused(&["needs-person"]).says("ambit approve t");
    repo.ambit("approve t").refused(&["needs-person"]);
    repo.with("CODEX_THREAD_ID", "1").person("approve t").refused(&["needs-person"]).says("CODEX_THREAD_ID");
    repo.with("CLAUDECODE", "1").person("approve t").ok().says("AC2 run: grep -q done in.txt");
    repo.with("AI_AGENT", "pi").ambit("start t").ok();
    repo.write("out.txt", "stray\n");
    for act in ["allow out.txt", "disown out.txt", "revert out.txt", "drop t --note no"] {
        repo.ambit(act).refused(&["needs-person"]);
    }
    assert_eq!(repo.strays(), ["out.txt"]);
}

#[test]
fn allow_adds_one_path_and_approves_nothing_else() {
    let repo = guarded();
    repo.person("start t").ok();
    repo.sh("echo stray | tee out.txt other.txt");
    repo.replace(TASK, "files:\n", "files:\n  - other.txt\n");
    repo.at("dir").person("allow out.txt").ok();
    assert_eq!(repo.strays(), ["other.txt"]);
    assert!(repo.read(TASK).contains("  - other.txt\n  - \"in.txt\"\n  - out.txt\n"));
    assert!(repo.codes().contains(&"contract-changed".into()));
}

#[test]
fn the_committed_config_holds_until_one_is_approved() {
    let repo = guarded();
    repo.write(CONFIG, "approvals: anyone\n");
    repo.ambit("start t").refused(&["needs-person"]);
}

#[test]
fn deleting_the_ledger_does_not_make_a_looser_config_the_first_one() {
    let repo = guarded();
    repo.person("start t").ok();
    repo.write(CONFIG, "approvals: anyone\n");
    repo.sh("git commit -qam loosen; ambit pause; rm -r .ambit/ledger");
    repo.ambit("approve config").refused(&["needs-person"]);
    repo.person("approve config").ok().says("+ approvals: anyone");
}

#[test]
fn a_config_that_a_person_set_up_cannot_be_loosened_before_its_first_approval() {
    let repo = Sandbox::bare();
    repo.sh("git init -q");
    repo.person("init").ok();
    repo.replace(CONFIG, "approvals: review", "approvals: anyone");
    repo.ambit("new Mine --file a --run true --start").refused(&["needs-person"]);
}

#[test]
fn deleting_the_task_or_all_of_ambit_ends_nothing() {
    let repo = guarded();
    repo.person("start t").ok();
    let approved = repo.read(TASK);
    repo.sh("rm -r .ambit; echo stray > out.txt");
    repo.ambit("close").refused(&[
        "out-of-scope",
        "contract-changed",
        "invalid-file",
        "contract-changed",
        "record-lost",
        "failed",
    ]);
    repo.person(&format!("revert {TASK} {CONFIG}")).ok();
    repo.ambit("restore").ok();
    assert_eq!(repo.read(TASK), approved);
    repo.ambit("close").refused(&["out-of-scope", "failed"]);
}
