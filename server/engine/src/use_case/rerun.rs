//! Runs proofs and gates that are no evidence: for a pull request, an audit or a reconciliation, or on a base.

use super::Session;
use crate::builds::Builder;
use crate::copy::{ScratchCopy, set_stage};
use crate::error::Result;
use crate::runner::{Shown, Site};
use crate::tree::{WorkTree, changes};
use ambit_core::authored::config::Config;
use ambit_core::basics::contract::Contract;
use ambit_core::decide;
use ambit_core::decide::run_effects::{RunPurpose, rewrote};
use ambit_core::project::Project;
use ambit_core::proof::replay::Stage;
use ambit_core::stored::base::Overlay;
use ambit_core::stored::journal::{Check, CheckResult};
use ambit_core::survey::Survey;
use std::collections::{BTreeMap, BTreeSet};

/// What each check showed, and the files that the runs left behind.
#[derive(Default)]
pub struct Repeated {
    pub results: BTreeMap<Check, CheckResult>,
    pub by_products: Overlay,
}

/// Runs checks in the work tree. One that edits the source has not passed. `before` is a scan that was just made.
pub fn rerun(
    session: &Session,
    project: &Project,
    mut before: WorkTree,
    config: &Config,
    survey: &Survey,
    checks: BTreeSet<Check>,
) -> Result<Repeated> {
    let site = Site { root: session.repo().root(), env: vec![], config, survey, cancel: &session.cancel };
    let mut builder = Builder::in_work_tree(session.repo(), session.progress);
    let mut repeated = Repeated::default();
    for batch in decide::batches(config, checks) {
        let results = results_of(builder.run(&site, &mut before, &batch)?);
        let mut after = before.scan_again(project)?;
        let effects = changes::effects_of_run(&mut before, &mut after, project, survey, RunPurpose::Report)?;
        builder.end_run(&effects.edited)?;
        for (check, result) in results {
            let result = if effects.edited.is_empty() { result } else { rewrote(&effects.edited) };
            repeated.results.insert(check, result);
        }
        repeated.by_products.extend(effects.by_products);
        before = after;
    }
    Ok(repeated)
}

/// What each check shows in a scratch copy that has none of the changes.
pub fn rerun_on_base(
    session: &Session,
    tree: &mut WorkTree,
    config: &Config,
    survey: &Survey,
    checks: BTreeSet<Check>,
) -> Result<BTreeMap<Check, CheckResult>> {
    let mut copy = ScratchCopy::for_commands(tree, config)?;
    let mut results = BTreeMap::new();
    for batch in decide::batches(config, checks) {
        (session.progress)(&format!("Running {batch} without the change"));
        let place = set_stage(&mut copy, tree, Stage::Base, survey, &Contract::default(), &session.cancel)?;
        let site = copy.site(survey, &session.cancel);
        results.extend(results_of(copy.builder(place, session.progress).run(&site, tree, &batch)?));
    }
    Ok(results)
}

fn results_of(shown: Vec<Shown>) -> Vec<(Check, CheckResult)> {
    shown.into_iter().flat_map(|shown| shown.results).collect()
}
