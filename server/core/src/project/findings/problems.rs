//! Shows a finding as a problem, with the rulings that a person can make on it.

use super::RuledFinding;
use crate::basics::text::squeeze;
use crate::problem::action::{Action, Command};
use crate::problem::disposition::Disposition;
use crate::problem::{Code, Problem, Severity};
use crate::project::Project;
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::subject::Subject;

/// A problem for each open finding of the `subjects`, on the line where `line_of` says that it now is.
/// A finding for which `line_of` gives no line is left out.
pub fn finding_problems(
    project: &Project,
    subjects: &[Subject],
    line_of: impl Fn(&Finding) -> Option<u32>,
) -> Vec<Problem> {
    let mut problems = vec![];
    for subject in subjects {
        for ruled in project.open_findings(subject) {
            if let Some(line) = line_of(ruled.finding) {
                problems.push(ruled.problem(line));
            }
        }
    }
    problems
}

impl RuledFinding<'_> {
    pub fn problem(&self, line: u32) -> Problem {
        let finding = self.finding;
        let mut problem = Problem::new(Code::Finding, self.message()).at(&finding.path, line).hint(self.hint());
        problem.severity = if finding.source == FindingSource::Model { Severity::Warning } else { finding.severity };
        Problem { actions: self.rulings(), ..problem }
    }

    /// The rulings that would change where the finding stands. Each says which finding it is for, and what follows.
    pub fn rulings(&self) -> Vec<Action> {
        let name = Self::name_of(self.finding);
        let ruling = |disposition, title: String| Action {
            ruling: Some(disposition),
            ..Action::new(Command::Review, title).problem(&self.finding.id)
        };
        let mut rulings = vec![
            ruling(Disposition::Accepted, format!("Require a fix for {name}: it blocks until then")),
            ruling(Disposition::Rejected, format!("Reject {name}: it is mistaken, and no longer blocks")),
            ruling(Disposition::Noted, format!("Note {name}: it stays on record, and no longer blocks")),
        ];
        rulings.retain(|action| action.ruling != Some(self.status));
        if !self.finding.is_security && self.status != Disposition::Rejected {
            let rejection =
                ruling(Disposition::Rejected, format!("Reject {name}, and make that a rule for all like it"));
            rulings.push(Action { makes_rule: true, ..rejection });
        }
        rulings
    }

    /// The start of what a finding says, which a person knows it by, and its id, since two may say the same.
    pub fn name_of(finding: &Finding) -> String {
        const LENGTH: usize = 48;
        let message = squeeze(&finding.message);
        let start: String = message.chars().take(LENGTH).collect();
        let ellipsis = if start.len() < message.len() { "…" } else { "" };
        format!("finding “{start}{ellipsis}” ({})", finding.id)
    }

    fn message(&self) -> String {
        let Finding { id, gate, category, message, source, confidence, .. } = self.finding;
        let mut origin = format!("from {gate}");
        if *source == FindingSource::Model {
            origin += &format!(", {confidence:?} confidence").to_lowercase();
        }
        format!("{message} [{id}, {}: {category}, {origin}]", self.status)
    }

    fn hint(&self) -> String {
        let id = &self.finding.id;
        match (self.subject, self.status) {
            (Subject::Audit(_), Disposition::Pending) => format!(
                "A person runs `ambit review accept {id}`, and the audit drafts a task for it; or `reject` or `note`."
            ),
            (Subject::Audit(_), _) => "Close the audit, which drafts a task for it.".to_owned(),
            (_, Disposition::Pending) => {
                format!("Fix it, or a person runs `ambit review accept {id}`, `reject` or `note`.")
            }
            _ => format!("Fix it, then close again. {}", self.note.unwrap_or_default()).trim_end().to_owned(),
        }
    }
}
