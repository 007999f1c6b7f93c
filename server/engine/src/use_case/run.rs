//! Starts an agent in its role. What it says advances nothing.

use super::panel::AGENT_MARK;
use super::{Outcome, Session};
use crate::error::{Doing, Error, Result};
use crate::scratch::Scratch;
use crate::store::Store;
use crate::store::Transaction;
use crate::use_case::approve::add_to_task_file;
use crate::use_case::panel::consult;
use crate::use_case::query::brief;
use crate::use_case::review::review_feature;
use crate::use_case::start::start;
use crate::use_case::trials::begin_trials;
use ambit_core::agent;
use ambit_core::authored::agent::AgentRole;
use ambit_core::authored::feature_config::Phase;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::text::did_you_mean;
use ambit_core::decide;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::project::findings::finding_problems;
use ambit_core::project::panel::Member;
use ambit_core::review::answer::{self, Exploration, JudgeVerdict};
use ambit_core::status::next_step::next_step;
use ambit_core::status::next_step::require_focus;
use ambit_core::status::next_step::require_focus_on;
use ambit_core::stored::journal::Event;
use ambit_core::stored::subject::Subject;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// `what` is a phase, `review` or a role. `say` is told each line of a worker's doings.
pub fn run_agent(session: &Session, what: &str, target: Option<&TypedName>, say: &dyn Fn(&str)) -> Result<Outcome> {
    let project = session.store.load()?;
    let role = AgentRole::CHOICES.iter().find(|(name, _)| name.eq_ignore_ascii_case(what)).map(|(_, role)| *role);
    let role = match (what, role) {
        ("explore", _) => AgentRole::Interviewer,
        ("propose", _) => project.require_feature(target)?.next_worker(),
        ("implement", _) => AgentRole::Implementer,
        ("review", _) => AgentRole::Quality,
        ("audit", _) => AgentRole::Auditor,
        (_, Some(role)) if role != AgentRole::Judge => role,
        _ => {
            let names = ["explore", "propose", "implement", "review", "audit"]
                .into_iter()
                .chain(AgentRole::CHOICES.iter().map(|it| it.0));
            let hint = did_you_mean(what, names)
                .unwrap_or("Name explore, propose, implement, review, audit or a role.".into());
            return Err(Refusal::request(format!("`{what}` is nothing that an agent can be started for."), hint).into());
        }
    };
    match role {
        AgentRole::Implementer => implement(session, target, say),
        AgentRole::Explorer => explore(session, &project, target),
        _ if AgentRole::REVIEWERS.contains(&role) => {
            let task = require_focus(&project, target)?.id;
            if project.agents(project.feature_of(task), &AgentRole::REVIEWERS).is_empty() {
                project.holder(project.feature_of(task), role, None)?;
            }
            begin_trials(session, target)?.review(true)?;
            open_findings_outcome(&session.store, &task.into())
        }
        _ => {
            let feature = project.require_feature(target)?;
            let member = project.holder(Some(feature), role, None)?;
            if feature.phase() != role.phase() && !(role == AgentRole::Interviewer && feature.phase() == Phase::Propose)
            {
                let message = format!(
                    "The {} works in {}, and feature {} is in {}.",
                    role.name(),
                    role.phase(),
                    feature.id,
                    feature.phase()
                );
                return Err(Refusal::request(message, next_step(feature)).into());
            } else if !role.is_worker() {
                review_feature(session, feature, role)?;
                return open_findings_outcome(&session.store, &feature.subject_of_review(role));
            }
            let rules = project.rules_for(std::iter::empty()).join("\n");
            let outcome = run_worker(
                &session.store,
                &project,
                member,
                &Subject::Plan(feature.id.clone()),
                &format!("{}\n{rules}", agent::feature_brief(feature, session.repo())),
                say,
            )?;
            let next = next_step(session.store.load()?.require_feature(Some(&feature.id.typed_name()))?);
            Ok(outcome.then(Outcome::said(format!("Next: {next}"))))
        }
    }
}

fn open_findings_outcome(store: &Store, subject: &Subject) -> Result<Outcome> {
    let problems = finding_problems(&store.load()?, std::slice::from_ref(subject), |it| Some(it.line));
    Ok(Outcome {
        message: if problems.is_empty() { "No finding is open.".into() } else { String::new() },
        problems,
        ..Outcome::default()
    })
}

fn implement(session: &Session, target: Option<&TypedName>, say: &dyn Fn(&str)) -> Result<Outcome> {
    let project = session.store.load()?;
    let target = target.filter(|typed| project.named_feature(typed).is_none());
    let task = decide::start(&project, &session.context(&project)?, target)?.task;
    let named = project.task_file(&task).and_then(|file| file.agent.as_deref());
    let started = match project.approved_config() {
        Some(_) => project
            .holder(project.feature_of(&task), AgentRole::Implementer, named)
            .map_err(Error::from)
            .and_then(|_| start(session, Some(&TypedName::from(&task)), None))?,
        None => start(session, Some(&TypedName::from(&task)), None)?,
    };
    say(&started.message);
    Refusal::unless_empty(started.problems)?;
    let (brief, project) = (brief(session, Some(&TypedName::from(&task)))?, session.store.load()?);
    let outcome = run_worker(
        &session.store,
        &project,
        project.holder(project.feature_of(&task), AgentRole::Implementer, named)?,
        &Subject::from(&task),
        &brief,
        say,
    )?;
    Ok(outcome.then(Outcome::said(format!("Task {task} is {}.", session.store.load()?.state(&task)))))
}

