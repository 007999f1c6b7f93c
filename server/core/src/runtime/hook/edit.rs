//! What a tool is about to do to files, as read from its input.

use super::vocabulary;
use crate::basics::text::unify_line_ends;
use serde_json::Value;
use std::path::PathBuf;

const PATCH_HEADERS: &[&str] = &["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// A relative path starts at the agent's working folder.
    pub file: PathBuf,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Write(String),
    Replace(Vec<Replacement>),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Whether every place that has the old text changes, or only the first.
    pub is_everywhere: bool,
}

impl Edit {
    /// The text that a file would have after the edit, if that can be told.
    pub fn applied_to(&self, text: &str) -> Option<String> {
        match self {
            Self::Write(written) => Some(unify_line_ends(written).into_owned()),
            Self::Replace(replacements) => {
                let mut edited = text.to_owned();
                for replacement in replacements {
                    edited = replacement.applied_to(&edited)?;
                }
                Some(unify_line_ends(&edited).into_owned())
            }
            Self::Unknown => None,
        }
    }
}

impl Replacement {
    fn applied_to(&self, text: &str) -> Option<String> {
        if self.old.is_empty() || !text.contains(&self.old) {
            return None;
        }
        let places = if self.is_everywhere { usize::MAX } else { 1 };
        Some(text.replacen(&self.old, &self.new, places))
    }
}

/// The edits in a tool's input. `expand` turns a file's name into a path.
pub(super) fn read(input: &Value, expand: fn(&str) -> PathBuf) -> Vec<FileEdit> {
    if let Some(batch) = vocabulary::values(input, |names| names.batch).find_map(Value::as_array) {
        return batch.iter().flat_map(|input| read(input, expand)).collect();
    }
    if let Some(file) = vocabulary::text(input, |names| names.file) {
        return vec![FileEdit { file: expand(file), edit: read_edit(input) }];
    }
    let patch = input.as_str().or_else(|| vocabulary::text(input, |names| names.patch)).unwrap_or_default();
    let files = patch.lines().filter_map(file_in_patch_header);
    files.map(|file| FileEdit { file: expand(file), edit: Edit::Unknown }).collect()
}

fn file_in_patch_header(line: &str) -> Option<&str> {
    PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)).map(str::trim)
}

fn read_edit(input: &Value) -> Edit {
    if let Some(content) = vocabulary::text(input, |names| names.content) {
        return Edit::Write(content.to_owned());
    }
    let steps = match vocabulary::values(input, |names| names.replacements).find_map(Value::as_array) {
        Some(steps) => steps.as_slice(),
        None => std::slice::from_ref(input),
    };
    let replacements: Option<Vec<Replacement>> = steps.iter().map(read_replacement).collect();
    replacements.map_or(Edit::Unknown, Edit::Replace)
}

fn read_replacement(step: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: vocabulary::text(step, |names| names.old_text)?.to_owned(),
        new: vocabulary::text(step, |names| names.new_text)?.to_owned(),
        is_everywhere: vocabulary::values(step, |names| names.replaces_all).any(|flag| *flag == true),
    })
}
