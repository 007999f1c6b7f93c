//! Names and digests.

use super::path::{FEATURES_DIR, RepoPath, TASKS_DIR};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A task's file name without `.md`; in a feature, `<feature>/<task>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskId(String);

impl TaskId {
    /// Reads an id as typed. The path of the task's file names it too.
    pub fn new(typed: &str) -> Self {
        let typed = typed.trim();
        if let Ok(path) = RepoPath::parse(typed)
            && let Some(id) = Self::of_file(&path)
        {
            return id;
        }
        Self(typed.strip_suffix(".md").unwrap_or(typed).to_owned())
    }

    pub(crate) fn known(id: String) -> Self {
        Self(id)
    }

    pub fn of_file(path: &RepoPath) -> Option<Self> {
        if path.extension() != Some("md") || path.name().starts_with('.') {
            return None;
        }
        if path.below(TASKS_DIR) == Some(path.name()) {
            return Some(Self(path.stem().to_owned()));
        }
        let (feature, rest) = path.below(FEATURES_DIR)?.split_once('/')?;
        if rest.strip_prefix("tasks/") != Some(path.name()) {
            return None;
        }
        Some(Self(format!("{feature}/{}", path.stem())))
    }

    /// A short id made of a title's first words.
    pub fn from_title(title: &str) -> Option<Self> {
        const LENGTH: usize = 48;
        let lower = title.to_lowercase().replace(['\'', '’'], "");
        let mut id = String::new();
        for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if !id.is_empty() {
                if id.chars().count() + word.chars().count() >= LENGTH {
                    break;
                }
                id.push('-');
            }
            id.extend(word.chars().take(LENGTH));
        }
        if id.is_empty() { None } else { Some(Self(id)) }
    }

    pub fn file(&self) -> RepoPath {
        RepoPath::known(&match self.0.split_once('/') {
            Some((feature, task)) => format!("{FEATURES_DIR}/{feature}/tasks/{task}.md"),
            None => format!("{TASKS_DIR}/{}.md", self.0),
        })
    }

    pub fn feature(&self) -> Option<FeatureId> {
        self.0.split_once('/').map(|(feature, _)| FeatureId(feature.to_owned()))
    }

    /// The id without its feature.
    pub fn name(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The name of a feature's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FeatureId(String);

impl FeatureId {
    pub fn new(name: &str) -> Self {
        Self(name.to_owned())
    }

    /// Names the feature as a command's target. That is the feature's folder, which no task of the same name can be taken for.
    pub fn typed_name(&self) -> TypedName {
        TypedName(self.folder().to_string())
    }
    pub fn from_title(title: &str) -> Option<Self> {
        TaskId::from_title(title).map(|id| Self(id.0))
    }

    /// The feature whose folder is, or holds, this path.
    pub fn of_path(path: &RepoPath) -> Option<Self> {
        path.below(FEATURES_DIR)?.split('/').next().filter(|name| !name.is_empty()).map(|name| Self(name.to_owned()))
    }

    pub fn folder(&self) -> RepoPath {
        RepoPath::known(FEATURES_DIR).join(&self.0)
    }

    pub fn config_file(&self) -> RepoPath {
        self.folder().join("config.yml")
    }

    pub fn task(&self, name: &str) -> TaskId {
        TaskId(format!("{self}/{name}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What a user typed to name a task or a feature. Only a project can say which one it means, if any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedName(String);

impl TypedName {
    pub fn new(typed: &str) -> Self {
        Self(TaskId::new(typed).0)
    }

    /// The task that has exactly this name, whether or not there is one.
    pub fn as_task_id(&self) -> TaskId {
        TaskId(self.0.clone())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&TaskId> for TypedName {
    fn from(task: &TaskId) -> Self {
        Self(task.0.clone())
    }
}

/// A blake3 digest, in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex().to_string())
    }

    /// The digest of a value's canonical JSON.
    pub fn of(value: &impl Serialize) -> Self {
        let json = serde_json::to_value(value).expect("Ambit's values have text keys");
        Self::of_bytes(canonical_json(json).as_bytes())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..12).unwrap_or(&self.0)
    }
}

/// JSON with sorted keys and no white space, so that equal values give equal text.
pub fn canonical_json(mut json: serde_json::Value) -> String {
    json.sort_all_objects();
    serde_json::to_string(&json).expect("JSON can be written")
}

/// The content of a whole work tree, `.ambit/` and by-products aside. Evidence holds for one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(pub Digest);

/// A git object id, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

impl ObjectId {
    pub fn parse(hex: &str) -> Option<Self> {
        let is_id = matches!(hex.len(), 40 | 64) && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
        if is_id { Some(Self(hex.to_owned())) } else { None }
    }

    pub fn short(&self) -> &str {
        &self.0[..12]
    }

    pub fn from_raw(raw: &[u8]) -> Self {
        let mut hex = String::with_capacity(raw.len() * 2);
        for digit in raw.iter().flat_map(|byte| [byte >> 4, byte & 15]) {
            hex.push(b"0123456789abcdef"[usize::from(digit)].into());
        }
        Self(hex)
    }

    pub fn to_raw(&self) -> Vec<u8> {
        let pairs = (0..self.0.len()).step_by(2);
        pairs.filter_map(|at| u8::from_str_radix(&self.0[at..at + 2], 16).ok()).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ObjectId {
    type Error = String;

    fn try_from(hex: String) -> Result<Self, String> {
        Self::parse(&hex).ok_or_else(|| format!("`{hex}` is not a git object id"))
    }
}

macro_rules! display_as_text {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}
display_as_text!(TaskId, FeatureId, TypedName, Digest, ObjectId);
