//! Answering drift.

use super::{Outcome, Session};
use crate::error::Result;
use ambit_core::basics::text::shell_word;
use ambit_core::decide;
use ambit_core::problem::{Code, Problem};

impl Session<'_> {
    /// With neither `reopens` nor a `note`, it shows the old and the new text, and the two answers.
    pub fn reconcile(&self, target: Option<&str>, reopens: bool, note: Option<&str>) -> Result<Outcome> {
        let project = self.project()?;
        let receipts = decide::drifted(&project, target)?;
        if receipts.is_empty() {
            return Ok(Outcome::said("No requirement has drifted."));
        }
        let shown = decide::describe_drift(&project, &receipts);
        if let Err(refusal) = decide::may_reconcile(&self.occasion(&project)?, &receipts, reopens, note) {
            return Ok(Outcome { problems: refusal.0, ..Outcome::said(shown) });
        }
        let facts = (!reopens)
            .then(|| self.turn_to_run().and_then(|_turn| self.prove_again(&project, &receipts, None)))
            .transpose()?;
        let outcome = self.transact(|project, occasion| {
            let receipts = decide::drifted(project, target)?;
            if decide::describe_drift(project, &receipts) != shown {
                return Err(Problem::new(Code::TreeMoved, "A requirement changed again meanwhile.")
                    .hint("Run it again.")
                    .into());
            }
            Ok(match &facts {
                None => decide::reopen_drifted(project, occasion, &receipts),
                Some(it) => decide::keep_drifted(
                    project,
                    occasion,
                    &receipts,
                    (&it.survey.fingerprint, &it.findings),
                    note.unwrap_or_default(),
                )?,
            })
        })?;
        let task = &receipts[0].work.task;
        let started = || self.start(Some(task), None).ok().filter(|it| it.problems.is_empty());
        let next = || {
            Outcome::said(format!("`ambit start {}` takes it up, once no other task has the focus.", shell_word(task)))
        };
        Ok(if reopens { outcome.then(started().unwrap_or_else(next)) } else { outcome })
    }
}
