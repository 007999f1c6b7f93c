//! A cache is never the truth: whether it is there, gone, damaged or out of date, each answer is the same.

use super::seeded::seeded;
use crate::support::{Editor, Sandbox, task};
use fastrand::Rng;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const QUESTIONS: &[&str] = &["status --json", "list --json", "log --json", "trace --json", "check --json"];
const MOVES_OF_HEAD: &[&str] = &[
    "echo more >> dir/deep.txt; git commit -qm stray dir",
    "echo more >> .ambit/gate.sh; git add .ambit/gate.sh; git commit -qm guest .ambit/gate.sh",
    "git merge -q --no-edit side",
    "git commit -q --amend --only -m reworded",
    "git reflog expire --expire=now --all",
];
const TASKS: usize = 6;
const TESTS: &str =
    "def test_a():\n    assert one() == 1\n    assert two() == 2\n\ndef test_b():\n    assert three() == 3\n";
const SPEC: &str = "# Spec\n\n- **FR-001**: There is a first\n- **FR-002**: There is a second\n";

type Caches = BTreeMap<PathBuf, Vec<u8>>;

/// Some tasks are done, one is dropped, one has not begun, and `t` is in focus with a weakened test, a violation
/// and a person's word that holds for its changes as they are.
fn busy_repository() -> Sandbox {
    let repo = Sandbox::simple();
    repo.write("spec.md", SPEC);
    repo.write("in/test_it.py", TESTS);
    repo.sh("git add -A; git commit -qm more; ambit kb starters");
    for n in 0..TASKS {
        let requirement = format!("---\nrequirements: [spec.md#FR-00{}]\n", 1 + n % 2);
        repo.write(&task_file(n), &task(&["in.txt"], &["run: true"]).replacen("---\n", &requirement, 1));
    }
    for n in 2..TASKS {
        repo.sh(&format!("ambit start task-{n}; echo {n} >> in.txt; ambit close"));
    }
    repo.sh("ambit drop task-1 --note unwanted; git add -A; git commit -qm tasks");
    repo.sh("git switch -qc side; echo side >> other.txt; git commit -qam side; git switch -q main");
    repo.write(".ambit/tasks/t.md", &task(&["in.txt", "in/"], &["keeps: in/test_it.py::test_b", "manual"]));
    repo.sh("ambit start t; echo more >> in.txt; git commit -qm work in.txt");
    repo.write("in/test_it.py", &TESTS.replace("    assert two() == 2\n", "    two()  # noqa\n"));
    repo.ambit("attest AC2 --note seen").ok();
    repo
}

fn task_file(n: usize) -> String {
    format!(".ambit/tasks/task-{n}.md")
}

/// Most of these edits keep the file's size, and all of them put its time back.
fn edit(repo: &Sandbox, random: &mut Rng) {
    let n = random.usize(..TASKS);
    let record = random.choice(repo.records("task-")).unwrap();
    let swap = |path: &str, one: &str, other: &str| {
        let Ok(text) = fs::read_to_string(repo.root.join(path)) else { return };
        let modified = repo.root.join(path).metadata().unwrap().modified().unwrap();
        let (old, new) = if text.contains(one) { (one, other) } else { (other, one) };
        repo.write(path, &text.replacen(old, new, 1));
        fs::File::open(repo.root.join(path)).unwrap().set_modified(modified).unwrap();
    };
    match random.usize(..13) {
        0 => swap(&task_file(n), "A task", "B task"),
        1 => swap(&task_file(n), "in.txt", "on.txt"),
        2 => swap(&record, "Tester", "Taster"),
        3 => drop(repo.sh(&format!("rm -f '{}'", random.choice([record, task_file(n)]).unwrap()))),
        4 => drop(repo.sh(&format!("mv '{record}' .ambit/ledger/task-{n}.moved.{}.json", random.u32(..)))),
        5 => swap("spec.md", "a first", "a third"),
        6 => swap("in/test_it.py", "assert three() == 3", "print(three() == 3)"),
        7 => swap("in/test_it.py", "def test_b", "def test_c"),
        8 => drop(repo.sh("git update-index --assume-unchanged out.txt; echo more >> out.txt")),
        9..12 => drop(repo.sh(&format!("set +e; {}; true", random.choice(MOVES_OF_HEAD).unwrap()))),
        _ => {
            drop(repo.sh(
                "git update-index --no-assume-unchanged out.txt; git checkout -q .ambit/tasks/task-* .ambit/ledger",
            ))
        }
    }
}

