//! A feature's `config.yml`.

use super::config::{choice, number, one_of};
use super::yaml::{Field, Reader, quote};
use crate::basics::id::FeatureId;
use crate::basics::path::RepoPath;
use crate::problem::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const KEYS: &[&str] =
    &["tier", "track", "spec", "gates", "validate_scope", "branch_strategy", "agents", "tier_ceiling"];
const TECHNICAL_WORDS: &[&str] =
    &["refactor", "restructure", "rename", "extract", "simplify", "upgrade", "migrate", "port"];

macro_rules! feature_config {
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

feature_config! {
    Tier { Small "small", #[default] Medium "medium", Large "large" }
    Track { #[default] Feature "feature", Technical "technical" }
    ValidateScope { #[default] PerTask "per-task", PerSpec "per-spec", Both "both" }
    BranchStrategy { #[default] None "none", PerTask "per-task", SingleBranch "single-branch" }
    Phase { #[default] Explore "explore", Propose "propose", Implement "implement", Audit "audit", Ship "ship", Shipped "shipped" }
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
    /// The most files that they declare together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
}

/// The dials as the file now has them, which may not be those in force.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeatureConfigFile {
    /// As much as could be read.
    pub feature_config: FeatureConfig,
    pub lines: BTreeMap<String, u32>,
    pub problems: Vec<Problem>,
}

impl FeatureConfig {
    /// The most tasks, and the most files that they declare together.
    pub fn budget(&self) -> (usize, usize) {
        let (tasks, files) = [(3, 10), (10, 40), (25, 120)][self.tier as usize];
        (self.tier_ceiling.tasks.unwrap_or(tasks), self.tier_ceiling.files.unwrap_or(files))
    }

    pub fn admits_gate(&self, name: &str) -> bool {
        self.gates.as_ref().is_none_or(|gates| gates.contains(name))
    }

    /// Each dial as one line that a person can approve.
    pub fn terms(&self) -> Vec<String> {
        let fields = serde_json::json!(self).as_object().cloned().unwrap_or_default();
        let set = fields.into_iter().filter(|(_, value)| *value != serde_json::json!({}));
        set.map(|(key, value)| format!("{key}: {}", value.as_str().map_or(value.to_string(), str::to_owned))).collect()
    }

    pub fn render(&self, gates: &[&String]) -> String {
        let Self { tier, track, validate_scope, branch_strategy, .. } = self;
        let (tasks, files) = self.budget();
        let gates: Vec<String> = gates.iter().map(|name| quote(name)).collect();
        let spec =
            self.spec.as_ref().map_or("# spec: docs/spec.md".into(), |path| format!("spec: {}", quote(path.as_str())));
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
        let (mut reader, mut file) = (Reader { path: &path, problems: vec![] }, Self::default());
        let root = reader.parse(text, 0);
        for field in root.map(|root| reader.fields(root, "a feature", KEYS)).unwrap_or_default() {
            file.lines.insert(field.key.clone(), field.line);
            let (feature_config, reader) = (&mut file.feature_config, &mut reader);
            match field.key.as_str() {
                "tier" => feature_config.tier = choice(reader, &field, Tier::CHOICES).unwrap_or_default(),
                "track" => feature_config.track = choice(reader, &field, Track::CHOICES).unwrap_or_default(),
                "validate_scope" => {
                    feature_config.validate_scope = choice(reader, &field, ValidateScope::CHOICES).unwrap_or_default()
                }
                "branch_strategy" => {
                    feature_config.branch_strategy = choice(reader, &field, BranchStrategy::CHOICES).unwrap_or_default()
                }
                "gates" => feature_config.gates = Some(names(reader, &field)),
                "spec" => match reader.text(&field).map(|typed| RepoPath::parse(&typed)).transpose() {
                    Ok(path) => feature_config.spec = path,
                    Err(cause) => {
                        reader.invalid(field.line, format!("{cause}."), "Give a file from the repository's root.")
                    }
                },
                "agents" => {
                    for entry in reader.entries(field.node, "`agents`") {
                        let phase = one_of(reader, entry.line, "a phase", &entry.key, &Phase::CHOICES[..4]);
                        feature_config.agents.extend(phase.map(|phase| (phase, names(reader, &entry))));
                    }
                }
                _ => {
                    for entry in reader.fields(field.node, "`tier_ceiling`", &["tasks", "files"]) {
                        let ceiling = &mut feature_config.tier_ceiling;
                        *(if entry.key == "tasks" { &mut ceiling.tasks } else { &mut ceiling.files }) =
                            number(reader, &entry);
                    }
                }
            }
        }
        Self { problems: reader.problems, ..file }
    }

    pub fn unreadable(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    /// The dials, when the file has no error.
    pub fn valid(&self) -> Option<&FeatureConfig> {
        (!self.problems.iter().any(Problem::is_error)).then_some(&self.feature_config)
    }
}

fn names(reader: &mut Reader, field: &Field) -> BTreeSet<String> {
    reader.texts(field).into_iter().map(|(_, name)| name).collect()
}
