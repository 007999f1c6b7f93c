//! The package managers of JavaScript projects, and the commands that each takes.

use super::Disk;
use crate::basics::path::RepoPath;
use crate::lang::manifest;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackageManager {
    Npm,
    Pnpm,
    YarnClassic,
    Yarn,
    Bun,
}

/// A folder with a `package.json`. One that can't be read passes for empty.
pub struct PackageJson {
    pub dir: RepoPath,
    pub json: Value,
}

impl PackageManager {
    /// The one whose lock file is nearest to `dir`, if there is any.
    pub fn locking(disk: &dyn Disk, dir: &RepoPath) -> Option<Self> {
        for folder in dir.and_folders() {
            let has = |name: &str| disk.exists(&disk.absolute(&folder.join(name)));
            if has("pnpm-lock.yaml") {
                return Some(Self::Pnpm);
            } else if has("bun.lock") || has("bun.lockb") {
                return Some(Self::Bun);
            } else if has("yarn.lock") {
                return Some(if has(".yarnrc.yml") || has(".pnp.cjs") { Self::Yarn } else { Self::YarnClassic });
            } else if has("package-lock.json") || has("npm-shrinkwrap.json") {
                return Some(Self::Npm);
            }
        }
        None
    }

    pub fn of(disk: &dyn Disk, dir: &RepoPath) -> Self {
        let has_pnpm_workspace = disk.exists(&disk.absolute(&dir.join("pnpm-workspace.yaml")));
        Self::locking(disk, dir).unwrap_or(if has_pnpm_workspace { Self::Pnpm } else { Self::Npm })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::YarnClassic | Self::Yarn => "yarn",
            Self::Bun => "bun",
        }
    }

    /// Starts a program of an installed package.
    pub fn exec(self, command: &str) -> String {
        match self {
            Self::Npm => format!("npx --no -- {command}"),
            Self::Pnpm => format!("pnpm exec {command}"),
            Self::YarnClassic | Self::Yarn | Self::Bun => format!("{} run {command}", self.name()),
        }
    }

    /// Runs one of a package's scripts. `nx affected` goes by a branch that a copy or a CI job may lack, and skips
    /// what is merely out of date, so nx is asked for all projects, and its cache does the skipping.
    pub fn run(self, package: &PackageJson, script: &str) -> String {
        match package.script(script).and_then(|text| text.strip_prefix("nx affected ")) {
            Some(arguments) => self.exec(&format!("nx run-many {arguments}")),
            None => format!("{} run {script}", self.name()),
        }
    }

    /// Runs a script in each member of a workspace that has it.
    pub fn run_in_all(self, script: &str) -> String {
        match self {
            // Yarn 1 fails on a member that lacks the script.
            Self::Npm | Self::YarnClassic => format!("npm run {script} --if-present --workspaces"),
            Self::Pnpm => format!("pnpm --recursive run --if-present {script}"),
            Self::Yarn => format!("yarn workspaces foreach --all --topological-dev run {script}"),
            Self::Bun => format!("bun run --if-present --filter='*' {script}"),
        }
    }
}

impl PackageJson {
    pub fn read(disk: &dyn Disk, dir: &RepoPath) -> Option<Self> {
        let text = disk.read_text(&disk.absolute(&dir.join("package.json")))?;
        Some(Self { dir: dir.clone(), json: serde_json::from_str(&text).unwrap_or_default() })
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    pub fn test_script(&self) -> &str {
        self.script("test").unwrap_or_default()
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        lists
            .into_iter()
            .filter_map(|list| self.json[list].as_object())
            .flat_map(|list| list.keys().map(String::as_str))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        ["devDependencies", "dependencies"].iter().any(|list| self.json[list][name].is_string())
    }

    pub fn is_workspace(&self, disk: &dyn Disk) -> bool {
        !self.json["workspaces"].is_null() || disk.exists(&disk.absolute(&self.dir.join("pnpm-workspace.yaml")))
    }

    /// The root of the workspace that `dir` is in. A folder with a lock file of its own is in none.
    pub fn workspace_above(disk: &dyn Disk, dir: &RepoPath) -> Option<Self> {
        let has_own_lock_file = disk.children(dir).iter().any(|file| manifest::locks(file, "package.json"));
        if has_own_lock_file {
            return None;
        }
        dir.folders().filter_map(|folder| Self::read(disk, &folder)).find(|package| package.is_workspace(disk))
    }
}
