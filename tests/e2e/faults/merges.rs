//! The ledger under git: branches that meet, and commands that take uncommitted files.

use crate::support::{Editor, Sandbox, task};

#[test]
fn branches_meet_with_no_conflict_and_every_clone_agrees() {
    for meet in ["git merge -q --no-edit two", "git rebase -q two", "git merge -q --squash two; git commit -qm both"] {
        let repo = Sandbox::simple();
        for (name, file) in [("a", "out.txt"), ("b", "other.txt"), ("torn", "dir")] {
            repo.write(&format!(".ambit/tasks/{name}.md"), &task(&[file], &["run: true"]));
        }
        repo.sh("git add -A; git commit -qm tasks; git clone -q . ../two");
        let work = "ambit start t; echo same >> in.txt; ambit close";
        repo.sh(&format!("{work}; ambit start a; echo a >> out.txt; ambit close; ambit drop torn --note No; git add -A; git commit -qm one"));
        let other = repo.at("../two");
        other.sh(&format!("{work}; ambit start b; echo b >> other.txt; ambit close; ambit start torn; ambit close; git add -A; git commit -qm two"));

        repo.sh(&format!("git fetch -q ../two main:two; {meet}"));
        other.sh("git pull -q --no-rebase --no-edit '../my repo' main");
        for clone in [&repo, &other, &repo.fresh_clone()] {
            assert_eq!(["t", "a", "b", "torn"].map(|it| clone.state(it)), ["done"; 4], "{meet}");
            assert_eq!((clone.codes(), clone.records("t.receipt").len()), (vec![], 2), "{meet}");
        }
        repo.sh("ambit reopen t; git add -A; git commit -qm again");
        assert_eq!(repo.fresh_clone().state("t"), "in-progress");
    }
}

#[test]
fn a_record_that_git_takes_is_noticed_and_can_be_restored() {
    let repo = Sandbox::started();
    repo.sh("ambit close; ambit new U --file other.txt --run true --start; cp -R .ambit ../whole");
    let mut editor = Editor::open(&repo);

    repo.sh("git stash -uq");
    repo.ambit("status").says("lost 4 records").says("git stash pop");
    repo.sh("git stash pop");
    assert_eq!((repo.state("t"), repo.codes()), ("done".into(), vec!["unproven".into()]));

    repo.sh("git clean -fdq");
    assert_eq!(repo.state("t"), "todo");
    repo.ambit("close").refused(&["contract-changed", "record-lost"]);
    editor.expect(".ambit/config.yml", &["record-lost"]);
    assert_eq!(editor.fix(".ambit/config.yml", 1, "Restore the lost")["ok"], true);
    repo.sh("diff -r .ambit ../whole; ambit close");

    repo.replace(&repo.records("u.receipt")[0], "other.txt", "out.txt");
    repo.ambit("status").says("record-damaged").says("ambit restore");
    repo.ambit("restore").ok();
    assert_eq!(repo.state("u"), "done");
}

#[test]
fn a_set_up_that_was_never_committed_comes_back_whole() {
    let repo = Sandbox::bare();
    repo.write("a.py", "");
    repo.sh("git init -q; git add -A; git commit -qm first; ambit init");
    repo.person("new T --file a.py --run true --start").ok();
    repo.sh("ambit close; cp -R .ambit ../whole; git clean -fdq");
    repo.ambit("list").exits(2).says("ambit restore");
    repo.sh("ambit restore; diff -r .ambit ../whole; rm .ambit/ledger/t.receipt.*");
    repo.ambit("restore --forget").refused(&["needs-person"]);
    repo.person("restore --forget").ok();
    assert_eq!((repo.state("t"), repo.codes()), ("todo".into(), vec![]));
}

#[test]
fn a_record_on_another_branch_is_not_lost() {
    let repo = Sandbox::started();
    repo.sh("ambit close; git switch -qc work; git add -A; git commit -qm work; git switch -q main");
    assert_eq!(repo.codes(), [""; 0]);
}
