//! What the runners of JavaScript packages have in common.

use crate::basics::path::RepoPath;
use crate::runner::{
    Bench, Clue, Command, Detected, Group, PackageJson, ProjectFiles, ReportFiles, SearchPath, Setup, is_project_file,
};

use std::collections::BTreeSet;
use std::path::PathBuf;

pub const LANGUAGES: &[&str] = &["javascript", "typescript"];

/// The project's packages. A workspace comes before its members.
pub fn packages(project: &ProjectFiles) -> Vec<PackageJson> {
    let folders = project.folders_with(&["package.json"]);
    folders.iter().filter_map(|dir| PackageJson::read(project.disk(), dir)).collect()
}

/// Finds the packages that use a runner whose package and program are both called `name`.
pub fn detect(project: &ProjectFiles, name: &str) -> Vec<Detected> {
    let mut all_detected = vec![];
    for package in packages(project) {
        let clue = if package.test_script().contains(name) {
            Clue::Chosen
        } else if package.depends_on(name) {
            Clue::Available
        } else {
            continue;
        };
        let mut detected = Detected::new(package.dir, clue);
        // With Yarn's Plug'n'Play, there is no `node_modules` to find the program in.
        if project.exists_in_or_above(&detected.dir, ".pnp.cjs") {
            detected.command = Some(format!("yarn {name}"));
        }
        all_detected.push(detected);
    }
    all_detected
}

/// A command that finds the programs of installed packages, as a script of `package.json` would.
pub fn base_command(setup: &Setup, usual: &str) -> Command {
    let folder = setup.folder();
    let in_checkout = folder.ancestors().take_while(|ancestor| ancestor.starts_with(setup.disk.root()));
    let first = in_checkout.map(|ancestor| ancestor.join("node_modules/.bin")).collect();
    let mut command = setup.command_or(usual);
    command.search_paths.push(SearchPath { variable: "PATH", first, last: None });
    command
}

/// A workspace may have the runner installed only in its members, so it is looked for there too.
pub fn version_command(setup: &Setup, usual: &str) -> Command {
    let subfolders = |folder: &RepoPath| {
        let mut children = setup.disk.children(folder);
        children.retain(is_project_file);
        children
    };
    let mut members = subfolders(setup.dir);
    members.extend(members.iter().flat_map(subfolders).collect::<Vec<_>>());
    let mut programs = members.iter().map(|member| setup.disk.absolute(member).join("node_modules/.bin"));
    let last = programs.find(|folder| setup.disk.exists(&folder.join(usual)));
    let mut command = base_command(setup, usual);
    command.search_paths.push(SearchPath { variable: "PATH", first: vec![], last });
    command.arg("--version");
    command
}

pub fn report_file(bench: &Bench) -> PathBuf {
    bench.host.scratch_path("report.json")
}

/// Ends a command that writes to `report_file` with the group's files. These runners take a test's name only as a
/// pattern, so whole files run.
pub fn run_files(mut command: Command, bench: &Bench, group: &Group) -> Command {
    command.args(&group.to_run_alone);
    command.args(file_arguments(&bench.setup, group));
    with_report(command, bench)
}

/// A pattern for the whole name of a test, and of all that it holds. There is none if its title is a template.
pub fn name_pattern(option: &str, name_parts: &[String]) -> Vec<String> {
    if name_parts.iter().any(|part| part.contains(['%', '$'])) {
        return vec![];
    }
    let parts: Vec<String> = name_parts.iter().map(|part| super::as_pattern(part)).collect();
    vec![format!("{option}=^ ?{}( |$)", parts.join("(?: | > )"))]
}

/// For a command that writes to `report_file`.
pub fn with_report(mut command: Command, bench: &Bench) -> Command {
    // Under `CI`, a snapshot that is missing fails, and is not written.
    command.set_env("CI", "true");
    command.remove_env("NODE_TEST_CONTEXT");
    command.reports = ReportFiles::One(report_file(bench));
    command
}

pub fn file_arguments(setup: &Setup, group: &Group) -> BTreeSet<String> {
    group.tests.iter().map(|test| setup.argument(&test.name.file)).collect()
}
