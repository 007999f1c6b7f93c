//! The journal's events, in format 1, and the state that they add up to.

use super::actor::Actor;
use super::base::{Baseline, Overlay};
use super::finding::Finding;
use super::record::{Body, Red, RedKind, Ruling, StoredRecord};
use super::replay_miss::ReplayMiss;
use crate::authored::config::{Approvals, Config};
use crate::basics::change::Change;
use crate::basics::contract::{Proof, TestRef};
use crate::basics::id::{Digest, FeatureId, Fingerprint, TaskId};
use crate::basics::path::RepoPath;
use crate::stored::subject::Subject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// How many trials of a task stay in its state. An older pass is run again, never trusted.
const TRIALS_KEPT: usize = 1000;
const TREES_KEPT: usize = 20;

/// One line of the journal. Its events happen together or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub format: u32,
    pub at: Timestamp,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// The state so far, which opens each file of the journal after the first.
    Checkpoint(Box<Journal>),
    /// A person set the repository up with this policy.
    Initialised(Approvals),
    Recorded(StoredRecord),
    /// These records' files are committed, or a person has let them go.
    Settled(Vec<RepoPath>),
    Started(Box<Start>),
    /// The text of a task file or the config, as it was approved.
    Locked {
        path: RepoPath,
        text: String,
    },
    /// A file that this line's records were made from, for `restore`.
    Kept {
        path: RepoPath,
        text: String,
    },
    Rebased(Arc<Baseline>),
    /// `rewritten` are changed files that were written during the run and ended up the same.
    Ran {
        task: TaskId,
        trials: Vec<Trial>,
        by_products: Overlay,
        rewritten: Vec<RepoPath>,
        /// The task's changed files as the run saw them, unless they are very many.
        changes: Option<Overlay>,
    },
    Replayed {
        task: TaskId,
        reds: Vec<Red>,
        misses: Vec<ReplayMiss>,
    },
    Requested(ScopeRequest),
    RequestRejected {
        pattern: String,
        note: String,
        by: Actor,
    },
    Attested(Attestation),
    Ruled(Ruling),
    Reverted(Vec<Revert>),
    /// All of the last revert was undone.
    RevertUndone,
    /// These files, of the reverts with these numbers, were brought back.
    Restored(Vec<(usize, RepoPath)>),
    /// A run that was killed, or was for no task in focus, left these files behind.
    Littered(Overlay),
    RulesLocked(Vec<StoredRecord>),
    /// An agent was started, and has exited.
    Worked {
        agent: String,
        subject: Subject,
        code: Option<i32>,
    },
    /// Something was done with a branch or a pull request.
    Published {
        feature: FeatureId,
        task: Option<TaskId>,
        what: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub task: TaskId,
    pub by: Actor,
    pub baseline: Arc<Baseline>,
    /// The approvals of the contract and the config, which are locked from here on.
    pub approvals: Vec<StoredRecord>,
    /// Whether the evidence gathered here before a pause carries on.
    pub resumes: bool,
    /// What a handoff or a receipt carries over.
    pub reds: Vec<Red>,
    pub rulings: Vec<Ruling>,
}

/// Something that Ambit can run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Test(TestRef),
    Run(String),
    Gate(String),
}

/// One run of one check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub check: Check,
    /// A digest of the runner's or gate's config.
    #[serde(rename = "recipe")]
    pub config_digest: Digest,
    pub fingerprint: Fingerprint,
    /// For a test, a digest of its own code.
    pub source: Option<Digest>,
    /// For a test, a digest of its helpers, if only tests had changed.
    #[serde(rename = "setting")]
    pub helpers_digest: Option<Digest>,
    pub at: Timestamp,
    pub millis: u64,
    #[serde(flatten)]
    pub result: CheckResult,
    /// The file, beside the journal, that has the output.
    pub log: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub outcome: CheckOutcome,
    pub message: String,
    /// Why there is no result, where a user's next step depends on that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<ErrorCause>,
    /// Where the failure was raised.
    pub place: Option<(RepoPath, u32)>,
    /// What a gate's report has, if it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "concerns")]
    pub findings: Option<Vec<Finding>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckOutcome {
    Passed,
    Failed,
    /// The test did not build or import, and the error points into it or its file's imports.
    FailedToBuild,
    /// Neither a pass nor a failure of this check: skipped, not found, timed out and so on.
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub criterion: String,
    /// The criterion's text at the time.
    pub text: String,
    /// A digest of the task's own changes at the time.
    pub changes: Digest,
    /// The tree at the time, which a `disown` leaves as it is.
    pub fingerprint: Fingerprint,
    pub note: String,
    pub by: Actor,
    pub at: Timestamp,
}

