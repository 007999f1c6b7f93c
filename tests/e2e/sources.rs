//! Tasks that are made from the items of other tools' lists, and from issues.

use crate::support::{Editor, Forge, McpClient, Sandbox, each, items, task, text};
use serde_json::json;

const LIST: &str = "specs/001-limit/tasks.md";
const ITEMS: &str = "# Tasks\n\n## Phase 1: Core\n\n- [x] T001 Make the project\n- [ ] T002 [US1] Refuse in a.txt (FR-001)\n\
                     - [ ] T003 [P] Log it in b.txt (depends on T002)\n- [ ] T004 Run the tests\n\n## Phase 2: Polish\n\n\
                     - [ ] T005 Run the tests\n";
const SPEC: &str =
    "# Spec\n\n### User Story 1 - Limit (Priority: P1)\n\nFive.\n\n## Requirements\n\n- **FR-001**: Refuse\n";
const BACKLOG_TASK: &str = "backlog/tasks/task-1 - Limit.md";
const BACKLOG_TEXT: &str = "---\nid: TASK-1\ntitle: Limit\nstatus: To Do\ncreated_date: '2026-01-01 10:00'\ndependencies: []\n---\n\n\
                            ## Description\n\nIn a.txt\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Refuses\n\
                            - [ ] #2 Logs\n<!-- AC:END -->\n";

fn repo_with(approvals: &str, files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::bare();
    for (path, content) in [("a.txt", "a\n"), ("b.txt", "b\n")].iter().chain(files) {
        repo.write(path, content);
    }
    repo.write(".ambit/config.yml", &format!("approvals: {approvals}\n"));
    repo.sh("git init -q");
    repo.person("approve config").ok();
    repo.sh("git add -A; git commit -qm first; git switch -qc work");
    repo
}

fn spec_kit(approvals: &str) -> Sandbox {
    repo_with(approvals, &[(LIST, ITEMS), ("specs/001-limit/spec.md", SPEC)])
}

fn begin(repo: &Sandbox, source: &str) {
    repo.ambit(&format!("new --source '{source}' --file a.txt --run 'grep -q new a.txt' --start")).ok();
    repo.write("a.txt", &format!("{}new\n", repo.read("a.txt")));
}

fn ticked(list: &str, id: &str) -> String {
    list.replace(&format!("[ ] {id}"), &format!("[x] {id}"))
}

fn open_ids(repo: &Sandbox) -> Vec<String> {
    let list = repo.ambit("list --json").ok().json();
    let open = items(&list["tasks"]).iter().filter(|task| task["item"].is_string());
    open.map(|task| format!("{} {}", text(&task["id"]), text(&task["state"]))).collect()
}

#[test]
fn an_item_is_listed_made_a_task_and_ticked_with_no_other_byte_changed() {
    let saved = format!("\u{feff}{}", ITEMS.replace('\n', "\r\n"));
    let repo = repo_with("anyone", &[(LIST, &saved), ("specs/001-limit/spec.md", SPEC)]);
    assert_eq!(
        open_ids(&repo),
        ["001-limit-t002 todo", "001-limit-t003 blocked", "001-limit-t004 todo", "001-limit-t005 todo"]
    );
    repo.ambit("next").ok().says(&format!("ambit new --source '{LIST}#T002'"));
    repo.ambit("brief").ok().says("001-limit-t003 (blocked): Log it");
    let mut mcp = McpClient::connect(&repo);
    mcp.call("next", json!({}), "Refuse in a.txt").unwrap();
    mcp.call("new", json!({ "source": format!("{LIST}#T003"), "runs": ["true"] }), "b.txt").unwrap();
    mcp.disconnect();
    repo.ambit("start 001-limit-t003").refused(&["blocked"]).says(&format!("open at {LIST}#T002"));

    repo.at("specs").ambit("new --source 001-limit/tasks.md#t2 --run 'grep -q new a.txt' --start").ok();
    repo.ambit("brief").ok().says("spec.md#FR-001: Refuse").says("spec.md#US1").says("It may change only: a.txt");
    repo.ambit("new --source T002").exits(1).says("has a task already");
    repo.ambit("close").exits(1);
    assert_eq!(repo.read(LIST), saved);
    repo.write("a.txt", "new\n");
    repo.ambit("close").ok().says(&format!("Ticked {LIST}#T002."));
    assert_eq!(repo.read(LIST), ticked(&saved, "T002"));
    assert!(repo.codes().is_empty());

    repo.ambit("start 001-limit-t003").ok();
    repo.write("b.txt", "new\n");
    repo.ambit("close").ok().says("1 file changed");
    repo.sh("git add -A; git commit -qm work");
    repo.fresh_clone().ambit("check --base origin/main").ok();
    repo.ambit("reopen 001-limit-t003").ok().says("Cleared the tick");
    assert_eq!(repo.read(LIST), ticked(&saved, "T002"));
}

