//! Measures the release binary from outside, beside `git status` in the same run. `benches/run`
//! starts it. An argument such as `100000x1000` is a size to measure: files, then tasks. The argument `copy`
//! measures the scratch copy, `builds` a runner's build, `probes` a probe beside its peers, and `reds` a task's reds.
//! `lists` measures other tools' lists, beside those tools.
//! `wide` measures every request, in the scenes that the arguments after it name.

mod builds;
mod copy;
mod lists;
mod probes;
mod reds;
mod repository;
mod scene;
#[path = "../../tests/e2e/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;
mod wide;

use repository::{INSIDE, OPEN, OUTSIDE, PARTLY_OPEN, TASK, source_file};
use serde_json::{Value, json};
use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};
use support::{Editor, Sandbox};

const EVERYTHING: &[&str] = &["builds", "probes", "copy", "reds", "lists", "100000x1000", "100000x10000", "wide"];
const RUNS: usize = 15;
const EVENTS: usize = 300;
const IDLE: Duration = Duration::from_secs(5);

fn main() {
    if std::env::args().any(|arg| arg == copy::UPDATE) {
        return copy::update_alone();
    }
    let mut args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if args.is_empty() {
        args = EVERYTHING.iter().map(|arg| arg.to_string()).collect();
    }
    for (at, arg) in args.iter().enumerate() {
        match arg.as_str() {
            "builds" => builds::measure(),
            "probes" => probes::measure(),
            "copy" => copy::measure(),
            "lists" => lists::measure(),
            "reds" => reds::measure(),
            "wide" => return wide::measure(&args[at + 1..]),
            size => measure_size(size),
        }
    }
}

fn measure_size(size: &str) {
    let (files, tasks) = size.split_once('x').expect("a size is FILESxTASKS");
    let (files, tasks) = (files.parse().unwrap(), tasks.parse().unwrap());
    println!("\n{files} files, {tasks} tasks");
    measure(&repository::generate(files, tasks), files, tasks);
}

