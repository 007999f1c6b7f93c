//! Times every command, hook event, MCP tool and editor request that runs no test, in each scene, and prints one table.

use crate::repository::{INSIDE, SPEC, TASK};
use crate::scene::{self, Load, Scene, USUAL, new_test, write_findings};
use crate::support::{Editor, McpClient, Sandbox};
use crate::{command, millis, percentile};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Instant;

const ROUNDS: usize = 3;
/// The target is this many times `git status`, and so many milliseconds more.
const TIMES_GIT: f64 = 3.0;
const ALLOWANCE: f64 = 20.0;
const GIT_STATUS: &str = "git status";
const USUAL_SCENE: &str = "usual";

/// The samples of each request in one scene.
#[derive(Default)]
struct Timings(BTreeMap<String, Vec<f64>>);

impl Timings {
    fn time<T>(&mut self, what: &str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let answer = work();
        self.0.entry(what.to_owned()).or_default().push(millis(began));
        answer
    }

    /// `typed` is split at its spaces. A command may find problems, but it must run.
    fn ambit(&mut self, repo: &Sandbox, typed: &str) {
        let output = self.time(&format!("ambit {typed}"), || repo.command("ambit").args(typed.split(' ')).output());
        let output = output.unwrap();
        let is_report = ["check", "doctor", "review", "reconcile"].contains(&typed);
        assert!(output.status.success() || (is_report && output.status.code() == Some(1)), "{typed}: {output:?}");
    }

    fn git_status(&mut self, repo: &Sandbox) {
        self.time(GIT_STATUS, || command(repo, "git", &["status"]));
    }

    fn median(&self, what: &str) -> f64 {
        percentile(self.0[what].iter().copied(), 50)
    }
}

/// `names` picks the scenes whose names hold one of them. With none, it is all.
pub fn measure(names: &[String]) {
    let generated = [
        ("small", Load { files: 100, tasks: 20, changed: 3, requirements: 5, ..USUAL }),
        (USUAL_SCENE, USUAL),
        ("large", Load { files: 100_000, tasks: 10_000, tests_in_a_file: 1_000, ..USUAL }),
        ("10 × tasks", Load { tasks: USUAL.tasks * 10, ..USUAL }),
        ("10 × changed files", Load { changed: USUAL.changed * 10, ..USUAL }),
        ("10 × tests in a file", Load { tests_in_a_file: USUAL.tests_in_a_file * 10, ..USUAL }),
        ("10 × strays", Load { strays: USUAL.strays * 10, ..USUAL }),
        ("10 × proofs", Load { proofs: USUAL.proofs * 10, ..USUAL }),
        ("10 × commits", Load { commits: USUAL.commits * 10, ..USUAL }),
        ("10 × rules", Load { rules: USUAL.rules * 10, ..USUAL }),
        ("10 × requirements", Load { requirements: USUAL.requirements * 10, ..USUAL }),
        ("10 × findings", Load { findings: USUAL.findings * 10, ..USUAL }),
        ("10 × features", Load { features: USUAL.features * 10, ..USUAL }),
        ("10 × work trees", Load { work_trees: USUAL.work_trees * 10, ..USUAL }),
    ];
    let is_wanted = |scene: &str| names.is_empty() || names.iter().any(|name| scene.contains(name));
    let mut scenes = BTreeMap::new();
    for (name, load) in generated.into_iter().filter(|(name, _)| is_wanted(name)) {
        scenes.insert(name.to_owned(), time_all(&scene::generated(load)));
    }
    let checkouts = std::env::var("CHECKOUTS").unwrap_or_default();
    for checkout in checkouts.split(':').filter(|checkout| !checkout.is_empty() && is_wanted(checkout)) {
        let name = checkout.trim_end_matches('/').rsplit('/').next().unwrap();
        scenes.insert(name.to_owned(), time_all(&scene::of_checkout(checkout, Load { tasks: 200, ..USUAL })));
    }
    print_table(&scenes);
}

