//! The drift gate, on tasks that are in no feature and a spec that is anywhere.

use crate::support::{Editor, Sandbox, task};
use serde_json::json;

const SPEC: &str = "docs/spec.md";

/// Task `one` has built FR-001, and `two` is approved for FR-002.
fn built() -> Sandbox {
    let repo = Sandbox::simple();
    repo.write(SPEC, "# Spec\n\n### FR-001 Greet\n\nSay hello to\neach caller.\n\n### FR-002 Part\n\nSay goodbye.\n");
    repo.write(".ambit/config.yml", "version: 1\n");
    for (name, n) in [("one", 1), ("two", 2)] {
        let text = task(&["in.txt"], &["run: grep -q hello in.txt"])
            .replace("files:", &format!("requirements: {SPEC}#FR-00{n}\nfiles:"));
        repo.write(&format!(".ambit/tasks/{name}.md"), &text);
        repo.person(&format!("approve {name}")).ok();
    }
    repo.sh("git add -A; git commit -qm spec; ambit start one; echo hello > in.txt; ambit close; git add -A; git commit -qm one");
    repo
}

#[test]
fn each_command_stops_at_drift_until_a_person_reconciles() {
    let repo = built();
    repo.sh("rm docs/spec.md");
    for command in ["start t", "reopen one", "brief t", "check", "check --base HEAD"] {
        repo.person(command).exits(1).says("[drift]");
    }
    repo.ambit("reconcile --note Fine").refused(&["needs-person"]);
    repo.person("reconcile").exits(1).says("- Greet Say hello to each caller.");
    repo.person("reconcile FR-001 --note 'Same thing'").ok();
    repo.person("start t").ok();
}

#[test]
fn reconciling_runs_the_proofs_again_or_takes_the_task_up() {
    let repo = built();
    repo.replace(SPEC, "each caller", "each caller twice");
    repo.write("in.txt", "hi\n");
    repo.person("reconcile --note Fine").refused(&["failed"]);
    repo.person("reconcile one --reopen").ok();
    assert_eq!(repo.status()["task"]["id"], "one");
}

#[test]
fn the_editor_follows_a_spec_on_disk_and_in_a_buffer() {
    let repo = built();
    let mut editor = Editor::open(&repo);
    editor.settle();
    repo.replace(SPEC, "hello", "hi");
    editor.expect(SPEC, &["drift"]);
    repo.sh("git restore docs");
    editor.expect(SPEC, &[]);
    editor.open_file(SPEC);
    editor.edit(SPEC, (4, 0), (4, 0), "x");
    editor.expect(SPEC, &["drift"]);
    assert_eq!(editor.lens_titles(SPEC), ["3 ✗ one: drift", "8 ○ two: todo"]);
    assert_eq!(editor.run("ambit.start", json!({ "task": "two" }))["problems"][0]["code"], "unsaved-edits");
    repo.replace(SPEC, "Say hello", "xSay hello");
    editor.tell("didSave", SPEC);
    assert_eq!(editor.fix(SPEC, 3, "reopen task one")["ok"], true);
    assert_eq!(repo.status()["task"]["id"], "one");
}

#[test]
fn a_moved_spec_is_found_by_git_and_in_a_clone() {
    let repo = built();
    repo.sh(
        "cp docs/spec.md docs/twin.md; git add -A; git commit -qm twin; git branch before; mv docs/spec.md greet.md",
    );
    assert!(repo.codes().is_empty());
    repo.sh("git add -A; git commit -qm move");
    repo.ambit("check --base before").ok();
    let clone = repo.fresh_clone();
    assert!(clone.codes().is_empty());
    clone.replace("greet.md", "hello", "hi");
    clone.ambit("check").exits(1).says("[drift]").says("greet.md:3");
    clone.sh("rm greet.md");
    clone.ambit("check").exits(1).says("is gone");
}

#[test]
fn the_editor_finds_a_lost_spec_when_it_turns_up() {
    let repo = built();
    let mut editor = Editor::open(&repo);
    let text = repo.read(SPEC);
    repo.sh("rm docs/spec.md");
    editor.expect(".ambit/tasks/one.md", &["drift"]);
    repo.write("greet.md", &text);
    editor.expect(".ambit/tasks/one.md", &[]);
}
