//! What the `explore` phase has to produce: an intent, settings that fit the config, and the terms and
//! decisions that the intent lists.

use super::sections::unfilled;
use super::{incomplete, incomplete_setting, setting_line, settings_errors};
use crate::authored::artefact::{Artefact, TERMS};
use crate::authored::document::mentions;
use crate::basics::path::{CONFIG, GLOSSARY, RepoPath};
use crate::basics::text::did_you_mean;
use crate::problem::Problem;
use crate::project::feature::Feature;

pub(super) fn gaps(feature: Feature) -> Vec<Problem> {
    let mut problems = unfilled(feature, Artefact::Intent);
    // A file with errors may have a tier that could not be read.
    if setting_line(feature, "tier").is_none() && settings_errors(feature).is_empty() {
        let problem = incomplete_setting(feature, "tier", format!("Feature {} has no tier.", feature.id));
        problems.push(problem.hint("Write `tier:` and `small`, `medium` or `large` in its config.yml."));
    }
    problems.extend(unknown_gates(feature));
    problems.extend(unknown_agents(feature));
    problems.extend(undefined_terms(feature));
    problems.extend(unrecorded_decisions(feature));
    problems
}

/// The names in the feature's `gates` that the config lacks.
fn unknown_gates(feature: Feature) -> Vec<Problem> {
    let config = feature.project.config_file.config.as_ref();
    let known = || config.into_iter().flat_map(|config| config.gates.keys()).map(String::as_str);
    let mut problems = vec![];
    for gate in feature.proposed().gates.iter().flatten() {
        if known().any(|name| name == gate) {
            continue;
        }
        let hint = did_you_mean(gate, known()).unwrap_or(format!("Add it to {CONFIG}, or take it out here."));
        problems.push(incomplete_setting(feature, "gates", format!("The config has no gate `{gate}`.")).hint(hint));
    }
    problems
}

/// The names in the feature's `agents` that the config lacks, or has for another phase.
fn unknown_agents(feature: Feature) -> Vec<Problem> {
    let config = feature.project.config_file.config.as_ref();
    let mut problems = vec![];
    for (phase, names) in &feature.proposed().agents {
        for name in names {
            let agent = config.and_then(|config| config.agents.get(name));
            if agent.is_some_and(|agent| agent.role.phase() == *phase) {
                continue;
            }
            let message = format!("The config has no agent `{name}` whose role is in {phase}.");
            let hint = format!("Add it to `agents` in {CONFIG}, or take it out here.");
            problems.push(incomplete_setting(feature, "agents", message).hint(hint));
        }
    }
    problems
}

/// The terms that the intent lists, and the glossary does not have.
fn undefined_terms(feature: Feature) -> Vec<Problem> {
    let glossary = feature.project.document(&RepoPath::known(GLOSSARY));
    let mut problems = vec![];
    for (line, item) in feature.intent_items(&TERMS) {
        let term = term_of(&item);
        if !mentions(&glossary.prose, term) {
            let problem = incomplete(format!("The glossary lacks the term “{term}”."))
                .at(&feature.path_of(Artefact::Intent), line)
                .hint(format!("Define it in {GLOSSARY}, at the repository's root."));
            problems.push(problem);
        }
    }
    problems
}

/// The term that an item such as `**Bucket**: a count of tokens` is about.
fn term_of(item: &str) -> &str {
    let before_explanation = item.split([':', '—', '–', '(']).next().unwrap_or_default();
    let before_dash = before_explanation.split(" - ").next().unwrap_or_default();
    before_dash.trim_matches([' ', '*', '_', '`', '"', '.'])
}

fn unrecorded_decisions(feature: Feature) -> Vec<Problem> {
    let mut problems = vec![];
    for decision in feature.decisions() {
        let message = match &decision.record {
            None => "This decision names no record.".to_owned(),
            Some(path) => {
                let record = feature.project.document(path);
                if record.has_text() {
                    continue;
                }
                format!("The record of this decision, {path}, {}.", record.fault.as_deref().unwrap_or("is empty"))
            }
        };
        let problem = incomplete(message).at(&feature.path_of(Artefact::Intent), decision.line);
        problems.push(problem.hint("Write it up as an ADR, such as docs/adr/NAME.md, and name that file here."));
    }
    problems
}
