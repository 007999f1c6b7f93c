//! Puts a question to agents, side by side, each in a scratch copy, and takes only valid answers.

use super::Session;
use crate::copy::ScratchCopy;
use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Place;
use crate::git::Repo;
use crate::process::Job;
use crate::scratch::Scratch;
use crate::store;
use crate::tree::WorkTree;
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::text::{self, list};
use ambit_core::decide::{self, Decision, RequestContext};
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::project::findings::Observations;
use ambit_core::project::panel::Member;
use ambit_core::review::answer::{self, Review};
use ambit_core::review::round::next_round;
use ambit_core::review::round::round_for_ledger;
use ambit_core::stored::finding::Finding;
use ambit_core::stored::journal::{self, Event};
use ambit_core::stored::round::Round;
use ambit_core::stored::subject::Subject;

const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// What an agent's process is told of itself. No act of a person's can come from it.
pub const AGENT_MARK: (&str, &str) = ("AI_AGENT", "ambit");

/// `question` follows each one's own prompt. `read` validates an answer. Each gets a second try.
pub(super) fn consult<T: Send>(
    session: &Session,
    project: &Project,
    members: &[Member],
    question: &str,
    read: impl Fn(Member, &str) -> std::result::Result<T, String> + Sync,
) -> Result<Vec<std::result::Result<T, Problem>>> {
    (session.progress)(&format!("Asking {}", list(members.iter().map(|(name, _)| name))));
    let mut before = WorkTree::scan(session.repo(), project)?;
    let survey = before.survey(project)?;
    let mut copies = vec![];
    for (_, agent) in members {
        // A preset only reads, and sends what it reads to a model. Any other command may need what is installed.
        let mut copy = match agent.preset {
            Some(_) => before.source_copy(|path| project.may_show_untracked(&survey, path))?,
            None => before.scratch_copy()?,
        };
        copy.reset(&mut before, &session.cancel)?;
        copies.push(copy);
    }
    let (config, cancel) = (project.approved_config().map(|it| it.terms.clone()).unwrap_or_default(), &session.cancel);
    let ask = |member @ (name, agent): Member, copy: &ScratchCopy| -> Result<_> {
        let (scratch, mut complaint, mut runs) = (Scratch::new()?, String::new(), vec![]);
        let [prompt, answer] = ["prompt.md", "answer"].map(|file| scratch.path().join(file));
        let script = format!("{{ {}\n}} <\"$AMBIT_PROMPT\" >\"$AMBIT_ANSWER\"", agent.command());
        let mut job = Job::new(&script, copy.root().to_owned(), config.timeout_seconds(agent.timeout));
        job.env = if agent.has_own_sandbox() { copy.env_for_own_sandbox() } else { copy.env() };
        job.env.extend([
            ("AMBIT_PROMPT", Some(prompt.clone().into())),
            ("AMBIT_ANSWER", Some(answer.clone().into())),
            (AGENT_MARK.0, Some(AGENT_MARK.1.into())),
        ]);
        while runs.len() < 2 {
            let again = if complaint.is_empty() {
                String::new()
            } else {
                format!("\nYour last answer was refused: {complaint}\n")
            };
            std::fs::write(&prompt, project.prompt(agent.role, question) + &again).doing("write", &prompt)?;
            let mut ran = job.run(cancel)?;
            let (ending, said) =
                (ran.result(), text::decode(&disk::read(&answer, MAX_ANSWER_BYTES).unwrap_or_default()));
            ran.output += &said;
            runs.push(ran);
            match if ending.outcome == journal::CheckOutcome::Passed {
                read(member, &said)
            } else {
                Err(ending.message)
            } {
                Ok(valid) => return Ok((Ok(valid), runs)),
                Err(cause) => complaint = cause,
            }
        }
        let problem = Problem::new(
            Code::ReviewFailed,
            format!("The agent {name} gave no valid answer, in two tries: {complaint}"),
        );
        Ok((Err(problem.hint("Fix its command or its prompt, or take it out of the config; then try again.")), runs))
    };
    let answers: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            members.iter().zip(&copies).map(|(member, copy)| scope.spawn(|| ask(*member, copy))).collect();
        threads.into_iter().map(|thread| thread.join().expect("asking does not panic")).collect::<Result<_>>()
    })?;
    let moved = WorkTree::scan(session.repo(), project)?.moved_since(&mut before)?;
    if !moved.is_empty() {
        let message =
            format!("The review does not count, because {} changed in the work tree while it ran.", list(moved.keys()));
        return Err(Problem::new(Code::TreeMoved, message).hint("Look at that change, then try again.").into());
    }
    let keep = |(answer, runs): (std::result::Result<T, Problem>, Vec<_>)| {
        let log = runs.iter().map(|ran| session.keep_output(ran)).collect::<Result<Vec<_>>>()?.pop();
        Ok(answer.map_err(|problem| Problem { log, ..problem }))
    };
    answers.into_iter().map(keep).collect()
}

/// Adds the reviewers' findings to `observed`. Returns the problems of those that gave none.
pub(super) fn hear_reviewers(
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
    let read = |(name, agent): Member, said: &str| {
        answer::parse::<Review>(said)?.findings(name, agent.role == AgentRole::Security, repo)
    };
    let answers =
        consult(session, project, members, &format!("{prompt_context}{}", answer::form_of::<Review>()), read)?;
    let mut problems = vec![];
    for ((name, _), answer) in members.iter().zip(answers) {
        match answer {
            Ok(findings) => {
                observed.reviewers.insert((*name).clone());
                observed.findings.extend(findings);
            }
            Err(problem) => {
                observed.unheard.insert((*name).clone());
                problems.push(problem);
            }
        }
    }
    Ok(problems)
}

/// What the ledger may not have of the round is kept beside the journal.
pub(super) fn record_round(repo: &Repo, project: &Project, context: &RequestContext, round: &Round) -> Result<Event> {
    let earlier: Vec<&Finding> = project.findings(&round.subject).iter().map(|it| it.finding).collect();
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

/// Hears `members`, and records the round. What the others said is kept even if one gave no answer.
pub(super) fn hold_round(
    session: &Session,
    project: &Project,
    subject: &Subject,
    members: &[Member],
    prompt_context: &str,
    mut observed: Observations,
) -> Result<()> {
    let problems = hear_reviewers(session, project, members, prompt_context, &mut observed)?;
    if next_round(project, session.repo(), subject, observed.clone()).is_some() {
        session.transact(|project, context| {
            let round = next_round(project, session.repo(), subject, observed);
            let event = round.map(|round| record_round(session.repo(), project, context, &round)).transpose()?;
            Ok(Decision { events: Vec::from_iter(event), message: String::new() })
        })?;
    }
    Ok(Refusal::unless_empty(problems)?)
}
