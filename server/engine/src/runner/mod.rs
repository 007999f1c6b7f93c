//! Runs tests by name. Each runner's module knows its command line; the core reads its report.

mod cargo;
mod detect;
mod pytest;

pub use detect::detect;

use crate::process::{Cancel, Cancelled, Job, Ran};
use ambit_core::config::{Config, Runner, RunnerKind};
use ambit_core::contract::TestRef;
use ambit_core::journal::Finding;
use ambit_core::path::RepoPath;
use ambit_core::report::{Answer, Case, Report};
use ambit_core::syntax::FoundTest;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub name: &'a TestRef,
    pub found: &'a FoundTest,
}

/// One command, and what it showed about each test that it was for.
pub struct TestRun {
    pub ran: Option<Ran>,
    pub findings: Vec<(TestRef, Finding)>,
}

/// Where and how tests run.
pub struct Bench<'a> {
    pub root: &'a Path,
    /// An empty folder for reports and caches.
    pub scratch: &'a Path,
    pub runner: &'a Runner,
    pub config: &'a Config,
    pub cancel: &'a Cancel,
}

impl Bench<'_> {
    /// Runs tests together where the runner can.
    pub fn run(&self, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
        match self.runner.kind {
            RunnerKind::Cargo => cargo::run(self, tests),
            RunnerKind::Pytest => pytest::run(self, tests),
        }
    }

    fn dir(&self) -> PathBuf {
        self.root.join(self.runner.dir.as_str())
    }

    fn job(&self, default_command: &str) -> Job {
        let script = self.runner.command.as_deref().unwrap_or(default_command);
        Job::new(script, self.dir(), self.config.timeout_seconds(self.runner.timeout))
    }

    /// A test's file, as an argument from the runner's folder that can't be taken for an option.
    fn argument(&self, file: &RepoPath) -> String {
        format!("./{}", file.below(self.runner.dir.as_str()).unwrap_or(file.as_str()))
    }

    /// Reads a report whose paths are from `printed_from`.
    fn judge(
        &self,
        ran: Ran,
        report: &Report,
        printed_from: &Path,
        tests: &[Test],
        is_case_of: impl Fn(&Case, Test) -> bool,
    ) -> TestRun {
        let locate = |printed: &str| {
            let file = printed_from.join(printed).canonicalize().ok()?;
            Some(crate::disk::repo_path(file.strip_prefix(self.root).ok()?))
        };
        let answer = Answer { report, ending: &ran.ending, output: &ran.output, locate: &locate };
        let finding =
            |test: &Test| (test.name.clone(), answer.finding(test.name, test.found, |case| is_case_of(case, *test)));
        TestRun { findings: tests.iter().map(finding).collect(), ran: Some(ran) }
    }
}

impl TestRun {
    fn error(test: Test, ran: Option<Ran>, message: String) -> Self {
        Self { ran, findings: vec![(test.name.clone(), Finding::error(message))] }
    }
}
