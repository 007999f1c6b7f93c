//! Beginning a feature, and what has to be looked at before one of its phases closes.

use super::Inquiry;
use crate::authored::agent::AgentRole;
use crate::authored::config::Config;
use crate::authored::feature_config::Phase;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::branches::integration_branch;
use crate::project::feature::Feature;
use crate::proof::gates::{GateTarget, gates_due};
use crate::stored::journal::Check;
use crate::stored::record::Receipt;
use crate::survey::Survey;
use std::collections::{BTreeMap, BTreeSet};

/// The id for a new feature: `typed_id`, or else the title.
pub fn new_id(project: &Project, title: &str, typed_id: Option<&str>) -> Result<FeatureId, Refusal> {
    let untitled = || {
        Refusal::request(
            "A feature needs a title with a letter or a digit in it.",
            "Run `ambit feature new \"Title\"`.",
        )
    };
    if title.trim().is_empty() {
        return Err(untitled());
    }
    let id = FeatureId::from_title(typed_id.unwrap_or(title)).ok_or_else(untitled)?;
    let is_reserved = super::draft::RESERVED_IDS.contains(&id.as_str());
    if is_reserved || project.feature(&id).is_some() || project.exists(&TaskId::new(id.as_str())) {
        return Err(Refusal::request(format!("The id {id} is taken."), "Give the feature another title or `--id`."));
    }
    Ok(id)
}

/// Who has to be heard before the feature's phase closes.
pub fn reviewer_due(feature: Feature, inquiry: Inquiry) -> Option<AgentRole> {
    if inquiry == Inquiry::Audit {
        Some(AgentRole::Auditor)
    } else if feature.phase() == Phase::Propose {
        Some(AgentRole::Adversary)
    } else {
        None
    }
}

/// The branch that is checked out is the feature's trunk, unless it is the feature's own.
pub fn trunk_of(feature: Feature, checked_out: Option<String>) -> Option<String> {
    let branch = checked_out?;
    if branch == integration_branch(feature.id) { None } else { Some(branch) }
}

/// The done tasks whose proofs an inquiry runs again.
pub fn receipts_to_prove(feature: Feature<'_>, inquiry: Inquiry) -> Vec<&Receipt> {
    if inquiry == Inquiry::Gates { vec![] } else { feature.receipts() }
}

/// The proofs of done tasks that still stand, and if a `whole` feature is to be proven, its gates.
pub fn checks_to_repeat(
    project: &Project,
    receipts: &[&Receipt],
    whole: Option<Feature>,
    config: &Config,
    survey: &Survey,
) -> BTreeSet<Check> {
    let proofs = receipts.iter().flat_map(|receipt| project.standing_proofs(receipt));
    let mut checks: BTreeSet<Check> = proofs.filter_map(|(_, proof)| Check::of(proof)).collect();
    if let Some(feature) = whole {
        checks.extend(gates_due(config, GateTarget::WholeFeature(feature.feature_config), survey));
    }
    checks
}

/// The files that people outside the feature have committed to, each with whether nobody else changed it.
///
/// Whoever made one of the feature's records is inside it, and so is whoever has `uncommitted` changes here.
pub fn foreign_files(
    feature: Feature,
    authors_by_file: BTreeMap<RepoPath, BTreeSet<String>>,
    uncommitted: &Survey,
) -> BTreeMap<RepoPath, bool> {
    let ledger = &feature.project.ledger;
    let task_records = feature.tasks().into_iter().flat_map(|task| ledger.about_task(task));
    let records = task_records.chain(ledger.about_feature(feature.id));
    let team: BTreeSet<String> = records.map(|stored| stored.record.by.name.clone()).collect();
    let mut foreign = BTreeMap::new();
    for (path, authors) in authors_by_file {
        if !authors.is_subset(&team) {
            let is_only_theirs = authors.is_disjoint(&team) && !uncommitted.changes.contains_key(&path);
            foreign.insert(path, is_only_theirs);
        }
    }
    foreign
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project() -> Project {
        let mut project = Project::default();
        project.overlay(&RepoPath::known(".ambit/tasks/old.md"), "# Old\n");
        project.overlay(&RepoPath::known(".ambit/features/shop/config.yml"), "");
        project
    }

    #[test]
    fn a_feature_shares_its_id_with_no_feature_no_task_and_nothing_else_that_is_approved() {
        assert_eq!(new_id(&project(), "Gift cards", None), Ok(FeatureId::new("gift-cards")));
        for title in ["Shop", "Old", "Config", "KB", "?"] {
            assert!(new_id(&project(), title, None).is_err(), "{title}");
        }
        assert!(new_id(&project(), " ", Some("cards")).is_err());
    }

    #[test]
    fn a_features_own_branch_is_not_its_trunk() {
        let project = project();
        let feature = project.require_feature(None).unwrap();
        assert_eq!(trunk_of(feature, Some("develop".into())).as_deref(), Some("develop"));
        assert_eq!(trunk_of(feature, Some(integration_branch(feature.id))), None);
    }
}
