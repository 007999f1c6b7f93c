//! What a test runner reported, and the one rule for what that says about one test.

pub mod any;
pub mod cargo;
pub mod go;
pub mod jest;
pub mod junit;
pub mod linters;
pub mod pytest;
pub mod sarif;

use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::basics::text::{excerpt, list, tail};
use crate::lang::syntax::FoundTest;
use crate::stored::journal::ErrorCause;
use crate::stored::journal::{CheckOutcome, CheckResult};

/// A place as a runner printed it: a path from some folder of its own, and a line.
pub type Printed = (String, u32);

/// How two findings start, which each have advice of their own.
pub const NO_SUCH_TEST: &str = "there is no such test";

/// How runners say that they gave up on one test. That is no red.
const TIMEOUT_MARKS: &[&str] = &[
    "Exceeded timeout of",
    "Test timed out in",
    "Hook timed out in",
    "test timed out after",
    "Failed: Timeout",
    "test timeout",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub cases: Vec<Case>,
    pub build_errors: Vec<BuildError>,
    /// Whether the runner got to the end of its report.
    pub is_whole: bool,
    /// Why a report that was written could not be read.
    pub fault: Option<String>,
}

/// One attempt at one test, or at one case of a parametrised test.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// What holds it, in the runner's terms: a class, a file or a package.
    pub suite: String,
    pub name: String,
    pub line: Option<u32>,
    pub result: CaseResult,
    pub message: String,
    pub places: Vec<Printed>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaseResult {
    Passed,
    Skipped,
    /// It failed, then passed on a retry.
    Flaky,
    /// What is round the test broke, such as its set-up.
    Broken,
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BuildError {
    pub message: String,
    pub places: Vec<Printed>,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut(u64),
    /// It could not start, or a signal ended it.
    Lost(String),
}

/// A runner's whole answer.
pub struct RunOutput<'a> {
    pub report: &'a Report,
    pub ending: &'a Ending,
    pub output: &'a str,
    /// The file in the repository that a printed path means.
    pub locate: &'a dyn Fn(&str) -> Option<RepoPath>,
}

impl Report {
    fn unreadable(text: &str, cause: impl ToString) -> Self {
        Self { fault: (!text.trim().is_empty()).then(|| cause.to_string()), ..Self::default() }
    }
}

impl Ending {
    /// Why the command gave no verdict at all.
    fn fault(&self, output: &str) -> Option<CheckResult> {
        match self {
            Self::TimedOut(seconds) => Some(CheckResult::error(format!(
                "it timed out after {seconds} s. The config's `timeout` sets that limit."
            ))),
            Self::Lost(cause) => Some(CheckResult::error(format!("{cause}."))),
            Self::Exited(126 | 127) => {
                let message = format!("a program that it needs is missing or can't be run: {}", tail(output));
                Some(CheckResult::error_of(ErrorCause::NoProgram, message))
            }
            Self::Exited(_) => None,
        }
    }

    /// What this says about a `run:` proof or a gate.
    pub fn result(&self, output: &str) -> CheckResult {
        match (self.fault(output), self) {
            (Some(fault), _) => fault,
            (None, Self::Exited(code)) if *code != 0 => {
                CheckResult::new(CheckOutcome::Failed, format!("exit code {code}\n{}", tail(output)).trim_end())
            }
            (None, _) => CheckResult::passed(),
        }
    }
}

