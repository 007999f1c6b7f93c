//! One runner's `install` and `build`, in one checkout.

use super::record::{self, Record, Source};
use super::{FailedStep, Place, outputs, with_sources};
use crate::disk::{self, Stamp};
use crate::error::{Doing, Result};
use crate::process::{Ran, Variables};
use crate::runner::{Checkout, Site};
use crate::tree::WorkTree;
use ambit_core::authored::config::Runner;
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::{self, Base, Due, Failure, PACKAGES_VARIABLE, Since, Workspace, output};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Steps<'a> {
    pub site: &'a Site<'a>,
    pub runner: &'a Runner,
    pub place: &'a Place,
    /// The folder that says what has been built in that place.
    pub records: &'a Path,
    pub progress: &'a dyn Fn(&str),
}

/// A build that has to run, with what is known of the last one.
pub struct DueBuild<'a> {
    pub record_file: PathBuf,
    record: Record,
    command: &'a str,
    source: Source,
    since: Option<Since>,
    workspace: Option<Workspace>,
    due: Due,
}

impl<'a> Steps<'a> {
    /// This is only for a copy.
    pub fn install(&self, tree: &mut WorkTree) -> Result<Option<FailedStep>> {
        let base = Base { config: self.site.config, survey: self.site.survey };
        let mut command =
            with_sources(self.site.root, tree, |sources| base.install_for_any_copy(sources, self.runner))?;
        if matches!(self.place, Place::Stage(_)) {
            command = command.or(base.install_of(self.runner));
        }
        let Some(command) = command else { return Ok(None) };
        (self.progress)(&format!("Installing in a scratch copy: {command}"));
        // Under `CI`, a package manager asks no question.
        let (ran, _) = self.run(command, vec![("CI", Some("true".into()))])?;
        Ok(Failure::of_install(&ran.ending, &ran.output).map(|failure| FailedStep { failure, ran: Some(ran) }))
    }

