//! The reviews of a task's change, a feature's plan and a feature's whole change.

use super::Session;
use super::audit_facts::feature_base;
use super::rounds::hold_round;
use super::trials::Trials;
use crate::error::Result;
use crate::git::Repo;
use crate::tree::{WorkTree, survey};
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::unified::unified;
use ambit_core::project::Project;
use ambit_core::project::feature::Feature;
use ambit_core::project::findings::Observations;
use ambit_core::proof::gates::gate_observations;
use ambit_core::status::next_step::require_focus_on;
use ambit_core::stored::subject::Subject;
use ambit_core::survey::Survey;
use ambit_core::{agent, decide};

/// Which of a task's reviewers are asked.
#[derive(Clone, Copy)]
pub enum Reviewers {
    All,
    /// Those that have yet to answer for this change are asked, and only once all else holds.
    Due,
}

/// Records what the gates found, and what the reviewers say.
pub fn review_task(trials: &mut Trials, reviewers: Reviewers) -> Result<()> {
    let Trials { session, task, project, tree, survey, .. } = trials;
    let focus = require_focus_on(project, task)?;
    let feature = project.feature_of(task);
    let subject = Subject::from(focus.id);
    let observed = gate_observations(focus, survey);
    let members = match reviewers {
        Reviewers::All => project.agents(feature, &AgentRole::REVIEWERS),
        Reviewers::Due if !decide::problems_for_agent(project, focus, survey).is_empty() => vec![],
        Reviewers::Due => project.reviewers_due(feature, &AgentRole::REVIEWERS, &subject, &observed.seen),
    };
    let mut prompt_context = String::new();
    if !members.is_empty() {
        let brief = agent::terms(project, session.repo(), focus.id);
        prompt_context = context_of_change(tree, project, &subject, &brief, survey)?;
    }
    hold_round(session, project, &subject, &members, &prompt_context, observed)
}

/// Has the adversary try the plan, or the auditor read the whole change, unless it has seen that as it now is.
pub fn review_feature(session: &Session, feature: Feature, role: AgentRole) -> Result<()> {
    let repo = session.repo();
    let project = feature.project;
    let subject = feature.subject_of_review(role);
    if project.agents(Some(feature), &[role]).is_empty() && project.rounds(&subject).is_empty() {
        return Ok(());
    }
    let plan = numbered_plan(repo, feature);
    let seen;
    let prompt_context;
    if role == AgentRole::Adversary {
        seen = feature.plan_digest();
        prompt_context = project.review_context(&subject, &plan, &[], "");
    } else {
        let mut tree = WorkTree::scan_against_head(repo, project)?;
        tree.set_base(feature_base(repo, feature)?.as_ref())?;
        let survey = survey::take_without_terms(&mut tree, project)?;
        prompt_context = context_of_change(&mut tree, project, &subject, &plan, &survey)?;
        seen = survey.fingerprint.0;
    }
    let members = project.reviewers_due(Some(feature), &[role], &subject, &seen);
    hold_round(session, project, &subject, &members, &prompt_context, Observations { seen, ..Observations::default() })
}

/// All that a reviewer is told of the changes in `survey`.
pub fn context_of_change(
    tree: &mut WorkTree,
    project: &Project,
    subject: &Subject,
    brief: &str,
    survey: &Survey,
) -> Result<String> {
    let changed: Vec<&RepoPath> = survey.changes.keys().collect();
    Ok(project.review_context(subject, brief, &changed, &diff_for_model(tree, project, survey)?))
}

/// Every change as a unified diff. One that is not text, or not for a model's eyes, is only named.
fn diff_for_model(tree: &mut WorkTree, project: &Project, survey: &Survey) -> Result<String> {
    let mut text = String::new();
    for (path, judged) in &survey.changes {
        let is_shown = tree.is_tracked(path)? || project.may_show_untracked(survey, path);
        text += &match tree.texts(path, &judged.change) {
            Some((before, after)) if is_shown => unified(path, &before, &after),
            Some(_) => format!("{path} is not shown: git does not track it, and it may be private.\n"),
            None => format!("{path} {}, and is not shown.\n", judged.describe()),
        };
    }
    Ok(text)
}

/// The feature's documents and tasks, with each line numbered so that a finding can name it.
fn numbered_plan(repo: &Repo, feature: Feature) -> String {
    let task_files = feature.tasks().into_iter().map(|task| task.file());
    let mut plan = String::new();
    for path in feature.chain().into_iter().chain(task_files) {
        plan += &format!("\n## {path}\n\n");
        for (line, number) in repo.text(&path).unwrap_or_default().lines().zip(1..) {
            plan += &format!("{number}: {line}\n");
        }
    }
    plan
}
