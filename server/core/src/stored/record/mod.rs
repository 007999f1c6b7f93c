//! The ledger's records, in format 1. A field's name or meaning changes only with a new format.

mod work;

pub use work::{Amendment, GateResult, Handoff, PassedProof, Receipt, Red, RedKind, Ruling, Waiver};

use super::actor::Actor;
use super::feature_record::FeatureRecord;
use super::round::{FindingRuling, Round};
use super::subject::Subject;
use crate::authored::config::{Config, ConfigFile, unknown_runner_in};
use crate::authored::task_file::TaskFile;
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, Fingerprint, TaskId, canonical_json};
use crate::basics::path::{LEDGER_DIR, RepoPath};
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub const FORMAT: u32 = 1;

/// A record with its id, which is the digest of all else in it.
#[derive(Clone, Debug)]
pub struct StoredRecord {
    pub id: Digest,
    pub record: Arc<Record>,
    /// The JSON that it was read from, if a later release may have put fields in it that this one does not know.
    json: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    /// For people to read. Clocks order nothing: `supersedes` does.
    pub at: Timestamp,
    pub by: Actor,
    pub supersedes: Vec<Digest>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Body {
    Approval {
        task: TaskId,
        title: String,
        contract: Contract,
        #[serde(default, skip_serializing_if = "Wording::is_empty")]
        wording: Wording,
        amendments: Vec<String>,
    },
    ConfigApproval {
        config: Config,
        amendments: Vec<String>,
    },
    Handoff(Handoff),
    Drop(Handoff),
    Receipt(Box<Receipt>),
    /// One attempt at a task, which is proven, and which a person is to accept or reject.
    #[serde(rename = "draft")]
    Attempt(Box<Receipt>),
    Rejection(Rejection),
    Reopening {
        task: TaskId,
    },
    Reconciliation(Reconciliation),
    Feature(Box<FeatureRecord>),
    Review(Box<Round>),
    #[serde(rename = "judgement")]
    FindingRuling(FindingRuling),
    /// The text of every rule and prompt in force.
    KbApproval {
        files: RuleTexts,
        retired: BTreeSet<RepoPath>,
        amendments: Vec<String>,
    },
    /// A proposed rule that a person does not want.
    Declined {
        rule: String,
        note: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub task: TaskId,
    /// It is counted from 1.
    pub attempt: usize,
    pub fingerprint: Fingerprint,
    pub note: String,
}

/// A person's statement that a receipt still suffices for its requirements as they are now worded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reconciliation {
    pub task: TaskId,
    pub receipt: Digest,
    pub wording: Wording,
    pub note: String,
    /// The tree on which its proofs ran again.
    pub fingerprint: Fingerprint,
    pub passed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Newer(Novelty),
    Damaged(String),
}

/// What shows that a later release wrote a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Novelty {
    Format(u64),
    Runner(String),
}

impl Body {
    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::Approval { task, .. } | Self::Reopening { task } => Some(task),
            Self::Review(round) => round.subject.task(),
            Self::FindingRuling(ruling) => ruling.subject.task(),
            Self::Rejection(Rejection { task, .. }) | Self::Reconciliation(Reconciliation { task, .. }) => Some(task),
            _ => self.work().map(|work| &work.task),
        }
    }

    /// The task that it is about, or whatever else a review was of.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Review(round) => Some(round.subject.clone()),
            Self::FindingRuling(ruling) => Some(ruling.subject.clone()),
            _ => self.task().map(Subject::from),
        }
    }

    pub fn work(&self) -> Option<&Handoff> {
        match self {
            Self::Handoff(work) | Self::Drop(work) => Some(work),
            _ => self.attempt().map(|receipt| &receipt.work),
        }
    }

    /// The proof in an attempt or a receipt.
    pub fn attempt(&self) -> Option<&Receipt> {
        if let Self::Receipt(receipt) | Self::Attempt(receipt) = self { Some(receipt) } else { None }
    }

    pub fn contract(&self) -> Option<&Contract> {
        if let Self::Approval { contract, .. } = self {
            Some(contract)
        } else {
            self.attempt().map(|receipt| &receipt.contract)
        }
    }

    /// Whether it says where work on a task stands.
    pub fn is_standing(&self) -> bool {
        self.work().is_some() || matches!(self, Self::Rejection(_) | Self::Reopening { .. })
    }

    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::ConfigApproval { .. } | Self::KbApproval { .. })
    }

    pub fn is_of_kb(&self) -> bool {
        matches!(self, Self::KbApproval { .. } | Self::Declined { .. })
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Approval { .. } | Self::ConfigApproval { .. } | Self::KbApproval { .. } => "approval",
            Self::Handoff(_) => "handoff",
            Self::Drop(_) => "drop",
            Self::Receipt(_) => "receipt",
            Self::Attempt(_) => "draft",
            Self::Rejection(_) => "rejection",
            Self::Reopening { .. } => "reopening",
            Self::Reconciliation(_) => "reconciliation",
            Self::Feature(_) => "phase",
            Self::Review(_) => "review",
            Self::FindingRuling(_) => "ruling",
            Self::Declined { .. } => "declined",
        }
    }

    /// Whether this is an approval of just what `text` says.
    pub fn approves_text(&self, text: &str) -> bool {
        match self {
            Self::Approval { task, contract, .. } => TaskFile::parse(task, text).valid_contract() == Some(contract),
            Self::ConfigApproval { config, .. } => ConfigFile::parse(text).config.as_ref() == Some(config),
            _ => false,
        }
    }
}

