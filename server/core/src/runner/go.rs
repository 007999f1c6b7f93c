//! Reads the events of `go test -json` for one package.

use super::{BuildError, Case, CaseResult, Report, printed_place};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
}

pub fn parse(output: &str) -> Report {
    let mut report = Report::default();
    let mut printed: HashMap<String, Vec<String>> = HashMap::new();
    let mut is_cached = false;
    for line in output.lines() {
        // Before Go 1.24, build errors are plain text.
        let event = serde_json::from_str(line).unwrap_or_else(|_| Event {
            action: "build-output".into(),
            output: line.into(),
            ..Event::default()
        });
        let text = event.output.trim().to_owned();
        match (event.action.as_str(), event.test) {
            ("build-output", _) => report
                .build_errors
                .extend(printed_place(&text).map(|place| BuildError { message: text, places: vec![place] })),
            ("output", Some(test)) if !text.starts_with("=== ") && !text.starts_with("--- ") => {
                printed.entry(test).or_default().push(text)
            }
            ("output", None) => is_cached |= text.starts_with("ok") && text.contains("(cached)"),
            ("pass" | "fail" | "skip", None) => report.is_whole = true,
            (action @ ("pass" | "fail" | "skip"), Some(name)) => {
                let lines = printed.remove(&name).unwrap_or_default();
                let result = match action {
                    "pass" => CaseResult::Passed,
                    "fail" => CaseResult::Failed,
                    _ => CaseResult::Skipped,
                };
                let places = lines.iter().filter_map(|line| printed_place(line)).collect();
                let words: Vec<&str> =
                    lines.iter().map(String::as_str).take_while(|line| !line.starts_with("goroutine ")).collect();
                report.cases.push(Case {
                    suite: event.package,
                    name,
                    line: None,
                    result,
                    message: words.join("\n"),
                    places,
                });
            }
            _ => {}
        }
    }
    for case in report.cases.iter_mut().filter(|_| is_cached) {
        (case.result, case.message) = (CaseResult::Skipped, "go showed a cached result".into());
    }
    report
}

/// The output as go prints it without `-json`.
pub fn printed(output: &str) -> String {
    output
        .split_inclusive('\n')
        .map(|line| serde_json::from_str(line).map_or_else(|_| line.to_owned(), |event: Event| event.output))
        .collect()
}

/// The name that go gives the test or subtest at `path`.
pub fn test_name(path: &[String]) -> String {
    path.join("/").replace("::", "/").replace(' ', "_")
}

/// Whether `case` is that test, one of its subtests, or a further subtest of the same name.
pub fn is_case_of(case: &Case, name: &str) -> bool {
    case.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '#']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_pass_and_a_parent_without_its_subtest_are_no_pass() {
        let cached = parse(include_str!("../../../../fixtures/reports/go-test/cached.stdout.txt"));
        assert_eq!(cached.cases.iter().map(|case| case.result).collect::<Vec<_>>(), [CaseResult::Skipped]);
        let parent = parse(include_str!("../../../../fixtures/reports/go-test/zero-subtest.stdout.txt"));
        assert!(is_case_of(&parent.cases[0], "TestParam") && !is_case_of(&parent.cases[0], "TestParam/nomatch"));
    }
}