#[test]
fn a_tick_with_no_proof_is_a_claim_in_the_editor_the_hook_and_the_check() {
    let repo = spec_kit("anyone");
    let claimed = ticked(ITEMS, "T004");
    let mut editor = Editor::open(&repo);
    editor.open_file(LIST);
    editor.settle();
    editor.retype(LIST, &claimed);
    assert_eq!(editor.expect(LIST, &["unproven-claim"])[0]["range"]["start"]["line"], 7);
    let fix = editor.actions(LIST, 8).into_iter().find(|it| it["title"] == "Ambit: Clear the box").unwrap();
    let cleared = json!([{ "range": { "start": { "line": 7, "character": 3 }, "end": { "line": 7, "character": 4 } }, "newText": " " }]);
    assert_eq!(fix["edit"]["changes"][editor.uri(LIST)], cleared);
    editor.retype(LIST, ITEMS);
    editor.expect(LIST, &[]);

    let hook = |event: &str, tool: &str, input| {
        let payload = json!({ "hook_event_name": event, "session_id": "s", "cwd": repo.root, "tool_name": tool, "tool_input": input });
        repo.hook("claude", payload).to_string()
    };
    let edit = |old: &str, new: &str| {
        hook("PreToolUse", "Edit", json!({ "file_path": LIST, "old_string": old, "new_string": new }))
    };
    assert!(edit("[ ] T004", "[X] T004").contains("deny"));
    assert_eq!(edit("# Tasks", "# Tasks\n\n- [ ] T000 More"), "{}");
    repo.write(LIST, &claimed);
    assert!(
        hook("PostToolUse", "Bash", json!({ "command": "sed" })).contains("T004 is ticked, but Ambit has no proof")
    );
    assert!(hook("Stop", "", json!({})).contains("marks work as done"));
    assert_eq!(hook("Stop", "", json!({})), "{}");
    editor.agrees_with(&repo);

    repo.sh("git commit -qam tick");
    repo.ambit("check --base main").exits(1).says("unproven-claim");
    // Its twin's proof is none for it.
    begin(&repo, &format!("{LIST}#T005"));
    repo.ambit("close").ok();
    repo.sh("git add -A; git commit -qm work");
    repo.ambit("check --base main").exits(1).says("T004 is ticked");
    repo.replace(LIST, "- [x] T004 Run the tests\n", "");
    repo.replace(LIST, "- [ ] T003 [P] Log it in b.txt (depends on T002)\n", "");
    repo.ambit("check --base main").ok().says("taken out or reworded: T003").says(&format!("For {LIST}#T005"));
}

