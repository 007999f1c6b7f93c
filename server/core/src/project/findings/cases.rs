//! The history of every finding, which is what new rules are learnt from.

use super::{RuledFinding, round_in};
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::stored::finding::Finding;
use crate::stored::ledger::sort_oldest_first;
use crate::stored::record::StoredRecord;
use crate::stored::shelf::Clue;
use crate::stored::subject::Subject;

/// One finding, with what became of it.
pub struct Case<'a> {
    pub subject: &'a Subject,
    pub finding: &'a Finding,
    pub status: Disposition,
    pub note: Option<&'a str>,
    /// This is `None` until the finding is fixed. Then it holds the line that took its place, if that is known.
    pub fix: Option<Fix<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fix<'a> {
    /// The line that took the place of the finding's, if that is known.
    pub replacement: Option<&'a str>,
}

impl Project {
    /// Every finding that was ever raised, once, from the oldest on.
    pub fn cases(&self) -> Vec<Case<'_>> {
        let was_reviewed = Clue::WasReviewed.id();
        let mut records: Vec<&StoredRecord> = self.ledger.records(|card| card.has(was_reviewed)).collect();
        sort_oldest_first(&mut records);
        let mut cases: Vec<Case> = vec![];
        for round in records.into_iter().filter_map(round_in) {
            for finding in &round.open {
                if cases.iter().all(|case| case.finding.id != finding.id) {
                    let RuledFinding { subject, status, note, .. } = self.ruled_finding(&round.subject, finding);
                    cases.push(Case { subject, finding, status, note, fix: None });
                }
            }
            for case in &mut cases {
                if let Some(replacement) = round.fixed.get(&case.finding.id) {
                    case.fix = Some(Fix { replacement: replacement.as_deref() });
                }
            }
        }
        cases
    }
}
