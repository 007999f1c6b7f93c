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
    repo.person("close").ok();
    repo.sh("cp -R .ambit ../whole; git clean -fdq");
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

#[test]
fn a_record_that_was_committed_and_then_discarded_is_not_lost() {
    for discard in ["git revert --no-edit HEAD", "git reset -q --hard HEAD~", "git switch -q main; git branch -D work"]
    {
        let repo = Sandbox::started();
        repo.sh(&format!("ambit close; git switch -qc work; git add -A; git commit -qm work; {discard}"));
        assert_eq!((repo.state("t"), repo.codes()), ("todo".into(), vec![]), "{discard}");
        repo.sh("git tag base; ambit start t; echo again >> in.txt; ambit close; git add -A; git commit -qm again");
        repo.fresh_clone().ambit("check --base base").ok();
    }
}

#[test]
fn a_close_brings_back_the_approvals_that_it_rests_on() {
    let repo = Sandbox::started();
    repo.sh(
        "echo work >> in.txt; git clean -fdq; ambit restore --forget; ambit close; git add -A; git commit -qm work",
    );
    repo.fresh_clone().ambit("check --base HEAD~").ok();
    assert_eq!(repo.ambit("log t").stdout.matches("approved").count(), 1);
}

#[test]
fn the_files_that_a_lost_record_was_made_from_come_back_with_it() {
    let repo = Sandbox::started();
    repo.sh("git add -A; git commit -qm start; ambit allow out.txt; printf '\\n## Notes\\nMine.\\n' >> .ambit/tasks/t.md; ambit close");
    repo.sh("ambit feature new Q --tier small --intent Why --objective Works; ambit close q");
    repo.sh("ambit new A --feature q --file in.txt --run true; ambit close q; cp -R .ambit ../whole");
    repo.sh("git reset -q --hard; git clean -fdq");
    assert!(!repo.ambit("status").stdout.contains("stash"));
    repo.sh("ambit restore; diff -r .ambit ../whole");

    repo.sh("git clean -fdq; echo Later. >> .ambit/tasks/t.md; ambit restore");
    assert!(repo.read(".ambit/tasks/t.md").ends_with("Later.\n"));
}

#[test]
fn the_first_approval_of_a_config_stays_on_its_branch() {
    let repo = Sandbox::simple();
    repo.sh("git switch -qc work; echo 'free: [x]' >> .ambit/config.yml; ambit start t; ambit close");
    repo.sh("git add -A; git commit -qm work; git switch -q main");
    assert_eq!(repo.codes(), [""; 0]);
    repo.ambit("start t").ok();
}