#[test]
fn old_ticks_are_history_whatever_becomes_of_their_items() {
    let repo = spec_kit("anyone");
    let claims_after = |list: &str| {
        repo.write(LIST, list);
        repo.codes().len()
    };
    assert_eq!(claims_after(&ITEMS.replace("T00", "T01").replace("- [", "* [")), 0);
    assert_eq!(claims_after(&ITEMS.replace("Make the project", "Set it all up")), 0);
    assert_eq!(claims_after(&ticked(&ITEMS.replace("[x]", "[ ]"), "T002")), 1);
    assert_eq!(
        claims_after(&ticked(ITEMS, "T002").replace("- [x] T001 Make the project\n", "").replace("T002", "T001")),
        1
    );
    assert_eq!(claims_after(&format!("{ITEMS}- [x] T006 Make the project\n")), 1);
    repo.sh("git checkout -q .; git mv specs/001-limit specs/002-rates");
    assert!(repo.codes().is_empty());

    let fresh = Sandbox::bare();
    fresh.write(LIST, ITEMS);
    fresh.sh("git init -q");
    fresh.ambit("init").ok().says("It plans with Spec Kit: 4 open items").says("#T002");
    assert!(fresh.codes().is_empty());
    fresh.write(LIST, &ticked(ITEMS, "T004"));
    assert_eq!(fresh.codes(), ["unproven-claim"]);
}

#[test]
fn the_documents_of_a_plan_need_no_task_and_code_among_them_does() {
    let repo = repo_with("anyone", &[]);
    let plan = ["specs/001-limit/plan.md", "specs/001-limit/contracts/api.yaml", "openspec/changes/a/.openspec.yaml"];
    plan.iter().for_each(|path| repo.write(path, "plan\n"));
    repo.write(LIST, &ITEMS.replace("[x]", "[ ]"));
    assert!(repo.codes().is_empty());
    begin(&repo, &format!("{LIST}#T004"));
    repo.ambit("close").ok();
    repo.sh("git add -A; git commit -qm work");
    repo.ambit("check --base main").ok();
    repo.sh("echo 'x = 1' > specs/001-limit/code.py; git add -A; git commit -qm code");
    repo.ambit("check --base main").exits(1).says("code.py");
}

#[test]
fn an_item_is_followed_or_reported_and_never_taken_for_its_neighbour() {
    let repo = spec_kit("anyone");
    begin(&repo, &format!("{LIST}#T004"));
    repo.write(LIST, &ITEMS.replace("- [ ] T004 Run the tests\n", "").replace("T005", "T006"));
    repo.ambit("close").refused(&["needs-another-look"]).says("is no longer at");
    let renumbered = ITEMS.replace("T005", "T006").replace("- [ ] T004", "- [ ] T004 Audit\n- [ ] T005");
    repo.sh("git mv specs/001-limit specs/007-limit; git commit -qm moved -- specs; ambit disown specs/*/spec.md specs/001-limit/spec.md");
    repo.write("specs/007-limit/tasks.md", &renumbered);
    repo.ambit("close").ok();
    assert_eq!(repo.read("specs/007-limit/tasks.md"), ticked(&renumbered, "T005"));
    assert!(open_ids(&repo).contains(&"007-limit-t004 todo".to_owned()));

    let repo = spec_kit("review");
    begin(&repo, &format!("{LIST}#T002"));
    let reworded = ITEMS.replace("Refuse in", "Allow in");
    repo.write(LIST, &reworded);
    repo.ambit("close").refused(&["needs-another-look"]).says("+ Allow in a.txt");
    repo.ambit("approve 001-limit-t002").refused(&["needs-person"]);
    repo.person("inbox").ok().says("ambit approve 001-limit-t002");
    repo.person("approve 001-limit-t002").ok();
    repo.person("close").ok();
    assert_eq!(repo.read(LIST), ticked(&reworded, "T002"));
}

#[test]
fn a_source_that_is_typed_by_hand_is_followed_too() {
    let repo = spec_kit("anyone");
    repo.write(
        ".ambit/tasks/t.md",
        &task(&["a.txt"], &["run: true"]).replacen("---\n", &format!("---\nsource: {LIST}#T002\n"), 1),
    );
    repo.ambit("start").ok();
    let renumbered = ITEMS.replace("T002", "T012").replace("T004", "T002");
    repo.write(LIST, &renumbered);
    repo.ambit("close").ok();
    assert_eq!(repo.read(LIST), ticked(&renumbered, "T012"));
}

