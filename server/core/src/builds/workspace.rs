//! The packages of a workspace, and which of them depend on which.

use super::node::Node;
use super::python::Python;
use crate::authored::config::Runner;
use crate::basics::path::RepoPath;
use crate::lang::litter;
use crate::lang::role::{self, FileRole};
use crate::runner::{Disk, Member, is_project_file};
use globset::Glob;
use std::collections::BTreeSet;

const ECOSYSTEMS: &[&dyn Ecosystem] = &[&Node, &Python];
/// How many folders deep a `**` looks for members. A link may lead in a circle.
const MOST_DEPTH: usize = 8;
/// How many files of tests are searched for the name of a package's output.
pub(super) const MOST_TESTS_SEARCHED: usize = 200;

/// The files of a checkout, which is the work tree or a scratch copy of it.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub disk: &'a dyn Disk,
    /// How a package is installed is always read from the work tree, since a copy lacks what a build has installed.
    pub work_tree: &'a dyn Disk,
    /// The outermost folder or file on the way to a path that git ignores, if there is one. It need not exist.
    pub ignored_part: &'a dyn Fn(&RepoPath) -> Option<RepoPath>,
}

/// All that Ambit knows about the packages of one language. A project that is no workspace is one of a single package.
pub(super) trait Ecosystem: Sync {
    /// The language of the runners that it serves, and of its manifests.
    fn language(&self) -> &'static str;

    /// The root of the workspace that `dir` is in, or else `dir` itself.
    fn root_of(&self, sources: Sources, dir: &RepoPath) -> RepoPath;

    fn packages(&self, sources: Sources, root: &RepoPath) -> Vec<Package>;

    /// The command that builds the packages which are loaded through output, if the project shows one.
    fn build_command(&self, sources: Sources, workspace: &Workspace) -> Option<String>;

    /// The command that makes ignored source code, or that the project runs before its tests.
    fn generating_command(&self, sources: Sources, workspace: &Workspace) -> Option<String>;

    /// The command that installs just what the lock file lists, and shares no file with the work tree.
    fn install_command(&self, sources: Sources, root: &RepoPath) -> Option<String>;

    /// Whether a test with this text imports the package as a user of it would, and not its files.
    fn imports(&self, package: &Package, test_file: &RepoPath, text: &str) -> bool;

    /// The ignored output of the package that a test with this text names by its path, if it does.
    fn named_output(
        &self,
        _sources: Sources,
        _package: &Package,
        _test_file: &RepoPath,
        _text: &str,
    ) -> Option<RepoPath> {
        None
    }

    /// Whether a change to this file takes effect only through a build of the package. The file may be outside it.
    fn needs_build(&self, _package: &Package, _file: &RepoPath) -> bool {
        true
    }

    /// Texts that together say which packages are installed, and that are the same in a copy of them.
    fn installed(&self, sources: Sources, root: &RepoPath) -> Vec<String>;

    /// Whether the installed packages work only in the folder that they were installed for.
    fn is_bound_to_its_folder(&self, _sources: Sources, _root: &RepoPath) -> bool {
        false
    }

    /// The files, from the root, that each install writes.
    fn install_records(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether this command, run in a scratch copy, would install into an environment that the work tree uses.
    fn installs_outside(&self, _sources: Sources, _root: &RepoPath, _command: &str) -> bool {
        false
    }
}

pub struct Workspace {
    pub(super) root: RepoPath,
    pub(super) ecosystem: &'static dyn Ecosystem,
    pub(super) packages: Vec<Package>,
}

#[derive(Debug, Default)]
pub(super) struct Package {
    pub dir: RepoPath,
    pub name: String,
    /// The names of all its dependencies, whether they are in the workspace or not.
    pub dependencies: BTreeSet<String>,
    pub loading: Loading,
    /// How a build command names it. An application, which nothing loads, has none.
    pub argument: Option<String>,
}

/// What runs when a package is imported by its name.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Loading {
    #[default]
    Source,
    /// Its entry points are in these ignored folders or files.
    Output(BTreeSet<RepoPath>),
    /// A part of it is compiled.
    Extension,
    /// All of it is copied or compiled when it is installed.
    Copy,
}

/// What a test loads in place of a package's source.
pub(super) enum Through {
    /// It loads one of these ignored paths.
    Output(Vec<RepoPath>),
    Install,
}

impl Workspace {
    /// The workspace whose root is the runner's folder.
    pub fn at(sources: Sources, runner: &Runner) -> Option<Self> {
        Some(Self::read(sources, ecosystem_of(runner)?, runner.dir.clone()))
    }

    /// The workspace that the runner's folder is in, which may be one of a single package.
    pub fn around(sources: Sources, runner: &Runner) -> Option<Self> {
        let ecosystem = ecosystem_of(runner)?;
        Some(Self::read(sources, ecosystem, ecosystem.root_of(sources, &runner.dir)))
    }

    /// The ignored folders and files that its packages are loaded through.
    pub fn entry_points(&self) -> impl Iterator<Item = &RepoPath> {
        self.packages.iter().flat_map(Package::entry_points)
    }

    pub fn members(&self) -> Vec<Member> {
        let as_member = |package: &Package| Member {
            dir: package.dir.clone(),
            name: package.name.clone(),
            dependencies: package.dependencies.clone(),
        };
        self.packages.iter().map(as_member).collect()
    }

    pub(super) fn has_members(&self) -> bool {
        self.packages.iter().any(|package| package.dir != self.root)
    }

