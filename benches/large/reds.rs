//! Times a task's reds under pytest, beside the bare run of its file of tests.

use crate::repository::add_source_files;
use crate::support::{Sandbox, task};
use crate::{millis, percentile};
use std::time::Instant;

const PROOFS: usize = 20;
const ROUNDS: usize = 5;
const TESTS: &str = "tests/test_steps.py";

pub fn measure() {
    let repo = Sandbox::bare();
    add_source_files(&repo, 1_000);
    repo.write("pytest.ini", "[pytest]\npythonpath = .\n");
    repo.write("steps.py", "");
    repo.sh("git init -q; ambit init --unattended; git add -A; git commit -qm first");
    let test = |n| format!("\n\ndef test_step_{n}():\n    assert step({n}) == {}\n", n * 2);
    let proofs: Vec<String> = (0..PROOFS).map(|n| format!("test: {TESTS}::test_step_{n}")).collect();
    let time = |script: &str| {
        let began = Instant::now();
        repo.sh(script);
        millis(began)
    };
    let begin = |name: String| {
        repo.sh("ambit pause || true; git checkout -q .; rm -rf tests");
        let proofs: Vec<&str> = proofs.iter().map(String::as_str).collect();
        repo.write(&format!(".ambit/tasks/{name}.md"), &task(&["steps.py"], &proofs));
        repo.sh(&format!("ambit start {name}"));
        repo.write(TESTS, &format!("from steps import step\n{}", (0..PROOFS).map(test).collect::<String>()));
    };
    let bare = format!("pytest -q {TESTS} || true");
    let mut turns = vec![];
    for round in 0..ROUNDS {
        begin(format!("first-{round}"));
        let unloaded = [time(&bare), time("ambit verify || true")];
        assert!(repo.evidence().iter().all(|evidence| evidence == "failed"));
        begin(format!("replay-{round}"));
        repo.write("steps.py", "def step(n):\n    return n * 2\n");
        let replayed = [time(&bare), time("ambit verify"), time("ambit verify")];
        assert_eq!(repo.status()["task"]["proven"], PROOFS);
        turns.push([unloaded[0], unloaded[1], replayed[0], replayed[1] - replayed[2]]);
    }
    let median = |which: usize| percentile(turns.iter().map(|turn| turn[which]), 50);
    println!("\n{PROOFS} proofs in one file, under pytest");
    for (what, bare, ours) in [("the first red, in a file that does not import", 0, 1), ("a replay of the reds", 2, 3)]
    {
        println!("  {what:46}{:9.2} ms  {:.2} × the bare run", median(ours), median(ours) / median(bare));
    }
}
