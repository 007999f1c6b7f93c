use super::*;
use crate::runtime::Runtime;
use serde_json::{Value, json};
use std::path::PathBuf;

/// Reads a payload that was sent to the hook in Claude Code's settings, which several runtimes load.
fn payload(text: impl ToString) -> Payload {
    Payload::parse(&text.to_string(), Runtime::named("claude").unwrap()).unwrap()
}

fn moment(text: impl ToString) -> Option<Moment> {
    payload(text).moment(|file| PathBuf::from(file))
}

fn stop(mut fields: Value) -> Payload {
    fields["hook_event_name"] = json!("Stop");
    payload(fields)
}

fn before(tool: &str, input: Value) -> Option<Moment> {
    moment(json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }))
}

#[test]
fn the_reply_is_in_the_dialect_of_the_payload() {
    let block = json!({ "decision": "block", "reason": "r" });
    let nested = json!({ "decision": "block", "reason": "r", "hookEventName": "Stop" });
    let cases = [
        (json!({ "hook_event_name": "Stop" }), block),
        (json!({ "hook_event_name": "AfterAgent", "timestamp": 1 }), json!({ "decision": "deny", "reason": "r" })),
        (
            json!({ "hook_event_name": "stop", "cursor_version": "3", "timestamp": 1 }),
            json!({ "followup_message": "r" }),
        ),
        (
            json!({ "stopReason": "end_turn", "timestamp": 1 }),
            json!({ "decision": "block", "reason": "r", "hookSpecificOutput": nested }),
        ),
    ];
    for (sent, expected) in cases {
        assert_eq!(payload(&sent).respond(&Reply::GoOn("r".into())), Response::Json(expected), "{sent}");
    }
}

#[test]
fn a_session_is_known_by_its_runtimes_own_field_and_by_the_subagent() {
    assert_eq!(stop(json!({ "session_id": "s", "conversation_id": "c" })).session(), "c");
    assert_eq!(stop(json!({ "session_id": "s", "agent_id": "a" })).listener(), "sa");
    assert_eq!(stop(json!({ "cwd": "", "workspace_roots": ["/w"] })).folder(), Some("/w"));
}

#[test]
fn each_runtimes_way_to_write_an_edit_gives_the_same_text() {
    let calls = [
        ("Write", json!({ "file_path": "f", "content": "b b\r\n" })),
        ("Edit", json!({ "file_path": "f", "old_string": "a", "new_string": "b", "replace_all": true })),
        ("replace", json!({ "file_path": "f", "old_string": "a", "new_string": "b", "allow_multiple": true })),
        (
            "edit",
            json!({ "path": "f", "edits": [{ "oldText": "a", "newText": "b" }, { "oldText": "a", "newText": "b" }] }),
        ),
        ("replace_string_in_file", json!({ "filePath": "f", "oldString": "a a", "newString": "b b" })),
    ];
    for (tool, input) in calls {
        let Some(Moment::BeforeEdit(edits)) = before(tool, input) else { panic!("{tool} is no edit") };
        assert_eq!(edits[0].file, PathBuf::from("f"));
        assert_eq!(edits[0].edit.applied_to("a a\n").unwrap(), "b b\n", "{tool}");
    }
}

#[test]
fn reading_a_file_and_an_interrupted_stop_are_of_no_interest() {
    assert_eq!(before("Read", json!({ "file_path": "f" })), None);
    assert_eq!(before("str_replace_editor", json!({ "command": "view", "path": "f" })), None);
    assert_eq!(moment(json!({ "hook_event_name": "stop", "status": "aborted" })), None);
}

#[test]
fn a_damaged_payload_is_read_as_far_as_it_can_be() {
    let lone_surrogate =
        r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "\\ud83d \ud83d"}}"#;
    assert_eq!(moment(lone_surrogate), Some(Moment::BeforeShell { command: "\\ud83d \u{fffd}".into() }));
    let cut_off = r#"{"hook_event_name": "PreToolUse", "tool_input": {"file_path": "f"#;
    assert_eq!(moment(cut_off), Some(Moment::BeforeEdit(vec![])));
}

#[test]
fn a_payload_that_tells_no_event_is_unreadable() {
    for text in ["not JSON", "{}", "[]", r#"{"hook_event_name": ""}"#, r#"{"tool_name": "Write"}"#] {
        assert!(Payload::parse(text, Runtime::ALL[0]).is_none(), "{text}");
    }
    assert_eq!(payload(json!({ "toolName": "create" })).event_name(), "PreToolUse");
}
