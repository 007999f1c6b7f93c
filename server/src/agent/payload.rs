//! Each runtime's JSON, in and out. The dialect is told from the payload, because several runtimes
//! also load Claude Code's settings.

use ambit_core::agent::{Edit, Moment, Reply};
use serde_json::{Value, json};
use std::path::PathBuf;
use tower_lsp_server::gen_lsp_types::Uri;

const EDIT_TOOLS: &[&str] = &[
    "write",
    "edit",
    "multiedit",
    "notebookedit",
    "delete",
    "apply_patch",
    "write_file",
    "replace",
    "create",
    "str_replace_editor",
    "create_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "edit_notebook_file",
];
const SHELL_TOOLS: &[&str] = &["bash", "powershell", "shell", "run_shell_command", "run_in_terminal"];
const PATCH_HEADERS: &[&str] = &["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// Also Codex's, and that of Ambit's extension for Pi.
    Claude,
    Gemini,
    Cursor,
    /// Its command line reads a reply's top level, and VS Code reads `hookSpecificOutput`.
    Copilot,
}

/// JavaScript writes half of a surrogate pair as it is, as when it cuts a text short, and no strict parser takes that.
pub fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let length = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[6..];
                continue;
            }
            _ if rest.starts_with("\\\\") => 2,
            _ => 1,
        };
        mended += &rest[..length];
        rest = &rest[length..];
    }
    mended + rest
}

/// What can still be told of a payload that is cut off or nests too deep: its event, its tool and its dialect.
/// An edit then has no file, and is denied.
pub fn salvage(json: &str) -> Option<Value> {
    const FIELDS: &[&str] = &[
        "hook_event_name",
        "hookEventName",
        "tool_name",
        "toolName",
        "toolResult",
        "cwd",
        "session_id",
        "sessionId",
        "conversation_id",
        "cursor_version",
        "timestamp",
    ];
    let field = |name: &&str| {
        let value = json.split_once(&format!("\"{name}\""))?.1.trim_start().strip_prefix(':')?;
        let value = serde_json::Deserializer::from_str(value).into_iter::<Value>().next()?;
        Some(((*name).to_owned(), value.unwrap_or(Value::Bool(true))))
    };
    let mut payload = Value::Object(FIELDS.iter().filter_map(field).collect());
    if event(&payload).is_empty() {
        return None;
    }
    if text(&payload, &["tool_name", "toolName"]).is_none() {
        payload["tool_name"] = EDIT_TOOLS[0].into();
    }
    Some(payload)
}

/// The first of these fields that is text.
fn text<'a>(value: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| value[name].as_str())
}

/// Copilot's command line names no event.
fn event(payload: &Value) -> &str {
    let by_field = [
        ("toolResult", "PostToolUse"),
        ("toolName", "PreToolUse"),
        ("stopReason", "Stop"),
        ("trigger", "PreCompact"),
        ("source", "SessionStart"),
    ];
    let implied = || by_field.iter().find(|(field, _)| !payload[field].is_null()).map_or("", |(_, event)| event);
    text(payload, &["hook_event_name", "hookEventName"]).unwrap_or_else(implied)
}

pub fn session(payload: &Value) -> String {
    // What a subagent is told, its parent has not heard.
    [&["conversation_id", "session_id", "sessionId"][..], &["agent_id"]]
        .iter()
        .filter_map(|names| text(payload, names))
        .collect()
}

pub fn folder(payload: &Value) -> PathBuf {
    let named = payload["cwd"].as_str().filter(|cwd| !cwd.is_empty()).or(payload["workspace_roots"][0].as_str());
    std::env::current_dir().unwrap_or_default().join(named.unwrap_or_default())
}

