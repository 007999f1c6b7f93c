//! Whose change is it? Each case runs against real git, and a server that was running all along has
//! to agree with a cold `ambit status` after every step.

use crate::support::{Editor, Sandbox, each, items, numbered, task, text};

struct Scene {
    repo: Sandbox,
    editor: Editor,
}

/// `edit FILE N` changes line N of a file. `theirs` does that in a colleague's clone, and pushes it.
const FUNCTIONS: &str = r#"
edit() { sed "$2s/.*/edit $2 ${3:-mine}/" "$1" > ../edited && cat ../edited > "$1"; }
theirs() { (cd ../theirs && git pull -q --rebase && edit "$1" "$2" theirs && git commit -qam theirs && git push -q); }
"#;

impl Scene {
    /// The task `t` may change `in.txt` and `in/`. `before` runs ahead of its start.
    fn after(before: &str) -> Self {
        let repo = Sandbox::simple();
        repo.sh(
            "git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git branch -qu origin/main
                 git clone -q -c user.email=colleague@example.com ../origin ../theirs",
        );
        repo.sh(&format!("{FUNCTIONS}{before}"));
        Self::start(repo)
    }

    fn new() -> Self {
        Self::after("")
    }

    fn start(repo: Sandbox) -> Self {
        repo.ambit("start t").ok();
        Self { editor: Editor::open(&repo), repo }
    }

    #[track_caller]
    fn step(&mut self, script: &str, strays: &[&str]) -> &mut Self {
        self.repo.sh(&format!("{FUNCTIONS}{script}"));
        assert_eq!(self.repo.strays(), strays, "after {script}");
        self.editor.agrees_with(&self.repo);
        self
    }

    #[track_caller]
    fn suspended(&mut self, script: &str) -> &mut Self {
        self.step(script, &[]);
        assert_eq!(self.repo.codes(), ["scope-suspended"], "after {script}");
        self.repo.ambit("close").refused(&["scope-suspended"]);
        self
    }

    #[track_caller]
    fn changed(&mut self, paths: &[&str]) -> &mut Self {
        assert_eq!(each(&self.repo.status()["task"]["changes"], "path"), paths);
        self
    }

    #[track_caller]
    fn says(&mut self, words: &str) -> &mut Self {
        self.repo.ambit("status").says(words);
        self
    }
}

const OUT: &[&str] = &["out.txt"];

#[test]
fn a_stray_that_is_committed_amended_pushed_or_put_on_a_new_branch() {
    Scene::new()
        .step("edit out.txt 1", OUT)
        .step("git commit -qam stray", OUT)
        .step("git -c user.email=other@example.com commit -q --amend --reset-author -m amended", OUT)
        .step("git push -q", OUT)
        .step("theirs other.txt 1; git pull -q", OUT)
        .step("git checkout -qb new; git branch -qD main", OUT)
        .step("git branch -m renamed", OUT)
        .step("git revert --no-edit HEAD~", &[]);
}

#[test]
fn a_stray_amended_into_the_starting_commit() {
    Scene::new().step("edit out.txt 1; git commit -qa --amend --no-edit", OUT).step("git checkout -qb new", OUT);
}

#[test]
fn a_stray_slipped_into_a_merge_commit() {
    Scene::new()
        .step("edit in.txt 1; git commit -qam work; theirs other.txt 1; git fetch -q", &[])
        .suspended("git merge -q --no-commit origin/main")
        .step("edit out.txt 1; git commit -qam merge", OUT)
        .step("theirs dir/deep.txt 1; git fetch -q; git merge -q -s ours origin/main", &["dir/deep.txt", "out.txt"]);
}

#[test]
fn a_stray_that_is_cherry_picked_reset_or_merged_from_a_helpers_work_tree() {
    Scene::after("git checkout -qb old; edit out.txt 1; git commit -qam old; git checkout -q main")
        .step("git cherry-pick -x old", OUT);
    Scene::after("edit out.txt 1; git commit -qam earlier").step("git reset -q --hard HEAD~", OUT);
    Scene::new()
        .step("git worktree add -q -b helper .trees/helper; cd .trees/helper; edit out.txt 1; rm ../edited; git commit -qam stray", &[])
        .step("git merge -q helper; git worktree remove .trees/helper; git branch -qd helper", OUT);
}

