//! Reads the JSON of clippy, Ruff and ESLint.

use super::tool_message::{ReportedPlace, ToolMessage, items, string};
use crate::problem::Severity;
use serde_json::Value;

const ESLINT_SECURITY_WORDS: &[&str] = &["security", "unsanitized", "eval", "no-new-func", "no-script-url", "danger"];

/// Cargo prints a line for each message, and this is the one that ends them.
pub(super) fn is_end_of_build(line: &Value) -> bool {
    line["reason"] == "build-finished"
}

/// A build that has failed with no error among its messages has not checked everything.
pub(super) fn clippy_messages(lines: &[Value]) -> Result<Vec<ToolMessage>, String> {
    let messages: Vec<ToolMessage> = lines.iter().filter_map(|line| clippy_message(&line["message"])).collect();
    let has_failed = lines.iter().any(|line| is_end_of_build(line) && line["success"] == false);
    if has_failed && messages.iter().all(|message| message.severity != Severity::Error) {
        return Err("cargo says that the build failed".to_owned());
    }
    Ok(messages)
}

pub(super) fn ruff_messages(reports: &[&Value]) -> Vec<ToolMessage> {
    reports.iter().flat_map(|report| items(report)).map(ruff_message).collect()
}

pub(super) fn eslint_messages(reports: &[&Value]) -> Vec<ToolMessage> {
    let mut messages = vec![];
    for file in reports.iter().flat_map(|report| items(report)) {
        for message in items(&file["messages"]) {
            messages.push(eslint_message(&file["filePath"], message));
        }
    }
    messages
}

fn clippy_message(message: &Value) -> Option<ToolMessage> {
    let span = items(&message["spans"]).iter().find(|span| span["is_primary"] == true);
    let code = message["code"]["code"].as_str();
    // A message with no place and no code is a summary, such as "3 warnings emitted".
    if span.is_none() && code.is_none() {
        return None;
    }
    let code = code.unwrap_or("error");
    let category = match code.strip_prefix("clippy::") {
        Some(lint) => format!("clippy/{lint}"),
        None => format!("rustc/{code}"),
    };
    let mut suggestions = items(&message["children"]).iter().flat_map(|child| items(&child["spans"]));
    Some(ToolMessage {
        category,
        places: span.map(|span| places(&span["file_name"], &span["line_start"])).unwrap_or_default(),
        text: string(&message["message"]).to_owned(),
        severity: if message["level"] == "error" { Severity::Error } else { Severity::Warning },
        is_security: code.contains("unsafe"),
        has_safe_fix: suggestions.any(|suggestion| suggestion["suggestion_applicability"] == "MachineApplicable"),
    })
}

fn ruff_message(violation: &Value) -> ToolMessage {
    let code = violation["code"].as_str().unwrap_or("syntax");
    ToolMessage {
        category: format!("ruff/{code}"),
        places: places(&violation["filename"], &violation["location"]["row"]),
        text: string(&violation["message"]).to_owned(),
        severity: if code.contains("syntax") { Severity::Error } else { Severity::Warning },
        is_security: code.strip_prefix('S').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())),
        has_safe_fix: violation["fix"]["applicability"] == "safe",
    }
}

fn eslint_message(file: &Value, message: &Value) -> ToolMessage {
    let rule = message["ruleId"].as_str().unwrap_or("syntax");
    ToolMessage {
        category: format!("eslint/{rule}"),
        places: places(file, &message["line"]),
        text: string(&message["message"]).to_owned(),
        severity: if message["severity"] == 2 { Severity::Error } else { Severity::Warning },
        is_security: ESLINT_SECURITY_WORDS.iter().any(|word| rule.contains(word)),
        has_safe_fix: message["fix"].is_object(),
    }
}

fn places(file: &Value, line: &Value) -> Vec<ReportedPlace> {
    let Some(file) = file.as_str() else { return vec![] };
    vec![ReportedPlace { file: file.to_owned(), line: line.as_u64(), offset: None }]
}
