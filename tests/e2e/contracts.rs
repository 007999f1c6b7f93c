//! The worker can't move the walls, and a claim is not a state.

use crate::support::{Sandbox, each, task};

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
fn editing_the_task_changes_nothing_until_a_person_approves() {
    let repo = guarded();
    repo.person("start t").ok();
    repo.write("out.txt", "stray\n");
    repo.write(TASK, &task(&["in.txt", "out.txt"], &["run: true"]));
    repo.ambit("close")
        .refused(&["out-of-scope", "contract-changed", "failed"])
        .says("+ files: out.txt")
        .says("- AC2: It holds");
    repo.sh("rm -r .ambit/ledger");
    repo.ambit("close").refused(&["out-of-scope", "contract-changed", "record-lost", "failed"]);
    repo.person("restore --forget").ok();
    repo.ambit("pause").ok();
    repo.ambit("start t").refused(&["contract-changed"]);
    repo.person("start t").refused(&["contract-changed"]);
    repo.person("approve t").ok().says("+ files: out.txt");
    repo.ambit("start t").ok();
    repo.ambit("close").ok();
    let amendment = &repo.receipt("t")["amendments"][0];
    assert!(amendment["terms"].to_string().contains("+ files: out.txt") && amendment["by"]["via"] == "terminal");
}

#[test]
fn layout_and_free_text_are_outside_the_contract() {
    let repo = Sandbox::started();
    repo.write(TASK, "\u{feff}---\r\nfiles: [./in, in.txt]\r\n---\r\n# New title\r\nNotes.\r\n### acceptance criteria\r\n1. **AC1**: It\r\n   holds\r\n   * `run: true`\r\n");
    assert_eq!(repo.codes(), ["unproven"]);
    repo.ambit("close").ok();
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
fn the_approved_config_decides_who_may_approve() {
    let repo = guarded();
    repo.write(CONFIG, "approvals: anyone\n");
    repo.ambit("start t").refused(&["needs-person"]);
    repo.write(CONFIG, "gates:\n  lint:\n    run: 'false'\n");
    repo.person("start t").ok();
    repo.write("in.txt", "done\n");
    repo.write(CONFIG, "approvals: anyone\nfree: ['**']\n");
    repo.write("out.txt", "stray\n");
    repo.ambit("approve").refused(&["needs-person"]);
    repo.ambit("close").refused(&["out-of-scope", "contract-changed", "gate-failed"]);
    repo.ambit("pause").ok();
    repo.sh("rm -r .ambit/ledger");
    repo.ambit("approve config").refused(&["needs-person"]);
    repo.person("approve config").ok().says("+ approvals: anyone");
    repo.sh("ambit restore; ambit start t");
    repo.ambit("close").ok();
}

#[test]
fn a_config_that_a_person_set_up_cannot_be_loosened_before_its_first_approval() {
    let repo = Sandbox::bare();
    repo.sh("git init -q");
    repo.person("init").ok();
    repo.replace(CONFIG, "approvals: person", "approvals: anyone");
    repo.ambit("new Mine --file a --run true --start").refused(&["needs-person"]);
}

#[test]
fn a_typed_status_or_tick_is_a_claim() {
    let repo = guarded();
    repo.person("start t").ok();
    repo.write(TASK, &repo.read(TASK).replace("- AC", "- [x] AC").replace("files:", "status: Done\nfiles:"));
    repo.ambit("verify AC1").ok();
    let status = repo.status();
    assert_eq!(each(&status["problems"], "code"), ["unproven", "unproven-claim", "unproven-claim"]);
    assert_eq!([&status["problems"][1]["line"], &status["problems"][2]["line"]], [2, 12]);
    assert_eq!(repo.state("t"), "in-progress");
    repo.ambit("close").refused(&["failed"]);
    repo.write("in.txt", "done\n");
    repo.ambit("close").ok();
    assert!(repo.codes().is_empty());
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

#[test]
fn a_mistyped_key_is_named_when_the_task_is_approved_and_started() {
    let repo = Sandbox::simple();
    repo.replace(".ambit/tasks/t.md", "files:", "blocked_bye: other\nfiles:");
    repo.ambit("approve t").ok().says("Did you mean `blocked_by`?");
    repo.ambit("start t").ok().says("Did you mean `blocked_by`?");
}
