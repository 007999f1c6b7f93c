//! What an editor or a report shows besides problems: lenses, hovers, traces and timelines.

pub mod assist;
pub mod attempt;
pub mod buffer;
pub mod buttons;
pub mod feature_lens;
pub mod inbox;
pub mod lens;
pub mod progress;
pub mod rows;
pub mod shown;
pub mod targets;
pub mod timeline;
pub mod trace;

use crate::basics::id::TaskId;
use crate::proof::evidence::CriterionStatus;
use crate::status::FocusStatus;

/// The status of `task`, if that is the one in focus. No other task has evidence on this tree.
fn task_status<'a>(focus: Option<&'a FocusStatus>, task: &TaskId) -> Option<&'a FocusStatus> {
    focus.filter(|focus| focus.id == *task)
}

/// The status of one criterion of `task`, if that task is the one in focus.
fn criterion_status<'a>(focus: Option<&'a FocusStatus>, task: &TaskId, criterion: &str) -> Option<&'a CriterionStatus> {
    task_status(focus, task)?.criterion(criterion)
}
