//! Runs a batch of checks in one folder: the work tree, or a scratch copy of it.

use super::reported_files::GateFiles;
use super::{Bench, Test};
use crate::disk;
use crate::error::{Doing, Result};
use crate::process::{Cancel, Cancelled, Job, Ran, Variables};
use crate::scratch::Scratch;
use ambit_core::authored::config::{Config, Gate, Runner};
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::tail;
use ambit_core::decide::{self, Batch};
use ambit_core::runner::linters::read_findings;
use ambit_core::stored::journal::{Check, CheckOutcome, CheckResult};
use ambit_core::survey::Survey;
use std::path::Path;

pub struct Site<'a> {
    /// With symlinks resolved.
    pub root: &'a Path,
    pub env: Variables,
    pub config: &'a Config,
    pub survey: &'a Survey,
    pub cancel: &'a Cancel,
}

/// What one command showed.
pub type Shown = (Option<Ran>, Vec<(Check, CheckResult)>);

impl Site<'_> {
    pub fn run(&self, batch: &Batch) -> Result<Vec<Shown>> {
        let (check, ran) = match batch {
            Batch::Tests(runner, tests) => return Ok(self.test(runner.as_ref(), tests, Scratch::new()?.path())?),
            Batch::Gate(name, gate) => return Ok(vec![self.gate(name, gate)?]),
            Batch::Run(script) => {
                let job = Job {
                    env: self.env.clone(),
                    ..Job::new(script, self.root.to_owned(), self.config.timeout_seconds(None))
                };
                (Check::Run(script.clone()), job.run(self.cancel)?)
            }
        };
        let result = ran.result();
        Ok(vec![(Some(ran), vec![(check, result)])])
    }

    fn gate(&self, name: &str, gate: &Gate) -> Result<Shown> {
        let present = self.survey.changes.iter().filter(|(_, changed)| changed.change.after.is_some());
        let files: Vec<&RepoPath> =
            present.map(|(path, _)| path).filter(|path| self.root.join(disk::os_path(path)).exists()).collect();
        let (ran, report) = run_gate((self.root, &self.env), self.config, gate, &files, self.cancel)?;
        let mut result = ran.result();
        if let Some(format) = gate.findings.filter(|_| result.outcome != CheckOutcome::Error) {
            let files = GateFiles::new(self.root, &gate.dir, self.survey);
            let read = read_findings(format, name, report.as_deref().unwrap_or(&ran.output), &files);
            result.findings = read.clone().ok();
            match read {
                Err(cause) if result.outcome == CheckOutcome::Passed => {
                    result = CheckResult::error(
                        format!("its report is missing or incomplete: {cause}.\n{}", tail(&ran.output)).trim_end(),
                    )
                }
                Ok(all) if !all.is_empty() && result.outcome == CheckOutcome::Failed => {
                    let first = all.iter().take(5).map(|it| format!("\n{}:{}: {}", it.path, it.line, it.message));
                    result.message = result.message.lines().take(1).map(str::to_owned).chain(first).collect();
                }
                _ => {}
            }
        }
        Ok((Some(ran), vec![(Check::Gate(name.to_owned()), result)]))
    }

    fn test(
        &self,
        runner: Option<&Runner>,
        names: &[TestRef],
        scratch: &Path,
    ) -> std::result::Result<Vec<Shown>, Cancelled> {
        let (mut shown, mut tests): (Vec<Shown>, _) = (vec![], vec![]);
        for name in names {
            match decide::runnable(name, &self.survey.tests[name], runner) {
                Ok(found) => tests.push(Test { name, found }),
                Err(result) => shown.push((None, vec![(Check::Test(name.clone()), result)])),
            }
        }
        if let Some(runner) = runner.filter(|_| !tests.is_empty()) {
            for run in (Bench { site: self, scratch, runner }).run(&tests)? {
                shown.push((
                    run.ran,
                    run.results.into_iter().map(|(test, result)| (Check::Test(test), result)).collect(),
                ));
            }
        }
        Ok(shown)
    }
}

/// A gate that could not run is tried once more. Also returns what it wrote to `$AMBIT_REPORT`.
pub fn run_gate(
    (root, env): (&Path, &Variables),
    config: &Config,
    gate: &Gate,
    changed: &[&RepoPath],
    cancel: &Cancel,
) -> Result<(Ran, Option<String>)> {
    let scratch = Scratch::new()?;
    let listed: String =
        changed.iter().filter_map(|path| path.below(gate.dir.as_str())).flat_map(|path| [path, "\n"]).collect();
    let file = scratch.path().join("files");
    std::fs::write(&file, listed).doing("write", &file)?;
    let mut job = Job::new(&gate.run, root.join(disk::os_path(&gate.dir)), config.timeout_seconds(gate.timeout));
    let report = scratch.path().join("report");
    job.env =
        [env.clone(), vec![("AMBIT_FILES", Some(file.into())), ("AMBIT_REPORT", Some(report.clone().into()))]].concat();
    let ran = job.run(cancel)?;
    let mut ran = if ran.result().outcome == CheckOutcome::Error { job.run(cancel)? } else { ran };
    let report = report.exists().then(|| super::read_report(&report, &mut ran));
    Ok((ran, report))
}
