//! Under `approvals: review`, an agent works by itself inside the limits, and a person judges each result once.

use crate::fixture::{CONFIG, Repo, TASK, task};

const REVIEW: &str = "approvals: review\nlimits:\n  never: [db/**, in/secret.txt]\n  most_files: 3\n";
const NEXT: &str = ".ambit/tasks/next.md";
const OLD_TEST: &str = "def test_a():\n    assert f(1) == 2\n    assert f(2) == 3\n";

fn set_up() -> Repo {
    let mut repo = Repo::with(&[(CONFIG, REVIEW), ("in.txt", "1\n"), ("test_a.py", OLD_TEST)]);
    repo.person().approve("config").ok().says("never: db/**");
    repo.commit();
    repo
}

fn begun(files: &[&str], proofs: &[&str]) -> Repo {
    let mut repo = set_up();
    repo.write(TASK, &task(files, proofs));
    repo.agent().start("t").ok();
    repo
}

fn handed_in() -> Repo {
    let mut repo = begun(&["in.txt"], &["run: true"]);
    repo.write("in.txt", "2\n");
    repo.agent().close().ok().says("is implemented");
    repo
}

#[test]
fn nothing_starts_until_a_person_has_approved_the_config() {
    let mut repo = Repo::with(&[(CONFIG, REVIEW), (TASK, &task(&["in.txt"], &["run: true"]))]);
    repo.agent().start("t").refused(&["needs-person"]).says("ambit approve config");
    repo.agent().approve("config").refused(&["needs-person"]);
    assert_eq!(repo.inbox(), ["ambit approve config"]);
    repo.person().approve("config").ok();
    assert_eq!(repo.inbox(), [""; 0]);
    repo.agent().start("t").ok();

    repo.replace(CONFIG, "most_files: 3", "most_files: 30");
    repo.agent().approve("").refused(&["needs-person"]);
    assert_eq!(repo.inbox(), ["ambit approve config"]);
}

#[test]
fn a_task_past_the_limits_waits_for_a_person() {
    let past: [(&[&str], &str); 5] = [
        (&["db/a.sql"], "run: true"),
        (&["db"], "run: true"),
        (&["db/*.sql"], "run: true"),
        (&["a", "b", "c", "d"], "run: true"),
        (&["a"], "test: db/test_b.py::test_b"),
    ];
    for (files, proof) in past {
        let mut repo = set_up();
        repo.write(TASK, &task(files, &[proof]));
        repo.agent().start("t").refused(&["needs-person"]).says("Only a person can open");
        assert_eq!(repo.inbox(), ["ambit approve t"]);
        repo.person().approve("t").ok();
        repo.agent().start("t").ok();
    }
}

#[test]
fn a_request_inside_the_limits_is_granted_at_once_with_its_reason() {
    let mut repo = begun(&["in.txt"], &["run: true"]);
    repo.agent().request("a.txt", "It has the value").ok().says("may now change a.txt");
    repo.agent().request("db/a.sql", "Why not").ok().says("under `never`");
    repo.agent().request("b.txt", "One more").ok().says("may now change b.txt");
    repo.agent().request("c.txt", "And another").ok().says("most_files: 3");
    assert_eq!(repo.inbox(), ["ambit allow db/a.sql --task t", "ambit allow c.txt --task t"]);
    repo.log("t").ok().says("+ files: a.txt (It has the value)");

    for path in ["a.txt", "c.txt", "db/a.sql"] {
        repo.write(path, "new\n");
    }
    repo.check().reports(&["out-of-scope", "out-of-scope"]);
    repo.person().allow("c.txt").ok();
    repo.person().allow("db/a.sql").ok();
    repo.agent().close().ok();
    repo.check_pull_request().ok().says("added to task t: + files: a.txt (It has the value)");
}

#[test]
fn a_glob_counts_by_the_files_that_change_and_opens_nothing_under_never() {
    let mut repo = begun(&["**"], &["run: true"]);
    for path in ["in/a", "in/b", "in/c"] {
        repo.write(path, "new\n");
    }
    repo.check().ok();
    repo.write("in/secret.txt", "new\n");
    repo.check().reports(&["out-of-scope"]).says("under `never`");
    repo.remove("in/secret.txt");

    repo.write("in/d", "new\n");
    repo.agent().close().refused(&["out-of-scope"]).says("in/d").says("most_files: 3");
    repo.agent().request("in/d", "It is needed").ok().says("Only a person");
    repo.person().allow("in/d").ok();
    repo.check().ok();

    // The person allowed one file, and not the agent's glob along with it.
    repo.write("db/a.sql", "new\n");
    repo.check().reports(&["out-of-scope"]).says("under `never`");
}

#[test]
fn a_person_opens_what_is_under_never_only_by_naming_it() {
    let mut repo = set_up();
    repo.start_task("t", &["**", "db/a.sql"], &["run: true"]);
    for path in ["db/a.sql", "db/b.sql", "a", "b", "c", "d"] {
        repo.write(path, "new\n");
    }
    repo.check().reports(&["out-of-scope"]).says("db/b.sql");
    repo.person().allow("db/**").ok();
    repo.check().ok();
}

