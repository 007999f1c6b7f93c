//! Audits a change that is merged already, and drafts tasks for what it finds.

use super::{Outcome, Session};
use crate::error::Result;
use crate::store::Transaction;
use crate::tree::WorkTree;
use crate::use_case::feature::record_step;
use crate::use_case::panel::hear_reviewers;
use crate::use_case::panel::record_round;
use crate::use_case::rerun::rerun;
use crate::use_case::rerun::rerun_on_base;
use crate::use_case::start::adoption_start;
use crate::use_case::trials::turn_to_run;
use ambit_core::agent;
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::contract::Contract;
use ambit_core::basics::text;
use ambit_core::decide::{Closing, Decision};
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::findings::Observations;
use ambit_core::proof::gates::{GateTarget, gates_due};
use ambit_core::review::cause::compare;
use ambit_core::review::merge_audit;
use ambit_core::stored::finding::Finding;
use ambit_core::stored::journal::{Check, CheckResult, Event};
use std::collections::{BTreeMap, BTreeSet};

pub fn audit_merged(session: &Session, since: &str) -> Result<Outcome> {
    let (_turn, project) = (turn_to_run(session)?, session.store.load()?);
    let base = adoption_start(session.repo(), Some(since))?.expect("a name was given");
    let unapproved = || Refusal::request("No config is approved yet.", "Have a person run `ambit approve config`.");
    let config = project.approved_config().ok_or_else(unapproved)?.terms;
    let mut tree = WorkTree::scan_against(session.repo(), &project, None)?;
    let uncommitted = tree.set_base(Some(&base), |_| false)?;
    if !uncommitted.is_empty() {
        let message =
            format!("An audit is of commits, and these have uncommitted changes: {}.", text::list(uncommitted));
        return Err(Refusal::request(message, "Commit or stash them.").into());
    }
    let everything = Contract { files: ["**".to_owned()].into(), ..Contract::default() };
    let survey = tree.survey_under(&project, Some(&everything), Some(config))?;
    if survey.changes.is_empty() {
        return Ok(Outcome::said(format!("No code has changed since {since}.")));
    }
    let mut receipts: Vec<_> = project.ledger.all().filter(|it| it.receipt().is_some()).collect();
    receipts.retain(|it| tree.objects.entry(Some(&base), &it.path()).is_ok_and(|old| old.is_none()));
    receipts.sort_by_key(|it| (it.record.at, &it.id));
    let closed: Vec<_> = receipts.iter().filter_map(|it| it.body().task().cloned()).collect();
    let subject = merge_audit::subject_of(&project, &base, &closed, |it| survey.changes.contains_key(&it.path));

    let checks = BTreeSet::from_iter(gates_due(config, GateTarget::MergedChange, &survey));
    let (now, by_products) = rerun(session, &project, config, &survey, checks.clone())?;
    Transaction::begin(&session.store)?.commit(vec![Event::Littered(by_products)])?;
    let mut observed = Observations { seen: survey.fingerprint.0.clone(), ..Observations::default() };
    (observed.gates, observed.findings) = reported(now, "now")?;
    if !observed.findings.is_empty() {
        let before = rerun_on_base(session, &mut tree, config, &survey, checks)?;
        compare(&mut observed.findings, &reported(before, since)?.1, &survey);
    }
    let receipts: Vec<_> = receipts.iter().filter_map(|it| it.receipt()).collect();
    observed.findings =
        merge_audit::own_findings(&project, session.repo(), (&subject, &receipts), &survey, observed.findings);

    let project = session.store.load()?;
    let terms: String = closed.iter().map(|task| agent::terms(&project, session.repo(), task)).collect();
    let prompt_context = project.review_context(
        &subject,
        &terms,
        &survey.changes.keys().collect::<Vec<_>>(),
        &tree.diff(&project, &survey)?,
    );
    let members = project.agents(None, &[&AgentRole::REVIEWERS[..], &[AgentRole::Auditor]].concat());
    Refusal::unless_empty(hear_reviewers(session, &project, &members, &prompt_context, &mut observed)?)?;
    record_step(session, |project, context| {
        let (round, follow_ups) = merge_audit::audit(project, subject.clone(), &base, (closed, &survey), observed);
        let (message, problems) = merge_audit::describe(project, &round);
        let is_known = project.rounds(&round.subject).iter().any(|(_, known)| **known == round);
        let events = if is_known { vec![] } else { vec![record_round(session.repo(), project, context, &round)?] };
        Ok(Closing { decision: Decision { events, message }, problems, follow_ups })
    })
}

/// The gates' names and their findings. One that gave no report is never read as "none".
fn reported(results: BTreeMap<Check, CheckResult>, when: &str) -> Result<(BTreeSet<String>, Vec<Finding>)> {
    let (mut gates, mut findings) = (BTreeSet::new(), vec![]);
    for (check, result) in results {
        let silent = || {
            Problem::new(Code::GateFailed, format!("The {check} gave no report ({when}): {}", result.message))
                .hint("Fix that, and audit again.")
        };
        findings.extend(result.findings.clone().ok_or_else(silent)?);
        gates.extend(if let Check::Gate(name) = check { Some(name) } else { None });
    }
    Ok((gates, findings))
}
