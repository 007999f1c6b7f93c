//! Each request, decided: the events that it adds to the journal, or all the reasons to refuse it.

pub mod attribution;
pub mod by_products;
pub mod commit;
pub mod draft;
pub mod feature;
pub mod forge;
pub mod init;
pub mod mend;
pub mod merged;
pub mod overwrite;
pub mod publish;
pub mod revert;
pub mod role;
pub mod run_effects;
pub mod settled;
pub mod shipment;
pub mod shipped_files;
pub mod sourced_draft;
pub mod starting_point;
pub mod ticks;
pub mod unsaved;

mod approve;
mod attempt;
mod close;
mod findings;
mod hand_in;
mod judge;
mod kept_texts;
mod offer;
mod pause;
mod phase;
mod plan;
mod reconcile;
mod requests;
mod restore;
mod rulings;
mod seal;
mod start;
mod undo;
mod verify;

pub use approve::{allow, amend, approval_target, approve, take_additions};
pub use attempt::{Rejected, is_final_close, reject_attempt, what_to_reject};
pub use close::{close, close_problems, is_comparison_due, plan_problems, review_problems};
pub use findings::{NewRule, adopt, decline, find_proposal, record_round, rule_on};
pub use hand_in::{accept_attempt, acceptable, problems_for_agent, problems_for_closer};
pub use judge::{apply_verdict, granted, requests_for_judge};
pub use kept_texts::with_kept_texts;
pub use pause::{drop_task, pause};
pub use phase::{Closing, Inquiry, close_phase, inquiry, may_close_phase, may_inquire, reject_feature};
pub use reconcile::{DriftAnswer, describe_drift, drifted, keep_drifted, may_reconcile, reopen_drifted};
pub use requests::{describe_requests, reject_requests, request};
pub use restore::{forget, restore};
pub use rulings::{accept, attest, disown, select_changes};
pub use start::{Beginning, Origin, reopen, start};
pub use undo::{Undo, is_edited_since_revert, select_undo};
pub use verify::{Batch, batches, checks_to_close, checks_to_verify, runnable, unsaved_problem, verify_problems};

use crate::authored::config::Approvals;
use crate::basics::id::{Digest, TaskId};
use crate::basics::text::squeeze;
use crate::problem::{Code, Refusal};
use crate::project::Project;
use crate::stored::actor::Actor;
use crate::stored::journal::Event;
use crate::stored::record::{Body, FORMAT, Receipt, Record, StoredRecord};
use jiff::Timestamp;

/// Who asks, when, and under which policy.
#[derive(Clone, Debug)]
pub struct RequestContext {
    pub by: Actor,
    pub at: Timestamp,
    pub policy: Approvals,
}

#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub events: Vec<Event>,
    /// What to tell the user: a sentence, then any detail on further lines.
    pub message: String,
}

impl Decision {
    /// A decision that records nothing.
    pub fn said(message: impl Into<String>) -> Self {
        Self { events: vec![], message: message.into() }
    }

    /// The proof that it records, as a receipt or as an attempt.
    pub fn receipt(&self) -> Option<&Receipt> {
        self.events.iter().find_map(|event| match event {
            Event::Recorded(stored) => stored.body().attempt(),
            _ => None,
        })
    }
}

impl RequestContext {
    pub fn needs_person(&self, act: &str, command: &str) -> Result<(), Refusal> {
        self.by.may(self.policy, act, command)
    }

    fn seal(&self, supersedes: Vec<Digest>, body: Body) -> StoredRecord {
        StoredRecord::new(Record { format: FORMAT, at: self.at, by: self.by.clone(), supersedes, body })
    }
}

/// Refuses while git is in the middle of a merge, a rebase or the like.
pub fn require_no_operation(operation: Option<&str>, hint: &str) -> Result<(), Refusal> {
    match operation {
        Some(operation) => Err(Refusal::request(format!("A {operation} is under way."), hint)),
        None => Ok(()),
    }
}

/// A note without the space around it. A blank one counts as none.
fn given(note: Option<&str>) -> Option<String> {
    let note = note?.trim();
    if note.is_empty() { None } else { Some(note.to_owned()) }
}

fn reason_to_reject(context: &RequestContext, target: &str, note: Option<&str>) -> Result<String, Refusal> {
    context.needs_person("reject", &format!("reject {target} --note \"WHY\""))?;
    given(note).ok_or_else(|| Refusal::request("A rejection needs a reason.", "Give one with `--note`."))
}

/// A line for each key or text in the config or the task that has no effect, since that may be a slip.
fn unknown_keys(project: &Project, task: Option<&TaskId>) -> String {
    let task_file = task.and_then(|task| project.task_file(task));
    let task_problems = task_file.map(|file| file.problems.as_slice()).unwrap_or_default();
    let mut lines = String::new();
    for problem in task_problems.iter().chain(&project.config_file.problems) {
        if matches!(problem.code, Code::UnknownKey | Code::NotACriterion) {
            lines += &format!("\n{}: {}", problem.place().unwrap_or_default(), squeeze(&problem.to_string()));
        }
    }
    lines
}
