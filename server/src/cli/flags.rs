//! The arguments of the commands that have many.

use super::args::one_of;
use ambit_core::authored::feature_config::{BranchStrategy, Tier, Track};
use ambit_engine::use_case::{FeatureSettings, NewTask};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Args)]
pub struct NewFeature {
    /// What the feature achieves
    pub title: String,
    /// By default, made from the title
    #[arg(long)]
    pub id: Option<String>,
    /// What is wanted, and why
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// The one outcome by which it is judged
    #[arg(long, value_name = "TEXT")]
    objective: Option<String>,
    /// How much planning and checking it gets; by default, medium
    #[arg(long, value_parser = one_of(Tier::CHOICES))]
    tier: Option<Tier>,
    /// By default, technical for a title such as "Refactor ..."
    #[arg(long, value_parser = one_of(Track::CHOICES))]
    track: Option<Track>,
    /// By default none, under which Ambit commits and pushes nothing
    #[arg(long, value_parser = one_of(BranchStrategy::CHOICES))]
    branch_strategy: Option<BranchStrategy>,
    /// A spec that you have already
    #[arg(long, value_name = "FILE")]
    spec: Option<String>,
}

impl NewFeature {
    pub fn settings(&self) -> FeatureSettings {
        let (intent, objective, spec) = (self.intent.clone(), self.objective.clone(), self.spec.clone());
        FeatureSettings {
            intent,
            objective,
            spec,
            tier: self.tier,
            track: self.track,
            branch_strategy: self.branch_strategy,
        }
    }
}

#[derive(Args)]
pub struct Check {
    /// The branch that the change is to be merged into; runs the proofs and gates again
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Fail a change that has no task in it
    #[arg(long, requires = "base")]
    pub require_task: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Also add the Markdown summary to this file
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// Also write SARIF to this file
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

#[derive(Args)]
pub struct New {
    /// What the task achieves
    title: String,
    /// A file, folder, glob or FILE#SYMBOL that it may change
    #[arg(long = "file", alias = "files", value_name = "PATH", num_args = 1..)]
    files: Vec<String>,
    /// Declare the files that have changed already
    #[arg(long)]
    changed: bool,
    /// A criterion: this test fails without the change and passes with it
    #[arg(long = "test", value_name = "FILE::NAME")]
    tests: Vec<String>,
    /// A criterion: this test still passes
    #[arg(long, value_name = "FILE::NAME")]
    keeps: Vec<String>,
    /// A criterion: this command exits 0
    #[arg(long = "run", value_name = "COMMAND")]
    runs: Vec<String>,
    /// A criterion that a person attests
    #[arg(long, value_name = "TEXT")]
    manual: Vec<String>,
    /// A task that must be done first
    #[arg(long, value_name = "TASK")]
    blocked_by: Vec<String>,
    /// The feature that it is part of
    #[arg(long)]
    feature: Option<String>,
    /// A requirement that it builds: FILE#ID, or an id in its feature's spec
    #[arg(long = "requirement", value_name = "ID")]
    requirements: Vec<String>,
    /// By default, made from the title
    #[arg(long)]
    id: Option<String>,
    /// Start it at once
    #[arg(long)]
    start: bool,
    /// With --changed and --start, also take over what was committed since REF
    #[arg(long, value_name = "REF")]
    from: Option<String>,
}

impl From<New> for NewTask {
    fn from(new: New) -> Self {
        let New {
            title,
            files,
            changed,
            tests,
            keeps,
            runs,
            manual,
            blocked_by,
            feature,
            requirements,
            id,
            start,
            from,
        } = new;
        Self { title, id, files, changed, tests, keeps, runs, manual, blocked_by, feature, requirements, start, from }
    }
}
