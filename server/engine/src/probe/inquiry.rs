//! Takes a prober through the candidates of a change, in the order that the core's inquiry asks for.

use super::Prober;
use crate::error::Result;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::count;
use ambit_core::probe::{Aim, Doubt, Edit, FaultOutcome, Inquiry, Trial};
use ambit_core::runner::probing::Reach;
use ambit_core::suite::affected::AffectedSuite;
use std::time::{Duration, Instant};

/// A trial may take only milliseconds, and each word of progress is a line in a terminal.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Does as [`Prober::add_suite`], for a suite on which only this inquiry's candidates are to be tried.
pub fn add_suite_for(prober: &mut Prober, inquiry: &Inquiry, suite: AffectedSuite, files: Vec<RepoPath>) -> Result<()> {
    prober.add_started(suite, files, |probed, copy| probed.start_for(copy, &edits_of(inquiry), inquiry.soonest()))
}

/// For a prober that has only parts of suites. It stops at the first candidate of which only the whole can tell, and
/// leaves the prober with no suites.
pub fn inquire_while_noticed(prober: &mut Prober, inquiry: &mut Inquiry) -> Result<()> {
    let edits = edits_of(inquiry);
    record_reached_traps(prober, inquiry);
    while let Some(number) = inquiry.next()
        && !is_trap(inquiry, number)
    {
        let trial = prober.try_edit(&edits, number)?;
        if !trial.is_noticed()
            && !matches!(trial, Trial::Settled(FaultOutcome::Unknown(Doubt::Unbuilt | Doubt::TimedOut)))
        {
            break;
        }
        inquiry.record(number, trial);
    }
    prober.suites.clear();
    prober.unfinished.clear();
    Ok(())
}

pub fn inquire(prober: &mut Prober, inquiry: &mut Inquiry, progress: &dyn Fn(&str)) -> Result<()> {
    let edits = edits_of(inquiry);
    record_reached_traps(prober, inquiry);
    let mut has_switches = false;
    let mut last_said: Option<Instant> = None;
    loop {
        let survivors = inquiry.unconfirmed();
        let next = if !survivors.is_empty() && prober.is_time_to_confirm() { None } else { inquiry.next() };
        let Some(number) = next else {
            if survivors.is_empty() {
                return Ok(());
            }
            progress(&format!(
                "Running all tests on {} that none has noticed",
                count(survivors.len(), "fault", "faults")
            ));
            for (number, outcome) in prober.confirm(&edits, &survivors)? {
                inquiry.record(number, Trial::Settled(outcome));
            }
            continue;
        };
        // The confirmation checks that no test gets there in a way that coverage can't see.
        if is_trap(inquiry, number) && is_run(prober, &edits[number]) == Some(false) {
            inquiry.record(number, Trial::Survived);
            continue;
        }
        let can_be_tried = prober.obstacle(&edits[number].path).is_none();
        if can_be_tried && last_said.is_none_or(|at| at.elapsed() > PROGRESS_INTERVAL) {
            last_said = Some(Instant::now());
            progress(&format!("Probing, with up to {} left", count(inquiry.open().len(), "trial", "trials")));
        }
        if !has_switches {
            has_switches = true;
            prober.build_switches(&edits, inquiry.soonest())?;
        }
        inquiry.record(number, prober.try_edit(&edits, number)?);
    }
}

fn edits_of(inquiry: &Inquiry) -> Vec<Edit> {
    inquiry.candidates().iter().map(|candidate| candidate.edit.clone()).collect()
}

fn is_trap(inquiry: &Inquiry, number: usize) -> bool {
    inquiry.candidates()[number].aim != Aim::NoticesFault
}

fn record_reached_traps(prober: &Prober, inquiry: &mut Inquiry) {
    for number in inquiry.open() {
        if is_trap(inquiry, number) && is_run(prober, &inquiry.candidates()[number].edit) == Some(true) {
            inquiry.record_as_reached(number);
        }
    }
}

/// What coverage says of an edit's lines, if it can say.
fn is_run(prober: &Prober, edit: &Edit) -> Option<bool> {
    let suites = prober.suites_for(&[edit]);
    let reaches: Vec<Option<Reach>> = suites.into_iter().map(|at| prober.suites[at].reach(edit)).collect();
    if reaches.iter().flatten().any(|reach| *reach != Reach::NotRun) {
        return Some(true);
    }
    if reaches.contains(&None) || prober.obstacle(&edit.path).is_some() { None } else { Some(false) }
}
