//! Finds a project's test runners from its files, without running any of them.

use crate::error::Result;
use crate::git::records;
use crate::repo::Repo;
use ambit_core::config::{Runner, RunnerKind};
use ambit_core::litter;
use ambit_core::path::RepoPath;
use std::collections::BTreeSet;

const NOT_THE_PROJECT: &[&str] = &["fixtures", "testdata", "vendor", "third_party", "site-packages", "target"];
const PYTHON_MARKERS: &[&str] = &["pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini"];

pub fn detect(repo: &Repo) -> Result<Vec<Runner>> {
    let listing = repo.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes()?;
    let is_foreign = |part: &str| NOT_THE_PROJECT.contains(&part) || litter::is_tool_folder(part);
    let files: BTreeSet<RepoPath> =
        records(&listing).map(RepoPath::from_bytes).filter(|path| !path.as_str().split('/').any(is_foreign)).collect();
    let nearest = |path: &RepoPath, markers: &[&str]| {
        path.folders().find(|folder| markers.iter().any(|name| files.contains(&folder.join(name))))
    };

    // One runner serves every crate below it, since each test is run by its own manifest.
    let crates = files.iter().filter(|path| path.name() == "Cargo.toml").filter_map(RepoPath::parent);
    let mut runners: BTreeSet<Runner> = crates
        .filter(|dir| nearest(dir, &["Cargo.toml"]).is_none())
        .map(|dir| Runner::new(RunnerKind::Cargo, dir))
        .collect();

    let python = || files.iter().filter(|path| path.extension() == Some("py"));
    let mut tested: Vec<&RepoPath> =
        python().filter(|path| path.stem().starts_with("test_") || path.stem().ends_with("_test")).collect();
    if tested.is_empty() {
        tested = python().filter(|path| runners.is_empty() || nearest(path, PYTHON_MARKERS).is_some()).collect();
    }
    let projects: BTreeSet<RepoPath> =
        tested.into_iter().map(|path| nearest(path, PYTHON_MARKERS).unwrap_or_default()).collect();
    runners.extend(
        projects
            .into_iter()
            .map(|dir| Runner { command: pytest_command(repo, &dir), ..Runner::new(RunnerKind::Pytest, dir) }),
    );
    Ok(runners.into_iter().collect())
}

/// The project's own environment, which may be that of a workspace further up.
fn pytest_command(repo: &Repo, dir: &RepoPath) -> Option<String> {
    [dir.clone()].into_iter().chain(dir.folders()).enumerate().find_map(|(levels, folder)| {
        let has = |name: &str| repo.file(&folder.join(name)).exists();
        let managers = [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile.lock", "pipenv")];
        let managed =
            managers.iter().find(|(lock, _)| has(lock)).map(|(_, tool)| format!("{tool} run python -m pytest"));
        let environment = [".venv", "venv", "env"].into_iter().find(|name| has(&format!("{name}/pyvenv.cfg")));
        managed.or(environment.map(|name| format!("{}{name}/bin/python -m pytest", "../".repeat(levels))))
    })
}
