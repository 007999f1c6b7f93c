//! Puts the journal's events into words.

use super::{Moment, noted, records};
use crate::basics::id::{Digest, TaskId};
use crate::basics::text::{count, list};
use crate::proof::evidence::Evidence;
use crate::pull_request::summary::other_tests;
use crate::stored::journal::{Attestation, Event, ScopeRequest, Trial};
use crate::stored::subject::Subject;
use jiff::Timestamp;
use std::collections::HashSet;

/// Reads a journal's events in order.
#[derive(Default)]
pub(super) struct JournalReader<'a> {
    pub moments: Vec<Moment>,
    /// The ids of the records that were made in this work tree.
    pub records_seen: HashSet<&'a Digest>,
    /// The task that was started last. An event that names no task is about that one.
    focus: Option<&'a TaskId>,
}

impl<'a> JournalReader<'a> {
    pub fn read(&mut self, at: Timestamp, event: &'a Event) {
        match event {
            Event::Recorded(stored) => {
                let is_new = self.records_seen.insert(&stored.id);
                if is_new {
                    self.moments.extend(records::moments_of(stored));
                }
            }
            Event::Started(start) => {
                self.focus = Some(&start.task);
                let kind = if start.resumes { "resumed" } else { "started" };
                self.add_for_focus(at, kind, format!("by {}", start.by));
            }
            Event::Ran { task, trials, .. } => {
                self.moments.extend(trials.iter().map(|trial| trial_moment(at, task, trial)));
            }
            Event::Replayed { task, reds, misses } => {
                let replayed = |message| task_moment(at, Some(task), "replayed", message);
                for red in reds {
                    self.moments.push(replayed(format!("{}: {}", red.test, red.describe())));
                }
                for miss in misses {
                    self.moments.push(Moment { log: miss.log.clone(), ..replayed(format!("{}: no red", miss.test)) });
                }
            }
            Event::Probed { task, probe } => {
                let found = count(probe.untested.len(), "untested change", "untested changes");
                self.moments.push(task_moment(at, Some(task), "probed", found));
            }
            Event::Compared { task, comparison } => {
                self.moments.extend(
                    other_tests(&comparison.account)
                        .into_iter()
                        .map(|line| task_moment(at, Some(task), "compared", line)),
                );
            }
            Event::Requested(ScopeRequest { pattern, by, note, .. }) => {
                self.add_for_focus(at, "requested", format!("{pattern} by {by}: {note}"));
            }
            Event::RequestRejected { task, pattern, note, by } => {
                let message = format!("{pattern} by {by}: {note}");
                self.moments.push(task_moment(at, task.as_ref().or(self.focus), "rejected", message));
            }
            Event::Attested(Attestation { criterion, by, note, .. }) => {
                self.add_for_focus(at, "attested", format!("{criterion} by {by}: {note}"));
            }
            Event::Ruled(ruling) => {
                let (verb, what) = ruling.waiver.describe();
                self.add_for_focus(at, verb, format!("{what} by {}{}", ruling.by, noted(ruling.note.as_deref())));
            }
            Event::Reverted(files) => self.add_for_focus(at, "reverted", list(files.iter().map(|file| &file.path))),
            Event::RevertUndone => self.add_for_focus(at, "restored", "what the last revert overwrote".to_owned()),
            Event::Restored(files) => self.add_for_focus(at, "restored", list(files.iter().map(|(_, path)| path))),
            Event::Published { feature, task, what } => {
                let moment = task_moment(at, task.as_ref(), "published", what.clone());
                self.moments.push(Moment { feature: Some(feature.clone()), ..moment });
            }
            Event::Worked { agent, subject, code } => self.moments.push(agent_moment(at, agent, subject, *code)),
            Event::Checkpoint(_)
            | Event::Littered(_)
            | Event::RulesLocked(_)
            | Event::Initialised(_)
            | Event::TicksFound(_)
            | Event::Settled(_)
            | Event::Locked { .. }
            | Event::Kept { .. }
            | Event::Rebased(_) => {}
        }
    }

    fn add_for_focus(&mut self, at: Timestamp, kind: &'static str, message: String) {
        self.moments.push(task_moment(at, self.focus, kind, message));
    }
}

fn task_moment(at: Timestamp, task: Option<&TaskId>, kind: &'static str, message: String) -> Moment {
    Moment {
        at,
        task: task.map(Subject::from),
        feature: task.and_then(TaskId::feature),
        kind,
        message,
        output_at: None,
        log: None,
    }
}

fn trial_moment(at: Timestamp, task: &TaskId, trial: &Trial) -> Moment {
    let kind = Evidence::from(trial.result.outcome).name();
    let message = format!("{}{}", trial.check, noted(trial.result.message.lines().next()));
    let output_at = Some(trial.check.to_string().len());
    Moment { output_at, log: trial.log.clone(), ..task_moment(at, Some(task), kind, message) }
}

fn agent_moment(at: Timestamp, agent: &str, subject: &Subject, exit_code: Option<i32>) -> Moment {
    let message = match exit_code {
        Some(code) => format!("{agent}, exit code {code}"),
        None => format!("{agent}, ended by a signal"),
    };
    Moment {
        at,
        task: Some(subject.clone()),
        feature: subject.feature(),
        kind: "worked",
        message,
        output_at: None,
        log: None,
    }
}
