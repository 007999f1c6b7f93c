//! An act in an editor does what was shown, to the thing that was shown, once.

use crate::support::{Editor, FEATURE, Sandbox, each, items, text};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;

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
