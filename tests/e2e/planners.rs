//! What the real Spec Kit, OpenSpec and Backlog.md write, Ambit reads, and what Ambit ticks, they show as done.

use crate::support::{PROJECT, Sandbox, each};

fn repo_set_up_by(script: &str) -> Sandbox {
    let repo = Sandbox::bare();
    let tools = format!("{PROJECT}/.tools/planners");
    let path = format!("{}:{tools}/node_modules/.bin:{tools}/python/bin", repo.sh("echo \"$PATH\""));
    let repo = repo.with("PATH", &path).with("OPENSPEC_TELEMETRY", "0").with("DO_NOT_TRACK", "1");
    repo.write("a.txt", "a\n");
    repo.sh(&format!("git init -q; {script}"));
    repo
}

fn prove(repo: &Sandbox, source: &str) {
    repo.ambit(&format!("new --source '{source}' --file a.txt --run 'grep -q new a.txt' --start")).ok();
    repo.write("a.txt", &format!("{}new\n", repo.read("a.txt")));
    for criterion in each(&repo.status()["task"]["criteria"], "id").into_iter().rev().skip(1) {
        repo.ambit(&format!("attest {criterion} --note seen")).ok();
    }
    repo.ambit("close").ok().says("Ticked");
}

#[test]
#[ignore = "`tests/run planners` runs it"]
fn spec_kits_own_templates_are_read() {
    let repo = repo_set_up_by("specify init --here --force --integration claude --ignore-agent-tools --script sh");
    repo.ambit("init --unattended").ok().says("It plans with Spec Kit: 0 open items");
    repo.sh("git add -A; git commit -qm first; bash .specify/scripts/bash/create-new-feature.sh 'Limit'");
    repo.sh(
        "bash .specify/scripts/bash/setup-plan.sh; cp .specify/templates/tasks-template.md specs/001-limit/tasks.md",
    );
    assert!(repo.codes().is_empty());
    let numbered = repo.sh("grep -c '^- \\[ \\] T[0-9]' specs/001-limit/tasks.md");
    assert_eq!(each(&repo.ambit("list --json").ok().json()["tasks"], "id").len().to_string(), numbered);
    assert_eq!(repo.state("001-limit-t014"), "blocked");
    prove(&repo, "specs/001-limit/tasks.md#T016");
    assert!(repo.receipt("001-limit-t016")["wording"]["specs/001-limit/spec.md#US1"].is_object());
    assert_eq!(
        repo.sh("diff .specify/templates/tasks-template.md specs/001-limit/tasks.md | grep '^>' | cut -c-12"),
        "> - [x] T016"
    );
}

#[test]
#[ignore = "`tests/run planners` runs it"]
fn openspec_counts_the_tick_and_archives_the_change() {
    let repo = repo_set_up_by("openspec init --tools claude");
    repo.ambit("init --unattended").ok().says("It plans with OpenSpec");
    repo.sh("git add -A; git commit -qm first; git switch -qc work; openspec new change limit");
    let delta = "## ADDED Requirements\n\n### Requirement: Rate limit\n\nIt SHALL refuse the sixth.\n\n\
                 #### Scenario: Full\n\n- **WHEN** five have come\n- **THEN** it refuses\n";
    repo.write("openspec/changes/limit/specs/api/spec.md", delta);
    repo.write("openspec/changes/limit/proposal.md", "## Why\n\nLoad.\n\n## What Changes\n\n- A limit\n");
    repo.write("openspec/changes/limit/tasks.md", "## 1. Core\n\n- [ ] 1.1 Count\n- [ ] 1.2 Refuse\n");
    prove(&repo, "openspec/changes/limit/tasks.md#1.1");
    assert!(repo.sh("openspec list").contains("1/2 tasks"));
    prove(&repo, "1.2");
    assert!(repo.sh("openspec list").contains("Complete"));
    repo.sh("openspec archive limit --yes; test -f openspec/specs/api/spec.md");
    assert_eq!(repo.codes(), [""; 0]);

    // A later change may modify that requirement, though none of its items names it.
    let later = delta.replace("ADDED", "MODIFIED").replace("sixth", "ninth");
    let added = delta.replace("Rate limit", "Quota");
    repo.write("openspec/changes/more/specs/api/spec.md", &format!("{later}\n{added}"));
    repo.write("openspec/changes/more/tasks.md", "## 1. Core\n\n- [ ] 1.1 Count\n- [ ] 1.2 Refuse\n");
    prove(&repo, "1.1");
    prove(&repo, "1.2");
    repo.sh("openspec archive more --yes; grep -q ninth openspec/specs/api/spec.md");
    assert_eq!(repo.codes(), [""; 0]);
    repo.sh("git add -A; git commit -qm work");
    repo.fresh_clone().ambit("check --base origin/main").ok();
}

#[test]
#[ignore = "`tests/run planners` runs it"]
fn a_backlog_task_is_finished_as_its_own_command_line_finishes_it() {
    let repo = repo_set_up_by("backlog init shop --defaults --integration-mode none");
    repo.sh(
        "backlog task create 'Limit: the rate' --ac Refuses --ac Logs --dod Docs; backlog task create Bill --dep 1",
    );
    repo.ambit("init --unattended").ok().says("It plans with Backlog.md: 2 open items");
    repo.sh("git add -A; git commit -qm first");
    let file = repo.sh("ls backlog/tasks/task-1*");
    let without_time = || repo.sh(&format!("sed 's/^updated_date: .*/updated_date:/' '{file}'"));

    repo.sh("backlog task edit 1 -s Done --check-ac 1 --check-ac 2");
    assert_eq!(repo.codes(), ["unproven-claim"; 3]);
    let by_backlog = without_time();
    repo.sh("git restore backlog");
    prove(&repo, &file);
    assert_eq!(without_time(), by_backlog);
    assert!(repo.sh("backlog task list --status Done --plain").contains("Limit: the rate"));

    repo.sh("backlog task complete 1; backlog task edit 2 -s 'In Progress' --notes Begun");
    assert_eq!((repo.codes(), repo.state("task-2")), (vec![], "todo".into()));
}
