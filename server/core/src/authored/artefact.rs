//! The documents of a feature: which its dials call for, their templates, and what each must have.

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
        ["intent.md", "threat-model.md", "spec.md", "design.md", "test-strategy.md"][self as usize]
    }

    pub fn is_called_for(self, feature_config: &FeatureConfig) -> bool {
        let least = [Tier::Small, Tier::Medium, Tier::Medium, Tier::Large, Tier::Large][self as usize];
        feature_config.tier >= least
            && (feature_config.track == Track::Feature || !matches!(self, Self::Spec | Self::Design))
    }

    /// The sections that must have text. With none, any text will do.
    pub fn needed_parts(self) -> &'static [Part] {
        match self {
            Self::Intent => &[INTENT, OBJECTIVE],
            Self::Spec => &[REQUIREMENTS, SCENARIOS, NON_GOALS],
            _ => &[],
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
        let kind = ["", ": threat model", ": spec", ": design", ": test strategy"][self as usize];
        let section = |(at, part): (usize, &Part)| {
            let text = given.get(at).copied().flatten().map_or(format!("<!-- {} -->", part.guidance), squeeze);
            format!("\n## {}\n\n{text}\n", part.heading)
        };
        format!("# {}{kind}\n{}", squeeze(title), self.parts().iter().enumerate().map(section).collect::<String>())
    }
}
