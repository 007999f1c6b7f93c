//! Problems with the focus's evidence.

use crate::action::{Action, Command};
use crate::contract::Proof;
use crate::evidence::{CriterionStatus, Evidence, ProofStatus};
use crate::journal::{Check, Outcome, Trial};
use crate::path::{CONFIG, RepoPath};
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::survey::Survey;

/// One problem for each proof of a criterion that does not hold.
pub fn criterion_problems(project: &Project, focus: Focus, criterion: &CriterionStatus) -> Vec<Problem> {
    let line = project.line_of(focus.id, Some(&criterion.id));
    let unproven = criterion.proofs.iter().filter(|proof| !proof.holds());
    unproven.map(|proof| proof_problem(focus, &criterion.id, proof).at(&focus.id.file(), line)).collect()
}

fn proof_problem(focus: Focus, id: &str, status: &ProofStatus) -> Problem {
    let Some(check) = Check::of(&status.proof) else {
        let problem = match status.evidence {
            Evidence::Stale => {
                Problem::new(Code::StaleEvidence, format!("{id} was attested before the task's latest change."))
            }
            _ => Problem::new(Code::Unproven, format!("{id} is not proven: a person has to attest it.")),
        };
        return problem
            .hint(format!("Have a person check it and run `ambit attest {id} --note \"WHAT THEY SAW\"`."))
            .offer(Action::new(Command::Attest, format!("Attest {id}")).task(focus.id).criterion(id));
    };
    let run = format!("Run `ambit verify {id}`.");
    let finding = status.trial.as_ref().map(|trial| &trial.finding);
    let detail = finding.map_or("", |finding| &finding.message);
    let problem = match status.evidence {
        Evidence::None if matches!(status.proof, Proof::Test(_)) => {
            Problem::new(Code::Unproven, format!("{id} is not proven: {check} has not run."))
                .hint(format!("Run `ambit verify {id}` to see it fail, then make it pass."))
        }
        Evidence::None => Problem::new(Code::Unproven, format!("{id} is not proven: {check} has not run.")).hint(run),
        Evidence::Stale => {
            let last = if finding.is_some_and(|f| f.outcome == Outcome::Passed) { "passed" } else { "did not pass" };
            Problem::new(Code::StaleEvidence, format!("{id} is stale: {check} {last} before the latest change.")).hint(run)
        }
        Evidence::Failed => {
            let how = if finding.is_some_and(|f| f.outcome == Outcome::FailedToBuild) { "failed to build or import" } else { "failed" };
            let problem = Problem::new(Code::Failed, format!("{id} {how}: {detail}"));
            with_place(problem, status.trial.as_ref()).hint(format!("Make {check} pass, then run `ambit verify {id}`."))
        }
        Evidence::Error => {
            let problem = Problem::new(Code::ProofError, format!("{id} has no result from {check}: {detail}"));
            with_place(problem, status.trial.as_ref()).hint(format!("Mend that, then run `ambit verify {id}`."))
        }
        Evidence::Passed => Problem::new(Code::NoRed, format!("{id} is not proven: {check} passes, but as now written it was never seen to fail."))
            .hint(format!(
                "Set the fix aside and run `ambit verify {id}`, then restore it. For behaviour that must stay as it was, write `keeps:` in place of `test:`."
            )),
    };
    problem.offer(Action::new(Command::Verify, format!("Verify {id}")).task(focus.id).criterion(id))
}

fn with_place(problem: Problem, trial: Option<&Trial>) -> Problem {
    match trial.and_then(|trial| trial.finding.place.as_ref()) {
        Some((path, line)) => problem.see(path, *line, "It failed here"),
        None => problem,
    }
}

/// The gates that did not pass on this tree. One that has yet to run is a problem only `at_close`.
pub fn gate_problems(project: &Project, focus: Focus, survey: &Survey, at_close: bool) -> Vec<Problem> {
    let problem = |check: Check| {
        let Check::Gate(name) = &check else { return None };
        let message = match focus.evidence(&check, survey) {
            (Evidence::Failed, Some(trial)) => format!("The gate {name} failed: {}", trial.finding.message),
            (Evidence::Error, Some(trial)) => format!("The gate {name} has no result: {}", trial.finding.message),
            (Evidence::None | Evidence::Stale, _) if at_close => format!("The gate {name} has not run on this code."),
            _ => return None,
        };
        let line = project.config_file.gate_lines.get(name).copied().unwrap_or(1);
        let problem = Problem::new(Code::GateFailed, message).at(&RepoPath::known(CONFIG), line);
        Some(problem.hint("Mend that, then run `ambit close` again."))
    };
    focus.gates(survey).into_iter().filter_map(problem).collect()
}
