//! What the server offers in task files: completion, navigation, hovers, warnings and quick fixes.

use crate::support::{Editor, Sandbox, each, items, text};
use serde_json::{Value, json};

const TASK: &str = ".ambit/tasks/limit.md";
const NEXT: &str = ".ambit/tasks/next.md";

fn project() -> Sandbox {
    let repo = Sandbox::fixture("pytest-limit");
    repo.write("docs/spec.md", "# Spec\n\n- **FR-001**: Limit the *rate*\n- **FR-002**: Say so\n");
    repo.write("app [ü]/a b.py", "");
    repo.write(NEXT, "---\nfiles: [src/limit.py#status]\nblocked_by: [nothing, limit]\nrequirements: [docs/spec.md#FR-002]\n---\n# Next\n");
    repo.sh("git add -A; git commit -qm more");
    repo
}

fn ask(editor: &mut Editor, method: &str, path: &str, (line, character): (usize, usize)) -> Value {
    let position = json!({ "line": line, "character": character });
    let params = json!({ "textDocument": { "uri": editor.uri(path) }, "position": position, "context": { "includeDeclaration": false, "triggerKind": 1 } });
    editor.request(&format!("textDocument/{method}"), params)
}

/// Each location as `path:line`.
fn places(editor: &Editor, found: &Value) -> Vec<String> {
    let all = if found.is_object() { std::slice::from_ref(found) } else { items(found) };
    let place = |it: &Value| {
        format!(
            "{}:{}",
            &text(&it["uri"])[editor.uri("").len() + 1..],
            it["range"]["start"]["line"].as_u64().unwrap() + 1
        )
    };
    all.iter().map(place).collect()
}

#[test]
fn what_is_being_typed_is_completed() {
    let rows: [(&str, &str, &[&str]); 11] = [
        ("---\nbl", "bl", &["files:", "blocked_by:", "requirements:"]),
        ("---\nfiles:\n  - sr", "sr", &["app [ü]/", "docs/", "src/", "tests/"]),
        ("---\nfiles: [docs, \"app [ü]/a", "a", &["a b.py"]),
        ("---\nfiles:\n  - src/billing.py#pr", "pr", &["CURRENCY", "price_in_cents"]),
        ("---\nblocked_by: [l", "l", &["limit"]),
        ("---\nrequirements:\n- docs/", "", &["api.md#", "spec.md#"]),
        ("---\nrequirements: docs/spec.md#F", "F", &["FR-001", "FR-002"]),
        ("---\n---\n- AC1: A\n  - k", "k", &["test:", "keeps:", "run:", "manual"]),
        ("---\n---\n- AC1: A\n  - test: tests/", "", &["test_limit.py::"]),
        (
            "---\n---\n- AC1: A\n  - keeps: `tests/test_limit.py::T",
            "T",
            &["test_sixth_request", "TestBasics::test_first_request"],
        ),
        ("---\n---\n- AC1: See src/", "", &[]),
    ];
    let repo = project();
    let mut editor = Editor::open(&repo);
    editor.open_file(NEXT);
    for (typed, replaced, labels) in rows {
        editor.retype(NEXT, typed);
        let end = (typed.matches('\n').count(), typed.lines().last().unwrap().encode_utf16().count());
        let found = ask(&mut editor, "completion", NEXT, end);
        assert_eq!(each(&found, "label"), labels, "{typed}");
        assert!(
            items(&found).iter().all(|it| it["textEdit"]["range"]["start"]["character"] == end.1 - replaced.len()),
            "{typed}"
        );
    }
}