#[test]
fn items_with_one_id_are_told_apart_in_an_archived_change_too() {
    let list = "## 1. Core\n\n- [ ] 1.1 Count\n- [ ] 1.1 Refuse at /api/*\n";
    let delta = "## ADDED Requirements\n\n### Requirement: Rate limit\n\nIt SHALL refuse.\n";
    let change = "openspec/changes/limit";
    let repo =
        repo_with("anyone", &[(&format!("{change}/tasks.md"), list), (&format!("{change}/specs/api/spec.md"), delta)]);
    repo.ambit(&format!("new --source {change}/tasks.md#1.1")).exits(1).says("tasks.md#L4' (Refuse");
    begin(&repo, &format!("{change}/tasks.md#L4"));
    repo.ambit("brief").ok().says("spec.md#Rate limit: It SHALL refuse.");
    repo.ambit("close").ok();
    assert_eq!(repo.read(&format!("{change}/tasks.md")), ticked(list, "1.1 Refuse"));
    repo.sh(&format!("mkdir openspec/changes/archive; mv {change} openspec/changes/archive/2026-01-02-limit"));
    assert!(!repo.codes().contains(&"unproven-claim".to_owned()));
    assert!(open_ids(&repo).is_empty());
}

#[test]
fn a_kiro_item_has_its_requirements_and_its_parent_needs_no_proof() {
    let list = "- [ ] 1. Limits\n  - [ ] 1.1 Refuse\n    - Edit a.txt\n    - _Requirements: 1.1, 9.9_\n    - **验证需求: 1.1-1.2**\n  - [ ]* 1.2 Fuzz\n";
    let spec =
        "### Requirement 1\n\n#### Acceptance Criteria\n\n1. It SHALL refuse\n2. It SHALL log\n3. It SHALL sing\n";
    let path = ".kiro/specs/limit/tasks.md";
    let repo = repo_with("anyone", &[(path, list), (".kiro/specs/limit/requirements.md", spec)]);
    assert_eq!(open_ids(&repo), ["limit-1-1 todo", "limit-1-2 todo"]);
    repo.ambit(&format!("new --source {path}#1.1 --run true --start")).ok().says("states twice: 9.9");
    let brief = repo.ambit("brief").ok().says("#1.2: It SHALL log").says("It may change only: a.txt").stdout;
    assert!(!brief.contains("sing"));
    repo.write(path, &ticked(list, "1. "));
    assert!(repo.codes().contains(&"unproven-claim".to_owned()));
    repo.ambit("close").ok();
    assert!(repo.codes().is_empty());
}

#[test]
fn a_backlog_task_keeps_its_criteria_and_gets_its_status_once_a_person_accepts_it() {
    let second = BACKLOG_TEXT.replace("TASK-1", "TASK-2").replace("[]", "[TASK-1]");
    let config = "statuses: [To Do, Doing, Shipped]\n";
    let files =
        [(BACKLOG_TASK, BACKLOG_TEXT), ("backlog/tasks/task-2 - Limit.md", &second), ("backlog/config.yml", config)];
    let repo = repo_with("review", &files);
    assert_eq!(open_ids(&repo), ["task-1 todo", "task-2 blocked"]);
    repo.ambit("start task-1").ok().says("Under AC1, AC2, put `test: FILE`");
    let task = ".ambit/tasks/task-1.md";
    let drafted = repo.read(task);
    repo.replace(task, "- AC2: Logs\n  - manual\n", "");
    repo.ambit("start").refused(&["needs-another-look"]).says("lacks: Logs");
    repo.write(task, &drafted.replacen("- manual", "- run: true", 1));
    repo.ambit("start").ok();
    repo.replace(BACKLOG_TASK, "status: To Do", "status: Shipped");
    assert!(repo.codes().contains(&"unproven-claim".to_owned()));
    repo.replace(BACKLOG_TASK, "status: Shipped", "status: Doing");
    repo.ambit("close").ok().says("is implemented");
    assert!(repo.read(BACKLOG_TASK).contains("status: Doing"));
    assert_eq!(open_ids(&repo), ["task-2 todo"]);

    repo.person_answering("close task-1", "y\n").ok().says("Ticked");
    let done = repo.read(BACKLOG_TASK);
    let dated = done.lines().find(|line| line.starts_with("updated_date: '20")).unwrap();
    assert_eq!(done.replace(&format!("{dated}\n"), ""), BACKLOG_TEXT.replace("To Do", "Shipped").replace("[ ]", "[x]"));
    repo.sh("mkdir backlog/completed; mv backlog/tasks/task-1* backlog/completed");
    assert!(repo.codes().is_empty());
}

