//! A slip gets a problem with its file, line and cause, and takes nothing else down.

use crate::fixture::{CONFIG, Repo, TASK, task};

#[test]
fn a_half_typed_task_takes_nothing_else_down() {
    let mut repo = Repo::started();
    let approved = repo.read(TASK);
    let unchanged = repo.read("out.txt");
    repo.write(".ambit/tasks/half.md", "---\nfiles: [a,\n");
    repo.write(TASK, "---\nfiles:\n  - in.txt\n - out.txt\n---\n");
    repo.write("out.txt", "stray\n");
    let check = repo.check().reports(&["out-of-scope", "invalid-file", "invalid-file", "contract-changed"]);
    assert_eq!(check.places("out-of-scope"), ["out.txt:1"]);
    assert_eq!(repo.state("half"), "todo");
    repo.agent().verify("").ok();
    repo.agent().close().refused(&["out-of-scope", "invalid-file", "contract-changed"]).says(".ambit/tasks/t.md:4");

    repo.write(TASK, &approved);
    repo.write("out.txt", &unchanged);
    repo.agent().close().ok();
    repo.agent().start("half").refused(&["invalid-file"]).says("half.md:1").says("never closes");
}

#[track_caller]
fn check_config_is_refused(config: &str, place: &str, cause: &str) {
    let mut repo = Repo::simple();
    repo.write(CONFIG, config);
    repo.person().start("t").refused(&["invalid-file"]).says(place).says(cause);
    repo.status().reports(&["invalid-file"]).says(cause);
}

#[test]
fn a_broken_config_names_its_line() {
    check_config_is_refused("runners:\n  - kind: pytset\n", "config.yml:2", "Did you mean `pytest`?");
    check_config_is_refused("gates:\n  lint:\n    timeout: 5\n", "config.yml:2", "has no command");
    check_config_is_refused("version: 2\n", "config.yml:1", "Upgrade Ambit");
    check_config_is_refused("free: [a\nrunners:\n", "config.yml:", "not valid YAML");
    check_config_is_refused("runners:\n  - kind: cargo\n    dir: ../x\n", "config.yml:3", "leaves the repository");
    check_config_is_refused("timeout: soon\n", "config.yml:1", "not a number of seconds");
}

#[test]
fn an_unknown_key_in_the_config_gets_the_nearest_one() {
    let repo = Repo::with(&[(CONFIG, "aprovals: anyone\n")]);
    repo.status().reports(&["unknown-key"]).says("Did you mean `approvals`?");
}

#[test]
fn a_path_in_a_task_cannot_leave_the_repository() {
    let mut repo = Repo::started();
    repo.write(".ambit/tasks/u.md", &task(&["../x"], &["test: ../t.py::test_a"]));
    let status = repo.status().reports(&["unproven", "invalid-file", "invalid-file"]);
    assert_eq!(status.lines("invalid-file"), [3, 10]);
}

#[test]
fn unknown_names_get_the_nearest_one() {
    let mut repo = Repo::simple();
    repo.start_task("parse-config", &["a"], &["run: true"]);
    repo.log("pars-config").refused(&["invalid-request"]).says("Did you mean `parse-config`?");
    repo.agent().verify("AC7").refused(&["invalid-request"]).says("It has AC1");
}
