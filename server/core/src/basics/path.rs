//! Paths inside a repository, and the places of Ambit's own files.

use serde::{Deserialize, Serialize};
use std::borrow::Borrow;
use std::fmt;

pub const AMBIT_DIR: &str = ".ambit";
pub const CONFIG: &str = ".ambit/config.yml";
pub const TASKS_DIR: &str = ".ambit/tasks";
pub const FEATURES_DIR: &str = ".ambit/features";
pub const KB_DIR: &str = ".ambit/kb";
pub const PROMPTS_DIR: &str = ".ambit/prompts";
pub const GLOSSARY: &str = "CONTEXT.md";
pub const LEDGER_DIR: &str = ".ambit/ledger";

/// Git's paths are bytes. One that is not UTF-8 is held as this private-use code point plus the
/// byte, so that the file can still be found, judged and named in a record.
const RAW_BYTE: u32 = 0x10_FE00;

/// A path from the repository's root, with forward slashes and no `.` or `..`. The root is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    /// Reads a path as a person types it: backslashes, `./` and a leading `/` are all accepted.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        let has_drive = typed.get(1..3).is_some_and(|s| s == ":\\" || s == ":/");
        let outside = || format!("`{typed}` leaves the repository");
        if has_drive || typed.starts_with("~/") {
            return Err(outside());
        }
        let mut parts = Vec::new();
        for part in typed.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => {
                    parts.pop().ok_or_else(outside)?;
                }
                _ => parts.push(part),
            }
        }
        Ok(Self(parts.join("/")))
    }

    /// Takes a path exactly as git or the file system gives it.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.strip_suffix(b"/").unwrap_or(bytes).utf8_chunks() {
            text.push_str(chunk.valid());
            let raw = chunk.invalid().iter();
            text.extend(raw.filter_map(|&byte| char::from_u32(RAW_BYTE + u32::from(byte))));
        }
        Self(text)
    }

    pub fn known(path: &str) -> Self {
        Self(path.to_owned())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        if self.0.is_ascii() {
            return self.0.clone().into_bytes();
        }
        let mut bytes = Vec::with_capacity(self.0.len());
        for c in self.0.chars() {
            match u8::try_from(u32::from(c).wrapping_sub(RAW_BYTE)) {
                Ok(byte) if !byte.is_ascii() => bytes.push(byte),
                _ => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(&self, tail: &str) -> Self {
        if self.is_root() { Self(tail.to_owned()) } else { Self([&self.0, "/", tail].concat()) }
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    pub fn extension(&self) -> Option<&str> {
        self.name().rsplit_once('.').map(|(_, extension)| extension)
    }

    pub fn parent(&self) -> Option<Self> {
        if self.is_root() {
            return None;
        }
        let parent = self.0.rsplit_once('/').map_or("", |(parent, _)| parent);
        Some(Self(parent.to_owned()))
    }

    /// The folders that hold this path, innermost first and the root last.
    pub fn folders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    /// This path itself, and then its [folders](Self::folders).
    pub fn and_folders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The rest of this path below `folder`; empty when it is that folder.
    pub fn below(&self, folder: &str) -> Option<&str> {
        let rest = self.0.strip_prefix(folder)?;
        if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    pub fn is_within(&self, folder: &str) -> bool {
        self.below(folder).is_some()
    }

    pub fn is_in_ambit_dir(&self) -> bool {
        self.is_within(AMBIT_DIR)
    }

    pub fn is_record(&self) -> bool {
        self.is_within(LEDGER_DIR) && self.extension() == Some("json")
    }

    /// Whether this is a record, a config or a document under `.ambit/`, or is meant for one. These are held by
    /// approvals. Any other file there, such as a gate's script, is judged as the rest of the work tree is.
    pub fn is_ambit_file(&self) -> bool {
        if !self.is_in_ambit_dir() {
            return false;
        }
        let name = self.name().to_lowercase();
        let has_ending = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if self.is_record() || has_ending(&[".md", ".markdown", ".md.txt", ".gitkeep"]) {
            return true;
        }
        if ["config.yml", "config.yaml", "config.yml.txt"].contains(&name.as_str()) {
            let folder = self.parent().unwrap_or_default();
            return folder.0 == AMBIT_DIR || folder.parent().is_some_and(|outer| outer.0 == FEATURES_DIR);
        }
        self.is_within(FEATURES_DIR) && has_ending(&[".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"])
    }
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(stored: String) -> Result<Self, String> {
        if !stored.is_empty() && stored.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(format!("`{stored}` is not a path inside the repository"));
        }
        Ok(Self(stored))
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_paths_are_normalised() {
        for typed in ["src/a.rs", "./src/a.rs", "src\\a.rs", "/src//a.rs", "x/../src/a.rs "] {
            assert_eq!(RepoPath::parse(typed).unwrap().as_str(), "src/a.rs");
        }
        for typed in ["../a", "a/../../b", "C:\\a", "~/a"] {
            assert!(RepoPath::parse(typed).unwrap_err().contains("leaves the repository"));
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_survive() {
        let bytes = b"caf\xe9/\xc3\xa9.txt";
        assert_eq!(RepoPath::from_bytes(bytes).to_bytes(), bytes);
    }

    #[test]
    fn a_stored_path_cannot_climb_out() {
        assert!(serde_json::from_str::<RepoPath>("\"../x\"").is_err());
        assert!(serde_json::from_str::<RepoPath>("\"/etc/passwd\"").is_err());
    }
}
