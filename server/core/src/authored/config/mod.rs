//! `.ambit/config.yml`, by meaning.

mod read;
mod schema;
mod template;

pub use read::ConfigFile;
pub(crate) use read::{choice, number, one_of};
pub use schema::{feature_schema, schema};
pub use template::{Suggestion, template};

use crate::basics::path::RepoPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const VERSION: u32 = 1;
pub const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    /// Who may approve tasks, widen their scope and attest.
    pub approvals: Approvals,
    /// Which reds count: `any`, or only those `observed` before the test first passed. By default, the
    /// latter in a medium or large feature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub red: Option<RedPolicy>,
    /// Paths that need no task and are never flagged.
    pub free: BTreeSet<String>,
    /// For a path or glob, the files that may change whenever it may.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub companions: BTreeMap<String, BTreeSet<String>>,
    /// What runs the tests that criteria name.
    pub runners: Vec<Runner>,
    /// Commands that must pass before a task closes, by name.
    pub gates: BTreeMap<String, Gate>,
    /// Agents that work or review, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, super::agent::Agent>,
    /// Seconds, for whatever has no `timeout` of its own. By default, 600.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Approvals {
    #[default]
    Person,
    Anyone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RedPolicy {
    #[default]
    Any,
    Observed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Runner {
    /// Which runner it is.
    pub kind: RunnerKind,
    /// In place of the usual one. Ambit adds its own arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The runner is used for the tests under this folder, and is run from there.
    #[serde(default, skip_serializing_if = "RepoPath::is_root")]
    #[schemars(with = "String")]
    pub dir: RepoPath,
    /// For `junit`, a glob from `dir` for the reports that the command writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reports: Option<String>,
    /// Seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunnerKind {
    Cargo,
    Nextest,
    Pytest,
    Vitest,
    Jest,
    Node,
    Go,
    Junit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gate {
    /// A shell command. `$AMBIT_FILES` names a file that lists the changed paths.
    pub run: String,
    /// The folder that it runs in.
    #[serde(skip_serializing_if = "RepoPath::is_root")]
    #[schemars(with = "String")]
    pub dir: RepoPath,
    /// It runs only for a task that changes files in one of these.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    #[schemars(extend("items" = { "enum": crate::lang::language::names().collect::<Vec<_>>() }))]
    pub languages: BTreeSet<String>,
    /// The format of the findings that it prints, or writes to `$AMBIT_REPORT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Format>,
    /// A shell command that applies the tool's safe fixes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

impl RunnerKind {
    pub const ALL: &[RunnerKind] =
        &[Self::Cargo, Self::Nextest, Self::Pytest, Self::Vitest, Self::Jest, Self::Node, Self::Go, Self::Junit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Nextest => "nextest",
            Self::Pytest => "pytest",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Node => "node",
            Self::Go => "go",
            Self::Junit => "junit",
        }
    }

    fn serves(self, test_file: &RepoPath) -> bool {
        let languages: &[&str] = match self {
            Self::Cargo | Self::Nextest => &["rust"],
            Self::Pytest => &["python"],
            Self::Vitest | Self::Jest | Self::Node => &["javascript", "typescript"],
            Self::Go => &["go"],
            Self::Junit => return true,
        };
        languages.iter().any(|language| crate::lang::language::is_written_in(test_file, language))
    }
}

impl Runner {
    pub fn new(kind: RunnerKind, dir: RepoPath) -> Self {
        Self { kind, command: None, dir, reports: None, timeout: None }
    }
}

impl Gate {
    /// Whether a task that changes these files has to pass this gate.
    pub fn applies_to<'a>(&self, mut changed: impl Iterator<Item = &'a RepoPath>) -> bool {
        let is_covered = |path: &RepoPath| {
            path.is_within(self.dir.as_str())
                && self.languages.iter().any(|language| crate::lang::language::is_written_in(path, language))
        };
        self.languages.is_empty() || changed.any(is_covered)
    }
}

impl Config {
    /// The runner for a test file: of those for its language, the one with the deepest `dir`.
    pub fn runner_for(&self, test_file: &RepoPath) -> Option<&Runner> {
        let serves = |runner: &&Runner| runner.kind.serves(test_file) && test_file.is_within(runner.dir.as_str());
        self.runners
            .iter()
            .filter(serves)
            .rev()
            .max_by_key(|runner| (runner.dir.as_str().len(), runner.kind != RunnerKind::Junit))
    }

    pub fn timeout_seconds(&self, own: Option<u64>) -> u64 {
        own.or(self.timeout).unwrap_or(DEFAULT_TIMEOUT_SECONDS)
    }

    /// Each setting as one line that a person can approve.
    pub fn terms(&self) -> Vec<String> {
        let json = |value: serde_json::Result<String>| value.unwrap_or_default();
        let approvals = if self.approvals == Approvals::Person { "person" } else { "anyone" };
        let mut terms = vec![format!("approvals: {approvals}")];
        terms.extend(self.red.map(|red| format!("red: {red:?}").to_lowercase()));
        terms.extend(self.timeout.map(|seconds| format!("timeout: {seconds}")));
        terms.extend(self.free.iter().map(|path| format!("free: {path}")));
        for (path, companions) in &self.companions {
            terms.extend(companions.iter().map(|companion| format!("companion of {path}: {companion}")));
        }
        let runners = self.runners.iter().map(serde_json::to_string).map(json).zip(1..);
        terms.extend(runners.map(|(runner, position)| format!("runner {position}: {runner}")));
        let gates = self.gates.iter();
        terms.extend(gates.map(|(name, gate)| format!("gate {name}: {}", json(serde_json::to_string(gate)))));
        terms.extend(
            self.agents.iter().map(|(name, agent)| format!("agent {name}: {}", json(serde_json::to_string(agent)))),
        );
        terms
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Sarif,
    Clippy,
    Ruff,
    Eslint,
}

impl Format {
    pub const CHOICES: &[(&str, Format)] =
        &[("sarif", Self::Sarif), ("clippy", Self::Clippy), ("ruff", Self::Ruff), ("eslint", Self::Eslint)];
}
