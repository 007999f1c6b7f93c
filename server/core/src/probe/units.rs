//! The order in which to run the tests that reach a fault, so that one that notices it comes early.

use crate::runner::probing::Unit;
use crate::survey::Survey;

/// Tests that are quicker than this keep their order, in which they share their set-up.
const QUICK_SECONDS: f64 = 0.02;

/// `sharp` are the units that have noticed faults, with the latest last.
pub fn likeliest_first(units: &mut [&Unit], sharp: &[String], survey: &Survey) {
    units.sort_by_cached_key(|unit| {
        let since_it_noticed = sharp.iter().rev().position(|id| *id == unit.id).unwrap_or(usize::MAX);
        let is_older_than_change = !survey.changes.contains_key(&unit.file);
        let slowness = (unit.seconds / QUICK_SECONDS).max(1.0).log(4.0).ceil() as u32;
        (since_it_noticed, is_older_than_change, slowness)
    });
}
