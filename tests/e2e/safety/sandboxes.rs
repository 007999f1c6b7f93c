//! An agent's sandbox keeps git's folder read-only, while the person works outside it.

use super::project;
use crate::support::task;

/// Defines `sandboxed`, which runs a command with git's folder read-only.
const SANDBOXED: &str = "sandboxed() { unshare --map-root-user --mount sh -ec 'mount --bind -o ro .git .git; exec unshare --map-user=$0 \"$@\"' \"$(id -u)\" \"$@\"; }";

#[test]
fn what_is_done_in_a_sandbox_and_outside_it_adds_up_with_unshare() {
    let repo = project("", &[("in.txt", "in\n"), ("out.txt", "out\n")], &["in.txt"]);
    repo.sh(&format!(
        "{SANDBOXED}; sandboxed sh -c '! touch .git/new'; sandboxed ambit start t; echo mine >> out.txt
         sandboxed ambit revert out.txt; sandboxed ambit request out.txt --note 'It has the total'"
    ));
    repo.ambit("status").says("It has the total");
    repo.sh("ambit revert --undo; grep -q mine out.txt; ambit allow out.txt");
    repo.sh(&format!("{SANDBOXED}; sandboxed ambit close"));
    assert_eq!(repo.state("t"), "done");
    repo.ambit("check").ok();
}

#[test]
fn a_person_acts_while_a_proof_runs_in_a_sandbox_with_unshare() {
    let repo = project("", &[("in.txt", "in\n")], &[]);
    let [begun, done] = ["begun", "done"].map(|name| repo.pipe(name).display().to_string());
    repo.write(".ambit/tasks/t.md", &task(&["in.txt"], &[&format!("run: echo > {begun}; cat {done}")]));
    repo.sh(&format!(
        "{SANDBOXED}; ambit start t; sandboxed ambit request a.txt --note First
         (cat {begun}; ambit reject a.txt --note No; ambit request b.txt --note Second; echo > {done}) &
         sandboxed ambit verify"
    ));
    assert!(!repo.ambit("status").says("Second").says("1 of 1").stdout.contains("First"));
}

#[test]
fn a_journal_that_was_moved_aside_does_not_come_back_with_unshare() {
    let repo = project("", &[], &["in.txt"]);
    repo.sh(&format!("{SANDBOXED}; ambit start t; sandboxed ambit request a.txt --note Stale; mv .git/ambit ../aside"));
    repo.ambit("start t").ok().says("Started task t");
    assert!(!repo.sh(&format!("{SANDBOXED}; sandboxed ambit status")).contains("Stale"));
}
