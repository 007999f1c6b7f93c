//! Which packages are installed, and what it means when those are not the lock file's.

use super::workspace::{Sources, ecosystem_of};
use crate::authored::config::Config;
use crate::basics::id::Digest;
use crate::stored::journal::{CheckOutcome, CheckResult};
use std::collections::BTreeMap;

/// It changes when other packages are installed for one of the runners. It is `None` if Ambit can see none.
pub fn packages_digest(config: &Config, sources: Sources) -> Option<Digest> {
    let mut installed = BTreeMap::new();
    for runner in &config.runners {
        let Some(ecosystem) = ecosystem_of(runner) else { continue };
        let root = ecosystem.root_of(sources, &runner.dir);
        installed.entry((ecosystem.language(), root.clone())).or_insert_with(|| ecosystem.installed(sources, &root));
    }
    let descriptions: Vec<&String> = installed.values().flatten().collect();
    if descriptions.is_empty() { None } else { Some(Digest::of(&descriptions)) }
}

/// Takes away a pass in the work tree if the test fails on the lock file's packages, which the work tree lacks.
pub fn amend_by_locked_packages(result: &mut CheckResult, on_locked: &CheckResult) {
    let fails = matches!(on_locked.outcome, CheckOutcome::Failed | CheckOutcome::FailedToBuild);
    if result.outcome == CheckOutcome::Passed && fails {
        let message = format!(
            "it passes only on packages that the lock file no longer lists, so install the listed ones. On those: {}",
            on_locked.message
        );
        *result = CheckResult { place: on_locked.place.clone(), ..CheckResult::error(message) };
    }
}
