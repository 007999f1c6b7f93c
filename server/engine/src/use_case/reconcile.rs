//! Answering drift.

use super::{Outcome, Session};
use crate::error::Result;
use crate::use_case::feature::prove_again;
use crate::use_case::start::start;
use crate::use_case::trials::turn_to_run;
use ambit_core::basics::text::shell_word;
use ambit_core::decide;
use ambit_core::problem::{Code, Problem};

/// With neither `reopens` nor a `note`, it shows the old and the new text, and the two answers.
pub fn reconcile(session: &Session, target: Option<&str>, reopens: bool, note: Option<&str>) -> Result<Outcome> {
    let project = session.store.load()?;
    let receipts = decide::drifted(&project, target)?;
    if receipts.is_empty() {
        return Ok(Outcome::said("No requirement has drifted."));
    }
    let shown = decide::describe_drift(&project, &receipts);
    if let Err(refusal) = decide::may_reconcile(&session.context(&project)?, &receipts, reopens, note) {
        return Ok(Outcome { problems: refusal.0, ..Outcome::said(shown) });
    }
    let facts = (!reopens)
        .then(|| turn_to_run(session).and_then(|_turn| prove_again(session, &project, &receipts, None)))
        .transpose()?;
    let outcome = session.transact(|project, context| {
        let receipts = decide::drifted(project, target)?;
        if decide::describe_drift(project, &receipts) != shown {
            return Err(Problem::new(Code::TreeMoved, "A requirement changed again meanwhile.")
                .hint("Run it again.")
                .into());
        }
        Ok(match &facts {
            None => decide::reopen_drifted(project, context, &receipts),
            Some(it) => decide::keep_drifted(
                project,
                context,
                &receipts,
                (&it.survey.fingerprint, &it.results),
                note.unwrap_or_default(),
            )?,
        })
    })?;
    let task = &receipts[0].work.task;
    let started = || start(session, Some(&task.into()), None).ok().filter(|it| it.problems.is_empty());
    let next =
        || Outcome::said(format!("`ambit start {}` takes it up, once no other task has the focus.", shell_word(task)));
    Ok(if reopens { outcome.then(started().unwrap_or_else(next)) } else { outcome })
}
