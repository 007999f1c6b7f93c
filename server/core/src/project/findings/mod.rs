//! What gates and reviewers have found, what a person has ruled, and what that still holds up.

mod cases;
mod problems;

pub use cases::Case;
pub use problems::finding_problems;

use super::Project;
use crate::authored::feature_config::Phase;
use crate::authored::rule::Rule;
use crate::basics::id::Digest;
use crate::lang::syntax::Source;
use crate::problem::Severity;
use crate::problem::disposition::Disposition;
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::ledger::live;
use crate::stored::record::{Body, StoredRecord};
use crate::stored::round::{FindingRuling, Round};
use crate::stored::subject::Subject;
use serde::Serialize;
use std::collections::BTreeSet;

/// A finding, with what has been ruled on it so far.
#[derive(Clone, Debug, Serialize)]
pub struct RuledFinding<'a> {
    pub subject: &'a Subject,
    #[serde(flatten)]
    pub finding: &'a Finding,
    pub status: Disposition,
    pub note: Option<&'a str>,
}

/// What gates and agents say of one state of a subject.
#[derive(Clone, Default)]
pub struct Observations {
    /// A digest of what they looked at.
    pub seen: Digest,
    /// The gates that gave a report.
    pub gates: BTreeSet<String>,
    /// The agents that answered.
    pub reviewers: BTreeSet<String>,
    /// The agents that were asked, and gave no valid answer.
    pub unheard: BTreeSet<String>,
    pub findings: Vec<Finding>,
}

impl Project {
    /// The latest round of review of a subject, with its record. Only a merge leaves more than one.
    pub fn rounds(&self, subject: &Subject) -> Vec<(&StoredRecord, &Round)> {
        let reviews = self.ledger.about(subject).iter().filter(|stored| round_in(stored).is_some());
        live(reviews.collect()).into_iter().filter_map(|stored| Some((stored, round_in(stored)?))).collect()
    }

    /// The latest ruling on the finding with this id, with its record. Only a merge leaves more than one.
    pub fn finding_rulings(&self, subject: &Subject, finding: &str) -> Vec<(&StoredRecord, &FindingRuling)> {
        let is_on_finding = |stored: &&StoredRecord| ruling_in(stored).is_some_and(|ruling| ruling.finding == finding);
        let rulings = self.ledger.about(subject).iter().filter(is_on_finding);
        live(rulings.collect()).into_iter().filter_map(|stored| Some((stored, ruling_in(stored)?))).collect()
    }

    /// Where merged branches ruled differently on the finding, the ruling that asks for the most counts.
    pub fn ruled_finding<'a>(&'a self, subject: &'a Subject, finding: &'a Finding) -> RuledFinding<'a> {
        let rulings = self.finding_rulings(subject, &finding.id).into_iter().map(|(_stored, ruling)| ruling);
        if let Some(ruling) = rulings.min_by_key(|ruling| ruling.status) {
            return RuledFinding { subject, finding, status: ruling.status, note: ruling.note.as_deref() };
        }
        let status = if finding.is_coverage_gap() { Disposition::Accepted } else { Disposition::Pending };
        RuledFinding { subject, finding, status, note: None }
    }

    /// The findings that are not fixed, whatever was ruled, less the pending ones that a rule has settled since.
    pub fn findings(&self, subject: &Subject) -> Vec<RuledFinding<'_>> {
        let mut findings = vec![];
        let mut seen = BTreeSet::new();
        for (_stored, round) in self.rounds(subject) {
            for finding in &round.open {
                if !seen.insert(&finding.id) {
                    continue;
                }
                let ruled = self.ruled_finding(&round.subject, finding);
                if ruled.status != Disposition::Pending || !self.is_settled(finding) {
                    findings.push(ruled);
                }
            }
        }
        findings
    }

    /// The findings that hold the subject up: the pending ones, and the accepted ones that are not fixed.
    pub fn open_findings(&self, subject: &Subject) -> Vec<RuledFinding<'_>> {
        let mut findings = self.findings(subject);
        findings.retain(|ruled| matches!(ruled.status, Disposition::Pending | Disposition::Accepted));
        findings
    }

    /// What is under review now: the task in focus, and the plan or the audit of each feature that is at that point.
    pub fn subjects_in_hand(&self) -> Vec<Subject> {
        let mut subjects = vec![];
        if let Some(focus) = self.focus() {
            subjects.push(Subject::from(focus.id));
        }
        for feature in self.features() {
            match feature.phase() {
                Phase::Propose => subjects.push(Subject::Plan(feature.id.clone())),
                Phase::Audit | Phase::Ship => subjects.push(Subject::Audit(feature.id.clone())),
                Phase::Explore | Phase::Implement | Phase::Shipped => {}
            }
        }
        subjects
    }

    /// Every finding that a person can still rule on, ordered by subject, file and line.
    pub fn all_findings(&self) -> Vec<RuledFinding<'_>> {
        let in_hand = self.subjects_in_hand();
        let mut findings = vec![];
        for subject in self.ledger.subjects() {
            let is_open_task = subject.task().is_some_and(|task| self.exists(task) && !self.state(task).is_finished());
            if is_open_task || subject.is_merge_audit() || in_hand.contains(&subject) {
                findings.extend(self.findings(&subject));
            }
        }
        findings.retain(|ruled| ruled.finding.task.as_ref().is_none_or(|task| !self.state(task).is_finished()));
        findings.sort_by_cached_key(|ruled| (ruled.subject.to_string(), &ruled.finding.path, ruled.finding.line));
        findings
    }

    /// Whether an approved rule says that such a finding is not to be raised. No rule settles a security finding.
    pub fn is_settled(&self, finding: &Finding) -> bool {
        !finding.is_security && self.kb.approved_rules().any(|rule| settles(rule, finding))
    }

    /// Whether the pattern of some rule would flag the finding's line while that is being typed.
    pub fn is_flagged_live(&self, finding: &Finding) -> bool {
        let Some(code) = &finding.code else { return false };
        let source = Source::new(&finding.path, code.as_str());
        let mut rules = self.kb.rules.iter().filter(|rule| rule.covers(&finding.path));
        rules.any(|rule| rule.pattern().is_some_and(|pattern| pattern.matches(&source)))
    }
}

fn settles(rule: &Rule, finding: &Finding) -> bool {
    // A model's categories are so broad that a rule settles its errors only if `up_to` says so.
    let usual_limit = if finding.source == FindingSource::Model { Severity::Warning } else { Severity::Error };
    let is_too_grave = finding.severity < rule.up_to.unwrap_or(usual_limit);
    !is_too_grave
        && rule.settles.iter().any(|category| category.eq_ignore_ascii_case(&finding.category))
        && rule.covers(&finding.path)
}

fn round_in(stored: &StoredRecord) -> Option<&Round> {
    match stored.body() {
        Body::Review(round) => Some(round),
        _ => None,
    }
}

fn ruling_in(stored: &StoredRecord) -> Option<&FindingRuling> {
    match stored.body() {
        Body::FindingRuling(ruling) => Some(ruling),
        _ => None,
    }
}
