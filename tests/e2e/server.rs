//! The language server: buffers, the disk, and editors of different abilities.

use crate::support::{Editor, Sandbox, each, items, numbered, task, text};
use serde_json::{Value, json};

const TASK: &str = ".ambit/tasks/t.md";

#[test]
fn another_process_writes_creates_and_deletes() {
    let repo = Sandbox::started();
    let mut editor = Editor::open(&repo);
    editor.open_file("other.txt");
    repo.write("out.txt", &numbered(&[(3, "a"), (4, "b"), (10, "out.txt"), (18, "c")]));
    repo.sh("echo more >> other.txt; rm dir/deep.txt; echo fine >> in.txt; mkdir ignored; echo > ignored/a");
    repo.write("app/[id] é.ts", "new\n");
    let expected = ["app/[id] é.ts:1", "dir/deep.txt:1", "other.txt:21", "out.txt:18", "out.txt:3"]
        .map(|place| format!("{place} out-of-scope"));
    editor.until(|editor| editor.all()[editor.all().len().min(1)..] == expected);
    assert_eq!(editor.diagnostics("out.txt")[0]["range"]["end"], json!({ "line": 3, "character": 1 }));
    assert!(text(&editor.diagnostics("dir/deep.txt")[0]["message"]).contains("was deleted"));

    assert_eq!(editor.fix("app/[id] é.ts", 1, "Allow")["ok"], true);
    repo.sh("git restore out.txt other.txt dir");
    editor.until(|editor| editor.all() == [".ambit/tasks/t.md:11 unproven"]);
}

#[test]
fn a_branch_with_slashes_in_its_name_is_moved_without_a_checkout() {
    let repo = Sandbox::simple();
    repo.sh("git switch -qc one/two/three; ambit start t; git clone -q . ../theirs");
    repo.sh("cd ../theirs; echo theirs >> out.txt; git commit -qam theirs");
    repo.sh("git pull -q --ff-only ../theirs; git tag pulled");
    let mut editor = Editor::open(&repo);
    for upkeep in ["true", "git pack-refs --all"] {
        repo.sh(upkeep);
        editor.settle();
        repo.sh("git update-ref -m reset refs/heads/one/two/three pulled~");
        editor.expect("out.txt", &["out-of-scope"]);
        repo.sh("git update-ref -m reset refs/heads/one/two/three pulled");
        editor.expect("out.txt", &[]);
    }
}

