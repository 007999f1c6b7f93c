//! Runs the runners' `install` and `build` before the checks that need them, in the work tree or in a scratch copy.

mod edits;
mod outputs;
mod record;
mod sources;
mod steps;

pub use record::{outputs_in, records_of_work_tree};
pub use sources::{ignored_part, with_sources};

use crate::error::Result;
use crate::git::Repo;
use crate::process::Ran;
use crate::runner::{Shown, Site};
use crate::tree::WorkTree;
use ambit_core::authored::config::Runner;
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::{Base, Failure, Sources, Unbuilt};
use ambit_core::decide::Batch;
use ambit_core::stored::base::Overlay;
use ambit_core::stored::journal::Check;
use record::Record;
use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;
use steps::Steps;

/// One state of one checkout. Each step runs in it at most once, whether it passes or not.
pub struct Builder<'a> {
    place: Place,
    records: PathBuf,
    progress: &'a dyn Fn(&str),
    installed: BTreeMap<Runner, Option<Rc<FailedStep>>>,
    built: BTreeMap<Runner, Option<Rc<FailedStep>>>,
    /// The records of the builds of the run that is under way.
    renewed: Vec<PathBuf>,
}

/// Where the steps run.
pub enum Place {
    WorkTree,
    /// A copy that holds just what the work tree does.
    Copy,
    /// A copy that has this in place of the work tree's files. It is given the packages that its lock files list.
    Stage(Overlay),
    /// A copy that has this in place of some of the work tree's files, and keeps the work tree's packages.
    Variant(Overlay),
    /// A copy whose changed files hold garbage. Nothing can be built of that, so its output is taken away instead.
    Ruined,
}

pub struct FailedStep {
    pub failure: Failure,
    pub ran: Option<Ran>,
}

impl Place {
    fn is_work_tree(&self) -> bool {
        matches!(self, Self::WorkTree)
    }
}

impl<'a> Builder<'a> {
    /// `records` is the folder that says what has been built in that place.
    pub fn new(place: Place, records: PathBuf, progress: &'a dyn Fn(&str)) -> Self {
        Self { place, records, progress, installed: BTreeMap::new(), built: BTreeMap::new(), renewed: vec![] }
    }

    pub fn in_work_tree(repo: &Repo, progress: &'a dyn Fn(&str)) -> Self {
        Self::new(Place::WorkTree, records_of_work_tree(repo), progress)
    }

    /// Runs a batch after the steps that it needs. If one of those fails, that is the result of each check.
    pub fn run(&mut self, site: &Site, tree: &mut WorkTree, batch: &Batch) -> Result<Vec<Shown>> {
        let checks = batch.checks();
        // The checks of one batch have the same runners.
        let Some(first) = checks.first() else { return Ok(vec![]) };
        if let Some(failed) = self.prepare(site, tree, first)? {
            let result_of = |check: Check| {
                let result = failed.failure.result_for(&check, site.survey);
                (check, result)
            };
            return Ok(vec![Shown { ran: failed.ran.clone(), results: checks.into_iter().map(result_of).collect() }]);
        }
        if self.place.is_work_tree() {
            (self.progress)(&format!("Running {batch}"));
        }
        let mut shown = site.run(batch)?;
        if self.place.is_work_tree() {
            with_sources(site.root, tree, |sources| {
                let mut unbuilt = Unbuilt::new(sources, site.config, site.survey);
                for (check, result) in shown.iter_mut().flat_map(|shown| &mut shown.results) {
                    unbuilt.amend(check, result);
                }
            })?;
        }
        Ok(shown)
    }

    /// Runs the steps that a check needs and that are due. Returns the first that failed.
    pub fn prepare(&mut self, site: &Site, tree: &mut WorkTree, check: &Check) -> Result<Option<Rc<FailedStep>>> {
        if let Some(failed) = self.install(site, tree, check)? {
            return Ok(Some(failed));
        }
        for runner in check.runners(site.config) {
            if !self.built.contains_key(runner) {
                let steps = Steps { site, runner, place: &self.place, records: &self.records, progress: self.progress };
                let mut failed = None;
                if let Some(build) = steps.due_build(tree)? {
                    self.renewed.push(build.record_file.clone());
                    failed = steps.build(tree, build)?;
                }
                self.built.insert(runner.clone(), failed.map(Rc::new));
            }
            if let Some(failed) = &self.built[runner] {
                return Ok(Some(failed.clone()));
            }
        }
        Ok(None)
    }

    /// Runs just the installs of [`Self::prepare`]. The work tree's packages are the user's, so it gets none.
    pub fn install(&mut self, site: &Site, tree: &mut WorkTree, check: &Check) -> Result<Option<Rc<FailedStep>>> {
        if self.place.is_work_tree() {
            return Ok(None);
        }
        let base = Base { config: site.config, survey: site.survey };
        let why_unknown = |sources: Sources| match self.place {
            Place::Variant(_) => base.why_unknown(sources, check),
            _ => base.why_unknown(sources, check).or_else(|| base.why_packages_differ(sources, check)),
        };
        if let Some(reason) = with_sources(site.root, tree, why_unknown)? {
            return Ok(Some(Rc::new(FailedStep { failure: Failure::unknown(reason), ran: None })));
        }
        for runner in check.runners(site.config) {
            if !self.installed.contains_key(runner) {
                let steps = Steps { site, runner, place: &self.place, records: &self.records, progress: self.progress };
                self.installed.insert(runner.clone(), steps.install(tree)?.map(Rc::new));
            }
            if let Some(failed) = &self.installed[runner] {
                return Ok(Some(failed.clone()));
            }
        }
        Ok(None)
    }

    /// Whether a build has run since the last run ended.
    pub fn has_built(&self) -> bool {
        !self.renewed.is_empty()
    }

    /// Says which files were edited during a run. A build in that run may have read either version of each.
    pub fn end_run(&mut self, edited: &[RepoPath]) -> Result<()> {
        let renewed = mem::take(&mut self.renewed);
        if edited.is_empty() {
            return Ok(());
        }
        self.built.clear();
        for file in renewed {
            let mut record = Record::read(&file);
            record.unsure.extend(edited.iter().cloned());
            record.save(&file)?;
        }
        Ok(())
    }
}
