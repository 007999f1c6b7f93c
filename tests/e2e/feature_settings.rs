//! The settings of a feature that reach the disk or a process, the branch strategies aside.

use crate::support::{FEATURE, SETTINGS, SPEC, Sandbox};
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
fn a_small_feature_is_proven_again_before_it_ships() {
    let repo = Sandbox::planned("tier: small\n");
    for name in ["a", "b", "c"] {
        repo.implement(name).ok();
    }
    repo.ambit("close f").ok();
    repo.write("a.txt", "x\n");
    repo.person("close f").refused(&["failed"]);
    repo.write("a.txt", "a\n");
    repo.person("close f").ok();
    repo.person("close f").refused(&["invalid-request"]);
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
fn a_gate_is_given_the_files_of_the_task_or_of_the_whole_feature() {
    for (settings, expected) in [
        ("tier: medium\ngates: one\nvalidate_scope: both", "one a|one b|one c|one abc"),
        ("tier: small\ngates: one\nvalidate_scope: per-spec", "one abc"),
    ] {
        let repo = Sandbox::proposed(if settings.contains("small") { "tier: small" } else { "tier: medium" });
        let gate = |name| format!("  {name}:\n    run: echo {name} $(cut -c1 $AMBIT_FILES | tr -d '.\\n') >> ../ran\n");
        repo.write(
            ".ambit/config.yml",
            &format!("gates:\n{}{}{}    languages: [rust]\n", gate("one"), gate("two"), gate("rust")),
        );
        repo.write(SETTINGS, settings);
        repo.person("close f").ok();
        for name in ["a", "b", "c"] {
            repo.implement(name).ok();
            repo.person("close");
        }
        while repo.phase() != "ship" {
            repo.ambit("close f").ok();
        }
        assert_eq!(repo.sh("touch ../ran; cat ../ran").replace('\n', "|"), expected, "{settings}");
        repo.ambit("log f").says("gate rust: ");
    }
}

#[test]
fn an_agent_is_kept_from_editing_approved_settings() {
    let repo = Sandbox::planned("tier: medium\n");
    repo.ambit("start a").ok();
    let edit = json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": { "file_path": SETTINGS, "content": "" } });
    assert_eq!(repo.hook("claude", edit)["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn a_medium_feature_wants_to_see_each_red_with_pytest() {
    for (settings, config, closes) in
        [("tier: medium", "", false), ("tier: medium", "red: any", true), ("tier: small", "", true)]
    {
        let repo = Sandbox::proposed(settings);
        repo.write(".ambit/config.yml", &format!("runners: [pytest]\n{config}"));
        repo.ambit("new d --feature f --file d.txt --test test_d.py::test_d").ok();
        repo.write(SETTINGS, &format!("{settings}\ntier_ceiling: {{tasks: 4}}"));
        repo.person("close f").ok();
        repo.write("test_d.py", "import os\n\ndef test_d():\n    assert os.path.exists('d.txt')\n");
        let closed = repo.implement("d");
        if closes {
            closed.ok();
        } else {
            closed.refused(&["no-red"]);
        }
    }
}
