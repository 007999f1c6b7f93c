//! Colleagues, rebases, merges and linked work trees.

use crate::support::{Sandbox, each, numbered};

const AS_COLLEAGUE: &str = "git -c user.name=Other -c user.email=other@example.com commit -qam";

fn reviewed() -> Sandbox {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: review\nlimits:\n  never: [dir/**]\n");
    repo.person("approve config").ok();
    repo.sh("git add -A; git commit -qm review");
    repo
}

#[test]
fn a_colleagues_commit_is_listed_and_fails_only_on_demand() {
    let repo = Sandbox::simple();
    repo.sh("git switch -qc work; ambit start t; echo mine >> in.txt; ambit close; git add -A; git commit -qm mine");
    repo.sh(&format!("echo theirs >> out.txt; sed -i 1s/^/theirs/ in.txt; {AS_COLLEAGUE} theirs"));
    let clone = repo.fresh_clone();
    clone.ambit("check --base origin/main").ok().says("out.txt has a change that belongs to no task").says("by Other");
    clone.ambit("check --base origin/main --require-task").refused(&["no-active-task"; 2]);

    repo.sh("echo unproven >> out.txt; git commit -qam more");
    repo.ambit("check --base main").refused(&["out-of-scope"]);
}

#[test]
fn a_task_is_reopened_on_what_a_rebase_resolved_a_conflict_with() {
    for catch_up in ["rebase", "merge"] {
        let repo = Sandbox::simple();
        repo.sh("git switch -qc work; ambit start t");
        repo.write("in.txt", &numbered(&[(10, "mine")]));
        repo.sh("ambit close; git add -A; git commit -qm mine; git switch -q main");
        repo.write("in.txt", &numbered(&[(10, "theirs")]));
        repo.sh(&format!("{AS_COLLEAGUE} theirs; git switch -q work; ! git {catch_up} main"));
        repo.write("in.txt", &numbered(&[(10, "both")]));
        repo.sh(&format!("git add -A; git {catch_up} --continue"));
        repo.sh("ambit reopen t; echo fix >> in.txt; ambit close; git add -A; git commit -qm fix");
        repo.fresh_clone().ambit("check --base origin/main").ok();
    }
}

#[test]
fn a_task_that_was_handed_in_is_done_once_the_remotes_default_branch_has_it() {
    let origin = reviewed();
    let repo = origin.fresh_clone();
    repo.sh("git switch -qc work; ambit start t; echo mine >> in.txt; ambit close; git add -A; git commit -qm mine; git push -q origin work");
    assert_eq!(repo.state("t"), "implemented");
    origin.sh("git merge -q --squash work; git commit -qm squashed");
    repo.sh("git fetch -q");
    assert_eq!(repo.state("t"), "done");
    repo.ambit("list").ok().says("merged");
    repo.ambit("inbox").ok().says("Nothing awaits");
    repo.person("close t").refused(&["no-active-task"]).says("it was merged");
}

#[test]
fn the_inbox_has_every_work_tree_and_its_answers_work_from_any() {
    let repo = reviewed();
    repo.sh("git worktree add -qb side '../side tree'");
    let side = repo.at("../side tree");
    side.sh("ambit start t; echo mine >> in.txt; ambit close; git add -A; git commit -qm mine; git worktree add -qb copy ../copy");
    side.sh("ambit new Next --file out.txt --run true --start; ambit request dir/deep.txt --note Needed");
    let inbox = repo.ambit("inbox --json").ok().json();
    assert_eq!(each(&inbox["items"], "task"), ["t", "next"]);

    repo.in_terminal(each(&inbox["items"], "command")[1]).ok().says("Task next may now change dir/deep.txt");
    repo.person_answering("close t", "y\n").ok().says("Closed task t");
    for tree in [&repo, &side, &repo.at("../copy")] {
        tree.ambit("inbox").ok().says("Nothing awaits");
    }
}
