//! What gates and reviewers have found, what a person has ruled, and what that still holds up.

use super::Project;
use crate::basics::id::Digest;
use crate::lang::syntax::Source;
use crate::problem::action::{Action, Command};
use crate::problem::disposition::Disposition;
use crate::problem::{Code, Problem, Severity};
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::ledger::live;
use crate::stored::record::{Body, StoredRecord};
use crate::stored::round::{FindingRuling, Round};
use crate::stored::subject::Subject;
use serde::Serialize;
use std::collections::BTreeSet;

/// A finding as it stands.
#[derive(Clone, Debug, Serialize)]
pub struct RuledFinding<'a> {
    pub subject: &'a Subject,
    #[serde(flatten)]
    pub finding: &'a Finding,
    pub status: Disposition,
    pub note: Option<&'a str>,
}

impl Project {
    /// More than one only after a merge.
    pub fn rounds(&self, subject: &Subject) -> Vec<(&StoredRecord, &Round)> {
        let all = self.ledger.about(subject).iter().filter(|stored| matches!(stored.body(), Body::Review(_)));
        live(all.collect())
            .into_iter()
            .filter_map(|it| if let Body::Review(round) = it.body() { Some((it, &**round)) } else { None })
            .collect()
    }

    pub fn finding_rulings(&self, subject: &Subject, finding: &str) -> Vec<(&StoredRecord, &FindingRuling)> {
        let ruling = |it: &'_ StoredRecord| matches!(it.body(), Body::FindingRuling(own) if own.finding == finding);
        let live = live(self.ledger.about(subject).iter().filter(|it| ruling(it)).collect());
        live.into_iter()
            .filter_map(|it| if let Body::FindingRuling(own) = it.body() { Some((it, own)) } else { None })
            .collect()
    }

    pub fn ruled_finding<'a>(&'a self, subject: &'a Subject, finding: &'a Finding) -> RuledFinding<'a> {
        let ruled = self.finding_rulings(subject, &finding.id).into_iter().map(|(_, it)| it).min_by_key(|it| it.status);
        let unruled = if finding.is_coverage_gap() { Disposition::Accepted } else { Disposition::Pending };
        RuledFinding {
            subject,
            finding,
            status: ruled.map_or(unruled, |it| it.status),
            note: ruled.and_then(|it| it.note.as_deref()),
        }
    }

    /// Those that are not fixed, whatever was ruled, less those that a rule has settled since.
    pub fn findings(&self, subject: &Subject) -> Vec<RuledFinding<'_>> {
        let all = self
            .rounds(subject)
            .into_iter()
            .flat_map(|(_, round)| round.open.iter().map(|it| self.ruled_finding(&round.subject, it)));
        let mut seen = BTreeSet::new();
        all.filter(|it| {
            seen.insert(&it.finding.id) && (it.status != Disposition::Pending || !self.is_settled(it.finding))
        })
        .collect()
    }

    /// Pending ones, and accepted ones that are not fixed.
    pub fn open_findings(&self, subject: &Subject) -> Vec<RuledFinding<'_>> {
        self.findings(subject).into_iter().filter(|it| it.status <= Disposition::Accepted).collect()
    }

    /// The focus, and the plan or the audit of a feature that is at that point.
    pub fn subjects_in_hand(&self) -> Vec<Subject> {
        use crate::authored::feature_config::Phase;
        let features = self.features().into_iter().filter_map(|it| match it.phase() {
            Phase::Propose => Some(Subject::Plan(it.id.clone())),
            Phase::Audit | Phase::Ship => Some(Subject::Audit(it.id.clone())),
            _ => None,
        });
        self.focus().map(|focus| Subject::from(focus.id)).into_iter().chain(features).collect()
    }

    /// All that a person can still rule on, in the order of its places.
    pub fn all_findings(&self) -> Vec<RuledFinding<'_>> {
        let in_hand = self.subjects_in_hand();
        let is_open = |subject: &Subject| {
            let is_open_task = subject.task().is_some_and(|task| self.exists(task) && !self.state(task).is_finished());
            in_hand.contains(subject) || subject.is_merge_audit() || is_open_task
        };
        let subjects = self.ledger.subjects().filter(is_open);
        let mut all: Vec<RuledFinding> = subjects.flat_map(|subject| self.findings(&subject)).collect();
        all.retain(|it| it.finding.task.as_ref().is_none_or(|task| !self.state(task).is_finished()));
        all.sort_by_cached_key(|it| (it.subject.to_string(), &it.finding.path, it.finding.line));
        all
    }

    /// No rule settles a security finding. A model's categories are so broad that its errors are settled only by name.
    pub fn is_settled(&self, finding: &Finding) -> bool {
        let usual = if finding.source == FindingSource::Model { Severity::Warning } else { Severity::Error };
        let settles = |rule: &std::sync::Arc<crate::authored::rule::Rule>| {
            let is_graver = finding.severity < rule.up_to.unwrap_or(usual);
            !is_graver
                && rule.settles.iter().any(|it| it.eq_ignore_ascii_case(&finding.category))
                && rule.covers(&finding.path)
        };
        !finding.is_security && self.kb.approved_rules().any(settles)
    }

    /// Whether some rule's pattern catches its line as that is typed.
    pub fn is_flagged_live(&self, finding: &Finding) -> bool {
        let source = finding.code.as_ref().map(|code| Source::new(&finding.path, code.as_str()));
        source.is_some_and(|source| {
            self.kb
                .rules
                .iter()
                .any(|it| it.covers(&finding.path) && it.pattern().is_some_and(|it| it.matches(&source)))
        })
    }

    /// Every finding that was ever raised, once.
    pub fn cases(&self) -> Vec<Case<'_>> {
        let mut records: Vec<&StoredRecord> = self.ledger.all().collect();
        records.sort_by_key(|stored| (stored.record.at, &stored.id));
        let mut cases: Vec<Case> = vec![];
        for round in
            records.into_iter().filter_map(|it| if let Body::Review(round) = it.body() { Some(round) } else { None })
        {
            for finding in &round.open {
                if cases.iter().all(|it| it.finding.id != finding.id) {
                    let RuledFinding { status, note, .. } = self.ruled_finding(&round.subject, finding);
                    cases.push(Case { subject: &round.subject, finding, status, note, fix: None });
                }
            }
            cases
                .iter_mut()
                .for_each(|case| case.fix = round.fixed.get(&case.finding.id).map(Option::as_deref).or(case.fix));
        }
        cases
    }
}

