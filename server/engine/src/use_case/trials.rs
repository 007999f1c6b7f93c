//! Runs checks and records what they show. One run at a time, and never under the stores' lock.

use super::Session;
use crate::disk::Stamp;
use crate::error::{Doing, Result};
use crate::process::{Cancelled, POLL, Variables};
use crate::runner::Site;
use crate::store::{Transaction, lock_file};
use crate::tree::{RunningMark, WorkTree};
use crate::use_case::rerun::rerun_on_base;
use ambit_core::authored::config::Config;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::{self, Batch};
use ambit_core::lang::manifest::is_lock_file;
use ambit_core::problem::Problem;
use ambit_core::project::{Focus, Project};
use ambit_core::review::cause::keep_caused;
use ambit_core::status::next_step::require_focus;
use ambit_core::status::next_step::require_focus_on;
use ambit_core::stored::base::Overlay;
use ambit_core::stored::journal::{Check, Event, Trial};
use ambit_core::survey::{FILES_LISTED, Survey};
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Instant;

/// The right to run, with the project and the work tree as they were last seen.
pub struct Trials<'a> {
    pub session: &'a Session<'a>,
    pub task: TaskId,
    pub project: Project,
    pub tree: WorkTree,
    pub survey: Survey,
    _turn: File,
}

pub(super) fn begin_trials<'a>(session: &'a Session, task: Option<&TypedName>) -> Result<Trials<'a>> {
    let task = require_focus(&session.store.load()?, task)?.id.clone();
    let (turn, project) = (turn_to_run(session)?, session.store.load()?);
    let mut tree = WorkTree::scan(session.repo(), &project)?;
    let (survey, left) = (tree.survey(&project)?, tree.unrecorded_by_products(&project)?);
    let mut trials = Trials { session, task, survey, project, tree, _turn: turn };
    if !left.is_empty() {
        trials.record(Event::Littered(left))?;
    }
    Ok(trials)
}

/// Waits until no other run is under way, and lets none begin while the file is held.
pub(super) fn turn_to_run(session: &Session) -> Result<File> {
    let turn = lock_file(session.repo(), "run.lock")?;
    let mut has_said = false;
    while let Err(busy) = turn.try_lock() {
        match busy {
            TryLockError::Error(error) => return Err(error).doing("lock", &session.repo().state_dir()),
            TryLockError::WouldBlock if session.cancel.is_cancelled() => return Err(Cancelled.into()),
            TryLockError::WouldBlock if !std::mem::replace(&mut has_said, true) => {
                (session.progress)("Waiting for another run to end")
            }
            TryLockError::WouldBlock => std::thread::sleep(POLL),
        }
    }
    Ok(turn)
}

impl Trials<'_> {
    pub fn focus(&self) -> Result<Focus<'_>> {
        Ok(require_focus_on(&self.project, &self.task)?)
    }

    /// Runs what has no fresh pass, and again if a person has approved another config meanwhile.
    pub fn run_what_a_close_needs(&mut self) -> Result<Vec<Problem>> {
        loop {
            let config = self.focus()?.config.clone();
            let problems = self.run(decide::checks_to_close(&self.project, self.focus()?, &self.survey)?)?;
            if *self.focus()?.config == config {
                return Ok(problems);
            }
        }
    }

    /// Returns the problems of runs that were void.
    pub fn run(&mut self, checks: BTreeSet<Check>) -> Result<Vec<Problem>> {
        let mut problems = vec![];
        // A person may approve another config meanwhile. Each result is recorded for the one that it ran under.
        let config = self.focus()?.config.clone();
        for batch in decide::batches(&config, checks) {
            (self.session.progress)(&format!("Running {batch}"));
            let mut edited = self.attempt(&batch, &config)?;
            // A build brings its lock file up to date once, and then leaves it alone.
            if !edited.is_empty() && edited.iter().all(is_lock_file) {
                edited = self.attempt(&batch, &config)?;
            }
            if !edited.is_empty() && !matches!(batch, Batch::Gate(..)) {
                problems.push(decide::void_problem(&edited));
            }
        }
        Ok(problems)
    }

    /// Runs a batch once and records it. Returns the files whose change voided it.
    fn attempt(&mut self, batch: &Batch, config: &Config) -> Result<Vec<RepoPath>> {
        if let Batch::Tests(_, tests) = batch
            && tests.iter().any(|test| !self.survey.tests.contains_key(test))
        {
            return Ok(vec![self.task.file()]);
        }
        let repo = &self.session.repo().clone();
        let stamps =
            || -> Vec<Option<Stamp>> { self.survey.changes.keys().map(|path| Stamp::at(&repo.file(path))).collect() };
        let mark = RunningMark::set(repo, self.survey.changes.keys())?;
        let (stamps_before, began) = (stamps(), Instant::now());
        let shown = Site { config, ..self.site(repo.root(), mark.env())? }.run(batch);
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
        // What a cancelled run left behind is still recorded as its by-products.
        let (mut shown, ended) = shown.map_or_else(|error| (vec![], Err(error)), |shown| (shown, Ok(())));
        if matches!(batch, Batch::Gate(..)) && !edited.is_empty() {
            fingerprint = after.survey(&self.project)?.fingerprint;
            shown
                .iter_mut()
                .flat_map(|(_, results)| results)
                .for_each(|(_, result)| *result = decide::rewrote(&edited));
        } else if !edited.is_empty() {
            shown.clear();
        }
        let mut trials = vec![];
        for (ran, results) in shown.into_iter().filter(|(_, results)| !results.is_empty()) {
            let log = ran.map(|ran| self.session.keep_output(&ran)).transpose()?;
            for (check, mut result) in results {
                if let Some(findings) = &mut result.findings {
                    keep_caused(findings, &self.survey, || {
                        let mut before =
                            rerun_on_base(self.session, &mut self.tree, config, &self.survey, [check.clone()].into())?;
                        Result::Ok(before.remove(&check).and_then(|it| it.findings))
                    })?;
                }
                let test = check.test();
                let source = test.and_then(|test| Some(self.survey.tests[test].found()?.source.clone()));
                let helpers_digest = test.and_then(|test| self.survey.helpers_digest_if_code_untouched(test));
                let (config_digest, fingerprint, log) = (check.config_digest(config), fingerprint.clone(), log.clone());
                trials.push(Trial {
                    check,
                    config_digest,
                    fingerprint,
                    source,
                    helpers_digest,
                    at: Timestamp::now(),
                    millis,
                    result,
                    log,
                });
            }
        }
        let changes = self.survey.changes.iter().map(|(path, changed)| (path.clone(), changed.change.after.clone()));
        let changes = (changes.len() <= FILES_LISTED).then(|| changes.collect());
        self.record(Event::Ran { task: self.task.clone(), trials, by_products, rewritten, changes })?;
        mark.clear();
        (self.survey, self.tree) = (after.survey(&self.project)?, after);
        ended.map(|()| edited)
    }

    /// Where checks run, for the tree as it was last seen.
    pub fn site<'a>(&'a self, root: &'a Path, env: Variables) -> Result<Site<'a>> {
        Ok(Site { root, env, config: self.focus()?.config, survey: &self.survey, cancel: &self.session.cancel })
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        Transaction::begin(&self.session.store)?.commit(vec![event])?;
        self.project = self.session.store.load()?;
        Ok(())
    }
}
