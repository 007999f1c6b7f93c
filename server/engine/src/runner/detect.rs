//! Finds a project's test runners and likely gates from its files, without running any of them.

use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::git::records;
use ambit_core::authored::config::{Gate, Runner, RunnerKind, Suggestion};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::lang::role::FileRole;
use ambit_core::lang::syntax::Grammar;
use serde_json::Value;
use std::collections::BTreeSet;

const NOT_THE_PROJECT: &[&str] = &["fixtures", "testdata", "vendor", "third_party", "site-packages", "target"];
const PYTHON_MARKERS: &[&str] = &["pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini"];
const GRADLE_MARKERS: &[&str] = &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

struct Finder<'a> {
    repo: &'a Repo,
    files: BTreeSet<RepoPath>,
    runners: BTreeSet<Runner>,
    gates: Vec<Suggestion>,
}

/// The grammars of the project's own files.
pub fn grammars(repo: &Repo) -> Result<Vec<Grammar>> {
    let all: BTreeSet<Grammar> = own_files(repo)?.iter().filter_map(Grammar::of).collect();
    Ok(all.into_iter().collect())
}

fn own_files(repo: &Repo) -> Result<BTreeSet<RepoPath>> {
    let listing = repo.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes()?;
    let is_foreign = |part: &str| NOT_THE_PROJECT.contains(&part) || litter::is_tool_folder(part);
    Ok(records(&listing).map(RepoPath::from_bytes).filter(|path| !path.as_str().split('/').any(is_foreign)).collect())
}

pub fn detect(repo: &Repo) -> Result<(Vec<Runner>, Vec<Suggestion>)> {
    let mut finder = Finder { repo, files: own_files(repo)?, runners: BTreeSet::new(), gates: vec![] };
    finder.rust();
    finder.scripts();
    finder.go();
    finder.java();
    finder.python();
    Ok((finder.runners.into_iter().collect(), finder.gates))
}

/// Whether a runner that `detect` gave needs a pytest that is plainly not there.
pub fn lacks_pytest(repo: &Repo, runner: &Runner) -> bool {
    let python = runner.command.as_deref().map(|command| command.trim_end_matches(" -m pytest"));
    let own = |python: &str| repo.file(&runner.dir).join(python).with_file_name("pytest");
    runner.kind == RunnerKind::Pytest
        && match python {
            Some(python) => python.ends_with(crate::platform::VIRTUAL_PYTHON) && which::which(own(python)).is_err(),
            None => !super::is_on_path("pytest"),
        }
}

