//! Answering drift: a requirement has changed since its task was done.

use super::start::start;
use super::trials::turn_to_run;
use super::{Outcome, Session, audit_facts};
use crate::error::Result;
use ambit_core::basics::text::shell_word;
use ambit_core::decide;
use ambit_core::decide::DriftAnswer;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::stored::record::Receipt;

/// The drift that a person was shown, and is answering.
struct ShownDrift<'a> {
    target: Option<&'a str>,
    receipts: Vec<&'a Receipt>,
    description: String,
}

/// If the answer decides nothing, it shows the old and the new text, and the two ways to answer.
pub fn reconcile(session: &Session, target: Option<&str>, answer: DriftAnswer) -> Result<Outcome> {
    let project = session.store.load()?;
    let receipts = decide::drifted(&project, target)?;
    if receipts.is_empty() {
        return Ok(Outcome::said("No requirement has drifted."));
    }
    let description = decide::describe_drift(&project, &receipts);
    if let Err(Refusal(problems)) = decide::may_reconcile(&session.context(&project)?, &receipts, answer) {
        return Ok(Outcome::said(description).with_problems(problems));
    }
    let shown = ShownDrift { target, receipts, description };
    match answer {
        DriftAnswer::Reopen => reopen_tasks(session, &shown),
        DriftAnswer::Keep(reason) => keep_tasks(session, &project, &shown, reason),
    }
}

/// Reopens the tasks, and starts the first of them if it can.
fn reopen_tasks(session: &Session, shown: &ShownDrift) -> Result<Outcome> {
    let reopened = session
        .transact(|project, context| Ok(decide::reopen_drifted(project, context, &shown.receipts_in(project)?)))?;
    let task = &shown.receipts[0].work.task;
    let next = match start(session, Some(&task.into()), None) {
        Ok(started) if started.problems.is_empty() => started,
        _ => {
            Outcome::said(format!("`ambit start {}` takes it up, once no other task has the focus.", shell_word(task)))
        }
    };
    Ok(reopened.then(next))
}

/// The tasks stay done if their proofs still pass.
fn keep_tasks(session: &Session, project: &Project, shown: &ShownDrift, note: &str) -> Result<Outcome> {
    let facts = {
        let _turn = turn_to_run(session)?;
        audit_facts::of_tasks(session, project, &shown.receipts)?
    };
    session.transact(|project, context| {
        let receipts = shown.receipts_in(project)?;
        Ok(decide::keep_drifted(project, context, &receipts, &facts.survey.fingerprint, &facts.results, note)?)
    })
}

impl ShownDrift<'_> {
    /// The drifted receipts of the project as it is now, provided that its drift is still the one that was shown.
    fn receipts_in<'a>(&self, project: &'a Project) -> Result<Vec<&'a Receipt>> {
        let receipts = decide::drifted(project, self.target)?;
        if decide::describe_drift(project, &receipts) != self.description {
            let problem = Problem::new(Code::TreeMoved, "A requirement changed again meanwhile.");
            return Err(problem.hint("Run it again.").into());
        }
        Ok(receipts)
    }
}
