//! What the JUnit XML of an unknown runner says about a test in a given file.

use super::junit;
use super::{BuildError, Case, CaseResult, Report, ends_alike, printed_place};
use crate::basics::path::RepoPath;
use crate::lang::syntax::{Source, Symbol};

/// `output` is what the command printed, where a compiler names the lines that it rejects.
pub fn parse(reports: &[String], output: &str) -> Report {
    let parts: Vec<Report> = reports.iter().map(|xml| junit::parse(xml, false)).collect();
    let mut report =
        Report { is_whole: !parts.is_empty() && parts.iter().all(|part| part.is_whole), ..Report::default() };
    report.fault = parts.iter().find_map(|part| part.fault.clone());
    report.cases.extend(parts.into_iter().flat_map(|part| part.cases));
    // In Java an exception out of the test is an `error`. Only pytest means its set-up by that.
    for case in report
        .cases
        .iter_mut()
        .filter(|case| case.result == CaseResult::Broken && !case.message.starts_with("failed on "))
    {
        case.result = CaseResult::Failed;
    }
    let build_error = |line: &str| {
        let text =
            line.strip_prefix("[ERROR] ").or(line.strip_prefix("e: ")).or(line.contains(": error").then_some(line))?;
        Some(BuildError { message: text.to_owned(), places: vec![printed_place(&text.replacen(":[", ":", 1))?] })
    };
    if report.cases.is_empty() {
        report.build_errors.extend(output.lines().filter_map(build_error));
    }
    report
}

/// Whether `case` is the test at `path` in `file`, which is given from the runner's folder.
pub fn is_case_of(case: &Case, file: &RepoPath, source: &Source, path: &[String]) -> bool {
    let fits = |path: &[String]| fits(case, file, source.text(), path);
    let is_deeper_namesake = |other: &Symbol| other.is_test && other.path.len() > path.len() && fits(&other.path);
    fits(path) && !source.symbols().iter().any(is_deeper_namesake)
}

fn fits(case: &Case, file: &RepoPath, text: &str, path: &[String]) -> bool {
    let Some((leaf, outer)) = path.split_last() else { return false };
    let (suite, name) = (case.suite.trim(), case.name.trim());
    let is_named =
        |whole: &str| name.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '[', '/']));
    let has_name = is_named(&path.join(" > "))
        || is_named(&path.join(" "))
        || (is_named(leaf) && outer.iter().all(|block| suite.contains(block)));
    let dotted = |text: &str| text.replace(['/', '\\', '$', '+'], ".").replace("::", ".");
    let module = dotted(file.parent().unwrap_or_default().join(file.stem()).as_str());
    let class = dotted(suite);
    // A nested class follows the file's own; Go names the folder; other runners, the file itself.
    let mut outer_classes = class.match_indices('.').map(|(at, _)| &class[..at]).chain([class.as_str()]);
    let names_file = outer_classes.any(|class| ends_alike(class, &module, '.'))
        || (file.extension() == Some("go")
            && file.parent().is_some_and(|it| it.is_root() || ends_alike(suite, it.as_str(), '/')));
    // A runner that names no file can still be checked against the file's own words.
    let names_nothing_else = suite.is_empty()
        || suite == name
        || (!suite.contains('.') && suite.split(" < ").all(|block| text.contains(block)));
    has_name
        && text.contains(leaf.split(['[', '(', '/']).next().unwrap_or_default())
        && (names_file || names_nothing_else)
}
