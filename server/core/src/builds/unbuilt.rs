//! A test proves nothing about a change that it would load only after a build, if the config has no build.

use super::steps::advice;
use super::workspace::{Loading, Package, Sources, Workspace};
use crate::authored::config::Config;

use crate::basics::path::RepoPath;
use crate::lang::release_notes::is_release_note;
use crate::lang::role::{self, FileRole};
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::survey::Survey;
use std::collections::BTreeMap;

/// Looks at the results of tests, and reads each workspace once.
pub struct Unbuilt<'a> {
    sources: Sources<'a>,
    config: &'a Config,
    survey: &'a Survey,
    workspaces: BTreeMap<RepoPath, Option<Workspace>>,
}

impl<'a> Unbuilt<'a> {
    pub fn new(sources: Sources<'a>, config: &'a Config, survey: &'a Survey) -> Self {
        Self { sources, config, survey, workspaces: BTreeMap::new() }
    }

    /// Takes away a result that may be about old output. Where there is no output, a test that ran did not need any.
    pub fn amend(&mut self, check: &Check, result: &mut CheckResult) {
        let Some(test) = check.test() else { return };
        let Some(runner) = self.config.runner_for(&test.file) else { return };
        let changed: Vec<&RepoPath> = self.survey.changes.keys().filter(|path| is_code_change(path)).collect();
        let has_build = check.runners(self.config).iter().any(|runner| runner.build.is_some());
        if has_build || changed.is_empty() || result.cause.is_some() {
            return;
        }
        let sources = self.sources;
        let folder = test.file.parent().unwrap_or_default();
        let read = || Workspace::around(sources, runner, &folder);
        let Some(workspace) = self.workspaces.entry(folder.clone()).or_insert_with(read) else { return };
        let has_run = matches!(result.outcome, CheckOutcome::Passed | CheckOutcome::Failed);
        let text = sources.text(&test.file);
        for package in &workspace.packages {
            let Some(file) = changed.iter().find(|file| is_part_of(workspace, package, file)) else { continue };
            let lacks_output =
                matches!(&package.loading, Loading::Output(paths) if !paths.iter().any(|path| sources.has(path)));
            if workspace.loads_output_of(&test.file, &text, package) && !(has_run && lacks_output) {
                let through = match package.entry_points().next() {
                    Some(output) => format!("{output}, which git ignores"),
                    None => "what was compiled or installed".to_owned(),
                };
                let advice = advice(sources, self.config, runner, workspace);
                *result = CheckResult::error(format!(
                    "it loads {file} through {through}, and no runner has a `build`. {advice}"
                ));
                return;
            }
        }
    }
}

fn is_code_change(path: &RepoPath) -> bool {
    FileRole::of(path) == FileRole::Code && !role::is_prose(path) && !is_release_note(path) && !path.is_ambit_file()
}

/// A compiled part may be made from source that is in no package, such as a crate beside it.
fn is_part_of(workspace: &Workspace, package: &Package, file: &RepoPath) -> bool {
    let Some(owner) = workspace.owner(file) else { return false };
    let is_shared = package.loading == Loading::Extension && owner.dir == workspace.root && role::is_compiled(file);
    let is_own = owner.dir == package.dir && (package.loading != Loading::Extension || role::is_compiled(file));
    (is_own || is_shared) && workspace.ecosystem.needs_build(package, file)
}
