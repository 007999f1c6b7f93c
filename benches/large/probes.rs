//! Measures `ambit probe` beside other tools that put faults into a change.
//!
//! `PROBE_CHECKOUTS` lists repositories, as `PATH` lists folders. Each has its packages installed, and its last commit
//! is the change. A peer takes part if its variable names its program.

use crate::percentile;
use crate::support::{Output, Sandbox, items, task, text};
use ambit_core::basics::path::RepoPath;
use ambit_core::probe::{Standing, standing_of};
use serde_json::Value;
use std::env;
use std::path::Path;
use std::time::Instant;

const USUAL_ROUNDS: usize = 3;
/// teeth and cargo-mutants start afresh for each fault, so a sample says as much as all of them.
const SAMPLED_FAULTS: usize = 15;

struct Tool {
    name: &'static str,
    script: String,
    /// Counts the faults that it tried, from what it printed.
    faults: fn(&str) -> Option<usize>,
}

#[derive(Clone, Copy)]
struct Cost {
    faults: usize,
    seconds: f64,
    cpu_seconds: f64,
}

pub fn measure() {
    let Some(checkouts) = env::var_os("PROBE_CHECKOUTS") else {
        return println!("\nProbes are left out: they need PROBE_CHECKOUTS.");
    };
    let rounds = env::var("PROBE_ROUNDS").map_or(USUAL_ROUNDS, |rounds| rounds.parse().unwrap());
    for checkout in env::split_paths(&checkouts) {
        println!("\nProbes of {}", checkout.display());
        compare(&with_change(&checkout), rounds);
    }
}

fn compare(repo: &Sandbox, rounds: usize) {
    let config = repo.read(".ambit/config.yml");
    let runner = config.lines().find_map(|line| line.strip_prefix("  - kind: ")).expect("it has a runner");
    let changed = repo.sh("git diff HEAD --name-only --diff-filter=d");
    let code: Vec<&str> =
        changed.lines().filter(|path| standing_of(&RepoPath::known(path)) == Standing::Probed).collect();
    let suite = suite_command(runner);
    let ours = Tool { name: "ambit probe", script: "ambit probe --json --budget 3600".into(), faults: faults_of_ambit };
    // Both start warm: the copy is made, and the project has been built.
    repo.sh(&format!("ambit probe --budget 3600; {suite} || true"));
    let bare = Tool { name: "the suite alone", script: suite.to_owned(), faults: |_| Some(1) };
    let tools: Vec<Tool> = [ours, bare].into_iter().chain(peers(repo, runner, &code)).collect();

    // In turns, so that a slow moment of the machine falls on all.
    let mut costs: Vec<Vec<Cost>> = vec![vec![]; tools.len()];
    for _ in 0..rounds {
        for (tool, costs) in tools.iter().zip(&mut costs) {
            outdate_caches(repo, &code);
            costs.extend(cost_of(repo, tool));
        }
    }
    if costs[0].is_empty() {
        return;
    }
    let ours = median(&costs[0]);
    for (tool, costs) in tools.iter().zip(&costs).filter(|(_, costs)| !costs.is_empty()) {
        let Cost { faults, seconds, cpu_seconds } = median(costs);
        let each = |total: f64, faults: usize| total * 1000.0 / faults as f64;
        println!(
            "  {:16}{faults:4} faults in {seconds:6.1} s; each {:6.0} ms, {:5.2} × Ambit's; of CPU {:6.0} ms, {:5.2} ×",
            tool.name,
            each(seconds, faults),
            each(seconds, faults) / each(ours.seconds, ours.faults),
            each(cpu_seconds, faults),
            each(cpu_seconds, faults) / each(ours.cpu_seconds, ours.faults),
        );
    }
}

/// A copy of the checkout in which its last commit is the uncommitted work of a task.
fn with_change(checkout: &Path) -> Sandbox {
    // The package managers' caches are in the user's home.
    let repo = Sandbox::bare().with("HOME", &env::var("HOME").unwrap()).with("CI", "true");
    let repo = repo.with("GIT_CONFIG_GLOBAL", &repo.outside("home/.gitconfig").display().to_string());
    let repo = repo.with("PATH", &format!("{}/node_modules/.bin:{}", repo.root.display(), repo.sh("echo $PATH")));
    repo.sh(&format!(
        "cp -a '{}/.' .; git tag change; git checkout -qb before HEAD~; ambit init --unattended",
        checkout.display()
    ));
    repo.write(".ambit/tasks/t.md", &task(&["**"], &["run: true"]));
    repo.sh("git add .ambit; git commit -qm task; ambit start t; git diff --binary change~ change | git apply --index");
    repo
}

/// Each stops at the first failure, where it can.
fn suite_command(runner: &str) -> &'static str {
    match runner {
        "pytest" => "python -m pytest -qx",
        "vitest" => "vitest run --bail=1",
        "jest" => "jest --bail --coverage=false",
        "node" => "node --test",
        "go" => "go test -failfast ./...",
        _ => "cargo test",
    }
}

