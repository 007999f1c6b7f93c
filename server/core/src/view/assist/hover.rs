//! The story of a criterion's evidence, and a word on whatever else a task names.

use super::{Cursor, mention_at};
use crate::authored::task_file::Mention;
use crate::basics::contract::Proof;
use crate::basics::id::TaskId;
use crate::basics::text::{excerpt, list};
use crate::project::Project;
use crate::proof::evidence::{Evidence, ProofStatus};
use crate::pull_request::Review;
use crate::status::FocusStatus;
use crate::stored::journal::Attestation;
use crate::stored::record::{Receipt, Red};
use crate::view::criterion_status;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// One part of a hover, in plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paragraph {
    pub heading: String,
    pub lines: Vec<String>,
}

/// What to show for the task, the requirement or the criterion at the cursor. Times are given in `zone`.
pub fn hover(
    project: &Project,
    focus: Option<&FocusStatus>,
    cursor: Cursor,
    zone: &TimeZone,
) -> Option<Vec<Paragraph>> {
    let task = TaskId::of_file(cursor.path)?;
    if project.task_file(&task).is_some_and(|file| file.places.title == cursor.line) {
        return summary_of(project, &task);
    }
    let criterion = match mention_at(project, &task, cursor) {
        Some(Mention::Task(written)) => return Some(vec![about_dependency(project, &task, written)?]),
        Some(Mention::Requirement(written)) => return Some(vec![about_requirement(project, &task, written)?]),
        Some(Mention::Proof(criterion, _)) => criterion,
        Some(Mention::Files(_)) | None => criterion_on_line(project, &task, cursor.line)?,
    };
    let status = criterion_status(focus, &task, criterion);
    let receipt = project.receipt(&task);
    let mut paragraphs = vec![];
    for proof in &project.contract(&task)?.criterion(criterion)?.proofs {
        let lines = if let Some(status) = status.and_then(|status| status.proof(proof)) {
            live_story(status, zone)
        } else if let Some(receipt) = receipt {
            recorded_story(receipt, criterion, proof, zone)
        } else {
            vec!["No evidence: the task is not in focus.".to_owned()]
        };
        paragraphs.push(Paragraph { heading: proof.to_string(), lines });
    }
    Some(paragraphs)
}

/// The reviewer's summary of a task that is done, or whose attempt awaits a person.
fn summary_of(project: &Project, task: &TaskId) -> Option<Vec<Paragraph>> {
    let receipt = project.receipt(task).or_else(|| project.pending_attempt(task))?;
    Some(
        Review::of_receipt(receipt)
            .sections()
            .into_iter()
            .map(|(heading, lines)| Paragraph { heading, lines })
            .collect(),
    )
}

fn about_dependency(project: &Project, task: &TaskId, written: &TaskId) -> Option<Paragraph> {
    let dependency = project.dependency(task, written);
    if !project.exists(&dependency) {
        return None;
    }
    Some(Paragraph { heading: project.title(&dependency), lines: vec![project.state(&dependency).to_string()] })
}

fn about_requirement(project: &Project, task: &TaskId, written: &str) -> Option<Paragraph> {
    let (_path, requirement) = project.requirement(task, written)?;
    Some(Paragraph { heading: requirement.id.clone(), lines: vec![excerpt(&requirement.text)] })
}

fn criterion_on_line<'a>(project: &'a Project, task: &TaskId, line: u32) -> Option<&'a String> {
    let criteria = &project.task_file(task)?.places.criteria;
    criteria.iter().find(|(_, own_line)| **own_line == line).map(|(id, _)| id)
}

/// What is known of a proof of the task in focus.
fn live_story(status: &ProofStatus, zone: &TimeZone) -> Vec<String> {
    let mut lines = vec![];
    if let Some(trial) = &status.trial {
        let outcome = trial.result.outcome.describe();
        let seconds = trial.millis as f64 / 1000.0;
        lines.push(format!("{outcome} at {}, in a run of {seconds:.1} s.", local_time(trial.at, zone)));
        lines.extend(trial.result.message.lines().map(str::to_owned));
    } else if let Some(Attestation { at, by, note, .. }) = &status.attestation {
        lines.push(format!("Attested at {} by {by}: {note}", local_time(*at, zone)));
    } else if status.proof == Proof::Manual {
        lines.push("No one has attested it yet.".to_owned());
    } else {
        lines.push("It has not run yet.".to_owned());
    }
    if status.evidence == Evidence::Stale {
        if status.changed_since.is_empty() {
            lines.push("Stale: the code or the config has changed since.".to_owned());
        } else {
            lines.push(format!("Stale: {} changed since.", list(&status.changed_since)));
        }
    }
    if let Some(red) = &status.red {
        lines.push(red_line(red, zone));
    }
    if status.lacks_red() {
        lines.push("No red: it has not been seen to fail without the change.".to_owned());
    }
    lines
}

/// What the receipt of a done task says of one of its proofs.
fn recorded_story(receipt: &Receipt, criterion: &str, proof: &Proof, zone: &TimeZone) -> Vec<String> {
    let mut lines = vec![];
    if let Some(passed) = receipt.greens.iter().find(|passed| passed.criterion == criterion && passed.proof == *proof) {
        let time = local_time(passed.at, zone);
        lines.push(match &passed.attested {
            Some((by, note)) => format!("Attested at {time} by {by}: {note}"),
            None => format!("Passed at {time}, by the receipt."),
        });
    }
    if let Some(red) = receipt.work.reds.iter().find(|red| proof.test() == Some(&red.test)) {
        lines.push(red_line(red, zone));
    }
    lines
}

fn red_line(red: &Red, zone: &TimeZone) -> String {
    format!("{}, at {}.", red.describe().replacen("red", "Red", 1), local_time(red.at, zone))
}

fn local_time(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M:%S").to_string()
}
