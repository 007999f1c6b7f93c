//! Problems with the focus's evidence.

use crate::basics::contract::Proof;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::proof::evidence::due_gates;
use crate::proof::evidence::evidence_of;
use crate::proof::evidence::{CriterionStatus, Evidence, ProofStatus};
use crate::stored::journal::ErrorCause;

use crate::stored::journal::{Check, CheckOutcome, Trial};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::Survey;

/// One problem for each proof of a criterion that does not hold.
pub fn criterion_problems(project: &Project, focus: Focus, criterion: &CriterionStatus) -> Vec<Problem> {
    let line = project.line_of(focus.id, Some(&criterion.id));
    let unproven = criterion.proofs.iter().filter(|proof| !proof.holds());
    unproven
        .map(|proof| {
            proof_problem(focus, &criterion.id, proof).at(&focus.id.file(), line).about_criterion(&criterion.id)
        })
        .collect()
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
    let result = status.trial.as_ref().map(|trial| &trial.result);
    let detail = result.map_or("", |result| &result.message);
    let problem = match status.evidence {
        Evidence::None if matches!(status.proof, Proof::Test(_)) => {
            Problem::new(Code::Unproven, format!("{id} is not proven: {check} has not run."))
                .hint(format!("Run `ambit verify {id}` to see it fail, then make it pass."))
        }
        Evidence::None => Problem::new(Code::Unproven, format!("{id} is not proven: {check} has not run.")).hint(run),
        Evidence::Stale => {
            let last =
                if result.is_some_and(|f| f.outcome == CheckOutcome::Passed) { "passed" } else { "did not pass" };
            let what = if status.changed_since.is_empty() {
                String::new()
            } else {
                format!(" to {}", list(&status.changed_since))
            };
            Problem::new(Code::StaleEvidence, format!("{id} is stale: {check} {last} before the latest change{what}."))
                .hint(run)
        }
        Evidence::Failed => {
            let how = if result.is_some_and(|f| f.outcome == CheckOutcome::FailedToBuild) {
                "failed to build or import"
            } else {
                "failed"
            };
            let problem = Problem::quoting(Code::Failed, format!("{id} {how}"), detail);
            let is_first =
                matches!(&status.proof, Proof::Test(test) if focus.work.greens.iter().all(|(it, _)| it != test));
            let lead = if is_first { "A `test:` has to fail first, and it has. Make" } else { "Make" };
            with_place(problem, status.trial.as_ref())
                .hint(format!("{lead} {check} pass, then run `ambit verify {id}`."))
        }
        Evidence::Error => {
            let problem = Problem::quoting(Code::ProofError, format!("{id} has no result from {check}"), detail);
            let advice = match result.and_then(|result| result.cause) {
                Some(ErrorCause::NoSuchTest) => {
                    "Write the test, or correct its FILE::NAME in the task and have that approved;".into()
                }
                Some(ErrorCause::NoProgram) if check.test().is_some() => {
                    format!("Install it, or give the runner another `command` in {CONFIG};")
                }
                _ => "Fix that,".into(),
            };
            with_place(problem, status.trial.as_ref()).hint(format!("{advice} then run `ambit verify {id}`."))
        }
        Evidence::Passed => {
            no_red(focus, id, &check, status.no_red_reason.as_ref().unwrap_or(&NoRedReason::NotReplayed))
        }
    };
    let miss = status.proof.test().and_then(|test| focus.work.misses.iter().rfind(|miss| miss.test == *test));
    let log = match status.evidence {
        Evidence::Failed | Evidence::Error => status.trial.as_ref().and_then(|trial| trial.log.clone()),
        Evidence::Passed => miss.and_then(|miss| miss.log.clone()),
        Evidence::None | Evidence::Stale => None,
    };
    Problem { log, ..problem }.offer(Action::new(Command::Verify, format!("Verify {id}")).task(focus.id).criterion(id))
}

fn no_red(focus: Focus, id: &str, check: &Check, no_red_reason: &NoRedReason) -> Problem {
    let accept = format!("have a person run `ambit accept {id} --note \"WHY\"`");
    let (cause, hint) = match no_red_reason {
        NoRedReason::NotReplayed => (
            "as now written it was never seen to fail.".to_owned(),
            format!("Run `ambit verify {id}`, which runs it in a copy without the change."),
        ),
        NoRedReason::CannotFail => (
            "it passes without the task's change too, so it can't fail.".to_owned(),
            format!(
                "Make it test the change. For behaviour that must stay as it was, write `keeps:` in place of `test:`. If the fix was committed before the task began, a person can `ambit drop` it, and `ambit reopen {} --from REF`.",
                shell_word(focus.id)
            ),
        ),
        NoRedReason::Unshown(_) => (
            "Ambit can't show that it fails without the change".to_owned(),
            format!("Set the fix aside and run `ambit verify {id}`, or {accept}."),
        ),
        NoRedReason::NotSeenFirst => (
            "`red: observed` applies here, and it was not seen to fail before it first passed.".to_owned(),
            format!("Set the fix aside, write the test anew and run `ambit verify {id}`; or {accept}."),
        ),
    };
    let message = format!("{id} is not proven: {check} passes, but {cause}");
    let problem = match no_red_reason {
        NoRedReason::Unshown(reason) => Problem::quoting(Code::NoRed, message, reason).hint(hint),
        _ => Problem::new(Code::NoRed, message).hint(hint),
    };
    let offer = Action::new(Command::Accept, format!("Accept {id} without a red")).task(focus.id).problem(id);
    if no_red_reason.is_acceptable() { problem.offer(offer) } else { problem }
}

fn with_place(problem: Problem, trial: Option<&Trial>) -> Problem {
    match trial.and_then(|trial| trial.result.place.as_ref()) {
        Some((path, line)) => problem.see(path, *line, "It failed here"),
        None => problem,
    }
}

/// The gates that did not pass on this tree. One that has yet to run is a problem only `at_close`.
pub fn gate_problems(project: &Project, focus: Focus, survey: &Survey, at_close: bool) -> Vec<Problem> {
    let problem = |check: Check| {
        let Check::Gate(name) = &check else { return None };
        let (evidence, trial) = evidence_of(focus, &check, survey);
        let problem = match (evidence, trial) {
            (Evidence::Failed, Some(trial)) => {
                Problem::quoting(Code::GateFailed, format!("The gate {name} failed"), &trial.result.message)
            }
            (Evidence::Error, Some(trial)) => {
                Problem::quoting(Code::GateFailed, format!("The gate {name} has no result"), &trial.result.message)
            }
            (Evidence::None | Evidence::Stale, _) if at_close => {
                Problem::new(Code::GateFailed, format!("The gate {name} has not run on this code."))
            }
            _ => return None,
        };
        let line = project.config_file.gate_lines.get(name).copied().unwrap_or(1);
        let problem = problem.at(&RepoPath::known(CONFIG), line);
        Some(Problem { log: trial.and_then(|trial| trial.log.clone()), ..problem }.hint(
            if evidence < Evidence::Error {
                "`ambit close` runs it."
            } else {
                "Fix that, then run `ambit close` again."
            },
        ))
    };
    due_gates(focus, survey).into_iter().filter_map(problem).collect()
}
