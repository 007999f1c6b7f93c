//! `go test`, one package at a time, through the events that `-json` prints.

use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::runner::shared::is_name_or_part;
use crate::runner::{
    Bench, BuildError, Cancelled, Case, CaseResult, Clue, Command, Detected, Execution, Group, Languages, LikelyGate,
    Obstacle, Plan, PrintedPlace, ProjectFiles, Report, Setup, Test, TestRunner,
};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};

const LANGUAGES: &[&str] = &["go"];

pub struct Go;

impl TestRunner for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn languages(&self) -> Languages {
        Languages::Only(LANGUAGES)
    }

    fn detect(&self, project: &ProjectFiles) -> Vec<Detected> {
        project.folders_with(&["go.mod"]).into_iter().map(|dir| Detected::new(dir, Clue::Available)).collect()
    }

    fn likely_gates(&self, _: &ProjectFiles, detected: &[Detected]) -> Vec<LikelyGate> {
        let vet = |dir| LikelyGate { name: "vet", run: "go vet ./...".to_owned(), dir, languages: LANGUAGES };
        detected.iter().map(|module| vet(module.dir.clone())).collect()
    }

    fn base_command(&self, setup: &Setup) -> Command {
        setup.command_or("go test")
    }

    fn version_command(&self, _: &Setup) -> Option<Command> {
        Some(Command::new("go version"))
    }

    /// The report names no files, so a test runs only if its own file has it, and no other file of its package does.
    fn plan<'a>(&self, bench: &Bench, tests: Vec<Test<'a>>) -> Result<Plan<'a>, Cancelled> {
        let setup = &bench.setup;
        let mut plan = Plan::default();
        let mut packages: BTreeMap<RepoPath, Vec<Test>> = BTreeMap::new();
        for mut test in tests {
            if let Some(obstacle) = obstacle_to(setup, &test) {
                plan.cannot_run.push((test, obstacle));
                continue;
            }
            test.runner_name = test.found.path.join("/").replace("::", "/").replace(' ', "_");
            packages.entry(test.name.file.parent().unwrap_or_default()).or_default().push(test);
        }
        for (package, tests) in packages {
            let printed_from = vec![setup.disk.absolute(&package), setup.folder()];
            plan.groups.push(Group { tests, args: vec![setup.argument(&package)], printed_from });
        }
        Ok(plan)
    }

    fn command(&self, bench: &Bench, group: &Group) -> Command {
        let functions: Vec<String> = group.tests.iter().filter_map(function_of).collect();
        let mut command = self.base_command(&bench.setup);
        command.args(["-json", "-count=1"]);
        // Each is an identifier, so none holds a character that a pattern would read.
        command.arg(format!("-run=^({})$", functions.join("|")));
        command.args(&group.args);
        command
    }

    fn read_report(&self, execution: &mut Execution) -> Report {
        let report = parse(&execution.output);
        execution.output = as_plain_text(&execution.output);
        report
    }

    fn cases_of<'report>(&self, _: &Setup, test: &Test, report: &'report Report) -> Vec<&'report Case> {
        report.cases_where(|case| is_case_of(case, &test.runner_name))
    }
}

fn function_of(test: &Test) -> Option<String> {
    Some(test.found.symbol.as_ref()?.name())
}

fn obstacle_to(setup: &Setup, test: &Test) -> Option<Obstacle> {
    let Some(function) = function_of(test) else { return Some(Obstacle::NoSuchTest) };
    let file = &test.name.file;
    for other in setup.disk.children(&file.parent()?) {
        if other != *file && other.as_str().ends_with("_test.go") && defines(setup, &other, &function) {
            let message = format!("{other} has a test of the same name, and go does not say which ran.");
            return Some(Obstacle::Other(message));
        }
    }
    None
}

fn defines(setup: &Setup, file: &RepoPath, function: &str) -> bool {
    let Some(text) = setup.read_text(file) else { return false };
    text.contains(function) && Source::new(file, text).symbols().iter().any(|symbol| symbol.name() == function)
}

/// Whether `case` is that test, one of its subtests, or a further subtest of the same name.
fn is_case_of(case: &Case, name: &str) -> bool {
    is_name_or_part(&case.name, name, &["/", "#"])
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    /// An event with no test is about the whole package.
    test: Option<String>,
    output: String,
}

impl Event {
    fn parse(line: &str) -> Self {
        match serde_json::from_str(line) {
            Ok(event) => event,
            // Before Go 1.24, build errors are plain text.
            Err(_) => Self { action: "build-output".to_owned(), output: line.to_owned(), ..Self::default() },
        }
    }

    fn result(&self) -> Option<CaseResult> {
        match self.action.as_str() {
            "pass" => Some(CaseResult::Passed),
            "fail" => Some(CaseResult::Failed),
            "skip" => Some(CaseResult::Skipped),
            _ => None,
        }
    }
}

fn parse(output: &str) -> Report {
    let mut report = Report::default();
    let mut printed_by_test: HashMap<String, Vec<String>> = HashMap::new();
    let mut is_cached = false;
    for event in output.lines().map(Event::parse) {
        let text = event.output.trim().to_owned();
        if event.action == "build-output" {
            if let Some(place) = PrintedPlace::parse(&text) {
                report.build_errors.push(BuildError { message: text, places: vec![place] });
            }
        } else if event.action == "output" {
            match event.test {
                Some(_) if text.starts_with("=== ") || text.starts_with("--- ") => {}
                Some(test) => printed_by_test.entry(test).or_default().push(text),
                None => is_cached |= text.starts_with("ok") && text.contains("(cached)"),
            }
        } else if let Some(result) = event.result() {
            let Some(test) = event.test else {
                report.is_whole = true;
                continue;
            };
            let printed = printed_by_test.remove(&test).unwrap_or_default();
            report.cases.push(new_case(event.package, test, result, &printed));
        }
    }
    if is_cached {
        for case in &mut report.cases {
            case.result = CaseResult::Skipped;
            case.message = "go showed a cached result".to_owned();
        }
    }
    report
}

fn new_case(package: String, name: String, result: CaseResult, printed: &[String]) -> Case {
    let places = printed.iter().filter_map(|line| PrintedPlace::parse(line)).collect();
    let before_stack = printed.iter().map(String::as_str).take_while(|line| !line.starts_with("goroutine "));
    let message = before_stack.collect::<Vec<_>>().join("\n");
    Case { suite: package, name, line: None, result, message, places }
}

/// The output as go prints it without `-json`.
fn as_plain_text(output: &str) -> String {
    let mut text = String::new();
    for line in output.split_inclusive('\n') {
        match serde_json::from_str::<Event>(line) {
            Ok(event) => text.push_str(&event.output),
            Err(_) => text.push_str(line),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_pass_is_no_pass() {
        let report = parse(include_str!("../../../../../fixtures/reports/go-test/cached.stdout.txt"));
        assert_eq!(report.cases.iter().map(|case| case.result).collect::<Vec<_>>(), [CaseResult::Skipped]);
    }

    #[test]
    fn a_parent_does_not_stand_for_a_subtest_that_did_not_run() {
        let report = parse(include_str!("../../../../../fixtures/reports/go-test/zero-subtest.stdout.txt"));
        assert!(is_case_of(&report.cases[0], "TestParam"));
        assert!(!is_case_of(&report.cases[0], "TestParam/nomatch"));
    }
}
