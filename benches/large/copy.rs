//! Measures the scratch copy of a project with many installed packages.

use crate::repository::source_file;
use crate::support::{Sandbox, task};
use crate::{RUNS, command, percentile};

const SOURCE_FILES: usize = 10_000;
const PACKAGE_FILES: usize = 50_000;
const FILES_IN_A_FOLDER: usize = 8;

/// The command is a whole review by a reviewer that answers at once, so it also looks at the work tree and records.
pub fn measure() {
    println!("\nA scratch copy of {SOURCE_FILES} files, and {PACKAGE_FILES} in node_modules");
    let repo = generate();
    let review = || command(&repo, "ambit", &["run", "review"]);
    let cold = review();
    let turn = |n: usize| {
        repo.write(&source_file(0), &format!("// Edit {n}\n"));
        let with_packages = ["--git-dir=../everything.git", "--work-tree=.", "status"];
        [command(&repo, "git", &["status"]), command(&repo, "git", &with_packages), review()]
    };
    let turns: Vec<[f64; 3]> = (0..RUNS).map(turn).collect();
    let [git, git_with_packages, warm] = [0, 1, 2].map(|which| percentile(turns.iter().map(|turn| turn[which]), 50));
    let plain_copy = command(&repo, "cp", &["-a", ".", "../plain"]);
    println!("  {:46}{git:9.2} ms", "git status");
    println!("  {:46}{git_with_packages:9.2} ms", "git status, were the packages tracked");
    println!(
        "  {:46}{warm:9.2} ms  {:.1} × and {:.1} × those",
        "a review in a warm copy",
        warm / git,
        warm / git_with_packages
    );
    println!("  {:46}{plain_copy:9.2} ms", "cp -a");
    println!("  {:46}{cold:9.2} ms  {:.2} × that", "the first review", cold / plain_copy);
}

fn generate() -> Sandbox {
    let repo = Sandbox::bare();
    for n in 0..SOURCE_FILES {
        repo.write(&source_file(n), &format!("pub const VALUE: usize = {n};\n"));
    }
    for n in 0..PACKAGE_FILES {
        let folder = n / FILES_IN_A_FOLDER;
        repo.write(&format!("node_modules/package{}/part{folder}/file{n}.js", folder / 6), "export default 1;\n");
    }
    let reviewer = serde_json::json!({ "quality": { "run": "echo '{\"findings\": []}'" } });
    repo.write(".ambit/config.yml", &format!("approvals: anyone\nagents: {reviewer}\n"));
    repo.write(".ambit/tasks/t.md", &task(&["src/**"], &["run: true"]));
    repo.write(".gitignore", "node_modules\n");
    // Git and Ambit both read again a file that is as new as their record of it.
    repo.sh("git config --global gc.auto 0; sync; sleep 4; git init -q; git add -A; git commit -qm all; ambit start t
        git init -q --bare ../everything.git; export GIT_DIR=../everything.git GIT_WORK_TREE=.; git add -Af; git commit -qm all");
    repo
}
