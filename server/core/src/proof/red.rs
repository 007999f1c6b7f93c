//! Whether a test has been shown to fail without the task's change.

use super::evidence::Evidence;
use crate::authored::config::RedPolicy;
use crate::basics::contract::{Proof, TestRef};
use crate::project::Focus;
use crate::proof::evidence::evidence_of;
use crate::stored::journal::Check;
use crate::stored::record::{Red, RedKind, Waiver};
use crate::stored::replay_miss::{NoRedReason, ReplayMiss};
use crate::survey::Survey;

#[derive(Clone, Debug, PartialEq)]
pub enum RedStatus<'a> {
    Seen(&'a Red),
    /// A person accepted that it can't be shown.
    Accepted,
    Missing(NoRedReason),
}

pub fn red_status<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> RedStatus<'a> {
    let Some(source) = survey.tests.get(test).and_then(|lookup| lookup.found()).map(|found| &found.source) else {
        return RedStatus::Missing(NoRedReason::NotReplayed);
    };
    let is_strict = focus.config.red.map_or(focus.needs_sign_off(), |red| red == RedPolicy::Observed);
    let reds = valid_reds(focus, test, survey);
    let best = reds
        .iter()
        .filter(|red| !is_strict || (red.how == RedKind::Observed && !red.after_green))
        .min_by_key(|red| (red.how, red.at_build));
    let is_accepted = focus
        .work
        .rulings
        .iter()
        .any(|it| matches!(&it.waiver, Waiver::Red { test: t, source: s } if (t, s) == (test, source)));
    match (replay_miss(focus, test, survey).map(|miss| &miss.no_red_reason), best) {
        (Some(NoRedReason::CannotFail), _) => RedStatus::Missing(NoRedReason::CannotFail),
        (_, Some(red)) => RedStatus::Seen(red),
        _ if is_accepted => RedStatus::Accepted,
        _ if is_strict => RedStatus::Missing(NoRedReason::NotSeenFirst),
        (no_red_reason, None) => RedStatus::Missing(no_red_reason.cloned().unwrap_or(NoRedReason::NotReplayed)),
    }
}

/// The passing `test:` proofs that a replay has to look at. A failure that was seen with the
/// code or the test's helpers half changed, or at build, may have had any cause, so it is checked too.
pub fn tests_to_replay(focus: Focus, survey: &Survey, among: impl Fn(&TestRef) -> bool) -> Vec<TestRef> {
    let needs_red =
        |test: &&TestRef| focus.contract.proofs().any(|proof| matches!(proof, Proof::Test(own) if own == *test));
    let is_due = |test: &&TestRef| {
        let is_solid = |red: &&Red| {
            (red.how == RedKind::Replayed || !red.at_build)
                && red.helpers_digest.is_some()
                && red.helpers_digest == survey.helpers_digest(test)
        };
        let is_open = match (red_status(focus, test, survey), replay_miss(focus, test, survey)) {
            (RedStatus::Missing(NoRedReason::NotSeenFirst | NoRedReason::CannotFail), _) => false,
            // What kept the last replay from running may have been mended since.
            (RedStatus::Missing(_), _) => true,
            (_, miss) => miss.is_none() && !valid_reds(focus, test, survey).iter().any(is_solid),
        };
        is_open && evidence_of(focus, &Check::Test((*test).clone()), survey).0 == Evidence::Passed
    };
    focus.contract.tests().into_iter().filter(|test| among(test)).filter(needs_red).filter(is_due).cloned().collect()
}

pub fn replay_miss<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> Option<&'a ReplayMiss> {
    focus.work.misses.iter().rfind(|miss| miss.test == *test && miss.fingerprint == survey.fingerprint)
}

/// A failure on the very tree that now passes shows a flaky test, not the effect of a change.
fn valid_reds<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> Vec<&'a Red> {
    let source = survey.tests.get(test).and_then(|lookup| lookup.found()).map(|found| &found.source);
    let passes = evidence_of(focus, &Check::Test(test.clone()), survey).0 == Evidence::Passed;
    let is_flaky = |red: &Red| passes && red.how == RedKind::Observed && red.fingerprint == survey.fingerprint;
    focus.work.reds.iter().filter(|red| red.test == *test && Some(&red.source) == source && !is_flaky(red)).collect()
}
