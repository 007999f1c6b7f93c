//! A requirement that changes after its task was approved or built.

use crate::fixture::{Repo, TASK, task};

const SPEC: &str = "docs/spec.md";

/// Task `one` has built FR-001, `two` is approved for FR-002, and `t` has no requirement.
fn built() -> Repo {
    let task_for = |requirement: &str| {
        task(&["in.txt"], &["run: grep -q hello in.txt"])
            .replace("files:", &format!("requirements: {SPEC}#{requirement}\nfiles:"))
    };
    let mut repo = Repo::with(&[
        (SPEC, "# Spec\n\n### FR-001 Greet\n\nSay hello to\neach caller.\n\n### FR-002 Part\n\nSay goodbye.\n"),
        (TASK, &task(&["in.txt"], &["run: true"])),
        (".ambit/tasks/one.md", &task_for("FR-001")),
        (".ambit/tasks/two.md", &task_for("FR-002")),
    ]);
    repo.person().approve("one").ok();
    repo.person().approve("two").ok();
    repo.agent().start("one").ok();
    repo.write("in.txt", "hello\n");
    repo.agent().close().ok();
    repo.commit();
    repo
}

/// After `edit`, no pull request passes, and no task starts or closes until a person has reconciled FR-001.
#[track_caller]
fn check_all_work_stops(edit: impl Fn(&mut Repo)) {
    let mut repo = built();
    edit(&mut repo);
    // Approving the task again, whether that is refused or not, is no way round.
    let _ = repo.person().approve("one");
    repo.check_pull_request().refused(&["drift"]);
    let mut repo = built();
    repo.person().start("t").ok();
    edit(&mut repo);
    repo.person().allow("docs").ok();
    let _ = repo.person().approve("one");
    repo.person().close().refused(&["drift"]);

    repo.agent().pause("").ok();
    repo.person().start("t").refused(&["drift"]);
    repo.person().brief("t").refused(&["drift"]);
    repo.person().reopen("one").refused(&["drift"]);
    repo.check().reports(&["drift"]);

    repo.agent().reconcile("", "Fine").refused(&["needs-person"]);
    repo.person().reconcile("", "").refused(&["invalid-request"]);
    assert!(repo.drift().contains("- Greet Say hello to each caller."));
    repo.person().reconcile("FR-001", "Same thing").ok();
    repo.agent().start("t").ok();
}

#[test]
fn a_reworded_requirement_stops_all_work() {
    check_all_work_stops(|repo| repo.replace(SPEC, "hello", "Hello"));
}

#[test]
fn a_renumbered_requirement_stops_all_work() {
    check_all_work_stops(|repo| repo.replace(SPEC, "FR-001", "FR-003"));
}

#[test]
fn a_deleted_spec_stops_all_work() {
    check_all_work_stops(|repo| repo.remove(SPEC));
}

#[test]
fn taking_the_requirement_out_of_the_done_task_hides_no_drift() {
    check_all_work_stops(|repo| {
        repo.replace(SPEC, "hello", "hi");
        repo.replace(".ambit/tasks/one.md", "requirements: docs/spec.md#FR-001\n", "");
    });
}

#[test]
fn layout_is_no_drift() {
    let mut repo = built();
    repo.replace(SPEC, "to\neach caller.\n", "to each\r\ncaller.  \r\n");
    repo.replace(SPEC, "# Spec\n", "\u{feff}# The spec\n\nA preface.\n");
    repo.status().ok();
}

#[test]
fn proofs_that_fail_do_not_suffice_and_the_task_is_built_again() {
    let mut repo = built();
    repo.replace(SPEC, "each caller", "each caller twice");
    repo.write("in.txt", "hi\n");
    repo.person().reconcile("", "Fine").refused(&["failed"]);

    repo.person().reopen_drifted("one").ok().says("+ Greet Say hello to each caller twice.");
    repo.agent().start("one").ok();
    repo.write("in.txt", "hello hello\n");
    repo.agent().close().ok();
    repo.status().ok();

    repo.replace(SPEC, " twice", "");
    repo.status().reports(&["drift"]);
}