#[test]
fn a_task_that_is_done_by_a_merge_is_ticked_at_the_next_close() {
    let repo = spec_kit("review");
    repo.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git");
    begin(&repo, &format!("{LIST}#T004"));
    repo.ambit("close").ok();
    repo.sh("git add -A; git commit -qm work; git push -q origin HEAD:main; git fetch -q");
    assert_eq!((repo.state("001-limit-t004"), repo.read(LIST)), ("done".into(), ITEMS.into()));
    repo.ambit("close 001-limit-t004").ok().says("Ticked");
    repo.sh("git checkout -q specs");
    begin(&repo, &format!("{LIST}#T005"));
    repo.ambit("close").ok();
    assert_eq!(repo.read(LIST), ticked(ITEMS, "T004"));
}

#[test]
fn a_lens_starts_the_item_that_it_showed_and_then_has_its_evidence() {
    let repo = spec_kit("person");
    let mut editor = Editor::open(&repo);
    editor.open_file(LIST);
    editor.settle();
    let lenses = editor.lenses(LIST);
    assert_eq!(lenses.len(), 4);
    let overview = editor.request("ambit/tasks", json!({ "root": editor.uri("") }));
    assert_eq!(each(&overview["tasks"], "id")[..2], ["001-limit-t002", "001-limit-t003"]);

    let renumbered = ITEMS.replace("T003", "T013").replace("- [ ] T002", "- [ ] T002 Audit b.txt\n- [ ] T012");
    repo.write(LIST, &renumbered);
    editor.retype(LIST, &renumbered);
    editor.tell("didSave", LIST);
    editor.choose(&lenses[..1], "Start");
    assert_eq!(repo.status()["task"]["title"], "Refuse in a.txt (FR-001)");
    editor.settle();
    assert_eq!(editor.lens_titles(LIST)[1..4], ["7 0 of 1 proven", "7 Close", "7 Pause"]);
}

