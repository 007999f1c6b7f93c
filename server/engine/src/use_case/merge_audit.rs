//! Audits a change that is merged already, and drafts tasks for what it finds.

use super::phase::record_step;
use super::rerun::{rerun, rerun_on_base};
use super::review::context_of_change;
use super::rounds::{hear_reviewers, record_round};
use super::session::note_by_products;
use super::trials::turn_to_run;
use super::{Outcome, Session, typed};
use crate::error::Result;
use crate::tree::{WorkTree, survey};
use ambit_core::agent;
use ambit_core::authored::agent::AgentRole;
use ambit_core::authored::config::Config;
use ambit_core::basics::contract::Contract;
use ambit_core::basics::id::TaskId;
use ambit_core::decide::merged::{self, GateReports};
use ambit_core::decide::{Closing, Decision};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::findings::Observations;
use ambit_core::proof::gates::{GateTarget, gates_due};
use ambit_core::review::cause::compare;
use ambit_core::review::merge_audit;
use ambit_core::stored::journal::Check;
use ambit_core::stored::record::Receipt;
use ambit_core::stored::subject::Subject;
use ambit_core::survey::Survey;
use std::collections::BTreeSet;

pub fn audit_merged(session: &Session, since: &str) -> Result<Outcome> {
    let repo = session.repo();
    let _turn = turn_to_run(session)?;
    let project = session.store.load()?;
    let base = typed::fork_point(repo, since)?;
    let config = merged::require_config(&project)?;
    let mut tree = WorkTree::scan_against_head(repo, &project)?;
    let before_runs = tree.twin(&project)?;
    tree.set_base(Some(&base))?;
    tree.forget_untracked_unless(|_| false)?;
    merged::require_committed(&tree.uncommitted())?;
    let everything = Contract { files: ["**".to_owned()].into(), ..Contract::default() };
    let survey = survey::take_under(&mut tree, &project, Some(&everything), Some(config))?;
    if survey.changes.is_empty() {
        return Ok(Outcome::said(format!("No code has changed since {since}.")));
    }
    let records =
        merged::new_receipts(&project, |path| tree.objects.entry(Some(&base), path).is_ok_and(|old| old.is_none()));
    let receipts: Vec<&Receipt> = records.iter().filter_map(|stored| stored.proven_work()).collect();
    let closed: Vec<TaskId> = receipts.iter().map(|receipt| receipt.work.task.clone()).collect();
    let subject =
        merge_audit::subject_of(&project, &base, &closed, |finding| survey.changes.contains_key(&finding.path));

    let reports = run_gates(session, &project, before_runs, &mut tree, config, &survey, since)?;
    let mut observed = Observations {
        seen: survey.fingerprint.0.clone(),
        gates: reports.gates,
        findings: merge_audit::own_findings(&project, repo, &subject, &receipts, &survey, reports.findings),
        ..Observations::default()
    };
    hear_all_reviewers(session, &mut tree, &subject, &closed, &survey, &mut observed)?;
    record_step(session, |project, context| {
        let (round, follow_ups) = merge_audit::audit(project, subject.clone(), &base, closed, &survey, observed);
        let (message, problems) = merge_audit::describe(project, &round);
        let mut decision = Decision::said(message);
        let is_known = project.rounds(&round.subject).iter().any(|(_, known)| **known == round);
        if !is_known {
            decision.events.push(record_round(repo, project, context, &round)?);
        }
        Ok(Closing { decision, problems, follow_ups })
    })
}

/// If the gates find anything, they run on the base too, to tell what the change caused from what was there.
fn run_gates(
    session: &Session,
    project: &Project,
    before_runs: WorkTree,
    tree: &mut WorkTree,
    config: &Config,
    survey: &Survey,
    base_name: &str,
) -> Result<GateReports> {
    let checks: BTreeSet<Check> = gates_due(config, GateTarget::MergedChange, survey).into_iter().collect();
    let repeated = rerun(session, project, before_runs, config, survey, checks.clone())?;
    note_by_products(&session.store, repeated.by_products)?;
    let mut now = merged::gate_reports(repeated.results, "now")?;
    if !now.findings.is_empty() {
        let before = merged::gate_reports(rerun_on_base(session, tree, config, survey, checks)?, base_name)?;
        compare(&mut now.findings, &before.findings, survey);
    }
    Ok(now)
}

fn hear_all_reviewers(
    session: &Session,
    tree: &mut WorkTree,
    subject: &Subject,
    closed: &[TaskId],
    survey: &Survey,
    observed: &mut Observations,
) -> Result<()> {
    let project = session.store.load()?;
    let terms: String = closed.iter().map(|task| agent::terms(&project, session.repo(), task)).collect();
    let prompt_context = context_of_change(tree, &project, subject, &terms, survey)?;
    let mut roles = AgentRole::REVIEWERS.to_vec();
    roles.push(AgentRole::Auditor);
    let problems = hear_reviewers(session, &project, &project.agents(None, &roles), &prompt_context, observed)?;
    Ok(Refusal::unless_empty(problems)?)
}
