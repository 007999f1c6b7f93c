//! The reviews of a task's change, a feature's plan and a feature's whole diff; and a person's rulings.

use super::trials::Trials;
use super::{Outcome, Session};
use crate::error::Result;
use crate::store::Store;
use crate::tree::WorkTree;
use crate::use_case::feature::feature_base;
use crate::use_case::kb::write_rule;
use crate::use_case::panel::hold_round;
use ambit_core::agent;
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide;
use ambit_core::problem::disposition::Disposition;
use ambit_core::project::feature::Feature;
use ambit_core::project::findings::{self, Observations};
use ambit_core::proof::evidence::gate_observations;
use ambit_core::review::regions::{describe, ids_of};
use ambit_core::status::next_step::require_focus_on;
use ambit_core::stored::finding::Finding;
use ambit_core::stored::subject::Subject;

impl Trials<'_> {
    /// Records what the gates found. Once all else holds, it asks the reviewers that are due, or if `is_asked_for`, all.
    pub fn review(&mut self, is_asked_for: bool) -> Result<()> {
        let project = self.project.clone();
        let (focus, feature) = (require_focus_on(&project, &self.task)?, project.feature_of(&self.task));
        let subject = Subject::from(focus.id);
        let observed = gate_observations(focus, &self.survey);
        let members = match is_asked_for {
            true => project.agents(feature, &AgentRole::REVIEWERS),
            false if !decide::close_problems(&project, focus, &self.survey).is_empty() => vec![],
            false => project.reviewers_due(feature, &AgentRole::REVIEWERS, &subject, &observed.seen),
        };
        let diff = if members.is_empty() { String::new() } else { self.tree.diff(&project, &self.survey)? };
        let brief = agent::terms(&project, self.session.repo(), focus.id);
        let prompt_context =
            project.review_context(&subject, &brief, &self.survey.changes.keys().collect::<Vec<_>>(), &diff);
        hold_round(self.session, &project, &subject, &members, &prompt_context, observed)
    }
}

/// Has the adversary try the plan, or the auditor read the whole diff, unless it has as they now are.
pub(super) fn review_feature(session: &Session, feature: Feature, role: AgentRole) -> Result<()> {
    let project = feature.project;
    let subject = feature.subject_of_review(role);
    if project.agents(Some(feature), &[role]).is_empty() && project.rounds(&subject).is_empty() {
        return Ok(());
    }
    let files: Vec<RepoPath> =
        feature.chain().into_iter().chain(feature.tasks().into_iter().map(|task| task.file())).collect();
    let numbered = |path: &RepoPath| {
        let lines: String = session
            .repo()
            .text(path)
            .unwrap_or_default()
            .lines()
            .zip(1..)
            .map(|(line, n)| format!("{n}: {line}\n"))
            .collect();
        format!("\n## {path}\n\n{lines}")
    };
    let (plan, mut tree): (String, _) =
        (files.iter().map(numbered).collect(), WorkTree::scan_against(session.repo(), project, None)?);
    let (seen, prompt_context) = if role == AgentRole::Adversary {
        (feature.plan_digest(), project.review_context(&subject, &plan, &[], ""))
    } else {
        tree.set_base(feature_base(session, feature)?.0.as_ref(), |_| true)?;
        let survey = tree.survey_under(project, None, None)?;
        let prompt_context = project.review_context(
            &subject,
            &plan,
            &survey.changes.keys().collect::<Vec<_>>(),
            &tree.diff(project, &survey)?,
        );
        (survey.fingerprint.0, prompt_context)
    };
    let members = project.reviewers_due(Some(feature), &[role], &subject, &seen);
    hold_round(session, project, &subject, &members, &prompt_context, Observations { seen, ..Observations::default() })
}

/// Each finding that can still be ruled on, as JSON and in words, by region of code.
pub fn list_findings(store: &Store) -> Result<(serde_json::Value, String)> {
    let repo = store.repo();
    let project = store.load()?;
    let all = project.all_findings();
    let placed: Vec<_> = all
        .iter()
        .map(|it| Finding {
            line: it.finding.place_in(&repo.text(&it.finding.path).unwrap_or_default()),
            ..it.finding.clone()
        })
        .collect();
    let all: Vec<_> =
        all.iter().zip(&placed).map(|(it, finding)| findings::RuledFinding { finding, ..it.clone() }).collect();
    Ok((serde_json::json!({ "findings": all }), describe(&all)))
}

/// `rule` names a rule to make of a rejection; if it is empty, Ambit names it.
pub fn rule_on(
    session: &Session,
    typed: &[String],
    status: Disposition,
    note: Option<&str>,
    rule: Option<&str>,
) -> Result<Outcome> {
    session.transact_writing(|project, context, writes| {
        let line_of = |it: &Finding| it.place_in(&session.repo().text(&it.path).unwrap_or_default());
        let (decision, file) =
            decide::rule_on(project, context, (&ids_of(project, typed, line_of)?, status), note, rule)?;
        if let Some((path, text)) = file {
            write_rule(session.repo(), &path, &text, writes)?;
        }
        Ok(decision)
    })
}
