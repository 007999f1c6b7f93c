//! A feature's phases, its gates, its audit and its trail.

use crate::support::{Editor, FEATURE, Sandbox, each, text};
use serde_json::{Value, json};

#[track_caller]
fn ok(outcome: Value) -> String {
    assert_eq!(outcome["ok"], true, "{outcome:#}");
    text(&outcome["message"]).to_owned()
}

#[track_caller]
fn refused(outcome: Value, codes: &[&str]) -> String {
    assert_eq!(each(&outcome["problems"], "code"), codes, "{outcome:#}");
    outcome.to_string()
}

#[test]
fn a_medium_feature_goes_from_explore_to_ship_in_the_editor_with_pytest() {
    let repo = Sandbox::bare();
    repo.write("quota.py", "");
    repo.write("pytest.ini", "[pytest]\npythonpath = .\n");
    repo.write(".ambit/config.yml", "version: 1\nrunners: [pytest]\ngates:\n  lint: '! grep -q TODO quota.py'\n");
    repo.sh("git init -q && git add -A && git commit -qm first");
    let mut editor = Editor::open(&repo);
    let file = |name: &str| format!(".ambit/features/quotas/{name}.md");
    let (intent, spec) = (file("intent"), file("spec"));

    ok(editor.run("ambit.feature", json!({ "title": "Quotas" })));
    editor.expect(&intent, &["incomplete-feature"; 2]);
    refused(editor.click(&intent, "Close explore"), &["incomplete-feature"; 2]);
    repo.write(
        &intent,
        "# Quotas\n## Intent\nFair use.\n## Objective\nNo one <b>starves</b>.\n## Terms\n- **Quota**: new\n",
    );
    assert!(
        refused(editor.run("ambit.close", json!({ "feature": "quotas" })), &["incomplete-feature"])
            .contains("term “Quota”")
    );
    repo.write("CONTEXT.md", "**Quota**: the requests of a month.\n");
    ok(editor.click(&intent, "Close explore"));

    // The templates are there, and count for nothing.
    assert!(
        refused(editor.click(&spec, "Close propose"), &["incomplete-feature"; 5])
            .contains("threat-model.md is not filled in")
    );
    repo.write(&file("threat-model"), "# Threats\n- **T-001**: A client floods us\n");
    let requirements =
        "- **FR-001**: Count to\n  five\n- **FR-002**: Refuse the sixth (T-001)\n- **FR-003**: Reset each month\n";
    repo.write(
        &spec,
        &format!("# Spec\n## Requirements\n{requirements}## Scenarios\nSix come.\n## Non-goals\nBilling.\n"),
    );
    let names = ["count", "refuse", "reset"];
    for (n, name) in names.iter().enumerate() {
        let new = json!({
            "title": name, "feature": "quotas", "files": ["quota.py"], "tests": [format!("test_{name}.py::test_it")],
            "requirements": [format!("FR-00{}", n + 1)], "blocked_by": names[n.saturating_sub(1)..n],
        });
        ok(editor.run("ambit.new", new));
    }
    refused(editor.run("ambit.start", json!({ "task": "count" })), &["blocked"]);
    ok(editor.run("ambit.reject", json!({ "feature": "quotas", "note": "Say whose month" })));
    editor.expect(&spec, &["rejected"]);
    repo.ambit("brief quotas").ok().says("Say whose month");
    repo.replace(&spec, "each month", "each month, in UTC");
    repo.ambit("close quotas").refused(&["needs-person"]);
    editor.settle();
    ok(editor.click(&spec, "Close propose"));

    let implement = |editor: &mut Editor, name: &str, extra: &str| {
        ok(editor.click(&file(&format!("tasks/{name}")), "Start"));
        repo.write(
            &format!("test_{name}.py"),
            &format!("import quota\n\ndef test_it():\n    assert quota.{name} == 5\n"),
        );
        refused(editor.run("ambit.verify", json!({})), &["failed"]);
        repo.write("quota.py", &format!("{}{name} = 5\n{extra}", repo.read("quota.py")));
        assert!(ok(editor.run("ambit.close", json!({}))).contains("is implemented (attempt 1)"));
    };
    let count = file("tasks/count");
    implement(&mut editor, "count", "# TODO\n");
    assert_eq!(repo.status()["task"]["state"], "implemented");
    repo.ambit("close").refused(&["needs-person"]);
    refused(editor.click(&count, "accept the change"), &["gate-failed"]);
    ok(editor.run("ambit.reject", json!({ "task": "count", "note": "No  `TODO`, *please*" })));
    repo.ambit("brief").ok().says("rejected attempt 1 at task quotas/count: No  `TODO`, *please*");
    repo.ambit("close").refused(&["rejected"]);
    repo.replace("quota.py", "# TODO\n", "");
    repo.ambit("close").ok().says("attempt 2");
    editor.settle();
    ok(editor.click(&count, "accept the change"));
    assert_eq!(repo.records("quotas--count.draft.").len(), 2);

    // Drift shows while it is typed, and stops every task once it is saved.
    editor.open_file(&spec);
    assert!(editor.lens_titles(&spec).contains(&"3 ✓ quotas/count: 1 of 1 proven".to_owned()));
    editor.edit(&spec, (3, 6), (3, 6), " a day");
    editor.expect(&spec, &["drift"]);
    assert!(editor.lens_titles(&spec).contains(&"3 ✗ quotas/count: drift".to_owned()));
    repo.replace(&spec, "  five", "  five a day");
    editor.tell("didSave", &spec);
    refused(editor.run("ambit.start", json!({ "task": "refuse" })), &["drift"]);
    assert!(
        ok(editor.run("ambit.reconcile", json!({ "note": "The unit is the caller's" })))
            .contains("- Count to five\n+ Count to five a day")
    );
    editor.expect(&spec, &[]);

    for name in ["refuse", "reset"] {
        refused(editor.click(&spec, "Close implement"), &vec!["unproven"; if name == "refuse" { 2 } else { 1 }]);
        implement(&mut editor, name, "");
        ok(editor.run("ambit.close", json!({})));
    }
    ok(editor.click(&spec, "Close implement"));

    repo.replace("quota.py", "count = 5", "count = 6");
    repo.write("debug.py", "x = 1\n");
    assert!(refused(editor.click(&spec, "Close audit"), &["failed", "orphan", "orphan"]).contains("verdict is reopen"));
    assert_eq!(repo.phase(), "implement");
    for (name, mend) in [("restore-count", "sed -i 's/count = 6/count = 5/' quota.py"), ("own-the-orphans", "true")] {
        ok(editor.click(&file(&format!("tasks/{name}")), "Start"));
        repo.sh(mend);
        editor.run("ambit.attest", json!({ "criterion": "AC1", "note": "Wanted" }));
        ok(editor.run("ambit.close", json!({})));
        ok(editor.run("ambit.close", json!({})));
    }
    ok(editor.click(&spec, "Close implement"));
    assert!(ok(editor.click(&spec, "Close audit")).contains("verdict is complete"));
    repo.ambit("close quotas").refused(&["needs-person"]);
    ok(editor.click(&spec, "Close ship"));
    assert_eq!((repo.phase(), repo.codes()), ("shipped".into(), vec![]));
    assert_eq!(repo.sh("git rev-list --count --all"), "1");

    // A fresh clone has the same states, and the trail.
    repo.sh("git add .ambit *.py CONTEXT.md; git commit -qm all");
    let clone = repo.fresh_clone();
    assert_eq!(clone.ambit("list --json").json(), repo.ambit("list --json").json());
    let log = clone.ambit("log quotas --json").ok().json();
    let mut kinds = each(&log["events"], "kind").into_iter();
    for kind in [
        "phase",
        "rejected",
        "approved",
        "failed",
        "implemented",
        "rejected",
        "passed",
        "closed",
        "reconciled",
        "audited",
        "audited",
        "phase",
    ] {
        assert!(kinds.any(|it| it == kind), "{kind} in {log:#}");
    }
    clone.ambit("log quotas").says("tier: medium");
    clone.ambit("report quotas -o ../page.html").ok();
    let page = clone.read("../page.html");
    assert!(
        page.contains("No one &lt;b&gt;starves")
            && page.contains("passed, red observed")
            && page.matches("<rect").count() == 5
    );
    assert!(!page.contains("<script") && !page.contains("http:") && !page.contains("assert 6 == 5"));
    assert!(!repo.sh("cat .ambit/ledger/* .ambit/features/quotas/tasks/*").contains("assert 6 == 5"));
}