fn print_table(scenes: &BTreeMap<String, Timings>) {
    let mut rows = vec![];
    for (scene, timings) in scenes {
        let git = timings.median(GIT_STATUS);
        for what in timings.0.keys() {
            let took = timings.median(what);
            let growth = match scenes.get(USUAL_SCENE) {
                Some(usual) if scene.contains('×') => format!("{:.1}", took / usual.median(what)),
                _ => String::new(),
            };
            let cells = format!("{scene:22}{what:48}{took:9.1}{:9.2}{growth:>9}", took / git);
            rows.push((took / (TIMES_GIT * git + ALLOWANCE), cells));
        }
    }
    rows.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    println!("\n{:>6}  {:22}{:48}{:>9}{:>9}{:>9}", "gap", "scene", "request", "ms", "× git", "× usual");
    for (gap, cells) in &rows {
        println!("{gap:6.2}  {cells}");
    }
    println!("{} of {} are over the target.", rows.iter().filter(|(gap, _)| *gap > 1.0).count(), rows.len());
}

fn time_all(scene: &Scene) -> Timings {
    let repo = &scene.repo;
    // Git and Ambit both read again a file that is as new as their record of it.
    repo.sh("sync; sleep 4; git status; ambit status; sleep 3; ambit status");
    let mut timings = Timings::default();
    for round in 0..ROUNDS {
        timings.git_status(repo);
        queries(repo, &mut timings);
        timings.git_status(repo);
        hooks(scene, round, &mut timings);
    }
    editor_requests(scene, &mut timings);
    mcp_tools(repo, &mut timings);
    for round in 0..ROUNDS {
        timings.git_status(repo);
        decisions(repo, round, &mut timings);
    }
    closing(scene, &mut timings);
    for round in 0..ROUNDS {
        timings.git_status(repo);
        planning(repo, round, &mut timings);
    }
    timings
}

fn queries(repo: &Sandbox, timings: &mut Timings) {
    let of_focus = ["status", "brief", "check", "review", "doctor", "kb test", "learn"];
    let of_all_tasks = ["list", "next", "inbox", "log", "log task-1", "trace", "trace task-1", "report"];
    for typed in of_focus.into_iter().chain(of_all_tasks) {
        timings.ambit(repo, typed);
    }
}

fn hooks(Scene { repo, changed, .. }: &Scene, round: usize, timings: &mut Timings) {
    let mut send = |what: &str, event: &str, tool: &str, input: Value| {
        let payload = json!({ "hook_event_name": event, "session_id": "s", "cwd": repo.root, "tool_name": tool,
            "tool_input": input });
        timings.time(&format!("hook {what}"), || repo.hook("claude", payload));
    };
    let shell = || json!({ "command": "make" });
    send("at the start", "SessionStart", "", Value::Null);
    send("before an edit", "PreToolUse", "Write", json!({ "file_path": repo.root.join(INSIDE), "content": "new\n" }));
    send("before a shell command", "PreToolUse", "Bash", shell());
    send("after a shell command", "PostToolUse", "Bash", shell());
    let edited = changed.last().unwrap();
    repo.write(edited, &(repo.read(edited) + &new_test(edited, &format!("test_round_{round}"))));
    send("after one that edits a file of tests", "PostToolUse", "Bash", shell());
    send("at a stop", "Stop", "", Value::Null);
    repo.sh("rm .git/ambit/cache/*/answers");
    send("after one that edits all those files", "PostToolUse", "Bash", shell());
}

fn editor_requests(Scene { repo, changed, .. }: &Scene, timings: &mut Timings) {
    let mut editor = timings.time("editor: start, to the first diagnostics", || {
        let mut editor = Editor::open(repo);
        editor.expect("strays/stray0.py", &["out-of-scope"]);
        editor
    });
    let tests = changed[0].as_str();
    for path in [TASK, SPEC, tests] {
        editor.open_file(path);
    }
    editor.run("ambit.log", json!({}));
    let last_line = |path: &str| repo.read(path).lines().count() as u32 - 1;
    for _ in 0..ROUNDS {
        for (kind, path) in [("a task", TASK), ("a spec", SPEC), ("tests", tests)] {
            let at = json!({ "line": last_line(path), "character": 12 });
            let params = json!({ "textDocument": { "uri": editor.uri(path) }, "position": at,
                "range": { "start": at, "end": at }, "context": { "diagnostics": [], "includeDeclaration": false, "triggerKind": 1 } });
            for method in
                ["codeLens", "codeAction", "hover", "completion", "definition", "references", "documentSymbol"]
            {
                let what = format!("editor: {method} in {kind}");
                timings.time(&what, || editor.request(&format!("textDocument/{method}"), params.clone()));
            }
            // The answer to a request comes only once the keystroke before it has been judged.
            let end = (last_line(path) + 1, 0);
            for (to, typed) in [(end, " "), ((end.0, 1), "")] {
                timings.time(&format!("editor: a keystroke in {kind}"), || {
                    editor.edit(path, end, to, typed);
                    editor.request("ambit/standing", json!({}))
                });
            }
        }
        let about = json!({ "uri": editor.uri(tests) });
        for method in ["ambit/tasks", "ambit/inbox", "ambit/standing", "ambit/timeline", "ambit/base"] {
            timings.time(&format!("editor: {method}"), || editor.request(method, about.clone()));
        }
        for (name, argument) in [("log", json!({})), ("pause", json!({})), ("start", json!({ "task": "focus" }))] {
            timings.time(&format!("editor: ambit.{name}"), || editor.run(&format!("ambit.{name}"), argument));
        }
        editor.heard.clear();
    }
}

