use crate::adapter::cli::{Act, one_of};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::{Choice, Field, Input, Menu};
use crate::editor::Call;
use ambit_core::authored::feature_config::{BranchStrategy, Tier, Track};
use ambit_engine::Result;
use ambit_engine::use_case::{self, FeatureSettings, Outcome, Session};
use clap::{Args, Subcommand};
use serde::Deserialize;

/// Plan several tasks together, and take them through phases
#[derive(Args)]
pub struct Feature {
    #[command(subcommand)]
    command: FeatureCommand,
}

#[derive(Subcommand)]
enum FeatureCommand {
    /// Begin a feature: write its settings and templates
    New(NewFeature),
}

#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct NewFeature {
    /// What the feature achieves
    title: String,
    /// By default, made from the title
    #[arg(long)]
    id: Option<String>,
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

impl Act for Feature {
    fn run(self, session: &Session) -> Result<Outcome> {
        match self.command {
            FeatureCommand::New(new) => new.run(session),
        }
    }
}

impl Act for NewFeature {
    fn run(self, session: &Session) -> Result<Outcome> {
        let Self { title, id, intent, objective, tier, track, branch_strategy, spec } = self;
        let settings = FeatureSettings { intent, objective, tier, track, branch_strategy, spec };
        use_case::new_feature(session, &title, id.as_deref(), &settings)
    }
}

const TITLE_QUESTION: &str = "What does the feature achieve?";

const TIERS: &[Choice] = &[
    Choice { id: "medium", text: "Medium: a threat model, a spec and an audit" },
    Choice { id: "small", text: "Small: tasks only" },
    Choice { id: "large", text: "Large: a design and a test strategy too" },
];

impl EditorRequest for NewFeature {
    const MENU: Option<Menu> =
        Some(Menu::titled("New Feature").icon("milestone").fields(&[
            Field::required("title", Input::Text, TITLE_QUESTION),
            Field::one_of("tier", "Its tier", TIERS),
        ]));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        if self.title.is_empty() {
            self.title = call.ask(TITLE_QUESTION)?;
        }
        self.run(call.session)
    }
}
