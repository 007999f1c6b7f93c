//! Reads jest's JSON. Vitest writes the same, and so does Ambit's reporter for `node --test`.

use super::{BuildError, Case, CaseResult, Printed, Report, stack_places};
use crate::lang::syntax::find_test::IMPORTS;
use crate::lang::syntax::{FoundTest, fills};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
    invocations: u32,
    failing: bool,
    location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    line: u32,
}

pub fn parse(json: &str) -> Report {
    let run: Run = match serde_json::from_str(json) {
        Ok(run) => run,
        Err(error) => return Report::unreadable(json, error),
    };
    let mut report = Report { is_whole: true, ..Report::default() };
    for file in run.test_results {
        if file.assertion_results.is_empty() && !file.message.is_empty() {
            report.build_errors.push(load_error(&file.name, &file.message));
        }
        report.cases.extend(file.assertion_results.into_iter().map(|test| case(&file.name, test)));
    }
    report
}

fn case(file: &str, test: Test) -> Case {
    let failure = test.failure_messages.unwrap_or_default().into_iter().next();
    let result = match test.status.as_str() {
        _ if test.failing => CaseResult::Skipped,
        "passed" if failure.is_some() || test.invocations > 1 => CaseResult::Flaky,
        "passed" => CaseResult::Passed,
        "failed" => CaseResult::Failed,
        "broken" => CaseResult::Broken,
        _ => CaseResult::Skipped,
    };
    let failure = failure.unwrap_or_default();
    let words: Vec<&str> =
        failure.lines().take_while(|line| !line.starts_with("    at ")).filter(|line| !line.is_empty()).collect();
    // Before version 2, vitest puts a block with no name round the whole file.
    let blocks = test.ancestor_titles.into_iter().skip_while(String::is_empty);
    Case {
        suite: file.to_owned(),
        name: blocks.chain([test.title]).collect::<Vec<_>>().join("::"),
        line: test.location.map(|location| location.line),
        result,
        message: match words[..] {
            _ if test.status == "todo" => "todo".into(),
            // Vitest 3 loses its own message, and gives the one of the error that it took the stack from.
            ["Error: STACK_TRACE_ERROR"] => "Test timed out in vitest.".into(),
            _ => words.join("\n"),
        },
        places: stack_places(&failure),
    }
}

fn load_error(file: &str, message: &str) -> BuildError {
    let telling = |line: &&str| !line.is_empty() && !line.starts_with('●');
    let lines = || message.lines().map(str::trim).filter(telling);
    let cause = lines()
        .find(|line| line.contains("Error") && line.contains(": ") || line.starts_with("Cannot find"))
        .or(lines().next());
    let cause = cause.unwrap_or_default();
    let is_syntax =
        (cause.contains("SyntaxError") || message.contains("Transform failed") || message.contains("unexpected token"))
            && !cause.contains("export");
    let mut places: Vec<Printed> = if is_syntax { vec![] } else { stack_places(message) };
    // A module that can't be resolved is reported with its importer, and no line.
    let importer = ["imported from ", ") in "]
        .iter()
        .find_map(|lead| Some(cause.split_once(lead)?.1.trim_end_matches(". Does the file exist?")));
    places.extend(importer.map(|importer| (importer.to_owned(), IMPORTS)));
    let is_own_unresolved =
        cause.starts_with("Failed to resolve import") && file.ends_with(cause.split('"').nth(3).unwrap_or("\0"));
    places.extend(is_own_unresolved.then(|| (file.to_owned(), IMPORTS)));
    BuildError { message: cause.to_owned(), places }
}

/// Whether a case of the test's own file is that test, is in that block, or is one of its table's.
pub fn is_case_of(case: &Case, found: &FoundTest) -> bool {
    let name = found.path.join("::");
    let is_in_table = |symbol: &crate::lang::syntax::Symbol| {
        case.line.is_none_or(|line| symbol.lines.contains(line)) && fills(&name, &case.name)
    };
    case.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        || case.name.replace("::", " > ") == name
        || (found.has_table && found.symbol.as_ref().is_some_and(is_in_table))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_timeout_of_vitest_3_is_read_as_one() {
        let case = r#"{"title": "slow", "status": "failed", "failureMessages": ["Error: STACK_TRACE_ERROR\n    at task (a.js:1:2)"]}"#;
        let report = super::parse(&format!(r#"{{"testResults": [{{"name": "a.js", "assertionResults": [{case}]}}]}}"#));
        assert!(crate::runner::TIMEOUT_MARKS.iter().any(|mark| report.cases[0].message.contains(mark)));
    }
}
