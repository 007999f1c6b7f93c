//! Reads the text that `cargo test` prints for one test binary, with both streams merged. Stable
//! Rust has no machine format.

use super::{BuildError, Case, CaseResult, Report, printed_place};

pub fn parse(output: &str) -> Report {
    let mut report = Report::default();
    let mut lines = output.lines().peekable();
    while let Some(line) = lines.next_if(|line| !is_banner(line)) {
        if let Some(error) = report.build_errors.last_mut().filter(|error| error.places.is_empty()) {
            error.places.extend(line.trim_start().strip_prefix("--> ").and_then(printed_place));
        }
        if line.starts_with("error[") || line.starts_with("error:") || line.starts_with("warning:") {
            report.build_errors.push(BuildError { message: line.to_owned(), places: vec![] });
        }
    }
    report.build_errors.retain(|error| error.message.starts_with("error") && !error.places.is_empty());
    // What a test prints comes after `failures:`, where it can't pass for a result.
    while let Some(line) = lines.next_if(|line| *line != "failures:" && !line.starts_with("test result: ")) {
        report.cases.extend(case(line));
    }
    let rest: Vec<&str> = lines.collect();
    report.is_whole = rest.iter().any(|line| line.starts_with("test result: "));
    for case in report.cases.iter_mut().filter(|case| case.result == CaseResult::Failed) {
        explain(case, &rest);
    }
    report
}

/// Whether `case` is the test with this path from the crate's root, or one of its cases.
pub fn is_case_of(case: &Case, name: &str, has_cases: bool) -> bool {
    case.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || (has_cases && rest.starts_with("::")))
}

/// How many test binaries ran. Two of them may hold tests of the same name.
pub fn binaries(output: &str) -> usize {
    output.lines().filter(|line| line.starts_with("     Running ") || line.starts_with("   Doc-tests ")).count()
}

fn is_banner(line: &str) -> bool {
    line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test"))
}

fn case(line: &str) -> Option<Case> {
    let (name, verdict) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let (result, message) = match verdict.trim_end() {
        "ok" => (CaseResult::Passed, ""),
        "FAILED" => (CaseResult::Failed, "the test failed"),
        other => (CaseResult::Skipped, other.strip_prefix("ignored")?.trim_start_matches([',', ' '])),
    };
    let name = name.strip_suffix(" - should panic").unwrap_or(name).to_owned();
    Some(Case { suite: String::new(), name, line: None, result, message: message.to_owned(), places: vec![] })
}

/// Takes the panic's message and place from the test's part of the failures.
fn explain(case: &mut Case, failures: &[&str]) {
    let heading = format!("---- {} stdout ----", case.name);
    let part = failures.iter().skip_while(|line| **line != heading).skip(1);
    let part: Vec<&str> =
        part.take_while(|line| !line.starts_with("---- ") && **line != "failures:").copied().collect();
    explain_panic(case, &part);
}

/// Reads nextest's JUnit XML, and the build errors in what it printed.
pub fn parse_nextest(xml: &str, output: &str) -> Report {
    let mut report = super::junit::parse(xml, true);
    report.build_errors = parse(output).build_errors;
    for case in report.cases.iter_mut().filter(|case| case.result == CaseResult::Failed) {
        explain_panic(case, &case.message.clone().lines().collect::<Vec<_>>());
    }
    report
}

fn explain_panic(case: &mut Case, part: &[&str]) {
    let panic = part.iter().rposition(|line| line.starts_with("thread '") && line.contains(" panicked at "));
    case.places.extend(panic.and_then(|at| printed_place(part[at].split_once(" panicked at ")?.1)));
    let is_message = |line: &&&str| !line.starts_with("note: run with") && **line != "stack backtrace:";
    let message: Vec<&str> = part[panic.map_or(0, |at| at + 1)..].iter().take_while(is_message).copied().collect();
    if message.iter().any(|line| !line.is_empty()) {
        case.message = message.join("\n").trim().to_owned();
    }
}