impl RuledFinding<'_> {
    pub fn problem(&self, line: u32) -> Problem {
        let Finding { id, gate, category, message, path, .. } = self.finding;
        let advice = if self.finding.source == FindingSource::Model {
            format!(", {:?} confidence", self.finding.confidence).to_lowercase()
        } else {
            String::new()
        };
        let problem =
            Problem::new(Code::Finding, format!("{message} [{id}, {}: {category}, from {gate}{advice}]", self.status))
                .at(path, line);
        let rule = |title: &str, ruling| Action {
            ruling: Some(ruling),
            ..Action::new(Command::Review, format!("{title} finding {id}")).problem(id)
        };
        let problem = match self.status {
            Disposition::Pending if matches!(self.subject, Subject::Audit(_)) => problem
                .hint(format!("A person runs `ambit review accept {id}`, and the audit drafts a task for it; or `reject` or `note`."))
                .offer(rule("Accept", Disposition::Accepted)),
            _ if matches!(self.subject, Subject::Audit(_)) => problem.hint("Close the audit, which drafts a task for it."),
            Disposition::Pending => problem
                .hint(format!("Fix it, or a person runs `ambit review accept {id}`, `reject` or `note`."))
                .offer(rule("Accept", Disposition::Accepted)),
            _ => problem.hint(format!("Fix it, then close again. {}", self.note.unwrap_or_default()).trim_end()),
        };
        let as_rule = Action {
            title: format!("Reject finding {id}, and make that a rule"),
            makes_rule: true,
            ..rule("Reject", Disposition::Rejected)
        };
        let problem = problem.offer(rule("Reject", Disposition::Rejected)).offer(rule("Note", Disposition::Noted));
        let severity =
            if self.finding.source == FindingSource::Model { Severity::Warning } else { self.finding.severity };
        Problem { severity, ..if self.finding.is_security { problem } else { problem.offer(as_rule) } }
    }
}

/// `line_of` says where a finding is now.
pub fn finding_problems(
    project: &Project,
    subjects: &[Subject],
    line_of: impl Fn(&Finding) -> Option<u32>,
) -> Vec<Problem> {
    let open = subjects.iter().flat_map(|subject| project.open_findings(subject));
    open.filter_map(|it| Some(it.problem(line_of(it.finding)?))).collect()
}

/// What gates and agents say of one state of the subject.
#[derive(Clone, Default)]
pub struct Observations {
    pub seen: Digest,
    /// The gates that gave a report, and the agents that answered.
    pub gates: BTreeSet<String>,
    pub reviewers: BTreeSet<String>,
    /// The agents that were asked, and gave no valid answer.
    pub unheard: BTreeSet<String>,
    pub findings: Vec<Finding>,
}

/// One finding, with what became of it.
pub struct Case<'a> {
    pub subject: &'a Subject,
    pub finding: &'a Finding,
    pub status: Disposition,
    pub note: Option<&'a str>,
    /// Nothing while it is open; then the line that took its place, if that is known.
    pub fix: Option<Option<&'a str>>,
}
