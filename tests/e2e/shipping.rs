//! Branch strategies, with a bare remote and the real `gh`.

use crate::support::{Forge, SPEC, Sandbox};

fn with_remote(settings: &str) -> (Forge, Sandbox) {
    let repo = Sandbox::proposed(settings);
    repo.sh("git init -q --bare ../remote.git; git -C ../remote.git config receive.denyNonFastForwards true");
    repo.sh("git remote add origin \"$PWD/../remote.git\"; git push -q origin main");
    Forge::serve(&repo)
}

fn code_in(repo: &Sandbox, branch: &str) -> String {
    repo.sh(&format!("echo $(git -C ../remote.git ls-tree --name-only {branch} | grep -v ambit)"))
}

#[test]
fn each_task_gets_a_branch_and_a_pull_request_with_gh() {
    let (forge, repo) = with_remote("tier: medium\nbranch_strategy: per-task\n");
    repo.sh("echo secret > notes.txt; echo staged > staged.txt; git add staged.txt");
    repo.person("close f").ok();
    repo.implement("a").ok().says("Opened the draft pull request");
    assert_eq!(forge.requests(), ["task/f/a → feature/f (draft)"]);
    repo.write("a.txt", "a, mended\n");
    repo.replace(SPEC, "There is a b", "There is one b");
    repo.person("approve b").ok();
    repo.person("close").ok();
    assert_eq!(repo.sh("git -C ../remote.git show task/f/a:a.txt"), "a, mended");
    assert!(forge.body(0).contains("run: grep -q a a.txt | passed") && forge.body(0).contains("There is an a"));

    // A task that does not wait for `a` is not built on it, and still sees that it is done.
    repo.build(&["b"]);
    assert_eq!(repo.receipt("f--b")["wording"]["FR-002"]["text"], "There is one b");
    assert_eq!((code_in(&repo, "task/f/b"), repo.state("f/a")), ("b.txt other.txt".into(), "done".into()));
    assert_eq!(repo.sh("git status --short"), "A  staged.txt\n?? notes.txt");
    repo.sh("git rm -qf staged.txt");
    repo.build(&["c"]);
    assert_eq!(code_in(&repo, "task/f/c"), "a.txt b.txt c.txt other.txt");
    assert_eq!(forge.requests(), ["task/f/a → feature/f", "task/f/b → feature/f", "task/f/c → feature/f"]);
    repo.ambit("close f").refused(&["unmerged"; 3]);
    repo.fresh_clone().ambit("check --base origin/main").refused(&["unproven"]).says("is not approved to ship");
    repo.fresh_clone().ambit("check --base origin/feature/f").ok();

    // The forge merges them, and the trunk moves on.
    repo.sh("git clone -q ../remote.git ../forge; cd ../forge; echo x > trunk.txt; git add -A; git commit -qm trunk; git push -q
        git switch -q feature/f; git merge -q --squash origin/task/f/c; git commit -qm squashed; git merge -q main; git push -q");
    let trunk = repo.sh("git -C ../remote.git rev-parse main");
    repo.ambit("close f").ok();
    repo.ambit("close f").ok().says("complete");
    repo.person("close f").ok();
    assert_eq!(forge.requests()[3..], ["feature/f → main"]);
    assert_eq!(repo.sh("git -C ../remote.git rev-parse main"), trunk);
    assert_eq!(repo.sh("git status --short"), "?? notes.txt");
    repo.ambit("check --base origin/main").ok();
    repo.ambit("log f").says("/pull/4");
}

#[test]
fn a_failure_half_way_can_be_run_again_with_gh() {
    let (forge, repo) = with_remote("tier: medium\nbranch_strategy: single-branch\n");
    repo.person("close f").ok();
    let hook = |place: &str| repo.sh(&format!("printf '#!/bin/sh\\necho refused; exit 1' > {place}; chmod +x {place}"));
    hook(".git/hooks/pre-commit");
    hook("../remote.git/hooks/pre-receive");
    forge.set_down(true);
    repo.implement("a").refused(&["unpublished"]).says("could not commit:\n  refused");
    assert_eq!(repo.state("f/a"), "implemented");
    repo.sh("rm .git/hooks/pre-commit");
    repo.ambit("publish").refused(&["unpublished"]).says("could not push");
    repo.sh("rm ../remote.git/hooks/pre-receive");
    repo.ambit("publish").refused(&["unpublished"]).says("502");
    repo.person("close").refused(&["unpublished"]);
    forge.set_down(false);
    repo.write("a.txt", "a, unproven\n");
    repo.ambit("close a").ok();
    assert_eq!(repo.sh("git restore a.txt; cat a.txt"), "a");
    repo.build(&["b", "c"]);
    repo.sh("ambit close f; echo a, unpushed > a.txt");
    repo.ambit("close f").refused(&["unpublished"]);
    repo.sh("git restore a.txt; ambit close f");
    assert_eq!(forge.requests(), ["feature/f → main (draft)"]);
    repo.person("close f").ok();
    repo.ambit("close f").ok();
    assert_eq!(forge.requests(), ["feature/f → main"]);
    assert_eq!(
        (code_in(&repo, "feature/f"), code_in(&repo, "main")),
        ("a.txt b.txt c.txt other.txt".into(), "other.txt".into())
    );
}

#[test]
fn with_no_remote_or_no_gh_the_rest_is_named() {
    let repo = Sandbox::planned("tier: small\nbranch_strategy: per-task\n");
    repo.implement("a").ok().says("Left to do: push task/f/a, and open a pull request into feature/f");
    assert_eq!(repo.sh("git status --short; git log -1 --format=%s%d"), "a (HEAD -> task/f/a)");
    repo.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git; mkdir ../bin; for it in ambit git sh; do ln -s $(command -v $it) ../bin; done");
    repo.with("PATH", &repo.outside("bin").display().to_string()).ambit("publish").ok().says("gh is not installed");
    assert_eq!(code_in(&repo, "task/f/a"), "a.txt other.txt");
}

#[test]
fn independent_tasks_run_side_by_side_and_a_conflict_is_the_users_to_settle() {
    let repo = Sandbox::planned("tier: small\nbranch_strategy: per-task\n");
    repo.sh("git worktree add -q --detach ../second");
    let second = repo.at("../second");
    for (tree, name) in [(&repo, "a"), (&second, "b")] {
        tree.ambit(&format!("start {name}")).ok();
        tree.person("allow other.txt").ok();
        tree.sh(&format!("echo {name} | tee other.txt {name}.txt"));
    }
    [&repo, &second].iter().for_each(|tree| drop(tree.ambit("close").ok()));
    assert_eq!(repo.ambit("next --json").json()["task"]["id"], "f/c");
    repo.ambit("start").refused(&["unpublished"]).says("could not merge task/f/b");
    repo.sh("echo ab > other.txt; git commit -qam both");
    repo.implement("c").ok();
    assert_eq!(repo.receipt("f--c")["changes"].as_array().unwrap().len(), 1);
}
