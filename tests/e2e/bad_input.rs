//! Each gets a message with its file, line and cause, and nothing is lost.

use crate::support::{Editor, Output, Sandbox, each, text};
use serde_json::json;

#[test]
fn a_half_typed_task_is_not_edited() {
    let repo = Sandbox::started();
    repo.write(".ambit/tasks/t.md", "---\nfiles:\n  - in.txt\n - out.txt\n---\n");
    repo.write("out.txt", "stray\n");
    repo.ambit("allow out.txt").refused(&["invalid-request"]);
    assert_eq!(repo.strays(), ["out.txt"]);
    repo.ambit("status").ok().says("[invalid-file] .ambit/tasks/t.md:4");
}

#[test]
fn status_still_answers_when_the_config_is_broken() {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "runners:\n  - kind: pytset\n");
    repo.person("start t").refused(&["invalid-file"]).says("config.yml:2");
    repo.ambit("status").ok().says("Did you mean `pytest`?");
}

#[test]
fn no_repository_no_set_up_and_no_git() {
    let folder = Sandbox::bare();
    folder.ambit("init").exits(2).says("not in a git repository");
    folder.sh("git init -q");
    let answer = folder.ambit("status --json").exits(2).json();
    assert_eq!((&answer["ok"], &answer["problems"][0]["hint"]), (&json!(false), &json!("Run `ambit init`.")));

    let repo = Sandbox::started().with("PATH", "/nowhere");
    Output::of(repo.command(env!("CARGO_BIN_EXE_ambit")).arg("status")).exits(2).says("Ambit needs git");
    let said = Editor::open(&repo).expect(".ambit/config.yml", &["cannot-run"]);
    assert!(text(&said[0]["message"]).contains("Install git"));

    repo.with("PATH", "/bin:/usr/bin").sh("rm -rf .git");
    Editor::open(&repo)
        .hear(|message| message["params"]["message"].as_str().is_some_and(|it| it.contains("not in a git repository")));
}

#[test]
fn a_missing_tool_is_an_error_and_never_a_red() {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: anyone\nrunners:\n  - kind: pytest\n    command: no-such-pytest\n");
    repo.write("test_a.py", "def test_a():\n    assert False\n");
    repo.write("a.rs", "#[test]\nfn a() {}\n");
    repo.start(
        &["in.txt"],
        &["test: test_a.py::test_a", "run: no-such-program", "test: a.rs::a", "test: gone.py::test_a"],
    );
    let said = repo.ambit("verify").refused(&["proof-error"; 4]).says("no-such-pytest").says("is missing");
    said.says("no runner serves a.rs").says("gone.py does not exist").says(".ambit/tasks/t.md:9");
    assert_eq!(
        (repo.evidence(), &repo.status()["task"]["criteria"][0]["red"]),
        (vec!["error".into(); 4], &json!(null))
    );
}

#[test]
fn a_path_cannot_leave_the_repository() {
    let repo = Sandbox::started();
    for args in [
        "allow ../x",
        "allow /etc/passwd",
        "revert ../x",
        "new Out --file dir/../../x",
        "new Out --test ../t.py::test_a",
    ] {
        repo.ambit(args).refused(&["invalid-request"]).says("leaves the repository");
    }
    repo.ambit("new '../../x' --id ../../y").ok().says(".ambit/tasks/y.md");
}

#[test]
fn users_text_cannot_drive_the_terminal() {
    let repo = Sandbox::simple().with("CLICOLOR_FORCE", "1");
    repo.replace(".ambit/tasks/t.md", "A task", "A \x1b]0;title\x07 task");
    assert!(!repo.ambit("list").ok().says("title").stdout.contains("\x1b]"));
}

#[test]
fn an_unknown_request_gets_an_error_and_the_server_goes_on() {
    let repo = Sandbox::started();
    let mut editor = Editor::open(&repo);
    let requests = [
        ("no/suchMethod", json!({}), -32601),
        ("textDocument/codeLens", json!({ "textDocument": 7 }), -32602),
        ("workspace/executeCommand", json!({ "command": "ambit.markDone" }), -32602),
        ("workspace/executeCommand", json!({ "command": "ambit.start", "arguments": [{ "task": 7 }] }), -32602),
    ];
    for (method, params, code) in requests {
        let id = editor.ask(method, params);
        assert_eq!(editor.response(id)["error"]["code"], code);
    }
    editor.notify("no/suchNotification", json!({}));
    editor.edit("never-opened.txt", (0, 0), (9, 9), "x");
    editor.open_file("out.txt");
    editor.edit("out.txt", (999, 999), (0, 0), "x");
    editor.expect("out.txt", &["out-of-scope"]);
    assert_eq!(each(&editor.run("ambit.allow", json!({}))["problems"], "code"), ["invalid-request"]);
}
