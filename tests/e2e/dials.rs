//! Each value of each dial of a feature, the branch strategies aside.

use crate::support::{DIALS, FEATURE, SPEC, Sandbox};
use serde_json::json;

#[test]
fn the_tier_and_the_track_choose_the_templates() {
    for (flags, files) in [
        ("Tell --tier small", "config.yml intent.md"),
        ("Tell", "config.yml intent.md spec.md threat-model.md"),
        ("Tell --tier large", "config.yml design.md intent.md spec.md test-strategy.md threat-model.md"),
        ("'Refactor it' --tier large", "config.yml intent.md test-strategy.md threat-model.md"),
    ] {
        let repo = Sandbox::simple();
        repo.ambit(&format!("feature new {flags} --id f")).ok();
        assert_eq!(repo.sh(&format!("cd {FEATURE}; echo *")), files);
        assert_eq!(repo.codes(), ["incomplete-feature"; 2]);
        repo.ambit("feature new F").refused(&["invalid-request"]);
    }
}

#[test]
fn a_small_feature_has_one_close_for_a_task_and_no_audit() {
    let repo = Sandbox::planned("tier: small\n");
    repo.replace(&format!("{FEATURE}/intent.md"), "Write letters", "Write more");
    repo.ambit("start a").refused(&["needs-another-look"]);
    repo.person("approve").ok();
    for name in ["a", "b", "c"] {
        repo.implement(name).ok().says("Closed task");
    }
    repo.ambit("close f").ok().says("now in ship");
    repo.write("a.txt", "x\n");
    repo.person("close f").refused(&["failed"]);
    repo.write("a.txt", "a\n");
    repo.person("close f").ok();
    repo.person("close f").refused(&["invalid-request"]);
}

#[test]
fn a_large_feature_needs_a_design_and_a_test_strategy() {
    Sandbox::proposed("tier: large\n")
        .person("close f")
        .refused(&["incomplete-feature"; 2])
        .says("design.md")
        .says("test-strategy.md");
}

#[test]
fn a_technical_feature_rests_on_a_decision() {
    let repo = Sandbox::proposed("tier: medium\ntrack: technical\n");
    repo.sh(&format!("rm {SPEC}"));
    repo.person("close f").refused(&["incomplete-feature"; 2]).says("rests on ADRs");
    repo.write("docs/adr/files.md", "# Files\nOne for each letter, against T-001.\n");
    repo.replace(
        &format!("{FEATURE}/intent.md"),
        "## Decisions",
        "## Decisions\n- [Files](../../../docs/adr/files.md)",
    );
    repo.person("close f").ok();
    repo.replace("docs/adr/files.md", "One", "Two");
    repo.ambit("start a").refused(&["needs-another-look"]);
}

#[test]
fn budgets_hold_unless_the_ceiling_is_moved() {
    let repo = Sandbox::proposed("tier: small\n");
    repo.ambit("new d --feature f --file 1 2 3 4 5 6 7 8 --run true").ok();
    repo.person("close f").refused(&["over-budget"; 2]).says("4 tasks, and its limit is 3").says("11 files");
    repo.write(DIALS, "tier: small\ntier_ceiling: {tasks: 4, files: 11}\n");
    repo.person("close f").ok();
}

#[test]
fn gates_run_within_the_ceiling_and_where_the_scope_says() {
    for (dials, expected) in [
        ("tier: medium", "one a|two a|one b|two b|one c|two c"),
        ("tier: medium\ngates: [one, rust]", "one a|one b|one c"),
        ("tier: medium\ngates: []", ""),
        ("tier: medium\ngates: one\nvalidate_scope: per-spec", "one abc"),
        ("tier: medium\ngates: one\nvalidate_scope: both", "one a|one b|one c|one abc"),
        ("tier: small\ngates: one\nvalidate_scope: per-spec", "one abc"),
    ] {
        let repo = Sandbox::proposed(if dials.contains("small") { "tier: small" } else { "tier: medium" });
        let gate = |name| format!("  {name}:\n    run: echo {name} $(cut -c1 $AMBIT_FILES | tr -d '.\\n') >> ../ran\n");
        repo.write(
            ".ambit/config.yml",
            &format!("gates:\n{}{}{}    languages: [rust]\n", gate("one"), gate("two"), gate("rust")),
        );
        repo.write(DIALS, dials);
        repo.person("close f").ok();
        for name in ["a", "b", "c"] {
            repo.implement(name).ok();
            repo.person("close");
        }
        while repo.phase() != "ship" {
            repo.ambit("close f").ok();
        }
        assert_eq!(repo.sh("touch ../ran; cat ../ran").replace('\n', "|"), expected, "{dials}");
        repo.ambit("log f").says("gate rust: ");
    }
}

#[test]
fn approved_dials_stay_in_force() {
    let repo = Sandbox::planned("tier: medium\n");
    repo.ambit("start a").ok();
    let edit = json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": { "file_path": DIALS, "content": "" } });
    assert_eq!(repo.hook("claude", edit)["hookSpecificOutput"]["permissionDecision"], "deny");
    repo.write("a.txt", "a\n");
    for change in [format!("echo 'tier: small' > {DIALS}"), format!("rm {DIALS}")] {
        repo.sh(&change);
        repo.ambit("close").refused(&["contract-changed"]);
    }
}

#[test]
fn a_spec_works_where_it_is() {
    let repo = Sandbox::proposed("tier: medium\nspec: docs\\letters.md\n");
    repo.sh(&format!("mv {SPEC} docs/letters.md"));
    repo.person("close f").ok();
    repo.build(&["a", "b", "c"]);
    repo.sh("ambit close f");
    repo.ambit("close f").ok().says("complete");
    repo.replace("docs/letters.md", "a b", "no b");
    assert_eq!(repo.codes(), ["drift"]);
}

#[test]
fn a_medium_feature_wants_to_see_each_red_with_pytest() {
    for (dials, config, closes) in
        [("tier: medium", "", false), ("tier: medium", "red: any", true), ("tier: small", "", true)]
    {
        let repo = Sandbox::proposed(dials);
        repo.write(".ambit/config.yml", &format!("runners: [pytest]\n{config}"));
        repo.ambit("new d --feature f --file d.txt --test test_d.py::test_d").ok();
        repo.write(DIALS, &format!("{dials}\ntier_ceiling: {{tasks: 4}}"));
        repo.person("close f").ok();
        repo.write("test_d.py", "import os\n\ndef test_d():\n    assert os.path.exists('d.txt')\n");
        let closed = repo.implement("d");
        drop(if closes { closed.ok() } else { closed.refused(&["no-red"]) });
    }
}
