//! An act in an editor does what was shown, to the thing that was shown, once.

use crate::support::{Editor, FEATURE, Sandbox, each, items, text};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;
use tower_lsp_server::gen_lsp_types::Uri;

const TASK: &str = ".ambit/tasks/t.md";

/// An editor with views and prompts, like VS Code with Ambit's extension.
fn with_views(repo: &Sandbox) -> Editor {
    Editor::like(repo, "vscode", |params| {
        params["capabilities"]["experimental"] = json!({ "ambit": { "status": true, "views": true, "prompts": true } })
    })
}

/// Presses each first button, picks the row at `index` and types a reason. Returns the questions, as they come.
fn agree(editor: &mut Editor, index: usize) -> Rc<RefCell<Vec<String>>> {
    let questions = Rc::new(RefCell::new(vec![]));
    let asked = questions.clone();
    editor.answer = Box::new(move |request| {
        let params = &request["params"];
        let (question, answer) = match text(&request["method"]) {
            "window/showMessageRequest" => (text(&params["message"]).to_owned(), params["actions"][0].clone()),
            "ambit/ask" => (text(&params["question"]).to_owned(), json!("For a reason")),
            "ambit/pick" => (each(&params["rows"], "label").join(" | "), json!(index)),
            _ => return Ok(Value::Null),
        };
        asked.borrow_mut().push(question);
        Ok(answer)
    });
    questions
}

fn press(editor: &mut Editor, buttons: &Value, title: &str) -> Value {
    let offered: Vec<Value> = items(buttons).iter().map(|button| json!({ "command": button })).collect();
    editor.choose(&offered, title)
}

fn announcement(editor: &mut Editor, words: &str) -> Value {
    let is_it = |message: &Value| {
        message["method"] == "ambit/announcement" && text(&message["params"]["message"]).contains(words)
    };
    editor.hear(is_it)["params"]["choices"].clone()
}

/// Sends a lens's command twice before either is answered, and once more after. Just one of the three acts.
#[track_caller]
fn click_thrice(editor: &mut Editor, path: &str, words: &str) {
    editor.settle();
    let lenses = editor.lenses(path);
    let command = &lenses.iter().find(|lens| text(&lens["command"]["title"]).contains(words)).unwrap()["command"];
    let ids = [(); 2].map(|()| editor.ask("workspace/executeCommand", command.clone()));
    let done = ids.iter().filter(|id| editor.response(**id)["result"]["ok"] == true).count();
    assert_eq!(done, 1);
    let late = editor.request("workspace/executeCommand", command.clone());
    assert!(text(&late["problems"][0]["message"]).contains("since this was shown"), "{late}");
}

#[test]
fn a_double_click_on_close_is_one_step() {
    let repo = Sandbox::planned("tier: medium\n");
    repo.ambit("start a").ok();
    repo.write("a.txt", "a\n");
    click_thrice(&mut Editor::open(&repo), &format!("{FEATURE}/tasks/a.md"), "Close");
    assert_eq!(repo.state("f/a"), "implemented");

    let repo = Sandbox::planned("tier: small\n");
    for name in ["a", "b", "c"] {
        repo.implement(name).ok();
    }
    click_thrice(&mut Editor::open(&repo), &format!("{FEATURE}/intent.md"), "Close implement");
    assert_eq!(repo.phase(), "ship");
}

#[test]
fn what_changes_while_a_question_is_open_is_not_approved() {
    let repo = Sandbox::started();
    repo.replace(TASK, "in.txt", "out.txt");
    let mut editor = with_views(&repo);
    let disk = repo.clone();
    editor.answer = Box::new(move |request| {
        if request["method"] == "window/showMessageRequest" {
            disk.replace(TASK, "out.txt", "**");
        }
        Ok(request["params"]["actions"][0].clone())
    });
    assert_eq!(each(&editor.click(TASK, "Approve")["problems"], "code"), ["invalid-request"]);
    assert!(repo.codes().contains(&"contract-changed".to_owned()));
}

