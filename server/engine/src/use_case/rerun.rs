//! Runs proofs and gates that are no evidence: for a pull request, an audit or a reconciliation, or on a base.

use super::Session;
use crate::error::Result;
use crate::runner::Site;
use crate::tree::WorkTree;
use ambit_core::authored::config::Config;
use ambit_core::decide;
use ambit_core::lang::manifest::is_lock_file;
use ambit_core::project::Project;
use ambit_core::proof::replay::Stage;
use ambit_core::stored::base::Overlay;
use ambit_core::stored::journal::{Check, CheckResult};
use ambit_core::survey::Survey;
use std::collections::{BTreeMap, BTreeSet};

/// What each check showed, and the files that the runs left behind.
pub(super) fn rerun(
    session: &Session,
    project: &Project,
    config: &Config,
    survey: &Survey,
    checks: BTreeSet<Check>,
) -> Result<(BTreeMap<Check, CheckResult>, Overlay)> {
    let site = Site { root: session.repo().root(), env: vec![], config, survey, cancel: &session.cancel };
    let (mut results, mut by_products) = (BTreeMap::new(), Overlay::new());
    for batch in decide::batches(config, checks) {
        (session.progress)(&format!("Running {batch}"));
        let mut before = WorkTree::scan(session.repo(), project)?;
        let mut shown: Vec<_> = site.run(&batch)?.into_iter().flat_map(|(_, results)| results).collect();
        let (mut after, mut edited) = (WorkTree::scan(session.repo(), project)?, vec![]);
        for (path, entry) in after.moved_since(&mut before)? {
            if after.moved(project, &path, survey.changes.contains_key(&path))?.is_by_product(&survey.scope) {
                by_products.insert(path, entry);
            } else if (before.is_tracked(&path)? || survey.changes.contains_key(&path)) && !is_lock_file(&path) {
                edited.push(path);
            }
        }
        shown.iter_mut().filter(|_| !edited.is_empty()).for_each(|(_, result)| *result = decide::rewrote(&edited));
        results.extend(shown);
    }
    Ok((results, by_products))
}

/// What each check shows in a scratch copy that has none of the changes.
pub(super) fn rerun_on_base(
    session: &Session,
    tree: &mut WorkTree,
    config: &Config,
    survey: &Survey,
    checks: BTreeSet<Check>,
) -> Result<BTreeMap<Check, CheckResult>> {
    let (mut copy, mut results) = (tree.scratch_copy()?, BTreeMap::new());
    for batch in decide::batches(config, checks) {
        (session.progress)(&format!("Running {batch} without the change"));
        tree.set_stage(&mut copy, Stage::Base, survey, &Default::default(), &session.cancel)?;
        let site = Site { root: copy.root(), env: copy.env(), config, survey, cancel: &session.cancel };
        results.extend(site.run(&batch)?.into_iter().flat_map(|(_, results)| results));
    }
    Ok(results)
}
