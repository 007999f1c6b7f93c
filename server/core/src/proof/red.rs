//! Whether a test has been shown to fail without the task's change.

use super::evidence::{CheckEvidence, Evidence};
use crate::authored::config::RedPolicy;
use crate::basics::contract::{Proof, TestRef};
use crate::basics::id::Digest;
use crate::lang::syntax::TestLookup;
use crate::project::Focus;
use crate::stored::journal::Check;
use crate::stored::record::{Red, RedKind, Waiver};
use crate::stored::replay_miss::{NoRedReason, ReplayMiss};
use crate::survey::Survey;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq)]
pub enum RedStatus<'a> {
    Seen(&'a Red),
    /// A person accepted that no red can be shown.
    Accepted,
    Missing(NoRedReason),
}

pub fn red_status<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> RedStatus<'a> {
    let Some(source) = source_digest(test, survey) else {
        return RedStatus::Missing(NoRedReason::NotReplayed);
    };
    let miss_reason = replay_miss(focus, test, survey).map(|miss| &miss.no_red_reason);
    // A replay in which the test passed without the change outranks any failure that was seen, and any waiver.
    if matches!(miss_reason, Some(NoRedReason::CannotFail)) {
        return RedStatus::Missing(NoRedReason::CannotFail);
    }
    if let Some(red) = best_red(focus, test, survey) {
        return RedStatus::Seen(red);
    }
    // Where a replay could show nothing, a test that names nothing of the project is taken at its word.
    if matches!(miss_reason, Some(NoRedReason::Unshown(_))) && seems_self_contained(test, survey) {
        return RedStatus::Missing(NoRedReason::CannotFail);
    }
    if is_waived(focus, test, source) {
        return RedStatus::Accepted;
    }
    if must_fail_first(focus) {
        return RedStatus::Missing(NoRedReason::NotSeenFirst);
    }
    RedStatus::Missing(miss_reason.cloned().unwrap_or(NoRedReason::NotReplayed))
}

/// The passing `test:` proofs that a replay has to look at, out of those that `among` selects.
pub fn tests_to_replay(focus: Focus, survey: &Survey, among: impl Fn(&TestRef) -> bool) -> Vec<TestRef> {
    let is_settled = |test: &TestRef| {
        !matches!(red_status(focus, test, survey), RedStatus::Missing(_)) && !is_red_in_doubt(focus, test, survey)
    };
    let is_due = |test: &&TestRef| among(test) && is_red_in_doubt(focus, test, survey) && passes(focus, test, survey);
    let mut tests = BTreeSet::new();
    for proof in focus.contract.proofs() {
        let Proof::Test(named) = proof else { continue };
        // Of the tests that one proof means, one red is enough.
        let meant = survey.tests_meant_by(named);
        if !meant.iter().any(is_settled) {
            tests.extend(meant.iter().filter(is_due).cloned());
        }
    }
    Vec::from_iter(tests)
}

/// The latest replay of the test on this very tree that showed no red.
fn replay_miss<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> Option<&'a ReplayMiss> {
    focus.work.misses.iter().rfind(|miss| miss.test == *test && miss.fingerprint == survey.fingerprint)
}

/// Whether the policy `red: observed` applies. Unless the config says, it does for a task that needs a sign-off.
fn must_fail_first(focus: Focus) -> bool {
    match focus.config.red {
        Some(policy) => policy == RedPolicy::Observed,
        None => focus.needs_sign_off(),
    }
}

/// The strongest red that the policy allows. An observed one beats a replayed one, and an assertion a build error.
fn best_red<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> Option<&'a Red> {
    let mut reds = valid_reds(focus, test, survey);
    if must_fail_first(focus) {
        reds.retain(|red| red.how == RedKind::Observed && !red.after_green);
    }
    reds.into_iter().min_by_key(|red| (red.how, red.at_build))
}

/// The reds of the test as it is now written.
fn valid_reds<'a>(focus: Focus<'a>, test: &TestRef, survey: &Survey) -> Vec<&'a Red> {
    let Some(source) = source_digest(test, survey) else { return vec![] };
    let passes_now = passes(focus, test, survey);
    // A failure on the very tree that now passes shows a flaky test, not the effect of a change.
    let is_flaky = |red: &Red| passes_now && red.how == RedKind::Observed && red.fingerprint == survey.fingerprint;
    focus.work.reds.iter().filter(|red| red.test == *test && red.source == *source && !is_flaky(red)).collect()
}

/// Whether a replay could add to what is known of the test's red.
fn is_red_in_doubt(focus: Focus, test: &TestRef, survey: &Survey) -> bool {
    match red_status(focus, test, survey) {
        RedStatus::Missing(NoRedReason::NotSeenFirst | NoRedReason::CannotFail) => false,
        // What kept the last replay from running may have been mended since.
        RedStatus::Missing(_) => true,
        RedStatus::Seen(_) | RedStatus::Accepted => {
            let was_tried = replay_miss(focus, test, survey).is_some();
            !was_tried && !valid_reds(focus, test, survey).iter().any(|red| is_conclusive(red, survey))
        }
    }
}

/// Whether a red shows that the test depends on the change. A failure may have had any cause if it was
/// observed at build, while the code was half changed, or with other test helpers than there are now.
fn is_conclusive(red: &Red, survey: &Survey) -> bool {
    if red.how == RedKind::Observed && red.at_build {
        return false;
    }
    red.helpers_digest.is_some() && red.helpers_digest == survey.helpers_digest(&red.test)
}

fn is_waived(focus: Focus, test: &TestRef, source: &Digest) -> bool {
    focus.work.rulings.iter().any(|ruling| match &ruling.waiver {
        Waiver::Red { test: waived_test, source: waived_source } => waived_test == test && waived_source == source,
        _ => false,
    })
}

fn seems_self_contained(test: &TestRef, survey: &Survey) -> bool {
    survey.tests.get(test).and_then(TestLookup::found).is_some_and(|found| found.is_self_contained)
}

fn passes(focus: Focus, test: &TestRef, survey: &Survey) -> bool {
    CheckEvidence::of(focus, &Check::Test(test.clone()), survey).evidence == Evidence::Passed
}

/// A digest of the test's own code, if the test was found.
fn source_digest<'a>(test: &TestRef, survey: &'a Survey) -> Option<&'a Digest> {
    Some(&survey.tests.get(test)?.found()?.source)
}
