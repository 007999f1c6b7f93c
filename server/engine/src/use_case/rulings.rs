//! A person's word on a criterion, a change or a problem.

use super::{Outcome, Session};
use crate::error::Result;
use crate::tree::{WorkTree, record, survey};
use ambit_core::basics::id::TypedName;
use ambit_core::decide;
use ambit_core::status::next_step::require_focus;

pub fn attest(session: &Session, task: Option<&TypedName>, criterion: &str, note: Option<&str>) -> Result<Outcome> {
    session.transact(|project, context| {
        let focus = require_focus(project, task)?;
        let survey = survey::take(&mut WorkTree::scan(session.repo(), project)?, project)?;
        Ok(decide::attest(project, context, focus, &survey, criterion, note)?)
    })
}

/// `problem` is a code, a criterion, a test or a test file.
pub fn accept(session: &Session, task: Option<&TypedName>, problem: &str, note: Option<&str>) -> Result<Outcome> {
    session.transact(|project, context| {
        let focus = require_focus(project, task)?;
        let survey = survey::take(&mut WorkTree::scan(session.repo(), project)?, project)?;
        Ok(decide::accept(project, context, focus, &survey, problem.trim(), note)?)
    })
}

pub fn disown(session: &Session, typed: &[String], note: Option<&str>) -> Result<Outcome> {
    let targets = session.paths(typed)?;
    session.transact(|project, context| {
        let focus = require_focus(project, None)?;
        let mut tree = WorkTree::scan(session.repo(), project)?;
        let survey = survey::take(&mut tree, project)?;
        let paths = decide::select_changes(project, focus, &survey, &targets)?;
        let changes = record::keep_some(&mut tree, &survey, &paths)?;
        Ok(decide::disown(context, focus, &survey, &targets, changes, note)?)
    })
}
