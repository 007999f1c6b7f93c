//! The state of one work tree, which the events of its journal add up to.

use super::{Attestation, Check, CheckOutcome, Event, Revert, ScopeRequest, Start, Trial};
use crate::authored::config::Approvals;
use crate::basics::contract::TestRef;
use crate::basics::id::{Digest, Fingerprint, TaskId};
use crate::basics::path::RepoPath;
use crate::stored::base::{Baseline, Overlay};
use crate::stored::comparison::Comparison;
use crate::stored::probes::Probe;
use crate::stored::record::{Body, Red, RedKind, Ruling, StoredRecord};
use crate::stored::replay_miss::ReplayMiss;
use crate::stored::subject::Subject;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// How many trials of a task stay in its state. An older pass is run again, never trusted.
const TRIALS_KEPT: usize = 1000;

const TREES_KEPT: usize = 20;

/// The state of one work tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    pub focus: Option<TaskId>,
    /// The focus and the tasks that were paused here.
    pub work: BTreeMap<TaskId, Work>,
    /// The last policy that was approved here, or that a person set up.
    pub policy: Option<Approvals>,
    /// The ticks that were uncommitted when Ambit was set up. They are history, and no claims.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub earlier_ticks: BTreeSet<Digest>,
    pub config_approval: Option<StoredRecord>,
    /// The approvals of the rules that were in force when the focus began, or were made since.
    pub kb_approvals: Vec<StoredRecord>,
    /// The files of the records made here that no commit is known to have, each with its task.
    pub uncommitted: BTreeMap<RepoPath, Option<Subject>>,
    pub by_products: Overlay,
    pub locked_texts: BTreeMap<RepoPath, String>,
    /// For each revert, the files that can still be brought back. Its place in the list is its number.
    pub reverts: Vec<Vec<Revert>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub baseline: Arc<Baseline>,
    pub approvals: Vec<StoredRecord>,
    pub trials: Vec<Trial>,
    /// The changed files of the trees that the latest trials ran on.
    pub trees: Vec<(Fingerprint, Overlay)>,
    pub reds: Vec<Red>,
    pub misses: Vec<ReplayMiss>,
    /// The latest comparison of the suites with the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// Each test that has passed, with its code at the time.
    pub greens: BTreeSet<(TestRef, Digest)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
    pub attestations: Vec<Attestation>,
    pub requests: Vec<ScopeRequest>,
    pub rulings: Vec<Ruling>,
    pub rewritten: BTreeSet<RepoPath>,
    /// The handoff written at its last pause.
    pub handoff: Option<Digest>,
    /// The last attempt that was handed in here.
    pub draft: Option<Digest>,
    /// The records that those two took the place of. One of them stands again if a later one is lost.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub replaced_records: BTreeSet<Digest>,
}

impl Journal {
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Checkpoint(state) => *self = *state,
            Event::Initialised(policy) => self.policy = Some(policy),
            Event::TicksFound(ticks) => self.earlier_ticks = ticks,
            Event::Recorded(stored) => self.record(stored),
            Event::Littered(by_products) => self.by_products.extend(by_products),
            Event::RulesLocked(approvals) => self.kb_approvals = approvals,
            Event::Settled(paths) => self.uncommitted.retain(|path, _| !paths.contains(path)),
            Event::Started(start) => self.start(*start),
            Event::Locked { path, text } => {
                self.locked_texts.insert(path, text);
            }
            Event::Ran { task, trials, by_products, rewritten, changes } => {
                self.by_products.extend(by_products);
                if let Some(work) = self.work.get_mut(&task) {
                    work.rewritten.extend(rewritten);
                    if let (Some(trial), Some(changes)) = (trials.first(), changes) {
                        work.remember_tree(&trial.fingerprint, changes);
                    }
                    work.add_trials(trials);
                }
            }
            Event::Replayed { task, reds, misses } => {
                if let Some(work) = self.work.get_mut(&task) {
                    work.add_replay(reds, misses);
                }
            }
            Event::Probed { task, probe } => {
                if let Some(work) = self.work.get_mut(&task) {
                    work.probe = Some(probe);
                }
            }
            Event::Compared { task, comparison } => {
                if let Some(work) = self.work.get_mut(&task) {
                    work.comparison = Some(*comparison);
                }
            }
            Event::Reverted(mut files) => {
                for file in &mut files {
                    file.task = self.focus.clone();
                }
                self.reverts.push(files);
            }
            Event::Restored(restored) => {
                for (number, path) in restored {
                    if let Some(files) = self.reverts.get_mut(number) {
                        files.retain(|file| file.path != path);
                    }
                }
            }
            Event::RevertUndone => {
                self.reverts.pop();
            }
            Event::Rebased(baseline) => self.change_focus(|work| work.baseline = baseline),
            Event::Attested(attestation) => self.change_focus(|work| work.attestations.push(attestation)),
            Event::Ruled(ruling) => self.change_focus(|work| work.rulings.push(ruling)),
            Event::Requested(request) => self.change_focus(|work| work.add_request(request)),
            Event::RequestRejected { task, pattern, note, .. } => {
                if let Some(work) = task.as_ref().or(self.focus.as_ref()).and_then(|task| self.work.get_mut(task)) {
                    work.reject_requests(&pattern, &note);
                }
            }
            // These are only for `ambit log` and `ambit restore`, which read the lines themselves.
            Event::Kept { .. } | Event::Published { .. } | Event::Worked { .. } => {}
        }
    }

    fn change_focus(&mut self, change: impl FnOnce(&mut Work)) {
        if let Some(task) = &self.focus
            && let Some(work) = self.work.get_mut(task)
        {
            change(work);
        }
    }

    fn start(&mut self, start: Start) {
        let Start { task, baseline, approvals, resumes, reds, rulings, .. } = start;
        let work = match self.work.remove(&task) {
            Some(earlier) if resumes => earlier,
            _ => Work { reds, rulings, ..Work::default() },
        };
        self.work.insert(task.clone(), Work { baseline, approvals, ..work });
        self.focus = Some(task);
    }

    fn record(&mut self, stored: StoredRecord) {
        let body = stored.body();
        match body {
            Body::ConfigApproval { config, .. } => {
                self.policy = Some(config.approvals);
                self.config_approval = Some(stored.clone());
                self.change_focus(|work| work.approvals.push(stored.clone()));
            }
            Body::KbApproval { .. } => self.kb_approvals = vec![stored.clone()],
            _ => {}
        }
        if let Some(task) = body.task() {
            self.record_of_task(task, &stored);
        }
        if self.work.is_empty() {
            self.by_products.retain(|_, entry| entry.is_some());
        }
        self.uncommitted.insert(stored.path(), body.subject());
    }

    fn record_of_task(&mut self, task: &TaskId, stored: &StoredRecord) {
        let ends_work = stored.proven_work().is_some() || matches!(stored.body(), Body::Drop(_));
        if ends_work {
            self.work.remove(task);
            self.locked_texts.retain(|path, _| TaskId::of_file(path).as_ref() != Some(task));
        }
        match (stored.body(), self.work.get_mut(task)) {
            (Body::Approval { .. }, Some(work)) => work.approvals.push(stored.clone()),
            (Body::Attempt(_), Some(work)) => {
                work.replaced_records.extend(work.draft.replace(stored.id.clone()));
                work.replaced_records.extend(stored.record.supersedes.iter().cloned());
            }
            (Body::Handoff(_), Some(work)) => {
                work.replaced_records.extend(work.handoff.replace(stored.id.clone()));
                work.replaced_records.extend(stored.record.supersedes.iter().cloned());
            }
            _ => {}
        }
        let ends_focus = ends_work || matches!(stored.body(), Body::Handoff(_));
        if ends_focus && self.focus.as_ref() == Some(task) {
            self.focus = None;
        }
    }
}

