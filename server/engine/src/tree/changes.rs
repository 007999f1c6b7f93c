//! Finds what differs on disk, against the base or against an earlier scan, and has the core pick out the by-products.

use super::{WorkTree, running};
use crate::error::Result;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::by_products::{Differences, KnownByProducts};
use ambit_core::decide::run_effects::{RunEffects, RunPurpose};
use ambit_core::project::Project;
use ambit_core::stored::base::Overlay;
use ambit_core::survey::Survey;
use std::collections::BTreeSet;

/// Each path whose content differs between two scans, with what it holds in the later one.
pub fn between(before: &mut WorkTree, after: &mut WorkTree) -> Result<Overlay> {
    let committed = after.objects.diff(before.head.commit.as_ref(), after.head.commit.as_ref())?;
    let uncommitted = after.disk_side.overlay.keys().chain(before.disk_side.overlay.keys());
    let paths: BTreeSet<RepoPath> = uncommitted.chain(committed.keys()).cloned().collect();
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
    let moved = between(before, after)?;
    KnownByProducts::of(project).effects_of_run(&mut before.compare(), &mut after.compare(), moved, survey, purpose)
}

/// The by-products of a run that was killed, which the journal has yet to learn of. The tree must have been surveyed.
pub fn unrecorded_by_products(tree: &mut WorkTree, project: &Project) -> Result<Overlay> {
    let by_products = from_base(tree, project)?.by_products;
    KnownByProducts::of(project).others_among(&mut tree.compare(), by_products.iter())
}

/// It goes by the scope of the tree's last survey, since nothing inside a scope is a by-product.
pub(super) fn from_base(tree: &mut WorkTree, project: &Project) -> Result<Differences> {
    let scope = tree.memory.scope.clone();
    let mut comparison = tree.compare();
    let run = running::unrecorded_run(comparison.disk.repo);
    KnownByProducts::of(project).differences(&mut comparison, &scope, run.as_ref())
}
