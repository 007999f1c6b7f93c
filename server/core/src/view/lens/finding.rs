//! The findings that a person has let go, which raise no problem but can be decided on again.

use super::Lens;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::problem::action::{Action, Command};
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::RuledFinding;

/// `text` is the file as it is shown.
pub fn finding_lenses(project: &Project, path: &RepoPath, text: &str) -> Vec<Lens> {
    let mut lenses = vec![];
    for RuledFinding { finding, status, .. } in let_go(project, path) {
        let line = finding.place_in(text);
        let title = format!("Decide again on {}, which is {status}", RuledFinding::name_of(finding));
        lenses.push(Lens {
            line,
            span: Lines::one(line),
            action: Action::new(Command::Review, title).problem(&finding.id),
        });
    }
    lenses
}

/// The other rulings on each such finding in `lines`, for an editor that can't ask which one is meant.
pub fn other_rulings(project: &Project, path: &RepoPath, text: &str, lines: Lines) -> Vec<Action> {
    let mut findings = let_go(project, path);
    findings.retain(|ruled| lines.contains(ruled.finding.place_in(text)));
    findings.iter().flat_map(RuledFinding::rulings).collect()
}

fn let_go<'a>(project: &'a Project, path: &RepoPath) -> Vec<RuledFinding<'a>> {
    let mut findings: Vec<_> =
        project.subjects_in_hand().iter().flat_map(|subject| project.findings(subject)).collect();
    findings.retain(|ruled| {
        ruled.finding.path == *path && matches!(ruled.status, Disposition::Noted | Disposition::Rejected)
    });
    findings
}