#[test]
fn a_pushed_stray_with_no_reflog() {
    Scene::after("git config core.logAllRefUpdates false; rm -r .git/logs")
        .step("edit out.txt 1; git commit -qam stray; git push -q", OUT)
        .step("theirs other.txt 1; git pull -q", OUT);
    Scene::new().step("edit out.txt 1; git commit -qam stray; git push -q; git reflog expire --expire=now --all", OUT);
}

#[test]
fn a_stray_hidden_by_a_new_ignore_rule() {
    Scene::new()
        .step("echo secret.py >> .gitignore; echo x > secret.py", &[".gitignore", "secret.py"])
        .says("hides it from git");
    Scene::new()
        .step("echo hidden/ >> .git/info/exclude; mkdir -p hidden/deep; echo x > hidden/deep/a", &["hidden/deep/a"]);
    Scene::new().step(
        "echo '*.py' > ../rules; git config core.excludesFile \"$PWD/../rules\"; echo x > dir/a.py",
        &["dir/a.py"],
    );
    Scene::new().step("mkdir new; echo '*' > new/.gitignore; echo x > new/a.py", &["new/.gitignore", "new/a.py"]);
    Scene::new().step("echo x > dir/CACHEDIR.TAG; echo x > dir/a.py", &["dir/CACHEDIR.TAG", "dir/a.py"]);
}

#[test]
fn a_stray_hidden_by_an_index_bit_or_by_its_size_and_time() {
    Scene::new().step("git update-index --assume-unchanged out.txt; edit out.txt 1", OUT);
    Scene::new().step("git update-index --skip-worktree out.txt; edit out.txt 1", OUT).step("rm out.txt", OUT);
    Scene::after("git config core.trustctime false; touch -t 202001010000 out.txt; git update-index --refresh").step(
        "sed 's/line 1$/LINE 1/' out.txt > ../edited; cat ../edited > out.txt; touch -t 202001010000 out.txt",
        OUT,
    );
    Scene::after("git update-index --skip-worktree out.txt; edit out.txt 1")
        .step("true", &[])
        .step("edit out.txt 5", OUT);
}

#[test]
fn each_kind_of_change_is_named() {
    Scene::new()
        .step("git mv out.txt moved.txt", &["moved.txt", "out.txt"])
        .says("out.txt was renamed to moved.txt")
        .says("moved.txt was renamed from out.txt")
        .step("mkdir in; mv moved.txt in/", OUT)
        .says("renamed to in/moved.txt")
        .step("rm -r in", OUT)
        .says("out.txt was deleted")
        .step("git reset -q --hard; chmod +x out.txt", OUT)
        .says("changed mode and is now executable")
        .step("rm out.txt; ln -s in.txt out.txt", OUT)
        .says("was replaced by a symlink")
        .step("git restore .; printf 'a\\0b' > logo.png", &["logo.png"])
        .says("is a new binary file")
        .step("rm logo.png; mv dir ../dir; ln -s ../dir dir", &["dir", "dir/deep.txt"])
        .says("dir is a new symlink");
}

#[test]
fn a_file_whose_name_is_not_utf8() {
    let repo = Sandbox::started();
    repo.sh("echo x > \"$(printf 'caf\\351')\"; echo x > \"$(printf 'two\\nlines')\"");
    assert_eq!(repo.strays().len(), 2);
    repo.ambit("revert .").ok();
    assert_eq!(repo.sh("git status --porcelain"), "?? .ambit/ledger/");
}