fn peers(repo: &Sandbox, runner: &str, code: &[&str]) -> Vec<Tool> {
    let teeth = format!("--base HEAD --json --timeout 30 --max-mutants {SAMPLED_FAULTS} '{}'", suite_command(runner));
    let stryker = format!("run --testRunner {runner} --reporters json --mutate '{}'", changed_ranges(repo, code));
    let mut peers = vec![];
    let mut add = |name, variable, args: &str, faults| {
        if let Ok(program) = env::var(variable) {
            peers.push(Tool { name, script: format!("{variable}='{program}'; '{program}' {args}"), faults });
        }
    };
    match runner {
        "pytest" => add("catchscore", "CATCHSCORE", "--json --pytest 'python -m pytest'", faults_of_catchscore),
        "cargo" | "nextest" => {
            repo.sh("git diff HEAD > ../change.diff");
            let select = "mutants --in-diff ../change.diff";
            let shards = format!("$(($(\"$CARGO_MUTANTS\" {select} --list | wc -l) / {SAMPLED_FAULTS} + 1))");
            let args = format!(
                "{select} --shard 0/{shards} --sharding round-robin --in-place --timeout 30 \
                --output .. >&2; cat ../mutants.out/outcomes.json"
            );
            add("cargo-mutants", "CARGO_MUTANTS", &args, faults_of_cargo_mutants);
        }
        _ => add("teeth", "TEETH", &teeth, |printed| Some(items(&json(printed)?["results"]).len())),
    }
    if matches!(runner, "jest" | "vitest") {
        add(
            "Stryker",
            "STRYKER",
            &format!("{stryker} >&2; cat reports/mutation/mutation.json; rm -r reports"),
            faults_of_stryker,
        );
    }
    peers
}

/// The changed lines, as Stryker takes them.
fn changed_ranges(repo: &Sandbox, code: &[&str]) -> String {
    let mut ranges = vec![];
    for path in code {
        for hunk in repo.sh(&format!("git diff -U0 HEAD -- '{path}'")).lines().filter(|line| line.starts_with("@@")) {
            let added = hunk.split(' ').nth(2).unwrap().trim_start_matches('+');
            let (first, length) = added.split_once(',').unwrap_or((added, "1"));
            let [first, length] = [first, length].map(|number| number.parse::<usize>().unwrap());
            if length > 0 {
                ranges.push(format!("{path}:{first}-{}", first + length - 1));
            }
        }
    }
    ranges.join(",")
}

/// Compilers keep what they made by its content, so a second round would find every fault built already.
fn outdate_caches(repo: &Sandbox, code: &[&str]) {
    for path in code {
        let comment = if path.ends_with(".py") { "#" } else { "//" };
        repo.write(path, &format!("{}{comment} {}\n", repo.read(path), jiff::Timestamp::now()));
    }
}

fn cost_of(repo: &Sandbox, tool: &Tool) -> Option<Cost> {
    let began = Instant::now();
    let output = Output::of(repo.command("sh").args(["-c", &format!("{}; times >&2", tool.script)]));
    let seconds = began.elapsed().as_secs_f64();
    let Some(faults @ 1..) = (tool.faults)(&output.stdout) else {
        println!("  {} tried no fault: {}", tool.name, ambit_core::basics::text::tail(&output.stderr));
        return None;
    };
    // The last line has the user's and the system's time of all that the shell has waited for, each as `1m2.5s`.
    let seconds_in = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        minutes.parse::<f64>().unwrap() * 60.0 + seconds.parse::<f64>().unwrap()
    };
    let cpu_seconds = output.stderr.lines().last()?.split(' ').map(seconds_in).sum();
    Some(Cost { faults, seconds, cpu_seconds })
}

fn median(costs: &[Cost]) -> Cost {
    Cost {
        faults: percentile(costs.iter().map(|cost| cost.faults as f64), 50) as usize,
        seconds: percentile(costs.iter().map(|cost| cost.seconds), 50),
        cpu_seconds: percentile(costs.iter().map(|cost| cost.cpu_seconds), 50),
    }
}

fn json(printed: &str) -> Option<Value> {
    serde_json::from_str(printed).ok()
}

/// Traps are not counted, though their time is.
fn faults_of_ambit(printed: &str) -> Option<usize> {
    Some(json(printed)?["faults_tried"].as_u64()? as usize)
}

/// No tool's count has the faults that it did not run because no test reaches them.
fn faults_of_catchscore(printed: &str) -> Option<usize> {
    let ways = &json(printed)?["how_tested"];
    Some((ways["in_memory"].as_u64()? + ways["fresh_process"].as_u64()?) as usize)
}

fn faults_of_cargo_mutants(printed: &str) -> Option<usize> {
    Some(json(printed)?["total_mutants"].as_u64()? as usize)
}

fn faults_of_stryker(printed: &str) -> Option<usize> {
    let report = json(printed)?;
    let faults = report["files"].as_object()?.values().flat_map(|file| items(&file["mutants"]));
    Some(faults.filter(|fault| !["NoCoverage", "Ignored"].contains(&text(&fault["status"]))).count())
}
