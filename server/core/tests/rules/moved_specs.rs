//! A spec that is moved or archived after a task was built for it.

use crate::fixture::Repo;

const OLD: &str = "specs/001-limit/spec.md";
const LIMITS: &str = "# Limits\n\n- **FR-001**: Allow five calls in a minute\n- **FR-002**: Log each refusal\n";

const MAIN: &str = "openspec/specs/api/spec.md";
const QUOTA: &str = "# api\n\n## Requirements\n\n### Requirement: Quota\n\nIt SHALL count.\n\n";
const RATE: &str = "### Requirement: Rate limit\n\nIt SHALL refuse.\n\n#### Scenario: Full\n\n- **WHEN** five came\n";

fn built(other_files: &[(&str, &str)]) -> Repo {
    let mut repo = Repo::with(&[&[(OLD, LIMITS)], other_files].concat());
    repo.build_for("one", &format!("{OLD}#FR-001"));
    repo.commit();
    repo
}

fn delta(change: &str) -> String {
    format!("openspec/changes/{change}/specs/api/spec.md")
}

fn archive(repo: &mut Repo, change: &str, day: u32) -> String {
    let archived = delta(&format!("archive/2025-01-{day:02}-{change}"));
    repo.rename(&delta(change), &archived);
    archived
}

/// Task `one` has built the change `add`, which is archived and merged. Also returns the path of its delta.
fn merged() -> (Repo, String) {
    let mut repo = Repo::with(&[(MAIN, QUOTA), (&delta("add"), &format!("## ADDED Requirements\n\n{RATE}"))]);
    repo.build_for("one", &format!("{}#rate limit", delta("add")));
    repo.commit();
    let archived = archive(&mut repo, "add", 1);
    repo.append(MAIN, RATE);
    repo.status().ok();
    repo.commit();
    (repo, archived)
}

#[test]
fn a_moved_spec_is_held_at_its_new_place() {
    for new in ["specs/archive/2025-01-01-001-limit/spec.md", "docs/limits.md"] {
        for has_history in [true, false] {
            let mut repo = built(&[]);
            repo.rename(OLD, new);
            if !has_history {
                repo.commit();
            }
            repo.status().ok();
            repo.replace(new, "each refusal", "nothing at all");
            assert_eq!(repo.drift(), "");
            repo.replace(new, "five", "nine");
            repo.commit();
            assert_eq!(repo.status().reports(&["drift"]).says("+ Allow nine").paths(), [new]);
            repo.person().reconcile("", "It is a setting").ok();
            repo.replace(new, "nine", "ten");
            repo.status().reports(&["drift"]);
        }
    }
}

#[test]
fn a_namesake_never_stands_in() {
    let other = "specs/002-billing/spec.md";
    let mut repo = built(&[(other, LIMITS)]);
    repo.remove(OLD);
    repo.status().reports(&["drift"]).says("is gone");

    let mut repo = built(&[]);
    repo.remove(OLD);
    repo.write(other, &LIMITS.replace("Limits", "Billing").replace("Log each refusal", "Bill them"));
    assert_eq!(repo.drift().lines().count(), 2);
    repo.commit();
    repo.status().reports(&["drift"]).says("is gone");
}

#[test]
fn a_merged_delta_is_held_in_the_spec_and_in_the_archive() {
    for is_in_archive in [false, true] {
        let (mut repo, archived) = merged();
        let edited = if is_in_archive { &archived } else { MAIN };
        repo.replace(edited, "five", "nine");
        assert_eq!(repo.status().reports(&["drift"]).says("nine came").paths(), [edited]);
        repo.person().reconcile("Rate limit", "It is a setting").ok();
        repo.status().ok();
    }
    let (mut repo, _) = merged();
    repo.replace(MAIN, RATE, "");
    repo.status().reports(&["drift"]).says("is gone");
}

#[test]
fn a_change_may_be_archived_with_no_merge() {
    let text = format!(
        "## MODIFIED Requirements\n\n### Requirement: Quota\n\nIt SHALL bill.\n\n## ADDED Requirements\n\n{RATE}"
    );
    let mut repo = Repo::with(&[(MAIN, QUOTA), (&delta("add"), &text)]);
    repo.build_for("one", &format!("{}#Quota", delta("add")));
    repo.commit();
    let archived = archive(&mut repo, "add", 1);
    repo.status().ok();
    repo.commit();
    repo.status().ok();
    repo.replace(&archived, "bill", "wait");
    repo.status().reports(&["drift"]);
}

#[test]
fn a_later_change_is_drift_unless_a_task_was_built_for_it() {
    let modified = format!("## MODIFIED Requirements\n\n{}", RATE.replace("five", "nine"));
    let removed = "## REMOVED Requirements\n\n### Requirement: Rate limit\n\n**Reason**: unused\n".to_owned();
    for (change, outcome) in [(modified, RATE.replace("five", "nine")), (removed, String::new())] {
        for is_built in [true, false] {
            let (mut repo, _) = merged();
            repo.write(&delta("next"), &change);
            repo.commit();
            if is_built {
                repo.build_for("two", &format!("{}#Rate limit", delta("next")));
            }
            archive(&mut repo, "next", 2);
            repo.replace(MAIN, RATE, &outcome);
            assert_eq!(repo.drift().is_empty(), is_built, "{change}");
            if is_built {
                repo.commit();
                repo.write(MAIN, &format!("{QUOTA}{RATE}"));
                assert!(repo.drift().contains("built by task two"), "{change}");
            }
        }
    }
}

#[test]
fn a_name_is_followed_only_through_a_change_that_renames_it() {
    let (mut repo, _) = merged();
    repo.replace(MAIN, "Rate limit", "Throttle");
    repo.status().reports(&["drift"]);
    let renaming =
        "## RENAMED Requirements\n\n- FROM: `### Requirement: Rate limit`\n- TO: `### Requirement: Throttle`\n";
    repo.write(&delta("archive/2025-01-02-rename"), renaming);
    assert_eq!(repo.drift(), "");
    repo.replace(MAIN, "five", "nine");
    assert!(repo.drift().contains("nine came"));
}