#[test]
fn a_changed_submodule() {
    Scene::after("git submodule -q add \"$PWD/../origin\" sub; git commit -qm sub; git push -q")
        .step("echo x >> sub/out.txt", &["sub"])
        .says("sub is a submodule that changed")
        .step("git -C sub commit -qam inner", &["sub"])
        .step("git submodule -q update", &[])
        .step("cd ../theirs; git pull -q; git update-index --cacheinfo 160000,$(git rev-parse HEAD),sub; git commit -qm bump; git push -q", &[])
        .step("git pull -q", &[]);
}

#[test]
fn a_pause_hides_no_stray_and_blames_no_other_work() {
    let mut scene = Scene::new();
    scene.repo.write(".ambit/tasks/u.md", &task(&["other.txt", "in.txt"], &["run: true"]));
    scene
        .step("edit in.txt 1; ambit pause; edit out.txt 1", &[])
        .step("ambit start u; edit other.txt 1; edit in.txt 20; ambit close", &[])
        .step("ambit start t", OUT)
        .changed(&["in.txt", "out.txt"])
        .step("git commit -qam all", OUT)
        .step("git checkout -q HEAD~ -- other.txt", &["other.txt", "out.txt"])
        .step("ambit revert other.txt out.txt in.txt", &[]);
    assert_eq!(
        scene.repo.read("in.txt"),
        numbered(&[(10, "in.txt"), (20, "edit 20 mine")]),
        "the other task's line stays"
    );
    assert_eq!(scene.repo.receipt("u")["changes"][0]["lines"]["added"], 1, "and it never had this task's line");
}

#[test]
fn a_pause_hides_no_stray_when_the_record_of_a_pause_goes_missing() {
    let stray = "edit out.txt 1; git commit -qm stray out.txt";
    Scene::new().step(
        &format!("ambit pause; ambit start t; rm .ambit/ledger/t.handoff.*; ambit pause; {stray}; ambit restore; ambit start t"),
        OUT,
    );
    Scene::new().step(
        &format!("ambit pause; git add -A; git commit -qm pause; ambit start t; ambit pause; git clean -fdq; {stray}; ambit start t"),
        OUT,
    );
}

#[test]
fn a_pause_supersedes_the_last_one_even_while_that_is_lost() {
    let repo = Sandbox::started();
    repo.sh("ambit pause; ambit start t");
    let first = repo.records("t.handoff").remove(0);
    let id = serde_json::from_str::<serde_json::Value>(&repo.read(&first)).unwrap()["id"].to_string();
    repo.sh(&format!("rm {first}; ambit pause"));
    assert!(repo.read(&repo.records("t.handoff")[0]).contains(&id));
}

#[test]
fn a_hotfix_on_another_branch() {
    Scene::after("git checkout -qb feature")
        .step("ambit pause; git checkout -qb hotfix main; edit other.txt 1; git commit -qam hotfix; git checkout -q feature", &[])
        .step("git merge -q hotfix; git branch -qd hotfix; edit out.txt 1; git commit -qam stray; ambit start t", OUT)
        .suspended("git checkout -q main; edit dir/deep.txt 1; git commit -qam hotfix")
        .step("git checkout -q feature; git merge -q main", OUT);
}

#[test]
fn a_pause_does_not_launder_a_side_branch() {
    Scene::new()
        .step(
            "git checkout -qb side; edit out.txt 1; git commit -qam stray; git checkout -q main; git merge -q side",
            OUT,
        )
        .step("ambit pause; ambit start t", OUT);
}

#[test]
fn pulls_merges_and_rebases_bring_in_other_commits() {
    for pull in [
        "git pull -q --no-rebase",
        "git pull -q --rebase",
        "git fetch -q; git rebase -q origin/main",
        "git pull -q --no-rebase ../theirs main",
    ] {
        Scene::after("edit dir/deep.txt 1; git commit -qam 'before the start'")
            .step(&format!("theirs out.txt 1; {pull}"), &[])
            .step(&format!("edit in.txt 1; git commit -qam work; theirs in.txt 20; theirs out.txt 5; {pull}"), &[])
            .changed(&["in.txt"])
            .step("edit out.txt 15; git commit -qam stray", OUT)
            .step(&format!("theirs out.txt 9; {pull}"), OUT)
            .step("ambit revert out.txt; git diff --quiet $(git -C ../theirs rev-parse HEAD) -- out.txt", &[]);
    }
}

