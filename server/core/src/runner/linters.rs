//! Reads findings from SARIF, and from the JSON of clippy, Ruff and ESLint.

use super::sarif;
use crate::authored::config::Format;
use crate::basics::path::RepoPath;
use crate::problem::Severity;
use crate::stored::finding::Finding;
use serde_json::Value;
use std::sync::Arc;

const NO_REPORT: &str = "there is none in the format that `findings` names";

/// What a report says of one result.
pub(super) struct Row {
    pub category: String,
    pub places: Vec<Place>,
    pub message: String,
    pub severity: Severity,
    pub is_security: bool,
    pub has_safe_fix: bool,
}

pub(super) struct Place {
    /// A path or a URI, as the tool printed it.
    pub file: String,
    pub line: Option<u64>,
    /// From the start of the file, where the tool gives no line.
    pub offset: Option<u64>,
}

/// The files that a report may name.
pub trait ReportedFiles {
    /// The file of the repository that a printed path or URI means, with its text.
    fn locate(&self, printed: &str) -> Option<(RepoPath, Arc<str>)>;
    fn is_changed(&self, path: &RepoPath) -> bool;
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The findings of every report in `output`. The error says why those can't be taken for all that there are.
pub fn read_findings(
    format: Format,
    gate: &str,
    output: &str,
    files: &impl ReportedFiles,
) -> Result<Vec<Finding>, String> {
    let values = json_values(output)?;
    let reports: Vec<&Value> = values.iter().filter(|value| is_report(format, value)).collect();
    let is_list_of_objects = |value: &Value| items(value).iter().any(Value::is_object);
    if reports.is_empty() || values.iter().any(|value| is_list_of_objects(value) && !is_report(format, value)) {
        return Err(NO_REPORT.into());
    }
    let mut rows = vec![];
    match format {
        Format::Sarif => {
            for log in reports {
                rows.extend(sarif::rows(log)?);
            }
        }
        Format::Clippy => {
            rows.extend(values.iter().filter_map(clippy));
            let has_failed = reports.iter().any(|end| end["success"] == false);
            if has_failed && rows.iter().all(|row| row.severity != Severity::Error) {
                return Err("cargo says that the build failed".into());
            }
        }
        Format::Ruff => rows.extend(reports.into_iter().flat_map(items).map(ruff)),
        Format::Eslint => rows.extend(reports.into_iter().flat_map(items).flat_map(eslint)),
    }
    let mut findings: Vec<Finding> = rows.iter().map(|row| row.finding(gate, files)).collect();
    // Cargo reports a file once for each target that has it.
    findings
        .sort_by(|a, b| (&a.path, a.line, &a.category, &a.message).cmp(&(&b.path, b.line, &b.category, &b.message)));
    findings.dedup();
    Ok(findings)
}

/// Cargo prints a line for each message, and this is the one that ends them.
fn is_report(format: Format, value: &Value) -> bool {
    let is_list_with = |field: &str| value.as_array().is_some_and(|list| list.iter().all(|it| it.get(field).is_some()));
    match format {
        Format::Sarif => sarif::is_log(value),
        Format::Clippy => value["reason"] == "build-finished",
        Format::Ruff => is_list_with("filename"),
        Format::Eslint => is_list_with("messages"),
    }
}

/// Each list or object that starts a line or follows another. A tool's chatter may come before, between or after.
fn json_values(output: &str) -> Result<Vec<Value>, String> {
    let (mut values, mut rest) = (vec![], output.trim_start());
    while !rest.is_empty() {
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let read = if rest.starts_with(['[', '{']) { stream.next() } else { None };
        rest = match read {
            Some(Ok(value)) => {
                values.push(value);
                &rest[stream.byte_offset()..]
            }
            Some(Err(error)) if starts_a_report(rest) => return Err(format!("it is cut off or damaged: {error}")),
            _ => rest.split_once('\n').map_or("", |(_, next)| next),
        }
        .trim_start();
    }
    Ok(values)
}

/// Chatter such as `[INFO] Starting` opens with a bracket too.
fn starts_a_report(text: &str) -> bool {
    let inner = text.strip_prefix('[').unwrap_or(text).trim_start();
    inner.is_empty()
        || inner
            .strip_prefix('{')
            .is_some_and(|fields| fields.trim().is_empty() || fields.trim_start().starts_with('"'))
}

impl Row {
    /// Of several places, one in a changed file stands for it. With none in the repository, it is still shown.
    fn finding(&self, gate: &str, files: &impl ReportedFiles) -> Finding {
        let located = self.places.iter().filter_map(|place| Some((place, files.locate(&place.file)?)));
        let located = located.min_by_key(|(_, (path, _))| !files.is_changed(path));
        let finding = match &located {
            Some((place, (path, text))) => {
                Finding::new(gate, &self.category, path.clone(), place.line_in(text), &self.message)
            }
            None => Finding::unplaced(gate, &self.category, self.places.first().map(Place::to_string), &self.message),
        };
        let finding = Finding {
            severity: self.severity,
            is_security: self.is_security,
            is_mechanical: self.has_safe_fix && !self.is_security,
            changes_behaviour: !self.has_safe_fix,
            ..finding
        };
        finding.placed(located.as_ref().map_or("", |(_, (_, text))| text))
    }
}

impl Place {
    fn at(file: &Value, line: &Value) -> Vec<Self> {
        Vec::from_iter(file.as_str().map(|file| Self { file: file.to_owned(), line: line.as_u64(), offset: None }))
    }

