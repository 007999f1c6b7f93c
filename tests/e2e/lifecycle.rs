//! Setting up, drafting, the focus, dependencies, and what the two stores keep.

use crate::support::{Output, Sandbox, each, numbered, task};
use serde_json::json;

fn blocked_by(dependencies: &str) -> String {
    task(&["other.txt"], &["run: true"]).replacen("files:", &format!("blocked_by: [{dependencies}]\nfiles:"), 1)
}

#[test]
fn disowning_a_stray_leaves_an_attestation_fresh() {
    let repo = Sandbox::simple();
    repo.write(".ambit/tasks/t.md", &task(&["in.txt"], &["manual"]));
    repo.sh("ambit start t; echo x | tee in.txt out.txt; ambit attest AC1 --note Seen; ambit disown out.txt");
    repo.ambit("close").ok();
}

#[test]
fn the_demo_needs_no_terminal_and_plays_to_the_end() {
    let repo = Sandbox::bare();
    let demo = repo.with("TMPDIR", repo.root.to_str().unwrap()).with("AI_AGENT", "1").ambit("demo").ok();
    let mut rest = demo.stdout.as_str();
    for words in ["[out-of-scope]", "is not closed", "AC1: failed", "AC1: passed", "AC1: stale", "Closed task", "nvim"]
    {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("no {words:?} in order:\n{}", demo.stdout)).1;
    }
}

#[test]
fn init_finds_runners_and_never_overwrites() {
    let repo = Sandbox::fixture("cargo-workspace");
    for file in [
        "api/pyproject.toml",
        "api/uv.lock",
        "api/tests/test_a.py",
        "tools/test_b.py",
        ".venv/pyvenv.cfg",
        "vendor/x/Cargo.toml",
    ] {
        repo.write(file, "");
    }
    repo.at("app").ambit("init").ok().says("cargo, pytest, pytest in api");
    let config = repo.read(".ambit/config.yml");
    assert!(
        config.contains("command: \".venv/bin/python -m pytest\"")
            && config.contains("command: \"uv run python -m pytest\"\n    dir: api")
    );
    assert!(config.lines().count() < 30 && config.contains("approvals: person"));
    repo.ambit("init").ok().says("set up already");
    repo.ambit("init --unattended").refused(&["invalid-request"]);
    assert_eq!(repo.read(".ambit/config.yml"), config);
}

#[test]
fn init_takes_the_environment_of_one_who_lacks_the_tool_of_the_lock_file() {
    for (tools, command) in [("git", ".venv/bin/python -m pytest"), ("git uv", "uv run python -m pytest")] {
        let repo = Sandbox::bare();
        repo.sh("git init -q; mkdir .venv ../only; touch uv.lock test_a.py .venv/pyvenv.cfg");
        repo.sh(&format!("for tool in {tools}; do ln -s \"$(command -v git)\" ../only/$tool; done"));
        repo.sh("ambit=$(command -v ambit); PATH=$PWD/../only; $ambit init");
        assert!(repo.read(".ambit/config.yml").contains(&format!("command: \"{command}\"")), "{tools}");
    }
}

#[test]
fn a_small_fix_costs_two_commands() {
    let repo = Sandbox::simple();
    repo.write("out.txt", "fixed\n");
    repo.write("app/[id] x.ts", "new\n");
    repo.ambit("new \"Fix the user's page!\" --changed --run 'grep -q fixed out.txt' --start").ok().says("takes over");
    repo.ambit("close").ok();
    assert_eq!(each(&repo.receipt("fix-the-users-page")["changes"], "path"), ["app/[id] x.ts", "out.txt"]);
    repo.ambit("new Again --changed --run true").refused(&["invalid-request"]).says("No file has a change");
    repo.ambit("new \"Fix the user's page\"").refused(&["invalid-request"]).says("is taken");
}

