//! Task files that are not written as the manual's are: their quick fixes, and those that 0.1.0 read otherwise.

use crate::support::{Editor, PROJECT, Sandbox};

const CLOSED: &str = ".ambit/tasks/closed.md";
const TASK: &str = ".ambit/tasks/t.md";

/// Ambit 0.1.0 closed the task `closed` and approved the task `open`. Both files are read otherwise now.
fn upgraded() -> Sandbox {
    let repo = Sandbox::bare();
    let copy = format!("from='{PROJECT}/fixtures/forms-0.1.0'; cp -R \"$from/ambit\" .ambit; cp \"$from/a.txt\" .");
    repo.sh(&format!("{copy}; git init -q; git add -A; git commit -qm first"));
    repo
}

#[test]
fn after_an_upgrade_a_finished_task_stays_as_it_was_and_an_open_one_is_approved_again() {
    let repo = upgraded();
    assert_eq!(repo.state("closed"), "done");
    repo.ambit("start open").refused(&["contract-changed"]).says("+ AC1 run: test -f b.txt");
    repo.ambit("approve open").ok();
    assert_eq!(repo.codes(), [""; 0]);
    repo.ambit("start open").ok();
}

#[test]
fn an_edit_to_a_task_that_an_earlier_release_closed_is_still_reported() {
    let repo = upgraded();
    repo.ambit("approve open").ok();
    let approved = repo.read(CLOSED);
    let edits = [
        ("[a.txt]", "[a.txt, c.txt]"),
        ("It is fast", "It is not fast"),
        ("  - [ ] The manual is updated\n", ""),
        ("run: test -f a.txt", "run: true"),
        ("- It is fast", "- AC9: More\n- It is fast"),
        ("  - Also", "  - run: false\n  - Also"),
    ];
    for (old, new) in edits {
        repo.write(CLOSED, &approved.replace(old, new));
        assert!(repo.codes().contains(&"contract-changed".into()), "{new}");
    }
}

#[test]
fn a_task_that_this_release_closed_is_held_to_every_form() {
    let repo = Sandbox::simple();
    repo.write(TASK, "---\nfiles: [in.txt]\n---\n## Acceptance criteria\n- A\n  - run: true\n");
    repo.ambit("start t").ok();
    repo.write("in.txt", "new\n");
    repo.ambit("close").ok();
    repo.write(TASK, &(repo.read(TASK) + "\n```gherkin\nScenario: B\n```\n"));
    assert_eq!(repo.codes(), ["contract-changed"]);
}

#[test]
fn an_editor_gets_the_fix_of_an_unclear_line_with_its_title() {
    let repo = Sandbox::simple();
    let text = "---\nfiles: [in.txt]\n---\n## Acceptance criteria\n- É\n  - run: true\n\nÉ holds too.\n";
    let mut editor = Editor::open(&repo);
    editor.open_text(TASK, &text.replace('\n', "\r\n"));
    editor.expect(TASK, &["not-a-criterion"]);
    let action = &editor.actions(TASK, 8)[0];
    assert_eq!(action["title"], "Ambit: Make it a criterion");
    let edit = &action["edit"]["changes"][editor.uri(TASK)][0];
    let place = |end: &str| {
        let number = |name: &str| edit["range"][end][name].as_u64().unwrap() as u32;
        (number("line"), number("character"))
    };
    editor.edit(TASK, place("start"), place("end"), edit["newText"].as_str().unwrap());
    editor.expect(TASK, &[]);
}
