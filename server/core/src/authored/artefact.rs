//! The documents of a feature: which ones its config calls for, their templates, and what each must have.

use super::feature_config::{FeatureConfig, Tier, Track};
use crate::basics::text::squeeze;

/// Each is derived from those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Artefact {
    Intent,
    ThreatModel,
    Spec,
    Design,
    TestStrategy,
}

/// A section: its heading in the template, the words by which it is known, and guidance.
pub struct Part {
    pub heading: &'static str,
    pub names: &'static [&'static str],
    pub guidance: &'static str,
}

const fn part(heading: &'static str, names: &'static [&'static str], guidance: &'static str) -> Part {
    Part { heading, names, guidance }
}

pub const INTENT: Part = part("Intent", &["intent", "problem"], "Say what is wanted, for whom, and why now.");
pub const OBJECTIVE: Part = part("Objective", &["objective", "goal"], "Name the one outcome by which it is judged.");
pub const TERMS: Part = part("Terms", &["terms"], "List each new term, if any, and define it in CONTEXT.md.");
pub const DECISIONS: Part =
    part("Decisions", &["decision"], "List each choice that is hard to reverse, with its record: docs/adr/NAME.md");
pub const REQUIREMENTS: Part = part("Requirements", &["requirement"], "List each as: - **FR-001**: What must hold.");
const SCENARIOS: Part = part("Scenarios", &["scenario", "stories"], "Give examples: given this, when that, then this.");
const NON_GOALS: Part = part("Non-goals", &["nongoal", "outofscope"], "Say what is left out on purpose.");
const THREATS: Part =
    part("Threats", &[], "List each as: - **T-001**: Who could do what harm. If there is none, say why.");
const APPROACH: Part = part("Approach", &[], "Describe the parts, how they meet, and what was ruled out.");
const LEVELS: Part =
    part("What is tested where", &[], "Say how each requirement is tested, and what is left to a person.");

impl Artefact {
    pub const ALL: [Self; 5] = [Self::Intent, Self::ThreatModel, Self::Spec, Self::Design, Self::TestStrategy];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Intent => "intent.md",
            Self::ThreatModel => "threat-model.md",
            Self::Spec => "spec.md",
            Self::Design => "design.md",
            Self::TestStrategy => "test-strategy.md",
        }
    }

    pub fn is_called_for(self, config: &FeatureConfig) -> bool {
        match self {
            Self::Intent => true,
            Self::ThreatModel => config.tier >= Tier::Medium,
            Self::Spec => config.tier >= Tier::Medium && config.track == Track::Feature,
            Self::Design => config.tier >= Tier::Large && config.track == Track::Feature,
            Self::TestStrategy => config.tier >= Tier::Large,
        }
    }

    /// The sections that must have text. With none, any text will do.
    pub fn needed_parts(self) -> &'static [Part] {
        match self {
            Self::Intent => &[INTENT, OBJECTIVE],
            Self::Spec => &[REQUIREMENTS, SCENARIOS, NON_GOALS],
            Self::ThreatModel | Self::Design | Self::TestStrategy => &[],
        }
    }

    pub fn parts(self) -> &'static [Part] {
        match self {
            Self::Intent => &[INTENT, OBJECTIVE, TERMS, DECISIONS],
            Self::ThreatModel => &[THREATS],
            Self::Spec => self.needed_parts(),
            Self::Design => &[APPROACH],
            Self::TestStrategy => &[LEVELS],
        }
    }

    /// `given` is the text of its first sections, as far as that is known.
    pub fn template(self, title: &str, given: &[Option<&str>]) -> String {
        let mut text = format!("# {}{}\n", squeeze(title), self.title_suffix());
        for (index, part) in self.parts().iter().enumerate() {
            let content = match given.get(index) {
                Some(Some(content)) => squeeze(content),
                _ => format!("<!-- {} -->", part.guidance),
            };
            text += &format!("\n## {}\n\n{content}\n", part.heading);
        }
        text
    }

    fn title_suffix(self) -> &'static str {
        match self {
            Self::Intent => "",
            Self::ThreatModel => ": threat model",
            Self::Spec => ": spec",
            Self::Design => ": design",
            Self::TestStrategy => ": test strategy",
        }
    }
}
