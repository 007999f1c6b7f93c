//! Reverting a stray, taking that back, and disowning one.

use crate::support::{Editor, Sandbox, each, text};
use serde_json::{Value, json};

#[test]
fn revert_shows_the_diff_and_can_be_undone() {
    let repo = Sandbox::started();
    repo.sh("echo stray >> out.txt; chmod +x out.txt; rm -r dir; echo file > dir; mkdir -p new/deep; printf 'a\\0' > new/deep/a; ln -s x link; echo work >> in.txt");
    let state = || repo.sh("git status --porcelain; git diff; cksum new/deep/a dir; readlink link");
    let before = state();
    repo.ambit("revert --dry-run out.txt").ok().says("-stray");
    repo.ambit("revert dir/deep.txt").refused(&["invalid-request"]).says("dir is in the way");
    repo.ambit("revert other.txt").refused(&["invalid-request"]);
    assert_eq!(state(), before);

    repo.ambit("revert .").ok().says("-stray").says("new/deep/a is deleted");
    assert_eq!(repo.sh("git status --porcelain; ls"), " M in.txt\n?? .ambit/ledger/\ndir\nin.txt\nother.txt\nout.txt");
    repo.ambit("revert --undo").ok();
    assert_eq!(state(), before);
    repo.ambit("revert --undo").refused(&["invalid-request"]);
}

#[test]
fn an_undo_loses_no_later_edit() {
    let repo = Sandbox::started();
    repo.sh("echo first > out.txt; ambit revert out.txt; echo second > out.txt");
    repo.ambit("revert --undo").ok().says("had changed since");
    assert_eq!(repo.read("out.txt"), "first\n");
    repo.ambit("revert --undo").ok();
    assert_eq!(repo.read("out.txt"), "second\n");
}

#[test]
fn revert_never_writes_through_a_symlink() {
    let repo = Sandbox::started();
    repo.sh("mkdir ../elsewhere; echo theirs | tee ../elsewhere/deep.txt ../target; rm -r dir out.txt; ln -s ../elsewhere dir; ln -s ../target out.txt");
    repo.ambit("revert dir/deep.txt").refused(&["invalid-request"]);
    repo.ambit("revert .").ok();
    assert_eq!(
        repo.sh("cat ../elsewhere/deep.txt ../target; git status --porcelain"),
        "theirs\ntheirs\n?? .ambit/ledger/"
    );
}

#[test]
fn the_quick_fix_asks_with_the_diff() {
    let repo = Sandbox::started();
    repo.sh("echo stray >> out.txt");
    let mut editor = Editor::open(&repo);
    editor.expect("out.txt", &["out-of-scope"]);
    assert_eq!(each(&editor.fix("out.txt", 21, "Revert")["problems"], "code"), ["cancelled"]);
    let question = editor.hear(|message| message["method"] == "window/showMessageRequest");
    assert_eq!(question["params"]["message"], "Revert out.txt?\n-stray");

    // An editor that can't ask takes a second run for a yes.
    editor.answer = Box::new(|_| Err(()));
    assert_eq!(
        [editor.fix("out.txt", 21, "Revert"), editor.fix("out.txt", 21, "Revert")].map(|it| it["ok"].clone()),
        [false, true]
    );
    editor.expect("out.txt", &[]);
    assert_eq!(editor.run("ambit.revert", json!({ "undo": true }))["ok"], true);
    editor.expect("out.txt", &["out-of-scope"]);
}

#[test]
fn an_unsaved_stray_is_reverted_in_the_editor() {
    let repo = Sandbox::started();
    let mut editor = Editor::open(&repo);
    editor.answer = Box::new(|request| match text(&request["method"]) {
        "window/showMessageRequest" => Ok(request["params"]["actions"][0].clone()),
        "workspace/applyEdit" => Ok(json!({ "applied": true })),
        _ => Ok(Value::Null),
    });
    editor.open_file("out.txt");
    editor.edit("out.txt", (0, 0), (0, 0), "x");
    editor.expect("out.txt", &["out-of-scope"]);
    assert_eq!(editor.fix("out.txt", 1, "Revert")["ok"], true);
    let edit = editor.hear(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(edit["params"]["edit"]["changes"][editor.uri("out.txt")][0]["newText"], repo.read("out.txt"));
}

#[test]
fn a_file_with_unsaved_edits_is_not_disowned_however_it_is_named() {
    let repo = Sandbox::started();
    repo.sh("echo theirs >> out.txt");
    let mut editor = Editor::open(&repo);
    editor.open_file("out.txt");
    editor.edit("out.txt", (0, 0), (0, 0), "x");
    let absolute = format!("{}/out.txt", repo.sh("pwd").trim());
    for path in ["out.txt", &absolute, &format!("file://{absolute}")] {
        let answer = editor.run("ambit.disown", json!({ "path": path }));
        assert_eq!(each(&answer["problems"], "code"), ["unsaved-edits"], "{path}");
    }
}

#[test]
fn a_disowned_change_is_in_the_receipt_and_a_further_one_is_flagged() {
    let repo = Sandbox::started();
    repo.sh("echo theirs | tee -a out.txt other.txt");
    let mut editor = Editor::open(&repo);
    editor.expect("out.txt", &["out-of-scope"]);
    assert_eq!(editor.fix("out.txt", 21, "Disown")["ok"], true);
    repo.ambit("disown other.txt --note 'My own edit'").ok();
    repo.sh("git commit -qam all; echo mine >> out.txt");
    repo.ambit("close").refused(&["out-of-scope"]).says("out.txt:22");
    repo.ambit("revert out.txt").ok();
    repo.ambit("close").ok();
    let receipt = repo.receipt("t");
    assert_eq!((&receipt["changes"], &receipt["rulings"][1]["note"]), (&json!([]), &json!("My own edit")));
    assert_eq!(
        (&receipt["rulings"][0]["disowned"][0]["path"], &receipt["rulings"][0]["by"]["via"]),
        (&json!("out.txt"), &json!("editor"))
    );
}

#[test]
fn a_revert_says_when_git_still_has_the_change() {
    let repo = Sandbox::started();
    repo.sh("echo >> out.txt; git add out.txt; echo >> other.txt");
    assert!(!repo.ambit("revert other.txt").ok().stdout.contains("git add"));
    repo.ambit("revert out.txt").ok().says("run `git add out.txt`");
}

#[test]
fn stashing_what_was_dirty_at_the_start_is_named_for_what_it_is() {
    let repo = Sandbox::simple();
    repo.sh("echo >> out.txt; ambit start t; git stash -q");
    repo.ambit("close").refused(&["out-of-scope"]).says("has lost what was uncommitted").says("git stash pop");
    repo.sh("git stash pop -q; ambit close");
}
