//! Listing findings, and a person's rulings on them.

use super::kb::write_rule;
use super::{Outcome, Session};
use crate::error::Result;
use crate::git::Repo;
use crate::store::Store;
use ambit_core::basics::files::Files;
use ambit_core::decide;
use ambit_core::problem::disposition::Disposition;
use ambit_core::project::findings::RuledFinding;
use ambit_core::review::regions::{describe, ids_of};
use ambit_core::stored::finding::Finding;

/// Each finding that can still be ruled on, as JSON and in words, by region of code.
pub fn list_findings(store: &Store) -> Result<(serde_json::Value, String)> {
    let project = store.load()?;
    let recorded = project.all_findings();
    let at_current_lines: Vec<Finding> = recorded
        .iter()
        .map(|ruled| Finding { line: current_line(store.repo(), ruled.finding), ..ruled.finding.clone() })
        .collect();
    let findings: Vec<RuledFinding> =
        recorded.into_iter().zip(&at_current_lines).map(|(ruled, finding)| RuledFinding { finding, ..ruled }).collect();
    Ok((serde_json::json!({ "findings": findings }), describe(&findings)))
}

/// `rule` names a rule to make of a rejection; if it is empty, Ambit names it.
pub fn rule_on(
    session: &Session,
    typed: &[String],
    disposition: Disposition,
    note: Option<&str>,
    rule: Option<&str>,
) -> Result<Outcome> {
    session.transact_writing(|project, context, writes| {
        let ids = ids_of(project, typed, |finding| current_line(session.repo(), finding))?;
        let (decision, new_rule) = decide::rule_on(project, context, &ids, disposition, note, rule)?;
        if let Some((path, text)) = new_rule {
            write_rule(session.repo(), &path, &text, writes)?;
        }
        Ok(decision)
    })
}

fn current_line(repo: &Repo, finding: &Finding) -> u32 {
    finding.place_in(&repo.text(&finding.path).unwrap_or_default())
}