    fn line_in(&self, text: &str) -> u32 {
        let by_offset = |offset: u64| text.chars().take(offset as usize).filter(|c| *c == '\n').count() as u64 + 1;
        self.line.or(self.offset.map(by_offset)).unwrap_or(1) as u32
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))
    }
}

/// The file that a path which leads nowhere most likely means: one printed in a container, or from another folder.
/// A guess counts only if it is a changed file, so a wrong one can't have a finding dropped.
pub fn guess_changed_file<'a>(
    printed: &str,
    changed: impl Iterator<Item = &'a RepoPath> + Clone,
    exists: impl Fn(&RepoPath) -> bool,
) -> Option<RepoPath> {
    let parts: Vec<&str> = printed.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let mut endings = (0..parts.len()).map(|skipped| RepoPath::known(&parts[skipped..].join("/")));
    let ending = format!("/{}", parts.join("/"));
    if let [only] = changed.clone().filter(|path| path.as_str().ends_with(&ending)).collect::<Vec<_>>()[..] {
        return Some(only.clone());
    }
    endings.find(exists).filter(|longest| changed.clone().any(|path| path == longest))
}

fn severity(is_error: bool) -> Severity {
    if is_error { Severity::Error } else { Severity::Warning }
}

/// A message with no place and no code is a summary, such as "3 warnings emitted".
fn clippy(line: &Value) -> Option<Row> {
    let message = &line["message"];
    let span = items(&message["spans"]).iter().find(|span| span["is_primary"] == true);
    let code = message["code"]["code"].as_str();
    if span.is_none() && code.is_none() {
        return None;
    }
    let code = code.unwrap_or("error");
    let mut suggestions = items(&message["children"]).iter().flat_map(|child| items(&child["spans"]));
    Some(Row {
        category: code.strip_prefix("clippy::").map_or(format!("rustc/{code}"), |lint| format!("clippy/{lint}")),
        places: span.map(|span| Place::at(&span["file_name"], &span["line_start"])).unwrap_or_default(),
        message: word(&message["message"]).to_owned(),
        severity: severity(message["level"] == "error"),
        is_security: code.contains("unsafe"),
        has_safe_fix: suggestions.any(|it| it["suggestion_applicability"] == "MachineApplicable"),
    })
}

fn ruff(it: &Value) -> Row {
    let code = it["code"].as_str().unwrap_or("syntax");
    Row {
        category: format!("ruff/{code}"),
        places: Place::at(&it["filename"], &it["location"]["row"]),
        message: word(&it["message"]).to_owned(),
        severity: severity(code.contains("syntax")),
        is_security: code.strip_prefix('S').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())),
        has_safe_fix: it["fix"]["applicability"] == "safe",
    }
}

fn eslint(file: &Value) -> impl Iterator<Item = Row> {
    items(&file["messages"]).iter().map(|it| {
        let rule = it["ruleId"].as_str().unwrap_or("syntax");
        Row {
            category: format!("eslint/{rule}"),
            places: Place::at(&file["filePath"], &it["line"]),
            message: word(&it["message"]).to_owned(),
            severity: severity(it["severity"] == 2),
            is_security: ["security", "unsanitized", "eval", "no-new-func", "no-script-url", "danger"]
                .iter()
                .any(|part| rule.contains(part)),
            has_safe_fix: it["fix"].is_object(),
        }
    })
}