    /// The innermost package that holds a path.
    pub(super) fn owner(&self, path: &RepoPath) -> Option<&Package> {
        let holders = self.packages.iter().filter(|package| path.is_within(package.dir.as_str()));
        holders.max_by_key(|package| package.dir.as_str().len())
    }

    /// All the packages that `package` depends on, however indirectly. In a circle, that is itself too.
    pub(super) fn dependencies_of<'a>(&'a self, package: &'a Package) -> BTreeSet<&'a RepoPath> {
        let mut found = BTreeSet::new();
        let mut pending = vec![package];
        while let Some(next) = pending.pop() {
            for other in &self.packages {
                if next.dependencies.contains(&other.name) && found.insert(&other.dir) {
                    pending.push(other);
                }
            }
        }
        found
    }

    /// How a test loads a package, if that is through what a build has made. `text` is that of the test's file.
    pub(super) fn way_to(
        &self,
        sources: Sources,
        package: &Package,
        test_file: &RepoPath,
        text: &str,
    ) -> Option<Through> {
        if let Some(output) = self.ecosystem.named_output(sources, package, test_file, text) {
            return Some(Through::Output(vec![output]));
        }
        let through = match &package.loading {
            Loading::Source => return None,
            Loading::Output(paths) => Through::Output(paths.iter().cloned().collect()),
            Loading::Extension | Loading::Copy => Through::Install,
        };
        let is_dependency = |own: &Package| own.dir != package.dir && self.dependencies_of(own).contains(&package.dir);
        if self.owner(test_file).is_some_and(is_dependency) || self.ecosystem.imports(package, test_file, text) {
            return Some(through);
        }
        None
    }

    pub(super) fn read(sources: Sources, ecosystem: &'static dyn Ecosystem, root: RepoPath) -> Self {
        Self { packages: ecosystem.packages(sources, &root), root, ecosystem }
    }
}

impl Package {
    pub fn entry_points(&self) -> impl Iterator<Item = &RepoPath> {
        let paths = if let Loading::Output(paths) = &self.loading { Some(paths) } else { None };
        paths.into_iter().flatten()
    }
}

impl Sources<'_> {
    /// A file that can't be read passes for empty.
    pub(super) fn text(&self, file: &RepoPath) -> String {
        self.disk.read_text(&self.disk.absolute(file)).unwrap_or_default()
    }

    pub(super) fn has(&self, path: &RepoPath) -> bool {
        self.disk.exists(&self.disk.absolute(path))
    }

    /// The folders that a workspace's list of members stands for. A pattern that starts with `!` takes some away.
    pub(super) fn member_folders(&self, root: &RepoPath, patterns: &[String]) -> BTreeSet<RepoPath> {
        let mut folders = BTreeSet::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            let parts: Vec<&str> = pattern.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            self.add_matches(root, &parts, 0, &mut folders);
        }
        for pattern in patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')) {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let Ok(glob) = Glob::new(pattern).map(|glob| glob.compile_matcher()) else { continue };
            folders.retain(|folder| {
                let below = folder.below(root.as_str()).unwrap_or_default();
                !glob.is_match(below) && !glob.is_match(format!("{below}/"))
            });
        }
        folders.remove(root);
        folders
    }

    /// Adds the files of tests under a folder, until there are enough to go by.
    pub(super) fn add_test_files(&self, folder: &RepoPath, files: &mut Vec<RepoPath>) {
        for child in self.disk.children(folder) {
            if files.len() >= MOST_TESTS_SEARCHED || child.folders().count() > MOST_DEPTH {
                return;
            }
            if self.disk.is_file(&self.disk.absolute(&child)) {
                if is_test_code(&child) {
                    files.push(child);
                }
            } else if is_project_file(&child) && (self.ignored_part)(&child).is_none() {
                self.add_test_files(&child, files);
            }
        }
    }

    fn add_matches(&self, folder: &RepoPath, parts: &[&str], depth: usize, matches: &mut BTreeSet<RepoPath>) {
        let Some((part, rest)) = parts.split_first() else {
            matches.insert(folder.clone());
            return;
        };
        if *part == "**" {
            self.add_matches(folder, rest, depth, matches);
        }
        let Ok(glob) = Glob::new(part).map(|glob| glob.compile_matcher()) else { return };
        for child in self.disk.children(folder) {
            let is_passed_over =
                || litter::is_tool_folder(child.name()) || self.disk.is_file(&self.disk.absolute(&child));
            if !glob.is_match(child.name()) || depth >= MOST_DEPTH || is_passed_over() {
                continue;
            }
            if (self.ignored_part)(&child).is_none() {
                self.add_matches(&child, if *part == "**" { parts } else { rest }, depth + 1, matches);
            }
        }
    }
}

/// Whether the file is a test, or code that helps tests.
pub(super) fn is_test_code(path: &RepoPath) -> bool {
    // A benchmark often lies among the tests, and loads the built package though they do not.
    let is_benchmark =
        path.as_str().split(['/', '.', '-', '_']).any(|word| matches!(word, "bench" | "benchmark" | "benchmarks"));
    matches!(FileRole::of(path), FileRole::Tests | FileRole::TestSupport) && role::is_code(path) && !is_benchmark
}

pub(super) fn ecosystem_of(runner: &Runner) -> Option<&'static dyn Ecosystem> {
    let languages = runner.kind.runner().languages().named();
    ECOSYSTEMS.iter().copied().find(|ecosystem| languages.contains(&ecosystem.language()))
}
