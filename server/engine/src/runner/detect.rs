//! Finds out which runners a project has, and whether they work, for `init` and `doctor`.

use super::host::{Checkout, job_for};
use crate::error::Result;
use crate::git::Repo;
use crate::process::{Cancel, Cancelled, Job, Ran};
use ambit_core::authored::config::Runner;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::Grammar;
use ambit_core::runner::is_project_file;
use std::collections::BTreeSet;
use std::path::Path;

const PROBE_TIMEOUT_SECONDS: u64 = 60;

/// The grammars of the project's own files.
pub fn grammars(repo: &Repo) -> Result<Vec<Grammar>> {
    let grammars: BTreeSet<Grammar> = project_files(repo)?.iter().filter_map(Grammar::of).collect();
    Ok(grammars.into_iter().collect())
}

/// What to tell the user if a runner that `init` found is plainly not installed.
pub fn installation_notice(repo: &Repo, runner: &Runner) -> Option<&'static str> {
    runner.kind.runner().installation_notice(&runner.setup(&Checkout { root: repo.root() }))
}

/// Asks a runner for its version, if it can be asked.
pub fn probe(root: &Path, runner: &Runner, cancel: &Cancel) -> std::result::Result<Option<Ran>, Cancelled> {
    let checkout = Checkout { root };
    let setup = runner.setup(&checkout);
    let Some(command) = runner.kind.runner().version_command(&setup) else { return Ok(None) };
    let template = Job::new("", setup.folder(), PROBE_TIMEOUT_SECONDS);
    job_for(&command, &template).run(cancel).map(Some)
}

pub fn project_files(repo: &Repo) -> Result<BTreeSet<RepoPath>> {
    Ok(repo.all_files()?.into_iter().filter(is_project_file).collect())
}