    pub fn due_build(&self, tree: &mut WorkTree) -> Result<Option<DueBuild<'a>>> {
        let Self { site, runner, place, .. } = *self;
        let Some(command) = &runner.build else { return Ok(None) };
        let record_file = record::file_of(self.records, runner);
        let record = Record::read(&record_file);
        if matches!(place, Place::Ruined) {
            self.remove_outputs(record.outputs.iter())?;
            return Ok(None);
        }
        let source = Source::of(tree, site.survey, place)?;
        let mut since = record.since(&source, site.root, tree);
        if let Some(since) = &mut since {
            since.keep_inputs();
            if since.is_empty() {
                return Ok(None);
            }
        }
        let workspace = with_sources(site.root, tree, |sources| Workspace::at(sources, runner))?;
        let Some(due) = Due::of(command, workspace.as_ref(), since.as_ref()) else { return Ok(None) };
        Ok(Some(DueBuild { record_file, record, command, source, since, workspace, due }))
    }

    pub fn build(&self, tree: &mut WorkTree, build: DueBuild) -> Result<Option<FailedStep>> {
        let Self { site, runner, place, .. } = *self;
        let DueBuild { record_file, mut record, command, source, since, workspace, due } = build;
        record.outputs.extend(workspace.iter().flat_map(Workspace::entry_points).cloned());
        let exists = |path: &RepoPath| site.root.join(disk::os_path(path)).exists();
        if place.is_work_tree() {
            record.outputs.extend(builds::usual_outputs(runner, tree.left_out()).cloned());
            let changed = site.survey.changes.keys().chain(since.iter().flat_map(|since| &since.changed));
            let gone: Vec<&RepoPath> = changed.filter(|path| !exists(path)).collect();
            self.remove_leftovers(tree, workspace.as_ref(), &record, &gone)?;
        } else if since.as_ref().is_none_or(|since| since.may_have_left_output(exists)) {
            let is_remade = |path: &&RepoPath| due.remakes(path) && !outputs::is_installed(site.root, path);
            self.remove_outputs(record.outputs.iter().filter(is_remade))?;
        }
        // If the build is killed, it is due again, whatever the source is by then.
        record.unsure.extend(since.into_iter().flat_map(|since| since.changed));
        record.save(&record_file)?;

        let whereabouts = if place.is_work_tree() { "" } else { " in a scratch copy" };
        (self.progress)(&format!("Building{whereabouts}: {}", due.describe(command)));
        let variables = vec![(PACKAGES_VARIABLE, Some(due.packages.as_str().into()))];
        let (ran, files) = self.run(command, variables)?;
        let failure = with_sources(site.root, tree, |sources| {
            Failure::of_build(&ran.ending, &ran.output, sources, &runner.dir, workspace.as_ref(), site.survey)
        })?;

        let written = outputs::sort_out(&files, site.root, tree, place)?;
        record.outputs.extend(written.outputs().cloned());
        if failure.is_none() {
            // The next update of a copy undoes what a build did to its source.
            record.source = if written.has_source && !place.is_work_tree() { None } else { Some(source) };
            record.unsure.clear();
            record.watch(site.root, builds::install_records(runner).chain(written.data().iter().cloned()));
        }
        record.save(&record_file)?;
        Ok(failure.map(|failure| FailedStep { failure, ran: Some(ran) }))
    }

    /// Runs a step, which finds the same programs as the runner's tests do. Also returns the files that it wrote.
    fn run(&self, command: &str, variables: Variables) -> Result<(Ran, Vec<PathBuf>)> {
        let Self { site, runner, records, .. } = self;
        let checkout = Checkout { root: site.root };
        let setup = runner.setup(&checkout);
        let mut job = site.job(command, setup.folder(), runner.timeout);
        job.env.extend(variables);
        for path in &runner.kind.runner().base_command(&setup).search_paths {
            job.extend_path(path);
        }
        let began = Stamp::next_tick(records).doing("write in", records)?;
        let ran = job.run(site.cancel)?;
        let files = outputs::written_since(site.root, began);
        if !self.place.is_work_tree() {
            outputs::break_hard_links(&files)?;
        }
        Ok((ran, files))
    }

    /// Of the work tree's output, only what was made of the files that are `gone` is removed.
    fn remove_leftovers(
        &self,
        tree: &mut WorkTree,
        workspace: Option<&Workspace>,
        record: &Record,
        gone: &[&RepoPath],
    ) -> Result<()> {
        if gone.is_empty() {
            return Ok(());
        }
        let root = self.site.root;
        let made = record.outputs.iter().filter(|path| !outputs::is_installed(root, path));
        let mut files: Vec<RepoPath> = made.flat_map(|path| outputs::files_of(root, path)).collect();
        with_sources(root, tree, |sources| {
            files.retain(|file| {
                let is_left = gone.iter().any(|source| builds::is_leftover(sources, workspace, file, source));
                is_left && (sources.ignored_part)(file).is_some()
            });
        })?;
        // It is only their names that show them to be output, so they are kept.
        for path in &files {
            let kept = self.records.join("removed").join(disk::os_path(path));
            fs::create_dir_all(kept.parent().unwrap_or(&kept)).doing("write", &kept)?;
            fs::copy(root.join(disk::os_path(path)), &kept).doing("write", &kept)?;
        }
        self.remove_outputs(files.iter())
    }

    /// Removes outputs. Caches stay, and so does all behind a link.
    fn remove_outputs<'p>(&self, outputs: impl Iterator<Item = &'p RepoPath>) -> Result<()> {
        for path in outputs.filter(|path| !output::is_in_cache(path)) {
            let file = self.site.root.join(disk::os_path(path));
            if file.parent().is_some_and(|folder| disk::real_path(folder) == folder) {
                disk::remove_all(&file).doing("remove", &file)?;
            }
        }
        Ok(())
    }
}
