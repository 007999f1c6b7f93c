//! A feature's `config.yml`.

use super::yaml::{Field, Reader, quote};
use crate::authored::yaml::{choice, number, one_of};
use crate::basics::id::FeatureId;
use crate::basics::path::RepoPath;
use crate::problem::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const KEYS: &[&str] =
    &["tier", "track", "spec", "gates", "validate_scope", "branch_strategy", "agents", "tier_ceiling"];
const TECHNICAL_WORDS: &[&str] =
    &["refactor", "restructure", "rename", "extract", "simplify", "upgrade", "migrate", "port"];

/// Declares enums, each with the word by which people write and read each of its values.
macro_rules! choices {
    ($($name:ident { $($(#[$mark:meta])* $variant:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($(#[$mark])* $variant),* }

        impl $name {
            pub const CHOICES: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::CHOICES[*self as usize].0)
            }
        }
    )*};
}

choices! {
    Tier { Small "small", #[default] Medium "medium", Large "large" }
    Track { #[default] Feature "feature", Technical "technical" }
    ValidateScope { #[default] PerTask "per-task", PerSpec "per-spec", Both "both" }
    BranchStrategy { #[default] None "none", PerTask "per-task", SingleBranch "single-branch" }
    Phase {
        #[default] Explore "explore", Propose "propose", Implement "implement", Audit "audit", Ship "ship",
        Shipped "shipped"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FeatureConfig {
    /// How much planning and checking the feature gets.
    pub tier: Tier,
    /// `technical` is for refactors, which rest on ADRs in place of a spec and a design.
    pub track: Track,
    /// A spec that you have already, in place of `spec.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub spec: Option<RepoPath>,
    /// Which of the config's gates may run. By default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gates: Option<BTreeSet<String>>,
    /// Whether gates run for each task, once for the whole feature, or both.
    pub validate_scope: ValidateScope,
    /// Under `none`, Ambit commits and pushes nothing.
    pub branch_strategy: BranchStrategy,
    /// For a phase, the agents of the config that work or review in it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<Phase, BTreeSet<String>>,
    /// Your own limits, in place of the tier's.
    pub tier_ceiling: Ceiling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ceiling {
    /// The most tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<usize>,
    /// The most files that all its tasks may list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
}

/// A feature's config as its file now has it, which may not be the one in force.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeatureConfigFile {
    /// This holds as much as could be read.
    pub feature_config: FeatureConfig,
    /// The line of each key.
    pub lines: BTreeMap<String, u32>,
    pub problems: Vec<Problem>,
}

impl FeatureConfig {
    /// The most tasks, and the most files that they declare together.
    pub fn budget(&self) -> (usize, usize) {
        let (tasks, files) = match self.tier {
            Tier::Small => (3, 10),
            Tier::Medium => (10, 40),
            Tier::Large => (25, 120),
        };
        (self.tier_ceiling.tasks.unwrap_or(tasks), self.tier_ceiling.files.unwrap_or(files))
    }

    pub fn admits_gate(&self, name: &str) -> bool {
        self.gates.as_ref().is_none_or(|gates| gates.contains(name))
    }

    /// Each setting as one line that a person can approve.
    pub fn terms(&self) -> Vec<String> {
        let Value::Object(settings) = serde_json::json!(self) else { return vec![] };
        let mut terms = vec![];
        for (key, value) in settings {
            match value {
                Value::Object(parts) if parts.is_empty() => {}
                Value::String(text) => terms.push(format!("{key}: {text}")),
                other => terms.push(format!("{key}: {other}")),
            }
        }
        terms
    }

    pub fn render(&self, gates: &[&String]) -> String {
        let Self { tier, track, validate_scope, branch_strategy, .. } = self;
        let (tasks, files) = self.budget();
        let gates: Vec<String> = gates.iter().map(|name| quote(name)).collect();
        let spec = match &self.spec {
            Some(path) => format!("spec: {}", quote(path.as_str())),
            None => "# spec: docs/spec.md".to_owned(),
        };
        format!(
            "# small: tasks only. medium: also a threat model and a spec. large: also a design and a test strategy.\n\
             tier: {tier}\n\
             # feature, or technical for a refactor, which rests on ADRs in place of a spec and a design.\n\
             track: {track}\n\
             # When gates run: per-task, per-spec or both.\n\
             validate_scope: {validate_scope}\n\
             # none, per-task or single-branch. Under none, Ambit commits and pushes nothing.\n\
             branch_strategy: {branch_strategy}\n\n\
             {spec}   # a spec that you have already\n\
             # gates: [{}]   # only these may run\n\
             # tier_ceiling: {{tasks: {tasks}, files: {files}}}\n",
            gates.join(", ")
        )
    }
}

impl Track {
    pub fn for_title(title: &str) -> Self {
        let verb = title.split_whitespace().next().unwrap_or_default().to_lowercase();
        if TECHNICAL_WORDS.contains(&verb.as_str()) { Self::Technical } else { Self::Feature }
    }
}

impl FeatureConfigFile {
    pub fn parse(feature: &FeatureId, text: &str) -> Self {
        let path = feature.config_file();
        let mut reader = Reader::new(&path);
        let mut feature_config = FeatureConfig::default();
        let mut lines = BTreeMap::new();
        for field in reader.parse_fields(text, 0, "a feature", KEYS) {
            lines.insert(field.key.clone(), field.line);
            read_setting(&mut reader, field, &mut feature_config);
        }
        Self { feature_config, lines, problems: reader.problems }
    }

    pub fn unreadable(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    /// The config, when the file has no error.
    pub fn valid(&self) -> Option<&FeatureConfig> {
        if self.problems.iter().any(Problem::is_error) { None } else { Some(&self.feature_config) }
    }
}

fn read_setting(reader: &mut Reader, field: Field, config: &mut FeatureConfig) {
    match field.key.as_str() {
        "tier" => config.tier = choice(reader, &field, Tier::CHOICES).unwrap_or_default(),
        "track" => config.track = choice(reader, &field, Track::CHOICES).unwrap_or_default(),
        "validate_scope" => config.validate_scope = choice(reader, &field, ValidateScope::CHOICES).unwrap_or_default(),
        "branch_strategy" => {
            config.branch_strategy = choice(reader, &field, BranchStrategy::CHOICES).unwrap_or_default();
        }
        "gates" => config.gates = Some(read_names(reader, &field)),
        "spec" => config.spec = read_spec(reader, &field),
        "agents" => config.agents = read_agents(reader, field),
        "tier_ceiling" => config.tier_ceiling = read_ceiling(reader, field),
        _ => {}
    }
}

fn read_spec(reader: &mut Reader, field: &Field) -> Option<RepoPath> {
    match RepoPath::parse(&reader.text(field)?) {
        Ok(path) => Some(path),
        Err(cause) => {
            reader.invalid(field.line, format!("{cause}."), "Give a file from the repository's root.");
            None
        }
    }
}

fn read_agents(reader: &mut Reader, field: Field) -> BTreeMap<Phase, BTreeSet<String>> {
    let phases_with_agents = &Phase::CHOICES[..=Phase::Audit as usize];
    let mut agents = BTreeMap::new();
    for entry in reader.entries(field.node, "`agents`") {
        if let Some(phase) = one_of(reader, entry.line, "a phase", &entry.key, phases_with_agents) {
            agents.insert(phase, read_names(reader, &entry));
        }
    }
    agents
}

fn read_ceiling(reader: &mut Reader, field: Field) -> Ceiling {
    let mut ceiling = Ceiling::default();
    for entry in reader.fields(field.node, "`tier_ceiling`", &["tasks", "files"]) {
        let limit = number(reader, &entry);
        if entry.key == "tasks" {
            ceiling.tasks = limit;
        } else {
            ceiling.files = limit;
        }
    }
    ceiling
}

fn read_names(reader: &mut Reader, field: &Field) -> BTreeSet<String> {
    reader.texts(field).into_iter().map(|(_, name)| name).collect()
}