#[test]
fn a_task_leads_to_what_it_names_and_back() {
    let repo = project();
    let mut editor = Editor::open(&repo);
    let rows = [
        ("definition", TASK, (13, 20), "tests/test_limit.py:9"),
        ("definition", NEXT, (1, 12), "src/limit.py:1"),
        ("definition", NEXT, (2, 24), ".ambit/tasks/limit.md:7"),
        ("definition", NEXT, (3, 20), "docs/spec.md:4"),
        ("references", "tests/test_limit.py", (3, 6), ".ambit/tasks/limit.md:12"),
        ("references", TASK, (6, 4), ".ambit/tasks/next.md:3"),
        ("references", "docs/spec.md", (3, 4), ".ambit/tasks/next.md:4"),
    ];
    for (method, path, at, expected) in rows {
        editor.open_file(path);
        let found = ask(&mut editor, method, path, at);
        assert_eq!(places(&editor, &found), [expected], "{method} {path}");
    }
    for method in ["definition", "references", "hover", "completion", "documentSymbol"] {
        assert_eq!(
            ask(&mut editor, method, "tests/test_limit.py", (4, 12)),
            Value::Null,
            "{method} is left to other servers"
        );
    }
    assert_eq!(ask(&mut editor, "hover", NEXT, (3, 20))["contents"]["value"], "**FR-002**  \nSay so");
    let outline = ask(&mut editor, "documentSymbol", TASK, (0, 0));
    assert_eq!(each(&outline, "name")[..2], ["files", "AC1: The sixth request in a minute gets status 429"]);
    assert_eq!(each(&outline[3]["children"], "name"), ["run: grep -q 429 docs/api.md"]);
}

#[test]
fn a_hover_tells_the_evidence_and_what_made_it_stale_with_pytest() {
    let repo = project();
    repo.person("start limit").ok();
    repo.ambit("verify AC1").exits(1);
    repo.replace("src/limit.py", "return 200", "return 429");
    repo.ambit("verify AC1").ok();
    repo.write("docs/api.md", "429");
    let mut editor = Editor::open(&repo);
    editor.open_file(TASK);
    let hover = ask(&mut editor, "hover", TASK, (10, 8));
    for words in [
        "test\\_sixth\\_request",
        "Passed at 20",
        "in a run of",
        "Stale: docs/api.md changed since.",
        "Red observed, at 20",
    ] {
        assert!(text(&hover["contents"]["value"]).contains(words), "no {words} in {hover}");
    }
}

#[test]
fn a_glob_that_matches_nothing_and_the_whole_repository_get_warnings() {
    let repo = project();
    repo.write(NEXT, &crate::support::task(&["src/*.rs", "**/*.py", "src/new.py", "."], &["manual"]));
    let mut editor = Editor::open(&repo);
    editor.expect(NEXT, &["unmatched-glob", "whole-repository"]);
    editor.agrees_with(&repo);
    repo.write("src/a.rs", "");
    editor.expect(NEXT, &["whole-repository"]);
}

#[test]
fn a_test_is_made_a_proof_and_a_changed_contract_is_shown() {
    let repo = project();
    repo.person("start limit").ok();
    let mut editor = Editor::open(&repo);
    editor.open_file("tests/test_limit.py");
    assert!(!each(&json!(editor.actions("tests/test_limit.py", 5)), "title").concat().contains("proof of AC1"));
    let answer = editor.fix("tests/test_limit.py", 5, "Use as the proof of AC4");
    assert!(
        text(&answer["message"]).ends_with("- AC4 manual\n  + AC4 test: tests/test_limit.py::test_sixth_request"),
        "{answer}"
    );
    assert!(!repo.codes().contains(&"contract-changed".to_owned()));

    repo.replace(TASK, "docs/**", "src/**");
    editor.until(|editor| editor.all().iter().any(|it| it.ends_with("contract-changed")));
    editor.fix(TASK, 2, "Show what changed");
    let shown = editor.hear(|message| message["method"] == "window/showDocument");
    assert!(
        repo.read(text(&shown["params"]["uri"]).split_once("repo/").unwrap().1).contains("-  - docs/**\n+  - src/**\n")
    );
}

#[test]
fn a_save_runs_the_proofs_only_if_the_editors_settings_say_so() {
    let repo = Sandbox::simple();
    repo.write(".ambit/config.yml", "approvals: anyone\nverifyOnSave: true\n");
    repo.ambit("start t").ok();
    let mut editor = Editor::open(&repo);
    editor.open_file("in.txt");
    editor.settle();
    editor.tell("didSave", "in.txt");
    editor.settle();
    assert_eq!(repo.evidence(), ["none"]);
    editor.expect(".ambit/tasks/t.md", &["unproven"]);
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "ambit": { "verifyOnSave": true } } }));
    editor.tell("didSave", "in.txt");
    editor.expect(".ambit/tasks/t.md", &[]);
}