impl Finder<'_> {
    /// One runner serves every crate below it, since each test is run by its own manifest.
    fn rust(&mut self) {
        for dir in self.outermost(&["Cargo.toml"]) {
            self.gate("rustfmt", "cargo fmt --all --check", &dir, &["rust"]);
            self.gate("clippy", "cargo clippy --workspace --all-targets -- -D warnings", &dir, &["rust"]);
            let kind = if self.has(&dir, ".config/nextest.toml") { RunnerKind::Nextest } else { RunnerKind::Cargo };
            self.runners.insert(Runner::new(kind, dir));
        }
    }

    fn go(&mut self) {
        for dir in self.folders_with(&["go.mod"]) {
            self.gate("vet", "go vet ./...", &dir, &["go"]);
            self.runners.insert(Runner::new(RunnerKind::Go, dir));
        }
    }

    fn java(&mut self) {
        let tools = [
            (&["pom.xml"][..], "mvn", "--batch-mode --fail-at-end test", "**/target/surefire-reports/TEST-*.xml"),
            (
                GRADLE_MARKERS,
                "gradle",
                "cleanTest test --continue --no-build-cache",
                "**/build/test-results/**/TEST-*.xml",
            ),
        ];
        for (markers, tool, arguments, reports) in tools {
            for dir in self.outermost(markers) {
                let program = if self.has(&dir, &format!("{tool}w")) { format!("./{tool}w") } else { tool.to_owned() };
                let (command, reports) = (Some(format!("{program} {arguments}")), Some(reports.to_owned()));
                self.runners.insert(Runner { command, reports, ..Runner::new(RunnerKind::Junit, dir) });
            }
        }
    }

    fn scripts(&mut self) {
        for dir in self.folders_with(&["package.json"]) {
            let manifest: Value = serde_json::from_str(&self.text(&dir, "package.json")).unwrap_or_default();
            let test_script = manifest["scripts"]["test"].as_str().unwrap_or_default();
            let is_run = |kind: &RunnerKind| {
                test_script.contains(if *kind == RunnerKind::Node { "--test" } else { kind.name() })
            };
            let is_installed = |kind: &RunnerKind| {
                ["devDependencies", "dependencies"].iter().any(|list| manifest[list][kind.name()].is_string())
            };
            let kinds = [RunnerKind::Vitest, RunnerKind::Jest, RunnerKind::Node];
            if let Some(kind) = kinds.into_iter().find(is_run).or(kinds[..2].iter().copied().find(is_installed)) {
                let command = match kind {
                    RunnerKind::Node => node_command(test_script),
                    _ => self
                        .above(&dir)
                        .any(|folder| self.has(&folder, ".pnp.cjs"))
                        .then(|| format!("yarn {}", kind.name())),
                };
                self.runners.insert(Runner { command, ..Runner::new(kind, dir.clone()) });
            }
            let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
            let manager = locks.into_iter().find(|(lock, _)| self.above(&dir).any(|folder| self.has(&folder, lock)));
            for script in
                ["lint", "typecheck", "type-check"].into_iter().filter(|script| manifest["scripts"][script].is_string())
            {
                // A workspace's own script covers its members.
                if !self.gates.iter().any(|it| it.name.starts_with(script) && dir.is_within(it.gate.dir.as_str())) {
                    let run = format!("{} run {script}", manager.map_or("npm", |(_, manager)| manager));
                    self.gate(script, &run, &dir, &["javascript", "typescript"]);
                }
            }
        }
        let tests = self.files.iter().filter(|path| {
            ambit_core::lang::language::is_written_in(path, "javascript") && FileRole::of(path) == FileRole::Tests
        });
        let has_runner =
            self.runners.iter().any(|it| matches!(it.kind, RunnerKind::Vitest | RunnerKind::Jest | RunnerKind::Node));
        if !has_runner
            && tests.take(20).any(|path| self.text(&RepoPath::default(), path.as_str()).contains("node:test"))
        {
            self.runners.insert(Runner::new(RunnerKind::Node, RepoPath::default()));
        }
    }

    fn python(&mut self) {
        let python = || self.files.iter().filter(|path| path.extension() == Some("py"));
        let project = |path: &RepoPath| path.folders().find(|folder| self.has_any(folder, PYTHON_MARKERS));
        let mut tested: Vec<&RepoPath> = python().filter(|path| FileRole::of(path) == FileRole::Tests).collect();
        if tested.is_empty() {
            tested = python().filter(|path| self.runners.is_empty() || project(path).is_some()).collect();
        }
        for dir in tested.into_iter().map(|path| project(path).unwrap_or_default()).collect::<BTreeSet<_>>() {
            let (python, settings) = (self.interpreter(&dir), self.text(&dir, "pyproject.toml"));
            for (tool, arguments, files) in
                [("ruff", "check .", ["ruff.toml", ".ruff.toml"]), ("mypy", ".", ["mypy.ini", ".mypy.ini"])]
            {
                if settings.contains(&format!("[tool.{tool}")) || self.has_any(&dir, &files) {
                    let module = python.as_ref().map(|python| format!("{python} -m ")).unwrap_or_default();
                    self.gate(tool, &format!("{module}{tool} {arguments}"), &dir, &["python"]);
                }
            }
            let command = python.map(|python| format!("{python} -m pytest"));
            self.runners.insert(Runner { command, ..Runner::new(RunnerKind::Pytest, dir) });
        }
    }

    /// The project's own environment, which may be that of a workspace further up.
    fn interpreter(&self, dir: &RepoPath) -> Option<String> {
        self.above(dir).enumerate().find_map(|(levels, folder)| {
            let managers =
                [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile.lock", "pipenv")];
            let manager = managers.into_iter().find(|(lock, _)| self.has(&folder, lock)).map(|(_, tool)| tool);
            let environment =
                [".venv", "venv", "env"].into_iter().find(|name| self.has(&folder, &format!("{name}/pyvenv.cfg")));
            // A contributor may have made the environment without the tool that the lock file is for.
            let manager = manager.filter(|tool| environment.is_none() || which::which(tool).is_ok());
            manager
                .map(|tool| format!("{tool} run python"))
                .or(environment
                    .map(|name| format!("{}{name}/{}", "../".repeat(levels), crate::platform::VIRTUAL_PYTHON)))
        })
    }

    fn gate(&mut self, name: &str, run: &str, dir: &RepoPath, languages: &[&str]) {
        let name = if dir.is_root() { name.to_owned() } else { format!("{name}-{}", dir.as_str().replace('/', "-")) };
        let languages = languages.iter().map(|language| (*language).to_owned()).collect();
        self.gates.push(Suggestion {
            name,
            gate: Gate { run: run.into(), dir: dir.clone(), languages, ..Gate::default() },
            trial: None,
        });
    }

    /// A folder, and those that hold it.
    fn above(&self, dir: &RepoPath) -> impl Iterator<Item = RepoPath> + use<> {
        [dir.clone()].into_iter().chain(dir.folders())
    }

    fn folders_with(&self, markers: &[&str]) -> BTreeSet<RepoPath> {
        self.files.iter().filter(|path| markers.contains(&path.name())).filter_map(RepoPath::parent).collect()
    }

    fn outermost(&self, markers: &[&str]) -> Vec<RepoPath> {
        self.folders_with(markers)
            .into_iter()
            .filter(|dir| !dir.folders().any(|outer| self.has_any(&outer, markers)))
            .collect()
    }

    fn has_any(&self, dir: &RepoPath, names: &[&str]) -> bool {
        names.iter().any(|name| self.files.contains(&dir.join(name)))
    }

    /// Even if git ignores it.
    fn has(&self, dir: &RepoPath, name: &str) -> bool {
        self.repo.file(&dir.join(name)).exists()
    }

    fn text(&self, dir: &RepoPath, name: &str) -> String {
        disk::read_text(&self.repo.file(&dir.join(name))).unwrap_or_default()
    }
}

/// A script such as `node --import tsx --test test/*.ts`, up to its `--test`, when that is not plain node.
fn node_command(script: &str) -> Option<String> {
    let head = script.rsplit("&&").find_map(|command| command.split_once(" --test"))?.0.trim();
    (head != "node").then(|| format!("{head} --test"))
}
