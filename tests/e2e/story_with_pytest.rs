//! One task from start to receipt, on the command line and through the server.

use crate::support::{Editor, Sandbox, each, text};
use serde_json::json;

const TASK: &str = ".ambit/tasks/limit.md";
const FIX: &str = "return 429 if nth > 5 else 200";

#[test]
fn on_the_command_line() {
    let repo = Sandbox::fixture("pytest-limit");
    repo.person("start").ok().says("Started task limit");
    assert_eq!(repo.evidence(), ["none"; 4]);

    repo.replace("src/billing.py", "* 2", "* 3");
    repo.ambit("close")
        .refused(&["out-of-scope", "failed", "failed", "unproven"])
        .says("assert 200 == 429")
        .says("src/billing.py:5");
    assert_eq!(repo.evidence(), ["failed", "passed", "failed", "none"]);

    repo.sh("git restore src/billing.py && echo 429 >> docs/api.md");
    repo.replace("src/limit.py", "return 200", FIX);
    assert_eq!(repo.evidence(), ["stale", "stale", "stale", "none"]);
    repo.at("src").ambit("verify").ok().says("3 of 4 proven");
    assert_eq!(repo.status()["task"]["criteria"][0]["red"], "observed");

    repo.ambit("attest AC4 --note fine").refused(&["needs-person"]);
    repo.person("attest AC1 --note fine").refused(&["invalid-request"]);
    repo.person("attest ac4 --note 'It reads well'").ok();
    repo.replace("docs/api.md", "429", "Status 429");
    assert_eq!(repo.evidence(), ["stale"; 4]);
    repo.replace("docs/api.md", "Status 429", "429");
    repo.sh("git commit -qam fix");
    assert_eq!(repo.evidence(), ["passed"; 4], "an undone edit and a commit leave evidence fresh");

    repo.ambit("close --note 'Limit is five'").ok().says("4 criteria proven, 2 files changed");
    let receipt = repo.receipt("limit");
    assert_eq!(each(&receipt["changes"], "path"), ["docs/api.md", "src/limit.py"]);
    assert_eq!(receipt["changes"][1]["after"]["id"], repo.sh("git rev-parse HEAD:src/limit.py"));
    assert_eq!((&receipt["note"], &receipt["reds"][0]["how"]), (&json!("Limit is five"), &json!("observed")));
    assert_eq!(receipt["greens"][3]["attested"], json!([{ "name": "Tester", "via": "terminal" }, "It reads well"]));
    assert_eq!(receipt["reds"][0]["failure"], "assert 200 == 429");
    assert!(!receipt.to_string().contains("where"), "of a test's output, only the assertion reaches git");
    assert_eq!((repo.state("limit"), repo.status()), ("done".into(), json!({ "task": null, "problems": [] })));
    assert_eq!(repo.sh("git status --porcelain; git for-each-ref refs/ambit; git stash list"), "?? .ambit/ledger/");

    let log = repo.ambit("log limit --json").ok().json();
    let mut kinds = each(&log["events"], "kind");
    kinds.dedup();
    assert_eq!(
        kinds,
        ["approved", "started", "passed", "failed", "passed", "replayed", "attested", "compared", "closed"]
    );
}

#[test]
fn through_the_server() {
    let repo = Sandbox::fixture("pytest-limit");
    let mut editor = Editor::open(&repo);
    for path in [TASK, "src/billing.py", "tests/test_limit.py"] {
        editor.open_file(path);
    }
    assert_eq!(editor.lens_titles(TASK)[..3], ["7 0 of 4 proven", "7 Start", "11 ○ AC1: none"]);
    assert_eq!(editor.click(TASK, "Start")["ok"], true);
    editor.expect(TASK, &["unproven"; 4]);

    editor.edit("src/billing.py", (4, 22), (4, 23), "3");
    let stray = editor.expect("src/billing.py", &["out-of-scope"]).remove(0);
    assert_eq!(
        stray["range"],
        json!({ "start": { "line": 4, "character": 4 }, "end": { "line": 4, "character": 23 } })
    );
    assert!(text(&stray["message"]).contains("task limit") && stray["severity"] == 2);
    let link = &stray["relatedInformation"][0]["location"];
    assert_eq!((text(&link["uri"]), &link["range"]["start"]["line"]), (editor.uri(TASK).as_str(), &json!(1)));
    assert_eq!(each(&editor.click(TASK, "Close")["problems"], "code"), ["unsaved-edits"]);
    editor.edit("src/billing.py", (4, 22), (4, 23), "2");
    editor.expect("src/billing.py", &[]);

    assert_eq!(editor.click("tests/test_limit.py", "Proves AC1")["ok"], false);
    let failure = editor.expect(TASK, &["failed", "unproven", "unproven", "unproven"]).remove(0);
    assert!(text(&failure["message"]).contains("assert 200 == 429"));
    assert_eq!(failure["relatedInformation"][0]["location"]["range"]["start"]["line"], 4);
    assert_eq!(
        editor.lens_titles("tests/test_limit.py"),
        [
            "4 ✗ Proves AC1: The sixth request in a minute gets status 429 (failed)",
            "9 ○ Proves AC2: Requests under the limit still succeed (none)"
        ]
    );

    repo.replace("src/limit.py", "return 200", FIX);
    repo.write("docs/api.md", "429\n");
    editor.expect(TASK, &["stale-evidence", "unproven", "unproven", "unproven"]);
    assert_eq!(editor.click(TASK, "AC1: stale")["ok"], true);
    assert_eq!(editor.lens_titles(TASK)[..4], ["7 1 of 4 proven", "7 Close", "7 Pause", "11 ✓ AC1: passed · Run"]);
    assert_eq!(each(&editor.click(TASK, "Close")["problems"], "code"), ["unproven"]);
    assert_eq!(editor.run("ambit.attest", json!({ "criterion": "AC4", "note": "Seen" }))["ok"], true);
    assert_eq!(editor.click(TASK, "Close")["ok"], true);

    editor.expect(TASK, &[]);
    assert_eq!(editor.lens_titles(TASK)[0], "7 Done: 4 of 4 proven");
    assert_eq!(repo.receipt("limit")["by"]["via"], "editor");
    editor.hear(|message| {
        message["params"]["message"].as_str().is_some_and(|said| said.starts_with("Closed task limit"))
    });
    editor.hear(|message| message["method"] == "workspace/codeLens/refresh");
}
