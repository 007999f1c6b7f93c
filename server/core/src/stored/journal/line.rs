//! Reads one line of the journal.

use super::Event;
use crate::authored::config::unknown_runner_in;
use crate::stored::record::FORMAT;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One line of the journal. Its events happen together or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub format: u32,
    pub at: Timestamp,
    pub events: Vec<Event>,
}

#[derive(Debug, PartialEq)]
pub enum UnreadableLine {
    /// A later release wrote it.
    Newer,
    Damaged(String),
}

impl Line {
    pub fn parse(json: &[u8]) -> Result<Self, UnreadableLine> {
        match serde_json::from_slice::<Self>(json) {
            Ok(line) if line.format <= FORMAT => Ok(line),
            Err(error) if !is_from_later_release(json) => Err(UnreadableLine::Damaged(error.to_string())),
            _ => Err(UnreadableLine::Newer),
        }
    }
}

fn is_from_later_release(line: &[u8]) -> bool {
    let json: Value = serde_json::from_slice(line).unwrap_or_default();
    json["format"].as_u64().is_some_and(|format| format > FORMAT.into()) || unknown_runner_in(&json).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(format: u32, events: &str) -> Result<Line, UnreadableLine> {
        Line::parse(format!(r#"{{"format": {format}, "at": "2026-01-01T00:00:00Z", "events": {events}}}"#).as_bytes())
    }

    #[test]
    fn a_line_in_a_later_format_is_newer_whether_or_not_it_parses() {
        assert!(parse(FORMAT, "[]").is_ok());
        assert_eq!(parse(FORMAT + 1, "[]").unwrap_err(), UnreadableLine::Newer);
        assert_eq!(parse(FORMAT + 1, r#"["unheard-of"]"#).unwrap_err(), UnreadableLine::Newer);
    }

    #[test]
    fn any_other_line_that_does_not_parse_is_damaged() {
        for events in [r#"["unheard-of"]"#, "["] {
            assert!(matches!(parse(FORMAT, events), Err(UnreadableLine::Damaged(_))), "{events}");
        }
    }
}