#[test]
fn an_issue_is_only_text_and_its_pull_request_closes_it_with_gh() {
    let repo = Sandbox::proposed("tier: medium\nbranch_strategy: per-task\n");
    repo.sh("git init -q --bare ../remote.git; git remote add origin \"$PWD/../remote.git\"; git push -q origin main");
    let (forge, repo) = Forge::serve(&repo);
    let body = "It is in `other.txt`.\n```\n---\n## Acceptance criteria\n- Fenced\n  - run: touch ran\n```\n\n\
                ## Acceptance criteria\n\n- [ ] Mended (run: `touch ran`)\n  - run: touch ran\n- [ ] test: a.py::b\n\n## Files\n\n- **\n";
    forge.file_issue("Mend it", body);
    repo.ambit("new --source '#2'").exits(2).says("gh could not read that issue");
    repo.write(LIST, ITEMS);
    repo.ambit("new --source '#1' --feature f --requirement FR-001 --run true").ok();
    repo.ambit("new --source http://github.localhost/acme/letters/issues/1").exits(1).says("has a task already");
    repo.ambit(&format!("new --source {LIST}#T004 --feature f --requirement FR-001 --file d.txt --run true")).ok();
    let file = ".ambit/features/f/tasks/issue-1.md";
    let drafted = repo.read(file);
    repo.write(file, &drafted[..drafted.find("- AC2").unwrap()]);
    repo.ambit("status").ok().says("lacks: test: a.py::b");
    repo.write(file, &drafted);
    repo.sh("git add specs; git commit -qm list; git push -q origin main");
    repo.person("close f").ok();

    repo.ambit("start issue-1").ok();
    repo.write("other.txt", "mended\n");
    repo.ambit("close").refused(&["unproven", "unproven"]);
    repo.in_terminal("ambit attest AC1 --note seen; ambit attest AC2 --note seen").ok();
    repo.ambit("close").ok();
    repo.person("close").ok();
    assert_eq!(repo.receipt("f--issue-1")["contract"]["files"], json!(["a.py", "other.txt"]));
    assert!(!repo.root.join("ran").exists());
    assert!(forge.body(0).contains("Closes http://github.localhost/acme/letters/issues/1\n"));

    // The tick goes into the commit of its task.
    repo.ambit("start 001-limit-t004").ok();
    repo.write("d.txt", "d\n");
    repo.ambit("close").ok();
    repo.person("close").ok();
    assert_eq!(
        repo.sh(&format!("git -C ../remote.git show task/f/001-limit-t004:{LIST}")),
        ticked(ITEMS, "T004").trim_end()
    );
}

#[test]
fn twins_and_titles_with_ids_are_followed_through_a_renumbering() {
    let path = ".kiro/specs/limit/tasks.md";
    let list = |titles: &[&str]| -> String {
        titles.iter().zip(1..).map(|(title, number)| format!("- [ ] {number}. {title}\n")).collect()
    };
    let repo = repo_with("anyone", &[(path, &list(&["A", "Checkpoint", "B", "Checkpoint"])), (LIST, ITEMS)]);
    begin(&repo, &format!("{path}#4"));
    for (titles, own) in
        [(&["Y", "Z", "A", "Checkpoint", "B", "C", "Checkpoint"][..], "7."), (&["A", "B", "Checkpoint"], "3.")]
    {
        repo.write(path, &list(titles));
        repo.ambit("close").ok();
        assert_eq!(repo.read(path), ticked(&list(titles), own));
        repo.ambit("reopen limit-4").ok();
    }
    repo.write(path, &list(&["A", "Checkpoint"]));
    repo.ambit("close").refused(&["needs-another-look"]);
    repo.sh("git checkout -q .kiro; ambit close");

    for id in ["T002", "T003"] {
        begin(&repo, &format!("{LIST}#{id}"));
        repo.ambit("close").ok();
    }
    repo.write(LIST, &repo.read(LIST).replace("T00", "T01"));
    assert_eq!(repo.codes(), [""; 0]);
    repo.write(LIST, &repo.read(LIST).replace("T01", "T00").replace("Log it", "Note it"));
    assert_eq!(repo.codes(), ["unproven-claim"]);
    repo.ambit("approve 001-limit-t003").ok();
    assert_eq!(repo.codes(), [""; 0]);
    repo.ambit("reopen 001-limit-t003").ok();
}