#[test]
fn the_users_own_earlier_work_lands() {
    let earlier = "git checkout -qb earlier; edit out.txt 1; git commit -qam earlier; git push -q origin earlier";
    let squash = "cd ../theirs; git fetch -q; git merge -q --squash origin/earlier; git -c user.email=tester@example.com commit -qm squashed; git push -q";
    Scene::after(&format!("{earlier}; git checkout -q main")).step(squash, &[]).step("git pull -q", &[]);
    Scene::after(&format!("{earlier}; git checkout -q main")).step("git merge -q --no-ff earlier", &[]);
    Scene::after(&format!("{earlier}; git checkout -qb stacked"))
        .step(&format!("edit in.txt 1; git commit -qam work; {squash}"), &[])
        .step("theirs out.txt 1; git fetch -q; git rebase -q --onto origin/main earlier", &[])
        .changed(&["in.txt"]);
}

#[test]
fn an_upstream_that_was_rewritten_or_a_branch_that_was_pruned() {
    Scene::after("theirs out.txt 1; git pull -q")
        .step("edit in.txt 1; git commit -qam work", &[])
        .step("cd ../theirs; git reset -q --hard HEAD~; edit other.txt 1; git commit -qam instead; git push -qf", &[])
        .step("git pull -q --rebase", &[]);
    Scene::new()
        .step(
            "cd ../theirs; git checkout -qb topic; edit out.txt 1; git commit -qam topic; git push -q origin topic",
            &[],
        )
        .step(
            "git fetch -q; git merge -q --no-ff origin/topic; git -C ../origin branch -qD topic; git fetch -q --prune",
            &[],
        );
}

#[test]
fn a_colleague_builds_on_the_tasks_pushed_commit() {
    Scene::new().step("edit in.txt 1; edit out.txt 1; git commit -qam work; git push -q; theirs out.txt 20; theirs other.txt 1; git pull -q", OUT).changed(&["in.txt", "out.txt"]);
}

#[test]
fn what_was_dirty_before_the_start_is_base() {
    Scene::after(
        "edit out.txt 1; echo notes > notes.txt; rm other.txt; mkdir data; echo '*' > data/.gitignore; echo x > data/a",
    )
    .step("touch out.txt dir/deep.txt; echo x > data/b", &[])
    .step("theirs out.txt 20; git pull -q --rebase --autostash", &[])
    .step("git add -A; git commit -qm all", &[])
    .step("echo more >> notes.txt", &["notes.txt"])
    .step("git reset -q --hard origin/main", &["notes.txt", "other.txt", "out.txt"]);
}

