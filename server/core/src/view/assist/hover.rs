//! The story of a criterion's evidence, and a word on whatever else a task names.

use super::{Cursor, mention};
use crate::authored::task_file::Mention;
use crate::basics::contract::Proof;
use crate::basics::id::TaskId;
use crate::basics::text::{excerpt, list};
use crate::project::Project;
use crate::proof::evidence::{Evidence, ProofStatus};
use crate::status::FocusStatus;
use crate::stored::record::{Receipt, Red};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Paragraphs of plain text, each a heading and its lines.
type Hover = Vec<(String, Vec<String>)>;

pub fn hover(project: &Project, focus: Option<&FocusStatus>, cursor: Cursor, zone: &TimeZone) -> Option<Hover> {
    let task = TaskId::of_file(cursor.path)?;
    let id = match mention(project, &task, cursor) {
        Some(Mention::Task(written)) => {
            let other = project.dependency(&task, written);
            return project
                .exists(&other)
                .then(|| vec![(project.title(&other), vec![project.state(&other).to_string()])]);
        }
        Some(Mention::Requirement(written)) => {
            return project.requirement(&task, written).map(|(_, it)| vec![(it.id.clone(), vec![excerpt(&it.text)])]);
        }
        Some(Mention::Proof(id, _)) => id,
        _ => project.task_file(&task)?.places.criteria.iter().find(|(_, line)| **line == cursor.line)?.0,
    };
    let when = |at: Timestamp| zone.to_datetime(at).strftime("%Y-%m-%d %H:%M:%S").to_string();
    let status = focus.filter(|focus| focus.id == task).and_then(|focus| focus.criteria.iter().find(|it| it.id == *id));
    let story = |proof: &Proof| match (
        status.and_then(|it| it.proofs.iter().find(|it| it.proof == *proof)),
        project.receipt(&task),
    ) {
        (Some(status), _) => live(status, &when),
        (None, Some(receipt)) => recorded(receipt, id, proof, &when),
        (None, None) => vec!["No evidence: the task is not in focus.".into()],
    };
    Some(project.contract(&task)?.criterion(id)?.proofs.iter().map(|proof| (proof.to_string(), story(proof))).collect())
}

fn live(status: &ProofStatus, when: &dyn Fn(Timestamp) -> String) -> Vec<String> {
    let mut lines = vec![];
    match (&status.trial, &status.attestation) {
        (Some(trial), _) => {
            lines.push(format!(
                "{} at {}, in a run of {:.1} s.",
                trial.result.outcome.describe(),
                when(trial.at),
                trial.millis as f64 / 1000.0
            ));
            lines.extend(trial.result.message.lines().map(str::to_owned));
        }
        (None, Some(it)) => lines.push(format!("Attested at {} by {}: {}", when(it.at), it.by, it.note)),
        (None, None) if status.proof == Proof::Manual => lines.push("No one has attested it yet.".into()),
        (None, None) => lines.push("It has not run yet.".into()),
    }
    if status.evidence == Evidence::Stale {
        lines.push(match list(&status.changed_since) {
            none if none.is_empty() => "Stale: the code or the config has changed since.".into(),
            files => format!("Stale: {files} changed since."),
        });
    }
    lines.extend(status.red.iter().map(|red| red_line(red, when)));
    lines.extend(status.lacks_red().then(|| "No red: it has not been seen to fail without the change.".into()));
    lines
}

fn recorded(receipt: &Receipt, id: &str, proof: &Proof, when: &dyn Fn(Timestamp) -> String) -> Vec<String> {
    let green = receipt.greens.iter().find(|green| green.criterion == id && green.proof == *proof).map(|green| {
        match &green.attested {
            Some((by, note)) => format!("Attested at {} by {by}: {note}", when(green.at)),
            None => format!("Passed at {}, by the receipt.", when(green.at)),
        }
    });
    let red = receipt.work.reds.iter().find(|red| proof.test() == Some(&red.test));
    green.into_iter().chain(red.map(|red| red_line(red, when))).collect()
}

fn red_line(red: &Red, when: &dyn Fn(Timestamp) -> String) -> String {
    format!("{}, at {}.", red.describe().replacen("red", "Red", 1), when(red.at))
}