#[test]
fn an_edit_behind_unsaved_typing_is_announced_and_shown_before_its_approval() {
    let repo = Sandbox::started();
    let mut editor = with_views(&repo);
    editor.open_file(TASK);
    editor.settle();
    editor.edit(TASK, (5, 0), (5, 0), "\n");
    repo.replace(TASK, "in.txt", "out.txt");
    repo.sh("echo 'gates: {lint: \"true\"}' >> .ambit/config.yml");
    assert_eq!(each(&announcement(&mut editor, "+ files: out.txt"), "title"), ["Approve", "Revert", "Show Diff"]);
    announcement(&mut editor, "approved config");

    editor.tell("didClose", TASK);
    let questions = agree(&mut editor, 0);
    assert_eq!(editor.run("ambit.approve", json!({ "choose": true }))["ok"], true);
    let questions = questions.borrow();
    assert!(
        questions.len() == 2 && questions[0].contains("+ files: out.txt") && questions[1].contains("lint"),
        "{questions:?}"
    );
    assert_eq!(repo.codes(), ["unproven"]);
}

#[test]
fn a_command_that_is_run_by_name_asks_for_its_target_and_names_it() {
    let repo = Sandbox::started();
    repo.ambit("request a.txt b.txt c.txt --note Needed").ok();
    let mut editor = with_views(&repo);
    let questions = agree(&mut editor, 1);
    assert_eq!(editor.run("ambit.reject", json!({ "choose": true }))["message"], "Rejected the request for b.txt.");
    assert_eq!(
        editor.run("ambit.reconcile", json!({ "choose": true }))["problems"][0]["message"],
        "Nothing has drifted."
    );
    let questions = questions.borrow();
    assert_eq!((questions.len(), questions[0].split(" | ").count()), (2, 3));
    assert!(questions[1].contains("for b.txt rejected?"));
}

#[test]
fn an_outcome_has_a_button_for_the_next_step() {
    let repo = Sandbox::started();
    let mut editor = with_views(&repo);
    let paused = editor.run("ambit.pause", json!({}));
    assert_eq!(paused["message"], "Paused task t. “Start t” resumes it.");
    repo.ambit("list").ok().says("(paused)");
    let started = press(&mut editor, &paused["buttons"], "Start t");
    let verified = press(&mut editor, &started["buttons"], "Verify");
    press(&mut editor, &verified["buttons"], "Close");
    assert_eq!(repo.state("t"), "done");
}

#[test]
fn a_run_on_save_says_what_it_waits_for() {
    let repo = Sandbox::started();
    let mut editor =
        Editor::like(&repo, "vscode", |params| params["initializationOptions"] = json!({ "verifyOnSave": true }));
    editor.open_file("in.txt");
    editor.open_file("out.txt");
    editor.settle();
    editor.retype("out.txt", "unsaved\n");
    editor.tell("didSave", "in.txt");
    editor.hear(|message| message["params"]["message"] == "Verify on save waits for the unsaved edits in out.txt.");
}

#[test]
fn an_old_answer_is_for_the_task_that_asked_though_it_is_paused() {
    let repo = Sandbox::started();
    let mut editor = with_views(&repo);
    repo.ambit("request a.txt b.txt c.txt d.txt --note Needed").ok();
    let [to_a, to_b] = ["a.txt", "b.txt"].map(|file| announcement(&mut editor, file));
    repo.sh("ambit pause; ambit new Next --file other.txt --run true --start");
    agree(&mut editor, 0);
    assert_eq!(press(&mut editor, &to_a, "Allow")["message"], "Task t may now change a.txt.");
    assert_eq!(press(&mut editor, &to_b, "Reject")["ok"], true);
    assert_eq!(press(&mut editor, &to_b, "Allow")["ok"], false, "it has its answer");

    repo.ambit("inbox").ok().says("ambit allow c.txt --task t");
    repo.ambit("allow c.txt --task t").ok();
    repo.ambit("reject --task t --note No").ok().says("request for d.txt");
    assert!(!repo.read(".ambit/tasks/next.md").contains("a.txt"));
    repo.sh("ambit pause; ambit start t");
    repo.ambit("brief")
        .says("a.txt was allowed")
        .says("b.txt was rejected")
        .says("c.txt was allowed")
        .says("d.txt was rejected");
}