#[test]
fn paths_are_typed_from_the_current_folder() {
    let repo = Sandbox::simple();
    repo.at("dir").ambit("new Here --file deep.txt ../in.txt new.txt '*.md' --keeps t.py::test_a").ok();
    let draft = repo.read(".ambit/tasks/here.md");
    assert!(
        draft.contains("  - dir/*.md\n  - dir/deep.txt\n  - dir/new.txt\n  - in.txt\n")
            && draft.contains("keeps: dir/t.py::test_a")
    );
}

#[test]
fn a_draft_cannot_start_until_it_is_filled_in() {
    let repo = Sandbox::simple();
    repo.ambit("new Empty --start")
        .refused(&["incomplete-task", "incomplete-task"])
        .says("Drafted .ambit/tasks/empty.md");
    assert_eq!(repo.state("empty"), "todo");
    assert_eq!(repo.ambit("next --json").ok().json()["task"]["id"], "t");
}

#[test]
fn there_is_one_focus() {
    let repo = Sandbox::started();
    repo.write(".ambit/tasks/u.md", &task(&["other.txt"], &["run: true"]));
    repo.ambit("start u").refused(&["focus-taken"]);
    repo.ambit("close u").refused(&["no-active-task"]);
    repo.ambit("start t").ok().says("has the focus already");
    repo.ambit("pause --note 'Half way'").ok();
    assert_eq!((repo.state("t"), &repo.status()["task"]), ("in-progress".into(), &json!(null)));
    repo.ambit("verify").refused(&["no-active-task"]).says("ambit start t");
    repo.ambit("start u").ok();
    repo.ambit("log t").ok().says("Half way");
}

#[test]
fn starts_at_the_same_moment_give_one_focus() {
    let repo = Sandbox::simple();
    let start = |n| {
        repo.write(&format!(".ambit/tasks/t{n}.md"), &task(&["in.txt"], &["run: true"]));
        let mut command = repo.command("ambit");
        command.args(["start", &format!("t{n}")]);
        std::thread::spawn(move || Output::of(&mut command).code)
    };
    let mut codes: Vec<i32> = (0..6).map(start).collect::<Vec<_>>().into_iter().map(|it| it.join().unwrap()).collect();
    codes.sort();
    assert_eq!(codes, [0, 1, 1, 1, 1, 1]);
}

#[test]
fn closing_a_task_frees_those_blocked_on_it() {
    let repo = Sandbox::simple();
    repo.write(".ambit/tasks/u.md", &blocked_by("t"));
    assert_eq!(repo.state("u"), "blocked");
    repo.ambit("start u").refused(&["blocked"]).says(".ambit/tasks/u.md:2");
    repo.ambit("start").ok().says("Started task t");
    repo.ambit("close").ok().says("Now ready: u");
    repo.ambit("next").ok().says("ambit start u");
    repo.ambit("reopen t").ok();
    assert_eq!((repo.state("t"), repo.state("u")), ("in-progress".into(), "blocked".into()));
}

#[test]
fn a_cycle_and_an_unknown_dependency_are_reported_where_they_are_written() {
    let repo = Sandbox::simple();
    for (name, dependencies) in [("a", "b"), ("b", "t, a"), ("after", "a"), ("self", "self"), ("typo", "aftre")] {
        repo.write(&format!(".ambit/tasks/{name}.md"), &blocked_by(dependencies));
    }
    let problems = &repo.status()["problems"];
    assert_eq!(
        each(problems, "code"),
        ["unknown-dependency", "dependency-cycle", "dependency-cycle", "dependency-cycle"]
    );
    assert_eq!(each(problems, "path"), ["typo", "a", "b", "self"].map(|name| format!(".ambit/tasks/{name}.md")));
    assert_eq!((&problems[0]["line"], &problems[0]["hint"]), (&json!(2), &json!("Did you mean `after`?")));
    repo.ambit("start a").refused(&["dependency-cycle"]).says("a → b → a");
    repo.ambit("start typo").refused(&["unknown-dependency"]);
    repo.ambit("start t").ok();
}

