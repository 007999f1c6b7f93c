//! What the latest comparison of the suites holds against the task in focus.

use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::shell_word;
use crate::problem::Problem;
use crate::problem::action::{Action, Command};
use crate::project::Focus;
use crate::stored::comparison::{Objection, ObjectionKind};
use crate::stored::record::Waiver;
use crate::suite::fresh_comparison;
use crate::survey::Survey;

/// The objections that no person has accepted as they now are.
pub fn open_objections<'a>(focus: Focus<'a>, survey: &Survey) -> Vec<&'a Objection> {
    let Some(comparison) = fresh_comparison(focus, survey) else { return vec![] };
    comparison.objections.iter().filter(|objection| !is_accepted(focus, survey, objection)).collect()
}

pub fn objection_problems(focus: Focus, survey: &Survey) -> Vec<Problem> {
    open_objections(focus, survey).into_iter().map(objection_problem).collect()
}

pub fn objection_problem(objection: &Objection) -> Problem {
    let Objection { kind, subject, message, failure, .. } = objection;
    let mut problem = match failure {
        Some(failure) if !failure.message.is_empty() => Problem::quoting(kind.code(), message, &failure.message),
        _ => Problem::new(kind.code(), format!("{message}.")),
    };
    let (path, line) = objection.place.clone().unwrap_or((RepoPath::known(CONFIG), 1));
    problem = problem.at(&path, line);
    if let Some(failure) = failure {
        problem.log.clone_from(&failure.log);
        problem.shareable_output.clone_from(&failure.assertion);
        if let Some((path, line)) = failure.places.first() {
            problem = problem.see(path, *line, "It failed here");
        }
    }
    problem.hint.clone_from(&objection.hint);
    if !kind.is_acceptable() {
        return problem;
    }
    let name = if subject.is_whole_file() { subject.file.to_string() } else { subject.to_string() };
    let remedy = objection.hint.as_deref().unwrap_or(match kind {
        ObjectionKind::ChangedExpectation => "If the old behaviour should hold, mend the code and put the test back",
        _ => "Put that back",
    });
    problem
        .hint(format!("{remedy}, or have a person run `ambit accept {} --note \"WHY\"`.", shell_word(&name)))
        .offer(Action::new(Command::Accept, format!("Accept this for {name}")).problem(&name))
}

fn is_accepted(focus: Focus, survey: &Survey, objection: &Objection) -> bool {
    focus.work.rulings.iter().any(|ruling| match &ruling.waiver {
        Waiver::Objection { kind, subject, source, .. } => {
            *kind == objection.kind && *subject == objection.subject && *source == objection.source
        }
        // A person who has let a test go, on the hint from its syntax, is not asked again once a run agrees.
        Waiver::Weakened { test, source, .. }
            if *test == objection.subject || test.is_whole_file() && test.file == objection.subject.file =>
        {
            let Some(effect) = survey.changes.get(&test.file).map(|changed| &changed.effect) else { return false };
            let is_gone = effect.gone.iter().any(|old| old.name == test.name && old.source == *source);
            let is_as_accepted =
                effect.weakened.iter().any(|weakened| weakened.test == *test && weakened.source == *source);
            match objection.kind {
                ObjectionKind::Weakened => is_gone || is_as_accepted,
                ObjectionKind::ChangedExpectation => is_gone,
                _ => false,
            }
        }
        _ => false,
    })
}
