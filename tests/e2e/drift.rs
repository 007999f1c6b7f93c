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
fn layout_is_no_drift() {
    let repo = built();
    repo.replace(SPEC, "to\neach caller.\n", "to each\r\ncaller.  \r\n");
    repo.replace(SPEC, "# Spec\n", "\u{feff}# The spec\n\nA preface.\n");
    assert!(repo.codes().is_empty());
}

#[test]
fn nothing_gets_past_a_requirement_that_changed_or_went() {
    let unnamed = "sed -i 's/hello/hi/' docs/spec.md; sed -i /requirements/d .ambit/tasks/one.md";
    for change in
        ["sed -i 's/hello/Hello/' docs/spec.md", "sed -i 's/FR-001/FR-003/' docs/spec.md", "rm docs/spec.md", unnamed]
    {
        let repo = built();
        repo.person("start t").ok();
        repo.sh(change);
        repo.person("allow docs").ok();
        repo.person("approve one");
        repo.person("close").refused(&["drift"]);
        repo.ambit("pause").ok();
        for command in ["start t", "reopen one", "brief t", "check", "check --base HEAD"] {
            repo.person(command).exits(1).says("[drift]");
        }
        repo.ambit("reconcile --note Fine").refused(&["needs-person"]);
        repo.person("reconcile").exits(1).says("- Greet Say hello to each caller.");
        repo.person("reconcile FR-001 --note 'Same thing'").ok();
        repo.ambit("start t").ok();
    }
}

#[test]
fn proofs_that_fail_do_not_suffice_and_the_task_is_built_again() {
    let repo = built();
    repo.replace(SPEC, "each caller", "each caller twice");
    repo.write("in.txt", "hi\n");
    repo.person("reconcile --note Fine").refused(&["failed"]);
    repo.person("reconcile one --reopen").ok().says("+ Greet Say hello to each caller twice.");
    repo.write("in.txt", "hello hello\n");
    repo.ambit("close").ok();
    assert!(repo.codes().is_empty());
    repo.replace(SPEC, " twice", "");
    assert_eq!(repo.codes(), ["drift"]);
}

#[test]
fn one_that_is_not_built_only_needs_approving_again() {
    let repo = built();
    repo.ambit("start two").ok();
    repo.replace(SPEC, "goodbye", "farewell");
    // Widening the scope approves nothing else.
    repo.person("allow docs").ok();
    repo.ambit("close").refused(&["needs-another-look"]);
    repo.person("approve").ok().says("+ docs/spec.md#FR-002: Part Say farewell.");
    repo.ambit("close").ok();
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
