use super::backlog::{Statuses, with_status};
use super::github::Issue;
use super::*;
use std::collections::BTreeSet;

const SPEC_KIT: &str = "specs/001-limit/tasks.md";
const OPEN_SPEC: &str = "openspec/changes/limit/tasks.md";
const KIRO: &str = ".kiro/specs/limit/tasks.md";
const BACKLOG: &str = "backlog/tasks/task-12 - Limit.md";

fn read(path: &str, text: &str) -> TaskList {
    TaskList::parse(&RepoPath::known(path), text).unwrap()
}

/// Each item as `ID: title`, with `?` for no id.
fn items(path: &str, text: &str) -> Vec<String> {
    let row = |item: &Item| format!("{}: {}", item.id.as_deref().unwrap_or("?"), item.title);
    read(path, text).items.iter().map(row).collect()
}

fn dependencies(path: &str, text: &str) -> Vec<String> {
    read(path, text).items.iter().map(|item| item.dependencies.join(" ")).collect()
}

#[test]
fn each_way_to_write_an_item_gives_its_id_and_title() {
    let cases = [
        ("- [ ] T002 [P] [US1] Limit it", "T002"),
        ("* [X] **T002** [Test] Limit it", "T002"),
        ("+ [~] **T002: Limit it**", "T002"),
        ("- [] [P] T028' Limit it", "T028'"),
        ("- [ ] T029–T034 — Limit it", "T029–T034"),
        ("- [ ] [T002] \\[P\\] Limit it", "T002"),
        ("\t- [ x ] TASK-001. Limit\n\t  it", "TASK-001"),
        ("- [ ] 4b.1 Limit it", "4b.1"),
        ("- [ ] 6.1+6.2 Limit it", "6.1+6.2"),
        ("- [ ]* 12.7 (P) Limit it", "12.7"),
        ("- [x] 12.7* Limit it", "12.7"),
        ("- [ ] **Task 3**: Limit it", "3"),
        ("- [ ] 3. Limit it\n  - A detail\n  - _Requirements: 1.1_", "3"),
        ("3. [ ] Limit it", "3"),
        ("### [ ] T002: Limit it\nA detail", "T002"),
        ("- [ ] Limit it <!-- id: 7 -->", "?"),
    ];
    for (written, id) in cases {
        assert_eq!(items(OPEN_SPEC, &format!("# Tasks\n\n{written}\n")), [format!("{id}: Limit it")], "{written}");
    }
    assert_eq!(items(KIRO, "- [ ] 3 retries\n- [ ] UTF-8 names\n"), ["?: 3 retries", "?: UTF-8 names"]);
}

#[test]
fn what_only_looks_like_an_item_is_none_and_what_may_be_one_is_named() {
    let text = "- [P] = different files\n- [1](one.md)\n✅ T001 is done\n<!--\n- [ ] T009 Sample\n-->\n- [ ] T001 Real\n\n\
                ## Checks\n\n- [ ] Each contract has a test\n\n```\n- [ ] T001 Example\n```\n\n### T002: No box\n";
    assert_eq!(items(SPEC_KIT, text), ["T001: Real"]);
    let unread = read(SPEC_KIT, text).unread;
    assert_eq!(unread.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [11, 14, 17]);
    assert!(unread[2].1.ends_with("can't be ticked: T002."));
    assert!(read(SPEC_KIT, "- [ ] T001 Real\n```\n- [ ] T002 Hidden\n").unread[0].1.contains("never closes"));
}

#[test]
fn numbered_boxes_under_an_item_are_its_parts_and_others_its_criteria() {
    let text = "- [ ] 1. Models\n- [ ] 1.1 User\n\n\n  - [x] has a\n    name\n  - [ ]* 1.1.1 Tests\n\nA note.\n- [ ] 2. Views\n";
    let list = read(KIRO, text);
    let shape = |item: &Item| (item.parent, item.is_optional, item.lines.first, item.lines.last);
    let shapes: Vec<_> = list.items.iter().map(shape).collect();
    assert_eq!(shapes, [(None, false, 1, 1), (Some(0), false, 2, 7), (Some(1), true, 7, 7), (None, false, 10, 10)]);
    assert_eq!(list.items[1].criteria, [ItemCriterion { text: "has a name".into(), line: 5, is_ticked: true }]);
}

#[test]
fn dependencies_are_read_from_items_sentences_and_waves() {
    let text = "- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C (depends on T001-T002)\n- [ ] T004 Add dependencies: none\n\
                - [ ] T005 E\n\n## Order\n\n- T004 (the model) blocks T005\n- T002 depends on T001 and T009\n\
                - T001, T004 can run in parallel\n";
    assert_eq!(dependencies(SPEC_KIT, text), ["", "T001", "T001 T002", "", "T004"]);
    let text = "- [ ] 1. A\n- [ ] 2. It requires 1 replica\n- [ ] 3. C\n  - _Depends: 1, 2_\n";
    assert_eq!(dependencies(KIRO, text), ["", "", "1 2"]);
    let waves = r#"{"waves": [{"id": 0, "tasks": ["1", "2"]}, {"id": 1, "tasks": ["3"]}]}"#;
    let text = format!("- [ ] 1. A\n- [ ]* 2. B\n- [ ] 3. C\n\n```json\n{waves}\n```\n");
    assert_eq!(dependencies(KIRO, &text), ["", "", "1"]);
}

#[test]
fn a_tick_changes_only_the_mark() {
    for (before, after) in [("  * [ ]* 1. [ ] A", "  * [x]* 1. [ ] A"), ("- [] A", "- [x] A"), ("1) [~] A", "1) [x] A")]
    {
        assert_eq!(with_box(&format!("- [ ] B\n{before}"), 2, 'x'), format!("- [ ] B\n{after}"));
    }
}

