//! Measures a runner's `build` in a pnpm workspace with many installed packages.

use crate::repository::write_packages;
use crate::support::{Sandbox, task};
use crate::{RUNS, command, percentile};
use serde_json::json;

const MEMBERS: usize = 22;
/// The members are in chains of this length, in which each depends on the one before it.
const CHAIN: usize = 6;
const FILES_IN_A_MEMBER: usize = 20;
/// Its build is about as quick as a real one can be, so that Ambit's share is as large as it gets.
const BUILD: &str = "node -e \"require('fs').cpSync('src', 'dist', { recursive: true })\"";

/// The step's cost is that of `ambit verify`, less that of the same in a twin whose config has no `build`.
pub fn measure() {
    println!("\nA build of {MEMBERS} packages, of which a change affects {CHAIN}");
    let repo = generate("true");
    let twin = generate("sed -i '/^ *build:/d' .ambit/config.yml");
    let verify = |repo: &Sandbox| command(repo, "ambit", &["verify"]);
    let filters: Vec<String> = (0..CHAIN).map(|n| format!("--filter=p{n}")).collect();
    let own_build: Vec<&str> = filters.iter().map(String::as_str).chain(["run", "build"]).collect();
    verify(&repo);
    let turn = |n: usize| {
        for edited in [&repo, &twin] {
            edited.write("packages/p0/src/f0.js", &format!("// Edit {n}\n"));
        }
        let after_change = verify(&repo) - verify(&twin);
        [after_change, verify(&repo) - verify(&twin), command(&twin, "pnpm", &own_build)]
    };
    let turns: Vec<[f64; 3]> = (0..RUNS).map(turn).collect();
    let [changed, unchanged, own] = [0, 1, 2].map(|which| percentile(turns.iter().map(|turn| turn[which]), 50));
    println!("  {:46}{own:9.2} ms", "pnpm's own build of those");
    println!("  {:46}{changed:9.2} ms  {:.2} × that", "the step, after a change", changed / own);
    println!("  {:46}{unchanged:9.2} ms", "the step, with nothing changed");
}

fn generate(edit_config: &str) -> Sandbox {
    let repo = Sandbox::bare().with("npm_config_update_notifier", "false");
    for n in 0..MEMBERS {
        let mut manifest = json!({ "name": format!("p{n}"), "main": "dist/f0.js", "scripts": { "build": BUILD } });
        if n % CHAIN > 0 {
            manifest["dependencies"][format!("p{}", n - 1)] = "workspace:*".into();
        }
        repo.write(&format!("packages/p{n}/package.json"), &manifest.to_string());
        for file in 0..FILES_IN_A_MEMBER {
            repo.write(&format!("packages/p{n}/src/f{file}.js"), "exports.n = 1;\n");
        }
    }
    repo.write("package.json", r#"{"private": true, "scripts": {"test": "node --test"}}"#);
    repo.write("pnpm-workspace.yaml", "packages: [packages/*]\n");
    repo.write(".gitignore", "node_modules\ndist\n");
    repo.write(".ambit/tasks/t.md", &task(&["packages/**"], &["run: true"]));
    repo.sh("git init -q; pnpm install --offline");
    write_packages(&repo);
    repo.sh(&format!("ambit init --unattended; {edit_config}; git add -A; git commit -qm all; ambit start t"));
    repo
}
