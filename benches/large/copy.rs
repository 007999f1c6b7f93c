//! Measures the scratch copy of a project with many installed packages.

use crate::repository::{PACKAGE_FILES, source_file, write_packages};
use crate::support::{Sandbox, task};
use crate::{RUNS, command, millis, percentile};
use ambit_core::authored::config::Config;
use ambit_core::project::Project;
use ambit_engine::{Cancel, Repo, ScratchCopy, WorkTree};
use std::env;
use std::time::Instant;

/// With this argument, the benchmark only updates the copy of the repository that it is in.
pub const UPDATE: &str = "update-copy";

const SOURCE_FILES: usize = 10_000;

/// The command is a whole review by a reviewer that answers at once, so it also looks at the work tree and records.
pub fn measure() {
    println!("\nA scratch copy of {SOURCE_FILES} files, and {PACKAGE_FILES} in node_modules");
    let repo = generate();
    let review = || command(&repo, "ambit", &["run", "review"]);
    let update = || -> f64 {
        let program = env::current_exe().unwrap();
        repo.sh(&format!("'{}' {UPDATE}", program.display())).parse().unwrap()
    };
    let cold = review();
    let turn = |n: usize| {
        repo.write(&source_file(0), &format!("// Edit {n}\n"));
        let with_packages = ["--git-dir=../everything.git", "--work-tree=.", "status"];
        [command(&repo, "git", &["status"]), command(&repo, "git", &with_packages), update(), review()]
    };
    let turns: Vec<[f64; 4]> = (0..RUNS).map(turn).collect();
    let [git, git_with_packages, updated, warm] =
        [0, 1, 2, 3].map(|which| percentile(turns.iter().map(|turn| turn[which]), 50));
    let plain_copy = command(&repo, "cp", &["-a", ".", "../plain"]);
    println!("  {:46}{git:9.2} ms", "git status");
    println!("  {:46}{git_with_packages:9.2} ms", "git status, were the packages tracked");
    for (what, took) in [("an update of a warm copy", updated), ("a review in a warm copy", warm)] {
        println!("  {what:46}{took:9.2} ms  {:.1} × and {:.1} × those", took / git, took / git_with_packages);
    }
    println!("  {:46}{plain_copy:9.2} ms", "cp -a");
    println!("  {:46}{cold:9.2} ms  {:.2} × that", "the first review", cold / plain_copy);
}

/// No command does just this, so the engine is called directly. It prints how many milliseconds that took.
pub fn update_alone() {
    let repo = Repo::discover(&env::current_dir().unwrap()).unwrap();
    let mut tree = WorkTree::scan(&repo, &Project::default()).unwrap();
    let began = Instant::now();
    ScratchCopy::for_commands(&tree, &Config::default()).unwrap().reset(&mut tree, &Cancel::default()).unwrap();
    println!("{}", millis(began));
}

fn generate() -> Sandbox {
    let repo = Sandbox::bare();
    for n in 0..SOURCE_FILES {
        repo.write(&source_file(n), &format!("pub const VALUE: usize = {n};\n"));
    }
    write_packages(&repo);
    let reviewer = serde_json::json!({ "quality": { "run": "echo '{\"findings\": []}'" } });
    repo.write(".ambit/config.yml", &format!("approvals: anyone\nagents: {reviewer}\n"));
    repo.write(".ambit/tasks/t.md", &task(&["src/**"], &["run: true"]));
    repo.write(".gitignore", "node_modules\n");
    // Git and Ambit both read again a file that is as new as their record of it.
    repo.sh("git config --global gc.auto 0; sync; sleep 4; git init -q; git add -A; git commit -qm all; ambit start t
        git init -q --bare ../everything.git; export GIT_DIR=../everything.git GIT_WORK_TREE=.; git add -Af; git commit -qm all");
    repo
}
