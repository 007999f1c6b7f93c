//! Runs a batch of checks in one folder: the work tree, or a scratch copy of it.

use super::{Bench, Test};
use crate::disk;
use crate::error::{Doing, Result};
use crate::process::{Cancel, Cancelled, Job, Ran, Variables};
use ambit_core::config::{Config, Gate, Runner};
use ambit_core::contract::TestRef;
use ambit_core::decide::{self, Batch};
use ambit_core::journal::{Check, Finding, Outcome};
use ambit_core::path::RepoPath;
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
pub type Shown = (Option<Ran>, Vec<(Check, Finding)>);

impl Site<'_> {
    pub fn run(&self, batch: &Batch) -> Result<Vec<Shown>> {
        let (check, ran) = match batch {
            Batch::Tests(runner, tests) => return Ok(self.test(runner.as_ref(), tests, disk::scratch()?.path())?),
            Batch::Gate(name, gate) => {
                let present = self.survey.changes.iter().filter(|(_, changed)| changed.change.after.is_some());
                let files: Vec<&RepoPath> = present.map(|(path, _)| path).collect();
                (Check::Gate(name.clone()), run_gate(self.root, self.config, gate, &files, self.cancel)?)
            }
            Batch::Run(script) => {
                let job = Job::new(script, self.root.to_owned(), self.config.timeout_seconds(None));
                (Check::Run(script.clone()), job.run(self.cancel)?)
            }
        };
        let finding = ran.finding();
        Ok(vec![(Some(ran), vec![(check, finding)])])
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
                Err(finding) => shown.push((None, vec![(Check::Test(name.clone()), finding)])),
            }
        }
        if let Some(runner) = runner.filter(|_| !tests.is_empty()) {
            for run in (Bench { site: self, scratch, runner }).run(&tests)? {
                shown.push((
                    run.ran,
                    run.findings.into_iter().map(|(test, finding)| (Check::Test(test), finding)).collect(),
                ));
            }
        }
        Ok(shown)
    }
}

/// A gate that could not run is tried once more.
pub fn run_gate(root: &Path, config: &Config, gate: &Gate, changed: &[&RepoPath], cancel: &Cancel) -> Result<Ran> {
    let scratch = disk::scratch()?;
    let listed: String =
        changed.iter().filter_map(|path| path.below(gate.dir.as_str())).flat_map(|path| [path, "\n"]).collect();
    let file = scratch.path().join("files");
    std::fs::write(&file, listed).doing("write", &file)?;
    let mut job = Job::new(&gate.run, root.join(disk::os_path(&gate.dir)), config.timeout_seconds(gate.timeout));
    job.env.push(("AMBIT_FILES", Some(file.into())));
    let ran = job.run(cancel)?;
    Ok(if ran.finding().outcome == Outcome::Error { job.run(cancel)? } else { ran })
}