impl Unreadable {
    /// Why JSON in this release's format is not a record that it can read.
    fn of(json: &Value, error: &serde_json::Error) -> Self {
        match unknown_runner_in(json) {
            Some(name) => Self::Newer(Novelty::Runner(name.to_owned())),
            None => Self::Damaged(error.to_string()),
        }
    }
}

impl StoredRecord {
    pub fn new(record: Record) -> Self {
        Self { id: Digest::of(&record), record: Arc::new(record), json: None }
    }

    /// Reads a ledger file. The digest is of the JSON's meaning, since git may convert line ends.
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let mut json: Map<String, Value> =
            serde_json::from_str(text).map_err(|error| Unreadable::Damaged(error.to_string()))?;
        if let Some(format) = json.get("format").and_then(Value::as_u64)
            && format > FORMAT.into()
        {
            return Err(Unreadable::Newer(Novelty::Format(format)));
        }
        let claimed_id = json.remove("id");
        let json = Value::Object(json);
        let record = Record::deserialize(&json).map_err(|error| Unreadable::of(&json, &error))?;
        let json = canonical_json(json);
        let id = Digest::of_bytes(json.as_bytes());
        if claimed_id != Some(Value::String(id.to_string())) {
            return Err(Unreadable::Damaged("its content does not match its id".into()));
        }
        let json = if has_every_field_of(&record, &json) { None } else { Some(json.into()) };
        Ok(Self { id, record: Arc::new(record), json })
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("records have text keys") + "\n"
    }

    pub fn body(&self) -> &Body {
        &self.record.body
    }

    pub fn receipt(&self) -> Option<&Receipt> {
        if let Body::Receipt(receipt) = self.body() { Some(receipt) } else { None }
    }

    pub fn feature(&self) -> Option<&FeatureRecord> {
        if let Body::Feature(record) = self.body() { Some(record) } else { None }
    }

    pub fn path(&self) -> RepoPath {
        let subject = match (self.body().subject(), self.feature()) {
            (Some(subject), _) => subject.to_string(),
            (None, Some(record)) => record.feature.to_string(),
            (None, None) if self.body().is_of_kb() => "kb".to_owned(),
            (None, None) => "config".to_owned(),
        };
        let subject = subject.replace(['/', '\\'], "--");
        // File systems take names of up to 255 bytes.
        let subject = &subject[..subject.floor_char_boundary(200)];
        RepoPath::known(LEDGER_DIR).join(&format!("{subject}.{}.{}.json", self.body().kind(), self.id.short()))
    }
}

impl PartialEq for StoredRecord {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.record == other.record
    }
}

/// A record is written with every field that it was read with, or it would no longer match its id.
impl Serialize for StoredRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = match &self.json {
            Some(json) if Digest::of(&self.record) != self.id => json,
            _ => return WithId { id: self.id.clone(), fields: &self.record }.serialize(serializer),
        };
        let mut fields: Map<String, Value> = serde_json::from_str(json).map_err(serde::ser::Error::custom)?;
        fields.remove("id");
        WithId { id: self.id.clone(), fields: &fields }.serialize(serializer)
    }
}

/// This is how the journal's records are read. Their ids are taken on trust, since a hook reads them before each edit.
impl<'de> Deserialize<'de> for StoredRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let WithId { id, fields } = serde_json::from_str(json.get()).map_err(serde::de::Error::custom)?;
        Ok(Self { id, record: Arc::new(fields), json: Some(json.get().into()) })
    }
}

#[derive(Serialize, Deserialize)]
struct WithId<T> {
    id: Digest,
    #[serde(flatten)]
    fields: T,
}

/// Whether writing `record` gives the bytes of `json` again, in any order. Thousands of records are read at once, and
/// this is far cheaper than keeping their text or sorting their keys.
fn has_every_field_of(record: &Record, json: &str) -> bool {
    let written = serde_json::to_vec(record).expect("records have text keys");
    let mut surplus = [0i32; 256];
    for (ours, theirs) in written.iter().zip(json.as_bytes()) {
        surplus[usize::from(*ours)] += 1;
        surplus[usize::from(*theirs)] -= 1;
    }
    written.len() == json.len() && surplus == [0; 256]
}

/// What each entry of a task's `requirements` said.
pub type Wording = BTreeMap<String, StatedRequirement>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatedRequirement {
    pub hash: Digest,
    pub text: String,
}

/// The text of each rule and prompt, by its file.
pub type RuleTexts = BTreeMap<RepoPath, String>;

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn text_with_id(mut record: Value) -> String {
        record["id"] = json!(Digest::of(&record));
        record.to_string()
    }

    fn reopening() -> Value {
        let by = json!({ "name": "A", "via": "terminal" });
        json!({ "format": 1, "at": "2026-01-01T00:00:00Z", "by": by, "supersedes": [], "kind": "reopening", "task": "t" })
    }

    #[test]
    fn fields_of_a_later_release_survive_the_journal_and_a_restore() {
        let mut record = reopening();
        record["later"] = json!({ "count": 2 });
        record["by"]["team"] = json!("core");
        let text = text_with_id(record);
        let in_journal = serde_json::to_string(&StoredRecord::parse(&text).unwrap()).unwrap();
        let restored = serde_json::from_str::<StoredRecord>(&in_journal).unwrap().to_text();
        assert_eq!(serde_json::from_str::<Value>(&restored).unwrap(), serde_json::from_str::<Value>(&text).unwrap());
        assert!(StoredRecord::parse(&restored).is_ok());
    }

    #[test]
    fn a_field_that_the_id_does_not_cover_damages_the_record() {
        let text = text_with_id(reopening()).replacen('{', r#"{"later":1,"#, 1);
        assert!(matches!(StoredRecord::parse(&text), Err(Unreadable::Damaged(_))));
    }
}
