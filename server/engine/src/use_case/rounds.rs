//! One round of review: hearing the reviewers, and recording what they and the gates found.

use super::Session;
use super::panel::consult;
use crate::error::Result;
use crate::git::{Place, Repo};
use crate::store;
use ambit_core::decide::{self, Decision, RequestContext};
use ambit_core::problem::{Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::project::findings::Observations;
use ambit_core::project::panel::Member;
use ambit_core::review::answer::{self, Review};
use ambit_core::review::round::{next_round, round_for_ledger};
use ambit_core::stored::finding::Finding;
use ambit_core::stored::journal::Event;
use ambit_core::stored::round::Round;
use ambit_core::stored::subject::Subject;

/// Hears `members`, and records the round. What the others said is kept even if one gave no answer.
pub fn hold_round(
    session: &Session,
    project: &Project,
    subject: &Subject,
    members: &[Member],
    prompt_context: &str,
    mut observed: Observations,
) -> Result<()> {
    let repo = session.repo();
    let problems = hear_reviewers(session, project, members, prompt_context, &mut observed)?;
    if next_round(project, repo, subject, observed.clone()).is_some() {
        session.transact(|project, context| {
            let mut decision = Decision::default();
            if let Some(round) = next_round(project, repo, subject, observed) {
                decision.events.push(record_round(repo, project, context, &round)?);
            }
            Ok(decision)
        })?;
    }
    Ok(Refusal::unless_empty(problems)?)
}

/// Adds the reviewers' findings to `observed`. Returns the problems of those that gave no valid answer.
pub fn hear_reviewers(
    session: &Session,
    project: &Project,
    members: &[Member],
    prompt_context: &str,
    observed: &mut Observations,
) -> Result<Vec<Problem>> {
    if members.is_empty() {
        return Ok(vec![]);
    }
    let repo = session.repo();
    let question = format!("{prompt_context}{}", answer::form_of::<Review>());
    let answers = consult(session, project, members, &question, |Member { name, agent }, said| {
        answer::parse::<Review>(said)?.findings(name, agent.role, repo)
    })?;
    let mut problems = vec![];
    for (&Member { name, .. }, answer) in members.iter().zip(answers) {
        match answer {
            Ok(findings) => {
                observed.reviewers.insert(name.clone());
                observed.findings.extend(findings);
            }
            Err(problem) => {
                observed.unheard.insert(name.clone());
                problems.push(problem);
            }
        }
    }
    Ok(problems)
}

/// What the ledger may not have of the round is kept beside the journal.
pub fn record_round(repo: &Repo, project: &Project, context: &RequestContext, round: &Round) -> Result<Event> {
    let earlier: Vec<&Finding> = project.findings(&round.subject).iter().map(|ruled| ruled.finding).collect();
    let files = round.open.iter().chain(earlier.iter().copied()).map(|finding| &finding.path);
    let in_head = repo.committed(files, &[Place::Head])?;
    let shared = round_for_ledger(round, &earlier, &in_head, &repo.private_files()?);
    let is_whole = shared == *round;
    let stored = decide::record_round(project, context, shared);
    if !is_whole {
        store::keep_words(repo, &stored, round)?;
    }
    Ok(Event::Recorded(stored))
}
