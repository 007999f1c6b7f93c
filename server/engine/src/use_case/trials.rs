//! Runs checks and records what they show. One run at a time, and never under the stores' lock.

use super::Session;
use crate::disk::{self, Stamp};
use crate::error::{Doing, Error, Result};
use crate::process::{Cancelled, Job, POLL, Ran};
use crate::runner::{Bench, Test};
use crate::store::{Transaction, lock_file, save_output};
use crate::tree::{RunningMark, WorkTree};
use ambit_core::base::Overlay;
use ambit_core::config::{Gate, Runner};
use ambit_core::decide::{self, Batch};
use ambit_core::id::TaskId;
use ambit_core::journal::{Check, Event, Finding, Outcome, Trial};
use ambit_core::path::RepoPath;
use ambit_core::problem::{Code, Problem};
use ambit_core::project::{Focus, Project};
use ambit_core::scope::is_lock_file;
use ambit_core::survey::Survey;
use ambit_core::text::list;
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Instant;

/// The right to run, with the project and the work tree as they were last seen.
pub struct Trials<'a> {
    session: &'a Session<'a>,
    task: TaskId,
    pub project: Project,
    tree: WorkTree,
    pub survey: Survey,
    _turn: File,
}

/// What one command showed.
type Shown = (Option<Ran>, Vec<(Check, Finding)>);

impl Session<'_> {
    pub(super) fn trials(&self, task: Option<&TaskId>) -> Result<Trials<'_>> {
        let task = self.project()?.require_focus(task)?.id.clone();
        let turn = lock_file(&self.repo, "run.lock")?;
        let mut has_said = false;
        while let Err(busy) = turn.try_lock() {
            match busy {
                TryLockError::Error(error) => return Err(error).doing("lock", &self.repo.state_dir()),
                TryLockError::WouldBlock if self.cancel.is_cancelled() => return Err(cancelled()),
                TryLockError::WouldBlock if !std::mem::replace(&mut has_said, true) => {
                    (self.progress)("Waiting for another run to end")
                }
                TryLockError::WouldBlock => std::thread::sleep(POLL),
            }
        }
        let project = self.project()?;
        let mut tree = WorkTree::scan(&self.repo, &project)?;
        Ok(Trials { session: self, task, survey: tree.survey(&project)?, project, tree, _turn: turn })
    }
}

fn cancelled() -> Error {
    Problem::new(Code::Cancelled, "The run was cancelled, and counts for nothing.").into()
}