/// A wish for one more entry in the task's `files`. It is allowed once the approved scope has that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScopeRequest {
    pub pattern: String,
    pub note: String,
    pub by: Actor,
    pub at: Timestamp,
    pub rejection: Option<String>,
}

/// What a revert overwrote, byte for byte, and what it wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revert {
    pub path: RepoPath,
    #[serde(flatten)]
    pub change: Change,
    /// The permission bits that the file and its folders had.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub permissions: BTreeMap<RepoPath, u32>,
    /// The focus at the time, which the journal fills in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
}

/// The state of one work tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    pub focus: Option<TaskId>,
    /// The focus and the tasks that were paused here.
    pub work: BTreeMap<TaskId, Work>,
    /// The last policy that was approved here, or that a person set up.
    pub policy: Option<Approvals>,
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
    /// Each test that has passed, with its code at the time.
    pub greens: BTreeSet<(TestRef, Digest)>,
    pub attestations: Vec<Attestation>,
    pub requests: Vec<ScopeRequest>,
    pub rulings: Vec<Ruling>,
    pub rewritten: BTreeSet<RepoPath>,
    /// The handoff written at its last pause.
    pub handoff: Option<Digest>,
    /// The last attempt that was handed in here.
    pub draft: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCause {
    NoSuchTest,
    /// The shell could not find or start a program.
    NoProgram,
}

impl CheckOutcome {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::Failed => "Failed",
            Self::FailedToBuild => "Failed to build or import",
            Self::Error => "Gave no result",
        }
    }
}

impl CheckResult {
    pub fn new(outcome: CheckOutcome, message: impl Into<String>) -> Self {
        Self { outcome, message: message.into(), cause: None, place: None, findings: None }
    }

    pub fn passed() -> Self {
        Self::new(CheckOutcome::Passed, "")
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(CheckOutcome::Error, message)
    }

    pub fn error_of(cause: ErrorCause, message: impl Into<String>) -> Self {
        Self { cause: Some(cause), ..Self::error(message) }
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Test(test) => test.fmt(f),
            Self::Run(command) => write!(f, "`{command}`"),
            Self::Gate(name) => write!(f, "gate {name}"),
        }
    }
}

impl Journal {
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Checkpoint(state) => *self = *state,
            Event::Initialised(policy) => self.policy = Some(policy),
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
            Event::RequestRejected { pattern, note, .. } => {
                self.change_focus(|work| work.reject_requests(&pattern, &note))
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
        match (stored.body(), self.work.get_mut(task)) {
            (Body::Approval { .. }, Some(work)) => work.approvals.push(stored.clone()),
            (Body::Attempt(_), Some(work)) => work.draft = Some(stored.id.clone()),
            (Body::Handoff(_), Some(work)) => work.handoff = Some(stored.id.clone()),
            (Body::Receipt(_) | Body::Drop(_), _) => {
                self.work.remove(task);
                self.locked_texts.retain(|path, _| TaskId::of_file(path).as_ref() != Some(task));
            }
            _ => {}
        }
        let ends_focus = matches!(stored.body(), Body::Handoff(_) | Body::Receipt(_) | Body::Drop(_));
        if ends_focus && self.focus.as_ref() == Some(task) {
            self.focus = None;
        }
    }
}

impl Work {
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

impl Check {
    pub fn of(proof: &Proof) -> Option<Self> {
        match proof {
            Proof::Test(test) | Proof::Keeps(test) => Some(Self::Test(test.clone())),
            Proof::Run(command) => Some(Self::Run(command.clone())),
            Proof::Manual => None,
        }
    }

    pub fn test(&self) -> Option<&TestRef> {
        if let Self::Test(test) = self { Some(test) } else { None }
    }

    /// A digest of the config that decides how this check runs.
    pub fn config_digest(&self, config: &Config) -> Digest {
        match self {
            Self::Test(test) => {
                Digest::of(&config.runner_for(&test.file).map(|r| (r.kind, &r.command, &r.dir, &r.reports)))
            }
            Self::Run(_) => Digest::default(),
            Self::Gate(name) => Digest::of(&config.gates.get(name).map(|gate| (&gate.run, &gate.dir, gate.findings))),
        }
    }
}
