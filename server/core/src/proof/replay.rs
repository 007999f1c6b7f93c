//! What a scratch copy holds while a red is replayed, and what the runs in it show.

use crate::basics::change::Change;
use crate::basics::contract::{Contract, TestRef};
use crate::basics::path::RepoPath;
use crate::lang::role::FileRole;
use crate::lang::syntax::{Grammar, Source};
use crate::stored::journal::{CheckOutcome, CheckResult};
use crate::stored::record::{Red, RedKind};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::Survey;
use jiff::Timestamp;

/// No language reads this.
const RUIN: &str = ")]} ruined by Ambit, to see whether a test notices {[(\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage<'a> {
    /// The task's tests, and none of its other changes.
    Without,
    /// The same with one test, without what only other tests need: that may have kept it from running.
    Alone(&'a TestRef),
    /// After a failure: with the change made in the copy, the test has to pass.
    With,
    /// After a pass: with the changed files ruined in the copy, the test has to notice.
    Ruined,
    /// None of the changes at all, for what a gate finds there.
    Base,
}

/// What the copy holds at one changed path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Before,
    After,
    Text(String),
}

impl Stage<'_> {
    /// `texts` are the two sides of the change, for a file that has a grammar.
    pub fn part(self, path: &RepoPath, change: &Change, texts: Option<&(String, String)>, contract: &Contract) -> Part {
        let sides = texts
            .filter(|_| change.after.is_some())
            .map(|(before, after)| (Source::new(path, &**before), Source::new(path, &**after)));
        let is_named = contract.tests().iter().any(|test| test.file == *path);
        let part = match &sides {
            _ if FileRole::of(path) != FileRole::Code => Part::After,
            Some((_, after)) if after.is_all_tests() => Part::After,
            Some((before, after)) if is_named || Grammar::of(path) == Some(Grammar::Rust) => {
                Part::Text(after.tests_on(before))
            }
            // A package with no file at all is an error of no line.
            Some((_, after)) if change.before.is_none() && Grammar::of(path) == Some(Grammar::Go) => Part::Text(
                after.text().lines().find(|line| line.starts_with("package ")).unwrap_or_default().to_owned(),
            ),
            None if is_named => Part::After,
            _ => Part::Before,
        };
        match (self, part, sides) {
            (Self::With, ..) => Part::After,
            (Self::Base, ..) => Part::Before,
            (Self::Ruined, Part::Before, _) if change.before.is_some() => Part::Text(RUIN.into()),
            (Self::Ruined, Part::Text(_), _) => Part::Text(RUIN.into()),
            (Self::Alone(test), Part::After, Some((before, after))) => Part::Text(after.with_only(path, test, &before)),
            (Self::Alone(test), Part::Text(text), Some((before, _))) => {
                Part::Text(Source::new(path, text).with_only(path, test, &before))
            }
            (_, part, _) => part,
        }
    }

    /// Whether `test` may give a result by itself, though it gave only `without` among the others.
    pub fn may_build_alone(test: &TestRef, without: &CheckResult) -> bool {
        let is_compiled = matches!(Grammar::of(&test.file), Some(Grammar::Rust | Grammar::Go));
        without.outcome == CheckOutcome::FailedToBuild
            || (is_compiled && without.outcome == CheckOutcome::Error && without.place.is_some())
    }

    /// The control run, which shows that the run that gave `without` used the copy's source.
    pub fn control(without: &CheckResult) -> Result<Self, NoRedReason> {
        match without.outcome {
            CheckOutcome::Passed => Ok(Self::Ruined),
            CheckOutcome::Failed => Ok(Self::With),
            CheckOutcome::FailedToBuild if !is_left_over(without) => Ok(Self::With),
            _ => Err(NoRedReason::Unshown(format!("in a copy without the change, {}", without.message))),
        }
    }

    /// What a control run shows. `Ok` is a red.
    pub fn judge(self, result: &CheckResult, survey: &Survey) -> Result<(), NoRedReason> {
        let changes_packages = survey.changes.keys().any(|path| FileRole::of(path) == FileRole::Manifest);
        let reason = match (self, result.outcome) {
            (Self::Ruined, CheckOutcome::Passed) => {
                "it passes in a scratch copy even with the changed files filled with garbage there. Either it does not use them, or it loads them from the work tree.".into()
            }
            (Self::Ruined, _) if changes_packages => "it passes in a scratch copy, which has the task's new dependencies.".into(),
            (Self::Ruined, _) => return Err(NoRedReason::CannotFail),
            (_, CheckOutcome::Passed) => return Ok(()),
            _ => format!("it does not pass in a scratch copy even with the change: {}", result.message),
        };
        Err(NoRedReason::Unshown(reason))
    }
}

/// Whether a build failed only on an import that the copy no longer uses.
fn is_left_over(result: &CheckResult) -> bool {
    ["unused import", "and not used"].iter().any(|words| result.message.contains(words))
}

/// What is known of a passing test without running it again. `command` is its runner's, and `root`
/// the work tree's own path.
pub fn without_replay(test: &TestRef, survey: &Survey, command: Option<&str>, root: &str) -> Option<NoRedReason> {
    let is_self_contained =
        survey.tests.get(test).and_then(|lookup| lookup.found()).is_some_and(|found| found.is_self_contained);
    if survey.helpers_digest_if_code_untouched(test).is_some() || is_self_contained {
        return Some(NoRedReason::CannotFail);
    }
    let escape = [root, "--target-dir", "CARGO_TARGET_DIR"]
        .into_iter()
        .find(|words| command.is_some_and(|command| command.contains(words)));
    escape.map(|words| {
        NoRedReason::Unshown(format!(
            "its runner's command has `{words}`, so a scratch copy would share files with the work tree."
        ))
    })
}

/// The red that a replay showed.
pub fn replayed(test: &TestRef, without: &CheckResult, survey: &Survey, at: Timestamp) -> Option<Red> {
    Some(Red {
        test: test.clone(),
        source: survey.tests.get(test)?.found()?.source.clone(),
        how: RedKind::Replayed,
        at_build: without.outcome == CheckOutcome::FailedToBuild,
        after_green: true,
        helpers_digest: survey.helpers_digest(test),
        fingerprint: survey.fingerprint.clone(),
        at,
    })
}