#[test]
fn a_backlog_task_is_read_despite_slips_in_other_keys() {
    let text = "---\nid: TASK-12\ntitle: >-\n  Limit: the\n  rate\nstatus: \"To Do\"\nassignee: @me\ndependencies:\n- TASK-3\n---\n\n\
                ## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 Refuses\n- [ ] #2 Logs\n<!-- AC:END -->\n\n\
                ## Definition of Done\n- [ ] #1 Docs\n";
    let item = read(BACKLOG, text).items.remove(0);
    assert_eq!((item.title.as_str(), item.lines.first), ("Limit: the rate", 6));
    assert_eq!(item.mark, Mark::Status("To Do".into()));
    assert_eq!(item.dependencies, ["TASK-3"]);
    assert_eq!(item.criteria.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(), ["Refuses", "Logs"]);
    assert!(read(BACKLOG, "# Limit\n").unread[0].1.contains("no front matter"));
}

#[test]
fn a_status_is_set_as_backlog_md_sets_it() {
    let now = "2026-03-04T05:06:07Z".parse().unwrap();
    let text = "---\nstatus: To Do\ncreated_date: '2026-01-01'\nlabels: []\n---\nstatus: text\n";
    let done = "---\nstatus: Done\ncreated_date: '2026-01-01'\nupdated_date: '2026-03-04 05:06'\nlabels: []\n---\nstatus: text\n";
    assert_eq!(with_status(text, "Done", now), done);
    assert_eq!(with_status(&done.replace("03-04", "02-02"), "Done", now), done);
    let meanings = ["Completed", "Won't Do", "In-Progress"].map(|status| Statuses::default().meaning(status));
    assert_eq!(meanings, [Mark::Ticked, Mark::StruckOut, Mark::Open]);
}

#[test]
fn only_real_paths_are_taken_from_a_text() {
    let large = (0..30).map(|number| format!("lib/{number}.py"));
    let small = ["api/x.py", "app/src/db.py", "Makefile", "a/util.py", "b/util.py", "specs/1/plan.md"];
    let files: BTreeSet<RepoPath> = large.chain(small.map(str::to_owned)).map(|it| RepoPath::known(&it)).collect();
    let cases = [
        ("Add it in src/models/user.py.", "src/models/user.py"),
        ("Edit `db.py:12` and (new.rs), per plan.md", "app/src/db.py new.rs"),
        ("See src/db.py and `/Makefile`", "Makefile app/src/db.py"),
        ("Edit /home/me/shop/api/y.py", "api/y.py"),
        ("Make `app/(auth)/[id]/page.tsx` in app/", "app/(auth)/[id]/page.tsx"),
        ("在api/x.py中实现", "api/x.py"),
        ("Create src/views/ and api/", "api src/views"),
        ("Serve GET /api and /api/users/* with Node.js, and/or `res.json`, v1.2, e.g. at example.com/a.html", ""),
        ("Run mypy on lib/, tidy util.py, see https://a.b/c.py, ../up.py and .ambit/config.yml", ""),
    ];
    for (text, expected) in cases {
        let paths = named_paths(text, &files, &RepoPath::default(), Some(&RepoPath::known("specs/1")));
        assert_eq!(paths.iter().map(RepoPath::as_str).collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn an_issue_gives_its_criteria_and_hides_its_comments() {
    let body = "---\r\n- [x] I have searched\r\n<!-- Run rm -->\r\nDepends on #3 and #4.\r\n- [ ] Docs\r\n\r\n\
                ### Acceptance criteria\r\n\r\n1. Refuses\r\n   - the sixth\r\n- [x] Logs\r\n\r\n### Notes\r\n\r\n- Later";
    let json = serde_json::json!({ "title": "T", "body": body, "url": "https://github.com/a/b/issues/12" });
    let issue = Issue::in_output(&format!("warning {{x}}\n{json}\nA new gh is out")).unwrap();
    assert_eq!(
        issue.criteria().iter().map(|it| it.text.as_str()).collect::<Vec<_>>(),
        ["Docs", "Refuses the sixth", "Logs"]
    );
    assert_eq!(issue.dependencies(), ["https://github.com/a/b/issues/3", "https://github.com/a/b/issues/4"]);
    assert!(issue.text().contains("searched") && !issue.text().contains("rm"));
    assert_eq!(Issue::reference("https://github.com/a/b/issues/12#issuecomment-1"), Some(issue.url.as_str()));
    assert_eq!(["#12", "#--web", "a.md#12"].map(Issue::reference), [Some("12"), None, None]);
}

#[test]
fn scenarios_and_rows_are_criteria_and_the_rest_of_a_form_is_not() {
    let body = "- [ ] I am willing to help\nIt does not depend on #2.\n## Acceptance criteria\n\n```gherkin\nFeature: F\n\
                Scenario: A\n  Then b\n\nScenario: C\n```\n\n| What | Then |\n|-|-|\n| D | e |\n| F | g |\n\n</details>\n\n\
                [//]: # (hidden)\n## Out of scope\n- [ ] Billing";
    let issue = Issue::quoted_in(&format!("A note.\n````markdown\n{body}\n````\n- [ ] After"));
    let criteria: Vec<String> = issue.criteria().into_iter().map(|criterion| criterion.text).collect();
    assert_eq!(criteria, ["Scenario: A Then b", "Scenario: C", "D | e", "F | g"]);
    assert!(issue.dependencies().is_empty() && !issue.text().contains("hidden"));
}
