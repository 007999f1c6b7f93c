//! Shows a finding as a problem, with the rulings that a person can make on it.

use super::RuledFinding;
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
        let id = &finding.id;
        let ruling = |disposition, title: String| Action {
            ruling: Some(disposition),
            ..Action::new(Command::Review, title).problem(id)
        };
        let mut problem = Problem::new(Code::Finding, self.message()).at(&finding.path, line).hint(self.hint());
        problem.severity = if finding.source == FindingSource::Model { Severity::Warning } else { finding.severity };
        if self.status == Disposition::Pending {
            problem = problem.offer(ruling(Disposition::Accepted, format!("Accept finding {id}")));
        }
        problem = problem
            .offer(ruling(Disposition::Rejected, format!("Reject finding {id}")))
            .offer(ruling(Disposition::Noted, format!("Note finding {id}")));
        if !finding.is_security {
            let rejection = ruling(Disposition::Rejected, format!("Reject finding {id}, and make that a rule"));
            problem = problem.offer(Action { makes_rule: true, ..rejection });
        }
        problem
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
