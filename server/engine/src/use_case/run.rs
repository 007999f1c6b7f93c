//! Starts an agent in its role. What it says advances nothing.

use super::panel::consult_one;
use super::query::brief;
use super::review::{Reviewers, review_feature, review_task};
use super::start::start;
use super::trials::Trials;
use super::worker::run_worker;
use super::{Outcome, Session, typed};
use crate::error::Result;
use crate::store::Store;
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::id::TypedName;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::findings::finding_problems;
use ambit_core::review::answer::{self, Exploration};
use ambit_core::status::next_step::{next_step, require_focus};
use ambit_core::stored::subject::Subject;
use ambit_core::{agent, decide};
use std::{iter, slice};

/// `what` is a phase, `review` or a role. `say` is told each line of a worker's doings.
pub fn run_agent(session: &Session, what: &str, target: Option<&TypedName>, say: &dyn Fn(&str)) -> Result<Outcome> {
    let project = session.store.load()?;
    let role = decide::role::meant_by(&project, what, target)?;
    if role == AgentRole::Implementer {
        implement(session, target, say)
    } else if role == AgentRole::Explorer {
        explore(session, &project, target)
    } else if AgentRole::REVIEWERS.contains(&role) {
        review(session, &project, role, target)
    } else {
        work_on_feature(session, &project, role, target, say)
    }
}

fn implement(session: &Session, target: Option<&TypedName>, say: &dyn Fn(&str)) -> Result<Outcome> {
    let project = session.store.load()?;
    // If a feature is named, the task is the obvious one.
    let target = target.filter(|typed| project.named_feature(typed).is_none());
    let task = decide::start(&project, &session.context(&project)?, target)?.task;
    let named_agent = project.task_file(&task).and_then(|file| file.agent.as_deref());
    // The task does not start if there is no implementer. That can't be told if this start approves the config.
    if project.approved_config().is_some() {
        project.holder(project.feature_of(&task), AgentRole::Implementer, named_agent)?;
    }
    let task_name = TypedName::from(&task);
    let started = start(session, Some(&task_name), None)?;
    say(&started.message);
    Refusal::unless_empty(started.problems)?;

    let brief = brief(session, Some(&task_name))?;
    let project = session.store.load()?;
    let implementer = project.holder(project.feature_of(&task), AgentRole::Implementer, named_agent)?;
    let outcome = run_worker(&session.store, &project, implementer, Subject::from(&task), &brief, say)?;
    let state = session.store.load()?.state(&task);
    Ok(outcome.then(Outcome::said(format!("Task {task} is {state}."))))
}

fn explore(session: &Session, project: &Project, target: Option<&TypedName>) -> Result<Outcome> {
    let repo = session.repo();
    let task = typed::task_or_focus(project, target)?;
    let explorer = project.holder(project.feature_of(&task), AgentRole::Explorer, None)?;
    let question = agent::terms(project, repo, &task) + &answer::form_of::<Exploration>();
    let proposal =
        consult_one(session, project, explorer, &question, |said| answer::parse::<Exploration>(said)?.describe(repo))?;
    Ok(Outcome::said(format!("The explorer proposes this for {}, which is unchanged:\n{proposal}", task.file())))
}

/// Asks all of the task's reviewers, whichever `role` was named.
fn review(session: &Session, project: &Project, role: AgentRole, target: Option<&TypedName>) -> Result<Outcome> {
    let task = require_focus(project, target)?.id;
    let feature = project.feature_of(task);
    if project.agents(feature, &AgentRole::REVIEWERS).is_empty() {
        // This refuses, and says how to add one.
        project.holder(feature, role, None)?;
    }
    review_task(&mut Trials::begin(session, target)?, Reviewers::All)?;
    open_findings(&session.store, &task.into())
}

fn work_on_feature(
    session: &Session,
    project: &Project,
    role: AgentRole,
    target: Option<&TypedName>,
    say: &dyn Fn(&str),
) -> Result<Outcome> {
    let feature = project.require_feature(target)?;
    let member = project.holder(Some(feature), role, None)?;
    decide::role::require_phase(feature, role)?;
    if !role.is_worker() {
        review_feature(session, feature, role)?;
        return open_findings(&session.store, &feature.subject_of_review(role));
    }
    let rules = project.rules_for(iter::empty()).join("\n");
    let brief = format!("{}\n{rules}", agent::feature_brief(feature, session.repo()));
    let outcome = run_worker(&session.store, project, member, Subject::Plan(feature.id.clone()), &brief, say)?;
    let next = next_step(session.store.load()?.require_feature(Some(&feature.id.typed_name()))?);
    Ok(outcome.then(Outcome::said(format!("Next: {next}"))))
}

fn open_findings(store: &Store, subject: &Subject) -> Result<Outcome> {
    let problems = finding_problems(&store.load()?, slice::from_ref(subject), |finding| Some(finding.line));
    if problems.is_empty() {
        return Ok(Outcome::said("No finding is open."));
    }
    Ok(Outcome::default().with_problems(problems))
}
