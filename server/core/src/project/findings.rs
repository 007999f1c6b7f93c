//! What gates and reviewers have found, what a person has ruled, and what that still holds up.

use super::Project;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::lang::syntax::Source;
use crate::problem::action::{Action, Command};
use crate::problem::disposition::Status;
use crate::problem::{Code, Problem, Severity};
use crate::stored::concern::{Concern, Raiser};
use crate::stored::ledger::live;
use crate::stored::record::{Body, Sealed};
use crate::stored::round::{Judgement, Round, is_subject};
use serde::Serialize;
use std::collections::BTreeSet;

/// A finding as it stands.
#[derive(Clone, Debug, Serialize)]
pub struct Standing<'a> {
    #[serde(rename = "subject")]
    pub task: &'a TaskId,
    #[serde(flatten)]
    pub concern: &'a Concern,
    pub status: Status,
    pub note: Option<&'a str>,
}

/// What the review of its `plan` or its `audit` is filed under.
pub fn review_of(feature: &FeatureId, what: &str) -> TaskId {
    feature.task(&format!("@{what}"))
}

impl Project {
    /// More than one only after a merge.
    pub fn rounds(&self, subject: &TaskId) -> Vec<(&Sealed, &Round)> {
        let all = self.ledger.about(Some(subject)).iter().filter(|sealed| matches!(sealed.body(), Body::Review(_)));
        live(all.collect())
            .into_iter()
            .filter_map(|it| if let Body::Review(round) = it.body() { Some((it, &**round)) } else { None })
            .collect()
    }

    pub fn judgements(&self, subject: &TaskId, finding: &str) -> Vec<(&Sealed, &Judgement)> {
        let judgement = |it: &'_ Sealed| matches!(it.body(), Body::Judgement(own) if own.finding == finding);
        let live = live(self.ledger.about(Some(subject)).iter().filter(|it| judgement(it)).collect());
        live.into_iter()
            .filter_map(|it| if let Body::Judgement(own) = it.body() { Some((it, own)) } else { None })
            .collect()
    }

    pub fn standing_of<'a>(&'a self, task: &'a TaskId, concern: &'a Concern) -> Standing<'a> {
        let ruled = self.judgements(task, &concern.id).into_iter().map(|(_, it)| it).min_by_key(|it| it.status);
        let unruled = if concern.is_coverage_gap() { Status::Accepted } else { Status::Pending };
        Standing {
            task,
            concern,
            status: ruled.map_or(unruled, |it| it.status),
            note: ruled.and_then(|it| it.note.as_deref()),
        }
    }

    /// Those that are not fixed, whatever was ruled, less those that a rule has settled since.
    pub fn findings(&self, subject: &TaskId) -> Vec<Standing<'_>> {
        let all = self
            .rounds(subject)
            .into_iter()
            .flat_map(|(_, round)| round.open.iter().map(|it| self.standing_of(&round.task, it)));
        let mut seen = BTreeSet::new();
        all.filter(|it| seen.insert(&it.concern.id) && (it.status != Status::Pending || !self.is_settled(it.concern)))
            .collect()
    }

    /// Pending ones, and accepted ones that are not fixed.
    pub fn open_findings(&self, subject: &TaskId) -> Vec<Standing<'_>> {
        self.findings(subject).into_iter().filter(|it| it.status <= Status::Accepted).collect()
    }

    /// The focus, and the plan or the audit of a feature that is at that point.
    pub fn subjects_in_hand(&self) -> Vec<TaskId> {
        use crate::authored::dials::Phase;
        let features = self.features().into_iter().filter_map(|it| match it.phase() {
            Phase::Propose => Some(review_of(it.id, "plan")),
            Phase::Audit | Phase::Ship => Some(review_of(it.id, "audit")),
            _ => None,
        });
        self.focus().map(|focus| focus.id.clone()).into_iter().chain(features).collect()
    }

    /// All that a person can still rule on, in the order of its places.
    pub fn all_findings(&self) -> Vec<Standing<'_>> {
        let in_hand = self.subjects_in_hand();
        let is_open =
            |it: &&TaskId| in_hand.contains(it) || is_subject(it) || (self.exists(it) && !self.state(it).is_finished());
        let mut all: Vec<Standing> = self.ledger.tasks().filter(is_open).flat_map(|it| self.findings(it)).collect();
        all.retain(|it| it.concern.task.as_ref().is_none_or(|task| !self.state(task).is_finished()));
        all.sort_by_key(|it| (it.task, &it.concern.path, it.concern.line));
        all
    }

    /// No rule settles a security finding. A model's categories are so broad that its errors are settled only by name.
    pub fn is_settled(&self, concern: &Concern) -> bool {
        let usual = if concern.source == Raiser::Model { Severity::Warning } else { Severity::Error };
        let settles = |rule: &std::sync::Arc<crate::authored::rule::Rule>| {
            let is_graver = concern.severity < rule.up_to.unwrap_or(usual);
            !is_graver
                && rule.settles.iter().any(|it| it.eq_ignore_ascii_case(&concern.category))
                && rule.covers(&concern.path)
        };
        !concern.is_security && self.kb.approved_rules().any(settles)
    }

    /// Whether some rule's pattern catches its line as that is typed.
    pub fn is_flagged_live(&self, concern: &Concern) -> bool {
        let source = concern.code.as_ref().map(|code| Source::new(&concern.path, code.as_str()));
        source.is_some_and(|source| {
            self.kb
                .rules
                .iter()
                .any(|it| it.covers(&concern.path) && it.pattern().is_some_and(|it| it.matches(&source)))
        })
    }

    /// Every finding that was ever raised, once.
    pub fn cases(&self) -> Vec<Case<'_>> {
        let mut records: Vec<&Sealed> = self.ledger.all().collect();
        records.sort_by_key(|sealed| (sealed.record.at, &sealed.id));
        let mut cases: Vec<Case> = vec![];
        for round in
            records.into_iter().filter_map(|it| if let Body::Review(round) = it.body() { Some(round) } else { None })
        {
            for concern in &round.open {
                if cases.iter().all(|it| it.concern.id != concern.id) {
                    let Standing { status, note, .. } = self.standing_of(&round.task, concern);
                    cases.push(Case { subject: &round.task, concern, status, note, fix: None });
                }
            }
            cases
                .iter_mut()
                .for_each(|case| case.fix = round.fixed.get(&case.concern.id).map(Option::as_deref).or(case.fix));
        }
        cases
    }
}