impl Trials<'_> {
    pub fn focus(&self) -> Result<Focus<'_>> {
        Ok(self.project.require_focus(Some(&self.task))?)
    }

    /// Returns the problems of runs that were void.
    pub fn run(&mut self, checks: BTreeSet<Check>) -> Result<Vec<Problem>> {
        let mut problems = vec![];
        for batch in decide::batches(self.focus()?.config, checks) {
            (self.session.progress)(&format!("Running {batch}"));
            let mut edited = self.attempt(&batch)?;
            // A build brings its lock file up to date once, and then leaves it alone.
            if !edited.is_empty() && edited.iter().all(is_lock_file) {
                edited = self.attempt(&batch)?;
            }
            if !edited.is_empty() && !matches!(batch, Batch::Gate(..)) {
                problems.push(decide::void_problem(&edited));
            }
        }
        Ok(problems)
    }

    /// Runs a batch once and records it. Returns the files whose change voided it.
    fn attempt(&mut self, batch: &Batch) -> Result<Vec<RepoPath>> {
        let repo = &self.session.repo;
        let scratch = disk::scratch()?;
        let stamps =
            || -> Vec<Option<Stamp>> { self.survey.changes.keys().map(|path| Stamp::at(&repo.file(path))).collect() };
        let mark = RunningMark::set(repo, self.survey.changes.keys())?;
        let (stamps_before, began) = (stamps(), Instant::now());
        let shown = self.execute(batch, scratch.path())?;
        let (millis, stamps_after) = (began.elapsed().as_millis() as u64, stamps());

        let mut after = WorkTree::scan(repo, &self.project)?;
        let moved = after.moved_since(&mut self.tree)?;
        let touched = self
            .survey
            .changes
            .keys()
            .zip(stamps_before.iter().zip(&stamps_after))
            .filter(|(_, (then, now))| then != now);
        // An edit that was undone again voids a run too, but only once: a run may do that itself.
        let known = &self.focus()?.work.rewritten;
        let is_news = |path: &&RepoPath| !moved.contains_key(*path) && !known.contains(*path) && !is_lock_file(path);
        let rewritten: Vec<RepoPath> = touched
            .map(|(path, _)| path)
            .filter(is_news)
            .filter(|_| !matches!(batch, Batch::Gate(..)))
            .cloned()
            .collect();
        let (mut by_products, mut edited) = (Overlay::new(), rewritten.clone());
        for (path, entry) in moved {
            if after
                .moved(&self.project, &path, self.survey.changes.contains_key(&path))?
                .is_by_product(&self.survey.scope)
            {
                by_products.insert(path, entry);
            } else {
                edited.push(path);
            }
        }

        let mut fingerprint = self.survey.fingerprint.clone();
        let was_cancelled = shown.is_err();
        let mut shown = shown.unwrap_or_default();
        if matches!(batch, Batch::Gate(..)) && !edited.is_empty() {
            fingerprint = after.survey(&self.project)?.fingerprint;
            let message = format!(
                "it rewrote {}, as a formatter does. Look at that change: the gate has to pass without making one.",
                list(&edited)
            );
            shown
                .iter_mut()
                .flat_map(|(_, findings)| findings)
                .for_each(|(_, finding)| *finding = Finding::error(&message));
        } else if !edited.is_empty() {
            shown.clear();
        }
        let mut trials = vec![];
        for (ran, findings) in shown.into_iter().filter(|(_, findings)| !findings.is_empty()) {
            let log = ran.map(|ran| save_output(repo, &ran.command, &ran.output)).transpose()?;
            for (check, finding) in findings {
                let source = if let Check::Test(test) = &check {
                    self.survey.tests[test].found().map(|it| it.source.clone())
                } else {
                    None
                };
                let (recipe, fingerprint, log) = (check.recipe(self.focus()?.config), fingerprint.clone(), log.clone());
                trials.push(Trial { check, recipe, fingerprint, source, at: Timestamp::now(), millis, finding, log });
            }
        }
        Transaction::begin(repo)?.commit(vec![Event::Ran {
            task: self.task.clone(),
            trials,
            by_products,
            rewritten,
        }])?;
        drop(mark);
        self.project = self.session.project()?;
        (self.survey, self.tree) = (after.survey(&self.project)?, after);
        if was_cancelled { Err(cancelled()) } else { Ok(edited) }
    }

    fn execute(&self, batch: &Batch, scratch: &Path) -> Result<std::result::Result<Vec<Shown>, Cancelled>> {
        let (focus, session) = (self.focus()?, self.session);
        let command = |check: Check, job: Job| {
            let mut ran = job.run(&session.cancel)?;
            let could_not_run = |ran: &Ran| ran.ending.finding(&ran.output).outcome == Outcome::Error;
            if matches!(check, Check::Gate(_)) && could_not_run(&ran) {
                ran = job.run(&session.cancel)?;
            }
            let finding = ran.ending.finding(&ran.output);
            Ok(vec![(Some(ran), vec![(check, finding)])])
        };
        Ok(match batch {
            Batch::Gate(name, gate) => command(Check::Gate(name.clone()), self.gate_job(gate, scratch)?),
            Batch::Run(script) => command(
                Check::Run(script.clone()),
                Job::new(script, session.repo.root().to_owned(), focus.config.timeout_seconds(None)),
            ),
            Batch::Tests(runner, tests) => self.test(focus, runner.as_ref(), tests, scratch),
        })
    }

    fn gate_job(&self, gate: &Gate, scratch: &Path) -> Result<Job> {
        let present = self.survey.changes.iter().filter(|(_, changed)| changed.change.after.is_some());
        let listed: String =
            present.filter_map(|(path, _)| path.below(gate.dir.as_str())).flat_map(|path| [path, "\n"]).collect();
        let file = scratch.join("files");
        std::fs::write(&file, listed).doing("write", &file)?;
        let job =
            Job::new(&gate.run, self.session.repo.file(&gate.dir), self.focus()?.config.timeout_seconds(gate.timeout));
        Ok(Job { env: vec![("AMBIT_FILES", Some(file.into()))], ..job })
    }

    fn test(
        &self,
        focus: Focus,
        runner: Option<&Runner>,
        names: &[ambit_core::contract::TestRef],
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
            let bench = Bench {
                root: self.session.repo.root(),
                scratch,
                runner,
                config: focus.config,
                cancel: &self.session.cancel,
            };
            for run in bench.run(&tests)? {
                shown.push((
                    run.ran,
                    run.findings.into_iter().map(|(test, finding)| (Check::Test(test), finding)).collect(),
                ));
            }
        }
        Ok(shown)
    }
}