#[test]
fn an_agent_adds_to_its_contract_and_takes_nothing_from_it() {
    let mut repo = begun(&["in.txt", "a.txt"], &["run: true", "run: grep -q 2 in.txt"]);
    for (files, proofs) in [
        (&["in.txt", "a.txt"][..], &["run: true"][..]),
        (&["in.txt", "a.txt"], &["run: true", "run: grep -q 1 in.txt"]),
        (&["in.txt"], &["run: true", "run: grep -q 2 in.txt"]),
        (&["in.txt", "a.txt", "db/a.sql"], &["run: true", "run: grep -q 2 in.txt"]),
    ] {
        repo.write(TASK, &task(files, proofs));
        repo.agent().approve("").refused(&["needs-person"]);
        repo.agent().close().refused(&["contract-changed", "failed"]);
        assert_eq!(repo.inbox(), ["ambit approve t"]);
    }
    repo.write(TASK, &task(&["in.txt", "a.txt"], &["run: true", "run: grep -q 2 in.txt", "run: grep -q 3 in.txt"]));
    assert_eq!(repo.inbox(), [""; 0]);
    repo.write("in.txt", "2\n");
    repo.agent().close().refused(&["failed"]).says("AC3");
}

#[test]
fn one_act_accepts_all_that_was_left_to_judge() {
    let mut repo = begun(&["in.txt", "test_a.py"], &["run: true", "manual"]);
    repo.replace("test_a.py", "    assert f(2) == 3\n", "");
    repo.agent().accept("weakened-tests", "Mine").refused(&["needs-person"]);
    repo.agent().attest("AC2", "Mine").refused(&["needs-person"]);
    repo.agent().close().ok().says("1 criterion proven");
    assert_eq!((repo.state("t").as_str(), repo.focus()), ("implemented", None));
    assert_eq!(repo.inbox(), ["ambit close t"]);
    repo.status().ok();
    repo.check_pull_request().ok().says("To judge in task t").says("To check by hand in task t: AC2");
    repo.check_pull_request_requiring_approval().reports(&["needs-person"]);

    repo.agent().close_task("t").refused(&["needs-person"]);
    repo.script().close_task("t").refused(&["needs-person"]);
    repo.person().close_task("t").ok().says("2 criteria proven");
    assert_eq!((repo.state("t").as_str(), repo.inbox().len()), ("done", 0));
    assert_eq!(repo.receipt("t")["rulings"][0]["by"]["via"], "terminal");
    repo.check_pull_request_requiring_approval().ok().says("attested by Tester");
}

#[test]
fn the_next_task_builds_on_one_that_is_handed_in_and_they_are_accepted_in_any_order() {
    let mut repo = handed_in();
    repo.write(NEXT, &task(&["in.txt"], &["run: true"]).replacen("---\n", "---\nblocked_by: [t]\n", 1));
    assert_eq!(repo.ready(), ["next"]);
    repo.agent().start("next").ok();
    repo.write("in.txt", "3\n");
    repo.agent().close().ok();
    assert_eq!(repo.inbox(), ["ambit close t", "ambit close next"]);

    repo.person().close_task("next").ok();
    repo.check_pull_request().ok();
    repo.person().close_task("t").ok();
    repo.check_pull_request_requiring_approval().ok();
}

#[test]
fn a_rejected_task_comes_back_only_with_a_change() {
    let mut repo = handed_in();
    repo.agent().reject_task("t", "Mine").refused(&["needs-person"]);
    repo.person().reject_task("t", "Say three").ok();
    assert_eq!((repo.state("t").as_str(), repo.inbox().len()), ("in-progress", 0));
    repo.check_pull_request().reports(&["unproven", "out-of-scope"]);
    repo.write(NEXT, &task(&["in.txt"], &["run: true"]));
    repo.agent().start("next").ok();
    repo.append("in.txt", "more\n");
    repo.agent().close().ok();
    repo.agent().start("t").ok().says("Say three");
    repo.agent().close().refused(&["rejected"]);
    repo.write("in.txt", "3\n");
    repo.agent().close().ok();
    repo.person().close_task("t").ok();
}

#[test]
fn a_task_that_builds_on_a_rejected_one_leaves_the_inbox_until_that_is_back() {
    let mut repo = handed_in();
    repo.write(NEXT, &task(&["in.txt"], &["run: true"]).replacen("---\n", "---\nblocked_by: [t]\n", 1));
    repo.agent().start("next").ok();
    repo.append("in.txt", "more\n");
    repo.agent().close().ok();
    repo.person().reject_task("t", "Say three").ok();
    assert_eq!(repo.inbox().len(), 0);
    repo.person().reject_task("t", "No").refused(&["invalid-request"]).says("ambit drop t");
    repo.agent().start("t").ok();
    repo.write("in.txt", "3\nmore\n");
    repo.agent().close().ok();
    assert_eq!(repo.inbox().len(), 2);
}

#[test]
fn starting_an_implemented_task_again_takes_its_attempt_back() {
    let mut repo = handed_in();
    repo.agent().start("t").ok();
    assert_eq!((repo.state("t").as_str(), repo.inbox().len()), ("in-progress", 0));
}

#[test]
fn a_person_who_does_a_task_closes_it_in_one_step() {
    let mut repo = set_up();
    repo.start_task("t", &["db/a.sql"], &["run: true"]);
    repo.write("db/a.sql", "new\n");
    repo.person().close().ok();
    assert_eq!(repo.state("t"), "done");
}

#[test]
fn a_pull_request_cannot_bring_in_the_policy_that_lets_it_pass() {
    let mut repo = Repo::with(&[("in.txt", "1\n")]);
    repo.write(CONFIG, REVIEW);
    repo.person().approve("config").ok();
    repo.write(TASK, &task(&["in.txt"], &["run: true"]));
    repo.agent().start("t").ok();
    repo.write("in.txt", "2\n");
    repo.agent().close().ok();
    repo.check_pull_request().reports(&["needs-person"]);
}
