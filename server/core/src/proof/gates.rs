//! Which of the config's gates are due, for a task, a whole feature or a merged change, and what they reported.

use super::evidence::{CheckEvidence, Evidence};
use crate::authored::config::{Config, Gate};
use crate::authored::feature_config::{FeatureConfig, ValidateScope};
use crate::basics::text::list;
use crate::project::Focus;
use crate::project::findings::Observations;
use crate::stored::finding::Finding;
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

/// The gates that are due for the task in focus.
pub fn gates_due_for_focus(focus: Focus, survey: &Survey) -> Vec<Check> {
    if gates_wait_for_attempt(focus) {
        return vec![];
    }
    gates_due(focus.config, GateTarget::Task(focus.feature_config), survey)
}

/// Why a gate is not due, in the words that a receipt keeps.
pub fn why_skipped(name: &str, gate: &Gate, target: GateTarget, survey: &Survey) -> Option<String> {
    if let Some(reason) = why_not_for_target(name, gate, target) {
        return Some(reason.to_owned());
    }
    if !gate.applies_to(survey.changes.keys()) {
        return Some(format!("the task changed no {} file", list(&gate.languages)));
    }
    None
}

/// The gates whose `fix` is worth running, by name. Each comes back as a gate that runs its `fix`.
pub fn gates_to_mend(focus: Focus, survey: &Survey) -> Vec<(String, Gate)> {
    let mut to_mend = vec![];
    for check in gates_due_for_focus(focus, survey) {
        let Check::Gate(name) = &check else { continue };
        let gate = &focus.config.gates[name];
        let Some(fix) = &gate.fix else { continue };
        if needs_mending(CheckEvidence::of(focus, &check, survey)) {
            to_mend.push((name.clone(), Gate { run: fix.clone(), ..gate.clone() }));
        }
    }
    to_mend
}

/// What the gates have reported on this very tree.
pub fn gate_observations(focus: Focus, survey: &Survey) -> Observations {
    let mut observations = Observations { seen: survey.fingerprint.0.clone(), ..Observations::default() };
    let due = gates_due_for_focus(focus, survey);
    for name in focus.config.gates.keys() {
        let check = Check::Gate(name.clone());
        if let Some(findings) = fresh_findings(CheckEvidence::of(focus, &check, survey)) {
            observations.gates.insert(name.clone());
            observations.findings.extend_from_slice(findings);
        } else if !due.contains(&check) && !gates_wait_for_attempt(focus) {
            // A gate that will not run on this change counts as having found nothing.
            observations.gates.insert(name.clone());
        }
    }
    observations
}

/// A task that needs a person's sign-off runs its gates only once it has handed in an attempt.
fn gates_wait_for_attempt(focus: Focus) -> bool {
    focus.needs_sign_off() && !focus.has_attempt
}

fn why_not_for_target(name: &str, gate: &Gate, target: GateTarget) -> Option<&'static str> {
    match target {
        GateTarget::Task(Some(feature)) | GateTarget::WholeFeature(feature) if !feature.admits_gate(name) => {
            Some("it is not among the feature's `gates`")
        }
        GateTarget::Task(Some(feature)) if feature.validate_scope == ValidateScope::PerSpec => {
            Some("it runs on the whole feature")
        }
        GateTarget::WholeFeature(feature) if feature.validate_scope == ValidateScope::PerTask => {
            Some("it runs on each task")
        }
        GateTarget::MergedChange if gate.findings.is_none() => Some("it reports no findings"),
        _ => None,
    }
}

/// Whether a gate failed, or passed with a finding that a tool can fix.
fn needs_mending(gate: CheckEvidence) -> bool {
    match gate.evidence {
        Evidence::Failed => true,
        Evidence::Passed => fresh_findings(gate).unwrap_or_default().iter().any(|finding| finding.is_mechanical),
        Evidence::Stale | Evidence::None | Evidence::Error => false,
    }
}

/// The findings of a gate's report, if it gave one on this very tree.
fn fresh_findings(gate: CheckEvidence<'_>) -> Option<&[Finding]> {
    if gate.evidence == Evidence::Stale {
        return None;
    }
    gate.trial?.result.findings.as_deref()
}
