//! Finds the environment in which a Python project's packages are installed.

use super::Disk;
use crate::basics::path::RepoPath;
use std::path::Path;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The interpreter's path within a virtual environment.
pub const VIRTUAL_PYTHON: &str = if cfg!(windows) { "Scripts/python" } else { "bin/python" };

const VIRTUAL_ENVIRONMENTS: &[&str] = &[".venv", "venv", "env"];
const MANAGERS_BY_LOCK_FILE: &[(&str, &str)] =
    &[("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile.lock", "pipenv")];

/// A virtual environment inside the checkout.
pub struct Environment {
    pub dir: RepoPath,
}

impl Environment {
    /// The path of its interpreter from a folder that is beside it, or below such a folder.
    pub fn python_from(&self, folder: &RepoPath) -> String {
        let levels_up = folder.and_folders().take_while(|outer| !self.dir.is_within(outer.as_str())).count();
        format!("{}{}/{VIRTUAL_PYTHON}", "../".repeat(levels_up), self.dir.name())
    }
}

/// The command that starts the project's own Python, which may be that of a workspace further up.
pub fn interpreter(disk: &dyn Disk, dir: &RepoPath) -> Option<String> {
    for folder in dir.and_folders() {
        if let Some(manager) = manager_in(disk, &folder) {
            return Some(format!("{manager} run python"));
        }
        if let Some(environment) = environment_in(disk, &folder) {
            return Some(environment.python_from(dir));
        }
    }
    None
}

pub fn nearest(disk: &dyn Disk, dir: &RepoPath) -> Option<Environment> {
    dir.and_folders().find_map(|folder| environment_in(disk, &folder))
}

/// The tool whose lock file is in this folder. A contributor may have made the environment without it.
pub fn manager_in(disk: &dyn Disk, folder: &RepoPath) -> Option<&'static str> {
    let has = |name: &str| disk.exists(&disk.absolute(&folder.join(name)));
    let (_, manager) = MANAGERS_BY_LOCK_FILE.iter().find(|(lock_file, _)| has(lock_file))?;
    if environment_in(disk, folder).is_some() && !disk.has_program(Path::new(manager)) {
        return None;
    }
    Some(manager)
}

fn environment_in(disk: &dyn Disk, folder: &RepoPath) -> Option<Environment> {
    let mut folders = VIRTUAL_ENVIRONMENTS.iter().map(|name| folder.join(name));
    folders.find(|dir| disk.exists(&disk.absolute(&dir.join("pyvenv.cfg")))).map(|dir| Environment { dir })
}