fn answers(repo: &Sandbox, caches: &Caches) -> Vec<String> {
    let ask = |question: &&str| {
        put(repo, caches);
        repo.ambit(question).stdout
    };
    QUESTIONS.iter().map(ask).collect()
}

fn caches(repo: &Sandbox) -> Caches {
    let files = repo.sh("find .git/ambit/cache -type f 2>/dev/null || true");
    files.lines().map(|file| (repo.root.join(file), fs::read(repo.root.join(file)).unwrap())).collect()
}

fn put(repo: &Sandbox, caches: &Caches) {
    repo.sh("rm -f .git/ambit/cache/*/*");
    for (file, bytes) in caches {
        fs::write(file, bytes).unwrap();
    }
}

/// No cache has a file until that is too old to change again unnoticed, so this asks until one has a new task's title.
fn filled_caches(repo: &Sandbox, round: usize) -> Caches {
    let title = format!("Marker of round {round}");
    repo.write(".ambit/tasks/marker.md", &task(&["in.txt"], &["run: true"]).replace("A task", &title));
    while !caches(repo).values().any(|bytes| String::from_utf8_lossy(bytes).contains(&title)) {
        repo.status();
    }
    // That command may have looked at git's index a moment before it and the marker became old enough.
    repo.status();
    caches(repo)
}

fn damaged(caches: &Caches, random: &mut Rng) -> Caches {
    let mut damaged = caches.clone();
    // One that an earlier round cut down to nothing stays so until it is needed.
    for bytes in damaged.values_mut().filter(|bytes| !bytes.is_empty()) {
        let at = random.usize(..bytes.len());
        match random.usize(..3) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1,
            _ => *bytes = random.choice(caches.values()).unwrap().iter().rev().copied().collect(),
        }
    }
    damaged
}

#[test]
fn no_answer_depends_on_a_cache() {
    let (mut random, rounds) = seeded(2, 40);
    let repo = busy_repository();
    assert!(["weakened-tests", "rule"].iter().all(|code| repo.codes().iter().any(|found| found == code)));
    let mut earlier = filled_caches(&repo, 0);
    assert_eq!(earlier.len(), 7, "{:?}", earlier.keys());
    for round in 1..=rounds {
        (0..4).for_each(|_| edit(&repo, &mut random));
        let current = filled_caches(&repo, round);
        let expected = answers(&repo, &Caches::new());
        let damaged = damaged(&current, &mut random);
        for (state, caches) in [("current", &current), ("out of date", &earlier), ("damaged", &damaged)] {
            assert_eq!(answers(&repo, caches), expected, "round {round}, with caches that are {state}");
        }
        earlier = current;
    }
}

/// A request looks at the finished tasks once, which must hide nothing that its own runs or a later request meet.
#[test]
fn an_edit_in_place_to_a_finished_task_is_seen_after_a_run_and_by_the_next_request() {
    let repo = Sandbox::simple();
    repo.write(".ambit/tasks/first.md", &task(&["other.txt"], &["run: true"]));
    repo.sh("ambit start first; ambit close; git add -A; git commit -qm first");
    let receipt = repo.records("first.receipt").remove(0);
    let damage = format!("echo damaged >> {receipt}");
    let dependent = task(&["in.txt"], &[&format!("run: {damage}")]).replacen("---\n", "---\nblocked_by: [first]\n", 1);
    repo.write(".ambit/tasks/t.md", &dependent);
    repo.ambit("start t").ok();

    filled_caches(&repo, 0);
    repo.ambit("close").refused(&["blocked"]);

    repo.sh(&format!("git restore {receipt}"));
    filled_caches(&repo, 1);
    let mut editor = Editor::open(&repo);
    editor.run("ambit.pause", json!({}));
    repo.sh(&damage);
    assert_eq!(editor.run("ambit.start", json!({ "task": "t" }))["problems"][0]["code"], "blocked");
}