#[test]
fn a_task_that_is_not_built_only_needs_approving_again() {
    let mut repo = built();
    repo.agent().start("two").ok();
    repo.replace(SPEC, "goodbye", "farewell");
    // Widening the scope approves nothing else.
    repo.person().allow("docs").ok();
    repo.agent().close().refused(&["needs-another-look"]);
    repo.person().approve("").ok().says("+ docs/spec.md#FR-002: Part Say farewell.");
    repo.agent().close().ok();
}

const KIRO: &str = "# Limits\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n\
    1. WHEN a sixth call comes in a minute THEN it SHALL be refused\n2. THE log SHALL name each caller\n";

/// Task `one` has built this requirement of a Kiro spec.
fn built_in_kiro(spec: &str, id: &str) -> Repo {
    let mut repo = Repo::with(&[(SPEC, spec)]);
    repo.build_for("one", &format!("{SPEC}#{id}"));
    repo.commit();
    repo
}

#[test]
fn a_criterion_is_held_alone_and_a_requirement_with_all_of_them() {
    for (id, drifts) in [("1.1", false), ("1.2", true), ("1", true)] {
        let mut repo = built_in_kiro(KIRO, id);
        repo.replace(SPEC, "each caller", "no caller");
        assert_eq!(repo.drift().contains("no caller"), drifts, "{id}");
    }
}

#[test]
fn a_criterion_is_followed_to_its_new_number() {
    let mut repo = built_in_kiro(KIRO, "1.1");
    repo.replace(SPEC, "1. WHEN", "1. IF it is night THEN nothing counts\n1. WHEN");
    repo.status().ok();
    assert_eq!(repo.trace("one").unwrap()[0]["requirements"][0]["id"], "1.2");

    repo.replace(SPEC, "sixth", "ninth");
    assert_eq!(repo.status().reports(&["drift"]).says("+ WHEN a ninth").lines("drift"), [8]);
    repo.person().reconcile("1.1", "It is a setting").ok();
    repo.replace(SPEC, "night", "day");
    repo.status().ok();
}

#[test]
fn a_task_whose_criterion_is_renumbered_under_it_is_built_for_that_one() {
    let text = task(&["in.txt"], &["run: true"]).replace("files:", &format!("requirements: {SPEC}#1.2\nfiles:"));
    let mut repo = Repo::with(&[(SPEC, KIRO), (TASK, &text)]);
    repo.person().start("t").ok();
    repo.rebase_onto_edit(SPEC, "1. WHEN", "1. IF it is night THEN nothing counts\n1. WHEN");
    repo.person().allow("docs").ok();
    repo.agent().brief("").ok().says("THE log SHALL name each caller");
    repo.write("in.txt", "hello\n");
    repo.agent().close().ok();
    assert_eq!(repo.receipt("t")["wording"]["docs/spec.md#1.2"]["text"], "THE log SHALL name each caller");
}

#[test]
fn a_copy_of_a_criterion_does_not_stand_in_for_it() {
    let mut repo = built_in_kiro(&format!("{KIRO}\n### Requirement 2\n\n1. THE log SHALL name each caller\n"), "1.2");
    repo.replace(SPEC, "refused\n2. THE log SHALL name each", "refused\n2. THE log SHALL name no");
    repo.status().reports(&["drift"]).says("+ THE log SHALL name no caller");
}

#[test]
fn a_formatter_leaves_a_plan_approved() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.build(&["a"]);
    for name in ["spec.md", "threat-model.md"] {
        let path = format!(".ambit/features/f/{name}");
        repo.write(&path, &repo.read(&path).replace("**", "__").replace("\n- ", "\n* "));
    }
    repo.status().ok();
    repo.person().approve("f").ok().says("Nothing has changed");
}
