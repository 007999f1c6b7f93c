//! Which suites a probe runs for which files, and what it says of those that it can't use.

use crate::basics::path::RepoPath;
use crate::basics::text::{count, list};
use crate::stored::suite::{Breakdown, SuiteResult, TestOutcome};
use crate::suite::affected::AffectedSuite;
use std::collections::BTreeSet;

pub struct SuitePlan {
    /// Each suite has the files that it may run.
    pub suites: Vec<(AffectedSuite, Vec<RepoPath>)>,
    unserved: Vec<RepoPath>,
}

impl SuitePlan {
    /// `affected_by` gives the suites that a change to some files can affect.
    pub fn new<E>(
        files: &BTreeSet<RepoPath>,
        mut affected_by: impl FnMut(&[&RepoPath]) -> Result<Vec<AffectedSuite>, E>,
    ) -> Result<Self, E> {
        let all = affected_by(&files.iter().collect::<Vec<_>>())?;
        let mut plan = Self { suites: all.into_iter().map(|suite| (suite, vec![])).collect(), unserved: vec![] };
        for file in files {
            let own = affected_by(&[file])?;
            if !own.iter().any(|suite| suite.runner.kind.serves(file) || suite.runner.build.is_some()) {
                plan.unserved.push(file.clone());
                continue;
            }
            for (suite, its_files) in &mut plan.suites {
                if own.iter().any(|other| other.runner == suite.runner && other.dir == suite.dir) {
                    its_files.push(file.clone());
                }
            }
        }
        plan.suites.retain(|(_, its_files)| !its_files.is_empty());
        Ok(plan)
    }

    pub fn has_suite_for(&self, file: &RepoPath) -> bool {
        self.suites.iter().any(|(_, files)| files.contains(file))
    }

    pub fn describe_unserved(&self) -> Option<String> {
        if self.unserved.is_empty() {
            return None;
        }
        Some(format!("Not probed, since no runner has tests for such code: {}.", list(&self.unserved)))
    }
}

/// A sentence about the changed files of code that Ambit can't read, if there are any.
pub fn describe_unread(files: &[RepoPath]) -> Vec<String> {
    if files.is_empty() {
        return vec![];
    }
    vec![format!("Not probed, since Ambit can't parse such code: {}.", list(files))]
}

/// What is wrong with a suite's run with no fault, if anything. There is no `baseline` if the deadline came first.
pub fn describe_baseline(suite: &str, baseline: Option<&SuiteResult>) -> Option<String> {
    let Some(baseline) = baseline else { return Some(format!("The suite of {suite} did not end in the time.")) };
    let failed = baseline.with_outcome(TestOutcome::Failed);
    let cause = match baseline.breakdown {
        Some(Breakdown::Unknown(_)) => "times out or can't start",
        Some(Breakdown::Unbuilt(_)) => "does not build",
        Some(Breakdown::Failed(_)) => "gives no result",
        None if baseline.with_outcome(TestOutcome::Passed).is_empty() => "has no test that passes",
        None if failed.is_empty() => return None,
        None => {
            let fail = count(failed.len(), "test fails", "tests fail");
            return Some(format!("{fail} without any fault, and so can notice none: {}.", list(failed)));
        }
    };
    Some(format!("Nothing was tried on the suite of {suite}, which {cause} even without a fault. Run it to see why."))
}
