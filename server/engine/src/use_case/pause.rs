//! Giving up the focus without closing the task.

use super::{Outcome, Session, typed};
use crate::error::Result;
use crate::tree::{WorkTree, record, resume, survey};
use ambit_core::basics::id::TypedName;
use ambit_core::decide;
use ambit_core::status::next_step::require_focus;
use ambit_core::stored::journal::Event;
use ambit_core::survey::Suspension;
use std::sync::Arc;

pub fn pause(session: &Session, task: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    session.transact(|project, context| {
        let focus = require_focus(project, task)?;
        let mut tree = WorkTree::scan(session.repo(), project)?;
        let survey = survey::take(&mut tree, project)?;
        let changes = match survey.suspension {
            None => record::keep_all(&mut tree, &survey)?,
            Some(Suspension::BaseLost) => vec![],
            Some(_) => resume::committed_at_home(&mut tree, project, &focus.work.baseline)?,
        };
        let mut decision = decide::pause(project, context, focus, &survey, changes, note);
        let baseline = resume::at_pause(&tree, &focus.work.baseline);
        decision.events.insert(0, Event::Rebased(Arc::new(baseline)));
        Ok(decision)
    })
}

pub fn drop_task(session: &Session, task: Option<&TypedName>, note: Option<&str>) -> Result<Outcome> {
    let task = typed::task_or_focus(&session.store.load()?, task)?;
    let outcome = session.transact(|project, context| {
        let mut changes = None;
        if project.focus().is_some_and(|focus| *focus.id == task) {
            let mut tree = WorkTree::scan(session.repo(), project)?;
            let survey = survey::take(&mut tree, project)?;
            changes = Some(record::keep_all(&mut tree, &survey)?);
        }
        Ok(decide::drop_task(project, context, &task, changes, note)?)
    })?;
    session.repo().forget_start(&task);
    Ok(outcome)
}
