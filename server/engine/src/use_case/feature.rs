//! Beginning a feature.

use super::session::write_new;
use super::{Outcome, Session};
use crate::error::Result;
use crate::store::Store;
use ambit_core::authored::artefact::Artefact;
use ambit_core::authored::feature_config::{BranchStrategy, FeatureConfig, Tier, Track};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide;
use ambit_core::project::feature::Feature;
use ambit_core::status::next_step::next_step;

/// Ambit proposes each setting that is left out.
#[derive(Clone, Debug, Default)]
pub struct FeatureSettings {
    pub intent: Option<String>,
    pub objective: Option<String>,
    pub tier: Option<Tier>,
    pub track: Option<Track>,
    pub branch_strategy: Option<BranchStrategy>,
    pub spec: Option<String>,
}

pub fn new_feature(session: &Session, title: &str, id: Option<&str>, given: &FeatureSettings) -> Result<Outcome> {
    let project = session.store.load()?;
    let id = decide::feature::new_id(&project, title, id)?;
    let config = FeatureConfig {
        tier: given.tier.unwrap_or_default(),
        track: given.track.unwrap_or(Track::for_title(title)),
        branch_strategy: given.branch_strategy.unwrap_or_default(),
        spec: given.spec.as_ref().map(|typed| session.path(typed)).transpose()?,
        ..FeatureConfig::default()
    };
    let gates: Vec<&String> = project.config_file.config.iter().flat_map(|config| config.gates.keys()).collect();
    let intent = id.folder().join(Artefact::Intent.file_name());
    let intent_text = Artefact::Intent.template(title, &[given.intent.as_deref(), given.objective.as_deref()]);
    write_new(&session.store, [(intent.clone(), intent_text), (id.config_file(), config.render(&gates))])?;

    let project = session.store.load()?;
    let feature = project.require_feature(Some(&id.typed_name()))?;
    write_templates(&session.store, feature)?;
    let terms = config.terms().join(", ");
    let message = format!("Began feature {id} in {}, with {terms}.\n{}", id.folder(), next_step(feature));
    Ok(Outcome::said(message).with_file(intent))
}

/// Writes the templates that the feature's config calls for and that are missing. Returns those.
pub(super) fn write_templates(store: &Store, feature: Feature) -> Result<Vec<RepoPath>> {
    let title = feature.title();
    write_new(store, feature.artefacts().map(|artefact| (feature.path_of(artefact), artefact.template(&title, &[]))))
}
