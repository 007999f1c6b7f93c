//! The hints of the last probe, for as long as the code is what it probed.

use crate::basics::text::count;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::Focus;
use crate::stored::probes::Probe;
use crate::survey::Survey;

/// The last probe, unless there has been none or the code has changed since.
pub fn untested_changes<'a>(focus: Focus<'a>, survey: &Survey) -> Option<&'a Probe> {
    let probe = focus.work.probe.as_ref()?;
    if probe.fingerprint == survey.fingerprint { Some(probe) } else { None }
}

pub fn untested_hints(probe: &Probe) -> Vec<Problem> {
    let mut hints = vec![];
    for untested in &probe.untested {
        let hint = Problem::new(Code::UntestedChange, &untested.words).at(&untested.path, untested.line);
        let again = Action::new(Command::Probe, "Probe the change again");
        hints.push(hint.hint("Add a test that would fail then, if it matters.").offer(again));
    }
    hints
}

/// One sentence about what it found, and then a line for each thing that it did not get to.
pub fn describe_probe(probe: &Probe) -> String {
    let Probe { untested, unreached, faults_tried, faults_noticed, .. } = probe;
    let found = match untested.len() {
        0 if unreached.is_empty() => "no untested change".to_owned(),
        0 => "no untested change in what it reached".to_owned(),
        several => count(several, "untested change", "untested changes"),
    };
    let mut text = format!("The probe found {found}.");
    if *faults_tried > 0 {
        text += &format!(" Tests noticed {faults_noticed} of {} tried.", count(*faults_tried, "fault", "faults"));
    }
    for sentence in unreached {
        text += &format!("\n{sentence}");
    }
    text
}
