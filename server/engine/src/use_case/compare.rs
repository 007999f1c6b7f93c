//! Compares the project's suites with the base for the task in focus, and records what that finds.

use super::lab::{Memory, Workshop, edited_files, keep_results};
use super::trials::{Trials, survey_for_run};
use crate::error::Result;
use crate::tree::{RunningMark, changes};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::run_effects::RunPurpose;
use ambit_core::status::next_step::require_focus_on;
use ambit_core::status::weakenings;
use ambit_core::stored::journal::Event;
use ambit_core::suite::{Extent, Subject};

/// Returns the files whose change voided it.
pub fn compare(trials: &mut Trials, extent: Extent) -> Result<Vec<RepoPath>> {
    let Trials { session, task, project, tree, survey, .. } = trials;
    let repo = session.repo();
    let files = edited_files(tree, survey);
    let hinted = weakenings(project, survey, None).into_iter().map(|weakening| weakening.test).collect();
    let subject = Subject::of_focus(require_focus_on(project, task)?, survey, &files, hinted, extent);
    let mark = RunningMark::set(repo, survey.changes.keys())?;
    let compared = Workshop::new(session, tree, &subject, mark.env(), Memory::Trusted).compare(&subject);

    let mut after = tree.scan_again_after_runs(project)?;
    let effects = changes::effects_of_run(tree, &mut after, project, survey, RunPurpose::Evidence)?;
    // Even a cancelled run's by-products are recorded, so that they are not taken for the task's changes.
    if !effects.by_products.is_empty() {
        trials.record(Event::Littered(effects.by_products))?;
    }
    mark.clear();
    trials.survey = survey_for_run(&mut after, &trials.project)?;
    trials.tree = after;
    let (comparison, results) = compared?;
    if !effects.edited.is_empty() {
        return Ok(effects.edited);
    }
    keep_results(trials.session, &results)?;
    trials.record(Event::Compared { task: trials.task.clone(), comparison: Box::new(comparison) })?;
    Ok(vec![])
}