#[test]
fn build_output_is_nobodys_change() {
    Scene::new()
        .step("mkdir -p ignored/a dir/__pycache__ node_modules/a target/debug .pytest_cache; echo > target/CACHEDIR.TAG; echo '*' > .pytest_cache/.gitignore
               echo x | tee ignored/a/b dir/__pycache__/a.pyc node_modules/a/b.js target/debug/a .pytest_cache/a", &[])
        .step("ambit allow .gitignore; echo dist/ >> .gitignore; mkdir dist; echo x > dist/a.js", &[])
        .step("git add -f ignored/a/b", &["ignored/a/b"])
        .step("echo site/ >> .gitignore; mkdir site; echo x > site/a; git rm -q --cached ignored/a/b", &["site/a"])
        .step("ambit disown site; echo x > site/b", &[]);
}

#[test]
fn line_ends_and_filters_are_no_difference() {
    Scene::after("printf 'a\\r\\nb\\r\\n' > crlf.txt; git add -A; git commit -qm crlf; git config core.autocrlf true; rm out.txt; git restore out.txt")
        .step("touch out.txt crlf.txt; sed 's/$/\\r/' other.txt > ../edited; cat ../edited > other.txt", &[])
        .step("edit out.txt 3", OUT)
        .says("out.txt:3")
        .step("ambit revert out.txt; test $(grep -c \"$(printf '\\r')\" out.txt) = 20", &[]);
    Scene::after(
        "git config filter.swap.clean 'tr ab ba'; git config filter.swap.smudge 'tr ab ba'
                  echo '*.x filter=swap' > .gitattributes; echo aaa > a.x; git add -A; git commit -qm filter",
    )
    .step("touch a.x", &[])
    .step("echo bbb > a.x", &["a.x"])
    .step("ambit revert a.x; grep -q aaa a.x", &[]);
}

#[test]
fn a_lock_file_goes_with_its_manifest() {
    Scene::after("printf 'companions:\\n  in/schema.sql: gen/**\\n  out.txt: other.txt\\nfree: CHANGELOG.md\\n' >> .ambit/config.yml")
        .step("echo x | tee Cargo.lock package-lock.json CHANGELOG.md", &["Cargo.lock", "package-lock.json"])
        .step("mkdir -p in/member gen; echo x | tee in/member/Cargo.toml gen/a.rs", &["package-lock.json"])
        .step("ambit allow package.json; edit other.txt 1", &["other.txt"]);
}

#[test]
fn another_branch_or_a_rebase_gives_one_notice() {
    Scene::after("git checkout -qb old; git rm -rq .ambit dir; edit other.txt 1; git commit -qam old; git checkout -q main; edit in.txt 9; git commit -qam second; git push -q")
        .step("edit out.txt 1; edit in.txt 1; git add -A; git commit -qm work", OUT)
        .suspended("git checkout -q old")
        .says("the branch old is checked out")
        .suspended("git checkout -q main~2")
        .suspended("git checkout -qb from-old old")
        .step("git checkout -q main", OUT)
        .step("git checkout -q --detach", OUT)
        .suspended("git checkout -q main; theirs in.txt 1; ! git pull -q --rebase")
        .says("a rebase is under way")
        .step("git rebase --abort", OUT)
        .suspended("! git pull -q --no-rebase")
        .step("git checkout -q --ours in.txt; git commit -qam merged", OUT);
}

#[test]
fn start_carries_the_task_to_another_branch_with_its_strays() {
    Scene::after("git branch old; edit other.txt 1; git commit -qam newer")
        .step("edit out.txt 1", OUT)
        .suspended("git checkout -q old")
        .step("ambit start", OUT)
        .step("git commit -qam stray", OUT);
}

#[test]
fn a_stash_sets_a_stray_aside() {
    Scene::new()
        .step("edit out.txt 1; echo x > new.txt", &["new.txt", "out.txt"])
        .step("git stash -qu", &[])
        .step("git stash pop -q", &["new.txt", "out.txt"]);
}

#[test]
fn no_commit_yet() {
    let repo = Sandbox::simple();
    repo.sh("rm -rf .git; git init -q");
    Scene::start(repo)
        .step("edit out.txt 1", OUT)
        .step("git add -A; git commit -qm first", OUT)
        .step("ambit revert out.txt; ambit close", &[]);
}

#[test]
fn every_kind_of_clone() {
    let clones = [
        "git clone -q --depth 1 \"file://$PWD/../origin\" ../work",
        "git clone -q ../origin ../work; git -C ../work sparse-checkout set --sparse-index .ambit",
        "git clone -q -c core.splitIndex=true -c index.version=4 ../origin ../work",
        "git worktree add -q --track -b linked ../work origin/main",
    ];
    for clone in clones {
        let origin = Scene::after(&format!("theirs other.txt 9; git fetch -q; {clone}"));
        Scene::start(origin.repo.at("../work"))
            .step("edit out.txt 1; git commit -qam stray", OUT)
            .step("theirs dir/deep.txt 1; git pull -q --rebase", OUT)
            .step("ambit revert out.txt; ambit close", &[]);
        assert_eq!(origin.repo.state("t"), "in-progress", "each work tree has its own focus");
    }
}

#[test]
fn sha256() {
    let repo = Sandbox::simple();
    repo.sh("rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm first");
    Scene::start(repo)
        .step("edit out.txt 1; edit dir/deep.txt 1; ambit verify; git commit -qam stray", &["dir/deep.txt", "out.txt"])
        .says("1 of 1 proven");
}

#[test]
fn a_gc_takes_nothing_and_a_mirror_push_leaks_nothing() {
    Scene::after("edit other.txt 1; git commit -qam unpushed; echo secret > notes.txt; git add notes.txt")
        .step("blob=$(git hash-object notes.txt); git rm -qf notes.txt; git commit -q --amend -m other; git push -q --mirror origin
               git reflog expire --expire=now --all; git gc -q --prune=now; ! git cat-file -e $blob; ! git -C ../origin cat-file -e $blob", &["notes.txt"])
        .step("ambit revert notes.txt; grep -q secret notes.txt", &[]);
}

#[test]
fn a_task_from_a_linked_work_tree_is_merged_in_with_its_receipt() {
    let mut scene = Scene::new();
    scene.step("git worktree add -q -b side ../side; cd ../side; ambit new Side --file other.txt --run true --start; edit other.txt 1; ambit close
                edit out.txt 1; git add -A; git commit -qm side", &[]);
    scene.step("git merge -q side", OUT);
}

#[test]
fn start_adopts_commits_since_a_ref() {
    let repo = Sandbox::simple();
    repo.sh("git checkout -qb fix; echo fix >> in.txt; echo earlier >> out.txt; git commit -qam fix");
    repo.ambit("start t --from nowhere").refused(&["invalid-request"]);
    repo.ambit("start t --from main").ok().says("already made to in.txt.");
    assert_eq!(each(&repo.status()["task"]["changes"], "path"), ["in.txt"]);
}

#[test]
fn a_commit_never_makes_evidence_stale() {
    let repo = Sandbox::started();
    repo.sh("mkdir -p in/a.b in/a; echo | tee in/a.b/c in/a/b in/a-b in/a0; ln -s a in/link; chmod +x in/a0; rm -r dir out.txt; echo > dir; mkdir out.txt; echo > out.txt/a");
    repo.ambit("verify").ok();
    for git in ["git add in/a", "git commit -qm part", "git add -A; git commit -qm all", "git reset -q HEAD~2"] {
        repo.sh(git);
        assert_eq!(repo.evidence(), ["passed"], "after {git}");
    }
}

#[test]
fn a_pull_makes_runs_stale_but_not_an_attestation() {
    let mut scene =
        Scene::after("printf -- '- AC2: By eye\\n' >> .ambit/tasks/t.md; git commit -qam manual; git push -q");
    scene.step(
        "edit in.txt 15; ambit verify; ambit attest AC2 --note seen; theirs in.txt 1; git pull -q --rebase --autostash",
        &[],
    );
    assert_eq!(scene.repo.evidence(), ["stale", "passed"]);
}

#[test]
fn with_no_focus_a_change_that_no_receipt_covers_gets_one_note() {
    let mut scene = Scene::new();
    scene.step("edit in.txt 1; ambit close; edit out.txt 1; edit out.txt 20", &[]);
    let status = scene.repo.status();
    let notes: Vec<_> =
        items(&status["problems"]).iter().map(|it| [&it["code"], &it["path"], &it["severity"]].map(text)).collect();
    assert_eq!(notes, [["no-active-task", "out.txt", "note"]]);
    scene.step("edit in.txt 2", &[]);
    assert_eq!(scene.repo.codes().len(), 2);
}

#[test]
fn looking_changes_nothing_in_git() {
    let repo = Sandbox::started();
    repo.sh("touch other.txt; echo x >> out.txt; git commit -qam stray; touch in.txt");
    let state = || repo.sh("cksum .git/index .git/HEAD .git/logs/HEAD; git for-each-ref; git count-objects");
    let before = state();
    repo.ambit("close").exits(1);
    Editor::open(&repo).settle();
    assert_eq!(state(), before);
}
