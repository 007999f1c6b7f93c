//! A feature's phases, the conditions of each, and its trace.

use crate::fixture::{CONFIG, FEATURE, Repo, SETTINGS, SPEC};

/// One edit to a plan that was ready keeps it in `propose`, with one problem.
#[track_caller]
fn check_plan_is_refused(file: &str, old: &str, new: &str, code: &str, words: &str) {
    let mut repo = Repo::proposed("tier: medium\n");
    repo.replace(&format!("{FEATURE}/{file}"), old, new);
    repo.person().close_phase("f").refused(&[code]).says(words);
    assert_eq!(repo.phase("f"), "propose");
    assert_eq!(repo.state("f/a"), "blocked");
}

#[test]
fn a_plan_needs_a_whole_spec() {
    let check = |old, new, code, words| check_plan_is_refused("spec.md", old, new, code, words);
    check("One reads.", "<!-- later -->", "incomplete-feature", "nothing under “Scenarios”");
    check("## Non-goals", "## Notes", "incomplete-feature", "no section “Non-goals”");
    check(", against T-001", "", "incomplete-feature", "Nothing answers the threat T-001");
    check("- **FR-002**", "- **FR-001**: Twice\n- **FR-002**", "unknown-requirement", "stated twice");
    check("a b", "a [NEEDS CLARIFICATION: which?]", "incomplete-feature", "still open");
}

#[test]
fn a_plan_needs_a_task_that_can_start_for_each_requirement() {
    let check = |old, new, code, words| check_plan_is_refused("tasks/b.md", old, new, code, words);
    check("requirements: [FR-002]\n", "", "incomplete-feature", "No task covers FR-002");
    check("[FR-002]", "[FR-002, FR-009]", "unknown-requirement", "is not in");
    check("  - run: grep -q b b.txt\n", "", "incomplete-feature", "names no proof");
    check("requirements:", "blocked_by: [b]\nrequirements:", "dependency-cycle", "wait for each other");
}

#[test]
fn a_plan_needs_the_decisions_that_it_names() {
    let decision = "## Decisions\n- Use files: docs/adr/files.md";
    check_plan_is_refused("intent.md", "## Decisions", decision, "incomplete-feature", "does not exist");
}

#[test]
fn a_plan_needs_valid_settings() {
    check_plan_is_refused("config.yml", "medium", "medium\ngates: [lint]", "incomplete-feature", "no gate `lint`");
    check_plan_is_refused("config.yml", "medium", "meduim", "invalid-file", "Did you mean `medium`?");
}

#[test]
fn an_edit_marks_just_what_was_derived_from_it() {
    const CHANGED: &str = "contract-changed";
    const DERIVED: &str = "needs-another-look";
    let mut repo = Repo::proposed("tier: large\n");
    repo.write(&format!("{FEATURE}/design.md"), "# Title\nText.\n");
    repo.write(&format!("{FEATURE}/test-strategy.md"), "# Title\nText.\n");
    repo.person().close_phase("f").ok();

    repo.replace(SPEC, "There is a b", "There is\r\n  a b <!-- sure -->");
    repo.status().ok();
    repo.person().approve("f").ok();

    let mut check = |file: &str, old, new, codes: &[&str], marked: &[&str]| {
        repo.replace(&format!("{FEATURE}/{file}"), old, new);
        let expected: Vec<String> = marked.iter().map(|name| format!("{FEATURE}/{name}")).collect();
        assert_eq!(repo.status().reports(codes).paths(), expected, "after an edit to {file}");
        repo.agent().approve("f").refused(&["needs-person"]);
        repo.person().approve("f").ok();
        repo.status().ok();
    };
    check("test-strategy.md", "Text", "More", &[CHANGED], &["test-strategy.md"]);
    check("design.md", "Text", "More", &[CHANGED, DERIVED], &["design.md", "test-strategy.md"]);
    check("spec.md", "is an a", "is one a", &[DERIVED; 3], &["design.md", "tasks/a.md", "test-strategy.md"]);
    let marked = ["design.md", "spec.md", "test-strategy.md", "threat-model.md"];
    check("threat-model.md", "lost", "stolen", &[CHANGED, DERIVED, DERIVED, DERIVED], &marked);
    check("config.yml", "large", "large\nvalidate_scope: both", &[CHANGED], &["config.yml"]);
}

