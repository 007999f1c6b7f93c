//! Probes: which faults and traps to put into changed code, what a run with one shows, and which results to report.

mod candidates;
mod edit;
mod inquiry;
mod outcome;
mod suites;
mod switches;
#[cfg(test)]
mod tests;
mod units;

pub use candidates::{Aim, Candidate, Standing, candidates, standing_of};
pub use edit::{Edit, apart, texts_with};
pub use inquiry::Inquiry;
pub use outcome::{Doubt, FaultOutcome, Trial, has_several_failures, has_timed_out, judge, places_of_build_errors};
pub use suites::{SuitePlan, describe_baseline, describe_unread};
pub use switches::SwitchedBuild;
pub use units::{likeliest_first, written_tests};

use crate::basics::path::RepoPath;
use std::collections::BTreeMap;

/// The texts of some files, with `\n` line ends.
pub type Texts = BTreeMap<RepoPath, String>;
