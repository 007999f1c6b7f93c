//! Reads the findings in a gate's report, and says what they mean for its result.

use super::tool_message::{ToolMessage, items};
use super::{ReportedFiles, linters, sarif};
use crate::authored::config::Format;
use crate::basics::text::tail;
use crate::stored::finding::Finding;
use crate::stored::journal::{CheckOutcome, CheckResult};
use serde_json::{Deserializer, Value};

/// How many findings the message of a failed gate lists.
const FINDINGS_LISTED: usize = 5;

/// Adds what `read_findings` gave to the result of a gate that printed `output`. A gate that should have written a
/// report, and has not, does not pass.
pub fn with_findings(mut result: CheckResult, findings: Result<Vec<Finding>, String>, output: &str) -> CheckResult {
    let findings = match findings {
        Ok(findings) => findings,
        Err(cause) if result.outcome == CheckOutcome::Passed => {
            let message = format!("its report is missing or incomplete: {cause}.\n{}", tail(output));
            return CheckResult::error(message.trim_end());
        }
        Err(_) => return result,
    };
    if result.outcome == CheckOutcome::Failed && !findings.is_empty() {
        // The findings are easier to read than the end of the report that holds them.
        result.message = result.message.lines().next().unwrap_or_default().to_owned();
        for finding in findings.iter().take(FINDINGS_LISTED) {
            result.message += &format!("\n{}:{}: {}", finding.path, finding.line, finding.message);
        }
    }
    result.findings = Some(findings);
    result
}

/// The findings of every report in `output`. The error says why those can't be taken for all that there are.
pub fn read_findings(
    format: Format,
    gate: &str,
    output: &str,
    files: &impl ReportedFiles,
) -> Result<Vec<Finding>, String> {
    let messages = read_messages(format, &json_values(output)?)?;
    let mut findings: Vec<Finding> = messages.iter().map(|message| message.to_finding(gate, files)).collect();
    // Cargo reports a file once for each target that has it.
    findings.sort_by(|one, other| sort_key(one).cmp(&sort_key(other)));
    findings.dedup();
    Ok(findings)
}

fn sort_key(finding: &Finding) -> impl Ord {
    (&finding.path, finding.line, &finding.category, &finding.message)
}

fn read_messages(format: Format, values: &[Value]) -> Result<Vec<ToolMessage>, String> {
    let (reports, others): (Vec<&Value>, Vec<&Value>) = values.iter().partition(|value| is_report(format, value));
    let has_report_of_another_format = others.iter().any(|value| items(value).iter().any(Value::is_object));
    if reports.is_empty() || has_report_of_another_format {
        return Err("there is none in the format that `findings` names".to_owned());
    }
    match format {
        Format::Sarif => sarif::messages(&reports),
        Format::Clippy => linters::clippy_messages(values),
        Format::Ruff => Ok(linters::ruff_messages(&reports)),
        Format::Eslint => Ok(linters::eslint_messages(&reports)),
    }
}

fn is_report(format: Format, value: &Value) -> bool {
    match format {
        Format::Sarif => sarif::is_log(value),
        Format::Clippy => linters::is_end_of_build(value),
        Format::Ruff => is_list_with_field(value, "filename"),
        Format::Eslint => is_list_with_field(value, "messages"),
    }
}

fn is_list_with_field(value: &Value, field: &str) -> bool {
    value.as_array().is_some_and(|list| list.iter().all(|item| item.get(field).is_some()))
}

/// Each list or object that starts a line or follows another. A tool's chatter may come before, between or after.
fn json_values(output: &str) -> Result<Vec<Value>, String> {
    let mut values = vec![];
    let mut rest = output.trim_start();
    while !rest.is_empty() {
        if rest.starts_with(['[', '{']) {
            let mut stream = Deserializer::from_str(rest).into_iter::<Value>();
            match stream.next() {
                Some(Ok(value)) => {
                    values.push(value);
                    rest = rest[stream.byte_offset()..].trim_start();
                    continue;
                }
                Some(Err(error)) if starts_a_report(rest) => return Err(format!("it is cut off or damaged: {error}")),
                Some(Err(_)) | None => {}
            }
        }
        let Some((_chatter, next_lines)) = rest.split_once('\n') else { break };
        rest = next_lines.trim_start();
    }
    Ok(values)
}

/// Chatter such as `[INFO] Starting` opens with a bracket too.
fn starts_a_report(text: &str) -> bool {
    let inside = text.strip_prefix('[').unwrap_or(text).trim_start();
    match inside.strip_prefix('{').map(str::trim_start) {
        Some(fields) => fields.is_empty() || fields.starts_with('"'),
        None => inside.is_empty(),
    }
}