fn mcp_tools(repo: &Sandbox, timings: &mut Timings) {
    let mut client = McpClient::connect(repo);
    for round in 0..ROUNDS {
        let request = json!({ "paths": [format!("wanted/by-mcp-{round}")], "note": "It is needed." });
        let new = json!({ "title": format!("By MCP {round}"), "files": ["work/a.rs"], "runs": ["true"] });
        let plain = ["status", "next", "brief", "pause"].map(|tool| (tool, json!({})));
        let others = [("start", json!({ "task": "focus" })), ("request", request), ("new", new)];
        for (tool, arguments) in plain.into_iter().chain(others) {
            timings.time(&format!("mcp: {tool}"), || client.call(tool, arguments, "")).unwrap();
        }
    }
    client.disconnect();
}

fn decisions(repo: &Sandbox, round: usize, timings: &mut Timings) {
    timings.ambit(repo, "pause");
    timings.ambit(repo, "start focus");
    for typed in ["new TASK --file work/a.rs --run true", "approve TASK", "drop TASK --note unwanted"] {
        timings
            .time(&format!("ambit {typed}"), || repo.ambit(&typed.replace("TASK", &format!("another-{round}"))))
            .ok();
    }
    for typed in ["request wanted --note needed", "reject wanted --note no", "revert strays", "revert --undo"] {
        timings.ambit(repo, typed);
    }
    timings.ambit(repo, "attest AC1 --note seen");
    repo.write(&format!("work/violation{round}.py"), "old_call_0(1)\n");
    timings.ambit(repo, "accept own/rule-0 --note fine");
    for name in ["allow", "disown"] {
        let path = format!("more/{name}{round}.txt");
        repo.write(&path, "text\n");
        timings.time(&format!("ambit {name} FILE"), || repo.ambit(&format!("{name} {path}"))).ok();
    }
}

/// What is done between tasks. The requirement's tasks have `true` for their proofs.
fn planning(repo: &Sandbox, round: usize, timings: &mut Timings) {
    let feature = format!("planned-{round}");
    let mut step = |what: &str, typed: &str| {
        timings.time(&format!("ambit {what}"), || repo.ambit(&typed.replace("NAME", &feature))).ok();
    };
    step("feature new", "feature new NAME --tier small --intent wanted --objective works");
    step("close FEATURE, to explore", "close NAME");
    repo.ambit(&format!("new Step --feature {feature} --file features/{feature}.txt --run true")).ok();
    step("close FEATURE, to approve its plan", "close NAME");
    step("brief FEATURE", "brief NAME");
    step("report FEATURE", "report NAME");
    step("audit --since main", "audit --since main");
    repo.write(SPEC, &repo.read(SPEC).replacen("kind 1 are", "kind 1 are all", 1));
    timings.ambit(repo, "reconcile");
    timings.ambit(repo, "reconcile FR-0001 --note enough");
    repo.sh("git add -A; git commit -qm plan");
}

/// The only proof is `true`, and there is no runner, so these times are Ambit's own.
fn closing(Scene { repo, task_to_close, .. }: &Scene, timings: &mut Timings) {
    repo.write(TASK, task_to_close);
    write_findings(repo, "", 0);
    repo.sh("rm -r strays more/allow* work/violation*; echo 'pub fn mended() {}' > work/a.rs; ambit approve focus; ambit run review");
    for round in 0..ROUNDS {
        if round > 0 {
            timings.ambit(repo, "reopen focus");
        }
        timings.git_status(repo);
        timings.ambit(repo, "verify");
        timings.ambit(repo, "close");
    }
    repo.sh("rm -r more; git add -A; git commit -qm change; sleep 3; git status; ambit status");
    for _ in 0..ROUNDS {
        timings.git_status(repo);
        timings.ambit(repo, "check --base main");
    }
}