fn measure(repo: &Sandbox, files: usize, tasks: usize) {
    repo.write(&source_file(0), "stray\n");
    // Git and Ambit both read again a file that is as new as their record of it.
    repo.sh("sync; sleep 4; git status");
    assert_eq!(repo.strays(), [source_file(0)]);

    // In turns, so that a slow moment of the machine falls on both.
    let turns: Vec<[f64; 2]> =
        (0..RUNS).map(|_| [command(repo, "git", &["status"]), command(repo, "ambit", &["status"])]).collect();
    let [git, status] = [0, 1].map(|which| percentile(turns.iter().map(|turn| turn[which]), 50));
    let row = |what: &str, millis: f64| println!("  {what:46}{millis:9.2} ms  {:7.3} × git status", millis / git);
    row("git status", git);
    row("ambit status", status);

    let guard = std::env::var("TDD_GUARD").ok();
    let edit = |path: &str| {
        let input = json!({ "file_path": repo.root.join(path), "content": "new\n" });
        json!({ "hook_event_name": "PreToolUse", "session_id": "s", "transcript_path": "", "cwd": repo.root,
            "tool_name": "Write", "tool_input": input })
    };
    let turn = |_| {
        let ours = |path, is_denied| hook(repo, "ambit", &["hook", "claude"], &edit(path), is_denied);
        let theirs = guard.as_ref().map_or(f64::NAN, |program| hook(repo, program, &[], &edit("notes.md"), false));
        [ours(INSIDE, false), ours(&source_file(1), true), theirs]
    };
    let turns: Vec<[f64; 3]> = (0..RUNS * 3).map(turn).collect();
    let [passed, denied, theirs] = [0, 1, 2].map(|which| percentile(turns.iter().map(|turn| turn[which]), 50));
    row("hook before an edit, no objection", passed);
    row("hook before an edit, denied", denied);
    let (what, ratios) = ("tdd-guard on an ignored file", [theirs / passed, theirs / denied]);
    println!("  {what:46}{theirs:9.2} ms  {:.0} × and {:.0} × those", ratios[0], ratios[1]);

    let start = |_| {
        let began = Instant::now();
        let mut editor = Editor::open(repo);
        editor.expect(&source_file(0), &["out-of-scope"]);
        millis(began)
    };
    row("server start → first diagnostics", percentile((0..RUNS).map(start), 50));

    let mut editor = Editor::open(repo);
    editor.open_file(TASK);
    let id = editor.server.id();
    let process = |file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}")).expect("Linux has /proc");
    let memory = |what: &str| {
        let peak = process("status")
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
        println!("  {what:46}{:9.1} MB", peak.unwrap() * 1024.0 / 1e6);
    };
    for (what, path, typed, code) in [
        ("keystroke → diagnostic, p95", OUTSIDE, "x", "out-of-scope"),
        ("the same with a scope of one symbol, p95", PARTLY_OPEN, "x", "out-of-scope"),
        ("the same for a breach of a rule, p95", OPEN, "todo!();", "rule"),
    ] {
        editor.open_file(path);
        // The first keystroke parses the whole file.
        for n in 0..2 {
            keystroke(&mut editor, path, (typed, code), n);
        }
        row(what, percentile((0..EVENTS).map(|n| keystroke(&mut editor, path, (typed, code), n)), 95));
        memory("server memory so far, peak");
    }
    row(
        "write on disk → diagnostic, p95",
        percentile((1..=EVENTS).map(|n| write(repo, &mut editor, n * (files - 1) / EVENTS)), 95),
    );

    let ticks = || process("stat").split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum::<u64>();
    let before = ticks();
    std::thread::sleep(IDLE);
    println!("  {:46}{:9} clock ticks in {IDLE:?}", "server CPU when idle", ticks() - before);
    editor.settle();
    memory("the same after an editor command");
    drop(editor);

    let after_edit = |_| {
        let path = ".ambit/tasks/task-1.md";
        repo.write(path, &repo.read(path).replacen("Some words", "Some words, and more words", 1));
        command(repo, "ambit", &["list"])
    };
    let afresh = percentile((0..RUNS).map(after_edit), 50);
    let list = percentile((0..RUNS).map(|_| command(repo, "ambit", &["list"])), 50);
    row("ambit list", list);
    row("ambit list, the first after a task changed", afresh);
    if let Some(program) = std::env::var("BACKLOG").ok().filter(|_| tasks <= 1_000) {
        let other = repository::backlog(&program, tasks);
        assert!(other.sh(&format!("'{program}' task list --plain")).lines().count() >= tasks);
        let theirs = percentile((0..RUNS).map(|_| command(&other, &program, &["task", "list", "--plain"])), 50);
        println!(
            "  {:46}{theirs:9.2} ms  {:.1} × ambit list, {:.1} × its first",
            "backlog task list --plain",
            theirs / list,
            theirs / afresh
        );
    }
}

/// Types something in the middle of the file, or takes it out again, and waits for the verdict.
fn keystroke(editor: &mut Editor, path: &str, (typed, code): (&str, &str), n: usize) -> f64 {
    let (line, began) = (2502 + (n as u32 / 2 % 50) * 5, Instant::now());
    if n.is_multiple_of(2) {
        editor.edit(path, (line, 4), (line, 4), typed);
        editor.expect(path, &[code]);
    } else {
        editor.edit(path, (line, 4), (line, 4 + typed.len() as u32), "");
        editor.expect(path, &[]);
    }
    millis(began)
}

fn write(repo: &Sandbox, editor: &mut Editor, n: usize) -> f64 {
    let (path, began) = (source_file(n), Instant::now());
    let original = repo.read(&path);
    repo.write(&path, "stray\n");
    editor.expect(&path, &["out-of-scope"]);
    let took = millis(began);
    repo.write(&path, &original);
    editor.expect(&path, &[]);
    took
}

fn command(repo: &Sandbox, program: &str, args: &[&str]) -> f64 {
    let began = Instant::now();
    assert!(repo.command(program).args(args).stdout(Stdio::null()).status().unwrap().success());
    millis(began)
}

fn hook(repo: &Sandbox, program: &str, args: &[&str], payload: &Value, is_denied: bool) -> f64 {
    let mut command = repo.command(program);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (payload, began) = (payload.to_string(), Instant::now());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let took = millis(began);
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stdout).contains("deny"), is_denied);
    took
}

fn millis(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

fn percentile(samples: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100) - 1]
}
