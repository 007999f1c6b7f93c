//! What the audit of a merged change needs before it starts, and from the gates that it runs.

use crate::authored::config::Config;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::problem::{Code, Problem, Refusal};
use crate::project::Project;
use crate::stored::finding::Finding;
use crate::stored::journal::{Check, CheckResult};
use crate::stored::record::StoredRecord;
use std::collections::{BTreeMap, BTreeSet};

/// The gates that reported, and all that they found.
#[derive(Default)]
pub struct GateReports {
    pub gates: BTreeSet<String>,
    pub findings: Vec<Finding>,
}

/// An audit runs commands, so it takes them only from an approved config.
pub fn require_config(project: &Project) -> Result<&Config, Refusal> {
    match project.approved_config() {
        Some(approved) => Ok(approved.terms),
        None => Err(Refusal::request("No config is approved yet.", "Have a person run `ambit approve config`.")),
    }
}

pub fn require_committed(uncommitted: &[RepoPath]) -> Result<(), Refusal> {
    if uncommitted.is_empty() {
        return Ok(());
    }
    let message = format!("An audit is of commits, and these have uncommitted changes: {}.", list(uncommitted));
    Err(Refusal::request(message, "Commit or stash them."))
}

/// The receipts that came with the change, oldest first. `is_new` says whether the base lacks the record at a path.
pub fn new_receipts(project: &Project, mut is_new: impl FnMut(&RepoPath) -> bool) -> Vec<&StoredRecord> {
    let ledger = &project.ledger;
    let is_unanswered = |stored: &StoredRecord| {
        stored.handed_in().is_some_and(|attempt| ledger.standing(&attempt.work.task).contains(&stored))
    };
    let mut receipts: Vec<&StoredRecord> = ledger.records(|card| card.records.iter().any(&mut is_new)).collect();
    receipts.retain(|stored| stored.receipt().is_some() || is_unanswered(stored));
    receipts.retain(|stored| is_new(&stored.path()));
    receipts.sort_by_key(|stored| (project.ledger.record_of_work(stored).record.at, &stored.id));
    receipts
}

/// A gate that gave no report is never read as having found nothing. `when` names the tree that the gates ran on.
pub fn gate_reports(results: BTreeMap<Check, CheckResult>, when: &str) -> Result<GateReports, Refusal> {
    let mut reports = GateReports::default();
    for (check, result) in results {
        let Some(findings) = result.findings else {
            let message = format!("The {check} gave no report ({when}): {}", result.message);
            return Err(Problem::new(Code::GateFailed, message).hint("Fix that, and audit again.").into());
        };
        reports.findings.extend(findings);
        if let Check::Gate(name) = check {
            reports.gates.insert(name);
        }
    }
    Ok(reports)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_with_no_report_has_not_found_nothing() {
        let reports_of = |result| gate_reports([(Check::Gate("lint".into()), result)].into(), "now");
        let silent = CheckResult::error("it crashed".to_owned());
        let clean = CheckResult { findings: Some(vec![]), ..silent.clone() };
        assert!(reports_of(silent).is_err());
        assert!(reports_of(clean).unwrap().gates.contains("lint"));
    }
}
