//! Reads findings from SARIF, and from the JSON of clippy, Ruff and ESLint.

use super::Concern;
use crate::path::RepoPath;
use crate::problem::Severity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Sarif,
    Clippy,
    Ruff,
    Eslint,
}

/// What a report says of one result.
struct Row<'a> {
    category: String,
    file: &'a Value,
    line: &'a Value,
    message: &'a Value,
    is_error: bool,
    is_security: bool,
    has_safe_fix: bool,
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Format {
    pub const CHOICES: &[(&str, Self)] =
        &[("sarif", Self::Sarif), ("clippy", Self::Clippy), ("ruff", Self::Ruff), ("eslint", Self::Eslint)];

    /// Nothing when `output` holds no whole report. `locate` gives a printed file's path and text.
    pub fn read(
        self,
        gate: &str,
        output: &str,
        locate: impl Fn(&str) -> Option<(RepoPath, Arc<str>)>,
    ) -> Option<Vec<Concern>> {
        // A tool's chatter may come before or after.
        let starts = output.split_inclusive('\n').scan(0, |at, line| Some(std::mem::replace(at, *at + line.len())));
        let value_at = |at: usize| serde_json::Deserializer::from_str(&output[at..]).into_iter::<Value>().next()?.ok();
        let values: Vec<Value> =
            starts.filter(|at| output[*at..].starts_with(['[', '{'])).filter_map(value_at).collect();
        let rows: Vec<Row> = match self {
            Self::Sarif => values.iter().find_map(|it| it["runs"].as_array())?.iter().flat_map(sarif).collect(),
            Self::Clippy => values
                .iter()
                .any(|it| it["reason"] == "build-finished")
                .then(|| values.iter().filter_map(clippy).collect())?,
            Self::Ruff => values.iter().find_map(Value::as_array)?.iter().map(ruff).collect(),
            Self::Eslint => values.iter().find_map(Value::as_array)?.iter().flat_map(eslint).collect(),
        };
        let concern = |row: Row| {
            let (path, text) = locate(word(row.file))?;
            let concern = Concern {
                severity: if row.is_error { Severity::Error } else { Severity::Warning },
                is_security: row.is_security,
                is_mechanical: row.has_safe_fix && !row.is_security,
                changes_behaviour: !row.has_safe_fix,
                ..Concern::new(gate, &row.category, path, row.line.as_u64().unwrap_or(1) as u32, word(row.message))
            };
            Some(concern.placed(&text))
        };
        let mut concerns: Vec<Concern> = rows.into_iter().filter_map(concern).collect();
        // Cargo reports a file once for each target that has it.
        concerns.sort_by(|a, b| {
            (&a.path, a.line, &a.category, &a.message).cmp(&(&b.path, b.line, &b.category, &b.message))
        });
        concerns.dedup();
        Some(concerns)
    }
}

fn sarif(run: &Value) -> Vec<Row<'_>> {
    let driver = &run["tool"]["driver"];
    let is_open =
        |it: &&Value| it["kind"].as_str().is_none_or(|kind| kind == "fail") && items(&it["suppressions"]).is_empty();
    let mut rows = vec![];
    for result in items(&run["results"]).iter().filter(is_open) {
        let by_id = || items(&driver["rules"]).iter().find(|rule| rule["id"] == result["ruleId"]);
        let rule = result["ruleIndex"]
            .as_u64()
            .and_then(|at| items(&driver["rules"]).get(at as usize))
            .or_else(by_id)
            .unwrap_or(&Value::Null);
        let (tool, id) = (word(&driver["name"]).to_lowercase(), result["ruleId"].as_str().unwrap_or(word(&rule["id"])));
        let place = &result["locations"][0]["physicalLocation"];
        let labels = format!("{tool} {id} {} {}", rule["properties"], result["properties"]).to_lowercase();
        rows.push(Row {
            category: format!("{tool}/{id}"),
            file: &place["artifactLocation"]["uri"],
            line: &place["region"]["startLine"],
            message: &result["message"]["text"],
            is_error: result["level"].as_str().unwrap_or(word(&rule["defaultConfiguration"]["level"])) == "error",
            is_security: ["security", "cwe", "bandit", "gosec", "gitleaks", "secret"]
                .iter()
                .any(|label| labels.contains(label)),
            has_safe_fix: !items(&result["fixes"]).is_empty(),
        });
    }
    rows
}

fn clippy(line: &Value) -> Option<Row<'_>> {
    let message = &line["message"];
    let span = items(&message["spans"]).iter().find(|span| span["is_primary"] == true)?;
    let mut suggestions = items(&message["children"]).iter().flat_map(|child| items(&child["spans"]));
    let code = message["code"]["code"].as_str().unwrap_or("error");
    Some(Row {
        category: code.strip_prefix("clippy::").map_or(format!("rustc/{code}"), |lint| format!("clippy/{lint}")),
        file: &span["file_name"],
        line: &span["line_start"],
        message: &message["message"],
        is_error: message["level"] == "error",
        is_security: code.contains("unsafe"),
        has_safe_fix: suggestions.any(|it| it["suggestion_applicability"] == "MachineApplicable"),
    })
}

fn ruff(it: &Value) -> Row<'_> {
    let code = it["code"].as_str().unwrap_or("syntax");
    Row {
        category: format!("ruff/{code}"),
        file: &it["filename"],
        line: &it["location"]["row"],
        message: &it["message"],
        is_error: code.contains("syntax"),
        is_security: code.strip_prefix('S').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())),
        has_safe_fix: it["fix"]["applicability"] == "safe",
    }
}

fn eslint(file: &Value) -> impl Iterator<Item = Row<'_>> {
    items(&file["messages"]).iter().map(|it| {
        let rule = it["ruleId"].as_str().unwrap_or("syntax");
        Row {
            category: format!("eslint/{rule}"),
            file: &file["filePath"],
            line: &it["line"],
            message: &it["message"],
            is_error: it["severity"] == 2,
            is_security: ["security", "unsanitized", "eval", "no-new-func", "no-script-url", "danger"]
                .iter()
                .any(|part| rule.contains(part)),
            has_safe_fix: it["fix"].is_object(),
        }
    })
}
