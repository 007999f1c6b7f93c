//! What pytest means by its JUnit XML.

use super::junit;
use super::{BuildError, Case, CaseResult, Report, ends_alike};
use crate::basics::path::RepoPath;

pub fn parse(xml: &str) -> Report {
    let mut report = junit::parse(xml, false);
    // A module that can't be imported is written as a broken case with no class.
    for module in report.cases.extract_if(.., |case| case.suite.is_empty() && case.result == CaseResult::Broken) {
        let raised: Vec<&str> =
            module.message.lines().filter_map(|line| line.strip_prefix("E ")).map(str::trim).collect();
        let message = raised.last().map_or(module.message.as_str(), |last| last).to_owned();
        // A syntax error is a fault of the file that has it, whoever imports that file.
        let is_syntax = ["SyntaxError", "IndentationError", "TabError"].iter().any(|name| message.starts_with(name));
        let places = if is_syntax { vec![] } else { module.places };
        let at = raised.first().filter(|_| is_syntax).map(|at| format!(" ({at})")).unwrap_or_default();
        report.build_errors.push(BuildError { message: message + &at, places });
    }
    for case in report.cases.iter_mut().filter(|case| case.message.contains("[XPASS(strict)]")) {
        (case.result, case.message) = (CaseResult::Skipped, "expected to fail".to_owned());
    }
    report
}

/// Whether `case` is the test at `path` in `file`, one of its parameter sets, or a test of that class.
pub fn is_case_of(case: &Case, file: &RepoPath, path: &[String]) -> bool {
    let module = file.as_str().trim_end_matches(".py").replace('/', ".");
    let is_in = |classes: &[String]| {
        let classes: String = classes.iter().flat_map(|class| [".", class]).collect();
        case.suite.strip_suffix(&classes).is_some_and(|printed| ends_alike(printed, &module, '.'))
    };
    let Some((name, classes)) = path.split_last() else { return false };
    let is_named = case.name.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('['));
    // A module that skips itself is written as one case, named after the module.
    let is_whole_module = case.suite.is_empty() && ends_alike(&case.name, &module, '.');
    (is_named && is_in(classes)) || is_in(path) || is_whole_module
}