impl RunOutput<'_> {
    /// Only this very test, passing now, is a pass. `is_it` picks its cases from the report.
    pub fn result(&self, test: &TestRef, found: &FoundTest, is_it: impl Fn(&Case) -> bool) -> CheckResult {
        if let Some(fault) = self.ending.fault(self.output) {
            return fault;
        }
        let cases: Vec<&Case> = self.report.cases.iter().filter(|case| is_it(case)).collect();
        let Some(worst) = cases.iter().rev().max_by_key(|case| (case.result, !case.message.is_empty())) else {
            return self.without_cases(test, found);
        };
        let which = if cases.len() > 1 { format!("{}: ", worst.name) } else { String::new() };
        let message = excerpt(&format!("{which}{}", worst.message));
        let is_repeated =
            |(at, case): (usize, &&Case)| cases[..at].iter().any(|c| (&c.suite, &c.name) == (&case.suite, &case.name));
        let explains_exit = self.report.cases.iter().any(|case| case.result >= CaseResult::Broken)
            || !self.report.build_errors.is_empty();
        let is_block = found.symbol.as_ref().is_some_and(|symbol| symbol.is_container);
        let result = match worst.result {
            result if found.is_expected_to_fail && !(result == CaseResult::Failed && is_block) => {
                CheckResult::error("it is marked as expected to fail, or as still to do.")
            }
            CaseResult::Failed | CaseResult::Broken
                if TIMEOUT_MARKS.iter().any(|mark| worst.message.contains(mark)) =>
            {
                CheckResult::error(format!("it timed out: {message}"))
            }
            CaseResult::Failed => CheckResult::new(CheckOutcome::Failed, message),
            CaseResult::Broken => CheckResult::error(format!("its set-up or tear-down failed: {message}")),
            CaseResult::Flaky => CheckResult::error("it passed only on a retry."),
            CaseResult::Skipped => CheckResult::error(format!("it was skipped ({message}).").replace(" ()", "")),
            CaseResult::Passed if !found.has_table && cases.iter().enumerate().any(is_repeated) => {
                CheckResult::error("it was reported more than once: it was retried, or another test has the same name.")
            }
            CaseResult::Passed if !self.report.is_whole => {
                CheckResult::error(format!("the runner's report is cut off: {}", tail(self.output)))
            }
            CaseResult::Passed if *self.ending != Ending::Exited(0) && !explains_exit => {
                CheckResult::error(format!("the test passed, but the runner failed: {}", tail(self.output)))
            }
            CaseResult::Passed => return CheckResult::passed(),
        };
        let in_test = self.last_place(&worst.places, |path, _| *path == test.file);
        CheckResult { place: in_test.or_else(|| self.last_place(&worst.places, |_, _| true)), ..result }
    }

    fn without_cases(&self, test: &TestRef, found: &FoundTest) -> CheckResult {
        let errors = &self.report.build_errors;
        let is_own = |path: &RepoPath, line| *path == test.file && found.owns(line);
        let own = errors.iter().find_map(|error| Some((error, self.last_place(&error.places, is_own)?)));
        let is_unknown = found.symbol.is_none() && !found.is_whole_file;
        let in_its_file =
            errors.iter().find(|error| self.last_place(&error.places, |path, _| *path == test.file).is_some());
        match (own, in_its_file.or(errors.first())) {
            // With no test of that name in the file, a build that fails there changes nothing.
            (None, Some(_)) if is_unknown && !found.nearest.is_empty() => no_such_test(test, found),
            (Some((error, place)), _) => CheckResult {
                place: Some(place),
                ..CheckResult::new(CheckOutcome::FailedToBuild, excerpt(&error.message))
            },
            (None, Some(error)) => {
                let message = format!(
                    "the code does not build or import, for a cause outside the test: {}",
                    excerpt(&error.message)
                );
                CheckResult { place: self.last_place(&error.places, |_, _| true), ..CheckResult::error(message) }
            }
            (None, None) if is_unknown && self.report.is_whole => no_such_test(test, found),
            (None, None) => {
                let fault = self
                    .report
                    .fault
                    .as_ref()
                    .map(|fault| format!(", and its report can't be read ({fault})"))
                    .unwrap_or_default();
                CheckResult::error(format!("the runner did not report it{fault}: {}", tail(self.output)))
            }
        }
    }

    fn last_place(&self, places: &[Printed], fits: impl Fn(&RepoPath, u32) -> bool) -> Option<(RepoPath, u32)> {
        let mut located = places.iter().rev().filter_map(|(printed, line)| Some(((self.locate)(printed)?, *line)));
        located.find(|(path, line)| fits(path, *line)).map(|(path, line)| (path, line.max(1)))
    }
}

pub fn no_such_test(test: &TestRef, found: &FoundTest) -> CheckResult {
    let nearest = if found.nearest.is_empty() {
        String::new()
    } else {
        format!(" The nearest names are {}.", list(&found.nearest))
    };
    CheckResult::error_of(ErrorCause::NoSuchTest, format!("{NO_SUCH_TEST} in {}.{nearest}", test.file))
}

/// Whether two names are the same when one of them starts from further up.
fn ends_alike(a: &str, b: &str, separator: char) -> bool {
    let extends = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|head| head.is_empty() || head.ends_with(separator))
    };
    !a.is_empty() && !b.is_empty() && (extends(a, b) || extends(b, a))
}

/// The places in a JavaScript stack trace, innermost last.
fn stack_places(trace: &str) -> Vec<Printed> {
    let place = |line: &str| {
        let frame = line.trim().trim_start_matches("at ");
        let frame = frame.strip_suffix(')').and_then(|frame| frame.split_once(" (")).map_or(frame, |(_, place)| place);
        printed_place(frame)
    };
    trace.lines().rev().filter_map(place).collect()
}

/// The `path:line` at the start of `text`.
fn printed_place(text: &str) -> Option<Printed> {
    text.match_indices(':').find_map(|(at, _)| {
        let digits = text[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        Some((text[..at].trim().to_owned(), digits.parse().ok()?))
    })
}
