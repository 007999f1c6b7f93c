//! Replays the reds that passing tests lack, in a scratch copy and never in the work tree.

use super::trials::Trials;
use crate::copy::ScratchCopy;
use crate::disk;
use crate::error::{Error, Result};
use crate::runner::Site;
use crate::tree::WorkTree;
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::text::list;
use ambit_core::decide;
use ambit_core::lang::syntax::Source;
use ambit_core::problem::{Code, Problem};
use ambit_core::proof::red::tests_to_replay;
use ambit_core::proof::replay::{Stage, replayed, without_replay};
use ambit_core::stored::journal::{Check, CheckResult, Event};
use ambit_core::stored::replay_miss::{NoRedReason, ReplayMiss};
use jiff::Timestamp;
use std::collections::BTreeMap;

/// What each test showed, and the file that has its output.
type Findings = BTreeMap<TestRef, (CheckResult, Option<String>)>;

/// The failure that is a red, or why there is none.
type Replayed = (TestRef, std::result::Result<CheckResult, NoRedReason>, Option<String>);

impl Trials<'_> {
    /// Returns a problem when an edit voided the replay.
    pub fn replay(&mut self, among: impl Fn(&TestRef) -> bool) -> Result<Option<Problem>> {
        let (focus, repo) = (self.focus()?, &self.session.repo().clone());
        let (mut verdicts, mut tests): (Vec<Replayed>, _) = (vec![], vec![]);
        for test in tests_to_replay(focus, &self.survey, among) {
            let command = focus.config.runner_for(&test.file).and_then(|runner| runner.command.as_deref());
            match without_replay(&test, &self.survey, command, &repo.root().to_string_lossy()) {
                Some(no_red_reason) => verdicts.push((test, Err(no_red_reason), None)),
                None => tests.push(test),
            }
        }
        if !tests.is_empty() {
            (self.session.progress)(&format!(
                "Replaying {} without the change",
                list(tests.iter().map(|test| &test.name))
            ));
            match self.in_copy(&tests) {
                Ok(more) => verdicts.extend(more),
                Err(Error::Refused(problems)) if problems[0].code != Code::Cancelled => {
                    verdicts.extend(
                        tests
                            .into_iter()
                            .map(|test| (test, Err(NoRedReason::Unshown(problems[0].message.clone())), None)),
                    );
                }
                Err(other) => return Err(other),
            }
            let mut after = WorkTree::scan(repo, &self.project)?;
            let survey = after.survey(&self.project)?;
            if survey.fingerprint != self.survey.fingerprint {
                let edited: Vec<_> = after.moved_since(&mut self.tree)?.into_keys().collect();
                (self.survey, self.tree) = (survey, after);
                return Ok(Some(decide::void_problem(&edited)));
            }
        }
        let (mut reds, mut misses) = (vec![], vec![]);
        for (test, verdict, log) in verdicts {
            match verdict {
                Ok(failure) => reds.extend(replayed(&test, &failure, &self.survey, Timestamp::now())),
                Err(no_red_reason) => {
                    misses.push(ReplayMiss { test, fingerprint: self.survey.fingerprint.clone(), no_red_reason, log })
                }
            }
        }
        if !reds.is_empty() || !misses.is_empty() {
            self.record(Event::Replayed { task: self.task.clone(), reds, misses })?;
        }
        Ok(None)
    }

    fn in_copy(&mut self, tests: &[TestRef]) -> Result<Vec<Replayed>> {
        let mut copy = self.tree.scratch_copy()?;
        let mut without = self.stage(&mut copy, Stage::Without, tests)?;
        for test in tests {
            if Stage::may_build_alone(test, &without[test].0) {
                let alone = self.stage(&mut copy, Stage::Alone(test), std::slice::from_ref(test))?;
                without.extend(alone.into_iter().filter(|(_, (result, _))| Stage::control(result).is_ok()));
            }
        }
        let mut controls = Findings::new();
        for stage in [Stage::With, Stage::Ruined] {
            let due = tests.iter().filter(|test| Stage::control(&without[*test].0) == Ok(stage));
            controls.extend(self.stage(&mut copy, stage, &due.cloned().collect::<Vec<_>>())?);
        }
        let verdict = |(test, (result, log)): (TestRef, (CheckResult, Option<String>))| {
            let control = Stage::control(&result);
            let log = if control == Ok(Stage::With) { controls[&test].1.clone() } else { log };
            let verdict = control.and_then(|stage| stage.judge(&controls[&test].0, &self.survey)).map(|()| result);
            let verdict = verdict.map_err(|no_red_reason| match (no_red_reason, copy.describe_omissions()) {
                (NoRedReason::Unshown(reason), Some(omissions)) => {
                    NoRedReason::Unshown(format!("{reason}\n{omissions}"))
                }
                (no_red_reason, _) => no_red_reason,
            });
            (test, verdict, log)
        };
        Ok(without.into_iter().map(verdict).collect())
    }

    fn stage(&mut self, copy: &mut ScratchCopy, stage: Stage, tests: &[TestRef]) -> Result<Findings> {
        let mut results = Findings::new();
        if tests.is_empty() {
            return Ok(results);
        }
        let contract = self.focus()?.contract.clone();
        self.tree.set_stage(copy, stage, &self.survey, &contract, &self.session.cancel)?;
        // Errors name the copy's lines, which may not be the work tree's.
        let mut survey = self.survey.clone();
        for test in tests.iter().filter(|_| stage != Stage::Ruined) {
            let text = disk::read_text(&copy.file(&test.file)).unwrap_or_default();
            survey.tests.insert(test.clone(), Source::new(&test.file, text).find_test(test));
        }
        let site = Site { survey: &survey, ..self.site(copy.root(), copy.env())? };
        for batch in decide::batches(site.config, tests.iter().cloned().map(Check::Test).collect()) {
            for (ran, shown) in site.run(&batch)? {
                let log = ran.map(|ran| self.session.keep_output(&ran)).transpose()?;
                for (check, mut result) in shown {
                    result.message = result.message.replace(&format!("{}/", copy.root().display()), "");
                    results.extend(check.test().map(|test| (test.clone(), (result, log.clone()))));
                }
            }
        }
        Ok(results)
    }
}