#[test]
fn a_start_approves_no_file_that_the_editor_has_yet_to_show() {
    let repo = Sandbox::simple();
    let mut editor = Editor::like(&repo, "helix", |_| {});
    editor.open_file(TASK);
    editor.settle();
    repo.replace(TASK, "in.txt", "**");
    assert_eq!(each(&editor.fix(TASK, 1, "Start")["problems"], "code"), ["invalid-request"]);
    editor.retype(TASK, &repo.read(TASK));
    assert_eq!(editor.fix(TASK, 1, "Start")["ok"], true);
}

/// A repository under `approvals: review`, and a work tree that is linked to it.
fn with_linked_work_tree(open: impl FnOnce(&Sandbox) -> Editor) -> (Sandbox, Sandbox, Editor) {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: review\n");
    repo.person("approve config").ok();
    repo.sh("git add -A; git commit -qm review");
    let mut editor = open(&repo);
    editor.settle();
    repo.sh("git worktree add -q ../linked");
    (repo.at("../linked"), repo, editor)
}

fn hand_in(tree: &Sandbox, text: &str) {
    tree.ambit("start t").ok();
    tree.write("in.txt", text);
    tree.ambit("close").ok();
}

/// Asks for the inbox only when the server says that something has changed, as an editor does.
#[track_caller]
fn inbox_with(editor: &mut Editor, kinds: &[&str]) -> Value {
    loop {
        editor.heard.clear();
        let inbox = editor.request("ambit/inbox", json!({}));
        if each(&inbox["items"], "kind") == kinds {
            return inbox["items"].clone();
        }
        editor.hear(|message| message["method"] == "ambit/changed");
    }
}

#[test]
fn a_click_in_the_inbox_accepts_just_the_attempt_that_it_showed_in_another_work_tree() {
    let (linked, repo, mut editor) = with_linked_work_tree(with_views);
    editor.heard.clear();
    hand_in(&linked, "first\n");
    editor.hear(|message| message["method"] == "ambit/changed");
    let first = inbox_with(&mut editor, &["implemented"])[0]["commands"].clone();
    let diff = press(&mut editor, &first, "Show the diff");
    let opened = editor.hear(|message| message["method"] == "window/showDocument");
    let file = Uri::parse(text(&opened["params"]["uri"])).unwrap().to_file_path().unwrap();
    assert!(std::fs::read_to_string(file).unwrap().contains("+first"));

    let questions = agree(&mut editor, 0);
    assert_eq!(press(&mut editor, &first, "Reject")["ok"], true);
    hand_in(&linked, "second\n");
    assert_eq!(press(&mut editor, &first, "Close")["ok"], false);
    assert_eq!(press(&mut editor, &diff["buttons"], "Accept")["ok"], false);

    let second = inbox_with(&mut editor, &["implemented"])[0]["commands"].clone();
    assert_eq!(press(&mut editor, &second, "Close")["ok"], true);
    assert!(questions.borrow().last().unwrap().starts_with("Accept task t?") && questions.borrow().len() == 2);
    assert_eq!([linked.state("t"), repo.state("t")], ["done", "todo"]);
    inbox_with(&mut editor, &[]);
}

#[test]
fn an_editor_with_no_views_gets_the_answers_as_code_actions() {
    let (linked, repo, mut editor) = with_linked_work_tree(|repo| Editor::like(repo, "helix", |_| {}));
    editor.answer = Box::new(|_| Err(()));
    hand_in(&linked, "there\n");
    let close = "Inbox, in linked: Close task t";
    assert!(editor.fix("out.txt", 1, close).to_string().contains("Run the command again to accept"));
    assert_eq!(linked.state("t"), "implemented");
    assert_eq!(editor.fix("out.txt", 1, close)["ok"], true);
    assert_eq!(linked.state("t"), "done");

    hand_in(&repo, "here\n");
    editor.settle();
    assert_eq!(editor.lens_titles(TASK)[..4], ["6 Implemented: 1 of 1 proven", "6 Close", "6 Reject", "6 Show diff"]);
}