/// It shares this terminal, so that Ctrl-C reaches it and an interviewer can ask.
fn run_worker(
    store: &Store,
    project: &Project,
    (name, agent): Member,
    subject: &Subject,
    brief: &str,
    say: &dyn Fn(&str),
) -> Result<Outcome> {
    let repo = store.repo();
    let scratch = Scratch::new()?;
    let prompt = scratch.path().join("prompt.md");
    std::fs::write(&prompt, project.prompt(agent.role, brief)).doing("write", &prompt)?;
    let mut command = Command::new(crate::platform::shell());
    command.args(["-c", &agent.command()]).current_dir(repo.root()).env(AGENT_MARK.0, AGENT_MARK.1);
    command.env("AMBIT_PROMPT", &prompt).env("AMBIT_STATE", repo.common_dir());
    if agent.role != AgentRole::Interviewer {
        command.stdin(std::fs::File::open(&prompt).doing("read", &prompt)?).stdout(Stdio::piped());
    }
    let mut child = command.spawn().doing("start an agent in", repo.root())?;
    for line in child
        .stdout
        .take()
        .into_iter()
        .flat_map(|output| BufReader::new(output).split(b'\n').map_while(std::result::Result::ok))
    {
        agent.narrate(&String::from_utf8_lossy(&line)).inspect(|said| say(said));
    }
    let status = child.wait().doing("wait for an agent in", repo.root())?;
    Transaction::begin(store)?.commit(vec![Event::Worked {
        agent: name.clone(),
        subject: subject.clone(),
        code: status.code(),
    }])?;
    let failure = Problem::new(Code::ReviewFailed, format!("The agent {name} ended with {status}."))
        .hint("Its output is above. What it wrote stays.");
    Ok(Outcome {
        problems: Vec::from_iter((!status.success()).then_some(failure)),
        ..Outcome::said(format!("The agent {name} has exited."))
    })
}

fn explore(session: &Session, project: &Project, target: Option<&TypedName>) -> Result<Outcome> {
    let task = target
        .map_or_else(|| require_focus(project, None).map(|focus| focus.id.clone()), |typed| project.resolve(typed))?;
    let (member, repo) = (project.holder(project.feature_of(&task), AgentRole::Explorer, None)?, session.repo());
    let question = agent::terms(project, repo, &task) + &answer::form_of::<Exploration>();
    let proposal =
        consult(session, project, &[member], &question, |_, said| answer::parse::<Exploration>(said)?.describe(repo))?
            .remove(0)?;
    Ok(Outcome::said(format!("The explorer proposes this for {}, which is unchanged:\n{proposal}", task.file())))
}

/// Puts the open requests that are inside its bounds to the judge, if there is one. The rest await a person.
pub(super) fn judge_requests(session: &Session) -> Result<Outcome> {
    let project = session.store.load()?;
    let focus = require_focus(&project, None)?;
    let Some(member) = project.agents(project.feature_of(focus.id), &[AgentRole::Judge]).pop() else {
        return Ok(Outcome::default());
    };
    let requests = decide::requests_for_judge(focus, member.1, |path| session.repo().file(path).is_dir());
    if requests.is_empty() {
        let is_open = focus.open_requests().next().is_some();
        return Ok(Outcome::said(if is_open { "It is outside what the judge may allow." } else { "" }));
    }
    let asked: Vec<String> = requests.iter().map(|it| it.pattern.clone()).collect();
    let listed: String = requests.iter().map(|it| format!("- {}: {}\n", it.pattern, it.note)).collect();
    let question = format!(
        "{}\n## The request\n\n{listed}{}",
        agent::terms(&project, session.repo(), focus.id),
        answer::form_of::<JudgeVerdict>()
    );
    let read = |_: Member, said: &str| {
        answer::parse::<JudgeVerdict>(said).and_then(|it| Ok((decide::granted(&it, &asked)?, it.reason)))
    };
    let (grants, reason) =
        match consult(session, &project, &[member], &question, read).and_then(|mut it| Ok(it.remove(0)?)) {
            Ok(verdict) => verdict,
            Err(Error::Refused(problems)) => {
                return Ok(Outcome::said(format!(
                    "{}. It is left to a person.",
                    problems[0].message.trim_end_matches('.')
                )));
            }
            Err(other) => return Err(other),
        };
    session.transact_writing(|now, context, writes| {
        let focus = require_focus_on(now, focus.id)?;
        let open = decide::requests_for_judge(focus, member.1, |path| session.repo().file(path).is_dir());
        let still: Vec<String> =
            open.into_iter().map(|it| it.pattern.clone()).filter(|it| asked.contains(it)).collect();
        add_to_task_file(
            session.repo(),
            focus.id,
            &grants.iter().filter(|it| still.contains(it)).cloned().collect::<Vec<_>>(),
            writes,
        )?;
        Ok(decide::apply_verdict(now, context, focus, member, &still, (&grants, &reason)))
    })
}
