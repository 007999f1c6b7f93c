//! Whether a runner's `build` has to run, and for which packages.

use super::output;
use super::workspace::{Package, Workspace, ecosystem_of};
use crate::authored::config::Runner;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::lang::role::is_paperwork;
use crate::lang::role::{self, FileRole};

use std::collections::BTreeSet;

/// The variable in which a build is given the packages to build, each after those that it depends on.
pub const PACKAGES_VARIABLE: &str = "AMBIT_PACKAGES";

/// What has happened in a checkout since the runner's build last passed there.
#[derive(Debug, Default)]
pub struct Since {
    /// The files of source that differ.
    pub changed: BTreeSet<RepoPath>,
    /// The outputs that something else has written to or removed.
    pub disturbed: BTreeSet<RepoPath>,
}

/// A build that has to run.
#[derive(Debug, PartialEq)]
pub struct Due {
    /// The value for [`PACKAGES_VARIABLE`].
    pub packages: String,
    /// If only some members are built again, this has each member's folder, and whether it is one of them.
    members: Option<Vec<(RepoPath, bool)>>,
}

impl Since {
    /// Forgets what no build reads.
    pub fn keep_inputs(&mut self) {
        self.changed.retain(|path| !path.is_ambit_file() && !is_paperwork(path));
    }

    /// Whether there may be output that a build would not make. Few remove what they once made of a file that is gone.
    pub fn may_have_left_output(&self, exists: impl Fn(&RepoPath) -> bool) -> bool {
        !self.disturbed.is_empty() || !self.changed.iter().all(exists)
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.disturbed.is_empty()
    }
}

impl Due {
    /// `since` is `None` if nothing is known of an earlier build.
    pub fn of(command: &str, workspace: Option<&Workspace>, since: Option<&Since>) -> Option<Self> {
        let Some(workspace) = workspace else { return Some(Self { packages: String::new(), members: None }) };
        let takes_list = command.contains(PACKAGES_VARIABLE);
        let affected = match since {
            Some(since) if takes_list => {
                affected(workspace, since, |package, file| workspace.ecosystem.needs_build(package, file))
            }
            Some(since) => affected(workspace, since, |_, _| true),
            None => workspace.packages.iter().collect(),
        };
        let arguments: Vec<&str> =
            in_order(workspace, &affected).filter_map(|package| package.argument.as_deref()).collect();
        let is_lone_script = workspace.packages.is_empty();
        if !is_lone_script && (affected.is_empty() || (takes_list && arguments.is_empty())) {
            return None;
        }
        let mut due = Self { packages: arguments.join(" "), members: None };
        if affected.len() < workspace.packages.len() {
            let members = workspace.packages.iter().filter(|package| package.dir != workspace.root);
            let is_affected = |member: &Package| affected.iter().any(|package| package.dir == member.dir);
            due.members = Some(members.map(|member| (member.dir.clone(), is_affected(member))).collect());
        }
        Some(due)
    }

    /// Whether this build is sure to make an output again.
    pub fn remakes(&self, output: &RepoPath) -> bool {
        let Some(members) = &self.members else { return true };
        let holders = members.iter().filter(|(dir, _)| output.is_within(dir.as_str()));
        holders.max_by_key(|(dir, _)| dir.as_str().len()).is_some_and(|(_, is_affected)| *is_affected)
    }

    /// What is being built, for a person who waits for it.
    pub fn describe(&self, command: &str) -> String {
        if command.contains(PACKAGES_VARIABLE) { list(self.packages.split(' ')) } else { command.to_owned() }
    }
}

/// Those of the ignored paths that are the output of a runner's build by their names.
pub fn usual_outputs<'a>(runner: &'a Runner, ignored: &'a BTreeSet<RepoPath>) -> impl Iterator<Item = &'a RepoPath> {
    let is_output = |path: &&RepoPath| {
        runner.build.is_some() && path.is_within(runner.dir.as_str()) && output::has_usual_name(path)
    };
    ignored.iter().filter(is_output)
}

/// The files by which a build can tell that other packages have been installed since it ran.
pub fn install_records(runner: &Runner) -> impl Iterator<Item = RepoPath> {
    let names = ecosystem_of(runner).map(|ecosystem| ecosystem.install_records()).unwrap_or_default();
    names.iter().map(|name| runner.dir.join(name))
}

/// The shell's words for an option that is given once for each listed package.
pub(super) fn each_package(option: &str) -> String {
    format!("$(printf ' {option}=%s' ${PACKAGES_VARIABLE})")
}

/// The packages that changed, and all that depend on them. A file outside the members may be read by any build.
fn affected<'a>(
    workspace: &'a Workspace,
    since: &Since,
    needs_build: impl Fn(&Package, &RepoPath) -> bool,
) -> Vec<&'a Package> {
    let member_with =
        |path: &RepoPath| workspace.owner(path).filter(|owner| owner.dir != workspace.root || !workspace.has_members());
    let mut changed: BTreeSet<&RepoPath> = BTreeSet::new();
    // A member's build may compile its tests, but no other member loads those.
    let mut with_changed_tests: BTreeSet<&RepoPath> = BTreeSet::new();
    for path in &since.changed {
        match member_with(path) {
            Some(member) if needs_build(member, path) && FileRole::of(path) == FileRole::Tests => {
                with_changed_tests.insert(&member.dir);
            }
            Some(member) if needs_build(member, path) => {
                changed.insert(&member.dir);
            }
            Some(_) => {}
            None if role::is_prose(path) || FileRole::of(path) == FileRole::Tests => {}
            None => {
                let readers = workspace.packages.iter().filter(|package| needs_build(package, path));
                changed.extend(readers.map(|package| &package.dir));
            }
        }
    }
    for output in &since.disturbed {
        match member_with(output) {
            Some(member) => changed.extend([&member.dir]),
            None => return workspace.packages.iter().collect(),
        }
    }
    let is_affected = |package: &&Package| {
        changed.contains(&package.dir)
            || with_changed_tests.contains(&package.dir)
            || !workspace.dependencies_of(package).is_disjoint(&changed)
    };
    workspace.packages.iter().filter(is_affected).collect()
}

/// A package depends on all that its dependencies do, so the number of those puts it after them.
fn in_order<'a>(workspace: &Workspace, packages: &[&'a Package]) -> impl Iterator<Item = &'a Package> + use<'a> {
    let mut ordered = packages.to_vec();
    ordered.sort_by_cached_key(|package| workspace.dependencies_of(package).len());
    ordered.into_iter()
}
