//! Tries faults in a warm worker, on only the tests that reach them.

use super::edited_copy::EditedCopy;
use super::worker::Worker;
use crate::error::Result;
use crate::runner::Checkout;
use crate::scratch::Scratch;
use ambit_core::basics::contract::TestRef;
use ambit_core::probe::{Doubt, Edit, FaultOutcome, Texts, Trial, has_timed_out, texts_with};
use ambit_core::runner::Selection;
use ambit_core::runner::probing::Unit;
use ambit_core::runner::probing::exchange::{Answer, Question, path_of};
use std::time::Duration;

pub struct Warm {
    worker: Worker,
    _folder: Scratch,
    /// Lists of units that are known to pass in that order.
    passing: Vec<Vec<String>>,
}

impl Warm {
    pub fn new((worker, folder): (Worker, Scratch)) -> Self {
        Self { worker, _folder: folder, passing: vec![] }
    }

    pub fn is_alive(&self) -> bool {
        self.worker.is_alive()
    }

    /// Also gives the unit that noticed the fault. There is no trial if only a fresh process can tell.
    pub fn try_edit(
        &mut self,
        copy: &mut EditedCopy,
        edit: &Edit,
        units: &[&Unit],
        selection: &Selection,
        limit: Duration,
    ) -> Result<Option<(Trial, Option<String>)>> {
        let timed_out = Some((Trial::Settled(FaultOutcome::Unknown(Doubt::TimedOut)), None));
        let ids: Vec<String> = units.iter().map(|unit| unit.id.clone()).collect();
        let seconds = 1.0 + 3.0 * units.iter().map(|unit| unit.seconds).sum::<f64>();
        let limit = limit.max(Duration::from_secs_f64(seconds + 1.0));
        copy.put(&texts_with(&copy.originals, &[edit]))?;
        let question = Question { file: Some(copy.copy.file(&edit.path)), units: &ids, seconds };
        let (unit, file, name) = match self.worker.ask(&question, limit, &copy.deadline.cancel)? {
            Answer::Passed => {
                self.passing.push(ids);
                return Ok(Some((Trial::Survived, None)));
            }
            Answer::Unable => return Ok(None),
            Answer::TimedOut => return Ok(timed_out),
            Answer::Failed { message, .. } if has_timed_out(&message) => return Ok(timed_out),
            Answer::Failed { unit, file, name, .. } => (unit, file, name),
        };
        let Some(file) = path_of(&Checkout { root: copy.copy.root() }, &file) else { return Ok(None) };
        let test = TestRef { file, name };
        let Some(last) = ids.iter().position(|id| *id == unit) else { return Ok(None) };
        if !selection.covers(&test) || !self.pass_without_fault(copy, &ids[..=last], seconds, limit)? {
            return Ok(None);
        }
        Ok(Some((Trial::Settled(FaultOutcome::Noticed(test)), Some(unit))))
    }

    /// A test may fail only because it is run a second time, or without those that came before it.
    fn pass_without_fault(
        &mut self,
        copy: &mut EditedCopy,
        units: &[String],
        seconds: f64,
        limit: Duration,
    ) -> Result<bool> {
        if self.passing.iter().any(|known| known.starts_with(units)) {
            return Ok(true);
        }
        copy.put(&Texts::new())?;
        let answer = self.worker.ask(&Question { file: None, units, seconds }, limit, &copy.deadline.cancel)?;
        if !matches!(answer, Answer::Passed) {
            return Ok(false);
        }
        self.passing.push(units.to_vec());
        Ok(true)
    }
}
