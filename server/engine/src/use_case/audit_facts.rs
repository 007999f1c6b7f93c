//! Runs the proofs of done tasks again, for a feature's audit or for requirements that have drifted.

use super::Session;
use super::rerun::rerun;
use super::session::note_by_products;
use crate::error::Result;
use crate::git::Repo;
use crate::tree::{WorkTree, record, survey};
use ambit_core::authored::feature_config::BranchStrategy;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::decide::feature::{checks_to_repeat, foreign_files, receipts_to_prove};
use ambit_core::decide::{self, Inquiry};
use ambit_core::project::Project;
use ambit_core::project::feature::Feature;
use ambit_core::status::feature_audit::AuditFacts;
use ambit_core::stored::record::Receipt;
use ambit_core::stored::record::joint_contract;
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

/// Answers an inquiry about a feature's whole change, on the tree as it is.
pub fn of_feature(session: &Session, feature: Feature, inquiry: Inquiry) -> Result<AuditFacts> {
    let repo = session.repo();
    let project = feature.project;
    let base = feature_base(repo, feature)?;
    let mut tree = WorkTree::scan_against_head(repo, project)?;
    let before_runs = tree.twin(project)?;
    let foreign = match &base {
        Some(base) => changed_by_others(&mut tree, feature, base)?,
        None => BTreeMap::new(),
    };
    tree.set_base(base.as_ref())?;
    let receipts = receipts_to_prove(feature, inquiry);
    let facts = prove_again(session, project, before_runs, &mut tree, &receipts, Some(feature))?;
    let old_records = tree.objects.files_under(base.as_ref(), &RepoPath::known(LEDGER_DIR))?.into_iter().collect();
    Ok(AuditFacts { base, old_records, foreign, ..facts })
}

/// Runs the proofs of these tasks alone, on the tree as it is.
pub fn of_tasks(session: &Session, project: &Project, receipts: &[&Receipt]) -> Result<AuditFacts> {
    let mut tree = WorkTree::scan_against_head(session.repo(), project)?;
    prove_again(session, project, tree.twin(project)?, &mut tree, receipts, None)
}

/// The commit that a feature's changes are measured from. On a branch of its own, that is where it last met the trunk.
pub fn feature_base(repo: &Repo, feature: Feature) -> Result<Option<ObjectId>> {
    let head = repo.head()?;
    let Some(plan) = feature.plan() else { return Ok(None) };
    let Some(start) = &plan.origin.commit else { return Ok(None) };
    let Some(tip) = head.commit else { return Ok(None) };
    let trunks = repo.branches_like(slice::from_ref(&plan.origin.trunk))?;
    let trunk_tips: Vec<ObjectId> = trunks.into_iter().map(|(_, tip)| tip).collect();
    let mut known = vec![start.clone()];
    if feature.strategy() != BranchStrategy::None {
        known.extend_from_slice(&trunk_tips);
    }
    let mut forks = repo.merge_bases(&tip, &known)?;
    if forks.is_empty() {
        // A rebase may have left the first commit behind.
        forks = repo.merge_bases(&tip, &trunk_tips)?;
    }
    Ok(Some(forks.into_iter().next().unwrap_or(tip)))
}

/// On a branch of the feature's own, all that has changed since its base is the feature's.
fn changed_by_others(tree: &mut WorkTree, feature: Feature, base: &ObjectId) -> Result<BTreeMap<RepoPath, bool>> {
    if feature.strategy() != BranchStrategy::None {
        return Ok(BTreeMap::new());
    }
    let uncommitted = survey::take_without_terms(tree, feature.project)?;
    Ok(foreign_files(feature, tree.repo().authors_since(base)?, &uncommitted))
}

/// Runs the proofs of `receipts`, and for a `whole` feature its gates too.
fn prove_again(
    session: &Session,
    project: &Project,
    before_runs: WorkTree,
    tree: &mut WorkTree,
    receipts: &[&Receipt],
    whole: Option<Feature>,
) -> Result<AuditFacts> {
    let config = project.approved_config().map(|approved| approved.terms.clone()).unwrap_or_default();
    let mut contract = match whole {
        Some(feature) => joint_contract(&feature.receipts()),
        None => joint_contract(receipts),
    };
    // The limits were held to when each task closed.
    contract.agents_own = Default::default();
    let survey = survey::take_under(tree, project, Some(&contract), Some(&config))?;
    decide::require_no_operation(tree.head.operation, "Finish or abort it first.")?;
    let checks = checks_to_repeat(project, receipts, whole, &config, &survey);
    let repeated = rerun(session, project, before_runs, &config, &survey, checks)?;
    note_by_products(&session.store, repeated.by_products)?;
    let changes = record::all(tree, &survey);
    Ok(AuditFacts {
        config,
        base: None,
        survey,
        changes,
        results: repeated.results,
        old_records: BTreeSet::new(),
        foreign: BTreeMap::new(),
    })
}
