//! Two editors, eight command lines and a stream of hooks, all at once.

use super::seeded::seeded;
use crate::support::{Editor, Sandbox, each, task};
use serde_json::json;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

const EDITORS: usize = 2;
const USERS: usize = EDITORS + 8;

#[test]
fn no_event_is_lost_and_there_is_one_focus_and_one_receipt() {
    let (repo, (_, rounds)) = (Sandbox::simple(), seeded(3, 40));
    (0..USERS).for_each(|n| repo.write(&format!(".ambit/tasks/t{n}.md"), &task(&["in.txt"], &["run: true", "manual"])));
    let (together, has_ended) = (Barrier::new(USERS), AtomicBool::new(false));
    let user = |n: usize| {
        let mut editor = (n < EDITORS).then(|| Editor::open(&repo));
        let mut act = |command: &str, words: &str, argument| match &mut editor {
            Some(editor) => editor.run(&format!("ambit.{command}"), argument),
            None => repo.ambit(&format!("{command} {words} --json")).json(),
        };
        together.wait();
        let started = act("start", &format!("t{n}"), json!({ "task": format!("t{n}") }));
        together.wait();
        let mut answers = vec![];
        for note in (0..rounds).map(|round| format!("{}-{n}-{round}", "x".repeat(4000))) {
            answers.push(act("attest", &format!("AC2 --note {note}"), json!({ "criterion": "AC2", "note": note })));
            answers.push(act("verify", "AC1", json!({ "criterion": "AC1" })));
        }
        together.wait();
        let closed = act("close", "", json!({}));
        together.wait();
        editor.iter_mut().for_each(|editor| editor.agrees_with(&repo));
        assert!(answers.iter().all(|it| it["ok"] == true), "{answers:?}");
        [(started, "focus-taken"), (closed, "no-active-task")].map(|(answer, refusal)| {
            assert!(answer["ok"] == true || each(&answer["problems"], "code") == [refusal], "{answer}");
            usize::from(answer["ok"] == true)
        })
    };
    let hooks = || {
        while !has_ended.load(Ordering::Relaxed) {
            let payload = |event| json!({ "hook_event_name": event, "session_id": "s", "tool_name": "Write", "tool_input": { "file_path": "out.txt" } });
            let reason = repo.hook("claude", payload("PreToolUse"))["hookSpecificOutput"]["permissionDecisionReason"]
                .to_string();
            assert!(
                reason.contains("out.txt is outside task") || reason.contains("No Ambit task is in focus"),
                "{reason}"
            );
            repo.hook("claude", payload("PostToolUse"));
        }
    };
    let wins = std::thread::scope(|scope| {
        scope.spawn(hooks);
        let users: Vec<_> = (0..USERS).map(|n| scope.spawn(move || user(n))).collect();
        let wins: Vec<_> = users.into_iter().map(|it| it.join()).collect();
        has_ended.store(true, Ordering::Relaxed);
        wins.into_iter().flatten().fold([0, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
    });

    let log = repo.ambit("log --json").ok().json();
    let count = |kind| each(&log["events"], "kind").iter().filter(|it| **it == kind).count();
    assert_eq!(
        (wins, ["started", "attested", "passed", "closed"].map(count)),
        ([1, 1], [1, USERS * rounds, USERS * rounds, 1])
    );
    assert_eq!(repo.sh("ls .ambit/ledger | grep -c receipt"), "1");
}
