//! Runs a batch of checks in one folder: the work tree, or a scratch copy of it.

use super::gate::run_gate;
use super::host::{Checkout, RunnerHost, into_ran};
use super::reported_files::GateFiles;
use crate::disk;
use crate::error::Result;
use crate::process::{Cancel, Job, Ran, Variables};
use crate::scratch::Scratch;
use ambit_core::authored::config::{Config, Gate, Runner};
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::{self, Batch};
use ambit_core::lang::role::is_source;
use ambit_core::runner::{Bench, Cancelled, Selection, Setup, Suite, Test};
use ambit_core::stored::journal::{Check, CheckOutcome, CheckResult};
use ambit_core::stored::suite::SuiteResult;
use ambit_core::survey::Survey;
use ambit_core::verdict::{self, TestRun};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MOST_FILES_QUOTED: usize = 20;

/// Where checks run, and under which config.
pub struct Site<'a> {
    /// This path has its links resolved.
    pub root: &'a Path,
    pub env: Variables,
    pub config: &'a Config,
    pub survey: &'a Survey,
    pub cancel: &'a Cancel,
}

/// One command, if any had to run, and the result of each check that it was for.
pub struct Shown {
    pub ran: Option<Ran>,
    pub results: Vec<(Check, CheckResult)>,
}

impl Site<'_> {
    pub fn run(&self, batch: &Batch) -> Result<Vec<Shown>> {
        match batch {
            Batch::Tests(runner, tests) => self.check_tests(runner.as_ref(), tests),
            Batch::Gate(name, gate) => Ok(vec![self.check_gate(name, gate)?]),
            Batch::Run(script) => Ok(vec![self.check_script(script)?]),
        }
    }

    fn check_script(&self, script: &str) -> Result<Shown> {
        let ran = self.job(script, self.root.to_owned(), None).run(self.cancel)?;
        let result = ran.result();
        Ok(Shown { ran: Some(ran), results: vec![(Check::Run(script.to_owned()), result)] })
    }

    fn check_gate(&self, name: &str, gate: &Gate) -> Result<Shown> {
        let changed = self.changed_files_on_disk();
        let (ran, report) = run_gate(self.root, &self.env, self.config, gate, &changed, self.cancel)?;
        let mut result = ran.result();
        if let Some(format) = gate.findings
            && result.outcome != CheckOutcome::Error
        {
            let files = GateFiles::new(self.root, &gate.dir, self.survey);
            let findings = verdict::read_findings(format, name, report.as_deref().unwrap_or(&ran.output), &files);
            result = verdict::with_findings(result, findings, &ran.output);
        }
        Ok(Shown { ran: Some(ran), results: vec![(Check::Gate(name.to_owned()), result)] })
    }

    fn changed_files_on_disk(&self) -> Vec<&RepoPath> {
        let mut files = vec![];
        for (path, changed) in &self.survey.changes {
            if changed.change.after.is_some() && self.root.join(disk::os_path(path)).exists() {
                files.push(path);
            }
        }
        files
    }

    fn check_tests(&self, runner: Option<&Runner>, names: &[TestRef]) -> Result<Vec<Shown>> {
        let mut shown = vec![];
        let mut tests = vec![];
        for name in names {
            match decide::runnable(name, &self.survey.tests[name], runner) {
                Ok(found) => tests.push(Test::new(name, found)),
                Err(result) => shown.push(Shown { ran: None, results: vec![(Check::Test(name.clone()), result)] }),
            }
        }
        if let Some(runner) = runner
            && !tests.is_empty()
        {
            for run in self.run_tests(runner, tests)? {
                let mut results = vec![];
                for (test, mut result) in run.results {
                    if matches!(result.outcome, CheckOutcome::Failed | CheckOutcome::FailedToBuild) {
                        result.assertion =
                            verdict::shareable_assertion(&result.message, &self.code_around(Some(&test.file)));
                    }
                    results.push((Check::Test(test), result));
                }
                shown.push(Shown { ran: run.execution.map(into_ran), results });
            }
        }
        Ok(shown)
    }

    fn run_tests(&self, runner: &Runner, tests: Vec<Test>) -> Result<Vec<TestRun>> {
        let checkout = Checkout { root: self.root };
        let mut by_folder: BTreeMap<RepoPath, Vec<Test>> = BTreeMap::new();
        for test in tests {
            let folder = runner.kind.runner().folder_of_suite(&runner.setup(&checkout), &test.name.file);
            by_folder.entry(folder).or_default().push(test);
        }
        let mut runs = vec![];
        for (dir, tests) in by_folder {
            runs.extend(self.with_bench(runner, &dir, |bench| verdict::run_tests(bench, tests))?);
        }
        Ok(runs)
    }

    /// Runs one of a runner's suites, from its folder. The caller has run the runner's steps.
    pub fn run_suite(
        &self,
        runner: &Runner,
        dir: &RepoPath,
        selection: &Selection,
    ) -> Result<(SuiteResult, Option<Ran>)> {
        let suite = Suite { args: runner.suite_args(), selection };
        let run = self.with_bench(runner, dir, |bench| verdict::run_suite(bench, suite))?;
        Ok((run.result, run.execution.map(into_ran)))
    }

    /// The texts that a failure may be told in the words of: the test's file, and the task's changed code.
    pub fn code_around(&self, test_file: Option<&RepoPath>) -> Vec<String> {
        let changed = self.survey.changes.keys().filter(|path| is_source(path)).take(MOST_FILES_QUOTED);
        let files = test_file.into_iter().filter(|path| is_source(path)).chain(changed);
        files.filter_map(|path| disk::read_text(&self.root.join(disk::os_path(path)))).collect()
    }

    /// Lends a runner the means to run commands from `dir`.
    pub fn with_bench<T>(
        &self,
        runner: &Runner,
        dir: &RepoPath,
        work: impl FnOnce(&Bench) -> std::result::Result<T, Cancelled>,
    ) -> Result<T> {
        let checkout = Checkout { root: self.root };
        let scratch = Scratch::new()?;
        let setup = Setup { dir, ..runner.setup(&checkout) };
        let template = self.job("", setup.folder(), runner.timeout);
        let host = RunnerHost { template, scratch: scratch.path(), cancel: self.cancel };
        Ok(work(&Bench { setup, host: &host })?)
    }

    pub fn job(&self, script: &str, folder: PathBuf, own_timeout: Option<u64>) -> Job {
        let mut job = Job::new(script, folder, self.config.timeout_seconds(own_timeout));
        job.env.clone_from(&self.env);
        job
    }
}
