//! Tries faults in a warm worker, on only the tests that reach them.

use super::edited_copy::EditedCopy;
use super::worker::Worker;
use crate::error::Result;
use crate::runner::Checkout;
use crate::scratch::Scratch;
use ambit_core::basics::contract::TestRef;
use ambit_core::probe::{Doubt, Edit, FaultOutcome, Trial, has_timed_out, texts_with};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::Unit;
use ambit_core::runner::probing::exchange::{Answer, Failed, Question, path_of};
use std::time::Duration;

pub struct Warm {
    worker: Worker,
    _folder: Scratch,
}

impl Warm {
    pub fn new((worker, folder): (Worker, Scratch)) -> Self {
        Self { worker, _folder: folder }
    }

    pub fn is_alive(&self) -> bool {
        self.worker.is_alive()
    }

    /// Also gives the unit that noticed the fault. There is no trial if only a fresh process can tell.
    pub fn try_edit(
        &mut self,
        copy: &mut EditedCopy,
        edit: &Edit,
        units: &[Unit],
        selection: &Selection,
        limit: Duration,
    ) -> Result<Option<(Trial, Option<String>)>> {
        let timed_out = Some((Trial::Settled(FaultOutcome::Unknown(Doubt::TimedOut)), None));
        let failed = match self.ask(copy, Some(edit), units, limit)? {
            Answer::Passed => return Ok(Some((Trial::Survived, None))),
            Answer::Unable => return Ok(None),
            Answer::TimedOut => return Ok(timed_out),
            Answer::Failed(failed) if has_timed_out(&failed.message) => return Ok(timed_out),
            Answer::Failed(failed) => failed,
        };
        let Some(file) = path_of(&Checkout { root: copy.copy.root() }, &failed.file) else { return Ok(None) };
        let test = TestRef { file, name: failed.name.clone() };
        if !selection.covers(&test) || !self.is_due_to(copy, edit, units, &failed, limit)? {
            return Ok(None);
        }
        Ok(Some((Trial::Settled(FaultOutcome::Noticed(test)), Some(failed.unit))))
    }

    /// Whether a fresh run of all tests is sure to pass with these edits.
    pub fn passes_whole(&mut self, copy: &mut EditedCopy, edits: &[&Edit], limit: Duration) -> Result<bool> {
        copy.put(&texts_with(&copy.originals, edits))?;
        Ok(matches!(self.worker.ask(&Question::Whole, limit, &copy.deadline.cancel)?, Answer::Passed))
    }

    /// A test may also fail by chance, or only because of what did or did not run before it.
    fn is_due_to(
        &mut self,
        copy: &mut EditedCopy,
        edit: &Edit,
        units: &[Unit],
        failed: &Failed,
        limit: Duration,
    ) -> Result<bool> {
        if failed.is_no_chance && failed.passes_without_fault {
            return Ok(true);
        }
        let Some(last) = units.iter().position(|unit| unit.id == failed.unit) else { return Ok(false) };
        // It is quickest to check its unit alone, but that may need the others.
        let mut orders = vec![&units[last..=last], &units[..=last]];
        orders.dedup_by_key(|order| order.len());
        for order in orders {
            match self.ask(copy, None, order, limit)? {
                Answer::Passed if failed.is_no_chance => return Ok(true),
                Answer::Passed => {}
                Answer::Failed(_) => continue,
                Answer::TimedOut | Answer::Unable => break,
            }
            if matches!(self.ask(copy, Some(edit), order, limit)?, Answer::Failed(again) if again.name == failed.name) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn ask(&mut self, copy: &mut EditedCopy, edit: Option<&Edit>, units: &[Unit], limit: Duration) -> Result<Answer> {
        copy.put(&texts_with(&copy.originals, edit.as_slice()))?;
        let ids: Vec<String> = units.iter().map(|unit| unit.id.clone()).collect();
        let seconds = 1.0 + 3.0 * units.iter().map(|unit| unit.seconds).sum::<f64>();
        let question = Question::Part { file: edit.map(|edit| copy.copy.file(&edit.path)), units: &ids, seconds };
        Ok(self.worker.ask(&question, limit.max(Duration::from_secs_f64(seconds + 1.0)), &copy.deadline.cancel)?)
    }
}
