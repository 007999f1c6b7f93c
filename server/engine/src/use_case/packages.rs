//! A task may change a lock file and leave the work tree's packages as they were. A pass on those proves nothing.

use super::trials::Trials;
use crate::builds::with_sources;
use crate::copy::{ScratchCopy, set_stage};
use crate::error::Result;
use crate::runner::Shown;
use ambit_core::authored::config::Config;
use ambit_core::basics::contract::Contract;
use ambit_core::builds::{Base, amend_by_locked_packages, packages_digest};
use ambit_core::decide::Batch;
use ambit_core::proof::replay::Stage;
use ambit_core::stored::journal::CheckOutcome;

/// Installs what the lock file lists in a scratch copy. If those are other packages, the tests that passed run there too.
pub fn check_on_locked_packages(
    trials: &mut Trials,
    config: &Config,
    batch: &Batch,
    shown: &mut [Shown],
) -> Result<()> {
    let Trials { session, tree, survey, .. } = trials;
    let mut results = shown.iter().flat_map(|shown| &shown.results);
    let passed = results.find(|(check, result)| check.test().is_some() && result.outcome == CheckOutcome::Passed);
    let Some((check, _)) = passed else { return Ok(()) };
    let base = Base { config, survey };
    if check.runners(config).into_iter().all(|runner| base.install_of(runner).is_none()) {
        return Ok(());
    }
    let mut copy = ScratchCopy::for_commands(tree, config)?;
    let place = set_stage(&mut copy, tree, Stage::With, survey, &Contract::default(), &session.cancel)?;
    let site = copy.site(survey, &session.cancel);
    let mut builder = copy.builder(place, session.progress);
    let before = with_sources(site.root, tree, |sources| packages_digest(config, sources))?;
    let has_installed = builder.install(&site, tree, check)?.is_none();
    if !has_installed || with_sources(site.root, tree, |sources| packages_digest(config, sources))? == before {
        return Ok(());
    }
    for (check, in_copy) in builder.run(&site, tree, batch)?.into_iter().flat_map(|shown| shown.results) {
        for (_, result) in shown.iter_mut().flat_map(|shown| &mut shown.results).filter(|(own, _)| *own == check) {
            amend_by_locked_packages(result, &in_copy);
        }
    }
    Ok(())
}
