//! Tells changes from the by-products of Ambit's own runs: against the base, or against an earlier scan.

use super::WorkTree;
use super::running::UnrecordedRun;
use crate::error::Result;
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::run_effects::{BeforeRun, MovedFile, RunEffects, RunPurpose};
use ambit_core::project::Project;
use ambit_core::stored::base::Overlay;
use ambit_core::survey::Survey;
use ambit_core::survey::scope::Reach;
use std::collections::{BTreeMap, BTreeSet};

/// Where the disk differs from the base.
#[derive(Default)]
pub(super) struct Differences {
    pub changes: BTreeMap<RepoPath, Change>,
    pub by_products: Vec<RepoPath>,
}

/// Each path whose content differs between two scans, with what it holds in the later one.
pub fn between(before: &mut WorkTree, after: &mut WorkTree) -> Result<Overlay> {
    let committed = after.objects.diff(before.head.commit.as_ref(), after.head.commit.as_ref())?;
    let paths: BTreeSet<RepoPath> =
        after.disk.keys().chain(before.disk.keys()).chain(committed.keys()).cloned().collect();
    let mut moved = Overlay::new();
    for path in paths {
        let now = after.on_disk(&path)?;
        if now != before.on_disk(&path)? {
            moved.insert(path, now);
        }
    }
    Ok(moved)
}

/// What a run did to the work tree, going by a scan on each side of it. `survey` is from before the run.
pub fn effects_of_run(
    before: &mut WorkTree,
    after: &mut WorkTree,
    project: &Project,
    survey: &Survey,
    purpose: RunPurpose,
) -> Result<RunEffects> {
    let mut effects = RunEffects::default();
    for (path, entry) in between(before, after)? {
        let moved = moved_file(after, project, &path, |path| survey.changes.contains_key(path))?;
        if moved.is_by_product(&survey.scope) {
            effects.by_products.insert(path, entry);
            continue;
        }
        let was = if moved.was_changed || before.is_tracked(&path)? { BeforeRun::Source } else { BeforeRun::NoSource };
        if purpose.counts_as_edit(&path, was) {
            effects.edited.push(path);
        }
    }
    Ok(effects)
}

/// The by-products of a run that was killed, which the journal has yet to learn of. The tree must have been surveyed.
pub fn unrecorded_by_products(tree: &mut WorkTree, project: &Project) -> Result<Overlay> {
    let mut unrecorded = Overlay::new();
    for path in from_base(tree, project)?.by_products {
        let entry = tree.on_disk(&path)?;
        if !is_known_by_product(tree, project, &path, &entry)? {
            unrecorded.insert(path, entry);
        }
    }
    Ok(unrecorded)
}

/// It goes by the scope of the tree's last survey, since nothing inside a scope is a by-product.
pub(super) fn from_base(tree: &mut WorkTree, project: &Project) -> Result<Differences> {
    let paths: BTreeSet<RepoPath> = tree.disk.keys().chain(tree.base.overlay.keys()).cloned().collect();
    let run = UnrecordedRun::read(&tree.repo);
    let mut differences = Differences::default();
    for path in paths {
        let change = Change { before: tree.in_base(&path)?, after: tree.on_disk(&path)? };
        if change.before == change.after || (tree.baseline.is_none() && tree.overlooked.contains(&path)) {
            continue;
        }
        let is_being_made = match &run {
            Some(run) => is_output_of(tree, project, run, &path)?,
            None => false,
        };
        let is_declared = tree.memory.scope.reach(&path) != Reach::Nothing;
        if is_being_made || (!is_declared && is_known_by_product(tree, project, &path, &change.after)?) {
            differences.by_products.push(path);
        } else {
            differences.changes.insert(path, change);
        }
    }
    Ok(differences)
}

/// A run's output stays a by-product until it is tracked, or is edited outside a run while git can see it.
pub(super) fn is_known_by_product(
    tree: &mut WorkTree,
    project: &Project,
    path: &RepoPath,
    entry: &Option<Entry>,
) -> Result<bool> {
    let Some(as_made) = project.journal.by_products.get(path) else { return Ok(false) };
    Ok(!tree.is_tracked(path)? && (entry.is_none() || entry == as_made || tree.is_hidden(path)?))
}

fn is_output_of(tree: &mut WorkTree, project: &Project, run: &UnrecordedRun, path: &RepoPath) -> Result<bool> {
    if !run.may_have_written(&tree.repo.file(path)) {
        return Ok(false);
    }
    let moved = moved_file(tree, project, path, |path| run.changed_before.contains(path))?;
    Ok(moved.is_by_product(&tree.memory.scope))
}

/// `was_changed` says whether a path was one of the task's changes before the run.
fn moved_file<'a>(
    tree: &mut WorkTree,
    project: &Project,
    path: &'a RepoPath,
    was_changed: impl Fn(&RepoPath) -> bool,
) -> Result<MovedFile<'a>> {
    let was_changed = was_changed(path);
    let folder = path.parent().unwrap_or_default();
    Ok(MovedFile {
        path,
        is_tracked: tree.is_tracked(path)?,
        was_by_product: !was_changed && project.journal.by_products.contains_key(path),
        was_changed,
        is_in_tracked_folder: tree.objects.has_folder(tree.head.commit.as_ref(), &folder)?,
    })
}
