//! Jest, through its JSON report.

use crate::basics::path::RepoPath;
use crate::runner::shared::{jest_json, npm, npm_suites};
use crate::runner::{
    Bench, Case, Command, Detected, Execution, Group, Languages, ProjectFiles, Report, Setup, Test, TestRunner,
};

pub struct Jest;

impl TestRunner for Jest {
    fn name(&self) -> &'static str {
        "jest"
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
        // A threshold of coverage is for the whole suite, and a part of it would fall short.
        command.args(["--ci", "--coverage=false", "--json"]);
        command.arg(format!("--outputFile={}", npm::report_file(bench).display()));
        command.args(["--testLocationInResults", "--runTestsByPath"]);
        npm::run_files(command, bench, group)
    }

    fn read_report(&self, execution: &mut Execution) -> Report {
        jest_json::parse(execution.report())
    }

    fn cases_of<'report>(&self, setup: &Setup, test: &Test, report: &'report Report) -> Vec<&'report Case> {
        jest_json::cases_of(setup, test, report)
    }
}
