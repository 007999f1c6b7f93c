//! One complaint of a linter, whatever the format of its report, and the finding that it becomes.

use super::ReportedFiles;
use crate::problem::Severity;
use crate::stored::finding::Finding;
use serde_json::Value;
use std::fmt;

pub(super) struct ToolMessage {
    pub category: String,
    pub places: Vec<ReportedPlace>,
    pub text: String,
    pub severity: Severity,
    pub is_security: bool,
    pub has_safe_fix: bool,
}

pub(super) struct ReportedPlace {
    /// A path or a URI, as the tool printed it.
    pub file: String,
    pub line: Option<u64>,
    /// The distance from the start of the file, for a tool that gives no line.
    pub offset: Option<u64>,
}

/// Anything but a list passes for an empty one.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Anything but a string passes for an empty one.
pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl ToolMessage {
    /// Of several places, one in a changed file stands for it. With none in the repository, it is still shown.
    pub fn to_finding(&self, gate: &str, files: &impl ReportedFiles) -> Finding {
        let located = self.places.iter().filter_map(|place| {
            let (path, text) = files.locate(&place.file)?;
            Some((place, path, text))
        });
        let Some((place, path, text)) = located.min_by_key(|(_, path, _)| !files.is_changed(path)) else {
            let printed = self.places.first().map(ReportedPlace::to_string);
            return self.classify(Finding::unplaced(gate, &self.category, printed, &self.text)).placed("");
        };
        self.classify(Finding::new(gate, &self.category, path, place.line_in(&text), &self.text)).placed(&text)
    }

    fn classify(&self, finding: Finding) -> Finding {
        Finding {
            severity: self.severity,
            is_security: self.is_security,
            is_mechanical: self.has_safe_fix && !self.is_security,
            changes_behaviour: !self.has_safe_fix,
            ..finding
        }
    }
}

impl ReportedPlace {
    fn line_in(&self, text: &str) -> u32 {
        if let Some(line) = self.line {
            return line as u32;
        }
        let before = text.chars().take(self.offset.unwrap_or(0) as usize);
        before.filter(|character| *character == '\n').count() as u32 + 1
    }
}

impl fmt::Display for ReportedPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}