impl Work {
    /// Whether the record was made here, or was known to one that was.
    pub fn knows_of(&self, record: &Digest) -> bool {
        self.handoff.as_ref() == Some(record)
            || self.draft.as_ref() == Some(record)
            || self.replaced_records.contains(record)
    }

    fn add_trials(&mut self, trials: Vec<Trial>) {
        for trial in &trials {
            let (Check::Test(test), Some(source)) = (&trial.check, &trial.source) else { continue };
            match trial.result.outcome {
                CheckOutcome::Passed => {
                    self.greens.insert((test.clone(), source.clone()));
                }
                CheckOutcome::Failed | CheckOutcome::FailedToBuild => self.add_observed_red(test, source, trial),
                CheckOutcome::Error => {}
            }
        }
        self.trials.extend(trials);
        self.trials.drain(..self.trials.len().saturating_sub(TRIALS_KEPT));
    }

    fn add_observed_red(&mut self, test: &TestRef, source: &Digest, trial: &Trial) {
        let red = Red {
            test: test.clone(),
            source: source.clone(),
            how: RedKind::Observed,
            at_build: trial.result.outcome == CheckOutcome::FailedToBuild,
            failure: trial.result.assertion.clone(),
            after_green: self.greens.contains(&(test.clone(), source.clone())),
            helpers_digest: trial.helpers_digest.clone(),
            fingerprint: trial.fingerprint.clone(),
            at: trial.at,
        };
        let is_alike = |known: &&Red| {
            known.test == red.test
                && known.source == red.source
                && known.at_build == red.at_build
                && known.helpers_digest == red.helpers_digest
        };
        // Two of a kind are enough: at least one is then from a tree other than the final one.
        let alike: Vec<&Red> = self.reds.iter().filter(is_alike).collect();
        if alike.len() < 2 && alike.iter().all(|known| known.fingerprint != red.fingerprint) {
            self.reds.push(red);
        }
    }

    fn remember_tree(&mut self, fingerprint: &Fingerprint, changes: Overlay) {
        self.trees.retain(|(known, _)| known != fingerprint);
        self.trees.drain(..self.trees.len().saturating_sub(TREES_KEPT));
        self.trees.push((fingerprint.clone(), changes));
    }

    /// What a replay showed of a test takes the place of what earlier replays did.
    fn add_replay(&mut self, reds: Vec<Red>, misses: Vec<ReplayMiss>) {
        let has_new_red = |test: &TestRef| reds.iter().any(|red| red.test == *test);
        self.misses.retain(|old| !has_new_red(&old.test) && misses.iter().all(|new| new.test != old.test));
        self.reds.retain(|old| old.how == RedKind::Observed || !has_new_red(&old.test));
        self.reds.extend(reds);
        self.misses.extend(misses);
    }

    /// It takes the place of an open request for the same files.
    fn add_request(&mut self, request: ScopeRequest) {
        self.requests.retain(|earlier| earlier.pattern != request.pattern || earlier.rejection.is_some());
        self.requests.push(request);
    }

    fn reject_requests(&mut self, pattern: &str, note: &str) {
        for request in &mut self.requests {
            if request.pattern == pattern && request.rejection.is_none() {
                request.rejection = Some(note.to_owned());
            }
        }
    }
}