#[test]
fn an_agent_has_to_change_something_after_a_rejection() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.implement("a").ok().says("attempt 1");
    repo.agent().close().refused(&["needs-person"]);
    repo.person().reject_attempt("Too short").ok();
    repo.agent().close().refused(&["rejected"]).says("Too short");
    repo.append("a.txt", "more\n");
    repo.agent().close().ok().says("attempt 2");
}

/// Every task of the planned feature is done, and its next close is the audit.
fn ready_for_audit(mut repo: Repo) -> Repo {
    repo.build(&["a", "b", "c"]);
    repo.agent().close_phase("f").ok();
    repo
}

#[test]
fn an_audit_finds_each_change_that_is_in_no_receipt() {
    let mut repo = ready_for_audit(Repo::planned("tier: medium\n"));
    repo.append("a.txt", "later\n");
    repo.write("debug.txt", "x\n");
    let audit = repo.agent().close_phase("f").reports(&["orphan"; 2]);
    audit.says("a.txt was edited after its task closed").says("debug.txt was created");
    assert_eq!(repo.phase("f"), "implement");
    assert_eq!(repo.state("f/own-the-orphans"), "todo");
}

#[test]
fn an_audit_finds_a_requirement_whose_task_was_dropped() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.build(&["a", "b"]);
    repo.agent().start("c").ok();
    repo.person().drop_task("Later").ok();
    repo.agent().close_phase("f").ok();
    repo.agent().close_phase("f").reports(&["unproven"]).says("FR-003 is not proven by any done task");
}

#[test]
fn an_audit_finds_a_gate_that_fails_on_the_whole_feature() {
    let mut repo = Repo::proposed("tier: medium\n");
    repo.write(CONFIG, "gates: {lint: 'false'}\n");
    repo.append(SETTINGS, "validate_scope: per-spec\n");
    repo.person().close_phase("f").ok();
    ready_for_audit(repo).agent().close_phase("f").reports(&["gate-failed"]).says("The verdict is reopen");
}

#[test]
fn the_last_sign_off_is_for_the_tree_and_the_tasks_that_were_audited() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.build(&["a", "b", "c"]);
    repo.agent().close_phase("f").ok();
    repo.agent().close_phase("f").ok();

    repo.start_task("fix", &["a.txt"], &["run: true"]);
    repo.write("a.txt", "a again\n");
    repo.agent().close().ok();
    repo.person().close_phase("f").ok().says("audited again");

    let follow_up = format!("{FEATURE}/tasks/answer-the-rejection.md");
    repo.agent().reject_feature("f", "No").refused(&["needs-person"]);
    repo.person().reject_feature("f", "Too plain").ok();
    assert!(repo.read(&follow_up).contains("> Too plain"));
    repo.remove(&follow_up);
    repo.agent().close_phase("f").refused(&["unproven"]).says("its file is missing");

    repo.person().approve("f").ok();
    repo.agent().close_phase("f").ok();
    repo.agent().close_phase("f").ok();
    repo.agent().reopen("a").ok();
    repo.agent().close().ok();
    repo.person().close().ok();
    assert_eq!(repo.phase("f"), "implement");
}

/// For each requirement that `target` traces to: its id, its first task, and whether that task is proven.
fn traced(repo: &Repo, target: &str) -> Vec<String> {
    let trace = &repo.trace(target).unwrap()[0];
    assert_eq!(trace["objective"], "Each has a file.");
    let mut rows = vec![];
    for requirement in trace["requirements"].as_array().unwrap() {
        let task = &requirement["tasks"][0];
        rows.push(format!("{} {} {}", requirement["id"], task["id"], task["criteria"][0]["proven"]).replace('"', ""));
    }
    rows
}

#[test]
fn a_trace_runs_both_ways() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.build(&["a"]);
    assert_eq!(traced(&repo, "f"), ["FR-001 f/a true", "FR-002 f/b false", "FR-003 f/c false"]);
    for target in ["a.txt", "fr-001", "a", &format!("{SPEC}#FR-001")] {
        assert_eq!(traced(&repo, target), ["FR-001 f/a true"]);
    }
    assert_eq!(repo.trace("other.txt"), Err("invalid-request"));
}
