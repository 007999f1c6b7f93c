//! Which of the config's gates are due, for a task, a whole feature or a merged change.

use crate::authored::config::{Config, Gate};
use crate::authored::feature_config::{FeatureConfig, ValidateScope};
use crate::basics::text::list;
use crate::stored::journal::Check;
use crate::survey::Survey;

/// What the gates would run on.
#[derive(Clone, Copy)]
pub enum GateTarget<'a> {
    /// One task, with the settings of its feature if it has one.
    Task(Option<&'a FeatureConfig>),
    WholeFeature(&'a FeatureConfig),
    PullRequest,
    /// A change that is merged already, of which only findings are wanted.
    MergedChange,
}

pub fn gates_due(config: &Config, target: GateTarget, survey: &Survey) -> Vec<Check> {
    let due = config.gates.iter().filter(|(name, gate)| why_skipped(name, gate, target, survey).is_none());
    due.map(|(name, _)| Check::Gate(name.clone())).collect()
}

/// Why a gate is not due, in the words that a receipt keeps.
pub fn why_skipped(name: &str, gate: &Gate, target: GateTarget, survey: &Survey) -> Option<String> {
    let reason = match target {
        GateTarget::Task(Some(feature)) | GateTarget::WholeFeature(feature) if !feature.admits_gate(name) => {
            "it is not among the feature's `gates`".to_owned()
        }
        GateTarget::Task(Some(feature)) if feature.validate_scope == ValidateScope::PerSpec => {
            "it runs on the whole feature".to_owned()
        }
        GateTarget::WholeFeature(feature) if feature.validate_scope == ValidateScope::PerTask => {
            "it runs on each task".to_owned()
        }
        GateTarget::MergedChange if gate.findings.is_none() => "it reports no findings".to_owned(),
        _ if !gate.applies_to(survey.changes.keys()) => format!("the task changed no {} file", list(&gate.languages)),
        _ => return None,
    };
    Some(reason)
}
