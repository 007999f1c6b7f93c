//! Turns the overlays into the facts that the core's rules read.

use super::changes::{self, Differences};
use super::{WorkTree, judge, record};
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use ambit_core::authored::config::Config;
use ambit_core::basics::change::{Change, own_digest};
use ambit_core::basics::contract::{Contract, Proof, TestRef};
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::role;
use ambit_core::lang::syntax::{Source, TestLookup};
use ambit_core::project::Project;
use ambit_core::stored::base::Baseline;
use ambit_core::survey::{Survey, Unshippable};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Surveys the tree under the terms of the task in focus.
pub fn take(tree: &mut WorkTree, project: &Project) -> Result<Survey> {
    take_under(tree, project, project.focus().map(|focus| focus.contract), project.config())
}

/// Surveys the tree as if there were no task and no config, so that every change is outside the scope.
pub fn take_without_terms(tree: &mut WorkTree, project: &Project) -> Result<Survey> {
    take_under(tree, project, None, None)
}

pub fn take_under(
    tree: &mut WorkTree,
    project: &Project,
    contract: Option<&Contract>,
    config: Option<&Config>,
) -> Result<Survey> {
    tree.memory.go_by(contract, config, &project.kb);
    let mut survey = Survey { suspension: tree.base.suspension.clone(), ..Survey::default() };
    if survey.suspension.is_some() {
        return Ok(survey);
    }
    survey.unmatched_globs = tree.memory.globs.unmatched(&tree.repo, project, &[&tree.disk, &tree.base.overlay]);
    let Differences { changes, by_products } = changes::from_base(tree, project)?;
    tree.memory.scope.note_changed(changes.keys());
    survey.scope = Arc::new(tree.memory.scope.clone());

    let mut without_by_products = tree.disk.clone();
    for path in by_products {
        without_by_products.insert(path.clone(), tree.in_base(&path)?);
        if tree.on_disk(&path)?.is_some() && !tree.is_hidden(&path)? {
            survey.by_products.push(path);
        }
    }
    survey.fingerprint = tree.objects.fingerprint(tree.head.commit.as_ref(), &without_by_products)?;
    if contract.is_some_and(|contract| contract.proofs().any(|proof| *proof == Proof::Manual)) {
        survey.own_digest = Some(own_digest(&record::each(tree, changes.iter())));
    }
    survey.unshippable = unshippable(tree, &changes)?;
    survey.changes = judge::each(tree, &survey.scope, changes)?;
    survey.finding_lines = finding_lines(&tree.repo, project);
    if let Some(contract) = contract {
        for test in contract.tests() {
            survey.tests.insert(test.clone(), find_test(tree, test)?);
        }
    }
    Ok(survey)
}

fn unshippable(tree: &mut WorkTree, changes: &BTreeMap<RepoPath, Change>) -> Result<BTreeMap<RepoPath, Unshippable>> {
    let mut reasons = BTreeMap::new();
    let Some(baseline) = tree.baseline.clone() else { return Ok(reasons) };
    for (path, change) in changes {
        if let Some(reason) = why_unshippable(tree, &baseline, path, change)? {
            reasons.insert(path.clone(), reason);
        }
    }
    Ok(reasons)
}

fn why_unshippable(
    tree: &mut WorkTree,
    baseline: &Baseline,
    path: &RepoPath,
    change: &Change,
) -> Result<Option<Unshippable>> {
    if tree.edited_submodules.contains(path) {
        return Ok(Some(Unshippable::EditedSubmodule));
    }
    if change.after.is_none() {
        return Ok(None);
    }
    if baseline.unoffered.contains(path) && tree.in_head(path)? == tree.objects.entry(baseline.commit.as_ref(), path)? {
        return Ok(Some(Unshippable::EarlierContent));
    }
    if role::may_be_private(path) && !tree.is_tracked(path)? {
        return Ok(Some(Unshippable::MayBePrivate));
    }
    Ok(None)
}

fn finding_lines(repo: &Repo, project: &Project) -> BTreeMap<String, u32> {
    let mut lines = BTreeMap::new();
    for subject in &project.subjects_in_hand() {
        for open in project.open_findings(subject) {
            let text = repo.text(&open.finding.path).unwrap_or_default();
            lines.insert(open.finding.id.clone(), open.finding.place_in(&text));
        }
    }
    lines
}

fn find_test(tree: &mut WorkTree, test: &TestRef) -> Result<TestLookup> {
    let entry = tree.on_disk(&test.file)?;
    if let Some((known, lookup)) = tree.memory.tests.get(test)
        && entry.as_ref() == Some(known)
    {
        return Ok(lookup.clone());
    }
    let text = disk::read_text(&tree.repo.file(&test.file));
    let counts = tree.counts(&test.file)?;
    let lookup = match text {
        Some(text) if counts => Source::new(&test.file, text).find_test(test),
        Some(_) => TestLookup::Ignored,
        None => TestLookup::NoFile,
    };
    if let Some(entry) = entry {
        tree.memory.tests.insert(test.clone(), (entry, lookup.clone()));
    }
    Ok(lookup)
}
