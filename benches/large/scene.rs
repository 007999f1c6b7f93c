//! A repository half way through a task, with some of each thing that can grow.

use crate::repository::{TASK, add_source_files, add_tasks};
use crate::support::{Sandbox, task};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::role::FileRole;
use ambit_core::lang::syntax::Grammar;
use serde_json::json;
use std::cmp::Reverse;

#[derive(Clone, Copy)]
pub struct Load {
    pub files: usize,
    pub tasks: usize,
    /// The largest files of tests are the ones that change.
    pub changed: usize,
    /// How many tests a generated file has, each of five lines.
    pub tests_in_a_file: usize,
    pub strays: usize,
    pub proofs: usize,
    pub commits: usize,
    /// These are on top of the starter rules.
    pub rules: usize,
    pub requirements: usize,
    pub findings: usize,
    /// Each has a plan of one task that a person has approved.
    pub features: usize,
    pub work_trees: usize,
}

pub const USUAL: Load = Load {
    files: 10_000,
    tasks: 1_000,
    changed: 25,
    tests_in_a_file: 100,
    strays: 5,
    proofs: 5,
    commits: 10,
    rules: 10,
    requirements: 100,
    findings: 5,
    features: 5,
    work_trees: 1,
};

pub struct Scene {
    pub repo: Sandbox,
    /// The changed files of tests, largest first.
    pub changed: Vec<String>,
    /// The task's file with no proof that needs a runner.
    pub task_to_close: String,
}

pub fn generated(load: Load) -> Scene {
    let repo = Sandbox::bare();
    repo.sh("git init -q");
    add_source_files(&repo, load.files);
    let test = |n| {
        format!(
            "def test_step_{n}():\n    result = step({n}, [{n}, \"kind {n}\"])\n    assert result.total == {n}\n\n\n"
        )
    };
    let tests: String = (0..load.tests_in_a_file).map(test).collect();
    for n in 0..load.changed {
        repo.write(&format!("tests/test_part{n}.py"), &format!("from part{n} import step\n\n\n{tests}"));
    }
    repo.sh("git add -A; git commit -qm first");
    set(repo, load)
}

/// None of the repository's own commands is run.
pub fn of_checkout(checkout: &str, load: Load) -> Scene {
    let repo = Sandbox::bare();
    repo.sh(&format!("git clone -q --shared '{checkout}' .; git checkout -qB main"));
    set(repo, load)
}

pub fn new_test(path: &str, name: &str) -> String {
    match RepoPath::known(path).extension() {
        Some("py") => format!("\n\ndef {name}():\n    assert step(1) == 2\n"),
        Some("rs") => format!("\n#[test]\nfn {name}() {{\n    assert_eq!(step(1), 2);\n}}\n"),
        Some("go") => format!("\nfunc Test_{name}(t *testing.T) {{\n\tassert.Equal(t, step(1), 2)\n}}\n"),
        _ => format!("\ntest(\"{name}\", () => {{\n  expect(step(1)).toBe(2)\n}})\n"),
    }
}

fn set(repo: Sandbox, load: Load) -> Scene {
    let changed = largest_test_files(&repo, load.changed);
    let reviewer = json!({ "quality": { "run": format!("cat '{}'", repo.outside("findings.json").display()) } });
    repo.write(".ambit/config.yml", &format!("approvals: anyone\nagents: {reviewer}\n"));
    write_findings(&repo, &changed[0], 0);
    repo.sh("git config gc.auto 0; git add -A; git commit -qm config");
    add_tasks(&repo, load.tasks, load.requirements);
    for n in 0..load.rules {
        repo.write(&format!(".ambit/kb/own/rule-{n}.md"), &rule(n));
    }
    for n in 0..load.features {
        repo.sh(&format!(
            "ambit feature new 'Feature {n}' --tier small --intent 'It is wanted.' --objective 'It works.'; \
             ambit close feature-{n}; ambit new Step --feature feature-{n} --file 'features/{n}.txt' --run true; \
             ambit close feature-{n}"
        ));
    }
    repo.sh("ambit kb starters; ambit approve kb; git add -A; git commit -qm tasks; git repack -qd");
    for n in 1..load.work_trees {
        repo.sh(&format!("git worktree add -q ../linked-{n}"));
    }

    let files: Vec<&str> = changed.iter().map(String::as_str).chain(["work/**"]).collect();
    let tests = (0..load.proofs).map(|n| format!("test: {}::test_new_{n}", changed[0]));
    let proofs: Vec<String> = std::iter::once("manual".to_owned()).chain(tests).collect();
    repo.write(TASK, &task(&files, &proofs.iter().map(String::as_str).collect::<Vec<_>>()));
    repo.sh("git switch -qc change; ambit start focus");
    for n in 0..load.commits {
        repo.sh(&format!("echo '// {n}' >> work/a.rs; git commit -qm work work/a.rs"));
    }
    for (path, new_tests) in changed.iter().zip([load.proofs].into_iter().chain(std::iter::repeat(1))) {
        let added: String = (0..new_tests).map(|n| new_test(path, &format!("test_new_{n}"))).collect();
        repo.write(path, &(repo.read(path) + &added));
    }
    write_findings(&repo, "work/a.rs", load.findings);
    repo.ambit("run review");
    for n in 0..load.strays {
        repo.write(&format!("strays/stray{n}.py"), "VALUE = 1\n");
    }
    let task_to_close = task(&files, &["run: true"]);
    Scene { repo, changed, task_to_close }
}

fn largest_test_files(repo: &Sandbox, count: usize) -> Vec<String> {
    let listing = repo.sh("git -c core.quotePath=off ls-files");
    let is_of_tests = |path: &RepoPath| FileRole::of(path) == FileRole::Tests && Grammar::of(path).is_some();
    let mut files: Vec<&str> = listing.lines().filter(|path| is_of_tests(&RepoPath::known(path))).collect();
    files.sort_by_cached_key(|path| Reverse(repo.root.join(path).metadata().unwrap().len()));
    files.into_iter().take(count).map(str::to_owned).collect()
}

/// Says what the reviewer answers from now on.
pub fn write_findings(repo: &Sandbox, path: &str, count: usize) {
    let finding = |n: usize| {
        json!({ "path": path, "line": 2 + n % 10, "severity": "warning", "category": "naming", "confidence": "high",
            "message": format!("The name `value{n}` says too little.") })
    };
    let answer = json!({ "findings": (0..count).map(finding).collect::<Vec<_>>() });
    std::fs::write(repo.outside("findings.json"), answer.to_string()).unwrap();
}

fn rule(n: usize) -> String {
    let pattern = format!("language: [python, typescript]\nrule:\n  pattern: old_call_{n}($A)");
    format!(
        "---\nseverity: warning\n---\n# The old call {n} is used\n\nIt is slow.\n\n## Fix\n\nUse the new one.\n\n\
         ## Pattern\n\n```yaml\n{pattern}\n```\n\n## Must match\n\n```\nold_call_{n}(1);\n```\n\n\
         ## Must not match\n\n```\nnew_call(1);\n```\n"
    )
}
