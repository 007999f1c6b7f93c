//! Asking for a wider scope, and putting that to the judge if there is one.

use super::approve::add_to_task_file;
use super::panel::consult_one;
use super::{Outcome, Session, typed};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::tree::{WorkTree, survey};
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::panel::Member;
use ambit_core::project::{Focus, Project};
use ambit_core::review::answer::{self, JudgeVerdict};
use ambit_core::status::next_step::{require_focus, require_focus_on};
use ambit_core::survey::Survey;
use ambit_core::{agent, decide};

/// What the judge said to the patterns that it was `asked` about.
struct Grant {
    asked: Vec<String>,
    granted: Vec<String>,
    reason: String,
}

pub fn request(session: &Session, paths: &[String], note: &str) -> Result<Outcome> {
    let patterns = typed::patterns(session, paths)?;
    let asked = session.transact_writing(|project, context, writes| {
        let focus = require_focus(project, None)?;
        let mut survey = Survey::default();
        if focus.is_reviewed_afterwards() {
            survey = survey::take(&mut WorkTree::scan(session.repo(), project)?, project)?;
        }
        let (decision, granted) =
            decide::request(project, context, &patterns, note, &Vec::from_iter(survey.changes.keys()))?;
        if !granted.is_empty() {
            add_to_task_file(session.repo(), focus.id, &granted, writes)?;
        }
        Ok(decision)
    })?;
    let judged = judge_requests(session)?;
    let project = session.store.load()?;
    let waiting = decide::describe_requests(require_focus(&project, None)?);
    if judged.message.is_empty() {
        return Ok(asked);
    }
    Ok(judged.then(Outcome::said(waiting)))
}

/// Puts the open requests that are inside its bounds to the judge, if there is one. The rest await a person.
fn judge_requests(session: &Session) -> Result<Outcome> {
    let project = session.store.load()?;
    let focus = require_focus(&project, None)?;
    let Some(judge) = project.agents(project.feature_of(focus.id), &[AgentRole::Judge]).pop() else {
        return Ok(Outcome::default());
    };
    match hear_judge(session, &project, focus, judge) {
        Ok(Some(grant)) => apply_grant(session, focus, judge, grant),
        Ok(None) if focus.open_requests().next().is_none() => Ok(Outcome::default()),
        Ok(None) => Ok(Outcome::said("It is outside what the judge may allow.")),
        Err(Error::Refused(problems)) => {
            Ok(Outcome::said(format!("{}. It is left to a person.", problems[0].message.trim_end_matches('.'))))
        }
        Err(failure) => Err(failure),
    }
}

/// The judge is not asked if no request is inside its bounds.
fn hear_judge(session: &Session, project: &Project, focus: Focus, judge: Member) -> Result<Option<Grant>> {
    let agent = judge.agent;
    let requests = decide::requests_for_judge(focus, agent, |path| is_folder(session.repo(), path));
    if requests.is_empty() {
        return Ok(None);
    }
    let asked: Vec<String> = requests.iter().map(|request| request.pattern.clone()).collect();
    let listed: String = requests.iter().map(|request| format!("- {}: {}\n", request.pattern, request.note)).collect();
    let terms = agent::terms(project, session.repo(), focus.id);
    let question = format!("{terms}\n## The request\n\n{listed}{}", answer::form_of::<JudgeVerdict>());
    let grant = consult_one(session, project, judge, &question, |said| {
        let verdict = answer::parse::<JudgeVerdict>(said)?;
        Ok(Grant { granted: decide::granted(&verdict, &asked)?, asked: asked.clone(), reason: verdict.reason })
    })?;
    Ok(Some(grant))
}

/// A person may have answered some of the requests meanwhile, so the grant counts only for those that are still open.
fn apply_grant(session: &Session, focus: Focus, judge: Member, grant: Grant) -> Result<Outcome> {
    let agent = judge.agent;
    session.transact_writing(|project, context, writes| {
        let focus = require_focus_on(project, focus.id)?;
        let open = decide::requests_for_judge(focus, agent, |path| is_folder(session.repo(), path));
        let mut still_open: Vec<String> = open.iter().map(|request| request.pattern.clone()).collect();
        still_open.retain(|pattern| grant.asked.contains(pattern));
        let allowed: Vec<String> = grant.granted.iter().filter(|path| still_open.contains(path)).cloned().collect();
        add_to_task_file(session.repo(), focus.id, &allowed, writes)?;
        Ok(decide::apply_verdict(project, context, focus, judge, &still_open, &grant.granted, &grant.reason))
    })
}

fn is_folder(repo: &Repo, path: &RepoPath) -> bool {
    repo.file(path).is_dir()
}