/// Nothing for an event or a tool that is no concern of Ambit's.
pub fn moment(payload: &Value) -> Option<Moment<PathBuf>> {
    let tool = text(payload, &["tool_name", "toolName"]).unwrap_or_default().to_lowercase();
    let given = Some(&payload["tool_input"]).filter(|input| !input.is_null()).unwrap_or(&payload["toolArgs"]);
    let parsed = given.as_str().and_then(parse);
    let input = parsed.as_ref().unwrap_or(given);
    let (is_edit, is_shell) =
        (EDIT_TOOLS.contains(&&*tool) && input["command"] != "view", SHELL_TOOLS.contains(&&*tool));
    Some(match &*event(payload).to_lowercase() {
        "sessionstart" => Moment::Start,
        "pretooluse" | "beforetool" if is_edit => Moment::BeforeEdit(edits(input)),
        "pretooluse" | "beforetool" if is_shell => Moment::BeforeShell(input["command"].as_str()?.to_owned()),
        "posttooluse" | "posttoolusefailure" | "aftertool" if is_edit || is_shell => Moment::AfterTool,
        "precompact" => Moment::Compaction(None),
        "beforemodel" => {
            let first = payload["llm_request"]["messages"].as_array()?.iter().take(2);
            let summary = first.filter_map(|it| it["content"].as_str()).find(|it| it.contains("<state_snapshot>"))?;
            Moment::Compaction(Some(summary.to_owned()))
        }
        "afteragentresponse" => Moment::Said(payload["text"].as_str()?.to_owned()),
        "stop" | "agentstop" | "afteragent"
            if payload["status"].as_str().is_none_or(|status| status == "completed") =>
        {
            Moment::Stop(text(payload, &["last_assistant_message", "prompt_response"]).map(str::to_owned))
        }
        _ => return None,
    })
}

fn edits(input: &Value) -> Vec<(PathBuf, Edit)> {
    if let Some(parts) = input["replacements"].as_array() {
        return parts.iter().flat_map(edits).collect();
    }
    let Some(file) = text(input, &["file_path", "filePath", "notebook_path", "path"]) else {
        let patch = input.as_str().or(text(input, &["command", "input", "patch"])).unwrap_or_default();
        let files =
            patch.lines().filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)));
        return files.map(|file| (path(file.trim()), Edit::Unknown)).collect();
    };
    let step = |it: &Value| {
        let (old, new) = (
            text(it, &["old_string", "oldString", "old_str", "oldText"])?,
            text(it, &["new_string", "newString", "new_str", "newText"])?,
        );
        Some((old.to_owned(), new.to_owned(), it["replace_all"] == true || it["allow_multiple"] == true))
    };
    let steps = input["edits"]
        .as_array()
        .map_or(std::slice::from_ref(input), Vec::as_slice)
        .iter()
        .map(step)
        .collect::<Option<Vec<_>>>();
    let written = text(input, &["content", "contents", "file_text"]).map(|content| Edit::Write(content.to_owned()));
    vec![(path(file), written.or(steps.map(Edit::Replace)).unwrap_or(Edit::Unknown))]
}

/// Pi expands `~` and file URLs after its hooks have run.
fn path(typed: &str) -> PathBuf {
    let from_url = || Uri::parse(typed).ok().filter(|uri| uri.scheme() == "file")?.to_file_path().ok();
    typed
        .strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .or_else(from_url)
        .unwrap_or_else(|| typed.into())
}

impl Dialect {
    pub fn of(payload: &Value) -> Self {
        match event(payload) {
            _ if !payload["cursor_version"].is_null() || !payload["conversation_id"].is_null() => Self::Cursor,
            "BeforeTool" | "AfterTool" | "AfterAgent" => Self::Gemini,
            _ if !payload["timestamp"].is_null() => Self::Copilot,
            _ => Self::Claude,
        }
    }

    pub fn render(self, payload: &Value, reply: Reply) -> Value {
        let fields = match (self, &reply) {
            (_, Reply::Nothing) => return json!({}),
            (Self::Cursor, Reply::Deny(why)) => {
                return json!({ "permission": "deny", "user_message": why, "agent_message": why });
            }
            (Self::Cursor, Reply::Tell(text)) => return json!({ "additional_context": text }),
            (Self::Cursor, Reply::GoOn(why)) => return json!({ "followup_message": why }),
            (Self::Gemini, Reply::Deny(why) | Reply::GoOn(why)) => return json!({ "decision": "deny", "reason": why }),
            (_, Reply::Deny(why)) => json!({ "permissionDecision": "deny", "permissionDecisionReason": why }),
            (_, Reply::Tell(text)) => json!({ "additionalContext": text }),
            (_, Reply::GoOn(why)) => json!({ "decision": "block", "reason": why }),
        };
        let mut nested = fields.clone();
        nested["hookEventName"] = event(payload).into();
        let mut whole = if self == Self::Copilot || matches!(reply, Reply::GoOn(_)) { fields } else { json!({}) };
        if self == Self::Copilot || !matches!(reply, Reply::GoOn(_)) {
            whole["hookSpecificOutput"] = nested;
        }
        whole
    }
}
