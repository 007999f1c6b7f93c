//! Vitest, through its JSON report.

use crate::basics::path::RepoPath;
use crate::runner::shared::{jest_json, npm, npm_suites};
use crate::runner::{
    Bench, Cancelled, Case, Command, Detected, Execution, Group, Languages, PrintedPlace, ProjectFiles, Report, Run,
    Setup, Test, TestRunner,
};

const REPORT_TEST_LINES: &str = "--includeTaskLocation";
const NO_CACHE: &str = "--no-cache";

pub struct Vitest;

impl TestRunner for Vitest {
    fn name(&self) -> &'static str {
        "vitest"
    }

    fn languages(&self) -> Languages {
        Languages::Only(npm::LANGUAGES)
    }

    fn detect(&self, project: &ProjectFiles) -> Vec<Detected> {
        npm::detect(project, self.name())
    }

    fn base_command(&self, setup: &Setup) -> Command {
        npm::base_command(setup, self.name())
    }

    fn version_command(&self, setup: &Setup) -> Option<Command> {
        Some(npm::version_command(setup, self.name()))
    }

    fn folder_of_suite(&self, setup: &Setup, file: &RepoPath) -> RepoPath {
        npm_suites::folder_of_suite(setup, file, self.name())
    }

    fn command(&self, bench: &Bench, group: &Group) -> Command {
        let mut command = self.base_command(&bench.setup);
        command.args(["--run", "--reporter=default", "--reporter=json"]);
        command.arg(format!("--outputFile={}", npm::report_file(bench).display()));
        // A threshold of coverage is for the whole suite, and a part of it would fall short.
        command.args([REPORT_TEST_LINES, "--allowOnly", "--coverage.enabled=false", NO_CACHE]);
        npm::run_files(command, bench, group)
    }

    /// An older vitest refuses the options that it lacks, one at a time.
    fn run(&self, bench: &Bench, group: &Group) -> Result<Run, Cancelled> {
        let mut command = self.command(bench, group);
        let mut run = bench.run(&command)?;
        while let Some(at) = command.args.iter().position(|option| is_refused(option, &run.execution)) {
            command.args.remove(at);
            run = bench.run(&command)?;
        }
        if !command.args.iter().any(|option| option == REPORT_TEST_LINES) {
            take_lines_as_places_of_failure(&mut run.report);
        }
        Ok(run)
    }

    fn read_report(&self, execution: &mut Execution) -> Report {
        jest_json::parse(execution.report())
    }

    fn cases_of<'report>(&self, setup: &Setup, test: &Test, report: &'report Report) -> Vec<&'report Case> {
        jest_json::cases_of(setup, test, report)
    }
}

fn is_refused(option: &str, execution: &Execution) -> bool {
    execution.report().is_empty()
        && [REPORT_TEST_LINES, NO_CACHE].contains(&option)
        && execution.output.contains(&format!("Unknown option `{}`", option.replace("no-", "")))
}

/// A vitest that can't report the line of a test gives the line of its failure in that field.
fn take_lines_as_places_of_failure(report: &mut Report) {
    for case in &mut report.cases {
        if let Some(line) = case.line.take() {
            case.places.push(PrintedPlace { path: case.suite.clone(), line });
        }
    }
}