#[test]
fn a_dropped_task_keeps_its_changes_and_frees_nothing() {
    let repo = Sandbox::started();
    repo.write(".ambit/tasks/u.md", &blocked_by("t"));
    repo.write("in.txt", "half\n");
    repo.ambit("drop t --note ' '").refused(&["invalid-request"]);
    repo.ambit("drop t --note 'Not needed'").ok().says("left as they are: in.txt");
    assert_eq!((repo.state("t"), repo.read("in.txt")), ("dropped".into(), "half\n".into()));
    repo.ambit("start u").refused(&["blocked"]).says("dropped");
    repo.ambit("start t").refused(&["invalid-request"]).says("ambit reopen t");
}

#[test]
fn a_reopened_task_has_its_base_and_must_be_proven_again() {
    let repo = Sandbox::started();
    repo.write("in.txt", &numbered(&[(1, "mine"), (10, "in.txt")]));
    repo.ambit("close").ok();
    repo.sh("git add -A && git commit -qm work");
    repo.ambit("reopen t").ok();
    assert_eq!((repo.evidence(), &repo.status()["task"]["changed"]), (vec!["none".into()], &json!(1)));
    repo.write("in/more.txt", "review\n");
    repo.ambit("close").ok();
    let receipt = repo.receipt("t");
    assert_eq!(each(&receipt["changes"], "path"), ["in.txt", "in/more.txt"]);
    assert_eq!(receipt["changes"][0]["before"]["id"], repo.sh("git rev-parse HEAD~:in.txt"));
}

#[test]
fn a_fresh_clone_derives_states_and_resumes_from_the_handoff() {
    let repo = Sandbox::simple();
    repo.ambit("new Finished --file other.txt --run true --start").ok();
    repo.ambit("close").ok();
    repo.ambit("start t").ok();
    repo.sh("echo work >> in.txt; echo stray >> out.txt; ambit pause; git add -A; git commit -qm wip");
    repo.sh("git clone -q -c core.autocrlf=true . ../clone");
    let clone = repo.at("../clone");
    assert!(clone.read(&clone.records("t.handoff")[0]).contains("\r\n"));
    assert_eq!((clone.state("finished"), clone.state("t")), ("done".into(), "in-progress".into()));
    clone.ambit("start").ok().says("Resumed task t");
    assert_eq!((clone.strays(), &clone.status()["task"]["changed"]), (vec!["out.txt".into()], &json!(2)));
}

#[test]
fn an_edited_record_counts_for_nothing() {
    let repo = Sandbox::started();
    repo.write(".ambit/tasks/u.md", &blocked_by("t"));
    repo.ambit("close").ok();
    repo.replace(&repo.records("t.receipt")[0], "\"task\": \"t\"", "\"task\": \"u\"");
    assert_eq!(
        (repo.state("t"), repo.state("u"), repo.codes()),
        ("todo".into(), "blocked".into(), vec!["record-damaged".into()])
    );
}

#[test]
fn a_line_that_a_crash_cut_off_never_happened() {
    let repo = Sandbox::started();
    repo.ambit("verify").ok();
    repo.sh("truncate -s -10 .git/ambit/journal-000001.jsonl");
    assert_eq!(repo.evidence(), ["none"]);
    repo.ambit("close").ok();
    repo.ambit("log").ok().says("closed");
}

#[test]
fn a_long_journal_keeps_its_state_and_its_history() {
    let repo = Sandbox::simple();
    repo.start(&["in.txt"], &["manual", "run: true"]).ambit("verify").ok();
    for _ in 0..4 {
        repo.ambit(&format!("attest AC1 --note {}", "x".repeat(60_000))).ok();
    }
    assert!(repo.root.join(".git/ambit/journal-000002.jsonl").exists());
    assert_eq!(repo.evidence(), ["passed", "passed"]);
    assert_eq!(each(&repo.ambit("log t --json").ok().json()["events"], "kind").len(), 7);
}