#[test]
fn merely_opening_a_file_warns_of_nothing() {
    let repo = Sandbox::simple();
    repo.write("crlf.txt", "\u{feff}a\r\nb");
    std::fs::write(repo.root.join("latin1.txt"), b"caf\xe9\n").unwrap();
    repo.sh("git add -A; git commit -qm more; echo dirty >> other.txt; ambit start t; echo > .out.txt.swp");
    let mut editor = Editor::open(&repo);
    for (path, content) in [
        ("crlf.txt", "a\nb\n"),
        ("latin1.txt", "café\n"),
        ("not-yet.txt", "\n"),
        ("ignored/a", "x"),
        (".git/COMMIT_EDITMSG", "x"),
    ] {
        editor.open_text(path, content);
    }
    editor.open_file("out.txt");
    editor.open_file("other.txt");
    let view =
        json!({ "uri": editor.uri("out.txt").replace("file:", "git:"), "languageId": "", "version": 0, "text": "old" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": view }));
    editor.settle();
    assert_eq!(editor.all(), [".ambit/tasks/t.md:10 unproven"]);
    assert_eq!(editor.run("ambit.verify", json!({}))["ok"], true, "and none of them is unsaved");

    editor.edit("latin1.txt", (0, 4), (0, 4), "s");
    editor.expect("latin1.txt", &["out-of-scope"]);
    editor.tell("didClose", "latin1.txt");
    editor.expect("latin1.txt", &[]);
}

#[test]
fn a_buffer_that_is_restored_with_edits_is_flagged() {
    let repo = Sandbox::started();
    let mut editor = Editor::open(&repo);
    editor.open_text("out.txt", "from the last session\n");
    editor.expect("out.txt", &["out-of-scope"]);
}

#[test]
fn positions_count_in_the_editors_own_unit() {
    for (client, encoding, before_x) in
        [("vscode", "utf-16", 3), ("neovim", "utf-8", 6), ("helix", "utf-8", 6), ("emacs28-eglot", "utf-16", 3)]
    {
        let repo = Sandbox::simple();
        repo.write("wide.txt", "a\r\né𝄞x\r\n");
        repo.ambit("start t").ok();
        let mut editor = Editor::like(&repo, client, |_| {});
        assert_eq!(
            (text(&editor.capabilities["positionEncoding"]), &editor.capabilities["textDocumentSync"]["change"]),
            (encoding, &json!(2))
        );
        editor.open_file("wide.txt");
        editor.edit("wide.txt", (1, before_x), (1, before_x + 1), "yz");
        assert_eq!(
            editor.expect("wide.txt", &["out-of-scope"])[0]["range"]["end"],
            json!({ "line": 1, "character": before_x + 2 })
        );
        editor.edit("wide.txt", (1, before_x), (1, before_x + 2), "x");
        editor.expect("wide.txt", &[]);
    }
}

#[test]
fn a_burst_of_keystrokes_is_applied_in_order() {
    let repo = Sandbox::started();
    let mut editor = Editor::open(&repo);
    editor.open_file("out.txt");
    editor.edit("out.txt", (19, 0), (19, 0), "!");
    editor.expect("out.txt", &["out-of-scope"]);
    for column in 0..500 {
        editor.edit("out.txt", (0, column), (0, column), "x");
    }
    for column in (0..500).rev() {
        editor.edit("out.txt", (0, column), (0, column + 1), "");
    }
    editor.edit("out.txt", (19, 0), (19, 1), "");
    editor.expect("out.txt", &[]);
}

#[test]
fn what_the_command_line_does_shows_at_once() {
    let repo = Sandbox::simple();
    repo.sh("git rm -rq .ambit; git commit -qm plain; echo dirty >> other.txt");
    let mut editor = Editor::like(&repo, "vscode", |params| {
        params["capabilities"]["experimental"] = json!({ "ambit": { "status": true } })
    });
    editor.open_file("out.txt");
    editor.edit("out.txt", (0, 0), (0, 0), "x");
    assert!(editor.lenses("out.txt").is_empty() && editor.heard.iter().all(|message| message["method"].is_null()));
    assert!(!repo.root.join(".git/ambit").exists(), "with no .ambit/, the server says and writes nothing");
    editor.tell("didClose", "out.txt");

    for command in ["init --unattended", "new T --file in.txt --run true --start", "verify", "pause", "start", "close"]
    {
        repo.ambit(command).ok();
        editor.agrees_with(&repo);
    }
    editor.hear(|message| message["method"] == "ambit/status" && message["params"]["task"]["proven"] == 1);
}

#[test]
fn every_lens_is_a_code_action_too() {
    let repo = Sandbox::simple();
    repo.write("test_a.py", "import os\n\ndef test_a():\n    pass\n");
    repo.write(TASK, &task(&["in.txt"], &["run: true", "manual", "keeps: test_a.py::test_a"]));
    let mut editor = Editor::like(&repo, "helix", |_| {});
    for is_started in [false, true] {
        for path in [TASK, "test_a.py"] {
            editor.open_file(path);
            let lenses = editor.lenses(path);
            assert!(!lenses.is_empty());
            for lens in lenses {
                let actions = editor.actions(path, lens["range"]["start"]["line"].as_u64().unwrap() as u32 + 1);
                let effect = |it: &Value| (it["command"]["command"].clone(), it["command"]["arguments"].clone());
                assert!(actions.iter().any(|action| effect(action) == effect(&lens)), "{lens}");
            }
        }
        assert_eq!(editor.fix(TASK, 1, if is_started { "Pause" } else { "Start" })["ok"], true);
    }
}

#[test]
fn an_unsaved_task_is_read_as_it_is_typed_and_moves_no_wall() {
    let repo = Sandbox::started();
    repo.write("out.txt", "stray\n");
    let mut editor = Editor::open(&repo);
    editor.open_file(TASK);
    editor.edit(TASK, (2, 0), (2, 0), "  - out.txt\n");
    editor.expect(TASK, &["unproven", "contract-changed"]);
    assert_eq!(editor.lens_titles(TASK).last().unwrap(), "11 ○ AC1: none · Run");
    assert_eq!(each(&editor.run("ambit.approve", json!({}))["problems"], "code"), ["unsaved-edits"]);
    editor.edit(TASK, (2, 4), (2, 4), "[");
    editor.expect(TASK, &["unproven", "invalid-file", "contract-changed"]);
    editor.expect("out.txt", &["out-of-scope"]);
}

#[test]
fn with_unsaved_edits_a_run_offers_to_save() {
    let repo = Sandbox::simple();
    repo.start(&["in.txt"], &["run: grep -q saved in.txt"]);
    let mut editor = Editor::like(&repo, "vscode", |params| {
        params["capabilities"]["experimental"] = json!({ "ambit": { "save": true } })
    });
    editor.open_file("in.txt");
    editor.retype("in.txt", "saved\n");
    assert_eq!(each(&editor.run("ambit.close", json!({}))["problems"], "code"), ["unsaved-edits"]);
    assert_eq!(repo.evidence(), ["none"]);

    let disk = repo.clone();
    editor.answer = Box::new(move |request| match text(&request["method"]) {
        "window/showMessageRequest" => Ok(request["params"]["actions"][0].clone()),
        "ambit/save" => {
            disk.write("in.txt", "saved\n");
            Ok(json!(true))
        }
        _ => Ok(Value::Null),
    });
    assert_eq!(editor.run("ambit.close", json!({}))["ok"], true);
}

#[test]
fn a_server_that_an_agent_started_is_no_person() {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: person\n");
    let mut editor = Editor::open(&repo.with("GEMINI_CLI", "1"));
    assert_eq!(each(&editor.run("ambit.start", json!({}))["problems"], "code"), ["needs-person"]);
}

#[test]
fn opening_a_repository_runs_none_of_its_commands() {
    let repo = Sandbox::simple();
    repo.start(&["in.txt"], &["run: touch ../ran"]);
    repo.sh("git config core.fsmonitor 'touch ../ran #'");
    let mut editor = Editor::open(&repo);
    editor.open_file(TASK);
    editor.settle();
    assert!(!repo.outside("ran").exists());
}

#[test]
fn the_exit_code_says_whether_it_was_shut_down() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let repo = Sandbox::started();
        let mut editor = Editor::open(&repo);
        if shuts_down {
            editor.request("shutdown", Value::Null);
        }
        editor.notify("exit", Value::Null);
        let _still_open = editor.server.stdin.take();
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn a_file_that_is_written_just_as_it_is_opened_has_no_unsaved_edit() {
    let repo = Sandbox::started();
    let (mut editor, as_read) = (Editor::open(&repo), repo.read("out.txt"));
    repo.sh("echo more >> out.txt");
    editor.open_text("out.txt", &as_read);
    assert_eq!(editor.run("ambit.close", json!({}))["problems"][0]["code"], "out-of-scope");
    editor.expect("out.txt", &["out-of-scope"]);
}

#[test]
fn a_long_list_of_tasks_is_cut_unless_all_are_asked_for() {
    let repo = Sandbox::started();
    for n in 0..205 {
        repo.write(&format!(".ambit/tasks/later-{n}.md"), &task(&["in.txt"], &["run: true"]));
    }
    let mut editor = Editor::open(&repo);
    for (params, listed, left_out) in [(json!({}), 201, 5), (json!({ "tasks": "all" }), 206, 0)] {
        let overview = editor.request("ambit/tasks", params);
        assert_eq!((items(&overview["tasks"]).len(), &overview["left_out"]), (listed, &json!(left_out)));
        assert_eq!(overview["tasks"][0]["id"], "t");
    }
}