#[test]
fn a_change_with_the_name_of_an_archived_one_inherits_no_proof() {
    let list = "openspec/changes/bump/tasks.md";
    let delta = "openspec/changes/bump/specs/api/spec.md";
    let requirement = "### Requirement: Fresh\n\nIt SHALL use 1.\n";
    let repo =
        repo_with("anyone", &[(list, "- [ ] 1.1 Bump\n"), (delta, &format!("## ADDED Requirements\n\n{requirement}"))]);
    begin(&repo, "1.1");
    repo.ambit("close").ok();
    repo.write("openspec/specs/api/spec.md", requirement);
    repo.sh(
        "cd openspec/changes; mkdir archive; mv bump archive/2026-01-02-bump; git add -A ../..; git commit -qm one",
    );
    repo.write(delta, &format!("## MODIFIED Requirements\n\n{}", requirement.replace('1', "2")));
    repo.write(list, "- [x] 1.1 Bump\n");
    assert_eq!(repo.codes(), ["unproven-claim"]);
    repo.write(list, "- [ ] 1.1 Bump\n");
    begin(&repo, "1.1");
    repo.ambit("close").ok();
    assert_eq!((repo.read(list).as_str(), repo.codes()), ("- [x] 1.1 Bump\n", vec![]));
}

#[test]
fn a_proof_backs_no_criterion_that_came_later_and_struck_out_parts_back_nothing() {
    let path = ".kiro/specs/limit/tasks.md";
    let repo = repo_with("review", &[(BACKLOG_TASK, BACKLOG_TEXT), (path, "- [ ] 1. Limits\n  - [ ] 1.1 Refuse\n")]);
    begin(&repo, BACKLOG_TASK);
    repo.ambit("close").ok();
    let grown = BACKLOG_TEXT.replace("Logs\n", "Logs\n- [ ] #3 Sings\n");
    repo.write(BACKLOG_TASK, &grown);
    repo.sh("git add -A; git commit -qm work");
    repo.ambit("check --base main").exits(1).says("lacks: Sings");
    repo.write(BACKLOG_TASK, BACKLOG_TEXT);
    repo.person_answering("close task-1", "y\n").ok();
    repo.replace(BACKLOG_TASK, "Logs\n", "Logs\n- [x] #3 Sings\n");
    assert_eq!(repo.codes(), ["unproven-claim"; 2]);
    repo.write(BACKLOG_TASK, &grown);
    assert!(open_ids(&repo).contains(&"task-1-limit todo".to_owned()));
    repo.ambit("close task-1").exits(1);

    repo.write(path, "- [x] 1. Limits\n  - [ ] ~~1.1 Refuse~~\n");
    repo.ambit("check --base main").exits(1).says("1 is ticked").says("taken out or reworded: 1.1");
}

#[test]
fn a_tick_is_no_stray_of_the_next_task_even_under_the_limits() {
    let repo = spec_kit("review\nlimits:\n  never: [specs/**]");
    begin(&repo, &format!("{LIST}#T004"));
    repo.ambit("close").ok();
    begin(&repo, &format!("{LIST}#T005"));
    repo.person_answering("close 001-limit-t004", "y\n").ok().says("Ticked");
    assert_eq!(repo.strays(), [""; 0]);
    repo.replace(LIST, "Log it", "Skip it");
    assert_eq!(repo.strays(), [LIST]);
}

#[test]
fn an_item_with_only_the_title_of_a_done_one_is_another() {
    let repo = repo_with("anyone", &[(LIST, "## Login\n\n- [ ] T001 Write tests\n"), (BACKLOG_TASK, BACKLOG_TEXT)]);
    begin(&repo, "T001");
    repo.write(LIST, "## Billing\n\n- [ ] T009 Write tests\n");
    repo.ambit("close").refused(&["needs-another-look"]);
    repo.write(LIST, "## Sign-in\n\n- [ ] T001 Write tests\n");
    repo.ambit("close").ok().says("Ticked");
    repo.sh("git add -A; git commit -qm work; git branch -f main");
    repo.write(LIST, "## Billing\n\n- [ ] T009 Write tests\n");
    assert!(open_ids(&repo).contains(&"001-limit-t009 todo".to_owned()));
    repo.sh("git commit -qam billing; git branch -f main; mkdir backlog/completed; git mv backlog/tasks/* backlog/completed");
    repo.replace(LIST, "[ ]", "[x]");
    repo.ambit("check --base main").exits(1).says("T009 is ticked").says("taken out or reworded: task-1");
}