#[test]
fn an_attempt_outlasts_a_pause_and_a_clone_and_can_be_edited_and_accepted() {
    let repo = Sandbox::planned("tier: medium\n");
    repo.implement("a").ok();
    let stop = json!({ "hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done." });
    assert_eq!(repo.hook("claude", &stop), json!({}));
    repo.ambit("pause").ok();
    repo.sh("git add -A; git commit -qm draft");
    for repo in [repo.fresh_clone(), repo] {
        assert_eq!(repo.state("f/a"), "implemented");
        repo.ambit("start c").refused(&["blocked", "blocked"]);
        repo.ambit("start a").ok();
        repo.write("a.txt", "a, edited\n");
        repo.person("close").ok().says("changed since the last attempt");
        assert_eq!(each(&repo.receipt("f--a")["changes"], "path"), ["a.txt"]);
    }
}

#[test]
fn rejecting_a_feature_at_ship_writes_a_task_for_the_reason() {
    let repo = Sandbox::planned("tier: small\n");
    for name in ["a", "b", "c"] {
        repo.implement(name).ok();
    }
    repo.ambit("close f").ok();
    repo.person("reject f --note 'Too plain'").ok();
    assert!(repo.read(&format!("{FEATURE}/tasks/answer-the-rejection.md")).contains("> Too plain"));
}

#[test]
fn an_audit_finds_what_no_task_built_or_owns_and_nothing_else() {
    let repo = Sandbox::proposed("tier: medium\n");
    repo.write("mine.txt", "from before\n");
    repo.person("close f").ok();
    repo.build(&["a", "b"]);
    repo.person("drop c --note Later").ok();
    repo.sh("echo x > theirs.txt; git add theirs.txt; git commit -qm theirs --author 'Colleague <c@example.com>'");
    repo.person("new Fix --file fix.txt --run true --start").ok();
    repo.sh("echo x > fix.txt; ambit close; echo stray > other.txt; git commit -qam stray; ambit close f");
    repo.ambit("close f")
        .refused(&["unproven", "orphan"])
        .says("FR-003 is not proven by any done task")
        .says("other.txt was edited");
    // The follow-up takes over a change that is committed already.
    repo.person("start own-the-orphans").ok().says("takes over the changes already made to other.txt");
}

#[test]
fn a_trace_takes_a_path_from_the_current_folder() {
    let repo = Sandbox::proposed("tier: medium\n");
    let traced = repo.at(FEATURE).ambit("trace spec.md#FR-001 --json").ok().json();
    assert_eq!(each(&traced["traces"][0]["requirements"], "id"), ["FR-001"]);
    repo.ambit("trace other.txt").refused(&["invalid-request"]);
}
