//! What is approved stays in force whatever the files say, and only a person changes it.

use crate::fixture::{CONFIG, Repo, TASK, task};

/// Approvals are a person's, and the second criterion of the task `t` fails until `in.txt` says "done".
fn guarded() -> Repo {
    Repo::with(&[(TASK, &task(&["in.txt"], &["run: true", "run: grep -q done in.txt"])), ("out.txt", "")])
}

#[test]
fn only_a_person_approves_and_anyone_starts_what_is_approved() {
    let mut repo = guarded();
    repo.agent().start("t").refused(&["needs-person"]).says("ambit approve t");
    repo.agent().approve("t").refused(&["needs-person"]).says("AI_AGENT is set");
    repo.script().approve("t").refused(&["needs-person"]).says("not typed in a terminal");
    repo.person().approve("t").ok().says("AC2 run: grep -q done in.txt");
    repo.agent().start("t").ok();
}

#[test]
fn only_a_person_answers_a_stray_or_drops_a_task() {
    let mut repo = guarded();
    repo.person().start("t").ok();
    repo.write("out.txt", "stray\n");
    repo.agent().allow("out.txt").refused(&["needs-person"]);
    repo.agent().disown("out.txt").refused(&["needs-person"]);
    repo.agent().drop_task("No").refused(&["needs-person"]);
    repo.check().reports(&["out-of-scope"]);
}

#[test]
fn editing_the_task_changes_nothing_until_a_person_approves() {
    let mut repo = guarded();
    repo.person().start("t").ok();
    repo.write("out.txt", "stray\n");
    repo.write(TASK, &task(&["in.txt", "out.txt"], &["run: true"]));
    let refusal = repo.agent().close().refused(&["out-of-scope", "contract-changed", "failed"]);
    refusal.says("+ files: out.txt").says("- AC2: It holds");

    repo.remove(".ambit/ledger");
    repo.agent().close().refused(&["out-of-scope", "contract-changed", "record-lost", "failed"]);
    repo.person().forget_lost_records().ok();
    repo.agent().pause("").ok();
    repo.agent().start("t").refused(&["contract-changed"]);
    repo.person().start("t").refused(&["contract-changed"]);

    repo.person().approve("t").ok().says("+ files: out.txt");
    repo.agent().start("t").ok();
    repo.agent().close().ok();
    let amendment = &repo.receipt("t")["amendments"][0];
    assert!(amendment["terms"].to_string().contains("+ files: out.txt"));
    assert_eq!(amendment["by"]["via"], "terminal");
}

#[test]
fn layout_and_free_text_need_no_approval() {
    let mut repo = Repo::started();
    let front = "\u{feff}---\r\nfiles: [./in, in.txt]\r\n---\r\n# New title\r\nNotes.\r\n";
    let criteria = "### acceptance criteria\r\n1. **AC1**: It\r\n   holds\r\n   * `run: true`\r\n";
    repo.write(TASK, &format!("{front}{criteria}"));
    repo.status().reports(&["unproven"]);
    repo.agent().close().ok();
}

#[test]
fn allowing_a_path_approves_no_other_edit_to_the_task() {
    let mut repo = guarded();
    repo.person().start("t").ok();
    repo.write("out.txt", "stray\n");
    repo.write("other.txt", "stray\n");
    repo.replace(TASK, "files:\n", "files:\n  - other.txt\n");
    repo.person().allow("out.txt").ok();
    let check = repo.check().reports(&["out-of-scope", "contract-changed"]);
    assert_eq!(check.places("out-of-scope"), ["other.txt:1"]);
}

#[test]
fn a_config_that_was_never_approved_cannot_loosen_the_committed_one() {
    let mut repo = guarded();
    repo.write(CONFIG, "approvals: anyone\n");
    repo.agent().start("t").refused(&["needs-person"]);
}

#[test]
fn the_approved_config_decides_who_may_approve() {
    let mut repo = guarded();
    repo.write(CONFIG, "gates:\n  lint:\n    run: 'false'\n");
    repo.person().start("t").ok();
    repo.write("in.txt", "done\n");
    repo.write(CONFIG, "approvals: anyone\nfree: ['**']\n");
    repo.write("out.txt", "stray\n");
    repo.agent().approve("").refused(&["needs-person"]);
    repo.agent().close().refused(&["out-of-scope", "contract-changed", "gate-failed"]);

    repo.agent().pause("").ok();
    repo.remove(".ambit/ledger");
    repo.agent().approve("config").refused(&["needs-person"]);
    repo.person().approve("config").ok().says("+ approvals: anyone");
    repo.agent().restore().ok();
    repo.agent().start("t").ok();
    repo.agent().close().ok();
}

#[test]
fn a_typed_status_or_tick_is_only_a_claim() {
    let mut repo = guarded();
    repo.person().start("t").ok();
    repo.write(TASK, &repo.read(TASK).replace("- AC", "- [x] AC").replace("files:", "status: Done\nfiles:"));
    repo.agent().verify("AC1").ok();
    let status = repo.status().reports(&["unproven", "unproven-claim", "unproven-claim"]);
    assert_eq!(status.lines("unproven-claim"), [2, 12]);
    assert_eq!(repo.state("t"), "in-progress");

    repo.agent().close().refused(&["failed"]);
    repo.write("in.txt", "done\n");
    repo.agent().close().ok();
    repo.status().ok();
}

#[test]
fn a_mistyped_key_is_named_when_the_task_is_approved_and_started() {
    let mut repo = Repo::simple();
    repo.replace(TASK, "files:", "blocked_bye: other\nfiles:");
    repo.agent().approve("t").ok().says("Did you mean `blocked_by`?");
    repo.agent().start("t").ok().says("Did you mean `blocked_by`?");
}