impl Standing<'_> {
    pub fn problem(&self, line: u32) -> Problem {
        let Concern { id, gate, category, message, path, .. } = self.concern;
        let advice = if self.concern.source == Raiser::Model {
            format!(", {:?} confidence", self.concern.confidence).to_lowercase()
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
            Status::Pending if self.task.name() == "@audit" => problem
                .hint(format!("A person runs `ambit review accept {id}`, and the audit drafts a task for it; or `reject` or `note`."))
                .offer(rule("Accept", Status::Accepted)),
            _ if self.task.name() == "@audit" => problem.hint("Close the audit, which drafts a task for it."),
            Status::Pending => problem
                .hint(format!("Fix it, or a person runs `ambit review accept {id}`, `reject` or `note`."))
                .offer(rule("Accept", Status::Accepted)),
            _ => problem.hint(format!("Fix it, then close again. {}", self.note.unwrap_or_default()).trim_end()),
        };
        let as_rule = Action {
            title: format!("Reject finding {id}, and make that a rule"),
            makes_rule: true,
            ..rule("Reject", Status::Rejected)
        };
        let problem = problem.offer(rule("Reject", Status::Rejected)).offer(rule("Note", Status::Noted));
        let severity = if self.concern.source == Raiser::Model { Severity::Warning } else { self.concern.severity };
        Problem { severity, ..if self.concern.is_security { problem } else { problem.offer(as_rule) } }
    }
}

/// `line_of` says where a finding is now.
pub fn finding_problems(
    project: &Project,
    subjects: &[TaskId],
    line_of: impl Fn(&Concern) -> Option<u32>,
) -> Vec<Problem> {
    let open = subjects.iter().flat_map(|subject| project.open_findings(subject));
    open.filter_map(|it| Some(it.problem(line_of(it.concern)?))).collect()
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
    pub concerns: Vec<Concern>,
}

/// One finding, with what became of it.
pub struct Case<'a> {
    pub subject: &'a TaskId,
    pub concern: &'a Concern,
    pub status: Status,
    pub note: Option<&'a str>,
    /// Nothing while it is open; then the line that took its place, if that is known.
    pub fix: Option<Option<&'a str>>,
}
