//! What happened to tasks, in words and in order, from the journal and the ledger.

mod events;
mod records;

use crate::basics::id::FeatureId;
use crate::stored::journal::Line;
use crate::stored::ledger::Ledger;
use crate::stored::record::StoredRecord;
use crate::stored::shelf::Card;
use crate::stored::subject::Subject;
use events::JournalReader;
use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moment {
    pub at: Timestamp,
    /// The task that it is about, or whatever else was reviewed.
    pub task: Option<Subject>,
    pub feature: Option<FeatureId>,
    /// One word for what happened, such as "started".
    pub kind: &'static str,
    pub message: String,
    /// Where in the message a run's output begins, if it quotes any.
    #[serde(skip)]
    output_at: Option<usize>,
    /// The file, beside the journal, that has a run's output.
    pub log: Option<String>,
}

impl Moment {
    /// The message for a page that may be shared, since a run's output may hold secrets.
    pub fn without_output(&self) -> &str {
        &self.message[..self.output_at.unwrap_or(self.message.len())]
    }
    pub fn subject(&self) -> String {
        match (&self.task, &self.feature) {
            (Some(subject), _) => subject.to_string(),
            (None, Some(feature)) => feature.to_string(),
            (None, None) => "config".to_owned(),
        }
    }
}

/// The moments, oldest first. Work that was done in another work tree is known from its records alone, and of the tasks
/// on the shelf, only those whose cards are wanted are looked into for that.
pub fn timeline(journal: &[Line], ledger: &Ledger, is_wanted: impl FnMut(&Card) -> bool) -> Vec<Moment> {
    let mut reader = JournalReader::default();
    for line in journal {
        for event in &line.events {
            reader.read(line.at, event);
        }
    }
    let JournalReader { mut moments, records_seen, .. } = reader;
    let mut made_elsewhere: Vec<&StoredRecord> =
        ledger.records(is_wanted).filter(|stored| !records_seen.contains(&stored.id)).collect();
    // The sort by time is stable, so among records of the same instant an approval stays first.
    made_elsewhere.sort_by_key(|stored| (!stored.body().is_approval(), &stored.id));
    for stored in made_elsewhere {
        moments.extend(records::runs_in(stored));
        moments.extend(records::moments_of(stored));
    }
    moments.sort_by_key(|moment| moment.at);
    moments
}

/// The end of a message that may have a note: a colon and the note, or nothing.
fn noted(note: Option<&str>) -> String {
    note.map(|note| format!(": {note}")).unwrap_or_default()
}
