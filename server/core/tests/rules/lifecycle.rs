//! The focus, dependencies between tasks, and the states that follow from the records.

use crate::fixture::{Repo, task};

fn add_task_blocked_by(repo: &mut Repo, name: &str, dependencies: &str) {
    let text = task(&["other.txt"], &["run: true"]).replace("files:", &format!("blocked_by: [{dependencies}]\nfiles:"));
    repo.write(&format!(".ambit/tasks/{name}.md"), &text);
}

#[test]
fn a_paused_task_keeps_its_change_and_a_further_edit_says_how_to_resume_it() {
    let mut repo = Repo::started();
    repo.write("in.txt", "half way\n");
    repo.agent().pause("").ok();
    repo.status().ok();
    repo.append("in.txt", "and on\n");
    repo.status().reports(&["no-active-task"]).says("`ambit start t` resumes").omits("--changed");
    repo.write("out.txt", "something else\n");
    repo.status().reports(&["no-active-task", "no-active-task"]).says("--changed");
}

#[test]
fn there_is_one_focus() {
    let mut repo = Repo::started();
    repo.write(".ambit/tasks/u.md", &task(&["other.txt"], &["run: true"]));
    repo.agent().start("u").refused(&["focus-taken"]);
    repo.agent().close_task("u").refused(&["no-active-task"]);

    repo.agent().pause("Half way").ok();
    assert_eq!(repo.state("t"), "in-progress");
    assert_eq!(repo.focus(), None);
    repo.agent().verify("").refused(&["no-active-task"]).says("ambit start t");
    repo.agent().start("u").ok();
    repo.log("t").ok().says("Half way");
}

#[test]
fn closing_a_task_frees_those_blocked_on_it() {
    let mut repo = Repo::simple();
    add_task_blocked_by(&mut repo, "u", "t");
    assert_eq!(repo.state("u"), "blocked");
    repo.agent().start("u").refused(&["blocked"]).says(".ambit/tasks/u.md:2");

    repo.agent().start("").ok().says("Started task t");
    repo.agent().close().ok().says("Now ready: u");
    assert_eq!(repo.ready(), ["u"]);

    repo.agent().reopen("t").ok();
    assert_eq!(repo.state("t"), "in-progress");
    assert_eq!(repo.state("u"), "blocked");
}

#[test]
fn a_cycle_and_an_unknown_dependency_are_reported_where_they_are_written() {
    let mut repo = Repo::simple();
    for (name, dependencies) in [("a", "b"), ("b", "t, a"), ("after", "a"), ("self", "self"), ("typo", "aftre")] {
        add_task_blocked_by(&mut repo, name, dependencies);
    }
    let status =
        repo.status().reports(&["unknown-dependency", "dependency-cycle", "dependency-cycle", "dependency-cycle"]);
    assert_eq!(status.places("unknown-dependency"), [".ambit/tasks/typo.md:2"]);
    assert_eq!(status.places("dependency-cycle"), ["a", "b", "self"].map(|name| format!(".ambit/tasks/{name}.md:2")));
    status.says("Did you mean `after`?");

    repo.agent().start("a").refused(&["dependency-cycle"]).says("a → b → a");
    repo.agent().start("typo").refused(&["unknown-dependency"]);
    repo.agent().start("t").ok();
}

#[test]
fn a_dropped_task_frees_nothing() {
    let mut repo = Repo::started();
    add_task_blocked_by(&mut repo, "u", "t");
    repo.write("in.txt", "half\n");
    repo.agent().drop_task(" ").refused(&["invalid-request"]);
    repo.agent().drop_task("Not needed").ok().says("left as they are: in.txt");
    assert_eq!(repo.state("t"), "dropped");
    repo.agent().start("u").refused(&["blocked"]).says("dropped");
    repo.agent().start("t").refused(&["invalid-request"]).says("ambit reopen t");
}

#[test]
fn an_edited_record_counts_for_nothing() {
    let mut repo = Repo::started();
    add_task_blocked_by(&mut repo, "u", "t");
    repo.agent().close().ok();
    repo.replace(&repo.find(".ambit/ledger/t.receipt"), "\"task\": \"t\"", "\"task\": \"u\"");
    assert_eq!(repo.state("t"), "todo");
    assert_eq!(repo.state("u"), "blocked");
    repo.status().reports(&["record-damaged"]);
}
