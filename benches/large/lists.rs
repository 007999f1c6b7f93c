//! Times the requests that read other tools' lists, beside `git status` and each tool's own listing.

use crate::repository::{add_source_files, backlog};
use crate::support::{Editor, Sandbox};
use crate::{RUNS, command, hook, millis, percentile};
use serde_json::json;
use std::time::Instant;

const SOURCE_FILES: usize = 10_000;
const ITEMS_IN_A_LIST: usize = 50;

/// A repository with lists, of which one has `open` as the mark of an item that is not done.
struct Scene<'a> {
    repo: Sandbox,
    list: String,
    open: &'a str,
    ticked: &'a str,
    /// The tool's own command for its list, if that is installed.
    peer: Option<(String, &'a [&'a str])>,
}

pub fn measure() {
    for lists in [2, 200] {
        println!("\nOpenSpec, {lists} lists of {ITEMS_IN_A_LIST} items");
        let peer = std::env::var("OPENSPEC").ok().map(|program| (program, &["list"][..]));
        let list = format!("openspec/changes/change-{}/tasks.md", lists - 1);
        Scene { repo: changes(lists), list, open: "[ ] 1.7 ", ticked: "[x] 1.7 ", peer }.measure();
    }
    let Ok(program) = std::env::var("BACKLOG") else { return };
    for tasks in [20, 1_000] {
        println!("\nBacklog.md, {tasks} tasks");
        let repo = backlog(&program, tasks);
        let list = repo.sh(&format!("ls backlog/tasks/task-{tasks}\\ *"));
        let peer = Some((program.clone(), &["task", "list", "--plain"][..]));
        Scene { repo, list, open: "status: To Do", ticked: "status: Done", peer }.measure();
    }
}

/// Nine in ten of the changes are finished.
fn changes(lists: usize) -> Sandbox {
    let repo = Sandbox::bare().with("OPENSPEC_TELEMETRY", "0").with("DO_NOT_TRACK", "1");
    for n in 0..lists {
        let mark = if n < lists * 9 / 10 { 'x' } else { ' ' };
        let item =
            |at| format!("- [{mark}] 1.{at} Handle the requests of part {at} in `src/part{at}.rs`\n  - A detail\n");
        let items: String = (1..=ITEMS_IN_A_LIST).map(item).collect();
        repo.write(&format!("openspec/changes/change-{n}/tasks.md"), &format!("## 1. Core\n\n{items}"));
    }
    repo.sh("git init -q");
    repo
}

impl Scene<'_> {
    fn measure(&self) {
        let repo = &self.repo;
        add_source_files(repo, SOURCE_FILES);
        repo.sh("ambit init --unattended; git add -A; git -c gc.auto=0 commit -qm set-up; git gc -q; sync; sleep 4; git status");
        let median = |program: &str, args: &[&str]| percentile((0..RUNS).map(|_| command(repo, program, args)), 50);
        let git = median("git", &["status"]);
        let row = |what: &str, millis: f64| println!("  {what:36}{millis:9.2} ms  {:7.3} × git status", millis / git);
        row("git status", git);
        let listing = median("ambit", &["list"]);
        row("ambit list", listing);
        if let Some((program, args)) = &self.peer {
            let theirs = median(program, args);
            println!("  {:36}{theirs:9.2} ms  {:7.1} × ambit list", "the tool's own list", theirs / listing);
        }
        for request in ["next", "status", "brief"] {
            row(&format!("ambit {request}"), median("ambit", &[request]));
        }
        let input = json!({ "file_path": self.list, "old_string": self.open, "new_string": self.ticked });
        let tick = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": repo.root, "tool_name": "Edit",
            "tool_input": input });
        row(
            "hook that denies a tick",
            percentile((0..RUNS).map(|_| hook(repo, "ambit", &["hook", "claude"], &tick, true)), 50),
        );
        row("a typed tick → diagnostic, p95", self.typed_tick());

        let next = repo.ambit("next --json").ok().json();
        let new =
            ["new", "--source", next["task"]["item"].as_str().unwrap(), "--file", "a", "--run", "true", "--id", "t"];
        let draft = |_| {
            repo.sh("rm -f .ambit/tasks/t.md");
            command(repo, "ambit", &new)
        };
        row("ambit new --source", percentile((0..RUNS).map(draft), 50));
    }

    fn typed_tick(&self) -> f64 {
        let text = self.repo.read(&self.list);
        let mut editor = Editor::open(&self.repo);
        editor.open_file(&self.list);
        editor.settle();
        let tick = |_| {
            let began = Instant::now();
            editor.retype(&self.list, &text.replacen(self.open, self.ticked, 1));
            editor.expect(&self.list, &["unproven-claim"]);
            let took = millis(began);
            editor.retype(&self.list, &text);
            editor.expect(&self.list, &[]);
            took
        };
        percentile((0..100).map(tick), 95)
    }
}
