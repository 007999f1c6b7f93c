//! A test proves nothing about a change that it would load only after a build, if the config has no build.

use super::generated;
use super::steps::advice;
use super::workspace::{Loading, Package, Sources, Through, Workspace, ecosystem_of};
use crate::authored::config::Config;

use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::lang::role::is_paperwork;
use crate::lang::role::{self, FileRole};
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::survey::Survey;
use std::collections::BTreeMap;

/// Looks at the results of tests, and reads each workspace once.
pub struct Unbuilt<'a> {
    sources: Sources<'a>,
    config: &'a Config,
    survey: &'a Survey,
    workspaces: BTreeMap<(&'static str, RepoPath), Workspace>,
}

impl<'a> Unbuilt<'a> {
    pub fn new(sources: Sources<'a>, config: &'a Config, survey: &'a Survey) -> Self {
        Self { sources, config, survey, workspaces: BTreeMap::new() }
    }

    /// Takes away a result that may be about old output.
    pub fn amend(&mut self, check: &Check, result: &mut CheckResult) {
        let Some(test) = check.test() else { return };
        let Some(runner) = self.config.runner_for(&test.file) else { return };
        let changed: Vec<&RepoPath> = self.survey.changes.keys().filter(|path| is_code_change(path)).collect();
        let has_build = check.runners(self.config).iter().any(|runner| runner.build.is_some());
        if has_build || changed.is_empty() || result.cause.is_some() {
            return;
        }
        let Some(ecosystem) = ecosystem_of(runner) else { return };
        let sources = self.sources;
        let root = ecosystem.root_of(sources, &test.file.parent().unwrap_or_default());
        let read = || Workspace::read(sources, ecosystem, root.clone());
        let workspace = self.workspaces.entry((ecosystem.language(), root.clone())).or_insert_with(read);
        if let Some(way) = unbuilt_way(sources, workspace, &changed, &test.file, result.outcome) {
            let advice = advice(sources, self.config, runner, workspace);
            *result = CheckResult::error(format!("it loads {way}, and no runner has a `build`. {advice}"));
        }
    }
}

/// Names a changed file that the test loads only through a build, and what the build makes of it.
fn unbuilt_way(
    sources: Sources,
    workspace: &Workspace,
    changed: &[&RepoPath],
    test_file: &RepoPath,
    outcome: CheckOutcome,
) -> Option<String> {
    if let Some(schema) = changed.iter().find(|file| generated::is_schema(file))
        && workspace.ecosystem.generating_command(sources, workspace).is_some()
    {
        return Some(format!("{schema} through generated code"));
    }
    let has_run = matches!(outcome, CheckOutcome::Passed | CheckOutcome::Failed);
    let text = sources.text(test_file);
    for package in &workspace.packages {
        let Some(file) = changed.iter().find(|file| is_part_of(workspace, package, file)) else { continue };
        match workspace.way_to(sources, package, test_file, &text) {
            Some(Through::Install) => return Some(format!("{file} through what was compiled or installed")),
            // A test that has run where there is no output did not need any.
            Some(Through::Output(paths)) if !has_run || paths.iter().any(|path| sources.has(path)) => {
                return Some(format!("{file} through {}, which git ignores", list(paths)));
            }
            _ => {}
        }
    }
    None
}

fn is_code_change(path: &RepoPath) -> bool {
    FileRole::of(path) == FileRole::Code && !role::is_prose(path) && !is_paperwork(path) && !path.is_ambit_file()
}

/// A compiled part may be made from source that is in no package, such as a crate beside it.
fn is_part_of(workspace: &Workspace, package: &Package, file: &RepoPath) -> bool {
    let Some(owner) = workspace.owner(file) else { return false };
    let is_shared = package.loading == Loading::Extension && owner.dir == workspace.root && role::is_compiled(file);
    let is_own = owner.dir == package.dir && (package.loading != Loading::Extension || role::is_compiled(file));
    (is_own || is_shared) && workspace.ecosystem.needs_build(package, file)
}
