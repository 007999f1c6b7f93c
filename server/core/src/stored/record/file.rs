//! A record as a file: its name, its id, and how it is read and written with no field lost.

use super::{Body, FORMAT, Receipt, Record};
use crate::authored::config::unknown_runner_in;
use crate::basics::id::{Digest, FeatureId, TaskId, canonical_json};
use crate::basics::path::{LEDGER_DIR, RepoPath};
use crate::stored::feature_record::FeatureRecord;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::sync::Arc;

/// What a file's name has in place of a slash, such as the one between a feature and its task.
const SLASH_IN_NAME: &str = "--";

/// A record with its id, which is the digest of all else in it.
#[derive(Clone, Debug)]
pub struct StoredRecord {
    pub id: Digest,
    pub record: Arc<Record>,
    /// The JSON that it was read from, since a later release may have put fields in it that this one does not know.
    json: Option<Arc<str>>,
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

/// Whether the name of a ledger file says that it is about one of this feature's tasks.
pub fn is_record_of_a_task_in(feature: &FeatureId, path: &RepoPath) -> bool {
    path.is_record() && path.name().strip_prefix(feature.as_str()).is_some_and(|rest| rest.starts_with(SLASH_IN_NAME))
}

/// Whether this may be the path that the record of an attempt gives for itself.
pub fn may_hold_an_attempt(path: &RepoPath) -> bool {
    path.name().contains(".draft.")
}

/// The task that a ledger file's name suggests. Only the file's content says what it is about.
pub fn task_in_name(path: &RepoPath) -> TaskId {
    let subject = path.name().rsplitn(4, '.').last().unwrap_or_default();
    TaskId::known(subject.replacen(SLASH_IN_NAME, "/", 1))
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
        let record = Record::from_json(&json).map_err(|error| Unreadable::of(&json, &error))?;
        let json = canonical_json(json);
        let id = Digest::of_bytes(json.as_bytes());
        if claimed_id != Some(Value::String(id.to_string())) {
            return Err(Unreadable::Damaged("its content does not match its id".into()));
        }
        Ok(Self { id, record: Arc::new(record), json: Some(json.into()) })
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

    /// The attempt in this record, if it passed every check and left only a person's judgement to come.
    pub fn handed_in(&self) -> Option<&Receipt> {
        match self.body() {
            Body::Attempt(attempt) if attempt.to_judge.is_some() => Some(attempt),
            _ => None,
        }
    }

    /// The proof in a receipt, or in an attempt that was handed in.
    pub fn proven_work(&self) -> Option<&Receipt> {
        self.receipt().or_else(|| self.handed_in())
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
        let subject = subject.replace(['/', '\\'], SLASH_IN_NAME);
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
    fn a_file_is_written_as_it_was_read() {
        let own_text = StoredRecord::parse(&text_with_id(reopening())).unwrap().to_text();
        assert_eq!(StoredRecord::parse(&own_text).unwrap().to_text(), own_text);

        let mut later = reopening();
        later["by"]["team"] = Value::Null;
        let later_text = StoredRecord::parse(&text_with_id(later)).unwrap().to_text();
        assert!(later_text.contains("team"));
        assert_eq!(StoredRecord::parse(&later_text).unwrap().to_text(), later_text);
    }

    #[test]
    fn a_files_name_tells_the_feature_of_its_task() {
        let feature = FeatureId::of_path(&RepoPath::known(".ambit/features/f")).unwrap();
        for (task, is_of_feature) in [("f/t", true), ("f2/t", false), ("f", false), ("f-t", false)] {
            let mut record = reopening();
            record["task"] = json!(task);
            let path = StoredRecord::parse(&text_with_id(record)).unwrap().path();
            assert_eq!(is_record_of_a_task_in(&feature, &path), is_of_feature, "{path}");
        }
    }

    #[test]
    fn a_field_that_the_id_does_not_cover_damages_the_record() {
        let text = text_with_id(reopening()).replacen('{', r#"{"later":1,"#, 1);
        assert!(matches!(StoredRecord::parse(&text), Err(Unreadable::Damaged(_))));
    }
}
