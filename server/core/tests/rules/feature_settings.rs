//! What each setting in a feature's `config.yml` changes.

use crate::fixture::{CONFIG, FEATURE, Repo, SETTINGS, SPEC, task};

#[test]
fn a_small_feature_has_one_close_for_a_task_and_no_audit() {
    let mut repo = Repo::planned("tier: small\n");
    repo.replace(&format!("{FEATURE}/intent.md"), "Write letters", "Write more");
    repo.agent().start("a").refused(&["needs-another-look"]);
    repo.person().approve("").ok();
    for name in ["a", "b", "c"] {
        repo.implement(name).ok().says("Closed task");
    }
    repo.agent().close_phase("f").ok().says("now in ship");

    repo.write("a.txt", "x\n");
    repo.person().close_phase("f").refused(&["failed"]);
    repo.write("a.txt", "a\n");
    repo.person().close_phase("f").ok();
    repo.person().close_phase("f").refused(&["invalid-request"]);
}

#[test]
fn a_large_feature_needs_a_design_and_a_test_strategy() {
    let mut repo = Repo::proposed("tier: large\n");
    repo.person().close_phase("f").refused(&["incomplete-feature"; 2]).says("design.md").says("test-strategy.md");
}

#[test]
fn budgets_hold_unless_the_ceiling_is_moved() {
    let mut repo = Repo::proposed("tier: small\n");
    repo.write(&format!("{FEATURE}/tasks/d.md"), &task(&["1", "2", "3", "4", "5", "6", "7", "8"], &["run: true"]));
    repo.person().close_phase("f").refused(&["over-budget"; 2]).says("4 tasks, and its limit is 3").says("11 files");
    repo.write(SETTINGS, "tier: small\ntier_ceiling: {tasks: 4, files: 11}\n");
    repo.person().close_phase("f").ok();
}

/// Builds the feature up to `ship`, under a config with the gates `one`, `two` and, for Rust alone, `rust`.
#[track_caller]
fn check_gate_runs(settings: &str, expected: &[&str]) {
    let mut repo = Repo::proposed(if settings.contains("small") { "tier: small" } else { "tier: medium" });
    repo.write(CONFIG, "gates:\n  one: 'true'\n  two: 'true'\n  rust: {run: 'true', languages: [rust]}\n");
    repo.write(SETTINGS, settings);
    repo.person().close_phase("f").ok();
    for name in ["a", "b", "c"] {
        repo.implement(name).ok();
        if repo.focus().is_some() {
            repo.person().close().ok();
        }
    }
    while repo.phase("f") != "ship" {
        repo.agent().close_phase("f").ok();
    }
    assert_eq!(repo.gate_runs(), expected);
    repo.log("a").ok().says("gate rust: ");
}

#[test]
fn every_gate_that_fits_the_change_runs_for_each_task() {
    check_gate_runs("tier: medium", &["one a.txt", "two a.txt", "one b.txt", "two b.txt", "one c.txt", "two c.txt"]);
}

#[test]
fn only_the_gates_that_the_feature_names_run() {
    check_gate_runs("tier: medium\ngates: [one, rust]", &["one a.txt", "one b.txt", "one c.txt"]);
    check_gate_runs("tier: medium\ngates: []", &[]);
}

#[test]
fn gates_can_run_on_the_whole_feature() {
    let whole = "one a.txt b.txt c.txt";
    check_gate_runs("tier: medium\ngates: one\nvalidate_scope: per-spec", &[whole]);
    check_gate_runs("tier: small\ngates: one\nvalidate_scope: per-spec", &[whole]);
    check_gate_runs("tier: medium\ngates: one\nvalidate_scope: both", &["one a.txt", "one b.txt", "one c.txt", whole]);
}

#[test]
fn approved_settings_stay_in_force() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.agent().start("a").ok();
    repo.write("a.txt", "a\n");
    repo.write(SETTINGS, "tier: small\n");
    repo.agent().close().refused(&["contract-changed"]);
    repo.remove(SETTINGS);
    repo.agent().close().refused(&["contract-changed"]);
}

#[test]
fn a_spec_works_where_it_is() {
    let mut repo = Repo::proposed("tier: medium\nspec: docs\\letters.md\n");
    repo.rename(SPEC, "docs/letters.md");
    repo.person().close_phase("f").ok();
    repo.build(&["a", "b", "c"]);
    repo.agent().close_phase("f").ok();
    repo.agent().close_phase("f").ok().says("complete");
    repo.replace("docs/letters.md", "a b", "no b");
    repo.status().reports(&["drift"]);
}
