//! Runs tests by name. Each runner's module knows its command line; the core reads its report.

mod batch;
mod cargo;
mod detect;
mod go;
mod junit;
mod pytest;
mod reported_files;
mod script;

pub use batch::{Site, run_gate};
pub use detect::{detect, grammars, lacks_pytest};

use crate::disk;
use crate::process::{Cancel, Cancelled, Job, Ran};
use ambit_core::authored::config::{Runner, RunnerKind};
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::FoundTest;
use ambit_core::runner::{Case, Report, RunOutput};
use ambit_core::stored::journal::CheckResult;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

const MAX_REPORT_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub name: &'a TestRef,
    pub found: &'a FoundTest,
}

/// One command, and what it showed about each test that it was for.
pub struct TestRun {
    pub ran: Option<Ran>,
    pub results: Vec<(TestRef, CheckResult)>,
}

/// Where and how one runner's tests run.
struct Bench<'a> {
    site: &'a Site<'a>,
    /// An empty folder for reports and caches.
    scratch: &'a Path,
    runner: &'a Runner,
}

impl Bench<'_> {
    /// Runs tests together where the runner can.
    fn run(&self, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
        match self.runner.kind {
            RunnerKind::Cargo | RunnerKind::Nextest => cargo::run(self, tests),
            RunnerKind::Pytest => pytest::run(self, tests),
            RunnerKind::Vitest | RunnerKind::Jest | RunnerKind::Node => script::run(self, tests),
            RunnerKind::Go => go::run(self, tests),
            RunnerKind::Junit => junit::run(self, tests),
        }
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.site.root.join(disk::os_path(path))
    }

    fn dir(&self) -> PathBuf {
        self.file(&self.runner.dir)
    }

    fn job(&self) -> Job {
        let mut job = job(self.site.root, self.runner, self.site.config.timeout_seconds(self.runner.timeout));
        job.env.splice(..0, self.site.env.iter().cloned());
        job
    }

    /// Runs a job that writes `report`, and reads what this very run wrote there.
    fn run_for_report(&self, job: &Job, report: &Path) -> Result<(Ran, String), Cancelled> {
        let _ = std::fs::remove_file(report);
        let mut ran = job.run(self.site.cancel)?;
        let text = read_report(report, &mut ran);
        Ok((ran, text))
    }

    /// A test's file, as an argument from the runner's folder that can't be taken for an option.
    fn argument(&self, file: &RepoPath) -> String {
        format!("./{}", file.below(self.runner.dir.as_str()).unwrap_or(file.as_str()))
    }

    /// Reads a report whose paths are URLs, or are from one of the folders in `printed_from`.
    fn judge(
        &self,
        ran: Ran,
        report: &Report,
        printed_from: &[&Path],
        tests: &[Test],
        is_case_of: impl Fn(&Case, Test) -> bool,
    ) -> TestRun {
        let locate = |printed: &str| {
            let url = printed.strip_prefix("file://").map(|path| percent_decode_str(path).decode_utf8_lossy());
            let file = printed_from
                .iter()
                .find_map(|dir| dunce::canonicalize(dir.join(url.as_deref().unwrap_or(printed))).ok())?;
            Some(disk::repo_path(file.strip_prefix(self.site.root).ok()?))
                .filter(|path| !path.as_str().contains("node_modules/"))
        };
        let answer = RunOutput { report, ending: &ran.ending, output: &ran.output, locate: &locate };
        let result =
            |test: &Test| (test.name.clone(), answer.result(test.name, test.found, |case| is_case_of(case, *test)));
        TestRun { results: tests.iter().map(result).collect(), ran: Some(ran) }
    }
}

impl TestRun {
    fn error(test: Test, ran: Option<Ran>, message: String) -> Self {
        Self { ran, results: vec![(test.name.clone(), CheckResult::error(message))] }
    }
}

/// Empty when there is none. Why one can't be read becomes the end of the run's output.
fn read_report(file: &Path, ran: &mut Ran) -> String {
    let read = disk::read(file, MAX_REPORT_BYTES);
    let fault = read.as_ref().err().filter(|error| error.kind() != std::io::ErrorKind::NotFound);
    ran.output.extend(fault.map(|error| format!("\nAmbit can't read the report: {error}.")));
    ambit_core::basics::text::decode(&read.unwrap_or_default())
}

/// A runner's command, before Ambit adds its arguments.
fn job(root: &Path, runner: &Runner, timeout_seconds: u64) -> Job {
    let usual = match runner.kind {
        RunnerKind::Cargo => "cargo test",
        RunnerKind::Nextest => "cargo nextest run",
        RunnerKind::Pytest if !is_on_path("pytest") => &format!("{} -m pytest", crate::platform::PYTHON),
        RunnerKind::Node => "node --test",
        RunnerKind::Go => "go test",
        kind => kind.name(),
    };
    let mut job =
        Job::new(runner.command.as_deref().unwrap_or(usual), root.join(disk::os_path(&runner.dir)), timeout_seconds);
    if matches!(runner.kind, RunnerKind::Vitest | RunnerKind::Jest | RunnerKind::Node) {
        let folders = job.dir.ancestors().take_while(|folder| folder.starts_with(root));
        job.extend_path("PATH", folders.map(|folder| folder.join("node_modules/.bin")).collect(), None);
    }
    job
}

/// Asks a runner for its version. Nothing for one that can't be asked.
pub fn probe(root: &Path, runner: &Runner, cancel: &Cancel) -> Result<Option<Ran>, Cancelled> {
    let mut job = job(root, runner, 60);
    match runner.kind {
        RunnerKind::Junit => return Ok(None),
        RunnerKind::Cargo => job.script = "cargo --version".into(),
        RunnerKind::Nextest => job.script = "cargo nextest --version".into(),
        RunnerKind::Go => job.script = "go version".into(),
        _ => job.args.push("--version".into()),
    }
    job.run(cancel).map(Some)
}

pub fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}
