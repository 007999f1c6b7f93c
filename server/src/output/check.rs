//! The result of `ambit check`, in each of its formats.

use super::render;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{count, markdown};
use ambit_core::problem::{Code, Problem};
use ambit_core::pull_request::Review;
use ambit_core::pull_request::summary::section;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const NOT_IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn text(review: &Review) -> String {
    render::lines(&(review.to_text() + &verdict(review)))
}

pub fn json(review: &Review) -> Value {
    let mut value = json!(review);
    value["ok"] = review.problems.is_empty().into();
    value["message"] = verdict(review).into();
    value
}

/// The summary for a pull request's page, in Markdown.
pub fn summary(review: &Review) -> String {
    let mut text = format!("## Ambit\n\n{}\n", verdict(review));
    text += &section("Problems", review.problems.iter().map(problem_item).collect());
    text + &review.to_markdown()
}

/// GitHub's workflow commands. Users' text is only ever inside one, where it can't start another.
pub fn annotations(review: &Review) -> String {
    let mut text = String::new();
    for problem in &review.problems {
        let file = file_property(problem.path.as_ref());
        let line = problem.lines.map(|lines| format!(",line={}", lines.first)).unwrap_or_default();
        let message = escape_for_github(&problem.to_string());
        text += &format!("::error title=Ambit {}{file}{line}::{message}\n", problem.code.name());
    }
    for notice in &review.notices {
        let file = file_property(notice.path.as_ref());
        text += &format!("::notice title=Ambit {}{file}::{}\n", notice.kind, escape_for_github(&notice.message));
    }
    text + &verdict(review) + "\n"
}

pub fn sarif(review: &Review) -> Value {
    let mut rule_ids = BTreeSet::new();
    let mut results = vec![];
    for problem in &review.problems {
        rule_ids.insert(problem.code.name());
        results.push(sarif_result(problem.code.name(), "error", problem.clone()));
    }
    for notice in &review.notices {
        let as_problem = Problem { path: notice.path.clone(), ..Problem::new(Code::Unproven, &notice.message) };
        rule_ids.insert(notice.kind);
        results.push(sarif_result(notice.kind, "note", as_problem));
    }
    let rules: Vec<Value> = rule_ids.iter().map(|id| json!({ "id": id })).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Ambit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": results,
        }],
    })
}

/// Each line has a bar before it, so that none is taken for a command to the CI runner.
pub fn output_of_runs(problems: &[Problem]) -> String {
    let with_output = problems.iter().filter(|problem| problem.output_at.is_some());
    let lines = with_output.flat_map(|problem| problem.message.lines());
    render::lines(&lines.map(|line| format!("| {line}\n")).collect::<String>())
}

fn verdict(review: &Review) -> String {
    match review.problems.len() {
        0 => format!("The check passed, with {} proven.", count(review.tasks.len(), "task", "tasks")),
        problems => format!("The check failed, with {}.", count(problems, "problem", "problems")),
    }
}

fn problem_item(problem: &Problem) -> String {
    let place = markdown(&problem.place().unwrap_or_default());
    format!("- `{}` {place} {}\n", problem.code.name(), markdown(&problem.to_string()))
}

fn file_property(path: Option<&RepoPath>) -> String {
    let Some(path) = path else { return String::new() };
    format!(",file={}", escape_for_github(path.as_str()).replace(':', "%3A").replace(',', "%2C"))
}

fn escape_for_github(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(char::is_control, "\u{fffd}")
}

fn sarif_result(rule_id: &str, level: &str, problem: Problem) -> Value {
    // GitHub drops a result that has no place.
    let problem = problem.or_in_config();
    let uri = percent_encode(&problem.path.clone().unwrap_or_default().to_bytes(), NOT_IN_A_URI).to_string();
    let line = problem.lines.map_or(1, |lines| lines.first);
    let text = problem.to_string().replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": rule_id,
        "level": level,
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line } } }],
    })
}
